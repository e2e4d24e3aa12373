//! Rigid bodies: what they are made of.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::arena::Id;
use super::collision::{Odometer, Proxy};
use super::conveyor::Belt;
use super::filter::Filter;
pub(super) use super::motion::{Inertia, Motion};
use super::soft::{Soft, SoftDef};
use super::solver::Flywheel;
use crate::geometry::{MassProperties, Pose, Shape};

pub type BodyId = Id<Body>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BodyKind {
    #[default]
    Static,
    /// Moves at its own velocity, whatever it meets, and turns about its origin.
    Kinematic,
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Mass {
    /// kg/m³
    Density(f64),
    /// kg, spread evenly over the colliders' volume.
    Total(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
}

/// A dynamic body needs at least one collider, and none has more than [`MAX_COLLIDERS`](super::MAX_COLLIDERS).
#[derive(Clone, Debug, PartialEq)]
pub struct BodyDef {
    pub kind: BodyKind,
    pub enabled: bool,
    pub colliders: Arc<[Collider]>,
    pub mass: Mass,
    pub friction: f64,
    pub restitution: f64,
    /// 1/s
    pub linear_damping: f64,
    /// 1/s
    pub angular_damping: f64,
    pub filter: Filter,
    pub soft: Option<Arc<SoftDef>>,
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            kind: BodyKind::Static,
            enabled: true,
            colliders: Arc::new([]),
            mass: Mass::Total(0.0),
            friction: 0.0,
            restitution: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            filter: Filter::default(),
            soft: None,
        }
    }
}

/// Its fields are in the order in which the step needs them, so that a pass touches few lines of the cache.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Body {
    pub(super) motion: Motion,
    /// The distance from the centre of mass to the farthest point.
    pub(super) reach: f64,
    /// How far its surface moves for each radian that it turns, at most.
    pub(super) swing: f64,
    /// How far (m) an impact may throw it in this step; zero if none is near.
    pub(super) alert: f64,
    /// Its one shape, if that lies on its centre of mass and along its axes.
    pub(super) centered: Option<Shape>,
    /// While asleep, all the bodies that wake together.
    pub(super) sleeping_island: Option<Arc<Vec<BodyId>>>,
    pub(super) odometer: Odometer,
    /// Whether it needs new proxies.
    pub(super) strays: bool,
    /// Whether it was stopped in this step because its motion was not finite.
    pub(super) has_failed: bool,
    /// Whether it overlaps so many other bodies that it gets contacts with only a few of them.
    pub(super) is_crushed: bool,
    /// Whether nothing but gravity has been acting on it.
    is_falling: bool,
    /// Seconds for which it has barely moved.
    pub(super) quiet_time: f32,
    pub(super) belts: Box<[Belt]>,
    pub(super) inertia: Inertia,
    pub(super) soft: Option<Box<Soft>>,

    /// `motion.frame` at the start of the last step.
    pub(super) last_frame: Pose,
    pub(super) def: Arc<BodyDef>,
    /// One a collider, while the body is enabled.
    pub(super) proxies: Box<[Proxy]>,
    /// `motion.frame` when the broad phase last followed it.
    pub(super) followed_frame: Pose,
    pub(super) steadying: Flywheel,
}

const _: () = assert!(size_of::<Option<Body>>() <= 8 * 64);

impl Body {
    /// Of the cache: those that the narrow phase reads, those that moving it takes, and all.
    pub(super) const CONTACT_LINES: usize = 4;
    pub(super) const MOVING_LINES: usize = std::mem::offset_of!(Self, proxies).div_ceil(64);
    pub(super) const LINES: usize = size_of::<Self>() / 64;

    pub(super) fn new(def: Arc<BodyDef>, pose: Pose) -> Self {
        let mut inertia = Inertia::of(&def);
        let soft = def.soft.as_ref().map(|soft| {
            let volume = MassProperties::of_compound([(&def.colliders[0].shape, Pose::IDENTITY)]).mass;
            let soft = Soft::new(&def.colliders[0], pose, inertia.mass / volume, soft);
            (inertia.mass, inertia.center) = (soft.mass(), soft.rest_center());
            Box::new(soft)
        });
        let reach_of = |collider: &Collider| collider.pose.position.distance(inertia.center) + collider.shape.reach();
        let frame = Pose::new(pose.point(inertia.center), pose.rotation);
        let centered = match &def.colliders[..] {
            [only] if only.pose == Pose::new(inertia.center, DQuat::IDENTITY) => Some(only.shape.clone()),
            _ => None,
        };
        let swing_of = |collider: &Collider| reach_of(collider) - collider.shape.rounding();
        Self {
            reach: def.colliders.iter().map(reach_of).fold(0.0, f64::max),
            swing: def.colliders.iter().map(swing_of).fold(0.0, f64::max),
            def,
            inertia,
            motion: Motion { frame, ..Motion::default() },
            last_frame: frame,
            followed_frame: frame,
            centered,
            has_failed: false,
            is_crushed: false,
            odometer: Odometer::default(),
            strays: false,
            proxies: Box::new([]),
            sleeping_island: None,
            quiet_time: 0.0,
            steadying: Default::default(),
            is_falling: false,
            alert: 0.0,
            belts: Box::new([]),
            soft,
        }
    }

