//! The point at which one link of each tree touches a plane, followed as the link turns.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::link::Link;
use super::stage::Stage;
use crate::physics::solver::direct::rows::tracking::SurfacePoint;
use crate::physics::solver::pack::{Pack, Vectors, each};
use crate::physics::solver::wide::Vector;
use crate::physics::tuning::{RIM_FLAT_SINE, RIM_TRAVEL};

/// A [`SurfacePoint`] in lanes, and where it is.
#[derive(Clone, Copy)]
pub struct Surface<P: Pack> {
    local_core: Vectors<P>,
    local_axis: Vectors<P>,
    radius: P,
    has_rim: P::Mask,
    /// The lanes in which that is the rim of a cap that lay nearly flat at the start of the stage.
    is_near_flat: P::Mask,
    /// Those of them in which the point has fallen behind the lowest one.
    is_held: P::Mask,
    /// From the centre of mass to the core, and from that to the point: at the start of the stage, and at the link's
    /// latest pose.
    start: [Vectors<P>; 2],
    latest: [Vectors<P>; 2],
}

impl<P: Pack> Surface<P> {
    #[inline(always)]
    pub fn new<const N: usize>(points: [&SurfacePoint; N], link: &Link<P>, normal: Vectors<P>) -> Self {
        let simd = link.mass.token();
        let mut surface = Self {
            local_core: P::vectors(simd, each(points, |point| point.core)),
            local_axis: P::vectors(simd, each(points, |point| point.axis)),
            radius: P::of(simd, each(points, |point| point.radius)),
            is_near_flat: P::Mask::splat(simd, false),
            is_held: P::Mask::splat(simd, false),
            has_rim: P::mask(simd, each(points, |point| point.axis != DVec3::ZERO)),
            start: [normal; 2],
            latest: [normal; 2],
        };
        surface.latest = surface.place(link, normal);
        surface.begin(link, normal);
        surface
    }

    #[inline(always)]
    fn place(&mut self, link: &Link<P>, normal: Vectors<P>) -> [Vectors<P>; 2] {
        let mut rim = normal * -self.radius;
        if self.has_rim.any_true() {
            let axis = link.basis.times(self.local_axis);
            let mut across = normal.plus(axis, -normal.dot(axis));
            if self.is_near_flat.any_true() {
                // See `SurfacePoint::toward`.
                let aside = axis.cross(self.start[1]);
                let along = axis.cross(aside);
                let least = (across.dot(aside).abs() * RIM_TRAVEL.recip()).max(self.radius * 1e-9);
                let held = (along * least).plus(aside, across.dot(aside));
                self.is_held = self.is_near_flat & across.dot(along).simd_lt(least);
                across = held.where_else(self.is_held, across);
            }
            rim = (across * (-self.radius / across.dot(across).max(1e-100).sqrt())).where_else(self.has_rim, rim);
        }
        [link.basis.times(self.local_core), rim]
    }

    /// Moves with the link in the `tracked` lanes. Returns by how much its mean velocity over the stage differs from
    /// that of the link's point at which it started: along the normal, and in sliding.
    #[inline(always)]
    pub fn follow(
        &mut self,
        stage: &Stage<P>,
        link: &Link<P>,
        normal: Vectors<P>,
        tracked: P::Mask,
    ) -> (P, Vectors<P>) {
        let ([core, rim], [old_core, old_rim], spin) = (self.place(link, normal), self.start, link.solved.angular);
        self.latest = [core.where_else(tracked, old_core), rim.where_else(tracked, old_rim)];
        let bend = (core - old_core) * stage.rate - spin.cross(old_core);
        let lifting = normal.dot(bend.plus(rim - old_rim, stage.rate) - spin.cross(old_rim));
        let (sliding, none) =
            (bend.plus(spin.cross(rim - old_rim), P::splat(lifting.token(), 0.5)), Vector::<P>::zero(lifting.token()));
        (tracked.select(lifting, none.0), sliding.where_else(tracked, none))
    }

    /// Takes its latest place as the start of a stage.
    #[inline(always)]
    pub fn begin(&mut self, link: &Link<P>, normal: Vectors<P>) {
        if self.is_held.any_true() {
            let ([core, rim], held, none) = (self.latest, self.is_held, Vector::<P>::zero(normal.0.token()));
            self.local_core = (self.local_core + link.basis.project(rim)).where_else(held, self.local_core);
            self.latest = [(core + rim).where_else(held, core), none.where_else(held, rim)];
            (self.radius, self.has_rim) = (held.select(none.0, self.radius), self.has_rim & !held);
            self.is_held = P::Mask::splat(normal.0.token(), false);
        }
        self.start = self.latest;
        // The radius lies in the cap, and is as far from level as that is.
        self.is_near_flat = self.has_rim & normal.dot(self.start[1]).abs().simd_lt(self.radius * RIM_FLAT_SINE);
    }

    /// From the centre of mass to the point, at the start of the stage.
    #[inline(always)]
    pub fn arm(&self) -> Vectors<P> {
        self.start[0] + self.start[1]
    }
}
