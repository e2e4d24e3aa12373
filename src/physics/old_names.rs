//! Bridges for the layers that still use earlier names.

use std::ops::Deref;

use glam::DVec3;

use super::pipeline::Pipeline;
pub use super::soft::body::SoftBody as Soft;
pub use super::util::interner::Interner as Recent;
use super::*;
use crate::geometry::Pose;

/// A world together with the pipeline that steps it.
/// Its edits are forwarded one by one, since through `DerefMut` their arguments could not borrow the world.
#[derive(Clone)]
pub struct World(world::World, Pipeline);

impl World {
    pub fn new(settings: Settings) -> Self {
        Self(world::World::new(settings), Pipeline::default())
    }

    pub fn step(&mut self) -> Profile {
        self.1.step(&mut self.0)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.0.take_events()
    }

    pub fn set_settings(&mut self, settings: Settings) {
        self.0.set_settings(settings)
    }

    pub fn add_body(&mut self, def: BodyDef, pose: Pose) -> BodyId {
        self.0.add_body(def, pose)
    }

    pub fn redefine_body(&mut self, id: BodyId, def: BodyDef) {
        self.0.redefine_body(id, def)
    }

    pub fn place_body(&mut self, id: BodyId, pose: Pose) {
        self.0.place_body(id, pose)
    }

    pub fn set_velocity(&mut self, id: BodyId, velocity: DVec3, angular_velocity: DVec3) {
        self.0.set_velocity(id, velocity, angular_velocity)
    }

    pub fn push(&mut self, id: BodyId, impulse: DVec3, point: Option<DVec3>) {
        self.0.push(id, impulse, point)
    }

    pub fn remove_body(&mut self, id: BodyId) {
        self.0.remove_body(id)
    }

    pub fn add_joint(&mut self, def: JointDef) -> JointId {
        self.0.add_joint(def)
    }

    pub fn redefine_joint(&mut self, id: JointId, def: JointDef) {
        self.0.redefine_joint(id, def)
    }

    pub fn seat_joint(&mut self, id: JointId, poses: [Pose; 2]) {
        self.0.seat_joint(id, poses)
    }

    pub fn remove_joint(&mut self, id: JointId) {
        self.0.remove_joint(id)
    }

    pub fn add_rope(&mut self, def: RopeDef, length: Option<f64>) -> RopeId {
        self.0.add_rope(def, length)
    }

    pub fn redefine_rope(&mut self, id: RopeId, def: RopeDef, length: Option<f64>) {
        self.0.redefine_rope(id, def, length)
    }

    pub fn remove_rope(&mut self, id: RopeId) {
        self.0.remove_rope(id)
    }

    pub fn set_belts(&mut self, host: BodyId, belts: Vec<Belt>) {
        self.0.set_belts(host, belts)
    }

    pub fn add_trigger(&mut self, def: TriggerDef) -> TriggerId {
        self.0.add_trigger(def)
    }

    pub fn redefine_trigger(&mut self, id: TriggerId, def: TriggerDef) {
        self.0.redefine_trigger(id, def)
    }

    pub fn remove_trigger(&mut self, id: TriggerId) {
        self.0.remove_trigger(id)
    }

    pub fn hold_soft(&mut self, id: BodyId, point: DVec3, carrier: BodyId, holder: Holder) {
        self.0.hold_soft(id, point, carrier, holder)
    }

    pub fn move_hand(&mut self, id: BodyId, shift: DVec3) {
        self.0.move_hand(id, shift)
    }

    pub fn release_soft(&mut self, id: BodyId, carrier: BodyId, holder: Holder) {
        self.0.release_soft(id, carrier, holder)
    }
}

impl Deref for World {
    type Target = world::World;

    fn deref(&self) -> &world::World {
        &self.0
    }
}

impl Body {
    pub fn spin(&self) -> DVec3 {
        self.angular_velocity()
    }

    pub fn reach(&self) -> f64 {
        self.bounding_radius()
    }
}
