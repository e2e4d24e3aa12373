//! Contacts between colliders that turn so fast that their gaps do not follow the velocities linearly.
//!
//! A pair that touches, or soon will, is *tracked*: the direct solver moves its points with the bodies, and its island
//! looks at the geometry again within the step. Any other pair is swept along its true paths, and its speculative
//! points are made to close when the shapes do, or not at all.

use glam::{DVec3, Vec3};

use crate::geometry::{Approach, Manifold, MovingShape, Pose};
use crate::physics::collision::contact::{Contact, Standing};
use crate::physics::collision::mesh_pairs::MeshPair;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    ARRIVAL_FRACTION, CARRIER_MASS_RATIO, CHURNING_ERROR, CHURNING_MESH_TOLERANCE, CLOSED_GAP, GYROSCOPE_TURN,
    IMPACT_LOOK_AHEAD, LEAST_DRIFT, LEAST_SHARED_SPIN, MAX_SWEPT_TRIANGLES, MAX_TURNING_ADVANCEMENTS,
    MILD_ADVANCEMENTS, NEAR_MISS_GAP, NEAR_MISS_TRAVEL, SHARED_SPIN_FRACTION, TRACKING_ONSET, TURNING_TOLERANCE,
};

/// What the solvers need to know about a contact's turning.
#[derive(Clone, Copy, Debug)]
pub struct Turning {
    /// 1/s²: the curvature of the gaps over twice their tolerance. Times the square of a time, it is the error of taking
    /// them as linear for that long.
    pub error_rate: f32,
    /// Whether its gaps curve enough to count as turning, even if the colliders stay clear.
    pub is_curved: bool,
    /// See [`Contact::is_rocking`].
    pub is_rocking: bool,
    /// Seconds for which the points may be used. It is infinity if the colliders do not meet.
    pub steady_time: f32,
    /// m/s²: how the relative velocity at the contact grows from the turning of its carrier alone, in world axes.
    pub drift: Vec3,
    /// rad²/s²: the square of the angular speed, if the bodies turn together, as cargo does with a turntable,
    /// or if one is a gyroscope.
    pub spin: f32,
}

impl Turning {
    pub const NONE: Self = Self {
        error_rate: 0.0,
        is_curved: false,
        is_rocking: false,
        steady_time: f32::INFINITY,
        drift: Vec3::ZERO,
        spin: 0.0,
    };

    /// Has the geometry looked at again within `time` seconds.
    pub fn last_only(&mut self, time: f64) {
        (self.is_curved, self.steady_time) = (true, self.steady_time.min(time as f32));
        self.error_rate = self.error_rate.max(time.powi(-2) as f32);
    }
}

impl Contact {
    /// Sets `is_tracked`, fills in `turning`, and corrects the speculative points for the coming `duration`. Returns the time at which
    /// a pair that is too far off to be tracked will meet.
    #[inline]
    pub(in crate::physics::collision) fn follow_turning(
        &mut self,
        bodies @ [a, b]: [&Body; 2],
        mesh: Option<&MeshPair>,
        duration: f64,
        turning: &mut Turning,
    ) -> Option<f64> {
        self.is_tracked = false;
        let spin = a.motion.angular_velocity.length_squared().max(b.motion.angular_velocity.length_squared());
        // Most of a settling pile leaves here. It has neither drift nor a shared spin, and its gaps hardly bend.
        let is_calm = spin <= LEAST_SHARED_SPIN * LEAST_SHARED_SPIN
            && spin * a.motion.velocity.distance_squared(b.motion.velocity) < LEAST_DRIFT * LEAST_DRIFT;
        if is_calm || a.is_crushed || b.is_crushed {
            return None;
        }
        let drift = self.drift(bodies).as_vec3();
        let is_spinning = spin > LEAST_SHARED_SPIN * LEAST_SHARED_SPIN
            && (self.is_loaded() || self.points.least_gap() < CLOSED_GAP)
            && (a.motion.angular_velocity.distance_squared(b.motion.angular_velocity)
                < SHARED_SPIN_FRACTION.powi(2) * spin
                || is_gyroscope(a, duration)
                || is_gyroscope(b, duration));
        (turning.drift, turning.spin) = (drift, if is_spinning { spin as f32 } else { 0.0 });
        self.is_tracked = is_spinning || drift != Vec3::ZERO;
        let onset = 2.0 * TRACKING_ONSET * f64::from(self.thickness) / (duration * duration);
        let rough = |body: &Body| {
            let spin = body.motion.angular_velocity.length_squared();
            let sliding = 4.0 * spin * a.motion.velocity.distance_squared(b.motion.velocity);
            if body.core_radius > 0.0 { (spin * body.core_radius).powi(2).max(sliding) } else { 0.0 }
        };
        if 4.0 * rough(a).max(rough(b)) < onset * onset
            || !self.is_loaded() && self.is_out_of_reach(bodies, mesh, duration)
        {
            return None;
        }
        self.sweep_turning(bodies, mesh, [onset, duration], turning)
    }

