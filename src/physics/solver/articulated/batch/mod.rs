//! Up to eight trees of one shape, and their time stepping, which is the direct solver's RATTLE.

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

mod load;
mod passes;
mod unload;

use fearless_simd::{Level, dispatch, f64x4, f64x8, prelude::*};

use super::audit::EnergyAudit;
use super::convergence::{Duty, looseness};
use super::ground::{GroundContact, GroundPoint};
use super::joint::TreeJoint;
use super::joint_row::JointRow;
use super::link::Link;
use super::node::{Mode, Node, Response};
use super::sample::Sample;
use super::self_contact::SelfContact;
use super::shared::SharedLink;
use super::stage::{Goal, Stage};
use super::tree::{Progress, Tree};
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::pack::{MAX_LANES, Pack, each, each_lane};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{EXCUSED_ERROR, LIMIT_CLOSED, LOCK_TOLERANCE, STARTING_GAP, SUBSTEPS};

/// A batch, on whichever instruction set the processor has.
pub trait Batch: Send + Sync {
    /// Takes in at most a tree for each lane. `iterative` is given if it shares their bodies.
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

/// The most trees that one batch takes. Eight pay only where they fit one register.
pub fn most_lanes() -> usize {
    dispatch!(Level::new(), simd => register_lanes(simd)).clamp(4, MAX_LANES)
}

fn register_lanes<S: Simd>(_: S) -> usize {
    S::f64s::LEN
}

/// A batch of four lanes and one of eight, each made once it is needed. A tree gets the same bits from either.
#[derive(Default)]
pub struct Batches {
    both: [Option<Box<dyn Batch>>; 2],
    is_wide: bool,
}

impl Batches {
    /// The narrowest that takes a number of `trees`.
    pub fn choose(&mut self, trees: usize) -> &mut dyn Batch {
        self.is_wide = trees > 4;
        self.chosen()
    }

