//! A control's latch: a fixed joint that is made on the spot, to whatever is in reach, or else slings.

use std::cell::LazyCell;

use glam::DVec3;

use super::slings;
use crate::physics::{Body, BodyId, Holder, JointDef, JointId, World};
use crate::scene::{ControlReading, Latch, Object, Rig};
use crate::sim::event::EventKind;
use crate::sim::registry::Registry;
use crate::sim::systems::rekey::replace_name;

#[derive(Clone, Default)]
pub struct LatchState {
    hold: Option<Hold>,
    /// The sign of the control's input in this step, and in the step before.
    signs: [i8; 2],
}

#[derive(Clone)]
struct Hold {
    /// `None` if it holds by slings, or holds a soft body, which it does by pins.
    joint: Option<JointId>,
    /// The names of the latching body and of the body that it holds.
    bodies: [String; 2],
    /// The names of its slings and what goes with them.
    gear: Vec<String>,
}

/// Objects that are to be added to the running scene, and the names of those that are to go.
#[derive(Clone, Default)]
pub struct GearChanges {
    pub added: Vec<Object>,
    pub removed: Vec<String>,
}

impl LatchState {
    /// To be called once in every step.
    pub fn set_input(&mut self, input: f64) {
        self.signs = [i8::from(input > 0.0) - i8::from(input < 0.0), self.signs[0]];
    }

    /// The sign of the input if it has just taken that, and otherwise zero.
    pub fn press(&self) -> i8 {
        if self.signs[0] == self.signs[1] { 0 } else { self.signs[0] }
    }

    /// The name of the body that it holds.
    pub fn held(&self) -> Option<&str> {
        self.hold.as_ref().map(|hold| hold.bodies[1].as_str())
    }

    pub fn fill_in(&self, reading: &mut ControlReading) {
        (reading.latched, reading.held) = (self.hold.is_some(), self.held().unwrap_or_default().to_owned());
    }

    /// Whether it is closed, with this body on either side.
    pub fn involves(&self, body: &str) -> bool {
        self.hold.as_ref().is_some_and(|hold| hold.bodies.iter().any(|held| held == body))
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        replace_name(self.hold.iter_mut().flat_map(|hold| &mut hold.bodies), old, new);
    }

    /// Takes hold of the nearest body in reach. Returns the event, if there was one.
    pub fn take_hold(
        &mut self,
        (latch, rig): (&Latch, Rig),
        (world, registry): (&mut World, &Registry),
        name_for: &mut dyn FnMut(&str) -> String,
        changes: &mut GearChanges,
    ) -> Option<EventKind> {
        let (own, other) = (registry.body(&latch.body)?, nearest_in_reach(latch, rig, world, registry)?);
        let name = registry.body_name(other).to_owned();
        let mut hold = Hold { joint: None, bodies: [latch.body.clone(), name.clone()], gear: Vec::new() };
        if sling_reach(latch, rig).is_some() {
            let gear =
                slings::gear(rig, (&latch.body, world.body(own)), (&name, world.body(other)), up(world), name_for);
            hold.gear.extend(gear.iter().map(|object| object.name().to_owned()));
            changes.added.extend(gear);
        } else {
            world.hold_soft(other, world.body(own).center(), own, Holder::Latch);
            let is_rigid = world.body(other).soft().is_none();
            hold.joint = is_rigid.then(|| world.add_joint(JointDef::fixed([own, other], DVec3::ZERO)));
        }
        self.hold = Some(hold);
        Some(EventKind::Latch { body: name })
    }

    /// Returns the event, if it was closed.
    pub fn release(&mut self, world: &mut World, registry: &Registry, changes: &mut GearChanges) -> Option<EventKind> {
        let Hold { joint, bodies: [own, body], gear } = self.hold.take()?;
        match (joint, registry.body(&body).zip(registry.body(&own))) {
            (Some(joint), _) => world.remove_joint(joint),
            (None, Some((soft, own))) => world.release_soft(soft, own, Holder::Latch),
            (None, None) => {}
        }
        changes.removed.extend(gear);
        Some(EventKind::Release { body })
    }
}

fn up(world: &World) -> DVec3 {
    (-world.settings().gravity).normalize_or(DVec3::Y)
}

/// `None` if it takes hold directly.
fn sling_reach(latch: &Latch, rig: Rig) -> Option<f64> {
    latch.sling_reach.filter(|_| rig != Rig::Direct)
}

/// The nearest dynamic body in reach that is no part of the latching body's own machine. Slings take only a rigid one
/// that lies below.
pub fn nearest_in_reach(latch: &Latch, rig: Rig, world: &World, registry: &Registry) -> Option<BodyId> {
    let id = registry.body(&latch.body)?;
    let body = Some(world.body(id)).filter(|body| body.def().enabled)?;
    // Finding the machine walks every joint, so that is put off until something is near.
    let machine = LazyCell::new(|| world.assembly(id));
    let slung = sling_reach(latch, rig);
    let suits = |other: &Body| {
        other.is_dynamic() && (slung.is_none() || other.soft().is_none() && slings::is_under(other, body, up(world)))
    };
    let colliders = body.def().colliders.iter();
    let near = colliders.flat_map(|collider| {
        world.overlaps(
            &collider.shape,
            &(body.pose() * collider.pose),
            slung.unwrap_or(latch.reach),
            body.def().filter.channel,
        )
    });
    let loose = near.filter(|(other, _)| *other != id && suits(world.body(*other)) && !machine.contains(other));
    loose.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, _)| other)
}
