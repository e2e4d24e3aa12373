//! The contacts of a cable's particles, with Coulomb friction.
//!
//! One with a dynamic body has rows in the system. Any other is linearised here for a guess of its state, and goes into the
//! particle's own equation.

use std::ops::Range;

use glam::{DMat3, DVec3};

use super::layout::{Frame, StrandRows};
use crate::geometry::Aabb;
use crate::physics::cable::chain::{Linear, axial};
use crate::physics::cable::node::{Node, Touch};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::solver::direct::row::{FrictionBound, Purpose, Rigidity, Stage};
use crate::physics::solver::direct::system::{JacobianBlock, System};
use crate::physics::tuning::{LIMIT_REACHED, PARTICLE_FRICTION_RIGIDITY, PARTICLE_SPEED_TOLERANCE};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    Sticking,
    /// The unit direction of its friction, and the fraction of the sticking law that is left across that.
    Sliding(DVec3, f64),
    /// The fraction of the sticking law that is left in all directions. Unlike sliding, it can do no work however wrong it is.
    Dragging(f64),
}

pub struct Touching {
    pub node: usize,
    /// Set if it, or another contact of its particle, acts on a dynamic body.
    pub rows: Option<Range<usize>>,
    collider: ColliderId,
    host: usize,
    normal: DVec3,
    gap: f64,
    /// m/s: the velocity of the surface, and the part of that which is due to a belt.
    surface: DVec3,
    belt: DVec3,
    /// m/s: the least velocity along the normal.
    target: f64,
    friction: f64,
    /// kg: the particle's, and the weight of the law along the normal.
    mass: f64,
    weight: f64,
    state: State,
    /// N·s: the friction on which the sticking law is centred, and the most friction that is assumed.
    center: DVec3,
    bound: f64,
    /// N·s: the latest solved impulses.
    impulse: f64,
    friction_impulse: DVec3,
}

impl Touching {
    fn trial(&self, velocity: DVec3) -> f64 {
        self.weight * (self.target - self.normal.dot(velocity))
    }

    fn friction_trial(&self, velocity: DVec3) -> DVec3 {
        self.center
            - (velocity - self.surface).reject_from_normalized(self.normal) * PARTICLE_FRICTION_RIGIDITY * self.mass
    }

    /// The friction that the assumed state gives.
    fn assumed_friction(&self, velocity: DVec3) -> DVec3 {
        match self.state {
            State::Open => DVec3::ZERO,
            State::Sticking => self.friction_trial(velocity),
            State::Dragging(fraction) => self.friction_trial(velocity) * fraction,
            State::Sliding(direction, fraction) => {
                direction * self.bound + self.friction_trial(velocity).reject_from_normalized(direction) * fraction
            }
        }
    }

    /// What it adds to its particle's mass matrix and momentum.
    pub fn linear(&self) -> Linear {
        let sticking = PARTICLE_FRICTION_RIGIDITY * self.mass;
        let matrix = match self.state {
            State::Open => return (DMat3::ZERO, DVec3::ZERO),
            State::Sticking => axial(self.normal, self.weight, sticking),
            State::Dragging(fraction) => axial(self.normal, self.weight, sticking * fraction),
            State::Sliding(direction, fraction) => {
                axial(self.normal, self.weight, 0.0) + axial(self.normal.cross(direction), sticking * fraction, 0.0)
            }
        };
        (matrix, self.normal * self.weight * self.target + self.assumed_friction(DVec3::ZERO))
    }

    pub fn read(&mut self, velocity: DVec3, system: &System) {
        (self.impulse, self.friction_impulse) = match &self.rows {
            Some(rows) => {
                let (rows, tangents) =
                    (&system.rows[rows.clone()], <[DVec3; 2]>::from(self.normal.any_orthonormal_pair()));
                (rows[0].impulse, rows[1..].iter().zip(tangents).map(|(row, tangent)| tangent * row.impulse).sum())
            }
            None if self.state == State::Open => (0.0, DVec3::ZERO),
            None => (self.trial(velocity), self.assumed_friction(velocity)),
        };
    }

    /// Whether it was wrongly taken to be closed.
    pub fn pulls(&self) -> bool {
        self.rows.is_none() && self.impulse < -PARTICLE_SPEED_TOLERANCE * self.mass
    }

