//! Belts: the top of a static or kinematic body as a surface that moves.

use glam::{DQuat, DVec3};

use super::body::{Body, BodyId};
use super::collision::Contact;
use super::world::World;

/// A contact whose normal has at least this cosine with `up` is on the top.
const TOP: f64 = 0.5 - 1e-9;

/// A bounded spring-damper, linear or angular.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guide {
    pub stiffness: f64,
    /// `None`: critical for the body that it acts on.
    pub damping: Option<f64>,
    pub max_force: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Belt {
    /// m/s, relative to the host.
    pub speed: f64,
    /// In the host's frame, unless `in_world_axes`.
    pub direction: DVec3,
    pub in_world_axes: bool,
    /// Unit, in the host's frame.
    pub up: DVec3,
    /// The bits of the channels that it carries.
    pub channels: u32,
    pub centering: Option<Guide>,
    /// With the angle (rad) to whose multiples it turns things.
    pub alignment: Option<(Guide, f64)>,
}

impl Belt {
    /// The unit direction of travel in the frame of a host turned by `rotation`; zero if it points along `up`.
    pub fn heading(&self, rotation: DQuat) -> DVec3 {
        let direction = if self.in_world_axes { rotation.conjugate() * self.direction } else { self.direction };
        let flat = direction.normalize_or_zero().reject_from_normalized(self.up);
        if flat.length_squared() > 1e-12 { flat.normalize() } else { DVec3::ZERO }
    }

    /// The sideways direction in world axes, and how far along it the cargo's centre lies from the middle line.
    pub(super) fn offset(&self, host: &Body, cargo: &Body) -> Option<(DVec3, f64)> {
        let pose = host.pose();
        let sideways = (pose.rotation * self.up.cross(self.heading(pose.rotation))).try_normalize()?;
        Some((sideways, sideways.dot(cargo.center() - pose.position)))
    }

    /// `up` in world axes, and the cargo's angle about it past the nearest multiple of `step`.
    pub(super) fn skew(&self, host: &Body, cargo: &Body, step: f64) -> (DVec3, f64) {
        let (rotation, up) = (host.motion.frame.rotation, self.up);
        let relative = rotation.conjugate() * cargo.motion.frame.rotation;
        // Of three axes at least one lies this flat, whichever side the cargo lies on.
        let flat_axis = |turned: DQuat| {
            let axes = [DVec3::Z, DVec3::X, DVec3::Y].map(|axis| turned * axis);
            axes.into_iter().find(|axis| axis.dot(up).abs() < 0.6).unwrap_or(axes[0]).reject_from_normalized(up)
        };
        let (from, to) = (flat_axis(DQuat::IDENTITY), flat_axis(relative));
        let angle = from.cross(to).dot(up).atan2(from.dot(to));
        (rotation * up, angle - step * (angle / step).round())
    }
}

/// What a belt does at one contact.
#[derive(Clone, Copy)]
pub struct Ride {
    /// The velocity of the second body over the first at which nothing slips, in world axes.
    pub velocity: DVec3,
    /// Which of the contact's bodies has the belt, and which of its belts it is.
    pub host: usize,
    pub belt: usize,
    /// Whether the belt centres or aligns.
    pub is_guided: bool,
}

impl Ride {
    /// `normal` runs from the first body to the second, in the first one's axes.
    pub(super) fn find(bodies: [&Body; 2], normal: DVec3) -> Option<Self> {
        let host = bodies.iter().position(|body| !body.belts.is_empty() && !body.is_dynamic())?;
        let (rotation, sign) = (bodies[host].motion.frame.rotation, [1.0, -1.0][host]);
        let outward = rotation.conjugate() * (bodies[0].motion.frame.rotation * normal * sign);
        let carries =
            |belt: &Belt| belt.up.dot(outward) >= TOP && belt.channels & bodies[1 - host].def.filter.channel != 0;
        let (index, belt) = bodies[host].belts.iter().enumerate().find(|(_, belt)| carries(belt))?;
        // Over a slope or a roller the belt bends, and keeps its speed.
        let along = rotation * (DQuat::from_rotation_arc(belt.up, outward) * belt.heading(rotation));
        let is_guided = belt.centering.is_some() || belt.alignment.is_some();
        Some(Self { velocity: along * belt.speed * sign, host, belt: index, is_guided })
    }
}

impl Contact {
    /// Its ride, if the belt centres or aligns the cargo now.
    pub(super) fn guided_ride(&self) -> Option<Ride> {
        if self.may_ride {
            self.ride.as_deref().copied().filter(|ride| ride.is_guided && self.is_closed())
        } else {
            None
        }
    }

    pub(super) fn is_carrying(&self) -> bool {
        self.may_ride && self.ride.as_ref().is_some_and(|ride| ride.velocity != DVec3::ZERO) && self.is_closed()
    }
}

impl World {
    /// Wakes just the bodies that touch the host. Where several belts could carry a contact, the first does.
    pub fn set_belts(&mut self, host: BodyId, belts: Vec<Belt>) {
        if *self.bodies[host].belts != *belts {
            self.bodies[host].belts = belts.into();
            let touching: Vec<BodyId> = self.collisions.touching(host).collect();
            self.wake_all(touching);
            self.disturb_soft_bodies_on(host, false);
        }
    }
}
