//! A triangle mesh at one size, and the questions that it answers as a shape. Everything is in its own frame.

use std::sync::{Arc, OnceLock};

use glam::{DMat3, DQuat, DVec3};

use super::triangle_mesh::TriangleMesh;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::max_by_score;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayHit, RayInterval};
use crate::geometry::queries::separation::Separation;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::convex::{Convex, Feature};
use crate::geometry::shapes::hull::Hull;
use crate::geometry::shapes::mass::{MassProperties, inertia_from_covariance};
use crate::geometry::shapes::triangle::{Triangle, nearest_on_triangle};
use crate::geometry::tolerances::{MESH_SHELL_THICKNESS, RAY_EDGE_SLACK};

#[derive(Debug)]
pub struct ScaledMesh {
    pub mesh: Arc<TriangleMesh>,
    /// No part is zero. A negative one mirrors it.
    pub scale: DVec3,
    bounds: Aabb,
    pieces: OnceLock<Vec<(Shape, Pose)>>,
}

impl PartialEq for ScaledMesh {
    fn eq(&self, other: &Self) -> bool {
        (&self.mesh, self.scale) == (&other.mesh, other.scale)
    }
}

impl ScaledMesh {
    pub fn new(mesh: Arc<TriangleMesh>, scale: DVec3) -> Self {
        let bounds = Aabb::of_points([mesh.bounds.min * scale, mesh.bounds.max * scale]);
        Self { mesh, scale, bounds, pieces: OnceLock::new() }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        let [a, b, c] = self.mesh.corners(triangle);
        [a * self.scale, b * self.scale, c * self.scale]
    }

    /// One of its triangles as a shape, and that shape's pose.
    pub fn triangle(&self, index: u32) -> (Shape, Pose) {
        let (triangle, pose) = Triangle::through(self.corners(index));
        (Shape::Triangle(triangle), pose)
    }

    /// The convex shapes that together make it, with their poses.
    pub fn pieces(&self) -> &[(Shape, Pose)] {
        self.pieces
            .get_or_init(|| self.mesh.pieces().corners.iter().filter_map(|corners| self.hull_of(corners)).collect())
    }

    /// Its convex hull, with its pose.
    pub fn hull(&self) -> Option<(Shape, Pose)> {
        self.hull_of(self.mesh.outline())
    }

    /// A hull lies about its own middle, since the tolerances of its contacts go by its bounding radius.
    fn hull_of(&self, corners: &[DVec3]) -> Option<(Shape, Pose)> {
        let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let points: Vec<DVec3> = corners.iter().map(|&corner| (corner - middle) * self.scale).collect();
        Some((Shape::Hull(Arc::new(Hull::new(&points)?)), Pose::new(middle * self.scale, DQuat::IDENTITY)))
    }