    /// Keeps speculative points from stopping a body that only passes by, and from striking one at the wrong angle. Their gaps
    /// follow a plane, which goes on beyond an edge and beside a curve.
    #[inline]
    pub(in crate::physics::collision) fn follow_passing(&mut self, bodies @ [a, b]: [&Body; 2], duration: f64) {
        let (gap, near) = (self.points.least_gap(), NEAR_MISS_GAP * self.size().min(1.0));
        if gap <= near
            || self.is_loaded()
            || a.drive_travel + b.drive_travel > 0.0
            || self.restitution == 0.0 && self.is_rough(bodies)
        {
            return;
        }
        let travel = a.motion.frame.local_vector(a.motion.velocity - b.motion.velocity) * duration;
        let closed = travel.dot(self.local_normal);
        if closed > gap && travel.length_squared() - closed * closed > (NEAR_MISS_TRAVEL * self.size()).powi(2) {
            let shapes = [0, 1].map(|side| self.moving_shape(bodies, side));
            let normal = a.motion.frame.rotation * self.local_normal;
            match Approach::of(shapes, normal, duration, near, 0.0, MAX_TURNING_ADVANCEMENTS) {
                Approach::Clear { clearance } => self.stay_clear(bodies, clearance, duration),
                // A face has the same normal wherever it is met.
                Approach::Meets { .. } if (0..2).any(|side| self.is_flat_on(bodies, side)) => {}
                // The spin of a ball or a wheel must not turn the normal, which is kept in the first body's axes.
                Approach::Meets { time } => {
                    self.take_meeting(bodies, shapes.map(MovingShape::without_turning), None, time)
                }
            }
        }
    }

    /// Whether small errors are left as they are, since it is between two plain bodies of an island that churns, or one and a static mesh.
    #[inline]
    pub(in crate::physics::collision) fn is_rough(&self, [a, b]: [&Body; 2]) -> bool {
        let is_plain = |body: &Body| body.is_convex() || self.slot().is_some() && !body.is_dynamic();
        self.standing == Standing::Churning && !self.has_kinematic && is_plain(a) && is_plain(b)
    }

    /// Whether no point of the two outlines can close the gap within `duration`, whichever way it moves.
    fn is_out_of_reach(&self, bodies @ [a, b]: [&Body; 2], mesh: Option<&MeshPair>, duration: f64) -> bool {
        let closing = (a.velocity() - b.velocity()).dot(a.motion.frame.rotation * self.local_normal).max(0.0);
        let rims = bodies.map(|body| body.angular_velocity().length() * body.core_radius);
        let driven = f64::from(a.drive_travel + b.drive_travel);
        let patch = mesh.zip(self.slot()).and_then(|(pair, slot)| pair.patch(slot));
        self.points.least_gap().min(patch.map_or(f64::INFINITY, |patch| patch.gap))
            > (1.0 + IMPACT_LOOK_AHEAD) * (closing + rims[0] + rims[1]) * duration + driven + CLOSED_GAP
    }

    /// Makes the points end `duration` with at least `clearance` (m) to spare.
    fn stay_clear(&mut self, bodies: [&Body; 2], clearance: f64, duration: f64) {
        self.delay_points(bodies, duration, |gap, closed| gap.max(clearance + (1.0 + IMPACT_LOOK_AHEAD) * closed));
    }

