//! The lines and handles that the selection shows with each tool.

use egui::Color32;
use glam::{DQuat, DVec3};

use super::handle::{AXIS_COLORS, Effect, Handle, Knob, Track};
use super::joint_gizmo::JointGizmo;
use super::lens::Lens;
use super::pick::{frame_of, pose_of, rope_points};
use super::{Editor, Tool, theme};
use crate::geometry::{Aabb, Pose};
use crate::scene::{Conveyor, Joint, Object, Rope, SoftBody, Space};
use crate::sim::{Look, Sim};

/// The length of an arrow, in points.
const SIZE: f64 = 85.0;
/// The points of dragging that make something twice as large all ways.
const DOUBLING: f64 = 100.0;
const LETTERS: [&str; 3] = ["X", "Y", "Z"];

#[derive(Default)]
pub struct Gizmo {
    /// Points in the world, with a width and a colour.
    pub lines: Vec<(Vec<DVec3>, f32, Color32)>,
    pub handles: Vec<Handle>,
}

/// Around a body's or trigger's shapes, in its own frame.
pub fn own_bounds(sim: &Sim, name: &str) -> Option<Aabb> {
    Look::bounds_of(sim.looks(name), Pose::IDENTITY)
}

impl Editor {
    pub(super) fn gizmo(&self, sim: &Sim, lens: &Lens) -> Gizmo {
        let mut builder = Builder { gizmo: Gizmo::default(), editor: self, sim, lens };
        if let Some(name) = self.selection.last().filter(|_| self.tool != Tool::Join && self.placing.is_none()) {
            builder.add(name);
        }
        builder.gizmo
    }
}

struct Builder<'a> {
    gizmo: Gizmo,
    editor: &'a Editor,
    sim: &'a Sim,
    lens: &'a Lens,
}

