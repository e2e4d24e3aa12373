//! Decides which lines and handles each kind of object shows with each tool.

use egui::Color32;
use glam::{DQuat, DVec3};

use super::handle::{Effect, Gizmo, Handle, Knob, Track};
use super::joint::JointGizmo;
use super::paint::axis_mark;
use crate::editor::placement::{body_pose, local_bounds, object_frame, rope_lines};
use crate::editor::projection::Projection;
use crate::editor::tools::tool::Tool;
use crate::editor::view::EditorView;
use crate::editor::widgets::theme::{self, AXIS_COLORS};
use crate::geometry::{Aabb, Pose};
use crate::scene::{Body, BodyKind, Conveyor, Coupling, Joint, Object, Rope, Scene, SoftBody, Space};
use crate::sim::Sim;

/// The length of an arrow, in points.
const ARROW_LENGTH: f64 = 85.0;
/// How far the uniform scale handle is dragged to double a size, in points.
const DOUBLING_DISTANCE: f64 = 100.0;
const LETTERS: [&str; 3] = ["X", "Y", "Z"];

/// The gizmo of the active object for the tool in use. It is empty while a click would pick a surface point or a joint.
pub fn build_gizmo(view: EditorView, projection: &Projection) -> Gizmo {
    let (tool, uses_local_axes) = (view.tools.tool(), view.tools.settings.uses_local_axes);
    let mut builder =
        Builder { gizmo: Gizmo::default(), tool, uses_local_axes, scene: view.scene(), sim: view.sim, projection };
    if let Some(name) =
        view.selection.active().filter(|_| !view.tools.wants_surface_point() && view.tools.coupling().is_none())
    {
        match view.tools.shape().filter(|(body, _)| *body == name && tool != Tool::Grab) {
            Some((body, index)) if builder.add_shape(body, index).is_some() => {}
            _ => builder.add(name),
        }
    }
    builder.gizmo
}

struct Builder<'a> {
    gizmo: Gizmo,
    tool: Tool,
    uses_local_axes: bool,
    scene: &'a Scene,
    sim: &'a Sim,
    projection: &'a Projection,
}

