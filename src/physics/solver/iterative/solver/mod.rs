//! The iterative solver's bodies and its runs: warm-started Gauss-Seidel in `f32`, one colour after another.
//!
//! It works on displacements from the start of the step, so its precision does not depend on the distance from the
//! origin.

mod results;

use std::array::from_fn;
use std::ops::Range;

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch};
use glam::{DVec3, Vec3A, Vec4};

use super::batch::{ContactBatch, SubstepRates, softness_for};
use super::coarse::CoarseCorrection;
use super::coloring::Coloring;
use super::filling::PackedBody;
use super::joint_batch::Gains;
use super::joints::IteratedJoints;
use super::lanes::{LANES, Lanes, STILL, SharedTwist};
use super::lead::Lead;
use super::limbs::IteratedLimbs;
use super::pinch::PinchLimits;
use super::rebound::ReboundLimits;
use super::roster::Roster;
use super::substep::{FreeMotion, Part, Phase, Schedule, Substep};
use super::transposition::Packed;
use crate::physics::collision::contact::Contact;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::rung::Rung;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::ladder::limbs::Limbs;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    BODIES_PER_TASK, BODY_WORK, COLOR_PER_PART, CONTACTS_PER_CENSUS, JOINT_RELAXATION, OVERLAP_RECOVERY, SUBSTEPS,
    TRIMMING_PERIOD,
};
use crate::physics::util::lists::{resize, trim};
use crate::physics::util::lockstep::{MAX_PARTS, in_lockstep};
use crate::physics::util::prefetch::prefetch_early;
use crate::physics::util::threads::{for_each_part, parts_for, side_by_side};

#[derive(Default)]
pub struct IterativeSolver {
    coloring: Coloring,
    coarse: CoarseCorrection,
    pinches: PinchLimits,
    rebounds: ReboundLimits,
    batches: Vec<ContactBatch>,
    joints: IteratedJoints,
    limbs: IteratedLimbs,
    /// The lists that follow are by its places.
    roster: Roster,
    free_motions: Vec<FreeMotion>,
    packed_bodies: Vec<PackedBody>,
    velocities: Vec<SharedTwist>,
    /// What the velocities would be without this substep's contact impulses.
    free_velocities: Vec<SharedTwist>,
    /// By place: the displacement in the last substep, and see [`Part::totals`].
    displacements: Vec<SharedTwist>,
    totals: Vec<(Packed, Vec4)>,
    /// The first place of each thread's part, and lastly the number of places.
    cuts: Vec<usize>,
    schedule: Schedule,
    /// By the index of the working contact: its batch times [`LANES`] plus its lane. It is stale for one that is not iterated.
    slots: Vec<u32>,
    /// By place: whether a contact has pushed it, and whether its results are to be dropped.
    is_pushed: Vec<bool>,
    is_dropped: Vec<bool>,
    /// By place: the impulse (N·s) that the limbs' joints have given it.
    pulls: Vec<Vec3A>,

    runs_since_trimming: usize,

    substeps: usize,
    substep: f64,
    /// 1/s: the speed at which an overlap is pushed out, over its depth. It stays the same when an impact cuts a step
    /// short.
    recovery_rate: f64,
    joint_gains: Gains,
}

impl IterativeSolver {
    /// Sorts the contacts with these `indices` into batches, and lists their bodies and those of the `joints` of nets and of the `limbs` of `trees`.
    pub fn color(
        &mut self,
        state: &mut SolverState,
        indices: &[usize],
        [joints, limbs]: [&[JointId]; 2],
        trees: &Limbs,
    ) {
        let (coloring, roster, input) = (&mut self.coloring, &mut self.roster, &state.input());
        roster.ids.iter().for_each(|&id| coloring.forget(id));
        side_by_side(
            (indices.len(), CONTACTS_PER_CENSUS),
            || coloring.keep_colors(input.contacts, indices, input.bodies.index_limit()),
            || {
                roster.list(input, indices, joints.iter().chain(limbs).copied());
                self.joints.color(joints, input, &roster.places, roster.ids.len());
                self.limbs.color((limbs, trees), input, &roster.places, roster.ids.len());
            },
        );
        self.coloring.color_rest(state.contacts);
        self.deal();
        self.slots.resize(state.contacts.working().len(), 0);
        for batch in 0..self.coloring.batching.len() {
            let lanes = self.coloring.batching.items(batch).zip(batch * LANES..);
            lanes.for_each(|(index, slot)| self.slots[index] = slot as u32);
        }
    }

