//! How a control's level and travel follow its input.

use crate::scene::{Control, ControlReading};

/// How far a travel may run ahead of the position that it follows, in seconds at full speed.
const LEAD: f64 = 0.15;

/// A control's readings `duration` seconds after `last`. `followed` gives the position really reached, if it has one.
pub fn advanced(
    control: &Control,
    input: f64,
    last: &ControlReading,
    duration: f64,
    followed: impl FnOnce() -> Option<f64>,
) -> [f64; 3] {
    let level = ramped(control, last.level, input, duration);
    let Some(travel) = &control.travel else { return [level, last.position, last.speed] };

    let end = if level > 0.0 { travel.max } else { travel.min };
    let mut room = ((end - last.position) * level.signum()).max(0.0);
    // The speed from which it can stop in the room that is left, v = √(2·a·s), braking as gently as it ramps.
    let stoppable = (2.0 * room * travel.speed / control.ramp).sqrt();
    if let Some(reached) = (level != 0.0).then(followed).flatten() {
        room = room.min(travel.speed * (LEAD + duration) - (last.position - reached) * level.signum()).max(0.0);
    }
    let distance = ((level.abs() * travel.speed).min(stoppable) * duration).min(room).copysign(level);
    [level, last.position + distance, distance / duration]
}

/// The level after `duration` seconds on its way from `last` to `input`.
pub fn ramped(control: &Control, last: f64, input: f64, duration: f64) -> f64 {
    let most = duration / control.ramp;
    if (input - last).abs() <= most { input } else { last + most.copysign(input - last) }
}
