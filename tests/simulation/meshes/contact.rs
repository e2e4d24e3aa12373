//! Bodies, ropes and soft bodies on meshes, against closed forms and against the same things on boxes.

use fastrand::Rng;

use super::*;

/// Each kind of convex shape, with the height (m) of its origin as it lies.
const RIDERS: [(&str, f64); 6] = [
    ("type = 'sphere', radius = 0.2", 0.2),
    ("type = 'box', size = [0.5, 0.3, 0.4]", 0.15),
    ("type = 'capsule', radius = 0.15, length = 0.5, rotation = [90, 0, 0]", 0.15),
    ("type = 'cylinder', radius = 0.25, length = 0.2, rotation = [90, 0, 0]", 0.25),
    ("type = 'cylinder', radius = 0.25, length = 0.2", 0.1),
    (
        "type = 'hull', points = [[-0.3, -0.1, -0.2], [0.3, -0.1, -0.2], [0.3, -0.1, 0.2], [-0.3, -0.1, 0.2], [0, 0.15, 0]]",
        0.1,
    ),
];

#[test]
fn a_floor_of_any_number_of_triangles_is_one_plane_to_every_shape() {
    for cells in [1, 7, 150] {
        let folder = Folder::with(&[("floor.obj", obj(&sheet(8.0, cells, |_, _| 0.0)))]);
        for ((shape, height), speed) in RIDERS.into_iter().zip([0.5, 6.0].into_iter().cycle().skip(cells as usize % 2))
        {
            let rider = body(
                "rider",
                shape,
                dvec3(-6.0, height, 0.13),
                &format!("velocity = [{speed}, 0, 0.3]; friction = 0.1"),
            );
            let [mut on_mesh, mut on_box] =
                [fixed("floor.obj", ""), ground("")].map(|floor| folder.start(&[floor, rider.clone()]));
            near!(largest(on_mesh.watch(2.0, |sim| (sim.number("rider.position.y") - height).abs())), 0.0, 5e-4);
            near!(on_mesh.vector("rider.position"), on_box.wait(2.0).vector("rider.position"), 5e-3);
        }
    }
}

#[test]
fn the_seams_between_meshes_catch_nothing() {
    let folder = Folder::with(&[("tile.obj", obj(&solid(1.0, |cell| cell == [0, -1, 0])))]);
    let tile = |index: u8| {
        mesh(&format!("tile{index}"), "tile.obj", DVec3::X * f64::from(index), "kind = 'static'; friction = 0")
    };
    for (shape, height) in RIDERS {
        let rider = body("rider", shape, dvec3(0.5, height, 0.5), "velocity = [4, 0, 0]");
        near!(
            folder.start(&[(0..12).map(tile).collect(), rider]).wait(2.5).vector("rider.velocity"),
            DVec3::X * 4.0,
            5e-3
        );
    }
}

#[test]
fn a_ball_that_meets_a_ramp_keeps_the_speed_that_it_has_along_it() {
    for angle in [2_f64, 20.0, 40.0].map(f64::to_radians) {
        let folder = Folder::with(&[("ramp.obj", obj(&sheet(8.0, 32, |x, _| x.max(0.0) * angle.tan())))]);
        let mut sim = folder.start(&[
            fixed("ramp.obj", "friction = 0"),
            ball("ball", 0.2, dvec3(-2.0, 0.2, 0.13), "velocity = [4, 0, 0]"),
        ]);
        let energy =
            sim.wait(1.0).vector("ball.velocity").length_squared() / 2.0 + G * (sim.number("ball.position.y") - 0.2);
        near!(energy, 8.0 * angle.cos().powi(2), 0.4);
    }
}

