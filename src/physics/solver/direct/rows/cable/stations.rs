//! The rows at a cable's stations: the winch, the friction of wraps, and the mass that is lumped there.
//!
//! A station's material has the mass m and the mean tangent t̄. It moves at v + q·t̄, where v is the body's velocity at its
//! centre, and what is left of the flow q goes round that centre with the mass m·(1 − |t̄|²).

use glam::{DMat3, DVec3};

use super::capstan::Capstan;
use super::layout::{Frame, Place, Station, StrandRows, Unknown};
use super::spans::weigh;
use crate::physics::cable::node::HoldKind;
use crate::physics::constraints::rope::Winch;
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::row::{Purpose, Rigidity, RowState, Stage};
use crate::physics::solver::direct::system::{JacobianBlock, System};
use crate::physics::tuning::{DRUM_END_ONSET, FLOW_MASS};

impl StrandRows {
    /// The mean of the unit tangents of a node's two half segments.
    pub fn mean_tangent(&self, index: usize) -> DVec3 {
        let nodes = &self.strand.nodes;
        let [before, own, after] =
            [index.saturating_sub(1), index, (index + 1).min(nodes.len() - 1)].map(|index| nodes[index].position);
        (after - before) / (before.distance(own) + own.distance(after)).max(f64::MIN_POSITIVE)
    }

    /// Gives the system a flow for each station that the cable can pass. Six share a block.
    pub fn add_flows(&mut self, frame: &Frame, system: &mut System) {
        let mut last: Option<Unknown> = None;
        for Station { nodes, .. } in &self.stations {
            let node = &self.strand.nodes[nodes.start];
            if nodes.start > 0 && node.hold.is_some_and(|hold| matches!(hold.kind, HoldKind::Tie)) {
                continue;
            }
            let unknown = last
                .filter(|last| last.part < 5)
                .map(|last| Unknown { part: last.part + 1, ..last })
                .unwrap_or_else(|| {
                    let block = system.add_auxiliary((0.0, DMat3::ZERO), [0.0; 6]);
                    let place = system.place_of(block);
                    (0..6).for_each(|part| system.masses[place][part][part] = FLOW_MASS * frame.load);
                    Unknown { block, part: 0 }
                });
            let place = system.place_of(unknown.block);
            (system.velocities[place][unknown.part], last) = (node.flow.speed, Some(unknown));
            system.momenta[place][unknown.part] = FLOW_MASS * frame.load * node.flow.speed;
            for index in [nodes.start, nodes.end - 1] {
                if let Place::Held { flow, .. } = &mut self.places[index] {
                    *flow = last;
                }
            }
        }
    }

    /// `winch` comes with the length (m) that is paid out, and the force (N) at which it stalls if it has no bound.
    pub fn add_station_rows(&mut self, frame: &Frame, system: &mut System, stage: Stage, winch: (&Winch, f64, f64)) {
        for index in 0..self.stations.len() {
            let nodes = self.stations[index].nodes.clone();
            let (flow, row) = (self.places[nodes.start].flow(), system.rows.len());
            let capstan = Capstan::of(&self.strand, nodes.clone(), frame);
            match (flow, &capstan) {
                (Some(flow), _) if nodes.start == 0 => self.add_winch_rows(flow, frame, system, stage, winch),
                (Some(flow), Some(capstan)) => capstan.start(
                    weigh(system.add_row([flow.term(1.0)]), frame),
                    &self.strand.nodes[nodes.start].flow,
                    stage,
                ),
                _ => {}
            }
            (self.stations[index].row, self.stations[index].capstan) =
                ((row < system.rows.len()).then_some(row), capstan);
            if frame.stock.has_mass() {
                self.add_mass_rows(&self.stations[index], frame, system, stage);
            }
        }
    }

    /// The drum turns at its speed, or slips under more than its greatest force, until all the rope is out.
    fn add_winch_rows(
        &self,
        flow: Unknown,
        frame: &Frame,
        system: &mut System,
        stage: Stage,
        (winch, length, stall_force): (&Winch, f64, f64),
    ) {
        let holds = if winch.max_force.is_infinite() && self.paying_out < 0.0 { stall_force } else { winch.max_force };
        let force = self.strand.nodes[0].flow.force;
        let row = weigh(system.add_row([flow.term(1.0)]), frame).make_rigid(Rigidity::Joint);
        (row.target, row.multiplier) = (self.paying_out, force * stage.velocity_dt);
        row.bound(stage, -holds, f64::INFINITY, force).curvature_fraction = 0.0;
        if winch.max_force.is_finite() && winch.max_length.is_finite() {
            let beyond = self.strand.nodes[0].tension - winch.max_force * DRUM_END_ONSET;
            let end = weigh(system.add_row([flow.term(-1.0)]), frame);
            end.unilateral(Purpose::Motion(stage), (winch.max_length - length).max(0.0), Rigidity::Joint, beyond)
                .curvature_fraction = 0.0;
        }
    }

