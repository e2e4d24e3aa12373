//! Mechanisms under loads that make iterative solvers stretch, sag or explode.

use derrick::Sim;

use crate::near;
use crate::support::*;

const LINKS: usize = 20;
const HALF_LINK: DVec3 = dvec3(0.25, 0.0, 0.0);

fn link(index: usize) -> String {
    format!("link{index}")
}

/// Links of 1 kg from the post, and then a ball, which is named as one more link.
fn chain(degrees: f64, load: f64) -> Sim {
    let step = DQuat::from_rotation_z(degrees.to_radians()) * DVec3::NEG_Y * 0.5;
    let rotation = DQuat::from_rotation_arc(DVec3::X, step * 2.0);
    let links = (0..LINKS).map(|index| {
        bar(&link(index), step * index as f64, step * (index + 1) as f64, 1.0)
            + &joint(&format!("j{index}"), "ball", [&link(index), &link(index + 1)], "anchor = [0.25, 0, 0]")
    });
    let weight = ball(
        &link(LINKS),
        0.25,
        step * (LINKS as f64 + 0.5),
        &format!("rotation = {rotation}; mass = {load}; {GHOST}"),
    );
    start(&[links.collect(), weight, joint("top", "ball", ["post", "link0"], "")])
}

/// The sum of the chain's gaps, as a share of its length.
fn stretch(sim: &Sim) -> f64 {
    let end = |index: usize| index.checked_sub(1).map_or(DVec3::ZERO, |before| sim.point(&link(before), HALF_LINK));
    (0..=LINKS).map(|index| end(index).distance(sim.point(&link(index), -HALF_LINK))).sum::<f64>()
        / (0.5 * LINKS as f64)
}

/// Kinetic and potential energy of a box whose inertia is `moments` times its mass.
pub fn energy(sim: &Sim, name: &str, moments: DVec3) -> f64 {
    let spin = sim.rotation(name).inverse() * sim.vector(&format!("{name}.angular_velocity")).map(f64::to_radians);
    let kinetic = sim.vector(&format!("{name}.velocity")).length_squared() + spin.dot(moments * spin);
    sim.number(&format!("{name}.mass")) * (kinetic / 2.0 + G * sim.number(&format!("{name}.position.y")))
}

pub fn bar_moments(length: f64) -> DVec3 {
    dvec3(0.02, length * length + 0.01, length * length + 0.01) / 12.0
}

fn chain_energy(sim: &Sim) -> f64 {
    (0..LINKS).map(|index| energy(sim, &link(index), bar_moments(0.5))).sum::<f64>()
        + energy(sim, &link(LINKS), DVec3::splat(0.025))
}

#[test]
fn a_chain_of_1_kg_links_swings_10_tonnes() {
    for (degrees, lost) in [(45.0_f64, 1e-4), (90.0, 2e-3)] {
        let mut sim = chain(degrees, 10_000.0);
        let (before, swing) = (chain_energy(&sim), 10_000.0 * G * 10.25 * (1.0 - degrees.to_radians().cos()));
        near!(largest(sim.watch(10.0, stretch)), 0.0, 1e-5);
        near!(chain_energy(&sim), before, lost * swing);
    }
}

#[test]
fn a_chain_that_whips_holds_together_and_gains_no_energy() {
    for (degrees, load) in [(90.0, 0.1), (170.0, 1.0), (150.0, 1000.0), (170.0, 10_000.0)] {
        let mut sim = chain(degrees, load);
        let (before, scale) = (chain_energy(&sim), (load + 10.0) * G * 10.0);
        let samples = sim.watch(10.0, |sim| (stretch(sim), chain_energy(sim)));
        let widest = largest(samples.iter().map(|sample| sample.0));
        assert!(widest < 1e-5, "from {degrees}°: stretched by {widest}");
        assert!(largest(samples.iter().map(|sample| sample.1)) < before + 0.01 * scale, "from {degrees}°");
    }
}

