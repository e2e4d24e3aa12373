//! What to draw: a viewpoint, and instances sorted by mesh.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx, view};
use glam::{DQuat, DVec2, DVec3, Mat4, Vec3};
use indexmap::IndexMap;

use crate::geometry::{Hull, Pose, Ray, Shape};

/// Vertical, in radians.
const FIELD_OF_VIEW: f64 = 0.75;

/// As a share of the picture's height.
const OUTLINE_WIDTH: f64 = 0.004;
/// Metres from one of a belt's chevrons to the next. The shader has the same.
const CHEVRON_PITCH: f64 = 0.5;

/// The shader has the same order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    Matte,
    Gloss,
    Metal,
    Grid,
    Stripes,
    Planks,
    Tread,
    Lamp,
    /// See-through, with clear edges. It casts no shadow.
    Glass,
    /// Only its far side is drawn, flat and a little too large, which rims the same shape drawn solid.
    Outline,
}

#[derive(Clone, Copy)]
pub struct Material {
    /// sRGB
    pub color: [u8; 3],
    pub surface: Surface,
    pub highlighted: bool,
    pub belt: Option<BeltPattern>,
}

impl Material {
    pub const fn plain(color: [u8; 3], surface: Surface) -> Self {
        Self { color, surface, highlighted: false, belt: None }
    }
}

/// Chevrons on the faces within 60° of `up`. Both vectors are unit, in the shape's frame.
#[derive(Clone, Copy)]
pub struct BeltPattern {
    pub up: DVec3,
    pub direction: DVec3,
    /// How far (m) the chevrons have moved along `direction`.
    pub travel: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub eye: DVec3,
    /// Shadows are sharpest around here.
    pub target: DVec3,
}

impl Viewpoint {
    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// The metres that the picture's height covers at a point's depth.
    pub fn height_at(&self, point: DVec3) -> f64 {
        2.0 * (FIELD_OF_VIEW / 2.0).tan()
            * (point - self.eye).dot((self.target - self.eye).normalize_or(DVec3::Z)).max(1e-3)
    }

    /// The distance from which a ball of this radius just fills the picture's height.
    pub fn distance_to_fit(radius: f64) -> f64 {
        radius / (FIELD_OF_VIEW / 2.0).sin()
    }

    /// The eye's right, up and forward directions, scaled so that (±1, ±1, 1) are the picture's corners.
    pub(super) fn frustum(&self, aspect: f64) -> [DVec3; 3] {
        let (forward, spread) = ((self.target - self.eye).normalize_or(DVec3::Z), (FIELD_OF_VIEW / 2.0).tan());
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        [right * spread * aspect, right.cross(forward) * spread, forward]
    }

    /// The ray through a point of the picture, given from −1 to 1 with Y up.
    pub fn ray(&self, point: DVec2, aspect: f64) -> Ray {
        let [right, up, forward] = self.frustum(aspect);
        Ray { origin: self.eye, direction: (right * point.x + up * point.y + forward).normalize() }
    }

    /// The inverse of [`Self::ray`]; `None` behind the eye.
    pub fn project(&self, point: DVec3, aspect: f64) -> Option<DVec2> {
        let [x, y, depth] = self.frustum(aspect).map(|axis| (point - self.eye).dot(axis) / axis.length_squared());
        (depth > 0.0).then(|| DVec2::new(x, y) / depth)
    }

    /// For positions relative to the eye. Depth is reversed and has no far plane, which keeps it precise everywhere.
    pub(super) fn view_projection(&self, aspect: f64) -> Mat4 {
        let [_, up, forward] = self.frustum(aspect).map(|axis| axis.normalize().as_vec3());
        let near = (0.02 * self.distance()).min(0.3);
        directx::perspective_infinite_reverse(FIELD_OF_VIEW as f32, aspect as f32, near as f32)
            * view::look_to_mat4(Vec3::ZERO, forward, up)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// From the eye, so that `f32` is enough anywhere in the world.
    offset: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    color: [f32; 4],
    style: [u32; 2],
    /// A belt's direction and its phase, and then its up; all zero with no belt.
    belt: [f32; 7],
}

/// Names a mesh. A hull is known by its address, which stays its own while the mesh holds on to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MeshKey {
    Box,
    Sphere,
    Cylinder,
    /// A cylinder with no caps, and the upper half of a sphere.
    Tube,
    Dome,
    Hull(usize),
}

