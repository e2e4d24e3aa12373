//! Conservative advancement for two shapes that move and turn (Mirtich 1996), with a second-order bound.
//!
//! Along a fixed axis n, a point p of a shape that turns at ω is after the time s at no more than
//! p·(n + s·n × ω) + κ·s²/2, where κ bounds its centripetal acceleration along n. The first term is a support query,
//! and is convex in s. So a pair that only grazes is passed in a few steps, however small its clearance.

use glam::{DQuat, DVec3};

use super::separation::Separation;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::tolerances::TURN_PER_ADVANCEMENT;

/// A shape that turns steadily about a pivot, which moves in a straight line.
#[derive(Clone, Copy)]
pub struct MovingShape<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
    pub pivot: DVec3,
    /// m/s, of the pivot.
    pub velocity: DVec3,
    /// rad/s
    pub angular_velocity: DVec3,
}

/// What two moving shapes do within a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Approach {
    /// They stay apart. `clearance` (m) is about their least distance, or less.
    Clear { clearance: f64 },
    /// They stay apart until `time` (s), and may touch then.
    Meets { time: f64 },
}

impl<'a> MovingShape<'a> {
    /// One that does not turn.
    pub fn sliding(shape: &'a Shape, position: DVec3, velocity: DVec3) -> Self {
        Self {
            shape,
            pose: Pose { position, ..Pose::IDENTITY },
            pivot: position,
            velocity,
            angular_velocity: DVec3::ZERO,
        }
    }

    /// The same shape, going straight on with the velocity of its origin.
    pub fn without_turning(self) -> Self {
        Self { velocity: self.velocity + self.orbit(), angular_velocity: DVec3::ZERO, ..self }
    }

    pub fn after(&self, time: f64) -> Self {
        let (turn, pivot) = (DQuat::from_scaled_axis(self.angular_velocity * time), self.pivot + self.velocity * time);
        let pose = Pose::new(pivot + turn * (self.pose.position - self.pivot), turn * self.pose.rotation);
        Self { pose, pivot, ..*self }
    }

    /// The part of its angular velocity that turns its outline, which leaves out a wheel's about its axle.
    pub fn tumbling(&self) -> DVec3 {
        match self.shape {
            Shape::Sphere { .. } => DVec3::ZERO,
            Shape::Capsule { .. } | Shape::Cylinder { .. } => {
                self.angular_velocity.reject_from_normalized(self.pose.rotation * DVec3::Y)
            }
            _ => self.angular_velocity,
        }
    }

    /// m/s²: a bound on the centripetal acceleration of its outline along the unit vector `axis`.
    pub fn curvature(&self, axis: DVec3) -> f64 {
        if self.angular_velocity == DVec3::ZERO {
            return 0.0;
        }
        let (across, tumbling) = (self.angular_velocity.cross(axis).length(), self.tumbling().length());
        let own = match self.shape {
            Shape::Box { .. } | Shape::Hull(_) | Shape::Triangle(_) | Shape::Mesh(_) => across * tumbling,
            _ => std::f64::consts::SQRT_2 * self.angular_velocity.length() * tumbling,
        };
        across * self.orbit().length() + own * (self.shape.bounding_radius() - self.shape.convex_radius())
    }

    /// The velocity of its origin about the pivot.
    fn orbit(&self) -> DVec3 {
        self.angular_velocity.cross(self.pose.position - self.pivot)
    }

    /// m: how far its outline reaches along the unit vector `axis`.
    fn reach_along(&self, axis: DVec3) -> f64 {
        let local = self.pose.local_vector(axis);
        self.pose.position.dot(axis) + self.shape.support(local).dot(local) + self.shape.convex_radius()
    }

    /// m/s: the mean speed at which its outline advances along `axis` over a time, to first order in the turn.
    #[inline]
    fn advance_along(&self, axis: DVec3) -> impl Fn(f64) -> f64 {
        let reach = |local: DVec3| self.shape.support(local).dot(local);
        let (turned, straight) = (axis.cross(self.tumbling()), (self.velocity + self.orbit()).dot(axis));
        let turning = (turned != DVec3::ZERO).then(|| {
            let local = self.pose.local_vector(axis);
            (local, self.pose.local_vector(turned), reach(local))
        });
        move |time| straight + turning.map_or(0.0, |(local, turned, now)| (reach(local + turned * time) - now) / time)
    }
}

impl Approach {
    /// When two shapes first come within `near` metres of each other, within `duration` seconds. `doubt` (m/s²) is the
    /// acceleration by which they may together leave their steady motions. `guess` is a unit vector from the first toward the
    /// second. If they stay apart along it, as most pairs do, no distance need be found. After `most_steps` they count as
    /// meeting.
    pub fn of(shapes: [MovingShape; 2], guess: DVec3, duration: f64, near: f64, doubt: f64, most_steps: usize) -> Self {
        let longest = TURN_PER_ADVANCEMENT / shapes.iter().map(|shape| shape.tumbling().length()).sum::<f64>();
        let (mut time, mut clearance, mut placed) = (0.0, f64::INFINITY, shapes);
        let (mut axis, mut gap) = (guess, -shapes[0].reach_along(guess) - shapes[1].reach_along(-guess));
        for round in 0..most_steps {
            let ([a, b], distance) = (placed, gap - doubt * time * time / 2.0);
            if distance > near {
                let (room, curvature) = (distance - near / 2.0, a.curvature(axis) + b.curvature(-axis) + doubt);
                let (of_a, of_b) = (a.advance_along(axis), b.advance_along(-axis));
                let closing = move |horizon: f64| of_a(horizon) + of_b(horizon) + doubt * time;
                // The root of room = closing·s + curvature·s²/2.
                let root = |closing: f64| 2.0 * room / (closing + (closing * closing + 2.0 * curvature * room).sqrt());
                let (left, horizon) = (duration - time, longest.min(duration - time));
                let speed = closing(horizon);
                let safe = root(speed).min(horizon);
                clearance = clearance.min(distance);
                if safe >= left {
                    return Self::Clear {
                        clearance: clearance.min(distance - (speed + curvature * left / 2.0) * left),
                    };
                }
                time += if 2.0 * safe < horizon { root(closing(2.0 * safe)).min(2.0 * safe) } else { safe };
                placed = shapes.map(|shape| shape.after(time));
            } else if round > 0 {
                break;
            }
            let [a, b] = &placed;
            let (b_in_a, least) = (a.pose.local_pose(&b.pose), near + doubt * time * time / 2.0);
            let separation = Separation::roughly(a.shape, b.shape, &b_in_a, least, a.pose.local_vector(axis));
            (axis, gap) = (a.pose.rotation * separation.normal, separation.distance);
        }
        Self::Meets { time }
    }
}
