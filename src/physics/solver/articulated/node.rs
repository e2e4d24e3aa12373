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

use fearless_simd::Simd;

use super::quad::{Quad, Vectors, splat};
use super::spatial::{Spatial, SpatialInertia};
use crate::physics::solver::wide::{Symmetric, Vector, Wide};

/// One direction in which a link can move against its parent.
#[derive(Clone, Copy)]
pub struct Mode<S: Simd> {
    /// The direction that the joint gives.
    pub axis: Vectors<S>,
    /// s: the axis, made conjugate to the earlier modes of its kind, so that each can be solved by itself.
    direction: Vectors<S>,
    /// 1/D for the effective mass D = sᵀ·(I + W)·s, where W is the weight of the joint's rows.
    inverse_mass: Quad<S>,
    /// I·s/D
    coupling: Spatial<S>,
    /// The speed q that it would have if the parent stood still.
    speed: Quad<S>,
}

impl<S: Simd> Mode<S> {
    #[inline(always)]
    pub fn along(axis: Vectors<S>) -> Self {
        let zero = splat(axis.0.simd, 0.0);
        Self { axis, direction: axis, inverse_mass: zero, coupling: Spatial::zero(zero.simd), speed: zero }
    }
}

/// In each array of two, the first entry is for translation and the second for rotation.
pub struct Node<S: Simd> {
    pub parent: usize,
    /// The index of its first mode, and how many it has of each kind.
    pub first_mode: usize,
    pub mode_counts: [usize; 2],
    /// Whether `weights` and `drive` apply.
    pub has_rows: [bool; 2],
    /// From its parent's pivot to its own.
    pub offset: Vectors<S>,
    /// Those of the link, its contacts, and all that hangs on it.
    pub inertia: SpatialInertia<S>,
    pub momentum: Spatial<S>,
    pub bias: Spatial<S>,
    /// Its solved velocity. `relative` is that less its parent's at the same point.
    pub velocity: Spatial<S>,
    pub relative: Spatial<S>,
    /// The joint's rows give the link the impulse drive − W·(relative − bias).
    pub drive: Spatial<S>,
    pub weights: [Symmetric<Quad<S>>; 2],
}

