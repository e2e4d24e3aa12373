//! What to draw in one frame: a viewpoint, an instance for each shape, and the deforming meshes.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, Vec3};

use super::batches::{Batches, Instance, Layer, Lod, MeshKey, ShaderVariant};
use super::material::{BeltPattern, Material, ModelStyle, Surface};
use super::mesh::bevel_for;
use super::viewpoint::Viewpoint;
use crate::assets::Model;
use crate::geometry::{Hull, Pose, Shape};

/// The width of a selection's outline, as a fraction of the view's height.
const OUTLINE_WIDTH: f64 = 0.004;
/// The distance (m) from one of a belt's chevrons to the next. It must match the shader's.
const CHEVRON_PITCH: f64 = 0.5;
/// A bevel that subtends less than this angle (rad) at the eye is left out.
const MIN_VISIBLE_BEVEL: f64 = 5e-4;
/// A round shape whose radius subtends more than this angle (rad) gets the medium level of detail.
const MEDIUM_LOD_RADIUS: f64 = 5e-3;
/// One whose radius subtends more than this angle (rad) gets the fine level of detail.
const FINE_LOD_RADIUS: f64 = 2.5e-2;
/// A box with the grid or foliage finish that is at least this wide (m) is taken for the ground, and casts no shadow.
const GROUND_WIDTH: f64 = 60.0;

/// A vertex of a deforming mesh, as the vertex shader reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SoftVertex {
    /// Relative to the eye.
    position: Vec3,
    normal: Vec3,
    /// In sRGB.
    color: [u8; 3],
    surface: u8,
}

/// The bits of a model's style. They must match the shader's.
const OWN_COLOR: u16 = 2;
pub const OWN_FINISH: u16 = 4;
pub const FACETED: u16 = 8;
const MIRRORED: u16 = 16;

pub struct DrawList {
    pub viewpoint: Viewpoint,
    pub(super) batches: Batches,
    /// Hulls are batched only on upload, since their batch depends on their triangle count in the atlas.
    pub(super) hulls: Vec<(Arc<Hull>, Lod, Layer, Instance)>,
    pub(super) models: Vec<(Arc<Model>, Layer, Instance)>,
    pub(super) soft_vertices: Vec<SoftVertex>,
    pub(super) soft_indices: Vec<u32>,
}

impl DrawList {
    pub fn new(viewpoint: Viewpoint) -> Self {
        Self {
            viewpoint,
            batches: Batches::default(),
            hulls: Vec::new(),
            models: Vec::new(),
            soft_vertices: Vec::new(),
            soft_indices: Vec::new(),
        }
    }

    /// Empties the list for the next frame, but keeps its memory.
    pub fn restart(&mut self, viewpoint: Viewpoint) {
        self.viewpoint = viewpoint;
        self.batches.clear();
        self.hulls.clear();
        self.models.clear();
        self.soft_vertices.clear();
        self.soft_indices.clear();
    }

    /// A mesh is left out, since it is drawn from its model.
    pub fn add_shape(&mut self, shape: &Shape, pose: Pose, material: Material) {
        let distance = pose.position.distance(self.viewpoint.eye);
        let fine_if = |is_seen| if is_seen { Lod::Fine } else { Lod::Coarse };
        let round = |radius: f64| match radius / distance {
            ..MEDIUM_LOD_RADIUS => Lod::Coarse,
            ..FINE_LOD_RADIUS => Lod::Medium,
            _ => Lod::Fine,
        };
        match *shape {
            Shape::Box { half_size } => {
                let shows_bevel = bevel_for(half_size.min_element()) > MIN_VISIBLE_BEVEL * distance;
                let lod = fine_if(shows_bevel && material.surface != Surface::Glass);
                self.add(MeshKey::Box(lod), pose, half_size, material)
            }
            Shape::Sphere { radius } => self.add(MeshKey::Sphere(round(radius)), pose, DVec3::splat(radius), material),
            Shape::Cylinder { radius, half_length } => {
                self.add(MeshKey::Cylinder(round(radius)), pose, DVec3::new(radius, half_length, radius), material)
            }
            // Through glass, whole spheres would show inside the tube, so the ends are hemispheres.
            Shape::Capsule { radius, half_length } if material.surface == Surface::Glass => {
                self.add(MeshKey::Tube(Lod::Fine), pose, DVec3::new(radius, half_length, radius), material);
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
                let lod = round(radius);
                self.add(MeshKey::Tube(lod), pose, DVec3::new(radius, half_length, radius), material);
                let along = pose.rotation * DVec3::Y * half_length;
                for position in [pose.position - along, pose.position + along] {
                    self.add(MeshKey::Sphere(lod), Pose { position, ..pose }, DVec3::splat(radius), material);
                }
            }
            Shape::Hull(ref hull) => {
                let lod = fine_if(bevel_for(shape.bounding_radius()) > MIN_VISIBLE_BEVEL * distance);
                let (layer, instance) = self.instance(pose, DVec3::ONE, shape.bounding_radius() / 2.0, material);
                self.hulls.push((hull.clone(), lod, layer, instance));
            }
            Shape::Triangle(_) | Shape::Mesh(_) => {}
        }
    }

