//! What joints and ropes carry, against what breaks them.

use crate::scene::Kind;
use crate::sim::{Handle, Sim};

/// In N and N·m.
pub struct LinkLoad<'a> {
    pub name: &'a str,
    pub force: f64,
    /// `None` for a rope.
    pub torque: Option<f64>,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
    pub is_broken: bool,
}

impl LinkLoad<'_> {
    /// The share of its strength that is in use; `None` if it cannot break.
    pub fn share(&self) -> Option<f64> {
        let shares = [self.force, self.torque.unwrap_or(0.0)].into_iter().zip(self.strength);
        shares
            .filter(|(_, strength)| strength.is_finite())
            .map(|(load, strength)| load / strength.max(f64::MIN_POSITIVE))
            .reduce(f64::max)
    }
}

impl Sim {
    /// What each enabled joint and rope carries.
    pub(crate) fn loads(&self) -> impl Iterator<Item = LinkLoad<'_>> {
        self.live.objects.of_kinds(&Kind::LINKS).filter_map(|link| self.load_of(link.name()))
    }

    pub(crate) fn load_of<'a>(&self, name: &'a str) -> Option<LinkLoad<'a>> {
        Some(match *self.handles.get(name)? {
            Handle::Joint(id) => {
                let joint = self.world.joint(id);
                let (load, def) = (joint.load(), joint.def());
                let strength = [def.break_force, def.break_torque];
                LinkLoad {
                    name,
                    force: load.force.length(),
                    torque: Some(load.torque.length()),
                    strength,
                    is_broken: joint.is_broken(),
                }
            }
            Handle::Rope(id) => {
                let rope = self.world.rope(id);
                let strength = [rope.def().break_force, f64::INFINITY];
                LinkLoad { name, force: rope.tension(), torque: None, strength, is_broken: rope.is_broken() }
            }
            _ => return None,
        })
    }
}