impl<S: Simd> Node<S> {
    #[inline(always)]
    pub fn new(simd: S, parent: usize, first_mode: usize, mode_counts: [usize; 2]) -> Self {
        let (none, inertia) = (Spatial::zero(simd), SpatialInertia::zero(simd));
        Self {
            parent,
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
    pub fn modes(&self, is_angular: bool) -> std::ops::Range<usize> {
        let first = self.first_mode + if is_angular { self.mode_counts[0] } else { 0 };
        first..first + self.mode_counts[usize::from(is_angular)]
    }

    /// The impulse that its joint gives the link, about its pivot.
    #[inline(always)]
    pub fn joint_impulse(&self) -> Spatial<S> {
        self.inertia.times(self.velocity) - self.momentum
    }

    /// Factors its modes of one kind, and takes them out of `inertia`.
    #[inline(always)]
    fn factor_modes(&self, is_angular: bool, modes: &mut [Mode<S>], inertia: &mut SpatialInertia<S>) {
        let (modes, kind) = (&mut modes[self.modes(is_angular)], usize::from(is_angular));
        let Some(simd) = modes.first().map(|mode| mode.speed.simd) else { return };
        let (mut resisted, whole) = ([Vector::zero(simd); 3], *inertia);
        for index in 0..modes.len().min(3) {
            let mut direction = modes[index].axis;
            for (earlier, resisted) in modes[..index].iter().zip(&resisted) {
                direction = direction.plus(earlier.direction, -resisted.dot(direction));
            }
            let momentum = whole.times_part(is_angular, direction);
            let mut own = momentum.part(is_angular);
            if self.has_rows[kind] {
                own = own + self.weights[kind].times(direction);
            }
            let inverse_mass = splat(simd, 1.0) / own.dot(direction);
            let mode = &mut modes[index];
            (mode.direction, mode.inverse_mass, mode.coupling) = (direction, inverse_mass, momentum * inverse_mass);
            resisted[index] = own * inverse_mass;
            inertia.add_outer(momentum * -inverse_mass, momentum);
        }
    }

    /// Finds the speeds of its modes of one kind, and takes what they absorb out of `momentum`.
    #[inline(always)]
    fn reduce(&self, is_angular: bool, modes: &mut [Mode<S>], momentum: &mut Spatial<S>) {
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
    fn expand(&self, is_angular: bool, modes: &[Mode<S>], carried: Spatial<S>) -> Vectors<S> {
        let mut motion = Vector::zero(carried.linear.0.simd);
        for mode in &modes[self.modes(is_angular)] {
            motion = motion.plus(mode.direction, mode.speed - mode.coupling.dot(carried));
        }
        motion
    }
}

/// The inward pass over the inertias. The first node is the ground, and each other one comes after its parent.
#[inline(always)]
pub fn factor<S: Simd>(nodes: &mut [Node<S>], modes: &mut [Mode<S>]) {
    let mut rest = nodes;
    while let [earlier @ .., node] = rest
        && !earlier.is_empty()
    {
        let mut inertia = node.inertia;
        node.factor_modes(true, modes, &mut inertia);
        node.factor_modes(false, modes, &mut inertia);
        if node.parent > 0 {
            earlier[node.parent].inertia.add_from(&inertia, node.offset);
        }
        rest = earlier;
    }
}

/// The inward pass over the momenta, and then the outward one that finds the velocities.
#[inline(always)]
pub fn solve<S: Simd>(nodes: &mut [Node<S>], modes: &mut [Mode<S>]) {
    for index in (1..nodes.len()).rev() {
        let node = &nodes[index];
        let mut momentum = node.momentum - node.inertia.times(node.bias);
        node.reduce(true, modes, &mut momentum);
        node.reduce(false, modes, &mut momentum);
        let (parent, passed) = (node.parent, momentum.impulse_from(node.offset));
        if parent > 0 {
            nodes[parent].momentum = nodes[parent].momentum + passed;
        }
    }
    for index in 1..nodes.len() {
        let carried = nodes[nodes[index].parent].velocity.motion_at(nodes[index].offset);
        let node = &mut nodes[index];
        let linear = node.expand(false, modes, carried);
        let angular = node.expand(true, modes, Spatial { linear: carried.linear + linear, ..carried });
        node.relative = Spatial { linear, angular } + node.bias;
        node.velocity = carried + node.relative;
    }
}

/// How a factored tree with no rows answers an impulse on one link: the inverse of the inertia that is felt there.
/// It is kept with its linear and angular parts swapped, since it then changes with the reference point as an inertia does.
#[derive(Clone, Copy)]
pub struct Response<S: Simd>(pub SpatialInertia<S>);

impl<S: Simd> Response<S> {
    /// The parent's response, at a node's pivot.
    #[inline(always)]
    pub fn carried_to(&self, node: &Node<S>) -> Self {
        let none = Vector::zero(node.offset.0.simd);
        let mut moved = SpatialInertia::zero(none.0.simd);
        moved.add_from(&self.0, none - node.offset);
        Self(moved)
    }

    /// The inverse effective mass of a row with this `gradient` on the `modes` that it carries.
    #[inline(always)]
    pub fn inverse_mass_along(&self, gradient: Vectors<S>, modes: &[Mode<S>]) -> Quad<S> {
        let (mut own, mut passed) = (splat(gradient.0.simd, 0.0), Spatial::zero(gradient.0.simd));
        for mode in modes {
            let along = gradient.dot(mode.direction);
            (own, passed) = (own.plus(along * along, mode.inverse_mass), passed.plus(mode.coupling.swapped(), along));
        }
        own + passed.dot(self.0.times(passed))
    }

    /// Becomes the response of what these `modes` of one kind carry.
    #[inline(always)]
    pub fn add_modes(&mut self, is_angular: bool, modes: &[Mode<S>]) {
        for mode in modes {
            let (coupling, mut direction) = (mode.coupling.swapped(), Spatial::zero(mode.speed.simd));
            *direction.part_mut(!is_angular) = mode.direction;
            let yielded = self.0.times(coupling);
            let term = direction * ((mode.inverse_mass + coupling.dot(yielded)) * 0.5) - yielded;
            self.0.add_outer(direction, term);
            self.0.add_outer(term, direction);
        }
    }
}