    /// Cuts the bodies into parts of about equal work, and gives each part its batches.
    fn deal(&mut self) {
        let largest = self
            .coloring
            .batching
            .largest_color()
            .max(self.joints.batching.largest_color())
            .max(self.limbs.batching.largest_color());
        let parts = parts_for(largest, COLOR_PER_PART).min(MAX_PARTS);
        let Self { roster: Roster { ids, point_counts, .. }, cuts, .. } = self;
        cuts.clear();
        cuts.push(0);
        if parts > 1 {
            let work =
                |ids: &[BodyId]| ids.iter().map(|id| BODY_WORK + usize::from(point_counts[id.index()])).sum::<usize>();
            let (total, mut so_far) = (work(ids), 0);
            for (first, ids) in (0..).step_by(LANES).zip(ids.chunks(LANES)) {
                cuts.extend((so_far * parts >= total * cuts.len()).then_some(first));
                so_far += work(ids);
            }
        }
        let firsts = cuts.iter().map(|&place| ids[place].index() as u32).chain([u32::MAX]);
        let firsts: ArrayVec<u32, { MAX_PARTS + 1 }> = firsts.collect();
        cuts.push(ids.len());
        self.coloring.batching.deal(&firsts);
        self.joints.batching.deal(&firsts);
        self.limbs.batching.deal_apart(&firsts);
    }

