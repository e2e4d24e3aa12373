//! The articulated-body algorithm (Featherstone 1983), which factors and solves a tree in linear time.
//!
//! Each link has a node, whose reference point is its *pivot*: the anchor of the joint to its parent. The velocities
//! minimise Σ ½·vᵀ·I·v − pᵀ·v over the links, plus the like terms of the joints' rows. A link moves at
//!
//! ```text
//! v = v_parent + bias + Σ sₖ·qₖ
//! ```
//!
//! where the bias is what the joint's locks ask for, and the sₖ are its free directions, or *modes*. So the locks hold
//! exactly, whatever the masses. From the leaves inward each qₖ is eliminated, which leaves the inertia and the momentum
//! that the parent feels. From the root outward they are then found.

use std::ops::Range;

use super::spatial::{Spatial, SpatialInertia};
use crate::physics::solver::pack::{Pack, Vectors};
use crate::physics::solver::wide::{Symmetric, Vector};

/// One direction in which a link can move against its parent.
#[derive(Clone, Copy)]
pub struct Mode<P: Pack> {
    /// The direction that the joint gives.
    pub axis: Vectors<P>,
    /// s: the axis, made conjugate to the earlier modes of its kind, so that each can be solved by itself.
    direction: Vectors<P>,
    /// 1/D for the effective mass D = sᵀ·(I + W)·s, where W is the weight of the joint's rows.
    inverse_mass: P,
    /// I·s/D
    coupling: Spatial<P>,
    /// The speed q that it would have if the parent stood still.
    speed: P,
}

impl<P: Pack> Mode<P> {
    #[inline(always)]
    pub fn along(axis: Vectors<P>) -> Self {
        let zero = P::splat(axis.0.token(), 0.0);
        Self { axis, direction: axis, inverse_mass: zero, coupling: Spatial::<P>::zero(zero.token()), speed: zero }
    }

    /// Takes its factor, for the `momentum` I·s, and takes itself out of `inertia`.
    #[inline(always)]
    fn set(&mut self, direction: Vectors<P>, inverse_mass: P, momentum: Spatial<P>, inertia: &mut SpatialInertia<P>) {
        (self.direction, self.inverse_mass, self.coupling) = (direction, inverse_mass, momentum * inverse_mass);
        inertia.add_outer(momentum * -inverse_mass, momentum);
    }
}

/// In each array of two, the first entry is for translation and the second for rotation.
pub struct Node<P: Pack> {
    pub parent: usize,
    /// Whether it comes after its siblings, and so is the first of them to pass anything to their parent.
    pub is_last_child: bool,
    pub has_children: bool,
    /// The indices of its link's contacts with the ground.
    pub contacts: Range<usize>,
    /// The index of its first mode, and how many it has of each kind.
    pub first_mode: usize,
    pub mode_counts: [usize; 2],
    /// Whether `weights` and `drive` apply.
    pub has_rows: [bool; 2],
    /// From its parent's pivot to its own.
    pub offset: Vectors<P>,
    /// Those of the link, its contacts, and all that hangs on it.
    pub inertia: SpatialInertia<P>,
    pub momentum: Spatial<P>,
    pub bias: Spatial<P>,
    /// Its solved velocity. `relative` is that less its parent's at the same point.
    pub velocity: Spatial<P>,
    pub relative: Spatial<P>,
    /// The joint's rows give the link the impulse drive − W·(relative − bias).
    pub drive: Spatial<P>,
    pub weights: [Symmetric<P>; 2],
}

impl<P: Pack> Node<P> {
    #[inline(always)]
    pub fn new(simd: P::Simd, parent: usize, first_mode: usize, mode_counts: [usize; 2]) -> Self {
        let (none, inertia) = (Spatial::<P>::zero(simd), SpatialInertia::<P>::zero(simd));
        Self {
            parent,
            is_last_child: true,
            has_children: false,
            contacts: 0..0,
            first_mode,
            mode_counts,
            has_rows: [false; 2],
            offset: none.linear,
            inertia,
            momentum: none,
            bias: none,
            velocity: none,
            relative: none,
            drive: none,
            weights: [inertia.linear; 2],
        }
    }

