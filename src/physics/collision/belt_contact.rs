//! Finds whether a contact lies on a conveyor belt, and how fast the surface moves there.

use glam::DVec3;

use crate::physics::dynamics::body::Body;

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
        let (channel, mut belts) = (bodies[1 - host].def.filter.channel, bodies[host].belts.iter().enumerate());
        let (index, belt, velocity) =
            belts.find_map(|(index, belt)| Some((index, belt, belt.velocity(rotation, outward, channel)?)))?;
        let is_guided = belt.centering.is_some() || belt.alignment.is_some();
        Some(Self { velocity: velocity * sign, host, belt: index, is_guided })
    }
}
