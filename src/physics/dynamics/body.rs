//! A body and its state.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::applied::{AppliedLoad, LinearLaw};
use super::belt::Belt;
use super::body_def::{BodyDef, BodyKind, Collider};
use super::motion::{Inertia, Motion, decay};
use super::proxy::{MotionBound, Proxy};
use super::virtual_inertia::VirtualInertia;
use crate::geometry::{MassProperties, MovingShape, Pose, Shape};
use crate::physics::handles::{BodyId, kind};
use crate::physics::settings::Settings;
use crate::physics::soft::body::SoftBody;
use crate::physics::tuning::FREE_FALL_TOLERANCE;
use crate::physics::util::arena::Stored;

/// A rigid body, or the rigid frame of a soft one. The fields are in the order in which the step needs them, so that
/// each pass touches few cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Body {
    pub(in crate::physics) motion: Motion,
    /// The distance (m) from the centre of mass to the farthest point, or the radius of gyration if that is more.
    pub(in crate::physics) bounding_radius: f64,
    /// The bounding radius (m) without the rounding of spheres and capsules. It bounds how far the surface moves
    /// outward for each radian that the body turns.
    pub(in crate::physics) core_radius: f64,
    /// How far (m) an impact may throw the body in this step, or zero if none is near.
    pub(in crate::physics) impact_margin: f32,
    /// How far (m) a joint's drive may move it in this step beyond what its velocities give, or zero if that is little.
    pub(in crate::physics) drive_travel: f32,
    /// The body's shape, if it has only one and that lies on its centre of mass and along its axes. The narrow phase
    /// then need not load the definition.
    pub(in crate::physics) centered: Option<Shape>,
    /// While asleep, all the bodies that wake together.
    pub(in crate::physics) sleeping_island: Option<Arc<Vec<BodyId>>>,
    pub(in crate::physics) motion_bound: MotionBound,
    /// Whether it was stopped in this step because its motion was not finite.
    pub(in crate::physics) has_failed: bool,
    /// Whether it overlaps so many other bodies that it gets contacts with only a few of them.
    pub(in crate::physics) is_crushed: bool,
    /// Whether nothing but gravity and its steady force has been acting on it.
    is_falling: bool,
    /// Whether it has no applied load and no damping. The solvers then need not load its definition.
    is_plain: bool,
    /// Seconds for which it has been still enough to sleep.
    pub(in crate::physics) sleep_timer: f32,
    pub(in crate::physics) belts: Box<[Belt]>,
    pub(in crate::physics) inertia: Inertia,
    pub(in crate::physics) soft: Option<Box<SoftBody>>,

    /// `motion.frame` at the start of the last step.
    pub(in crate::physics) last_frame: Pose,
    pub(in crate::physics) def: Arc<BodyDef>,
    /// One for each collider, while the body is enabled.
    pub(in crate::physics) proxies: Box<[Proxy]>,
    /// `motion.frame` when `motion_bound` was last advanced.
    pub(in crate::physics) bounded_frame: Pose,
    pub(in crate::physics) virtual_inertia: VirtualInertia,
}

const _: () = assert!(size_of::<Option<Body>>() <= 8 * 64);

impl Stored for Body {
    type Kind = kind::Body;
}

impl Body {
    /// How many of a body's cache lines the narrow phase reads.
    pub(in crate::physics) const CONTACT_LINES: usize = 4;
    /// How many a pass that moves the body uses.
    pub(in crate::physics) const MOVING_LINES: usize = std::mem::offset_of!(Self, proxies).div_ceil(64);
    pub(in crate::physics) const LINES: usize = size_of::<Self>() / 64;

    pub(in crate::physics) fn new(def: Arc<BodyDef>, pose: Pose) -> Self {
        let mut inertia = Inertia::of(&def);
        let soft = def.soft.as_ref().map(|soft| {
            let volume = MassProperties::of_compound([(&def.colliders[0].shape, Pose::IDENTITY)]).mass;
            let soft = SoftBody::new(&def.colliders[0].shape, def.colliders[0].pose, pose, inertia.mass / volume, soft);
            (inertia.mass, inertia.center) = (soft.mass(), soft.rest_center());
            Box::new(soft)
        });
        let radius_of =
            |collider: &Collider| collider.pose.position.distance(inertia.center) + collider.shape.bounding_radius();
        let frame = Pose::new(pose.point(inertia.center), pose.rotation);
        let centered = match &def.colliders[..] {
            [only] if only.pose == Pose::new(inertia.center, DQuat::IDENTITY) => Some(only.shape.clone()),
            _ => None,
        };
        let core_radius_of = |collider: &Collider| radius_of(collider) - collider.shape.convex_radius();
        Self {
            bounding_radius: def.colliders.iter().map(radius_of).fold(inertia.gyration_radius(), f64::max),
            core_radius: def.colliders.iter().map(core_radius_of).fold(0.0, f64::max),
            is_plain: def.is_plain(),
            def,
            inertia,
            motion: Motion { frame, ..Motion::default() },
            last_frame: frame,
            bounded_frame: frame,
            centered,
            has_failed: false,
            is_crushed: false,
            motion_bound: MotionBound::default(),
            proxies: Box::new([]),
            sleeping_island: None,
            sleep_timer: 0.0,
            virtual_inertia: Default::default(),
            is_falling: false,
            impact_margin: 0.0,
            drive_travel: 0.0,
            belts: Box::new([]),
            soft,
        }
    }

