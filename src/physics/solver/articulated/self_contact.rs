//! A contact between two links of one tree, such as a ragdoll's hand on its chest.
//!
//! It closes a loop, so it is not in the factor. Its impulses are improved by projected Gauss-Seidel after each solve, and
//! the next solve takes them as given. Each lane has different links in contact, so this works on one lane at a time.

use glam::{DMat3, DVec3};

use super::link::Link;
use super::stage::{Goal, Stage};
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::collision::forces::ContactForces;
use crate::physics::solver::direct::rows::patch::Patch;
use crate::physics::solver::direct::rows::tracking::Tracking;
use crate::physics::solver::pack::Pack;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    ARTICULATED_DEPTH, LARGEST_ERROR_SIZE, LIMIT_REACHED, SELF_CONTACT_RELAXATION, SELF_CONTACT_SLOP,
};

/// The velocity and the angular velocity of each of the two links, or the impulses on them.
type Pair = [[DVec3; 2]; 2];

pub struct SelfContact {
    /// The index of the world's working contact.
    pub index: usize,
    pub lane: usize,
    links: [usize; 2],
    patch: Patch,
    tracking: Option<Tracking>,
    friction: f64,
    /// m: the coefficients of rolling and of spinning friction.
    turning_friction: [f64; 2],
    /// N·s: what it has put on its second body so far.
    pub total_impulse: DVec3,
    /// m: the overlap that is left alone. `size` is what its error is measured against.
    slop: f64,
    size: f64,
    /// m: the most overlap that one correction undoes.
    most_undone: f64,
    inverse_masses: [(f64, DMat3); 2],
    /// The effective masses of its points, of sliding and of twisting, for the two links alone.
    masses: [f64; MAX_MANIFOLD_POINTS],
    friction_masses: [f64; 2],
    /// m/s: the least speed at which each point may open, and what the links' rotation adds to that speed.
    targets: [f64; MAX_MANIFOLD_POINTS],
    curvatures: [f64; MAX_MANIFOLD_POINTS],
    impulses: ContactForces,
    /// Whether the last solve has left anything for a sweep to do.
    is_unsettled: bool,
    /// In the last stage.
    pub forces: ContactForces,
}

