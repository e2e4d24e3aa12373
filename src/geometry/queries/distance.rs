//! The signed distance between two shapes: in closed form for the common pairs, and otherwise by GJK and EPA.

use glam::DVec3;

use super::gjk::{self, Difference, MinkowskiDifference, SupportPoint, Witnesses};
use super::separation::Separation;
use super::to_cylinder::Corners;
use super::{epa, sat};
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::cylinder::Cylinder;
use crate::geometry::tolerances::{
    FORESEEN_COSINE, GJK_PRECISION, LIFTED_GAP, LIFTED_SLIDE, MAX_LIFT, NORMAL_SNAP_COSINE, NORMAL_SNAP_SLACK,
    PARALLEL_SEGMENTS, ROUGH_DISTANCE,
};

/// What is known of a pair of shapes before a search. It saves time, and the search brings its witnesses up to date.
#[derive(Clone, Copy, Default)]
pub struct Hint {
    /// A normal that the shapes have lately had.
    pub normal: Option<DVec3>,
    pub witnesses: Witnesses,
}

impl Separation {
    /// The separation of `a` from `b`, whose pose in `a`'s frame is `b_in_a`.
    pub fn between(a: &Shape, b: &Shape, b_in_a: &Pose) -> Self {
        Self::within(a, b, b_in_a, f64::INFINITY, &mut Hint::default())
    }

    /// As [`Self::between`], except that a distance of over `margin` may be only a lower bound.
    #[inline]
    pub fn within(a: &Shape, b: &Shape, b_in_a: &Pose, margin: f64, hint: &mut Hint) -> Self {
        Self::of_cores(a, b, b_in_a, margin, |difference, radii| by_gjk_and_epa(difference, margin + radii, hint))
    }

    /// A normal along which the shapes are apart by most of their distance, and by more than `near` (m), with the gap along
    /// it. If there is none, the gap is at most `near`. It has no witness point.
    pub fn roughly(a: &Shape, b: &Shape, b_in_a: &Pose, near: f64, guess: DVec3) -> Self {
        Self::of_cores(a, b, b_in_a, near, |difference, radii| {
            let is_enough = |lower: f64, upper: f64| {
                upper - radii <= near || lower - radii > near.max(ROUGH_DISTANCE * (upper - radii))
            };
            let overlap = Self { normal: guess, distance: 0.0, on_a: DVec3::ZERO };
            gjk::distance((difference, DVec3::ZERO), &[difference.support(guess)], is_enough)
                .map_or(overlap, |found| found.0)
        })
    }

    /// `search` is for the cores that have no closed form. It is also given the sum of the convex radii.
    #[inline]
    fn of_cores(
        a: &Shape,
        b: &Shape,
        b_in_a: &Pose,
        margin: f64,
        search: impl FnOnce(&MinkowskiDifference, f64) -> Self,
    ) -> Self {
        let cores = match (a, b) {
            (Shape::Mesh(mesh), _) => return mesh.separation(b, b_in_a, margin),
            (_, Shape::Mesh(mesh)) => {
                return mesh.separation(a, &b_in_a.local_pose(&Pose::IDENTITY), margin).swapped(b_in_a);
            }
            (_, Shape::Sphere { .. }) => core_to_point(a, b_in_a.position),
            (Shape::Sphere { .. }, _) => {
                core_to_point(b, b_in_a.local_point(DVec3::ZERO)).map(|found| found.swapped(b_in_a))
            }
            (Shape::Capsule { half_length: half_a, .. }, Shape::Capsule { half_length: half_b, .. }) => {
                segment_to_segment(*half_a, *half_b, b_in_a)
            }
            (Shape::Box { half_size }, _) => box_to_core(*half_size, b, b_in_a),
            (_, Shape::Box { half_size }) => {
                box_to_core(*half_size, a, &b_in_a.local_pose(&Pose::IDENTITY)).map(|found| found.swapped(b_in_a))
            }
            (Shape::Cylinder { .. } | Shape::Capsule { .. }, Shape::Cylinder { .. } | Shape::Capsule { .. }) => {
                side_to_side([a, b], b_in_a)
            }
            _ => None,
        };
        let Self { normal, distance, on_a } = cores
            .unwrap_or_else(|| search(&MinkowskiDifference::new(a, b, b_in_a), a.convex_radius() + b.convex_radius()));
        Self {
            normal,
            distance: distance - a.convex_radius() - b.convex_radius(),
            on_a: on_a + normal * a.convex_radius(),
        }
    }
}

