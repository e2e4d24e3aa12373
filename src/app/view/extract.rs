//! Turns a running scene into a draw list.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::overlays::{Overlay, Overlays, load_severity};
use super::soft_mesh::SoftMesh;
use super::{rope_mesh, strain, wind};
use crate::editor::{meters, object_frame};
use crate::geometry::{Pose, Shape, drape};
use crate::physics::BodyId;
use crate::render::{BeltPattern, DrawList, Material, ModelStyle, Surface};
use crate::scene::{Body, BodyKind, Finish, Object};
use crate::sim::{BodyVisual, Sim, Trajectory, VisualShape, name_number, usual_color};

const MISSING: [u8; 3] = [236, 64, 200];
const ASLEEP: [u8; 3] = [84, 124, 200];
const SELECTED: [u8; 3] = [255, 255, 255];
const LATCHABLE: [u8; 3] = [90, 255, 140];
const TRIGGER: [u8; 3] = [40, 200, 235];
const PARABOLA: [u8; 3] = [52, 58, 70];
const ROPE: [u8; 3] = [44, 46, 52];
const WIRE: [u8; 3] = [74, 78, 86];
const FIBRE: [u8; 3] = [196, 158, 100];
/// A rope that is denser than this (kg/m³) is taken for wire.
const WIRE_DENSITY: f64 = 2500.0;
/// A static box at least this wide (m) is taken for a floor.
const FLOOR_WIDTH: f64 = 10.0;

/// Adds the scene to `list`, with each pose blended by `interpolation` from before the last step (0) to after it (1).
pub fn extract(list: &mut DrawList, sim: &Sim, interpolation: f64, selection: &[String], overlays: Overlays) {
    let world = sim.world();
    let latchable: Vec<BodyId> = sim.latchable().map(|(_, body)| body).collect();
    // If a body has several belts, the first is drawn.
    let belts: FxHashMap<BodyId, _> = sim.belts().rev().map(|(id, belt, travel)| (id, (belt, travel))).collect();
    for visual in sim.bodies_to_draw() {
        let (id, body, is_static) = (visual.id, world.body(visual.id), visual.is_static);
        let (pose, usual_color) = (body.pose_during_step(interpolation), usual_color(is_static, visual.name_number));
        if overlays.shows(Overlay::Colliders) {
            add_colliders(list, sim, visual, pose);
            continue;
        }
        let belt = (!body.is_dynamic()).then(|| belts.get(&id)).flatten().map(|&(belt, travel)| {
            // The chevrons point the way that the belt runs.
            let (sign, travel) = (belt.speed.signum(), travel - (1.0 - interpolation) * belt.speed * sim.step_time());
            BeltPattern { up: belt.up, direction: belt.heading(pose.rotation) * sign, travel: travel * sign }
        });
        let tint = (overlays.shows(Overlay::Sleepers) && body.is_asleep()).then_some(ASLEEP);
        for look in visual.shapes.iter().filter(|look| look.visible) {
            let (color, highlighted) = (tint.or(look.color).unwrap_or(usual_color), latchable.contains(&id));
            let material = Material {
                color,
                surface: surface_of(look, is_static),
                highlighted,
                belt: belt.filter(|_| look.is_solid()).map(|belt| belt_on(look, belt)),
            };
            let style = ModelStyle::Stated { color: tint.or(look.color).is_some(), finish: look.finish.is_some() };
            let stand_in = Material { color: MISSING, surface: Surface::Stripes, ..material };
            add_look(list, look, pose, (if look.is_stand_in { stand_in } else { material }, style));
        }
    }
    sim.trajectories().for_each(|(body, id, trajectory)| add_trail(list, sim, body, id, trajectory));
    let selected: Vec<&String> = sim.scene().with_members(selection).collect();
    let selected_bodies: Vec<_> = selected.iter().filter_map(|name| sim.find_body(name)).collect();
    add_soft_bodies(list, sim, interpolation, [&latchable, &selected_bodies], overlays);
    add_triggers(list, sim, interpolation);
    selected.iter().for_each(|name| mark_selected(list, sim, name, interpolation));
    add_ropes(list, sim, interpolation, overlays.shows(Overlay::Loads));
    wind::add_streaks(list, sim, interpolation);
}

