//! Rigid bodies: what they are made of, and how they move when left alone.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::arena::Id;
use super::collision::Proxy;
use super::conveyor::Belt;
use super::filter::Filter;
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

/// A dynamic body needs at least one collider.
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

/// Where a body is and how it moves, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The centre of mass, with the body's own axes.
    pub frame: Pose,
    /// m/s, of the centre of mass.
    pub velocity: DVec3,
    /// rad/s
    pub spin: DVec3,
}

impl Motion {
    /// Moves by `shift`, and turns by the rotation vector `turn`.
    pub fn displace(&mut self, shift: DVec3, turn: DVec3) {
        self.frame.position += shift;
        if turn != DVec3::ZERO {
            self.frame.rotation = (DQuat::from_scaled_axis(turn) * self.frame.rotation).normalize();
        }
    }

    pub fn drift(&mut self, duration: f64) {
        self.displace(self.velocity * duration, self.spin * duration);
    }

    /// Of the point at `arm` from the centre of mass, in world axes.
    pub fn velocity_at(&self, arm: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(arm)
    }

    pub fn is_finite(&self) -> bool {
        (self.frame.position + self.velocity + self.spin).is_finite() && self.frame.rotation.is_finite()
    }
}

/// All zero unless the body is dynamic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inertia {
    /// kg
    pub mass: f64,
    /// The centre of mass, in the body's frame.
    pub center: DVec3,
    /// kg·m², about the principal axes.
    pub moments: DVec3,
    /// Takes X, Y and Z to the principal axes, in the body's frame.
    pub axes: DQuat,
}

impl Inertia {
    fn of(def: &BodyDef) -> Self {
        if def.kind != BodyKind::Dynamic {
            return Self::default();
        }
        let solid = MassProperties::of_compound(def.colliders.iter().map(|collider| (&collider.shape, collider.pose)));
        let (mass, density) = match def.mass {
            Mass::Density(density) => (density * solid.mass, density),
            Mass::Total(mass) => (mass, mass / solid.mass),
        };
        let (moments, axes) = solid.scaled(density).principal_axes();
        Self { mass, center: solid.center, moments, axes }
    }

    /// The tensor in world axes that has `values` on the principal axes, for a body turned by `rotation`.
    pub fn tensor(&self, rotation: DQuat, values: DVec3) -> DMat3 {
        let basis = DMat3::from_quat(rotation * self.axes);
        basis * DMat3::from_diagonal(values) * basis.transpose()
    }

    /// ω̇ by Euler's equations, in world axes, for a body turned by `rotation`.
    pub fn precession(&self, rotation: DQuat, spin: DVec3) -> DVec3 {
        let principal = rotation * self.axes;
        let spin = principal.conjugate() * spin;
        principal * ((self.moments * spin).cross(spin) / self.moments)
    }

    /// The spin after `duration` of Euler's equations, I·ω̇ = (I·ω) × ω.
    ///
    /// The implicit midpoint rule keeps both the energy and the size of the angular momentum.
    pub fn precessed(&self, motion: &Motion, duration: f64) -> DVec3 {
        let moments = self.moments;
        if moments.max_element() <= moments.min_element() * (1.0 + 1e-9) || motion.spin == DVec3::ZERO {
            return motion.spin;
        }
        let principal = motion.frame.rotation * self.axes;
        let start = principal.conjugate() * motion.spin;
        let mut middle = start;
        for _ in 0..32 {
            let next = start + (moments * middle).cross(middle) / moments * (duration / 2.0);
            if next.distance_squared(middle) <= 1e-22 * start.length_squared() {
                return principal * (2.0 * next - start);
            }
            middle = next;
        }
        // Too fast to resolve in one step: an unchanged spin at least gains no energy.
        motion.spin
    }
}

#[derive(Clone)]
pub struct Body {
    pub(super) def: BodyDef,
    pub(super) inertia: Inertia,
    /// The distance from the centre of mass to the farthest point.
    pub(super) reach: f64,
    pub(super) motion: Motion,
    /// `motion.frame` at the start of the last step.
    pub(super) last_frame: Pose,
    /// One a collider, while the body is enabled.
    pub(super) proxies: Vec<Proxy>,
    /// While asleep, all the bodies that wake together.
    pub(super) sleeping_island: Option<Arc<[BodyId]>>,
    /// Seconds for which it has barely moved.
    pub(super) quiet_time: f64,
    pub(super) steadying: Flywheel,
    /// m/s²: gravity if nothing else has been acting on it, and otherwise zero. It serves to foresee impacts.
    pub(super) free_fall: DVec3,
    /// How far (m) an impact may throw it in this step; zero if none is near.
    pub(super) alert: f64,
    pub(super) belts: Box<[Belt]>,
    pub(super) soft: Option<Box<Soft>>,
    /// Times in this step with its frames then: the start, and each impact. Kept only while there are triggers.
    pub(super) waypoints: Vec<(f64, Pose)>,
}

impl Body {
    pub(super) fn new(def: BodyDef, pose: Pose) -> Self {
        let mut inertia = Inertia::of(&def);
        let soft = def.soft.as_ref().map(|soft| {
            let volume = MassProperties::of_compound([(&def.colliders[0].shape, Pose::IDENTITY)]).mass;
            let soft = Soft::new(&def.colliders[0], pose, inertia.mass / volume, soft);
            (inertia.mass, inertia.center) = (soft.mass(), soft.rest_center());
            Box::new(soft)
        });
        let reach_of = |collider: &Collider| collider.pose.position.distance(inertia.center) + collider.shape.reach();
        let frame = Pose::new(pose.point(inertia.center), pose.rotation);
        Self {
            reach: def.colliders.iter().map(reach_of).fold(0.0, f64::max),
            def,
            inertia,
            motion: Motion { frame, ..Motion::default() },
            last_frame: frame,
            proxies: Vec::new(),
            sleeping_island: None,
            quiet_time: 0.0,
            steadying: Default::default(),
            free_fall: DVec3::ZERO,
            alert: 0.0,
            belts: Box::new([]),
            soft,
            waypoints: Vec::new(),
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
    pub fn pose_during_step(&self, share: f64) -> Pose {
        self.origin_of(&self.last_frame.lerp(&self.motion.frame, share))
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
        self.def.kind == BodyKind::Dynamic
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

    /// A point given in the body's frame, measured from the centre of mass instead.
    pub(super) fn arm_to(&self, point: DVec3) -> DVec3 {
        point - self.inertia.center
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
