//! Keeps the edges between flush shapes from catching a soft body that slides over them.
//!
//! Seen from the next tile alone, a node on the floor is about to hit that tile's side. A *floor* is a plane that more of the
//! body's points lie over. An edge that is level with a floor is probed from just above it: a wall or a ramp is then met
//! with its own face, and a seam is not met at all.

use std::borrow::Cow;

use glam::DVec3;

use super::body::SoftBody;
use super::contact::SoftContact;
use crate::geometry::{Pose, Ray, Shape};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::collision::prediction::seams::seam_height;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::tuning::{
    MAX_SOFT_FLOORS, SEAM_FLOOR_COSINE, SOFT_BRIDGED_COSINE, SOFT_BRIDGED_GAP, SOFT_ENGULFED_DEPTH, SOFT_FLOOR_COSINE,
};

/// A plane that some nodes have contacts with.
#[derive(Clone, Copy)]
struct Floor {
    /// It is `normal · point = offset`.
    normal: DVec3,
    offset: f64,
    collider: ColliderId,
    /// Twice the number of nodes that have a near contact in its plane, and one more if it looks upward.
    weight: usize,
}

impl Floor {
    /// m
    fn height_of(&self, point: DVec3) -> f64 {
        point.dot(self.normal) - self.offset
    }
}

/// Scratch memory.
#[derive(Default)]
pub struct Seams {
    floors: Vec<Floor>,
    /// By node: a bit for each floor in whose plane it has a contact.
    borne: Vec<u32>,
    /// The indices of the contacts whose nodes lie between two tiles, each with its new gap (m) and normal.
    bridged: Vec<(usize, (f64, DVec3))>,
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
        if found.iter().all(|contact| contact.collider() == found[0].collider()) {
            return;
        }
        let step = seam_height(soft.bounds.size().length() / 2.0);
        self.bridge_gaps(found, (soft, bodies), [step, margin]);
        self.find_floors(found, soft, -gravity.normalize_or_zero(), [step, margin]);
        found.retain_mut(|contact| {
            contact.other_point.is_some() || self.settle(contact, (soft, bodies), [step, margin])
        });
    }

    /// A node over a narrow gap, or one that has sunk in at a seam, is nearest to the sides of the tiles. The body cannot
    /// follow it in there, so it is borne by the plane that the tiles share.
    fn bridge_gaps(
        &mut self,
        found: &mut [SoftContact],
        (soft, bodies): (&SoftBody, &Bodies),
        [step, margin]: [f64; 2],
    ) {
        let reach = margin.max(SOFT_BRIDGED_GAP * soft.mesh.cell);
        let is_near = |contact: &SoftContact| contact.is_node_on_rigid() && contact.gap < reach;
        self.bridged.clear();
        for (first, a) in found.iter().enumerate().filter(|(_, a)| is_near(a)) {
            let others =
                found.iter().enumerate().skip(first + 1).filter(|(_, b)| b.point.nodes == a.point.nodes && is_near(b));
            for (second, b) in others {
                let planes = shared_face([a, b], (soft, bodies), step);
                self.bridged.extend(planes.into_iter().flat_map(|plane| [(first, plane), (second, plane)]));
            }
        }
        self.bridged.iter().for_each(|&(index, plane)| (found[index].gap, found[index].normal) = plane);
    }

    fn find_floors(&mut self, found: &[SoftContact], soft: &SoftBody, up: DVec3, [step, margin]: [f64; 2]) {
        let of_nodes = found.iter().filter(|contact| contact.is_node_on_rigid());
        let near = of_nodes.clone().filter(|contact| contact.gap < margin);
        self.floors.clear();
        // The contacts of one collider lie together.
        for contact in near.clone() {
            let collider = contact.collider();
            let mut own = self.floors.iter_mut().rev().take_while(|floor| floor.collider == collider);
            match own.find(|floor| is_parallel(floor.normal, contact.normal)) {
                Some(floor) => floor.weight += 1,
                None => {
                    let offset = soft.positions[contact.point.nodes[0]].dot(contact.normal) - contact.gap;
                    self.floors.push(Floor { normal: contact.normal, offset, collider, weight: 1 });
                }
            }
        }
        let rank = |&Floor { weight, collider, offset, .. }: &Floor| {
            (std::cmp::Reverse(weight), collider.body.index(), collider.index, offset.to_bits())
        };
        self.floors.sort_unstable_by_key(rank);
        self.floors.truncate(MAX_SOFT_FLOORS);
        self.mark_borne(near, soft, step);
        for (index, floor) in self.floors.iter_mut().enumerate() {
            let count = soft.mesh.surface.iter().filter(|&&node| self.borne[node] >> index & 1 == 1).count();
            floor.weight = 2 * count + usize::from(floor.normal.dot(up) > SEAM_FLOOR_COSINE);
        }
        self.floors.sort_unstable_by_key(rank);
        self.mark_borne(of_nodes, soft, step);
    }

    fn mark_borne<'a>(&mut self, contacts: impl Iterator<Item = &'a SoftContact>, soft: &SoftBody, step: f64) {
        self.borne.clear();
        self.borne.resize(soft.positions.len(), 0);
        for contact in contacts {
            let node = contact.point.nodes[0];
            for (index, floor) in self.floors.iter().enumerate() {
                let is_level = (floor.height_of(soft.positions[node]) - contact.gap).abs() <= step;
                self.borne[node] |= u32::from(is_level && is_parallel(floor.normal, contact.normal)) << index;
            }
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
        // A node that has sunk into the floor meets the sides that the tiles turn to each other.
        let is_buried = |floor: &Floor| {
            let (shape, pose) = placed(floor.collider, bodies);
            shape.signed_distance(pose.local_point(edge + contact.normal * step)).0 < 0.0
        };
        let is_sunk_facet = !contact.point.is_node() && contact.gap < 0.0;
        let is_level = |&(_, floor): &(usize, &Floor)| {
            floor.weight > own
                && floor.height_of(edge) <= step
                && (floor.height_of(edge).min(floor.height_of(place)) >= -step || is_sunk_facet || is_buried(floor))
        };
        let Some((index, floor)) = self.floors.iter().enumerate().find(is_level) else { return true };
        let Some(outward) = contact.normal.reject_from_normalized(floor.normal).try_normalize() else { return true };
        let (shape, pose) = placed(contact.collider(), bodies);
        let origin = edge + floor.normal * (step - floor.height_of(edge).min(0.0)) + outward * step;
        let ray = Ray { origin, direction: -outward };
        if let Some(hit) = ray.hit(&shape, &pose).filter(|hit| hit.distance < soft.mesh.cell) {
            let gap = (place - ray.at(hit.distance)).dot(hit.normal);
            if contact.point.is_node() && gap >= contact.gap.min(0.0) - step {
                (contact.gap, contact.normal) = (gap, hit.normal);
            }
            return true;
        }
        let is_high = |node: usize| !contact.point.is_node() && floor.height_of(soft.positions[node]) > margin;
        let is_safe = |node: usize| self.borne[node] >> index & 1 == 1 || is_high(node);
        if contact.point.parts().all(|(node, _)| is_safe(node)) {
            return false;
        } else if contact.point.is_node() && contact.gap <= floor.height_of(place).max(0.0) + step {
            (contact.gap, contact.normal) = (floor.height_of(place), floor.normal);
        }
        true
    }
}

