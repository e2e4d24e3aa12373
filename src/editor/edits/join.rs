//! Adds a joint or a rope between two points: one on the *part*, and one on the *base* that it is attached to.

use glam::{DQuat, DVec3};

use super::bounds::{bounds_of_all, own_bounds};
use super::machine::{is_anchored, machine_of};
use super::mechanism::Mechanism;
use super::transform;
use crate::editor::placement::local_bounds;
use crate::geometry::{Pose, Ray};
use crate::scene::rounding::{round_length, round_vector};
use crate::scene::{Joint, JointType, Object, PathError, Rope, Scene};
use crate::sim::Sim;

/// A point on a body's surface, with the normal there, both in the body's frame.
#[derive(Clone, Debug)]
pub struct SurfacePoint {
    /// `None` stands for the world, which includes scenery.
    pub body: Option<String>,
    pub point: DVec3,
    pub normal: DVec3,
}

impl SurfacePoint {
    /// The point in the world, with its body in its starting pose.
    fn start_point(&self, scene: &Scene) -> DVec3 {
        scene.start_pose(self.body.as_deref()).point(self.point)
    }
}

/// What the Join tool makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkKind {
    Joint(JointType),
    Rope,
    /// A rope with weight and thickness, which takes any number of points.
    ThickRope,
    Mechanism(Mechanism),
}

impl LinkKind {
    /// Every plain kind, in the order of the toolbar's list.
    pub fn all() -> impl Iterator<Item = Self> {
        JointType::ALL
            .iter()
            .skip(1)
            .chain(&JointType::ALL[..1])
            .map(|&kind| Self::Joint(kind))
            .chain([Self::Rope, Self::ThickRope])
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Joint(kind) => kind.word(),
            Self::Rope => "rope",
            Self::ThickRope => "thick rope",
            Self::Mechanism(mechanism) => mechanism.word(),
        }
    }

    /// Whether the link spans the gap between its two points, instead of bringing them together.
    pub fn keeps_points_apart(self) -> bool {
        matches!(self, Self::Rope | Self::Joint(JointType::Spring) | Self::Mechanism(Mechanism::Winch))
    }
}

/// Adds the link, and returns its name. The machines at both ends must start in the poses in which the points were
/// picked, so that the link also fits after a reset.
pub fn join(
    scene: &mut Scene,
    sim: &Sim,
    link: LinkKind,
    [part, base]: [&SurfacePoint; 2],
) -> Result<String, PathError> {
    let name = link.word().replace(' ', "_");
    let LinkKind::Mechanism(mechanism) = link else { return add_link(scene, sim, (link, name), [part, base]) };
    let mut part = part.clone();
    if let Some(bounds) =
        part.body.as_deref().and_then(|wheel| own_bounds(scene, wheel)).filter(|_| mechanism.is_wheel())
    {
        part.point = round_vector(bounds.center() + (part.point - bounds.center()).project_onto(part.normal));
    }
    let plain = mechanism.joint_type().map_or(LinkKind::Rope, LinkKind::Joint);
    let name = add_link(scene, sim, (plain, name), [&part, base])?;
    mechanism.equip(scene, sim, &name).map(|()| name)
}

