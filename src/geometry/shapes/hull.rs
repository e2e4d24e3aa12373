//! The convex hull of a set of points.

use glam::{DMat3, DVec3};

use super::convex::{Convex, Feature, MAX_FEATURE_CORNERS, NO_CORNER};
use super::mass::{MassProperties, inertia_from_covariance};
use super::quickhull::{convex_outline, quickhull};
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::extremes::Extremes;
use crate::geometry::math::matrix::outer;
use crate::geometry::math::max_by_score;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval};
use crate::geometry::tolerances::{HULL_FLATNESS, HULL_MERGE_COSINE};

/// A convex polyhedron, with coplanar triangles merged into polygonal faces.
#[derive(Clone, Debug, PartialEq)]
pub struct Hull {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Face>,
    /// The mean of the vertices, which lies inside it.
    pub middle: DVec3,
    /// The distance from the origin to the farthest vertex.
    bounding_radius: f64,
    /// Twice the distance from its middle to the nearest face, which is never more than the true width.
    thickness: f64,
    /// Whether no face has more than four corners.
    has_small_faces: bool,
    /// The vertices and the faces' normals again, for support queries.
    vertex_search: Extremes,
    face_search: Extremes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    pub normal: DVec3,
    /// The face's plane is `normal · point = offset`.
    pub offset: f64,
    /// The polygon, anticlockwise seen from outside.
    pub corners: Vec<DVec3>,
}

impl Face {
    /// The point of the polygon that is nearest to `point`.
    fn nearest(&self, point: DVec3) -> DVec3 {
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let facing = edges.filter(|&(&from, &to)| (to - from).cross(self.normal).dot(point - from) > 0.0);
        let on_edges = facing.map(|(&from, &to)| {
            from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
        });
        max_by_score(on_edges, |near| -near.distance_squared(point))
            .unwrap_or_else(|| point - self.normal * (self.normal.dot(point) - self.offset))
    }
}

impl Hull {
    /// The signed distance and its gradient. Outside an edge or a corner, it is more than the height over any face.
    pub(in crate::geometry) fn exact_distance(&self, point: DVec3) -> (f64, DVec3) {
        let seen = self.faces.iter().filter(|face| face.normal.dot(point) > face.offset);
        let away = max_by_score(seen.map(|face| point - face.nearest(point)), |away| -away.length_squared());
        away.and_then(|away| Some((away.length(), away.try_normalize()?)))
            .filter(|&(distance, _)| distance > HULL_FLATNESS * self.bounding_radius)
            .unwrap_or_else(|| self.signed_distance(point))
    }

    /// The hull of `points`, or `None` when they enclose no volume.
    pub fn new(points: &[DVec3]) -> Option<Self> {
        let tolerance = HULL_FLATNESS * Aabb::of_points(points.iter().copied()).size().length();
        let polytope = quickhull(points, tolerance)?;
        let mut faces: Vec<Face> = Vec::new();
        for triangle in polytope.triangles.iter().filter(|triangle| triangle.offset.is_finite()) {
            let corners = triangle.corners.map(|corner| polytope.points[corner]);
            let is_coplanar = |face: &&mut Face| {
                face.normal.dot(triangle.normal) > HULL_MERGE_COSINE
                    && corners.iter().all(|&corner| (face.normal.dot(corner) - face.offset).abs() <= tolerance)
            };
            match faces.iter_mut().find(is_coplanar) {
                Some(face) => face.corners.extend(corners),
                None => {
                    faces.push(Face { normal: triangle.normal, offset: triangle.offset, corners: corners.to_vec() })
                }
            }
        }
        let mut vertices = Vec::new();
        for face in &mut faces {
            face.corners = convex_outline(&face.corners, face.normal, tolerance);
            for corner in &face.corners {
                if !vertices.contains(corner) {
                    vertices.push(*corner);
                }
            }
        }
        faces.retain(|face| face.corners.len() >= 3);
        let bounding_radius = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max);
        let middle = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
        let depths = faces.iter().map(|face| face.offset - face.normal.dot(middle));
        let thickness = 2.0 * depths.fold(bounding_radius, f64::min);
        let normals: Vec<DVec3> = faces.iter().map(|face| face.normal).collect();
        let [vertex_search, face_search] = [&vertices, &normals].map(|vectors| Extremes::new(vectors));
        let has_small_faces = faces.iter().all(|face| face.corners.len() <= 4);
        Some(Self { has_small_faces, vertices, faces, middle, bounding_radius, thickness, vertex_search, face_search })
    }

    /// The face whose normal is nearest to `direction`.
    fn support_face(&self, direction: DVec3) -> &Face {
        &self.faces[self.face_search.farthest(direction)]
    }
}

impl Convex for Hull {
    #[inline]
    fn bounding_radius(&self) -> f64 {
        self.bounding_radius
    }

    fn thickness(&self) -> f64 {
        self.thickness
    }

    #[inline]
    fn bounds(&self, pose: &Pose) -> Aabb {
        let basis = DMat3::from_quat(pose.rotation);
        let Aabb { min, max } = Aabb::of_points(self.vertices.iter().map(|&vertex| basis * vertex));
        Aabb { min: min + pose.position, max: max + pose.position }
    }

    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.vertices[self.vertex_search.farthest(direction)]
    }

    #[inline]
    fn support_corner(&self, direction: DVec3) -> (DVec3, u8) {
        let index = self.vertex_search.farthest(direction);
        (self.vertices[index], index.min(NO_CORNER.into()) as u8)
    }

    #[inline]
    fn corner(&self, number: u8) -> Option<DVec3> {
        self.vertices.get(usize::from(number)).copied().filter(|_| number != NO_CORNER)
    }

    /// This is the distance to the farthest face plane, which is a little short beyond an edge or a corner.
    #[inline]
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        let heights = self.faces.iter().map(|face| (face.normal.dot(point) - face.offset, face.normal));
        max_by_score(heights, |height| height.0).expect("a hull has faces")
    }

    /// Sums tetrahedra that share one vertex. About it, each has the covariance ∫xxᵀ = V/20 · (Σpᵢpᵢᵀ + (Σpᵢ)(Σpᵢ)ᵀ).
    fn mass_properties(&self) -> MassProperties {
        let apex = self.vertices[0];
        let (mut mass, mut moment, mut covariance) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for face in &self.faces {
            for edge in face.corners[1..].windows(2) {
                let [a, b, c] = [face.corners[0] - apex, edge[0] - apex, edge[1] - apex];
                let (volume, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
                mass += volume;
                moment += sum * (volume / 4.0);
                covariance += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (volume / 20.0);
            }
        }
        let center = moment / mass;
        MassProperties {
            mass,
            center: apex + center,
            inertia: inertia_from_covariance(covariance - outer(center, center) * mass),
        }
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        ray.clip_to_half_spaces(self.faces.iter().map(|face| (face.normal, face.offset)))
    }

    #[inline]
    fn feature_normal(&self, direction: DVec3) -> Option<DVec3> {
        Some(self.support_face(direction).normal)
    }

    #[inline]
    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        let face = self.support_face(direction);
        let stride = if self.has_small_faces { 1 } else { face.corners.len().div_ceil(MAX_FEATURE_CORNERS) };
        face.corners.iter().step_by(stride).for_each(|&corner| feature.push(corner));
        face.normal
    }

    #[inline]
    fn has_small_features(&self) -> bool {
        self.has_small_faces
    }

    #[inline]
    fn face_plane(&self, index: usize) -> Option<(DVec3, f64)> {
        self.faces.get(index).map(|face| (face.normal, face.offset))
    }
}
