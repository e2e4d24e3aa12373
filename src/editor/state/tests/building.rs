use glam::{DQuat, DVec3, dvec3};

use super::*;
use crate::editor::edits::join::{LinkKind, SurfacePoint};
use crate::editor::edits::key_binding::Binding;
use crate::editor::edits::mechanism::Mechanism;
use crate::editor::edits::properties::set_property;
use crate::scene::JointType;

const GROUND: &str = "[[body]]\nname = 'ground'\nkind = 'static'\nposition = [0, -0.5, 0]\nshapes = [{ type = 'box', size = [400, 1, 400] }]\n";

fn add(editor: &mut Editor, sim: &mut Sim, label: &str, point: DVec3) -> String {
    let prefab = GROUPS.iter().flat_map(|(_, prefabs)| *prefabs).find(|prefab| prefab.label == label).unwrap();
    editor.apply(
        [Command::ChoosePrefab(*prefab), Command::PlacePrefab { point, normal: DVec3::Y, visible_size: 0.0 }],
        sim,
    );
    editor.selection.active().unwrap().to_owned()
}

/// Each end is a body, a point on it and the normal there.
fn link(editor: &mut Editor, sim: &mut Sim, kind: LinkKind, ends: [(&str, DVec3, DVec3); 2]) {
    let picks = ends
        .map(|(body, point, normal)| Command::PickJoinPoint(SurfacePoint { body: Some(body.into()), point, normal }));
    editor.apply([Command::ChooseLink(kind)].into_iter().chain(picks), sim);
    assert!(editor.tools.join_points().is_empty() && editor.selection.len() == 1);
}

fn vector(sim: &Sim, path: &str) -> DVec3 {
    sim.get(path).unwrap().numbers().unwrap().into()
}

fn select(editor: &mut Editor, names: &[&str]) {
    editor.selection = names.iter().map(|name| name.to_string()).collect();
}

/// A car whose wheels are joined on the `side` of its chassis, and mirrored to the other.
fn car(heading: f64, side: f64, mass: f64) -> (Editor, Sim) {
    let (mut editor, mut sim) = open(GROUND);
    add(&mut editor, &mut sim, "Chassis", DVec3::ZERO);
    set(&mut editor, &mut sim, "chassis.rotation", [0.0, heading, 0.0]);
    set(&mut editor, &mut sim, "chassis.mass", mass);
    for (kind, z) in [(Mechanism::SteeredWheel, 0.9), (Mechanism::DrivenWheel, -0.9)] {
        let wheel = add(&mut editor, &mut sim, "Wheel", DVec3::X * 5.0);
        let ends =
            [(&*wheel, dvec3(0.1, 0.125, 0.0), DVec3::Y), ("chassis", dvec3(0.6 * side, 0.0, z), DVec3::X * side)];
        link(&mut editor, &mut sim, LinkKind::Mechanism(kind), ends);
        editor.run(Action::Mirror, &mut sim);
    }
    (editor, sim)
}

#[test]
fn a_car_from_the_presets_stands_level_drives_straight_and_steers_left() {
    for (heading, side, mass) in [(0.0, 1.0, 1500.0), (70.0, -1.0, 200.0), (180.0, 1.0, 20_000.0)] {
        let (editor, _) = car(heading, side, mass);
        assert_eq!([editor.scene().joints().count(), editor.scene().controls().count()], [4, 2]);
        let (mut sim, turn) = (Sim::new(editor.scene()), DQuat::from_rotation_y(f64::to_radians(heading)));
        sim.run_until(2.0);
        assert!(
            vector(&sim, "chassis.position").distance(DVec3::Y * 0.45) < 0.02,
            "{}",
            vector(&sim, "chassis.position")
        );
        sim.set("drive.value", 1.0).unwrap();
        sim.run_until(7.0);
        let velocity = turn.conjugate() * vector(&sim, "chassis.velocity");
        assert!(velocity.distance(DVec3::Z * 3.0) < 0.1, "{velocity}");
        sim.set("steer.value", 0.5).unwrap();
        sim.run_until(10.0);
        // A bicycle's rate of turn: v·tan δ over the wheelbase.
        let rate = (3.0 * 17.5_f64.to_radians().tan() / 1.8).to_degrees();
        assert!(
            (number(&sim, "chassis.angular_velocity.y") / rate - 1.0).abs() < 0.2,
            "{}",
            number(&sim, "chassis.angular_velocity.y")
        );
    }
}

#[test]
fn a_moved_or_copied_wheel_takes_its_axle_along() {
    let (mut editor, mut sim) = car(0.0, 1.0, 1500.0);
    edit(&mut editor, &mut sim, |scene| {
        set_property(scene, &Subject::Object("wheel_3".into()), "position.z", &(-1.1).into(), false)
    })
    .unwrap();
    select(&mut editor, &["wheel_3"]);
    editor.apply([Command::MakeArray(1, DVec3::Z)], &mut sim);
    let anchors = ["driven_wheel", "driven_wheel_3"].map(|name| editor.scene().joint(name).unwrap().anchor);
    assert_eq!(anchors, [dvec3(0.6, 0.0, -1.1), dvec3(0.6, 0.0, -0.1)]);
    assert_eq!(editor.scene().controls().map(|control| control.outputs.len()).collect::<Vec<_>>(), [2, 3]);
}

