//! The camera's position and its projection.

use glam::camera::rh::{proj::directx, view};
use glam::{DVec2, DVec3, Mat4, Vec3};

use crate::geometry::Ray;

/// The vertical field of view, in radians.
const FIELD_OF_VIEW: f64 = 0.75;

#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub eye: DVec3,
    /// The point that is looked at. Shadows are sharpest around it.
    pub target: DVec3,
    /// For an orthographic view, its height in metres.
    pub flat_height: Option<f64>,
}

impl Viewpoint {
    /// A view in perspective.
    pub fn new(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, flat_height: None }
    }

    /// An orthographic view from the unit `direction`, in which things are as large as they are in perspective at `distance`.
    pub fn flat(target: DVec3, direction: DVec3, distance: f64) -> Self {
        // The eye stands farther back, so that what is nearer than `distance` is not cut off.
        let eye = target + direction * (distance + distance.max(10.0));
        Self { eye, target, flat_height: Some(2.0 * (FIELD_OF_VIEW / 2.0).tan() * distance) }
    }

    /// The start of the line of sight to a point.
    pub fn eye_over(&self, point: DVec3) -> DVec3 {
        self.flat_height.map_or(self.eye, |_| self.eye + (point - self.eye).reject_from(self.target - self.eye))
    }

    /// The depth at which a view in perspective has the scale that an orthographic one has everywhere.
    pub(super) fn flat_depth(&self) -> Option<f64> {
        self.flat_height.map(|height| height / (2.0 * (FIELD_OF_VIEW / 2.0).tan()))
    }

    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// The height of the view, in metres, at a point's depth.
    pub fn height_at(&self, point: DVec3) -> f64 {
        let depth = || (point - self.eye).dot((self.target - self.eye).normalize_or(DVec3::Z)).max(1e-3);
        2.0 * (FIELD_OF_VIEW / 2.0).tan() * self.flat_depth().unwrap_or_else(depth)
    }

    /// The distance from which a sphere of this radius just fills the height of the view.
    pub fn distance_to_fit(radius: f64) -> f64 {
        radius / (FIELD_OF_VIEW / 2.0).sin()
    }

    /// The eye's right, up and forward directions, scaled so that ±right ± up + forward point at the corners of the
    /// view.
    pub(super) fn frustum(&self, aspect: f64) -> [DVec3; 3] {
        let (forward, spread) = ((self.target - self.eye).normalize_or(DVec3::Z), (FIELD_OF_VIEW / 2.0).tan());
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        [right * spread * aspect, right.cross(forward) * spread, forward]
    }

    /// The ray through a point given in normalised device coordinates, which run from −1 to 1 with Y up.
    pub fn ray(&self, point: DVec2, aspect: f64) -> Ray {
        let [right, up, forward] = self.frustum(aspect);
        let aside = right * point.x + up * point.y;
        match self.flat_depth() {
            Some(depth) => Ray { origin: self.eye + aside * depth, direction: forward },
            None => Ray { origin: self.eye, direction: (aside + forward).normalize() },
        }
    }

    /// A point's normalised device coordinates, or `None` if it is behind the eye.
    pub fn project(&self, point: DVec3, aspect: f64) -> Option<DVec2> {
        let [x, y, depth] = self.frustum(aspect).map(|axis| (point - self.eye).dot(axis) / axis.length_squared());
        (depth > 0.0).then(|| DVec2::new(x, y) / self.flat_depth().unwrap_or(depth))
    }

    /// The matrix from eye-relative positions to clip space. Depth is reversed and, in perspective, has no far plane, which keeps it
    /// precise at every distance.
    pub(super) fn view_projection(&self, aspect: f64) -> Mat4 {
        let [_, up, forward] = self.frustum(aspect).map(|axis| axis.normalize().as_vec3());
        let near = (0.02 * self.distance()).min(0.3);
        let projection = match self.flat_height {
            Some(height) => {
                let [x, y, far] =
                    [height * aspect / 2.0, height / 2.0, 2.0 * self.distance() + 300.0].map(|size| size as f32);
                directx::orthographic(-x, x, -y, y, far, near as f32)
            }
            None => directx::perspective_infinite_reverse(FIELD_OF_VIEW as f32, aspect as f32, near as f32),
        };
        projection * view::look_to_mat4(Vec3::ZERO, forward, up)
    }
}
