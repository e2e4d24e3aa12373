//! Finds where a soft body touches others, or may within the step.
//!
//! Its nodes meet shapes and other soft bodies' facets. Its facets meet the corners, edges and curves of shapes,
//! which would otherwise slip between the nodes.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use super::Soft;
use super::surface::Quad;
use crate::geometry::{Aabb, Grid, Shape, best_by};
use crate::physics::body::{Body, BodyId};
use crate::physics::collision::ColliderId;
use crate::physics::conveyor::Ride;
use crate::physics::world::World;

/// In cells: how near counts as about to touch, apart from what the speed adds.
const MARGIN: f64 = 0.3;
/// In cells: a node this deep in the body that it is pinned to was built into it.
const EMBEDDED: f64 = 0.25;
/// In cells: a dynamic body that is this far in has crushed its way through, and is let pass.
const ENGULFED: f64 = 0.5;
/// A body keeps at most this many, the nearest first.
const MAX_TOUCHES: usize = 1024;
/// A hull with more corners stands on eight of them.
const MAX_TIPS: usize = 32;

/// A point of a soft body, as a blend of nodes.
#[derive(Clone, Copy)]
pub struct Site {
    pub nodes: [usize; 4],
    pub weights: [f64; 4],
}

impl Site {
    pub fn node(node: usize) -> Self {
        Self { nodes: [node; 4], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    pub fn parts(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        self.nodes.into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0.0)
    }

    pub fn blend(&self, values: &[DVec3]) -> DVec3 {
        self.parts().map(|(node, weight)| values[node] * weight).sum()
    }
}

#[derive(Clone, Copy)]
pub struct Touch {
    /// The other body's index, its collider's, and the feature's: the nodes come first, then the facets, then the tips.
    key: [u32; 3],
    pub other: BodyId,
    pub site: Site,
    /// On the other body, if that is soft too.
    pub other_site: Option<Site>,
    /// Toward this body.
    pub normal: DVec3,
    /// m; negative in overlap.
    pub gap: f64,
    pub friction: f64,
    /// The velocity of a belt's surface.
    pub carried: DVec3,
    /// N, on this body.
    pub force: DVec3,
}

/// Working memory.
#[derive(Default)]
pub struct TouchScratch {
    near: Vec<ColliderId>,
    pinned: Vec<bool>,
    found: Vec<Touch>,
    rigid: Vec<Nearness>,
    soft: Facing,
}

/// A node's gap from a shape, the way out of that shape, and the gap below which they may meet.
#[derive(Clone, Copy, Default)]
struct Nearness {
    gap: f64,
    outward: DVec3,
    reach: f64,
}

#[derive(Default)]
struct Facing {
    /// By node, not unit.
    normals: Vec<DVec3>,
    /// Of the other body: each facet's nodes, its corners, its normal, and the box within which a node may meet it.
    facets: Vec<([usize; 4], Quad, DVec3, Aabb)>,
}

struct Search<'a> {
    body: &'a Body,
    soft: &'a Soft,
    pinned: &'a [bool],
    duration: f64,
    /// m
    margin: f64,
    found: &'a mut Vec<Touch>,
}

