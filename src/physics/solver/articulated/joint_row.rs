//! A limit, a drive or the dry friction of one joint of each tree of a batch. The laws are those of the direct solver's rows.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;

use super::joint::{CONE, TWIST, TreeJoint};
use super::link::Link;
use super::node::Node;
use super::row::Row;
use super::spatial::Spatial;
use super::stage::{Goal, Stage};
use crate::physics::constraints::joint::{Joint, slot};
use crate::physics::constraints::joint_def::{DriveLaw, Freedom, JointDef, Spring, Stop};
use crate::physics::solver::pack::{Pack, Vectors, each, each_lane};
use crate::physics::tuning::{
    JOINT_RIGIDITY, LARGEST_ERROR_SIZE, LIMIT_REACHED, MIN_ARTICULATED_INVERSE_MASS, NEARLY_ALL, RESTING_SPEED,
    RESTITUTION_THRESHOLD,
};

/// What one lane's joint asks of the row.
#[derive(Clone, Copy, Default)]
struct Setting {
    /// The coordinate at which the row's value is zero.
    origin: f64,
    is_rigid: bool,
    spring: Spring,
    per_mass: bool,
    /// A spring drive's target velocity, or the most speed of a servo.
    speed: f64,
    most_force: f64,
    bounciness: f64,
}

impl Setting {
    /// `stall_force` bounds a servo that has no bound of its own.
    #[inline]
    fn of(def: &JointDef, slot: usize, stall_force: f64) -> Self {
        let limit = |origin: f64, Stop { spring, bounciness }: Stop| Self {
            origin,
            is_rigid: !spring.acts(),
            spring,
            bounciness,
            ..Self::default()
        };
        let axis = &def.axes[slot % 6];
        match (slot, axis.freedom, axis.drive) {
            (slot::CONE, ..) => limit(0.0, def.cone.1),
            (slot::LOW..slot::HIGH, Freedom::Limited { low, stop, .. }, _) => limit(low, stop),
            (slot::HIGH..slot::DRIVE, Freedom::Limited { high, stop, .. }, _) => limit(high, stop),
            _ if (slot::FRICTION..slot::BALL).contains(&slot) => {
                Self { is_rigid: true, most_force: axis.friction, ..Self::default() }
            }
            (_, _, Some(drive)) => match drive.law {
                DriveLaw::Spring { spring, target_velocity: speed, per_mass } => Self {
                    origin: drive.target,
                    spring,
                    per_mass,
                    speed,
                    most_force: drive.max_force,
                    ..Self::default()
                },
                DriveLaw::Servo { max_speed } => Self {
                    origin: axis.reachable(drive.target),
                    is_rigid: true,
                    speed: max_speed,
                    most_force: if drive.max_force.is_finite() { drive.max_force } else { stall_force },
                    ..Self::default()
                },
            },
            _ => Self::default(),
        }
    }
}

pub struct JointRow<P: Pack> {
    /// Its name in the joint's warm start.
    pub slot: usize,
    coordinate: usize,
    /// Whether it is a drive or friction, which is a servo that stands still, rather than a limit.
    is_two_sided: bool,
    /// Whether any lane has a spring.
    has_springs: bool,
    /// Whether its value is an angle that is taken the short way round.
    wraps: bool,
    /// Its value is (coordinate − origin)·sign: a limit's gap, or how far a drive is past its target.
    sign: P,
    origin: P,
    /// That value and its gradient, at the start of the stage.
    value: P,
    pub gradient: Vectors<P>,
    /// 1/m for a row of translation, and 1 for one of rotation.
    pub scale: P,
    /// The factor on its error, which is above 1 for a large link and for one that may carry far more than itself.
    strictness: P,
    curvature: P,
    curvature_fraction: P,
    row: Row<P>,
    /// N or N·m, in the last stage. `impulse` is the sum over the interval.
    pub force: P,
    pub impulse: P,
    is_rigid: P::Mask,
    stiffness: P,
    damping: P,
    per_mass: P::Mask,
    speed: P,
    most_force: P,
    /// The lanes in which it is a limit that bounces, and those of them in which it closes fast enough for that.
    is_bouncy: P::Mask,
    is_struck: P::Mask,
    /// The inverse of the effective mass against which its spring is integrated.
    sprung_inverse_mass: P,
    /// The effective mass that a drive moves through the whole tree.
    pub driven_mass: P,
}

