//! Writes a machine as one prefab for Unity 2022.2 or later, with its meshes and materials inside it.
//!
//! Each body is a child of the root and has no scale. Each of its shapes is a child of its own, scaled to its size.

use std::collections::HashMap;
use std::fmt::Write;

use glam::DVec3;

use super::configurable::{Field, configurables, float};
use super::{BUILT_IN, built_in, mesh, mirrored, mirrored_turn, quoted};
use crate::assets::{Part, to_srgb};
use crate::exchange::machine::{Machine, Member};
use crate::exchange::report::Report;
use crate::exchange::tessellation::{joined, part_of, parts_of};
use crate::geometry::{Pose, Shape};
use crate::scene::{self, BodyKind, MeshCollider};
use crate::sim::VisualShape;

/// The first layer that Unity leaves to its users.
const FIRST_LAYER: usize = 8;
/// Unity makes a convex collider of no more faces than this.
const MAX_CONVEX_FACES: usize = 255;

/// A game object with its transform.
struct Node {
    id: i64,
    name: String,
    layer: usize,
    parent: Option<usize>,
    children: Vec<usize>,
    pose: Pose,
    scale: DVec3,
    components: Vec<i64>,
}

#[derive(Default)]
struct Prefab {
    nodes: Vec<Node>,
    /// The components and assets that have been written.
    text: String,
    last_id: i64,
    /// A reference to each asset, by what it is made of.
    assets: HashMap<String, String>,
}

pub fn write_prefab(machine: &Machine, name: &str, report: &mut Report) -> String {
    let mut prefab = Prefab::default();
    let root = prefab.add_node(name, None, Pose::IDENTITY, DVec3::ONE);
    let layers = layers_of(machine, report);
    // By body: its node, and its Rigidbody once it has one.
    let mut bodies: HashMap<Option<&String>, (usize, Option<i64>)> = HashMap::new();
    for member in &machine.members {
        let node = prefab.add_node(&member.keys.name, Some(root), member.pose(), DVec3::ONE);
        prefab.nodes[node].layer = layers[member.filter];
        let excluded = machine
            .foes_of(member.filter)
            .filter(|&foe| layers[foe] != 0)
            .fold(0_u32, |bits, foe| bits | 1 << layers[foe]);
        let body = (member.keys.kind != BodyKind::Static)
            .then(|| prefab.add_component(node, 54, "Rigidbody", &rigidbody(member, report)));
        member
            .shapes()
            .enumerate()
            .for_each(|(index, (keys, look))| prefab.add_shape(member, node, index, (keys, look), excluded, report));
        bodies.insert(Some(&member.keys.name), (node, body));
    }
    for link in &machine.links {
        // A joint needs a Rigidbody at each end, so a static body or the world gets one that is kinematic.
        let [(owner, _), (_, connected)] = link.bodies.each_ref().map(|name| {
            let (node, body) = bodies
                .entry(name.as_ref())
                .or_insert_with(|| (prefab.add_node("world", Some(root), Pose::IDENTITY, DVec3::ONE), None));
            (*node, *body.get_or_insert_with(|| prefab.add_component(*node, 54, "Rigidbody", KINEMATIC)))
        });
        for fields in configurables(link, report) {
            let lines: String = fields
                .iter()
                .map(|(key, field)| format!("  {key}: {}\n", field.yaml()).replace(": \n", ":\n"))
                .collect();
            prefab.add_component(
                owner,
                153,
                "ConfigurableJoint",
                &format!("  m_ConnectedBody: {{fileID: {connected}}}\n  serializedVersion: 2\n{lines}"),
            );
        }
    }
    for (trigger, looks) in &machine.triggers {
        let parent = trigger.body.as_ref().and_then(|body| bodies.get(&Some(body))).map_or(root, |(node, _)| *node);
        for look in looks.iter().filter(|look| look.is_solid()) {
            let node = prefab.add_node(&trigger.name, Some(parent), trigger.pose() * look.pose, scale_of(&look.shape));
            prefab.add_collider(node, &look.shape, true, "  m_IsTrigger: 1\n");
        }
    }
    prefab.into_text()
}

const KINEMATIC: &str = "  serializedVersion: 4\n  m_Mass: 1\n  m_UseGravity: 0\n  m_IsKinematic: 1\n";