#[test]
fn join_turns_any_two_faces_to_meet() {
    let mut random = Rng::with_seed(1);
    for _ in 0..40 {
        let (mut editor, mut sim) = open("format = 1");
        for (label, name, x) in [("Box", "box", 0.0), ("Cylinder", "cylinder", 4.0)] {
            add(&mut editor, &mut sim, label, DVec3::X * x);
            set(&mut editor, &mut sim, &format!("{name}.rotation"), [(); 3].map(|()| 45.0 * f64::from(random.u8(..8))));
        }
        let ends = [("cylinder", DVec3::Y * 0.3, DVec3::Y), ("box", DVec3::X * 0.5, DVec3::X)];
        link(&mut editor, &mut sim, LinkKind::Joint(JointType::Hinge), ends);
        let [base, part] = ["box", "cylinder"].map(|name| editor.scene().start_pose(Some(name)));
        let part = base.local_pose(&part);
        assert!(
            part.position.distance(DVec3::X * 0.8) < 1e-5 && (part.rotation * DVec3::Y).x.abs() > 1.0 - 1e-9,
            "{part:?}"
        );
    }
}

#[test]
fn a_mirrored_part_moves_as_the_mirror_image_of_its_original() {
    let text = "[[body]]\nname = 'post'\nkind = 'static'\nshapes = [{ type = 'box', size = [1, 4, 1] }]
        [[body]]\nname = 'arm'\nposition = [2, 1, 0.3]\nrotation = [20, 70, 40]\nangular_velocity = [10, 20, 30]
        shapes = [{ type = 'hull', points = [[0, 0, 0], [0.5, 0, 0], [0, 0.3, 0], [0.1, 0, 0.2]], rotation = [10, 50, 0], position = [0.1, 0.2, 0] }]
        [[body]]\nname = 'bob'\nposition = [3, 1, 0.5]\nmass = 2\ninertia = [1, 1.5, 2]\ninertia_rotation = [30, 0, 10]\ncenter_of_mass = [0.1, 0, 0.2]
        [[joint]]\nname = 'shoulder'\ntype = 'hinge'\nbody = 'post'\nconnected_body = 'arm'\nanchor = [1.5, 1, 0]\naxis = [1, 0.5, 2]
        angular_x = { motion = 'limited', limit = { low = -20, high = 5 } }
        [[joint]]\nname = 'wrist'\ntype = 'ball'\nbody = 'arm'\nconnected_body = 'bob'\nanchor = [0.3, 0, 0.1]";
    let (mut editor, mut sim) = open(text);
    select(&mut editor, &["arm"]);
    editor.run(Action::Mirror, &mut sim);
    sim.run_until(0.7);
    for name in ["arm", "bob"] {
        let [own, image] = ["", "_2"].map(|suffix| vector(&sim, &format!("{name}{suffix}.position")));
        assert!(own.distance(image * dvec3(-1.0, 1.0, 1.0)) < 1e-3 && own.y < 1.0, "{own} {image}");
    }
}

#[test]
fn merged_bodies_swing_as_they_did_when_they_were_fixed_together() {
    let text = "[[body]]\nname = 'a'\nposition = [1, 0, 0]\nrotation = [0, 30, 0]\nmass = 3\nshapes = [{ type = 'box', size = [1, 0.2, 0.3] }]
        [[body]]\nname = 'b'\nposition = [2, 0, 0.5]\nrotation = [40, 0, 10]\ndensity = 200\nfriction = 0.1\nshapes = [{ type = 'capsule', radius = 0.2, length = 1 }]
        [[joint]]\nname = 'weld'\ntype = 'fixed'\nbody = 'a'\nconnected_body = 'b'
        [[joint]]\nname = 'pin'\ntype = 'hinge'\nbody = 'a'\nanchor = [-0.5, 0, 0]\naxis = [0, 0.3, 1]";
    let (mut editor, mut sim) = open(text);
    let mut welded = sim.clone();
    select(&mut editor, &["a", "b"]);
    editor.run(Action::Merge, &mut sim);
    assert_eq!(Vec::from_iter(editor.scene().objects.keys()), ["b", "pin"]);
    assert_eq!(number(&sim, "b.shapes.1.friction"), 0.6);
    [&mut sim, &mut welded].into_iter().for_each(|sim| sim.run_until(1.0));
    assert!((number(&sim, "b.mass") - 3.0 - number(&welded, "b.mass")).abs() < 1e-6);
    assert!(vector(&sim, "b.position").distance(vector(&welded, "b.position")) < 1e-3);
}

