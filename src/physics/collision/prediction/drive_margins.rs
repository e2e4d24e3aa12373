//! A strong drive or applied load on a light part can take it from rest through a wall within one step. So such a part gets
//! contacts with all that it could be carried to.

use super::driven_travels::{DrivenTravels, surface_travel};
use super::speculative::contact_margin;
use crate::physics::activity::Activity;
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::collision::collisions::Collisions;
use crate::physics::constraints::set::Constraints;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::settings::Settings;

/// The bodies that have a `drive_travel` in this step, and scratch memory for finding their pairs.
#[derive(Default)]
pub struct DriveMargins {
    widened: Vec<BodyId>,
    pairs: Vec<[ColliderId; 2]>,
    travels: DrivenTravels,
}

impl DriveMargins {
    /// Takes all the margins away again, at the end of a step.
    pub fn clear(&mut self, bodies: &mut Bodies) {
        self.widened.drain(..).for_each(|id| bodies[id].drive_travel = 0.0);
    }

    /// Gives a margin to each body that a joint may move by more than its ordinary one within `duration`.
    pub fn widen(
        &mut self,
        (activity, constraints): (&Activity, &Constraints),
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        duration: f64,
    ) {
        let mut travels = std::mem::take(&mut self.travels);
        let found = travels.find((activity, constraints), bodies, duration);
        found.iter().for_each(|&(id, travel)| self.provide(id, travel, bodies, collisions));
        self.travels = travels;
    }

    /// The same for the `loaded` bodies, which have an applied load.
    pub fn widen_loaded(
        &mut self,
        loaded: &[BodyId],
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        (settings, duration): (&Settings, f64),
    ) {
        for &id in loaded {
            let (body, time) = (&bodies[id], duration * duration / 2.0);
            let law = body.linear_law(body.velocity(), settings);
            let turn = body.inertia.turned_by(body.applied_torque().unwrap_or_default(), body.motion.frame.rotation);
            let travel =
                (law.constant - body.velocity() * law.rate).length() * time + surface_travel(body, turn * time);
            self.provide(id, travel, bodies, collisions);
        }
    }

    fn provide(&mut self, id: BodyId, travel: f64, bodies: &mut Bodies, collisions: &mut Collisions) {
        let body = &mut bodies[id];
        if travel > contact_margin(body.bounding_radius) && travel as f32 > body.drive_travel {
            body.drive_travel = travel as f32;
            self.widened.push(id);
            collisions.pairs_within((id, [travel; 2]), bodies, |_| true, |pair| self.pairs.push(pair));
            self.pairs.drain(..).for_each(|pair| collisions.ensure_contact(pair, bodies));
        }
    }
}
