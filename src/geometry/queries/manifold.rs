//! Contact manifolds: the few points that stand for the area in which two shapes touch.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::clipping::{Candidates, ManifoldPoint, clip_features};
use super::distance::Hint;
use super::sat;
use super::separation::Separation;
use crate::geometry::math::max_by_score;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::convex::MAX_FEATURE_CORNERS;
use crate::geometry::tolerances::{MIN_MANIFOLD_AREA, MISSED_DEPTH};

pub const MAX_MANIFOLD_POINTS: usize = 4;

/// The capacity for clipping two features of up to four corners each, with one point to spare.
const SMALL: usize = 9;
/// The capacity for clipping any two features.
const LARGE: usize = 2 * MAX_FEATURE_CORNERS + 2;

/// The contact points of two shapes A and B, in A's frame.
#[derive(Clone, Debug, Default)]
pub struct Manifold {
    /// The unit direction from A toward B.
    pub normal: DVec3,
    pub points: ArrayVec<ManifoldPoint, MAX_MANIFOLD_POINTS>,
}

impl Manifold {
    /// The manifold of `a` and `b`, with only the points whose gap is at most `margin` (m).
    pub fn between(a: &Shape, b: &Shape, b_in_a: &Pose, margin: f64) -> Self {
        Self::near(a, b, b_in_a, margin, &mut Hint::default())
    }

    /// As [`Self::between`]. The `hint` saves time.
    #[inline]
    pub fn near(a: &Shape, b: &Shape, b_in_a: &Pose, margin: f64, hint: &mut Hint) -> Self {
        if a.has_small_features() && b.has_small_features() {
            Self::with_capacity::<SMALL>(a, b, b_in_a, margin, hint)
        } else {
            Self::with_capacity::<LARGE>(a, b, b_in_a, margin, hint)
        }
    }

    fn with_capacity<const CAPACITY: usize>(a: &Shape, b: &Shape, b_in_a: &Pose, margin: f64, hint: &mut Hint) -> Self {
        let size = || a.bounding_radius().min(b.bounding_radius());
        let mut candidates = Candidates::<CAPACITY>::new();
        if let (Shape::Box { half_size: half_a }, Shape::Box { half_size: half_b }) = (a, b) {
            let Some((normal, _)) = sat::separating_axis(*half_a, *half_b, b_in_a, margin) else {
                return Self::default();
            };
            clip_features([a, b], b_in_a, normal, margin, &mut candidates);
            if !candidates.is_empty() {
                return Self::reduced(normal, &candidates, size());
            }
        }
        let Separation { normal, distance, on_a } = Separation::within(a, b, b_in_a, margin, hint);
        if distance > margin {
            return Self::default();
        }
        if Shape::touch_at_one_point([a, b], b_in_a) {
            return Self { normal, points: ArrayVec::from_iter([ManifoldPoint { on_a, gap: distance }]) };
        }
        clip_features([a, b], b_in_a, normal, margin, &mut candidates);
        if candidates.iter().all(|point| point.gap > distance + MISSED_DEPTH * size()) {
            candidates.truncate(CAPACITY - 1);
            candidates.push(ManifoldPoint { on_a, gap: distance });
        }
        Self::reduced(normal, &candidates, size())
    }

    /// The manifold for a normal that the caller has chosen. It is empty if the features that face each other along it
    /// do not overlap within `margin`.
    pub fn along(a: &Shape, b: &Shape, b_in_a: &Pose, normal: DVec3, margin: f64) -> Self {
        let mut candidates = Candidates::<LARGE>::new();
        clip_features([a, b], b_in_a, normal, margin, &mut candidates);
        Self::reduced(normal, &candidates, a.bounding_radius().min(b.bounding_radius()))
    }

    /// Keeps the deepest candidate, and up to three more that span the most area with it. `size` is the smaller shape's
    /// bounding radius.
    fn reduced(normal: DVec3, candidates: &[ManifoldPoint], size: f64) -> Self {
        let mut manifold = Self { normal, points: ArrayVec::new() };
        fn pick(
            candidates: &[ManifoldPoint],
            score: impl Fn(&ManifoldPoint) -> f64,
            min_score: f64,
        ) -> Option<ManifoldPoint> {
            max_by_score(candidates, |point| score(point)).copied().filter(|best| score(best) > min_score)
        }
        let Some(first) = pick(candidates, |point| -point.gap, f64::NEG_INFINITY) else { return manifold };
        manifold.points.push(first);
        if candidates.len() == 1 {
            return manifold;
        }
        let min_area = MIN_MANIFOLD_AREA * size * size;
        let Some(second) = pick(candidates, |point| (point.on_a - first.on_a).cross(normal).length_squared(), min_area)
        else {
            return manifold;
        };
        manifold.points.push(second);
        if candidates.len() == 2 {
            return manifold;
        }
        let area = |from: &ManifoldPoint, to: &ManifoldPoint, point: &ManifoldPoint| {
            (to.on_a - from.on_a).cross(point.on_a - from.on_a).dot(normal)
        };
        let Some(third) = pick(candidates, |point| area(&first, &second, point).abs(), min_area) else {
            return manifold;
        };
        manifold.points.push(third);
        let outward = -area(&first, &second, &third).signum();
        let added = |point: &ManifoldPoint| {
            let sides = [(&first, &second), (&second, &third), (&third, &first)];
            sides.into_iter().map(|(from, to)| (outward * area(from, to, point)).max(0.0)).sum()
        };
        manifold.points.extend(pick(candidates, added, min_area));
        manifold
    }
}