    /// The indices of its modes of one kind.
    #[inline(always)]
    pub fn modes(&self, is_angular: bool) -> Range<usize> {
        let first = self.first_mode + if is_angular { self.mode_counts[0] } else { 0 };
        first..first + self.mode_counts[usize::from(is_angular)]
    }

    /// The impulse that its joint gives the link, about its pivot.
    #[inline(always)]
    pub fn joint_impulse(&self) -> Spatial<P> {
        self.inertia.times(self.velocity) - self.momentum
    }

    /// Adds its link's `own` inertia to what its children have passed on.
    #[inline(always)]
    pub fn take_inertia(&mut self, own: SpatialInertia<P>) {
        self.inertia = if self.has_children { self.inertia + own } else { own };
    }

    /// The same for the momentum.
    #[inline(always)]
    pub fn take_momentum(&mut self, own: Spatial<P>) {
        self.momentum = if self.has_children { self.momentum + own } else { own };
    }

    /// Factors its modes, and passes the inertia that is left to its parent, which is among the `earlier` nodes.
    #[inline(always)]
    pub fn factor(&self, modes: &mut [Mode<P>], earlier: &mut [Self]) {
        let mut inertia = self.inertia;
        self.factor_modes(true, modes, &mut inertia);
        self.factor_modes(false, modes, &mut inertia);
        if self.parent > 0 {
            let (sum, passed) = (&mut earlier[self.parent].inertia, inertia.moved_from(self.offset));
            *sum = if self.is_last_child { passed } else { *sum + passed };
        }
    }

    /// The same for the momentum.
    #[inline(always)]
    pub fn reduce(&self, modes: &mut [Mode<P>], earlier: &mut [Self]) {
        let mut momentum = self.momentum - self.inertia.times(self.bias);
        self.reduce_modes(true, modes, &mut momentum);
        self.reduce_modes(false, modes, &mut momentum);
        if self.parent > 0 {
            let (sum, passed) = (&mut earlier[self.parent].momentum, momentum.impulse_from(self.offset));
            *sum = if self.is_last_child { passed } else { *sum + passed };
        }
    }

    /// Finds its velocity from its parent's.
    #[inline(always)]
    pub fn expand(&mut self, modes: &[Mode<P>], earlier: &[Self]) {
        let carried = earlier[self.parent].velocity.motion_at(self.offset);
        let linear = self.expand_modes(false, modes, carried);
        let angular = self.expand_modes(true, modes, Spatial { linear: carried.linear + linear, ..carried });
        self.relative = Spatial { linear, angular } + self.bias;
        self.velocity = carried + self.relative;
    }

    /// Factors its modes of one kind, and takes them out of `inertia`.
    #[inline(always)]
    fn factor_modes(&self, is_angular: bool, modes: &mut [Mode<P>], inertia: &mut SpatialInertia<P>) {
        let (modes, kind) = (&mut modes[self.modes(is_angular)], usize::from(is_angular));
        if let [x, y, z] = modes {
            return self.factor_free_modes(is_angular, [x, y, z], inertia);
        }
        let Some(simd) = modes.first().map(|mode| mode.speed.token()) else { return };
        let (mut resisted, whole) = ([Vector::<P>::zero(simd); 2], *inertia);
        for index in 0..modes.len().min(2) {
            let mut direction = modes[index].axis;
            for (earlier, resisted) in modes[..index].iter().zip(&resisted) {
                direction = direction.plus(earlier.direction, -resisted.dot(direction));
            }
            let momentum = whole.times_part(is_angular, direction);
            let mut own = momentum.part(is_angular);
            if self.has_rows[kind] {
                own = own + self.weights[kind].times(direction);
            }
            let inverse_mass = P::splat(simd, 1.0) / own.dot(direction);
            modes[index].set(direction, inverse_mass, momentum, inertia);
            resisted[index] = own * inverse_mass;
        }
    }

