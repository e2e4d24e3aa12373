//! Spatial algebra (Featherstone 2008) in world axes: a linear and an angular part, about some reference point.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

use crate::physics::solver::pack::{Pack, Vectors};
use crate::physics::solver::wide::{Matrix, Symmetric, Vector};

/// A velocity and an angular velocity, or an impulse and its moment.
#[derive(Clone, Copy)]
pub struct Spatial<P: Pack> {
    pub linear: Vectors<P>,
    pub angular: Vectors<P>,
}

impl<P: Pack> Spatial<P> {
    #[inline(always)]
    pub fn zero(simd: P::Simd) -> Self {
        Self { linear: Vector::<P>::zero(simd), angular: Vector::<P>::zero(simd) }
    }

    /// The impulse `linear` at `arm` from the reference point. It is also the Jacobian of that point's speed along it.
    #[inline(always)]
    pub fn at(arm: Vectors<P>, linear: Vectors<P>) -> Self {
        Self { linear, angular: arm.cross(linear) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> P {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// self + other·factor
    #[inline(always)]
    pub fn plus(self, other: Self, factor: P) -> Self {
        Self { linear: self.linear.plus(other.linear, factor), angular: self.angular.plus(other.angular, factor) }
    }

    /// The same motion, about the point at `offset` from the present one.
    #[inline(always)]
    pub fn motion_at(self, offset: Vectors<P>) -> Self {
        Self { linear: self.linear.plus_cross(self.angular, offset), ..self }
    }

    /// The same impulse, about the point from which the present one is at `offset`.
    #[inline(always)]
    pub fn impulse_from(self, offset: Vectors<P>) -> Self {
        Self { angular: self.angular.plus_cross(offset, self.linear), ..self }
    }

    #[inline(always)]
    pub fn part(&self, is_angular: bool) -> Vectors<P> {
        if is_angular { self.angular } else { self.linear }
    }

    #[inline(always)]
    pub fn part_mut(&mut self, is_angular: bool) -> &mut Vectors<P> {
        if is_angular { &mut self.angular } else { &mut self.linear }
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: P::Mask, other: Self) -> Self {
        Self {
            linear: self.linear.where_else(mask, other.linear),
            angular: self.angular.where_else(mask, other.angular),
        }
    }

    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { linear: self.angular, angular: self.linear }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [DVec3; 2] {
        [self.linear.lane(lane), self.angular.lane(lane)]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, [linear, angular]: [DVec3; 2]) {
        self.linear.set_lane(lane, linear);
        self.angular.set_lane(lane, angular);
    }
}

impl<P: Pack> Add for Spatial<P> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl<P: Pack> Sub for Spatial<P> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl<P: Pack> Mul<P> for Spatial<P> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: P) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// A symmetric 6×6 matrix that takes a motion (v, ω) to the momentum (linear·v + couplingᵀ·ω, coupling·v + angular·ω).
#[derive(Clone, Copy)]
pub struct SpatialInertia<P: Pack> {
    pub linear: Symmetric<P>,
    pub coupling: Matrix<P>,
    pub angular: Symmetric<P>,
}

impl<P: Pack> SpatialInertia<P> {
    #[inline(always)]
    pub fn zero(simd: P::Simd) -> Self {
        let none = Vector::<P>::zero(simd);
        let empty = Symmetric { diagonal: none, off: none };
        Self { linear: empty, coupling: Matrix(none, none, none), angular: empty }
    }

    /// Of a rigid body whose centre of mass is at `arm`, with the `inertia` about that.
    #[inline(always)]
    pub fn rigid(mass: P, inertia: Symmetric<P>, arm: Vectors<P>) -> Self {
        let none = Vector::<P>::zero(mass.token());
        let (moment @ Vector(x, y, z), zero) = (arm * mass, none.0);
        let squares = moment.scaled(arm);
        Self {
            linear: Symmetric { diagonal: Vector(mass, mass, mass), off: none },
            coupling: Matrix(Vector(zero, z, -y), Vector(-z, zero, x), Vector(y, -x, zero)),
            angular: Symmetric {
                diagonal: inertia.diagonal
                    + Vector(squares.1 + squares.2, squares.0 + squares.2, squares.0 + squares.1),
                off: inertia.off - Vector(y * arm.2, x * arm.2, x * arm.1),
            },
        }
    }

    #[inline(always)]
    pub fn times(&self, motion: Spatial<P>) -> Spatial<P> {
        self.times_part(false, motion.linear) + self.times_part(true, motion.angular)
    }

    /// The momentum of a motion that is only a rotation, or only a translation.
    #[inline(always)]
    pub fn times_part(&self, is_angular: bool, part: Vectors<P>) -> Spatial<P> {
        if is_angular {
            Spatial { linear: self.coupling.project(part), angular: self.angular.times(part) }
        } else {
            Spatial { linear: self.linear.times(part), angular: self.coupling.times(part) }
        }
    }

    /// Adds half of the entries of a·bᵀ, so the sum of all such terms must be symmetric.
    #[inline(always)]
    pub fn add_outer(&mut self, a: Spatial<P>, b: Spatial<P>) {
        let Matrix(x, y, z) = self.coupling;
        self.linear = self.linear.plus_outer(a.linear, b.linear);
        self.coupling =
            Matrix(x.plus(a.angular, b.linear.0), y.plus(a.angular, b.linear.1), z.plus(a.angular, b.linear.2));
        self.angular = self.angular.plus_outer(a.angular, b.angular);
    }

    /// The momenta of unit motions of one kind along X, Y and Z.
    #[inline(always)]
    pub fn columns(&self, is_angular: bool) -> [Spatial<P>; 3] {
        let (Matrix(x, y, z), Matrix(a, b, c)) = if is_angular {
            (self.coupling.transposed(), self.angular.full())
        } else {
            (self.linear.full(), self.coupling)
        };
        [Spatial { linear: x, angular: a }, Spatial { linear: y, angular: b }, Spatial { linear: z, angular: c }]
    }

    /// The same inertia, about the point from which the present one is at `offset`.
    #[inline(always)]
    pub fn moved_from(&self, offset: Vectors<P>) -> Self {
        let (Matrix(x, y, z), Matrix(a, b, c)) = (self.coupling, self.linear.full());
        let coupling = Matrix(x.plus_cross(offset, a), y.plus_cross(offset, b), z.plus_cross(offset, c));
        let (Matrix(x, y, z), Matrix(a, b, c)) = (self.coupling.transposed(), coupling.transposed());
        let before = Matrix(offset.cross(x), offset.cross(y), offset.cross(z)).lower_half();
        let after = Matrix(offset.cross(a), offset.cross(b), offset.cross(c)).transposed().lower_half();
        Self { linear: self.linear, coupling, angular: self.angular + (before + after) }
    }
}

impl<P: Pack> Add for SpatialInertia<P> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (Matrix(x, y, z), Matrix(a, b, c)) = (self.coupling, other.coupling);
        Self {
            linear: self.linear + other.linear,
            coupling: Matrix(x + a, y + b, z + c),
            angular: self.angular + other.angular,
        }
    }
}
