//! The passes of one substep, in the stages through which all the threads go together.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{DVec3, Vec4};

use super::batch::{ContactBatch, SubstepRates};
use super::batching::Share;
use super::coarse::CoarseCorrection;
use super::joint_batch::{Gains, JointBatch};
use super::jointed_bodies::JointedBodies;
use super::lanes::{Lanes, SharedTwist};
use super::limbs::batch::LimbBatch;
use super::pinch::PinchLimits;
use super::rebound::ReboundLimits;
use super::transposition::Packed;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::decay;
use crate::physics::settings::Settings;
use crate::physics::tuning::SUBSTEPS;

/// What a substep does to a body that nothing pushes.
#[derive(Clone, Copy, Default)]
pub struct FreeMotion {
    /// The velocity and the angular velocity that gravity and its applied load add.
    gained: Packed,
    /// The fractions of them that damping and drag leave.
    kept: Packed,
}

impl FreeMotion {
    /// The drag is linearised at the body's present velocity.
    pub fn of(body: &Body, settings: &Settings, substep: f64) -> Self {
        if !body.is_dynamic() {
            return Self { gained: Packed::default(), kept: Packed([1.0; 8]) };
        }
        let law = body.linear_law(body.velocity(), settings);
        let ((kept, time), (angular_kept, angular_time)) =
            (decay(law.rate, substep), decay(body.damping()[1], substep));
        let turning = body
            .applied_torque()
            .map_or(DVec3::ZERO, |torque| body.inertia.turned_by(torque, body.motion.frame.rotation));
        Self {
            gained: Packed::twist(law.constant * time, turning * angular_time),
            kept: Packed::twist(DVec3::splat(kept), DVec3::splat(angular_kept)),
        }
    }

    #[inline(always)]
    pub fn integrated(&self, velocity: Packed) -> Packed {
        Packed(from_fn(|part| velocity.0[part] * self.kept.0[part] + self.gained.0[part]))
    }
}

/// A stage that has a number is that one of the contacts' or the joints' [`Batching`](super::batching::Batching).
#[derive(Clone, Copy)]
pub enum Stage {
    /// Applies gravity, damping and gyroscopic torques, and warm starts with the last contact impulses. The first substep has that done already.
    Accelerate,
    /// The same where there are no contacts, and so no need to tell their impulses from the joints'.
    Fall,
    /// It comes before and after the joints. See [`JointedBodies::subtract`].
    SetAside,
    /// A pass over the joints and back again. One pass alone would make their stiffness unsymmetric, and a taut net flutter.
    JointsOut(usize),
    JointsBack(usize),
    /// The pass that pushes bodies out of overlap.
    Push(usize),
    /// The same two passes over the limbs' joints. Each follows that over the contacts.
    CloseLimbs(usize),
    RelaxLimbs(usize),
    LimitSpeeds,
    Move,
    /// The pass that takes back the speed which that has added.
    Relax(usize),
    MeasureRebounds,
    /// Holds those back, and counts what the limbs' joints have carried.
    Conclude,
}

/// The stages of every substep of a run. Other solvers can take their turns between its three phases.
#[derive(Default)]
pub struct Schedule {
    stages: Vec<Stage>,
    /// The index of [`Stage::Move`].
    moving: usize,
}

#[derive(Clone, Copy)]
pub enum Phase {
    Accelerating,
    Solving,
    Moving,
    All,
}

impl Schedule {
    /// It is given the numbers of the stages of the nets' joints, of the limbs' joints and of the contacts.
    pub fn plan(&mut self, [joints, limbs, contacts]: [usize; 3], [limits_speeds, may_rebound]: [bool; 2]) {
        let (stages, limit) = (&mut self.stages, limits_speeds.then_some(Stage::LimitSpeeds));
        stages.clear();
        stages.push(if contacts + limbs > 0 { Stage::Accelerate } else { Stage::Fall });
        if joints > 0 {
            let set_aside = (contacts + limbs > 0).then_some(Stage::SetAside);
            stages.extend(set_aside);
            stages.extend((0..joints).map(Stage::JointsOut).chain((0..joints).rev().map(Stage::JointsBack)));
            stages.extend(set_aside);
        }
        stages.extend((0..contacts).map(Stage::Push).chain((0..limbs).map(Stage::CloseLimbs)).chain(limit));
        self.moving = stages.len();
        stages.push(Stage::Move);
        stages.extend((0..contacts).map(Stage::Relax).chain((0..limbs).map(Stage::RelaxLimbs)).chain(limit));
        let may_rebound = may_rebound && contacts + limbs > 0;
        stages.extend(may_rebound.then_some(Stage::MeasureRebounds));
        stages.extend((may_rebound || limbs > 0).then_some(Stage::Conclude));
    }

