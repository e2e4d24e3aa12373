//! Parts that a joint throws from rest into a stop, within one step.

use fastrand::Rng;

use super::*;
use crate::near;

#[test]
fn a_part_that_is_started_through_other_joints_is_stopped_by_what_is_in_its_way() {
    for seed in 0..120 {
        let random = &mut Rng::with_seed(seed);
        let [rpm, torque, thickness, angle] = [(30.0, 3000.0), (20.0, 2000.0), (0.005, 0.05), (0.05, 1.0)]
            .map(|(low, high)| log_uniform(random, low, high));
        let driven = |name: &str, part: &str| {
            joint(
                name,
                "hinge",
                ["post", part],
                &format!("axis = [0, 0, 1]; {}", motor("angular_x", 6.0 * rpm, torque)),
            )
        };
        let hub = |keys: &str| ball("hub", 0.05, DVec3::ZERO, &format!("{GHOST}; {keys}"));
        let shaft = |bodies: [&str; 2]| joint(&format!("to_{}", bodies[1]), "fixed", bodies, "");
        let machine = match seed % 4 {
            0 => hub("mass = 1") + &driven("motor", "hub") + &shaft(["hub", "arm"]),
            1 => {
                let link = block("link", dvec3(0.4, 0.02, 0.02), DVec3::X * 0.3, "mass = 0.5");
                hub("mass = 1") + &driven("motor", "hub") + &link + &shaft(["hub", "link"]) + &shaft(["link", "arm"])
            }
            2 => {
                let terms = "terms = [{ joint = 'motor', factor = 1 }, { joint = 'pivot', factor = -2 }]";
                hub("mass = 1")
                    + &driven("motor", "hub")
                    + &pin("pivot", ["post", "arm"], DVec3::ZERO)
                    + &object("coupling", "gears", terms)
            }
            _ => {
                hub(&format!("kind = 'kinematic'; angular_velocity = [0, 0, {}]", rpm.min(300.0) * 6.0))
                    + &joint("clutch", "fixed", ["hub", "arm"], "break_torque = 1e5")
            }
        };
        let rotation = DQuat::from_rotation_z(angle);
        let keys = format!("rotation = {rotation}; {}", if seed % 4 == 3 { "mass = 0.01" } else { "kind = 'static'" });
        let stop =
            block("stop", dvec3(0.05, thickness, 0.1), rotation * dvec3(0.9, 0.01 + thickness / 2.0, 0.0), &keys);
        let mut sim = start_in(
            DVec3::ZERO,
            &[block("arm", dvec3(0.48, 0.02, 0.02), DVec3::X * 0.76, "mass = 0.5"), machine, stop],
        );
        let reached = sim.watch(0.3, |sim| {
            let place = sim.vector("arm.position");
            (place.y.atan2(place.x).rem_euclid(std::f64::consts::TAU), sim.number("stop.velocity.length"))
        });
        // A kinematic hub cannot be stopped, so it has a loose block to strike.
        let is_past = |&(own, struck): &(f64, f64), depth: f64| (angle + depth..6.0).contains(&own) && struck == 0.0;
        // In the step of the blow, it may go in by less than half its own thickness.
        assert!(
            !reached.iter().any(|own| is_past(own, 0.01)) && !is_past(&reached[reached.len() - 1], 5e-4),
            "seed {seed}: {reached:?} is past {angle}"
        );
    }
}

#[test]
fn an_arm_stops_alike_whether_or_not_its_motors_stroke_is_followed() {
    // A stroke is followed from 1.2 rad/s on.
    for (speed, angle) in
        [1.15_f64, 1.25].into_iter().flat_map(|speed| [0.005, 0.016, 0.05].map(|angle| (speed, angle)))
    {
        let rotation = DQuat::from_rotation_z(angle);
        let keys = format!("rotation = {rotation}; kind = 'static'");
        let drive = format!("axis = [0, 0, 1]; {}", motor("angular_x", speed.to_degrees(), 500.0));
        let mut sim = start_in(
            DVec3::ZERO,
            &[
                ball("hub", 0.05, DVec3::ZERO, &format!("{GHOST}; mass = 1")),
                block("arm", dvec3(0.48, 0.02, 0.02), DVec3::X * 0.76, "mass = 0.5"),
                block("stop", dvec3(0.05, 0.005, 0.1), rotation * dvec3(0.9, 0.0125, 0.0), &keys),
                joint("motor", "hinge", ["post", "hub"], &drive),
                joint("shaft", "fixed", ["hub", "arm"], ""),
            ],
        );
        near!(sim.wait(0.3).number("motor.angles.x").to_radians(), angle, 5e-4);
    }
}
