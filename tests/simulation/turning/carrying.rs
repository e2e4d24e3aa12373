//! Bodies that ride on a turning one, or that spin and roll on their support.

use derrick::Sim;

use super::*;
use crate::near;

#[test]
fn crates_keep_their_places_on_a_turntable() {
    // The slowest two lie on either side of the speed at which the contacts come to be tracked.
    let tables =
        [(0.09, 2.0, 1), (0.11, 2.0, 1), (0.5, 2.0, 1), (1.0, 2.0, 1), (1.0, 2.0, 3), (3.0, 0.2, 1), (6.0, 0.1, 1)];
    for ((rate, radius, layers), kind) in
        tables.into_iter().flat_map(|table| [(table, "kinematic"), (table, "dynamic")])
    {
        let spin = spinning(DVec3::Y * rate);
        let place = |layer: u32| dvec3(radius, 0.15 + 0.3 * f64::from(layer), 0.0);
        let keys = format!("{spin}; velocity = [0, 0, {}]", -rate * radius);
        let mut sim = start(&[
            body("table", &cylinder(radius + 1.0, 0.2), DVec3::Y * -0.1, &format!("kind = '{kind}'; {spin}")),
            (0..layers).map(|layer| block(&format!("c{layer}"), DVec3::splat(0.3), place(layer), &keys)).collect(),
            if kind == "dynamic" {
                joint("spindle", "hinge", ["post", "table"], "axis = [0, 1, 0]")
            } else {
                String::new()
            },
        ]);
        let top = sim.wait(10.0).vector(&format!("c{}.position", layers - 1));
        let drift = (sim.rotation("table").inverse() * top).distance(place(layers - 1));
        assert!(drift < 2e-3, "{layers} on a {kind} table at {rate} rad/s drift by {drift} m");
    }
}

fn axis_of(sim: &Sim) -> DVec3 {
    sim.rotation("it") * DVec3::Y
}

/// The mean rate (rad/s) at which the axis of the body `it` circles the vertical over 3 s. It must keep its `lean` (rad).
fn precession(sim: &mut Sim, lean: f64) -> f64 {
    let axes: Vec<DVec3> = [axis_of(sim)].into_iter().chain(sim.watch(3.0, axis_of)).collect();
    near!(largest(axes.iter().map(|axis| (axis.y.acos() - lean).abs())), 0.0, 0.005);
    axes.windows(2).map(|pair| pair[0].with_y(0.0).angle_between(pair[1].with_y(0.0))).sum::<f64>() / 3.0
}

#[test]
fn a_top_precesses_on_its_point() {
    for (radius, spin) in [(0.5_f64, 30.0_f64), (0.05, 150.0), (0.05, 314.0)] {
        let (lean, thickness, stem) = (20_f64.to_radians(), radius / 5.0, 0.6 * radius);
        // I₁·Ω²·cos θ − I₃·ω·Ω + m·g·l = 0, for a unit mass.
        let (axial, across) =
            (radius * radius / 2.0, (radius * radius / 4.0 + thickness * thickness / 12.0 + stem * stem) * lean.cos());
        let rate = (axial * spin - ((axial * spin).powi(2) - 4.0 * across * G * stem).sqrt()) / (2.0 * across);
        let rotation = DQuat::from_rotation_z(-lean);
        let angular_velocity = DVec3::Y * rate + rotation * DVec3::Y * (spin - rate * lean.cos());
        let shoulders = (0..3)
            .map(|index| DQuat::from_rotation_y(f64::from(120 * index).to_radians()) * dvec3(0.02, 0.1, 0.0) * radius);
        let shapes = [
            format!("{}, position = [0, {stem}, 0]", cylinder(radius, thickness)),
            hull(shoulders.chain([DVec3::ZERO])),
        ];
        let velocity = angular_velocity.cross(rotation * DVec3::Y * stem);
        let keys = format!("rotation = {rotation}; velocity = {velocity}; {}", spinning(angular_velocity));
        let mut sim = start(&[ground(""), body("it", &compound(shapes), DVec3::ZERO, &keys)]);
        near!(precession(&mut sim, lean), rate, 0.01 * rate);
        near!(sim.vector("it.position"), DVec3::ZERO, 0.01 * radius);
    }
}

#[test]
fn a_disc_rolls_round_its_rim() {
    for (radius, degrees) in [(0.1_f64, 30.0_f64), (0.1, 10.0), (0.5, 45.0)] {
        // A thin disc whose centre stands still has Ω² = 4·g/(r·sin θ), and turns about the line to its rim's lowest point.
        let (lean, thickness) = (degrees.to_radians(), radius / 1000.0);
        let (rate, rotation) = ((4.0 * G / (radius * lean.sin())).sqrt(), DQuat::from_rotation_z(-lean));
        let keys = format!("rotation = {rotation}; {}", spinning(rotation * DVec3::NEG_X * rate * lean.sin()));
        let height = radius * lean.sin() + thickness / 2.0 * lean.cos();
        let mut sim = start(&[ground(""), body("it", &cylinder(radius, thickness), DVec3::Y * height, &keys)]);
        near!(precession(&mut sim, lean), rate, 0.01 * rate);
    }
}

