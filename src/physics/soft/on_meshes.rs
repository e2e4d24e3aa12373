//! Finds where a soft body touches a triangle mesh. Its nodes meet the mesh's patches, and its facets meet the peaks and ridges
//! that would slip between the nodes.

use glam::{DVec2, DVec3};

use super::contact::MaterialPoint;
use super::detection::ContactSearch;
use super::surface::Quad;
use crate::geometry::{Aabb, MeshSweep, Patches, Pose, Ray, ScaledMesh, Shape, clip_to_plane, max_by_score};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    FACET_LEAD, NODE_LIFT, NODE_PATCHES, SOFT_EMBEDDED_DEPTH, SOFT_ENGULFED_DEPTH, SOFT_SPEED_MARGIN,
};

impl ContactSearch<'_> {
    /// `patches` is scratch memory.
    pub(super) fn collide_with_mesh(
        &mut self,
        own @ (collider, other): (ColliderId, &Body),
        mesh: &ScaledMesh,
        patches: &mut Patches,
    ) {
        let (soft, pose) = (self.soft, other.collider_pose(collider.place(), other.motion.frame));
        let (pinned, count) = (self.pinned, soft.positions.len());
        let passing = self.body.motion.velocity.distance(other.motion.velocity);
        let range = self.margin + SOFT_SPEED_MARGIN * passing * self.duration;
        for &node in soft.mesh.surface.iter().filter(|&&node| !pinned[node]) {
            let (position, place) = (soft.positions[node], pose.local_point(soft.positions[node]));
            let velocity = soft.velocities[node] - other.motion.velocity_at(position - other.center());
            let probe = self.outside(collider, node, mesh, &pose);
            let sweep = MeshSweep {
                mesh,
                rider: &Shape::Sphere { radius: 0.0 },
                pose: Pose { position: -probe, ..Pose::IDENTITY },
                travel: pose.local_vector(velocity) * (SOFT_SPEED_MARGIN * self.duration),
                margin: range,
                turned: 0.0,
                push_margin: 0.0,
                size: soft.mesh.cell,
                step: 0.0,
                up: DVec3::ZERO,
                true_meeting: None,
            };
            patches.clear();
            sweep.find(None, patches);
            let gap_of = |normal: DVec3, on_mesh: DVec3| (place - probe - on_mesh).dot(normal);
            let slack = |normal: DVec3, on_mesh: DVec3| gap_of(normal, on_mesh) + sweep.travel.dot(normal).min(0.0);
            // The nearest is always kept, since it tells later steps which side the node is on.
            if let Some((_, others)) = patches.list.split_first_mut() {
                others.sort_by(|a, b| slack(a.normal, a.points[0][1]).total_cmp(&slack(b.normal, b.points[0][1])));
            }
            for (number, patch) in patches.list.iter().take(NODE_PATCHES).enumerate() {
                let found = (gap_of(patch.normal, patch.points[0][1]), pose.rotation * patch.normal);
                self.add(own, number * count + node, MaterialPoint::node(node), found);
            }
        }
        for (index, facet) in soft.mesh.grid.facets.iter().enumerate() {
            let quad = Quad(soft.quad(facet).0.map(|corner| pose.local_point(corner)));
            if let Some((at, gap)) = peak_under(&quad, mesh, range, soft.mesh.cell)
                && !facet.nodes.iter().any(|&node| pinned[node])
            {
                let point = MaterialPoint { nodes: facet.nodes, weights: Quad::weights(at) };
                self.add(own, NODE_PATCHES * count + index, point, (gap, pose.rotation * -quad.normal()));
            }
        }
    }

    /// A node's place in the mesh's frame or, if it lies on the mesh or has gone a little through, a point just over that. A
    /// surface has no inside, so the node's side is that of its last contacts, or else that of the body's middle. In a corner it
    /// must be clear of all their faces.
    fn outside(&self, collider: ColliderId, node: usize, mesh: &ScaledMesh, pose: &Pose) -> DVec3 {
        let (soft, count) = (self.soft, self.soft.positions.len());
        let old_normal = |number: usize| {
            let key = [collider.body.index() as u32, collider.index, (number * count + node) as u32];
            soft.contacts.binary_search_by_key(&key, |old| old.key).ok().map(|old| soft.contacts[old].normal)
        };
        let old = (0..NODE_PATCHES).filter_map(old_normal).sum::<DVec3>().try_normalize();
        let back = pose
            .local_vector(old.unwrap_or_else(|| (self.body.center() - soft.positions[node]).normalize_or(DVec3::Y)));
        let (place, [depth, lift]) = (
            pose.local_point(soft.positions[node]),
            [SOFT_ENGULFED_DEPTH, NODE_LIFT].map(|part| part * soft.mesh.cell),
        );
        let ray = Ray { origin: place + back * depth, direction: -back };
        mesh.cast(&ray, depth + lift).map_or(place, |(hit, _)| ray.at(hit.distance - lift))
    }
}

/// Where on a facet the mesh comes nearest, and the gap (m) there, if that is within `range` and nearer than at any corner.
fn peak_under(quad: &Quad, mesh: &ScaledMesh, range: f64, cell: f64) -> Option<(DVec2, f64)> {
    let (normal, depth) = (quad.normal(), SOFT_EMBEDDED_DEPTH * cell);
    let region =
        Aabb::of_points(quad.0.into_iter().flat_map(|corner| [corner + normal * range, corner - normal * 2.0 * depth]));
    let mut nearest: Option<(DVec2, f64)> = None;
    mesh.triangles_in(&region, |index| {
        let mut over = clip_to_plane::<9>(&mesh.corners(index), quad.center() - normal * 1.5 * depth, -normal);
        for (from, to) in (0..4).map(|side| (quad.0[side], quad.0[(side + 1) % 4])) {
            over = clip_to_plane(&over, from, (to - from).cross(normal));
        }
        let gaps = over.into_iter().map(|point| {
            let at = quad.project(point).clamp(DVec2::ZERO, DVec2::ONE);
            (at, (point - quad.point(at)).dot(normal))
        });
        nearest = max_by_score(nearest.into_iter().chain(gaps), |&(_, gap)| -gap);
    });
    // A surface that goes on deep behind the facet runs past it, as a floor does past the body's side.
    let (at, gap) = nearest.filter(|(_, gap)| (-depth..range).contains(gap))?;
    let is_as_near = |corner: DVec3| {
        let ray = Ray { origin: corner - normal * depth, direction: normal };
        mesh.cast(&ray, depth + gap + FACET_LEAD * cell).is_some()
    };
    (!quad.0.into_iter().any(is_as_near)).then_some((at, gap))
}
