//! A handle that is being dragged.
//!
//! Each frame applies the whole drag to the scene as it was when the drag began, so that rounding does not build up.

use std::collections::HashSet;

use glam::{DQuat, DVec3};

use super::faces::Faces;
use super::handle::{Effect, Handle, Track};
use super::tracker::DragTracker;
use crate::editor::edits::key_binding::assign_with_control;
use crate::editor::edits::machine::{linked_bodies, machine_of};
use crate::editor::edits::transform;
use crate::editor::placement::{body_pose, object_frame};
use crate::editor::view::EditorView;
use crate::geometry::{Pose, Ray};
use crate::scene::rounding::{round_resting_pose, round_rotation, round_vector, snapped};
use crate::scene::{BodyKind, Field, PathError, Scene, Start, Subject, Value};

/// The undo history's names for moving and rotating objects.
pub const MOVE: &str = "Move";
pub const ROTATE: &str = "Rotate";
/// The step for snapping angles, in degrees.
const ANGLE_STEP: f64 = 5.0;

/// The result of a drag in one frame.
pub struct DragEdit {
    /// The edit's name in the undo history.
    pub label: &'static str,
    /// The whole scene as it should be now.
    pub scene: Scene,
    /// Where to hold the running bodies that are being moved.
    pub poses: Vec<(String, Pose)>,
}

pub struct HandleDrag {
    handle: Handle,
    readout: String,
    tracker: DragTracker,
    /// The scene when the drag began.
    before: Scene,
    /// The objects that the drag acts on. The handle belongs to the first.
    names: Vec<String>,
    /// The instances among `names`, each with how far it has travelled from its start.
    instances: Vec<(String, DVec3)>,
    /// The others that no joint or rope is attached to.
    free: Vec<String>,
    /// The rest of `names`.
    linked: Vec<String>,
    /// The first object's position when the drag began.
    pivot: DVec3,
    /// The pose of each moved body when the drag began.
    poses: Vec<(String, Pose)>,
    /// What a move snaps to besides the grid.
    faces: Option<Faces>,
    /// The step for snapping lengths, in metres.
    step: f64,
}

impl HandleDrag {
    pub fn new(handle: Handle, ray: &Ray, step: f64, view: EditorView) -> Option<Self> {
        let (scene, sim) = (view.scene(), view.sim);
        let names = match handle.effect {
            Effect::Move | Effect::Rotate if view.tools.settings.moves_machines => machine_of(scene, view.selection),
            _ => view.selection.iter().rev().cloned().collect(),
        };
        let names = scene.outermost(&names);
        let is_fixed_member = |name: &str| {
            scene.body(name).is_some_and(|body| body.kind == BodyKind::Static) && !names.iter().any(|own| own == name)
        };
        let bodies = scene
            .with_members(&names)
            .filter(|name| !scene.is_member(name) || !is_fixed_member(name))
            .filter(|name| matches!(handle.effect, Effect::Move | Effect::Rotate) && sim.find_body(name).is_some());
        let all_linked = linked_bodies(scene);
        let plain = names.iter().filter(|name| scene.instance(name).is_none());
        let (linked, free) = plain.cloned().partition(|name| all_linked.contains(name.as_str()));
        let travel = |name: &String| Some(-scene.instance(name)?.position + object_frame(sim, name, 1.0)?.position);
        Some(Self {
            instances: names.iter().filter_map(|name| Some((name.clone(), travel(name)?))).collect(),
            free,
            linked,
            poses: bodies
                .map(|name| {
                    (
                        name.clone(),
                        if scene.is_pinned(name) {
                            scene.start_pose(Some(name))
                        } else {
                            body_pose(sim, Some(name), 1.0)
                        },
                    )
                })
                .collect(),
            pivot: object_frame(sim, names.first()?, 1.0)?.position,
            tracker: DragTracker::new(&handle, ray)?,
            readout: String::new(),
            faces: matches!(handle.effect, Effect::Move)
                .then(|| Faces::around(&names, view, ray.origin.distance(handle.at)))
                .flatten(),
            before: scene.clone(),
            handle,
            names,
            step,
        })
    }

    /// The handle's tooltip, which tells it from the gizmo's other handles.
    pub fn tooltip(&self) -> &str {
        &self.handle.tooltip
    }

    /// The value that the drag has reached, for showing beside the pointer.
    pub fn readout(&self) -> &str {
        &self.readout
    }