    fn add_mass_rows(&self, station: &Station, frame: &Frame, system: &mut System, stage: Stage) {
        let (slot, flow, host) =
            (frame.slots[station.host], self.places[station.nodes.start].flow(), &frame.around.hosts[station.host]);
        if host.mass == 0.0 && flow.is_none() {
            return;
        }
        let (mut mass, mut moment, mut chord, mut momentum, mut swirl) =
            (0.0, DVec3::ZERO, DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        for index in station.nodes.clone() {
            let (node, own, tangent) = (&self.strand.nodes[index], self.mass(index, frame), self.mean_tangent(index));
            let arm = node.position - host.motion.frame.position;
            (mass, moment, chord) = (mass + own, moment + arm * own, chord + tangent * own);
            (momentum, swirl) = (momentum + node.velocity * own, swirl + arm.cross(tangent) * own);
        }
        let (arm, tangent) = (moment / mass, chord / mass);
        for axis in DVec3::AXES {
            let terms = [Some(JacobianBlock::along(slot, arm, axis)), flow.map(|flow| flow.term(tangent.dot(axis)))];
            let row = system.add_row(terms.into_iter().flatten());
            (row.weight, row.target) = (mass, axis.dot(momentum / mass + frame.stock.gravity * stage.velocity_dt));
        }
        let circling = mass * (1.0 - tangent.length_squared());
        if let Some(flow) = flow.filter(|_| circling > 1e-6 * mass) {
            let turning =
                JacobianBlock { body: slot, jacobian: block::join(DVec3::ZERO, (swirl - arm.cross(chord)) / circling) };
            let row = system.add_row([turning, flow.term(1.0)]);
            (row.weight, row.target) = (circling, row.last_rate);
        }
    }

    /// Bounds each wrap's friction by the tensions that were just found, and returns whether to solve again.
    pub fn update_capstans(&mut self, system: &mut System, stage: Stage) -> bool {
        let mut again = false;
        for Station { nodes, row, capstan, .. } in &mut self.stations {
            if let (Some(row), Some(capstan)) = (*row, capstan) {
                let sides =
                    [nodes.start - 1, nodes.end - 1].map(|segment| self.segments[segment].whole_impulse.max(0.0));
                again |= capstan.update(&mut system.rows[row], sides, stage.velocity_dt);
            }
        }
        system.factored &= !again;
        again
    }

    /// Takes over the solved flows, and keeps the forces as the next warm start.
    pub fn accept_stations(&mut self, frame: &Frame, system: &System, stage: Stage) {
        for station in &self.stations {
            let (nodes, row) = (station.nodes.clone(), station.row.map(|row| &system.rows[row]));
            let mut flow = self.strand.nodes[nodes.start].flow;
            flow.is_stuck = row.is_some_and(|row| row.state == RowState::Active && row.impulse.abs() < row.high);
            flow.force = row.map_or(0.0, |row| row.impulse / stage.velocity_dt);
            flow.feedback = station.capstan.as_ref().map_or(0.0, Capstan::feedback);
            flow.speed = match row.filter(|_| flow.is_stuck) {
                Some(row) => row.target,
                None => self.places[nodes.start].flow().map_or(0.0, |flow| flow.value(system)),
            };
            let (linear, angular) = block::split(system.velocity_of(frame.slots[station.host]));
            let sides = [nodes.start.saturating_sub(1), nodes.end - 1]
                .map(|segment| self.strand.nodes[segment].tension.max(1e-9));
            let (growth, mut tension) = ((sides[1] / sides[0]).powf((nodes.len() as f64).recip()), sides[0]);
            for index in nodes.clone() {
                let (tangent, node) = (self.mean_tangent(index), &mut self.strand.nodes[index]);
                let arm = node.position - frame.around.hosts[station.host].motion.frame.position;
                (node.velocity, node.flow) = (linear + angular.cross(arm) + tangent * flow.speed, flow);
                if index + 1 < nodes.end {
                    tension *= growth;
                    (node.tension, node.stabilized_tension) = (tension, tension);
                }
            }
        }
    }
}
