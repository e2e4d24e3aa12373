//! Ragdolls and other limp trees. In a heap their joints are iterated, which may not show in what they do.

use derrick::Sim;
use fastrand::Rng;

use crate::near;
use crate::support::*;

/// Its name, radius, length, centre and mass, and the limb that it hangs on.
type Limb = (&'static str, f64, f64, [f64; 2], f64, &'static str);

const LIMBS: [Limb; 7] = [
    ("chest", 0.14, 0.3, [0.0, 0.3], 30.0, ""),
    ("left_thigh", 0.07, 0.28, [0.09, -0.2], 8.0, "chest"),
    ("right_thigh", 0.07, 0.28, [-0.09, -0.2], 8.0, "chest"),
    ("left_shin", 0.055, 0.32, [0.09, -0.63], 4.0, "left_thigh"),
    ("right_shin", 0.055, 0.32, [-0.09, -0.63], 4.0, "right_thigh"),
    ("arm", 0.045, 0.2, [0.22, 0.36], 2.0, "chest"),
    ("hand", 0.04, 0.24, [0.22, 0.05], 1.5, "arm"),
];

fn ragdoll(name: &str, place: DVec3, random: &mut Rng) -> String {
    let rotation = DQuat::from_scaled_axis(direction(random) * 1.3);
    let limb = |(part, radius, length, [x, y], mass, above): Limb| {
        let (own, shape) =
            (format!("{name}_{part}"), format!("type = 'capsule', radius = {radius}, length = {length}"));
        let solid =
            body(&own, &shape, place + rotation * dvec3(x, y, 0.0), &format!("rotation = {rotation}; mass = {mass}"));
        let (kind, keys) = match above {
            "" => return solid,
            "chest" => ("character", "axis = [0, 1, 0]; secondary_axis = [1, 0, 0]"),
            _ => ("hinge", "angular_x = { motion = 'limited', limit = { low = -5, high = 120 } }"),
        };
        let keys = format!("anchor = [0, {}, 0]; {keys}", length / 2.0 + radius);
        solid + &joint(&format!("{own}_joint"), kind, [&own, &format!("{name}_{above}")], &keys)
    };
    LIMBS.map(limb).concat()
}

/// `count` of them, a `spacing` apart.
fn ragdolls(count: u32, spacing: DVec3) -> Vec<String> {
    let doll = |index: u32| {
        ragdoll(&format!("r{index}"), DVec3::Y * 1.5 + spacing * f64::from(index), &mut Rng::with_seed(index.into()))
    };
    (0..count).map(doll).chain([ground("")]).collect()
}

#[test]
fn ragdolls_stay_whole_above_the_ground_and_gain_no_energy_alone_or_in_a_heap() {
    for (count, spacing) in [(12, DVec3::X * 5.0), (5, DVec3::Y * 1.5), (6, DVec3::Y * 1.5)] {
        let mut sim = start(&ragdolls(count, spacing));
        let limbs = || (0..count).flat_map(|index| LIMBS.map(|limb| (format!("r{index}_{}", limb.0), limb)));
        let (first, mut last) = (sim.number("world.energy"), f64::INFINITY);
        for _ in 0..240 {
            sim.step();
            for (name, (_, radius, length, _, _, above)) in limbs() {
                let lowest = -largest([1.0, -1.0].map(|end| -sim.point(&name, DVec3::Y * end * length / 2.0).y));
                assert!(lowest > 0.9 * radius, "{name} is {} m deep", radius - lowest);
                assert!(
                    above.is_empty() || sim.number(&format!("{name}_joint.position.length")) < 1e-4,
                    "{name} is loose"
                );
            }
            let energy = sim.number("world.energy");
            assert!(energy < last + 1e-3 * first, "{count} gain {} J of {first}", energy - last);
            last = energy;
        }
    }
}

#[test]
fn a_ragdoll_is_the_same_to_the_last_bit_whichever_others_share_its_lanes() {
    let ends = [(1, 1), (3, 1), (14, 1), (14, 3)].map(|(count, threads)| {
        on_threads(threads, || {
            let mut sim = start(&ragdolls(count, DVec3::X * 5.0));
            sim.wait(2.0);
            LIMBS.map(|limb| sim.point(&format!("r0_{}", limb.0), DVec3::ONE))
        })
    });
    assert_eq!(ends, [ends[0]; 4]);
}

