//! Questions about the world as it stands.

use std::collections::HashSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::collision::broad_phase::ColliderId;
use super::constraints::set::ConstraintId;
use super::dynamics::body::Body;
use super::dynamics::body_def::Collider;
use super::dynamics::filter::Filter;
use super::handles::{BodyId, RopeId};
use super::soft::body::SoftBody;
use super::tuning::SPAWN_OVERLAP;
use super::world::World;
use crate::geometry::{Aabb, Pose, Ray, RayHit, Separation, Shape};

impl World {
    /// The first body within `length` along the ray, of those that block the bit `channel` and that `accept` takes.
    pub fn cast_ray(
        &self,
        ray: &Ray,
        length: f64,
        channel: u32,
        accept: impl Fn(&Body) -> bool,
    ) -> Option<(BodyId, RayHit)> {
        let mut first: Option<(BodyId, RayHit)> = None;
        self.search(
            &|bounds| ray.intersects_aabb(bounds, length),
            |filter| filter.query && filter.blocks & channel != 0,
            |id, shape, pose| {
                let nearest = first.map_or(length, |(_, hit)| hit.distance);
                let hit = self.bodies[id].soft().map_or_else(|| ray.hit(shape, &pose), |soft| Some(soft.hit(ray)?.0));
                if let Some(hit) = hit.filter(|hit| hit.distance <= nearest && accept(&self.bodies[id])) {
                    first = Some((id, hit));
                }
            },
        );
        first
    }

    /// The bodies that do not ignore the bit `channel` and come within `reach` of a shape, nearest first,
    /// with their distances (negative in overlap).
    pub fn overlaps(&self, shape: &Shape, pose: &Pose, reach: f64, channel: u32) -> Vec<(BodyId, f64)> {
        let region = shape.bounds(pose).grown(reach);
        let mut found = Vec::new();
        self.search(
            &|bounds| bounds.overlaps(&region),
            |filter| filter.query && filter.notices & channel != 0,
            |id, other, other_pose| {
                let distance = match self.bodies[id].soft() {
                    Some(soft) => soft.distance_to(shape, pose, reach).unwrap_or(f64::INFINITY),
                    None => Separation::between(shape, other, &pose.local_pose(&other_pose)).distance,
                };
                if distance <= reach {
                    found.push((id, distance));
                }
            },
        );
        found.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.index().cmp(&b.0.index())));
        let mut seen = HashSet::new();
        found.retain(|&(id, _)| seen.insert(id));
        found
    }

    /// Whether a copy of a body could stand at `pose` without cutting into a dynamic body that it collides with.
    pub fn has_room_for(&self, original: BodyId, pose: &Pose) -> bool {
        let (def, mut has_room) = (&self.bodies[original].def, true);
        for Collider { shape, pose: offset, .. } in def.colliders.iter() {
            let (pose, region) = (*pose * *offset, shape.bounds(&(*pose * *offset)));
            self.search(
                &|bounds| bounds.overlaps(&region),
                |filter| filter.collides_with(&def.filter),
                |id, other, other_pose| {
                    has_room = has_room
                        && (!self.bodies[id].is_dynamic()
                            || Separation::between(shape, other, &pose.local_pose(&other_pose)).distance
                                > -SPAWN_OVERLAP);
                },
            );
        }
        has_room
    }

    /// `start`, and every dynamic body that joints and ropes tie to it through other dynamic bodies.
    pub fn assembly(&self, start: BodyId) -> IndexSet<BodyId, FxBuildHasher> {
        self.constraints.connected_bodies(start, &self.bodies, |_| true)
    }

    /// `start`, and every dynamic body that joints alone tie to it through other dynamic bodies.
    pub fn jointed_to(&self, start: BodyId) -> IndexSet<BodyId, FxBuildHasher> {
        self.constraints.connected_bodies(start, &self.bodies, |id| id.joint().is_some())
    }

    /// `start`, and every dynamic body that is tied to it other than by the rope `except`.
    pub fn tied_to(&self, start: BodyId, except: RopeId) -> IndexSet<BodyId, FxBuildHasher> {
        self.constraints.connected_bodies(start, &self.bodies, |&id| id != ConstraintId::Rope(except))
    }

    pub fn is_touched(&self, id: BodyId) -> bool {
        self.collisions.contacts().touching(id).next().is_some()
            || self.bodies[id].soft().is_some_and(SoftBody::is_pressed)
    }

    fn search(
        &self,
        meets: &impl Fn(&Aabb) -> bool,
        answers: impl Fn(&Filter) -> bool,
        mut visit: impl FnMut(BodyId, &Shape, Pose),
    ) {
        self.collisions.broad_phase().search(meets, &mut |ColliderId { body: id, index }| {
            let body = &self.bodies[id];
            if answers(&body.def.filter) {
                let collider = &body.def.colliders[index as usize];
                visit(id, &collider.shape, body.pose() * collider.pose);
            }
        });
    }
}
