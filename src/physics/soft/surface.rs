//! Questions about a soft body's surface as it stands.

use glam::{DMat3, DVec2, DVec3};

use super::body::SoftBody;
use crate::geometry::{Facet, HexMesh, Pose, Ray, RayHit, Shape, max_by_score};

/// A facet's four corners, with the bilinear surface between them.
#[derive(Clone, Copy)]
pub struct Quad(pub [DVec3; 4]);

impl Quad {
    /// The bilinear weights of the corners at a point of the unit square.
    pub fn weights(DVec2 { x, y }: DVec2) -> [f64; 4] {
        [(1.0 - x) * (1.0 - y), x * (1.0 - y), x * y, (1.0 - x) * y]
    }

    pub fn point(&self, at: DVec2) -> DVec3 {
        self.0.iter().zip(Self::weights(at)).map(|(&corner, weight)| corner * weight).sum()
    }

    pub fn center(&self) -> DVec3 {
        self.point(DVec2::splat(0.5))
    }

    pub fn radius(&self) -> f64 {
        let center = self.center();
        self.0.iter().map(|corner| corner.distance_squared(center)).fold(0.0, f64::max).sqrt()
    }

    pub fn normal(&self) -> DVec3 {
        (self.0[2] - self.0[0]).cross(self.0[3] - self.0[1]).normalize_or_zero()
    }

    /// The coordinates of the point of the quad that `point` lies over. They may be outside the unit square.
    pub fn project(&self, point: DVec3) -> DVec2 {
        let [a, b, c, d] = self.0;
        (0..2).fold(DVec2::splat(0.5), |at, _| {
            let (along, across) = ((b - a).lerp(c - d, at.y), (d - a).lerp(c - b, at.x));
            let (normal, offset) = (along.cross(across), point - self.point(at));
            at + DVec2::new(offset.cross(across).dot(normal), along.cross(offset).dot(normal)) / normal.length_squared()
        })
    }

    /// The coordinates of the quad's point that is nearest to a shape, or deepest in it, and its signed distance (m).
    /// The quad must be given in the shape's frame.
    pub fn nearest_to(&self, shape: &Shape) -> (DVec2, f64) {
        let mut best = (DVec2::splat(0.5), shape.signed_distance(self.center()).0);
        for stride in [0.5, 0.25, 0.12, 0.06, 0.03, 0.015] {
            let from = best.0;
            for direction in
                [0, 1, 2, 3, 5, 6, 7, 8].map(|index| DVec2::new(f64::from(index % 3 - 1), f64::from(index / 3 - 1)))
            {
                let at = (from + direction * stride).clamp(DVec2::ZERO, DVec2::ONE);
                let distance = shape.signed_distance(self.point(at)).0;
                if distance < best.1 - 1e-9 {
                    best = (at, distance);
                }
            }
        }
        best
    }
}

impl SoftBody {
    pub(super) fn quad(&self, facet: &Facet) -> Quad {
        Quad(facet.nodes.map(|node| self.positions[node]))
    }

    /// Where a ray enters, with the index of the facet.
    pub fn hit(&self, ray: &Ray) -> Option<(RayHit, usize)> {
        let hits = self.mesh.grid.facets.iter().enumerate().filter_map(|(index, facet)| {
            let corners = self.quad(facet).0.map(|corner| corner - ray.origin);
            let is_inside = (0..4).all(|edge| corners[edge].cross(corners[(edge + 1) % 4]).dot(ray.direction) <= 0.0);
            let normal = Quad(corners).normal();
            let distance = Quad(corners).center().dot(normal) / ray.direction.dot(normal);
            (is_inside && distance >= 0.0).then_some((RayHit { distance, normal }, index))
        });
        max_by_score(hits, |(hit, _)| -hit.distance)
    }

    /// The distance to a shape, negative in overlap, if it is at most `range`.
    pub(in crate::physics) fn distance_to(&self, shape: &Shape, pose: &Pose, range: f64) -> Option<f64> {
        if !shape.bounds(pose).grown(range).overlaps(&self.bounds) {
            return None;
        }
        let (mut least, mut is_around) = (f64::INFINITY, true);
        for facet in &self.mesh.grid.facets {
            let quad = Quad(self.quad(facet).0.map(|corner| pose.local_point(corner)));
            is_around &= quad.normal().dot(quad.center()) > 0.0;
            if least >= 0.0 && shape.signed_distance(quad.center()).0 - quad.radius() <= range.min(least) {
                least = least.min(quad.nearest_to(shape).1);
            }
        }
        Some(if is_around { least.min(0.0) } else { least }).filter(|&distance| distance <= range)
    }

    /// The deformation gradient in the middle of a facet.
    pub fn deformation_at(&self, facet: usize) -> DMat3 {
        let (grid, Facet { cell, side, .. }) = (&self.mesh.grid, self.mesh.grid.facets[facet]);
        let [rest, now] = [&grid.nodes, &self.positions]
            .map(|nodes| HexMesh::jacobian(&grid.cells[cell].map(|node| nodes[node]), side));
        now * rest.inverse()
    }
}
