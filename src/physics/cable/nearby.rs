//! Finds the shapes that a cable may touch in the coming step.

use std::borrow::Cow;

use glam::DVec3;

use super::node::Node;
use super::state::{Cable, CableDef};
use super::strand::Strand;
use super::surroundings::is_ghost;
use super::wrapping::lifted;
use crate::geometry::{Aabb, Pose, Shape};
use crate::physics::collision::broad_phase::{BroadPhase, ColliderId, Layer};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{CABLE_MARGIN, CABLE_TRAVEL_FACTOR};

/// How many segments share one search of the broad phase.
const SEGMENTS_PER_SEARCH: usize = 16;

fn placed(id: ColliderId, bodies: &Bodies) -> (Cow<'_, Shape>, Pose) {
    id.placed(&bodies[id.body], bodies[id.body].motion.frame)
}

/// Whether the line through `nodes` comes within `reach` (m) of a collider.
fn comes_near(nodes: &[Node], id: ColliderId, bodies: &Bodies, reach: f64) -> bool {
    let (shape, pose) = placed(id, bodies);
    nodes.array_windows().any(|[a, b]| {
        let ends = [a, b].map(|node| pose.local_point(node.position));
        shape.nearest_of_segment(ends, reach, CABLE_MARGIN / 2.0).distance <= reach
    })
}

/// Whether a node is inside a collider, rather than on its surface.
pub(super) fn is_inside(node: &Node, id: ColliderId, bodies: &Bodies, radius: f64) -> bool {
    let (shape, pose) = placed(id, bodies);
    shape.signed_distance(pose.local_point(node.position)).0 < -radius / 2.0
}

/// Whether a node is held so near a collider that is thinner than the cable, that the cable has no way round it.
fn engulfs(node: &Node, id: ColliderId, bodies: &Bodies, radius: f64) -> bool {
    let (shape, pose) = placed(id, bodies);
    !node.is_free()
        && node.bend().is_none()
        && id.triangle().is_none()
        && shape.bounding_radius() < 2.0 * radius
        && shape.signed_distance(pose.local_point(node.position)).0 < 0.75 * radius
}

/// Whether the line through `nodes` goes through a collider, rather than starting or lying on it.
pub(super) fn pierces(nodes: &[Node], id: ColliderId, bodies: &Bodies, radius: f64) -> bool {
    let (shape, pose) = placed(id, bodies);
    // A triangle has no inside, so the line can at most be found to meet it.
    let (bounds, inside) = (shape.bounds(&pose), if id.triangle().is_some() { radius / 8.0 } else { 0.0 });
    nodes.iter().any(|node| engulfs(node, id, bodies, radius))
        || nodes.array_windows().any(|[a, b]| {
            let ends = [a.position, b.position];
            bounds.overlaps(&Aabb::of_points(ends))
                && ([a, b].iter().any(|end| is_inside(end, id, bodies, radius))
                    || shape.nearest_of_segment(lifted(&shape, &pose, ends, radius), inside, radius / 16.0).distance
                        < inside)
        })
}

/// m: how far any point of a body's surface may come in `duration` seconds.
fn farthest_travel(body: &Body, duration: f64) -> f64 {
    let turn = (body.angular_velocity().length() * duration).min(1.0);
    CABLE_TRAVEL_FACTOR * (body.velocity().length() * duration + turn * body.core_radius)
        + f64::from(body.impact_margin + body.drive_travel)
}

impl Strand {
    /// The triangle that each wrap makes with its neighbours. A weightless cable that slips off crosses it at once.
    fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let wraps = self.stations().filter(|nodes| self.nodes[nodes.start].bend().is_some());
        wraps.map(|nodes| {
            [nodes.start - 1, nodes.start.midpoint(nodes.end - 1), nodes.end].map(|index| self.nodes[index].position)
        })
    }

    /// Whether an end or a pulley lies inside a collider that nothing will push it out of.
    fn is_held_inside(&self, id: ColliderId, bodies: &Bodies, radius: f64) -> bool {
        let may_be_inside = |body: &Body| {
            !(is_ghost(body) || body.is_dynamic() && body.def.filter.collides_with(&bodies[id.body].def.filter))
        };
        let mut held = self
            .nodes
            .iter()
            .filter(|node| node.bend().is_none() && node.hold.is_some_and(|hold| may_be_inside(&bodies[hold.body])));
        held.any(|node| is_inside(node, id, bodies, radius))
            || self.nodes.iter().any(|node| engulfs(node, id, bodies, radius))
    }
}

impl Cable {
    /// Lists the colliders that may be touched within `duration` seconds, and their bodies. `found` is scratch memory.
    ///
    /// One that the cable already goes through when they first meet, or that an end has gone into, is left out until they have parted.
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
            // Triangles can be many, so those that are found twice are dropped later.
            let is_new = |id: ColliderId, found: &[ColliderId]| {
                def.meets(&bodies[id.body])
                    && (id.triangle().is_some() || !found.contains(&id))
                    && !self.pierced.contains(&id)
            };
            for nodes in self.pieces() {
                let region = Aabb::of_points(nodes.iter().map(|node| node.position)).grown(reach);
                broad_phase.overlapping(&region, |id| {
                    let (body, reach) = (&bodies[id.body], reach + farthest_travel(&bodies[id.body], duration));
                    // Each segment looks at its own part of a mesh.
                    let length = if body.shape(id.place()).as_mesh().is_some() { 2 } else { nodes.len() };
                    for nodes in nodes.windows(length) {
                        let region = Aabb::of_points(nodes.iter().map(|node| node.position)).grown(reach);
                        id.convex_parts(bodies, &region, |id| {
                            if is_new(id, found) && comes_near(nodes, id, bodies, reach) {
                                found.push(id);
                            }
                        });
                    }
                });
            }
            for corner in self.strands.iter().filter(|_| def.mass_per_length == 0.0).flat_map(Strand::corners) {
                let region = Aabb::of_points(corner).grown(reach);
                broad_phase.overlapping(&region, |id| {
                    id.convex_parts(bodies, &region, |id| {
                        let (shape, pose) = placed(id, bodies);
                        let [from, bend, to] = corner.map(|point| pose.local_point(point));
                        if is_new(id, found) && shape.sweep_segment([from, bend], [from, to], reach).is_some() {
                            found.push(id);
                        }
                    });
                });
            }
        }
        found.sort_unstable_by_key(|id| (id.body.index(), id.index));
        found.dedup();
        let holds_inside =
            |id: ColliderId| self.strands.iter().any(|strand| strand.is_held_inside(id, bodies, def.radius));
        let is_known = |id: &ColliderId| {
            self.nearby.binary_search_by_key(&(id.body.index(), id.index), |own| (own.body.index(), own.index)).is_ok()
        };
        let is_pierced = |id: &mut ColliderId| {
            if is_known(id) { id.triangle().is_none() && holds_inside(*id) } else { goes_through(*id) }
        };
        self.pierced.extend(found.extract_if(.., is_pierced));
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
                let reach = reach + farthest_travel(body, duration);
                let mut is_near = false;
                if body.is_active() && def.meets(body) {
                    id.convex_parts(bodies, &self.bounds.grown(reach), |id| {
                        is_near =
                            is_near || self.strands.iter().any(|strand| comes_near(&strand.nodes, id, bodies, reach));
                    });
                }
                !is_near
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