/// Each whips in its own way, and some snap straight within one step.
#[test]
fn few_of_many_chains_that_whip_gain_any_energy() {
    let gains = (0..40).filter(|&index| {
        let mut sim = chain(170.0 - 0.05 * f64::from(index), 1.0);
        let before = chain_energy(&sim);
        sim.watch(5.0, chain_energy).into_iter().any(|energy| energy > before + 0.01 * 11.0 * G * 10.0)
    });
    assert!(gains.count() <= 2);
}

#[test]
fn chains_that_swing_wildly_keep_their_energy() {
    for (links, damping, lost) in [(4, 0.0, 0.01), (6, 0.0, 0.025), (6, 1e-6, 0.025), (12, 0.0, 0.06), (12, 1e-6, 0.06)]
    {
        let changes = (0..16).map(|index| {
            let step = DQuat::from_rotation_z((85.0 + f64::from(index)).to_radians()) * DVec3::NEG_Y * 0.5;
            let parts = (0..links).map(|index| {
                let above = usize::checked_sub(index, 1).map_or("post".into(), link);
                bar(&link(index), step * index as f64, step * (index + 1) as f64, 1.0)
                    + &format!("linear_damping = {damping:e}\n")
                    + &joint(&format!("j{index}"), "ball", [&link(index), &above], "anchor = [-0.25, 0, 0]")
            });
            let total = |sim: &Sim| (0..links).map(|index| energy(sim, &link(index), bar_moments(0.5))).sum::<f64>();
            let mut sim = start(&[parts.collect()]);
            let before = total(&sim);
            sim.watch(20.0, |_| ());
            (total(&sim) - before) / (G * 0.25 * (links * links) as f64)
        });
        near!(changes.sum::<f64>() / 16.0, 0.0, lost);
    }
}

/// A 10 m boom on a cylinder: a closed loop of hinges, so three of its rows are redundant.
fn hydraulic_boom(stroke: f64) -> (Sim, DVec3, DVec3) {
    let along = DQuat::from_rotation_z(30_f64.to_radians()) * DVec3::X;
    let (foot, eye) = (dvec3(1.0, -1.0, 0.0), along * 3.0);
    let (middle, quarter) = (foot.midpoint(eye), DVec3::X * foot.distance(eye) / 4.0);
    let servo = format!("anchor = {quarter}; x.drive = {{ mode = 'servo', target = {stroke}, max_speed = 0.2 }}");
    let sim = start(&[
        bar("boom", DVec3::ZERO, along * 10.0, 2000.0),
        bar("barrel", foot, middle, 50.0),
        bar("rod", middle, eye, 30.0),
        ball("load", 0.5, along * 10.0, &format!("mass = 5000; {GHOST}")),
        joint("weld", "fixed", ["load", "boom"], ""),
        pin("heel", ["post", "boom"], DVec3::ZERO),
        pin("foot", ["post", "barrel"], foot),
        pin("eye", ["rod", "boom"], quarter),
        joint("ram", "slider", ["barrel", "rod"], &servo),
    ]);
    (sim, foot, eye)
}

#[test]
fn a_hydraulic_boom_holds_5_tonnes_still() {
    let (mut sim, foot, eye) = hydraulic_boom(0.0);
    let tip = sim.vector("load.position");
    near!(largest(sim.watch(5.0, |sim| sim.vector("load.position").distance(tip))), 0.0, 1e-4);
    let force = (2000.0 * 0.5 + 5000.0) * tip.x * G / eye.cross((eye - foot).normalize()).z;
    near!(sim.number("ram.force.length"), force, 0.01 * force);
}

#[test]
fn a_hydraulic_boom_lifts_to_the_angle_its_geometry_gives() {
    let (mut sim, foot, eye) = hydraulic_boom(0.6);
    let angle = ((11.0 - (foot.distance(eye) + 0.6).powi(2)) / (6.0 * 2_f64.sqrt())).acos() - 45_f64.to_radians();
    near!(sim.wait(4.0).vector("load.position"), DQuat::from_rotation_z(angle) * DVec3::X * 10.0, 1e-4);
}

#[test]
fn a_pendulum_keeps_its_energy_for_a_minute() {
    let mut sim = start(&[
        ball("bob", 0.1, dvec3(3_f64.sqrt(), -1.0, 0.0), "mass = 1"),
        pin("pivot", ["post", "bob"], DVec3::ZERO),
    ]);
    near!(largest(sim.watch(60.0, |sim| (energy(sim, "bob", DVec3::splat(0.004)) + G).abs())), 0.0, 1e-4 * G);
}