    /// Whether its friction was taken to be so great that it has thrown the particle back.
    pub fn drives(&self, velocity: DVec3) -> bool {
        let is_reversed = |direction: DVec3| direction.dot(velocity - self.surface) > PARTICLE_SPEED_TOLERANCE;
        self.rows.is_none()
            && self.bound > 0.0
            && matches!(self.state, State::Sliding(direction, _) if is_reversed(direction))
    }

    /// Whether the solved impulses obey the other laws.
    pub fn is_right(&self, velocity: DVec3) -> bool {
        let tolerance = PARTICLE_SPEED_TOLERANCE * self.mass;
        let most = self.friction * self.impulse.max(0.0);
        match self.state {
            _ if self.rows.is_some() => true,
            State::Open => self.trial(velocity) < PARTICLE_SPEED_TOLERANCE * self.weight,
            _ => {
                let error = self.friction_trial(velocity).clamp_length_max(most).distance(self.friction_impulse);
                error < tolerance + 0.05 * most
            }
        }
    }

    /// A guess that `is_late` may not be put right, so it is one that does no work.
    pub fn guess_again(&mut self, velocity: DVec3, is_late: bool) {
        let (pushes, trial) =
            (self.trial(velocity) > 0.0 && (!is_late || self.state != State::Open), self.friction_trial(velocity));
        // An open contact has no impulse yet. It takes that which would stop its particle alone.
        let impulse =
            if self.state == State::Open { self.trial(velocity) * self.mass / self.weight } else { self.impulse };
        self.bound = self.friction * impulse.max(0.0);
        self.state = match self.state {
            _ if !pushes => State::Open,
            State::Sliding(direction, _) if self.bound > 0.0 && direction.dot(trial) <= 0.0 => State::Sticking,
            _ => match self.friction_state(trial) {
                State::Sliding(_, fraction) if is_late => State::Dragging(fraction),
                state => state,
            },
        };
    }

    fn friction_state(&self, trial: DVec3) -> State {
        match trial.length() {
            size if size > self.bound => State::Sliding(trial / size, self.bound / size),
            _ if self.bound == 0.0 => State::Sliding(self.normal.any_orthonormal_vector(), 0.0),
            _ => State::Sticking,
        }
    }

    /// Keeps its forces for the next stage. A particle that is still going into the surface is stopped.
    pub fn accept(&self, node: &mut Node, duration: f64) {
        let closing = if self.rows.is_some() { 0.0 } else { (self.target - self.normal.dot(node.velocity)).max(0.0) };
        node.velocity += self.normal * closing;
        let impulse = self.impulse.max(closing * self.mass);
        if let Some(touch) = node.touches.iter_mut().find(|touch| touch.is_none()).filter(|_| impulse > 0.0) {
            let friction = self.friction_impulse.clamp_length_max(self.friction * impulse) / duration;
            *touch = Some(Touch { collider: self.collider, force: impulse / duration, friction });
        }
    }
}

impl StrandRows {
    pub fn touchings_of(&self, node: usize) -> &[Touching] {
        &self.touchings[self.first_touchings[node]..self.first_touchings[node + 1]]
    }

    /// Whether a particle has to be among the system's own unknowns.
    pub fn is_retained(&self, node: usize) -> bool {
        self.touchings_of(node).iter().any(|touching| touching.rows.is_some())
    }

