//! Trees of joints have a solver of their own. It must agree with the direct one, and a tree with nothing around it.

use derrick::Sim;
use fastrand::Rng;

use crate::near;
use crate::support::*;

/// A type of joint with its keys, from every kind of row that a tree may have.
fn any_joint(random: &mut Rng) -> (&'static str, String) {
    let limited = |stop: &str| format!("motion = 'limited', limit = {{ low = -15, high = 20{stop} }}");
    let kinds = [
        ("ball", "break_force = 1e9".into()),
        ("hinge", String::new()),
        ("fixed", String::new()),
        ("character", String::new()),
        ("character", "swing_limit = { y = 15, z = 35 }".into()),
        ("ball", "angular_x.motion = 'locked'".into()),
        ("ball", "angular_z.motion = 'locked'; angular_y.drive = { spring = 30, damper = 1, target = 10 }".into()),
        ("fixed", format!("angular_y = {{ {} }}", limited(""))),
        ("fixed", format!("angular_z = {{ {} }}", limited(", spring = 200, damper = 5"))),
        ("hinge", "angular_x.drive = { mode = 'servo', target = 25, max_speed = 60, max_force = 400 }".into()),
        ("hinge", "angular_x.drive = { mode = 'acceleration', spring = 90, damper = 5, target = -20 }".into()),
        ("hinge", "angular_x.drive = { damper = 50, target_velocity = 100, max_force = 3 }".into()),
        ("slider", "x = { motion = 'limited', limit = { low = -0.05, high = 0.1 } }".into()),
        ("hinge", "y = { motion = 'free', drive = { spring = 3000, damper = 40 } }".into()),
    ];
    kinds[random.usize(..kinds.len())].clone()
}

fn random_tree(random: &mut Rng, links: usize, is_anchored: bool) -> Vec<String> {
    let (mut parts, mut places) = (Vec::new(), Vec::new());
    for index in 0..links {
        let parent = (index > 0).then(|| random.usize(..index));
        let reach = direction(random) * 0.4;
        places.push(parent.map_or(DVec3::ZERO, |parent| places[parent]) + reach);
        let (name, size) = (format!("l{index}"), DVec3::from([(); 3].map(|()| 0.2 + 0.3 * random.f64())));
        let spin = if is_anchored { DVec3::ZERO } else { direction(random) * 90.0 };
        let damping = [0.0, 0.7][random.usize(..2)];
        let keys = format!(
            "mass = {}; angular_velocity = {spin}; angular_damping = {damping}; linear_damping = {damping}",
            1.0 + 4.0 * random.f64()
        );
        parts.push(block(&name, size, places[index], &format!("{keys}; {GHOST}")));
        let Some(above) = parent.map(|parent| format!("l{parent}")).or(is_anchored.then(|| "post".into())) else {
            continue;
        };
        let ((kind, keys), axis) = (any_joint(random), direction(random));
        let frame = format!("axis = {axis}; secondary_axis = {}; {keys}", axis.any_orthonormal_vector());
        parts.push(match parent.is_some() && random.bool() {
            true => joint(&format!("j{index}"), kind, [&above, &name], &format!("anchor = {}; {frame}", reach / 2.0)),
            false => joint(&format!("j{index}"), kind, [&name, &above], &format!("anchor = {}; {frame}", reach / -2.0)),
        });
    }
    parts
}

