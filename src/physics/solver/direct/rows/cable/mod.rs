//! The rows of a cable, which is a rope that has weight or thickness.
//!
//! Symbols: segment j runs from node j to the next, along the unit vector t, and has the tension T. The cable passes node j
//! at the speed qⱼ, its flow, which is zero for a particle.
//!
//! ```text
//! segment   C = rest − |xⱼ₊₁ − xⱼ| ≥ 0        Ċ = t·(vⱼ − vⱼ₊₁) + qⱼ − qⱼ₊₁
//! ```
//!
//! The flows and the particles' velocities are unknowns of the system, beside those of the bodies. `layout` says which, and
//! `particles` eliminates most of them beforehand. `stations` has the rows that act on flows, `spans` those between stations,
//! and `touching` the particles' contacts.

mod capstan;
mod layout;
mod particles;
mod segment;
mod spans;
mod stations;
mod touching;

use std::ops::Range;

use glam::DVec3;

use self::layout::{Frame, StrandRows};
use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use crate::geometry::Pose;
use crate::physics::cable::state::{Cable, Laying};
use crate::physics::cable::strand::{Scratch, Stock};
use crate::physics::constraints::load::Load;
use crate::physics::constraints::rope::Rope;
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::handles::RopeId;
use crate::physics::solver::direct::row::{Purpose, Stage};
use crate::physics::solver::direct::solver_body::{SolverBodies, SolverBody};
use crate::physics::solver::direct::system::System;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    BLOW_PER_SUBSTEP, MERGE_LENGTH, SEGMENT_RIGIDITY, SEGMENT_RIGIDITY_PER_LOAD, WRAP_TURN_PER_SUBSTEP,
};

pub struct CableRows {
    pub id: RopeId,
    strands: Vec<StrandRows>,
    frame: Frame,
    /// The solver bodies of its ends and pulleys.
    path: Vec<usize>,
    length: f64,
    /// The impulses (N·s) so far in this step: of its greatest tension, and of the tension at each end.
    impulses: [f64; 3],
    /// N: its greatest tension in that time.
    peak: f64,
    /// Whether it has broken in this step, and the segment at which it is yet to be cut.
    has_broken: bool,
    cut: Option<usize>,
    has_moved: bool,
    /// All its rows.
    pub rows: Range<usize>,
    scratch: Scratch,
}

impl CableRows {
    /// A `spare` from an earlier step gives it its lists, so that it need not allocate.
    pub fn new(id: RopeId, input: &SolverInput, bodies: &mut SolverBodies, spare: Option<Self>) -> Option<Self> {
        let rope = &input.constraints[id];
        let (def, cable) = rope.def.cable.as_ref().zip(rope.cable.as_deref())?;
        let (mut strands, mut frame, mut path, scratch) =
            spare.map(|spare| (spare.strands, spare.frame, spare.path, spare.scratch)).unwrap_or_default();
        frame.around.gather(def, &cable.bodies, &cable.nearby, input.bodies);
        frame.slots.clear();
        frame.slots.extend(cable.bodies.iter().map(|&id| bodies.place_of(id, input.bodies)));
        frame.stock = def.stock(rope.length, rope.def.stiffness, input.settings.gravity);
        (frame.damping, frame.channel) = (rope.def.damping, def.filter.channel);
        weigh(&mut frame, cable, rope.length);
        path.clear();
        let ends = rope.def.path.iter().filter(|point| cable.bodies.contains(&point.body));
        path.extend(ends.map(|point| frame.slots[frame.around.host_index(point.body)]));
        strands.resize_with(cable.strands.len(), StrandRows::default);
        for (rows, strand) in strands.iter_mut().zip(&cable.strands) {
            rows.strand.nodes.clone_from(&strand.nodes);
            rows.strand.follow(&frame.around);
            rows.strand.mark_tested();
            rows.lay_out(&frame);
        }
        let (impulses, length) = ([0.0; 3], rope.length);
        let (has_broken, has_moved) = (false, false);
        Some(Self {
            id,
            strands,
            frame,
            path,
            length,
            impulses,
            peak: 0.0,
            has_broken,
            cut: None,
            has_moved,
            rows: 0..0,
            scratch,
        })
    }

    /// 1/s: how many substeps it needs, for the bodies that turn in its wraps and those that strike it.
    pub fn substep_rate(&self) -> f64 {
        let firsts = self
            .strands
            .iter()
            .flat_map(|rows| rows.stations.iter().map(|station| &rows.strand.nodes[station.nodes.start]));
        let hosts = firsts.filter_map(|node| node.wrapped_body()).map(|id| self.frame.around.host(id));
        let wraps = hosts.map(|host| host.motion.angular_velocity.length() / WRAP_TURN_PER_SUBSTEP);
        let blows = self.strands.iter().map(|rows| rows.strand.blow_rate(&self.frame.around, &self.frame.stock));
        wraps.chain(blows.map(|rate| rate / BLOW_PER_SUBSTEP)).fold(0.0, f64::max)
    }

