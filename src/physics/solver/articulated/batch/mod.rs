//! Up to four trees of one shape, and their time stepping.
//!
//! The scheme is the direct solver's RATTLE. Each stage is solved in rounds, which correct the active set, the friction,
//! the curvature and the gyroscopic torque together. A lane that has converged keeps its equations while the others go on,
//! so that solving it again gives the same bits.

mod load;
mod unload;

use fearless_simd::{Level, dispatch, prelude::*};

use super::convergence::{Convergence, Duty, Errors, rigidity_for};
use super::ground::{GroundContact, GroundPoint};
use super::joint::TreeJoint;
use super::joint_row::JointRow;
use super::link::Link;
use super::node::{self, Mode, Node, Response};
use super::quad::{LANES, Mask, Quad, each, quad, splat};
use super::self_contact::SelfContact;
use super::shared::SharedLink;
use super::spatial::{Spatial, SpatialInertia};
use super::stage::{Goal, Stage};
use super::tree::{Progress, Tree};
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::state::SolverInput;
use crate::physics::solver::wide::Vector;
use crate::physics::tuning::{
    EXCUSED_ERROR, LIMIT_CLOSED, LOCK_TOLERANCE, MAX_ARTICULATED_ROUNDS, MAX_ARTICULATED_TURN, STARTING_GAP,
};

/// A batch, on whichever instruction set the processor has.
pub trait Batch: Send + Sync {
    /// Takes in one to four trees. `iterative` is given if it shares their bodies.
    fn load(&mut self, input: &SolverInput, trees: &[Tree], iterative: Option<&IterativeSolver>);

    /// Runs the whole interval for trees that share no body.
    fn run(&mut self, substeps: usize);

    /// The three parts of a turn with the iterative solver, which are those of the direct solver.
    fn predict_into(&mut self, iterative: &IterativeSolver);
    fn substep_beside(&mut self, iterative: &IterativeSolver);
    fn take_relaxed(&mut self, iterative: &IterativeSolver);

    /// Corrects the positions, and gives each tree its progress and its results.
    fn finish(&mut self, input: &SolverInput, trees: &mut [Tree]);
}

pub fn new_batch() -> Box<dyn Batch> {
    dispatch!(Level::new(), simd => Box::new(LaneBatch::new(simd)) as Box<dyn Batch>)
}

struct LaneBatch<S: Simd> {
    simd: S,
    /// The first link and the first node are the ground's.
    links: Vec<Link<S>>,
    nodes: Vec<Node<S>>,
    modes: Vec<Mode<S>>,
    joints: Vec<TreeJoint<S>>,
    rows: Vec<JointRow<S>>,
    contacts: Vec<GroundContact<S>>,
    points: Vec<GroundPoint<S>>,
    self_contacts: Vec<SelfContact>,
    shared: Vec<SharedLink>,
    /// By link: the lanes in which it is shared. It is empty if none is.
    shared_lanes: Vec<Mask<S>>,
    responses: Vec<Response<S>>,
    /// Seconds.
    substep: Quad<S>,
    /// The lanes that began with their joints closed and have met no limit that bounces, and those of them in which every
    /// stage has converged.
    is_fit: Mask<S>,
    is_converged: Mask<S>,
    /// The lanes that have been given up for [`Convergence::has_fought`].
    has_fought: Mask<S>,
    /// The square of the widest gap of a lock at the latest poses, over the size of its link.
    squared_gap: Quad<S>,
    /// 1/s: the error that the last stages have left in the rows.
    recent_error: Quad<S>,
}

/// Runs the body as a function of its own, with the batch's instruction set.
macro_rules! vectorized {
    ($batch:ident, $body:expr) => {{
        let simd = $batch.simd;
        simd.vectorize(
            #[inline(always)]
            || $body,
        )
    }};
}

