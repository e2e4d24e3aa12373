//! Keeps the edges between flush shapes from catching a soft body that slides over them.
//!
//! Seen from the next tile alone, a node on the floor is about to hit that tile's side. A *floor* is a plane that more of the
//! body's points lie over. An edge that is level with a floor is probed from just above it: a wall or a ramp is then met
//! with its own face, and a seam is not met at all.

use glam::DVec3;

use super::body::SoftBody;
use super::contact::SoftContact;
use crate::geometry::Ray;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    MAX_SOFT_FLOORS, SEAM_FLOOR_COSINE, SEAM_HEIGHT, SEAM_HEIGHT_PER_RADIUS, SOFT_ENGULFED_DEPTH, SOFT_FLOOR_COSINE,
};

/// A plane that some nodes have contacts with.
#[derive(Clone, Copy)]
struct Floor {
    /// It is `normal · point = offset`.
    normal: DVec3,
    offset: f64,
    /// The body that it belongs to, and the indices of that and of the collider.
    body: BodyId,
    collider: [u32; 2],
    /// Twice the number of nodes that have a near contact along its normal, and one more if it looks upward.
    weight: usize,
}

/// Scratch memory.
#[derive(Default)]
pub struct Seams {
    floors: Vec<Floor>,
    /// By node: a bit for each floor along whose normal it has a contact.
    borne: Vec<u32>,
    /// The indices of the contacts whose nodes lie between two flush faces.
    wedged: Vec<usize>,
}

impl Seams {
    /// Drops the contacts in `found` that are with seams, or turns them onto the surface beyond. `margin` (m) is the gap within
    /// which every node has a contact.
    pub fn smooth(
        &mut self,
        found: &mut Vec<SoftContact>,
        soft: &SoftBody,
        bodies: &Bodies,
        (gravity, margin): (DVec3, f64),
    ) {
        if found.iter().all(|contact| contact.key[..2] == found[0].key[..2]) {
            return;
        }
        let step = (SEAM_HEIGHT_PER_RADIUS * soft.bounds.size().length() / 2.0).min(SEAM_HEIGHT);
        self.free_wedged(found, soft, bodies, step);
        self.find_floors(found, soft, -gravity.normalize_or_zero(), margin);
        found.retain_mut(|contact| {
            contact.other_point.is_some() || self.settle(contact, (soft, bodies), [step, margin])
        });
    }

    /// A node that has sunk in at a seam has its nearest ways out into the tiles on either side. It is sent instead through
    /// their faces that look toward the body.
    fn free_wedged(&mut self, found: &mut [SoftContact], soft: &SoftBody, bodies: &Bodies, step: f64) {
        let of_node = |contact: &&SoftContact| contact.other_point.is_none() && contact.point.is_node();
        self.wedged.clear();
        for (index, own) in found.iter().enumerate().filter(|(_, own)| of_node(own) && own.gap <= step) {
            let is_opposed = |other: &SoftContact| {
                other.point.nodes == own.point.nodes
                    && own.gap + other.gap <= step
                    && is_parallel(own.normal, -other.normal)
            };
            self.wedged.extend(found.iter().position(is_opposed).into_iter().flat_map(|other| [index, other]));
        }
        for &index in &self.wedged {
            let contact = &mut found[index];
            let (other, collider) = (&bodies[contact.other], contact.key[1] as usize);
            let (shape, pose) = (other.shape(collider), other.collider_pose(collider, other.motion.frame));
            let place = soft.positions[contact.point.nodes[0]];
            if let Some(face) =
                shape.feature_normal(pose.local_vector(soft.bounds.center() - place).normalize_or(DVec3::Y))
                && let gap = (pose.local_point(place) - shape.support(face)).dot(face)
                && gap > -SOFT_ENGULFED_DEPTH * soft.mesh.cell
            {
                (contact.gap, contact.normal) = (gap, pose.rotation * face);
            }
        }
    }