impl Builder<'_> {
    fn add(&mut self, name: &str) {
        let Some((object, frame)) = self.sim.scene().object(name).zip(frame_of(self.sim, name, self.lens.share)) else {
            return;
        };
        let axes = if self.editor.uses_local_axes { frame.rotation } else { DQuat::IDENTITY };
        match (object, self.editor.tool) {
            (Object::Joint(joint), _) => self.add_joint(joint, frame, axes),
            (Object::Rope(rope), _) => self.add_rope(rope),
            (Object::Conveyor(belt), _) => self.add_belt(belt, frame),
            (Object::Spawner(_), Tool::Move) => self.add_point("position", Pose::IDENTITY, frame.position, true),
            (Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_), Tool::Move) => {
                self.add_arrows(frame.position, axes, "Move", &Effect::Move)
            }
            (Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_), Tool::Rotate) => {
                self.add_rings(frame.position, axes, &Effect::Rotate)
            }
            (Object::Body(_) | Object::SoftBody(_), Tool::Resize) | (Object::Trigger(_), _) => {
                self.add_blocks(name, frame)
            }
            (Object::SoftBody(soft), _) => self.add_pins(soft),
            _ => {}
        }
    }

    fn push(&mut self, at: DVec3, track: Track, knob: Knob, color: Color32, tip: String, effect: &Effect) {
        self.gizmo.handles.push(Handle { at, track, knob, color, tip, effect: effect.clone() });
    }

    fn add_arrows(&mut self, center: DVec3, axes: DQuat, what: &str, effect: &Effect) {
        for (index, color) in AXIS_COLORS.into_iter().enumerate() {
            let along = axes * DVec3::AXES[index];
            let at = center + along * self.lens.metres(center, SIZE);
            self.push(
                at,
                Track::Line(along),
                Knob::Arrow(center),
                color,
                format!("{what} along {}", LETTERS[index]),
                effect,
            );
        }
        self.push(center, Track::Plane(DVec3::Y), Knob::Dot, theme::TEXT, format!("{what} on the level"), effect);
    }

    fn add_rings(&mut self, center: DVec3, axes: DQuat, effect: &Effect) {
        for (index, color) in AXIS_COLORS.into_iter().enumerate() {
            let at = center + axes * DVec3::AXES[(index + 1) % 3] * self.lens.metres(center, SIZE * 0.85);
            let track = Track::Ring { center, axis: axes * DVec3::AXES[index] };
            self.push(at, track, Knob::Ring, color, format!("Turn about {}", LETTERS[index]), effect);
        }
    }

    fn add_blocks(&mut self, name: &str, frame: Pose) {
        let Some(half_size) = own_bounds(self.sim, name).map(|bounds| bounds.min.abs().max(bounds.max.abs())) else {
            return;
        };
        let (center, length) = (frame.position, self.lens.metres(frame.position, SIZE));
        for (index, color) in AXIS_COLORS.into_iter().enumerate() {
            let (along, effect) = (
                frame.rotation * DVec3::AXES[index],
                Effect::Resize { axes: DVec3::AXES[index], half_size: half_size[index] },
            );
            let at = center + along * half_size[index].clamp(0.6 * length, 3.0 * length);
            self.push(
                at,
                Track::Line(along),
                Knob::Block(center),
                color,
                format!("Resize along its own {}", LETTERS[index]),
                &effect,
            );
        }
        let right = (center - self.lens.viewpoint.eye).cross(DVec3::Y).normalize_or(DVec3::X);
        let effect =
            Effect::Scale { size: 2.0 * half_size.max_element(), doubling: self.lens.metres(center, DOUBLING) };
        self.push(center, Track::Line(right), Knob::Dot, theme::TEXT, "Resize all ways".into(), &effect);
    }

    /// The point `local` of `frame`: with arrows, or as a dot that moves across the view.
    fn add_point(&mut self, keys: &str, frame: Pose, local: DVec3, has_arrows: bool) {
        let (at, what) = (frame.point(local), format!("Move {}", keys.replace(['.', '_'], " ")));
        let effect = Effect::Point { keys: keys.into(), frame, local };
        if has_arrows {
            self.add_arrows(
                at,
                if self.editor.uses_local_axes { frame.rotation } else { DQuat::IDENTITY },
                &what,
                &effect,
            );
        } else {
            self.push(
                at,
                Track::Plane((self.lens.viewpoint.eye - at).normalize_or(DVec3::Y)),
                Knob::Dot,
                theme::TEXT,
                what,
                &effect,
            );
        }
    }

    fn add_joint(&mut self, joint: &Joint, frame: Pose, axes: DQuat) {
        JointGizmo::new(joint, frame, self.sim, self.lens.metres(frame.position, SIZE * 1.2)).add_to(&mut self.gizmo);
        let [carrier, other] =
            [&joint.body, &joint.connected_body].map(|body| pose_of(self.sim, body.as_deref(), self.lens.share));
        if self.editor.tool != Tool::Grab {
            self.gizmo.handles.clear();
        }
        let is_moving = self.editor.tool == Tool::Move;
        self.add_point("anchor", carrier, joint.anchor, is_moving);
        let connected = self
            .sim
            .find_joint(&joint.name)
            .map(|id| self.sim.world().joint(id).connected_anchor())
            .or(joint.connected_anchor);
        if let Some(local) = connected
            .filter(|&local| other.point(local).distance(frame.position) > self.lens.metres(frame.position, 6.0))
        {
            self.add_point("connected_anchor", other, local, is_moving);
        }
        if self.editor.tool == Tool::Rotate {
            let basis = joint.basis().unwrap_or_default();
            let vectors = vec![("axis", basis * DVec3::X), ("secondary_axis", basis * DVec3::Y)];
            self.add_rings(frame.position, axes, &Effect::Directions { vectors, frame: carrier.rotation });
        }
    }

    /// Each pin's box where the body starts, cut to a little more than its shape, with a dot on two corners.
    fn add_pins(&mut self, soft: &SoftBody) {
        let (Some(own), start) = (own_bounds(self.sim, &soft.name), self.editor.scene().start_pose(Some(&soft.name)))
        else {
            return;
        };
        let room = own.grown(0.15 * own.size().min_element());
        for (index, pin) in soft.pins.iter().enumerate() {
            let [min, max] = [pin.min, pin.max].map(|corner| corner.clamp(room.min, room.max));
            let corner = |bits: u32| {
                start.point(DVec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min))
            };
            let edges =
                (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis])).filter(|[from, to]| from != to);
            self.gizmo.lines.extend(edges.map(|edge| (edge.map(corner).to_vec(), 1.5, theme::ACCENT)));
            self.add_point(&format!("pins.{index}.min"), start, min, false);
            self.add_point(&format!("pins.{index}.max"), start, max, false);
        }
    }

    fn add_rope(&mut self, rope: &Rope) {
        self.gizmo.lines.push((rope_points(self.sim, rope, self.lens.share), 2.0, theme::ACCENT));
        let pulleys = (0..rope.via.len()).map(|index| format!("via.{index}.anchor"));
        let keys = ["anchor".to_owned()].into_iter().chain(pulleys).chain(["connected_anchor".to_owned()]);
        for (keys, (body, anchor)) in keys.zip(rope.path()) {
            self.add_point(&keys, pose_of(self.sim, body, self.lens.share), anchor, self.editor.tool == Tool::Move);
        }
    }

    /// An arrow as long as the belt runs in a second, and a ring to turn it.
    fn add_belt(&mut self, belt: &Conveyor, host: Pose) {
        let space = if belt.space == Space::World { DQuat::IDENTITY } else { host.rotation };
        let (own_up, bounds) =
            (belt.up.normalize(), own_bounds(self.sim, &belt.body).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ZERO)));
        let (up, center) =
            (host.rotation * own_up, host.point(bounds.center() + own_up * own_up.abs().dot(bounds.size() / 2.0)));
        let Some(along) = (space * belt.direction).reject_from_normalized(up).try_normalize() else { return };
        let effect = Effect::Number { keys: "speed".into(), value: belt.speed, range: [-1e3, 1e3] };
        self.push(
            center + along * belt.speed,
            Track::Line(along),
            Knob::Arrow(center),
            theme::GO,
            "Speed".into(),
            &effect,
        );
        let effect = Effect::Directions { vectors: vec![("direction", space.conjugate() * along)], frame: space };
        let at = center + along * self.lens.metres(center, SIZE * 0.5);
        self.push(at, Track::Ring { center, axis: up }, Knob::Ring, theme::ACCENT, "Direction".into(), &effect);
    }
}
