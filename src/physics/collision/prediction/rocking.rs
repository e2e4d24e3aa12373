//! Contacts on which a body rocks or rolls like a pendulum: a roly-poly toy, a plank on a log, an unbalanced wheel.
//!
//! The force F of such a contact gives the body the torque −F·(ρ − h)·θ at the tilt θ, where ρ is the radius with which the
//! surfaces roll on each other and h is the height of the centre of mass. If the arms were those of the step's start, that torque
//! would come half a step late, and the swing's energy would grow at the rate F·(ρ − h)·dt/(2·I), however slowly it turns.

use glam::DVec3;

use super::turning::Turning;
use crate::geometry::{CoreFeature, Pose, Shape};
use crate::physics::collision::contact::Contact;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    BALANCING_COSINE, CLOSED_GAP, MAX_RIM_SPEED, PRESSING_LOAD, RIM_FLAT_FALLS, RIM_FLAT_TILT, ROCKING_GAIN,
};

/// rad: the tilt below which a cap lies flat, on a collider with the bounding radius `size` (m) and for a step of `duration` seconds.
#[inline]
pub fn flat_tilt(size: f64, gravity: DVec3, duration: f64) -> f64 {
    (RIM_FLAT_FALLS * gravity.length() * duration * duration / size).clamp(RIM_FLAT_TILT[0], RIM_FLAT_TILT[1])
}

impl Contact {
    /// Sets `is_rocking`, and tracks the contact if it is.
    #[inline]
    pub(in crate::physics::collision) fn follow_rocking(
        &mut self,
        bodies: [&Body; 2],
        b_in_a: &Pose,
        rider: Option<u8>,
        turning: &mut Turning,
        (gravity, duration): (DVec3, f64),
    ) {
        self.is_rocking = self.rocking_rate(bodies, b_in_a, rider, gravity) * duration > 2.0 * ROCKING_GAIN;
        self.is_tracked |= self.is_rocking;
        turning.is_rocking = self.is_rocking;
    }

    /// The sine of the tilt of one side's cap, if that is a cylinder whose rim is on a flat face. Seen along the face, the rim is an ellipse,
    /// which curves with the cylinder's radius over this. An island that churns is spared that.
    #[inline]
    pub(in crate::physics::collision) fn rim_tilt(&self, bodies: [&Body; 2], side: usize) -> Option<f64> {
        let (body, index) = (bodies[side], self.colliders()[side].index as usize);
        if !matches!(body.shape(index), Shape::Cylinder { .. }) || self.is_rough(bodies) {
            return None;
        }
        let axis = body.collider_pose(index, body.motion.frame).rotation * DVec3::Y;
        let tilt = axis.cross(bodies[0].motion.frame.rotation * self.local_normal).length();
        (tilt > self.points.flat_tilt() && self.is_flat_on(bodies, 1 - side)).then_some(tilt)
    }

    /// rad/s: how fast its point may run round the rim of a cylinder that wobbles. That is much faster than the body turns.
    pub fn rim_speed(&self, bodies: [&Body; 2]) -> f64 {
        let turning = bodies[0].angular_velocity() - bodies[1].angular_velocity();
        let tipping = turning.cross(bodies[0].motion.frame.rotation * self.local_normal).length();
        let tilt = self.rim_tilt(bodies, 0).or_else(|| self.rim_tilt(bodies, 1));
        tilt.map_or(0.0, |tilt| (tipping / tilt).min(MAX_RIM_SPEED))
    }

    /// How many of its points bear a load, and that load (N). One that has only just touched a floor, as after a seam, is about
    /// to bear its body's weight.
    #[inline]
    fn expected_load(&self, bodies: [&Body; 2], rider: Option<u8>, gravity: DVec3) -> (usize, f64) {
        let bearing = self.bearing_points();
        let on_floor =
            if self.is_dynamic == [true; 2] { rider.map(usize::from) } else { Some(usize::from(self.is_dynamic[1])) };
        match on_floor.filter(|_| bearing == 0 && self.points.least_gap() < CLOSED_GAP) {
            Some(side) => {
                let touching = self.points.iter().filter(|point| point.gap < CLOSED_GAP).count();
                (touching, bodies[side].mass() * gravity.length())
            }
            None => (bearing, self.forces.normal.iter().sum::<f32>().into()),
        }
    }

