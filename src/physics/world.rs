//! The world's contents, and the edits that can be made between steps. Every edit wakes what it affects.

use glam::DVec3;

use super::activity::Activity;
use super::collision::collisions::Collisions;
use super::constraints::coupling::{Coupling, CouplingLaw, CouplingTerm};
use super::constraints::joint::Joint;
use super::constraints::joint_def::JointDef;
use super::constraints::set::{ConstraintId, Constraints};
use super::dynamics::belt::Belt;
use super::dynamics::bodies::Bodies;
use super::dynamics::body::Body;
use super::dynamics::body_def::{BodyDef, BodyKind};
use super::event::Event;
use super::handles::{BodyId, CouplingId, JointId, TriggerId};
use super::settings::Settings;
use super::soft::pin::{Holder, Pin};
use super::soft::pinning::{pins_by_definition, pins_near};
use super::soft::set::SoftBodies;
use super::triggers::set::Triggers;
use super::triggers::trigger::{Trigger, TriggerDef};
use crate::geometry::Pose;

/// All the state of a simulation. A clone goes on bit for bit as the original does.
///
/// Each part keeps its own fields private. The methods here are the edits that involve several parts, and
/// `Pipeline::step` borrows the parts to advance them.
#[derive(Clone)]
pub struct World {
    pub(super) settings: Settings,
    pub(super) bodies: Bodies,
    pub(super) constraints: Constraints,
    pub(super) collisions: Collisions,
    pub(super) activity: Activity,
    pub(super) soft_bodies: SoftBodies,
    pub(super) triggers: Triggers,
    /// What has happened since the events were last taken.
    pub(super) events: Vec<Event>,
}