#[test]
fn objects_line_up_with_the_last_and_an_edit_that_keeps_a_pose_says_so() {
    let (mut editor, mut sim) = open(GROUND);
    add(&mut editor, &mut sim, "Box", dvec3(0.0, 1.0, 2.0));
    add(&mut editor, &mut sim, "Beam", dvec3(5.0, 0.0, -1.0));
    sim.run_until(2.0);
    select(&mut editor, &["box", "beam"]);
    editor.run(Action::Align(2), &mut sim);
    assert_eq!(editor.scene().body("box").unwrap().position, dvec3(0.0, 0.5, -1.0));
    assert_eq!(editor.take_notice().unwrap().text, "One body now starts from the present pose");
}

#[test]
fn one_pair_of_keys_turns_opposite_axes_the_same_way_at_the_travels_speed_alone() {
    let side = |name: &str, x: f64| {
        format!(
            "[[body]]\nname = '{name}'\nposition = [{x}, 0, 0]\nmass = 1\ninertia = [1, 1, 1]
            [[joint]]\nname = '{name}_axle'\ntype = 'hinge'\nconnected_body = '{name}'\nanchor = [{x}, 0, 0]\naxis = [{x}, 0, 0]\nstart_angles = [{}, 0, 0]\n",
            10.0 + 5.0 * x
        )
    };
    for (binding, speed) in [(Binding::Speed, 180.0), (Binding::Position, 300.0)] {
        let (mut editor, mut sim) = open(&(side("left", 1.0) + &side("right", -1.0)));
        select(&mut editor, &["left_axle", "right_axle"]);
        editor.apply(
            [Command::BindKeys { name: "right_axle".into(), keys: "angular_x.drive".into(), binding }],
            &mut sim,
        );
        if binding == Binding::Position {
            set(&mut editor, &mut sim, "left_axle_keys.travel.speed", speed);
        }
        sim.run_until(0.5);
        assert!((number(&sim, "right_axle.angles.x") - 5.0).abs() < 1e-3);
        sim.set("left_axle_keys.value", 1.0).unwrap();
        sim.run_until(2.0);
        let turned = [number(&sim, "left_axle.angles.x"), -number(&sim, "right_axle.angles.x")];
        sim.run_until(3.0);
        let later = [number(&sim, "left_axle.angles.x"), -number(&sim, "right_axle.angles.x")];
        assert!((0..2).all(|side| (later[side] - turned[side] - speed).abs() < 1.0), "{turned:?} {later:?}");
    }
}

#[test]
fn a_thick_rope_is_routed_by_clicks_pulled_anywhere_and_kept_as_it_lies() {
    let solid = |name: &str, position: DVec3, shape: &str, keys: &str| {
        format!("[[body]]\nname = '{name}'\nposition = {position}\nshapes = [{{ {shape} }}]\n{keys}\n")
    };
    let (wheel, cube) = (
        "type = 'cylinder', radius = 0.4, length = 0.5, rotation = [90, 0, 0]",
        "type = 'box', size = [0.4, 0.4, 0.4]",
    );
    let parts = [
        solid("drum", dvec3(-1.0, 3.0, 0.0), wheel, "kind = 'static'"),
        solid("beam", dvec3(1.0, 3.2, 0.0), cube, "kind = 'static'"),
        solid("a", dvec3(-1.41, 1.0, 0.0), cube, ""),
        solid("b", dvec3(1.21, 1.0, 0.0), cube, ""),
    ];
    let (mut editor, mut sim) = open(&(GROUND.to_owned() + &parts.concat()));
    let top = |body: &'static str| (body, DVec3::Y * 0.2, DVec3::Y);
    let clicks = [top("a"), ("drum", dvec3(-0.1, 0.2, 0.25), DVec3::Z), top("beam"), top("b")];
    let picks = clicks
        .map(|(body, point, normal)| Command::PickJoinPoint(SurfacePoint { body: Some(body.into()), point, normal }));
    editor.apply(
        [Command::ChooseLink(LinkKind::ThickRope)].into_iter().chain(picks).chain([Command::FinishRope]),
        &mut sim,
    );
    let length = 1.8 + 2.2 + 2.2 + std::f64::consts::FRAC_PI_2 * (0.41 + 0.01);
    assert!((sim.number_at("rope.length").unwrap() - length).abs() < 0.01, "{:?}", editor.scene().object("rope"));
    sim.run_until(1.0);
    assert!(vector(&sim, "a.position").distance(dvec3(-1.41, 1.0, 0.0)) < 0.01);

    let point = dvec3(0.0, 3.41, 0.0);
    editor.apply(
        [Command::GrabRope { rope: "rope".into(), point }, Command::PullToward(point - DVec3::Y * 0.5)],
        &mut sim,
    );
    sim.run_until(4.0);
    assert!(vector(&sim, "a.position").y > 1.05 && vector(&sim, "b.position").y > 1.05);
    editor.apply([Command::Release], &mut sim);
    sim.run_until(8.0);
    editor.run(Action::KeepPose, &mut sim);
    let mut again = Sim::new(editor.scene());
    again.run_until(1.0);
    assert!((vector(&again, "a.position").y - vector(&sim, "a.position").y).abs() < 0.01);

    (0..2).for_each(|_| editor.run(Action::Undo, &mut sim));
    assert!(!editor.scene().has("rope"));
}