impl Builder<'_> {
    fn add(&mut self, name: &str) {
        let Some((object, frame)) =
            self.sim.scene().object(name).zip(object_frame(self.sim, name, self.projection.interpolation))
        else {
            return;
        };
        let axes = if self.uses_local_axes { frame.rotation } else { DQuat::IDENTITY };
        match (object, self.tool) {
            (Object::Joint(joint), _) => self.add_joint(joint, frame, axes),
            (Object::Rope(rope), _) => self.add_rope(rope),
            (Object::Coupling(coupling), _) => self.add_coupling(coupling),
            (Object::Conveyor(belt), _) => self.add_belt(belt, frame),
            (Object::Spawner(_), Tool::Move) => self.add_point("position", Pose::IDENTITY, frame.position, true),
            (Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_) | Object::Instance(_), Tool::Move) => {
                self.add_arrows(frame.position, axes, "Move", &Effect::Move)
            }
            (Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_) | Object::Instance(_), Tool::Rotate) => {
                self.add_rings(frame.position, axes, &Effect::Rotate)
            }
            (Object::Body(_) | Object::SoftBody(_), Tool::Resize) | (Object::Trigger(_), _) => {
                self.add_blocks(name, frame)
            }
            (Object::SoftBody(soft), _) => self.add_pins(soft),
            _ => {}
        }
        if let Object::Body(body) = object {
            self.add_center_of_mass(body, frame);
        }
    }

    /// Adds the handles for one shape of a body, if it has that shape.
    fn add_shape(&mut self, body: &str, index: usize) -> Option<()> {
        let (shape, keys) = (self.scene.body(body)?.shapes.get(index)?, format!("shapes.{index}"));
        let frame = body_pose(self.sim, Some(body), self.projection.interpolation);
        let own = frame * shape.pose();
        match self.tool {
            Tool::Rotate => {
                let effect =
                    Effect::Turn { keys: format!("{keys}.rotation"), frame: frame.rotation, rotation: shape.rotation };
                self.add_rings(
                    own.position,
                    if self.uses_local_axes { own.rotation } else { DQuat::IDENTITY },
                    &effect,
                );
            }
            Tool::Resize => {
                let sides = shape.size.into_iter().flat_map(|size| {
                    size.axes()
                        .iter()
                        .enumerate()
                        .map(move |(part, &axis)| (format!("size.{part}"), axis, size.vector()[axis]))
                });
                let round = [("radius", 0, shape.radius), ("length", 1, shape.length)];
                let round = round.into_iter().filter_map(|(key, axis, value)| Some((key.to_owned(), axis, value?)));
                for (key, axis, value) in sides.chain(round) {
                    let along = own.rotation * DVec3::AXES[axis];
                    let at = own.position + along * self.projection.world_length(own.position, ARROW_LENGTH);
                    let effect = Effect::Number { keys: format!("{keys}.{key}"), value, range: [1e-3, 1e5] };
                    let tooltip = format!("Resize the shape along its own {}", LETTERS[axis]);
                    self.push(at, Track::Line(along), Knob::Block(own.position), AXIS_COLORS[axis], tooltip, &effect);
                }
            }
            _ => self.add_point(&format!("{keys}.position"), frame, shape.position, true),
        }
        Some(())
    }

    /// Adds a handle for a stated centre of mass. With the Grab tool it has arrows, and with another it gives way to that
    /// tool's own dot.
    fn add_center_of_mass(&mut self, body: &Body, frame: Pose) {
        let Some(local) = body.center_of_mass.filter(|_| body.kind == BodyKind::Dynamic) else { return };
        let has_arrows = self.tool == Tool::Grab;
        if has_arrows || local.length() > self.projection.world_length(frame.position, 12.0) {
            self.add_point("center_of_mass", frame, local, has_arrows);
            self.gizmo.handles.last_mut().into_iter().for_each(|dot| dot.knob = Knob::Mass);
        }
    }

    /// Marks each axis of a coupling with a ring or a stroke, and joins them by a line.
    fn add_coupling(&mut self, coupling: &Coupling) {
        let mut places = Vec::new();
        for term in &coupling.terms {
            let axis = self.sim.scene().joint(&term.joint).and_then(|joint| term.axis_on(joint).ok());
            let Some((axis, frame)) = axis.zip(object_frame(self.sim, &term.joint, self.projection.interpolation))
            else {
                continue;
            };
            self.gizmo.lines.push((axis_mark(frame, axis, self.projection), 2.5, theme::ACCENT));
            places.push(frame.position);
        }
        self.gizmo.lines.push((places, 1.5, theme::TEXT));
    }

    fn push(&mut self, at: DVec3, track: Track, knob: Knob, color: Color32, tooltip: String, effect: &Effect) {
        self.gizmo.handles.push(Handle { at, track, knob, color, tooltip, effect: effect.clone() });
    }

    /// Adds an arrow along each axis, and a dot that moves in the horizontal plane.
    fn add_arrows(&mut self, center: DVec3, axes: DQuat, what: &str, effect: &Effect) {
        for (index, color) in AXIS_COLORS.into_iter().enumerate() {
            let along = axes * DVec3::AXES[index];
            let at = center + along * self.projection.world_length(center, ARROW_LENGTH);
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
            let at = center
                + axes * DVec3::AXES[(index + 1) % 3] * self.projection.world_length(center, ARROW_LENGTH * 0.85);
            let track = Track::Ring { center, axis: axes * DVec3::AXES[index] };
            self.push(at, track, Knob::Ring, color, format!("Turn about {}", LETTERS[index]), effect);
        }
    }

    /// Adds a resize handle along each of the object's own axes, and a dot that scales it uniformly.
    fn add_blocks(&mut self, name: &str, frame: Pose) {
        let Some(half_size) = local_bounds(self.sim, name).map(|bounds| bounds.min.abs().max(bounds.max.abs())) else {
            return;
        };
        let (center, length) = (frame.position, self.projection.world_length(frame.position, ARROW_LENGTH));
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
        let right = (center - self.projection.viewpoint.eye_over(center)).cross(DVec3::Y).normalize_or(DVec3::X);
        let effect = Effect::Scale {
            size: 2.0 * half_size.max_element(),
            doubling: self.projection.world_length(center, DOUBLING_DISTANCE),
        };
        self.push(center, Track::Line(right), Knob::Dot, theme::TEXT, "Resize all ways".into(), &effect);
    }

    /// Adds a handle for the point `local` of `frame`: three arrows, or a dot that moves parallel to the screen.
    fn add_point(&mut self, keys: &str, frame: Pose, local: DVec3, has_arrows: bool) {
        let (at, what) = (frame.point(local), format!("Move {}", keys.replace(['.', '_'], " ")));
        let effect = Effect::Point { keys: keys.into(), frame, local };
        if has_arrows {
            self.add_arrows(at, if self.uses_local_axes { frame.rotation } else { DQuat::IDENTITY }, &what, &effect);
        } else {
            self.push(
                at,
                Track::Plane((self.projection.viewpoint.eye_over(at) - at).normalize_or(DVec3::Y)),
                Knob::Dot,
                theme::TEXT,
                what,
                &effect,
            );
        }
    }

    fn add_joint(&mut self, joint: &Joint, frame: Pose, axes: DQuat) {
        JointGizmo::new(joint, frame, self.sim, self.projection.world_length(frame.position, ARROW_LENGTH * 1.2))
            .add_to(&mut self.gizmo);
        let [carrier, other] = [&joint.body, &joint.connected_body]
            .map(|body| body_pose(self.sim, body.as_deref(), self.projection.interpolation));
        if self.tool != Tool::Grab {
            self.gizmo.handles.clear();
        }
        let is_moving = self.tool == Tool::Move;
        self.add_point("anchor", carrier, joint.anchor, is_moving);
        let connected = self
            .sim
            .find_joint(&joint.name)
            .map(|id| self.sim.world().joint(id).connected_anchor())
            .or(joint.connected_anchor);
        if let Some(local) = connected.filter(|&local| {
            other.point(local).distance(frame.position) > self.projection.world_length(frame.position, 6.0)
        }) {
            self.add_point("connected_anchor", other, local, is_moving);
        }
        if self.tool == Tool::Rotate {
            let basis = joint.basis().unwrap_or_default();
            let vectors = vec![("axis", basis * DVec3::X), ("secondary_axis", basis * DVec3::Y)];
            self.add_rings(frame.position, axes, &Effect::Directions { vectors, frame: carrier.rotation });
        }
    }

    /// Adds each pin's box in the body's starting pose, with a dot on two corners. A huge box is clamped to a little
    /// more than the body, so that its corners stay in view.
    fn add_pins(&mut self, soft: &SoftBody) {
        let (Some(own), start) = (local_bounds(self.sim, &soft.name), self.scene.start_pose(Some(&soft.name))) else {
            return;
        };
        let visible = own.grown(0.15 * own.size().min_element());
        for (index, pin) in soft.pins.iter().enumerate() {
            let [min, max] = [pin.min, pin.max].map(|corner| corner.clamp(visible.min, visible.max));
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
        let lines = rope_lines(self.sim, rope, self.projection.interpolation);
        self.gizmo.lines.extend(lines.into_iter().map(|line| (line, 2.0, theme::ACCENT)));
        let pulleys = (0..rope.via.len()).map(|index| format!("via.{index}.anchor"));
        let keys = ["anchor".to_owned()].into_iter().chain(pulleys).chain(["connected_anchor".to_owned()]);
        for (keys, (body, anchor)) in keys.zip(rope.path()) {
            self.add_point(
                &keys,
                body_pose(self.sim, body, self.projection.interpolation),
                anchor,
                self.tool == Tool::Move,
            );
        }
    }

    /// Adds an arrow as long as the belt travels in a second, and a ring that turns its direction.
    fn add_belt(&mut self, belt: &Conveyor, host: Pose) {
        let space = if belt.space == Space::World { DQuat::IDENTITY } else { host.rotation };
        let (own_up, bounds) =
            (belt.up.normalize(), local_bounds(self.sim, &belt.body).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ZERO)));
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
        let at = center + along * self.projection.world_length(center, ARROW_LENGTH * 0.5);
        self.push(at, Track::Ring { center, axis: up }, Knob::Ring, theme::ACCENT, "Direction".into(), &effect);
    }
}
