//! The passes of one substep, in the stages through which all the threads go together.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec3, Vec3, Vec4};

use super::batch::{ContactBatch, SubstepRates};
use super::batching::Share;
use super::coarse::CoarseCorrection;
use super::joint_batch::{Gains, JointBatch};
use super::joints::JointedBodies;
use super::lanes::{Lanes, SharedTwist};
use super::pinch::PinchLimits;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::decay;
use crate::physics::settings::Settings;
use crate::physics::tuning::SUBSTEPS;

/// What a substep does to a body that nothing pushes.
#[derive(Clone, Copy, Default)]
pub struct FreeMotion {
    /// The velocity and the angular velocity that gravity and its applied load add.
    gained: [Vec3; 2],
    /// The fractions of them that damping and drag leave.
    kept: [f32; 2],
}

impl FreeMotion {
    /// The drag is linearised at the body's present velocity.
    pub fn of(body: &Body, settings: &Settings, substep: f64) -> Self {
        if !body.is_dynamic() {
            return Self { gained: [Vec3::ZERO; 2], kept: [1.0; 2] };
        }
        let law = body.linear_law(body.velocity(), settings);
        let ((kept, time), (angular_kept, angular_time)) =
            (decay(law.rate, substep), decay(body.def.angular_damping, substep));
        let turning = body
            .applied_torque()
            .map_or(DVec3::ZERO, |torque| body.inertia.turned_by(torque, body.motion.frame.rotation));
        Self {
            gained: [(law.constant * time).as_vec3(), (turning * angular_time).as_vec3()],
            kept: [kept as f32, angular_kept as f32],
        }
    }

    pub fn integrated(&self, velocity: Lanes) -> Lanes {
        let parts: [Vec4; 2] = bytemuck::cast(velocity.0);
        Lanes(bytemuck::cast([0, 1].map(|part| parts[part] * self.kept[part] + self.gained[part].extend(0.0))))
    }
}

/// A stage that has a number is that one of the contacts' or the joints' [`Batching`](super::batching::Batching).
#[derive(Clone, Copy)]
pub enum Stage {
    /// Applies gravity and damping, and warm starts with the last contact impulses. The first substep has that done already.
    Accelerate,
    /// A pass over the joints and back again. One pass alone would make their stiffness unsymmetric, and a taut net flutter.
    BeginJoints,
    JointsOut(usize),
    JointsBack(usize),
    EndJoints,
    /// The pass that pushes bodies out of overlap.
    Push(usize),
    LimitSpeeds,
    Move,
    /// The pass that takes back the speed which that has added.
    Relax(usize),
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
    /// It is given the numbers of the joints' stages and of the contacts'.
    pub fn plan(&mut self, joints: usize, contacts: usize, limits_speeds: bool) {
        let (stages, limit) = (&mut self.stages, limits_speeds.then_some(Stage::LimitSpeeds));
        stages.clear();
        stages.push(Stage::Accelerate);
        if joints > 0 {
            stages.push(Stage::BeginJoints);
            stages.extend((0..joints).map(Stage::JointsOut).chain((0..joints).rev().map(Stage::JointsBack)));
            stages.push(Stage::EndJoints);
        }
        stages.extend((0..contacts).map(Stage::Push).chain(limit));
        self.moving = stages.len();
        stages.push(Stage::Move);
        stages.extend((0..contacts).map(Stage::Relax).chain(limit));
    }

    /// The stages of a `phase` of the substep with this `index`.
    pub fn of(&self, phase: Phase, index: usize) -> &[Stage] {
        let first = usize::from(index == 0);
        match phase {
            Phase::Accelerating => &self.stages[first..1],
            Phase::Solving => &self.stages[1..self.moving],
            Phase::Moving => &self.stages[self.moving..],
            Phase::All => &self.stages[first..],
        }
    }
}

/// What one thread works on.
pub struct Part<'a> {
    /// Those of its bodies in the solver's lists.
    pub places: Range<usize>,
    /// For each of its bodies: its displacement since the start of the interval, and the velocity that contacts have given it in the
    /// substeps before the latest.
    pub totals: &'a mut [(Lanes, Vec4)],
    pub contacts: Share<'a, ContactBatch>,
    pub joints: Share<'a, JointBatch>,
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
    pub jointed: &'a JointedBodies,
}

impl Substep<'_> {
    pub fn run(&self, stage: Stage, part: &mut Part) {
        let Self { velocities: lists @ [velocities, _], jointed, joint_gains: gains, .. } = *self;
        match stage {
            Stage::Accelerate => self.integrate_velocity(part),
            Stage::BeginJoints => {
                if self.index % SUBSTEPS == SUBSTEPS / 2 {
                    jointed.integrate_gyroscopic(&part.places, lists, SUBSTEPS as f32 * self.rates.substep);
                }
                jointed.subtract(&part.places, lists);
            }
            Stage::JointsOut(stage) => {
                dispatch!(Level::new(), simd => for batches in part.joints.stage(stage).1.chunks_mut(8) {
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
            Stage::EndJoints => jointed.subtract(&part.places, lists),
            Stage::Push(stage) => dispatch!(Level::new(), simd => self.sweep(simd, part.contacts.stage(stage).1, true)),
            Stage::LimitSpeeds => self.pinches.limit_speeds(&part.places, lists),
            Stage::Move => self.integrate_position(part),
            Stage::Relax(stage) => {
                dispatch!(Level::new(), simd => self.sweep(simd, part.contacts.stage(stage).1, false))
            }
        }
    }

    /// The sum of the last contact impulses on each body is known, so the warm start need read no contact.
    fn integrate_velocity(&self, Part { places, totals, .. }: &mut Part) {
        let [velocities, free_velocities] = self.velocities.map(|list| &list[places.clone()]);
        let members = self.free_motions[places.clone()]
            .iter()
            .zip(places.clone().map(|place| self.coarse.boost(place)))
            .zip(&mut **totals);
        for (((free_motion, impulse_scale), (_, contact_gain)), (velocity, free_velocity)) in
            members.zip(velocities.iter().zip(free_velocities))
        {
            let (old, Lanes(last)) = (velocity.get(), free_velocity.get());
            let (Lanes(integrated), pushed): (_, [f32; 8]) =
                (free_motion.integrated(old), from_fn(|part| old.0[part] - last[part]));
            let scaled: [f32; 8] = from_fn(|part| integrated[part] + impulse_scale * pushed[part]);
            *contact_gain += Vec4::from_slice(&pushed) * (1.0 + impulse_scale);
            free_velocity.set(Lanes(scaled));
            velocity.set(Lanes(from_fn(|part| scaled[part] + pushed[part])));
        }
    }

    fn integrate_position(&self, Part { places, totals, .. }: &mut Part) {
        let [velocities, displacements] = [self.velocities[0], self.displacements].map(|list| &list[places.clone()]);
        for ((Lanes(total), _), (velocity, displacement)) in totals.iter_mut().zip(velocities.iter().zip(displacements))
        {
            let moved = velocity.get().0.map(|part| part * self.rates.substep);
            *total = from_fn(|part| total[part] + moved[part]);
            displacement.set(Lanes(moved));
        }
        self.jointed.integrate_position(places, self.displacements);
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
