//! Finds the shapes that a cable may touch in the coming step.

use glam::DVec3;

use super::node::Node;
use super::state::{Cable, CableDef};
use super::strand::Strand;
use super::wrapping::lifted;
use crate::geometry::{Aabb, Pose, Shape};
use crate::physics::collision::broad_phase::{BroadPhase, ColliderId, Layer};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{CABLE_MARGIN, CABLE_TRAVEL_FACTOR};

/// How many segments share one search of the broad phase.
const SEGMENTS_PER_SEARCH: usize = 16;

fn placed(id: ColliderId, bodies: &Bodies) -> (&Shape, Pose) {
    let (body, index) = (&bodies[id.body], id.index as usize);
    (body.shape(index), body.collider_pose(index, body.motion.frame))
}

/// Whether the line through `nodes` comes within `reach` (m) of a collider.
fn comes_near(nodes: &[Node], id: ColliderId, bodies: &Bodies, reach: f64) -> bool {
    let (shape, pose) = placed(id, bodies);
    nodes.array_windows().any(|[a, b]| {
        let ends = [a, b].map(|node| pose.local_point(node.position));
        shape.nearest_of_segment(ends, reach, CABLE_MARGIN / 2.0).distance <= reach
    })
}

/// Whether the line through `nodes` goes through a collider, rather than starting or lying on it.
pub(super) fn pierces(nodes: &[Node], id: ColliderId, bodies: &Bodies, radius: f64) -> bool {
    let (shape, pose) = placed(id, bodies);
    let bounds = shape.bounds(&pose);
    nodes
        .array_windows()
        .map(|[a, b]| [a.position, b.position])
        .filter(|&ends| bounds.overlaps(&Aabb::of_points(ends)))
        .any(|ends| {
            ends.iter().any(|&end| shape.exact_distance(pose.local_point(end)).0 < -radius / 2.0)
                || shape.nearest_of_segment(lifted(shape, &pose, ends, radius), 0.0, radius / 16.0).distance < 0.0
        })
}

/// m/s: the greatest speed of any point of a body.
fn pace(body: &Body) -> f64 {
    body.velocity().length() + body.angular_velocity().length() * body.core_radius
}

impl Strand {
    /// Whether an end or a pulley lies inside a collider.
    pub(in crate::physics) fn is_held_inside(&self, id: ColliderId, bodies: &Bodies, radius: f64) -> bool {
        let (shape, pose) = placed(id, bodies);
        let mut held = self.nodes.iter().filter(|node| !node.is_free());
        held.any(|node| shape.exact_distance(pose.local_point(node.position)).0 < -radius / 2.0)
    }
}

impl Cable {
    /// Lists the colliders that may be touched within `duration` seconds, and their bodies. `found` is scratch memory.
    ///
    /// One that the cable already goes through when they first meet is left out until they have parted.
    pub(in crate::physics) fn find_nearby(
        &mut self,
        def: &CableDef,
        (bodies, broad_phase): (&Bodies, &BroadPhase),
        (gravity, duration): (DVec3, f64),
        found: &mut Vec<ColliderId>,
    ) {
        let travel = |speed: f64| CABLE_TRAVEL_FACTOR * (speed + gravity.length() * duration) * duration;
        let goes_through =
            |id: ColliderId| self.strands.iter().any(|strand| pierces(&strand.nodes, id, bodies, def.radius));
        self.pierced.retain(|&id| goes_through(id));
        found.clear();
        if def.radius > 0.0 {
            let held = self.nodes().filter_map(|node| Some((&bodies[node.hold?.body], node.position)));
            let speeds = held.map(|(body, point)| body.motion.velocity_at(point - body.center()).length());
            let reach = def.radius + CABLE_MARGIN + travel(speeds.fold(self.speed, f64::max));
            for nodes in self.pieces() {
                let region = Aabb::of_points(nodes.iter().map(|node| node.position)).grown(reach);
                broad_phase.search(&|bounds| bounds.overlaps(&region), &mut |id| {
                    let body = &bodies[id.body];
                    if def.meets(body)
                        && !found.contains(&id)
                        && !self.pierced.contains(&id)
                        && comes_near(nodes, id, bodies, reach + travel(pace(body)))
                    {
                        found.push(id);
                    }
                });
            }
        }
        found.sort_unstable_by_key(|id| (id.body.index(), id.index));
        self.pierced.extend(found.extract_if(.., |id| !self.nearby.contains(id) && goes_through(*id)));
        self.nearby.clone_from(found);
        self.drop_lost_bends(def);
        self.list_bodies();
    }

    /// Whether a body that moves may touch it within `duration` seconds, while it lies still.
    pub(in crate::physics) fn is_approached(
        &self,
        def: &CableDef,
        (bodies, broad_phase): (&Bodies, &BroadPhase),
        duration: f64,
    ) -> bool {
        let reach = def.radius + CABLE_MARGIN;
        def.radius > 0.0
            && !broad_phase.search_while(Layer::Moving, &self.bounds.grown(reach), |id| {
                let body = &bodies[id.body];
                let reach = reach + CABLE_TRAVEL_FACTOR * pace(body) * duration;
                let is_near = || self.strands.iter().any(|strand| comes_near(&strand.nodes, id, bodies, reach));
                !(body.is_active() && def.meets(body) && is_near())
            })
    }

    /// Short runs of nodes that cover all the segments.
    fn pieces(&self) -> impl Iterator<Item = &[Node]> {
        self.strands.iter().flat_map(|Strand { nodes }| {
            let starts = (0..nodes.len() - 1).step_by(SEGMENTS_PER_SEARCH);
            starts.map(|start| &nodes[start..nodes.len().min(start + SEGMENTS_PER_SEARCH + 1)])
        })
    }
}
