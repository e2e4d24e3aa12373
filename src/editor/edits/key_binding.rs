//! Binds a pair of keys to a drive, a winch or a belt, by adding a control.

use glam::DVec3;

use crate::scene::{
    AXIS_KEYS, Control, DriveMode, Key, Object, Output, PathError, Scene, Source, Subject, Travel, Value,
};

/// N·s/m or N·m·s/rad: a damper with which a motor keeps its speed up to its `max_force`.
const STIFF: f64 = 1e9;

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

/// What keys set in a joint's drive.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Position,
    Speed,
}

/// `preferred` if no control of the scene's own has one of its keys, or else the first pair that is free.
pub fn free_pair(scene: &Scene, preferred: [Key; 2]) -> Vec<Key> {
    let own = || scene.controls().filter(|control| !scene.is_member(&control.name));
    let is_free = |pair: &[Key; 2]| own().all(|control| !control.keys.iter().any(|key| pair.contains(key)));
    [preferred].into_iter().chain(PAIRS).find(is_free).unwrap_or(preferred).into()
}

/// Adds one control for the axes' `drive`, the ropes' `winch` or the conveyors' `speed` at the path `keys`. It prefers
/// Left and Right for slewing, and R and F for a winch. Axes that point opposite ways get opposite signs.
pub fn bind_keys(scene: &mut Scene, names: &[String], keys: &str, binding: Binding) -> Result<(), PathError> {
    let axis = AXIS_KEYS.iter().position(|axis| keys.strip_suffix(".drive") == Some(axis)).unwrap_or_default();
    let before = scene.clone();
    let direction = |name: &str| {
        let joint = before.joint(name)?;
        Some(before.start_pose(joint.body.as_deref()).rotation * joint.basis()? * DVec3::AXES[axis % 3])
    };
    let Some(first) = names.first() else { return Ok(()) };
    let preferred = match before.named(first)? {
        Object::Joint(_) if axis >= 3 && direction(first).is_some_and(|along| along.y.abs() > 0.7) => PAIRS[1],
        Object::Rope(_) => PAIRS[2],
        _ => PAIRS[0],
    };
    let (name, label) = (format!("{first}_keys"), first.clone());
    let mut control = Control { name, label, keys: free_pair(scene, preferred), ramp: 0.4, ..Control::default() };
    for name in names {
        let is_reversed = direction(name).zip(direction(first)).is_some_and(|(own, lead)| own.dot(lead) < -0.5);
        let output = |key: &str, from: Source, scale: f64| {
            let scale = if is_reversed { -scale } else { scale };
            Output { path: format!("{name}.{keys}{key}"), from, scale, ..Output::default() }
        };
        let or = |own: f64, usual: f64| if own == 0.0 || own.is_infinite() { usual } else { own };
        let output = match before.named(name)? {
            Object::Joint(joint) => {
                let (drive, speed) = (&joint.axes()[axis].drive, if axis < 3 { 0.5 } else { 20.0 });
                let mut set = |changes| scene.assign(&Subject::Object(name.clone()), keys, &changes);
                let is_servo = drive.mode == DriveMode::Servo;
                if binding == Binding::Speed {
                    if is_servo || drive.spring > 0.0 || drive.damper == 0.0 {
                        set(Value::table([
                            ("mode", "force".into()),
                            ("spring", 0.0.into()),
                            ("damper", STIFF.into()),
                        ]))?;
                    }
                    output(
                        ".target_velocity",
                        Source::Level,
                        or(drive.target_velocity, if axis < 3 { speed } else { 180.0 }),
                    )
                } else {
                    // A spring sags short of its target, so only a servo's control follows the joint's real position.
                    let is_spring = !is_servo && drive.spring > 0.0;
                    let start = if is_servo || is_spring { drive.target } else { before.start_reading(joint, axis) };
                    if !is_spring {
                        // The travel's speed is the only one, so that there is one place to change it.
                        set(Value::table([
                            ("mode", "servo".into()),
                            ("target", start.into()),
                            ("max_speed", f64::INFINITY.into()),
                        ]))?;
                    }
                    let reading =
                        format!("{name}.{}.{}", if axis < 3 { "position" } else { "angles" }, AXIS_KEYS[axis % 3]);
                    let (speed, follows) = (or(drive.max_speed, speed), (!is_spring).then_some(reading));
                    let lead =
                        control.travel.get_or_insert(Travel { speed, start, follows, ..Travel::default() }).start;
                    let plain = output(".target", Source::Travel, 1.0);
                    // A curve carries the difference between this axis's start and the first one's.
                    let offset = start * plain.scale - lead;
                    let curve = if offset == 0.0 { Vec::new() } else { [-1e6, 1e6].map(|at| [at, at + offset]).into() };
                    Output { curve, ..plain }
                }
            }
            Object::Conveyor(belt) => output("", Source::Level, or(belt.speed, 1.0)),
            _ => output(".speed", Source::Level, -0.6),
        };
        control.outputs.push(output);
    }
    scene.add(Object::Control(control));
    Ok(())
}