#[test]
fn a_loaded_chain_of_capsules_stays_on_the_surface_of_a_drum() {
    // Friction holds a ratio of 2.6, so the last load drags the chain over. Its links then strike the drum, and one may
    // be in it for a single step.
    for (load, seconds, deepest) in [(50.0, 2.0, 1e-4), (100.0, 2.0, 1e-4), (200.0, 0.5, 2e-3)] {
        let (radius, half_turn) = (0.32, 7.5_f64.to_radians());
        let length = 2.0 * radius * half_turn.tan();
        let hanging = |side: f64, index: u32| dvec3(side * radius, -length * (f64::from(index) + 0.5), 0.0);
        let arc = (0..12).map(|index| {
            DQuat::from_rotation_z(half_turn * f64::from(2 * index + 1)) * DVec3::X * radius / half_turn.cos()
        });
        let pins: Vec<DVec3> = (0..6)
            .rev()
            .map(|index| hanging(1.0, index))
            .chain(arc)
            .chain((0..6).map(|index| hanging(-1.0, index)))
            .collect();
        let mut parts = vec![body(
            "drum",
            &format!("{}, {FLAT}", cylinder(0.3, 1.0)),
            DVec3::ZERO,
            "kind = 'static'; friction = 0.3",
        )];
        let links = pins.len() - 1;
        parts.push(ball("l0", 0.1, pins[0], &format!("mass = {load}; {GHOST}")));
        for (index, ends) in (1..).zip(pins.windows(2)) {
            let along = ends[1] - ends[0];
            let keys = format!(
                "rotation = {}; mass = 0.3; friction = 0.3",
                DQuat::from_rotation_z(f64::atan2(-along.x, along.y))
            );
            let (name, shape) =
                (format!("l{index}"), format!("type = 'capsule', radius = 0.02, length = {}", length - 0.04));
            parts.push(body(&name, &shape, ends[0].midpoint(ends[1]), &keys));
            parts.push(joint(
                &format!("j{index}"),
                "ball",
                [&name, &format!("l{}", index - 1)],
                &format!("anchor = [0, {}, 0]", -length / 2.0),
            ));
        }
        parts.push(ball("other", 0.1, pins[links], &format!("mass = 50; {GHOST}")));
        parts.push(joint("hook", "ball", ["other", &format!("l{links}")], ""));
        let sink = |sim: &Sim| {
            largest((1..=links).map(|index| radius - sim.vector(&format!("l{index}.position")).truncate().length()))
        };
        let sinks = start(&parts).watch(seconds, sink);
        assert!(largest(sinks.iter().copied()) < deepest, "{sinks:?}");
        assert!(sinks.windows(2).all(|pair| pair[0].min(pair[1]) < 1e-3), "{sinks:?}");
    }
}

#[test]
fn damping_does_not_lighten_a_load_at_rest() {
    for damping in [0.1, 10.0, 100.0] {
        let load = cube("load", DVec3::Y * -5.0, &format!("mass = 1000; linear_damping = {damping}"));
        near!(start(&[load, rope("line", ["post", "load"], "")]).wait(1.0).number("line.tension"), 1000.0 * G, 0.1);
    }
}

#[test]
fn a_ball_does_not_fall_asleep_where_it_turns_back() {
    for slope in [1.0, 0.05, 0.005].map(f64::to_radians) {
        // It has a steady 5/7·g·sin θ against it, so it is back at its start after 20 s.
        let speed = 10.0 * 5.0 / 7.0 * G * slope.sin();
        let keys = format!("velocity = [{speed}, 0, 0]; {}", spinning(DVec3::NEG_Z * speed / 0.1));
        let gravity = dvec3(slope.sin(), slope.cos(), 0.0) * -G;
        let mut sim =
            load(&format!("[world]\ngravity = {gravity}\n{}{}", ground(""), ball("it", 0.1, DVec3::Y * 0.1, &keys)));
        near!(sim.wait(20.0).number("it.position.x"), 0.0, 0.05 * speed);
    }
}

#[test]
fn flush_seams_on_a_turning_deck_trip_nothing() {
    let tiles = (0..16).map(|index| dvec3(f64::from(index % 4) - 1.5, -0.1, f64::from(index / 4) - 1.5) / 2.0);
    let tiles = compound(tiles.map(|place| format!("type = 'box', size = [0.5, 0.1, 0.5], position = {place}")));
    for (rate, kind) in [(1.0, "kinematic"), (6.0, "kinematic"), (6.0, "dynamic")] {
        let mut sim = start(&[
            body("deck", &tiles, DVec3::ZERO, &format!("kind = '{kind}'; friction = 0; {}", spinning(DVec3::Y * rate))),
            block("it", DVec3::splat(0.06), dvec3(-0.6, 0.03, 0.3), "velocity = [1, 0, 0]"),
            block("floor", dvec3(9.0, 1.0, 9.0), DVec3::Y * -0.6, "kind = 'static'"),
        ]);
        near!(largest(sim.watch(1.2, |sim| sim.vector("it.velocity").distance(DVec3::X))), 0.0, 0.01);
    }
}

#[test]
fn a_cube_stays_on_the_middle_of_a_table_at_3000_rpm() {
    let spin = spinning(DVec3::Y * 314.0);
    let table = body("table", &cylinder(0.15, 0.05), DVec3::Y * -0.025, &format!("kind = 'kinematic'; {spin}"));
    let mut sim = start(&[table, block("it", DVec3::splat(0.05), DVec3::Y * 0.025, &spin)]);
    near!(sim.wait(2.0).vector("it.position"), DVec3::Y * 0.025, 1e-5);
}
