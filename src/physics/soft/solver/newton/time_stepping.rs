//! From a soft body's state to the potential of its step, and from the solution to its next state.
//!
//! Time stepping is BDF2: backward Euler over ⅔ of the step, from a state that is extrapolated by ⅓ of the last change.
//! It is stable at any stiffness, and damps a vibration only as the cube of its frequency. A shock that is over within
//! a step would be extrapolated too, and add energy, so such steps use plain backward Euler.

use glam::{DQuat, DVec3};

use super::NewtonSolver;
use crate::geometry::Aabb;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;
use crate::physics::soft::body::{SoftBody, SoftMesh};
use crate::physics::soft::pin::Holder;
use crate::physics::tuning::{
    CIRCLING_SHOCK, CLOSED_GAP, MAX_SQUARED_SOFT_DISPLACEMENT, PIN_STIFFNESS, SHOCK_FRACTION, SHOCK_SPEED,
};

/// The fraction of the last change that BDF2 extrapolates.
const BDF2_EXTRAPOLATION: f64 = 1.0 / 3.0;

impl SoftBody {
    /// Whether its last step can be extrapolated into one of this `duration`. Before its first, it must touch nothing.
    pub(in crate::physics::soft::solver) fn has_guide(&self, duration: f64) -> bool {
        match self.last_change {
            Some(_) => !self.had_shock && self.last_duration == duration,
            None => self.deepest_overlap() < -CLOSED_GAP,
        }
    }

    /// m/s: how much of the last step's change of velocity has come from being carried round in a circle.
    fn circling_change(&self, motion: &Motion) -> f64 {
        let Some(changes) = &self.last_change else { return 0.0 };
        let mean = changes.iter().map(|change| change[1]).sum::<DVec3>() / changes.len() as f64;
        let (inward, acceleration) = motion.angular_velocity.cross(motion.velocity).normalize_and_length();
        mean.dot(inward).max(0.0).min(acceleration * self.last_duration)
    }

    /// What the last step changed a node's position and velocity by. After a fresh start, free flight stands in for
    /// that.
    fn last_change_of(&self, node: usize, motion: &Motion, gravity: DVec3, duration: f64) -> [DVec3; 2] {
        self.last_change.as_ref().map_or_else(
            || {
                let (angular_velocity, arm) = (motion.angular_velocity, self.positions[node] - motion.frame.position);
                let acceleration = angular_velocity.cross(angular_velocity.cross(arm))
                    + if self.pins.is_empty() { gravity } else { DVec3::ZERO };
                [(self.velocities[node] - acceleration * duration / 2.0) * duration, acceleration * duration]
            },
            |changes| changes[node],
        )
    }
}

impl NewtonSolver {
    pub fn prepare(
        &mut self,
        bodies: &Bodies,
        id: BodyId,
        soft: &SoftBody,
        (gravity, duration): (DVec3, f64),
        has_shock: bool,
    ) {
        let (body, mesh, count) = (&bodies[id], &*soft.mesh, soft.positions.len());
        self.extrapolation = if has_shock { 0.0 } else { BDF2_EXTRAPOLATION };
        self.span = (1.0 - self.extrapolation) * duration;
        self.inertial_springs.clear();
        self.places.clear();
        self.displacements.clear();
        // A free body's first guess turns rigidly, since straight paths would stretch it.
        let (guess, fraction) =
            (DQuat::from_scaled_axis(body.motion.angular_velocity * duration), f64::from(soft.pins.is_empty()));
        for node in 0..count {
            let ([displacement, change], arm) =
                (soft.last_change_of(node, &body.motion, gravity, duration), soft.positions[node] - body.center());
            let inertial = displacement * self.extrapolation
                + (soft.velocities[node] + change * self.extrapolation + gravity * self.span) * self.span;
            self.inertial_springs.push((mesh.masses[node] / (self.span * self.span), inertial));
            self.places.push(soft.positions[node] - displacement);
            self.displacements.push((guess * arm - arm + body.motion.velocity * duration) * fraction);
        }
        self.trust_radius = mesh.cell + 2.0 * body.velocity().length() * duration;
        self.find_relaxed_strains(soft);
        self.add_pins(bodies, soft, duration);
        for list in [&mut self.forces, &mut self.step, &mut self.gradient] {
            list.clear();
            list.resize(count, DVec3::ZERO);
        }
        (self.needs_factor, self.last_decrement, self.has_converged) = (true, f64::INFINITY, false);
        self.evaluate(soft);
    }