    /// The collider of one `side`, with the first body's centre of mass as the origin.
    pub(in crate::physics::collision) fn moving_shape<'a>(
        &self,
        bodies: [&'a Body; 2],
        side: usize,
    ) -> MovingShape<'a> {
        bodies[side].moving_shape(self.colliders()[side].index as usize, bodies[0].center())
    }

    /// `onset` (m/s²) is the least curvature that counts.
    #[inline(never)]
    fn sweep_turning(
        &mut self,
        bodies: [&Body; 2],
        mesh: Option<&MeshPair>,
        [onset, duration]: [f64; 2],
        turning: &mut Turning,
    ) -> Option<f64> {
        let shapes @ [a, b] = [0, 1].map(|side| self.moving_shape(bodies, side));
        let normal = bodies[0].motion.frame.rotation * self.local_normal;
        // A face that turns under a sliding body bends the gap too.
        let larger = if a.shape.bounding_radius() > b.shape.bounding_radius() { a } else { b };
        let sliding = (a.velocity - b.velocity).reject_from_normalized(normal).length();
        // The present normal says nothing of how a distant pair will meet.
        let is_touching = self.is_loaded() || self.points.least_gap() <= self.arrival_gap();
        let bend = |shape: MovingShape| match is_touching {
            true => shape.curvature(normal),
            false => shape.curvature(shape.angular_velocity.normalize_or(DVec3::X).any_orthonormal_vector()),
        };
        // An edge that rocks on a round surface cuts into it beside the point.
        let rocking = |shape: MovingShape, other: MovingShape| {
            shape.tumbling().cross(normal).length_squared() * other.shape.roundness()
        };
        let curvature = bend(a)
            + bend(b)
            + rocking(a, b)
            + rocking(b, a)
            + 2.0 * larger.tumbling().cross(normal).length() * sliding;
        if curvature < onset {
            return None;
        }
        let is_on_rough_mesh = mesh.is_some() && self.is_rough(bodies);
        let tolerance = if is_on_rough_mesh { CHURNING_MESH_TOLERANCE } else { TURNING_TOLERANCE };
        let error_rate = curvature / (2.0 * tolerance * f64::from(self.thickness));
        let mut last = |time: f64| {
            (turning.error_rate, turning.is_curved, turning.steady_time) = (error_rate as f32, true, time as f32)
        };
        let allowed = match self.is_rough(bodies) {
            true if is_touching && a.shape.convex_radius() * b.shape.convex_radius() > 0.0 => CHURNING_ERROR[1],
            true => CHURNING_ERROR[0],
            false => 1.0,
        };
        let linear_time = (allowed / error_rate).sqrt();
        if linear_time >= duration && self.is_rough(bodies) {
            self.is_tracked = true;
            if is_touching {
                last(linear_time);
            }
            return None;
        }
        let sweep = |shapes: [MovingShape; 2]| {
            Approach::of(
                shapes,
                normal,
                duration,
                ARRIVAL_FRACTION * self.arrival_gap(),
                doubt(bodies[0], duration) + doubt(bodies[1], duration),
                if linear_time < duration { MAX_TURNING_ADVANCEMENTS } else { MILD_ADVANCEMENTS },
            )
        };
        let (approach, triangle) = match (mesh.zip(self.slot()), is_touching) {
            (_, true) => (Approach::Meets { time: 0.0 }, None),
            (Some((pair, slot)), false) => {
                sweep_triangles(shapes, pair.mesh_side, pair.triangles(slot), linear_time, sweep)
            }
            (None, false) => (sweep(shapes), None),
        };
        match approach {
            Approach::Clear { clearance } => {
                self.stay_clear(bodies, clearance, duration);
                turning.is_curved = true;
                None
            }
            Approach::Meets { time } if time <= linear_time => {
                self.is_tracked = true;
                last(linear_time);
                None
            }
            Approach::Meets { time } => {
                self.take_meeting(bodies, shapes, triangle, time);
                last(time);
                Some(time)
            }
        }
    }

    /// Takes the manifold that the `shapes` will have at `time` (s), with gaps that close just then. A mesh meets the other with
    /// its `triangle`.
    fn take_meeting(&mut self, bodies: [&Body; 2], shapes: [MovingShape; 2], triangle: Option<u32>, time: f64) {
        let [a, b] = shapes.map(|shape| shape.after(time));
        let b_in_a = a.pose.local_pose(&b.pose);
        let [first, second] =
            [a, b].map(|own| own.shape.as_mesh().zip(triangle).map(|(mesh, index)| mesh.triangle(index)));
        let (first, at_a) = first.as_ref().map_or((a.shape, Pose::IDENTITY), |(shape, pose)| (shape, *pose));
        let (second, at_b) = second.as_ref().map_or((b.shape, b_in_a), |(shape, pose)| (shape, b_in_a * *pose));
        let mut manifold = Manifold::between(first, second, &at_a.local_pose(&at_b), f64::INFINITY);
        manifold.normal = at_a.rotation * manifold.normal;
        manifold.points.iter_mut().for_each(|point| point.on_a = at_a.point(point.on_a));
        self.take_manifold(bodies, &manifold, &b_in_a);
        self.delay_points(bodies, time, |gap, closed| gap.max(0.0) + closed.max(0.0));
    }

    /// Replaces each gap by `new_gap` of it and of the distance that its point closes linearly in `time`.
    fn delay_points(&mut self, bodies: [&Body; 2], time: f64, new_gap: impl Fn(f64, f64) -> f64) {
        for index in 0..self.points.len() {
            let point = self.points.get(index);
            self.points.set_gap(index, new_gap(point.gap, self.closing_speed(point, bodies) * time));
        }
        self.is_tracked = false;
        self.expire_manifold();
    }

    /// A body on a flat face that turns at ω, with the velocity v relative to the carrier's centre of mass, meets a
    /// surface whose velocity changes at ω × v. With the arms of the step's start, it would creep outward.
    fn drift(&self, bodies: [&Body; 2]) -> DVec3 {
        let inertness = |body: &Body| if body.is_dynamic() { body.mass() } else { f64::INFINITY };
        let side = usize::from(inertness(bodies[1]) > inertness(bodies[0]));
        if inertness(bodies[side]) < CARRIER_MASS_RATIO * inertness(bodies[1 - side]) {
            return DVec3::ZERO;
        }
        let (carrier, cargo) = (&bodies[side].motion, &bodies[1 - side].motion);
        let carried = carrier.angular_velocity.cross(cargo.velocity - carrier.velocity);
        if carried.length_squared() < LEAST_DRIFT * LEAST_DRIFT || !self.is_flat_on(bodies, side) {
            return DVec3::ZERO;
        }
        let normal = bodies[0].motion.frame.rotation * self.local_normal;
        let [on_a, on_b] = [0, 1].map(|side| {
            let motion = &bodies[side].motion;
            motion.velocity_at(motion.frame.rotation * self.points.anchors()[side])
        });
        let turned = normal * carrier.angular_velocity.cross(normal).dot(on_b - on_a);
        turned + if side == 0 { -carried } else { carried }
    }

    /// Whether the collider of one `side` meets the other with a flat face.
    pub fn is_flat_on(&self, bodies: [&Body; 2], side: usize) -> bool {
        let shape = self.moving_shape(bodies, side);
        if shape.shape.as_mesh().is_some() {
            return self.is_on_face;
        }
        let normal = bodies[0].motion.frame.rotation * self.local_normal;
        shape.shape.face_toward(shape.pose.local_vector(if side == 0 { normal } else { -normal })).is_some()
    }
}

