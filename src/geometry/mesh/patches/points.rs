//! The points of a patch: where the rider's underside lies over the triangles that the patch stands for.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::MeshSweep;
use super::candidate::Candidate;
use super::planes::Plane;
use crate::geometry::math::max_by_score;
use crate::geometry::queries::clipping::clip_to_reference;
use crate::geometry::queries::manifold::MAX_MANIFOLD_POINTS;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::convex::{Feature, MAX_FEATURE_CORNERS};
use crate::geometry::tolerances::{
    MIN_MANIFOLD_AREA, MIN_REFERENCE_COSINE, MISSED_DEPTH, PATCH_FLATNESS, PATCH_POINT_GAP,
};

/// The corners of a triangle that has been clipped to any feature, with one to spare.
const CAPACITY: usize = MAX_FEATURE_CORNERS + 4;

/// A point on the rider, and its gap (m) at the start.
type Point = (DVec3, f64);

impl MeshSweep<'_> {
    /// Each point on the rider and on the mesh. `found` is scratch memory.
    pub(super) fn points_of<'a>(
        &self,
        plane: &Plane,
        triangles: impl Iterator<Item = &'a Candidate> + Clone,
        found: &mut Vec<Point>,
    ) -> ArrayVec<[DVec3; 2], MAX_MANIFOLD_POINTS> {
        let Plane { normal, shift, on_rider, offset, gap, .. } = *plane;
        let (closing, mut half_weight_gap) = ((-self.travel.dot(normal)).max(0.0), PATCH_POINT_GAP * self.size);
        found.clear();
        if !matches!(self.rider, Shape::Sphere { .. }) {
            let mut underside = Feature::new();
            let facing = self.rider.support_feature(-normal, &mut underside);
            let reach = gap.max(0.0) + self.margin + closing;
            for triangle in triangles.clone().filter(|triangle| gap + offset - triangle.top(normal) <= reach) {
                let corners = triangle.corners.map(|corner| corner - shift);
                clip((&underside, facing), (corners, triangle.face), normal, |point, own| {
                    found.extend(Some((point, own - shift.dot(normal))).filter(|&(_, gap)| gap <= reach));
                });
            }
            // A side gets only two points, so the far one must be kept if it can close.
            if underside.len() == 2 {
                half_weight_gap += closing + self.turned;
            }
            if let ([], &[start, end]) = (&found[..], &underside[..]) {
                let corners = triangles.flat_map(|triangle| triangle.corners);
                let on_plane = corners.filter(|corner| corner.dot(normal) >= offset - PATCH_FLATNESS * self.size);
                let ends = alongside([start, end], on_plane.map(|corner| corner - shift));
                found.extend(ends.map(|point| (point, point.dot(normal) - offset)).filter(|&(_, gap)| gap <= reach));
            }
        }
        let nearest = on_rider.dot(normal) - offset;
        if found.iter().all(|&(_, gap)| gap > nearest + MISSED_DEPTH * self.size) {
            found.push((on_rider, nearest));
        }
        let on_mesh = |(point, gap): Point| point + shift.reject_from_normalized(normal) - normal * gap;
        reduced(found, normal, [self.size, half_weight_gap])
            .into_iter()
            .map(|point| [point.0, on_mesh(point)])
            .collect()
    }
}

/// Visits the corners of the region in which the rider's underside, which looks toward `facing`, lies over a triangle when
/// seen along `normal`. Each is given on the rider, with its gap.
fn clip(
    (underside, facing): (&Feature<CAPACITY>, DVec3),
    (corners, face): ([DVec3; 3], DVec3),
    normal: DVec3,
    mut visit: impl FnMut(DVec3, f64),
) {
    let mut incident = Feature::<CAPACITY>::new();
    let mut spare = Feature::new();
    if underside.len() > 2 && -facing.dot(normal) > MIN_REFERENCE_COSINE {
        corners.into_iter().for_each(|corner| incident.push(corner));
        for &point in clip_to_reference([&mut incident, &mut spare], underside, -normal) {
            let gap = (underside[0] - point).dot(facing) / normal.dot(facing);
            visit(point + normal * gap, gap);
        }
    } else if face.dot(normal) > MIN_REFERENCE_COSINE {
        underside.iter().for_each(|&corner| incident.push(corner));
        for &point in clip_to_reference([&mut incident, &mut spare], &corners, normal) {
            visit(point, (point - corners[0]).dot(face) / normal.dot(face));
        }
    }
}

/// The ends of the part of a round side that lies alongside some `corners`. A roller comes to such an edge with all of that at once, and would
/// be turned aside by one point.
fn alongside([start, end]: [DVec3; 2], corners: impl Iterator<Item = DVec3>) -> impl Iterator<Item = DVec3> {
    let fractions = corners.map(|corner| (corner - start).dot(end - start) / start.distance_squared(end));
    let (low, high) = fractions.fold((1.0_f64, 0.0_f64), |(low, high), own| (low.min(own), high.max(own)));
    [low.max(0.0), high.min(1.0)].into_iter().filter(move |_| low < high).map(move |fraction| start.lerp(end, fraction))
}

/// The deepest point, and up to three that span the most with it. On rough ground most points are open and only a few
/// bear the rider, so each counts the less the more open it is.
fn reduced(points: &[Point], normal: DVec3, [size, half_weight_gap]: [f64; 2]) -> ArrayVec<Point, MAX_MANIFOLD_POINTS> {
    let mut kept: ArrayVec<Point, MAX_MANIFOLD_POINTS> =
        max_by_score(points, |point| -point.1).into_iter().copied().collect();
    let area = |from: &Point, to: &Point, point: DVec3| (to.0 - from.0).cross(point - from.0).dot(normal);
    while kept.len() < points.len() && !kept.is_full() {
        let added = |point: DVec3| match &kept[..] {
            [a] => (point - a.0).cross(normal).length() * size,
            [a, b] => area(a, b, point).abs(),
            [a, b, c, ..] => {
                let outward = -area(a, b, c.0).signum();
                [(a, b), (b, c), (c, a)].into_iter().map(|(from, to)| (outward * area(from, to, point)).max(0.0)).sum()
            }
            [] => 0.0,
        };
        let least = if kept.len() == 1 { MIN_MANIFOLD_AREA.sqrt() } else { MIN_MANIFOLD_AREA } * size * size;
        let scored = points.iter().map(|point| (point, added(point.0))).filter(|&(_, added)| added > least);
        match max_by_score(scored, |(point, added)| added / (point.1 - kept[0].1 + half_weight_gap)) {
            Some((&point, _)) => kept.push(point),
            None => break,
        }
    }
    kept
}
