//! A cable's particles, as unknowns of the system.
//!
//! Each run of particles is condensed on to its first and last one, which share a block. The states of the segments and
//! contacts inside it are guessed, and the stage is solved again a few times if they prove wrong. A particle that touches a
//! dynamic body ends its run, so that the system has that contact too.

use glam::{DMat3, DVec3};

use super::layout::{Frame, Place, Run, StrandRows};
use super::segment::Segment;
use crate::physics::cable::chain::{Ends, Linear, axial};
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::row::Stage;
use crate::physics::solver::direct::system::System;
use crate::physics::tuning::{
    MAX_PARTICLE_ROUNDS, MAX_STAGE_ROUNDS, MAX_SWING_ENERGY, PARTICLE_SPEED_TOLERANCE, SEGMENT_CURVATURE_TOLERANCE,
    SHORTEST_SPRING, VIRTUAL_INERTIA_DECAY,
};

impl StrandRows {
    /// kg
    pub fn mass(&self, index: usize, frame: &Frame) -> f64 {
        frame.stock.mass_per_length * self.strand.share(index).max(SHORTEST_SPRING / 10.0)
    }

    /// Sets up the segments and contacts for a stage, and gives the system a block for each run.
    pub fn add_particles(&mut self, frame: &Frame, system: &mut System, stage: Stage) {
        (self.velocity_dt, self.position_dt) = (stage.velocity_dt, stage.position_dt);
        self.velocities.clear();
        self.velocities.extend(self.strand.nodes.iter().map(|node| node.velocity));
        self.read_held_velocities(frame, system);
        self.start_segments(frame, stage);
        self.find_touchings(frame, stage);
        self.runs.clear();
        let (mut from, count) = (0, self.strand.nodes.len());
        while let Some(first) = (from..count).find(|&index| self.strand.nodes[index].is_free()) {
            from = first + 1;
            while from < count
                && self.strand.nodes[from].is_free()
                && (from == first + 1 || !self.is_retained(from - 1))
            {
                self.places[from] = Place::Inner;
                from += 1;
            }
            // The shaking of a line has a quarter of a particle's mass to each segment.
            let [inverse_first, inverse_last] = [first, from - 1].map(|index| 4.0 / self.mass(index, frame));
            let velocity = block::join(self.velocities[first], self.velocities[from - 1]);
            let block = system.add_auxiliary((inverse_first, DMat3::IDENTITY * inverse_last), velocity);
            self.places[from - 1] = Place::Outer { block, half: 1 };
            self.places[first] = Place::Outer { block, half: 0 };
            self.runs.push(Run { nodes: first..from, block });
        }
        self.condense(frame, system, stage);
    }

    fn read_held_velocities(&mut self, frame: &Frame, system: &System) {
        for station in &self.stations {
            let (linear, angular) = block::split(system.velocity_of(frame.slots[station.host]));
            for index in [station.nodes.start, station.nodes.end - 1] {
                let arm = self.strand.nodes[index].position - frame.around.hosts[station.host].motion.frame.position;
                self.velocities[index] = linear + angular.cross(arm);
            }
        }
    }

    fn parting(&self, segment: usize) -> DVec3 {
        self.velocities[segment + 1] - self.velocities[segment]
    }

    /// m/s: a segment's curvature at the latest velocities.
    fn curvature(&self, segment: usize, frame: &Frame, stage: Stage) -> f64 {
        let veer = |index: usize| match (self.places[index], self.strand.nodes[index].hold) {
            (Place::Held { arm, .. }, Some(hold)) => {
                let turn = frame.around.host(hold.body).motion.angular_velocity * stage.position_dt;
                turn.cross(turn.cross(arm)) / 2.0
            }
            _ => DVec3::ZERO,
        };
        match stage.moves {
            true => self.segments[segment].curvature_at(
                self.parting(segment),
                veer(segment + 1) - veer(segment),
                stage.position_dt,
            ),
            false => 0.0,
        }
    }

