//! The points of a contact, in little memory: the first in `f64`, and the others as `f32` offsets from it.
//!
//! An offset is no longer than the smaller collider, so it is as precise on a huge floor as on a small one.

use glam::{DVec3, Vec3, Vec4};

use crate::geometry::{MAX_MANIFOLD_POINTS, Witnesses};
use crate::physics::tuning::{CLOSED_GAP, RIM_FLAT_TILT};

#[derive(Clone, Copy)]
pub struct ContactPoint {
    /// The point on each body, in the frame of that body's centre of mass.
    pub anchors: [DVec3; 2],
    /// The distance (m) between the bodies along the normal. It is negative in overlap, and positive for a speculative
    /// point.
    pub gap: f64,
    /// A distance (m) that the solvers add to the gap while an impact is predicted here. They then leave the point to
    /// the impact solver, unless something closes it much sooner.
    pub impact_offset: f64,
}

/// rad
const TILT_UNIT: f64 = RIM_FLAT_TILT[1] / u8::MAX as f64;

#[derive(Clone, Default)]
#[repr(C)]
pub struct ContactPoints {
    first: [DVec3; 2],
    count: u8,
    /// The corners of the two shapes that were last found to be nearest.
    pub(super) witnesses: Witnesses,
    /// In units of [`TILT_UNIT`].
    flat_tilt: u8,
    gaps: [f32; MAX_MANIFOLD_POINTS],
    impact_offsets: [f32; MAX_MANIFOLD_POINTS],
    offsets: [[Vec3; 2]; MAX_MANIFOLD_POINTS - 1],
}

impl ContactPoints {
    pub fn len(&self) -> usize {
        self.count.into()
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> ContactPoint {
        let offsets = self.offsets_of(index);
        ContactPoint {
            anchors: [self.first[0] + offsets[0].as_dvec3(), self.first[1] + offsets[1].as_dvec3()],
            gap: self.gaps[index].into(),
            impact_offset: self.impact_offsets[index].into(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = ContactPoint> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The first point, on each body.
    pub fn anchors(&self) -> [DVec3; 2] {
        self.first
    }

    /// The offset of a point from the first one, on each body.
    #[inline]
    pub fn offsets_of(&self, index: usize) -> [Vec3; 2] {
        self.offsets.get(index.wrapping_sub(1)).copied().unwrap_or_default()
    }

    /// rad: the tilt below which a cylinder's cap lies flat on them, so that they do not run round its rim.
    pub fn flat_tilt(&self) -> f64 {
        f64::from(self.flat_tilt) * TILT_UNIT
    }

    pub(super) fn set_flat_tilt(&mut self, tilt: f64) {
        self.flat_tilt = (tilt / TILT_UNIT + 0.5) as u8;
    }

    /// The least of the gaps (m), or infinity if it has no points.
    pub fn least_gap(&self) -> f64 {
        self.gaps[..self.len()].iter().fold(f32::INFINITY, |least, &gap| if gap < least { gap } else { least }).into()
    }

    /// The gap (m) of a point with its impact offset added, which is what the solvers may close.
    #[inline]
    pub fn solver_gap(&self, index: usize) -> f32 {
        self.gaps[index] + self.impact_offsets[index]
    }

    /// The offset from the first point to the mean of all the points weighted by their `forces`, on each body.
    #[inline(always)]
    pub fn mean_offsets(&self, forces: &[f32; MAX_MANIFOLD_POINTS]) -> [Vec3; 2] {
        if self.count == 1 {
            return [Vec3::ZERO; 2];
        }
        let exists = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(self.count.into()));
        let gaps = Vec4::select(exists, Vec4::from(self.gaps), Vec4::INFINITY);
        // Before there is any force, the points that will land first stand in for it.
        let is_first = gaps.cmple(Vec4::splat(gaps.min_element() + CLOSED_GAP as f32));
        let weights = Vec4::select(
            exists,
            Vec4::from(*forces) + Vec4::select(is_first, Vec4::splat(1e-9), Vec4::ZERO),
            Vec4::ZERO,
        );
        let (shares, [second, third, fourth]) = (weights / weights.element_sum(), &self.offsets);
        let mean = |side: usize| second[side] * shares.y + third[side] * shares.z + fourth[side] * shares.w;
        [mean(0), mean(1)]
    }

    /// Updates the gaps for the bodies' present poses. `normals` is the normal in each body's axes, and `apart` is how
    /// far the second centre of mass lies along it from the first.
    #[inline]
    pub(super) fn measure_gaps(&mut self, normals: [DVec3; 2], apart: f64) {
        let along = |[a, b]: [DVec3; 2]| b.dot(normals[1]) - a.dot(normals[0]);
        let first = apart + along(self.first);
        self.gaps[0] = first as f32;
        for (index, [a, b]) in (1..self.len()).zip(&self.offsets) {
            self.gaps[index] = (first + along([a.as_dvec3(), b.as_dvec3()])) as f32;
        }
    }

    /// Whether every point but the first, which is the deepest, has a gap of over `gap` (m).
    #[inline]
    pub(super) fn are_open_but_first(&self, gap: f64) -> bool {
        self.gaps[..self.len()].iter().skip(1).all(|&own| f64::from(own) > gap)
    }

    /// Moves the first point on both bodies, and leaves the others where they are.
    #[inline]
    pub(super) fn move_first(&mut self, anchors: [DVec3; 2]) {
        for offsets in self.offsets.iter_mut().take(usize::from(self.count) - 1) {
            (0..2).for_each(|side| offsets[side] += (self.first[side] - anchors[side]).as_vec3());
        }
        self.first = anchors;
    }

    /// Gives each point the anchors that `moved` makes of its own. If that fails for any, it changes none and returns `false`.
    #[inline]
    pub(super) fn try_move_all(&mut self, moved: impl Fn([DVec3; 2]) -> Option<[DVec3; 2]>) -> bool {
        let (Some(first), mut offsets) = (moved(self.first), self.offsets) else { return false };
        for index in 1..self.len() {
            let Some([a, b]) = moved(self.get(index).anchors) else { return false };
            offsets[index - 1] = [(a - first[0]).as_vec3(), (b - first[1]).as_vec3()];
        }
        (self.first, self.offsets) = (first, offsets);
        true
    }

    /// Exchanges two points if the second has become the deeper, and returns whether it did.
    #[inline]
    pub(super) fn put_deeper_first(&mut self) -> bool {
        let is_due = self.count == 2 && self.gaps[1] < self.gaps[0];
        if is_due {
            self.replace([self.get(1), self.get(0)]);
        }
        is_due
    }

    pub(super) fn set_gap(&mut self, index: usize, gap: f64) {
        self.gaps[index] = gap as f32;
    }

    pub(super) fn set_impact_offset(&mut self, index: usize, impact_offset: f64) {
        self.impact_offsets[index] = impact_offset as f32;
    }

    pub(super) fn clear_impact_offsets(&mut self) {
        self.impact_offsets = Default::default();
    }

    #[inline]
    pub fn replace(&mut self, points: impl IntoIterator<Item = ContactPoint>) {
        self.count = 0;
        for (index, ContactPoint { anchors, gap, impact_offset }) in points.into_iter().enumerate() {
            match index {
                0 => self.first = anchors,
                _ => self.offsets[index - 1] = [0, 1].map(|side| (anchors[side] - self.first[side]).as_vec3()),
            }
            (self.gaps[index], self.impact_offsets[index], self.count) =
                (gap as f32, impact_offset as f32, index as u8 + 1);
        }
    }
}