#[test]
fn a_crate_slides_down_a_heightfield_by_coulombs_law_and_a_buried_one_comes_up() {
    let (sine, cosine) = 30_f64.to_radians().sin_cos();
    let row: Vec<f64> = (-20..=20).map(|x| f64::from(-x) * sine / cosine).collect();
    let hill = body(
        "hill",
        &format!("type = 'heightfield', size = [40, 10], heights = {:?}", vec![row; 11]),
        DVec3::ZERO,
        "kind = 'static'",
    );
    let (down, outward) = (dvec3(cosine, -sine, 0.0), dvec3(sine, cosine, 0.0));
    let at = |height: f64| {
        block("crate", dvec3(1.0, 0.2, 1.0), -10.0 * down + outward * height, "rotation = [0, 0, -30]; friction = 0.15")
    };
    near!(
        start(&[hill.clone(), at(0.1)]).wait(3.0).vector("crate.velocity"),
        down * 3.0 * G * (sine - 0.3 * cosine),
        0.01
    );
    near!(start(&[hill, at(-0.06)]).wait(2.0).vector("crate.position").dot(outward), 0.1, 1e-3);
}

#[test]
fn a_marble_in_a_smooth_bowl_keeps_its_energy_and_a_bullet_stays_in_it() {
    let folder = Folder::with(&[("bowl.obj", obj(&sheet(1.5, 240, |x, z| (x * x + z * z) / 2.0)))]);
    let drop = |keys: &str| {
        folder.start(&[fixed("bowl.obj", "friction = 0"), ball("ball", 0.02, dvec3(1.2, 0.753, 0.033), keys)])
    };
    let mut sim = drop("");
    let first = sim.number("world.energy");
    near!(sim.wait(1.5).number("world.energy") / first, 0.965, 0.035);
    for speed in [5, 30, 300] {
        let places = drop(&format!("velocity = [0, -{speed}, 0]")).watch(1.0, |sim| sim.vector("ball.position"));
        assert!(
            places.iter().take_while(|at| at.x.abs() < 1.5).all(|at| at.y - (at.x * at.x + at.z * at.z) / 2.0 > 0.015),
            "{speed}"
        );
    }
}

#[test]
fn nothing_leaves_a_closed_room_at_any_speed_or_as_it_turns() {
    for (seed, cells) in [1, 6].into_iter().cycle().enumerate().take(6) {
        let room = solid(1.0 / f64::from(cells), |cell| cell.iter().all(|own| (-cells..cells).contains(own)));
        let (folder, mut random) = (Folder::with(&[("room.obj", obj(&room))]), Rng::with_seed(seed as u64));
        for (shape, _) in RIDERS {
            let keys = format!(
                "velocity = {}; restitution = {}",
                direction(&mut random) * [5.0, 50.0, 300.0][seed % 3],
                0.8 * random.f64()
            );
            let room = mesh(
                "room",
                "room.obj",
                DVec3::ZERO,
                &format!("kind = 'kinematic'; angular_velocity = [0, 0, {}]", 120 * (seed / 3)),
            );
            let mut sim = folder.start(&[room, body("rider", shape, DVec3::ZERO, &keys)]);
            let places = sim.watch(1.5, |sim| sim.rotation("room").conjugate() * sim.vector("rider.position"));
            assert!(places.iter().all(|at| at.abs().max_element() < 1.0), "{seed}: {shape}");
        }
    }
}

/// Thirty bodies over rough ground.
fn scattered(seed: u64) -> String {
    let (mut random, side) = (Rng::with_seed(seed), [12, 40, 120][seed as usize % 3]);
    let mut height =
        |x: f64, z: f64| 0.05 * (x * x + z * z) + 0.3 * x.sin() * z.cos() + random.f64() * 2.0 / f64::from(side);
    let along = |index: i32| 16.0 * f64::from(index) / f64::from(side) - 8.0;
    let rows: Vec<Vec<f64>> = (0..=side).map(|z| (0..=side).map(|x| height(along(x), along(z))).collect()).collect();
    let one = |index: usize| {
        let place = dvec3((index % 6) as f64 * 1.5 - 3.75, 3.0 + random.f64(), (index / 6) as f64 * 1.5 - 3.0);
        body(
            &format!("b{index}"),
            RIDERS[index % 6].0,
            place,
            &format!(
                "rotation = {}; rolling_friction = 0.05; spinning_friction = 0.02",
                direction(&mut random) * 180.0
            ),
        )
    };
    body(
        "ground",
        &format!("type = 'heightfield', size = [16, 16], heights = {rows:?}"),
        DVec3::ZERO,
        "kind = 'static'",
    ) + &(0..30).map(one).collect::<String>()
}

