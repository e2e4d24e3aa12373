//! Setting a key as the inspector does, together with the other keys that must follow it.

use glam::{DQuat, DVec3};

use super::key_binding::assign_with_control;
use super::machine::machine_of;
use super::transform::{motion, transform};
use crate::scene::{AXIS_KEYS, Path, PathError, Scene, ShapeType, Subject, Value};

/// Sets the path `keys` of `subject`. With `moves_machines`, a body's new position or rotation moves its machine too.
pub fn set_property(
    scene: &mut Scene,
    subject: &Subject,
    keys: &str,
    value: &Value,
    moves_machines: bool,
) -> Result<(), PathError> {
    let is_pose = keys.starts_with("position") || keys == "rotation";
    match subject {
        Subject::Object(name) if is_pose && scene.body(name).is_some() => {
            let names = if moves_machines { machine_of(scene, std::slice::from_ref(name)) } else { vec![name.clone()] };
            set_pose(scene, name, &names, keys, value)
        }
        _ => set_key(scene, subject, keys, value),
    }
}

/// The objects `moved` go along, with their anchors.
fn set_pose(scene: &mut Scene, name: &str, moved: &[String], keys: &str, value: &Value) -> Result<(), PathError> {
    let (subject, mut trial) = (Subject::Object(name.into()), scene.clone());
    trial.assign(&subject, keys, value)?;
    let [from, to] = [&*scene, &trial].map(|scene| scene.start_pose(Some(name)));
    let turn = if keys == "rotation" { to.rotation * from.rotation.conjugate() } else { DQuat::IDENTITY };
    transform(scene, moved, motion(to.position - from.position, turn, from.position));
    scene.assign(&subject, keys, value)
}

/// Sets a key, and clears the keys that it excludes, such as a script's `source` when its `file` is set.
fn set_key(scene: &mut Scene, subject: &Subject, keys: &str, value: &Value) -> Result<(), PathError> {
    assign_with_control(scene, subject, keys, value)?;
    let (parent, key) = keys.rsplit_once('.').unwrap_or(("", keys));
    // A limit does nothing on an axis that is not limited.
    if key == "limit" && AXIS_KEYS.contains(&parent) {
        let motion = if *value == Value::Absent { "free" } else { "limited" }.into();
        scene.assign(subject, &format!("{parent}.motion"), &motion)?;
    }
    let cleared: &[&str] = match (subject, key) {
        _ if *value == Value::Absent => &[],
        (Subject::Cues, "remove") => &["set", "to"],
        (Subject::Cues, "set") => &["remove"],
        (_, "file") => &["source"],
        (_, "source") => &["file"],
        _ => &[],
    };
    cleared.iter().try_for_each(|other| scene.assign(subject, &format!("{parent}.{other}"), &Value::Absent))?;
    // A cue or an action that gets a new path also gets the value that is there now, so that it stays valid.
    if let ("set", Value::Text(path)) = (key, value) {
        let present = scene.get(&Path::parse(path)?, Value::Absent)?;
        scene.assign(subject, &format!("{parent}.to"), &if present == Value::Absent { 1.0.into() } else { present })?;
    }
    Ok(())
}

/// Changes the type of `shape`, which is at the path `keys`, to `kind`. It gets that type's size keys, set so that it
/// stays about as large as it was.
pub fn change_shape_type(
    scene: &mut Scene,
    subject: &Subject,
    keys: &str,
    shape: &Value,
    kind: &str,
) -> Result<(), PathError> {
    let (radius, length) = (shape.entry("radius").number(), shape.entry("length").number());
    let round = radius.map(|radius| DVec3::splat(2.0 * radius).with_y(length.unwrap_or(2.0 * radius).max(radius)));
    let size = shape.entry("size").numbers().map(DVec3::from).or(round).unwrap_or(DVec3::ONE);
    let corner =
        |index: usize| (size * DVec3::from([0, 1, 2].map(|axis| (index >> axis & 1) as f64 - 0.5))).to_array().into();
    let own = ShapeType::from_word(kind).unwrap_or_default();
    if own == ShapeType::Mesh {
        return Err(PathError("A mesh needs a file. Choose File > Add a model, or drop one on the window.".into()));
    }
    let (needed, is_ground) = (own.size_keys(), own == ShapeType::Heightfield);
    let if_needed = |key, value: Value| (key, if needed.contains(&key) { value } else { Value::Absent });
    let changes = [
        ("type", kind.into()),
        if_needed("size", if is_ground { Value::of_numbers([size.x, size.z]) } else { size.to_array().into() }),
        ("heights", if is_ground { Value::List(vec![Value::of_numbers([size.y / 2.0; 2]); 2]) } else { Value::Absent }),
        ("scale", [1.0; 3].into()),
        ("file", Value::Absent),
        ("height", Value::Absent),
        ("collider", Value::Absent),
        if_needed("radius", (size.x.min(size.z) / 2.0).into()),
        if_needed("length", size.y.into()),
        if_needed("points", Value::List((0..8).map(corner).collect())),
        ("teeth", Value::Absent),
    ];
    scene.assign(subject, keys, &Value::table(changes))
}
