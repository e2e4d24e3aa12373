//! One joint of each tree of a batch: its coordinates, its locks, and the load that it carries.
//!
//! The coordinates are those of `JointFrame`, but numbered so that the twist is always about the first axis. A seventh
//! is the gap to the cone that limits the swing.

use std::f64::consts::TAU;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::link::Link;
use super::node::{Mode, Node};
use super::spatial::Spatial;
use super::stage::{Goal, Stage};
use crate::physics::constraints::joint::Joint;
use crate::physics::constraints::joint_pattern::JointPattern;
use crate::physics::solver::pack::{Pack, Vectors, atan2, each};
use crate::physics::solver::wide::{Matrix, Quaternion, Vector};
use crate::physics::tuning::WIDEST_SWING;

pub const TWIST: usize = 3;
pub const CONE: usize = 6;

/// The swing of B against A, which is by `angle` about the unit vector (0, `axis`) in the joint's frame.
#[derive(Clone, Copy)]
struct Swing<P: Pack> {
    axis: [P; 2],
    angle: P,
    /// Of half the angle.
    sine: P,
    cosine: P,
    /// The unit normal of the cone.
    outward: [P; 2],
}

/// In each array of two, the first entry is for the body A and the second for B.
pub struct TreeJoint<P: Pack> {
    /// The indices of the link that hangs by it, and of its two bodies' links.
    pub link: usize,
    sides: [usize; 2],
    pub pattern: JointPattern,
    /// A bit for each coordinate that is locked, and for each that has rows.
    locked: u8,
    watched: u8,
    pub rows: Range<usize>,
    /// 1 if the link that hangs by it is B, and otherwise −1.
    sign: P,
    /// The anchors from the centres of mass, in local axes and in the world's. `offset` runs from A's anchor to B's.
    local_arms: [Vectors<P>; 2],
    arms: [Vectors<P>; 2],
    offset: Vectors<P>,
    /// 1/m. It makes a gap or a speed relative to the link's size.
    pub inverse_size: P,
    /// The impulse that it has put on B so far, about B's anchor.
    pub impulse: Spatial<P>,
    /// The force and the torque that it put on the link in the last two stages.
    loads: [Spatial<P>; 2],
    /// The greatest squares that the two parts of that impulse have reached, if it can break.
    pub peaks: [P; 2],
    /// The greatest squares of its force and of its torque in any stage.
    pub squared_peak_load: [P; 2],
    local_bases: [Quaternion<P>; 2],
    axes: Matrix<P>,
    pub coordinates: [P; 7],
    /// At the start of the stage: how fast each coordinate grows with the link's motion against its parent.
    pub gradients: [Vectors<P>; 7],
    swing: Swing<P>,
    cone: [P; 2],
}

impl<P: Pack> TreeJoint<P> {
    /// Joins the link with the index `link` to its `parent`.
    #[inline(always)]
    pub fn new<const N: usize>(
        joints: [&Joint; N],
        [parent, link]: [usize; 2],
        is_second: bool,
        links: &[Link<P>],
    ) -> Self {
        let (own, pattern) = (&links[link], joints[0].pattern);
        let simd = own.mass.token();
        let (zero, one, none) = (P::splat(simd, 0.0), P::splat(simd, 1.0), Vector::<P>::zero(simd));
        let sides = if is_second { [parent, link] } else { [link, parent] };
        let local_arms = [
            P::vectors(simd, each(joints, |joint| joint.anchors()[0])) - links[sides[0]].local_center,
            P::vectors(simd, each(joints, |joint| joint.anchors()[1])) - links[sides[1]].local_center,
        ];
        let cycle = P::quaternions(simd, [pattern.cycle(); N]);
        let bases = [0, 1].map(|side| each(joints, |joint| joint.bases()[side]));
        let (hung, spread) = (local_arms[usize::from(is_second)], own.moments.0 + own.moments.1 + own.moments.2);
        let mut coordinates = [zero; 7];
        if pattern.counts_turns() {
            coordinates[TWIST] = P::of(simd, each(joints, |joint| joint.twist));
        }
        let half_angle =
            |axis: usize| each(joints, |joint| if pattern.has_cone { joint.def.cone.0[axis] } else { 1.0 });
        Self {
            link,
            sides,
            pattern,
            locked: pattern.cycled(pattern.locked),
            watched: pattern.cycled(pattern.limited | pattern.driven | pattern.rubbing)
                | u8::from(pattern.has_cone) << CONE,
            rows: 0..0,
            sign: if is_second { one } else { -one },
            local_arms,
            arms: local_arms,
            offset: none,
            inverse_size: one / hung.dot(hung).plus(spread, own.inverse_mass).min(one).sqrt(),
            impulse: Spatial::<P>::zero(simd),
            loads: [Spatial::<P>::zero(simd); 2],
            peaks: [zero; 2],
            squared_peak_load: [zero; 2],
            local_bases: [P::quaternions(simd, bases[0]).times(cycle), P::quaternions(simd, bases[1]).times(cycle)],
            axes: Matrix(none, none, none),
            coordinates,
            gradients: [none; 7],
            swing: Swing { axis: [one, zero], angle: zero, sine: zero, cosine: one, outward: [one, zero] },
            cone: [one / P::of(simd, half_angle(0)), one / P::of(simd, half_angle(1))],
        }
    }

