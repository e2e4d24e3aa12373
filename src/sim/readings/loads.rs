//! What joints and ropes carry, compared with what breaks them.

use crate::physics::World;
use crate::sim::registry::Handle;

/// The load on a joint or a rope, in N and N·m.
pub struct ConstraintLoad<'a> {
    pub name: &'a str,
    pub force: f64,
    /// `None` for a rope.
    pub torque: Option<f64>,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
    pub is_broken: bool,
}

impl<'a> ConstraintLoad<'a> {
    /// `None` unless the handle is a joint's or a rope's.
    pub(in crate::sim) fn of(name: &'a str, handle: Handle, world: &World) -> Option<Self> {
        Some(match handle {
            Handle::Joint(id) => {
                let joint = world.joint(id);
                let (load, def) = (joint.load(), joint.def());
                let strength = [def.break_force, def.break_torque];
                Self {
                    name,
                    force: load.force.length(),
                    torque: Some(load.torque.length()),
                    strength,
                    is_broken: joint.is_broken(),
                }
            }
            Handle::Rope(id) => {
                let rope = world.rope(id);
                let strength = [rope.def().break_force, f64::INFINITY];
                Self { name, force: rope.tension(), torque: None, strength, is_broken: rope.is_broken() }
            }
            Handle::Body(_) | Handle::Trigger(_) => return None,
        })
    }

    /// The share of its strength that is in use; `None` if it cannot break.
    pub fn share(&self) -> Option<f64> {
        let shares = [self.force, self.torque.unwrap_or(0.0)].into_iter().zip(self.strength);
        shares
            .filter(|(_, strength)| strength.is_finite())
            .map(|(load, strength)| load / strength.max(f64::MIN_POSITIVE))
            .reduce(f64::max)
    }
}
