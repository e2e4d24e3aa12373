//! Soft bodies against rigid ones that turn.

use fastrand::Rng;

use super::*;

/// A bar of 1 m on the Z axis, which is either kinematic or heavy and hinged.
fn rotor(is_kinematic: bool, rpm: f64) -> String {
    let keys = format!(
        "{}; angular_velocity = [0, 0, {}]",
        if is_kinematic { "kind = 'kinematic'" } else { "mass = 200" },
        6.0 * rpm
    );
    let shaft = if is_kinematic { String::new() } else { pin("shaft", ["post", "rotor"], DVec3::ZERO) };
    block("rotor", dvec3(1.0, 0.02, 0.2), DVec3::ZERO, &keys) + &shaft
}

/// A block of 0.1 m that faces the Z axis from this `angle` (rad) and `distance` (m).
fn pad_at(angle: f64, distance: f64) -> String {
    let rotation = DQuat::from_rotation_z(angle);
    soft("pad", DVec3::splat(0.1), rotation * DVec3::X * distance, &format!("{PAD}; rotation = {rotation}"))
}

#[test]
fn a_rotor_moves_a_soft_block_only_if_it_touches_it_and_adds_no_energy() {
    for seed in 0..48 {
        let random = &mut Rng::with_seed(seed);
        let (is_kinematic, rpm) = (random.bool(), log_uniform(random, 100.0, 5000.0));
        let (angle, clearance) = (0.5 + 2.0 * random.f64(), [0.05, 0.003, -0.01, -0.04][seed as usize % 4]);
        let mut sim = start_in(DVec3::ZERO, &[rotor(is_kinematic, rpm), pad_at(angle, 0.55 + clearance)]);
        let before = sim.number("world.energy");
        let most = largest(sim.watch(0.3, |sim| sim.number("world.energy")));
        let gained = sim.number("pad.velocity.length") / (rpm * TAU / 120.0);
        assert!(
            if clearance > 0.0 { gained < 1e-6 } else { gained > 0.05 },
            "seed {seed}: {gained} of the tip's speed"
        );
        assert!(is_kinematic || most <= before * (1.0 + 1e-4), "seed {seed}: from {before} J to {most} J");
    }
}

#[test]
fn a_paddle_sends_a_soft_block_off_as_it_does_at_a_fine_step() {
    // The step is first cut at 90 rpm.
    for rpm in [85.0, 95.0, 600.0, 3000.0] {
        let [coarse, fine] = [60, 3840].map(|rate| {
            let mut sim = start_in(DVec3::ZERO, &[rotor(false, rpm), pad_at(0.7, 0.3)]);
            sim.put("world.rate", f64::from(rate));
            sim.wait(0.7 * 60.0 / (rpm * TAU) + 0.05).number("pad.velocity.length") / (0.3 * rpm * TAU / 60.0)
        });
        // A blow that is over within a step does not bounce, so a slow paddle may send the block off at only its own speed.
        let least = if rpm < 100.0 { 0.95 } else { fine - 0.15 };
        assert!(coarse > least && coarse < fine + 0.15 && fine < 2.0, "{rpm} rpm: {coarse} against {fine}");
    }
}

#[test]
fn a_soft_block_rides_in_a_drum_of_any_speed_and_mass() {
    for (rpm, keys) in [60.0, 130.0, 300.0, 1200.0]
        .into_iter()
        .flat_map(|rpm| ["kind = 'kinematic'", "mass = 10", "mass = 0.3"].map(|keys| (rpm, keys)))
    {
        let stave = |index: u32| {
            let rotation = DQuat::from_rotation_z(TAU * f64::from(index) / 12.0);
            format!(
                "type = 'box', size = [0.16, 0.02, 0.3], position = {}, rotation = {rotation}",
                rotation * DVec3::NEG_Y * 0.26
            )
        };
        let (staves, spin) = (
            (0..12).map(stave).collect::<Vec<_>>().join(" }, { "),
            format!("angular_velocity = [0, 0, {}]", 6.0 * rpm),
        );
        let riding =
            format!("young_modulus = 1e7; cell = 0.03; {spin}; velocity = [{}, 0, 0]", 0.22 * rpm * TAU / 60.0);
        let mut sim = start_in(
            DVec3::ZERO,
            &[
                body("drum", &staves, DVec3::ZERO, &format!("{keys}; {spin}")),
                if keys.contains("mass") { pin("shaft", ["post", "drum"], DVec3::ZERO) } else { String::new() },
                soft("pad", DVec3::splat(0.06), DVec3::NEG_Y * 0.22, &riding),
            ],
        );
        let before = sim.number("world.energy");
        let offsets = sim.watch(1.0, |sim| sim.vector("pad.position").distance(sim.point("drum", DVec3::NEG_Y * 0.22)));
        let kept = sim.number("world.energy") / before;
        assert!(
            largest(offsets) < 3e-3 && (0.9..1.01).contains(&kept),
            "{rpm} rpm, {keys}: it keeps {kept} of its energy"
        );
    }
}

#[test]
fn the_user_is_told_of_a_body_that_turns_too_fast_beside_a_soft_one() {
    for (rpm, warnings) in [(5900.0, 0), (6100.0, 1)] {
        let log = log_of(&[format!("world.gravity = [0, 0, 0]\n{POST}"), rotor(true, rpm), pad_at(1.0, 0.4)], 0.1);
        assert_eq!(log.iter().filter(|line| line.contains("rotor turns too fast")).count(), warnings, "{log:?}");
    }
}

#[test]
fn steps_that_are_cut_for_a_rotor_leave_the_rest_of_the_scene_true() {
    let wall = block("wall", dvec3(0.01, 1.0, 1.0), dvec3(3.0, 5.0, 0.0), "kind = 'static'; restitution = 1");
    let shot = ball("shot", 0.02, dvec3(0.0, 5.0, 0.0), "velocity = [40, 0, 0]; restitution = 1");
    let mut sim = start_in(DVec3::ZERO, &[rotor(true, 3000.0), pad_at(1.0, 0.553), wall, shot]);
    near!(sim.wait(0.2).number("shot.position.x"), 2.0 * 2.975 - 8.0, 1e-3);
}

#[test]
fn a_soft_block_keeps_its_place_on_a_turntable() {
    let spin = "angular_velocity = [0, 90, 0]";
    let table = body(
        "table",
        "type = 'cylinder', radius = 3, length = 0.2",
        DVec3::Y * -0.1,
        &format!("kind = 'kinematic'; {spin}"),
    );
    let keys = format!("{PAD}; {spin}; velocity = [0, 0, {}]", -std::f64::consts::FRAC_PI_2);
    let mut sim = start(&[table, soft("pad", DVec3::splat(0.1), dvec3(1.0, 0.05, 0.0), &keys)]);
    near!(sim.wait(8.0).vector("pad.position"), dvec3(1.0, 0.05, 0.0), 3e-3);
}