#[test]
fn a_tonne_rests_on_a_kilogram() {
    let mut sim =
        start(&[ground(""), cube("light", DVec3::Y * 0.5, "mass = 1"), cube("heavy", DVec3::Y * 1.5, "mass = 1000")]);
    near!(largest(sim.watch(5.0, |sim| sim.vector("heavy.position").distance(DVec3::Y * 1.5))), 0.0, 4e-6);
}

#[test]
fn light_feet_carry_a_heavy_machine_and_share_its_weight() {
    let legs = [(-2.0, -2.0), (-2.0, 2.0), (2.0, -2.0), (2.0, 2.0)].into_iter().enumerate().map(|(index, (x, z))| {
        let (foot, jack) = (
            format!("foot{index}"),
            "y = { motion = 'free', drive = { mode = 'servo', target = -0.3, max_speed = 0.2 } }",
        );
        block(&foot, dvec3(0.5, 0.2, 0.5), dvec3(x, 0.1, z), "mass = 10")
            + &joint(&format!("leg{index}"), "fixed", ["deck", &foot], &format!("anchor = [{x}, -0.9, {z}]; {jack}"))
    });
    let mut sim = start(&[ground(""), block("deck", dvec3(4.0, 0.5, 4.0), DVec3::Y, "mass = 20000"), legs.collect()]);
    near!(sim.wait(3.0).vector("deck.position"), DVec3::Y * 1.3, 5e-4);
    (0..4).for_each(|leg| near!(sim.number(&format!("leg{leg}.force.y")), -5000.0 * G, 50.0));
}

#[test]
fn a_parallelogram_of_redundant_hinges_swings_as_one_pendulum() {
    // Three cranks where two would do, in a plane that is square to nothing.
    let (across, tilt) = (dvec3(0.6, 0.0, 0.8), DQuat::from_axis_angle(dvec3(-0.8, 0.0, 0.6), 1.0));
    let (origin, drop) = (dvec3(70.0, 0.0, -40.0), tilt * DVec3::NEG_Y * 2.0);
    let cranks = (0..3).map(|index| {
        let (name, top) = (link(index), origin + across * index as f64);
        let axis = DQuat::from_rotation_arc(DVec3::X, drop / 2.0).inverse() * dvec3(-0.8, 0.0, 0.6);
        let hinge = |other: &str, x: f64| {
            joint(&format!("{other}{index}"), "hinge", [&name, other], &format!("anchor = [{x}, 0, 0]; axis = {axis}"))
        };
        bar(&name, top, top + drop, 1.0) + &hinge("post", -1.0) + &hinge("beam", 1.0)
    });
    let mut sim = start(&[bar("beam", origin + drop, origin + drop + across * 2.0, 500.0), cranks.collect()]);
    let total = |sim: &Sim| {
        ["link0", "link1", "link2", "beam"].iter().map(|name| energy(sim, name, bar_moments(2.0))).sum::<f64>()
    };
    let before = total(&sim);
    let loads = sim.watch(20.0, |sim| largest((0..3).map(|index| sim.number(&format!("post{index}.force.length")))));
    near!(total(&sim), before, 2e-3 * 500.0 * G);
    // At the bottom of the swing all three together carry (3 − 2·cos θ) times the weight.
    near!(largest(loads), 503.0 * G * (3.0 - 2.0 * 1_f64.cos()) / 3.0, 0.02 * 500.0 * G);
}

#[test]
fn a_joint_that_starts_violated_closes_calmly() {
    for kind in ["fixed", "ball", "hinge"] {
        let far = [
            cube("load", dvec3(3.0, 2.0, 1.0), "rotation = [20, 40, 0]"),
            joint("j", kind, ["post", "load"], "connected_anchor = [0.5, 0, 0]"),
        ];
        let mut sim = start_in(DVec3::ZERO, &far);
        near!(largest(sim.watch(2.0, |sim| sim.number("load.velocity.length"))), 0.0, 1e-6);
        near!(sim.vector("j.position"), DVec3::ZERO, 1e-5);
    }
}