    fn follow(&mut self, bodies: &[SolverBody]) {
        let Frame { around, slots, .. } = &mut self.frame;
        around.follow(slots.iter().map(|&slot| bodies[slot].motion));
    }

    /// m/s: how fast the winch would pay out in a stage. A broken end is not wound right in.
    fn paying_out(&self, rope: &Rope, duration: f64) -> f64 {
        let wanted = (rope.def.winch.wound(self.length, duration) - self.length) / duration;
        match &self.strands[..] {
            [first, _] => {
                wanted.max((MERGE_LENGTH * self.frame.stock.spacing - first.strand.length()).min(0.0) / duration)
            }
            _ => wanted,
        }
    }

    /// The greatest impulse of any row of tension, and the segment that has it.
    fn strongest(&self, system: &System) -> (f64, usize) {
        let all = self.strands.iter().flat_map(|rows| rows.tensions(system));
        all.fold((0.0, 0), |most, own| if own.0 > most.0 { own } else { most })
    }

    fn finish_cut(&mut self) {
        if let Some(segment) = self.cut.take() {
            let strand = self.strands[0].strand.cut(segment);
            self.strands.push(StrandRows { strand, ..StrandRows::default() });
        }
    }
}

/// Chooses the mass by which rows are weighted that have none of their own, and the weight of a rigid segment.
fn weigh(frame: &mut Frame, cable: &Cable, length: f64) {
    let (hosts, Stock { mass_per_length, spacing, .. }) = (&frame.around.hosts, frame.stock);
    let heaviest = hosts.iter().filter(|host| host.id != cable.proxy).map(|host| host.mass).fold(0.0, f64::max);
    frame.load = Some(heaviest.max(mass_per_length * length)).filter(|&load| load > 0.0).unwrap_or(1.0);
    let [least, most] = SEGMENT_RIGIDITY.map(|ratio| ratio * mass_per_length * spacing);
    let wanted = SEGMENT_RIGIDITY_PER_LOAD * frame.load;
    frame.rigid_weight = if frame.stock.has_mass() { wanted.clamp(least, most) } else { wanted };
}

impl Constraint for CableRows {
    fn connect(&self, graph: &mut BodyGraph) {
        graph.thread(self.path.iter().copied());
    }

