//! Questions about the world as it stands.

use std::collections::{HashMap, HashSet};

use super::body::{Body, BodyId};
use super::collision::ColliderId;
use super::world::{World, link_holds};
use crate::geometry::{Aabb, Pose, Ray, RayHit, Separation, Shape};

impl World {
    /// The first body within `length` along the ray, of those that answer queries and that `accept` takes.
    pub fn cast_ray(&self, ray: &Ray, length: f64, accept: impl Fn(&Body) -> bool) -> Option<(BodyId, RayHit)> {
        let mut first: Option<(BodyId, RayHit)> = None;
        self.search(&|bounds| ray.meets(bounds, length), |id, shape, pose| {
            let nearest = first.map_or(length, |(_, hit)| hit.distance);
            if let Some(hit) = ray.hit(shape, &pose).filter(|hit| hit.distance <= nearest && accept(&self.bodies[id])) {
                first = Some((id, hit));
            }
        });
        first
    }

    /// The bodies that come within `reach` of a shape, with their distances (negative in overlap), nearest first.
    pub fn overlaps(&self, shape: &Shape, pose: &Pose, reach: f64) -> Vec<(BodyId, f64)> {
        let region = shape.bounds(pose).grown(reach);
        let mut found = Vec::new();
        self.search(&|bounds| bounds.overlaps(&region), |id, other, other_pose| {
            let distance = Separation::between(shape, other, &pose.local_pose(&other_pose)).distance;
            if distance <= reach {
                found.push((id, distance));
            }
        });
        found.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.index().cmp(&b.0.index())));
        let mut seen = HashSet::new();
        found.retain(|&(id, _)| seen.insert(id));
        found
    }

    /// `start`, and every dynamic body that joints and ropes tie to it through other dynamic bodies.
    pub fn assembly(&self, start: BodyId) -> HashSet<BodyId> {
        let joints = self.joints.iter().map(|(_, joint)| (joint.def.bodies.to_vec(), joint.broken));
        let ropes = self.ropes.iter().map(|(_, rope)| (rope.bodies().collect(), rope.broken));
        let mut neighbours: HashMap<BodyId, Vec<BodyId>> = HashMap::new();
        for (ends, _) in
            joints.chain(ropes).filter(|(ends, broken)| link_holds(&self.bodies, ends.iter().copied(), *broken))
        {
            for &end in &ends {
                neighbours
                    .entry(end)
                    .or_default()
                    .extend(ends.iter().filter(|&&other| self.bodies[other].is_dynamic()));
            }
        }
        let (mut members, mut waiting) = (HashSet::new(), vec![start]);
        while let Some(id) = waiting.pop() {
            members.insert(id);
            waiting.extend(neighbours.remove(&id).unwrap_or_default());
        }
        members
    }

    fn search(&self, meets: &impl Fn(&Aabb) -> bool, mut visit: impl FnMut(BodyId, &Shape, Pose)) {
        self.collisions.broad_phase.search(meets, &mut |ColliderId { body: id, index }| {
            let body = &self.bodies[id];
            if body.def.filter.query {
                let collider = &body.def.colliders[index as usize];
                visit(id, &collider.shape, body.pose() * collider.pose);
            }
        });
    }
}
