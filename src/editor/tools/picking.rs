//! Finds the surface points and the objects that lie under the pointer.

use egui::Pos2;
use glam::DVec3;

use super::tool::Tool;
use crate::editor::edits::bounds::is_scenery;
use crate::editor::edits::join::SurfacePoint;
use crate::editor::placement::{body_pose, object_frame, rope_lines};
use crate::editor::projection::Projection;
use crate::editor::selection::Selection;
use crate::geometry::Ray;
use crate::physics::BodyId;
use crate::scene::rounding::{round_vector, snapped};
use crate::scene::{Channel, Kind, Object};
use crate::sim::Sim;

/// How near the pointer must be to a handle, a marker or a rope to pick it, in points.
pub const PICK_RADIUS: f32 = 7.0;

/// More markers than this would hide the scene and slow the frame, so a larger scene marks only the active object's
/// joints.
const MAX_MARKERS: usize = 300;

impl SurfacePoint {
    /// The point under the pointer on the nearest body or, failing that, on the plane y = 0. With `snaps`, it is moved
    /// along the surface to round coordinates of the body's frame.
    pub fn under(pointer: Pos2, projection: &Projection, sim: &Sim, snaps: bool) -> Option<Self> {
        let ray = projection.ray(pointer);
        let floor = Some(-ray.origin.y / ray.direction.y).filter(|distance| (0.0..1e4).contains(distance));
        let (body, point, normal) = match body_under(&ray, sim) {
            Some((id, point, normal)) => {
                (Some(sim.name_of(id).to_owned()).filter(|name| !is_scenery(sim.scene(), name)), point, normal)
            }
            None => (None, ray.at(floor?), DVec3::Y),
        };
        let pose = body_pose(sim, body.as_deref(), 1.0);
        let (local, normal) = (pose.local_point(point), pose.local_vector(normal));
        let size = body
            .as_deref()
            .and_then(|name| sim.find_body(name))
            .map_or(f64::INFINITY, |id| sim.world().body(id).bounding_radius());
        // The grid is coarse enough that a click near one of the body's centre lines lands on it.
        let step = (2.0 * projection.snap_step(point)).min(size / 2.0);
        let round = if snaps { local.map(|part| snapped(part, step)) } else { local };
        let picked = Self { body, point: round_vector(local + (round - local).reject_from_normalized(normal)), normal };
        let exact = Self { point: round_vector(local), ..picked.clone() };
        let aligned = picked.aligned_to_axis(round, sim).filter(|_| snaps);
        Some(aligned.or(Some(picked).filter(|picked| picked.is_on_surface(sim))).unwrap_or(exact))
    }

    /// Whether it lies on its body, and has not been snapped past an edge or off a curve.
    fn is_on_surface(&self, sim: &Sim) -> bool {
        const TOLERANCE: f64 = 1e-4;
        let Some(body) = &self.body else { return true };
        // The ray leans toward each shape's middle, so that a point on an edge counts.
        sim.visual_shapes(body).iter().filter(|look| look.is_solid()).any(|look| {
            let inward = (look.pose.position - self.point).reject_from(self.normal).normalize_or_zero();
            let ray = Ray { origin: self.point + (self.normal + inward) * TOLERANCE, direction: -self.normal };
            ray.hit(&look.shape, &look.pose).is_some_and(|hit| hit.distance < 2.0 * TOLERANCE)
        })
    }

    /// On a curved surface, the nearby point whose normal is exactly one of the body's axes. `round` is the snapped
    /// point.
    fn aligned_to_axis(&self, round: DVec3, sim: &Sim) -> Option<Self> {
        let index = self.normal.abs().max_position();
        let axis = Some(DVec3::AXES[index] * self.normal[index].signum())
            .filter(|axis| (0.9..1.0 - 1e-9).contains(&axis.dot(self.normal)))?;
        sim.visual_shapes(self.body.as_ref()?).iter().filter(|look| look.is_solid()).find_map(|look| {
            let aim = DVec3::select(self.normal.abs().cmpgt(DVec3::splat(1e-6)), look.pose.position, round);
            let ray = Ray { origin: aim + axis * 2.0 * look.shape.bounding_radius(), direction: -axis };
            let point =
                ray.at(ray.hit(&look.shape, &look.pose).filter(|hit| hit.normal.dot(axis) > 1.0 - 1e-6)?.distance);
            (point.distance(self.point) < 0.6 * look.shape.bounding_radius()).then(|| Self {
                body: self.body.clone(),
                point: round_vector(point),
                normal: axis,
            })
        })
    }

    /// The point and the normal in the world, interpolated between the last two steps as bodies are drawn.
    pub fn in_world(&self, sim: &Sim, interpolation: f64) -> (DVec3, DVec3) {
        let pose = body_pose(sim, self.body.as_deref(), interpolation);
        (pose.point(self.point), pose.rotation * self.normal)
    }
}

/// The nearest visible body that the ray hits, with the point of the hit and the normal there.
fn body_under(ray: &Ray, sim: &Sim) -> Option<(BodyId, DVec3, DVec3)> {
    let (id, hit) = sim.world().cast_ray(ray, f64::INFINITY, Channel::Visibility.bit(), |_| true)?;
    Some((id, ray.at(hit.distance), hit.normal))
}

