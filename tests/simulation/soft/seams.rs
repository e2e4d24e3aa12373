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

#[test]
fn it_slides_over_gaps_of_up_to_half_a_cell_and_rests_on_wider_ones() {
    // Its nodes are 1/15 m apart, so at that pitch all of them are over gaps at once.
    let on_slats = |pitch: f64, gap: f64, speed: f64| {
        let slat = |index: i32| {
            tile(&format!("t{index}"), dvec3(pitch - gap, 0.05, 1.0), DVec3::X * pitch * f64::from(index), "")
        };
        let keys = format!("young_modulus = 2e5; cell = 0.07; friction = 0; velocity = [{speed}, 0, 0]");
        let mut sim = start(&[(-3..20).map(slat).collect(), soft("pad", DVec3::splat(0.2), DVec3::Y * 0.1, &keys)]);
        (largest(sim.watch(0.6, |sim| -sim.number("pad.min.y"))), sim.number("pad.velocity.x"))
    };
    for (pitch, gap, speed) in
        [(1.0 / 15.0, 0.005, 0.9), (1.0 / 15.0, 0.032, 0.37), (0.5, 0.002, 1.5), (0.1, 0.02, 1.5)]
    {
        let (sunk, kept) = on_slats(pitch, gap, speed);
        assert!(sunk < 1e-4 && kept > 0.99 * speed, "over gaps of {gap} m it sinks {sunk} m and keeps {kept} m/s");
    }
    let [bridged, open] = [0.032, 0.035].map(|gap| on_slats(1.0 / 15.0, gap, 0.0).0);
    // Over a wider gap the facets bear it, and it sinks by under a tenth of a cell.
    near!(open, bridged, 1.0 / 150.0);
}
