//! The sun's direction, and the cascades of its shadow map: nested squares that each cover more of the scene.

use glam::{DMat3, DMat4, DVec3, Mat4, Vec4};

use super::viewpoint::Viewpoint;

const TOWARD_SUN: DVec3 = DVec3::new(0.74, 0.63, 0.24);
pub const MAX_CASCADES: usize = 4;

/// The rotation from the world to the sun's frame, whose Z axis points at the sun.
pub fn sun_frame() -> DMat3 {
    let sun = TOWARD_SUN.normalize();
    let right = DVec3::Y.cross(sun).normalize();
    DMat3::from_cols(right, sun.cross(right), sun).transpose()
}

#[derive(Clone, Copy)]
pub struct Cascade {
    /// The centre relative to the eye, in the sun's frame.
    center: DVec3,
    /// Half the width, in metres.
    radius: f64,
}

impl Cascade {
    /// The `count` cascades for a viewpoint, nearest first, each `side` texels wide.
    ///
    /// Their sizes change in steps and their centres move by whole texels, so shadows do not shimmer as the camera
    /// moves.
    pub fn all(viewpoint: &Viewpoint, count: usize, side: u32) -> impl Iterator<Item = Self> {
        // A cascade of this radius reaches the camera's target.
        let focus = 1.25_f64.powf((0.7 * viewpoint.distance().max(0.01)).log(1.25).ceil());
        let (nearest, farthest) = match count {
            ..=2 => (focus, (12.0 * focus).min(55.0)),
            3 => (0.8 * focus, (30.0 * focus).min(100.0)),
            _ => (0.45 * focus, (40.0 * focus).min(140.0)),
        };
        let growth = (farthest.max(4.0 * focus) / nearest).powf(1.0 / (count - 1) as f64);
        let eye = sun_frame() * viewpoint.eye;
        let forward = sun_frame() * (viewpoint.target - viewpoint.eye).normalize_or(DVec3::Z);
        (0..count).map(move |index| {
            let radius = nearest * growth.powi(index as i32);
            let texel = 2.0 * radius / f64::from(side);
            Self { center: ((eye + forward * 0.9 * radius) / texel).round() * texel - eye, radius }
        })
    }

    /// The centre and the inverse of the radius, as the shader takes them.
    pub fn packed(&self) -> Vec4 {
        self.center.extend(self.radius.recip()).as_vec4()
    }

    /// The orthographic projection for eye-relative positions. Depth is reversed, as in the main view, and its range
    /// must match the shader's.
    pub fn projection(&self) -> Mat4 {
        let scale = DVec3::new(1.0, 1.0, 1.0 / 64.0) / self.radius;
        let shift = DMat4::from_translation(DVec3::Z * 0.5 - self.center * scale);
        (shift * DMat4::from_scale(scale) * DMat4::from_mat3(sun_frame())).as_mat4()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_point_keeps_its_place_within_a_texel_however_the_camera_moves() {
        const SIDE: u32 = 1024;
        let (mut random, point) = (Random::new(1), DVec3::new(3.1, 0.4, -2.7));
        let mut places = || {
            let eye = random.vector(10.0);
            let viewpoint = Viewpoint::new(eye, eye + random.rotation() * DVec3::Z * 20.0);
            let in_texels = |cascade: Cascade| {
                cascade.projection().transform_point3((point - eye).as_vec3()).truncate() * SIDE as f32 / 2.0
            };
            Cascade::all(&viewpoint, MAX_CASCADES, SIDE).map(in_texels).collect::<Vec<_>>()
        };
        let first = places();
        for _ in 0..20 {
            for shift in places().into_iter().zip(&first).map(|(place, first)| place - *first) {
                assert!((shift - shift.round()).length() < 1e-3, "{shift}");
            }
        }
    }
}
