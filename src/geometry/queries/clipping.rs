//! Finds candidate contact points by clipping one shape's feature (the incident one) to the other's (the reference).

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use crate::geometry::math::max_by_score;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::convex::Feature;
use crate::geometry::tolerances::{
    FACE_CONTACT_COSINE, LINE_CONTACT_COSINE, LINE_CONTACT_WIDTH, MIN_REFERENCE_COSINE, REFERENCE_FACE_BIAS,
};

pub type Candidates<const CAPACITY: usize> = ArrayVec<ManifoldPoint, CAPACITY>;

#[derive(Clone, Copy, Debug)]
pub struct ManifoldPoint {
    /// The contact point on A's surface.
    pub on_a: DVec3,
    /// The distance (m) from there to B's surface along the normal. It is negative where they overlap.
    pub gap: f64,
}

/// Adds the corners of the region in which the two shapes' facing features overlap, seen along `normal`, to `found`. Points whose gap
/// exceeds `margin` are left out.
pub fn clip_features<const CAPACITY: usize>(
    [a, b]: [&Shape; 2],
    b_in_a: &Pose,
    normal: DVec3,
    margin: f64,
    found: &mut Candidates<CAPACITY>,
) {
    if matches!(a, Shape::Sphere { .. }) || matches!(b, Shape::Sphere { .. }) {
        return;
    }
    let (mut feature_a, mut feature_b, basis) = (Feature::new(), Feature::new(), DMat3::from_quat(b_in_a.rotation));
    let mut normal_a = a.support_feature::<CAPACITY>(normal, &mut feature_a);
    let mut normal_b = basis * b.support_feature(basis.transpose_mul_vec3(-normal), &mut feature_b);
    feature_b.iter_mut().for_each(|corner| *corner = basis * *corner + b_in_a.position);
    match (&feature_a[..], &feature_b[..]) {
        (&[start, end], [_, _, _, ..]) => narrow_to_edge((&mut feature_b, &mut normal_b), -normal, [start, end]),
        ([_, _, _, ..], &[start, end]) => narrow_to_edge((&mut feature_a, &mut normal_a), normal, [start, end]),
        _ => {}
    }

    // The reference is a face rather than a segment, and of two faces the one better aligned with the normal.
    let alignment =
        |feature: &[DVec3], own_normal: DVec3| if feature.len() > 2 { own_normal.dot(normal).abs() } else { 0.0 };
    let reference_is_a = alignment(&feature_a, normal_a) >= alignment(&feature_b, normal_b) - REFERENCE_FACE_BIAS;
    let (reference, reference_normal, incident, outward) = if reference_is_a {
        (&feature_a, normal_a, &mut feature_b, normal)
    } else {
        (&feature_b, normal_b, &mut feature_a, -normal)
    };
    let cosine = reference_normal.dot(outward);
    // A segment can be the reference only if it is perpendicular to the normal. Otherwise just its end touches.
    if cosine < if reference.len() > 2 { MIN_REFERENCE_COSINE } else { LINE_CONTACT_COSINE } {
        return;
    }
    // A tilted capsule's segment runs below its surface, except at the two ends.
    let (incident_shape, incident_normal) = if reference_is_a { (b, normal_b) } else { (a, normal_a) };
    let only_ends =
        matches!(incident_shape, Shape::Capsule { .. }) && incident_normal.dot(normal).abs() < LINE_CONTACT_COSINE;
    let ends = [incident[0], incident[incident.len() - 1]];
    let mut spare = Feature::new();
    for &point in clip_to_reference([incident, &mut spare], reference, outward) {
        let gap = (point - reference[0]).dot(reference_normal) / cosine;
        if gap <= margin && (!only_ends || ends.contains(&point)) {
            found.push(ManifoldPoint { on_a: if reference_is_a { point - normal * gap } else { point }, gap });
        }
    }
}

/// Replaces a face that is tilted from `outward` by its foremost edge, if a round `side` lies along that. Seen from the face, the side would
/// be on its very border, and rounding would decide whether it touches.
#[inline]
fn narrow_to_edge<const CAPACITY: usize>(
    (face, normal): (&mut Feature<CAPACITY>, &mut DVec3),
    outward: DVec3,
    side: [DVec3; 2],
) {
    if normal.dot(outward) > FACE_CONTACT_COSINE {
        return;
    }
    let edges = (0..face.len()).map(|index| [face[index], face[(index + 1) % face.len()]]);
    let Some([start, end]) = max_by_score(edges, |[start, end]| (*start + *end).dot(outward)) else { return };
    let sideways = (end - start).cross(outward).normalize_or_zero();
    let width = LINE_CONTACT_WIDTH * side[0].distance(side[1]);
    if side.iter().all(|&point| (point - start).dot(sideways).abs() < width) {
        face.clear();
        face.extend([start, end]);
        *normal = sideways.cross(end - start).normalize_or(outward);
    }
}

/// The part of `incident` that lies over `reference`, seen along `outward` (Sutherland and Hodgman's algorithm). It is left in
/// `incident` or in `spare`, since copying either would cost as much as clipping it.
#[inline]
pub fn clip_to_reference<'a, const CAPACITY: usize>(
    [mut incident, mut spare]: [&'a mut Feature<CAPACITY>; 2],
    reference: &[DVec3],
    outward: DVec3,
) -> &'a [DVec3] {
    if let [start, end] = *reference {
        // Two segments touch along a line only if they are nearly collinear.
        let along = (end - start).normalize_or_zero();
        clip_into(incident, (start, -along), spare);
        clip_into(spare, (end, along), incident);
        let sideways = along.cross(outward);
        let width = LINE_CONTACT_WIDTH
            * start.distance(end).min(incident.first().zip(incident.last()).map_or(0.0, |(p, q)| p.distance(*q)));
        return if incident.iter().any(|point| (*point - start).dot(sideways).abs() > width) { &[] } else { incident };
    }
    for (index, &start) in reference.iter().enumerate() {
        let side = (reference[if index + 1 == reference.len() { 0 } else { index + 1 }] - start).cross(outward);
        if incident.iter().any(|point| (*point - start).dot(side) > 0.0) {
            clip_into(incident, (start, side), spare);
            std::mem::swap(&mut incident, &mut spare);
        }
    }
    incident
}

/// The part of a feature that lies behind the plane through `origin`.
pub fn clip_to_plane<const CAPACITY: usize>(feature: &[DVec3], origin: DVec3, normal: DVec3) -> Feature<CAPACITY> {
    let mut kept = Feature::new();
    clip_into(feature, (origin, normal), &mut kept);
    kept
}

#[inline]
fn clip_into<const CAPACITY: usize>(feature: &[DVec3], (origin, normal): (DVec3, DVec3), kept: &mut Feature<CAPACITY>) {
    kept.clear();
    let mut height_from = feature.first().map_or(0.0, |first| (*first - origin).dot(normal));
    for (index, &from) in feature.iter().enumerate() {
        let to = feature[if index + 1 == feature.len() { 0 } else { index + 1 }];
        let height_to = (to - origin).dot(normal);
        if height_from <= 0.0 {
            _ = kept.try_push(from);
        }
        let retraced = feature.len() == 2 && index == 1;
        if !retraced && height_from * height_to < 0.0 {
            _ = kept.try_push(from.lerp(to, height_from / (height_from - height_to)));
        }
        height_from = height_to;
    }
}