    /// Adds a model or a heightfield, stretched by `scale`. As an outline, it is drawn as a veil over itself.
    pub fn add_model(
        &mut self,
        model: &Arc<Model>,
        scale: DVec3,
        pose: Pose,
        (material, style): (Material, ModelStyle),
    ) {
        let middle = model.mesh.bounds.center() * scale;
        let material = Material {
            surface: if material.surface == Surface::Outline { Surface::Glass } else { material.surface },
            belt: material.belt.map(|belt| BeltPattern { travel: belt.travel - middle.dot(belt.direction), ..belt }),
            ..material
        };
        let (layer, mut instance) = self.instance(Pose { position: pose.point(middle), ..pose }, scale, 1.0, material);
        instance.style[1] = match style {
            ModelStyle::Stated { color, finish } => {
                OWN_COLOR * u16::from(color) + OWN_FINISH * u16::from(finish || material.belt.is_some())
            }
            ModelStyle::Bare => OWN_COLOR + OWN_FINISH + FACETED,
        };
        instance.style[1] += MIRRORED * u16::from(scale.element_product() < 0.0);
        self.models.push((model.clone(), layer, instance));
    }

    /// Adds a thin cylinder of this `radius`, or a thicker one where it would otherwise vanish in the distance.
    pub fn add_line(&mut self, from: DVec3, to: DVec3, radius: f64, material: Material) {
        let Some(direction) = (to - from).try_normalize() else { return };
        let pose = Pose::new(from.midpoint(to), DQuat::from_rotation_arc(DVec3::Y, direction));
        let radius = radius.max(7e-4 * pose.position.distance(self.viewpoint.eye));
        self.add_shape(&Shape::Cylinder { radius, half_length: from.distance(to) / 2.0 }, pose, material);
    }

    /// Adds a smooth mesh in world space, which may change in every frame. Each vertex is a position, a normal and an
    /// sRGB colour. Triangles run anticlockwise seen from the side that the normals point to, and both sides are drawn
    /// opaque. Only the surfaces without a pattern suit it: matte, gloss, metal and lamp.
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

    // Inlining gives each kind of mesh its own code, with no branches on the key.
    #[inline(always)]
    fn add(&mut self, key: MeshKey, pose: Pose, scale: DVec3, material: Material) {
        let is_box = matches!(key, MeshKey::Box(_));
        let is_bevelled = matches!(key, MeshKey::Box(Lod::Fine) | MeshKey::Cylinder(Lod::Fine));
        let (mut layer, mut instance) = self.instance(pose, scale, 1.0, material);
        instance.scale[3] = if is_bevelled { bevel_for(scale.min_element()) as f32 } else { 0.0 };
        instance.style[1] = u16::from(is_box);
        if let Layer::Solid(variant @ (ShaderVariant::Paving | ShaderVariant::Foliage)) = layer
            && is_box
            && 2.0 * scale.x.min(scale.z) >= GROUND_WIDTH
        {
            layer = Layer::Ground(variant);
        }
        self.batches.list(key, layer).push(instance);
    }

    /// The instance of a mesh whose bounding radius is about `mesh_radius` before it is scaled, and the layer it goes
    /// in.
    #[inline(always)]
    fn instance(&self, pose: Pose, scale: DVec3, mesh_radius: f64, material: Material) -> (Layer, Instance) {
        let [red, green, blue] = material.color;
        let (layer, scale) = match material.surface {
            Surface::Glass => (Layer::Glass, scale),
            Surface::Outline => {
                (Layer::Outline, scale + OUTLINE_WIDTH * self.viewpoint.height_at(pose.position) / mesh_radius)
            }
            _ => (Layer::Solid(ShaderVariant::of(&material)), scale),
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
