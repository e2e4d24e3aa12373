//! A joint or a rope between two clicked points.

use glam::{DQuat, DVec3};

use super::arrange;
use super::gizmo::own_bounds;
use super::keep::keep_poses;
use super::machine::{is_anchored, machine_of};
use super::pick::Spot;
use super::rounding::{tidy, tidy_length};
use crate::geometry::Ray;
use crate::scene::{Joint, JointType, Object, PathError, Rope, Scene};
use crate::sim::Sim;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Joint(JointType),
    Rope,
}

impl Link {
    pub fn all() -> impl Iterator<Item = Self> {
        JointType::ALL.iter().skip(1).chain(&JointType::ALL[..1]).map(|&kind| Self::Joint(kind)).chain([Self::Rope])
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Joint(kind) => kind.word(),
            Self::Rope => "rope",
        }
    }

    /// Whether its two points stay apart.
    pub fn spans(self) -> bool {
        matches!(self, Self::Rope | Self::Joint(JointType::Spring))
    }
}

/// Returns the new object's name. Both machines keep the poses that they have now, so that it holds after a reset too.
pub fn join(scene: &mut Scene, sim: &Sim, link: Link, [part, base]: [&Spot; 2]) -> Result<String, PathError> {
    if [part, base].iter().any(|spot| spot.body.as_ref().is_some_and(|name| scene.body(name).is_none())) {
        return Err(PathError("A spawned copy is no part of the scene, so it cannot be joined".into()));
    }
    if part.body == base.body && (link != Link::Rope || part.body.is_none()) {
        return Err(PathError("Click two different bodies, or a body and the ground".into()));
    }
    let machines = [part, base].map(|spot| machine_of(scene, spot.body.as_slice()));
    keep_poses(scene, sim, &machines.concat());
    let Link::Joint(kind) = link else {
        let (body, connected_body) = (base.body.clone(), part.body.clone());
        return Ok(scene.add(Object::Rope(Rope {
            name: "rope".into(),
            body,
            anchor: base.point,
            connected_body,
            connected_anchor: part.point,
            ..Rope::default()
        })));
    };
    let mut joint = Joint {
        name: kind.word().into(),
        r#type: kind,
        body: base.body.clone(),
        connected_body: part.body.clone(),
        anchor: base.point,
        axis: tidy(base.normal),
        ..Joint::default()
    };
    let holds_base = base.body.as_ref().is_some_and(|body| machines[0].contains(body));
    let is_free = part.body.is_some() && !holds_base && !is_anchored(scene, &machines[0]);
    if link.spans() {
        joint.connected_anchor = Some(part.point);
        joint.linear_limit.distance = tidy_length(part.start_point(scene).distance(base.start_point(scene)));
        // It gives 10 cm under the weight of what hangs on it.
        let mass = part
            .body
            .as_ref()
            .and_then(|name| sim.find_body(name))
            .map_or(0.0, |id| sim.world().body(id).mass())
            .max(1.0)
            .round();
        (joint.linear_limit.spring, joint.linear_limit.damper) = (100.0 * mass, 2.0 * mass);
    } else if is_free {
        let (seat, turn) = seat(scene, sim, part, base);
        let motion = arrange::motion(base.start_point(scene) - seat, turn, seat);
        arrange::transform(scene, &machines[0], motion);
    }
    if kind == JointType::Slider {
        joint.axis = tidy(longest_way_along(sim, base));
    }
    Ok(scene.add(Object::Joint(Box::new(joint))))
}

/// The point of `part` that goes to the base, and the turn that lays it flat there. If both clicks were on faces that
/// look about the same way, it is the point straight behind the click, so that the part lies on the base and not in it.
fn seat(scene: &Scene, sim: &Sim, part: &Spot, base: &Spot) -> (DVec3, DQuat) {
    let [pose, base_pose] = [part, base].map(|spot| scene.start_pose(spot.body.as_deref()));
    let (facing, base_facing) = (pose.rotation * part.normal, base_pose.rotation * base.normal);
    let likeness = facing.dot(base_facing);
    let turn = if (0.7..1.0 - 1e-9).contains(&likeness.abs()) {
        DQuat::from_rotation_arc(facing, base_facing * likeness.signum())
    } else {
        DQuat::IDENTITY
    };
    if likeness < 0.7 {
        return (pose.point(part.point), turn);
    }
    let looks = sim.looks(part.body.as_deref().unwrap_or_default());
    let depth =
        1.0 + looks.iter().map(|look| 2.0 * (look.pose.position.length() + look.shape.reach())).fold(0.0, f64::max);
    let from_behind = Ray { origin: part.point - part.normal * depth, direction: part.normal };
    let hits = looks.iter().filter(|look| look.solid).filter_map(|look| from_behind.hit(&look.shape, &look.pose));
    (pose.point(from_behind.at(hits.map(|hit| hit.distance).fold(depth, f64::min))), turn)
}

/// The direction in the clicked face along which its body is longest.
fn longest_way_along(sim: &Sim, spot: &Spot) -> DVec3 {
    let size = own_bounds(sim, spot.body.as_deref().unwrap_or_default()).map_or(DVec3::ONE, |bounds| bounds.size());
    let axis = DVec3::AXES[(size * (1.0 - spot.normal.abs())).max_position()];
    axis.reject_from_normalized(spot.normal).normalize_or(axis)
}
