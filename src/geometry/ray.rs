//! Rays against shapes, in closed form.

use glam::DVec3;

use super::{Aabb, Pose, Shape};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Unit.
    pub direction: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f64,
    /// Unit, out of the surface.
    pub normal: DVec3,
}

/// The stretch of a ray's whole line that lies inside a convex region.
#[derive(Clone, Copy)]
struct Chord {
    entry: RayHit,
    exit: f64,
}

impl Chord {
    const WHOLE: Self =
        Self { entry: RayHit { distance: f64::NEG_INFINITY, normal: DVec3::ZERO }, exit: f64::INFINITY };

    fn within(self, other: Self) -> Option<Self> {
        let entry = if other.entry.distance > self.entry.distance { other.entry } else { self.entry };
        let exit = self.exit.min(other.exit);
        (entry.distance <= exit).then_some(Self { entry, exit })
    }
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// Where the ray enters the shape. A ray that starts inside does not hit it.
    pub fn hit(&self, shape: &Shape, pose: &Pose) -> Option<RayHit> {
        let local = Self { origin: pose.local_point(self.origin), direction: pose.local_vector(self.direction) };
        let entry = local.through(shape)?.entry;
        (entry.distance >= 0.0).then(|| RayHit { distance: entry.distance, normal: pose.rotation * entry.normal })
    }

    /// Whether the ray's first `length` metres meet the box.
    pub fn meets(&self, bounds: &Aabb, length: f64) -> bool {
        self.through_box(bounds).is_some_and(|chord| chord.exit >= 0.0 && chord.entry.distance <= length)
    }

    fn through(&self, shape: &Shape) -> Option<Chord> {
        match *shape {
            Shape::Box { half_size } => self.through_box(&Aabb::around(DVec3::ZERO, half_size)),
            Shape::Sphere { radius } => through_ball(self.origin, self.direction, radius),
            Shape::Cylinder { radius, half_length } => {
                let tube = through_ball(self.origin.with_y(0.0), self.direction.with_y(0.0), radius)?;
                tube.within(self.behind([(DVec3::Y, half_length), (DVec3::NEG_Y, half_length)])?)
            }
            Shape::Capsule { radius, half_length } => {
                let cap = |y: f64| through_ball(self.origin - DVec3::Y * y, self.direction, radius);
                let parts =
                    [cap(half_length), cap(-half_length), self.through(&Shape::Cylinder { radius, half_length })];
                parts.into_iter().flatten().min_by(|a, b| a.entry.distance.total_cmp(&b.entry.distance))
            }
            Shape::Hull(ref hull) => self.behind(hull.faces.iter().map(|face| (face.normal, face.offset))),
        }
    }

    fn through_box(&self, bounds: &Aabb) -> Option<Chord> {
        self.behind(
            DVec3::AXES.into_iter().flat_map(|axis| [(axis, bounds.max.dot(axis)), (-axis, -bounds.min.dot(axis))]),
        )
    }

    /// The chord behind every plane `normal · point = offset`.
    fn behind(&self, planes: impl IntoIterator<Item = (DVec3, f64)>) -> Option<Chord> {
        planes.into_iter().try_fold(Chord::WHOLE, |chord, (normal, offset)| {
            let (height, climb) = (normal.dot(self.origin) - offset, normal.dot(self.direction));
            let distance = -height / climb;
            if climb == 0.0 {
                (height <= 0.0).then_some(chord)
            } else if climb < 0.0 {
                chord.within(Chord { entry: RayHit { distance, normal }, ..Chord::WHOLE })
            } else {
                chord.within(Chord { exit: distance, ..Chord::WHOLE })
            }
        })
    }
}

/// Where |origin + t·direction| ≤ radius; `direction` may be shorter than one, or zero.
fn through_ball(origin: DVec3, direction: DVec3, radius: f64) -> Option<Chord> {
    let speed_squared = direction.length_squared();
    if speed_squared < 1e-24 {
        return (origin.length() <= radius).then_some(Chord::WHOLE);
    }
    let middle = -origin.dot(direction) / speed_squared;
    let half_squared = (radius * radius - (origin + direction * middle).length_squared()) / speed_squared;
    (half_squared >= 0.0).then(|| {
        let distance = middle - half_squared.sqrt();
        Chord {
            entry: RayHit { distance, normal: (origin + direction * distance) / radius },
            exit: 2.0 * middle - distance,
        }
    })
}