    /// Extrapolates the strains from which damping is measured. `places` must hold the nodes' positions of one step
    /// ago.
    fn find_relaxed_strains(&mut self, soft: &SoftBody) {
        let SoftMesh { batches, springs, .. } = &*soft.mesh;
        let times = [&soft.positions, &self.places];
        self.relaxed_lengths.clear();
        self.relaxed_lengths.extend(springs.iter().map(|spring| {
            let [now, earlier] = times.map(|places| spring.span(places).length());
            now + self.extrapolation * (now - earlier)
        }));
        self.relaxed.clear();
        self.relaxed.extend(batches.iter().map(|batch| {
            let now = batch.deformed(&soft.positions).strain;
            if self.extrapolation == 0.0 {
                return now;
            }
            now.extrapolated(&batch.deformed(&self.places).strain, self.extrapolation)
        }));
    }

    /// Adds the pins whose carriers cannot be pushed, as stiff springs, and a hand, as a soft one.
    fn add_pins(&mut self, bodies: &Bodies, soft: &SoftBody, duration: f64) {
        let (mu, lambda) = soft.mesh.material.lame();
        let held = soft.pins.iter().filter(|pin| matches!(pin.holder, Holder::Hand { .. })).count();
        for pin in &soft.pins {
            let carrier = &bodies[pin.carrier];
            if carrier.is_dynamic() || !carrier.def.enabled {
                continue;
            }
            let (mut ahead, (inertia, inertial)) = (carrier.motion, self.inertial_springs[pin.node]);
            ahead.integrate_position(duration);
            let direction = carrier.origin_of(&ahead.frame).point(pin.anchor) - soft.positions[pin.node];
            self.inertial_springs[pin.node] = if let Holder::Hand { frequency, strongest } = pin.holder {
                let mass = soft.mass() / held as f64;
                let (spring, damper) = (mass * frequency * frequency, 2.0 * mass * frequency / duration);
                let pull = direction.clamp_length_max(strongest / (frequency * frequency)) * spring;
                (inertia + spring + damper, (inertial * inertia + pull) / (inertia + spring + damper))
            } else {
                self.displacements[pin.node] = direction;
                (
                    PIN_STIFFNESS
                        * (soft.mesh.masses[pin.node] / self.span.powi(2) + (2.0 * mu + lambda) * soft.mesh.cell),
                    direction,
                )
            };
        }
    }

    /// Notes whether the forces that were found are a shock. Returns whether the step must be taken again by backward
    /// Euler.
    pub fn detect_shock(&mut self, body: &Body, soft: &SoftBody, duration: f64) -> bool {
        let (mass, size) = (soft.mass(), soft.mesh.cell * (soft.mesh.elements.len() as f64).cbrt());
        let sound_speed = (soft.mesh.material.young_modulus * size.powi(3) / mass).sqrt();
        let least = SHOCK_SPEED
            + SHOCK_FRACTION * (body.velocity().length() + body.angular_velocity().length() * size)
            + CIRCLING_SHOCK * soft.circling_change(&body.motion);
        self.push = self.forces.iter().sum();
        self.has_shock =
            size < 2.0 * sound_speed * duration && self.push.distance(soft.last_push) * duration > least * mass;
        self.has_shock && self.extrapolation > 0.0
    }

    /// Writes the solution to the soft body. If it is not finite, this stops the body where it was and returns `false`.
    pub fn store(&self, soft: &mut SoftBody, motion: &Motion, gravity: DVec3, duration: f64) -> bool {
        if !self.displacements.iter().all(|displacement| displacement.length_squared() < MAX_SQUARED_SOFT_DISPLACEMENT)
        {
            soft.come_to_rest();
            return false;
        }
        if soft.last_change.is_none() {
            soft.last_change = Some(
                (0..self.displacements.len())
                    .map(|node| soft.last_change_of(node, motion, gravity, duration))
                    .collect(),
            );
        }
        for (node, (last, &displacement)) in soft.last_change.iter_mut().flatten().zip(&self.displacements).enumerate()
        {
            let change = (displacement - last[0] * self.extrapolation) / self.span - soft.velocities[node];
            (soft.positions[node], soft.velocities[node]) =
                (soft.positions[node] + displacement, soft.velocities[node] + change);
            *last = [displacement, change];
        }
        soft.bounds = Aabb::of_points(soft.mesh.surface.iter().map(|&node| soft.positions[node]));
        (soft.last_push, soft.had_shock, soft.last_duration) = (self.push, self.has_shock, duration);
        true
    }
}
