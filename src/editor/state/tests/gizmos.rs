use glam::DVec3;

use super::*;
use crate::editor::gizmos::builder::build_gizmo;
use crate::editor::gizmos::drag::HandleDrag;
use crate::editor::gizmos::handle::Gizmo;
use crate::editor::tools::picking::marked_objects;
use crate::geometry::Ray;
use crate::render::Viewpoint;

pub fn projection() -> Projection {
    let viewpoint = Viewpoint::new(DVec3::new(4.0, 5.0, 12.0), DVec3::ZERO);
    Projection {
        viewpoint,
        rect: egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(800.0, 600.0)),
        interpolation: 1.0,
    }
}

pub fn handle_at(gizmo: &Gizmo, tooltip: &str) -> DVec3 {
    gizmo.handles.iter().find(|handle| handle.tooltip == tooltip).unwrap_or_else(|| panic!("no handle {tooltip}")).at
}

/// Drags the selection's handle that has this tooltip to the point that `to` makes of its position.
fn drag(editor: &mut Editor, sim: &mut Sim, tooltip: &str, to: impl Fn(DVec3) -> DVec3) {
    let handle = build_gizmo(editor.view(sim), &projection())
        .handles
        .into_iter()
        .find(|handle| handle.tooltip == tooltip)
        .unwrap();
    let (eye, at) = (projection().viewpoint.eye, handle.at);
    let ray = |at: DVec3| Ray { origin: eye, direction: (at - eye).normalize() };
    editor.document.end_gesture();
    let mut drag = HandleDrag::new(handle, &ray(at), 0.1, editor.view(sim)).unwrap();
    for point in [at.midpoint(to(at)), to(at)] {
        editor.apply([Command::DragHandle(Box::new(drag.follow(&ray(point), true).unwrap()))], sim);
    }
    assert!(editor.notice.is_none());
}

/// A bob whose centre is `distance` along the joint's axis `toward`, on a joint in a frame that is turned every way.
fn rig(random: &mut Rng, keys: &str, toward: usize, distance: f64) -> (Editor, Sim, glam::DQuat) {
    let mut vector = || DVec3::from([(); 3].map(|()| random.f64() - 0.5));
    let (turned, own, axis, secondary) = (vector() * 360.0, vector() * 360.0, vector().normalize(), vector());
    let z = axis.cross(secondary).normalize();
    let frame = crate::scene::rotation_of(turned.to_array())
        * glam::DQuat::from_mat3(&glam::DMat3::from_cols(axis, z.cross(axis), z));
    let (mut editor, sim) = open(&format!(
        "world = {{ gravity = [0, 0, 0], sleep = false }}
        [[body]]\nname = 'post'\nkind = 'static'\nrotation = {turned}
        [[body]]\nname = 'bob'\nposition = {}\nrotation = {own}\nlinear_damping = 4\nangular_damping = 4\nshapes = [{{ type = 'sphere', radius = 0.2 }}]
        [[joint]]\nname = 'j'\nbody = 'post'\nconnected_body = 'bob'\naxis = {axis}\nsecondary_axis = {secondary}\n{}",
        frame * DVec3::AXES[toward] * distance,
        keys.replace(';', "\n"),
    ));
    editor.select("j", false);
    (editor, sim, frame)
}

/// Where the bob comes to rest when gravity is `pull`.
fn rest(sim: &mut Sim, pull: DVec3) -> DVec3 {
    sim.set("world.gravity", (pull * 30.0).to_array()).unwrap();
    sim.run_until(sim.time() + 6.0);
    DVec3::from(sim.get("bob.position").unwrap().numbers().unwrap())
}

#[test]
fn a_body_comes_to_rest_where_its_range_is_drawn_to_end() {
    for seed in 0..12 {
        let (mut random, axis) = (Rng::with_seed(seed), seed as usize % 3);
        let key = ["x", "y", "z"][axis];
        let (editor, mut sim, frame) = rig(
            &mut random,
            &format!("type = 'fixed'; {key} = {{ motion = 'limited', limit = {{ low = -0.4, high = 1.1 }} }}"),
            0,
            0.0,
        );
        for (end, sign) in [("low", -1.0), ("high", 1.0)] {
            let position = rest(&mut sim, frame * DVec3::AXES[axis] * sign);
            assert!(
                position
                    .distance(handle_at(&build_gizmo(editor.view(&sim), &projection()), &format!("{key} limit {end}")))
                    < 1e-4,
                "seed {seed}"
            );
        }
        let keys =
            format!("type = 'fixed'; angular_{key} = {{ motion = 'limited', limit = {{ low = -20, high = 65 }} }}");
        let (editor, mut sim, frame) = rig(&mut random, &keys, (axis + 1) % 3, 1.0);
        for (end, sign) in [("low", -1.0), ("high", 1.0)] {
            let position = rest(&mut sim, frame * DVec3::AXES[(axis + 2) % 3] * sign);
            let drawn =
                handle_at(&build_gizmo(editor.view(&sim), &projection()), &format!("angular {key} limit {end}"));
            assert!(position.distance(drawn.normalize()) < 1e-4, "seed {seed}");
        }
    }
}