#[test]
fn joints_that_contradict_each_other_settle_between_their_demands() {
    for kind in ["fixed", "ball"] {
        let pull = |name: &str, side: f64| {
            joint(
                name,
                kind,
                ["post", "load"],
                &format!("anchor = [{}, 0, 0]; connected_anchor = [{}, 0, 0]", 2.0 * side, side / 2.0),
            )
        };
        let mut sim = start(&[cube("load", DVec3::X * 0.7, ""), pull("left", -1.0), pull("right", 1.0)]);
        near!(largest(sim.watch(5.0, |sim| sim.number("load.velocity.length"))), 0.0, 1e-3);
        near!(sim.vector("load.position"), DVec3::ZERO, 0.01);
    }
}

#[test]
fn a_machine_in_a_large_heap_stays_rigid_and_rests_on_it() {
    let heap = (0..144_u32).map(|index| {
        let position = DVec3::from([index % 6, index / 36, index / 6 % 6].map(f64::from));
        cube(&format!("c{index}"), position + dvec3(0.3 * (position.y % 2.0), 0.5, 0.3 * (position.y % 2.0)), "")
    });
    let planks = (0..6)
        .map(|index| block(&link(index), dvec3(0.9, 0.2, 5.5), dvec3(index as f64 + 0.3, 4.5, 2.8), "mass = 300"));
    let hinges = (1..6).map(|index| pin(&format!("j{index}"), [&link(index - 1), &link(index)], DVec3::X * 0.5));
    let mut sim = start(&[ground(""), heap.collect(), planks.collect(), hinges.collect()]);
    near!(largest(sim.watch(4.0, |sim| sim.number("j3.position.length"))), 0.0, 1e-5);
    near!(sim.number("link2.position.y"), 4.1, 0.005);
    near!(sim.vector("link2.velocity"), DVec3::ZERO, 0.005);
}

#[test]
fn a_fast_gyroscope_precesses_level() {
    let wheel = body(
        "wheel",
        "type = 'cylinder', radius = 0.2, length = 0.04",
        DVec3::X * 0.1,
        "rotation = [0, 0, 90]; angular_velocity = [9000, 0, 0]",
    );
    let mut sim = start(&[wheel, joint("pivot", "ball", ["post", "wheel"], "")]);
    // Ω = g·arm / (r²/2 · ω)
    let heading = DQuat::from_rotation_y(10.0 * G * 0.1 / (0.02 * 9000_f64.to_radians()));
    near!(sim.wait(10.0).vector("wheel.position"), heading * DVec3::X * 0.1, 2e-3);
}

#[test]
fn a_bridge_with_no_slack_carries_a_tonne_and_does_not_throw_it() {
    let plank = |index: usize| {
        let before = index.checked_sub(1).map_or("post".into(), link);
        block(&link(index), dvec3(0.48, 0.06, 1.5), DVec3::X * (0.5 * index as f64 + 0.25), "mass = 10")
            + &pin(&format!("j{index}"), [&link(index), &before], -HALF_LINK)
    };
    let mut sim = start(&[
        (0..LINKS).map(plank).collect(),
        pin("end", [&link(LINKS - 1), "post"], HALF_LINK),
        cube("load", dvec3(4.4, 1.0, 0.0), "mass = 1000"),
    ]);
    near!(largest(sim.wait(1.0).watch(15.0, |sim| (sim.number("load.position.y") - 0.53).abs())), 0.0, 0.04);
}

#[test]
fn tall_and_tiny_towers_stand() {
    for (edge, count) in [(0.025, 8), (0.1, 15), (1.0, 40)] {
        let place =
            |index: usize| dvec3(0.01 * (index as f64).sin(), index as f64 + 0.5, 0.01 * (index as f64).cos()) * edge;
        let mut sim = start(&[
            ground(""),
            (0..count).map(|index| block(&link(index), DVec3::splat(edge), place(index), "")).collect(),
        ]);
        near!(sim.wait(5.0).point(&link(count - 1), DVec3::ZERO), place(count - 1), 0.02 * edge);
    }
}
