//! Makes shapes of colliders and of meshes that are drawn. Each is in its game object's frame, with that object's scale.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::component::{Component, Components, Reference, Tie};
use super::hierarchy::GameObject;
use super::project::Project;
use super::{BUILT_IN, built_in, mesh};
use crate::assets::Part;
use crate::exchange::draft::Draft;
use crate::exchange::shapes;
use crate::geometry::Pose;
use crate::scene::{Color, MeshCollider, Shape};

/// A PhysicMaterial's rule for taking the larger of two values.
const MAXIMUM: f64 = 3.0;

/// A ball whose widths differ by less than this factor is drawn round.
const ROUND: f64 = 1.15;

/// A mesh that has been read, and its file once a shape needs one.
struct Mesh {
    name: String,
    part: Part,
    file: std::cell::OnceCell<Option<String>>,
}

pub struct Shapes<'a> {
    project: &'a Project,
    components: &'a Components,
    /// By the address of a Mesh's fields, which the copies of a prefab share.
    meshes: HashMap<*const (), Result<Rc<Mesh>, String>>,
}

impl<'a> Shapes<'a> {
    pub fn new(project: &'a Project, components: &'a Components) -> Self {
        Self { project, components, meshes: HashMap::new() }
    }

    /// `None`, with a note, if it cannot be had.
    pub fn of_collider(
        &mut self,
        collider: &Component,
        object: &GameObject,
        draft: &mut Draft,
    ) -> Result<Option<Shape>, String> {
        let (scale, radius) = (object.frame.scale(), collider.number("m_Radius", 0.5)?);
        let shape = match &*collider.class {
            "BoxCollider" => shapes::cuboid(collider.sizes("m_Size", DVec3::ONE)? * scale),
            "SphereCollider" => shapes::sphere(radius * scale.abs().max_element()),
            "CapsuleCollider" => capsule(
                radius,
                collider.number("m_Height", 2.0)?,
                collider.number("m_Direction", 1.0)? as usize % 3,
                scale,
            ),
            _ => match self.of_mesh(collider.tie(Tie::Mesh), scale, Some(collider.flag("m_Convex", false)), draft) {
                Ok(shape) => shape,
                Err(cause) => {
                    draft.report.note(object.name, format!("its MeshCollider is left out, since {cause}"));
                    return Ok(None);
                }
            },
        };
        Ok(Some(shapes::placed(shape, Pose::new(collider.vector("m_Center", DVec3::ZERO)? * scale, DQuat::IDENTITY))))
    }

    /// Gives a collider's shape its friction and its restitution.
    pub fn set_material(
        &self,
        shape: &mut Shape,
        collider: &Component,
        name: &str,
        draft: &mut Draft,
    ) -> Result<(), String> {
        let Some(reference) = collider.tie(Tie::PhysicsMaterial) else { return Ok(()) };
        let noted = |cause| draft.report.note(name, format!("its physics material is left out, since {cause}"));
        let Ok(material) = self.project.asset(reference, self.components).map_err(noted) else { return Ok(()) };
        let number = |[old, new]: [&str; 2], usual| material.number(old, material.number(new, usual)?);
        let (friction, bounciness) =
            (number(["dynamicFriction", "m_DynamicFriction"], 0.6)?, number(["bounciness", "m_Bounciness"], 0.0)?);
        (shape.friction, shape.restitution) = (Some(friction.clamp(0.0, 100.0)), Some(bounciness.clamp(0.0, 1.0)));
        let causes = [
            (
                number(["staticFriction", "m_StaticFriction"], 0.6)? != friction,
                "its dynamic friction is taken for its static friction too",
            ),
            (friction != 0.6, "two frictions combine as their geometric mean, whatever the material's rule"),
            (
                bounciness > 0.0 && number(["bounceCombine", "m_BounceCombine"], 0.0)? != MAXIMUM,
                "the larger of two bouncinesses counts, whatever the material's rule",
            ),
        ];
        draft.report.note_each(name, causes);
        Ok(())
    }

    /// What its renderer draws, if it has one.
    pub fn look_of(&mut self, object: &GameObject, draft: &mut Draft) -> Option<Shape> {
        let (filter, renderer) = object.first("MeshFilter").zip(object.first("MeshRenderer"))?;
        let shape = self.of_mesh(Some(filter.tie(Tie::Mesh)?), object.frame.scale(), None, draft);
        let shape = shape
            .map_err(|cause| draft.report.note(object.name, format!("its mesh is not drawn, since {cause}")))
            .ok()?;
        Some(Shape { color: self.color_of(renderer, object.name, draft), ..shape })
    }