    /// 1/s²: the square of the highest angular frequency at which its load can rock one of its bodies.
    #[inline]
    fn rocking_rate(&self, bodies: [&Body; 2], b_in_a: &Pose, rider: Option<u8>, gravity: DVec3) -> f64 {
        // A whole face holds its bodies' tilt.
        let (bearing, force) = self.expected_load(bodies, rider, gravity);
        if !(1..=2).contains(&bearing) {
            return 0.0;
        }
        let [first, second] = self.colliders();
        let indices = [first.index as usize, second.index as usize];
        let shapes = [bodies[0].shape(indices[0]), bodies[1].shape(indices[1])];
        let rolling_radius = |side: usize| shapes[side].roundness() / self.rim_tilt(bodies, side).unwrap_or(1.0);
        let radii = [rolling_radius(0), rolling_radius(1)];
        let widest = radii[0].max(radii[1]);
        if widest == 0.0 && bodies.iter().all(|body| body.holds_center()) {
            return 0.0;
        }
        let (a, outward, anchors) = (
            &bodies[0].motion.frame,
            [self.local_normal, -b_in_a.local_vector(self.local_normal)],
            self.points.anchors(),
        );
        let is_steady = |side: usize| {
            !self.is_dynamic[side]
                || bodies[side].centered.is_some() && anchors[side].dot(outward[side]) >= widest * (1.0 - 1e-9)
        };
        if is_steady(0) && is_steady(1) {
            return 0.0;
        }
        // A body balances on another's curve only near the top of that, unless far more than its weight presses it there.
        let is_on_top = (a.rotation * self.local_normal).dot(gravity).powi(2)
            >= BALANCING_COSINE.powi(2) * gravity.length_squared();
        let rate = |side: usize| {
            let (body, height) = (bodies[side], anchors[side].dot(outward[side]));
            let may_balance = is_on_top || force > PRESSING_LOAD * body.mass();
            let radius = if may_balance { widest } else { radii[side] };
            let mut lever = if self.is_dynamic[side] { radius - height } else { return 0.0 };
            if may_balance && lever > 0.0 && radii[0] * radii[1] > 0.0 {
                let is_straight = |side: usize| {
                    let direction = bodies[side].collider_offset(indices[side]).local_vector(outward[side]);
                    bearing == 1 && shapes[side].core_toward(direction) != CoreFeature::Point
                };
                let along = |side: usize| if is_straight(side) { radii[1 - side] } else { 0.0 };
                lever = (radii[0] * radii[1] / (radii[0] + radii[1])).max(along(0)).max(along(1)) - height;
            }
            if radii[side] > 0.0 && body.centered.is_none() {
                lever = lever.max(eccentricity(body, indices[side]));
            }
            lever.max(0.0) / (body.inertia.moments.min_element() + body.mass() * height * height)
        };
        // A point that followed a rider would run off the edge of its plank, and tip that over.
        let fastest = rider.map_or_else(|| rate(0).max(rate(1)), |side| rate(side.into()));
        fastest * force
    }
}

/// m: how far a body's centre of mass is from the middle or the axis of a round collider, if it lies within that one's radius.
/// The body can then roll right over, and the error of one half of a turn must make up for that of the other.
fn eccentricity(body: &Body, index: usize) -> f64 {
    let (shape, offset) = (body.shape(index), body.collider_offset(index));
    let center = offset.local_vector(offset.position);
    let distance = if let Shape::Sphere { .. } = shape { center } else { center.with_y(0.0) }.length();
    if distance < shape.roundness() { distance } else { 0.0 }
}
