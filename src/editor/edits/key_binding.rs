//! Binds a pair of keys to a drive, a winch or a belt, by adding a control.

use crate::scene::{
    AXIS_KEYS, Control, DriveMode, Key, Object, Output, PathError, Scene, Source, Subject, Travel, Value,
};

/// The pairs of keys that are handed out, in order of preference.
const PAIRS: [[Key; 2]; 12] = [
    [Key::Up, Key::Down],
    [Key::Left, Key::Right],
    [Key::R, Key::F],
    [Key::E, Key::Q],
    [Key::W, Key::S],
    [Key::A, Key::D],
    [Key::T, Key::G],
    [Key::X, Key::Z],
    [Key::I, Key::K],
    [Key::J, Key::L],
    [Key::U, Key::O],
    [Key::N, Key::M],
];

/// The control that has an output to the object `name`, at or under its path `keys`.
pub fn bound_control<'a>(scene: &'a Scene, name: &str, keys: &str) -> Option<&'a Control> {
    let path = format!("{name}.{keys}");
    scene.controls().find(|control| control.outputs.iter().any(|output| output.path.starts_with(&path)))
}

/// Sets a key. If a control does nothing but copy its travel to that key, the travel's start is set too, since the
/// control would otherwise undo the change in the first step.
pub fn assign_with_control(scene: &mut Scene, subject: &Subject, keys: &str, value: &Value) -> Result<(), PathError> {
    scene.assign(subject, keys, value)?;
    let (Subject::Object(name), Some(_)) = (subject, value.number()) else { return Ok(()) };
    let plain = [Output { path: format!("{name}.{keys}"), from: Source::Travel, ..Output::default() }];
    let control =
        scene.controls().find(|control| control.outputs == plain).map(|control| Subject::Object(control.name.clone()));
    control.map_or(Ok(()), |control| scene.assign(&control, "travel.start", value))
}

/// Adds a control for the axis's `drive`, the rope's `winch` or the conveyor's `speed` at the path `keys`. It takes a
/// pair of keys that is not in use, preferring Left and Right for slewing, and R and F for a winch.
pub fn bind_keys(scene: &mut Scene, name: &str, keys: &str) -> Result<(), PathError> {
    let is_free = |pair: &&[Key; 2]| scene.controls().all(|control| !control.keys.iter().any(|key| pair.contains(key)));
    let preferred = match scene.named(name)? {
        Object::Joint(joint)
            if keys.starts_with("angular_x")
                && (scene.start_pose(joint.body.as_deref()).rotation * joint.axis.normalize()).y.abs() > 0.7 =>
        {
            1
        }
        Object::Rope(_) => 2,
        _ => 0,
    };
    let pair = PAIRS[preferred..].iter().chain(&PAIRS).find(is_free).unwrap_or(&PAIRS[0]);
    let mut control = Control {
        name: format!("{name}_keys"),
        label: name.into(),
        keys: pair.into(),
        ramp: 0.4,
        ..Control::default()
    };
    let output = |key: &str, from: Source, scale: f64| {
        vec![Output { path: format!("{name}.{keys}{key}"), from, scale, ..Output::default() }]
    };
    match scene.named(name)?.clone() {
        Object::Joint(joint) => {
            let axis = AXIS_KEYS.iter().position(|axis| keys.strip_suffix(".drive") == Some(axis)).unwrap_or_default();
            let (drive, speed) = (&joint.axes()[axis].drive, if axis < 3 { 0.5 } else { 20.0 });
            if drive.mode != DriveMode::Servo && drive.spring == 0.0 && drive.damper > 0.0 {
                control.outputs = output(
                    ".target_velocity",
                    Source::Level,
                    if drive.target_velocity == 0.0 { 9.0 * speed } else { drive.target_velocity },
                );
            } else {
                let reading =
                    format!("{name}.{}.{}", if axis < 3 { "position" } else { "angles" }, AXIS_KEYS[axis % 3]);
                // A spring sags short of its target, so only a servo's control follows the joint's real position.
                let follows = (drive.mode == DriveMode::Servo || drive.spring == 0.0).then_some(reading);
                control.travel = Some(Travel { speed, start: drive.target, follows, ..Travel::default() });
                control.outputs = output(".target", Source::Travel, 1.0);
                if drive.spring == 0.0 && drive.mode != DriveMode::Servo {
                    let servo = Value::table([("mode", "servo".into()), ("max_speed", (2.0 * speed).into())]);
                    scene.assign(&Subject::Object(name.into()), keys, &servo)?;
                }
            }
        }
        Object::Conveyor(belt) => {
            control.outputs = output("", Source::Level, if belt.speed == 0.0 { 1.0 } else { belt.speed })
        }
        _ => control.outputs = output(".speed", Source::Level, -0.6),
    }
    scene.add(Object::Control(control));
    Ok(())
}
