//! Animations, as the `gltf` crate reads them.

use ::gltf::animation::util::ReadOutputs;

use super::*;
use crate::exchange::Recording;
use crate::sim::History;

/// A node's translations, or its scales.
fn keys_of(file: &[u8], node: &str, wants_scales: bool) -> Vec<DVec3> {
    let model = ::gltf::Gltf::from_slice(file).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&::gltf::Glb::from_slice(file).unwrap().json).unwrap();
    let channels = model
        .animations()
        .flat_map(|own| own.channels())
        .filter(|own| json["nodes"][own.target().node().index()]["name"] == node);
    let mut outputs =
        channels.filter_map(|own| match (own.reader(|_| model.blob.as_deref()).read_outputs()?, wants_scales) {
            (ReadOutputs::Translations(keys), false) | (ReadOutputs::Scales(keys), true) => Some(keys),
            _ => None,
        });
    outputs.next().unwrap().map(|key| glam::Vec3::from(key).as_dvec3()).collect()
}

#[test]
fn bodies_ropes_and_soft_bodies_move_as_they_did_and_what_is_removed_vanishes() {
    let scene = Scene::parse(
        r#"
        body = [
            { name = "ball", velocity = [3, 0, 0], shapes = [{ type = "sphere", radius = 0.1 }] },
            { name = "bob", position = [9, 0, 0], shapes = [{ type = "sphere", radius = 0.1 }] },
        ]
        soft_body = [{ name = "jelly", position = [-9, 0, 0], shape = { type = "box", size = [1, 1, 1] } }]
        rope = [{ name = "line", body = "bob", connected_anchor = [10, 0, 0] }]
        cue = [{ at = 0.5, remove = "bob" }]
    "#,
    )
    .unwrap();
    let (mut sim, mut recording) = (Sim::new(&scene), Recording::default());
    for _ in 0..=60 {
        recording.add_frame(&sim).unwrap();
        sim.step();
    }
    let file = recording.into_file(Target::Glb).unwrap().result;
    assert_at(keys_of(&file, "ball", false)[60], [3.0, -G / 2.0, 0.0], 1e-5);
    let fall = keys_of(&file, "jelly bone 0", false);
    assert_at(fall[60] - fall[0], [0.0, -G / 2.0, 0.0], 0.05);
    let scales = keys_of(&file, "bob", true);
    assert_eq!([scales[20], scales[40]], [DVec3::ONE, DVec3::ZERO]);
    assert_near(keys_of(&file, "line piece 8", false)[20].distance(DVec3::X * 10.0), 1.0 / 16.0, 1e-4);
}

#[test]
fn a_replay_of_the_timeline_has_its_inputs() {
    let mut sim = Sim::new(&Scene::built_in("crane-truck").unwrap());
    let mut history = History::new(&mut sim, History::USUAL_BUDGET);
    for step in 0..90 {
        if step % 25 == 0 {
            sim.set("throttle.value", f64::from(step % 50) / 25.0).unwrap();
        }
        history.take_inputs(&mut sim);
        sim.step();
        history.note_step(&sim, &[]);
    }
    for first in [0, 25, 40] {
        let mut replay = history.replay_from(&history.restore(first));
        while replay.step() {}
        assert_eq!((replay.sim().step_count(), replay.sim().hash()), (90, sim.hash()));
    }
}
