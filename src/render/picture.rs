//! What to draw: a viewpoint, and an instance for each shape.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx, view};
use glam::{DQuat, DVec2, DVec3, Mat4, Vec3};

use super::batches::{Batches, Detail, Family, Layer, MeshKey};
use crate::geometry::{Hull, Pose, Ray, Shape};

/// Vertical, in radians.
const FIELD_OF_VIEW: f64 = 0.75;

/// As a share of the picture's height.
const OUTLINE_WIDTH: f64 = 0.004;
/// Metres from one of a belt's chevrons to the next. The shader has the same.
const CHEVRON_PITCH: f64 = 0.5;
/// Edges are cut back by this many metres, or by a share of a thin shape's half thickness.
const BEVEL: f64 = 0.024;
const BEVEL_SHARE: f64 = 0.22;
/// A bevel that spans less than this angle (rad) is left out.
const SMALLEST_BEVEL: f64 = 5e-4;
/// A radius that spans more than these angles (rad) gets a middling mesh, and a fine one.
const MIDDLING_RADIUS: f64 = 5e-3;
const FINE_RADIUS: f64 = 2.5e-2;
/// A gridded or grassy box at least this wide (m) is taken for the ground, with nothing under it to shade.
const GROUND_WIDTH: f64 = 60.0;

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
    Concrete,
    Asphalt,
    Foliage,
    Ribbed,
    Window,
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
    /// And then the bevel's width.
    scale: [f32; 4],
    /// sRGB, and then the highlight.
    color: [u8; 4],
    /// The surface, and 1 for a box.
    style: [u16; 2],
    /// A belt's direction and its phase, and then its up; all zero with no belt.
    belt: [f32; 7],
    /// A hull's first and last corners in [`Hulls`](super::hulls::Hulls).
    corners: [u32; 2],
}