    /// Three modes of one kind span all directions, so the world's axes serve for them. That is an LDLᵀ factorisation.
    #[inline(always)]
    fn factor_free_modes(&self, is_angular: bool, [x, y, z]: [&mut Mode<P>; 3], inertia: &mut SpatialInertia<P>) {
        let (kind, [first, second, third]) = (usize::from(is_angular), inertia.columns(is_angular));
        let mut own = if is_angular { inertia.angular } else { inertia.linear };
        if self.has_rows[kind] {
            own = own + self.weights[kind];
        }
        let Symmetric { diagonal: Vector(xx, yy, zz), off: Vector(yz, xz, xy) } = own;
        let (zero, one) = (P::splat(xx.token(), 0.0), P::splat(xx.token(), 1.0));
        x.set(Vector(one, zero, zero), one / xx, first, inertia);
        let (y_on_x, z_on_x) = (xy * x.inverse_mass, xz * x.inverse_mass);
        let (second, between) = (second.plus(first, -y_on_x), yz.minus(y_on_x, xz));
        y.set(Vector(-y_on_x, one, zero), one / yy.minus(y_on_x, xy), second, inertia);
        let z_on_y = between * y.inverse_mass;
        let (direction, mass) =
            (Vector((-z_on_x).plus(z_on_y, y_on_x), -z_on_y, one), zz.minus(z_on_x, xz).minus(z_on_y, between));
        z.set(direction, one / mass, third.plus(first, -z_on_x).plus(second, -z_on_y), inertia);
    }

    /// Finds the speeds of its modes of one kind, and takes what they absorb out of `momentum`.
    #[inline(always)]
    fn reduce_modes(&self, is_angular: bool, modes: &mut [Mode<P>], momentum: &mut Spatial<P>) {
        let mut impulse = momentum.part(is_angular);
        if self.has_rows[usize::from(is_angular)] {
            impulse = impulse + self.drive.part(is_angular);
        }
        for mode in &mut modes[self.modes(is_angular)] {
            let along = mode.direction.dot(impulse);
            (mode.speed, *momentum) = (along * mode.inverse_mass, momentum.plus(mode.coupling, -along));
        }
    }

    /// The motion of its modes of one kind, if what carries them moves at `carried`.
    #[inline(always)]
    fn expand_modes(&self, is_angular: bool, modes: &[Mode<P>], carried: Spatial<P>) -> Vectors<P> {
        let mut motion = Vector::<P>::zero(carried.linear.0.token());
        for mode in &modes[self.modes(is_angular)] {
            motion = motion.plus(mode.direction, mode.speed - mode.coupling.dot(carried));
        }
        motion
    }
}

/// How a factored tree with no rows answers an impulse on one link: the inverse of the inertia that is felt there.
/// It is kept with its linear and angular parts swapped, since it then changes with the reference point as an inertia does.
#[derive(Clone, Copy)]
pub struct Response<P: Pack>(pub SpatialInertia<P>);

impl<P: Pack> Response<P> {
    /// The parent's response, at a node's pivot.
    #[inline(always)]
    pub fn carried_to(&self, node: &Node<P>) -> Self {
        let none = Vector::<P>::zero(node.offset.0.token());
        Self(self.0.moved_from(none - node.offset))
    }

    /// The inverse effective mass of a row with this `gradient` on the `modes` that it carries.
    #[inline(always)]
    pub fn inverse_mass_along(&self, gradient: Vectors<P>, modes: &[Mode<P>]) -> P {
        let (mut own, mut passed) = (P::splat(gradient.0.token(), 0.0), Spatial::<P>::zero(gradient.0.token()));
        for mode in modes {
            let along = gradient.dot(mode.direction);
            (own, passed) = (own.plus(along * along, mode.inverse_mass), passed.plus(mode.coupling.swapped(), along));
        }
        own + passed.dot(self.0.times(passed))
    }

    /// Becomes the response of what these `modes` of one kind carry.
    #[inline(always)]
    pub fn add_modes(&mut self, is_angular: bool, modes: &[Mode<P>]) {
        for mode in modes {
            let (coupling, mut direction) = (mode.coupling.swapped(), Spatial::<P>::zero(mode.speed.token()));
            *direction.part_mut(!is_angular) = mode.direction;
            let yielded = self.0.times(coupling);
            let term = direction * ((mode.inverse_mass + coupling.dot(yielded)) * 0.5) - yielded;
            self.0.add_outer(direction, term);
            self.0.add_outer(term, direction);
        }
    }
}