impl<P: Pack> JointRow<P> {
    /// `joint` must have begun a stage. `pair` has the link's parent and the link.
    #[inline(always)]
    pub fn new<const N: usize>(
        slot: usize,
        joints: [&Joint; N],
        joint: &TreeJoint<P>,
        pair: [&Link<P>; 2],
        stall_forces: [f64; N],
    ) -> Self {
        let simd = joint.inverse_size.token();
        let (zero, one) = (P::splat(simd, 0.0), P::splat(simd, 1.0));
        let settings = each_lane::<_, N>(|lane| Setting::of(&joints[lane].def, slot, stall_forces[lane]));
        let coordinate = if slot == slot::CONE { CONE } else { joint.pattern.cycled_axis(slot % 6) };
        let (gradient, arms, mut inverse_mass) = (joint.gradients[coordinate], joint.pivot_arms(), zero);
        for side in 0..2 {
            inverse_mass += match coordinate {
                0..3 => pair[side].inverse_mass_along(Spatial::at(arms[side], gradient)),
                _ => gradient.dot(pair[side].inverse_inertia.times(gradient)),
            };
        }
        let burden = pair[0].burden.max(pair[1].burden);
        let is_two_sided = (slot::DRIVE..slot::BALL).contains(&slot);
        Self {
            slot,
            coordinate,
            is_two_sided,
            has_springs: settings.iter().any(|setting| !setting.is_rigid),
            wraps: is_two_sided && coordinate == TWIST && !joint.pattern.counts_turns(),
            sign: if (slot::HIGH..slot::DRIVE).contains(&slot) { -one } else { one },
            origin: P::of(simd, each(settings, |setting| setting.origin)),
            value: zero,
            gradient,
            scale: if coordinate < 3 { joint.inverse_size } else { one },
            strictness: burden.sqrt()
                * if coordinate < 3 {
                    (one / (joint.inverse_size * LARGEST_ERROR_SIZE)).max(1.0)
                } else {
                    pair[1].reach
                },
            curvature: zero,
            curvature_fraction: one,
            row: Row::unilateral(inverse_mass, burden),
            force: P::of(simd, each(joints, |joint| joint.warm_start.forces[slot])),
            impulse: zero,
            is_rigid: P::mask(simd, each(settings, |setting| setting.is_rigid)),
            stiffness: P::of(simd, each(settings, |setting| setting.spring.stiffness)),
            damping: P::of(simd, each(settings, |setting| setting.spring.damping)),
            per_mass: P::mask(simd, each(settings, |setting| setting.per_mass)),
            speed: P::of(simd, each(settings, |setting| setting.speed)),
            most_force: P::of(simd, each(settings, |setting| setting.most_force)),
            is_bouncy: P::mask(simd, each(settings, |setting| setting.is_rigid && setting.bounciness > 0.0)),
            is_struck: P::Mask::splat(simd, false),
            sprung_inverse_mass: inverse_mass,
            driven_mass: zero,
        }
    }

    #[inline(always)]
    pub fn is_drive(&self) -> bool {
        (slot::DRIVE..slot::FRICTION).contains(&self.slot)
    }

    /// The lanes in which it may store energy.
    #[inline(always)]
    pub fn is_sprung(&self) -> P::Mask {
        self.stiffness.simd_gt(0.0)
    }

    #[inline(always)]
    pub fn is_angular(&self) -> bool {
        self.coordinate >= 3
    }

    #[inline(always)]
    fn value_in(&self, joint: &TreeJoint<P>) -> P {
        (joint.coordinates[self.coordinate] - self.origin) * self.sign
    }

    #[inline(always)]
    fn stretch(&self, value: P) -> P {
        if self.wraps { (value * (1.0 / TAU)).round_ties_even().mul_add(-TAU, value) } else { value }
    }

    /// Tells a drive its inverse effective mass through the whole tree. A spring is scaled by that, and a servo plans its
    /// speed for the `duration`, as in the direct solver.
    #[inline(always)]
    pub fn set_driven_mass(&mut self, inverse_mass: P, joint: &TreeJoint<P>, duration: P) {
        let (own, one) = (self.row.inverse_mass, P::splat(duration.token(), 1.0));
        let inverse_mass = inverse_mass.max(own * MIN_ARTICULATED_INVERSE_MASS);
        self.driven_mass = one / inverse_mass;
        self.sprung_inverse_mass = self.stiffness.simd_gt(0.0).select(inverse_mass.min(own), own);
        let scale = self.per_mass.select(self.driven_mass, one);
        (self.stiffness, self.damping) = (self.stiffness * scale, self.damping * scale);
        let distance = -self.stretch(self.value_in(joint));
        let stoppable = (self.most_force * distance.abs() * inverse_mass).sqrt();
        let planned = (distance.abs() / duration).min(self.speed).min(stoppable).copysign(distance);
        self.speed = self.is_rigid.select(planned, self.speed);
    }

    /// How far (m or rad) a hard limit is overrun.
    #[inline(always)]
    pub fn overrun(&self, joint: &TreeJoint<P>) -> P {
        let zero = P::splat(self.sign.token(), 0.0);
        if self.is_two_sided { zero } else { self.is_rigid.select(-self.value_in(joint), zero) }
    }