impl SelfContact {
    pub fn new(index: usize, lane: usize, links: [usize; 2], input: &SolverInput) -> Self {
        let contact = &input.contacts[index];
        let bodies = input.bodies.pair(contact.bodies);
        let patch = Patch::new(contact, bodies.map(|body| &body.motion.frame));
        let inverse_masses = bodies.map(|body| {
            (body.mass().recip(), body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments.recip()))
        });
        let mass_along = |arms: [DVec3; 2], direction: DVec3| {
            let inverse = |side: usize| {
                let ((inverse_mass, inverse_inertia), moment) = (&inverse_masses[side], arms[side].cross(direction));
                inverse_mass + moment.dot(*inverse_inertia * moment)
            };
            (inverse(0) + inverse(1)).recip()
        };
        let mut masses = [0.0; MAX_MANIFOLD_POINTS];
        masses.iter_mut().zip(&patch.points).for_each(|(mass, point)| *mass = mass_along(point.arms, patch.normal));
        let [first, second] = patch.tangents.map(|tangent| mass_along(patch.center_arms, tangent));
        let twisting = patch.normal.dot((inverse_masses[0].1 + inverse_masses[1].1) * patch.normal).recip();
        Self {
            index,
            lane,
            links,
            tracking: contact.is_tracked.then(|| Tracking::new(contact, bodies, &patch)),
            patch,
            friction: contact.friction(),
            turning_friction: contact.turning_friction(input.bodies),
            total_impulse: DVec3::ZERO,
            slop: SELF_CONTACT_SLOP * f64::from(contact.thickness),
            size: f64::from(contact.thickness).min(LARGEST_ERROR_SIZE),
            most_undone: f64::from(ARTICULATED_DEPTH * contact.thickness),
            inverse_masses,
            masses,
            friction_masses: [first.min(second), twisting],
            targets: [0.0; MAX_MANIFOLD_POINTS],
            curvatures: [0.0; MAX_MANIFOLD_POINTS],
            impulses: ContactForces::default(),
            is_unsettled: false,
            forces: contact.forces.into(),
        }
    }

    /// Whether a point overlaps by more than the slop, and than the `excused` fraction of its size.
    pub fn needs_correction(&self, excused: f64) -> bool {
        self.patch.points.iter().any(|point| point.gap < -self.slop.max(excused * self.size))
    }

    /// Warm starts a stage.
    pub fn begin<P: Pack>(&mut self, stage: &Stage<P>, links: &mut [Link<P>]) {
        for (index, point) in self.patch.points.iter().enumerate() {
            let is_open = point.gap > LIMIT_REACHED;
            self.targets[index] = match stage.goal {
                Goal::Correction => (-point.gap.max((point.gap + self.slop / 2.0).min(0.0))).min(self.most_undone),
                Goal::Ending if is_open && self.forces.normal[index] == 0.0 => f64::NEG_INFINITY,
                _ if is_open => -point.gap * stage.rate[self.lane],
                _ => 0.0,
            };
        }
        let time = if stage.goal == Goal::Correction { 0.0 } else { stage.velocity_dt[self.lane] };
        (self.impulses, self.curvatures) = (self.forces.scaled(time), [0.0; MAX_MANIFOLD_POINTS]);
        self.impulses.friction = self.impulses.friction.reject_from_normalized(self.patch.normal);
        if self.turning_friction[0] == 0.0 {
            self.impulses.torque = self.impulses.torque.project_onto_normalized(self.patch.normal);
        }
        if self.is_pushing() {
            let (mut pushed, ContactForces { normal, friction, torque }) = (Pair::default(), self.impulses);
            for (point, impulse) in self.patch.points.iter().zip(normal) {
                add(&mut pushed, &on_links(point.arms, self.patch.normal * impulse, DVec3::ZERO));
            }
            add(&mut pushed, &on_links(self.patch.center_arms, friction, torque));
            self.push(&pushed, links);
        } else {
            self.impulses = ContactForces::default();
        }
    }

    fn is_pushing(&self) -> bool {
        self.impulses.normal != [0.0; MAX_MANIFOLD_POINTS]
    }

    fn velocities<P: Pack>(&self, links: &[Link<P>]) -> Pair {
        [links[self.links[0]].solved.lane(self.lane), links[self.links[1]].solved.lane(self.lane)]
    }

    fn push<P: Pack>(&self, pushed: &Pair, links: &mut [Link<P>]) {
        for (link, [linear, angular]) in self.links.into_iter().zip(pushed) {
            let old = links[link].pushed.lane(self.lane);
            links[link].pushed.set_lane(self.lane, [old[0] + linear, old[1] + angular]);
        }
    }

    /// Returns its error (1/s), once the links are where the solve leads. The curvature is found only after the solve
    /// that `is_first` in its stage.
    pub fn judge<P: Pack>(&mut self, stage: &Stage<P>, links: &[Link<P>], is_first: bool) -> f64 {
        let (velocities, normal, mut error) = (self.velocities(links), self.patch.normal, 0.0_f64);
        let rate = stage.rate[self.lane];
        for (index, point) in self.patch.points.iter().enumerate() {
            let opening = parting(&velocities, point.arms).dot(normal);
            if let Some(tracking) = self.tracking.as_ref().filter(|_| is_first && stage.goal == Goal::Motion) {
                let frames = self.links.map(|link| links[link].frame(self.lane));
                self.curvatures[index] = (tracking.gap(index, frames.each_ref()) - point.gap) * rate - opening;
            }
            let residual = opening + self.curvatures[index] - self.targets[index];
            error = error.max(residual.min(self.impulses.normal[index] / self.masses[index]).abs());
        }
        if stage.goal != Goal::Correction && self.is_pushing() {
            let change = self.sliding_for(&velocities) - self.impulses.friction;
            error = error.max(change.abs().max_element() / self.friction_masses[0]);
        }
        self.is_unsettled = error > 0.0;
        error / self.size
    }

    /// The impulse of sliding friction that would stop the slip, as far as its bound allows.
    fn sliding_for(&self, velocities: &Pair) -> DVec3 {
        let slip = parting(velocities, self.patch.center_arms).reject_from_normalized(self.patch.normal);
        let bound = self.friction * self.impulses.normal.iter().sum::<f64>();
        (self.impulses.friction - slip * self.friction_masses[0]).clamp_length_max(bound)
    }

    /// The angular impulse that would stop the twisting and the rolling, as far as their bounds allow. `leverage` is the sum of
    /// the points' impulses times their levers.
    fn torque_for(&self, velocities: &Pair, leverage: f64) -> DVec3 {
        let (normal, spin, old) = (self.patch.normal, velocities[1][1] - velocities[0][1], self.impulses.torque);
        let [rolling, spinning] = self.turning_friction.map(|own| own * self.impulses.normal.iter().sum::<f64>());
        let bound = self.friction * leverage + spinning;
        let twist = normal * (old - spin * self.friction_masses[1]).dot(normal).min(bound).max(-bound);
        if rolling <= 0.0 {
            return twist;
        }
        let inverse_inertia = self.inverse_masses[0].1 + self.inverse_masses[1].1;
        let response: f64 = self.patch.tangents.iter().map(|&tangent| tangent.dot(inverse_inertia * tangent)).sum();
        twist + (old - spin / response).reject_from_normalized(normal).clamp_length_max(rolling)
    }

    /// One pass of Gauss-Seidel, in which only its own two links move.
    pub fn sweep<P: Pack>(&mut self, stage: &Stage<P>, links: &mut [Link<P>]) {
        if !self.is_unsettled {
            return;
        }
        let (mut velocities, mut pushed, normal) = (self.velocities(links), Pair::default(), self.patch.normal);
        let inverse_masses = self.inverse_masses;
        let mut apply = |velocities: &mut Pair, impulses: Pair| {
            add(&mut pushed, &impulses);
            let response =
                |side: usize| [impulses[side][0] * inverse_masses[side].0, inverse_masses[side].1 * impulses[side][1]];
            add(velocities, &[response(0), response(1)]);
        };
        let mut leverage = 0.0;
        for (index, point) in self.patch.points.iter().enumerate() {
            let residual = parting(&velocities, point.arms).dot(normal) + self.curvatures[index] - self.targets[index];
            let change = (-SELF_CONTACT_RELAXATION * self.masses[index] * residual).max(-self.impulses.normal[index]);
            self.impulses.normal[index] += change;
            leverage += self.impulses.normal[index] * point.lever;
            apply(&mut velocities, on_links(point.arms, normal * change, DVec3::ZERO));
        }
        if stage.goal != Goal::Correction {
            let (sliding, torque, old) =
                (self.sliding_for(&velocities), self.torque_for(&velocities, leverage), self.impulses);
            (self.impulses.friction, self.impulses.torque) = (sliding, torque);
            apply(&mut velocities, on_links(self.patch.center_arms, sliding - old.friction, torque - old.torque));
        }
        self.push(&pushed, links);
        self.links
            .into_iter()
            .zip(velocities)
            .for_each(|(link, velocity)| links[link].solved.set_lane(self.lane, velocity));
    }

    pub fn accept<P: Pack>(&mut self, stage: &Stage<P>, links: &[Link<P>]) {
        self.forces = self.impulses.scaled(stage.velocity_dt[self.lane].recip());
        self.total_impulse += self.impulses.total(self.patch.normal);
        if !stage.moves() {
            return;
        }
        if let Some(tracking) = &mut self.tracking {
            return tracking.update(&mut self.patch, self.links.map(|link| links[link].frame(self.lane)).each_ref());
        }
        let (velocities, normal) = (self.velocities(links), self.patch.normal);
        for point in &mut self.patch.points {
            point.gap += parting(&velocities, point.arms).dot(normal) * stage.position_dt[self.lane];
        }
    }
}

/// The velocity of the second link's point against the first one's.
#[inline]
fn parting([a, b]: &Pair, arms: [DVec3; 2]) -> DVec3 {
    (b[0] + b[1].cross(arms[1])) - (a[0] + a[1].cross(arms[0]))
}

/// What an `impulse` and a `moment` on the second link, and their opposites on the first, come to about their centres of mass.
#[inline]
fn on_links(arms: [DVec3; 2], impulse: DVec3, moment: DVec3) -> Pair {
    [[-impulse, -(moment + arms[0].cross(impulse))], [impulse, moment + arms[1].cross(impulse)]]
}

#[inline]
fn add(sum: &mut Pair, more: &Pair) {
    sum.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(sum, more)| *sum += more);
}
