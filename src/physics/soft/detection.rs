//! Finds where a soft body touches others, or may within the step.
//!
//! Its nodes meet shapes and other soft bodies' facets. Its facets meet the corners, edges and curves of shapes,
//! which would otherwise slip between the nodes.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use super::body::SoftBody;
use super::contact::{MaterialPoint, SoftContact};
use super::pinning::mark_pinned;
use super::seams::Seams;
use super::shields::drop_shielded;
use super::surface::Quad;
use super::turning::{Swing, follow_turning};
use crate::geometry::{Aabb, HexMesh, Patches, Pose, Ray, Shape, max_by_score};
use crate::physics::collision::belt_contact::BeltContact;
use crate::physics::collision::broad_phase::{BroadPhase, ColliderId};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    FACET_EDGE_FACING, FACET_FACING, FACET_LEAD, MAX_SHAPE_CORNERS, MAX_SOFT_CONTACTS, SOFT_CONTACT_MARGIN,
    SOFT_EMBEDDED_DEPTH, SOFT_ENGULFED_DEPTH, SOFT_PAIR_DEPTH, SOFT_PAIR_FACING, SOFT_PAIR_OVERHANG, SOFT_SPEED_MARGIN,
};

/// Finds the contacts of one soft body at a time. It holds only scratch memory.
#[derive(Default)]
pub struct SoftContactFinder {
    near: Vec<ColliderId>,
    pinned: Vec<bool>,
    found: Vec<SoftContact>,
    rigid: Vec<NodeDistance>,
    soft: Facing,
    patches: Patches,
    seams: Seams,
}

/// A node's distance (m) from a shape, the direction out of that shape, and the distance within which the two may meet
/// in this step.
#[derive(Clone, Copy, Default)]
struct NodeDistance {
    gap: f64,
    outward: DVec3,
    range: f64,
}

#[derive(Default)]
struct Facing {
    /// The unit normal at each node of the searching body, once it has met a soft one.
    normals: Vec<DVec3>,
    facets: Vec<NearFacet>,
}

/// A facet of another soft body.
struct NearFacet {
    nodes: [usize; 4],
    quad: Quad,
    normal: DVec3,
    /// The box within which a node may meet it.
    reach: Aabb,
}

pub(super) struct ContactSearch<'a> {
    pub body: &'a Body,
    pub soft: &'a SoftBody,
    pub pinned: &'a [bool],
    pub duration: f64,
    /// The distance (m) within which a contact is made, before what the speed adds.
    pub margin: f64,
    found: &'a mut Vec<SoftContact>,
}

impl SoftContactFinder {
    /// The contacts of the soft body `id` with the bodies that `counts` accepts, sorted by key.
    /// Each is warm started with the force of the last step's contact that has the same key.
    pub fn find(
        &mut self,
        id: BodyId,
        (bodies, broad_phase): (&Bodies, &BroadPhase),
        (gravity, duration): (DVec3, f64),
        counts: impl Fn(&Body) -> bool,
    ) -> &[SoftContact] {
        let (body, Self { near, pinned, found, rigid, soft: facing, patches, seams }) = (&bodies[id], self);
        let Some(soft) = body.soft().filter(|_| body.def.enabled) else { return &[] };
        let margin = margin_of(soft, gravity, duration);
        colliders_near(id, (bodies, broad_phase), (gravity, duration), |collider, other| {
            near.extend(
                (counts(other) && Swing::of(soft, (collider, other), duration) != Swing::Clear).then_some(collider),
            );
        });
        mark_pinned(soft, bodies, pinned);
        found.clear();
        facing.normals.clear();
        let mut search = ContactSearch { body, soft, pinned, duration, margin, found };
        for collider in near.drain(..) {
            match bodies[collider.body].soft() {
                Some(other) if soft.is_crushed || other.is_crushed => {}
                Some(other) => search.collide_with_soft(collider, &bodies[collider.body], other, facing),
                None => match bodies[collider.body].shape(collider.place()).as_mesh() {
                    Some(mesh) => search.collide_with_mesh((collider, &bodies[collider.body]), mesh, patches),
                    None => search.collide_with_rigid(collider, &bodies[collider.body], rigid),
                },
            }
        }

        seams.smooth(found, soft, bodies, (gravity, margin));
        for contact in found.iter_mut() {
            let other = &bodies[contact.other];
            contact.arm = contact.point.blend(&soft.positions) - contact.normal * contact.gap - other.center();
            let belt_contact = BeltContact::find([other, body], other.motion.frame.local_vector(contact.normal));
            contact.carried = belt_contact.map_or(DVec3::ZERO, |belt_contact| belt_contact.velocity);
            follow_turning(contact, [body, other], duration);
        }
        drop_shielded(found, soft, bodies);
        if found.len() > MAX_SOFT_CONTACTS {
            found.sort_by(|a, b| a.gap.total_cmp(&b.gap).then(a.key.cmp(&b.key)));
            found.truncate(MAX_SOFT_CONTACTS);
        }
        found.sort_unstable_by_key(|contact| contact.key);
        for contact in found.iter_mut() {
            contact.force = soft
                .contacts
                .binary_search_by_key(&contact.key, |old| old.key)
                .map_or(DVec3::ZERO, |old| soft.contacts[old].force);
        }
        found
    }
}