/// A lower bound on the distance between two shapes, which is seldom much too low. For boxes it is cheaper to find.
pub fn distance_lower_bound(a: &Shape, b: &Shape, b_in_a: &Pose) -> f64 {
    match (a, b) {
        (Shape::Box { half_size: half_a }, Shape::Box { half_size: half_b }) => {
            sat::separating_axis(*half_a, *half_b, b_in_a, f64::INFINITY).map_or(0.0, |(_, gap)| gap)
        }
        _ => Separation::between(a, b, b_in_a).distance,
    }
}

/// A lower bound on the distance between two shapes, which is more than `near` (m) if their distance is.
pub fn clearance(a: &Shape, b: &Shape, b_in_a: &Pose, near: f64) -> f64 {
    clearance_along(a, b, b_in_a, near, &mut None)
}

/// As [`clearance`]. The unit vector `axis` is tried first, and becomes the one along which the bound was found.
#[inline]
pub fn clearance_along(a: &Shape, b: &Shape, b_in_a: &Pose, near: f64, axis: &mut Option<DVec3>) -> f64 {
    // A ball's distance is as quickly found anew.
    if let Some(axis) = axis.filter(|_| !matches!(a, Shape::Sphere { .. }) && !matches!(b, Shape::Sphere { .. })) {
        let gap = (b.support_at(b_in_a, -axis) - a.support(axis)).dot(axis) - a.convex_radius() - b.convex_radius();
        if gap > near {
            return gap;
        }
    }
    let found = match (a, b) {
        (Shape::Box { half_size: half_a }, Shape::Box { half_size: half_b }) => {
            sat::separating_axis(*half_a, *half_b, b_in_a, f64::INFINITY)
        }
        _ => None,
    };
    let (normal, distance) = found.unwrap_or_else(|| {
        let found = Separation::roughly(a, b, b_in_a, near, axis.unwrap_or(b_in_a.position));
        (found.normal, found.distance)
    });
    *axis = Some(normal);
    distance
}

/// The separation of cores that touch, or nearly, at about the normal `guess`, along which they have this `gap`. `size` (m) is
/// the smaller one's bounding radius.
///
/// Lifted apart along that, they need no EPA. Their separating plane then serves for the true pose too, if lifting has not
/// also slid them along it.
pub(super) fn by_lifting(
    (difference, size): (&impl Difference, f64),
    start: &[SupportPoint],
    (mut guess, mut gap): (DVec3, f64),
) -> Option<(Separation, Witnesses)> {
    for _ in 0..2 {
        let lift = LIFTED_GAP * size - gap;
        if !(0.0..MAX_LIFT * size).contains(&lift) {
            return None;
        }
        let (found, witnesses) = gjk::distance((difference, guess * lift), start, |_, _| false).ok()?;
        let distance = found.distance - lift * found.normal.dot(guess);
        if lift * found.normal.distance(guess) < LIFTED_SLIDE * size {
            return Some((Separation { distance, ..found }, witnesses));
        }
        (guess, gap) = (found.normal, distance);
    }
    None
}