/// The gap (m) to a face in whose plane two shapes lie flush, and its normal, if a node's two contacts with them show that it
/// lies between them.
fn shared_face(
    pair @ [a, b]: [&SoftContact; 2],
    (soft, bodies): (&SoftBody, &Bodies),
    step: f64,
) -> Option<(f64, DVec3)> {
    let (place, cell) = (soft.positions[a.point.nodes[0]], soft.mesh.cell);
    if is_parallel(a.normal, b.normal) || (a.normal * a.gap).distance(b.normal * b.gap) > SOFT_BRIDGED_GAP * cell {
        return None;
    }
    let [(shape, pose), (other, other_pose)] = pair.map(|contact| placed(contact.collider(), bodies));
    let (inward, mut best) = (soft.bounds.center() - place, None::<(f64, DVec3)>);
    shape.faces_toward(pose.local_point(place), -SOFT_ENGULFED_DEPTH * cell, |face| {
        let normal = pose.rotation * face;
        let [gap, other_gap] = [(&shape, pose), (&other, other_pose)]
            .map(|(shape, pose)| (place - shape.support_at(&pose, normal)).dot(normal) - shape.convex_radius());
        let [from_a, from_b] = pair.map(|contact| contact.normal.reject_from_normalized(normal).normalize_or_zero());
        if (gap - other_gap).abs() <= step
            && from_a.dot(from_b) < -SOFT_BRIDGED_COSINE
            && inward.dot(normal) > best.map_or(0.0, |(_, old)| inward.dot(old))
        {
            best = Some((gap.min(other_gap), normal));
        }
    });
    best
}

fn placed(collider: ColliderId, bodies: &Bodies) -> (Cow<'_, Shape>, Pose) {
    collider.placed(&bodies[collider.body], bodies[collider.body].motion.frame)
}

fn is_parallel(a: DVec3, b: DVec3) -> bool {
    a.dot(b) > SOFT_FLOOR_COSINE
}