/// Each has its own pipeline.
#[derive(Clone, Copy)]
pub enum Layer {
    Solid,
    Outline,
    Glass,
}

#[derive(Default)]
pub struct Batch {
    pub hull: Option<Arc<Hull>>,
    /// By layer.
    pub instances: [Vec<Instance>; 3],
}

pub struct Picture {
    pub viewpoint: Viewpoint,
    pub(super) batches: IndexMap<MeshKey, Batch>,
}

impl Picture {
    pub fn new(viewpoint: Viewpoint) -> Self {
        Self { viewpoint, batches: IndexMap::new() }
    }

    pub fn add_shape(&mut self, shape: &Shape, pose: Pose, material: Material) {
        match *shape {
            Shape::Box { half_size } => self.add(MeshKey::Box, pose, half_size, material),
            Shape::Sphere { radius } => self.add(MeshKey::Sphere, pose, DVec3::splat(radius), material),
            Shape::Cylinder { radius, half_length } => {
                self.add(MeshKey::Cylinder, pose, DVec3::new(radius, half_length, radius), material)
            }
            // Glass would show the parts of the pieces that lie inside each other.
            Shape::Capsule { radius, half_length } if material.surface == Surface::Glass => {
                self.add(MeshKey::Tube, pose, DVec3::new(radius, half_length, radius), material);
                for turn in [DQuat::IDENTITY, DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)] {
                    self.add(
                        MeshKey::Dome,
                        pose * Pose::new(turn * DVec3::Y * half_length, turn),
                        DVec3::splat(radius),
                        material,
                    );
                }
            }
            Shape::Capsule { radius, half_length } => {
                self.add_shape(&Shape::Cylinder { radius, half_length }, pose, material);
                for end in [-half_length, half_length] {
                    self.add_shape(
                        &Shape::Sphere { radius },
                        Pose { position: pose.point(DVec3::Y * end), ..pose },
                        material,
                    );
                }
            }
            Shape::Hull(ref hull) => {
                let key = MeshKey::Hull(Arc::as_ptr(hull).addr());
                self.batches.entry(key).or_default().hull = Some(hull.clone());
                self.add(key, pose, DVec3::ONE, material);
            }
        }
    }

    /// A round line that is `radius` thick, or thicker where it would otherwise vanish in the distance.
    pub fn add_line(&mut self, from: DVec3, to: DVec3, radius: f64, material: Material) {
        let Some(direction) = (to - from).try_normalize() else { return };
        let pose = Pose::new(from.midpoint(to), DQuat::from_rotation_arc(DVec3::Y, direction));
        let radius = radius.max(7e-4 * pose.position.distance(self.viewpoint.eye));
        self.add_shape(&Shape::Cylinder { radius, half_length: from.distance(to) / 2.0 }, pose, material);
    }

    fn add(&mut self, key: MeshKey, pose: Pose, scale: DVec3, material: Material) {
        let [red, green, blue] = material.color.map(|part| (f32::from(part) / 255.0).powf(2.2));
        let (layer, scale) = match material.surface {
            Surface::Glass => (Layer::Glass, scale),
            Surface::Outline => {
                let reach =
                    self.batches.get(&key).and_then(|batch| batch.hull.as_ref()).map_or(1.0, |hull| hull.reach / 2.0);
                (Layer::Outline, scale + OUTLINE_WIDTH * self.viewpoint.height_at(pose.position) / reach)
            }
            _ => (Layer::Solid, scale),
        };
        let belt = material.belt.map_or([0.0; 7], |BeltPattern { up, direction, travel }| {
            let phase = (travel / CHEVRON_PITCH).rem_euclid(1.0);
            [direction.x, direction.y, direction.z, phase, up.x, up.y, up.z].map(|part| part as f32)
        });
        self.batches.entry(key).or_default().instances[layer as usize].push(Instance {
            belt,
            offset: (pose.position - self.viewpoint.eye).as_vec3().to_array(),
            rotation: pose.rotation.as_quat().to_array(),
            scale: scale.as_vec3().to_array(),
            color: [red, green, blue, f32::from(material.highlighted)],
            style: [material.surface as u32, u32::from(key == MeshKey::Box)],
        });
    }
}
