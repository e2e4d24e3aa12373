//! A contact with a mesh, which takes its manifold from one of its pair's patches.

use super::Contact;
use super::upkeep::Upkeep;
use crate::geometry::{Hint, Patch, Pose, Separation};
use crate::physics::collision::forces::CachedForces;
use crate::physics::collision::mesh_pairs::MeshPair;
use crate::physics::collision::points::ContactPoint;
use crate::physics::collision::prediction::passage::patch_reach;
use crate::physics::dynamics::body::Body;

impl Contact {
    /// Takes the patch that its slot has now. It keeps no forces from a patch that faced another way.
    pub(super) fn follow_patch(&mut self, pair: &MeshPair, bodies: [&Body; 2], b_in_a: &Pose) {
        let Some(patch @ Patch { normal, points, is_flat, .. }) = pair.patch(self.slot) else {
            return self.take_points(bodies, [].into_iter());
        };
        if pair.is_renewed || self.made_at.0[0].is_nan() {
            if normal.dot(self.local_normal) < 0.5 {
                self.forces = CachedForces::default();
            }
            (self.local_normal, self.is_on_face, self.made_at) = (*normal, *is_flat, Default::default());
            self.take_points(
                bodies,
                points.iter().map(|&anchors| ContactPoint { anchors, gap: 0.0, impact_offset: 0.0 }),
            );
        }
        let rolling_since = pair.rolling_since().filter(|_| self.points.len() < 3);
        self.upkeep = if rolling_since.is_some() && self.is_on_face { Upkeep::Rolling } else { Upkeep::Fixed };
        if let Some(made_at) = rolling_since {
            self.roll_on_patch(pair, patch, bodies, [made_at, b_in_a]);
        }
    }

    /// Follows a round rider that has hardly moved since the second body had the pose `made_at`.
    fn roll_on_patch(&mut self, pair: &MeshPair, patch: &Patch, bodies: [&Body; 2], [made_at, b_in_a]: [&Pose; 2]) {
        let (side, reach) = (pair.mesh_side, patch_reach(self.size()));
        if patch.is_flat {
            let face = if side == 0 { patch.normal } else { made_at.local_vector(-patch.normal) };
            self.roll(bodies, b_in_a, (side, face), reach);
        } else if let Some(mesh) = bodies[side].shape(self.shapes[side].into()).as_mesh()
            && self.points.least_gap() < reach
        {
            let frames = [Pose::IDENTITY, *b_in_a];
            let placed = |side: usize| bodies[side].collider_pose(self.shapes[side].into(), frames[side]);
            let (rider, sign) = (placed(1 - side), [-1.0, 1.0][side]);
            let (in_rider, guess) = (rider.local_pose(&placed(side)), rider.local_vector(self.local_normal * sign));
            let Separation { normal, distance, on_a } = Separation::to_triangle(
                bodies[1 - side].shape(self.shapes[1 - side].into()),
                mesh.corners(patch.maker).map(|corner| in_rider.point(corner)),
                f64::INFINITY,
                &mut Hint { normal: Some(guess), ..Hint::default() },
            );
            let (on_rider, on_mesh) = (rider.point(on_a), rider.point(on_a + normal * distance));
            let [on_a, on_b] = if side == 0 { [on_mesh, on_rider] } else { [on_rider, on_mesh] };
            self.points.move_first([on_a, b_in_a.local_point(on_b)]);
            self.local_normal = rider.rotation * normal * sign;
        }
    }
}