/// The separation of a cylinder from a box or a hull, or a lower bound on it that is over `margin`. It is `None` for other shapes,
/// and in an overlap that the `hint` did not foresee.
fn by_corners(difference: &MinkowskiDifference, margin: f64, hint: &mut Hint) -> Option<Separation> {
    let MinkowskiDifference { a, b, basis, position } = *difference;
    let (side, other, cylinder) = match (a, b) {
        (&Shape::Cylinder { radius, half_length }, Shape::Box { .. } | Shape::Hull(_)) => {
            (1, b, Cylinder { radius, half_length })
        }
        (Shape::Box { .. } | Shape::Hull(_), &Shape::Cylinder { radius, half_length }) => {
            (0, a, Cylinder { radius, half_length })
        }
        _ => return None,
    };
    // The other shape's axes and position in the cylinder's frame.
    let (axes, origin) =
        if side == 1 { (basis, position) } else { (basis.transpose(), basis.transpose_mul_vec3(-position)) };
    let support = |direction: DVec3| {
        let (corner, number) = other.support_corner(axes.transpose_mul_vec3(direction));
        (axes * corner + origin, number)
    };
    let placed = |number: u8| Some((axes * other.corner(number)? + origin, number));
    let mut corners: Corners = hint.witnesses.corners_on(side).filter_map(placed).collect();
    if corners.is_empty() {
        let guess = hint.normal.unwrap_or(position);
        corners.push(support(if side == 1 { -guess } else { axes * guess }));
    }
    let Separation { normal, distance, on_a } = cylinder.to_polyhedron(&mut corners, margin, support)?;
    let (normal, on_a) =
        if side == 1 { (normal, on_a) } else { (basis * -normal, basis * (on_a + normal * distance) + position) };
    hint.witnesses = Witnesses::on(side, corners.iter().map(|corner| corner.1));
    (distance > 0.0 || hint.normal.is_some_and(|guess| guess.dot(normal) > FORESEEN_COSINE)).then_some(Separation {
        normal,
        distance,
        on_a,
    })
}

/// The separation of any two cores, or a lower bound on it that is over `margin`.
fn by_gjk_and_epa(difference: &MinkowskiDifference, margin: f64, hint: &mut Hint) -> Separation {
    let size = difference.a.bounding_radius().min(difference.b.bounding_radius());
    if let Some(found) = by_corners(difference, margin, hint) {
        return found;
    }
    let mut start = difference.recall(hint.witnesses);
    if let Some(found) = hint.normal.and_then(|guess| gjk::across_face(difference, &start, guess))
        && found.distance > -MAX_LIFT * size
    {
        return found;
    }
    let first = difference.support(hint.normal.unwrap_or(difference.position));
    if start.is_empty() {
        start.push(first);
    }
    let lifted = |guess: DVec3| by_lifting((difference, size), &start, (guess, -first.point.dot(guess)));
    let (mut found, witnesses) = hint.normal.and_then(lifted).unwrap_or_else(|| {
        gjk::distance((difference, DVec3::ZERO), &start, |lower, _| lower > margin)
            .unwrap_or_else(|simplex| (epa::penetration(difference, simplex), Witnesses::default()))
    });
    hint.witnesses = witnesses;
    if found.distance > margin || witnesses.has_corners() {
        return found;
    }
    // Iteration leaves the normal slightly off on curved shapes. An exact one that does as well replaces it.
    let of_a = difference.a.feature_normal(found.normal);
    let of_b = difference
        .b
        .feature_normal(difference.basis.transpose_mul_vec3(-found.normal))
        .map(|normal| difference.basis * -normal);
    for normal in [of_a, of_b].into_iter().flatten() {
        if normal.dot(found.normal) > NORMAL_SNAP_COSINE
            && let distance = difference.gap_along(normal)
            && distance >= found.distance - NORMAL_SNAP_SLACK
        {
            found = Separation { normal, distance, on_a: found.on_a };
        }
    }
    found
}

/// The separation of a shape's core from a point outside it, if the shape has a closed form for that.
fn core_to_point(shape: &Shape, point: DVec3) -> Option<Separation> {
    Separation::of_points(shape.closest_core_point(point)?, point)
}

/// The separation of two capsules' cores, given their half lengths. It is `None` if they cross.
fn segment_to_segment(half_a: f64, half_b: f64, b_in_a: &Pose) -> Option<Separation> {
    let (center, along) = (b_in_a.position, b_in_a.rotation * DVec3::Y);
    let sine_squared = 1.0 - along.y * along.y;
    let on_line = if sine_squared > PARALLEL_SEGMENTS {
        (center.y - along.y * center.dot(along)) / sine_squared
    } else {
        center.y
    };
    let on_a = DVec3::Y * on_line.clamp(-half_a, half_a);
    let on_b = center + along * (on_a - center).dot(along).clamp(-half_b, half_b);
    Separation::of_points(DVec3::Y * on_b.y.clamp(-half_a, half_a), on_b)
}