#[test]
fn any_tree_moves_and_pulls_as_it_does_in_the_direct_solver() {
    let mut differing = 0;
    for seed in 0..120 {
        let (random, links) = (&mut Rng::with_seed(seed), 2 + seed as usize % 6);
        let [mut tree, mut direct] = in_both_solvers(&random_tree(random, links, seed % 3 > 0), "l0");
        let [loads, exact] = [&mut tree, &mut direct].map(|sim| sim.watch(0.4, |sim| sim.vector("j1.force")));
        let size: f64 = exact.iter().map(|force| force.length()).sum();
        let error = (loads.iter().sum::<DVec3>() - exact.iter().sum::<DVec3>()).length();
        assert!(error <= 0.02 * size, "seed {seed}: the impulse is off by {}", error / size);
        for name in (0..links).map(|index| format!("l{index}")) {
            let apart = tree.point(&name, DVec3::splat(0.1)).distance(direct.point(&name, DVec3::splat(0.1)));
            assert!(apart < 2e-3, "seed {seed}: {name} is {apart} m off");
        }
        differing += usize::from(tree.vector("l1.position") != direct.vector("l1.position"));
    }
    assert!(differing > 110, "only {differing} trees had a solver of their own");
}

#[test]
fn a_chain_of_any_joints_keeps_its_energy_and_stays_closed() {
    for (kind, links) in [("ball", 5), ("hinge", 5), ("hinge", 60)] {
        let link = |index: u32| {
            let (own, from) = (format!("l{index}"), DVec3::X * 0.5 * f64::from(index));
            let above = index.checked_sub(1).map_or("post".into(), |above| format!("l{above}"));
            bar(&own, from, from + DVec3::X * 0.5, 1.0)
                + &joint(&format!("j{index}"), kind, [&own, &above], "anchor = [-0.25, 0, 0]; axis = [0, 0, 1]")
        };
        let mut sim = start(&(0..links).map(link).collect::<Vec<_>>());
        let swing = G * 0.25 * f64::from(links * links);
        let widest = |sim: &Sim| largest((0..links).map(|index| sim.number(&format!("j{index}.position.length"))));
        near!(largest(sim.watch(5.0, widest)), 0.0, 1e-5);
        near!(sim.number("world.energy"), 0.0, 0.01 * swing);
    }
}

#[test]
fn a_rotor_counts_its_turns_on_both_sides_of_the_most_substeps() {
    for speed in [10.0_f64, 420.0, 445.0] {
        let keys = format!("mass = 2; angular_velocity = [0, 0, {}]; {GHOST}", speed.to_degrees());
        let rotor = block("rotor", dvec3(0.4, 0.1, 0.1), DVec3::ZERO, &keys);
        let mut sim = start(&[rotor, pin("shaft", ["post", "rotor"], DVec3::ZERO)]);
        near!(sim.wait(1.0).number("shaft.angles.x").to_radians(), speed, 1e-6 * speed);
    }
}

/// 900 kg on four wheels of 0.4 m, which are sprung or not, and driven at `speed` (m/s) or held.
fn cart(is_sprung: bool, speed: f64) -> Vec<String> {
    let mut parts = vec![block("cart", dvec3(1.6, 0.4, 3.0), DVec3::Y * 0.7, "mass = 800")];
    for (index, corner) in
        [[-1.0, -1.1], [1.0, -1.1], [-1.0, 1.1], [1.0, 1.1]].map(|[x, z]| dvec3(x, -0.3, z)).iter().enumerate()
    {
        let (name, shape) =
            (format!("wheel{index}"), "type = 'cylinder', radius = 0.4, length = 0.25, rotation = [0, 0, 90]");
        let spring = if is_sprung { "y = { motion = 'free', drive = { spring = 3e4, damper = 3e3 } }" } else { "" };
        let motor = format!(
            "angular_x.drive = {{ damper = 300, target_velocity = {}, max_force = 300 }}",
            (speed / 0.4).to_degrees()
        );
        parts.push(body(&name, shape, *corner + DVec3::Y * 0.7, "mass = 25; friction = 1"));
        parts.push(joint(
            &format!("axle{index}"),
            "hinge",
            ["cart", &name],
            &format!("anchor = {corner}; {motor}; {spring}"),
        ));
    }
    parts
}