/// By filter. One that is kept apart from another gets a layer of its own, which that other's colliders exclude.
fn layers_of(machine: &Machine, report: &mut Report) -> Vec<usize> {
    let mut free = FIRST_LAYER..32;
    let layer = |filter: usize| match machine.foes_of(filter).next().map(|_| free.next()) {
        Some(None) => {
            report.note(
                &machine.filters[filter].1,
                "no layer is left for this collision filter, so it may collide with more",
            );
            0
        }
        layer => layer.flatten().unwrap_or(0),
    };
    let layers: Vec<usize> = (0..machine.filters.len()).map(layer).collect();
    for member in machine.members.iter().filter(|member| layers[member.filter] != 0) {
        report.note(
            &member.keys.name,
            format!("its collision filter becomes a layer from {FIRST_LAYER} on, with layer overrides"),
        );
    }
    layers
}

fn rigidbody(member: &Member, report: &mut Report) -> String {
    let (keys, body) = (member.keys, member.body);
    let causes = [
        (
            keys.velocity.length() + keys.angular_velocity.length() > 0.0,
            "a prefab holds no velocity, so it starts at rest",
        ),
        (keys.gravity_scale != 0.0 && keys.gravity_scale != 1.0, "its gravity is on or off, and not scaled"),
    ];
    report.note_each(&keys.name, causes);
    if keys.kind == BodyKind::Kinematic {
        return KINEMATIC.into();
    }
    let (moments, axes) = body.principal_inertia();
    let fields = [
        ("serializedVersion", Field::Number(4.0)),
        ("m_Mass", Field::Number(body.mass())),
        ("m_Drag", Field::Number(keys.linear_damping)),
        ("m_AngularDrag", Field::Number(keys.angular_damping)),
        ("m_CenterOfMass", Field::Vector(mirrored(body.local_center()))),
        ("m_InertiaTensor", Field::Vector(moments)),
        ("m_InertiaRotation", Field::Rotation(mirrored_turn(axes))),
        ("m_ImplicitCom", Field::Flag(false)),
        ("m_ImplicitTensor", Field::Flag(false)),
        ("m_UseGravity", Field::Flag(keys.gravity_scale > 0.0)),
        ("m_IsKinematic", Field::Flag(false)),
        ("m_Constraints", Field::Number(0.0)),
    ];
    fields.iter().map(|(key, field)| format!("  {key}: {}\n", field.yaml())).collect()
}

/// The scale that makes Unity's own mesh or collider this shape.
fn scale_of(shape: &Shape) -> DVec3 {
    match *shape {
        Shape::Box { half_size } => 2.0 * half_size,
        Shape::Sphere { radius } => DVec3::splat(2.0 * radius),
        Shape::Capsule { radius, half_length } => DVec3::splat(2.0 * radius).with_y(half_length + radius),
        Shape::Cylinder { radius, half_length } => DVec3::splat(2.0 * radius).with_y(half_length),
        Shape::Mesh(ref mesh) => mesh.scale,
        Shape::Hull(_) | Shape::Triangle(_) => DVec3::ONE,
    }
}

impl Prefab {
    fn new_id(&mut self) -> i64 {
        // The id after a game object's is its transform's. All are above those that Unity keeps for itself.
        self.last_id = self.last_id.max(1_000_000_000) + 2;
        self.last_id
    }