    fn find_floors(&mut self, found: &[SoftContact], soft: &SoftBody, up: DVec3, margin: f64) {
        let of_nodes = found.iter().filter(|contact| contact.other_point.is_none() && contact.point.is_node());
        let near = of_nodes.clone().filter(|contact| contact.gap < margin);
        self.floors.clear();
        // The contacts of one collider lie together.
        for contact in near.clone() {
            let collider = [contact.key[0], contact.key[1]];
            let mut own = self.floors.iter_mut().rev().take_while(|floor| floor.collider == collider);
            match own.find(|floor| is_parallel(floor.normal, contact.normal)) {
                Some(floor) => floor.weight += 1,
                None => {
                    let offset = soft.positions[contact.point.nodes[0]].dot(contact.normal) - contact.gap;
                    self.floors.push(Floor {
                        normal: contact.normal,
                        offset,
                        body: contact.other,
                        collider,
                        weight: 1,
                    });
                }
            }
        }
        let rank = |floor: &Floor| (std::cmp::Reverse(floor.weight), floor.collider, floor.offset.to_bits());
        self.floors.sort_unstable_by_key(rank);
        self.floors.truncate(MAX_SOFT_FLOORS);
        self.mark_borne(near, soft);
        for (index, floor) in self.floors.iter_mut().enumerate() {
            let count = soft.mesh.surface.iter().filter(|&&node| self.borne[node] >> index & 1 == 1).count();
            floor.weight = 2 * count + usize::from(floor.normal.dot(up) > SEAM_FLOOR_COSINE);
        }
        self.floors.sort_unstable_by_key(rank);
        self.mark_borne(of_nodes, soft);
    }

    fn mark_borne<'a>(&mut self, contacts: impl Iterator<Item = &'a SoftContact>, soft: &SoftBody) {
        self.borne.clear();
        self.borne.resize(soft.positions.len(), 0);
        for contact in contacts {
            let along = self.floors.iter().enumerate().filter(|(_, floor)| is_parallel(floor.normal, contact.normal));
            along.for_each(|(index, _)| self.borne[contact.point.nodes[0]] |= 1 << index);
        }
    }

    /// Returns whether the contact is to be kept. `step` is the height (m) that counts as level.
    fn settle(
        &self,
        contact: &mut SoftContact,
        (soft, bodies): (&SoftBody, &Bodies),
        [step, margin]: [f64; 2],
    ) -> bool {
        let own =
            self.floors.iter().find(|floor| is_parallel(floor.normal, contact.normal)).map_or(0, |floor| floor.weight);
        let place = contact.point.blend(&soft.positions);
        let edge = place - contact.normal * contact.gap;
        let height = |floor: &Floor, point: DVec3| point.dot(floor.normal) - floor.offset;
        // A node that has sunk into the floor meets the sides that the tiles turn to each other.
        let is_buried = |floor: &Floor| {
            let (body, index) = (&bodies[floor.body], floor.collider[1] as usize);
            let beyond = body.collider_pose(index, body.motion.frame).local_point(edge + contact.normal * step);
            body.shape(index).signed_distance(beyond).0 < 0.0
        };
        let is_sunk_facet = !contact.point.is_node() && contact.gap < 0.0;
        let is_level = |&(_, floor): &(usize, &Floor)| {
            floor.weight > own
                && height(floor, edge) <= step
                && (height(floor, edge).min(height(floor, place)) >= -step || is_sunk_facet || is_buried(floor))
        };
        let Some((index, floor)) = self.floors.iter().enumerate().find(is_level) else { return true };
        let Some(outward) = contact.normal.reject_from_normalized(floor.normal).try_normalize() else { return true };
        let (other, collider) = (&bodies[contact.other], contact.key[1] as usize);
        let origin = edge + floor.normal * (step - height(floor, edge).min(0.0)) + outward * step;
        let ray = Ray { origin, direction: -outward };
        let hit = ray.hit(other.shape(collider), &other.collider_pose(collider, other.motion.frame));
        if let Some(hit) = hit.filter(|hit| hit.distance < soft.mesh.cell) {
            let gap = (place - ray.at(hit.distance)).dot(hit.normal);
            if contact.point.is_node() && gap >= contact.gap.min(0.0) - step {
                (contact.gap, contact.normal) = (gap, hit.normal);
            }
            return true;
        }
        let is_high = |node: usize| !contact.point.is_node() && height(floor, soft.positions[node]) > margin;
        let is_safe = |node: usize| self.borne[node] >> index & 1 == 1 || is_high(node);
        if contact.point.parts().all(|(node, _)| is_safe(node)) {
            return false;
        } else if contact.point.is_node() && contact.gap <= height(floor, place).max(0.0) + step {
            (contact.gap, contact.normal) = (height(floor, place), floor.normal);
        }
        true
    }
}

fn is_parallel(a: DVec3, b: DVec3) -> bool {
    a.dot(b) > SOFT_FLOOR_COSINE
}