#[test]
fn bodies_on_rough_ground_gain_no_energy_and_come_to_rest_on_it() {
    for seed in 0..3 {
        let mut sim = load(&scattered(seed));
        let energies = sim.watch(12.0, |sim| sim.number("world.energy"));
        assert!(energies.array_windows().all(|[before, after]| after - before < 1e-3 * energies[0]), "{seed}");
        for name in (0..30).map(|index| format!("b{index}")) {
            assert!(
                sim.flag(&format!("{name}.asleep")) && sim.number(&format!("{name}.position.y")) > -0.3,
                "{seed}: {name}"
            );
        }
    }
}

#[test]
fn it_gives_the_same_bits_on_any_number_of_threads_and_from_a_clone() {
    let higher = |layer: u64| {
        scattered(layer)
            .split_once("[[body]]\nname = 'b0'")
            .map(|(_, rest)| format!("[[body]]\nname = 'b0'{rest}"))
            .unwrap()
    };
    let copies: String = (1..4)
        .map(|layer| {
            higher(layer)
                .replace("name = 'b", &format!("name = 'c{layer}_"))
                .replace(", 3.", &format!(", {}.", 3 + 2 * layer))
        })
        .collect();
    let run = |threads: usize| {
        on_threads(threads, || {
            let mut sim = load(&(scattered(1) + &copies));
            let mut clone = sim.wait(1.0).clone();
            [sim.wait(1.0).hash(), clone.wait(1.0).hash()]
        })
    };
    let [first, from_clone] = run(1);
    assert_eq!((from_clone, run(4)), (first, [first; 2]));
}

#[test]
fn a_loose_cup_has_its_true_mass_whatever_it_collides_as_and_only_its_hull_is_not_hollow() {
    let folder = Folder::with(&[("cup.obj", obj(&cup())), ("floor.obj", obj(&sheet(4.0, 20, |_, _| 0.0)))]);
    for (collider, height) in [("", 0.25), (", collider = 'triangles'", 0.25), (", collider = 'hull'", 0.65)] {
        for floor in [ground(""), fixed("floor.obj", "")] {
            let cup = body(
                "cup",
                &format!("type = 'mesh', file = 'cup.obj'{collider}"),
                DVec3::Y * 0.2,
                "rotation = [3, 20, 5]",
            );
            let mut sim = folder.start(&[floor, cup, ball("ball", 0.15, DVec3::Y * 1.5, "")]);
            near!(sim.wait(3.0).number("cup.mass"), 116.0, 1e-9);
            near!(sim.number("ball.position.y"), height, 1e-3);
        }
    }
}

#[test]
fn a_mesh_can_be_a_belt_a_trigger_and_only_for_looks() {
    let folder = Folder::with(&[("cup.obj", obj(&cup())), ("floor.obj", obj(&sheet(8.0, 30, |_, _| 0.0)))]);
    let mut sim = folder.start(&[
        fixed("floor.obj", ""),
        object("conveyor", "belt", "body = 'floor'; speed = 1.5; direction = [1, 0, 0]"),
        object("trigger", "gate", "position = [2, 0, 0]; shapes = [{ type = 'mesh', file = 'cup.obj' }]"),
        body("ornament", "type = 'mesh', file = 'cup.obj', solid = false", DVec3::X, "kind = 'static'"),
        block("crate", DVec3::splat(0.5), DVec3::Y * 0.25, ""),
    ]);
    let visitors = sim.watch(3.0, |sim| sim.number("gate.count"));
    near!(sim.vector("crate.velocity"), DVec3::X * 1.5, 1e-3);
    assert_eq!([visitors[0], visitors[85], visitors[179]], [0.0, 1.0, 0.0]);
}