impl World {
    /// With the bodies that `counts` accepts. Each takes over the force of the one that it follows.
    pub(super) fn touches_of<'a>(
        &self,
        id: BodyId,
        duration: f64,
        counts: impl Fn(&Body) -> bool,
        scratch: &'a mut TouchScratch,
    ) -> &'a [Touch] {
        let (body, TouchScratch { near, pinned, found, rigid, soft: facing }) = (&self.bodies[id], scratch);
        let Some(soft) = body.soft().filter(|_| body.def.enabled) else { return &[] };
        let margin = MARGIN * soft.mesh.cell + self.settings.gravity.length() * duration * duration;
        let region = soft.swept_bounds(duration).grown(margin);
        self.collisions.broad_phase.search(&|bounds| bounds.overlaps(&region), &mut |collider| {
            let other = &self.bodies[collider.body];
            near.extend(
                (collider.body != id && body.def.filter.collides_with(&other.def.filter) && counts(other))
                    .then_some(collider),
            );
        });
        soft.mark_pinned(self, pinned);
        found.clear();
        let mut search = Search { body, soft, pinned, duration, margin, found };
        for collider in near.drain(..) {
            match self.bodies[collider.body].soft() {
                Some(other) if soft.is_crushed || other.is_crushed => {}
                Some(other) => search.meet_soft(collider, &self.bodies[collider.body], other, facing),
                None => search.meet_rigid(collider, &self.bodies[collider.body], rigid),
            }
        }

        if found.len() > MAX_TOUCHES {
            found.sort_by(|a, b| a.gap.total_cmp(&b.gap).then(a.key.cmp(&b.key)));
            found.truncate(MAX_TOUCHES);
        }
        found.sort_unstable_by_key(|touch| touch.key);
        for touch in found.iter_mut() {
            touch.force = soft
                .touches
                .binary_search_by_key(&touch.key, |old| old.key)
                .map_or(DVec3::ZERO, |old| soft.touches[old].force);
        }
        found
    }
}