impl<S: Simd> Batch for LaneBatch<S> {
    fn load(&mut self, input: &SolverInput, trees: &[Tree], iterative: Option<&IterativeSolver>) {
        // Spare lanes repeat the last tree, but for its contacts.
        let lanes = each([0, 1, 2, 3], |lane| &trees[lane.min(trees.len() - 1)]);
        vectorized!(self, {
            self.substep = quad(self.simd, each(lanes, |tree| tree.duration / tree.substeps as f64));
            self.recent_error = quad(self.simd, each(lanes, |tree| tree.error.into()));
            self.load_links(input, lanes);
            self.load_rows(input, lanes);
            self.is_fit &= Mask::from_bitmask(self.simd, (1 << trees.len()) - 1);
            (self.is_converged, self.has_fought) = (self.is_fit, Mask::splat(self.simd, false));
        });
        vectorized!(self, self.load_contacts(input, trees));
        self.shared.clear();
        self.shared_lanes.clear();
        if let Some(iterative) = iterative {
            self.load_shared(input, trees, iterative);
        }
        if self.joints.iter().any(|joint| joint.pattern.needs_masses) {
            vectorized!(self, self.find_driven_masses(quad(self.simd, each(lanes, |tree| tree.duration))));
        }
    }

    fn run(&mut self, substeps: usize) {
        for index in 0..=substeps {
            self.run_stage(if index < substeps { Goal::Motion } else { Goal::Ending }, index == 0 || index == substeps);
        }
    }

    fn predict_into(&mut self, iterative: &IterativeSolver) {
        self.shared
            .iter_mut()
            .for_each(|shared| shared.predict_into(iterative, &self.links, self.substep[shared.lane]));
    }

    fn substep_beside(&mut self, iterative: &IterativeSolver) {
        self.shared.iter().for_each(|shared| shared.take_pushed(iterative, &mut self.links));
        self.run_stage(Goal::Motion, false);
        self.shared.iter().for_each(|shared| shared.give_solved(iterative, &self.links));
    }

    fn take_relaxed(&mut self, iterative: &IterativeSolver) {
        for shared in &mut self.shared {
            shared.take_relaxed(iterative, &mut self.links, self.substep[shared.lane]);
        }
    }

    fn finish(&mut self, input: &SolverInput, trees: &mut [Tree]) {
        let is_inexact = vectorized!(self, self.conclude());
        if is_inexact.any_true() {
            let is_open = self.solve_stage(&Stage::new(Goal::Correction, false, splat(self.simd, 1.0)), is_inexact);
            self.is_converged &= !is_open;
        }
        vectorized!(self, {
            for joint in &mut self.joints {
                if joint.pattern.counts_turns() {
                    joint.measure(&self.links, true);
                }
            }
        });
        for (lane, tree) in trees.iter_mut().enumerate() {
            tree.progress = match (self.is_fit.test(lane), self.is_converged.test(lane)) {
                (false, _) => Progress::Refused,
                (true, false) if self.has_fought.test(lane) => Progress::TooStiff,
                (true, false) => Progress::Unconverged,
                (true, true) => self.unload(lane, input, tree),
            };
        }
    }
}

impl<S: Simd> LaneBatch<S> {
    fn new(simd: S) -> Self {
        Self {
            simd,
            links: Vec::new(),
            nodes: Vec::new(),
            modes: Vec::new(),
            joints: Vec::new(),
            rows: Vec::new(),
            contacts: Vec::new(),
            points: Vec::new(),
            self_contacts: Vec::new(),
            shared: Vec::new(),
            shared_lanes: Vec::new(),
            responses: Vec::new(),
            substep: splat(simd, 0.0),
            is_fit: Mask::splat(simd, false),
            is_converged: Mask::splat(simd, false),
            has_fought: Mask::splat(simd, false),
            squared_gap: splat(simd, 0.0),
            recent_error: splat(simd, 0.0),
        }
    }

    fn run_stage(&mut self, goal: Goal, is_half: bool) {
        vectorized!(self, {
            let stage = Stage::new(goal, is_half, self.substep);
            if self.is_converged.any_true() {
                let is_open = self.solve_stage(&stage, self.is_converged);
                self.is_converged &= !is_open;
                self.accept(&stage);
            }
        })
    }