#[test]
fn a_rope_lies_on_a_mesh_and_grips_one_by_the_capstan_law() {
    let beam = solid(0.25, |[x, y, z]| (-1..1).contains(&x) && (-1..1).contains(&y) && (-3..3).contains(&z));
    let folder = Folder::with(&[("beam.obj", obj(&beam)), ("floor.obj", obj(&sheet(8.0, 40, |_, _| 0.0)))]);
    let ends = [ball("a", 0.1, dvec3(-5.0, 1.0, 0.0), ""), ball("b", 0.1, dvec3(5.0, 1.0, 1.0), "")].concat();
    let mut sim = folder.start(&[
        fixed("floor.obj", ""),
        ends,
        rope("line", ["a", "b"], "radius = 0.01; mass_per_length = 0.5; length = 11"),
    ]);
    let derrick::Value::List(points) = sim.wait(3.0).get("line.points").unwrap() else { panic!("`points` is no list") };
    near!(largest(points.iter().map(|point| -point.numbers::<3>().unwrap()[1])), -0.01, 1e-3);
    let grip = (0.3 * std::f64::consts::PI).exp();
    for heavy in [20.0, 40.0] {
        let mut sim = folder.start(&[
            fixed("beam.obj", "friction = 0.3"),
            ball("a", 0.1, dvec3(-0.26, -4.0, 0.03), "mass = 10"),
            ball("b", 0.1, dvec3(0.26, -3.0, 0.03), &format!("mass = {heavy}")),
            rope(
                "line",
                ["a", "b"],
                "radius = 0.01; friction = 0.3; route = [[-0.26, 0.26, 0.03], [0.26, 0.26, 0.03]]",
            ),
        ]);
        near!(
            -sim.wait(1.0).number("b.velocity.y"),
            (G * (heavy - 10.0 * grip) / (heavy + 10.0 * grip)).max(0.0),
            0.03
        );
    }
}

#[test]
fn a_soft_body_lands_on_a_mesh_as_on_a_box_and_a_spike_does_not_slip_between_its_nodes() {
    let spike = sheet(1.0, 50, |x, z| if x.hypot(z) < 0.01 { 0.5 } else { 0.0 });
    let folder = Folder::with(&[("floor.obj", obj(&sheet(4.0, 20, |_, _| 0.0))), ("spike.obj", obj(&spike))]);
    let jelly = |keys: &str| {
        object(
            "soft_body",
            "jelly",
            &format!("shape = {{ type = 'box', size = [0.6, 0.6, 0.6] }}; cell = 0.2; position = [0, 0.81, 0]; {keys}"),
        )
    };
    for speed in [0, 10] {
        let height = |floor: String| {
            folder.start(&[floor, jelly(&format!("velocity = [0, -{speed}, 0]"))]).wait(1.0).number("jelly.position.y")
        };
        near!(height(fixed("floor.obj", "")), height(ground("")), 5e-3);
    }
    assert!(
        folder.start(&[fixed("spike.obj", ""), jelly("young_modulus = 1e6")]).wait(0.4).number("jelly.position.y")
            > 0.7
    );
}