    /// `relative` is the link's velocity against its parent before the stage.
    #[inline(always)]
    pub fn begin(&mut self, stage: &Stage<P>, joint: &TreeJoint<P>, relative: &Spatial<P>) {
        let (zero, never) = (P::splat(self.sign.token(), 0.0), P::Mask::splat(self.sign.token(), false));
        (self.value, self.gradient) = (self.value_in(joint), joint.gradients[self.coordinate] * self.sign);
        if stage.goal != Goal::Motion {
            self.curvature = zero;
        }
        if stage.goal == Goal::Correction {
            return self.begin_correction(stage);
        }
        let (last_rate, guess) = (self.gradient.dot(relative.part(self.is_angular())), self.force * stage.velocity_dt);
        let (mut is_due, is_open) = (never, self.value.simd_gt(LIMIT_REACHED));
        self.row.bias = guess;
        if self.is_two_sided {
            self.row.high = self.most_force * stage.velocity_dt;
            (self.row.low, self.row.target) = (-self.row.high, self.is_rigid.select(self.speed, zero));
        } else {
            self.row.target = (self.is_rigid & is_open).select(-self.value * stage.rate, zero);
            self.is_struck = self.is_bouncy & self.force.simd_eq(0.0) & last_rate.simd_lt(-RESTITUTION_THRESHOLD);
            is_due = self.is_rigid & (last_rate + RESTING_SPEED).simd_lt(self.row.target);
        }
        if self.has_springs {
            let damping = if self.is_two_sided { self.damping } else { is_open.select(zero, self.damping) };
            self.spring(stage, damping, last_rate);
        }
        self.row.start(guess, is_due, self.curvature, stage.rigidity);
    }

    /// See the direct solver's `Row::spring`.
    #[inline(always)]
    fn spring(&mut self, stage: &Stage<P>, damping: P, last_rate: P) {
        let (one, h) = (P::splat(damping.token(), 1.0), stage.position_dt);
        let (stiff, damped) =
            (self.stiffness * self.sprung_inverse_mass * h * h, damping * self.sprung_inverse_mass * h);
        let (theta, lag) = (stiff / (one + stiff), P::splat(one.token(), 0.5) / (one + damped));
        let implicit = (self.stiffness * theta * h).plus(damping, one - lag).max(f64::MIN_POSITIVE);
        let time = stage.velocity_dt.min(P::splat(one.token(), JOINT_RIGIDITY) / (self.row.inverse_mass * implicit));
        let force = (self.stiffness * self.stretch(self.value)).plus(damping, lag * last_rate - self.speed);
        self.row.set_weight(self.is_rigid.select(self.row.weight, time * implicit));
        (self.row.is_rigid, self.row.bias) = (self.is_rigid, self.is_rigid.select(self.row.bias, -time * force));
        self.curvature_fraction = self.is_rigid.select(one, one - damping * lag / implicit);
    }

    /// Only hard limits act, and servos that hold their load. It is the interval's last use of the row.
    #[inline(always)]
    fn begin_correction(&mut self, stage: &Stage<P>) {
        let (zero, unbounded) = (P::splat(self.sign.token(), 0.0), P::splat(self.sign.token(), f64::INFINITY));
        let (mut acts, mut is_due) = (self.is_rigid, self.value.simd_lt(0.0) | self.force.simd_gt(0.0));
        (self.row.bias, self.row.target) = (zero, -self.value);
        if self.is_two_sided {
            acts &= self.force.abs().simd_lt(if self.is_drive() { self.most_force * NEARLY_ALL } else { zero });
            (self.row.low, self.row.target, is_due) = (acts.select(-unbounded, zero), zero, acts);
        }
        self.row.high = acts.select(unbounded, zero);
        self.row.start(zero, is_due & acts, zero, stage.rigidity);
    }

    /// Adds its present piece to the node's drive and weights.
    #[inline(always)]
    pub fn add_to(&self, node: &mut Node<P>) {
        let (piece, gradient, is_angular) = (self.row.piece, self.gradient, self.is_angular());
        if (piece.slope.simd_eq(0.0) & piece.constant.simd_eq(0.0)).all_true() {
            return;
        }
        let impulse = piece.constant.minus(piece.slope, gradient.dot(node.bias.part(is_angular)));
        *node.drive.part_mut(is_angular) = node.drive.part(is_angular).plus(gradient, impulse);
        let weights = &mut node.weights[usize::from(is_angular)];
        *weights = weights.plus_outer(gradient * piece.slope, gradient);
    }

    /// Returns its error (1/s), once the joint has been measured where the solve leads.
    #[inline(always)]
    pub fn judge(&mut self, stage: &Stage<P>, joint: &TreeJoint<P>, node: &Node<P>) -> P {
        let rate = self.gradient.dot(node.relative.part(self.is_angular()));
        if stage.moves() {
            self.curvature = ((self.value_in(joint) - self.value) * stage.rate - rate) * self.curvature_fraction;
        }
        self.row.judge(rate, self.curvature).1 * (self.scale * self.strictness)
    }

    #[inline(always)]
    pub fn advance(&mut self, stage: &Stage<P>, open: P::Mask) {
        self.row.advance(open, self.curvature, stage.rigidity);
    }

    /// Returns the lanes in which a limit should have bounced, which is left to the direct solver.
    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<P>) -> P::Mask {
        self.force = self.row.impulse.max(self.row.low).min(self.row.high) * stage.force_rate();
        self.impulse += self.row.impulse;
        self.is_struck & self.force.simd_gt(0.0)
    }
}