/// Adds a shape whose owner is at `pose`.
#[inline]
pub(super) fn add_look(list: &mut DrawList, look: &VisualShape, pose: Pose, (material, style): (Material, ModelStyle)) {
    match look.model.as_ref().zip(look.shape.as_mesh()) {
        Some((model, mesh)) => list.add_model(model, mesh.scale, pose * look.pose, (material, style)),
        None => look.for_each_piece(pose, |shape, pose| list.add_shape(shape, pose, material)),
    }
}

/// Adds a body as the physics has it, with each of its shapes and pieces in a colour of its own.
fn add_colliders(list: &mut DrawList, sim: &Sim, visual: &BodyVisual, pose: Pose) {
    let looks = visual.shapes.iter().flat_map(|look| std::iter::repeat_n(look, look.colliders.into()));
    for (index, (collider, look)) in sim.world().body(visual.id).def().colliders.iter().zip(looks).enumerate() {
        let color = usual_color(visual.is_static && index == 0, visual.name_number + index);
        let material = Material::plain(color, Surface::Matte);
        match collider.shape.as_mesh() {
            Some(_) => add_look(list, look, pose, (material, ModelStyle::Bare)),
            None => list.add_shape(&collider.shape, pose * collider.pose, material),
        }
    }
}

/// `marked` lists the bodies that can be latched and those that are selected, which are drawn lighter.
fn add_soft_bodies(list: &mut DrawList, sim: &Sim, interpolation: f64, marked: [&[BodyId]; 2], overlays: Overlays) {
    let scale = strain::Scale::chosen(sim, overlays);
    for (body, id, soft) in sim.soft_bodies() {
        let tint = (overlays.shows(Overlay::Sleepers) && sim.world().body(id).is_asleep()).then_some(ASLEEP);
        let mut plain = tint
            .or(body.shape.color.or(body.color).map(|color| color.0))
            .unwrap_or(usual_color(false, name_number(&body.name)));
        for (_, light) in marked.iter().zip([LATCHABLE, SELECTED]).filter(|(ids, _)| ids.contains(&id)) {
            plain = [0, 1, 2].map(|part| plain[part] / 3 * 2 + light[part] / 3);
        }
        let values = scale.map(|scale| scale.fractions(soft)).into_iter().flatten().chain(std::iter::repeat(0.0));
        let nodes: Vec<_> = soft
            .positions_during_step(interpolation)
            .into_iter()
            .zip(values)
            .map(|(at, value)| at.extend(value))
            .collect();
        let mesh = SoftMesh::new(soft.grid(), &nodes);
        let vertices = mesh
            .vertices
            .iter()
            .map(|&(at, normal, value)| (at, normal, scale.map_or(plain, |_| strain::color(value))));
        list.add_mesh(vertices, &mesh.triangles, if scale.is_some() { Surface::Matte } else { Surface::Gloss });
    }
}

/// Outlines a selected object, or draws it as glass if it is otherwise not drawn solid.
fn mark_selected(list: &mut DrawList, sim: &Sim, name: &str, interpolation: f64) {
    let Some((object, frame)) = sim.scene().object(name).zip(object_frame(sim, name, interpolation)) else { return };
    let (name, is_solid) = match object {
        Object::SoftBody(soft) if soft.enabled => return,
        Object::Conveyor(belt) => (belt.body.as_str(), true),
        other => (name, matches!(other, Object::Body(body) if body.enabled)),
    };
    for look in sim.visual_shapes(name) {
        let surface = if is_solid && look.visible { Surface::Outline } else { Surface::Glass };
        add_look(list, look, frame, (Material::plain(SELECTED, surface), ModelStyle::Bare));
    }
}

/// Takes a belt's pattern from its body's frame to the frame of one of its shapes.
fn belt_on(look: &VisualShape, belt: BeltPattern) -> BeltPattern {
    let [up, direction] = [belt.up, belt.direction].map(|vector| look.pose.local_vector(vector));
    BeltPattern { up, direction, travel: belt.travel - look.pose.position.dot(belt.direction) }
}

fn add_triggers(list: &mut DrawList, sim: &Sim, interpolation: f64) {
    for (trigger, running, looks) in sim.triggers() {
        let Some(frame) = object_frame(sim, &trigger.name, interpolation) else { continue };
        for look in looks.iter().filter(|look| look.visible) {
            let material = Material {
                highlighted: running.visitors() > 0,
                ..Material::plain(look.color.unwrap_or(TRIGGER), Surface::Glass)
            };
            add_look(list, look, frame, (material, ModelStyle::Bare));
        }
    }
}