impl Search<'_> {
    fn add(
        &mut self,
        (collider, other): (ColliderId, &Body),
        feature: usize,
        site: Site,
        (gap, normal): (f64, DVec3),
    ) -> &mut Touch {
        let ride = Ride::find([other, self.body], other.motion.frame.local_vector(normal));
        self.found.push_mut(Touch {
            key: [collider.body.index() as u32, collider.index, feature as u32],
            other: collider.body,
            site,
            other_site: None,
            normal,
            gap,
            friction: (self.body.def.friction * other.def.friction).sqrt(),
            carried: ride.map_or(DVec3::ZERO, |ride| ride.velocity),
            force: DVec3::ZERO,
        })
    }

    fn meet_rigid(&mut self, collider: ColliderId, other: &Body, nodes: &mut Vec<Nearness>) {
        let (soft, own) = (self.soft, &other.def.colliders[collider.index as usize]);
        let (shape, pose, cell) = (&own.shape, other.pose() * own.pose, soft.mesh.cell);
        let deepest = if soft.pins.iter().any(|pin| pin.carrier == collider.body) {
            -EMBEDDED * cell
        } else if other.is_dynamic() {
            -ENGULFED * cell
        } else {
            f64::MIN
        };
        nodes.resize(soft.positions.len(), Nearness::default());
        // A blow travels, so a node may be sent on as fast as the body as a whole is met.
        let passing = self.body.motion.velocity.distance(other.motion.velocity);
        for &node in &soft.mesh.surface {
            let position = soft.positions[node];
            let speed = soft.velocities[node].distance(other.motion.velocity_at(position - other.center()));
            let (gap, outward) = shape.distance_to(pose.local_point(position));
            nodes[node] = Nearness { gap, outward, reach: self.margin + 1.5 * speed.max(passing) * self.duration };
            if !self.pinned[node] && (deepest..nodes[node].reach).contains(&gap) {
                self.add((collider, other), node, Site::node(node), (gap, pose.rotation * outward));
            }
        }
        let tips = tips_of(shape);
        let middle = tips.iter().sum::<DVec3>() / tips.len().max(1) as f64;
        for (index, facet) in soft.mesh.grid.facets.iter().enumerate() {
            let (corners, reach) = (facet.nodes.map(|node| nodes[node]), nodes[facet.nodes[0]].reach);
            // Distance is convex, so where all corners find the same slope, it is least at one of them.
            if corners.iter().all(|corner| corner.outward.dot(corners[0].outward) > 1.0 - 1e-9)
                || facet.nodes.iter().any(|&node| self.pinned[node])
            {
                continue;
            }
            let quad = Quad(soft.quad(facet).0.map(|corner| pose.local_point(corner)));
            let nearest_corner = corners.iter().map(|corner| corner.gap).fold(f64::INFINITY, f64::min);
            if nearest_corner > reach + 2.0 * quad.radius() {
                continue;
            }
            // One point a facet would let a small flat thing rock on it for ever.
            let (normal, first_key) = (quad.normal(), soft.positions.len() + soft.mesh.grid.facets.len());
            for (number, &corner) in tips.iter().enumerate().filter(|_| normal.dot(middle - quad.center()) > 0.0) {
                let at = quad.project(corner);
                let gap = (corner - quad.point(at)).dot(normal) - shape.rounding();
                if at == at.clamp(DVec2::ZERO, DVec2::ONE) && (-EMBEDDED * cell..reach).contains(&gap) {
                    let site = Site { nodes: facet.nodes, weights: Quad::weights(at) };
                    self.add((collider, other), first_key + number, site, (gap, pose.rotation * -normal));
                }
            }
            let (at, distance) = quad.nearest_to(shape);
            let (inward, outward) = (-quad.normal(), shape.distance_to(quad.point(at)).1);
            let is_on_edge = at.min_element() == 0.0 || at.max_element() == 1.0;
            let faces_it = inward.dot(outward) > if is_on_edge { 0.5 } else { -0.1 };
            if faces_it && (deepest..reach).contains(&distance) && distance < nearest_corner - 1e-3 * cell {
                let normal = if is_on_edge && distance > 0.0 { outward } else { inward };
                let site = Site { nodes: facet.nodes, weights: Quad::weights(at) };
                self.add((collider, other), soft.positions.len() + index, site, (distance, pose.rotation * normal));
            }
        }
    }

    /// Each node takes the nearest facet that it lies over, of those that face it.
    fn meet_soft(
        &mut self,
        collider: ColliderId,
        other_body: &Body,
        other: &Soft,
        Facing { normals, facets }: &mut Facing,
    ) {
        let (soft, pinned) = (self.soft, self.pinned);
        normals.clear();
        normals.resize(soft.positions.len(), DVec3::ZERO);
        for facet in &soft.mesh.grid.facets {
            let normal = soft.quad(facet).normal();
            facet.nodes.iter().for_each(|&node| normals[node] += normal);
        }
        let passing = self.body.motion.velocity.distance(other_body.motion.velocity);
        let (reach, depth) = (self.margin + 1.5 * passing * self.duration, 1.5 * other.mesh.cell);
        let quads = other.mesh.grid.facets.iter().map(|facet| (facet.nodes, other.quad(facet)));
        let boxed =
            quads.map(|(nodes, quad)| (nodes, quad, quad.normal(), Aabb::of_points(quad.0).grown(reach.max(depth))));
        facets.clear();
        facets.extend(boxed.filter(|(.., bounds)| bounds.overlaps(&soft.bounds)));
        for &node in soft.mesh.surface.iter().filter(|&&node| !pinned[node]) {
            let (position, facing) = (soft.positions[node], normals[node].normalize_or_zero());
            let near = facets.iter().filter(|(.., normal, bounds)| {
                normal.dot(facing) < -0.3 && bounds.contains(&Aabb::around(position, DVec3::ZERO))
            });
            let under = near.filter_map(|&(nodes, quad, normal, _)| {
                let over = quad.project(position);
                let at = over.clamp(DVec2::ZERO, DVec2::ONE);
                let (offset, gap) = (position - quad.point(at), (position - quad.point(at)).dot(normal));
                (over.distance(at) < 0.25 && (-depth..reach).contains(&gap)).then_some((
                    offset.length(),
                    nodes,
                    at,
                    (gap, normal),
                ))
            });
            if let Some((_, nodes, at, found)) = best_by(under, |(distance, ..)| -distance) {
                self.add((collider, other_body), node, Site::node(node), found).other_site =
                    Some(Site { nodes, weights: Quad::weights(at) });
            }
        }
    }
}

/// The points of a shape's core that it can stand on, apart from the one that is nearest.
fn tips_of(shape: &Shape) -> ArrayVec<DVec3, MAX_TIPS> {
    match shape {
        Shape::Sphere { .. } => ArrayVec::new(),
        Shape::Capsule { .. } => [DVec3::Y, DVec3::NEG_Y].into_iter().map(|way| shape.support(way)).collect(),
        Shape::Hull(hull) if hull.vertices.len() <= MAX_TIPS => hull.vertices.iter().copied().collect(),
        _ => (0..8).map(|corner| shape.support(Grid::corner(corner))).collect(),
    }
}
