//! A run as a glTF animation, with a key for every step.
//!
//! A rigid body is a node. A rope is a row of short cylinders, and a soft body is a skin with a bone at each of its vertices. What
//! is not there for a while, as before it is spawned, has a scale of zero then.

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, Quat, Vec3};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::looks::{Looks, plain};
use super::writer::{Writer, append, node_at, with_material};
use crate::assets::Part;
use crate::exchange::report::Report;
use crate::exchange::tessellation::part_of;
use crate::exchange::{Converted, Target};
use crate::geometry::{Pose, Shape, drape, path_length};
use crate::scene::Object;
use crate::sim::{Sim, VisualShape, name_number, usual_color};

/// The most keys in all. They take 32 bytes each.
const MAX_KEYS: usize = 20_000_000;
/// The cylinders of a rope that has a body, and of each span of one that has none.
const CABLE_PIECES: usize = 96;
const SPAN_PIECES: usize = 8;
const ROPE_COLOR: [u8; 3] = [60, 62, 68];

/// The motion of one node.
#[derive(Default)]
struct Track {
    /// Each with the index of its frame.
    keys: Vec<(u32, Vec3, Quat)>,
    /// By key, for a piece of rope.
    scales: Vec<Vec3>,
}

enum Actor {
    /// It keeps the shapes that it first had.
    Rigid {
        looks: Arc<[VisualShape]>,
        color: [u8; 3],
    },
    Rope {
        color: [u8; 3],
    },
    /// Its surface as it was first seen.
    Soft {
        surface: Part,
        color: [u8; 3],
    },
}

#[derive(Default)]
pub struct Recording {
    /// s, from the first frame.
    times: Vec<f32>,
    start: Option<f64>,
    actors: IndexMap<String, (Actor, Vec<Track>)>,
    key_count: usize,
    report: Report,
}

impl Recording {
    /// Takes the present state as the next frame. It fails once the recording is too large.
    pub fn add_frame(&mut self, sim: &Sim) -> Result<(), String> {
        self.times.push((sim.time() - *self.start.get_or_insert(sim.time())) as f32);
        for visual in sim.bodies() {
            let (name, pose) = (sim.name_of(visual.id), sim.world().body(visual.id).pose());
            let new = || Actor::Rigid {
                looks: visual.shapes.clone(),
                color: usual_color(visual.is_static, visual.name_number),
            };
            if matches!(self.add(name, new, [(pose, None)]), Actor::Rigid { looks, .. } if !Arc::ptr_eq(looks, &visual.shapes) && **looks != *visual.shapes)
            {
                self.report.note(name, "its shapes change on the way, and it keeps its first ones");
            }
        }
        for (keys, _, soft) in sim.soft_bodies() {
            let used: IndexSet<usize> = soft.grid().facets.iter().flat_map(|facet| facet.nodes).collect();
            let all = soft.positions_during_step(1.0);
            let positions: Vec<DVec3> = used.iter().map(|&node| all[node]).collect();
            let new = || {
                let quads = soft
                    .grid()
                    .facets
                    .iter()
                    .map(|facet| facet.nodes.map(|node| used.get_index_of(&node).unwrap_or(0) as u32));
                let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
                let color = keys
                    .shape
                    .color
                    .or(keys.color)
                    .map_or(usual_color(false, name_number(&keys.name)), |color| color.0);
                Actor::Soft { surface: Part { positions: positions.clone(), triangles, ..Part::default() }, color }
            };
            self.add(&keys.name, new, positions.iter().map(|&position| (Pose::new(position, DQuat::IDENTITY), None)));
        }
        for (name, rope) in sim.ropes().filter(|(_, rope)| !rope.is_gone()) {
            let Some(Object::Rope(keys)) = sim.scene().object(name) else { continue };
            let radius = if keys.radius > 0.0 { keys.radius } else { (0.002 * rope.length()).min(0.014) };
            let lines: Vec<Vec<DVec3>> = match sim.rope_lines(name, 1.0) {
                Some(lines) => lines
                    .iter()
                    .map(|line| evenly(&Vec::from_iter(line.iter().map(|point| point.position)), CABLE_PIECES))
                    .collect(),
                None => {
                    let path = Vec::from_iter(
                        rope.def().path.iter().map(|point| sim.world().body(point.body).pose().point(point.anchor)),
                    );
                    let slack = if rope.tension() > 0.0 {
                        0.0
                    } else {
                        rope.length() / path_length(path.iter().copied()).max(1e-9)
                    };
                    let down = sim.scene().world.gravity.normalize_or(DVec3::NEG_Y);
                    path.windows(2)
                        .map(|span| evenly(&drape(span, slack * span[0].distance(span[1]), down), SPAN_PIECES))
                        .collect()
                }
            };
            let pieces = lines.iter().flat_map(|line| line.array_windows()).map(|[from, to]| {
                let (direction, length) = (to - from).normalize_and_length();
                (
                    Pose::new(from.midpoint(*to), DQuat::from_rotation_arc(DVec3::Y, direction)),
                    Some(DVec3::new(radius, length, radius)),
                )
            });
            self.add(name, || Actor::Rope { color: keys.color.map_or(ROPE_COLOR, |color| color.0) }, pieces);
        }
        match self.key_count {
            ..=MAX_KEYS => Ok(()),
            _ => Err(format!(
                "an animation may have {MAX_KEYS} keys, which this scene reaches after {:.1} s",
                sim.time()
            )),
        }
    }

