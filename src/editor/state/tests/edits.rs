use glam::DVec3;

use super::*;
use crate::editor::edits::join::{LinkKind, SurfacePoint};
use crate::scene::{Entry, JointType, Object};

#[test]
fn any_run_of_edits_is_undone_to_the_original_and_redone() {
    for seed in 0..12 {
        let ((mut editor, mut sim), mut random) = (open(MIXED), Rng::with_seed(seed));
        let original = editor.scene().clone();
        for _ in 0..40 {
            edit_at_random(&mut editor, &mut sim, &mut random);
            sim.step();
        }
        let edited = editor.scene().clone();
        assert!(edited != original && editor.document.is_changed());
        for (action, wanted) in [(Action::Undo, &original), (Action::Redo, &edited)] {
            while editor.can(action) {
                editor.run(action, &mut sim);
                sim.step();
            }
            assert!(
                editor.scene() == wanted && editor.document.is_changed() == (action == Action::Redo),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn every_key_has_an_explanation_and_every_length_a_unit() {
    fn check(entry: &Entry, form: &Form) {
        assert!(entry.explanation().len() > 5, "{}", entry.key);
        match form {
            Form::Table(entries) => entries.iter().for_each(|entry| check(entry, &entry.form)),
            Form::Optional { form, .. } => check(entry, form),
            Form::List(forms, ..) => forms.iter().for_each(|form| check(entry, form)),
            _ if ["position", "anchor", "speed", "spring", "max_force", "mass"].contains(&entry.key) => {
                assert!(!entry.unit(true).is_empty(), "{}", entry.key)
            }
            _ => {}
        }
    }
    let scene = Scene::parse(MIXED).unwrap();
    for subject in
        scene.objects.keys().cloned().map(Subject::Object).chain([Subject::World, Subject::View, Subject::Cues])
    {
        let entry = Entry { key: "", doc: "The whole.", bounds: 0.0..=0.0, form: scene.form(&subject).unwrap() };
        check(&entry, &entry.form);
    }
}

#[test]
fn an_edit_leaves_the_rest_of_a_working_machine_as_it_is() {
    let (mut editor, mut sim) = open("include = ['crane-truck']");
    sim.set("slew.value", 1.0).unwrap();
    sim.run_until(2.0);
    let mut untouched = sim.clone();
    set(&mut editor, &mut sim, "turret.color", "#102030");
    set(&mut editor, &mut sim, "slew.label", "Swing");
    set(&mut editor, &mut sim, "hook.name", "block");
    set(&mut editor, &mut sim, "hoist_rope.name", "line");
    [&mut sim, &mut untouched].into_iter().for_each(|sim| sim.run_until(4.0));
    assert_eq!(sim.hash(), untouched.hash());
    assert_eq!(sim.get("line.via.2.body").unwrap(), "block".into());
    assert_eq!(sim.get("hoist.outputs.0.path").unwrap(), "line.winch.speed".into());
}

#[test]
fn a_rename_follows_into_cues_and_script_text_as_text() {
    let script = "[[script]]\nname = 's'\nowner = 'bob'\nsource = 'show(get(\"bob.mass\") > 0, \"bobby\")'\n[[cue]]\nat = 100\nremove = 'bob'";
    let (mut editor, mut sim) = open(&format!("{MIXED}\n{script}"));
    set(&mut editor, &mut sim, "bob.name", "a\") error(\"x");
    sim.step();
    assert!(sim.shown_lines().any(|line| line == "true bobby"));
    assert_eq!(editor.scene().cues[1].remove.as_deref(), Some("a\") error(\"x"));
}

#[test]
fn a_copied_truck_has_its_own_joints_and_controls_and_deleting_takes_them_again() {
    let (mut editor, mut sim) = open("include = ['crane-truck']");
    let original = editor.scene().clone();
    editor.select("hook", false);
    for action in [Action::SelectMachine, Action::Copy, Action::Paste] {
        editor.run(action, &mut sim);
    }
    let joints = |scene: &Scene| scene.objects.values().filter(|object| matches!(***object, Object::Joint(_))).count();
    assert_eq!(joints(editor.scene()), 2 * joints(&original));
    sim.set("throttle_2.value", 1.0).unwrap();
    sim.run_until(2.0);
    assert!(number(&sim, "chassis_2.position.z") > 1.0 && number(&sim, "chassis.velocity.length") < 0.01);
    editor.selection = editor.selection.iter().filter(|name| editor.scene().body(name).is_some()).cloned().collect();
    editor.run(Action::Delete, &mut sim);
    assert!(*editor.scene() == original);
}

#[test]
fn an_edit_that_would_break_another_object_is_refused_whole() {
    let (mut editor, mut sim) = open(MIXED);
    let change = |scene: &mut Scene| scene.assign(&Subject::Object("top_bed".into()), "kind", &"dynamic".into());
    assert!(edit(&mut editor, &mut sim, change).unwrap_err().to_string().starts_with("top would break"));
    assert!(!editor.document.is_changed() && !editor.can(Action::Undo));
}

#[test]
fn a_kept_pose_starts_where_the_crane_stood_with_its_joints_reading_as_they_did() {
    let (mut editor, mut sim) = open("include = ['crane-truck']");
    for (time, value) in [(0.0, 1.0), (14.0, 0.0), (20.0, 0.0)] {
        sim.run_until(time);
        ["slew", "luff", "telescope", "outriggers"]
            .into_iter()
            .for_each(|name| sim.set(&format!("{name}.value"), value).unwrap());
    }
    let mut untouched = sim.clone();
    editor.run(Action::KeepPose, &mut sim);
    editor.select("hook", false);
    [Action::SelectMachine, Action::Delete, Action::Undo].into_iter().for_each(|action| editor.run(action, &mut sim));
    let mut restarted = Sim::new(editor.scene().written_for(None).as_ref().unwrap());
    restarted.run_until(2.0);
    [&mut sim, &mut untouched].into_iter().for_each(|sim| sim.run_until(22.0));
    for (name, _) in editor
        .scene()
        .objects
        .iter()
        .filter(|(name, object)| matches!(***object, Object::Joint(_)) && !name.starts_with("axle"))
    {
        for (key, tolerance) in [("position.x", 1e-3), ("angles.x", 0.5)] {
            let [kept, running, wanted] =
                [&restarted, &sim, &untouched].map(|sim| number(sim, &format!("{name}.{key}")));
            assert!(
                (kept - wanted).abs().max((running - wanted).abs()) < tolerance,
                "{name}.{key}: {kept}, {running}, not {wanted}"
            );
        }
    }
}

#[test]
fn a_joint_made_in_mid_run_holds_the_same_after_a_reset() {
    let bodies = "[[body]]\nname = 'post'\nkind = 'static'\nshapes = [{ type = 'box', size = [1, 4, 1] }]
        [[body]]\nname = 'plate'\nposition = [5, 9, 0]\nshapes = [{ type = 'box', size = [2, 1, 0.2] }]";
    let (mut editor, mut sim) = open(bodies);
    sim.run_until(1.0);
    let on = |body: &str, point: DVec3| SurfacePoint { body: Some(body.into()), point, normal: DVec3::Z };
    let points = [on("plate", DVec3::new(0.5, 0.0, 0.1)), on("post", DVec3::new(0.0, 1.0, 0.5))];
    editor.apply([Command::ChooseLink(LinkKind::Joint(JointType::Fixed))], &mut sim);
    editor.apply(points.map(Command::PickJoinPoint), &mut sim);
    for mut sim in [sim, Sim::new(editor.scene())] {
        sim.run_until(2.0);
        let position = DVec3::from(sim.get("plate.position").unwrap().numbers().unwrap());
        assert!(position.distance(DVec3::new(-0.5, 1.0, 0.6)) < 1e-5, "{position}");
    }
}

#[test]
fn the_mouse_lifts_a_gram_and_a_truck_alike_and_throws() {
    let feather = "include = ['crane-truck']\n[[body]]\nname = 'feather'\nmass = 0.001\nposition = [9, 1, 0]\nshapes = [{ type = 'sphere', radius = 0.1 }]";
    for name in ["feather", "chassis"] {
        let (_, mut sim) = open(feather);
        let id = sim.find_body(name).unwrap();
        let start = sim.world().body(id).center() + DVec3::Y * 0.1;
        sim.grab(id, start);
        for step in 1..=120 {
            sim.pull_toward(start + DVec3::Y * 4.0 * f64::from(step) / 60.0);
            sim.step();
        }
        assert!(sim.held_point(1.0).unwrap().distance(start + DVec3::Y * 8.0) < 0.5, "{name}");
        sim.let_go();
        sim.step();
        assert!((number(&sim, &format!("{name}.velocity.y")) - 4.0).abs() < 0.7, "{name}");
    }
}
