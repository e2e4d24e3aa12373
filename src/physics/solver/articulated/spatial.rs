//! Spatial algebra (Featherstone 2008) in world axes: a linear and an angular part, about some reference point.

use std::ops::{Add, Mul, Sub};

use fearless_simd::Simd;
use glam::DVec3;

use super::quad::{Mask, Quad, Vectors};
use crate::physics::solver::wide::{Matrix, Symmetric, Vector};

/// A velocity and an angular velocity, or an impulse and its moment.
#[derive(Clone, Copy)]
pub struct Spatial<S: Simd> {
    pub linear: Vectors<S>,
    pub angular: Vectors<S>,
}

impl<S: Simd> Spatial<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { linear: Vector::zero(simd), angular: Vector::zero(simd) }
    }

    /// The impulse `linear` at `arm` from the reference point. It is also the Jacobian of that point's speed along it.
    #[inline(always)]
    pub fn at(arm: Vectors<S>, linear: Vectors<S>) -> Self {
        Self { linear, angular: arm.cross(linear) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Quad<S> {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// self + other·factor
    #[inline(always)]
    pub fn plus(self, other: Self, factor: Quad<S>) -> Self {
        Self { linear: self.linear.plus(other.linear, factor), angular: self.angular.plus(other.angular, factor) }
    }

    /// The same motion, about the point at `offset` from the present one.
    #[inline(always)]
    pub fn motion_at(self, offset: Vectors<S>) -> Self {
        Self { linear: self.linear.plus_cross(self.angular, offset), ..self }
    }

    /// The same impulse, about the point from which the present one is at `offset`.
    #[inline(always)]
    pub fn impulse_from(self, offset: Vectors<S>) -> Self {
        Self { angular: self.angular.plus_cross(offset, self.linear), ..self }
    }

    #[inline(always)]
    pub fn part(&self, is_angular: bool) -> Vectors<S> {
        if is_angular { self.angular } else { self.linear }
    }

    #[inline(always)]
    pub fn part_mut(&mut self, is_angular: bool) -> &mut Vectors<S> {
        if is_angular { &mut self.angular } else { &mut self.linear }
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: Mask<S>, other: Self) -> Self {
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

impl<S: Simd> Add for Spatial<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl<S: Simd> Sub for Spatial<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl<S: Simd> Mul<Quad<S>> for Spatial<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Quad<S>) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// A symmetric 6×6 matrix that takes a motion (v, ω) to the momentum (linear·v + couplingᵀ·ω, coupling·v + angular·ω).
#[derive(Clone, Copy)]
pub struct SpatialInertia<S: Simd> {
    pub linear: Symmetric<Quad<S>>,
    pub coupling: Matrix<Quad<S>>,
    pub angular: Symmetric<Quad<S>>,
}

impl<S: Simd> SpatialInertia<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let none = Vector::zero(simd);
        let empty = Symmetric { diagonal: none, off: none };
        Self { linear: empty, coupling: Matrix(none, none, none), angular: empty }
    }

    /// Of a rigid body whose centre of mass is at `arm`, with the `inertia` about that.
    #[inline(always)]
    pub fn rigid(mass: Quad<S>, inertia: Symmetric<Quad<S>>, arm: Vectors<S>) -> Self {
        let none = Vector::zero(mass.simd);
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
    pub fn times(&self, motion: Spatial<S>) -> Spatial<S> {
        self.times_part(false, motion.linear) + self.times_part(true, motion.angular)
    }

    /// The momentum of a motion that is only a rotation, or only a translation.
    #[inline(always)]
    pub fn times_part(&self, is_angular: bool, part: Vectors<S>) -> Spatial<S> {
        if is_angular {
            Spatial { linear: self.coupling.project(part), angular: self.angular.times(part) }
        } else {
            Spatial { linear: self.linear.times(part), angular: self.coupling.times(part) }
        }
    }

    /// Adds half of the entries of a·bᵀ, so the sum of all such terms must be symmetric.
    #[inline(always)]
    pub fn add_outer(&mut self, a: Spatial<S>, b: Spatial<S>) {
        let Matrix(x, y, z) = self.coupling;
        self.linear = self.linear.plus_outer(a.linear, b.linear);
        self.coupling =
            Matrix(x.plus(a.angular, b.linear.0), y.plus(a.angular, b.linear.1), z.plus(a.angular, b.linear.2));
        self.angular = self.angular.plus_outer(a.angular, b.angular);
    }

    /// Adds `other`, which is about the point at `offset` from this one's.
    #[inline(always)]
    pub fn add_from(&mut self, other: &Self, offset: Vectors<S>) {
        let (Matrix(x, y, z), Matrix(a, b, c)) = (other.coupling, other.linear.full());
        let moved = Matrix(x.plus_cross(offset, a), y.plus_cross(offset, b), z.plus_cross(offset, c));
        let (Matrix(x, y, z), Matrix(a, b, c)) = (other.coupling.transposed(), moved.transposed());
        let before = Matrix(offset.cross(x), offset.cross(y), offset.cross(z)).lower_half();
        let after = Matrix(offset.cross(a), offset.cross(b), offset.cross(c)).transposed().lower_half();
        self.linear = self.linear + other.linear;
        self.coupling = Matrix(self.coupling.0 + moved.0, self.coupling.1 + moved.1, self.coupling.2 + moved.2);
        self.angular = self.angular + other.angular + (before + after);
    }
}