    fn add(
        &mut self,
        name: &str,
        new: impl FnOnce() -> Actor,
        places: impl IntoIterator<Item = (Pose, Option<DVec3>)>,
    ) -> &Actor {
        let index = self
            .actors
            .get_index_of(name)
            .unwrap_or_else(|| self.actors.insert_full(name.into(), (new(), Vec::new())).0);
        let ((actor, tracks), frame) = (&mut self.actors[index], self.times.len() as u32 - 1);
        for (number, (pose, scale)) in places.into_iter().enumerate() {
            let track = if number < tracks.len() { &mut tracks[number] } else { tracks.push_mut(Track::default()) };
            let (last, rotation) =
                (track.keys.last().map_or(Quat::IDENTITY, |key| key.2), pose.rotation.as_quat().normalize());
            // Some programs interpolate the four numbers as they are, so each key is on the near side of the last.
            track.keys.push((
                frame,
                pose.position.as_vec3(),
                if last.dot(rotation) < 0.0 { -rotation } else { rotation },
            ));
            track.scales.extend(scale.map(|scale| scale.as_vec3()));
            self.key_count += 1;
        }
        actor
    }

    pub fn into_file(mut self, target: Target) -> Result<Converted<Vec<u8>>, String> {
        let mut stage =
            Stage { writer: Writer::new(), animation: json!({ "name": "run" }), times: &self.times, all_times: None };
        let mut looks = Looks::default();
        for (name, (actor, tracks)) in &self.actors {
            match actor {
                Actor::Rigid { looks: shapes, color } => {
                    let node = stage.add_track(name, None, &tracks[0]);
                    for (index, look) in shapes.iter().enumerate().filter(|(_, look)| look.visible) {
                        let child = looks.node(&format!("{name} shape {}", index + 1), look, *color, &mut stage.writer);
                        stage.writer.add_node(Some(node), child);
                        self.report.note_each(name, [(look.finish.is_some(), "its finish becomes a plain material")]);
                    }
                }
                Actor::Rope { color } => stage.add_rope(name, *color, tracks),
                Actor::Soft { surface, color } if tracks.len() == surface.positions.len() => {
                    stage.add_skin(name, surface, *color, tracks)
                }
                Actor::Soft { .. } => self.report.note(name, "its cells change on the way, so it is left out"),
            }
        }
        let Stage { mut writer, animation, .. } = stage;
        if animation["channels"].is_null() {
            self.report.note("world", "nothing moves, so the file has no animation");
        } else {
            writer.push("animations", animation);
        }
        Ok(Converted { result: writer.into_file(target)?, notes: self.report.into_lines() })
    }
}

/// The ends of `pieces` parts of a line, all of one length.
fn evenly(line: &[DVec3], pieces: usize) -> Vec<DVec3> {
    let (step, mut points) = (path_length(line.iter().copied()) / pieces as f64, Vec::new());
    let mut passed = 0.0;
    for [from, to] in line.array_windows() {
        let length = from.distance(*to);
        while points.len() < pieces && points.len() as f64 * step < passed + length {
            points.push(from.lerp(*to, (points.len() as f64 * step - passed) / length));
        }
        passed += length;
    }
    points.resize(pieces + 1, line.last().copied().unwrap_or_default());
    points
}

/// The file that is being written.
struct Stage<'a> {
    writer: Writer,
    animation: Value,
    times: &'a [f32],
    /// The accessor of those, once there is one.
    all_times: Option<usize>,
}