    /// The stages of a `phase` of a substep.
    pub fn of(&self, phase: Phase) -> &[Stage] {
        match phase {
            Phase::Accelerating => &self.stages[..1],
            Phase::Solving => &self.stages[1..self.moving],
            Phase::Moving => &self.stages[self.moving..],
            Phase::All => &self.stages,
        }
    }
}

/// What one thread works on.
pub struct Part<'a> {
    /// Those of its bodies in the solver's lists.
    pub places: Range<usize>,
    /// For each of its bodies: its displacement since the start of the interval, and the velocity that contacts have given it in the
    /// substeps before the latest.
    pub totals: &'a mut [(Packed, Vec4)],
    pub contacts: Share<'a, ContactBatch>,
    pub joints: Share<'a, JointBatch>,
    pub limbs: Share<'a, LimbBatch>,
}

/// What all the threads share in one substep. Its lists are by place.
pub struct Substep<'a> {
    pub index: usize,
    pub rates: SubstepRates,
    pub joint_gains: Gains,
    pub free_motions: &'a [FreeMotion],
    /// The velocities, and what they would be without this substep's contact impulses.
    pub velocities: [&'a [SharedTwist]; 2],
    pub displacements: &'a [SharedTwist],
    pub coarse: &'a CoarseCorrection,
    pub pinches: &'a PinchLimits,
    pub rebounds: &'a ReboundLimits,
    pub jointed: &'a JointedBodies,
    pub limbs: &'a JointedBodies,
}

