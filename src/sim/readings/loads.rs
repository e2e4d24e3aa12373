//! What joints, ropes and couplings carry, compared with what they can.

use crate::physics::World;
use crate::sim::registry::Handle;

/// The load on a joint, a rope or a coupling. Each array has a force (N) and then a torque (N·m).
pub struct ConstraintLoad<'a> {
    pub name: &'a str,
    /// The sizes, as the step's mean. A rope has only a force, and a coupling only one of the two.
    pub sizes: [Option<f64>; 2],
    /// The largest sizes in any substep so far.
    pub peaks: [Option<f64>; 2],
    /// What breaks it, or makes a coupling slip.
    pub strength: [f64; 2],
    pub is_broken: bool,
}

impl<'a> ConstraintLoad<'a> {
    /// `None` for a body or a trigger.
    pub(in crate::sim) fn of(name: &'a str, handle: Handle, world: &World) -> Option<Self> {
        let only = |part: usize, size: f64, peak: f64, strength: f64, is_broken: bool| {
            let [sizes, peaks] = [size, peak].map(|value| [0, 1].map(|own| (own == part).then_some(value)));
            Self { name, sizes, peaks, strength: [strength; 2], is_broken }
        };
        Some(match handle {
            Handle::Joint(id) => {
                let joint = world.joint(id);
                let (load, def) = (joint.load(), joint.def());
                Self {
                    name,
                    sizes: [load.force, load.torque].map(|vector| Some(vector.length())),
                    peaks: joint.highest_load().map(Some),
                    strength: [def.break_force, def.break_torque],
                    is_broken: joint.is_broken(),
                }
            }
            Handle::Rope(id) => {
                let rope = world.rope(id);
                only(0, rope.tension(), rope.highest_tension(), rope.def().break_force, rope.is_broken())
            }
            Handle::Coupling(id) => {
                let coupling = world.coupling(id);
                let is_broken = coupling.terms().iter().any(|term| world.joint(term.joint).is_broken());
                let (part, most) = (coupling.terms()[0].axis / 3, coupling.law().max_force);
                only(part, coupling.force().abs(), coupling.highest_force(), most, is_broken)
            }
            Handle::Body(_) | Handle::Trigger(_) => return None,
        })
    }

    /// N; zero if it carries only a torque.
    pub fn force(&self) -> f64 {
        self.sizes[0].unwrap_or(0.0)
    }

    /// The share of its strength that is in use; `None` if it has no bound.
    pub fn share(&self) -> Option<f64> {
        let bounded = self.sizes.into_iter().zip(self.strength).filter(|(_, strength)| strength.is_finite());
        bounded.filter_map(|(size, strength)| Some(size? / strength.max(f64::MIN_POSITIVE))).reduce(f64::max)
    }
}