impl Stage<'_> {
    /// A node that moves as the track does.
    fn add_track(&mut self, name: &str, parent: Option<usize>, track: &Track) -> usize {
        let (_, position, rotation) = track.keys[0];
        let node = self.writer.add_node(parent, node_at(name, Pose::new(position.as_dvec3(), rotation.as_dquat())));
        let mut scales = vec![Vec3::ZERO; self.times.len()];
        for (number, key) in track.keys.iter().enumerate() {
            scales[key.0 as usize] = track.scales.get(number).copied().unwrap_or(Vec3::ONE);
        }
        if scales[0] != Vec3::ONE {
            self.writer.json["nodes"][node]["scale"] = json!(scales[0].to_array());
        }
        let frames: Vec<u32> = track.keys.iter().map(|key| key.0).collect();
        self.add_channel(node, "translation", &frames, &Vec::from_iter(track.keys.iter().map(|key| key.1)), "LINEAR");
        self.add_channel(node, "rotation", &frames, &Vec::from_iter(track.keys.iter().map(|key| key.2)), "LINEAR");
        let between = if track.scales.is_empty() { "STEP" } else { "LINEAR" };
        self.add_channel(node, "scale", &Vec::from_iter(0..self.times.len() as u32), &scales, between);
        node
    }

    /// Values that never change get none.
    fn add_channel<T: bytemuck::Pod + PartialEq>(
        &mut self,
        node: usize,
        path: &str,
        frames: &[u32],
        values: &[T],
        between: &str,
    ) {
        if values.iter().all(|value| *value == values[0]) {
            return;
        }
        let is_whole = frames.len() == self.times.len();
        let input = self.all_times.filter(|_| is_whole).unwrap_or_else(|| {
            let times = Vec::from_iter(frames.iter().map(|&frame| self.times[frame as usize]));
            let input = self.writer.floats(&times, false);
            let accessor = &mut self.writer.json["accessors"][input];
            (accessor["min"], accessor["max"]) = (json!([times[0]]), json!([times[times.len() - 1]]));
            input
        });
        self.all_times = self.all_times.or(is_whole.then_some(input));
        let sampler = json!({ "input": input, "output": self.writer.floats(values, false), "interpolation": between });
        let sampler = append(&mut self.animation["samplers"], sampler);
        append(
            &mut self.animation["channels"],
            json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
        );
    }

    fn add_mesh(&mut self, name: &str, primitive: Value, color: [u8; 3]) -> usize {
        let primitive = with_material(primitive, Some(self.writer.material(&plain(color, None))));
        self.writer.push("meshes", json!({ "name": name, "primitives": [primitive] }))
    }

    fn add_rope(&mut self, name: &str, color: [u8; 3], tracks: &[Track]) {
        let primitive = self.writer.primitive(&part_of(&Shape::Cylinder { radius: 1.0, half_length: 0.5 }));
        let (mesh, rope) = (self.add_mesh(name, primitive, color), self.writer.add_node(None, json!({ "name": name })));
        for (index, track) in tracks.iter().enumerate() {
            let node = self.add_track(&format!("{name} piece {}", index + 1), Some(rope), track);
            self.writer.json["nodes"][node]["mesh"] = mesh.into();
        }
    }

    fn add_skin(&mut self, name: &str, surface: &Part, color: [u8; 3], tracks: &[Track]) {
        let (root, mut primitive) =
            (self.writer.add_node(None, json!({ "name": format!("{name} bones") })), self.writer.primitive(surface));
        let bones = Vec::from_iter(
            tracks
                .iter()
                .enumerate()
                .map(|(index, track)| self.add_track(&format!("{name} bone {index}"), Some(root), track)),
        );
        primitive["attributes"]["JOINTS_0"] =
            self.writer.bones(&Vec::from_iter((0..bones.len()).map(|bone| [bone as u16, 0, 0, 0]))).into();
        primitive["attributes"]["WEIGHTS_0"] =
            self.writer.floats(&vec![[1_f32, 0.0, 0.0, 0.0]; bones.len()], true).into();
        let binds =
            Vec::from_iter(surface.positions.iter().map(|position| DMat4::from_translation(-position).as_mat4()));
        let skin = json!({ "joints": bones, "inverseBindMatrices": self.writer.floats(&binds, false) });
        let node = json!({ "name": name, "mesh": self.add_mesh(name, primitive, color), "skin": self.writer.push("skins", skin) });
        self.writer.add_node(None, node);
    }
}
