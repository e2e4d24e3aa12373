//! Rigid shapes that lie between a soft body and another rigid one.

use arrayvec::ArrayVec;

use super::body::SoftBody;
use super::contact::SoftContact;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{MAX_COUPLED_BODIES, SOFT_STOP_BAND};

/// Drops the contacts that could close only through a dynamic shape that lies on the soft body, as a weight's could
/// through the plate under it. The prediction would have both press on the same nodes.
pub fn drop_shielded(found: &mut Vec<SoftContact>, soft: &SoftBody, bodies: &Bodies) {
    let mut shields = ArrayVec::<(BodyId, usize), MAX_COUPLED_BODIES>::new();
    for contact in found.iter().filter(|contact| contact.gap < SOFT_STOP_BAND * soft.mesh.cell) {
        let (shield, other) = ((contact.other, contact.key[1] as usize), &bodies[contact.other]);
        if other.is_dynamic() && other.soft.is_none() && !shields.contains(&shield) {
            _ = shields.try_push(shield);
        }
    }
    for (id, index) in shields {
        let (shape, pose) = (bodies[id].shape(index), bodies[id].collider_pose(index, bodies[id].motion.frame));
        found.retain(|contact| {
            contact.other == id || contact.gap < shape.thickness() / 2.0 || {
                let place = pose.local_point(contact.point.blend(&soft.positions));
                let depth = (shape.signed_distance(place).0 + shape.thickness() / 2.0).clamp(0.0, contact.gap);
                shape.signed_distance(place - pose.local_vector(contact.normal) * depth).0 > -shape.thickness() / 4.0
            }
        });
    }
}
