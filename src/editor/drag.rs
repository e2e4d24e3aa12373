//! A handle being dragged. Each frame makes its whole change anew, from the scene as it was at the start.

use std::collections::HashSet;

use glam::{DQuat, DVec3};

use super::handle::{Effect, Handle, Pull, Track};
use super::machine::{linked_bodies, machine_of};
use super::pick::{frame_of, pose_of};
use super::rounding::{settled, snapped, tidy};
use super::{Editor, arrange, bind};
use crate::geometry::{Pose, Ray};
use crate::scene::{PathError, Scene, Start, Subject, Value};
use crate::sim::Sim;

/// The names of these edits in the history.
pub const MOVE: &str = "Move";
pub const ROTATE: &str = "Rotate";
/// Degrees.
const ANGLE_STEP: f64 = 5.0;

pub struct HandleDrag {
    pub handle: Handle,
    /// What it has come to, for showing beside the pointer.
    pub readout: String,
    pull: Pull,
    before: Scene,
    /// What it acts on. The first is what the handle belongs to.
    names: Vec<String>,
    /// Those of them that no joint or rope hangs on, and the rest.
    loose: Vec<String>,
    linked: Vec<String>,
    /// Where the first was, and where each body was.
    pivot: DVec3,
    poses: Vec<(String, Pose)>,
    /// m
    step: f64,
}

impl HandleDrag {
    pub fn new(handle: Handle, ray: &Ray, step: f64, editor: &Editor, sim: &Sim) -> Option<Self> {
        let names = match handle.effect {
            Effect::Move | Effect::Rotate if editor.moves_machines => machine_of(editor.scene(), &editor.selection),
            _ => editor.selection.iter().rev().cloned().collect(),
        };
        let bodies = names
            .iter()
            .filter(|name| matches!(handle.effect, Effect::Move | Effect::Rotate) && sim.find_body(name).is_some());
        let all_linked = linked_bodies(editor.scene());
        let (linked, loose) = names.iter().cloned().partition(|name| all_linked.contains(name.as_str()));
        Some(Self {
            loose,
            linked,
            poses: bodies
                .map(|name| {
                    (
                        name.clone(),
                        if editor.scene().is_pinned(name) {
                            editor.scene().start_pose(Some(name))
                        } else {
                            pose_of(sim, Some(name), 1.0)
                        },
                    )
                })
                .collect(),
            pivot: frame_of(sim, names.first()?, 1.0)?.position,
            pull: Pull::new(&handle, ray)?,
            readout: String::new(),
            before: editor.scene().clone(),
            handle,
            names,
            step,
        })
    }

    pub fn label(&self) -> &'static str {
        match self.handle.effect {
            Effect::Move => MOVE,
            Effect::Rotate => ROTATE,
            Effect::Resize { .. } | Effect::Scale { .. } => "Resize",
            _ => "Drag a handle",
        }
    }

    /// Makes `scene` what the drag has come to. Returns how the running bodies have been moved.
    pub fn follow(&mut self, ray: &Ray, snaps: bool, scene: &mut Scene) -> Result<Pose, PathError> {
        self.pull.follow(ray);
        scene.clone_from(&self.before);
        let fineness = if snaps { 1.0 } else { 0.01 };
        let (step, angle_step) = (self.step * fineness, ANGLE_STEP * fineness);
        let (subject, degrees) = (Subject::Object(self.names[0].clone()), self.pull.angle.to_degrees());
        let (along, turn) = match self.handle.track {
            Track::Line(along) => (self.pull.shift().dot(along), DQuat::IDENTITY),
            Track::Plane(_) => (self.pull.shift().length(), DQuat::IDENTITY),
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
                self.readout = Value::from((self.pivot + shift).map(|part| snapped(part, 1e-3)).to_array()).to_string();
                return Ok(self.rearrange(scene, shift, turn));
            }
            Effect::Rotate => return Ok(self.rearrange(scene, DVec3::ZERO, turn)),
            Effect::Resize { axes, half_size } => {
                let size = snapped(2.0 * (half_size + along), step).max(step);
                self.readout = format!("{size} m");
                self.names.iter().for_each(|name| {
                    arrange::resize(scene, name, DVec3::ONE + axes * (size / (2.0 * half_size) - 1.0))
                });
            }
            Effect::Scale { size, doubling } => {
                let wanted = size * (along / doubling).clamp(-10.0, 10.0).exp2();
                // The grid's step may be as large as a small or distant body.
                let scaled = snapped(wanted, step.min(10_f64.powf((wanted / 4.0).log10().floor())));
                self.readout = format!("{scaled} m");
                self.names.iter().for_each(|name| arrange::resize(scene, name, DVec3::splat(scaled / size)));
            }
            Effect::Number { keys, value, range } => {
                let is_angle = matches!(self.handle.track, Track::Ring { .. });
                let value = snapped(value + along, if is_angle { angle_step } else { step }).clamp(range[0], range[1]);
                self.readout = format!("{value}{}", if is_angle { "°" } else { "" });
                bind::assign_with_control(scene, &subject, &keys, &value.into())?;
            }
            Effect::Point { keys, frame, local } => {
                let point = Value::from(tidy(local + self.snapped_shift(frame, local, step)).to_array());
                self.readout = point.to_string();
                scene.assign(&subject, &keys, &point)?;
            }
            Effect::Directions { vectors, frame } => {
                for (key, vector) in vectors {
                    scene.assign(&subject, key, &tidy(frame.conjugate() * turn * frame * vector).to_array().into())?;
                }
            }
        }
        Ok(Pose::IDENTITY)
    }

    /// The pull in `frame`'s axes, such that the point `from` lands on the grid where the track allows it.
    fn snapped_shift(&self, frame: Pose, from: DVec3, step: f64) -> DVec3 {
        let shift = frame.local_vector(self.pull.shift());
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

    /// A loose body starts where it is put. A machine's start moves by as much as the machine, so no sag is kept.
    fn rearrange(&self, scene: &mut Scene, shift: DVec3, turn: DQuat) -> Pose {
        let motion = arrange::motion(shift, turn, self.pivot);
        let loose: HashSet<&String> = self.loose.iter().collect();
        for (name, pose) in self.poses.iter().filter(|(name, _)| loose.contains(name)) {
            if let Some(body) = scene.object_mut(name) {
                body.change_start(|start| Start { pose: settled(*pose), ..start });
            }
        }
        arrange::transform(scene, &self.loose, motion);
        if let Some(first) = self.linked.first() {
            let start_pivot = self.before.start_pose(Some(first)).position + self.pivot
                - self.poses.iter().find(|(name, _)| name == first).map_or(self.pivot, |(_, pose)| pose.position);
            arrange::transform(scene, &self.linked, arrange::motion(shift, turn, start_pivot));
        }
        motion
    }

    /// Holds the running bodies where `motion` takes them from where they were.
    pub fn hold_bodies(&self, motion: Pose, sim: &mut Sim) {
        self.poses.iter().for_each(|(name, pose)| sim.place(name, motion * *pose));
    }
}