    /// It is on its parent's layer.
    fn add_node(&mut self, name: &str, parent: Option<usize>, pose: Pose, scale: DVec3) -> usize {
        let (id, index, layer) = (self.new_id(), self.nodes.len(), parent.map_or(0, |parent| self.nodes[parent].layer));
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(index));
        self.nodes.push(Node {
            id,
            name: name.into(),
            layer,
            parent,
            children: Vec::new(),
            pose,
            scale,
            components: vec![id + 1],
        });
        index
    }

    fn add_object(&mut self, number: u32, class: &str, fields: &str) -> i64 {
        let id = self.new_id();
        _ = write!(self.text, "--- !u!{number} &{id}\n{class}:\n  m_ObjectHideFlags: 0\n{fields}");
        id
    }

    fn add_component(&mut self, node: usize, number: u32, class: &str, fields: &str) -> i64 {
        let id =
            self.add_object(number, class, &format!("  m_GameObject: {{fileID: {}}}\n{fields}", self.nodes[node].id));
        self.nodes[node].components.push(id);
        id
    }

    /// A reference to an asset, which is written if none has that key yet.
    fn asset(&mut self, key: String, number: u32, class: &str, fields: impl FnOnce() -> String) -> String {
        if !self.assets.contains_key(&key) {
            let id = self.add_object(number, class, &fields());
            self.assets.insert(key.clone(), format!("{{fileID: {id}}}"));
        }
        self.assets[&key].clone()
    }

    /// `part` gives the triangles of a shape that is none of Unity's own.
    fn mesh(&mut self, shape: &Shape, name: &str, part: impl FnOnce() -> Part) -> String {
        let id = match shape {
            Shape::Box { .. } => built_in::CUBE,
            Shape::Sphere { .. } => built_in::SPHERE,
            Shape::Capsule { .. } => built_in::CAPSULE,
            Shape::Cylinder { .. } => built_in::CYLINDER,
            Shape::Mesh(own) => {
                return self.asset(format!("{:p}", own.mesh), 43, "Mesh", || mesh::write(name, &part()));
            }
            Shape::Hull(hull) => {
                return self.asset(format!("{:?}", hull.vertices), 43, "Mesh", || mesh::write(name, &part()));
            }
            Shape::Triangle(_) => 0,
        };
        format!("{{fileID: {id}, guid: {BUILT_IN}, type: 0}}")
    }

    /// `fields` are those that every collider has.
    fn add_collider(&mut self, node: usize, shape: &Shape, is_convex: bool, fields: &str) {
        const CENTERED: &str = "  m_Center: {x: 0, y: 0, z: 0}\n";
        let (number, class, own) = match shape {
            Shape::Box { .. } => {
                (65, "BoxCollider", format!("  serializedVersion: 3\n  m_Size: {{x: 1, y: 1, z: 1}}\n{CENTERED}"))
            }
            Shape::Sphere { .. } => {
                (135, "SphereCollider", format!("  serializedVersion: 3\n  m_Radius: 0.5\n{CENTERED}"))
            }
            Shape::Capsule { .. } => (
                136,
                "CapsuleCollider",
                format!("  serializedVersion: 2\n  m_Radius: 0.5\n  m_Height: 2\n  m_Direction: 1\n{CENTERED}"),
            ),
            _ => {
                let mesh = self.mesh(shape, &self.nodes[node].name.clone(), || part_of(shape));
                (
                    64,
                    "MeshCollider",
                    format!(
                        "  serializedVersion: 5\n  m_Convex: {}\n  m_CookingOptions: 30\n  m_Mesh: {mesh}\n",
                        u8::from(is_convex)
                    ),
                )
            }
        };
        self.add_component(node, number, class, &format!("{fields}  m_Enabled: 1\n{own}"));
    }

    /// `excluded` has the bits of the layers that it does not collide with.
    fn add_shape(
        &mut self,
        member: &Member,
        body: usize,
        index: usize,
        (keys, look): (&scene::Shape, &VisualShape),
        excluded: u32,
        report: &mut Report,
    ) {
        let (name, shape) = (format!("{} shape {}", member.keys.name, index + 1), &look.shape);
        let node = self.add_node(&name, Some(body), look.pose, scale_of(shape));
        if keys.visible {
            let mesh =
                self.mesh(shape, &name, || if look.model.is_some() { joined(parts_of(look)) } else { part_of(shape) });
            let own = look.model.as_ref().and_then(|model| model.materials.first()).map(|own| own.color.map(to_srgb));
            let color = own
                .filter(|_| look.color.is_none())
                .unwrap_or(look.color.unwrap_or(member.usual_color()).map(|part| f32::from(part) / 255.0));
            let material = self.asset(format!("{color:?}"), 21, "Material", || material(color));
            self.add_component(node, 33, "MeshFilter", &format!("  m_Mesh: {mesh}\n"));
            self.add_component(
                node,
                23,
                "MeshRenderer",
                &format!("  m_Enabled: 1\n  m_CastShadows: 1\n  m_ReceiveShadows: 1\n  m_Materials:\n  - {material}\n"),
            );
        }
        let is_rich = look.model.as_ref().is_some_and(|model| {
            model.materials.len() > 1 || model.materials.iter().any(|own| own.pictures[0].is_some())
        });
        let has_many_faces = |shape: &Shape| matches!(shape, Shape::Hull(hull) if hull.faces.len() > MAX_CONVEX_FACES);
        let causes = [
            (keys.visible && is_rich, "its model gets one colour, without its textures"),
            (keys.visible && look.pieces.is_some(), "its teeth are not drawn"),
            (
                keys.solid && matches!(shape, Shape::Cylinder { .. }),
                "Unity has no round cylinder, so its collider has 20 sides",
            ),
            (keys.solid && has_many_faces(shape), "Unity simplifies a convex collider to 255 faces"),
        ];
        report.note_each(&member.keys.name, causes);
        if !keys.solid {
            return;
        }
        let [friction, restitution] = member.surface_of(keys).map(float);
        let material = self.asset(format!("{friction} {restitution}"), 134, "PhysicMaterial", || {
            format!("  m_Name: friction {friction} bounce {restitution}\n  dynamicFriction: {friction}\n  staticFriction: {friction}\n  bounciness: {restitution}\n  frictionCombine: 0\n  bounceCombine: 3\n")
        });
        let fields = format!(
            "  m_Material: {material}\n  m_ExcludeLayers:\n    serializedVersion: 2\n    m_Bits: {excluded}\n  m_IsTrigger: 0\n"
        );
        match shape.as_mesh().map(|mesh| (mesh, keys.collider_on(member.keys.kind))) {
            Some((_, MeshCollider::Triangles)) if member.keys.kind != BodyKind::Dynamic => {
                self.add_collider(node, shape, false, &fields)
            }
            None | Some((_, MeshCollider::Hull)) => self.add_collider(node, shape, true, &fields),
            Some((mesh, _)) => {
                report.note(&member.keys.name, "its mesh collides as convex pieces, each a MeshCollider");
                for (number, (piece, pose)) in mesh.pieces().iter().enumerate() {
                    let node = self.add_node(
                        &format!("{name} piece {}", number + 1),
                        Some(body),
                        look.pose * *pose,
                        scale_of(piece),
                    );
                    self.add_collider(node, piece, true, &fields);
                }
            }
        }
    }

    fn into_text(self) -> String {
        let mut text = String::from("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n");
        for Node { id, name, layer, parent, children, pose, scale, components } in &self.nodes {
            let components: String = components.iter().map(|id| format!("  - component: {{fileID: {id}}}\n")).collect();
            let children: String =
                children.iter().map(|&child| format!("\n  - {{fileID: {}}}", self.nodes[child].id + 1)).collect();
            _ = write!(
                text,
                "--- !u!1 &{id}\nGameObject:\n  m_ObjectHideFlags: 0\n  serializedVersion: 6\n  m_Component:\n{components}  m_Layer: {layer}\n  \
                m_Name: {}\n  m_TagString: Untagged\n  m_IsActive: 1\n--- !u!4 &{}\nTransform:\n  m_ObjectHideFlags: 0\n  \
                m_GameObject: {{fileID: {id}}}\n  m_LocalRotation: {}\n  m_LocalPosition: {}\n  m_LocalScale: {}\n  m_Children:{}\n  \
                m_Father: {{fileID: {}}}\n",
                quoted(name),
                id + 1,
                Field::Rotation(mirrored_turn(pose.rotation)).yaml(),
                Field::Vector(mirrored(pose.position)).yaml(),
                Field::Vector(*scale).yaml(),
                if children.is_empty() { " []" } else { &children },
                parent.map_or(0, |parent| self.nodes[parent].id + 1),
            );
        }
        text + &self.text
    }
}

/// One with Unity's Standard shader. `color` is in sRGB.
fn material([red, green, blue]: [f32; 3]) -> String {
    let digits = hex::encode([red, green, blue].map(|part| (255.0 * part).round() as u8));
    format!(
        "  serializedVersion: 6\n  m_Name: colour {digits}\n  m_Shader: {{fileID: 46, guid: 0000000000000000f000000000000000, type: 0}}\n  \
        m_SavedProperties:\n    serializedVersion: 3\n    m_TexEnvs: []\n    m_Floats: []\n    m_Colors:\n    \
        - _Color: {{r: {red}, g: {green}, b: {blue}, a: 1}}\n"
    )
}