    fn start_segments(&mut self, frame: &Frame, stage: Stage) {
        self.segments.resize(self.strand.segment_count(), Segment::default());
        for span in 0..self.spans.len() {
            let range = self.spans[span].segments.clone();
            let (mut inertia, mut momentum) = (DMat3::ZERO, DVec3::ZERO);
            for index in range.clone() {
                let (node, line, parting) = (&self.strand.nodes[index], self.strand.line(index), self.parting(index));
                self.segments[index] = Segment::new(node, line, range.len() == 1, frame, stage);
                let curvature = self.curvature(index, frame, stage);
                let segment = &mut self.segments[index];
                segment.curvature = curvature;
                segment.is_buckled &= segment.trial(parting) < segment.least;
                let weight = node.stabilized_tension + 1e-9;
                inertia += axial(segment.tangent, 1e-6, 1.0) * (weight * segment.length);
                momentum += segment.tangent.cross(parting) * weight;
            }
            let scale = (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z).recip();
            let spin = if scale.is_finite() { (inertia * scale).inverse() * momentum * scale } else { DVec3::ZERO };
            self.segments[range]
                .iter_mut()
                .for_each(|segment| segment.swing = spin.cross(segment.tangent) * segment.length);
        }
        self.limit_swings(frame);
    }

    /// The sideways damper acts on a span's spin as a mass ν that already moves with it, and ν grows with the tension. In a
    /// snap it would hand the speed of a light, whipping span to the load. So its energy is bounded by the real one.
    fn limit_swings(&mut self, frame: &Frame) {
        let of_nodes =
            self.strand.nodes.iter().enumerate().map(|(index, node)| (self.mass(index, frame), node.velocity));
        let of_hosts = frame.around.hosts.iter().map(|host| (host.mass, host.motion.velocity));
        let real: f64 = of_nodes.chain(of_hosts).map(|(mass, velocity)| mass * velocity.length_squared()).sum();
        for span in &self.spans {
            let segments = &mut self.segments[span.segments.clone()];
            let borrowed: f64 = segments.iter().map(|segment| segment.across() * segment.swing.length_squared()).sum();
            if borrowed > MAX_SWING_ENERGY * real {
                let kept = (MAX_SWING_ENERGY * real / borrowed).sqrt();
                segments.iter_mut().for_each(|segment| segment.swing *= kept);
            }
        }
    }

    /// Gives each run's block the mass and the momentum that stand for all of it.
    fn condense(&mut self, frame: &Frame, system: &mut System, stage: Stage) {
        let mut chain = std::mem::take(&mut self.chain);
        let particle = |index: usize| -> Linear {
            let (mass, free) =
                (self.mass(index, frame), self.strand.nodes[index].velocity + frame.stock.gravity * stage.velocity_dt);
            let touchings = self.touchings_of(index).iter().filter(|touching| touching.rows.is_none());
            touchings
                .map(|touching| touching.linear())
                .fold((DMat3::IDENTITY * mass, free * mass), |sum, own| (sum.0 + own.0, sum.1 + own.1))
        };
        for Run { nodes, block } in &self.runs {
            let Ends { diagonal, coupling, momenta } = if nodes.len() == 1 {
                let (own, momentum) = particle(nodes.start);
                Ends { diagonal: [own; 2], coupling: DMat3::ZERO, momenta: [momentum; 2] }
            } else {
                chain.condense(nodes.clone(), particle, |index| self.segments[index].linear())
            };
            let place = system.place_of(*block);
            for axis in 0..3 {
                system.masses[place][axis] = block::join(diagonal[0].col(axis), coupling.col(axis));
                system.masses[place][3 + axis] = block::join(coupling.row(axis), diagonal[1].col(axis));
            }
            system.momenta[place] = block::join(momenta[0], momenta[1]);
        }
        self.chain = chain;
        system.factored = false;
    }

    /// Finds every particle's velocity and every segment's impulse from the system's solution.
    pub fn read_solution(&mut self, frame: &Frame, system: &System) {
        self.read_held_velocities(frame, system);
        for Run { nodes, block } in &self.runs {
            let (first, last) = block::split(system.velocity_of(*block));
            (self.velocities[nodes.end - 1], self.velocities[nodes.start]) = (last, first);
            self.chain.expand(nodes.clone(), &mut self.velocities);
            for index in nodes.start..nodes.end - 1 {
                let (parting, segment) =
                    (self.velocities[index + 1] - self.velocities[index], &mut self.segments[index]);
                segment.impulse = if segment.is_buckled { segment.least } else { segment.trial(parting) };
            }
        }
        self.links.iter().for_each(|link| self.segments[link.segment].impulse = system.rows[link.row].impulse);
        for span in &self.spans {
            let chord = span.chord_row.filter(|_| span.segments.len() > 1).map_or(0.0, |row| system.rows[row].impulse);
            self.segments[span.segments.clone()]
                .iter_mut()
                .for_each(|segment| segment.whole_impulse = segment.impulse + chord);
        }
        self.touchings.iter_mut().for_each(|touching| touching.read(self.velocities[touching.node], system));
    }

