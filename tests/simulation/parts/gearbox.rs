//! The built-in gearbox, worked with its controls.

use derrick::{Scene, Sim};

use crate::near;
use crate::support::*;

fn gearbox() -> Sim {
    Sim::new(&Scene::open("gearbox").unwrap())
}

fn speed(sim: &Sim, hinge: &str) -> f64 {
    sim.number(&format!("{hinge}.angular_velocity.x"))
}

#[test]
fn each_gear_has_the_ratio_of_its_teeth_and_the_open_clutch_stops_the_drive() {
    let mut sim = gearbox();
    sim.put("brake.value", 1.0);
    near!(speed(sim.wait(2.0), "output") / speed(&sim, "crank"), -16.0 / 40.0, 1e-6);
    sim.put("shift.value", 1.0);
    near!(speed(sim.wait(2.0), "output") / speed(&sim, "crank"), -1.0, 1e-6);
    near!(speed(&sim, "right") / speed(&sim, "carrier"), 2.0, 1e-6);
    sim.put("pedal.value", 1.0);
    near!(speed(sim.wait(3.0), "input"), 0.0, 1e-3);
    near!(speed(&sim, "crank"), 360.0, 0.1);
}

#[test]
fn the_rack_runs_out_first_and_then_the_jack_lifts_its_load_until_the_clutch_slips() {
    let mut sim = gearbox();
    near!(sim.wait(4.0).number("lift.position.x"), 0.0, 0.01);
    near!(sim.wait(16.0).number("rail.position.x"), 1.2, 1e-4);
    near!(sim.number("thread.force"), 100.0 * G, 1.0);
    near!(sim.wait(25.0).number("lift.position.x"), 0.5, 1e-4);
    near!(sim.number("clutch.force"), -30.0, 1e-3);
}