    /// Whether its anchors are held together. Their offset is then closed in world axes, which converges sooner.
    #[inline(always)]
    fn is_pinned(&self) -> bool {
        self.locked & 7 == 7
    }

    #[inline(always)]
    fn is_hinged(&self) -> bool {
        self.locked >> 4 == 3
    }

    /// Whether any angle is locked or has a row.
    #[inline(always)]
    fn has_angles(&self) -> bool {
        (self.locked | self.watched) >> 3 != 0
    }

    /// Finds its coordinates at the links' latest poses, and returns the square of its locks' gap over its size.
    /// A twist that nothing acts on is left as it is, unless it `is_wanted`.
    #[inline(always)]
    pub fn measure(&mut self, links: &[Link<P>], is_wanted: bool) -> P {
        let (a, b, zero) = (&links[self.sides[0]], &links[self.sides[1]], P::splat(self.sign.token(), 0.0));
        self.arms = [a.basis.times(self.local_arms[0]), b.basis.times(self.local_arms[1])];
        self.offset = (b.position - a.position) + (self.arms[1] - self.arms[0]);
        let mut gap = self.offset.dot(self.offset);
        if self.is_pinned() && !self.has_angles() {
            return gap * (self.inverse_size * self.inverse_size);
        }
        let basis = a.rotation.times(self.local_bases[0]);
        self.axes = basis.matrix(P::splat(zero.token(), 1.0));
        if !self.is_pinned() {
            let Vector(x, y, z) = self.axes.project(self.offset);
            (self.coordinates[0], self.coordinates[1], self.coordinates[2]) = (x, y, z);
            gap = self.squared_locks(0..3);
        }
        gap *= self.inverse_size * self.inverse_size;
        if !self.has_angles() {
            return gap;
        }
        let Quaternion(Vector(x, y, z), w) = basis.conjugate().times(b.rotation.times(self.local_bases[1]));
        if is_wanted || (self.locked | self.watched) >> TWIST & 1 == 1 {
            let twist = atan2(x, w) * 2.0;
            self.coordinates[TWIST] =
                ((self.coordinates[TWIST] - twist) * (1.0 / TAU)).round_ties_even().mul_add(TAU, twist);
        }
        let (across, squared_sine) = ([(y * w).minus(z, x), (z * w).plus(y, x)], (y * y).plus(z, z));
        if self.is_hinged() {
            (self.coordinates[4], self.coordinates[5]) = (across[0] * 2.0, across[1] * 2.0);
            return squared_sine.mul_add(4.0, gap + self.squared_locks(TWIST..4));
        }
        self.measure_swing(across, squared_sine.sqrt(), (x * x).plus(w, w).sqrt());
        gap + self.squared_locks(TWIST..6)
    }

    #[inline(always)]
    fn squared_locks(&self, coordinates: Range<usize>) -> P {
        let mut sum = P::splat(self.sign.token(), 0.0);
        for index in coordinates {
            if self.locked >> index & 1 == 1 {
                sum = sum.plus(self.coordinates[index], self.coordinates[index]);
            }
        }
        sum
    }

