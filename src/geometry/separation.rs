//! The signed distance between two shapes.

use glam::DVec3;

use super::gjk::{self, Difference};
use super::{Pose, Shape, epa};

/// How two shapes A and B come closest, in A's frame.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// Unit, from A toward B.
    pub normal: DVec3,
    /// Negative when they overlap: B must then move this far against `normal` to come free.
    pub distance: f64,
    /// On A's surface. B's witness is `distance` along `normal` from it.
    pub on_a: DVec3,
}

impl Separation {
    pub fn between(a: &Shape, b: &Shape, b_in_a: &Pose) -> Self {
        let cores = match (a, b) {
            (_, Shape::Sphere { .. }) => core_to_point(a, b_in_a.position),
            (Shape::Sphere { .. }, _) => {
                core_to_point(b, b_in_a.local_point(DVec3::ZERO)).map(|found| found.swapped(b_in_a))
            }
            (Shape::Capsule { half_length: half_a, .. }, Shape::Capsule { half_length: half_b, .. }) => {
                segment_to_segment(*half_a, *half_b, b_in_a)
            }
            (Shape::Box { half_size }, _) => from_box(*half_size, b, b_in_a),
            (_, Shape::Box { half_size }) => {
                from_box(*half_size, a, &b_in_a.local_pose(&Pose::IDENTITY)).map(|found| found.swapped(b_in_a))
            }
            _ => None,
        };
        let Self { normal, distance, on_a } = cores.unwrap_or_else(|| of_any_cores(&Difference { a, b, b_in_a }));
        Self { normal, distance: distance - a.rounding() - b.rounding(), on_a: on_a + normal * a.rounding() }
    }

    /// The same finding with the roles exchanged; `frame` places the old A in the new A.
    fn swapped(self, frame: &Pose) -> Self {
        let on_a = frame.point(self.on_a + self.normal * self.distance);
        Self { normal: frame.rotation * -self.normal, distance: self.distance, on_a }
    }

    fn of_points(on_a: DVec3, on_b: DVec3) -> Option<Self> {
        let distance = on_a.distance(on_b);
        (distance > 1e-9).then(|| Self { normal: (on_b - on_a) / distance, distance, on_a })
    }
}

fn of_any_cores(difference: &Difference) -> Separation {
    let mut found = gjk::distance(difference).unwrap_or_else(|simplex| epa::penetration(difference, simplex));
    // Iteration leaves the normal slightly off on curved shapes. An exact one that does as well replaces it.
    let rotation = difference.b_in_a.rotation;
    let of_a = exact_normal(difference.a, found.normal);
    let of_b = exact_normal(difference.b, rotation.conjugate() * -found.normal).map(|normal| rotation * -normal);
    for normal in [of_a, of_b].into_iter().flatten() {
        let distance = difference.gap_along(normal);
        if distance >= found.distance - 1e-9 && normal.dot(found.normal) > 0.9999 {
            found = Separation { normal, distance, on_a: found.on_a };
        }
    }
    found
}

/// The normal of the face, cap or straight side that looks most nearly along `direction`.
fn exact_normal(shape: &Shape, direction: DVec3) -> Option<DVec3> {
    match shape {
        Shape::Box { .. } => Some(nearest_axis(direction)),
        Shape::Hull(hull) => Some(hull.facing(direction).normal),
        Shape::Cylinder { .. } if direction.y.abs() > 0.7 => Some(DVec3::Y * direction.y.signum()),
        Shape::Cylinder { .. } | Shape::Capsule { .. } => direction.with_y(0.0).try_normalize(),
        Shape::Sphere { .. } => None,
    }
}

fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum()
}

/// In closed form, where the point is outside the core.
fn core_to_point(shape: &Shape, point: DVec3) -> Option<Separation> {
    let nearest = match *shape {
        Shape::Box { half_size } => point.clamp(-half_size, half_size),
        Shape::Sphere { .. } => DVec3::ZERO,
        Shape::Capsule { half_length, .. } => DVec3::Y * point.y.clamp(-half_length, half_length),
        Shape::Cylinder { radius, half_length } => {
            point.with_y(0.0).clamp_length_max(radius).with_y(point.y.clamp(-half_length, half_length))
        }
        Shape::Hull(_) => return None,
    };
    Separation::of_points(nearest, point)
}

fn segment_to_segment(half_a: f64, half_b: f64, b_in_a: &Pose) -> Option<Separation> {
    let (center, along) = (b_in_a.position, b_in_a.rotation * DVec3::Y);
    let sine_squared = 1.0 - along.y * along.y;
    let on_line = if sine_squared > 1e-12 { (center.y - along.y * center.dot(along)) / sine_squared } else { center.y };
    let on_a = DVec3::Y * on_line.clamp(-half_a, half_a);
    let on_b = center + along * (on_a - center).dot(along).clamp(-half_b, half_b);
    Separation::of_points(DVec3::Y * on_b.y.clamp(-half_a, half_a), on_b)
}

fn from_box(half_size: DVec3, b: &Shape, b_in_a: &Pose) -> Option<Separation> {
    match *b {
        Shape::Capsule { half_length, .. } => box_to_segment(half_size, half_length, b_in_a),
        _ => None,
    }
    .or_else(|| over_box_face(half_size, b, b_in_a))
}

/// The squared distance along the segment has a slope that rises, and is straight between the places where the
/// segment crosses the box's planes.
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

/// No more than the distance between two shapes, and seldom much less.
pub fn clearance(a: &Shape, b: &Shape, b_in_a: &Pose) -> f64 {
    match (a, b) {
        (Shape::Box { half_size: half_a }, Shape::Box { half_size: half_b }) => {
            super::box_box::separating_axis(*half_a, *half_b, b_in_a, f64::INFINITY).map_or(0.0, |(_, gap)| gap)
        }
        _ => Separation::between(a, b, b_in_a).distance,
    }
}

/// The common case of a shape on a floor: exact when its lowest point is nearer to one face than to any other.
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
