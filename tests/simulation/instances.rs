//! Scenes placed inside scenes, against the same scenes by themselves.

use derrick::{Scene, Sim};
use fastrand::Rng;

use crate::near;
use crate::support::*;

fn instance(name: &str, scene: &str, position: DVec3, keys: &str) -> String {
    object("instance", name, &format!("scene = '{scene}'; position = {position}; {keys}"))
}

fn truck(name: &str, position: DVec3, heading: f64) -> String {
    instance(name, "crane-truck", position, &format!("rotation = [0, {heading}, 0]; without = ['ground']"))
}

/// Writes the files, and opens the last.
fn open(files: &[(&str, &str)]) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    Scene::open(folder.join(files[files.len() - 1].0)).map_err(|error| error.to_string())
}

fn lamp() -> String {
    ball("lamp", 0.1, dvec3(1.0, 3.0, 0.0), "mass = 2")
        + &object("rope", "cord", "body = 'lamp'; connected_anchor = [1, 5, 0]")
}

#[test]
fn one_truck_drives_off_as_it_would_alone_and_the_other_stays() {
    let mut alone = load("include = ['crane-truck']");
    let mut sim = start(&[ground(""), truck("a", DVec3::X * 20.0, 90.0), truck("b", DVec3::ZERO, 0.0)]);
    alone.put("throttle.value", 1.0);
    sim.put("a/throttle.value", 1.0);
    let way = alone.wait(3.0).vector("chassis.position");
    near!(sim.wait(3.0).vector("a/chassis.position"), dvec3(20.0 + way.z, way.y, -way.x), 0.02 * way.length());
    near!(sim.vector("b/chassis.position").with_y(0.0), DVec3::ZERO, 0.05);
}

#[test]
fn two_trucks_collide() {
    let mut sim = start(&[ground(""), truck("a", DVec3::ZERO, 0.0), truck("b", DVec3::Z * 14.0, 0.0)]);
    sim.put("a/throttle.value", 0.3);
    let gaps = sim.watch(8.0, |sim| sim.number("b/chassis.position.z") - sim.number("a/chassis.position.z"));
    assert!(gaps.iter().all(|&gap| gap > 5.0) && sim.number("b/chassis.position.z") > 14.3);
}

/// With gravity turned too, a placed scene must move just as it does by itself.
#[test]
fn every_key_in_the_worlds_frame_goes_with_a_nested_instance() {
    let inner = [
        lamp(),
        ball(
            "shot",
            0.1,
            dvec3(0.0, 9.0, 4.0),
            "mass = 1; velocity = [1, 2, 3]; force = [3, 1, 0]; torque = [0, 0, 0.01]; angular_velocity = [10, 20, 0]",
        ),
        cube("door", dvec3(5.0, 2.0, 0.0), ""),
        object("joint", "hinge", "type = 'hinge'; connected_body = 'door'; anchor = [4, 2, 0]; axis = [0, 1, 2]"),
        cube("sledge", dvec3(9.0, 2.0, 0.0), ""),
        object("joint", "rail", "type = 'slider'; body = 'sledge'; connected_anchor = [9, 2, 0]; axis = [1, 1, 0]"),
        ball("bucket", 0.1, dvec3(-3.0, 1.0, 0.0), "velocity = [0, 0, 1]"),
        object("rope", "hoist", "anchor = [-6, 1, 0]; via = [{ anchor = [-3, 4, 0] }]; connected_body = 'bucket'"),
        block("bed", dvec3(6.0, 1.0, 6.0), dvec3(0.0, -0.5, -9.0), "kind = 'static'"),
        object("conveyor", "belt", "body = 'bed'; space = 'world'; direction = [1, 0, 1]; speed = 1"),
        cube("parcel", dvec3(0.0, 0.5, -9.0), ""),
        object("trigger", "gate", "position = [1, 0.5, -8]; shapes = [{ type = 'sphere', radius = 0.2 }]"),
    ]
    .concat();
    let mut alone = load(&inner);
    alone.wait(1.0);
    assert_eq!(alone.number("gate.count"), 1.0);
    let mut random = Rng::with_seed(1);
    for _ in 0..6 {
        let [(near_shift, near_turn), (far_shift, far_turn)] = [(); 2].map(|()| {
            (direction(&mut random) * 20.0, DQuat::from_axis_angle(direction(&mut random), 6.0 * random.f64()))
        });
        let room = instance("one", "../inner.toml", near_shift, &format!("rotation = {near_turn}"));
        let main = format!("[world]\ngravity = {}\n", far_turn * near_turn * DVec3::NEG_Y * G)
            + &instance("room", "rooms/room.toml", far_shift, &format!("rotation = {far_turn}"));
        let mut sim =
            Sim::new(&open(&[("inner.toml", &inner), ("rooms/room.toml", &room), ("main.toml", &main)]).unwrap());
        sim.wait(1.0);
        for body in ["lamp", "shot", "door", "sledge", "bucket", "parcel"] {
            let wanted = far_shift + far_turn * (near_shift + near_turn * alone.point(body, DVec3::X));
            near!(sim.point(&format!("room/one/{body}"), DVec3::X), wanted, 2e-3);
        }
        assert_eq!(sim.number("room/one/gate.count"), 1.0);
    }
}