    /// `across` is the swing's axis times the `sine` and the `cosine` of half its angle.
    #[inline(always)]
    fn measure_swing(&mut self, across: [P; 2], sine: P, cosine: P) {
        let (zero, one) = (P::splat(sine.token(), 0.0), P::splat(sine.token(), 1.0));
        let (angle, has_axis, scale) =
            (atan2(sine, cosine) * 2.0, (sine * cosine).simd_gt(1e-14), one / (sine * cosine));
        let axis = [has_axis.select(across[0] * scale, one), has_axis.select(across[1] * scale, zero)];
        (self.coordinates[4], self.coordinates[5]) = (axis[0] * angle, axis[1] * angle);
        self.swing = Swing { axis, angle, sine, cosine, outward: axis };
        if self.pattern.has_cone {
            // See `JointDef::cone_gap`.
            let (y, z) = (axis[0] * self.cone[0], axis[1] * self.cone[1]);
            let (normal, reach) = ([y * self.cone[0], z * self.cone[1]], (y * y).plus(z, z).sqrt());
            let scale = one / (normal[0] * normal[0]).plus(normal[1], normal[1]).sqrt();
            self.swing.outward = [normal[0] * scale, normal[1] * scale];
            self.coordinates[CONE] = one.minus(angle, reach) * reach * scale;
        }
    }

    /// See `JointFrame::gradients`.
    #[inline(always)]
    fn find_gradients(&mut self) {
        let (x, y, z) = (self.axes.0 * self.sign, self.axes.1 * self.sign, self.axes.2 * self.sign);
        let gradients = &mut self.gradients;
        if self.locked & 7 != 7 {
            (gradients[0], gradients[1], gradients[2]) = (x, y, z);
        }
        if self.locked >> 4 == 3 {
            (gradients[3], gradients[4], gradients[5]) = (x, y, z);
        } else if (self.locked | self.watched) >> 3 != 0 {
            let Swing { axis, angle, sine, cosine, outward } = self.swing;
            let cosine = cosine.max((WIDEST_SWING / 2.0).cos());
            let (u, p) = ((y * axis[0]).plus(z, axis[1]), (z * axis[0]).plus(y, -axis[1]));
            let ratio = angle * (cosine * cosine).minus(sine, sine) / (sine * cosine * 2.0);
            let sideways = (p * angle.simd_lt(1e-6).select(P::splat(sine.token(), 1.0), ratio)).plus(x, angle);
            gradients[3] = x.plus(p, -sine / cosine);
            (gradients[4], gradients[5]) =
                ((u * axis[0]).plus(sideways, -axis[1]), (u * axis[1]).plus(sideways, axis[0]));
            gradients[CONE] = (gradients[4] * -outward[0]).plus(gradients[5], -outward[1]);
        }
    }

    /// From the centres of mass of the link's parent and of the link to its pivot, which is B's anchor.
    #[inline(always)]
    pub fn pivot_arms(&self) -> [Vectors<P>; 2] {
        let arms = [self.arms[0] + self.offset, self.arms[1]];
        if self.sides[1] == self.link { arms } else { [arms[1], arms[0]] }
    }

    /// Puts the link's pivot where it was last measured. Its parent's must have been placed.
    #[inline(always)]
    pub fn place_pivot(&self, links: &mut [Link<P>], node: &mut Node<P>) {
        let [above, below] = self.pivot_arms();
        (links[self.link].arm, node.offset) =
            (Vector::<P>::zero(self.sign.token()) - below, above + links[node.parent].arm);
    }