/// It is pushed out as fast as is allowed, and its limbs turn far in each step.
#[test]
fn a_ragdoll_that_starts_in_the_ground_comes_out_with_its_joints_closed() {
    for seed in 0..12 {
        let mut sim = start(&[ragdoll("r", DVec3::Y * 0.3, &mut Rng::with_seed(seed)), ground("")]);
        let gap = |sim: &Sim, limb: &str| sim.number(&format!("r_{limb}_joint.position.length"));
        let widest = |sim: &Sim| largest(LIMBS.iter().filter(|limb| !limb.5.is_empty()).map(|limb| gap(sim, limb.0)));
        near!(largest(sim.watch(0.5, widest)), 0.0, 1e-4);
    }
}

#[test]
fn ragdolls_that_tumble_down_hills_stay_whole_and_above_them() {
    let height = |x: f64, z: f64| 0.4 * (0.9 * x).sin() * (0.7 * z).cos() - 0.4;
    for (cells, count) in [(40, 3), (120, 9)] {
        let along = |index: i32| 24.0 * f64::from(index) / f64::from(cells) - 12.0;
        let rows: Vec<Vec<f64>> =
            (0..=cells).map(|z| (0..=cells).map(|x| height(along(x), along(z))).collect()).collect();
        let mut parts = ragdolls(count, dvec3(1.0, 0.1, 0.9));
        let hills = format!("type = 'heightfield', size = [24, 24], heights = {rows:?}");
        parts[count as usize] = body("ground", &hills, DVec3::ZERO, "kind = 'static'");
        let mut sim = start(&parts);
        let limbs = || (0..count).flat_map(|index| LIMBS.map(|limb| (format!("r{index}_{}", limb.0), limb)));
        let energies = sim.watch(4.0, |sim| {
            for (name, (_, _, _, _, _, above)) in limbs() {
                let place = sim.vector(&format!("{name}.position"));
                assert!(place.y > height(place.x, place.z), "{name} is under the ground");
                assert!(
                    above.is_empty() || sim.number(&format!("{name}_joint.position.length")) < 1e-4,
                    "{name} is loose"
                );
            }
            sim.number("world.energy")
        });
        let weight = 57.5 * G * f64::from(count);
        assert!(greatest_rise(energies) < 0.01 * weight, "{count} have been lifted by over a centimetre");
    }
}

/// `count` of them over a bin that is 2 m wide, whose middle is at `place`.
fn heap(name: &str, count: u32, place: DVec3, seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let walls = [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].into_iter().enumerate().map(|(index, side)| {
        let size = dvec3(4.0, 60.0, 4.0) - side.abs() * 3.0;
        block(&format!("{name}_wall{index}"), size, place + side * 1.5, "kind = 'static'")
    });
    let doll =
        |index| ragdoll(&format!("{name}{index}"), place + DVec3::Y * (1.0 + 1.4 * f64::from(index)), &mut random);
    (0..count).map(doll).chain(walls).collect()
}

fn limbs_of(name: &str, count: u32) -> impl Iterator<Item = (String, Limb)> {
    (0..count).flat_map(move |index| LIMBS.map(|limb| (format!("{name}{index}_{}", limb.0), limb)))
}

#[test]
fn a_heap_of_any_size_keeps_its_joints_closed_and_its_knees_within_their_limits() {
    for (seed, count) in (0..).zip([5, 6, 7, 11, 16]) {
        let mut sim = start(&[heap("r", count, DVec3::ZERO, seed), vec![ground("")]].concat());
        let energies = sim.watch(4.0, |sim| {
            for (name, (.., above)) in limbs_of("r", count).filter(|(_, limb)| !limb.5.is_empty()) {
                near!(sim.number(&format!("{name}_joint.position.length")), 0.0, 1e-4);
                if above != "chest" {
                    near!(sim.number(&format!("{name}_joint.angles.x")), 57.5, 62.5 + 3.0);
                }
            }
            sim.number("world.energy")
        });
        near!(greatest_rise(energies.iter().copied()), 0.0, 2e-3 * energies[0]);
    }
}

