//! Finds whether a contact lies on a conveyor belt, and how fast the surface moves there.

use glam::{DQuat, DVec3};

use crate::physics::dynamics::belt::Belt;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::BELT_TOP_COSINE;

/// What a belt does at one contact.
#[derive(Clone, Copy)]
pub struct BeltContact {
    /// The velocity of the second body over the first at which nothing slips, in world axes.
    pub velocity: DVec3,
    /// Which of the contact's two bodies has the belt (0 or 1), and the index of the belt among that body's belts.
    pub host: usize,
    pub belt: usize,
    /// Whether the belt has a guide that centres or aligns its cargo.
    pub is_guided: bool,
}

impl BeltContact {
    /// The first belt that carries a contact between two bodies, if any does. `normal` runs from the first body to the
    /// second, in the first one's axes.
    pub fn find(bodies: [&Body; 2], normal: DVec3) -> Option<Self> {
        let host = bodies.iter().position(|body| !body.belts.is_empty() && !body.is_dynamic())?;
        let (rotation, sign) = (bodies[host].motion.frame.rotation, [1.0, -1.0][host]);
        let outward = rotation.conjugate() * (bodies[0].motion.frame.rotation * normal * sign);
        let carries = |belt: &Belt| {
            belt.up.dot(outward) >= BELT_TOP_COSINE && belt.channels & bodies[1 - host].def.filter.channel != 0
        };
        let (index, belt) = bodies[host].belts.iter().enumerate().find(|(_, belt)| carries(belt))?;
        // Over a slope or a roller the belt bends, and keeps its speed.
        let along = rotation * (DQuat::from_rotation_arc(belt.up, outward) * belt.heading(rotation));
        let is_guided = belt.centering.is_some() || belt.alignment.is_some();
        Some(Self { velocity: along * belt.speed * sign, host, belt: index, is_guided })
    }
}
