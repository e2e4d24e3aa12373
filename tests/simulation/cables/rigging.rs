//! The built-in scene `rigging`, and the crane's own rope and slings.

use super::*;
use crate::near;
use crate::truck::{elevation, hold, hold_until, truck};

#[test]
fn the_bollard_holds_until_its_tail_is_eased() {
    let mut sim = load("include = ['rigging']");
    near!(sim.wait(5.0).number("large.position.y"), 2.0, 5e-3);
    hold(&mut sim, "ease", 1.0, 4.0);
    near!(sim.number("large.position.y"), 0.3, 0.01);
}

#[test]
fn the_tackle_lifts_at_a_quarter_of_the_speed_with_a_quarter_of_the_pull() {
    let mut sim = load("include = ['rigging']");
    sim.put("haul.value", 1.0);
    let from = sim.wait(0.5).number("block.position.y");
    let pulls = sim.watch(2.0, |sim| sim.number("fall.tension"));
    near!(sim.number("block.position.y") - from, 0.5, 0.005);
    near!(pulls.iter().sum::<f64>() / pulls.len() as f64 / (422.0 * G / 4.0), 1.0, 0.02);
}

#[test]
fn every_control_can_be_held_to_both_ends_without_anything_coming_off() {
    let mut sim = load("include = ['rigging']");
    for value in [1.0, -1.0, 1.0] {
        ["tilt", "haul", "travel"].iter().for_each(|control| sim.put(&format!("{control}.value"), value));
        sim.wait(12.0);
    }
    assert!(sim.number("trolley.position.x") < -5.0 && sim.number("trolley.position.y") > 6.5);
    assert!(sim.number("block.position.y") > 2.3 && sim.number("pipe.position.y") > 1.6);
}

/// The truck with its hook about 2 m over a girder of 2 t, whose centre of mass is `offset` (m) along it.
fn over_a_girder(offset: f64, extra: &str) -> Sim {
    let keys = format!("mass = 2000; center_of_mass = [0, 0, {offset}]; linear_damping = 0.5; angular_damping = 2");
    let mut sim = truck(&(block("girder", dvec3(0.8, 0.5, 4.0), dvec3(4.2, 0.25, -1.1), &keys) + extra));
    hold(&mut sim, "outriggers", 1.0, 9.0);
    hold_until(&mut sim, "luff", 1.0, |sim| elevation(sim) > 40.0);
    hold(&mut sim, "slew", 1.0, 6.0);
    hold_until(sim.wait(15.0), "hoist", -1.0, |sim| sim.number("hook.position.y") < 3.0);
    sim.wait(1.0);
    sim
}

fn list(sim: &Sim, path: &str) -> Vec<f64> {
    let Value::List(values) = sim.get(path).unwrap() else { panic!("{path} is no list") };
    values.iter().map(|value| value.number().unwrap()).collect()
}

#[test]
fn the_hook_takes_a_load_on_slings_or_a_spreader_bar() {
    for offset in [0.0, 0.3] {
        let mut ready = over_a_girder(offset, "");
        for (rig, legs) in [("two_slings", 2), ("four_slings", 4), ("spreader_bar", 4)] {
            hold(ready.wait(0.1), "grab", -1.0, 0.1);
            let mut sim = ready.clone();
            hold(sim.wait(0.1), "grab", 1.0, 0.1);
            assert_eq!([sim.get("grab.rig").unwrap(), sim.get("grab.held").unwrap()], [rig.into(), "girder".into()]);
            hold_until(&mut sim, "hoist", 1.0, |sim| sim.number("girder.position.y") > 0.9);
            sim.wait(25.0);

            // The legs on the load carry its weight, and all that hangs has its centre of mass under the hook.
            let lift = |sim: &Sim| {
                let legs = list(sim, "crane.sling_tensions").into_iter().zip(list(sim, "crane.sling_angles"));
                let lower = legs.skip(if rig == "spreader_bar" { 2 } else { 0 });
                lower.map(|(tension, angle)| tension * angle.to_radians().cos()).sum::<f64>()
            };
            near!(sim.watch(5.0, lift).iter().sum::<f64>() / 300.0 / (2000.0 * G), 1.0, 0.01);
            let angles = list(&sim, "crane.sling_angles");
            assert_eq!(angles.len(), legs);
            near!(
                (sim.point("girder", DVec3::Z * offset) - sim.vector("hook.position")).with_y(0.0),
                DVec3::ZERO,
                0.04
            );
            assert_eq!((sim.rotation("girder") * DVec3::Z).y.abs() > 0.04, offset > 0.0);
            assert!(offset > 0.0 || (angles[0] - 30.0).abs() < 0.5, "{angles:?}");

            hold(&mut sim, "grab", 1.0, 0.1);
            assert!(sim.get("sling_1.tension").is_err() && list(&sim, "crane.sling_tensions").is_empty());
            near!(sim.wait(3.0).number("girder.position.y"), 0.25, 1e-3);
        }
    }
}

#[test]
fn the_hoist_rope_fouls_a_wall() {
    let mut sim = over_a_girder(0.0, &block("wall", dvec3(6.0, 0.6, 0.2), dvec3(6.0, 4.2, -2.6), "kind = 'static'"));
    hold_until(&mut sim, "slew", 1.0, |sim| sim.point("boom_tip", DVec3::Z * 6.0).z < -3.0);
    assert!(sim.wait(15.0).number("hook.position.z") > -2.55 && sim.number("hook.position.y") < 3.8);
}