#[test]
fn a_cart_stands_evenly_and_drives_over_a_bump_as_in_the_direct_solver() {
    for is_sprung in [false, true] {
        let mut standing = start(&[cart(is_sprung, 0.0), vec![ground("")]].concat());
        standing.wait(3.0);
        for index in 0..4 {
            near!(standing.number(&format!("axle{index}.force.length")), 200.0 * G, 2.0);
            near!(standing.number(&format!("wheel{index}.position.y")), 0.4, 2e-5);
        }
        let shape = "type = 'cylinder', radius = 0.05, length = 9, rotation = [0, 0, 90]";
        for distance in [4.0, 4.02, 4.03, 4.3] {
            let bump = body("bump", shape, DVec3::Z * distance, "kind = 'static'");
            let [mut tree, mut direct] =
                in_both_solvers(&[cart(is_sprung, 3.0), vec![ground(""), bump]].concat(), "cart");
            near!(tree.wait(1.0).vector("cart.position"), direct.wait(1.0).vector("cart.position"), 1e-4);
            near!(tree.wait(3.0).vector("cart.position"), direct.wait(3.0).vector("cart.position"), 0.05);
            near!(tree.number("cart.velocity.z"), 3.0, 0.01);
        }
    }
}

#[test]
fn two_hinged_blocks_hold_on_a_slope_up_to_their_friction_and_slide_beyond() {
    for (slope, mass) in [(0.48, 1.0), (0.48, 1e3), (0.52, 1.0), (0.8, 1e3)] {
        let tilt = dvec3(slope, -1.0, 0.0).normalize() * G;
        let sled = |name: &str, x: f64, mass: f64| {
            block(name, dvec3(1.0, 0.1, 0.5), dvec3(x, 0.05, 0.0), &format!("mass = {mass}; friction = 0.5"))
        };
        let parts = [
            ground("friction = 0.5"),
            sled("a", 0.0, 1.0),
            sled("b", 1.2, mass),
            pin("link", ["a", "b"], DVec3::X * 0.6),
        ];
        let gained = (tilt.x + 0.5 * tilt.y).max(0.0);
        near!(start_in(tilt, &parts).wait(2.0).number("b.position.x"), 1.2 + 2.0 * gained, 1e-4 + 0.005 * gained);
    }
}

#[test]
fn a_train_of_any_length_slides_as_one_block_does() {
    for (count, slope) in [(4, 0.52), (6, 0.499), (6, 0.505), (8, 0.55), (12, 0.6), (20, 0.49), (20, 0.52)] {
        let tilt = dvec3(slope, -1.0, 0.0).normalize() * G;
        let mut parts = vec![ground("friction = 0.5")];
        for index in 0..count {
            let (name, place) = (format!("s{index}"), dvec3(0.35 * f64::from(index), 0.025, 0.0));
            parts.push(block(&name, dvec3(0.3, 0.05, 0.2), place, "friction = 0.5"));
            parts.extend(
                (index > 0).then(|| pin(&format!("j{index}"), [&name, &format!("s{}", index - 1)], DVec3::X * -0.175)),
            );
        }
        let travel = 4.5 * (tilt.x + 0.5 * tilt.y).max(0.0);
        near!(start_in(tilt, &parts).wait(3.0).number("s0.position.x"), travel, 1e-3 + 0.02 * travel);
    }
}

/// The frame lies on the ground, so a small swing takes fewer substeps than a wide one.
#[test]
fn a_pendulum_on_a_loose_frame_keeps_its_period_and_its_swing_at_any_amplitude() {
    for degrees in [0.2_f64, 1.0, 4.0, 12.0] {
        let (angle, pivot) = (degrees.to_radians(), DVec3::Y * 2.0);
        let arm = dvec3(angle.sin(), -angle.cos(), 0.0);
        let mut sim = start(&[
            ground(""),
            block("frame", dvec3(3.0, 0.2, 3.0), DVec3::Y * 0.1, "mass = 500"),
            ball("bob", 0.05, pivot + arm, "mass = 1"),
            pin("pin", ["bob", "frame"], -arm),
        ]);
        let swing = sim.watch(20.0, |sim| sim.number("bob.position.x"));
        let expected = std::f64::consts::TAU * (1.001 / G).sqrt() * (1.0 + angle * angle / 16.0);
        near!(period(&swing, 0.0), expected, 5e-4 * expected);
        near!(largest(swing[1000..].iter().copied()), arm.x, 0.01 * arm.x);
    }
}

