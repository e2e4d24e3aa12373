//! Turns what the user asked of the inspector into edits.

use glam::{DQuat, DVec3};

use crate::editor::machine::machine_of;
use crate::editor::{Editor, arrange, bind};
use crate::scene::{AXIS_KEYS, Path, PathError, Scene, Subject, Value};
use crate::sim::Sim;

/// What the user asked for in this frame.
pub enum Request {
    Set(Subject, String, Value),
    /// The shape at these keys, as it is now, and its new type.
    Retype(Subject, String, Value, String),
    Bind(String, String),
    Select(String),
    Plot(String),
    /// An axis, and each joint with the keys for its drive there; or why there are none.
    Tune(usize, Result<Vec<(String, Value)>, String>),
}

/// A value that was refused, shown under its field.
pub struct Refusal {
    pub subject: Subject,
    keys: String,
    pub reason: String,
}

impl Refusal {
    /// The keys of its row: a vector's parts share one.
    pub fn field(&self) -> &str {
        let is_part = |(whole, part): &(&str, &str)| ["x", "y", "z"].contains(part) && *whole != "swing_limit";
        self.keys.rsplit_once('.').filter(is_part).map_or(&self.keys, |(whole, _)| whole)
    }
}

impl Editor {
    pub(super) fn carry_out(&mut self, request: Request, sim: &mut Sim) {
        let (subject, keys, outcome) = match request {
            Request::Select(name) => return self.select(&name, false),
            Request::Plot(path) => return self.toggle_plot(&path, sim),
            Request::Tune(axis, changes) => {
                let keys = format!("{}.drive", AXIS_KEYS[axis]);
                let tune = |scene: &mut Scene, _: &Sim| {
                    changes
                        .map_err(PathError)?
                        .into_iter()
                        .try_for_each(|(name, table)| scene.assign(&Subject::Object(name), &keys, &table))
                };
                return self.edit("Tune", sim, tune).unwrap_or(());
            }
            Request::Bind(name, keys) => {
                return self.edit("Bind keys", sim, |scene, _| bind::bind_keys(scene, &name, &keys)).unwrap_or(());
            }
            Request::Retype(subject, keys, shape, kind) => {
                let outcome =
                    self.try_edit("Change shape", sim, |scene, _| retype_shape(scene, &subject, &keys, &shape, &kind));
                (subject, format!("{keys}.type"), outcome)
            }
            Request::Set(subject, keys, value) => {
                let subjects = match &subject {
                    Subject::Object(name) if keys != "name" => {
                        self.fellows(name).into_iter().map(Subject::Object).collect()
                    }
                    other => vec![other.clone()],
                };
                let moves_machines = self.moves_machines;
                let set = |scene: &mut Scene, _: &Sim| {
                    subjects.iter().try_for_each(|subject| match subject {
                        Subject::Object(name)
                            if moves_machines
                                && scene.body(name).is_some()
                                && (keys.starts_with("position") || keys == "rotation") =>
                        {
                            set_pose_with_machine(scene, name, &keys, &value)
                        }
                        _ => set_key(scene, subject, &keys, &value),
                    })
                };
                let what = match (&subject, keys.as_str()) {
                    (Subject::Cues, "") => "cues".into(),
                    (_, "") => "material".into(),
                    _ => keys.replace(['.', '_'], " "),
                };
                let outcome = self.try_edit(&format!("Set {what}"), sim, set);
                (subject, keys, outcome)
            }
        };
        if let Err(error) = outcome {
            self.refusal = Some(Refusal { subject, keys, reason: error.to_string() });
        }
    }
}

fn set_pose_with_machine(scene: &mut Scene, name: &str, keys: &str, value: &Value) -> Result<(), PathError> {
    let (subject, mut trial) = (Subject::Object(name.into()), scene.clone());
    trial.assign(&subject, keys, value)?;
    let [from, to] = [&*scene, &trial].map(|scene| scene.start_pose(Some(name)));
    let turn = if keys == "rotation" { to.rotation * from.rotation.conjugate() } else { DQuat::IDENTITY };
    arrange::transform(
        scene,
        &machine_of(scene, &[name.to_owned()]),
        arrange::motion(to.position - from.position, turn, from.position),
    );
    scene.assign(&subject, keys, value)
}

/// Of keys that exclude each other, setting one clears the others.
fn set_key(scene: &mut Scene, subject: &Subject, keys: &str, value: &Value) -> Result<(), PathError> {
    bind::assign_with_control(scene, subject, keys, value)?;
    let (parent, key) = keys.rsplit_once('.').unwrap_or(("", keys));
    let cleared: &[&str] = match (subject, key) {
        _ if *value == Value::Absent => &[],
        (Subject::Cues, "remove") => &["set", "to"],
        (Subject::Cues, "set") => &["remove"],
        (_, "file") => &["source"],
        (_, "source") => &["file"],
        _ => &[],
    };
    cleared.iter().try_for_each(|other| scene.assign(subject, &format!("{parent}.{other}"), &Value::Absent))?;
    // A cue's new path starts with the value that is there now, so that it is valid.
    if let (Subject::Cues, "set", Value::Text(path)) = (subject, key, value) {
        let present = scene.get(&Path::parse(path)?, Value::Absent)?;
        scene.assign(subject, &format!("{parent}.to"), &if present == Value::Absent { 1.0.into() } else { present })?;
    }
    Ok(())
}

/// Changes the type of the shape at `keys`, and gives it the sizes that go with that, about as large as it was.
fn retype_shape(scene: &mut Scene, subject: &Subject, keys: &str, shape: &Value, kind: &str) -> Result<(), PathError> {
    let (radius, length) = (shape.entry("radius").number(), shape.entry("length").number());
    let round = radius.map(|radius| DVec3::splat(2.0 * radius).with_y(length.unwrap_or(2.0 * radius).max(radius)));
    let size = shape.entry("size").numbers().map(DVec3::from).or(round).unwrap_or(DVec3::ONE);
    let corner =
        |index: usize| (size * DVec3::from([0, 1, 2].map(|axis| (index >> axis & 1) as f64 - 0.5))).to_array().into();
    let when = |kinds: &[&str], value: Value| if kinds.contains(&kind) { value } else { Value::Absent };
    let changes = [
        ("type", kind.into()),
        ("size", when(&["box"], size.to_array().into())),
        ("radius", when(&["sphere", "capsule", "cylinder"], (size.x.min(size.z) / 2.0).into())),
        ("length", when(&["capsule", "cylinder"], size.y.into())),
        ("points", when(&["hull"], Value::List((0..8).map(corner).collect()))),
    ];
    scene.assign(subject, keys, &Value::table(changes))
}
