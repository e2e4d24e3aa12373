//! Writes a machine as glTF with physics. Each body is a node at the top, with a child for each shape and each end of a joint.

use std::collections::HashMap;

use glam::DVec3;
use serde_json::{Value, json};

use super::looks::Looks;
use super::writer::{Writer, append, node_at};
use super::{PHYSICS, SHAPES};
use crate::exchange::joints::degrees_of;
use crate::exchange::link::{Link, SpringDrive};
use crate::exchange::machine::{Machine, Member};
use crate::exchange::report::Report;
use crate::geometry::Shape;
use crate::physics::{Freedom, Stop};
use crate::scene::{self, BodyKind, MeshCollider};
use crate::sim::VisualShape;

struct File {
    writer: Writer,
    looks: Looks,
    /// The index of each entry of the extensions' lists, by its text.
    entries: HashMap<String, usize>,
}

pub fn write(machine: &Machine, report: &mut Report) -> Writer {
    let mut file = File { writer: Writer::new(), looks: Looks::default(), entries: HashMap::new() };
    file.writer.json["extensionsUsed"] = json!([PHYSICS, SHAPES]);
    let mut nodes = HashMap::new();
    for member in &machine.members {
        nodes.insert(&member.keys.name, file.add_member(member, machine, report));
    }
    let parent = |body: &Option<String>| body.as_ref().and_then(|body| nodes.get(body).copied());
    for link in &machine.links {
        let other =
            file.writer.add_node(parent(&link.bodies[1]), node_at(&format!("{} connected", link.name), link.frames[1]));
        let (mut own, joint) =
            (node_at(&link.name, link.frames[0]), file.entry(PHYSICS, "physicsJoints", joint_of(link, report)));
        own["extensions"][PHYSICS]["joint"] =
            json!({ "connectedNode": other, "joint": joint, "enableCollision": link.collide_connected });
        file.writer.add_node(parent(&link.bodies[0]), own);
    }
    for (trigger, looks) in &machine.triggers {
        for (keys, look) in trigger.shapes.iter().zip(*looks).filter(|(keys, _)| keys.solid) {
            let mut node = node_at(&trigger.name, trigger.pose() * look.pose);
            node["extensions"][PHYSICS]["trigger"]["geometry"] =
                file.geometry(&trigger.name, keys, look, [255; 3], &mut node);
            file.writer.add_node(parent(&trigger.body), node);
        }
    }
    if file.writer.json["extensions"][SHAPES].is_null() {
        file.writer.json["extensionsUsed"] = json!([PHYSICS]);
        file.writer.json.as_object_mut().into_iter().for_each(|top| top.retain(|_, entry| !entry.is_null()));
    }
    file.writer
}

impl File {
    fn entry(&mut self, extension: &str, list: &str, entry: Value) -> usize {
        let key = format!("{list} {entry}");
        *self.entries.entry(key).or_insert_with(|| append(&mut self.writer.json["extensions"][extension][list], entry))
    }

    fn add_member(&mut self, member: &Member, machine: &Machine, report: &mut Report) -> usize {
        let (keys, mut node) = (member.keys, node_at(&member.keys.name, member.pose()));
        let is_dynamic = keys.kind == BodyKind::Dynamic;
        report.note_each(
            &keys.name,
            [(is_dynamic && keys.linear_damping + keys.angular_damping > 0.0, "its damping is left out")],
        );
        if keys.kind != BodyKind::Static {
            node["extensions"][PHYSICS]["motion"] = motion_of(member);
        }
        let top = self.writer.add_node(None, node);
        let foes: Vec<&String> = machine.foes_of(member.filter).map(|foe| &machine.filters[foe].1).collect();
        let filter = json!({ "collisionSystems": [machine.filters[member.filter].1], "notCollideWithSystems": foes });
        let filter = (!foes.is_empty()).then(|| self.entry(PHYSICS, "collisionFilters", filter));
        for (index, (shape, look)) in member.shapes().enumerate().filter(|(_, (shape, _))| shape.solid || shape.visible)
        {
            let name = format!("{} shape {}", keys.name, index + 1);
            let mut node = if shape.visible {
                self.looks.node(&name, look, member.usual_color(), &mut self.writer)
            } else {
                node_at(&name, look.pose)
            };
            if !shape.solid {
                self.writer.add_node(Some(top), node);
                continue;
            }
            let [friction, restitution] = member.surface_of(shape);
            let material = json!({
                "staticFriction": friction, "dynamicFriction": friction, "restitution": restitution,
                "frictionCombine": "average", "restitutionCombine": "maximum",
            });
            let geometry = self.geometry(&name, shape, look, member.usual_color(), &mut node);
            let is_concave = geometry["convexHull"] == false;
            report.note_each(
                &keys.name,
                [(is_concave && is_dynamic, "its collider is a concave mesh, which not every engine can move")],
            );
            let mut collider =
                json!({ "geometry": geometry, "physicsMaterial": self.entry(PHYSICS, "physicsMaterials", material) });
            filter.into_iter().for_each(|filter| collider["collisionFilter"] = filter.into());
            node["extensions"][PHYSICS]["collider"] = collider;
            self.writer.add_node(Some(top), node);
        }
        top
    }

