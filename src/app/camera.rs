//! The chase and orbit cameras. Both circle a target; the chase camera's rides on a body and turns with it.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3};

use crate::geometry::{Aabb, Pose, Ray};
use crate::physics::BodyKind;
use crate::render::Viewpoint;
use crate::scene::Channel;
use crate::sim::{Look, Sim};

/// Seconds in which the chase camera closes most of the gap to its body's heading, and to its height.
const CHASE_LAG: f64 = 0.45;
/// Width over height.
const WIDE: f64 = 1.5;
const STEEPEST_PITCH: f64 = 1.55;

pub struct Camera {
    chasing: bool,
    /// The followed body's position and heading, smoothed. It stands still while orbiting.
    base: DVec3,
    heading: f64,
    /// From `base`, turned by `heading`.
    offset: DVec3,
    /// Radians, on top of `heading`.
    yaw: f64,
    pitch: f64,
    distance: f64,
}

impl Camera {
    /// The view that the scene asks for.
    pub fn new(sim: &Sim) -> Self {
        let (view, followed, bounds) = (&sim.scene().view, followed(sim, 1.0), interesting_bounds(sim));
        Self {
            chasing: followed.is_some(),
            base: followed.unwrap_or_default().position,
            heading: heading_of(&followed.unwrap_or_default()),
            offset: view.target.unwrap_or(if followed.is_some() { DVec3::ZERO } else { bounds.center() }),
            yaw: view.yaw.to_radians(),
            pitch: view.pitch.to_radians(),
            distance: view.distance.unwrap_or(1.2 * Viewpoint::distance_to_fit(bounds.size().length() / 2.0)),
        }
    }

    pub fn is_chasing(&self) -> bool {
        self.chasing
    }

    /// Orbiting starts from the present view; chasing goes back to the scene's own.
    pub fn switch(&mut self, sim: &Sim) {
        if self.chasing {
            self.chasing = false;
        } else {
            *self = Self::new(sim);
        }
    }

    pub fn follow(&mut self, sim: &Sim, share: f64, elapsed: f64) {
        let Some(pose) = followed(sim, share).filter(|_| self.chasing) else { return };
        let closed = 1.0 - (-elapsed / CHASE_LAG).exp();
        self.base = pose.position.with_y(self.base.y + (pose.position.y - self.base.y) * closed);
        self.heading += ((heading_of(&pose) - self.heading + PI).rem_euclid(TAU) - PI) * closed;
    }

    /// `drag` is in heights of the picture, with Y down.
    pub fn turn(&mut self, drag: DVec2) {
        self.yaw -= 4.0 * drag.x;
        self.pitch = (self.pitch + 3.0 * drag.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }

    /// Moves the target with the pointer. `drag` is in heights of the picture, with Y down.
    pub fn pan(&mut self, drag: DVec2) {
        let facing = DQuat::from_rotation_y(self.yaw) * DQuat::from_rotation_x(-self.pitch);
        self.offset += facing * DVec3::new(-drag.x, drag.y, 0.0) * 0.8 * self.distance;
    }

    pub fn zoom(&mut self, factor: f64) {
        self.distance = (self.distance * factor).clamp(0.05, 2000.0);
    }

    pub fn orbit_about(&mut self, point: DVec3) {
        (self.chasing, self.base, self.offset) = (false, point, DVec3::ZERO);
    }

    /// Fills the view with `bounds` or, with none, with all that can move.
    pub fn frame(&mut self, bounds: Option<Aabb>, sim: &Sim) {
        let bounds = bounds.unwrap_or_else(|| interesting_bounds(sim));
        self.orbit_about(bounds.center());
        self.distance = (1.5 * Viewpoint::distance_to_fit(bounds.size().length() / 2.0)).clamp(0.05, 2000.0);
    }

    /// The eye comes nearer rather than end up inside or under something static.
    /// A scene's view is laid out for a wide picture, so for a narrow `aspect` it stands farther back, unless it follows a body.
    pub fn viewpoint(&self, sim: &Sim, aspect: f64) -> Viewpoint {
        let narrowness = if sim.scene().view.follow.is_some() { 1.0 } else { (WIDE / aspect).clamp(1.0, 1.5) };
        let distance = self.distance * narrowness;
        let target = self.base + DQuat::from_rotation_y(self.heading) * self.offset;
        let direction =
            DQuat::from_rotation_y(self.heading + self.yaw) * DQuat::from_rotation_x(-self.pitch) * DVec3::Z;
        // The ray starts a little way out, so that the surface being looked at does not count.
        let ray = Ray { origin: target + direction * 0.1 * distance, direction };
        let obstacle = sim
            .world()
            .cast_ray(&ray, 0.9 * distance, Channel::Camera.bit(), |body| body.def().kind == BodyKind::Static);
        let buried = obstacle.filter(|(_, hit)| self.chasing || hit.normal.y > 0.9);
        Viewpoint { eye: ray.at(buried.map_or(0.9 * distance, |(_, hit)| 0.85 * hit.distance)), target }
    }
}

fn followed(sim: &Sim, share: f64) -> Option<Pose> {
    Some(sim.world().body(sim.find_body(sim.scene().view.follow.as_ref()?)?).pose_during_step(share))
}

fn heading_of(pose: &Pose) -> f64 {
    let forward = pose.rotation * DVec3::Z;
    forward.x.atan2(forward.z)
}

/// Around all that can move and what its ropes hang from or, if nothing can, a few metres around the origin.
fn interesting_bounds(sim: &Sim) -> Aabb {
    let world = sim.world();
    let movers = sim
        .bodies()
        .map(|(_, id, looks)| (world.body(id), looks))
        .filter(|(body, _)| body.def().kind != BodyKind::Static);
    let shapes = movers.filter_map(|(body, looks)| Look::bounds_of(looks, body.pose()));
    let points = sim
        .ropes()
        .flat_map(|(_, rope)| &rope.def().path)
        .map(|point| world.body(point.body).pose().point(point.anchor));
    match Aabb::enclosing(shapes) {
        Some(bounds) => bounds.union(&Aabb::of_points(points)).grown(bounds.size().min_element().min(1.0)),
        None => Aabb::around(DVec3::ZERO, DVec3::splat(4.0)),
    }
}