    pub fn def(&self) -> &BodyDef {
        &self.def
    }

    pub fn soft(&self) -> Option<&Soft> {
        self.soft.as_deref()
    }

    /// Of the body's origin.
    pub fn pose(&self) -> Pose {
        self.origin_of(&self.motion.frame)
    }

    /// The pose at `share` of the way through the last step.
    #[inline]
    pub fn pose_during_step(&self, share: f64) -> Pose {
        let (from, to) = (&self.last_frame, &self.motion.frame);
        self.origin_of(&Pose::new(from.position.lerp(to.position, share), from.rotation.lerp(to.rotation, share)))
    }

    /// The distance from the centre of mass to the farthest point.
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// The centre of mass.
    pub fn center(&self) -> DVec3 {
        self.motion.frame.position
    }

    pub fn velocity(&self) -> DVec3 {
        self.motion.velocity
    }

    /// rad/s
    pub fn spin(&self) -> DVec3 {
        self.motion.spin
    }

    /// kg; zero unless dynamic.
    pub fn mass(&self) -> f64 {
        self.inertia.mass
    }

    pub fn is_asleep(&self) -> bool {
        self.sleeping_island.is_some()
    }

    pub fn is_dynamic(&self) -> bool {
        self.inertia.mass > 0.0
    }

    /// Whether the step has to move it: awake if dynamic, under way if kinematic.
    pub(super) fn is_active(&self) -> bool {
        self.def.enabled
            && match self.def.kind {
                BodyKind::Static => false,
                BodyKind::Kinematic => self.motion.velocity != DVec3::ZERO || self.motion.spin != DVec3::ZERO,
                BodyKind::Dynamic => !self.is_asleep(),
            }
    }

    /// m/s²: its acceleration, as far as that can be foreseen.
    pub(super) fn free_fall(&self, gravity: DVec3) -> DVec3 {
        if self.is_falling { gravity } else { DVec3::ZERO }
    }

    /// A point given in the body's frame, measured from the centre of mass instead.
    pub(super) fn arm_to(&self, point: DVec3) -> DVec3 {
        point - self.inertia.center
    }

    #[inline]
    pub(super) fn shape(&self, index: usize) -> &Shape {
        self.centered.as_ref().unwrap_or_else(|| &self.def.colliders[index].shape)
    }

    /// `frame` is that of the centre of mass, and the result is the collider's.
    #[inline]
    pub(super) fn collider_pose(&self, index: usize, frame: Pose) -> Pose {
        if self.centered.is_some() { frame } else { frame * self.collider_offset(index) }
    }

    /// Takes the result of `duration` of stepping. One that is not finite stops it where it was, and so cannot spread.
    pub(super) fn accept(&mut self, motion: Motion, gravity: DVec3, duration: f64) {
        let pushed = motion.velocity - self.motion.velocity - gravity * duration;
        self.is_falling = pushed.length_squared() < 0.25 * (gravity * duration).length_squared();
        if motion.is_finite() {
            self.motion = motion;
        } else {
            (self.motion, self.steadying, self.has_failed) =
                (Motion { frame: self.motion.frame, ..Motion::default() }, Flywheel::default(), true);
        }
    }

    /// The collider's pose in the frame of the centre of mass.
    pub(super) fn collider_offset(&self, index: usize) -> Pose {
        let pose = self.def.colliders[index].pose;
        Pose::new(self.arm_to(pose.position), pose.rotation)
    }

    /// Applies `duration` of gravity, damping and gyroscopic torque to the velocities in `motion`.
    pub(super) fn kick(&self, motion: &mut Motion, gravity: DVec3, duration: f64) {
        let (kept, gravity_time) = decay(self.def.linear_damping, duration);
        motion.velocity = motion.velocity * kept + gravity * gravity_time;
        motion.spin = self.inertia.precessed(motion, duration) * decay(self.def.angular_damping, duration).0;
    }

    pub(super) fn origin_of(&self, frame: &Pose) -> Pose {
        Pose::new(frame.point(-self.inertia.center), frame.rotation)
    }
}

/// Solves v̇ = a − rate·v over `duration` as v·first + a·second.
pub(super) fn decay(rate: f64, duration: f64) -> (f64, f64) {
    if rate == 0.0 {
        return (1.0, duration);
    }
    let lost = -(-rate * duration).exp_m1();
    (1.0 - lost, lost / rate)
}
