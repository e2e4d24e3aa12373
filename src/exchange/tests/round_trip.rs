//! Scenes that go out and come back. The oracle is the scene itself.

use super::*;
use crate::testing::Random;

const FILES: [&str; 3] = ["a.glb", "a.gltf", "a.prefab"];

fn shape(random: &mut Random) -> String {
    let (radius, length) = (random.between(0.05, 0.2), random.between(0.1, 0.5));
    let sizes = match random.below(5) {
        0 => format!("type = 'box', size = {}", random.vector(0.15) + 0.25),
        1 => format!("type = 'sphere', radius = {radius}"),
        2 => format!("type = 'capsule', radius = {radius}, length = {length}"),
        3 => format!("type = 'cylinder', radius = {radius}, length = {length}"),
        _ => format!("type = 'hull', points = [{}]", [(); 8].map(|()| random.vector(0.2).to_string()).join(", ")),
    };
    format!(
        "{{ {sizes}, position = {}, rotation = {}, density = {} }}",
        random.vector(0.1),
        random.rotation(),
        random.between(500.0, 2000.0)
    )
}

/// An axis that is free or has an uneven range, with some drive.
fn axis(random: &mut Random, unit: f64) -> String {
    let (low, high, soft) =
        (-unit * random.between(0.1, 1.0), unit * random.between(0.1, 1.0), [0.0, 2000.0][random.below(2)]);
    let limit = [
        format!("motion = 'limited', limit = {{ low = {low}, high = {high}, spring = {soft} }}"),
        "motion = 'free'".into(),
    ];
    let (target, speed) = (unit * random.between(-0.5, 0.5), unit * random.between(-1.0, 1.0));
    let drive = [
        "damper = 5".into(),
        format!("spring = 900, damper = 60, target = {target}, max_force = {}", random.between(50.0, 2000.0)),
        format!("damper = 80, target_velocity = {speed}"),
        format!("mode = 'acceleration', spring = 60, damper = 12, target = {target}"),
    ];
    format!("{{ {}, drive = {{ {} }} }}", limit[random.below(2)], drive[random.below(4)])
}

fn joint_keys(random: &mut Random) -> String {
    let angular = ["angular_x", "angular_y", "angular_z"][random.below(3)];
    match random.below(7) {
        0 => "type = 'fixed'".into(),
        1 | 2 => format!("type = 'fixed'\n{angular} = {}", axis(random, 60.0)),
        3 => format!("type = 'fixed'\n{} = {}", ["x", "y", "z"][random.below(3)], axis(random, 0.3)),
        4 => format!(
            "type = 'fixed'\nx = {}\nz = {}\n{angular} = {}",
            axis(random, 0.3),
            axis(random, 0.3),
            axis(random, 60.0)
        ),
        5 => format!("type = 'character'\nswing_limit = {{ y = 35, z = 35 }}\nangular_x = {}", axis(random, 60.0)),
        _ => "type = 'spring'\nlinear_limit = { distance = 0.1, spring = 3000, damper = 100 }".into(),
    }
}

/// A tree of bodies that do not touch each other, on the world or on a static base.
fn machine(random: &mut Random, count: usize) -> Scene {
    let mut text =
        format!("[[body]]\nname = 'b0'\nkind = 'static'\nrotation = {}\nposition = [0, 1, 0]\n", random.rotation());
    for index in 1..=count {
        let (shapes, position) =
            (Vec::from_iter((0..=random.below(3)).map(|_| shape(random))).join(", "), random.vector(0.5));
        text += &format!(
            "[[body]]\nname = 'b{index}'\nposition = {position}\nrotation = {}\nshapes = [{shapes}]\ncollision.group = 'all'\n",
            random.rotation()
        );
        let mut ends = [format!("'b{}'", random.below(index)), format!("'b{index}'")];
        ends.swap(0, random.below(2));
        let (keys, anchor) = (joint_keys(random), random.vector(0.3));
        let ends = format!("body = {}\nconnected_body = {}\n", ends[0], ends[1]);
        let ends = if random.below(2) == 0 {
            ends.replace("connected_body = 'b0'", "").replace("body = 'b0'", "")
        } else {
            ends
        };
        text += &format!(
            "[[joint]]\nname = 'j{index}'\n{ends}anchor = {anchor}\naxis = {}\nsecondary_axis = {}\n{keys}\n",
            random.vector(1.0),
            random.vector(1.0)
        );
    }
    Scene::parse(&text).unwrap()
}

/// m: the farthest that a point 0.3 m from a body's origin is from where it should be.
fn difference(scene: &Scene, back: &Scene, seconds: f64) -> f64 {
    let (want, got) = (after(seconds, scene), after(seconds, back));
    let apart = |name: &String| {
        let path = format!("{name}.position");
        vector(&want, &path).distance(vector(&got, &path))
            + 0.3 * rotation(&want, name).angle_between(rotation(&got, name))
    };
    scene.objects.keys().filter(|name| scene.body(name).is_some() && back.has(name)).map(apart).fold(0.0, f64::max)
}

#[test]
fn random_machines_come_back_from_each_format_with_the_same_motion() {
    for seed in 0..60 {
        let scene = machine(&mut Random::new(seed), 1 + seed as usize % 5);
        for file in FILES {
            let (back, notes) = through(&scene, file);
            assert!((1..=seed % 5 + 1).all(|index| back.has(&format!("b{index}"))));
            let apart = difference(&scene, &back, 0.75);
            assert!(apart < 1e-3, "seed {seed} is {apart} m off through {file}:\n{notes}");
        }
    }
}

