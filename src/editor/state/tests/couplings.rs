//! The Join tool's couplings, judged by how the parts then move in the world.

use glam::DVec3;

use super::*;
use crate::editor::edits::couple::CouplingPreset;

/// Three wheels that turn about Z, and a bar above the first that slides along X. Each joint is written one of four ways.
fn bench(random: &mut Rng) -> String {
    let part = |name: &str, kind: &str, place: DVec3, axis: DVec3, shape: &str, random: &mut Rng| {
        let (axis, is_connected) = (if random.bool() { axis } else { -axis }, random.bool());
        let end = if is_connected {
            format!("connected_body = '{name}'\nanchor = {place}")
        } else {
            format!("body = '{name}'")
        };
        format!(
            "[[body]]\nname = '{name}'\nposition = {place}\ncollision.group = 'all'\nshapes = [{{ {shape} }}]
            [[joint]]\nname = '{name}_joint'\ntype = '{kind}'\naxis = {axis}\n{end}\n"
        )
    };
    let wheels = [("a", 0.0, 0.2, 10), ("b", 0.8, 0.6, 30), ("c", 2.0, 0.3, 15)].map(|(name, x, radius, teeth)| {
        let shape =
            format!("type = 'cylinder', radius = {radius}, length = 0.1, teeth = {teeth}, rotation = [90, 0, 0]");
        part(name, "hinge", DVec3::X * x, DVec3::Z, &shape, random)
    });
    wheels.concat() + &part("bar", "slider", DVec3::Y * 0.25, DVec3::X, "type = 'box', size = [1, 0.1, 0.1]", random)
}

fn couple(editor: &mut Editor, sim: &mut Sim, preset: CouplingPreset, parts: &[&str]) {
    let picks = parts.iter().map(|&name| Command::PickJoint(vec![name.into()]));
    editor
        .apply([Command::ChooseCoupling(preset)].into_iter().chain(picks).chain([Command::FinishCoupling(true)]), sim);
}

#[test]
fn each_preset_moves_its_parts_as_the_real_mechanism_does_however_the_joints_are_written() {
    // The factors on the spins of a, b and c (rad/s) and on the bar's speed, whose sum the real mechanism keeps at zero.
    let laws: [(_, &[&str], _); 6] = [
        (CouplingPreset::Gears, &["a", "b_joint"], [0.2, 0.6, 0.0, 0.0]),
        (CouplingPreset::Belt, &["c", "a"], [0.2, 0.0, -0.3, 0.0]),
        (CouplingPreset::Rack, &["a", "bar"], [0.2, 0.0, 0.0, 1.0]),
        (CouplingPreset::Differential, &["a", "b", "c"], [2.0, -1.0, -1.0, 0.0]),
        (CouplingPreset::Planetary, &["a", "b", "c"], [10.0, 30.0, -40.0, 0.0]),
        (CouplingPreset::Clutch, &["a", "c"], [1.0, 0.0, -1.0, 0.0]),
    ];
    for (seed, (preset, parts, law)) in (0..48).zip(laws.into_iter().cycle()) {
        let (mut editor, mut sim) = open(&bench(&mut Rng::with_seed(seed)));
        couple(&mut editor, &mut sim, preset, parts);
        assert_eq!(editor.selection, [preset.word()]);
        sim.set("a.torque.z", 5.0).unwrap();
        sim.run_until(0.5);
        let [a, b, c] = ["a", "b", "c"].map(|name| number(&sim, &format!("{name}.angular_velocity.z")).to_radians());
        let sum = glam::DVec4::new(a, b, c, number(&sim, "bar.velocity.x")).dot(law.into());
        assert!(a > 0.1 && sum.abs() < 1e-5 * a, "seed {seed}: {preset:?} is off by {sum}");
    }
}

#[test]
fn a_right_hand_screw_advances_by_its_lead_along_its_turn() {
    let bolt =
        "[[body]]\nname = 'bolt'\ngravity_scale = 0\ntorque = [5, 0, 0]\nshapes = [{ type = 'sphere', radius = 0.3 }]
        [[joint]]\nname = 'bore'\ntype = 'hinge'\nconnected_body = 'bolt'\nx.motion = 'free'";
    let (mut editor, mut sim) = open(bolt);
    couple(&mut editor, &mut sim, CouplingPreset::Screw, &["bolt", "bolt"]);
    sim.run_until(1.0);
    let lead = number(&sim, "bolt.velocity.x") / number(&sim, "bolt.angular_velocity.x") * 360.0;
    assert!((lead - 0.01).abs() < 1e-6, "{lead}");
}

#[test]
fn a_part_that_cannot_fill_its_role_is_turned_down_with_the_reason() {
    for parts in [["a", "bar"], ["a", "a"]] {
        let (mut editor, mut sim) = open(&bench(&mut Rng::with_seed(0)));
        couple(&mut editor, &mut sim, CouplingPreset::Gears, &parts);
        assert!(editor.notice.is_some() && !editor.document.is_changed());
        assert!(editor.prompt().unwrap().contains("second gear"));
    }
}

#[test]
fn a_coupling_follows_a_rename_and_a_copy_and_goes_with_its_joint() {
    let (mut editor, mut sim) = open(&bench(&mut Rng::with_seed(1)));
    couple(&mut editor, &mut sim, CouplingPreset::Gears, &["a", "b"]);
    set(&mut editor, &mut sim, "b_joint.name", "axle");
    assert_eq!(sim.get("gears.terms.1.joint").unwrap(), "axle".into());

    editor.selection = ["a", "b"].map(String::from).into_iter().collect();
    editor.run(Action::Duplicate, &mut sim);
    assert_eq!(sim.get("gears_2.terms.1.joint").unwrap(), "axle_2".into());

    for name in ["axle", "a"] {
        editor.select(name, false);
        editor.run(Action::Delete, &mut sim);
        assert!(!editor.scene().has("gears") && sim.get("gears.force").is_err() && editor.scene().has("gears_2"));
        editor.run(Action::Undo, &mut sim);
    }
    sim.set("a.torque.z", 5.0).unwrap();
    sim.run_until(0.5);
    assert!((number(&sim, "a.angular_velocity.z") / number(&sim, "b.angular_velocity.z") + 3.0).abs() < 1e-5);
}

#[test]
fn a_kept_pose_leaves_the_gearbox_in_mesh() {
    let (mut editor, mut sim) = open("include = ['gearbox']");
    sim.run_until(3.0);
    editor.run(Action::KeepPose, &mut sim);
    let mut restarted = Sim::new(editor.scene());
    restarted.run_until(1.0);
    sim.run_until(4.0);
    assert!((number(&restarted, "rail.position.x") - number(&sim, "rail.position.x")).abs() < 1e-3);
}
