//! The impacts of a crowd: a large island with more of them than it can time, such as a bin of bouncing balls.
//!
//! Their order is then unknown anyway, so each point is reversed by itself, in closed form. That keeps the momentum, and
//! with a restitution of 1 and no friction it keeps the energy too.

use glam::{DMat3, DVec3};

use crate::physics::collision::contact::Contact;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::RESTITUTION_THRESHOLD;

/// Reverses each of a contact's points that closes, and that touches or would bounce within `window` seconds.
/// If any did, it returns the impulse (N·s) on the second body.
pub fn bounce(contact: &Contact, bodies: &mut Bodies, window: f64) -> Option<DVec3> {
    let (mut total, pair) = (None, bodies.pair(contact.bodies));
    let normal = pair[0].motion.frame.rotation * contact.local_normal;
    for point in contact.points.iter() {
        let pair @ [a, b] = bodies.pair(contact.bodies);
        let arms = [a.motion.frame.rotation * point.anchors[0], b.motion.frame.rotation * point.anchors[1]];
        let closing = (a.motion.velocity_at(arms[0]) - b.motion.velocity_at(arms[1])).dot(normal);
        if closing <= RESTITUTION_THRESHOLD || !contact.has_arrived(point, closing, window) {
            continue;
        }
        let mut ends = [End::new(pair[0], arms[0]), End::new(pair[1], arms[1])];
        let pushing = (1.0 + f64::from(contact.restitution)) * closing * effective_mass(&ends, normal);
        let mut impulse = normal * pushing;
        push(&mut ends, impulse);
        let carried = contact.belt_contact.as_ref().map_or(DVec3::ZERO, |belt| belt.velocity);
        let slip = (ends[1].point_velocity() - ends[0].point_velocity() - carried).reject_from_normalized(normal);
        if let Some(direction) = slip.try_normalize().filter(|_| contact.friction() > 0.0) {
            let stopping = slip.dot(direction) * effective_mass(&ends, direction);
            let friction = direction * -stopping.min(contact.friction() * pushing);
            push(&mut ends, friction);
            impulse += friction;
        }
        if contact.resists_turning {
            resist_turning(
                &mut ends,
                normal,
                contact.turning_friction(bodies).map(|coefficient| coefficient * pushing),
            );
        }
        for (id, end) in contact.bodies.into_iter().zip(ends).filter(|(_, end)| end.inverse_mass > 0.0) {
            (bodies[id].motion.velocity, bodies[id].motion.angular_velocity) = (end.velocity, end.angular_velocity);
        }
        *total.get_or_insert(DVec3::ZERO) += impulse;
    }
    total
}

/// One body at the point of an impact, in world axes.
struct End {
    arm: DVec3,
    velocity: DVec3,
    angular_velocity: DVec3,
    inverse_mass: f64,
    inverse_inertia: DMat3,
}

impl End {
    #[inline]
    fn new(body: &Body, arm: DVec3) -> Self {
        let (rotation, inertia) = (body.motion.frame.rotation, &body.inertia);
        let (inverse_mass, inverse_inertia) = match (body.is_dynamic(), inertia.is_isotropic()) {
            (false, _) => (0.0, DMat3::ZERO),
            (true, true) => (inertia.mass.recip(), DMat3::from_diagonal(DVec3::splat(inertia.moments.x.recip()))),
            (true, false) => (inertia.mass.recip(), inertia.tensor(rotation, inertia.moments.recip())),
        };
        let (velocity, angular_velocity) = (body.velocity(), body.angular_velocity());
        Self { arm, velocity, angular_velocity, inverse_mass, inverse_inertia }
    }

    fn point_velocity(&self) -> DVec3 {
        self.velocity + self.angular_velocity.cross(self.arm)
    }
}

fn effective_mass(ends: &[End; 2], direction: DVec3) -> f64 {
    let inverse = |end: &End| {
        let moment = end.arm.cross(direction);
        end.inverse_mass + moment.dot(end.inverse_inertia * moment)
    };
    (inverse(&ends[0]) + inverse(&ends[1])).recip()
}

/// Gives the second end an `impulse`, and the first its opposite.
fn push(ends: &mut [End; 2], impulse: DVec3) {
    for (end, impulse) in ends.iter_mut().zip([-impulse, impulse]) {
        end.velocity += impulse * end.inverse_mass;
        end.angular_velocity += end.inverse_inertia * end.arm.cross(impulse);
    }
}

/// Slows the rolling and then the spinning of the ends against each other, by at most these angular impulses (N·m·s).
fn resist_turning(ends: &mut [End; 2], normal: DVec3, bounds: [f64; 2]) {
    for (part, bound) in [DVec3::reject_from_normalized, DVec3::project_onto_normalized].into_iter().zip(bounds) {
        let (axis, rate) = part(ends[1].angular_velocity - ends[0].angular_velocity, normal).normalize_and_length();
        let moment = axis * (rate / axis.dot((ends[0].inverse_inertia + ends[1].inverse_inertia) * axis)).min(bound);
        ends[0].angular_velocity += ends[0].inverse_inertia * moment;
        ends[1].angular_velocity -= ends[1].inverse_inertia * moment;
    }
}