impl Instance {
    pub fn with_corners(self, place: Range<u32>) -> Self {
        Self { corners: [place.start, place.end - 1], ..self }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SoftVertex {
    /// From the eye.
    position: Vec3,
    normal: Vec3,
    /// sRGB
    color: [u8; 3],
    surface: u8,
}

/// The width (m) of the bevel on a shape that is twice `half_thickness` thick.
pub fn bevel_for(half_thickness: f64) -> f64 {
    BEVEL.min(BEVEL_SHARE * half_thickness)
}

pub struct Picture {
    pub viewpoint: Viewpoint,
    pub(super) batches: Batches,
    pub(super) hulls: Vec<(Arc<Hull>, Detail, Layer, Instance)>,
    pub(super) soft_vertices: Vec<SoftVertex>,
    pub(super) soft_indices: Vec<u32>,
}

impl Picture {
    pub fn new(viewpoint: Viewpoint) -> Self {
        Self {
            viewpoint,
            batches: Batches::default(),
            hulls: Vec::new(),
            soft_vertices: Vec::new(),
            soft_indices: Vec::new(),
        }
    }

    /// Empties it for the next frame, but keeps its memory.
    pub fn restart(&mut self, viewpoint: Viewpoint) {
        self.viewpoint = viewpoint;
        self.batches.clear();
        self.hulls.clear();
        self.soft_vertices.clear();
        self.soft_indices.clear();
    }

    pub fn add_shape(&mut self, shape: &Shape, pose: Pose, material: Material) {
        let distance = pose.position.distance(self.viewpoint.eye);
        let fine_if = |is_seen| if is_seen { Detail::Fine } else { Detail::Coarse };
        let round = |radius: f64| match radius / distance {
            ..MIDDLING_RADIUS => Detail::Coarse,
            ..FINE_RADIUS => Detail::Middling,
            _ => Detail::Fine,
        };
        match *shape {
            Shape::Box { half_size } => {
                let shows_bevel = bevel_for(half_size.min_element()) > SMALLEST_BEVEL * distance;
                let detail = fine_if(shows_bevel && material.surface != Surface::Glass);
                self.add(MeshKey::Box(detail), pose, half_size, material)
            }
            Shape::Sphere { radius } => self.add(MeshKey::Sphere(round(radius)), pose, DVec3::splat(radius), material),
            Shape::Cylinder { radius, half_length } => {
                self.add(MeshKey::Cylinder(round(radius)), pose, DVec3::new(radius, half_length, radius), material)
            }
            // Glass would show the parts of the pieces that lie inside each other.
            Shape::Capsule { radius, half_length } if material.surface == Surface::Glass => {
                self.add(MeshKey::Tube(Detail::Fine), pose, DVec3::new(radius, half_length, radius), material);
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
                let detail = round(radius);
                self.add(MeshKey::Tube(detail), pose, DVec3::new(radius, half_length, radius), material);
                let along = pose.rotation * DVec3::Y * half_length;
                for position in [pose.position - along, pose.position + along] {
                    self.add(MeshKey::Sphere(detail), Pose { position, ..pose }, DVec3::splat(radius), material);
                }
            }
            Shape::Hull(ref hull) => {
                let detail = fine_if(bevel_for(hull.reach) > SMALLEST_BEVEL * distance);
                let (layer, instance) = self.instance(pose, DVec3::ONE, hull.reach / 2.0, material);
                self.hulls.push((hull.clone(), detail, layer, instance));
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

    /// A smooth mesh in world space that may change every frame. Each vertex is a position, a normal and an sRGB colour.
    /// Triangles run anticlockwise seen from the side that the normals point to, and both sides are drawn, opaque.
    /// Of the surfaces, the plain ones suit it: matte, gloss, metal and lamp.
    pub fn add_mesh(
        &mut self,
        vertices: impl Iterator<Item = (DVec3, DVec3, [u8; 3])>,
        triangles: &[[u32; 3]],
        surface: Surface,
    ) {
        let (first, eye) = (self.soft_vertices.len() as u32, self.viewpoint.eye);
        self.soft_vertices.extend(vertices.map(|(position, normal, color)| SoftVertex {
            position: (position - eye).as_vec3(),
            normal: normal.as_vec3(),
            color,
            surface: surface as u8,
        }));
        self.soft_indices.extend(triangles.as_flattened().iter().map(|index| first + index));
    }

    // Inlined, each kind of mesh gets code without branches on its key.
    #[inline(always)]
    fn add(&mut self, key: MeshKey, pose: Pose, scale: DVec3, material: Material) {
        let is_box = matches!(key, MeshKey::Box(_));
        let is_bevelled = matches!(key, MeshKey::Box(Detail::Fine) | MeshKey::Cylinder(Detail::Fine));
        let (mut layer, mut instance) = self.instance(pose, scale, 1.0, material);
        instance.scale[3] = if is_bevelled { bevel_for(scale.min_element()) as f32 } else { 0.0 };
        instance.style[1] = u16::from(is_box);
        if let Layer::Solid(family @ (Family::Paving | Family::Foliage)) = layer
            && is_box
            && 2.0 * scale.x.min(scale.z) >= GROUND_WIDTH
        {
            layer = Layer::Ground(family);
        }
        self.batches.list(key, layer).push(instance);
    }

    /// Of a mesh that reaches about `reach` from its origin before it is scaled.
    #[inline(always)]
    fn instance(&self, pose: Pose, scale: DVec3, reach: f64, material: Material) -> (Layer, Instance) {
        let [red, green, blue] = material.color;
        let (layer, scale) = match material.surface {
            Surface::Glass => (Layer::Glass, scale),
            Surface::Outline => {
                (Layer::Outline, scale + OUTLINE_WIDTH * self.viewpoint.height_at(pose.position) / reach)
            }
            _ => (Layer::Solid(Family::of(&material)), scale),
        };
        let belt = material.belt.map_or([0.0; 7], |BeltPattern { up, direction, travel }| {
            let phase = (travel / CHEVRON_PITCH).rem_euclid(1.0);
            [direction.x, direction.y, direction.z, phase, up.x, up.y, up.z].map(|part| part as f32)
        });
        let instance = Instance {
            offset: (pose.position - self.viewpoint.eye).as_vec3().to_array(),
            rotation: pose.rotation.as_quat().to_array(),
            scale: scale.extend(0.0).as_vec4().to_array(),
            color: [red, green, blue, 255 * u8::from(material.highlighted)],
            style: [material.surface as u16, 0],
            belt,
            corners: [0; 2],
        };
        (layer, instance)
    }
}
