//! The crane's computer: its chart against real tipping, the limiter, anti-sway and levelling.

use derrick::Sim;

use crate::near;
use crate::support::*;
use crate::truck::{elevation, hold, hold_until, lifting, tilt, tip, truck};

#[test]
fn the_display_gives_the_load_and_the_geometry() {
    let mut sim = lifting(3000.0);
    sim.wait(3.0);
    near!(sim.number("crane.load"), 3080.0, 10.0);
    near!(sim.number("crane.radius"), tip(&sim).x, 0.01);
    near!(sim.number("crane.boom_angle"), elevation(&sim), 1e-9);
    near!(sim.number("crane.boom_length"), 6.07, 0.01);
    near!(sim.number("crane.hook_height"), sim.number("hook.position.y") - 0.36, 0.02);
    let forces: [f64; 4] = sim.get("crane.jack_forces").unwrap().numbers().unwrap();
    near!(forces.iter().sum::<f64>() / G, 17_000.0, 200.0);
    assert!(sim.flag("crane.on_outriggers") && forces[0] + forces[2] > forces[1] + forces[3]);
}

#[test]
fn it_really_tips_at_four_thirds_of_the_rated_load() {
    for chassis in [8200.0, 6000.0] {
        let mut sim = lifting(4000.0);
        sim.put("chassis.mass", chassis);
        sim.put("override.value", 1.0);
        let far_side = |sim: &Sim| sim.number("crane.jack_forces.1") + sim.number("crane.jack_forces.3");
        hold_until(&mut sim, "telescope", 0.6, |sim| far_side(sim) < 100.0);
        near!(sim.number("crane.rated_load") / 0.75, 4080.0, 120.0);
        hold_until(&mut sim, "telescope", 0.6, |sim| tilt(sim) > 3.0);
    }
}

#[test]
fn the_chart_is_lower_on_wheels() {
    let mut sim = truck("");
    hold(&mut sim, "luff", 1.0, 5.0);
    hold(&mut sim, "slew", 1.0, 6.0);
    let on_wheels = sim.wait(3.0).number("crane.rated_load");
    hold(&mut sim, "outriggers", 1.0, 10.0);
    assert!((1500.0..3000.0).contains(&on_wheels) && sim.number("crane.rated_load") > 5000.0, "{on_wheels}");
}

#[test]
fn the_limiter_warns_and_then_blocks_only_what_makes_things_worse() {
    let mut sim = lifting(4000.0);
    hold_until(&mut sim, "telescope", 1.0, |sim| sim.flag("crane.warns"));
    near!(sim.number("crane.utilisation"), 0.9, 0.01);
    hold(&mut sim, "telescope", 1.0, 10.0);
    near!(sim.number("crane.utilisation"), 1.0, 0.04);
    assert!(sim.flag("crane.blocks") && tilt(&sim) < 0.01);
    let motions = [
        ("telescope", 1.0, "crane.boom_length"),
        ("luff", -1.0, "crane.boom_angle"),
        ("hoist", 1.0, "hoist_rope.length"),
    ];
    for (control, worse, path) in motions {
        let moved = |way: f64| {
            let mut trial = sim.clone();
            hold(&mut trial, control, way, 1.0);
            (trial.number(path) - sim.number(path)).abs()
        };
        assert!(moved(worse) < 1e-3 && moved(-worse) > 0.2, "{control}");
    }
    hold(&mut sim, "outriggers", -1.0, 3.0);
    assert_eq!(sim.number("outriggers.position"), 1.0);
}

#[test]
fn a_load_past_the_chart_stays_on_the_ground() {
    let mut sim = lifting(15_000.0);
    hold(&mut sim, "hoist", 1.0, 5.0);
    hold(&mut sim, "luff", 1.0, 5.0);
    assert!(sim.number("cargo.position.y") < 0.55 && tilt(&sim) < 0.5, "{}", tilt(&sim));
}

#[test]
fn anti_sway_leaves_under_a_tenth_of_the_swing_and_goes_as_far() {
    let mut resting = lifting(1000.0);
    resting.put("cargo.linear_damping", 2.0);
    resting.wait(15.0).put("cargo.linear_damping", 0.0);
    for (control, seconds) in [("slew", 1.5), ("luff", 4.5), ("telescope", 1.5)] {
        let [(plain, plain_end), (shaped, shaped_end)] = [0.0, 1.0].map(|anti_sway| {
            let mut sim = resting.clone();
            sim.put("anti_sway.value", anti_sway);
            hold(&mut sim, control, 1.0, seconds);
            let speeds = sim.wait(6.0).watch(5.0, |sim| sim.vector("cargo.velocity").with_y(0.0).length());
            (largest(speeds), tip(&sim))
        });
        assert!(plain > 0.03 && shaped < 0.1 * plain, "{control}: {shaped} of {plain}");
        near!(shaped_end, plain_end, 0.02);
    }
}

#[test]
fn the_outriggers_level_it_on_a_slope_and_stow_again() {
    let mut sim = truck("");
    sim.put("ground.rotation", [1.0, 0.0, 2.0]);
    sim.put("brake.value", 1.0);
    assert!(tilt(sim.wait(2.0)) > 2.0);
    hold(&mut sim, "outriggers", 1.0, 14.0);
    near!(tilt(sim.wait(1.0)), 0.0, 0.05);
    assert!(sim.wait(30.0).flag("crane.on_outriggers"));
    hold(&mut sim, "outriggers", -1.0, 10.0);
    let stroke = |sim: &Sim| sim.number("jack_rear_right.position.x") + sim.number("jack_front_left.position.x");
    near!(stroke(&sim), 0.0, 1e-4);
}

#[test]
fn the_hook_stops_short_of_the_tip() {
    let mut sim = truck("");
    hold(&mut sim, "luff", 1.0, 10.0);
    hold(&mut sim, "hoist", 1.0, 10.0);
    // The block's top is 0.36 m above its origin.
    assert!(tip(&sim).y - (sim.number("hook.position.y") + 0.36) > 0.2);
    near!(sim.number("crane.load"), 80.0, 5.0);
}

#[test]
fn slewing_and_luffing_a_load_in_the_yard_allocates_nothing() {
    on_threads(1, || {
        // These cues put the outriggers down, switch anti-sway on, and latch and lift the crate.
        let mut sim = Sim::new(&derrick::Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/lift.toml")).unwrap());
        // A script's own calls allocate.
        sim.put("foreman.enabled", false);
        sim.put("yard_weather.enabled", false);
        sim.wait(33.0);
        let (mut allocating_steps, mut blocked_steps) = (Vec::new(), 0);
        for step in 0..540 {
            let phase = f64::from(step) / 50.0;
            for control in ["slew", "luff", "steer", "brake"] {
                sim.put(&format!("{control}.value"), 0.3 * phase.sin());
            }
            sim.put("outriggers.value", 1.0);
            // For the middle third, the rating is so low that the limiter acts.
            sim.put("crane.rating", if step / 180 == 1 { 0.01 } else { 0.75 });
            if allocation_counter::measure(|| sim.step()).count_total > 0 {
                allocating_steps.push(step);
            }
            blocked_steps += usize::from(sim.flag("crane.blocks"));
        }
        assert!(sim.flag("grab.latched") && sim.flag("crane.on_outriggers") && blocked_steps == 180, "{blocked_steps}");
        assert_eq!(allocating_steps, [0; 0]);
    });
}
