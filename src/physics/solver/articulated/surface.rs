//! The point at which one link of each tree touches a plane, followed as the link turns.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::link::Link;
use super::quad::{LANES, Mask, Quad, Vectors, each, mask, quad, splat, vectors};
use super::stage::Stage;
use crate::physics::solver::direct::rows::tracking::SurfacePoint;
use crate::physics::solver::wide::Vector;
use crate::physics::tuning::RIM_TRAVEL;

/// A [`SurfacePoint`] in lanes, and where it is.
#[derive(Clone, Copy)]
pub struct Surface<S: Simd> {
    local_core: Vectors<S>,
    local_axis: Vectors<S>,
    radius: Quad<S>,
    /// −1/`radius`, or zero.
    inward: Quad<S>,
    has_rim: Mask<S>,
    /// From the centre of mass to the core, and from that to the point: at the start of the stage, and at the link's
    /// latest pose.
    start: [Vectors<S>; 2],
    latest: [Vectors<S>; 2],
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    pub fn new(points: [SurfacePoint; LANES], link: &Link<S>, normal: Vectors<S>) -> Self {
        let simd = link.mass.simd;
        let mut surface = Self {
            local_core: vectors(simd, each(points, |point| point.core)),
            local_axis: vectors(simd, each(points, |point| point.axis)),
            radius: quad(simd, each(points, |point| point.radius)),
            inward: quad(
                simd,
                each(points, |point| if point.axis == DVec3::ZERO { 0.0 } else { -point.radius.recip() }),
            ),
            has_rim: mask(simd, each(points, |point| point.axis != DVec3::ZERO)),
            start: [Vector::zero(simd); 2],
            latest: [normal; 2],
        };
        surface.latest = surface.place(link, normal);
        surface.begin();
        surface
    }

    #[inline(always)]
    fn place(&self, link: &Link<S>, normal: Vectors<S>) -> [Vectors<S>; 2] {
        let mut rim = normal * -self.radius;
        if self.has_rim.any_true() {
            let axis = link.basis.times(self.local_axis);
            let (facing, last) = (normal.plus(axis, -normal.dot(axis)), self.start[1] * self.inward);
            // See `SurfacePoint::toward`.
            let (along, aside) = (facing.dot(last), facing.cross(last).dot(axis).abs());
            let held = (aside.max(along.abs() * 1e-3) * RIM_TRAVEL.recip() - along).max(0.0);
            let across = facing.plus(last.plus(axis, -last.dot(axis)), held);
            rim = (across * (-self.radius / across.dot(across).max(1e-24).sqrt())).where_else(self.has_rim, rim);
        }
        [link.basis.times(self.local_core), rim]
    }

    /// Moves with the link in the `tracked` lanes. Returns by how much its mean velocity over the stage differs from
    /// that of the link's point at which it started: along the normal, and in sliding.
    #[inline(always)]
    pub fn follow(
        &mut self,
        stage: &Stage<S>,
        link: &Link<S>,
        normal: Vectors<S>,
        tracked: Mask<S>,
    ) -> (Quad<S>, Vectors<S>) {
        let ([core, rim], [old_core, old_rim], spin) = (self.place(link, normal), self.start, link.solved.angular);
        self.latest = [core.where_else(tracked, old_core), rim.where_else(tracked, old_rim)];
        let bend = (core - old_core) * stage.rate - spin.cross(old_core);
        let lifting = normal.dot(bend.plus(rim - old_rim, stage.rate) - spin.cross(old_rim));
        let (sliding, none) =
            (bend.plus(spin.cross(rim - old_rim), splat(lifting.simd, 0.5)), Vector::zero(lifting.simd));
        (tracked.select(lifting, none.0), sliding.where_else(tracked, none))
    }

    /// Takes its latest place as the start of a stage.
    #[inline(always)]
    pub fn begin(&mut self) {
        self.start = self.latest;
    }

    /// From the centre of mass to the point, at the start of the stage.
    #[inline(always)]
    pub fn arm(&self) -> Vectors<S> {
        self.start[0] + self.start[1]
    }
}