/// The cones lie on both sides of the sharpest that is iterated.
#[test]
fn no_limb_in_a_heap_slips_past_the_tip_of_a_narrow_cone() {
    for (seed, [y, z]) in (0..).zip([[15.0, 80.0], [25.0, 60.0], [27.0, 60.0], [11.0, 11.0], [12.0, 12.0]]) {
        let cone = format!("axis = [0, 1, 0]\nswing_limit = {{ y = {y}, z = {z} }}\n");
        let parts = heap("r", 12, DVec3::ZERO, seed).into_iter().map(|part| part.replace("axis = [0, 1, 0]\n", &cone));
        let mut sim = start(&parts.chain([ground("")]).collect::<Vec<_>>());
        sim.wait(4.0);
        for (name, _) in limbs_of("r", 12).filter(|(_, limb)| limb.5 == "chest") {
            let angles = sim.vector(&format!("{name}_joint.angles"));
            near!((angles.y / y).hypot(angles.z / z), 0.0, 1.02);
        }
    }
}

/// The ranges lie on both sides of the narrowest that is iterated.
#[test]
fn no_hinge_in_a_heap_is_left_past_a_narrow_range() {
    for (seed, range) in (0..).zip([2.0, 11.0, 12.0, 30.0]) {
        let limit = format!("low = 0, high = {range}");
        let parts =
            heap("r", 12, DVec3::ZERO, seed).into_iter().map(|part| part.replace("low = -5, high = 120", &limit));
        let mut sim = start(&parts.chain([ground("")]).collect::<Vec<_>>());
        sim.wait(4.0);
        for (name, _) in limbs_of("r", 12).filter(|(_, limb)| !["", "chest"].contains(&limb.5)) {
            near!(sim.number(&format!("{name}_joint.angles.x")), range / 2.0, range / 2.0 + 1.0);
        }
    }
}

#[test]
fn a_heap_is_the_same_to_the_last_bit_beside_any_other_and_on_any_threads() {
    let ends = [(0, 1), (3, 1), (9, 1), (30, 3)].map(|(others, threads)| {
        on_threads(threads, || {
            let beside = heap("s", others, DVec3::X * 20.0, 2);
            let mut sim = start(&[vec![ground("")], heap("r", 8, DVec3::ZERO, 1), beside].concat());
            sim.wait(2.5);
            limbs_of("r", 8).map(|(name, _)| sim.point(&name, DVec3::ONE)).collect::<Vec<_>>()
        })
    });
    assert!(ends.iter().all(|end| *end == ends[0]));
}

/// They meet at speeds on both sides of the one from which a tree that lies on nothing is iterated.
#[test]
fn ragdolls_that_collide_in_space_keep_their_momentum_and_their_centre_of_mass() {
    for (count, haste) in [(4, 1.0), (9, 1.0), (14, 1.0), (14, 0.25), (14, 0.5), (14, 2.0)] {
        let mut random = Rng::with_seed(count.into());
        let place =
            |index: u32| dvec3(f64::from(index % 3), f64::from(index / 9) * 1.3, f64::from(index / 3 % 3)) * 1.3;
        let dolls: Vec<_> = (0..count).map(|index| ragdoll(&format!("r{index}"), place(index), &mut random)).collect();
        let mut sim = start_in(DVec3::ZERO, &dolls);
        for (name, _) in limbs_of("r", count) {
            let inward = dvec3(1.3, 0.0, 1.3) - sim.vector(&format!("{name}.position"));
            sim.put(&format!("{name}.velocity"), (inward * haste).to_array());
        }
        let mean = |sim: &Sim, key: &str| {
            let moments = limbs_of("r", count).map(|(name, limb)| sim.vector(&format!("{name}.{key}")) * limb.4);
            moments.sum::<DVec3>() / (57.5 * f64::from(count))
        };
        let (center, velocity, energy) = (mean(&sim, "position"), mean(&sim, "velocity"), sim.number("world.energy"));
        sim.wait(2.0 / haste);
        near!(mean(&sim, "velocity"), velocity, 1e-4);
        near!(mean(&sim, "position"), center + velocity * 2.0 / haste, 1e-3);
        assert!(sim.number("world.energy") < 0.7 * energy, "{count} have not met");
    }
}

/// It keeps a sled and all that rides on it gliding, so that each of the sled's feet is a contact in motion.
const GLIDING: &str = "velocity = [0, 0, 0.1]";

/// The numbers of a sled's feet, of the blocks on it, of the strands that hang from each, and of the links in a strand.
type Mobiles = [u32; 4];