#[test]
fn what_only_comes_near_does_so_and_is_noted() {
    let arm = |keys: &str| {
        let body = "[[body]]\nname = 'arm'\nposition = [1, 0, 0]\nmass = 20\nshapes = [{ type = 'box', size = [2, 0.1, 0.1] }]";
        Scene::parse(&format!("{body}\n{keys}")).unwrap()
    };
    let hinge = |keys: &str| {
        arm(&format!("[[joint]]\nname = 'j'\ntype = 'hinge'\nconnected_body = 'arm'\naxis = [0, 0, 1]\n{keys}"))
    };
    let cases = [
        (hinge("angular_x.drive = { mode = 'servo', target = 30, max_force = 900 }"), "j: its servo becomes a stiff"),
        (hinge("angular_x = { friction = 100, drive.damper = 60 }"), "j: its dry friction"),
        (hinge("start_angles = [40, 0, 0]\nangular_x = { motion = 'limited', limit = { low = 15, high = 90 } }"), ""),
        (hinge("slerp_drive = { spring = 900, damper = 200, target = [20, 0, 0] }"), ""),
        (
            arm("[[rope]]\nname = 'r'\nbody = 'arm'\nconnected_anchor = [1, 2, 0]\nlength = 2.5"),
            "r: the rope becomes a limit",
        ),
    ];
    for ((scene, note), file) in cases.iter().flat_map(|case| FILES.map(|file| (case, file))) {
        let (back, notes) = through(scene, file);
        assert!(difference(scene, &back, 3.0) < 4e-3, "{note} through {file}");
        assert_says(&notes, &[note]);
    }
}

#[test]
fn contacts_filters_triggers_and_any_name_come_back() {
    let name = "- a: \"b\" #\n--- !u!1 &1 \\ é😀";
    let scene = Scene::parse(&format!(r#"
        body = [
            {{ name = "floor", kind = "static", rotation = [0, 0, -15], friction = 0.1, shapes = [{{ type = "box", size = [40, 1, 40] }}, {{ type = "sphere", radius = 0.1 }}] }},
            {{ name = {}, position = [0, 1.05, 0], rotation = [0, 0, -15], friction = 0.1, shapes = [{{ type = "box", size = [1, 1, 1] }}] }},
            {{ name = "ball", position = [0, 2, 5], restitution = 0.5, shapes = [{{ type = "sphere", radius = 0.3 }}] }},
            {{ name = "ghost", position = [0, 2, -5], collision.responses.world_static = "ignore", shapes = [{{ type = "sphere", radius = 0.3 }}] }},
        ]
        trigger = [{{ name = "zone", body = "ball", position = [0, 1, 0], shapes = [{{ type = "box", size = [1, 2, 3] }}] }}]
        readout = [{{ name = "meter", path = "ball.position.y" }}]
    "#, serde_json::Value::from(name))).unwrap();
    for file in FILES {
        let (back, notes) = through(&scene, file);
        assert!(["floor", name, "ball", "ghost"].iter().all(|name| back.has(name)), "{file}");
        assert_eq!(back.object("zone"), scene.object("zone"));
        assert!(difference(&scene, &back, 1.5) < 1e-3, "{file}");
        assert_says(&notes, &["meter: the format has no readout"]);
    }
}

#[test]
fn every_built_in_scene_goes_out_and_comes_back_with_its_masses() {
    for (name, file) in
        crate::scene::BUILT_IN.iter().flat_map(|scene| [(scene.name, "a.glb"), (scene.name, "a.prefab")])
    {
        let scene = Scene::built_in(name).unwrap();
        let (sim, back) = (Sim::new(&scene), Sim::new(&through(&scene, file).0));
        for body in sim
            .bodies()
            .map(|own| (sim.name_of(own.id), sim.world().body(own.id)))
            .filter(|(_, body)| body.is_dynamic())
        {
            let other = back.world().body(back.find_body(body.0).unwrap());
            assert_near(other.mass() / body.1.mass(), 1.0, 1e-6);
            assert_at(other.center(), body.1.center().into(), 1e-4);
        }
    }
}

#[test]
fn a_fixed_machine_in_one_group_still_collides_with_what_is_added_and_keeps_its_twist_axis() {
    let boxes = vec!["{ type = 'box', size = [0.1, 0.1, 0.1] }"; 70].join(", ");
    let scene = Scene::parse(&format!(
        r#"
        [[body]]
        name = "base"
        kind = "static"
        collision.group = "a"
        shapes = [{boxes}]
        [[body]]
        name = "arm"
        position = [0.5, 0, 0.4]
        collision.group = "a"
        shapes = [{{ type = "box", size = [0.2, 0.5, 0.1] }}]
        [[joint]]
        name = "j"
        type = "ball"
        body = "base"
        connected_body = "arm"
        y = {{ motion = "limited", limit = {{ low = 0, high = 0, damper = 500 }} }}
        angular_x.motion = "locked"
        axis = [1, 1, 0]
    "#
    ))
    .unwrap();
    for file in FILES {
        let back = through(&scene, file).0;
        let collision = &back.body("arm").unwrap().collision;
        assert!(
            collision.enabled.is_none() && collision.group.is_some() && back.body("base").unwrap().shapes.len() == 70,
            "{file}"
        );
        assert!(difference(&scene, &back, 1.0) < 1e-3, "{file}");
    }
}