#[test]
fn an_override_reaches_a_nested_member_and_moves_a_nested_instance_whole() {
    let room =
        instance("one", "lamp.toml", DVec3::ZERO, "") + &instance("two", "lamp.toml", DVec3::Z, "set.lamp.mass = 7");
    let main = instance("room", "room.toml", DVec3::X, "set = { 'two.position.z' = 4, 'one/lamp.mass' = 3 }");
    let mut sim = Sim::new(&open(&[("lamp.toml", &lamp()), ("room.toml", &room), ("main.toml", &main)]).unwrap());
    near!(sim.wait(1.0).vector("room/two/lamp.position"), dvec3(2.0, 3.0, 4.0), 1e-4);
    near!(sim.number("room/two/cord.tension"), 7.0 * G, 1e-3);
    near!(sim.number("room/one/cord.tension"), 3.0 * G, 1e-3);
}

#[test]
fn a_script_uses_its_own_names_and_hears_only_its_own_triggers() {
    let lua = "function on_trigger(gate, _, visitor, _, entering)
        if entering then set('tally.label', gate.name .. ' ' .. visitor.name .. ' ' .. spawn('crate')) remove(visitor) end
    end";
    let bin = object("trigger", "gate", "shapes = [{ type = 'box', size = [2, 1, 2] }]")
        + &cube("crate", DVec3::Y * -50.0, "enabled = false")
        + &object("control", "tally", "")
        + &object("script", "eater", "file = 'eater.lua'");
    let main = instance("a", "bins/bin.toml", DVec3::ZERO, "")
        + &instance("b", "bins/bin.toml", DVec3::X * 9.0, "")
        + &cube("crate", DVec3::Y * 2.0, "");
    let scene = open(&[("bins/eater.lua", lua), ("bins/bin.toml", &bin), ("main.toml", &main)]).unwrap();
    // The text that needs no other file has the instances unpacked.
    for scene in [&scene, &Scene::parse(&scene.to_toml().unwrap()).unwrap()] {
        let mut sim = Sim::new(scene);
        assert_eq!(sim.wait(1.0).get("a/tally.label").unwrap(), "gate /crate crate_1".into());
        assert_eq!(sim.get("b/tally.label").unwrap(), "".into());
        assert!(sim.get("crate.mass").is_err() && sim.get("a/crate_1.mass").is_ok());
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    for (keys, wanted) in [
        ("scene = 'lamb.toml'", "main.toml:3: cannot make an instance of lamb: there is no such file or built-in"),
        ("scene = '/lamp.toml'", "main.toml:3: an instance's `scene` must be relative"),
        ("scene = '../secret'", "main.toml:3: a `scene` outside this file's folder must end in .toml"),
        ("scene = 'main.toml'", "main.toml:3: the instances go in a circle"),
        ("scene = 'bad.toml'", "bad.toml:3: unknown key `mas`"),
        ("enabled = true", "main.toml:1: an instance needs a `scene`"),
        ("scene = 'lamp.toml'; without = ['lamb']", "main.toml:4: unknown name `lamb`; did you mean `lamp`?"),
        ("scene = 'lamp.toml'; set = { 'lamp.mass' = -1 }", "main.toml:4: cannot set `lamp.mass`: `mass` must be from"),
        ("scene = 'lamp.toml'; set = { 'lamp.name' = 'x' }", "main.toml:4: cannot set `lamp.name`"),
        ("scene = 'lamp.toml'; set = { 'cord.body' = 'x' }", "main.toml:4: in `it/cord`, unknown body `it/x`"),
        ("scene = 'lamp.toml'; position = [1e6, 0, 0]", "main.toml:1: in `it/lamp`, `position` must be from"),
        ("scene = 'lamp.toml'; [[control]]; name = 'it/x'", "main.toml:5: the name \"it/x\" is not free"),
    ] {
        let files = [
            ("lamp.toml", &*lamp()),
            ("bad.toml", &object("body", "b", "mas = 1")),
            ("main.toml", &object("instance", "it", keys)),
        ];
        let error = open(&files).unwrap_err();
        assert!(error.contains(wanted), "{keys}: {error}");
    }
}

#[test]
fn nesting_is_refused_when_it_is_too_deep_or_comes_to_too_much() {
    for (levels, copies, refusal) in [(16, 1, None), (17, 1, Some("16 deep")), (3, 20, None), (8, 20, Some("too much"))]
    {
        let level = |depth: u32| -> String {
            let place = |copy: u32| DVec3::Z * f64::from(copy) * 20_f64.powi((depth - 1).min(3) as i32);
            (0..copies)
                .map(|copy| instance(&format!("i{copy}"), &format!("{}.toml", depth - 1), place(copy), ""))
                .collect()
        };
        let texts: Vec<_> = (0..=levels)
            .map(|depth| (format!("{depth}.toml"), if depth == 0 { lamp() } else { level(depth) }))
            .collect();
        let outcome = open(&Vec::from_iter(texts.iter().map(|(name, text)| (&**name, &**text)))).err();
        assert!(
            outcome.is_some() == refusal.is_some()
                && outcome.iter().zip(refusal).all(|(error, words)| error.contains(words)),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_name_with_a_slash_needs_no_instance() {
    let mut sim = start(&[cube("crates/1", DVec3::ZERO, "")]);
    near!(sim.wait(1.0).number("crates/1.position.y"), -G / 2.0, 1e-6);
}
