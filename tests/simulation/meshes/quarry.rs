//! The built-in scene `quarry`.

use super::*;

#[test]
fn the_truck_drives_on_to_the_slope_and_levels_itself_and_the_stones_lie_still() {
    let mut sim = load("include = ['quarry']");
    sim.put("truck/throttle.value", 0.5);
    while sim.number("truck/chassis.position.z") < 7.0 && sim.time() < 30.0 {
        sim.step();
    }
    sim.put("truck/throttle.value", 0.0);
    sim.put("truck/brake.value", 1.0);
    near!(sim.wait(4.0).number("truck/crane.tilt"), 2.6, 0.4);
    sim.put("truck/outriggers.value", 1.0);
    near!(sim.wait(25.0).number("truck/crane.tilt"), 0.0, 0.2);
    assert!(["skip", "boulder_1", "boulder_5"].iter().all(|name| sim.flag(&format!("{name}.asleep"))));
}
