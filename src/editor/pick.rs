//! What lies under the pointer.

use egui::Pos2;
use glam::DVec3;

use super::lens::Lens;
use super::machine::is_scenery;
use super::rounding::{snapped, tidy};
use crate::geometry::{Pose, Ray};
use crate::physics::BodyId;
use crate::scene::{Channel, Kind, Object, Scene};
use crate::sim::Sim;

/// How near a click must be to a joint or rope, in points.
const REACH: f32 = 7.0;

/// A point on a surface, in its body's frame.
#[derive(Clone, Debug)]
pub struct Spot {
    /// `None` for the world, which scenery counts as.
    pub body: Option<String>,
    pub point: DVec3,
    pub normal: DVec3,
}

impl Spot {
    /// On the first body under the pointer or, failing that, on the plane y = 0.
    /// With `snaps`, it moves along the surface to round coordinates of the body's own.
    pub fn under(pointer: Pos2, lens: &Lens, sim: &Sim, snaps: bool) -> Option<Self> {
        let ray = lens.ray(pointer);
        let floor = Some(-ray.origin.y / ray.direction.y).filter(|distance| (0.0..1e4).contains(distance));
        let (body, point, normal) = match body_under(&ray, sim) {
            Some((id, point, normal)) => {
                (Some(sim.name_of(id).to_owned()).filter(|name| !is_scenery(sim.scene(), name)), point, normal)
            }
            None => (None, ray.at(floor?), DVec3::Y),
        };
        let pose = pose_of(sim, body.as_deref(), 1.0);
        let (local, normal) = (pose.local_point(point), pose.local_vector(normal));
        let size = body
            .as_deref()
            .and_then(|name| sim.find_body(name))
            .map_or(f64::INFINITY, |id| sim.world().body(id).reach());
        // Coarse enough that a click near a middle line lands on it.
        let step = (2.0 * lens.snap_step(point)).min(size / 2.0);
        let round = if snaps { local.map(|part| snapped(part, step)) } else { local };
        let spot = Self { body, point: tidy(local + (round - local).reject_from_normalized(normal)), normal };
        Some(if snaps { spot.squared(round, sim).unwrap_or(spot) } else { spot })
    }

    /// On a round surface, the nearby point that faces along one of the body's own axes.
    fn squared(&self, round: DVec3, sim: &Sim) -> Option<Self> {
        let index = self.normal.abs().max_position();
        let axis = Some(DVec3::AXES[index] * self.normal[index].signum())
            .filter(|axis| (0.9..1.0 - 1e-9).contains(&axis.dot(self.normal)))?;
        sim.looks(self.body.as_ref()?).iter().filter(|look| look.solid).find_map(|look| {
            let aim = DVec3::select(self.normal.abs().cmpgt(DVec3::splat(1e-6)), look.pose.position, round);
            let ray = Ray { origin: aim + axis * 2.0 * look.shape.reach(), direction: -axis };
            let point =
                ray.at(ray.hit(&look.shape, &look.pose).filter(|hit| hit.normal.dot(axis) > 1.0 - 1e-6)?.distance);
            (point.distance(self.point) < 0.6 * look.shape.reach()).then(|| Self {
                body: self.body.clone(),
                point: tidy(point),
                normal: axis,
            })
        })
    }

    pub fn start_point(&self, scene: &Scene) -> DVec3 {
        scene.start_pose(self.body.as_deref()).point(self.point)
    }

    /// The point and the normal in the world, as they are drawn.
    pub fn in_world(&self, sim: &Sim, share: f64) -> (DVec3, DVec3) {
        let pose = pose_of(sim, self.body.as_deref(), share);
        (pose.point(self.point), pose.rotation * self.normal)
    }
}

/// Where a body is drawn. No name stands for the world.
pub fn pose_of(sim: &Sim, body: Option<&str>, share: f64) -> Pose {
    body.and_then(|name| sim.find_body(name)).map_or(Pose::IDENTITY, |id| sim.world().body(id).pose_during_step(share))
}

/// With the point that is hit, and the normal there.
fn body_under(ray: &Ray, sim: &Sim) -> Option<(BodyId, DVec3, DVec3)> {
    let (id, hit) = sim.world().cast_ray(ray, f64::INFINITY, Channel::Visibility.bit(), |_| true)?;
    Some((id, ray.at(hit.distance), hit.normal))
}

/// Where an object is now: the frame of a body, trigger or joint, or a point on anything else that has a place.
pub fn frame_of(sim: &Sim, name: &str, share: f64) -> Option<Pose> {
    let on = |body: &Option<String>, local: Pose| pose_of(sim, body.as_deref(), share) * local;
    Some(match sim.scene().object(name)? {
        Object::Body(_) | Object::SoftBody(_) => pose_of(sim, Some(name), share),
        Object::Trigger(trigger) => on(&trigger.body, trigger.pose()),
        Object::Joint(joint) => on(&joint.body, Pose::new(joint.anchor, joint.basis()?)),
        Object::Rope(rope) => on(&rope.connected_body, Pose { position: rope.connected_anchor, ..Pose::IDENTITY }),
        Object::Conveyor(belt) => pose_of(sim, Some(&belt.body), share),
        Object::Spawner(spawner) => Pose {
            position: spawner.position.or_else(|| Some(sim.scene().body(spawner.bodies.first()?)?.position))?,
            ..Pose::IDENTITY
        },
        _ => return None,
    })
}

pub fn rope_points(sim: &Sim, rope: &crate::scene::Rope, share: f64) -> Vec<DVec3> {
    rope.path().map(|(body, anchor)| pose_of(sim, body, share).point(anchor)).collect()
}

/// The names of all that a click could mean, the likeliest first. Joints and spawners count only if they are `marked`.
pub fn candidates(pointer: Pos2, lens: &Lens, sim: &Sim, marked: &[&str]) -> Vec<String> {
    let (ray, scene) = (lens.ray(pointer), sim.scene());
    let body = body_under(&ray, sim);
    let depth = body.map_or(f64::INFINITY, |(_, point, _)| point.distance(ray.origin));
    let mut found: Vec<(u8, f64, &str)> = Vec::new();
    for object in scene.objects.of_kinds(&[Kind::Joint, Kind::Rope, Kind::Conveyor, Kind::Trigger, Kind::Spawner]) {
        let name = object.name();
        let near =
            |points: &[DVec3]| Some(lens.distance(pointer, points)).filter(|&distance| distance < REACH).map(f64::from);
        let rank = match object {
            Object::Joint(_) | Object::Spawner(_) if marked.contains(&name) => {
                frame_of(sim, name, lens.share).and_then(|frame| near(&[frame.position])).map(|distance| (0, distance))
            }
            Object::Rope(rope) if rope.enabled => {
                near(&rope_points(sim, rope, lens.share)).map(|distance| (1, distance))
            }
            Object::Trigger(trigger) if trigger.enabled => {
                let frame = frame_of(sim, name, lens.share).unwrap_or_default();
                let hits = sim
                    .looks(name)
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
