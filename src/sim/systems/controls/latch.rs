//! A control's latch: a fixed joint that is made on the spot, to whatever is in reach.

use std::cell::LazyCell;

use glam::DVec3;

use crate::physics::{BodyId, Holder, JointDef, JointId, World};
use crate::scene::Latch;
use crate::sim::event::EventKind;
use crate::sim::registry::Registry;
use crate::sim::systems::rekey::replace_name;

#[derive(Clone, Default)]
pub struct LatchState {
    hold: Option<Hold>,
    /// Whether the control's input is above zero in this step, and whether it was in the step before.
    is_pressed: bool,
    was_pressed: bool,
}

#[derive(Clone)]
struct Hold {
    /// `None` if it holds a soft body, which it does by pins.
    joint: Option<JointId>,
    /// The names of the latching body and of the body that it holds.
    bodies: [String; 2],
}

impl LatchState {
    /// To be called once in every step.
    pub fn set_pressed(&mut self, is_pressed: bool) {
        self.was_pressed = std::mem::replace(&mut self.is_pressed, is_pressed);
    }

    pub fn was_just_pressed(&self) -> bool {
        self.is_pressed && !self.was_pressed
    }

    pub fn is_closed(&self) -> bool {
        self.hold.is_some()
    }

    /// Whether it is closed, with this body on either side.
    pub fn involves(&self, body: &str) -> bool {
        self.hold.as_ref().is_some_and(|hold| hold.bodies.iter().any(|held| held == body))
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        replace_name(self.hold.iter_mut().flat_map(|hold| &mut hold.bodies), old, new);
    }

    /// Lets go, or else takes hold of the nearest body in reach. Returns the event, if either happened.
    pub fn toggle(&mut self, latch: &Latch, world: &mut World, registry: &Registry) -> Option<EventKind> {
        if self.is_closed() {
            return self.release(world, registry);
        }
        let (own, other) = (registry.body(&latch.body)?, nearest_in_reach(latch, world, registry)?);
        let name = registry.body_name(other).to_owned();
        world.hold_soft(other, world.body(own).center(), own, Holder::Latch);
        let is_rigid = world.body(other).soft().is_none();
        let joint = is_rigid.then(|| world.add_joint(JointDef::fixed([own, other], DVec3::ZERO)));
        self.hold = Some(Hold { joint, bodies: [latch.body.clone(), name.clone()] });
        Some(EventKind::Latch { body: name })
    }

    /// Returns the event, if it was closed.
    pub fn release(&mut self, world: &mut World, registry: &Registry) -> Option<EventKind> {
        let Hold { joint, bodies: [own, body] } = self.hold.take()?;
        match (joint, registry.body(&body).zip(registry.body(&own))) {
            (Some(joint), _) => world.remove_joint(joint),
            (None, Some((soft, own))) => world.release_soft(soft, own, Holder::Latch),
            (None, None) => {}
        }
        Some(EventKind::Release { body })
    }
}

/// The nearest dynamic body in reach that is no part of the latching body's own machine.
pub fn nearest_in_reach(latch: &Latch, world: &World, registry: &Registry) -> Option<BodyId> {
    let id = registry.body(&latch.body)?;
    let body = Some(world.body(id)).filter(|body| body.def().enabled)?;
    // Finding the machine walks every joint, so that is put off until something is near.
    let machine = LazyCell::new(|| world.assembly(id));
    let colliders = body.def().colliders.iter();
    let near = colliders.flat_map(|collider| {
        world.overlaps(&collider.shape, &(body.pose() * collider.pose), latch.reach, body.def().filter.channel)
    });
    let loose = near.filter(|(other, _)| *other != id && world.body(*other).is_dynamic() && !machine.contains(other));
    loose.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, _)| other)
}