    /// Fills the batches, integrates the velocities for the first substep, and applies the warm start.
    pub fn prepare<'a>(
        &mut self,
        input: &SolverInput,
        islands: impl Iterator<Item = &'a Island> + Clone,
        rung: Rung,
        duration: f64,
    ) {
        self.coarse.group(
            islands
                .clone()
                .filter(|island| {
                    !island.bodies.iter().any(|id| self.limbs.bodies.has(self.roster.places[id.index()] as usize))
                })
                .map(|island| &island.bodies[..]),
            &self.roster.places,
            self.roster.ids.len(),
        );
        // Where trees take a costly turn in each substep, an interval that is cut short gets no shorter ones than a whole step.
        // Elsewhere they are cheap, and help to pass a blow through a stack.
        let has_trees =
            self.joints.is_empty() && islands.clone().all(|island| 2 * island.constraints.len() > island.bodies.len());
        let fraction = if has_trees { (duration / input.settings.part_time()).min(1.0) } else { 1.0 };
        let substeps = ((rung.substeps() as f64 * fraction).ceil() as usize).max(1).next_multiple_of(SUBSTEPS);
        (self.substeps, self.substep) = (substeps, duration / substeps as f64);
        self.recovery_rate = OVERLAP_RECOVERY * rung.substeps() as f64 / input.settings.part_time();
        let Self {
            coloring,
            batches,
            roster: Roster { places, point_counts, ids, .. },
            free_motions,
            packed_bodies,
            velocities,
            free_velocities,
            displacements,
            totals,
            cuts,
            substep,
            ..
        } = self;
        [&mut *velocities, free_velocities, displacements].into_iter().for_each(|list| resize(list, ids.len()));
        resize(free_motions, ids.len());
        resize(totals, ids.len());
        resize(packed_bodies, ids.len());
        let lists = ((&mut packed_bodies[..], &mut free_motions[..]), &mut totals[..]);
        for_each_part(lists, BODIES_PER_TASK, &|first, ((packed_bodies, free_motions), totals)| {
            totals.fill(Default::default());
            for (place, (packed_body, free_motion)) in (first..).zip(packed_bodies.iter_mut().zip(free_motions)) {
                ids.get(place + 6).into_iter().for_each(|&ahead| input.bodies.prefetch(ahead, Body::MOVING_LINES));
                let body = &input.bodies[ids[place]];
                (*packed_body, *free_motion) = (
                    PackedBody::of(
                        body,
                        softness_for(point_counts[ids[place].index()], input.activity.is_jointed(ids[place])),
                        input.settings,
                        *substep,
                    ),
                    FreeMotion::of(body, input.settings, *substep),
                );
                let integrated = free_motion.integrated(Packed::twist(body.velocity(), body.angular_velocity()));
                [&velocities[place], &free_velocities[place]].into_iter().for_each(|shared| shared.set(integrated));
            }
        });
        let (batching, contacts) = (&coloring.batching, input.contacts.working());
        resize(batches, batching.len());
        let (lead, mut rest) = (Lead::new(input, *substep, substeps), &mut batches[..]);
        // Each thread fills the batches that it will solve. Their warm start pushes the bodies, so it goes stage by stage.
        let shares = (0..cuts.len() - 1).map(|part| batching.share(part, &mut rest));
        in_lockstep(shares, batching.stages(), &|stage, share| {
            let (first, batches) = share.stage(stage);
            dispatch!(Level::new(), simd => for index in first..first + batches.len() {
                let [batch, later @ ..] = &mut batches[index - first..] else { break };
                // Prefetching guesses that the next batch has as many points as this one had in the last step.
                let points = batch.point_count;
                let fetch = |lane: usize| {
                    batching.item(index + 1, lane).into_iter().for_each(|ahead| contacts[ahead].prefetch(points));
                    let after = batching.item(index + 2, lane).map(|ahead| &contacts[ahead]);
                    after.into_iter().for_each(|after| prefetch_early(after, 0..size_of::<Contact>().div_ceil(64)));
                    later.first().into_iter().for_each(|next| next.prefetch_share(lane));
                };
                let (own, lead) = (batching.items(index), |lane: usize| lead.geometry(batching.item(index, lane)?));
                batch.fill(simd, own.clone().map(|index| &contacts[index]), (places, packed_bodies), *substep as f32, lead, fetch);
                if batch.has_drift {
                    batch.fill_drift(own.clone().map(|index| input.contacts.summary(index).turning.drift));
                }
                if batch.resists_turning {
                    batch.fill_turning_friction(own.map(|index| contacts[index].turning_friction(input.bodies)));
                }
                if !batch.is_idle {
                    batch.warm_start(simd, velocities);
                }
            });
        });
        self.trim_if_due();
        self.rebounds.find(islands.clone(), (&self.roster.places, &self.packed_bodies), input);
        self.limit_pinches(input, islands, duration);
        self.joints.prepare(input, &self.roster.places, (&self.roster.ids, &self.packed_bodies));
        let lists = (&self.roster.ids[..], &self.packed_bodies[..], &self.velocities[..]);
        self.limbs.prepare(input, &self.roster.places, lists, (self.cuts.len() - 1, self.substep));
        self.schedule.plan(
            [&self.joints.batching, &self.limbs.batching, &self.coloring.batching].map(|batching| batching.stages()),
            [self.pinches.limits_speeds(), !self.rebounds.is_empty()],
        );
        let fraction = (duration / input.settings.part_time()).min(1.0);
        self.joint_gains = [fraction, fraction * fraction / self.substep].map(|gain| (JOINT_RELAXATION * gain) as f32);
    }

    fn trim_if_due(&mut self) {
        self.runs_since_trimming = (self.runs_since_trimming + 1) % TRIMMING_PERIOD;
        if self.runs_since_trimming == 0 {
            [&mut self.velocities, &mut self.free_velocities, &mut self.displacements].into_iter().for_each(trim);
            trim(&mut self.free_motions);
            trim(&mut self.totals);
            trim(&mut self.packed_bodies);
            trim(&mut self.batches);
        }
    }

    fn limit_pinches<'a>(&mut self, input: &SolverInput, islands: impl Iterator<Item = &'a Island>, duration: f64) {
        self.pinches.find(islands, &self.roster.places, input, [duration, self.substep]);
        for (own, batch) in self.batches.iter_mut().enumerate().take_while(|_| self.pinches.limits_impulses()) {
            batch.most_impulse = Lanes([f32::INFINITY; LANES]);
            for (lane, index) in self.coloring.batching.items(own).enumerate() {
                if let Some(most) = self.pinches.most_impulse(index) {
                    (batch.most_impulse.0[lane], batch.has_pinches) = (most, true);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty() && self.joints.is_empty() && self.limbs.is_empty()
    }

    pub fn substeps(&self) -> usize {
        self.substeps
    }

    pub fn holds(&self, id: BodyId) -> bool {
        self.roster.places[id.index()] != STILL
    }

    pub fn velocity(&self, id: BodyId) -> (DVec3, DVec3) {
        self.velocities[self.roster.places[id.index()] as usize].get().parts()
    }

    /// Sets the velocities of a shared body. Only the direct solver that has the body may call it, since several run at
    /// once.
    pub fn set_velocity(&self, id: BodyId, velocity: DVec3, angular_velocity: DVec3) {
        let (place, new) = (self.roster.places[id.index()] as usize, Packed::twist(velocity, angular_velocity));
        let (old, free_velocities) = (self.velocities[place].get(), self.free_velocities[place].get());
        self.free_velocities[place].set(Packed(from_fn(|part| free_velocities.0[part] + (new.0[part] - old.0[part]))));
        self.velocities[place].set(new);
    }

    /// Runs all the substeps, if no other solver takes turns with it.
    pub fn run_alone(&mut self) {
        // Only the coarse correction needs anything done on one thread between substeps.
        let together = if self.batches.is_empty() || self.coarse.is_empty() { self.substeps } else { 1 };
        (0..self.substeps).step_by(together).for_each(|first| self.run_together(Phase::All, first..first + together));
    }

    /// Runs a `phase` of the substep with this `index`.
    pub fn run(&mut self, phase: Phase, index: usize) {
        self.run_together(phase, index..index + 1);
    }

    /// Takes the threads through a `phase` of each of some substeps, and ends only the last.
    fn run_together(&mut self, phase: Phase, indices: Range<usize>) {
        let Self {
            joints: IteratedJoints { batching, batches: joints, bodies: jointed, .. },
            limbs: IteratedLimbs { batching: limb_batching, batches: limb_batches, bodies: limbs, .. },
            velocities,
            free_velocities,
            ..
        } = self;
        let substep = |index: usize| Substep {
            index,
            rates: SubstepRates {
                substep: self.substep as f32,
                recovery_rate: self.recovery_rate as f32,
                elapsed: ((index as f64 + 0.5) * self.substep) as f32,
                is_last: index + 1 == self.substeps,
            },
            joint_gains: self.joint_gains,
            free_motions: &self.free_motions,
            velocities: [velocities, free_velocities],
            displacements: &self.displacements,
            coarse: &self.coarse,
            pinches: &self.pinches,
            rebounds: &self.rebounds,
            jointed,
            limbs,
        };
        let mut limb_batches = &mut limb_batches[..];
        let (mut totals, mut contacts, mut joints) = (&mut self.totals[..], &mut self.batches[..], &mut joints[..]);
        let parts = self.cuts.windows(2).enumerate().map(|(part, cuts)| Part {
            places: cuts[0]..cuts[1],
            totals: totals.split_off_mut(..cuts[1] - cuts[0]).unwrap_or_default(),
            contacts: self.coloring.batching.share(part, &mut contacts),
            joints: batching.share(part, &mut joints),
            limbs: limb_batching.share(part, &mut limb_batches),
        });
        let stages = self.schedule.of(phase);
        // The first substep's acceleration is done already.
        let first = indices.start * stages.len()
            + usize::from(indices.start == 0 && matches!(phase, Phase::Accelerating | Phase::All));
        in_lockstep(parts, indices.end * stages.len() - first, &|stage, part| {
            substep((first + stage) / stages.len()).run(stages[(first + stage) % stages.len()], part)
        });
        if matches!(phase, Phase::Moving | Phase::All) {
            self.end_substep(indices.end - 1);
        }
    }

    fn end_substep(&mut self, index: usize) {
        if index + 1 == self.substeps {
            self.joints.measure_stretch();
            self.limbs.close(&self.packed_bodies);
        }
        if index % SUBSTEPS == SUBSTEPS - 1 || self.batches.is_empty() {
            self.coarse.stop();
        } else if index.is_multiple_of(SUBSTEPS) {
            self.coarse.measure(
                self.coloring.batching.in_order().flat_map(|run| ContactBatch::heads(&self.batches[run])),
                &self.packed_bodies,
                [&self.velocities, &self.free_velocities],
                self.substep as f32,
            );
        }
        // The ground feels what the next substep's correction gives the bodies on it.
        if self.coarse.is_active() {
            for slot in self.roster.grounded.iter().map(|&index| self.slots[index] as usize) {
                let (batch, lane) = (&mut self.batches[slot / LANES], slot % LANES);
                batch.count_again(lane, self.coarse.boost(batch.dynamic_body(lane)));
            }
        }
    }
}
