//! The friction of one ground contact of each tree: sliding at the centre of pressure, twisting about the normal, and
//! rolling across it.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::disc::Disc;
use super::link::Link;
use super::node::Node;
use super::row::Row;
use super::spatial::Spatial;
use super::stage::{Goal, Stage};
use super::surface::Surface;
use crate::physics::solver::pack::{Pack, Vectors, each};
use crate::physics::solver::wide::Vector;
use crate::physics::tuning::{FRICTION_ERROR_TIME, FRICTION_SOFTENING};

/// The sum of the points' impulses (N·s), and that of their impulses times their levers (N·m·s).
pub type Pressure<P> = [P; 2];

/// The coefficients of sliding friction, and those (m) of rolling and of spinning friction.
pub type Coefficients<P> = [P; 3];

pub struct Friction<P: Pack> {
    center: Surface<P>,
    normal: Vectors<P>,
    coefficients: Coefficients<P>,
    /// Whether any lane has spinning friction, or the two points that it otherwise takes to resist twisting.
    twists: bool,
    /// m/s: a belt's speed along the two tangents.
    carried: [P; 2],
    sliding: Disc<P>,
    twist: Row<P>,
    /// N·m, in the last stage.
    twisting: P,
    /// Set if any lane has rolling friction.
    rolling: Option<Disc<P>>,
}

impl<P: Pack> Friction<P> {
    /// `last` has the force and the torque on the link in the last interval, and `carried` is a belt's velocity.
    #[inline(always)]
    pub fn new<const N: usize>(
        link: &Link<P>,
        (center, normals): (Surface<P>, [DVec3; N]),
        (last, carried): (Spatial<P>, Vectors<P>),
        coefficients: Coefficients<P>,
        has_lever: bool,
    ) -> Self {
        let simd = link.mass.token();
        let (normal, along) =
            (P::vectors(simd, normals), P::vectors(simd, each(normals, DVec3::any_orthonormal_vector)));
        let (across, none, rolls) = (normal.cross(along), Vector::<P>::zero(simd), coefficients[1].simd_gt(0.0));
        let tangents = [Spatial::at(center.arm(), along), Spatial::at(center.arm(), across)];
        let mut rolling = None;
        if rolls.any_true() {
            let (axes, torque) = (
                [along, across].map(|angular| Spatial { linear: none, angular }),
                last.angular.where_else(rolls, none),
            );
            rolling = Some(Disc::new(link, axes, [torque.dot(along), torque.dot(across)]));
        }
        let carried = [carried.dot(along), carried.dot(across)];
        let mut sliding = Disc::new(link, tangents, [last.linear.dot(along), last.linear.dot(across)]);
        sliding.offsets = [-carried[0], -carried[1]];
        Self {
            center,
            normal,
            coefficients,
            twists: has_lever || coefficients[2].simd_gt(0.0).any_true(),
            carried,
            sliding,
            twist: Row::unilateral(normal.dot(link.inverse_inertia.times(normal)), link.burden * FRICTION_SOFTENING),
            twisting: last.angular.dot(normal),
            rolling,
        }
    }

    /// Gives twisting the bound that follows from the `pressure`, and returns that.
    #[inline(always)]
    fn bound_twisting(&mut self, [pressure, leverage]: Pressure<P>) -> P {
        let bound = (self.coefficients[0] * leverage).plus(self.coefficients[2], pressure);
        (self.twist.low, self.twist.high) = (-bound, bound);
        bound
    }

