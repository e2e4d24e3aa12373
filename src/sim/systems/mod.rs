//! The parts of a running scene that the physics core does not know. Each keeps its own state by object name.

mod belts;
mod controls;
mod crane;
mod cues;
mod mouse_joint;
mod rekey;
mod scripts;
mod spawners;
mod trails;
mod triggers;

use glam::DVec3;

use super::registry::Registry;
use crate::physics::World;
use crate::scene::Scene;
pub use belts::Belts;
pub use controls::{Controls, Feedback};
pub use crane::{CraneMeasurement, Cranes, is_switched_on};
use cues::Cues;
use mouse_joint::MouseJoint;
use scripts::Scripts;
pub use scripts::{Call, syntax_errors};
pub use spawners::Spawners;
use trails::Trails;
pub use trails::Trajectory;
pub use triggers::Triggers;

#[derive(Clone, Default)]
pub struct Systems {
    /// How far (m) the wind has carried the air.
    pub air_travel: DVec3,
    pub belts: Belts,
    pub controls: Controls,
    pub cranes: Cranes,
    pub cues: Cues,
    pub mouse_joint: MouseJoint,
    pub scripts: Scripts,
    pub spawners: Spawners,
    pub trails: Trails,
    pub triggers: Triggers,
}

impl Systems {
    /// Has every handle resolved again before its next use. Call it after any change other than setting a number.
    pub fn unbind(&mut self) {
        self.controls.unbind();
        self.cranes.unbind();
    }

    /// Forgets an object of any kind. A trigger is forgotten later, once its last exits have been reported.
    pub fn remove(&mut self, name: &str, world: &mut World, registry: &Registry) {
        self.controls.remove(name);
        self.cranes.remove(name);
        self.trails.remove(name);
        self.scripts.remove(name);
        self.spawners.remove(name);
        self.belts.remove(name, world, registry);
    }

    /// Follows the rename of an object of any kind. `scene` already has the new name.
    pub fn rename(&mut self, old: &str, new: &str, scene: &Scene) {
        self.belts.rename(old, new);
        self.controls.rename(old, new);
        self.cranes.rename(old, new);
        self.scripts.rename(old, new, scene);
        self.spawners.rename(old, new);
        self.trails.rename(old, new);
        self.triggers.rename(old, new);
    }

    /// An upper bound on the bytes that grow while a scene runs, and that a clone does not share.
    pub fn footprint(&self) -> usize {
        self.scripts.footprint() + self.cranes.footprint() + self.trails.footprint()
    }
}