    /// Corrects the guesses that the last solve has shown to be wrong, and returns whether it has to be repeated.
    pub fn update_particles(&mut self, frame: &Frame, system: &mut System, stage: Stage, round: usize) -> bool {
        let mut is_unstable = false;
        for span in &self.spans {
            for index in span.segments.clone().filter(|_| stage.moves) {
                let mass = if span.segments.len() > 1 {
                    self.mass(index, frame).min(self.mass(index + 1, frame))
                } else {
                    0.0
                };
                is_unstable |= self.segments[index].stabilize(mass, stage);
            }
        }
        if is_unstable {
            self.limit_swings(frame);
        }
        // Four wrong guesses would do work: a curvature that is too great, a contact that pulls, friction that drives, and a
        // segment that pushes. The later rounds only take those back. So does, for the curvature, a round whose sideways motion
        // was not stable.
        let is_late = round >= MAX_PARTICLE_ROUNDS;
        let does_work = self.curvature_errors(frame, stage).any(|error| error > SEGMENT_CURVATURE_TOLERANCE)
            || self
                .touchings
                .iter()
                .any(|touching| touching.pulls() || touching.drives(self.velocities[touching.node]))
            || self.inner_segments().any(|index| self.pushes(index, frame));
        if !is_unstable && !does_work && (is_late || self.are_guesses_right(frame, stage)) {
            return false;
        }
        let is_last = round + 1 >= MAX_STAGE_ROUNDS;
        for span in self.spans.iter().filter(|span| span.segments.len() > 1) {
            for index in span.segments.clone() {
                let (parting, curvature) = (self.parting(index), self.curvature(index, frame, stage));
                let segment = &mut self.segments[index];
                segment.is_buckled = is_late && segment.is_buckled || segment.trial(parting) < segment.least;
                segment.curvature = match (is_last, is_unstable || round + 1 >= MAX_PARTICLE_ROUNDS) {
                    (true, _) => curvature.min(0.0),
                    (false, true) => curvature.min(segment.curvature),
                    (false, false) => curvature,
                };
            }
        }
        self.touchings.iter_mut().for_each(|touching| touching.guess_again(self.velocities[touching.node], is_late));
        self.condense(frame, system, stage);
        self.update_link_rows(system);
        true
    }

    fn inner_segments(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().flat_map(|run| run.nodes.start..run.nodes.end - 1)
    }

    /// Whether a segment pushes harder than it can.
    fn pushes(&self, index: usize, frame: &Frame) -> bool {
        self.segments[index].least - self.segments[index].impulse > PARTICLE_SPEED_TOLERANCE * self.mass(index, frame)
    }

    fn are_guesses_right(&self, frame: &Frame, stage: Stage) -> bool {
        let overruns = |index: usize| {
            let segment = &self.segments[index];
            segment.is_buckled && segment.trial(self.parting(index)) > PARTICLE_SPEED_TOLERANCE * segment.weight
        };
        !self.inner_segments().any(overruns)
            && self.touchings.iter().all(|touching| touching.is_right(self.velocities[touching.node]))
            && self.curvature_errors(frame, stage).all(|error| error.abs() < SEGMENT_CURVATURE_TOLERANCE)
    }

    /// m/s: by how much the curvature that was assumed is too great, for each taut segment that has a particle.
    fn curvature_errors(&self, frame: &Frame, stage: Stage) -> impl Iterator<Item = f64> {
        let segments = self
            .spans
            .iter()
            .filter(move |span| stage.moves && span.segments.len() > 1)
            .flat_map(|span| span.segments.clone());
        let taut = segments.filter(|&index| self.segments[index].impulse > 0.0);
        taut.map(move |index| self.segments[index].curvature - self.curvature(index, frame, stage))
    }

    /// Takes over the solved velocities, and keeps the forces as the next warm start.
    pub fn accept_particles(&mut self, stage: Stage) {
        for (node, &velocity) in self.strand.nodes.iter_mut().zip(&self.velocities) {
            (node.velocity, node.touches) = (if node.is_free() { velocity } else { node.velocity }, [None; 2]);
        }
        self.touchings
            .iter()
            .for_each(|touching| touching.accept(&mut self.strand.nodes[touching.node], stage.velocity_dt));
        for index in self.spans.iter().flat_map(|span| span.segments.clone()) {
            let (node, segment) = (&mut self.strand.nodes[index], &self.segments[index]);
            node.tension = segment.whole_impulse / stage.velocity_dt;
            node.stabilized_tension = node.tension.max(VIRTUAL_INERTIA_DECAY * segment.stabilized_tension);
        }
    }
}