/// The distance (m) within which a contact is made, before what the speed adds.
fn margin_of(soft: &SoftBody, gravity: DVec3, duration: f64) -> f64 {
    SOFT_CONTACT_MARGIN * soft.mesh.cell + gravity.length() * duration * duration
}

/// Visits each collider that the soft body `id` may meet within `duration`, with its body.
pub(super) fn colliders_near(
    id: BodyId,
    (bodies, broad_phase): (&Bodies, &BroadPhase),
    (gravity, duration): (DVec3, f64),
    mut visit: impl FnMut(ColliderId, &Body),
) {
    let body = &bodies[id];
    let Some(soft) = body.soft().filter(|_| body.def.enabled) else { return };
    let region = soft.swept_bounds(duration).grown(margin_of(soft, gravity, duration));
    broad_phase.overlapping(&region, |collider| {
        let other = &bodies[collider.body];
        if collider.body != id && body.def.filter.collides_with(&other.def.filter) {
            visit(collider, other);
        }
    });
}

impl ContactSearch<'_> {
    pub(super) fn add(
        &mut self,
        (collider, other): (ColliderId, &Body),
        feature: usize,
        point: MaterialPoint,
        (gap, normal): (f64, DVec3),
    ) -> &mut SoftContact {
        self.found.push_mut(SoftContact {
            key: [collider.body.index() as u32, collider.index, feature as u32],
            other: collider.body,
            point,
            other_point: None,
            normal,
            gap,
            friction: self.body.def.surface.against(other.def.surface_of(collider.index as usize)).friction,
            arm: DVec3::ZERO,
            carried: DVec3::ZERO,
            force: DVec3::ZERO,
        })
    }

    /// The gap and the direction, in the shape's frame, of a node that has got past the middle of a thin shape. It must
    /// leave on the side where it entered, though the `nearest` way out is through the far side.
    fn way_back(
        &self,
        collider: ColliderId,
        node: usize,
        (shape, pose): (&Shape, &Pose),
        nearest: DVec3,
    ) -> Option<(f64, DVec3)> {
        let key = [collider.body.index() as u32, collider.index, node as u32];
        let old = &self.soft.contacts[self.soft.contacts.binary_search_by_key(&key, |old| old.key).ok()?];
        let entered = Some(pose.local_vector(old.normal)).filter(|entered| entered.dot(nearest) < 0.0)?;
        let place = pose.local_point(self.soft.positions[node]);
        let ray = Ray { origin: place + entered * SOFT_ENGULFED_DEPTH * self.soft.mesh.cell, direction: -entered };
        let hit = ray.hit(shape, &Pose::IDENTITY)?;
        let gap = (place - ray.origin).dot(hit.normal) - hit.distance * ray.direction.dot(hit.normal);
        (gap < 0.0 && hit.distance > 0.0).then_some((gap, hit.normal))
    }

    fn collide_with_rigid(&mut self, collider: ColliderId, other: &Body, nodes: &mut Vec<NodeDistance>) {
        let (soft, own) = (self.soft, &other.def.colliders[collider.index as usize]);
        let (shape, pose, cell) = (&own.shape, other.pose() * own.pose, soft.mesh.cell);
        let deepest = if soft.pins.iter().any(|pin| pin.carrier == collider.body) {
            -SOFT_EMBEDDED_DEPTH * cell
        } else if other.is_dynamic() {
            -SOFT_ENGULFED_DEPTH * cell
        } else {
            f64::MIN
        };
        nodes.resize(soft.positions.len(), NodeDistance::default());
        // A blow travels, so a node may be sent on as fast as the body as a whole is met.
        let passing = self.body.motion.velocity.distance(other.motion.velocity);
        for &node in &soft.mesh.surface {
            let position = soft.positions[node];
            let speed = soft.velocities[node].distance(other.motion.velocity_at(position - other.center()));
            let nearest = shape.signed_distance(pose.local_point(position));
            let (gap, outward) = self.way_back(collider, node, (shape, &pose), nearest.1).unwrap_or(nearest);
            nodes[node] = NodeDistance {
                gap,
                outward,
                range: self.margin + SOFT_SPEED_MARGIN * speed.max(passing) * self.duration,
            };
            if !self.pinned[node] && (deepest..nodes[node].range).contains(&gap) {
                self.add((collider, other), node, MaterialPoint::node(node), (gap, pose.rotation * outward));
            }
        }
        let shape_corners = corners_of(shape);
        let middle = shape_corners.iter().sum::<DVec3>() / shape_corners.len().max(1) as f64;
        for (index, facet) in soft.mesh.grid.facets.iter().enumerate() {
            let (corners, range) = (facet.nodes.map(|node| nodes[node]), nodes[facet.nodes[0]].range);
            // Distance is convex, so where all corners find the same slope, it is least at one of them.
            if corners.iter().all(|corner| corner.outward.dot(corners[0].outward) > 1.0 - 1e-9)
                || facet.nodes.iter().any(|&node| self.pinned[node])
            {
                continue;
            }
            let quad = Quad(soft.quad(facet).0.map(|corner| pose.local_point(corner)));
            let nearest_corner = corners.iter().map(|corner| corner.gap).fold(f64::INFINITY, f64::min);
            if nearest_corner > range + 2.0 * quad.radius() {
                continue;
            }
            // The shape's corners get contacts too, since with one point on each facet a small flat thing would rock
            // for ever.
            let (normal, first_key) = (quad.normal(), soft.positions.len() + soft.mesh.grid.facets.len());
            for (number, &corner) in
                shape_corners.iter().enumerate().filter(|_| normal.dot(middle - quad.center()) > 0.0)
            {
                let at = quad.project(corner);
                let offset = corner - quad.point(at);
                let gap = offset.dot(normal) - shape.convex_radius();
                // On a warped facet, the projection of a corner that lies far to one side can land anywhere.
                let is_over = at == at.clamp(DVec2::ZERO, DVec2::ONE)
                    && offset.cross(normal).length() <= offset.dot(normal).abs() + SOFT_EMBEDDED_DEPTH * cell;
                if is_over && (-SOFT_EMBEDDED_DEPTH * cell..range).contains(&gap) {
                    let point = MaterialPoint { nodes: facet.nodes, weights: Quad::weights(at) };
                    self.add((collider, other), first_key + number, point, (gap, pose.rotation * -normal));
                }
            }
            let (at, distance) = quad.nearest_to(shape);
            let (inward, outward) = (-quad.normal(), shape.signed_distance(quad.point(at)).1);
            let is_on_edge = at.min_element() == 0.0 || at.max_element() == 1.0;
            let faces_it = inward.dot(outward) > if is_on_edge { FACET_EDGE_FACING } else { FACET_FACING };
            if faces_it && (deepest..range).contains(&distance) && distance < nearest_corner - FACET_LEAD * cell {
                let normal = if is_on_edge && distance > 0.0 { outward } else { inward };
                let point = MaterialPoint { nodes: facet.nodes, weights: Quad::weights(at) };
                self.add((collider, other), soft.positions.len() + index, point, (distance, pose.rotation * normal));
            }
        }
    }

    /// Gives each node a contact with the nearest facet of the other body that it lies over and that faces it.
    fn collide_with_soft(
        &mut self,
        collider: ColliderId,
        other_body: &Body,
        other: &SoftBody,
        Facing { normals, facets }: &mut Facing,
    ) {
        let (soft, pinned) = (self.soft, self.pinned);
        if normals.is_empty() {
            normals.resize(soft.positions.len(), DVec3::ZERO);
            for facet in &soft.mesh.grid.facets {
                let normal = soft.quad(facet).normal();
                facet.nodes.iter().for_each(|&node| normals[node] += normal);
            }
            normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        }
        let passing = self.body.motion.velocity.distance(other_body.motion.velocity);
        let (range, depth) =
            (self.margin + SOFT_SPEED_MARGIN * passing * self.duration, SOFT_PAIR_DEPTH * other.mesh.cell);
        let [own_reach, other_reach] = [soft.bounds, other.bounds].map(|bounds| bounds.grown(range.max(depth)));
        let quads = other.mesh.grid.facets.iter().map(|facet| (facet.nodes, other.quad(facet)));
        facets.clear();
        facets.extend(quads.filter(|(_, quad)| Aabb::of_points(quad.0).overlaps(&own_reach)).map(|(nodes, quad)| {
            let reach = Aabb::of_points(quad.0).grown(range.max(depth));
            NearFacet { nodes, quad, normal: quad.normal(), reach }
        }));
        let is_in = |bounds: Aabb, node: usize| bounds.contains(&Aabb::around(soft.positions[node], DVec3::ZERO));
        for &node in soft.mesh.surface.iter().filter(|&&node| !pinned[node] && is_in(other_reach, node)) {
            let (position, facing) = (soft.positions[node], normals[node]);
            let near =
                facets.iter().filter(|facet| facet.normal.dot(facing) < -SOFT_PAIR_FACING && is_in(facet.reach, node));
            let under = near.filter_map(|&NearFacet { nodes, quad, normal, .. }| {
                let over = quad.project(position);
                let at = over.clamp(DVec2::ZERO, DVec2::ONE);
                let (offset, gap) = (position - quad.point(at), (position - quad.point(at)).dot(normal));
                (over.distance(at) < SOFT_PAIR_OVERHANG && (-depth..range).contains(&gap)).then_some((
                    offset.length(),
                    nodes,
                    at,
                    (gap, normal),
                ))
            });
            if let Some((_, nodes, at, found)) = max_by_score(under, |(distance, ..)| -distance) {
                self.add((collider, other_body), node, MaterialPoint::node(node), found).other_point =
                    Some(MaterialPoint { nodes, weights: Quad::weights(at) });
            }
        }
    }
}

/// The corners of a shape, without its rounding, that it can stand on.
fn corners_of(shape: &Shape) -> ArrayVec<DVec3, MAX_SHAPE_CORNERS> {
    match shape {
        Shape::Sphere { .. } => ArrayVec::new(),
        Shape::Capsule { .. } => {
            [DVec3::Y, DVec3::NEG_Y].into_iter().map(|direction| shape.support(direction)).collect()
        }
        Shape::Hull(hull) if hull.vertices.len() <= MAX_SHAPE_CORNERS => hull.vertices.iter().copied().collect(),
        _ => (0..8).map(|corner| shape.support(HexMesh::corner(corner))).collect(),
    }
}