    fn add_unknowns(&mut self, context: RowContext, system: &mut System, stage: Stage) {
        self.follow(context.bodies);
        let paying_out = self.paying_out(&context.constraints[self.id], stage.position_dt);
        for (index, rows) in self.strands.iter_mut().enumerate() {
            rows.paying_out = if index == 0 { paying_out } else { 0.0 };
            rows.add_flows(&self.frame, system);
            rows.add_particles(&self.frame, system, stage);
        }
    }

    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose) {
        let (first, rope) = (system.rows.len(), &context.constraints[self.id]);
        let paying_out = if self.paying_out(rope, 1.0) == 0.0 { 0.0 } else { rope.def.winch.speed };
        for rows in &mut self.strands {
            match purpose {
                Purpose::Motion(stage) => {
                    rows.add_span_rows(&self.frame, system, stage);
                    rows.add_station_rows(
                        &self.frame,
                        system,
                        stage,
                        (&rope.def.winch, self.length, context.stall_force),
                    );
                    rows.add_touching_rows(&self.frame, system, stage);
                }
                _ => rows.add_section_rows(&self.frame, system, purpose, (paying_out, rope.def.winch.max_force)),
            }
        }
        self.rows = first..system.rows.len();
    }

    fn predict_errors(&self, _: RowContext, frames: &[Pose], system: &System, note: &mut impl FnMut(usize, f64)) {
        self.strands.iter().for_each(|rows| rows.predict_errors(frames, system, note));
    }

    fn relinearize(&mut self, system: &mut System, stage: Stage, round: usize) -> bool {
        let frame = &self.frame;
        let again = |rows: &mut StrandRows| {
            rows.read_solution(frame, system);
            rows.update_capstans(system, stage) | rows.update_particles(frame, system, stage, round)
        };
        self.strands.iter_mut().map(again).fold(false, |any, again| any | again)
    }

    fn add_geometric_stiffness(&mut self, bodies: &mut [SolverBody], system: &mut System, stage: Stage) -> bool {
        self.strands.iter().for_each(|rows| rows.add_geometric_stiffness(bodies, system, stage.velocity_dt));
        false
    }

    fn fraction_before_break(&self, context: RowContext, system: &System) -> f64 {
        let rope = &context.constraints[self.id];
        let strength = if self.has_broken || rope.broken { f64::INFINITY } else { rope.def.break_force };
        if strength.is_infinite() {
            return 1.0;
        }
        let carried = rope.meter.carried() + Load::along_x(self.impulses[0]);
        carried.fraction_before_break(Load::along_x(self.strongest(system).0), strength, strength)
    }

    fn mark_broken(&mut self) -> Range<usize> {
        self.has_broken = true;
        // Without mass, nothing is left of it, and its flows could take no impulse.
        if self.frame.stock.has_mass() { self.strands[0].tension_rows.clone() } else { self.rows.clone() }
    }

    fn is_broken(&self) -> bool {
        self.has_broken && !self.frame.stock.has_mass()
    }

    fn accumulate_impulse(&mut self, system: &System, duration: f64) {
        let (impulse, segment) = self.strongest(system);
        if self.has_broken && self.frame.stock.has_mass() && self.strands.len() == 1 {
            self.cut = Some(segment);
        }
        let ends = [&self.strands[0], &self.strands[self.strands.len() - 1]];
        let [first, last] = [0, 1].map(|end| ends[end].end_impulse(end, &self.frame, system));
        let impulses = [impulse.max(first).max(last), first, last];
        self.impulses.iter_mut().zip(impulses).for_each(|(sum, impulse)| *sum += impulse);
        self.peak = self.peak.max(impulses[0] / duration);
    }

    fn update_warm_start(&mut self, system: &System, stage: Stage) {
        self.has_moved = true;
        for rows in &mut self.strands {
            rows.read_solution(&self.frame, system);
            rows.accept_particles(stage);
            rows.accept_stations(&self.frame, system, stage);
        }
    }

    fn after_integration(&mut self, context: RowContext, _: &System, duration: f64) {
        if self.is_broken() {
            return;
        }
        let winch = &context.constraints[self.id].def.winch;
        let speed = self.strands[0].strand.nodes[0].flow.speed;
        let wound = winch.wound(self.length, duration);
        self.length = if speed == (wound - self.length) / duration { wound } else { self.length + speed * duration };
        self.strands.iter_mut().for_each(|rows| rows.strand.advance(&self.frame.stock, duration));
        self.finish_cut();
        self.follow(context.bodies);
        for rows in &mut self.strands {
            rows.strand.settle(&self.frame.around, &self.frame.stock, duration, &mut self.scratch);
            rows.lay_out(&self.frame);
        }
        self.frame.around.mark_tested();
    }

    fn needs_correction(&self, _: RowContext, _: f64) -> bool {
        self.frame.stock.stiffness.is_infinite() && self.strands.iter().any(StrandRows::is_overstretched)
    }

    fn after_position_correction(&mut self, context: RowContext, _: &System) {
        self.follow(context.bodies);
        for rows in &mut self.strands {
            rows.strand.follow(&self.frame.around);
            rows.strand.even_out(&self.frame.stock);
            rows.lay_out(&self.frame);
        }
    }

    fn store(&self, constraints: &mut Constraints) {
        let rope = &mut constraints[self.id];
        let Some(cable) = &mut rope.cable else { return };
        rope.meter.record(Load::along_x(self.impulses[0]), [self.peak, 0.0]);
        for (meter, &impulse) in cable.end_meters.iter_mut().zip(&self.impulses[1..]) {
            meter.record(Load::along_x(impulse), [0.0; 2]);
        }
        let is_finite = |rows: &StrandRows| {
            rows.strand.nodes.iter().map(|node| node.position + node.velocity).sum::<DVec3>().is_finite()
        };
        if !self.strands.iter().all(is_finite) {
            cable.laying = Laying::Due { along_route: false };
        } else if self.has_moved || self.has_broken {
            cable.strands.resize_with(self.strands.len(), Default::default);
            cable
                .strands
                .iter_mut()
                .zip(&self.strands)
                .for_each(|(strand, rows)| strand.nodes.clone_from(&rows.strand.nodes));
            let beyond = self.cut.map(|segment| cable.strands[0].cut(segment));
            cable.strands.extend(beyond);
            cable.measure();
            (cable.laying, rope.length) = (Laying::Moved, self.length);
        }
        if self.has_broken {
            constraints.mark_broken(ConstraintId::Rope(self.id));
        }
    }
}
