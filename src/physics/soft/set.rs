//! The set of all soft bodies. Their meshes and nodes are kept in the bodies themselves.

use glam::DVec3;

use super::body::SoftBody;
use super::coupling::SpatialPair;
use crate::geometry::Aabb;
use crate::physics::activity::Activity;
use crate::physics::collision::crush::is_centered_in;
use crate::physics::collision::meter::ContactMeter;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::SOFT_CRUSH_OVERLAPS;

/// The force and torque that acted on a rigid body in the last step, apart from those of soft bodies.
/// The soft solver assumes that they act again.
#[derive(Clone)]
pub(super) struct ExternalLoad {
    pub body: BodyId,
    /// N and N·m.
    pub load: SpatialPair,
}

#[derive(Clone, Default)]
pub struct SoftBodies {
    ids: Vec<BodyId>,
    /// One for each rigid body that touches a soft one.
    external_loads: Vec<ExternalLoad>,
}

/// The soft part of a body that is listed as soft.
pub(super) fn soft_of(bodies: &Bodies, id: BodyId) -> &SoftBody {
    bodies[id].soft().expect("a body that is listed as soft has a mesh")
}

impl SoftBodies {
    /// In the order in which they were added.
    pub fn ids(&self) -> &[BodyId] {
        &self.ids
    }

    /// Lists a new body if it is soft.
    pub fn add(&mut self, id: BodyId, body: &Body) {
        self.ids.extend(body.soft().map(|_| id));
    }

    pub fn remove(&mut self, id: BodyId) {
        self.ids.retain(|&other| other != id);
    }

    /// How many cells the awake ones have if they are several, and so can be shared among threads.
    pub fn shared_cells(&self, bodies: &Bodies) -> usize {
        let awake = self.ids.iter().filter(|&&id| bodies[id].is_active());
        if awake.clone().count() < 2 { 0 } else { awake.map(|&id| soft_of(bodies, id).grid().cells.len()).sum() }
    }

    /// The soft bodies that are pinned or latched to a body.
    pub fn held_by(&self, carrier: BodyId, bodies: &Bodies) -> impl Iterator<Item = BodyId> {
        let directions = move |soft: &SoftBody| soft.pins.iter().any(|pin| pin.carrier == carrier);
        self.ids.iter().copied().filter(move |&id| bodies[id].soft().is_some_and(directions))
    }

    /// Drops all contacts with the body `other`, and the pins to it too if it `is_removed`.
    /// Wakes the soft bodies that had either.
    pub fn detach_from(&self, other: BodyId, is_removed: bool, bodies: &mut Bodies, activity: &mut Activity) {
        for &id in &self.ids {
            if let Some(soft) = bodies[id].soft.as_mut().filter(|soft| soft.neighbours().any(|id| id == other)) {
                soft.contacts.retain(|contact| contact.other != other);
                soft.pins.retain(|pin| !is_removed || pin.carrier != other);
                activity.wake(bodies, id);
            }
        }
    }

    /// Each awake soft body, with each dynamic body that must sleep and wake with it.
    pub fn ties(&self, bodies: &Bodies) -> impl Iterator<Item = [BodyId; 2]> {
        let awake = self.ids.iter().filter(|&&id| bodies[id].is_active());
        let ties = awake.flat_map(|&id| soft_of(bodies, id).neighbours().map(move |other| [id, other]));
        ties.filter(|&[_, other]| bodies[other].is_awake())
    }

    /// Each point at which a soft body is pushed, with the force (N) on it.
    pub fn contact_forces(&self, bodies: &Bodies) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.ids.iter().map(|&id| soft_of(bodies, id)).flat_map(|soft| {
            let loaded = soft.contacts.iter().filter(|contact| contact.force != DVec3::ZERO);
            loaded.map(|contact| (contact.point.blend(&soft.positions), contact.force))
        })
    }

    /// Each contact of the soft bodies that `is_chosen` accepts: the other body and the soft one, and the force (N) on that.
    pub fn contact_loads(
        &self,
        bodies: &Bodies,
        is_chosen: fn(&Body) -> bool,
    ) -> impl Iterator<Item = ([BodyId; 2], DVec3)> {
        let chosen = self.ids.iter().filter(move |&&id| is_chosen(&bodies[id]));
        chosen.flat_map(|&id| {
            soft_of(bodies, id).contacts.iter().map(move |contact| ([contact.other, id], contact.force))
        })
    }

    /// Records what the contacts of the awake soft bodies have given over `duration`.
    pub fn record_contact_impulses(&self, bodies: &Bodies, meter: &mut ContactMeter, duration: f64) {
        self.contact_loads(bodies, Body::is_active).for_each(|(pair, force)| meter.record_pair(pair, force * duration));
    }

    /// Marks each soft body that holds the middles of several others. Contacts cannot part such bodies, and solving
    /// them would take minutes a step.
    /// Each is passed to `report` with its bounds.
    pub fn mark_crushed(&self, bodies: &mut Bodies, mut report: impl FnMut(BodyId, Aabb)) {
        for &id in &self.ids {
            let (body, bounds) = (&bodies[id], soft_of(bodies, id).bounds);
            if !body.is_active() {
                continue;
            }
            let others = self.ids.iter().filter(|&&other| other != id).map(|&other| &bodies[other]);
            let mut inside = others.filter(|other| {
                bounds.contains(&Aabb::around(other.center(), DVec3::ZERO))
                    && other.def.enabled
                    && other.def.filter.collides_with(&body.def.filter)
                    && is_centered_in(other, body)
            });
            let is_crushed = inside.nth(SOFT_CRUSH_OVERLAPS).is_some();
            bodies[id].soft.iter_mut().for_each(|soft| soft.is_crushed = is_crushed);
            if is_crushed {
                report(id, bounds);
            }
        }
    }

    pub(super) fn external_load_on(&self, id: BodyId) -> Option<SpatialPair> {
        self.external_loads.iter().find(|external| external.body == id).map(|external| external.load)
    }

    /// Takes the loads that were `measured` in this step. That of a sleeping body stands until it wakes.
    pub(super) fn replace_external_loads(&mut self, measured: &mut Vec<ExternalLoad>, bodies: &Bodies) {
        self.external_loads.retain(|external| bodies.get(external.body).is_some_and(Body::is_asleep));
        self.external_loads.append(measured);
    }
}
