//! A rigid body as the prediction of a soft body's step sees it: free, but for its last load and what backs it.

use glam::{DMat3, DQuat, DVec3};

use crate::geometry::{Pose, outer};
use crate::physics::collision::contacts::Contacts;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::soft::coupling::SpatialPair;
use crate::physics::tuning::{
    CLOSED_GAP, LOAD_GROWTH, MAX_BACKING, MAX_PREDICTED_ACCELERATION, MOVING_SPEED, UNIT_LOAD,
};

pub struct RigidEnd {
    pub id: BodyId,
    /// Its centre of mass at the start of the step.
    pub start: Pose,
    /// The body's displacement over the step for each newton, and its rotation for each newton metre.
    compliance: (DMat3, DMat3),
    /// The body's displacement over the step if its velocity stayed as it is.
    pub inertial: SpatialPair,
    /// The force and the torque that all but the soft bodies are expected to put on it.
    pub load: SpatialPair,
    /// Its displacement under its external load alone.
    pub free: SpatialPair,
    /// Its displacement under that load and the present forces of the soft bodies.
    pub displacement: SpatialPair,
    /// Whether it is about to run into another rigid body, which the prediction knows nothing of.
    pub is_obstructed: bool,
}

impl RigidEnd {
    pub fn new(id: BodyId, body: &Body, load: SpatialPair, duration: f64) -> Self {
        let inertial = [body.motion.velocity * duration, body.motion.angular_velocity * duration];
        let mut end = Self {
            id,
            start: body.motion.frame,
            compliance: Default::default(),
            inertial,
            load,
            free: inertial,
            displacement: inertial,
            is_obstructed: false,
        };
        end.set_inertia(inertia_of(body), [DVec3::ZERO; 2], duration);
        end
    }

    /// `added` acts on it besides its `load`.
    fn set_inertia(&mut self, [mass, inertia]: [DMat3; 2], added: SpatialPair, duration: f64) {
        // Scaling first keeps the determinant of a tiny body from underflowing.
        let compliance =
            |matrix: DMat3| (matrix * matrix.x_axis.x.recip()).inverse() * (duration * duration / matrix.x_axis.x);
        self.compliance = (compliance(mass), compliance(inertia));
        self.free = [
            self.inertial[0] + self.compliance.0 * (self.load[0] + added[0]),
            self.inertial[1] + self.compliance.1 * (self.load[1] + added[1]),
        ];
        self.displacement = self.free;
    }

    /// Adds the masses that back it through its rigid contacts, each in the directions in which that contact holds it.
    /// Without them, a light
    /// plate under a heavy load would be predicted to fly off. Only as much counts as matters beside its load and the soft
    /// bodies' mass `soft_mass` (kg).
    pub fn add_backing(&mut self, bodies: &Bodies, contacts: &Contacts, soft_mass: f64, duration: f64) {
        let (id, body) = (self.id, &bodies[self.id]);
        let most = MAX_BACKING * (soft_mass + 2.0 * self.load[0].length() / f64::from(UNIT_LOAD));
        let own =
            contacts.summaries().iter().zip(contacts.working()).filter(|(summary, _)| summary.bodies.contains(&id));
        let heavier = (self.load[0].length() / (body.mass() * MAX_PREDICTED_ACCELERATION)).max(1.0);
        let [mut mass, mut inertia] = inertia_of(body).map(|own| own * heavier);
        // The load that would bring each backing mass from this body's velocity to its own, in a step.
        let mut lagging = [DVec3::ZERO; 2];
        self.is_obstructed = own.clone().any(|(_, contact)| {
            let pair = bodies.pair(contact.bodies);
            contact.points.iter().any(|point| contact.closing_speed(point, pair) * duration > point.gap.max(CLOSED_GAP))
        });
        for (_, contact) in own.filter(|(_, contact)| contact.is_closed()) {
            let side = usize::from(contact.bodies[1] == id);
            let other = &bodies[contact.bodies[1 - side]];
            let share = if other.is_dynamic() { other.mass().min(most) } else { most } / contact.points.len() as f64;
            let normal = bodies[contact.bodies[0]].motion.frame.rotation * contact.local_normal;
            let is_stuck = contact.friction() > 0.0
                && contact.points.len() >= 3
                && body.velocity().distance(other.velocity()) < f64::from(MOVING_SPEED);
            let held = [normal, normal.any_orthonormal_pair().0, normal.any_orthonormal_pair().1];
            for point in contact.points.iter().filter(|point| point.gap < CLOSED_GAP) {
                let arm = body.motion.frame.rotation * point.anchors[side];
                let ahead =
                    other.motion.velocity_at(body.center() + arm - other.center()) - body.motion.velocity_at(arm);
                for &direction in &held[..if is_stuck { 3 } else { 1 }] {
                    let (lever, force) = (arm.cross(direction), share * ahead.dot(direction) / duration);
                    lagging = [lagging[0] + direction * force, lagging[1] + lever * force];
                    (mass, inertia) =
                        (mass + outer(direction, direction) * share, inertia + outer(lever, lever) * share);
                }
            }
        }
        self.set_inertia([mass, inertia], lagging, duration);
    }

    /// The displacement that the soft body follows once `body` has moved. Its last velocity keeps the momentum right, but
    /// after a blow late in the step it would press the soft body far deeper than it went. So it may differ from the
    /// true displacement by at most `most` metres.
    pub fn followed_displacement(&self, body: &Body, duration: f64, most: f64) -> SpatialPair {
        let (frame, motion) = (body.motion.frame, &body.motion);
        let shift = frame.position - self.start.position;
        let turned = DQuat::from_scaled_axis(-motion.angular_velocity * duration)
            * frame.rotation
            * self.start.rotation.conjugate();
        let excess = -if turned.w < 0.0 { -turned } else { turned }.to_scaled_axis();
        [
            shift + (motion.velocity * duration - shift).clamp_length_max(most),
            motion.angular_velocity * duration - excess + excess.clamp_length_max(most / body.bounding_radius()),
        ]
    }

    /// The part of a load that has been `measured` on it which is expected to last. A blow is over in a step.
    pub fn lasting(&self, measured: SpatialPair, body: &Body, soft_mass: f64) -> SpatialPair {
        let allowance = f64::from(UNIT_LOAD) * (body.mass() + soft_mass);
        let most = |part: usize, lever: f64| f64::from(LOAD_GROWTH) * self.load[part].length() + allowance * lever;
        [measured[0].clamp_length_max(most(0, 1.0)), measured[1].clamp_length_max(most(1, body.bounding_radius()))]
    }

    pub fn push(&mut self, force: DVec3, arm: DVec3) {
        self.displacement = [
            self.displacement[0] + self.compliance.0 * force,
            self.displacement[1] + self.compliance.1 * arm.cross(force),
        ];
    }

    pub fn displacement_at(&self, arm: DVec3) -> DVec3 {
        self.displacement[0] + self.displacement[1].cross(arm)
    }

    pub fn compliance_at(&self, arm: DVec3) -> DMat3 {
        let turning = DVec3::AXES.map(|axis| outer((self.compliance.1 * arm.cross(axis)).cross(arm), axis));
        self.compliance.0 + turning.into_iter().sum::<DMat3>()
    }
}

/// Its mass and its inertia tensor, in world axes.
fn inertia_of(body: &Body) -> [DMat3; 2] {
    [DMat3::IDENTITY * body.mass(), body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments)]
}
