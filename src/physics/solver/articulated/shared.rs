//! A link that the iterative solver pushes too. The two solvers take turns, as the direct solver's `predict_into` describes.

use glam::{DVec3, Vec3};

use super::link::Link;
use crate::physics::handles::BodyId;
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::pack::Pack;
use crate::physics::tuning::TREND_GAIN;

pub struct SharedLink {
    pub id: BodyId,
    pub lane: usize,
    pub link: usize,
    /// The running mean of its acceleration and angular acceleration.
    pub trend: [Vec3; 2],
    /// Its velocities before the substep at hand.
    before: [DVec3; 2],
    /// What gravity and the iterative solver's warm start did beyond the trend.
    set_aside: [DVec3; 2],
}

impl SharedLink {
    pub fn new(id: BodyId, lane: usize, link: usize, trend: [Vec3; 2]) -> Self {
        Self { id, lane, link, trend, before: Default::default(), set_aside: Default::default() }
    }

    /// Shows the iterative solver the velocities that its trend leads to after a `substep`.
    pub fn predict_into<P: Pack>(&mut self, iterative: &IterativeSolver, links: &[Link<P>], substep: f64) {
        self.before = links[self.link].velocity.lane(self.lane);
        let [linear, angular] = [0, 1].map(|part| self.before[part] + self.trend[part].as_dvec3() * substep);
        let warm = iterative.velocity(self.id);
        self.set_aside = [warm.0 - linear, warm.1 - angular];
        iterative.set_velocity(self.id, linear, angular);
    }

    /// Gives the link the velocities that gravity and the iterative solver's contacts alone would leave it with.
    pub fn take_pushed<P: Pack>(&self, iterative: &IterativeSolver, links: &mut [Link<P>]) {
        let (linear, angular) = iterative.velocity(self.id);
        links[self.link].solved.set_lane(self.lane, [linear + self.set_aside[0], angular + self.set_aside[1]]);
    }

    pub fn give_solved<P: Pack>(&self, iterative: &IterativeSolver, links: &[Link<P>]) {
        let [linear, angular] = links[self.link].velocity.lane(self.lane);
        iterative.set_velocity(self.id, linear, angular);
    }

    /// Takes over its velocities after the iterative solver's relaxation pass.
    pub fn take_relaxed<P: Pack>(&mut self, iterative: &IterativeSolver, links: &mut [Link<P>], substep: f64) {
        let relaxed: [DVec3; 2] = iterative.velocity(self.id).into();
        links[self.link].velocity.set_lane(self.lane, relaxed);
        for ((trend, now), before) in self.trend.iter_mut().zip(relaxed).zip(self.before) {
            *trend = trend.lerp(((now - before) * substep.recip()).as_vec3(), TREND_GAIN);
        }
    }
}