    #[inline(always)]
    pub fn begin(&mut self, stage: &Stage<P>, link: &Link<P>, pressure: Pressure<P>) {
        let (zero, never) = (P::splat(link.mass.token(), 0.0), P::Mask::splat(link.mass.token(), false));
        self.center.begin(link, self.normal);
        let (arm, moving) = (link.arm + self.center.arm(), link.velocity.motion_at(self.center.arm()).linear);
        let mut slip = [zero; 2];
        for (axis, slip) in slip.iter_mut().enumerate() {
            let tangent = self.sliding.jacobians[axis].linear;
            (self.sliding.jacobians[axis], *slip) =
                (Spatial::at(arm, tangent), moving.dot(tangent) - self.carried[axis]);
        }
        if stage.goal != Goal::Motion {
            self.sliding.offsets = [-self.carried[0], -self.carried[1]];
        }
        self.sliding.begin(stage, slip, self.coefficients[0] * pressure[0]);
        if self.twists {
            self.bound_twisting(pressure);
            self.twist.bias = self.twisting * stage.velocity_dt;
            self.twist.start(self.twist.bias, never, zero, stage.rigidity);
        }
        if let Some(rolling) = &mut self.rolling {
            let spin = [rolling.jacobians[0].dot(link.velocity), rolling.jacobians[1].dot(link.velocity)];
            rolling.begin(stage, spin, self.coefficients[1] * pressure[0]);
        }
    }

    /// Adds its present pieces to the node's momentum and inertia.
    #[inline(always)]
    pub fn add_to(&self, node: &mut Node<P>) {
        self.sliding.add_to(node);
        if self.twists {
            node.momentum.angular = node.momentum.angular.plus(self.normal, self.twist.piece.constant);
            node.inertia.angular = node.inertia.angular.plus_outer(self.normal * self.twist.piece.slope, self.normal);
        }
        if let Some(rolling) = &self.rolling {
            rolling.add_to(node);
        }
    }

    /// Moves the centre of pressure with the link in the `tracked` lanes. Its curved path adds to the slip.
    #[inline(always)]
    pub fn follow(&mut self, stage: &Stage<P>, link: &Link<P>, tracked: P::Mask) {
        let bend = self.center.follow(stage, link, self.normal, tracked).1;
        for axis in 0..2 {
            self.sliding.offsets[axis] = bend.dot(self.sliding.jacobians[axis].linear) - self.carried[axis];
        }
    }

    /// Returns its error (1/s). `scale` (1/m) makes a speed relative to the contact's size.
    #[inline(always)]
    pub fn judge(&mut self, node: &Node<P>, pressure: Pressure<P>, scale: P) -> P {
        let mut error = self.sliding.judge(node, self.coefficients[0] * pressure[0], scale);
        if self.twists {
            let bound = self.bound_twisting(pressure);
            let missed = self.twist.judge(self.normal.dot(node.velocity.angular), P::splat(scale.token(), 0.0)).1;
            error = error.max(missed / (bound * self.twist.inverse_mass).mul_add(FRICTION_ERROR_TIME, 1.0));
        }
        if let Some(rolling) = &mut self.rolling {
            error = error.max(rolling.judge(node, self.coefficients[1] * pressure[0], P::splat(scale.token(), 1.0)));
        }
        error
    }

    /// Moves on to the next pieces in the `open` lanes.
    #[inline(always)]
    pub fn advance(&mut self, stage: &Stage<P>, open: P::Mask) {
        self.sliding.advance(stage, open);
        if self.twists {
            self.twist.advance(open, P::splat(self.twisting.token(), 0.0), stage.rigidity);
        }
        if let Some(rolling) = &mut self.rolling {
            rolling.advance(stage, open);
        }
    }

    /// Returns the force of sliding on the link.
    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<P>) -> Vectors<P> {
        self.sliding.accept(stage);
        self.twisting = self.twist.impulse * stage.force_rate();
        if let Some(rolling) = &mut self.rolling {
            rolling.accept(stage);
        }
        let Disc { jacobians: [first, second], solved, .. } = self.sliding;
        (first.linear * solved[0]).plus(second.linear, solved[1])
    }

    /// One lane's force and torque on the link in the last stage.
    #[inline(always)]
    pub fn load(&self, lane: usize) -> [DVec3; 2] {
        let sum = |disc: &Disc<P>, part: usize| -> DVec3 {
            (0..2).map(|axis| disc.jacobians[axis].lane(lane)[part] * disc.solved[axis][lane]).sum()
        };
        let rolling = self.rolling.as_ref().map_or(DVec3::ZERO, |rolling| sum(rolling, 1));
        [sum(&self.sliding, 0), self.normal.lane(lane) * self.twisting[lane] + rolling]
    }
}