/// They lie on both sides of what it takes to be iterated: the contacts in motion, the joints of the heap and of each tree, and the overhang.
const MOBILES: [Mobiles; 8] = [
    [31, 8, 2, 2],
    [32, 8, 2, 2],
    [40, 7, 2, 2],
    [40, 12, 3, 1],
    [40, 12, 4, 1],
    [40, 6, 2, 3],
    [40, 4, 8, 2],
    [40, 4, 10, 2],
];

fn place_of_block(index: u32, count: u32) -> DVec3 {
    dvec3(f64::from(index) - f64::from(count - 1) / 2.0, 0.5, 0.0)
}

/// Links of 1 kg hang through the ground. The topmost have the joint `top`.
fn mobiles([feet, count, strands, links]: Mobiles, top: &str) -> Vec<String> {
    let foot = |index: u32| {
        let x = (f64::from(index) / f64::from(feet - 1) - 0.5) * f64::from(count);
        format!("{{ type = 'box', size = [0.3, 0.2, 1], position = [{x}, -0.1, 0] }}")
    };
    let feet: Vec<_> = (0..feet).map(foot).collect();
    let shapes = format!("[{{ type = 'box', size = [{count}, 0.2, 1] }}, {}]", feet.join(", "));
    let sled = object("body", "sled", &format!("shapes = {shapes}; position = [0, 0.2, 0]; mass = 150; {GLIDING}"));
    let mut parts = vec![ground("friction = 0"), sled];
    for index in 0..count {
        let (name, center) = (format!("m{index}"), place_of_block(index, count));
        parts.push(block(&name, dvec3(0.8, 0.4, 0.8), center, &format!("mass = 10; {GLIDING}")));
        for (strand, link) in (0..strands).flat_map(|strand| (1..=links).map(move |link| (strand, link))) {
            let [own, above] =
                [link, link - 1].map(|link| if link == 0 { name.clone() } else { format!("{name}_{strand}_{link}") });
            let place = center - DVec3::Y * 0.3 * f64::from(link);
            parts.push(block(&own, dvec3(0.1, 0.3, 0.1), place, &format!("mass = 1; {GHOST}; {GLIDING}")));
            let keys = format!("anchor = [0, 0.15, 0]; {}", if link == 1 { top } else { "" });
            parts.push(joint(&format!("j{index}_{strand}_{link}"), "ball", [&own, &above], &keys));
        }
    }
    parts
}

#[test]
fn each_joint_in_a_heap_carries_what_hangs_on_it_and_the_ground_carries_all() {
    for sizes @ [_, count, strands, links] in MOBILES {
        let mut sim = start(&mobiles(sizes, ""));
        sim.wait(2.0);
        for link in 1..=links {
            let weight = f64::from(links + 1 - link) * G;
            near!(sim.number(&format!("j1_0_{link}.force.length")), weight, 0.01 * weight);
        }
        let weight = f64::from(150 + count * (10 + strands * links)) * G;
        near!(sim.vector("ground.contact_force"), DVec3::NEG_Y * weight, 0.01 * weight);
        near!(sim.vector("m1_0_1.contact_force"), DVec3::ZERO, 0.0);
        near!(sim.vector(&format!("m1_0_{links}.velocity")), DVec3::Z * 0.1, 1e-3);
    }
}

#[test]
fn a_joint_in_a_heap_breaks_just_above_its_strength_and_not_below() {
    for (sizes, strength) in MOBILES.into_iter().flat_map(|sizes| [(sizes, 0.95), (sizes, 1.05)]) {
        let mut sim = start(&mobiles(sizes, "break_force = 1e6"));
        sim.wait(2.0).put("j1_0_1.break_force", strength * f64::from(sizes[3]) * G);
        sim.wait(0.5);
        assert_eq!([sim.flag("j1_0_1.broken"), sim.flag("j0_0_1.broken")], [strength < 1.0, false], "{sizes:?}");
    }
}

/// Each block also holds out a level arm of 1 kg, whose weight has a moment of 0.2 m·g about its hinge.
fn with_arms(count: u32, hinge: &str) -> Sim {
    let arm = |index: u32| {
        let (name, place) = (format!("arm{index}"), place_of_block(index, count) + DVec3::Y * 0.4);
        block(&name, dvec3(0.4, 0.1, 0.1), place, &format!("mass = 1; {GHOST}; {GLIDING}"))
            + &pin(&format!("hinge{index}"), [&name, &format!("m{index}")], DVec3::X * -0.2)
            + hinge
            + "\n"
    };
    start(&[mobiles([40, count, 3, 1], ""), (0..count).map(arm).collect()].concat())
}