#[test]
fn a_stack_of_crates_with_hinged_lids_stands_still() {
    for count in [3, 6] {
        let mut parts = vec![ground("")];
        for index in 0..count {
            let ([own, lid], floor) = (["crate", "lid"].map(|name| format!("{name}{index}")), 0.45 * f64::from(index));
            parts.push(block(&own, dvec3(0.6, 0.4, 0.6), DVec3::Y * (floor + 0.2), "mass = 10"));
            parts.push(block(&lid, dvec3(0.6, 0.05, 0.6), DVec3::Y * (floor + 0.425), "mass = 2"));
            let keys = "anchor = [0.3, 0, 0]; axis = [0, 0, 1]; angular_x = { motion = 'limited', limit = { low = 0, high = 0 } }";
            parts.push(joint(&format!("hinge{index}"), "hinge", [&lid, &own], keys));
        }
        let (mut sim, top) = (start(&parts), format!("lid{}", count - 1));
        let fastest = largest(sim.wait(6.0).watch(2.0, |sim| sim.number(&format!("{top}.velocity.length"))));
        assert!(fastest < 1e-3, "{count} sway at {fastest} m/s");
        near!(sim.vector(&format!("{top}.position")), DVec3::Y * (0.45 * f64::from(count) - 0.025), 2e-3);
    }
}

/// The lower link is still, until the upper one takes it along. Its foot, 1 m from the pin, then swings through the gap.
#[test]
fn a_link_that_is_struck_stops_at_a_wall_that_it_was_not_expected_to_reach() {
    for gap in [0.0001, 0.0003, 0.001, 0.004, 0.012] {
        let wall = block("wall", dvec3(1.0, 0.2, 1.0), dvec3(0.55 + gap, -1.0, 0.0), "kind = 'static'");
        let link = |name: &str, height: f64, keys: &str| block(name, dvec3(0.1, 0.5, 0.1), DVec3::Y * height, keys);
        let mut sim = start(&[
            link("upper", -0.25, "mass = 50; velocity = [1, 0, 0]; angular_velocity = [0, 0, 229]"),
            link("lower", -0.75, "mass = 1"),
            pin("top", ["upper", "post"], DVec3::Y * 0.25),
            joint("weld", "fixed", ["lower", "upper"], "anchor = [0, 0.25, 0]"),
            wall,
        ]);
        let swings = sim.watch(0.1, |sim| sim.number("lower.position.x") / 0.75);
        near!(swings[0], gap, 2e-4);
        near!(largest(swings), gap, 2e-4);
    }
}

/// The number of joints and the depth decide which solver lifts it.
#[test]
fn a_chain_that_starts_sunk_in_the_ground_is_lifted_out_and_not_thrown() {
    for links in [4, 5, 12] {
        for depth in [0.09, 0.11, 0.39, 0.41] {
            let mut parts = vec![ground("")];
            for index in 0..links {
                let (name, place) = (format!("s{index}"), dvec3(0.35 * f64::from(index), 0.05 - 0.1 * depth, 0.0));
                parts.push(block(&name, dvec3(0.3, 0.1, 0.2), place, ""));
                parts.extend(
                    (index > 0)
                        .then(|| pin(&format!("j{index}"), [&name, &format!("s{}", index - 1)], DVec3::X * -0.175)),
                );
            }
            let heights = start(&parts).watch(0.3, |sim| sim.number("s2.position.y"));
            near!(largest(heights.iter().copied()), 0.05, 3e-4);
            near!(heights[8], 0.05, 3e-4);
        }
    }
}