/// The rope with a body that is nearest to the pointer, and its point there. One that a body hides does not count, and nor
/// does one that the pointer only comes near while it is on a dynamic body.
pub fn rope_under(pointer: Pos2, projection: &Projection, sim: &Sim) -> Option<(String, DVec3)> {
    let ray = projection.ray(pointer);
    let body = body_under(&ray, sim);
    let depth = body.map_or(f64::INFINITY, |(_, point, _)| point.distance(ray.origin));
    let pixels =
        f64::from(PICK_RADIUS) / if body.is_some_and(|(id, ..)| sim.world().body(id).is_dynamic()) { 3.0 } else { 1.0 };
    let mut found = Vec::new();
    for (name, rope) in sim.ropes() {
        let Some((cable, lines)) = rope.def().cable.as_ref().zip(sim.rope_lines(name, 1.0)) else { continue };
        for [from, to] in lines.iter().flat_map(|line| line.array_windows()).map(|ends| ends.map(|end| end.position)) {
            let [start, line] =
                [from - ray.origin, to - from].map(|vector| vector.reject_from_normalized(ray.direction));
            let along = (-start.dot(line) / line.length_squared().max(1e-18)).clamp(0.0, 1.0);
            let point = from.lerp(to, along);
            let reach = cable.radius + projection.world_length(point, pixels);
            let (miss, distance) = ((start + line * along).length() / reach, (point - ray.origin).dot(ray.direction));
            found.extend((miss < 1.0 && (0.0..depth + 4.0 * reach).contains(&distance)).then_some((miss, name, point)));
        }
    }
    found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name, point)| (name.to_owned(), point))
}

/// The joints, spawners and bodies with no shape that are marked with a dot. There are none with the Grab tool and nothing selected, so that
/// the dots do not distract from playing.
pub fn marked_objects<'a>(tool: Tool, selection: &Selection, sim: &'a Sim) -> Vec<&'a str> {
    if tool == Tool::Grab && selection.is_empty() {
        return Vec::new();
    }
    let all = || sim.scene().objects.of_kinds(&[Kind::Joint, Kind::Spawner]);
    let has_room_for_all = all().nth(MAX_MARKERS).is_none();
    let active = selection.active();
    let is_of_interest = |object: &Object| match object {
        Object::Joint(joint) => {
            active.is_some()
                && [Some(joint.name.as_str()), joint.body.as_deref(), joint.connected_body.as_deref()].contains(&active)
        }
        _ => true,
    };
    let shapeless = sim.bodies().filter(|body| body.shapes.is_empty()).map(|body| sim.name_of(body.id));
    let marked = all().filter(|object| has_room_for_all || is_of_interest(object)).map(Object::name);
    marked.chain(shapeless).take(MAX_MARKERS).collect()
}

/// The names of the objects that a click could mean, the likeliest first. Those that have only a dot count if they are
/// among `marked`.
pub fn objects_under(pointer: Pos2, projection: &Projection, sim: &Sim, marked: &[&str]) -> Vec<String> {
    let (ray, scene) = (projection.ray(pointer), sim.scene());
    let body = body_under(&ray, sim);
    let depth = body.map_or(f64::INFINITY, |(_, point, _)| point.distance(ray.origin));
    let mut found: Vec<(u8, f64, &str)> = Vec::new();
    let dotted = marked.iter().filter_map(|name| scene.object(name));
    for object in dotted.chain(scene.objects.of_kinds(&[Kind::Rope, Kind::Conveyor, Kind::Trigger])) {
        let name = object.name();
        let near = |points: &[DVec3]| {
            Some(projection.distance_to_polyline(pointer, points))
                .filter(|&distance| distance < PICK_RADIUS)
                .map(f64::from)
        };
        let rank = match object {
            Object::Joint(_) | Object::Spawner(_) | Object::Body(_) => {
                object_frame(sim, name, projection.interpolation)
                    .and_then(|frame| near(&[frame.position]))
                    .map(|distance| (0, distance))
            }
            Object::Rope(rope) if rope.enabled => {
                let lines = rope_lines(sim, rope, projection.interpolation);
                lines.iter().filter_map(|line| near(line)).reduce(f64::min).map(|distance| (1, distance))
            }
            Object::Trigger(trigger) if trigger.enabled => {
                let frame = object_frame(sim, name, projection.interpolation).unwrap_or_default();
                let hits = sim
                    .visual_shapes(name)
                    .iter()
                    .filter(|look| look.visible)
                    .filter_map(|look| ray.hit(&look.shape, &(frame * look.pose)));
                hits.map(|hit| (2, hit.distance)).find(|&(_, distance)| distance < depth)
            }
            Object::Conveyor(belt) => body
                .filter(|&(id, _, normal)| {
                    sim.name_of(id) == belt.body
                        && normal.dot(sim.world().body(id).pose().rotation * belt.up.normalize()) >= 0.5
                })
                .map(|_| (3, 0.0)),
            _ => None,
        };
        found.extend(rank.map(|(rank, distance)| (rank, distance, name)));
    }
    found.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let solid = body.map(|(id, ..)| sim.name_of(id)).filter(|name| !is_scenery(scene, name));
    found.into_iter().map(|(.., name)| name).chain(solid).map(str::to_owned).collect()
}
