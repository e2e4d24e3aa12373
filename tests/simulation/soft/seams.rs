//! Soft bodies that slide over the seams between flush shapes.

use fastrand::Rng;

use super::*;

fn tile(name: &str, size: DVec3, position: DVec3, keys: &str) -> String {
    block(name, size, position - DVec3::Y * size.y / 2.0, &format!("kind = 'static'; {keys}"))
}

#[test]
fn it_slides_over_tiles_as_over_one_slab() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let [speed, modulus, width] =
            [(0.3, 4.0), (1e5, 1e8), (0.15, 1.0)].map(|(low, high)| log_uniform(random, low, high));
        let friction = format!("friction = {}", [0.0, 0.02 * speed][random.usize(..2)]);
        // Every fourth starts square, with nodes right on the seams.
        let [heading, yaw] =
            [(); 2].map(|()| DQuat::from_rotation_y(if seed % 4 == 0 { 0.0 } else { 0.3 * random.f64() }));
        let shape =
            ["type = 'box', size = [0.2, 0.2, 0.2]", "type = 'sphere', radius = 0.1"][usize::from(seed % 3 == 2)];
        let keys = format!(
            "shape = {{ {shape} }}; position = [0, {}, 0]; rotation = {yaw}; cell = 0.07; young_modulus = {modulus}; velocity = {}; {friction}",
            if shape.contains("box") { 0.1 } else { 0.105 },
            heading * DVec3::X * speed
        );
        let places = (-2..(1.3 / width) as i32 + 1)
            .flat_map(|x| (-(0.6 / width) as i32 - 1..2).map(move |z| [x, z].map(f64::from)));
        let tiles = places.map(|[x, z]| {
            tile(&format!("t{x}_{z}"), dvec3(width, 0.1, width), dvec3(x + 0.5, 0.0, z + 0.5) * width, &friction)
        });
        let [tiled, whole] = [tiles.collect(), ground(&friction)].map(|floor| {
            start(&[floor, object("soft_body", "it", &keys)])
                .wait((1.0 / speed).min(1.0))
                .vector("it.velocity")
                .with_y(0.0)
        });
        assert!(tiled.distance(whole) < 0.02 * speed, "seed {seed}: {tiled} against {whole}");
    }
}

#[test]
fn a_kerb_stops_it_and_the_foot_of_a_ramp_does_not() {
    let speed_after = |beyond: String| {
        let pad = soft(
            "pad",
            DVec3::splat(0.2),
            dvec3(-0.3, 0.1, 0.0),
            "young_modulus = 1e7; cell = 0.1; friction = 0; velocity = [1, 0, 0]",
        );
        start(&[tile("floor", dvec3(2.0, 0.1, 2.0), DVec3::NEG_X, ""), beyond, pad]).wait(0.6).number("pad.velocity.x")
    };
    // Up to 1.7 mm is level for a body of this size.
    let [level, kerb] =
        [1e-3, 0.01].map(|height| speed_after(tile("next", dvec3(2.0, 0.1, 2.0), dvec3(1.0, height, 0.0), "")));
    assert!(level > 0.97 && kerb < 0.7, "{level} and {kerb}");
    let wedge = "type = 'hull', points = [[0, 0, -1], [0, 0, 1], [2, 0, -1], [2, 0, 1], [2, 0.1, -1], [2, 0.1, 1]]";
    // Its middle is on the slope of 1 in 20 for the last 0.3 s.
    near!(speed_after(body("ramp", wedge, DVec3::ZERO, "kind = 'static'")), 1.0 - 0.05 * G * 0.3, 0.05);
}

#[test]
fn the_outer_edge_of_a_tiled_table_bears_a_beam_that_overhangs_it() {
    let beam = soft("beam", dvec3(1.0, 0.1, 0.1), dvec3(0.0, 0.05, 0.0), "young_modulus = 1e7; cell = 0.1");
    let [tiled, whole] = [vec![(0.5, -0.35), (0.26, 0.03)], vec![(0.76, -0.22)]].map(|tops| {
        let tops = tops.into_iter().enumerate();
        let table =
            tops.map(|(index, (width, x))| tile(&format!("t{index}"), dvec3(width, 0.1, 1.0), DVec3::X * x, ""));
        settled(&mut start(&[table.collect(), beam.clone()]), "beam.min.y")
    });
    near!(tiled, whole, 0.02 * whole.abs());
}
