//! Iteration keeps a contact's arms for a whole step. A rocking contact gets those that it will have partway through, so that its
//! swing neither grows nor dies away.
//!
//! Over n substeps, a steady acceleration a moves a body by v·dt + (n + 1)/(2n)·a·dt². With a taken at x + c·v·dt, the step
//! keeps a swing's energy if c = (n − 1)/(2n).

use glam::{DVec3, Vec3};

use crate::physics::dynamics::body::Body;
use crate::physics::solver::direct::rows::tracking::Tracking;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::LEAST_ROCKING_SPEED;

#[derive(Clone, Copy)]
pub struct Lead<'a> {
    input: &'a SolverInput<'a>,
    /// Seconds.
    time: f64,
}

impl<'a> Lead<'a> {
    pub fn new(input: &'a SolverInput<'a>, substep: f64, substeps: usize) -> Self {
        Self { input, time: substep * (substeps - 1) as f64 / 2.0 }
    }

    /// The normal and the centre of pressure on each body that the working contact `index` is about to have, in the axes that its bodies have
    /// now. It is `None` if they are still, or if the contact's drift already allows for their motion.
    #[inline(never)]
    pub fn geometry(self, index: usize) -> Option<[DVec3; 3]> {
        let contact = &self.input.contacts[index];
        let bodies = self.input.bodies.pair(contact.bodies);
        let is_still = |body: &&Body| {
            body.angular_velocity().length_squared() * body.bounding_radius.powi(2) < LEAST_ROCKING_SPEED.powi(2)
        };
        if self.input.contacts.summary(index).turning.drift != Vec3::ZERO || bodies.iter().all(is_still) {
            return None;
        }
        let [a, b] = bodies.map(|body| &body.motion.frame);
        let later = bodies.map(|body| {
            let mut motion = body.motion;
            motion.integrate_position(self.time);
            motion.frame
        });
        let (normal, arms) = Tracking::of_center(contact, bodies).center_at(later.each_ref());
        Some([a.local_vector(normal), a.local_vector(arms[0]), b.local_vector(arms[1])])
    }
}