fn add_link(
    scene: &mut Scene,
    sim: &Sim,
    (link, name): (LinkKind, String),
    [part, base]: [&SurfacePoint; 2],
) -> Result<String, PathError> {
    if [part, base].iter().any(|end| end.body.as_ref().is_some_and(|name| scene.body(name).is_none())) {
        return Err(PathError("A spawned copy is no part of the scene, so it cannot be joined".into()));
    }
    if part.body == base.body && (link != LinkKind::Rope || part.body.is_none()) {
        return Err(PathError("Click two different bodies, or a body and the ground".into()));
    }
    let machines = [part, base].map(|end| machine_of(scene, end.body.as_slice()));
    let LinkKind::Joint(kind) = link else {
        let (body, connected_body) = (base.body.clone(), part.body.clone());
        return Ok(scene.add(Object::Rope(Rope {
            name,
            body,
            anchor: base.point,
            connected_body,
            connected_anchor: part.point,
            ..Rope::default()
        })));
    };
    let mut joint = Joint {
        name,
        r#type: kind,
        body: base.body.clone(),
        connected_body: part.body.clone(),
        anchor: base.point,
        axis: round_vector(base.normal),
        ..Joint::default()
    };
    let holds_base = base.body.as_ref().is_some_and(|body| machines[0].contains(body));
    let is_free = part.body.is_some() && !holds_base && !is_anchored(scene, &machines[0]);
    if link.keeps_points_apart() {
        joint.connected_anchor = Some(part.point);
        joint.linear_limit.distance = round_length(part.start_point(scene).distance(base.start_point(scene)));
        // The spring stretches by about 10 cm under the weight of the part.
        let mass = part
            .body
            .as_ref()
            .and_then(|name| sim.find_body(name))
            .map_or(0.0, |id| sim.world().body(id).mass())
            .max(1.0)
            .round();
        (joint.linear_limit.spring, joint.linear_limit.damper) = (100.0 * mass, 2.0 * mass);
    } else if is_free {
        let (mating_point, turn) = mating(scene, sim, part, base);
        let motion = transform::motion(base.start_point(scene) - mating_point, turn, mating_point);
        let both = machines.concat();
        let floor_of = |scene: &Scene| bounds_of_all(scene, &both).map_or(0.0, |bounds| bounds.min.y);
        let floor = floor_of(scene);
        transform::transform(scene, &machines[0], motion);
        // A wheel that reaches below its chassis lifts it, rather than start in the ground.
        let lift = round_length(floor - floor_of(scene));
        if lift > 0.0 && base.body.is_some() && !is_anchored(scene, &machines[1]) {
            transform::transform(scene, &both, Pose { position: DVec3::Y * lift, ..Pose::IDENTITY });
        }
    }
    if kind == JointType::Slider {
        joint.axis = round_vector(longest_tangent(sim, base));
    }
    Ok(scene.add(Object::Joint(Box::new(joint))))
}

/// The point of `part` that is brought to the base, and the rotation that makes the faces meet. If both clicked faces
/// point about the same way, it is the point on the far side of the part, so that the part lies on the base and not in
/// it.
fn mating(scene: &Scene, sim: &Sim, part: &SurfacePoint, base: &SurfacePoint) -> (DVec3, DQuat) {
    let [pose, base_pose] = [part, base].map(|end| scene.start_pose(end.body.as_deref()));
    let (facing, base_facing) = (pose.rotation * part.normal, base_pose.rotation * base.normal);
    let cosine = facing.dot(base_facing);
    let wanted = if cosine < 0.7 { -base_facing } else { base_facing };
    let turn = if facing.dot(wanted) < 1.0 - 1e-9 { DQuat::from_rotation_arc(facing, wanted) } else { DQuat::IDENTITY };
    if cosine < 0.7 {
        return (pose.point(part.point), turn);
    }
    let looks = sim.visual_shapes(part.body.as_deref().unwrap_or_default());
    let depth = 1.0
        + looks
            .iter()
            .map(|look| 2.0 * (look.pose.position.length() + look.shape.bounding_radius()))
            .fold(0.0, f64::max);
    let from_behind = Ray { origin: part.point - part.normal * depth, direction: part.normal };
    let hits = looks.iter().filter(|look| look.is_solid()).filter_map(|look| from_behind.hit(&look.shape, &look.pose));
    (pose.point(from_behind.at(hits.map(|hit| hit.distance).fold(depth, f64::min))), turn)
}

/// The direction within the clicked face along which its body is longest.
fn longest_tangent(sim: &Sim, end: &SurfacePoint) -> DVec3 {
    let size = local_bounds(sim, end.body.as_deref().unwrap_or_default()).map_or(DVec3::ONE, |bounds| bounds.size());
    let axis = DVec3::AXES[(size * (1.0 - end.normal.abs())).max_position()];
    axis.reject_from_normalized(end.normal).normalize_or(axis)
}