    /// A mesh's scale is set on `node`.
    fn geometry(
        &mut self,
        name: &str,
        keys: &scene::Shape,
        look: &VisualShape,
        color: [u8; 3],
        node: &mut Value,
    ) -> Value {
        let round =
            |radius: f64, half: f64| json!({ "height": 2.0 * half, "radiusTop": radius, "radiusBottom": radius });
        let (kind, sizes) = match look.shape {
            Shape::Box { half_size } => ("box", json!({ "size": (2.0 * half_size).to_array() })),
            Shape::Sphere { radius } | Shape::Capsule { radius, half_length: 0.0 } => {
                ("sphere", json!({ "radius": radius }))
            }
            Shape::Capsule { radius, half_length } => ("capsule", round(radius, half_length)),
            Shape::Cylinder { radius, half_length } => ("cylinder", round(radius, half_length)),
            ref other => {
                other.as_mesh().into_iter().for_each(|mesh| node["scale"] = json!(mesh.scale.to_array()));
                let is_convex = other.as_mesh().is_none() || keys.collider == Some(MeshCollider::Hull);
                return json!({ "mesh": self.looks.mesh(name, look, color, &mut self.writer), "convexHull": is_convex });
            }
        };
        json!({ "shape": self.entry(SHAPES, "shapes", json!({ "type": kind, kind: sizes })) })
    }
}

fn motion_of(member: &Member) -> Value {
    let (keys, body) = (member.keys, member.body);
    let (moments, axes) = body.principal_inertia();
    let mut motion = match keys.kind {
        BodyKind::Dynamic => json!({
            "mass": body.mass(), "centerOfMass": body.local_center().to_array(), "inertiaDiagonal": moments.to_array(),
            "inertiaOrientation": axes.to_array(), "gravityFactor": keys.gravity_scale,
        }),
        _ => json!({ "isKinematic": true }),
    };
    for (key, vector) in
        [("linearVelocity", keys.velocity), ("angularVelocity", keys.angular_velocity.map(f64::to_radians))]
    {
        if vector != DVec3::ZERO {
            motion[key] = json!(member.pose().local_vector(vector).to_array());
        }
    }
    motion
}

fn joint_of(link: &Link, report: &mut Report) -> Value {
    let (mut joint, name) = (json!({}), &link.name);
    let mut add_limit = |axes: &[usize], min: Option<f64>, max: f64, stop: Stop| {
        let key = if axes[0] < 3 { "linearAxes" } else { "angularAxes" };
        let mut limit = json!({ key: Vec::from_iter(axes.iter().map(|axis| axis % 3)), "max": max });
        min.into_iter().for_each(|min| limit["min"] = min.into());
        if stop.spring.acts() {
            (limit["stiffness"], limit["damping"]) = (stop.spring.stiffness.into(), stop.spring.damping.into());
        }
        report.note_each(name, [(stop.bounciness > 0.0, "its limit does not bounce")]);
        append(&mut joint["limits"], limit);
    };
    for (axis, freedom) in link.freedoms.into_iter().enumerate() {
        match freedom {
            Freedom::Locked => add_limit(&[axis], Some(0.0), 0.0, Stop::default()),
            Freedom::Limited { low, high, stop } => add_limit(&[axis], Some(low), high, stop),
            Freedom::Free | Freedom::Shared => {}
        }
    }
    let shared: Vec<usize> = (0..3).filter(|&axis| link.freedoms[axis] == Freedom::Shared).collect();
    if !shared.is_empty() {
        add_limit(&shared, None, link.ball.0, link.ball.1);
    }
    let (([y, z], stop), has_cone) = (link.cone, link.freedoms[4] == Freedom::Shared);
    if has_cone {
        add_limit(&[4, 5], None, y.max(z), stop);
        if y != z {
            add_limit(&[if y < z { 4 } else { 5 }], Some(-y.min(z)), y.min(z), stop);
        }
    }
    let mut drives: Vec<(usize, SpringDrive)> = (0..6).filter_map(|axis| Some((axis, link.drives[axis]?))).collect();
    for (slerp, axis) in link
        .slerp
        .iter()
        .flat_map(|slerp| (3..6).map(move |axis| (slerp, axis)))
        .filter(|(_, axis)| link.freedoms[*axis] != Freedom::Locked)
    {
        let target = degrees_of(slerp.target, link.hinge_axis().unwrap_or(0))[axis - 3].to_radians();
        drives.push((
            axis,
            SpringDrive { spring: slerp.spring, target, max_force: slerp.max_torque, ..SpringDrive::default() },
        ));
    }
    for (axis, drive) in drives {
        let mut own = json!({
            "type": if axis < 3 { "linear" } else { "angular" }, "mode": if drive.per_mass { "acceleration" } else { "force" },
            "axis": axis % 3, "positionTarget": drive.target, "stiffness": drive.spring.stiffness,
            "velocityTarget": drive.target_velocity, "damping": drive.spring.damping,
        });
        if drive.max_force.is_finite() {
            own["maxForce"] = drive.max_force.into();
        }
        append(&mut joint["drives"], own);
    }
    let causes = [
        (has_cone && y != z, "its oval cone becomes a round one that is cut flat on two sides"),
        (link.slerp.is_some() && link.hinge_axis().is_none(), "its slerp drive becomes a drive on each axis"),
        (
            link.slerp
                .zip(link.hinge_axis())
                .is_some_and(|(own, axis)| own.target.xyz().cross(DVec3::AXES[axis]).length() > 1e-9),
            "its slerp target is taken about its hinge alone",
        ),
        (link.strength.iter().any(|own| own.is_finite()), "it does not break"),
        (link.counts_turns(), "its angles count whole turns, which few engines do"),
    ];
    report.note_each(name, causes);
    joint
}
