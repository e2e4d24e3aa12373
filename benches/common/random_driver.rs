//! Works the yard's crane truck at random. The endurance benchmark and the abuse tests share it.

use derrick::Sim;

const CONTROLS: [&str; 11] =
    ["throttle", "steer", "brake", "slew", "luff", "telescope", "hoist", "outriggers", "grab", "anti_sway", "override"];
/// The truck's joints whose anchors should always coincide.
const PINS: [&str; 5] = ["cab_mount", "slew_ring", "boom_pin", "ram_eye", "ram_foot"];

/// Sets one of the controls to −1, 0 or 1.
pub fn move_a_control(sim: &mut Sim, random: &mut fastrand::Rng) {
    let control = CONTROLS[random.usize(..CONTROLS.len())];
    sim.set(&format!("{control}.value"), f64::from(random.i8(-1..=1))).expect("the control exists");
}

/// The widest gap (m) in any of the truck's pins. It is infinite if one cannot be read or is not a number.
pub fn widest_gap(sim: &Sim) -> f64 {
    let gap = |joint| sim.get(&format!("{joint}.position.length")).ok()?.number().filter(|gap| gap.is_finite());
    PINS.into_iter().map(|joint| gap(joint).unwrap_or(f64::INFINITY)).fold(0.0, f64::max)
}