    pub fn def(&self) -> &BodyDef {
        &self.def
    }

    /// Takes a definition with the same shapes and mass.
    pub(in crate::physics) fn redefine(&mut self, def: BodyDef) {
        self.is_plain = def.is_plain();
        *Arc::make_mut(&mut self.def) = def;
    }

    #[inline]
    pub(in crate::physics) fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Its applied load, if it has one and is dynamic.
    #[inline]
    fn applied(&self) -> Option<&AppliedLoad> {
        if self.is_plain || !self.is_dynamic() { None } else { self.def.applied.as_ref() }
    }

    /// 1/s, of translation and of rotation.
    #[inline]
    pub(in crate::physics) fn damping(&self) -> [f64; 2] {
        if self.is_plain { [0.0; 2] } else { [self.def.linear_damping, self.def.angular_damping] }
    }

    pub fn soft(&self) -> Option<&SoftBody> {
        self.soft.as_deref()
    }

    /// The pose of the body's origin, which need not be its centre of mass.
    pub fn pose(&self) -> Pose {
        self.origin_of(&self.motion.frame)
    }

    /// The pose at `fraction` of the way through the last step.
    #[inline]
    pub fn pose_during_step(&self, fraction: f64) -> Pose {
        let (from, to) = (&self.last_frame, &self.motion.frame);
        self.origin_of(&Pose::new(from.position.lerp(to.position, fraction), from.rotation.lerp(to.rotation, fraction)))
    }

    /// The distance (m) from the centre of mass to the farthest point.
    pub fn bounding_radius(&self) -> f64 {
        self.bounding_radius
    }

    /// The centre of mass.
    pub fn center(&self) -> DVec3 {
        self.motion.frame.position
    }

    pub fn velocity(&self) -> DVec3 {
        self.motion.velocity
    }

    /// rad/s
    pub fn angular_velocity(&self) -> DVec3 {
        self.motion.angular_velocity
    }

    /// The centre of mass, in the body's frame.
    pub fn local_center(&self) -> DVec3 {
        self.inertia.center
    }

    /// The principal moments of inertia (kg·m²), and the rotation of their axes in the body's frame.
    pub fn principal_inertia(&self) -> (DVec3, DQuat) {
        (self.inertia.moments, self.inertia.axes)
    }

    /// m/s²: what gravity and its steady force give it when nothing else acts.
    #[inline]
    pub fn steady_acceleration(&self, gravity: DVec3) -> DVec3 {
        self.applied().map_or(gravity, |applied| applied.steady_acceleration(self.mass(), gravity))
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

    /// Whether the step has to move it, because it is dynamic and awake, or kinematic and in motion.
    pub(in crate::physics) fn is_active(&self) -> bool {
        self.def.enabled
            && match self.def.kind {
                BodyKind::Static => false,
                BodyKind::Kinematic => {
                    self.motion.velocity != DVec3::ZERO || self.motion.angular_velocity != DVec3::ZERO
                }
                BodyKind::Dynamic => !self.is_asleep(),
            }
    }

    pub(in crate::physics) fn is_awake(&self) -> bool {
        self.is_dynamic() && self.is_active()
    }

    pub(in crate::physics) fn is_moving_kinematic(&self) -> bool {
        !self.is_dynamic() && self.is_active()
    }

    pub(in crate::physics) fn is_falling(&self) -> bool {
        self.is_falling
    }

    /// The acceleration (m/s²) that it is expected to have: its steady one if it has been falling freely, and otherwise none.
    pub(in crate::physics) fn free_fall(&self, gravity: DVec3) -> DVec3 {
        if self.is_falling { self.steady_acceleration(gravity) } else { DVec3::ZERO }
    }

    /// A point given in the body's frame, measured from the centre of mass instead.
    pub(in crate::physics) fn arm_to(&self, point: DVec3) -> DVec3 {
        point - self.inertia.center
    }

    #[inline]
    pub(in crate::physics) fn shape(&self, index: usize) -> &Shape {
        self.centered.as_ref().unwrap_or_else(|| &self.def.colliders[index].shape)
    }

    /// Whether it is one convex shape, which has no seams and cannot hook into anything.
    #[inline]
    pub(in crate::physics) fn is_convex(&self) -> bool {
        self.centered.is_some() || matches!(&self.def.colliders[..], [only] if only.shape.as_mesh().is_none())
    }

    /// Whether its centre of mass is sure to lie within its shape, or it is not dynamic.
    #[inline]
    pub(in crate::physics) fn holds_center(&self) -> bool {
        self.centered.is_some() || !self.is_dynamic() || self.def.colliders.len() == 1 && self.def.mass.center.is_none()
    }

    /// The pose of a collider, if the body's centre of mass has the pose `frame`.
    #[inline]
    pub(in crate::physics) fn collider_pose(&self, index: usize, frame: Pose) -> Pose {
        if self.centered.is_some() { frame } else { frame * self.collider_offset(index) }
    }

    /// A collider as it moves now, with its place measured from `origin`.
    #[inline]
    pub(in crate::physics) fn moving_shape(&self, index: usize, origin: DVec3) -> MovingShape<'_> {
        let Motion { frame, velocity, angular_velocity } = self.motion;
        let frame = Pose::new(frame.position - origin, frame.rotation);
        let (shape, pose) = (self.shape(index), self.collider_pose(index, frame));
        MovingShape { shape, pose, pivot: frame.position, velocity, angular_velocity }
    }