impl World {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            bodies: Bodies::default(),
            constraints: Constraints::default(),
            collisions: Collisions::default(),
            activity: Activity::default(),
            soft_bodies: SoftBodies::default(),
            triggers: Triggers::default(),
            events: Vec::new(),
        }
    }

    /// A static body with no shape at the origin, for joints and ropes that hang on the world.
    pub fn origin(&self) -> BodyId {
        self.bodies.origin()
    }

    /// The bytes that a clone takes, at most. Shapes are shared, and not counted.
    pub fn footprint(&self) -> usize {
        self.bodies.footprint()
            + self.constraints.footprint()
            + self.collisions.footprint()
            + self.activity.footprint()
            + self.triggers.footprint()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_settings(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.settings, settings);
        if (Settings { wind: settings.wind, air_density: settings.air_density, ..old }) != settings {
            self.activity.wake_everything(&mut self.bodies);
        } else if old != settings {
            self.activity
                .wake_where(&mut self.bodies, |body| body.def.applied.is_some_and(|applied| applied.drag_area > 0.0));
        }
    }

    pub fn has_body(&self, id: BodyId) -> bool {
        self.bodies.get(id).is_some()
    }

    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id]
    }

    pub fn soft_bodies(&self) -> &[BodyId] {
        self.soft_bodies.ids()
    }

    pub fn prefetch_body(&self, id: BodyId) {
        self.bodies.prefetch(id, Body::MOVING_LINES);
    }

    pub fn add_body(&mut self, def: BodyDef, pose: Pose) -> BodyId {
        let id = self.bodies.insert(def, pose);
        self.collisions.add_body(id, &mut self.bodies[id]);
        self.soft_bodies.add(id, &self.bodies[id]);
        self.seat_pins(id);
        self.disturb_cables_near(id, None);
        self.activity.invalidate();
        id
    }

    /// Gives a body a new definition, and keeps its pose and velocities.
    pub fn redefine_body(&mut self, id: BodyId, def: BodyDef) {
        let old = &self.bodies[id].def;
        if **old == def {
            return;
        }
        let (is_switched, is_same_solid) = (old.enabled != def.enabled, old.has_same_solid(&def));
        if old.applied.is_some() != def.applied.is_some() {
            self.activity.invalidate();
        }
        if is_same_solid {
            self.bodies[id].redefine(def);
            return self.wake_all([id]);
        }
        self.withdraw(id);
        self.bodies[id].redefine(def);
        self.rebuild_body(id, None);
        if is_switched {
            self.constraints.seat_couplings(&self.bodies, |coupling| coupling.bodies.contains(&id));
        }
    }

    pub fn place_body(&mut self, id: BodyId, pose: Pose) {
        self.withdraw(id);
        self.rebuild_body(id, Some(pose));
        self.straighten_cables_on(id);
        self.constraints.seat_couplings(&self.bodies, |coupling| coupling.bodies.contains(&id));
    }

    /// Sets a body's velocity (m/s) and angular velocity (rad/s). A static body stays still.
    pub fn set_velocity(&mut self, id: BodyId, velocity: DVec3, angular_velocity: DVec3) {
        let body = &mut self.bodies[id];
        if body.def.kind != BodyKind::Static {
            body.soft.iter_mut().for_each(|soft| soft.accelerate(&body.motion, velocity, angular_velocity));
            (body.motion.velocity, body.motion.angular_velocity, body.virtual_inertia.angular_velocity) =
                (velocity, angular_velocity, angular_velocity);
            self.activity.invalidate();
            self.wake_all([id]);
        }
    }

    /// Applies an impulse (N·s) at `point` in the world, or else at the centre of mass. Only a dynamic body feels it.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: DVec3, point: Option<DVec3>) {
        let body = &self.bodies[id];
        if body.is_dynamic() {
            let (motion, arm) = (body.motion, point.map_or(DVec3::ZERO, |point| point - body.center()));
            let turn = body.inertia.tensor(motion.frame.rotation, body.inertia.moments.recip()) * arm.cross(impulse);
            self.set_velocity(id, motion.velocity + impulse / body.mass(), motion.angular_velocity + turn);
        }
    }

    /// Removes a body, whose joints, ropes and triggers must have been removed first.
    pub fn remove_body(&mut self, id: BodyId) {
        self.triggers.remove_visitor(id, &mut self.events);
        self.disturb_soft_bodies_on(id, true);
        self.soft_bodies.remove(id);
        self.disturb_cables_near(id, None);
        self.withdraw(id);
        self.collisions.contacts_mut().meter_mut().forget(id);
        self.bodies.remove(id);
        self.activity.invalidate();
    }

    /// Makes a withdrawn body anew from its definition. With no `pose` it stays where it is, and a soft body keeps its
    /// strain if it keeps its mesh.
    fn rebuild_body(&mut self, id: BodyId, pose: Option<Pose>) {
        let new = Body::new(self.bodies[id].def.clone(), pose.unwrap_or(self.bodies[id].pose()));
        let Body { motion: old, belts, soft, .. } = std::mem::replace(&mut self.bodies[id], new);
        let body = &mut self.bodies[id];
        body.belts = belts;
        if body.soft.as_mut().zip(soft).is_some_and(|(new, old)| pose.is_none() && new.go_on_from(*old)) {
            body.motion = old;
        }
        self.collisions.add_body(id, body);
        self.activity.invalidate();
        self.set_velocity(id, old.velocity, old.angular_velocity);
        self.seat_pins(id);
        self.disturb_cables_near(id, Some(old.frame.position));
    }

    /// Takes a body out of collision detection, and wakes all that touches it or hangs on it.
    fn withdraw(&mut self, id: BodyId) {
        if !self.collisions.is_newcomer(id) {
            let Self { bodies, constraints, collisions, activity, .. } = self;
            let near =
                collisions.contacts().all().filter(|contact| contact.bodies.contains(&id) && contact.has_points());
            let ends = constraints.ids().map(|constraint| constraints.bodies_of(constraint));
            let tied = ends.filter(|ends| ends.clone().any(|end| end == id)).flatten();
            activity.wake_all(bodies, near.flat_map(|contact| contact.bodies).chain(tied).chain([id]));
            self.disturb_soft_bodies_on(id, false);
        }
        self.collisions.remove_body(id, &mut self.bodies[id]);
    }

    pub fn joint(&self, id: JointId) -> &Joint {
        &self.constraints[id]
    }

    /// B's offset (m) and angles (rad) in the joint's frame.
    pub fn joint_coordinates(&self, id: JointId) -> (DVec3, DVec3) {
        let joint = &self.constraints[id];
        let frame = joint.frame(self.bodies.pair(joint.def.bodies));
        (frame.offset(), frame.angles())
    }

    pub fn add_joint(&mut self, def: JointDef) -> JointId {
        self.set_joined(&def, true);
        let bodies = def.bodies.map(|id| self.bodies[id].pose());
        self.constraints.insert_joint(Joint::new(def, bodies))
    }

    /// Gives a joint new settings. With the same two bodies, it goes on measuring from the pose in which it was made.
    pub fn redefine_joint(&mut self, id: JointId, def: JointDef) {
        let Joint { def: old, broken, .. } = &self.constraints[id];
        if *old == def {
            return;
        }
        let same_bodies = old.bodies == def.bodies;
        if !(same_bodies && old.collide_connected == def.collide_connected) {
            let (old, broken) = (old.clone(), *broken);
            if !broken {
                self.set_joined(&old, false);
            }
            if !broken || !same_bodies {
                self.set_joined(&def, true);
            }
        }
        self.wake_all(def.bodies);
        let datum = self.constraints[id].datum();
        if same_bodies {
            self.constraints[id].redefine(def);
        } else {
            let bodies = def.bodies.map(|id| self.bodies[id].pose());
            self.constraints[id] = Joint::new(def, bodies);
        }
        self.seat_couplings_of(id, datum != self.constraints[id].datum());
    }

    /// Makes a joint measure as if it had been made with its bodies at `poses`.
    pub fn set_joint_rest_frames(&mut self, id: JointId, poses: [Pose; 2]) {
        let datum = self.constraints[id].datum();
        self.constraints[id].set_rest_frames(poses);
        self.wake_all(self.constraints[id].def.bodies);
        self.seat_couplings_of(id, datum != self.constraints[id].datum());
    }

    /// Seats a joint's couplings anew, if it `measures_differently` now.
    fn seat_couplings_of(&mut self, id: JointId, measures_differently: bool) {
        if measures_differently {
            self.constraints.seat_couplings(&self.bodies, |coupling| coupling.has_joint(id));
        }
    }

    /// Removes a joint, whose couplings must have been removed first.
    pub fn remove_joint(&mut self, id: JointId) {
        debug_assert!(self.couplings_of(id).next().is_none());
        if let Some(joint) = self.constraints.remove_joint(id).filter(|joint| !joint.broken) {
            self.set_joined(&joint.def, false);
        }
    }

    /// Starts or ends a joint's ban on contact between its bodies, and wakes them.
    fn set_joined(&mut self, def: &JointDef, is_joined: bool) {
        self.activity.invalidate();
        if !def.collide_connected {
            self.collisions.set_excluded(def.bodies, is_joined, &self.bodies);
        }
        self.wake_all(def.bodies);
    }

    pub fn coupling(&self, id: CouplingId) -> &Coupling {
        &self.constraints[id]
    }

    /// The couplings in which a joint has a term.
    pub fn couplings_of(&self, joint: JointId) -> impl Iterator<Item = CouplingId> {
        self.constraints.couplings().iter().filter(move |(_, coupling)| coupling.has_joint(joint)).map(|(id, _)| id)
    }

    pub fn add_coupling(&mut self, terms: impl Iterator<Item = CouplingTerm>, law: CouplingLaw) -> CouplingId {
        let id = self.constraints.insert_coupling(terms.collect(), law, &self.bodies);
        self.activity.invalidate();
        self.wake_coupled(id);
        id
    }

    pub fn redefine_coupling(
        &mut self,
        id: CouplingId,
        terms: impl Iterator<Item = CouplingTerm> + Clone,
        law: CouplingLaw,
    ) {
        let old = &self.constraints[id];
        if old.law == law && terms.clone().eq(old.terms.iter().copied()) {
            return;
        }
        if !terms.clone().map(|term| term.joint).eq(old.terms.iter().map(|term| term.joint)) {
            self.activity.invalidate();
            self.wake_coupled(id);
        }
        self.constraints.redefine_coupling(id, terms, law, &self.bodies);
        self.wake_coupled(id);
    }

    pub fn remove_coupling(&mut self, id: CouplingId) {
        if let Some(coupling) = self.constraints.remove_coupling(id) {
            self.wake_all(coupling.bodies);
        }
    }

    fn wake_coupled(&mut self, id: CouplingId) {
        self.activity.wake_all(&mut self.bodies, self.constraints[id].bodies.iter().copied());
    }

    /// Lets the bodies of each constraint that the solver has just broken collide, and reports the break.
    pub(super) fn release_broken_constraints(&mut self) {
        for id in self.constraints.take_newly_broken() {
            let event = match id {
                ConstraintId::Joint(id) => {
                    self.set_joined(&self.constraints[id].def.clone(), false);
                    Event::JointBroke(id)
                }
                ConstraintId::Rope(id) => Event::RopeBroke(id),
                ConstraintId::Coupling(_) => continue,
            };
            self.events.push(event);
        }
    }

    /// Replaces a body's belts, and wakes just the bodies that touch it. Where several belts could carry a contact, the
    /// first does.
    pub fn set_belts<'a>(&mut self, host: BodyId, belts: impl Iterator<Item = &'a Belt> + Clone) {
        let own = &mut self.bodies[host].belts;
        if own.iter().eq(belts.clone()) {
            return;
        }
        if own.len() == belts.clone().count() {
            own.iter_mut().zip(belts).for_each(|(own, belt)| own.clone_from(belt));
        } else {
            *own = belts.cloned().collect();
        }
        self.activity.wake_all(&mut self.bodies, self.collisions.contacts().touching(host));
        self.disturb_soft_bodies_on(host, false);
        self.wake_cables_on(host);
    }

    pub fn trigger(&self, id: TriggerId) -> &Trigger {
        self.triggers.get(id)
    }

    pub fn add_trigger(&mut self, def: TriggerDef) -> TriggerId {
        self.triggers.insert(def)
    }

    /// Bodies that the trigger no longer holds leave it in the next step.
    pub fn redefine_trigger(&mut self, id: TriggerId, def: TriggerDef) {
        self.triggers.redefine(id, def);
    }

    pub fn remove_trigger(&mut self, id: TriggerId) {
        self.triggers.remove(id, &mut self.events);
    }

    /// Pins the nodes of a soft body that lie near `point`, in the world, to `carrier`.
    pub fn hold_soft(&mut self, id: BodyId, point: DVec3, carrier: BodyId, holder: Holder) {
        let pins = pins_near(&self.bodies, id, point, carrier, holder);
        self.change_pins(id, |old| old.extend(pins));
    }

    /// Moves the points toward which a hand pulls a soft body.
    pub fn move_hand(&mut self, id: BodyId, shift: DVec3) {
        self.change_pins(id, |pins| {
            pins.iter_mut().filter(|pin| matches!(pin.holder, Holder::Hand { .. })).for_each(|pin| pin.anchor += shift)
        });
    }

    pub fn release_soft(&mut self, id: BodyId, carrier: BodyId, holder: Holder) {
        self.change_pins(id, |pins| pins.retain(|pin| (pin.carrier, pin.holder) != (carrier, holder)));
    }

    /// The soft bodies that are pinned or latched to a body.
    pub fn soft_bodies_held_by(&self, carrier: BodyId) -> impl Iterator<Item = BodyId> {
        self.soft_bodies.held_by(carrier, &self.bodies)
    }

    /// Makes a soft body's own pins match its definition.
    fn seat_pins(&mut self, id: BodyId) {
        let pins = pins_by_definition(&self.bodies, id);
        self.change_pins(id, |old| *old = pins);
    }

    /// Does nothing to a rigid body.
    fn change_pins(&mut self, id: BodyId, change: impl FnOnce(&mut Vec<Pin>)) {
        if let Some(soft) = &mut self.bodies[id].soft {
            change(soft.pins_mut());
            self.wake_all([id]);
        }
    }

    /// Wakes the soft bodies that touch a body or are pinned to it. If it `is_removed`, they lose those pins.
    fn disturb_soft_bodies_on(&mut self, other: BodyId, is_removed: bool) {
        self.soft_bodies.detach_from(other, is_removed, &mut self.bodies, &mut self.activity);
    }

    pub(super) fn wake_all(&mut self, ids: impl IntoIterator<Item = BodyId>) {
        self.activity.wake_all(&mut self.bodies, ids);
    }
}