    /// Solves a stage in the `wanted` lanes, and returns those in which it did not converge.
    #[inline(never)]
    fn solve_stage(&mut self, stage: &Stage<S>, wanted: Mask<S>) -> Mask<S> {
        vectorized!(self, {
            let stage = &mut Stage { rigidity: rigidity_for(self.recent_error), ..*stage };
            self.begin_links(stage, true);
            self.begin_contacts(stage);
            let duty = match self.shared.is_empty() {
                true if self.joints.is_empty() => Duty::Lone,
                true if self.joints.iter().any(|joint| joint.pattern.is_powered) => Duty::Machine,
                true => Duty::Passive(self.joints.len()),
                false => Duty::Shared,
            };
            let (mut rounds, mut is_changed) =
                (Convergence::new(wanted, [self.substep, self.recent_error], duty), true);
            loop {
                self.solve(stage, is_changed);
                let errors = self.judge(stage, wanted, rounds.round == 0);
                rounds.judge(stage, &errors);
                if stage.moves() {
                    self.squared_gap = errors.squared_gap;
                }
                if !rounds.open.any_true() || rounds.round == MAX_ARTICULATED_ROUNDS {
                    break;
                }
                is_changed = self.advance(stage, rounds.open);
            }
            if stage.goal == Goal::Correction {
                return rounds.open;
            }
            if let Duty::Passive(_) = duty {
                self.has_fought |= wanted & rounds.has_fought(self.recent_error);
            }
            self.recent_error = rounds.recent_error(self.recent_error);
            rounds.open | self.has_fought
        })
    }

    #[inline(always)]
    fn begin_links(&mut self, stage: &Stage<S>, with_rows: bool) {
        let Self { links, nodes, modes, joints, rows, shared_lanes, .. } = self;
        for joint in joints {
            let node = &mut nodes[joint.link];
            let relative = joint.begin(stage, links, node, modes);
            links[joint.link].arm = Vector::zero(self.simd) - joint.pivot_arms()[1];
            node.offset = links[joint.link].pivot() - links[node.parent].pivot();
            for row in &mut rows[if with_rows { joint.rows.clone() } else { 0..0 }] {
                row.begin(stage, joint, &relative);
            }
        }
        let ground = &mut links[0];
        ground.hold_pose();
        ground.solved = if stage.goal == Goal::Correction { Spatial::zero(self.simd) } else { ground.velocity };
        nodes[0].velocity = ground.solved;
        for (index, link) in links.iter_mut().enumerate().skip(1) {
            link.begin(stage, shared_lanes.get(index).copied());
        }
    }

    #[inline(always)]
    fn begin_contacts(&mut self, stage: &Stage<S>) {
        for contact in &mut self.contacts {
            contact.begin(stage, &self.links[contact.link], &mut self.points);
        }
        if !self.self_contacts.is_empty() {
            for link in &mut self.links {
                link.pushed = Spatial::zero(self.simd);
            }
            self.self_contacts.iter_mut().for_each(|contact| contact.begin(stage, &mut self.links));
        }
    }

    /// Solves the present pieces of all the rows. The factor is kept unless a weight `is_changed`.
    #[inline(never)]
    fn solve(&mut self, stage: &Stage<S>, is_changed: bool) {
        vectorized!(self, {
            let Self { links, nodes, modes, .. } = self;
            let empty = SpatialInertia::zero(self.simd).linear;
            for (node, link) in nodes.iter_mut().zip(&*links).skip(1) {
                node.momentum = link.momentum();
                if !self.self_contacts.is_empty() {
                    node.momentum = node.momentum + link.pushed.impulse_from(link.arm);
                }
                if is_changed {
                    node.inertia = link.inertia();
                }
            }
            for contact in &self.contacts {
                contact.add_to(stage, &self.points, &mut nodes[contact.link], is_changed);
            }
            for joint in self.joints.iter().filter(|joint| !joint.rows.is_empty()) {
                let node = &mut nodes[joint.link];
                node.drive = Spatial::zero(self.simd);
                if is_changed {
                    node.weights = [empty; 2];
                }
                for row in &self.rows[joint.rows.clone()] {
                    row.add_to(node, is_changed);
                }
            }
            if is_changed {
                node::factor(nodes, modes);
            }
            node::solve(nodes, modes);
        })
    }

