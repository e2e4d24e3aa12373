//! The triangles that a rider may reach, and its distance from one of them.

use glam::{DMat3, DVec3, Vec3};

use super::MeshSweep;
use super::vicinity::{Facet, Vicinity};
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::Ray;
use crate::geometry::queries::distance::Hint;
use crate::geometry::queries::separation::Separation;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::triangle::nearest_on_triangle;
use crate::geometry::tolerances::{LIFTED_GAP, PATCH_ADVANCEMENTS, PATCH_FLATNESS, PATCH_MEETING_GAP};

#[derive(Clone, Copy)]
pub struct Candidate {
    pub index: u32,
    /// Anticlockwise about `face`.
    pub corners: [DVec3; 3],
    /// The unit normal of the side that the rider is more on.
    pub face: DVec3,
    /// The rider's point that is lowest over that side, and its height (m).
    pub lowest: DVec3,
    pub height: f64,
    /// A unit vector toward the rider, along which the two are at least `bound` (m) apart.
    pub axis: DVec3,
    pub bound: f64,
    /// The index of the plane that it has made, or that hides it.
    pub plane: Option<usize>,
}

/// How a rider lies against one triangle.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// m: how far the rider has been moved.
    pub shift: DVec3,
    /// The unit normal toward the rider, and the distance (m) along it.
    pub normal: DVec3,
    pub distance: f64,
    /// The rider's nearest point, as it is before the shift.
    pub on_rider: DVec3,
}

impl Meeting {
    pub fn on_mesh(&self) -> DVec3 {
        self.on_rider + self.shift - self.normal * self.distance
    }
}

impl Candidate {
    /// How far its highest corner lies along `normal`.
    #[inline]
    pub fn top(&self, normal: DVec3) -> f64 {
        let [a, b, c] = self.corners;
        DVec3::new(a.dot(normal), b.dot(normal), c.dot(normal)).max_element()
    }

    /// Takes the unit vector `axis`, along which the rider's lowest point lies at `lowest` (m), if that parts the two by more.
    #[inline]
    pub fn try_axis(&mut self, (axis, lowest): (DVec3, f64)) {
        let gap = lowest - self.top(axis);
        if gap > self.bound {
            (self.axis, self.bound) = (axis, gap);
        }
    }

    /// m: the two stay at least this far apart while the rider goes straight on by `travel`.
    #[inline]
    pub fn least_gap(&self, travel: DVec3) -> f64 {
        (self.height + travel.dot(self.face).min(0.0)).max(self.bound + travel.dot(self.axis).min(0.0))
    }

    #[inline]
    fn lies_under(&self, point: DVec3) -> bool {
        let [a, b, c] = self.corners;
        let is_within = |from: DVec3, to: DVec3| (to - from).cross(point - from).dot(self.face) >= 0.0;
        is_within(a, b) & is_within(b, c) & is_within(c, a)
    }
}