    /// Lists the surfaces that each particle is on, or may reach in this stage.
    pub fn find_touchings(&mut self, frame: &Frame, Stage { velocity_dt, position_dt, .. }: Stage) {
        let (around, radius) = (&frame.around, frame.around.radius);
        self.touchings.clear();
        self.first_touchings.clear();
        for (index, node) in self.strand.nodes.iter().enumerate() {
            self.first_touchings.push(self.touchings.len());
            // An end on a body that touches nothing must not take the cable into a shape.
            let is_loose_end = node.hold.is_some_and(|hold| node.bend().is_none() && around.host(hold.body).is_ghost);
            if !(node.is_free() || is_loose_end) || around.obstacles.is_empty() {
                continue;
            }
            let free = node.velocity + frame.stock.gravity * velocity_dt;
            let region = Aabb::of_points([node.position]).grown(radius + (free.length() + around.pace) * position_dt);
            for obstacle in around.near(region) {
                let ((distance, normal), host) = (obstacle.distance(node.position), &around.hosts[obstacle.host]);
                let (gap, surface) = (distance - radius, host.velocity_at(node.position - normal * radius));
                let path = [DVec3::ZERO, free - surface]
                    .map(|speed| obstacle.pose.local_point(node.position + speed * position_dt));
                if gap > radius && obstacle.shape.nearest_of_segment(path, radius, obstacle.tolerance).distance > radius
                {
                    continue;
                }
                let last = node.touches.iter().flatten().find(|touch| touch.collider == obstacle.id);
                let (force, friction) = last.map_or((0.0, DVec3::ZERO), |touch| (touch.force, touch.friction));
                // Dynamic bodies come first, so one that pinches a particle takes its other contacts into the system too.
                let is_retained = self.touchings.last().is_some_and(|last| last.node == index && last.rows.is_some());
                let (has_rows, belt) =
                    (host.mass > 0.0 || is_loose_end || is_retained, host.belt_velocity(normal, frame.channel));
                // The friction of a blow would outweigh the sticking law, and push the particle on.
                let most_kept = if has_rows {
                    f64::INFINITY
                } else {
                    PARTICLE_FRICTION_RIGIDITY * self.mass(index, frame) * PARTICLE_SPEED_TOLERANCE
                };
                let mut touching = Touching {
                    node: index,
                    rows: has_rows.then_some(0..0),
                    collider: obstacle.id,
                    host: obstacle.host,
                    normal,
                    gap,
                    surface: belt + surface,
                    belt,
                    target: normal.dot(surface) - if gap > LIMIT_REACHED { gap / position_dt } else { 0.0 },
                    friction: obstacle.friction,
                    mass: self.mass(index, frame),
                    weight: frame.rigid_weight,
                    state: State::Open,
                    center: (friction.reject_from_normalized(normal) * velocity_dt).clamp_length_max(most_kept),
                    bound: obstacle.friction * force * velocity_dt,
                    impulse: force * velocity_dt,
                    friction_impulse: friction * velocity_dt,
                };
                if force > 0.0 {
                    touching.state = touching.friction_state(touching.friction_trial(node.velocity));
                } else {
                    touching.guess_again(free, false);
                }
                self.touchings.push(touching);
            }
        }
        self.first_touchings.push(self.touchings.len());
    }

    pub fn add_touching_rows(&mut self, frame: &Frame, system: &mut System, stage: Stage) {
        for touching in self.touchings.iter_mut().filter(|touching| touching.rows.is_some()) {
            let (first, place, force) =
                (system.rows.len(), self.places[touching.node], touching.impulse / stage.velocity_dt);
            let arm =
                self.strand.nodes[touching.node].position - frame.around.hosts[touching.host].motion.frame.position;
            let terms = |direction: DVec3| {
                [Some(JacobianBlock::along(frame.slots[touching.host], arm, -direction)), place.along(direction)]
                    .into_iter()
                    .flatten()
            };
            let row = system.add_row(terms(touching.normal));
            row.unilateral(Purpose::Motion(stage), touching.gap, Rigidity::Joint, force).curvature_fraction = 0.0;
            if touching.friction > 0.0 {
                let tangents = <[DVec3; 2]>::from(touching.normal.any_orthonormal_pair());
                tangents.iter().for_each(|&tangent| _ = system.add_row(terms(tangent)));
                system.equalize_effective_masses(first + 1..first + 3);
                for (row, tangent) in system.rows[first + 1..].iter_mut().zip(tangents) {
                    row.motor(stage, touching.belt.dot(tangent), touching.center.dot(tangent) / stage.velocity_dt)
                        .curvature_fraction = 0.0;
                }
                system
                    .cone(first + 1..first + 3, touching.friction * touching.impulse, touching.center.length())
                    .friction_bound = Some(FrictionBound {
                    normals: first..first + 1,
                    friction: touching.friction,
                    spinning_friction: None,
                });
            }
            touching.rows = Some(first..system.rows.len());
        }
    }
}