/// Whether a `distance` (m) from a cylinder's side, at `to_cap` metres from its end, is the true one. In an overlap, the cap may
/// be the nearer way out.
pub(super) fn is_side_nearest(distance: f64, to_cap: f64) -> bool {
    distance > -MAX_LIFT * to_cap
}

/// The separation of the cores of two cylinders, or of one and a capsule, if it is no rim or cap that is nearest.
fn side_to_side(shapes: [&Shape; 2], b_in_a: &Pose) -> Option<Separation> {
    let [(half_a, radius_a), (half_b, radius_b)] = shapes.map(|shape| match *shape {
        Shape::Cylinder { radius, half_length } => (half_length, radius),
        _ => (shape.support(DVec3::Y).y, 0.0),
    });
    let Separation { normal, distance, on_a } = segment_to_segment(half_a, half_b, b_in_a)?;
    let tilts = [normal.y * radius_a, b_in_a.local_vector(normal).y * radius_b];
    let heights = [on_a.y, b_in_a.local_point(on_a + normal * distance).y];
    let (distance, to_caps) = (distance - radius_a - radius_b, half_a - heights[0].abs() + half_b - heights[1].abs());
    (tilts.iter().all(|tilt| tilt.abs() < GJK_PRECISION) && is_side_nearest(distance, to_caps.min(half_a).min(half_b)))
        .then(|| Separation { normal, distance, on_a: on_a + normal * radius_a })
}

/// The separation of a box from another shape's core, if a closed form applies.
fn box_to_core(half_size: DVec3, b: &Shape, b_in_a: &Pose) -> Option<Separation> {
    match *b {
        Shape::Capsule { half_length, .. } => box_to_segment(half_size, half_length, b_in_a),
        _ => None,
    }
    .or_else(|| over_box_face(half_size, b, b_in_a))
}

/// The separation of a box from a capsule's core, or `None` if they overlap. Along the segment, the slope of the
/// squared distance rises, and is linear between the points where the segment crosses the box's planes. This finds the
/// piece in which the slope is zero.
fn box_to_segment(half_size: DVec3, half_length: f64, b_in_a: &Pose) -> Option<Separation> {
    let (center, along) = (b_in_a.position, b_in_a.rotation * DVec3::Y);
    let slope = |at: f64| {
        let point = center + along * at;
        (at, (point - point.clamp(-half_size, half_size)).dot(along))
    };
    let (mut low, mut high) = (slope(-half_length), slope(half_length));
    let at = if low.1 >= 0.0 {
        low.0
    } else if high.1 <= 0.0 {
        high.0
    } else {
        for crossing in [half_size, -half_size].into_iter().flat_map(|side| ((side - center) / along).to_array()) {
            if low.0 < crossing && crossing < high.0 {
                match slope(crossing) {
                    found if found.1 < 0.0 => low = found,
                    found => high = found,
                }
            }
        }
        low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
    };
    let point = center + along * at;
    Separation::of_points(point.clamp(-half_size, half_size), point)
}

/// The common case of a shape on a floor. It applies, and is exact, when the shape's lowest point is nearer to that
/// face of the box than to any other.
fn over_box_face(half_size: DVec3, b: &Shape, b_in_a: &Pose) -> Option<Separation> {
    let axis = (b_in_a.position.abs() - half_size).max_position();
    let normal = DVec3::AXES[axis] * b_in_a.position[axis].signum();
    let lowest = b.support_at(b_in_a, -normal);
    let distance = lowest.dot(normal) - half_size[axis];
    let mut clearance = half_size - lowest.abs();
    clearance[axis] = half_size[axis] + lowest.dot(normal);
    (clearance.min_element() >= (-distance).max(0.0)).then(|| Separation {
        normal,
        distance,
        on_a: lowest - normal * distance,
    })
}