    fn color_of(&self, renderer: &Component, name: &str, draft: &mut Draft) -> Option<Color> {
        let material = self.project.asset(renderer.tie(Tie::Material)?, self.components).ok()?;
        let list = |key| material.fields.at("m_SavedProperties").at(key).items().iter();
        if list("m_TexEnvs")
            .any(|own| ["_MainTex", "_BaseMap"].iter().any(|key| Reference::of(own.at(key).at("m_Texture")).is_some()))
        {
            draft.report.note(name, "its texture is left out");
        }
        let parts = |key: &str| {
            list("m_Colors").find_map(|own| {
                let [red, green, blue] = ["r", "g", "b"].map(|part| own.at(key).at(part).text()?.parse().ok());
                Some([red?, green?, blue?])
            })
        };
        parts("_BaseColor").or(parts("_Color")).map(shapes::color)
    }

    /// `is_convex` is `None` for a mesh that is only drawn. The error completes "since".
    fn of_mesh(
        &mut self,
        reference: Option<&Reference>,
        scale: DVec3,
        is_convex: Option<bool>,
        draft: &mut Draft,
    ) -> Result<Shape, String> {
        let reference = reference.ok_or("it has no mesh")?;
        if reference.guid.as_deref() == Some(BUILT_IN) {
            return primitive(reference.id, scale.abs(), is_convex.is_none())
                .ok_or("it is one of Unity's own meshes that is not known here".into());
        }
        let asset = self.project.asset(reference, self.components)?;
        let read = || {
            let name = asset.fields.at("m_Name").text().unwrap_or("mesh").to_owned();
            Ok(Rc::new(Mesh { name, part: mesh::read(&asset)?, file: Default::default() }))
        };
        let mesh = self.meshes.entry(Rc::as_ptr(&asset.fields).cast()).or_insert_with(read).clone()?;
        let corners = mesh.part.positions.iter().map(|point| *point * scale);
        if let Some(hull) =
            shapes::small_hull(corners).filter(|hull| is_convex.unwrap_or_else(|| fills(hull, &mesh.part, scale)))
        {
            return Ok(hull);
        }
        let file = mesh.file.get_or_init(|| draft.add_mesh(&mesh.name, std::slice::from_ref(&mesh.part), &[]));
        Ok(shapes::mesh(
            file.clone().ok_or("it is damaged")?,
            scale,
            (is_convex == Some(true)).then_some(MeshCollider::Hull),
        ))
    }
}

/// Whether a mesh has the volume of its hull, and so is that hull.
fn fills(hull: &Shape, part: &Part, scale: DVec3) -> bool {
    let corner = |index: u32| part.positions.get(index as usize).copied().unwrap_or_default() * scale;
    let volume = part.triangles.iter().map(|&[a, b, c]| corner(a).dot(corner(b).cross(corner(c))) / 6.0).sum::<f64>();
    hull.convex_geometry().is_some_and(|own| (volume.abs() / own.mass_properties().mass - 1.0).abs() < 1e-4)
}

/// `height` includes the caps, and lies along the axis with the index `direction`.
fn capsule(radius: f64, height: f64, direction: usize, scale: DVec3) -> Shape {
    let scale = scale.abs();
    let radius = radius.abs() * scale[(direction + 1) % 3].max(scale[(direction + 2) % 3]);
    let rotation = [DQuat::from_rotation_z(FRAC_PI_2), DQuat::IDENTITY, DQuat::from_rotation_x(FRAC_PI_2)][direction];
    Shape { rotation, ..shapes::capsule(radius, height.abs() * scale[direction] - 2.0 * radius) }
}

/// `is_look` says that it is only drawn.
fn primitive(id: i64, scale: DVec3, is_look: bool) -> Option<Shape> {
    Some(match id {
        built_in::CUBE => shapes::cuboid(scale),
        built_in::SPHERE if shapes::is_even(scale) || is_look && scale.max_element() < ROUND * scale.min_element() => {
            shapes::sphere(scale.max_element() / 2.0)
        }
        built_in::SPHERE => shapes::lathed(&shapes::rings_of_ball(0.5, 0.0), scale),
        built_in::CYLINDER if shapes::is_even(scale.with_y(scale.x)) => shapes::cylinder(scale.x / 2.0, 2.0 * scale.y),
        built_in::CYLINDER => shapes::lathed(&[(0.5, -1.0), (0.5, 1.0)], scale),
        built_in::CAPSULE => capsule(0.5, 2.0, 1, scale),
        built_in::PLANE => shapes::plane(10.0 * scale.x, 10.0 * scale.z),
        built_in::QUAD => shapes::cuboid(scale.with_z(0.002)),
        _ => return None,
    })
}