fn add_ropes(list: &mut DrawList, sim: &Sim, interpolation: f64, by_load: bool) {
    let severity = by_load.then(|| load_severity(sim));
    let world = sim.world();
    let down = world.settings().gravity.normalize_or(DVec3::NEG_Y);
    for (name, rope) in sim.ropes().filter(|(_, rope)| !rope.is_gone()) {
        let Some(Object::Rope(keys)) = sim.scene().object(name) else { continue };
        let severity = severity.as_ref().zip(sim.load_of(name)).map(|(severity, load)| severity(&load));
        let heat = |share: f64| {
            severity.map(|severity| meters::heat(severity * share)).map(|heat| [heat.r(), heat.g(), heat.b()])
        };
        let (own, surface) = (keys.color.map(|color| color.0), if by_load { Surface::Lamp } else { Surface::Matte });
        let thin = (0.002 * rope.length()).min(0.014);
        if let Some(lines) = sim.rope_lines(name, interpolation) {
            let radius = if keys.radius > 0.0 { keys.radius } else { thin };
            let is_wire = keys.mass_per_length > WIRE_DENSITY * std::f64::consts::PI * radius * radius;
            let plain = own.unwrap_or(if is_wire { WIRE } else { FIBRE });
            let color = |tension: f64| heat(tension / rope.tension().max(1e-9)).unwrap_or(plain);
            lines.iter().for_each(|line| rope_mesh::add_rope(list, line, radius, surface, color));
            continue;
        }
        let material = Material::plain(heat(1.0).or(own).unwrap_or(ROPE), surface);
        let path: Vec<DVec3> = rope
            .def()
            .path
            .iter()
            .map(|point| world.body(point.body).pose_during_step(interpolation).point(point.anchor))
            .collect();
        // A rope under tension is straight, though its length is a step ahead of the drawn poses.
        let length = if rope.tension() > 0.0 { 0.0 } else { rope.length() };
        for ends in drape(&path, length, down).windows(2) {
            list.add_line(ends[0], ends[1], thin * if by_load { 2.0 } else { 1.0 }, material);
        }
    }
}

fn add_trail(list: &mut DrawList, sim: &Sim, body: &Body, id: BodyId, trajectory: &Trajectory) {
    const PIECES: u32 = 48;
    let Some(trail) = &body.trail else { return };
    let color = body.color.map_or(usual_color(body.kind == BodyKind::Static, name_number(&body.name)), |color| color.0);
    let glowing = |color| Material::plain(color, Surface::Lamp);
    for dot in trajectory.dots() {
        let radius = 0.003 * dot.distance(list.viewpoint.eye).min(list.viewpoint.distance() * 2.0);
        list.add_shape(&Shape::Sphere { radius }, Pose::new(dot, DQuat::IDENTITY), glowing(color));
    }
    let at = |piece: u32| sim.parabola(trajectory, id, trail.seconds * f64::from(piece) / f64::from(PIECES));
    for piece in (0..PIECES).filter(|_| trail.parabola) {
        list.add_line(at(piece), at(piece + 1), 0.0, glowing(PARABOLA));
    }
}

fn surface_of(look: &VisualShape, is_static: bool) -> Surface {
    let is_floor = is_static
        && matches!(look.shape, Shape::Box { half_size } if 2.0 * half_size.x.min(half_size.z) >= FLOOR_WIDTH);
    let is_ground = look.model.as_ref().is_some_and(|model| model.mesh.is_ground);
    match look.finish {
        None if is_floor => Surface::Grid,
        None if is_ground => Surface::Concrete,
        None | Some(Finish::Matte) => Surface::Matte,
        Some(Finish::Gloss) => Surface::Gloss,
        Some(Finish::Metal) => Surface::Metal,
        Some(Finish::Grid) => Surface::Grid,
        Some(Finish::Stripes) => Surface::Stripes,
        Some(Finish::Planks) => Surface::Planks,
        Some(Finish::Tread) => Surface::Tread,
        Some(Finish::Lamp) => Surface::Lamp,
        Some(Finish::Concrete) => Surface::Concrete,
        Some(Finish::Asphalt) => Surface::Asphalt,
        Some(Finish::Foliage) => Surface::Foliage,
        Some(Finish::Ribbed) => Surface::Ribbed,
        Some(Finish::Window) => Surface::Window,
    }
}
