//! The few points at which two shapes touch, found by clipping their facing features against each other.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use arrayvec::ArrayVec;
use glam::DVec3;

use super::polytope::best_by;
use super::{Pose, Separation, Shape, box_box};

pub const MAX_MANIFOLD_POINTS: usize = 4;
/// A face with more corners is thinned to this many.
const MAX_CORNERS: usize = 16;

/// A straight side whose normal has at least this cosine with the contact's lies square to it.
const SQUARE: f64 = 0.999;

/// Room for two features cut to each other: for boxes and capsules, and for any.
const SMALL: usize = 9;
const LARGE: usize = 2 * MAX_CORNERS + 2;

/// A point, a segment, or a convex polygon that runs anticlockwise from outside.
type Feature<const ROOM: usize> = ArrayVec<DVec3, ROOM>;
type Candidates<const ROOM: usize> = ArrayVec<ManifoldPoint, ROOM>;

/// In the frame of the first shape, A.
#[derive(Clone, Debug, Default)]
pub struct Manifold {
    /// Unit, from A toward B.
    pub normal: DVec3,
    pub points: ArrayVec<ManifoldPoint, MAX_MANIFOLD_POINTS>,
}

#[derive(Clone, Copy, Debug)]
pub struct ManifoldPoint {
    pub on_a: DVec3,
    /// To B's surface along the normal; negative in overlap.
    pub gap: f64,
}

impl Manifold {
    /// The points whose gap is at most `margin`.
    pub fn between(a: &Shape, b: &Shape, b_in_a: &Pose, margin: f64) -> Self {
        let is_small = |shape: &Shape| !matches!(shape, Shape::Cylinder { .. } | Shape::Hull(_));
        if is_small(a) && is_small(b) {
            Self::within::<SMALL>(a, b, b_in_a, margin)
        } else {
            Self::within::<LARGE>(a, b, b_in_a, margin)
        }
    }

    fn within<const ROOM: usize>(a: &Shape, b: &Shape, b_in_a: &Pose, margin: f64) -> Self {
        let size = || a.reach().min(b.reach());
        if let (Shape::Box { half_size: half_a }, Shape::Box { half_size: half_b }) = (a, b) {
            let Some((normal, _)) = box_box::separating_axis(*half_a, *half_b, b_in_a, margin) else {
                return Self::default();
            };
            let candidates = clip_features::<ROOM>(a, b, b_in_a, normal, margin);
            if !candidates.is_empty() {
                return Self::reduced(normal, &candidates, size());
            }
        }
        let Separation { normal, distance, on_a } = Separation::between(a, b, b_in_a);
        if distance > margin {
            return Self::default();
        }
        let is_one_point = match (a, b) {
            (Shape::Sphere { .. }, _) | (_, Shape::Sphere { .. }) => true,
            (Shape::Capsule { .. }, Shape::Capsule { .. }) => (b_in_a.rotation * DVec3::Y).y.abs() < SQUARE,
            _ => false,
        };
        if is_one_point {
            return Self { normal, points: ArrayVec::from_iter([ManifoldPoint { on_a, gap: distance }]) };
        }
        let mut candidates = clip_features::<ROOM>(a, b, b_in_a, normal, margin);
        if candidates.iter().all(|point| point.gap > distance + 1e-5 * size()) {
            candidates.truncate(ROOM - 1);
            candidates.push(ManifoldPoint { on_a, gap: distance });
        }
        Self::reduced(normal, &candidates, size())
    }

    /// The points within `margin` where the features that face each other along `normal` overlap; perhaps none.
    pub fn along(a: &Shape, b: &Shape, b_in_a: &Pose, normal: DVec3, margin: f64) -> Self {
        Self::reduced(normal, &clip_features::<LARGE>(a, b, b_in_a, normal, margin), a.reach().min(b.reach()))
    }

    /// Keeps the deepest candidate, and those that span the most area with it.
    fn reduced(normal: DVec3, candidates: &[ManifoldPoint], size: f64) -> Self {
        let mut manifold = Self { normal, points: ArrayVec::new() };
        fn pick(
            candidates: &[ManifoldPoint],
            score: impl Fn(&ManifoldPoint) -> f64,
            least: f64,
        ) -> Option<ManifoldPoint> {
            best_by(candidates, |point| score(point)).copied().filter(|best| score(best) > least)
        }
        let Some(first) = pick(candidates, |point| -point.gap, f64::NEG_INFINITY) else { return manifold };
        manifold.points.push(first);
        let least_area = 1e-6 * size * size;
        let Some(second) =
            pick(candidates, |point| (point.on_a - first.on_a).cross(normal).length_squared(), least_area)
        else {
            return manifold;
        };
        manifold.points.push(second);
        let area = |from: &ManifoldPoint, to: &ManifoldPoint, point: &ManifoldPoint| {
            (to.on_a - from.on_a).cross(point.on_a - from.on_a).dot(normal)
        };
        let Some(third) = pick(candidates, |point| area(&first, &second, point).abs(), least_area) else {
            return manifold;
        };
        manifold.points.push(third);
        let outward = -area(&first, &second, &third).signum();
        let added = |point: &ManifoldPoint| {
            let sides = [(&first, &second), (&second, &third), (&third, &first)];
            sides.into_iter().map(|(from, to)| (outward * area(from, to, point)).max(0.0)).sum()
        };
        manifold.points.extend(pick(candidates, added, least_area));
        manifold
    }
}

