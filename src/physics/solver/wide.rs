//! Vectors and matrices whose every number is several lanes wide.
//!
//! All of it must be inlined into the function that chose the instruction set, so none of it uses closures.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{f32x16, f64x4, f64x8, prelude::*};

pub trait Wide:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// self + a·b
    fn plus(self, a: Self, b: Self) -> Self;

    /// self − a·b
    #[inline(always)]
    fn minus(self, a: Self, b: Self) -> Self {
        self.plus(-a, b)
    }
}

impl<S: Simd> Wide for f32x16<S> {
    #[inline(always)]
    fn plus(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

impl<S: Simd> Wide for f64x4<S> {
    #[inline(always)]
    fn plus(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

impl<S: Simd> Wide for f64x8<S> {
    #[inline(always)]
    fn plus(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Vector<T>(pub T, pub T, pub T);

impl<T: Wide> Vector<T> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        (self.0 * other.0).plus(self.1, other.1).plus(self.2, other.2)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            (self.1 * other.2).minus(self.2, other.1),
            (self.2 * other.0).minus(self.0, other.2),
            (self.0 * other.1).minus(self.1, other.0),
        )
    }

    /// self + other·factor
    #[inline(always)]
    pub fn plus(self, other: Self, factor: T) -> Self {
        Self(self.0.plus(other.0, factor), self.1.plus(other.1, factor), self.2.plus(other.2, factor))
    }

    /// self + a × b
    #[inline(always)]
    pub fn plus_cross(self, a: Self, b: Self) -> Self {
        Self(
            self.0.plus(a.1, b.2).minus(a.2, b.1),
            self.1.plus(a.2, b.0).minus(a.0, b.2),
            self.2.plus(a.0, b.1).minus(a.1, b.0),
        )
    }

    /// The product, component by component.
    #[inline(always)]
    pub fn scaled(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1, self.2 * other.2)
    }
}

impl<T: Wide> Add for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<T: Wide> Sub for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<T: Wide> Mul<T> for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

/// By columns.
#[derive(Clone, Copy, Default)]
pub struct Matrix<T>(pub Vector<T>, pub Vector<T>, pub Vector<T>);

impl<T: Wide> Matrix<T> {
    #[inline(always)]
    pub fn times(self, vector: Vector<T>) -> Vector<T> {
        (self.0 * vector.0).plus(self.1, vector.1).plus(self.2, vector.2)
    }

    /// selfᵀ·vector
    #[inline(always)]
    pub fn project(self, vector: Vector<T>) -> Vector<T> {
        Vector(self.0.dot(vector), self.1.dot(vector), self.2.dot(vector))
    }

    /// self·otherᵀ
    #[inline(always)]
    pub fn times_transposed(self, Self(a, b, c): Self) -> Self {
        Self(self.times(Vector(a.0, b.0, c.0)), self.times(Vector(a.1, b.1, c.1)), self.times(Vector(a.2, b.2, c.2)))
    }

    /// self·other
    #[inline(always)]
    pub fn after(self, Self(a, b, c): Self) -> Self {
        Self(self.times(a), self.times(b), self.times(c))
    }

    /// self + other·factor
    #[inline(always)]
    pub fn plus(self, other: Self, factor: T) -> Self {
        Self(self.0.plus(other.0, factor), self.1.plus(other.1, factor), self.2.plus(other.2, factor))
    }

    /// self + a·bᵀ
    #[inline(always)]
    pub fn plus_outer(self, a: Vector<T>, b: Vector<T>) -> Self {
        Self(self.0.plus(a, b.0), self.1.plus(a, b.1), self.2.plus(a, b.2))
    }

    /// self + diag(entries)
    #[inline(always)]
    pub fn plus_diagonal(mut self, entries: Vector<T>) -> Self {
        (self.0.0, self.1.1, self.2.2) = (self.0.0 + entries.0, self.1.1 + entries.1, self.2.2 + entries.2);
        self
    }

    /// self·diag(factors)
    #[inline(always)]
    pub fn scaled(self, factors: Vector<T>) -> Self {
        Self(self.0 * factors.0, self.1 * factors.1, self.2 * factors.2)
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self(a, b, c) = self;
        Self(Vector(a.0, b.0, c.0), Vector(a.1, b.1, c.1), Vector(a.2, b.2, c.2))
    }

    /// For a product that is known to be symmetric, so that the other half need not be worked out.
    #[inline(always)]
    pub fn lower_half(self) -> Symmetric<T> {
        Symmetric { diagonal: Vector(self.0.0, self.1.1, self.2.2), off: Vector(self.1.2, self.0.2, self.0.1) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Symmetric<T> {
    pub diagonal: Vector<T>,
    /// The entries yz, xz and xy, so that each is at the index that it lacks.
    pub off: Vector<T>,
}

impl<T: Wide> Symmetric<T> {
    #[inline(always)]
    pub fn full(self) -> Matrix<T> {
        let Self { diagonal, off } = self;
        Matrix(Vector(diagonal.0, off.2, off.1), Vector(off.2, diagonal.1, off.0), Vector(off.1, off.0, diagonal.2))
    }

    #[inline(always)]
    pub fn times(self, vector: Vector<T>) -> Vector<T> {
        self.full().times(vector)
    }

    /// By an LDLᵀ factorisation, which stays accurate where the determinant would not.
    #[inline(always)]
    pub fn inverse(self, one: T) -> Self {
        let Self { diagonal: Vector(xx, yy, zz), off: Vector(yz, xz, xy) } = self;
        let first = one / xx;
        let (y_on_x, z_on_x) = (xy * first, xz * first);
        let (second, between) = (one / yy.minus(y_on_x, xy), yz.minus(y_on_x, xz));
        let z_on_y = between * second;
        let third = one / zz.minus(z_on_x, xz).minus(z_on_y, between);
        // The last row of L⁻¹ is (last, −z_on_y, 1).
        let last = (-z_on_x).plus(z_on_y, y_on_x);
        let (xz, yz, xy) = (last * third, -z_on_y * third, -y_on_x * second);
        Self {
            diagonal: Vector(first.minus(y_on_x, xy).plus(last, xz), second.minus(z_on_y, yz), third),
            off: Vector(yz, xz, xy.plus(last, yz)),
        }
    }

    /// Adds the lower half of a·bᵀ.
    #[inline(always)]
    pub fn plus_outer(self, a: Vector<T>, b: Vector<T>) -> Self {
        let Self { diagonal, off } = self;
        Self {
            diagonal: Vector(diagonal.0.plus(a.0, b.0), diagonal.1.plus(a.1, b.1), diagonal.2.plus(a.2, b.2)),
            off: Vector(off.0.plus(a.2, b.1), off.1.plus(a.2, b.0), off.2.plus(a.1, b.0)),
        }
    }
}

impl<T: Wide> Add for Symmetric<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { diagonal: self.diagonal + other.diagonal, off: self.off + other.off }
    }
}

#[derive(Clone, Copy)]
pub struct Quaternion<T>(pub Vector<T>, pub T);

impl<T: Wide> Quaternion<T> {
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(self.0.cross(other.0).plus(self.0, other.1).plus(other.0, self.1), self.1 * other.1 - self.0.dot(other.0))
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self(Vector(-self.0.0, -self.0.1, -self.0.2), self.1)
    }

    #[inline(always)]
    pub fn matrix(self, one: T) -> Matrix<T> {
        let (Self(Vector(x, y, z), w), Vector(a, b, c)) = (self, self.0 + self.0);
        let (xy, yz, zx, rest) = (a * y, b * z, c * x, one.minus(a, x));
        Matrix(
            Vector(one.minus(b, y).minus(c, z), xy.plus(c, w), zx.minus(b, w)),
            Vector(xy.minus(c, w), rest.minus(c, z), yz.plus(a, w)),
            Vector(zx.plus(b, w), yz.minus(a, w), rest.minus(b, y)),
        )
    }
}