#[test]
fn locks_limits_dampers_and_dry_friction_hold_an_arm_in_a_heap_as_their_laws_say() {
    for count in [7, 8, 20] {
        let drop = |hinge: &str| with_arms(count, hinge).wait(2.0).number("hinge1.angles.x").abs();
        near!(drop("angular_x.motion = 'locked'"), 0.0, 0.01);
        near!(drop("angular_x = { motion = 'limited', limit = { low = -20, high = 20 } }"), 20.0, 0.05);
        // c·θ̇ = M·cos θ, so sin θ = tanh(M·t/c).
        near!(drop("angular_x.drive.damper = 10"), (0.2 * G * 2.0 / 10.0).tanh().asin().to_degrees(), 0.2);
        // It may slip while the sled settles onto its feet.
        let mut held = with_arms(count, &format!("angular_x.friction = {}", 1.05 * 0.2 * G));
        let [early, late] = [1.0, 2.0].map(|time| held.wait(time).number("hinge1.angles.x"));
        near!(early, 0.0, 0.5);
        near!(late, early, 0.01);
        assert!(drop(&format!("angular_x.friction = {}", 0.9 * 0.2 * G)) > 25.0);
    }
}

/// A push that closed their joints would keep them shaking at metres a second.
#[test]
fn a_heap_of_snakes_comes_to_rest_whatever_their_joints() {
    let narrow = "angular_x = { motion = 'limited', limit = { low = -7, high = 7 } }";
    for (seed, (kind, keys)) in (0..).zip([("ball", ""), ("hinge", ""), ("hinge", narrow), ("fixed", "")]) {
        let (mut random, mut parts) = (Rng::with_seed(seed), [heap("r", 0, DVec3::ZERO, 0), vec![ground("")]].concat());
        for snake in 0..20 {
            let rotation = DQuat::from_rotation_y(6.0 * random.f64()) * DQuat::from_rotation_z(1.5);
            for link in 0..6 {
                let [own, last] = [link, link - 1].map(|link| format!("s{snake}_{link}"));
                let place =
                    DVec3::Y * (0.3 + 0.3 * f64::from(snake)) + rotation * DVec3::Y * 0.3 * (f64::from(link) - 2.5);
                let shape = "type = 'capsule', radius = 0.07, length = 0.16";
                parts.push(body(&own, shape, place, &format!("rotation = {rotation}; mass = 2")));
                let keys = format!("anchor = [0, -0.15, 0]; {keys}");
                parts.extend((link > 0).then(|| joint(&format!("{own}_joint"), kind, [&own, &last], &keys)));
            }
        }
        let mut sim = start(&parts);
        // A snake may still topple now and then, so the calmest moment counts.
        let speeds = sim.wait(5.0).watch(2.0, |sim| (2.0 * sim.number("world.kinetic_energy") / 240.0).sqrt());
        near!(speeds.into_iter().fold(f64::INFINITY, f64::min), 0.0, 0.1);
    }
}

/// From some mass on, iteration leaves the joints under it too far open.
#[test]
fn a_heap_bears_a_slab_of_any_mass_with_its_joints_closed() {
    for mass in [30.0, 300.0, 3000.0] {
        let slab = block("slab", dvec3(1.9, 0.3, 1.9), DVec3::Y * 13.0, &format!("mass = {mass}"));
        let mut sim = start(&[heap("r", 8, DVec3::ZERO, 5), vec![ground(""), slab]].concat());
        let joints = || limbs_of("r", 8).filter(|(_, limb)| !limb.5.is_empty());
        let widest =
            |sim: &Sim| largest(joints().map(|(name, _)| sim.number(&format!("{name}_joint.position.length"))));
        near!(largest(sim.wait(3.0).watch(1.0, widest)), 0.0, 1e-4);
        assert!(sim.number("slab.position.y") > 0.15 + 0.25, "{mass} kg have sunk through the chests");
    }
}

#[test]
fn a_warm_heap_allocates_nothing() {
    let count = on_threads(1, || {
        let mut sim = start(&mobiles([40, 12, 2, 2], ""));
        sim.wait(1.0);
        allocation_counter::measure(|| (0..10).for_each(|_| sim.step())).count_total
    });
    assert_eq!(count, 0);
}