    fn label(&self) -> &'static str {
        match self.handle.effect {
            Effect::Move => MOVE,
            Effect::Rotate => ROTATE,
            Effect::Resize { .. } | Effect::Scale { .. } => "Resize",
            _ => "Drag a handle",
        }
    }

    /// Follows the pointer's ray, and returns the edit that the drag amounts to by now.
    pub fn follow(&mut self, ray: &Ray, snaps: bool) -> Result<DragEdit, PathError> {
        self.tracker.follow(ray);
        let mut scene = self.before.clone();
        let motion = self.apply_effect(&mut scene, snaps)?;
        let poses = self.poses.iter().map(|(name, pose)| (name.clone(), motion * *pose)).collect();
        Ok(DragEdit { label: self.label(), scene, poses })
    }

    /// Where the running bodies were when the drag began, to put them back if it is cancelled.
    pub fn into_start_poses(self) -> Vec<(String, Pose)> {
        self.poses
    }

    /// Applies the whole drag so far to `scene`. Returns the rigid motion that the running bodies get from it.
    fn apply_effect(&mut self, scene: &mut Scene, snaps: bool) -> Result<Pose, PathError> {
        let step_scale = if snaps { 1.0 } else { 0.01 };
        let (step, angle_step) = (self.step * step_scale, ANGLE_STEP * step_scale);
        let (subject, degrees) = (Subject::Object(self.names[0].clone()), self.tracker.angle().to_degrees());
        let (along, turn) = match self.handle.track {
            Track::Line(along) => (self.tracker.shift().dot(along), DQuat::IDENTITY),
            Track::Plane(_) => (self.tracker.shift().length(), DQuat::IDENTITY),
            Track::Ring { axis, .. } => {
                (degrees, DQuat::from_axis_angle(axis, snapped(degrees, angle_step).to_radians()))
            }
        };
        self.readout = format!("{}°", snapped(degrees, angle_step));
        if along.abs() < 1e-9 {
            self.readout.clear();
            return Ok(Pose::IDENTITY);
        }
        match self.handle.effect.clone() {
            Effect::Move => {
                let shift = self.snapped_shift(Pose::IDENTITY, self.pivot, step);
                let shift = self
                    .faces
                    .as_ref()
                    .filter(|_| snaps)
                    .map_or(shift, |faces| faces.snap(self.tracker.shift(), shift));
                self.readout = Value::from((self.pivot + shift).map(|part| snapped(part, 1e-3)).to_array()).to_string();
                return Ok(self.move_objects(scene, shift, turn));
            }
            Effect::Rotate => return Ok(self.move_objects(scene, DVec3::ZERO, turn)),
            Effect::Resize { axes, half_size } => {
                let size = snapped(2.0 * (half_size + along), step).max(step);
                self.readout = format!("{size} m");
                self.names.iter().for_each(|name| {
                    transform::resize(scene, name, DVec3::ONE + axes * (size / (2.0 * half_size) - 1.0))
                });
            }
            Effect::Scale { size, doubling } => {
                let wanted = size * (along / doubling).clamp(-10.0, 10.0).exp2();
                // The snap step may be as large as a small or distant body, so it is limited to a fraction of the size.
                let scaled = snapped(wanted, step.min(10_f64.powf((wanted / 4.0).log10().floor())));
                self.readout = format!("{scaled} m");
                self.names.iter().for_each(|name| transform::resize(scene, name, DVec3::splat(scaled / size)));
            }
            Effect::Number { keys, value, range } => {
                let is_angle = matches!(self.handle.track, Track::Ring { .. });
                let value = snapped(value + along, if is_angle { angle_step } else { step }).clamp(range[0], range[1]);
                self.readout = format!("{value}{}", if is_angle { "°" } else { "" });
                assign_with_control(scene, &subject, &keys, &value.into())?;
            }
            Effect::Point { keys, frame, local } => {
                let point = Value::from(round_vector(local + self.snapped_shift(frame, local, step)).to_array());
                self.readout = point.to_string();
                scene.assign(&subject, &keys, &point)?;
            }
            Effect::Turn { keys, frame, rotation } => {
                scene.assign(&subject, &keys, &round_rotation(frame.conjugate() * turn * frame * rotation).value())?
            }
            Effect::Directions { vectors, frame } => {
                for (key, vector) in vectors {
                    scene.assign(
                        &subject,
                        key,
                        &round_vector(frame.conjugate() * turn * frame * vector).to_array().into(),
                    )?;
                }
            }
        }
        Ok(Pose::IDENTITY)
    }

    /// The distance dragged, in `frame`'s axes, adjusted so that the point `from` lands on the grid as far as the track
    /// allows.
    fn snapped_shift(&self, frame: Pose, from: DVec3, step: f64) -> DVec3 {
        let shift = frame.local_vector(self.tracker.shift());
        match self.handle.track {
            Track::Line(along) => {
                let along = frame.local_vector(along);
                along * (snapped((from + shift).dot(along), step) - from.dot(along))
            }
            _ => DVec3::from([0, 1, 2].map(|axis| {
                if shift[axis].abs() < 1e-9 { 0.0 } else { snapped(from[axis] + shift[axis], step) - from[axis] }
            })),
        }
    }

    /// Moves the objects' starting poses, and returns the motion. A free body starts where it is put. A machine's
    /// starting pose moves by as much as the running machine does, so that its sag is not saved.
    fn move_objects(&self, scene: &mut Scene, shift: DVec3, turn: DQuat) -> Pose {
        let motion = transform::motion(shift, turn, self.pivot);
        let free: HashSet<&String> = self.free.iter().collect();
        for (name, pose) in self.poses.iter().filter(|(name, _)| free.contains(name)) {
            if let Some(body) = scene.object_mut(name) {
                body.change_start(|start| Start { pose: round_resting_pose(*pose), ..start });
            }
        }
        transform::transform(scene, &self.free, motion);
        for (name, travel) in &self.instances {
            transform::transform(
                scene,
                std::slice::from_ref(name),
                transform::motion(shift, turn, self.pivot - travel),
            );
        }
        if let Some(first) = self.linked.first() {
            let start_pivot = self.before.start_pose(Some(first)).position + self.pivot
                - self.poses.iter().find(|(name, _)| name == first).map_or(self.pivot, |(_, pose)| pose.position);
            transform::transform(scene, &self.linked, transform::motion(shift, turn, start_pivot));
        }
        motion
    }
}
