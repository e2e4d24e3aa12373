//! One soft body's step, as the least of a potential, for given contact forces.
//!
//! Time stepping is BDF2: backward Euler over ⅔ of the step, from a state carried on by ⅓ of the last change.
//! It is stable at any stiffness, and it damps a vibration only as the cube of its frequency.
//! A blow that is over within a step would be carried on too, and add energy. So those steps carry nothing on.

use glam::{DMat3, DQuat, DVec3};

use super::band::{BandMatrix, Rows};
use super::element::{Deformed, Strain};
use super::pins::Holder;
use super::touch::Site;
use super::{Mesh, Model, Soft};
use crate::physics::body::{Body, BodyId};
use crate::physics::world::World;

const CARRY: f64 = 1.0 / 3.0;
/// A jolt changes the velocity that contacts give in a step by this much (m/s), and by this share of the body's own.
const JOLT: [f64; 2] = [0.05, 0.03];
/// A pin's stiffness over its node's own.
const PIN_STIFFNESS: f64 = 1e7;
/// It has settled when a step is shorter than this many cells.
const TOLERANCE: f64 = 2e-4;

/// All displacements are from where the nodes are at the step's start.
#[derive(Default)]
pub struct Newton {
    /// The share of the last change that is carried on.
    carry: f64,
    /// Whether a blow has come or gone in this step.
    is_jolted: bool,
    /// N: all that contacts and dynamic bodies put on it.
    push: DVec3,
    /// m: the longest Newton step that is believed.
    trusted: f64,
    /// Seconds: the rest of the step.
    span: f64,
    /// By node: the spring that its inertia amounts to, with any pin's, and the displacement that it pulls to.
    anchors: Vec<(f64, DVec3)>,
    /// By cell, and by spring: the strain at which no damping acts.
    relaxed: Vec<Strain>,
    relaxed_lengths: Vec<f64>,
    pub shifts: Vec<DVec3>,
    /// N, of contacts and pins to dynamic bodies.
    pub forces: Vec<DVec3>,
    /// What Newton's method would add to `shifts`.
    pub step: Vec<DVec3>,
    /// At `shifts`.
    potential: f64,
    gradient: Vec<DVec3>,
    cells: Vec<Deformed>,
    places: Vec<DVec3>,
    matrix: BandMatrix,
    needs_factor: bool,
    /// stepᵀ·A·step, the last time.
    last_decrement: f64,
    /// By node: its place in the two lists below, once a contact needs it.
    slots: Vec<Option<usize>>,
    influences: Vec<Rows>,
    /// How each of those nodes moves for a force on each, by the force's node first.
    pub compliance: Vec<Vec<DMat3>>,
}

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

    fn evaluate(&mut self, soft: &Soft) {
        let Mesh { grid, elements, springs, material, .. } = &*soft.mesh;
        let viscosity = material.damping / self.span;
        self.potential = 0.0;
        for (node, &(stiffness, target)) in self.anchors.iter().enumerate() {
            self.places[node] = soft.positions[node] - soft.positions[0] + self.shifts[node];
            self.gradient[node] = (self.shifts[node] - target) * stiffness;
            self.potential += self.gradient[node].dot(self.shifts[node] - target) / 2.0;
        }
        self.cells.clear();
        for ((cell, element), relaxed) in grid.cells.iter().zip(elements).zip(&self.relaxed) {
            let deformed = self.cells.push_mut(element.deformed(&cell.map(|node| self.places[node])));
            let (energy, gradients) = element.energy(deformed, material, viscosity, relaxed);
            self.potential += energy;
            cell.iter().zip(gradients).for_each(|(&node, gradient)| self.gradient[node] += gradient);
        }
        for (spring, &relaxed) in springs.iter().zip(&self.relaxed_lengths) {
            let (energy, gradient) = spring.energy(spring.span(&self.places), viscosity, relaxed);
            self.potential += energy;
            self.gradient[spring.nodes[0]] += gradient;
            self.gradient[spring.nodes[1]] -= gradient;
        }
    }

    /// A factor is used again for as long as it converges quickly.
    pub fn refresh_factor(&mut self, soft: &Soft) {
        if !std::mem::take(&mut self.needs_factor) {
            return;
        }
        let Mesh { grid, elements, springs, material, .. } = &*soft.mesh;
        let (viscosity, matrix) = (material.damping / self.span, &mut self.matrix);
        matrix.reset(grid.bandwidth(), self.anchors.iter().map(|&(stiffness, _)| stiffness));
        for ((cell, element), deformed) in grid.cells.iter().zip(elements).zip(&self.cells) {
            element.stiffness(deformed, material, viscosity, |a, b, block| matrix.add(cell[a], cell[b], block));
        }
        for spring in springs {
            let (block, [a, b]) = (spring.stiffness(spring.span(&self.places), viscosity), spring.nodes);
            [(a, a, block), (b, b, block), (a, b, -block)]
                .into_iter()
                .for_each(|(row, column, block)| matrix.add(row, column, block));
        }
        matrix.factor();
        self.compliance.clear();
        self.slots.clear();
        self.slots.resize(self.anchors.len(), None);
    }

    /// The site with its nodes named by their places in [`Self::compliance`], which grows to hold them.
    pub fn enlist(&mut self, site: &Site) -> Site {
        let mut listed = *site;
        for (node, _) in listed.nodes.iter_mut().zip(site.weights).filter(|&(_, weight)| weight != 0.0) {
            *node = *self.slots[*node].get_or_insert_with(|| {
                let slot = self.compliance.len();
                self.influences.resize_with(self.influences.len().max(slot + 1), Rows::default);
                self.matrix.half_solve(*node, &mut self.influences[slot]);
                let column: Vec<DMat3> =
                    self.influences[..=slot].iter().map(|other| other.times(&self.influences[slot])).collect();
                self.compliance.iter_mut().zip(&column).for_each(|(other, block)| other.push(block.transpose()));
                self.compliance.push(column);
                slot
            });
        }
        listed
    }

    /// How an enlisted site moves for a force on another.
    pub fn compliance_between(&self, moved: &Site, pushed: &Site) -> DMat3 {
        let pairs = pushed.parts().flat_map(|from| moved.parts().map(move |to| (from, to)));
        pairs.map(|((from, first), (to, second))| self.compliance[from][to] * (first * second)).sum()
    }

    pub fn find_step(&mut self) {
        self.step
            .iter_mut()
            .zip(self.forces.iter().zip(&self.gradient))
            .for_each(|(step, (&force, &gradient))| *step = force - gradient);
        self.matrix.solve(&mut self.step);
    }

    /// Moves by the step or, if it is `cautious`, by as much of it as helps. Returns whether it has settled.
    pub fn take_step(&mut self, soft: &Soft, is_cautious: bool) -> bool {
        const HALVINGS: usize = 8;
        let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
        let is_short = self.shorten_step(self.trusted);
        let (work, before) = (dot(&self.forces, &self.step), self.potential);
        let decrement = work - dot(&self.gradient, &self.step);
        self.shifts.iter_mut().zip(&self.step).for_each(|(shift, &step)| *shift += step);
        if self.step.iter().all(|step| step.length_squared() < (TOLERANCE * soft.mesh.cell).powi(2)) {
            return true;
        }
        self.evaluate(soft);
        let mut share = 1.0;
        for _ in 0..HALVINGS {
            if !is_cautious || self.potential - share * work <= before {
                break;
            }
            share /= 2.0;
            self.shifts.iter_mut().zip(&self.step).for_each(|(shift, &step)| *shift -= step * share);
            self.evaluate(soft);
        }
        let surprise = (self.potential - share * work - before + decrement / 2.0).abs();
        self.needs_factor =
            is_short || share < 1.0 || surprise > 0.15 * decrement || decrement > 0.3 * self.last_decrement;
        self.last_decrement = decrement;
        false
    }

    /// Judges the forces that were found. Returns whether the step has to be taken again, as a jolted one.
    pub fn note_jolt(&mut self, body: &Body, soft: &Soft, duration: f64) -> bool {
        let (mass, size) = (soft.mass(), soft.mesh.cell * (soft.mesh.elements.len() as f64).cbrt());
        let sound_speed = (soft.mesh.material.young_modulus * size.powi(3) / mass).sqrt();
        let least = JOLT[0] + JOLT[1] * (body.velocity().length() + body.spin().length() * size);
        self.push = self.forces.iter().sum();
        self.is_jolted =
            size < 2.0 * sound_speed * duration && self.push.distance(soft.last_push) * duration > least * mass;
        self.is_jolted && self.carry > 0.0
    }

    /// For going on after it had settled, because others have not.
    pub fn resume(&mut self, soft: &Soft) {
        self.evaluate(soft);
        self.last_decrement = f64::INFINITY;
    }

    /// Moves as the present factor says that `forces` more would move it, but no farther than `trusted` (m).
    pub fn yield_to(&mut self, forces: impl Iterator<Item = (Site, DVec3)>, trusted: f64) {
        self.step.fill(DVec3::ZERO);
        forces.for_each(|(site, force)| site.parts().for_each(|(node, weight)| self.step[node] += force * weight));
        self.matrix.solve(&mut self.step);
        self.shorten_step(trusted);
        self.shifts.iter_mut().zip(&self.step).for_each(|(shift, &step)| *shift += step);
    }

    /// Returns whether it had to.
    fn shorten_step(&mut self, longest: f64) -> bool {
        let share = longest / self.step.iter().map(|step| step.length_squared()).fold(0.0, f64::max).sqrt();
        self.step.iter_mut().filter(|_| share < 1.0).for_each(|step| *step *= share);
        share < 1.0
    }

    /// Returns `false`, and stops the body where it was, if the result is not finite.
    pub fn store(&self, soft: &mut Soft, body: &Body, gravity: DVec3, duration: f64) -> bool {
        if !self.shifts.iter().all(|shift| shift.length_squared() < 1e18) {
            soft.come_to_rest();
            return false;
        }
        let change = |(node, &shift): (usize, &DVec3)| {
            let velocity = (shift - soft.last_change_of(node, body, gravity, duration)[0] * self.carry) / self.span;
            [shift, velocity - soft.velocities[node]]
        };
        let changes: Vec<[DVec3; 2]> = self.shifts.iter().enumerate().map(change).collect();
        for (node, &[shift, change]) in changes.iter().enumerate() {
            (soft.positions[node], soft.velocities[node]) =
                (soft.positions[node] + shift, soft.velocities[node] + change);
        }
        soft.bounds = crate::geometry::Aabb::of_points(soft.mesh.surface.iter().map(|&node| soft.positions[node]));
        (soft.last_change, soft.last_push, soft.was_jolted) = (Some(changes), self.push, self.is_jolted);
        true
    }
}