/// The earliest approach to any of the `triangles` of the mesh on one `side`, and that triangle. The first that is met
/// within `soon` seconds ends the search.
fn sweep_triangles(
    shapes: [MovingShape; 2],
    side: usize,
    triangles: &[u32],
    soon: f64,
    sweep: impl Fn([MovingShape; 2]) -> Approach,
) -> (Approach, Option<u32>) {
    let is_affordable = triangles.len() <= MAX_SWEPT_TRIANGLES && shapes[1 - side].shape.as_mesh().is_none();
    let approaches = shapes[side].shape.as_mesh().filter(|_| is_affordable).into_iter().flat_map(|mesh| {
        triangles.iter().map(|&index| {
            let ((triangle, pose), mut pair) = (mesh.triangle(index), shapes);
            pair[side] = MovingShape { shape: &triangle, pose: shapes[side].pose * pose, ..shapes[side] };
            (sweep(pair), Some(index))
        })
    });
    let rank = |approach: &Approach| match *approach {
        Approach::Meets { time } => (false, time),
        Approach::Clear { clearance } => (true, clearance),
    };
    let mut earliest: Option<(Approach, Option<u32>)> = None;
    for next in approaches {
        if rank(&next.0) <= (false, soon) {
            return next;
        }
        earliest = earliest.filter(|first| rank(&first.0) <= rank(&next.0)).or(Some(next));
    }
    earliest.unwrap_or((Approach::Meets { time: 0.0 }, None))
}

/// m/s²: how far a body may leave a steady motion. Joints or contacts may swing its centre of mass round as it turns,
/// a drive may speed it up, and its axis of rotation may wander.
pub(in crate::physics::collision) fn doubt(body: &Body, duration: f64) -> f64 {
    if !body.is_dynamic() {
        return 0.0;
    }
    let motion = &body.motion;
    let swinging = if body.is_falling() { 0.0 } else { motion.angular_velocity.cross(motion.velocity).length() };
    swinging
        + 2.0 * f64::from(body.drive_travel) / (duration * duration)
        + body.inertia.gyroscopic_acceleration(motion.frame.rotation, motion.angular_velocity).length()
            * body.core_radius
}

/// Whether a body turns so fast that its course depends on its gyroscopic torque.
/// A rolling coin does.
fn is_gyroscope(body: &Body, duration: f64) -> bool {
    body.motion.angular_velocity.length_squared() * duration * duration > GYROSCOPE_TURN * GYROSCOPE_TURN
        && !body.inertia.is_isotropic()
}