impl Substep<'_> {
    pub fn run(&self, stage: Stage, part: &mut Part) {
        let Self { velocities: lists @ [velocities, _], jointed, joint_gains: gains, .. } = *self;
        match stage {
            Stage::Accelerate | Stage::Fall => {
                dispatch!(Level::new(), simd => match stage {
                    Stage::Fall => self.fall(simd, &part.places),
                    _ => self.integrate_velocity(simd, part),
                });
                for bodies in [jointed, self.limbs].into_iter().filter(|_| self.index % SUBSTEPS == SUBSTEPS / 2) {
                    bodies.integrate_gyroscopic(&part.places, lists, SUBSTEPS as f32 * self.rates.substep);
                }
            }
            Stage::SetAside => jointed.subtract(&part.places, lists),
            Stage::JointsOut(stage) => {
                dispatch!(Level::new(), simd => for batches in part.joints.stage(stage).1.chunks_mut(4) {
                    // In two short loops, the processor can overlap one batch with the next.
                    for batch in &mut *batches {
                        batch.follow(simd, &jointed.shifts, gains[1]);
                    }
                    for batch in batches {
                        batch.solve(simd, velocities, gains[0]);
                    }
                })
            }
            Stage::JointsBack(stage) => {
                dispatch!(Level::new(), simd => for batch in part.joints.stage(stage).1.iter_mut().rev() {
                    batch.solve(simd, velocities, gains[0]);
                })
            }
            Stage::Push(stage) => dispatch!(Level::new(), simd => self.sweep(simd, part.contacts.stage(stage).1, true)),
            Stage::CloseLimbs(stage) => {
                dispatch!(Level::new(), simd => for batches in part.limbs.stage(stage).1.chunks_mut(4) {
                    for batch in batches.iter_mut().filter(|_| self.index > 0) {
                        batch.follow(simd, &self.limbs.shifts);
                    }
                    for batch in batches {
                        batch.solve(simd, velocities, self.rates.substep, true);
                    }
                })
            }
            Stage::RelaxLimbs(stage) => {
                dispatch!(Level::new(), simd => for batch in part.limbs.stage(stage).1 {
                    batch.solve(simd, velocities, self.rates.substep, false);
                })
            }
            Stage::LimitSpeeds => self.pinches.limit_speeds(&part.places, lists),
            Stage::Move => dispatch!(Level::new(), simd => self.integrate_position(simd, part)),
            Stage::Relax(stage) => {
                dispatch!(Level::new(), simd => self.sweep(simd, part.contacts.stage(stage).1, false))
            }
            Stage::MeasureRebounds => dispatch!(Level::new(), simd => self.rebounds.measure(simd, &part.places, lists)),
            Stage::Conclude => dispatch!(Level::new(), simd => self.conclude(simd, part)),
        }
    }

    #[inline(always)]
    fn conclude<S: Simd>(&self, simd: S, Part { places, contacts, limbs, .. }: &mut Part) {
        let (rebounds, is_scaling) = (self.rebounds, self.rebounds.is_scaling());
        if is_scaling {
            rebounds.scale_velocities(places, self.velocities);
            for batch in contacts.all() {
                batch.scale_impulses(from_fn(|lane| rebounds.scale(batch.dynamic_body(lane))));
            }
        }
        for batch in limbs.all() {
            let scales = is_scaling.then(|| Lanes(batch.bodies[0].map(|place| rebounds.scale(place as usize))));
            batch.end_substep(simd, scales);
            if self.rates.is_last {
                batch.measure(simd, &self.limbs.shifts);
                batch.add_stretch(simd);
            }
        }
    }

    /// The sum of the last contact impulses on each body is known, so the warm start need read no contact.
    #[inline(always)]
    fn integrate_velocity<S: Simd>(&self, simd: S, Part { places, totals, .. }: &mut Part) {
        let [velocities, free_velocities] = self.velocities.map(|list| &list[places.clone()]);
        let members = self.free_motions[places.clone()].iter().zip(places.clone()).zip(&mut **totals);
        for (((free_motion, place), (_, contact_gain)), (velocity, free_velocity)) in
            members.zip(velocities.iter().zip(free_velocities))
        {
            let (old, impulse_scale) = (velocity.get().load(simd), self.coarse.boost(place));
            let pushed = old - free_velocity.get().load(simd);
            let scaled = old * free_motion.kept.load(simd) + free_motion.gained.load(simd) + pushed * impulse_scale;
            *contact_gain += Vec4::from_slice(&pushed.to_array()) * (1.0 + impulse_scale);
            free_velocity.set(Packed::of(scaled));
            velocity.set(Packed::of(scaled + pushed));
        }
    }

    #[inline(always)]
    fn fall<S: Simd>(&self, simd: S, places: &Range<usize>) {
        for (free_motion, velocity) in self.free_motions[places.clone()].iter().zip(&self.velocities[0][places.clone()])
        {
            velocity.set(Packed::of(
                velocity.get().load(simd) * free_motion.kept.load(simd) + free_motion.gained.load(simd),
            ));
        }
    }

    #[inline(always)]
    fn integrate_position<S: Simd>(&self, simd: S, Part { places, totals, .. }: &mut Part) {
        let [velocities, displacements] = [self.velocities[0], self.displacements].map(|list| &list[places.clone()]);
        for ((total, _), (velocity, displacement)) in totals.iter_mut().zip(velocities.iter().zip(displacements)) {
            let moved = velocity.get().load(simd) * self.rates.substep;
            *total = Packed::of(total.load(simd) + moved);
            displacement.set(Packed::of(moved));
        }
        self.jointed.integrate_position(places, self.displacements);
        self.limbs.integrate_position(places, self.displacements);
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, mut batches: &mut [ContactBatch], use_bias: bool) {
        let rates = SubstepRates { is_last: self.rates.is_last && !use_bias, ..self.rates };
        while let Some((batch, later)) = batches.split_first_mut() {
            if !use_bias {
                batch.update_gaps(simd, self.displacements, rates);
            }
            batch.solve(simd, self.velocities[0], rates, use_bias, later);
            batches = later;
        }
    }
}