    /// Moves the links to where the last solve leads, and finds the errors there. A correction moves only the `wanted` lanes.
    #[inline(never)]
    fn judge(&mut self, stage: &Stage<S>, wanted: Mask<S>, is_first: bool) -> Errors<S> {
        vectorized!(self, {
            let zero = splat(self.simd, 0.0);
            let mut errors = Errors { rows: zero, squared_gap: zero, squared_spin: zero };
            let Self { links, nodes, .. } = self;
            for (index, (link, node)) in links.iter_mut().zip(&*nodes).enumerate() {
                link.solved = node.velocity.motion_at(link.arm);
                if stage.goal == Goal::Correction {
                    link.solved = link.solved.where_else(wanted, Spatial::zero(self.simd));
                } else if index > 0 {
                    errors.squared_spin = errors.squared_spin.max(link.judge(stage));
                }
                if stage.moves() {
                    link.predict(stage);
                }
            }
            for joint in &mut self.joints {
                if stage.moves() {
                    errors.squared_gap = errors.squared_gap.max(joint.measure(links, false));
                }
                for row in &mut self.rows[joint.rows.clone()] {
                    errors.rows = errors.rows.max(row.judge(stage, joint, &nodes[joint.link]));
                }
            }
            for contact in &mut self.contacts {
                errors.rows =
                    errors.rows.max(contact.judge(stage, &links[contact.link], &nodes[contact.link], &mut self.points));
            }
            let mut touching = [0.0_f64; LANES];
            for contact in &mut self.self_contacts {
                touching[contact.lane] = touching[contact.lane].max(contact.judge(stage, links, is_first));
            }
            Errors { rows: errors.rows.max(quad(self.simd, touching)), ..errors }
        })
    }

    /// Prepares another round for the `open` lanes, and returns whether any weight has changed.
    #[inline(always)]
    fn advance(&mut self, stage: &Stage<S>, open: Mask<S>) -> bool {
        let mut changed = Mask::splat(self.simd, false);
        for link in &mut self.links[1..] {
            link.advance(open);
        }
        for joint in self.joints.iter().filter(|_| stage.moves()) {
            joint.advance(stage, open, &mut self.nodes[joint.link]);
        }
        for row in &mut self.rows {
            changed |= row.advance(stage, open);
        }
        for contact in &mut self.contacts {
            changed |= contact.advance(stage, open, &mut self.points);
        }
        let lanes = open.to_bitmask();
        for contact in self.self_contacts.iter_mut().filter(|contact| lanes >> contact.lane & 1 == 1) {
            contact.sweep(stage, &mut self.links);
        }
        changed.any_true()
    }

    #[inline(always)]
    fn accept(&mut self, stage: &Stage<S>) {
        self.self_contacts.iter_mut().for_each(|contact| contact.accept(stage, &self.links));
        let mut fastest = splat(self.simd, 0.0);
        for link in &mut self.links {
            link.accept(stage);
            fastest = fastest.max(link.velocity.angular.dot(link.velocity.angular));
        }
        self.is_converged &=
            (fastest * self.substep * self.substep).simd_lt(MAX_ARTICULATED_TURN * MAX_ARTICULATED_TURN);
        for joint in &mut self.joints {
            joint.accept(stage, &self.nodes[joint.link]);
        }
        for row in &mut self.rows {
            self.is_fit &= !(row.accept(stage) & self.is_converged);
        }
        for contact in &mut self.contacts {
            contact.accept(stage, &mut self.points);
        }
    }

    /// Finds the geometric stiffness of the last stage's loads, and returns the lanes whose positions need correcting.
    #[inline(always)]
    fn conclude(&mut self) -> Mask<S> {
        // In a heap, an error that the next stages would make again is not worth removing yet.
        let excused = self.recent_error * self.substep * if self.shared.is_empty() { 0.0 } else { EXCUSED_ERROR };
        let gap = excused.min(STARTING_GAP / 2.0).max(LOCK_TOLERANCE);
        let mut is_inexact = self.squared_gap.simd_gt(gap * gap);
        for joint in &self.joints {
            joint.add_geometric_stiffness(self.nodes[joint.link].parent, &mut self.links);
            for row in &self.rows[joint.rows.clone()] {
                is_inexact |= row.overrun(joint).simd_gt((excused / row.scale).max(LIMIT_CLOSED));
            }
        }
        for contact in &self.contacts {
            is_inexact |= contact.needs_correction(&self.points, excused);
        }
        for contact in self.self_contacts.iter().filter(|contact| contact.needs_correction(excused[contact.lane])) {
            is_inexact.set(contact.lane, true);
        }
        is_inexact & self.is_converged
    }
}
