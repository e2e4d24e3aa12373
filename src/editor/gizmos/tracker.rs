//! Follows the pointer along a handle's track.

use glam::DVec3;

use super::handle::{Handle, Track};
use crate::geometry::Ray;

/// A ring counts as seen edge on if the cosine between its axis and the view is below this.
const EDGE_ON_COSINE: f64 = 0.15;

/// How far a handle has been dragged.
pub struct DragTracker {
    handle_at: DVec3,
    track: Track,
    /// The points of the track under the pointer when the drag began, and now.
    first: DVec3,
    last: DVec3,
    /// The angle (rad) dragged around a ring, counting whole turns.
    angle: f64,
    /// The radius of a ring that is seen edge on. Such a ring is dragged along its tangent instead.
    edge_on_radius: Option<f64>,
}

impl DragTracker {
    pub fn new(handle: &Handle, ray: &Ray) -> Option<Self> {
        let (mut track, mut edge_on_radius) = (handle.track, None);
        if let Track::Ring { center, axis } = track
            && axis.dot(ray.direction).abs() < EDGE_ON_COSINE
        {
            (track, edge_on_radius) =
                (Track::Line(ray.direction.cross(axis).normalize()), Some(handle.at.distance(center)));
        }
        let first = point_on_track(track, handle.at, ray)?;
        Some(Self { handle_at: handle.at, track, first, last: first, angle: 0.0, edge_on_radius })
    }

    pub fn follow(&mut self, ray: &Ray) {
        let Some(point) = point_on_track(self.track, self.handle_at, ray) else { return };
        match (self.track, self.edge_on_radius) {
            (Track::Ring { center, axis }, _) => {
                let [from, to] = [self.last, point].map(|point| (point - center).reject_from_normalized(axis));
                self.angle += from.cross(to).dot(axis).atan2(from.dot(to));
            }
            (Track::Line(along), Some(radius)) => self.angle = (point - self.first).dot(along) / radius,
            _ => {}
        }
        self.last = point;
    }

    pub fn angle(&self) -> f64 {
        self.angle
    }

    /// The distance dragged, as a vector in the world.
    pub fn shift(&self) -> DVec3 {
        self.last - self.first
    }
}

/// The point that the ray aims at, on a track through `at`. It is `None` if the ray runs along the track or away from
/// it.
fn point_on_track(track: Track, at: DVec3, ray: &Ray) -> Option<DVec3> {
    let normal = match track {
        Track::Line(along) => (at - ray.origin).reject_from_normalized(along).try_normalize()?,
        Track::Plane(normal) | Track::Ring { axis: normal, .. } => normal,
    };
    let distance = (at - ray.origin).dot(normal) / ray.direction.dot(normal);
    let point = ray.at(Some(distance).filter(|distance| (0.0..50.0 * at.distance(ray.origin)).contains(distance))?);
    Some(if let Track::Line(along) = track { at + (point - at).project_onto_normalized(along) } else { point })
}