impl MeshSweep<'_> {
    /// m: how far the mesh may turn the rider from its straight way, before it meets triangles that are not candidates.
    pub(super) fn leeway(&self) -> f64 {
        self.travel.length().min(self.size)
    }

    /// Lists the triangles within reach.
    pub(super) fn gather(&self, vicinity: Option<&mut Vicinity>, candidates: &mut Vec<Candidate>) {
        let (rider_pose, basis) = (self.pose.local_pose(&Pose::IDENTITY), DMat3::from_quat(self.pose.rotation));
        let (length, travel) = (self.travel.length(), rider_pose.rotation * self.travel);
        // Turned any way, the rider ends no farther from its start than it would have gone straight.
        let (region, reach) = (self.rider.bounds(&rider_pose), self.margin + length);
        let (wide, near) = (region.grown(self.margin + self.leeway()), region.grown(reach));
        let swept = wide.swept(travel);
        let swept = Aabb { min: swept.min.max(near.min), max: swept.max.min(near.max) };
        let (ray, radius) = (Ray { origin: region.center(), direction: travel }, self.rider.bounding_radius());
        let accepts = |bounds: &Aabb| {
            (length <= self.size
                || ray.distance_to_aabb(&Aabb::around(bounds.center(), (bounds.size() + wide.size()) / 2.0)) <= 1.0)
                && (16.0 * bounds.size().length_squared() > radius * radius || {
                    let (distance, normal) = self.rider.signed_distance(self.pose.point(bounds.center()));
                    distance - bounds.size().dot((rider_pose.rotation * normal).abs()) / 2.0 <= reach
                })
        };
        candidates.clear();
        let mut add = |facet: &Facet| candidates.extend(self.candidate(facet, &basis, reach));
        match vicinity.and_then(|vicinity| vicinity.around(self.mesh, &swept, travel)) {
            Some(facets) => facets.for_each(add),
            None => {
                self.mesh.query(&swept, accepts, |index, corners| Facet::new(index, corners).iter().for_each(&mut add))
            }
        }
    }

    /// `None` if the triangle is more than `reach` (m) away. `basis` has the mesh's axes.
    #[inline]
    pub(super) fn candidate(&self, facet: &Facet, basis: &DMat3, reach: f64) -> Option<Candidate> {
        let mut parted = (DVec3::ZERO, f64::NEG_INFINITY);
        if facet.axis != Vec3::ZERO {
            let (own, [a, b, c]) = (facet.axis.as_dvec3(), facet.corners);
            let (axis, top) = (*basis * own, DVec3::new(a.dot(own), b.dot(own), c.dot(own)).max_element());
            parted = (axis, (self.lowest(axis) - self.pose.position).dot(axis) - top);
            if parted.1 > reach {
                return None;
            }
        }
        let placed = |corner: usize| *basis * facet.corners[corner] + self.pose.position;
        let (index, normal, [a, b, c]) = (facet.index, *basis * facet.normal, [placed(0), placed(1), placed(2)]);
        let side = |face: DVec3, corners: [DVec3; 3]| {
            let lowest = self.lowest(face);
            let height = (lowest - a).dot(face);
            Candidate { index, corners, face, lowest, height, axis: face, bound: height, plane: None }
        };
        // Only a hull need not lie evenly about its origin.
        let mut found = if a.dot(normal) <= 0.0 { side(normal, [a, b, c]) } else { side(-normal, [a, c, b]) };
        if let Shape::Hull(hull) = self.rider
            && found.height < (a - hull.middle).dot(found.face).min(0.0)
        {
            let [a, b, c] = found.corners;
            found = Some(side(-found.face, [a, c, b])).filter(|other| other.height > found.height).unwrap_or(found);
        }
        if found.height > reach {
            return None;
        } else if found.lies_under(found.lowest) {
            // Of triangles that are equally near, the one whose distance is known comes first.
            found.bound -= PATCH_FLATNESS * self.size;
        } else if let Shape::Sphere { radius } = *self.rider {
            let (toward, distance) = nearest_on_triangle(found.corners, DVec3::ZERO).normalize_and_length();
            (found.axis, found.bound) =
                if distance > 0.0 { (-toward, distance - radius) } else { (found.face, -radius) };
        } else if parted.1 > found.height {
            (found.axis, found.bound) = parted;
        } else {
            let [a, b, c] = found.corners;
            let (mut beside, mut sideways, height) = (f64::NEG_INFINITY, DVec3::ZERO, found.height);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let outward = (to - from).cross(found.face);
                // Only an edge that has the lowest point beyond it can have the whole rider beyond it.
                if outward.dot(found.lowest - from) > 0.0 {
                    let outward = outward.normalize();
                    let own = (self.lowest(outward) - from).dot(outward);
                    (beside, sideways) = if own > beside { (own, outward) } else { (beside, sideways) };
                }
            }
            if beside.min(height) > 0.0 {
                found.bound = (beside * beside + height * height).sqrt();
                found.axis = (sideways * beside + found.face * height) * found.bound.recip();
            } else if beside > height {
                (found.axis, found.bound) = (sideways, beside);
            }
        }
        (found.bound <= reach).then_some(found)
    }

    /// How the rider lies against a triangle after a `shift`. Beyond `reach` (m), the distance is only a lower bound.
    pub(super) fn meeting(&self, candidate: &Candidate, shift: DVec3, reach: f64) -> Meeting {
        let Candidate { face, lowest, corners, .. } = *candidate;
        let height = candidate.height + shift.dot(face);
        if height >= -self.step && candidate.lies_under(lowest + shift) {
            return Meeting { shift, normal: face, distance: height, on_rider: lowest };
        }
        if let Shape::Sphere { radius } = *self.rider {
            let away = shift - nearest_on_triangle(corners, shift);
            let normal = away.normalize_or(face);
            return Meeting { shift, normal, distance: away.length() - radius, on_rider: normal * -radius };
        }
        let is_apart = candidate.bound + shift.dot(candidate.axis) > LIFTED_GAP * self.rider.bounding_radius();
        let guess = if is_apart { Some(-candidate.axis) } else { (height >= -self.step).then_some(-face) };
        let mut hint = Hint { normal: guess, ..Hint::default() };
        let found = Separation::to_triangle(self.rider, corners.map(|corner| corner - shift), reach, &mut hint);
        Meeting { shift, normal: -found.normal, distance: found.distance, on_rider: found.on_a }
    }

    /// When, as a fraction of `travel` below `limit`, and how the rider first meets a triangle on its way on from `shift`.
    /// The distance is convex along the way, so Newton's method never steps past the meeting.
    pub(super) fn cast(
        &self,
        candidate: &Candidate,
        shift: DVec3,
        travel: DVec3,
        limit: f64,
    ) -> Option<(f64, Meeting)> {
        let (near, length) = (PATCH_MEETING_GAP * self.size, travel.length());
        let (mut time, mut left) = (0.0_f64, PATCH_ADVANCEMENTS);
        for (axis, gap) in [(candidate.face, candidate.height), (candidate.axis, candidate.bound)] {
            let (gap, closing) = (gap + shift.dot(axis), -travel.dot(axis));
            if gap > near + limit * closing.max(0.0) {
                return None;
            } else if gap > near {
                time = time.max((gap - near / 2.0) / closing);
            }
        }
        loop {
            let meeting = self.meeting(candidate, shift + travel * time, near + (limit - time) * length);
            let closing = -travel.dot(meeting.normal);
            if meeting.distance <= near || left == 0 {
                return Some((time, meeting));
            } else if meeting.distance > closing * (limit - time) {
                return None;
            }
            (time, left) = (time + (meeting.distance - near / 2.0) / closing, left - 1);
        }
    }
}