#[test]
fn a_soft_body_stays_on_its_side_of_the_concave_edges_of_a_mesh() {
    let extruded = |outline: Vec<DVec3>| {
        let quads = outline
            .windows(2)
            .map(|edge| [edge[0] - DVec3::Z, edge[1] - DVec3::Z, edge[1] + DVec3::Z, edge[0] + DVec3::Z]);
        obj(&quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
    };
    let pad = |size: f64, keys: &str| {
        object("soft_body", "pad", &format!("shape = {{ type = 'box', size = {} }}; {keys}", DVec3::splat(size)))
    };
    for height in [0.03, 0.08] {
        let step = vec![dvec3(-1.0, 0.0, 0.0), DVec3::X * 0.3, dvec3(0.3, height, 0.0), dvec3(1.0, height, 0.0)];
        let keys = "position = [0.05, 0.1, 0]; velocity = [0.5, 0, 0]; friction = 0; cell = 0.1; young_modulus = 1e6";
        let mut sim = Folder::with(&[("step.obj", extruded(step))]).start(&[fixed("step.obj", ""), pad(0.2, keys)]);
        near!(largest(sim.watch(1.0, |sim| sim.number("pad.position.x"))), 0.2, 5e-3);
    }
    for (sides, cell) in [(32, 0.12), (96, 0.12), (96, 0.06)] {
        let corner = |index: u32| {
            DQuat::from_rotation_z(std::f64::consts::TAU * f64::from(index) / f64::from(sides)) * DVec3::X * 0.4
        };
        let mut sim = Folder::with(&[("tube.obj", extruded((0..=sides).map(corner).collect()))]).start(&[
            mesh("drum", "tube.obj", DVec3::ZERO, "kind = 'kinematic'; angular_velocity = [0, 0, 180]"),
            pad(0.12, &format!("position = [0, -0.33, 0]; cell = {cell}; young_modulus = 3e5")),
        ]);
        assert!(largest(sim.watch(3.0, |sim| sim.vector("pad.position").truncate().length())) < 0.345, "{sides} sides");
    }
}

#[test]
fn a_puck_on_gentle_waves_meets_no_wall() {
    for (wave, radius, speed) in [(0.003, 0.3, 4.0), (0.01, 0.68, 2.7), (0.03, 0.4, 4.7)] {
        let folder =
            Folder::with(&[("floor.obj", obj(&sheet(8.0, 32, |x, z| wave * (2.7 * x).sin() * (1.9 * z).cos())))]);
        let shape = format!("type = 'cylinder', radius = {radius}, length = {radius}");
        let keys = format!("velocity = [{speed}, 0, 0]; friction = 0");
        let mut sim =
            folder.start(&[fixed("floor.obj", ""), body("puck", &shape, dvec3(-6.0, radius / 2.0 + wave, 0.0), &keys)]);
        let speeds = sim.watch(1.5, |sim| sim.number("puck.velocity.x"));
        assert!(speeds.array_windows().all(|[before, after]| *after > 0.9 * before), "waves of {wave} m");
    }
}

/// A blow off the middle tips the cup, which then vaults over its own edge. That is no bounce, and a fine step does the same.
/// After the faster blow, rounding decides at any step whether it does so, so the highest of several is compared.
#[test]
fn a_cup_that_a_ball_drives_into_the_ground_does_not_bounce() {
    let folder = Folder::with(&[("cup.obj", obj(&cup()))]);
    for (speed, asides) in [(20.0, &[0.07][..]), (100.0, &[0.07, 0.08, 0.09])] {
        let rising = |rate: u32, aside: f64| {
            let mut sim = folder.start(&[
                format!("world.rate = {rate}\n"),
                ground(""),
                mesh("cup", "cup.obj", DVec3::Y * 0.2, "mass = 10"),
                ball("ball", 0.08, dvec3(aside, 1.0, 0.0), &format!("mass = 4; velocity = [0, -{speed}, 0]")),
            ]);
            largest(sim.watch(0.2, |sim| sim.number("cup.velocity.y")))
        };
        near!(rising(60, 0.0), 0.0, 0.01 * speed);
        let [vaulting, exact] = [60, 2400].map(|rate| largest(asides.iter().map(|&aside| rising(rate, aside))));
        near!(vaulting, exact, 0.01 * speed);
    }
}

fn hills(x: f64, z: f64) -> f64 {
    0.8 * (0.31 * x).sin() * (0.23 * z).cos() + 0.15 * (1.1 * x + 0.7 * z).sin()
}

/// Long shapes, each with half its length along Y and its least half width (m).
const POLES: [(&str, f64, f64); 4] = [
    ("type = 'capsule', radius = 0.02, length = 1.5", 0.75, 0.02),
    ("type = 'cylinder', radius = 0.05, length = 0.8", 0.4, 0.05),
    ("type = 'box', size = [0.3, 2, 0.04]", 1.0, 0.02),
    ("type = 'box', size = [0.5, 0.8, 0.5]", 0.4, 0.25),
];

/// m: the height over the hills of the lower end of the body `pole`.
fn clearance(sim: &Sim, half_length: f64) -> f64 {
    let [a, b] = [-half_length, half_length].map(|along| sim.point("pole", DVec3::Y * along));
    (a.y - hills(a.x, a.z)).min(b.y - hills(b.x, b.z))
}

#[test]
fn a_body_that_is_stuck_into_the_ground_comes_out() {
    let (folder, mut random) = (Folder::with(&[("hills.obj", obj(&sheet(6.0, 34, hills)))]), Rng::with_seed(3));
    for (shape, half_length, _) in POLES.into_iter().cycle().take(24) {
        let ([x, z], tilt) = ([(); 2].map(|()| 2.0 * random.f64() - 1.0), random.f64());
        let middle = dvec3(x, hills(x, z) + (0.1 + 0.6 * random.f64()) * half_length * tilt.cos(), z);
        let pole = body("pole", shape, middle, &format!("rotation = [0, 0, {}]", tilt.to_degrees()));
        let left = clearance(folder.start(&[fixed("hills.obj", ""), pole]).wait(2.0), half_length);
        assert!(left > -0.02, "{shape} at {middle}: {left}");
    }
}

#[test]
fn a_pole_that_lands_nearly_flat_has_both_ends_held() {
    let (folder, mut random) = (Folder::with(&[("hills.obj", obj(&sheet(6.0, 34, hills)))]), Rng::with_seed(4));
    for (shape, half_length, half_width) in POLES[..2].iter().copied().cycle().take(120) {
        let [x, z] = [(); 2].map(|()| 4.0 * random.f64() - 2.0);
        let along = dvec3(2.0 * half_length, hills(x + half_length, z) - hills(x - half_length, z), 0.0).normalize();
        let keys = format!("rotation = {}; velocity = [0, -3, 0]", DQuat::from_rotation_arc(DVec3::Y, along));
        let pole = body("pole", shape, dvec3(x, hills(x, z) + 0.3, z), &keys);
        let sunk =
            folder.start(&[fixed("hills.obj", ""), pole]).watch(0.2, |sim| half_width - clearance(sim, half_length));
        // The triangles lie up to 4 mm from the hills.
        near!(largest(sunk).max(0.0), 0.0, 0.01);
    }
}

/// Each facet of the last two rises by less than the height of a seam.
#[test]
fn a_ball_and_a_drum_roll_alike_in_a_half_pipe_of_any_fineness_and_gain_no_energy() {
    for cells in [40, 100, 400] {
        let row: Vec<f64> =
            (0..=cells).map(|x| 3.0 - (9.0 - (5.0 * f64::from(x) / f64::from(cells) - 2.5).powi(2)).sqrt()).collect();
        let shape = format!("type = 'heightfield', size = [5, 2], heights = [{row:?}, {row:?}, {row:?}]");
        let pipe = body("pipe", &shape, DVec3::ZERO, "kind = 'static'; friction = 1");
        for shape in
            ["type = 'sphere', radius = 0.3", "type = 'cylinder', radius = 0.3, length = 0.3, rotation = [90, 0, 0]"]
        {
            let (sine, cosine) = 20_f64.to_radians().sin_cos();
            let roller =
                body("roller", shape, dvec3(2.699 * sine, 3.0 - 2.699 * cosine, 0.3), "mass = 1; friction = 1");
            let mut sim = start(&[pipe.clone(), roller]);
            let kept = sim.watch(15.0, |sim| (sim.number("world.energy") - 0.3 * G) / (G * (2.7 - 2.699 * cosine)));
            assert!(
                largest(kept.iter().copied()) < 1.005 && kept[kept.len() - 1] > 0.65,
                "{cells}, {shape}: {:?}",
                kept.last()
            );
            near!(sim.number("roller.position.z"), 0.3, 0.02);
        }
    }
}

/// The slope goes through that of the steepest ramp. A steeper bevel is a seam, which the crate glides over.
#[test]
fn a_crate_keeps_its_speed_over_a_bevel_of_any_gentle_slope() {
    for slope in [0.02, 0.09, 0.11, 0.3] {
        let floor = |x: f64, _| (slope * x).clamp(0.0, 0.001);
        let edges = [-3.0, 0.0, 0.001 / slope, 3.0].map(|x| [-1.0, 1.0].map(|z| dvec3(x, floor(x, z), z)));
        let faces = edges
            .windows(2)
            .flat_map(|pair| [[pair[0][0], pair[0][1], pair[1][1]], [pair[0][0], pair[1][1], pair[1][0]]]);
        let folder = Folder::with(&[("floor.obj", obj(&faces.collect::<Vec<_>>()))]);
        let rider = block("crate", dvec3(0.5, 0.3, 0.4), dvec3(-1.0, 0.15, 0.0), "velocity = [2, 0, 0]");
        near!(
            folder.start(&[fixed("floor.obj", "friction = 0"), rider]).wait(1.2).number("crate.velocity.x"),
            2.0,
            0.03
        );
    }
}

#[test]
fn a_hinged_train_slides_down_a_slope_by_coulombs_law_at_any_rate() {
    let folder = Folder::with(&[("floor.obj", obj(&sheet(20.0, 80, |_, _| 0.0)))]);
    let gravity = dvec3(0.4, -1.0, 0.0).normalize() * G;
    for (count, rate) in [(3, 480), (5, 480), (6, 60), (12, 60), (12, 120), (12, 240)] {
        let car = |index: u32| {
            let place = dvec3(0.6 * f64::from(index) - 10.0, 0.1, 0.07);
            let own = block(&format!("car{index}"), dvec3(0.5, 0.2, 0.4), place, "mass = 5; friction = 0.2");
            let hinge = |behind: u32| {
                let [own, behind] = [index, behind].map(|index| format!("car{index}"));
                joint(&format!("j{index}"), "hinge", [&own, &behind], "anchor = [-0.3, 0, 0]; axis = [0, 0, 1]")
            };
            own + &index.checked_sub(1).map(hinge).unwrap_or_default()
        };
        for floor in [fixed("floor.obj", "friction = 0.2"), ground("friction = 0.2")] {
            let mut sim = folder.start(&[floor, (0..count).map(car).collect()]);
            sim.put("world.gravity", gravity.to_array());
            sim.put("world.rate", f64::from(rate));
            near!(sim.wait(2.0).number("car0.velocity.x"), 2.0 * (gravity.x + 0.2 * gravity.y), 0.02);
        }
    }
}

/// The plank see-saws until its end meets the lower floor. About that end, its angular momentum and the ball's nearly cancel.
#[test]
fn a_plank_that_is_struck_down_over_a_step_is_not_thrown() {
    for depth in [0.04, 0.05, 0.06] {
        let folder = Folder::with(&[("step.obj", obj(&sheet(4.0, 40, |x, _| if x > 0.1 { -depth } else { 0.0 })))]);
        let mut sim = folder.start(&[
            fixed("step.obj", ""),
            block("plank", dvec3(2.0, 0.04, 0.3), dvec3(-0.2, 0.02, 0.0), "mass = 3"),
            ball("ball", 0.1, dvec3(0.7, 0.4, 0.0), "mass = 20; velocity = [0, -60, 0]"),
        ]);
        near!(sim.wait(0.05).number("plank.velocity.length"), 0.0, 6.0);
    }
}