    /// Begins a stage at the pose that was last measured: sets the node's modes, and guesses its bias. Returns the link's
    /// velocity against its parent.
    #[inline(always)]
    pub fn begin(
        &mut self,
        stage: &Stage<P>,
        links: &[Link<P>],
        node: &mut Node<P>,
        modes: &mut [Mode<P>],
    ) -> Spatial<P> {
        if !self.is_pinned() || self.has_angles() {
            self.find_gradients();
        }
        let mut next = node.first_mode;
        for index in 0..6 {
            let angular_locks = self.locked >> 3;
            if self.locked >> index & 1 == 1 {
                continue;
            } else if index < 3 || self.is_hinged() {
                modes[next].axis = self.gradients[index];
            } else if angular_locks != 0 {
                modes[next].axis =
                    self.gradients[index].cross(self.gradients[3 + angular_locks.trailing_zeros() as usize]);
            }
            next += 1;
        }
        let ([above, below], parent, own) = (self.pivot_arms(), &links[node.parent], &links[self.link]);
        node.bias = Spatial::<P>::zero(self.sign.token());
        if stage.goal == Goal::Motion {
            // The second-order terms of the two bodies' paths.
            let (carrying, spin, half) =
                (parent.expected_spin(stage), own.expected_spin(stage), stage.position_dt * 0.5);
            node.bias.linear = (carrying.cross(carrying.cross(above)) - spin.cross(spin.cross(below))) * half;
            if self.is_hinged() {
                node.bias.angular = carrying.cross(spin) * half;
            }
        }
        if stage.moves() {
            node.bias = self.closing(node.bias, stage);
        }
        own.velocity.motion_at(below) - parent.velocity.motion_at(above)
    }

    /// `bias`, with what closes the gaps of its locks within a stage.
    #[inline(always)]
    fn closing(&self, mut bias: Spatial<P>, stage: &Stage<P>) -> Spatial<P> {
        if self.is_pinned() {
            bias.linear = bias.linear.plus(self.offset, -self.sign * stage.rate);
        }
        let mut locked = if self.is_pinned() { self.locked & !7 } else { self.locked };
        while locked != 0 {
            let index = locked.trailing_zeros() as usize;
            let (gradient, mut speed) = (self.gradients[index], -self.coordinates[index] * stage.rate);
            if index < 3 {
                bias.linear = bias.linear.plus(gradient, speed);
            } else {
                if !self.is_hinged() {
                    speed /= gradient.dot(gradient);
                }
                bias.angular = bias.angular.plus(gradient, speed);
            }
            locked &= locked - 1;
        }
        bias
    }

    /// Corrects the node's bias in the `open` lanes, by the gaps that the last solve would leave.
    #[inline(always)]
    pub fn advance(&self, stage: &Stage<P>, open: P::Mask, node: &mut Node<P>) {
        let Spatial { linear, angular } = self.closing(node.bias, stage);
        node.bias.linear.replace(open, linear);
        node.bias.angular.replace(open, angular);
    }

    /// Counts the solved impulse.
    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<P>, node: &Node<P>) {
        let impulse = node.joint_impulse();
        (self.impulse, self.loads) =
            (self.impulse.plus(impulse, self.sign), [self.loads[1], impulse * stage.force_rate()]);
        let (Spatial { linear, angular }, [force, torque]) = (self.loads[1], self.squared_peak_load);
        self.squared_peak_load = [force.max(linear.dot(linear)), torque.max(angular.dot(angular))];
        if self.pattern.is_breakable {
            let Spatial { linear, angular } = self.impulse;
            self.peaks = [self.peaks[0].max(linear.dot(linear)), self.peaks[1].max(angular.dot(angular))];
        }
        // A free hinge's twist is only estimated, closely enough to count its turns.
        if stage.moves() && self.is_hinged() && (self.locked | self.watched) >> TWIST & 1 == 0 {
            let rate = self.gradients[TWIST].dot(node.relative.angular);
            self.coordinates[TWIST] = self.coordinates[TWIST].plus(rate, stage.position_dt);
        }
    }

    /// Adds the geometric stiffness of its load to its two links. That is the lesser of its last two, since a single blow
    /// makes nothing unstable.
    #[inline(always)]
    pub fn add_geometric_stiffness(&self, parent: usize, links: &mut [Link<P>]) {
        let ([earlier, last], [above, below]) = (self.loads, self.pivot_arms());
        let is_blow = earlier.linear.dot(earlier.linear).simd_lt(last.linear.dot(last.linear));
        let load = earlier.where_else(is_blow, last);
        links[parent].add_geometric_stiffness(load, above);
        links[self.link].add_geometric_stiffness(load, below);
    }
}