    /// Takes the motion that a solver has found after `duration`. If that is not finite, the body is stopped where it
    /// was, so that the fault cannot spread.
    #[inline]
    pub(in crate::physics) fn accept(&mut self, motion: Motion, gravity: DVec3, duration: f64) {
        let fall = self.steady_acceleration(gravity) * duration;
        let pushed = motion.velocity - self.motion.velocity - fall;
        self.is_falling = pushed.length_squared() < FREE_FALL_TOLERANCE * FREE_FALL_TOLERANCE * fall.length_squared();
        if motion.is_finite() {
            self.motion = motion;
        } else {
            (self.motion, self.virtual_inertia, self.has_failed) =
                (Motion { frame: self.motion.frame, ..Motion::default() }, VirtualInertia::default(), true);
        }
    }

    /// The collider's pose in the frame of the centre of mass.
    pub(in crate::physics) fn collider_offset(&self, index: usize) -> Pose {
        let pose = self.def.colliders[index].pose;
        Pose::new(self.arm_to(pose.position), pose.rotation)
    }

    /// How its velocity changes near `velocity`, under gravity, its applied load and damping.
    #[inline]
    pub(in crate::physics) fn linear_law(&self, velocity: DVec3, settings: &Settings) -> LinearLaw {
        let LinearLaw { constant, rate } = match self.applied() {
            Some(applied) => applied.acceleration(self.mass(), velocity, self.motion.angular_velocity, settings),
            _ => LinearLaw { constant: settings.gravity, rate: 0.0 },
        };
        LinearLaw { constant, rate: rate + self.damping()[0] }
    }

    /// N·m, in world axes.
    #[inline]
    pub(in crate::physics) fn applied_torque(&self) -> Option<DVec3> {
        self.applied().map(|applied| applied.torque).filter(|&torque| torque != DVec3::ZERO)
    }

    /// Applies `duration` of gravity, its applied load, damping and gyroscopic torque to the velocities in `motion`.
    pub(in crate::physics) fn integrate_velocity(&self, motion: &mut Motion, settings: &Settings, duration: f64) {
        let LinearLaw { constant, rate } = self.linear_law(motion.velocity, settings);
        let (kept, time) = decay(rate, duration);
        motion.velocity = motion.velocity * kept + constant * time;
        let (kept, time) = decay(self.damping()[1], duration);
        let Some(torque) = self.applied_torque() else {
            return motion.angular_velocity = self.inertia.integrate_gyroscopic(motion, duration) * kept;
        };
        // Half comes before the gyroscopic torque, which is then taken midway.
        let gained = self.inertia.turned_by(torque, motion.frame.rotation) * time;
        motion.angular_velocity += gained / 2.0;
        motion.angular_velocity = (self.inertia.integrate_gyroscopic(motion, duration) - gained / 2.0) * kept + gained;
    }

    /// The factors by which damping, and the drag at `velocity`, make its mass and its inertia seem greater to a force that
    /// acts for `duration`. Gravity's share of the velocity is less by the same factor, so a load at rest keeps its weight.
    #[inline]
    pub(in crate::physics) fn damped_inertia(&self, velocity: DVec3, settings: &Settings, duration: f64) -> [f64; 2] {
        let factor = |rate: f64| if rate * duration > 0.0 { duration / decay(rate, duration).1 } else { 1.0 };
        [self.linear_law(velocity, settings).rate, self.damping()[1]].map(factor)
    }

    pub(in crate::physics) fn origin_of(&self, frame: &Pose) -> Pose {
        Pose::new(frame.point(-self.inertia.center), frame.rotation)
    }
}