    pub fn chosen(&mut self) -> &mut dyn Batch {
        let is_wide = self.is_wide;
        &mut **self.both[usize::from(is_wide)]
            .get_or_insert_with(|| dispatch!(Level::new(), simd => new_batch(simd, is_wide)))
    }
}

fn new_batch<S: Simd>(simd: S, is_wide: bool) -> Box<dyn Batch> {
    // The constant keeps the wide code from being compiled where it is never run.
    match const { S::f64s::LEN >= MAX_LANES } {
        true if is_wide => Box::new(LaneBatch::<f64x8<S>, 8>::new(simd)),
        _ => Box::new(LaneBatch::<f64x4<S>, 4>::new(simd)),
    }
}

/// `N` is the number of lanes of `P`.
struct LaneBatch<P: Pack, const N: usize> {
    simd: P::Simd,
    /// The first link and the first node are the ground's.
    links: Vec<Link<P>>,
    nodes: Vec<Node<P>>,
    modes: Vec<Mode<P>>,
    joints: Vec<TreeJoint<P>>,
    rows: Vec<JointRow<P>>,
    contacts: Vec<GroundContact<P>>,
    points: Vec<GroundPoint<P>>,
    samples: [Sample; N],
    self_contacts: Vec<SelfContact>,
    duty: Duty,
    shared: Vec<SharedLink>,
    /// By link: the lanes in which it is shared. It is empty if none is.
    shared_lanes: Vec<P::Mask>,
    responses: Vec<Response<P>>,
    /// Seconds: the substep, and that of a whole step in which nothing is fast.
    substep: P,
    usual_substep: f64,
    /// The lanes that began with their joints closed and have met no limit that bounces, and those of them in which every
    /// stage has converged.
    is_fit: P::Mask,
    is_converged: P::Mask,
    /// The lanes that have been given up for `Convergence::has_fought`.
    has_fought: P::Mask,
    /// The square of the widest gap of a lock at the latest poses, over the size of its link.
    squared_gap: P,
    /// 1/s: the error that the last stages have left in the rows.
    recent_error: P,
    /// At the start of the interval.
    audit: EnergyAudit<P>,
}

impl<P: Pack, const N: usize> Batch for LaneBatch<P, N> {
    fn load(&mut self, input: &SolverInput, trees: &[Tree], iterative: Option<&IterativeSolver>) {
        // Spare lanes repeat the last tree, but for its contacts.
        let lanes = each_lane::<_, N>(|lane| &trees[lane.min(trees.len() - 1)]);
        vectorized!(self, {
            self.substep = P::of(self.simd, each(lanes, |tree| tree.duration / tree.substeps as f64));
            self.recent_error = P::of(self.simd, each(lanes, |tree| tree.error.into()));
            self.load_links(input, lanes);
            self.load_rows(input, lanes);
            self.is_fit &= P::Mask::from_bitmask(self.simd, (1 << trees.len()) - 1);
            (self.is_converged, self.has_fought) = (self.is_fit, P::Mask::splat(self.simd, false));
        });
        vectorized!(self, self.load_contacts(input, trees));
        self.usual_substep = input.settings.part_time() / SUBSTEPS as f64;
        self.shared.clear();
        self.shared_lanes.clear();
        if let Some(iterative) = iterative {
            self.load_shared(input, trees, iterative);
        }
        let is_powered = trees[0].is_powered;
        self.duty = match self.joints.len() {
            _ if iterative.is_some() => Duty::Shared,
            0 => Duty::Lone,
            _ if is_powered => Duty::Machine,
            joints => Duty::Passive(looseness(joints)),
        };
        if iterative.is_some() || is_powered {
            self.audit.excuse(P::Mask::splat(self.simd, true));
        }
        if self.joints.iter().any(|joint| joint.pattern.needs_masses) {
            vectorized!(self, self.find_driven_masses(P::of(self.simd, each(lanes, |tree| tree.duration))));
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
        let has_drifted = vectorized!(self, {
            for row in &self.rows {
                self.audit.allow_losses(row.impulse.abs().simd_gt(0.0));
            }
            self.audit.find_drift(&self.links[1..], trees[0].substeps)
        });
        let is_inexact = vectorized!(self, self.conclude());
        if is_inexact.any_true() {
            let is_open = self.solve_stage(&Stage::new(Goal::Correction, false, P::splat(self.simd, 1.0)), is_inexact);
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
                (true, true) => match self.unload(lane, input, tree) {
                    Progress::Solved if has_drifted.test(lane) => Progress::Drifted,
                    progress => progress,
                },
            };
        }
    }
}

impl<P: Pack, const N: usize> LaneBatch<P, N> {
    fn new(simd: P::Simd) -> Self {
        Self {
            simd,
            links: Vec::new(),
            nodes: Vec::new(),
            modes: Vec::new(),
            joints: Vec::new(),
            rows: Vec::new(),
            contacts: Vec::new(),
            points: Vec::new(),
            samples: std::array::from_fn(|_| Sample::default()),
            self_contacts: Vec::new(),
            duty: Duty::Lone,
            shared: Vec::new(),
            shared_lanes: Vec::new(),
            responses: Vec::new(),
            substep: P::splat(simd, 0.0),
            usual_substep: 0.0,
            is_fit: P::Mask::splat(simd, false),
            is_converged: P::Mask::splat(simd, false),
            has_fought: P::Mask::splat(simd, false),
            squared_gap: P::splat(simd, 0.0),
            recent_error: P::splat(simd, 0.0),
            audit: EnergyAudit::new(simd),
        }
    }

    /// Finds the geometric stiffness of the last stage's loads, and returns the lanes whose positions need correcting.
    #[inline(always)]
    fn conclude(&mut self) -> P::Mask {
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

/// The joint by which a `link` hangs. Only the first links, which are the ground and a free root, have none.
#[inline(always)]
fn joint_above<P: Pack>(joints: &mut [TreeJoint<P>], link: usize) -> Option<&mut TreeJoint<P>> {
    joints.get_mut(link.wrapping_sub(joints.first()?.link))
}