    /// Visits the triangles whose own boxes meet `region`, with their corners. It may leave out those that lie in a box
    /// that does not pass `accepts`.
    pub fn query(&self, region: &Aabb, accepts: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32, [DVec3; 3])) {
        self.mesh.tree.query((self.mesh.triangles.len(), self.scale), region, accepts, |index| {
            let corners = self.corners(index);
            if region.overlaps(&Aabb::of_triangle(corners)) {
                visit(index, corners);
            }
        });
    }

    /// Visits the triangles whose own boxes meet `region`.
    pub fn triangles_in(&self, region: &Aabb, mut visit: impl FnMut(u32)) {
        self.query(region, |_| true, |index, _| visit(index));
    }

    /// The result with the least `score` that `find` has for a triangle. `bound` is the least score within a box.
    fn least<T>(
        &self,
        limit: f64,
        bound: impl Fn(&Aabb) -> f64,
        find: impl Fn(u32) -> Option<(f64, T)>,
    ) -> Option<(f64, T)> {
        let mut best: Option<(f64, T)> = None;
        self.mesh.tree.search((self.mesh.triangles.len(), self.scale), limit, &bound, &mut |index| {
            let beaten = best.as_ref().map_or(limit, |best| best.0);
            best = find(index).filter(|found| found.0 < beaten).or(best.take());
            best.as_ref().map_or(limit, |best| best.0)
        });
        best
    }

    /// Where the first `length` metres of a ray meet it, from either side, and the index of that triangle.
    pub fn cast(&self, ray: &Ray, length: f64) -> Option<(RayHit, u32)> {
        let bound = |bounds: &Aabb| ray.distance_to_aabb(bounds);
        let find = |index: u32| {
            // Möller and Trumbore's test.
            let [a, b, c] = self.corners(index);
            let (normal, offset) = ((b - a).cross(c - a), ray.origin - a);
            let (slope, moment) = (normal.dot(ray.direction), offset.cross(ray.direction));
            let [u, v, distance] =
                [(a - c).dot(moment), (b - a).dot(moment), -offset.dot(normal)].map(|part| part / slope);
            let is_hit =
                u >= -RAY_EDGE_SLACK && v >= -RAY_EDGE_SLACK && u + v <= 1.0 + RAY_EDGE_SLACK && distance >= 0.0;
            is_hit.then(|| (distance, (normal.normalize() * -slope.signum(), index)))
        };
        self.least(length, bound, find).map(|(distance, (normal, index))| (RayHit { distance, normal }, index))
    }

    /// The separation of its nearest triangle from another shape. In overlap it is that of some triangle that overlaps.
    pub(in crate::geometry) fn separation(&self, other: &Shape, pose: &Pose, margin: f64) -> Separation {
        let region = other.bounds(pose);
        let bound = |bounds: &Aabb| bounds.distance_to(&region);
        let find = |index: u32| {
            let (triangle, own) = self.triangle(index);
            let Separation { normal, distance, on_a } = Separation::between(&triangle, other, &own.local_pose(pose));
            Some((distance, Separation { normal: own.rotation * normal, distance, on_a: own.point(on_a) }))
        };
        let limit = 2.0 * margin + f64::MIN_POSITIVE;
        let far = Separation { normal: DVec3::Y, distance: limit, on_a: DVec3::ZERO };
        self.least(limit, bound, find).map_or(far, |(_, found)| found)
    }
}

/// A mesh is not convex. Its contacts come from `patches`, and it has no features to clip.
impl Convex for ScaledMesh {
    fn bounding_radius(&self) -> f64 {
        self.bounds.min.abs().max(self.bounds.max.abs()).length()
    }

    /// An estimate, since its walls may be thinner anywhere.
    fn thickness(&self) -> f64 {
        self.bounds.size().min_element().max(MESH_SHELL_THICKNESS * self.bounds.size().length()) / 2.0
    }

    /// It is tight only while the mesh is not turned.
    fn bounds(&self, pose: &Pose) -> Aabb {
        self.bounds.placed(pose)
    }

    fn support(&self, direction: DVec3) -> DVec3 {
        let bound = |bounds: &Aabb| -bounds.center().dot(direction) - bounds.size().dot(direction.abs()) / 2.0;
        let find =
            |index: u32| max_by_score(self.corners(index), |at| at.dot(direction)).map(|at| (-at.dot(direction), at));
        self.least(f64::INFINITY, bound, find).map_or(DVec3::ZERO, |(_, corner)| corner)
    }

    /// It counts as a surface, so this is never negative.
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        let bound = |bounds: &Aabb| bounds.distance_to(&Aabb { min: point, max: point });
        let find = |index: u32| {
            Some(point - nearest_on_triangle(self.corners(index), point)).map(|away| (away.length(), away))
        };
        let (distance, away) = self.least(f64::INFINITY, bound, find).unwrap_or((f64::INFINITY, DVec3::Y));
        (distance, away.normalize_or(DVec3::Y))
    }

    fn mass_properties(&self) -> MassProperties {
        let ((volume, center, covariance), stretch) = (self.mesh.moments(), DMat3::from_diagonal(self.scale));
        let inertia = inertia_from_covariance(stretch * covariance * stretch);
        MassProperties { mass: volume, center: center * self.scale, inertia }.scaled(self.scale.element_product().abs())
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        self.cast(ray, f64::INFINITY).map(|(hit, _)| RayInterval::at(hit))
    }

    fn feature_normal(&self, _: DVec3) -> Option<DVec3> {
        None
    }

    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        feature.extend([self.support(direction)]);
        direction
    }
}
