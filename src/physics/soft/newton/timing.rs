//! From a soft body's state to the potential of its step, and from the solution to its next state.
//!
//! Time stepping is BDF2: backward Euler over ⅔ of the step, from a state carried on by ⅓ of the last change.
//! It is stable at any stiffness, and it damps a vibration only as the cube of its frequency.
//! A blow that is over within a step would be carried on too, and add energy. So those steps carry nothing on.

use glam::{DQuat, DVec3};

use super::Newton;
use crate::geometry::Aabb;
use crate::physics::body::{Body, BodyId};
use crate::physics::soft::{Holder, Mesh, Model, Soft};
use crate::physics::world::World;

const CARRY: f64 = 1.0 / 3.0;
/// A jolt changes the velocity that contacts give in a step by this much (m/s), and by this share of the body's own.
const JOLT_SPEED: f64 = 0.05;
const JOLT_SHARE: f64 = 0.03;
/// A pin's stiffness over its node's own.
const PIN_STIFFNESS: f64 = 1e7;

impl Soft {
    /// What the last step changed a node's position and velocity by. At a fresh start, a flight stands in for that.
    fn last_change_of(&self, node: usize, body: &Body, gravity: DVec3, duration: f64) -> [DVec3; 2] {
        self.last_change.as_ref().map_or_else(
            || {
                let (spin, arm) = (body.motion.spin, self.positions[node] - body.center());
                let acceleration =
                    spin.cross(spin.cross(arm)) + if self.pins.is_empty() { gravity } else { DVec3::ZERO };
                [(self.velocities[node] - acceleration * duration / 2.0) * duration, acceleration * duration]
            },
            |changes| changes[node],
        )
    }
}

impl Newton {
    pub fn prepare(&mut self, world: &World, id: BodyId, soft: &Soft, duration: f64, is_jolted: bool) {
        let (body, gravity, mesh, count) =
            (&world.bodies[id], world.settings.gravity, &*soft.mesh, soft.positions.len());
        self.carry = if is_jolted || soft.was_jolted { 0.0 } else { CARRY };
        self.span = (1.0 - self.carry) * duration;
        self.anchors.clear();
        self.places.clear();
        self.shifts.clear();
        // A free body's first guess turns rigidly, since straight paths would stretch it.
        let (guess, share) = (DQuat::from_scaled_axis(body.motion.spin * duration), f64::from(soft.pins.is_empty()));
        for node in 0..count {
            let ([shift, change], arm) =
                (soft.last_change_of(node, body, gravity, duration), soft.positions[node] - body.center());
            let coasting =
                shift * self.carry + (soft.velocities[node] + change * self.carry + gravity * self.span) * self.span;
            self.anchors.push((mesh.masses[node] / (self.span * self.span), coasting));
            self.places.push(soft.positions[node] - shift);
            self.shifts.push((guess * arm - arm + body.motion.velocity * duration) * share);
        }
        self.trusted = mesh.cell + 2.0 * body.velocity().length() * duration;
        self.find_relaxed_strains(soft);
        self.add_pins(world, soft, duration);
        for list in [&mut self.forces, &mut self.step, &mut self.gradient] {
            list.clear();
            list.resize(count, DVec3::ZERO);
        }
        (self.needs_factor, self.last_decrement) = (true, f64::INFINITY);
        self.evaluate(soft);
    }

    /// `places` holds the nodes' places a step ago.
    fn find_relaxed_strains(&mut self, soft: &Soft) {
        let Mesh { grid, elements, springs, material, .. } = &*soft.mesh;
        let times = [&soft.positions, &self.places];
        self.relaxed_lengths.clear();
        self.relaxed_lengths.extend(springs.iter().map(|spring| {
            let [now, earlier] = times.map(|places| spring.span(places).length());
            now + self.carry * (now - earlier)
        }));
        self.relaxed.clear();
        self.relaxed.extend(grid.cells.iter().zip(elements).filter(|_| material.model != Model::MassSpring).map(
            |(cell, element)| {
                let [now, earlier] = times.map(|places| element.deformed(&cell.map(|node| places[node])).strain);
                now.carried_on(&earlier, self.carry)
            },
        ));
    }

    /// Those whose carrier cannot be pushed are just stiff springs.
    fn add_pins(&mut self, world: &World, soft: &Soft, duration: f64) {
        let (mu, lambda) = soft.mesh.material.lame();
        let held = soft.pins.iter().filter(|pin| matches!(pin.holder, Holder::Hand { .. })).count();
        for pin in &soft.pins {
            let carrier = &world.bodies[pin.carrier];
            if carrier.is_dynamic() || !carrier.def.enabled {
                continue;
            }
            let (mut ahead, (inertia, coasting)) = (carrier.motion, self.anchors[pin.node]);
            ahead.drift(duration);
            let way = carrier.origin_of(&ahead.frame).point(pin.anchor) - soft.positions[pin.node];
            self.anchors[pin.node] = if let Holder::Hand { frequency, strongest } = pin.holder {
                let mass = soft.mass() / held as f64;
                let (spring, damper) = (mass * frequency * frequency, 2.0 * mass * frequency / duration);
                let pull = way.clamp_length_max(strongest / (frequency * frequency)) * spring;
                (inertia + spring + damper, (coasting * inertia + pull) / (inertia + spring + damper))
            } else {
                self.shifts[pin.node] = way;
                (
                    PIN_STIFFNESS
                        * (soft.mesh.masses[pin.node] / self.span.powi(2) + (2.0 * mu + lambda) * soft.mesh.cell),
                    way,
                )
            };
        }
    }

    /// Judges the forces that were found. Returns whether the step has to be taken again, as a jolted one.
    pub fn note_jolt(&mut self, body: &Body, soft: &Soft, duration: f64) -> bool {
        let (mass, size) = (soft.mass(), soft.mesh.cell * (soft.mesh.elements.len() as f64).cbrt());
        let sound_speed = (soft.mesh.material.young_modulus * size.powi(3) / mass).sqrt();
        let least = JOLT_SPEED + JOLT_SHARE * (body.velocity().length() + body.spin().length() * size);
        self.push = self.forces.iter().sum();
        self.is_jolted =
            size < 2.0 * sound_speed * duration && self.push.distance(soft.last_push) * duration > least * mass;
        self.is_jolted && self.carry > 0.0
    }

    /// Returns `false`, and stops the body where it was, if the result is not finite.
    pub fn store(&self, soft: &mut Soft, body: &Body, gravity: DVec3, duration: f64) -> bool {
        if !self.shifts.iter().all(|shift| shift.length_squared() < 1e18) {
            soft.come_to_rest();
            return false;
        }
        if soft.last_change.is_none() {
            soft.last_change =
                Some((0..self.shifts.len()).map(|node| soft.last_change_of(node, body, gravity, duration)).collect());
        }
        for (node, (last, &shift)) in soft.last_change.iter_mut().flatten().zip(&self.shifts).enumerate() {
            let change = (shift - last[0] * self.carry) / self.span - soft.velocities[node];
            (soft.positions[node], soft.velocities[node]) =
                (soft.positions[node] + shift, soft.velocities[node] + change);
            *last = [shift, change];
        }
        soft.bounds = Aabb::of_points(soft.mesh.surface.iter().map(|&node| soft.positions[node]));
        (soft.last_push, soft.was_jolted) = (self.push, self.is_jolted);
        true
    }
}