#[test]
fn a_body_comes_to_rest_on_the_rim_of_its_cone_or_disc() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let (sine, cosine) = (std::f64::consts::TAU * random.f64()).sin_cos();
        let disc = "type = 'fixed'; y.motion = 'limited'; z.motion = 'limited'; linear_limit.distance = 1";
        for (keys, distance) in [("type = 'character'; swing_limit = { y = 55, z = 25 }", 1.0), (disc, 0.0)] {
            let (editor, mut sim, frame) = rig(&mut random, keys, 0, distance);
            let position = rest(&mut sim, frame * DVec3::new(0.0, sine, cosine));
            let lines = build_gizmo(editor.view(&sim), &projection()).lines;
            let rim = &lines.iter().max_by_key(|(points, ..)| points.len()).unwrap().0;
            let off = |ends: &[DVec3; 2]| {
                let [a, b] = ends.map(DVec3::normalize);
                position.distance(a.lerp(b, ((position - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
            };
            assert!(rim.array_windows().map(off).any(|distance| distance < 2e-3), "seed {seed}: {keys}");
        }
    }
}

#[test]
fn a_dragged_limit_stops_the_body_where_it_was_dropped() {
    let (mut editor, mut sim, frame) = rig(
        &mut Rng::with_seed(5),
        "type = 'hinge'; angular_x = { motion = 'limited', limit = { low = -20, high = 30 } }",
        1,
        1.0,
    );
    let turn = |degrees: f64| glam::DQuat::from_axis_angle(frame * DVec3::X, degrees.to_radians());
    drag(&mut editor, &mut sim, "angular x limit high", |at| turn(41.0) * at);
    assert!(rest(&mut sim, frame * DVec3::Z).distance(turn(70.0) * frame * DVec3::Y) < 1e-4);
}

#[test]
fn belts_triggers_and_ropes_have_handles() {
    let (mut editor, mut sim) = open(
        "[[body]]\nname = 'bed'\nkind = 'static'\nshapes = [{ type = 'box', size = [4, 1, 1] }]
        [[conveyor]]\nname = 'belt'\nbody = 'bed'\nspeed = 1
        [[trigger]]\nname = 'gate'\nshapes = [{ type = 'box', size = [2, 2, 2] }]
        [[rope]]\nname = 'line'\nbody = 'bed'\nvia = [{ anchor = [0, 2, 0] }]",
    );
    editor.choose_tool(Tool::Move);
    for (name, tooltip, path, wanted) in
        [("belt", "Speed", "speed", 1.5), ("line", "Move via 0 anchor along X", "via.0.anchor.x", 0.5)]
    {
        editor.select(name, false);
        drag(&mut editor, &mut sim, tooltip, |at| at + DVec3::X * 0.5);
        assert_eq!(number(&sim, &format!("{name}.{path}")), wanted);
    }
    editor.select("gate", false);
    editor.choose_tool(Tool::Resize);
    drag(&mut editor, &mut sim, "Resize along its own X", |at| at + DVec3::X * 0.5);
    assert_eq!(sim.get("gate.shapes.0.size").unwrap(), [3.0, 2.0, 2.0].into());
}

#[test]
fn a_dragged_centre_of_mass_loads_the_weld_from_where_it_was_dropped() {
    let (mut editor, mut sim) = open(
        "[[body]]\nname = 'beam'\nrotation = [0, 180, 0]\nmass = 10\ncenter_of_mass = [0, 0, 0]\nshapes = [{ type = 'box', size = [4, 1, 1] }]
        [[joint]]\nname = 'weld'\ntype = 'fixed'\nconnected_body = 'beam'",
    );
    editor.select("beam", false);
    drag(&mut editor, &mut sim, "Move center of mass along X", |at| at + DVec3::X * 0.5);
    sim.run_until(0.5);
    assert!((number(&sim, "weld.torque.z") - 10.0 * 9.81 * 0.5).abs() < 1e-3);
}

#[test]
fn the_white_dot_halves_or_doubles_a_body_of_any_size_in_a_hundred_points() {
    for (size, points, wanted) in [(1.0, -33.0, 0.8), (1.0, 100.0, 2.0), (0.04, -100.0, 0.02), (20.0, -100.0, 10.0)] {
        let (mut editor, mut sim) =
            open(&format!("[[body]]\nname = 'box'\nshapes = [{{ type = 'box', size = [{size}, {size}, {size}] }}]"));
        editor.select("box", false);
        editor.choose_tool(Tool::Resize);
        let right = DVec3::Y.cross(projection().viewpoint.eye).normalize();
        drag(&mut editor, &mut sim, "Resize all ways", |at| at + right * projection().world_length(at, points));
        assert_eq!(sim.get("box.shapes.0.size").unwrap(), [wanted; 3].into());
    }
}

#[test]
fn among_very_many_joints_only_those_of_the_inspected_body_are_marked() {
    let link = |index: usize| {
        let body = format!(
            "[[body]]\nname = 'b{index}'\nposition = [{index}, 0, 0]\nshapes = [{{ type = 'sphere', radius = 0.1 }}]\n"
        );
        let parent = index.checked_sub(1).map_or(String::new(), |parent| format!("body = 'b{parent}'\n"));
        format!("{body}[[joint]]\nname = 'j{index}'\ntype = 'ball'\nconnected_body = 'b{index}'\n{parent}")
    };
    for (count, wanted) in [(4, &["j0", "j1", "j2", "j3"][..]), (301, &["j1", "j2"])] {
        let (mut editor, sim) = open(&(0..count).map(link).collect::<String>());
        assert!(marked_objects(Tool::Grab, &editor.selection, &sim).is_empty());
        editor.select("b1", false);
        assert_eq!(marked_objects(Tool::Grab, &editor.selection, &sim), wanted);
    }
}