/// Where the two features that face each other overlap, seen along `normal`.
fn clip_features<const ROOM: usize>(
    a: &Shape,
    b: &Shape,
    b_in_a: &Pose,
    normal: DVec3,
    margin: f64,
) -> Candidates<ROOM> {
    if matches!(a, Shape::Sphere { .. }) || matches!(b, Shape::Sphere { .. }) {
        return Candidates::new();
    }
    let (feature_a, facing_a) = feature::<ROOM>(a, normal);
    let (mut feature_b, facing_b) = feature::<ROOM>(b, b_in_a.local_vector(-normal));
    feature_b.iter_mut().for_each(|corner| *corner = b_in_a.point(*corner));
    let facing_b = b_in_a.rotation * facing_b;

    // The larger or squarer feature is the window; the other is cut to fit it.
    let squareness = |feature: &[DVec3], facing: DVec3| if feature.len() > 2 { facing.dot(normal).abs() } else { 0.0 };
    let window_is_a = squareness(&feature_a, facing_a) >= squareness(&feature_b, facing_b) - 1e-6;
    let (window, facing, subject, outward) =
        if window_is_a { (feature_a, facing_a, feature_b, normal) } else { (feature_b, facing_b, feature_a, -normal) };
    let slant = facing.dot(outward);
    // A straight side is a window only where it lies square to the normal; elsewhere just its end touches.
    if slant < if window.len() > 2 { 0.1 } else { SQUARE } {
        return Candidates::new();
    }
    // The line along a slanting capsule runs under its surface, except at the ends.
    let (subject_shape, subject_facing) = if window_is_a { (b, facing_b) } else { (a, facing_a) };
    let only_ends = matches!(subject_shape, Shape::Capsule { .. }) && subject_facing.dot(normal).abs() < SQUARE;
    let ends = [subject[0], subject[subject.len() - 1]];
    let inside = cut_to_window(subject, &window, outward).into_iter();
    let points = inside.filter(|point| !only_ends || ends.contains(point)).map(|point| {
        let gap = (point - window[0]).dot(facing) / slant;
        ManifoldPoint { on_a: if window_is_a { point - normal * gap } else { point }, gap }
    });
    points.filter(|point| point.gap <= margin).collect()
}

fn cut_to_window<const ROOM: usize>(mut subject: Feature<ROOM>, window: &[DVec3], outward: DVec3) -> Feature<ROOM> {
    if let [start, end] = *window {
        // Two straight sides share a line only when they lie along each other.
        let along = (end - start).normalize_or_zero();
        subject = cut(&cut::<ROOM>(&subject, start, -along), end, along);
        let sideways = along.cross(outward);
        let width =
            0.01 * start.distance(end).min(subject.first().zip(subject.last()).map_or(0.0, |(p, q)| p.distance(*q)));
        if subject.iter().any(|point| (*point - start).dot(sideways).abs() > width) {
            subject.clear();
        }
        return subject;
    }
    for (index, &start) in window.iter().enumerate() {
        let side = (window[if index + 1 == window.len() { 0 } else { index + 1 }] - start).cross(outward);
        if subject.iter().any(|point| (*point - start).dot(side) > 0.0) {
            subject = cut(&subject, start, side);
        }
    }
    subject
}

/// The part of a feature that lies behind a plane.
fn cut<const ROOM: usize>(feature: &[DVec3], origin: DVec3, normal: DVec3) -> Feature<ROOM> {
    let mut kept = Feature::new();
    for (index, &from) in feature.iter().enumerate() {
        let to = feature[if index + 1 == feature.len() { 0 } else { index + 1 }];
        let (height_from, height_to) = ((from - origin).dot(normal), (to - origin).dot(normal));
        if height_from <= 0.0 {
            _ = kept.try_push(from);
        }
        let retraced = feature.len() == 2 && index == 1;
        if !retraced && height_from * height_to < 0.0 {
            _ = kept.try_push(from.lerp(to, height_from / (height_from - height_to)));
        }
    }
    kept
}

/// The face or straight side that looks most nearly along the unit vector `direction`, and its normal.
fn feature<const ROOM: usize>(shape: &Shape, direction: DVec3) -> (Feature<ROOM>, DVec3) {
    match *shape {
        Shape::Box { half_size } => {
            let axis = direction.abs().max_position();
            let normal = DVec3::AXES[axis] * direction[axis].signum();
            let first = DVec3::AXES[(axis + 1) % 3];
            let (center, u, v) = (normal * half_size, first * half_size, normal.cross(first) * half_size);
            (Feature::from_iter([center + u + v, center - u + v, center - u - v, center + u - v]), normal)
        }
        Shape::Hull(ref hull) => {
            let face = hull.facing(direction);
            (face.corners.iter().copied().step_by(face.corners.len().div_ceil(MAX_CORNERS)).collect(), face.normal)
        }
        Shape::Cylinder { radius, half_length } if direction.y.abs() > FRAC_1_SQRT_2 => {
            // The cap's polygon has a corner on the rim's leading point, so a tilted cylinder stands on its true rim.
            let (normal, lean) = (DVec3::Y * direction.y.signum(), direction.with_y(0.0));
            let u = radius * if lean.length_squared() > 1e-12 { lean.normalize() } else { DVec3::X };
            let corner = |index: usize| {
                let (sine, cosine) = (TAU * index as f64 / MAX_CORNERS as f64).sin_cos();
                normal * half_length + u * cosine + normal.cross(u) * sine
            };
            ((0..MAX_CORNERS).map(corner).collect(), normal)
        }
        Shape::Cylinder { radius, half_length } | Shape::Capsule { radius, half_length } => {
            let normal = direction.with_y(0.0).normalize_or(DVec3::X);
            let middle = radius * if matches!(shape, Shape::Capsule { .. }) { direction } else { normal };
            (Feature::from_iter([middle - DVec3::Y * half_length, middle + DVec3::Y * half_length]), normal)
        }
        Shape::Sphere { radius } => (Feature::from_iter([direction * radius]), direction),
    }
}
