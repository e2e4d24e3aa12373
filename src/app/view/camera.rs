//! The cameras. The chase and free ones circle a target, and the others ride on a body.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3};

use crate::app::input::ActiveMachine;
use crate::editor::world_bounds;
use crate::geometry::{Aabb, Pose, Ray};
use crate::physics::BodyKind;
use crate::render::Viewpoint;
use crate::scene::rounding::snapped;
use crate::scene::{Channel, MountedCamera, Value, View};
use crate::sim::{Sim, VisualShape};

/// The time constant (s) with which the chase camera follows its body's heading and height.
const CHASE_LAG: f64 = 0.45;
/// The aspect ratio for which a scene's view is laid out.
const WIDE: f64 = 1.5;
/// Radians, just short of straight down.
const STEEPEST_PITCH: f64 = 1.55;
/// The boom's elevation and its slew (degrees), at either of which the cab camera has turned from the road to the hook.
const UNSTOWED: [f64; 2] = [25.0, 45.0];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The target rides on a body, and turns with it.
    Chase,
    Cab,
    Tip,
    /// The view's own camera with this index.
    Own(usize),
    Free,
}

#[derive(Clone)]
pub struct Camera {
    mode: Mode,
    /// While the view is orthographic, the world axis from whose side it looks.
    side: Option<DVec3>,
    /// The body that the chase camera follows for an instance. With `None`, it is the one in the scene's view.
    leader: Option<String>,
    /// The crane that the cab and tip cameras ride on.
    crane: Option<String>,
    /// The cameras that the view mounts on bodies.
    own: Vec<MountedCamera>,
    /// The view from one of those, the cab or the boom's tip, while one of them is chosen.
    mounted: Option<Viewpoint>,
    /// The followed body's position and heading, smoothed. It stands still while orbiting.
    base: DVec3,
    heading: f64,
    /// The target's offset (m) from `base`, in axes that are turned by `heading`.
    offset: DVec3,
    /// Radians, measured from `heading`.
    yaw: f64,
    pitch: f64,
    /// From the eye to the target (m).
    distance: f64,
}

impl Camera {
    /// The view that the scene asks for.
    pub fn new(sim: &Sim) -> Self {
        Self::of_view(sim, &sim.scene().view, None)
    }

    /// The view that the machine's own scene asks for.
    pub fn of_machine(sim: &Sim, machine: ActiveMachine) -> Self {
        let view = sim.scene().view_of(machine.name());
        let mut camera = view.map_or_else(|| Self::new(sim), |view| Self::of_view(sim, &view, Some(machine.name())));
        camera.ride_with(sim, machine);
        camera
    }

    fn of_view(sim: &Sim, view: &View, instance: Option<&str>) -> Self {
        let leader = instance.and(view.follow.clone());
        let followed = view.follow.as_ref().and_then(|body| followed(sim, Some(body), 1.0));
        let bounds =
            instance.and_then(|name| world_bounds(sim, &[name.to_owned()])).unwrap_or_else(|| interesting_bounds(sim));
        Self {
            leader,
            side: None,
            crane: None,
            own: view.cameras.clone(),
            mode: if followed.is_some() { Mode::Chase } else { Mode::Free },
            mounted: None,
            base: followed.unwrap_or_default().position,
            heading: heading_of(&followed.unwrap_or_default()),
            offset: view.target.unwrap_or(if followed.is_some() { DVec3::ZERO } else { bounds.center() }),
            yaw: view.yaw.to_radians(),
            pitch: view.pitch.to_radians(),
            distance: view.distance.unwrap_or(1.2 * Viewpoint::distance_to_fit(bounds.size().length() / 2.0)),
        }
    }

    /// The chase camera as it is at the start, behind the same body.
    pub fn restarted(&self, sim: &Sim, machine: ActiveMachine) -> Self {
        if self.leader.is_some() { Self::of_machine(sim, machine) } else { Self::new(sim) }
    }

    /// Puts the cab and tip cameras on the machine's crane.
    fn ride_with(&mut self, sim: &Sim, machine: ActiveMachine) {
        self.crane = sim.cranes().map(|(crane, _)| &crane.name).find(|name| machine.shows(name)).cloned();
    }

    /// Looks from the side of a world axis, with no perspective. A second time, it looks from the opposite side.
    pub fn look_along(&mut self, axis: usize) {
        self.set_free();
        let side = DVec3::AXES[axis] * if self.side == Some(DVec3::AXES[axis]) { -1.0 } else { 1.0 };
        (self.yaw, self.pitch) = (side.x.atan2(side.z + 0.0) - self.heading, side.y * STEEPEST_PITCH);
        self.side = Some(side);
    }

    pub fn is_free(&self) -> bool {
        self.mode == Mode::Free
    }

    /// Stops following, and stays where it is.
    pub fn set_free(&mut self) {
        self.dismount();
        self.mode = Mode::Free;
    }

    pub fn is_chasing(&self) -> bool {
        self.mode == Mode::Chase
    }

    /// Goes on to the next camera, and returns its name. The free one starts where the chase camera is.
    pub fn switch(&mut self, sim: &Sim, machine: ActiveMachine) -> String {
        self.ride_with(sim, machine);
        let own_or_free = |index: usize| if index < self.own.len() { Mode::Own(index) } else { Mode::Free };
        match self.mode {
            Mode::Chase if self.crane.is_some() => self.mode = Mode::Cab,
            Mode::Cab => self.mode = Mode::Tip,
            Mode::Chase | Mode::Tip => self.mode = own_or_free(0),
            Mode::Own(index) => self.mode = own_or_free(index + 1),
            Mode::Free => {
                *self = Self::of_machine(sim, machine);
                // With no chase camera, the view's own come straight after the free one.
                if self.mode == Mode::Free && !self.own.is_empty() {
                    self.mode = Mode::Own(0);
                }
            }
        }
        self.follow(sim, 1.0, 0.0);
        match self.mode {
            Mode::Chase => "Chase camera",
            Mode::Cab => "Cab camera",
            Mode::Tip => "Boom tip camera",
            Mode::Own(index) => &self.own[index].name,
            Mode::Free => "Free camera",
        }
        .into()
    }

    /// The keys of a `view` that starts as this camera looks now.
    pub fn as_view(&self, sim: &Sim) -> Value {
        let mut camera = self.clone();
        camera.dismount();
        let follow = camera.leader.as_ref().or(sim.scene().view.follow.as_ref()).filter(|_| camera.is_chasing());
        let (target, yaw) = match follow {
            Some(_) => (camera.offset, camera.yaw),
            None => (camera.base + DQuat::from_rotation_y(camera.heading) * camera.offset, camera.heading + camera.yaw),
        };
        let (degrees, length) = (|angle: f64| snapped(angle.to_degrees(), 0.1), |length: f64| snapped(length, 0.001));
        Value::table([
            ("follow", follow.map_or(Value::Absent, |name| name.as_str().into())),
            ("target", target.to_array().map(length).into()),
            ("yaw", degrees((yaw + PI).rem_euclid(TAU) - PI).into()),
            ("pitch", degrees(camera.pitch).into()),
            ("distance", length(camera.distance).into()),
        ])
    }

    /// Moves with the followed body or the crane, over `elapsed` seconds of real time.
    pub fn follow(&mut self, sim: &Sim, interpolation: f64, elapsed: f64) {
        self.mounted = match self.mode {
            Mode::Own(index) => followed(sim, Some(&self.own[index].body), interpolation)
                .map(|pose| Viewpoint::new(pose.point(self.own[index].position), pose.point(self.own[index].target)))
                .filter(|view| view.distance() > 0.0),
            mode => mounted_view(sim, self.crane.as_ref(), mode, interpolation),
        };
        let Some(pose) = followed(sim, self.leader.as_ref(), interpolation).filter(|_| self.mode != Mode::Free) else {
            return;
        };
        let closed = 1.0 - (-elapsed / CHASE_LAG).exp();
        self.base = pose.position.with_y(self.base.y + (pose.position.y - self.base.y) * closed);
        self.heading += ((heading_of(&pose) - self.heading + PI).rem_euclid(TAU) - PI) * closed;
    }

    /// Turns a mounted camera into a free camera at the same place, since the user has started to move it.
    fn dismount(&mut self) {
        if let Some(Viewpoint { eye, target, .. }) = self.mounted {
            let away = eye - target;
            self.orbit_about(target);
            (self.yaw, self.distance) = (away.x.atan2(away.z) - self.heading, away.length());
            self.pitch = (away.y / self.distance).asin().min(STEEPEST_PITCH);
        }
    }

    /// `drag` is in heights of the picture, with Y down.
    pub fn turn(&mut self, drag: DVec2) {
        self.dismount();
        self.side = None;
        self.yaw -= 4.0 * drag.x;
        self.pitch = (self.pitch + 3.0 * drag.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }

    /// Moves the target with the pointer. `drag` is in heights of the picture, with Y down.
    pub fn pan(&mut self, drag: DVec2) {
        self.dismount();
        let facing = DQuat::from_rotation_y(self.yaw) * DQuat::from_rotation_x(-self.pitch);
        self.offset += facing * DVec3::new(-drag.x, drag.y, 0.0) * 0.8 * self.distance;
    }

    pub fn zoom(&mut self, factor: f64) {
        if factor != 1.0 {
            self.dismount();
        }
        self.distance = (self.distance * factor).clamp(0.05, 2000.0);
    }

    pub fn orbit_about(&mut self, point: DVec3) {
        (self.mode, self.mounted, self.base, self.offset) = (Mode::Free, None, point, DVec3::ZERO);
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
        if let Some(mounted) = self.mounted {
            return mounted;
        }
        let narrowness = if self.leader.is_some() || sim.scene().view.follow.is_some() {
            1.0
        } else {
            (WIDE / aspect).clamp(1.0, 1.5)
        };
        let distance = self.distance * narrowness;
        let target = self.base + DQuat::from_rotation_y(self.heading) * self.offset;
        if let Some(side) = self.side {
            return Viewpoint::flat(target, side, distance);
        }
        let direction =
            DQuat::from_rotation_y(self.heading + self.yaw) * DQuat::from_rotation_x(-self.pitch) * DVec3::Z;
        // The ray starts a little way out, so that the surface being looked at does not count.
        let ray = Ray { origin: target + direction * 0.1 * distance, direction };
        let obstacle = sim
            .world()
            .cast_ray(&ray, 0.9 * distance, Channel::Camera.bit(), |body| body.def().kind == BodyKind::Static);
        let buried = obstacle.filter(|(_, hit)| self.is_chasing() || hit.normal.y > 0.9);
        Viewpoint::new(ray.at(buried.map_or(0.9 * distance, |(_, hit)| 0.85 * hit.distance)), target)
    }
}

fn mounted_view(sim: &Sim, name: Option<&String>, mode: Mode, interpolation: f64) -> Option<Viewpoint> {
    let (crane, measurement) =
        sim.cranes().find(|(crane, _)| Some(&crane.name) == name).filter(|_| matches!(mode, Mode::Cab | Mode::Tip))?;
    let body = |name: &str| Some(sim.world().body(sim.find_body(name)?));
    let (turret, last_section) = (body(&crane.turret)?.pose_during_step(interpolation), body(crane.sections.last()?)?);
    let tip = last_section.pose_during_step(interpolation).point(last_section.pose().local_point(measurement.tip));
    let hook = body(&crane.hook)?.pose_during_step(interpolation).position;
    let outward = (tip - turret.position).with_y(0.0).normalize_or(DVec3::Z);
    Some(if mode == Mode::Cab {
        // It follows the hook's height but not its swing, which would make the horizon rock.
        let (eye, radius) = (turret.point(crane.cab), measurement.reading.radius);
        // A stowed hook hangs behind the driving cab, so the eye then looks over that.
        let slew =
            outward.angle_between(body(&crane.body)?.pose_during_step(interpolation).rotation * DVec3::Z).to_degrees();
        let unstowed = (measurement.reading.boom_angle / UNSTOWED[0]).max(slew / UNSTOWED[1]).clamp(0.0, 1.0);
        let [ahead, at_hook] =
            [eye + (radius + 1.0) * outward - 0.1 * radius * DVec3::Y, tip.with_y(hook.y - 0.25 * radius) + outward];
        Viewpoint::new(eye, ahead.lerp(at_hook, unstowed))
    } else {
        // Not quite straight down, so that the top of the picture lies away from the truck.
        let eye = tip + 0.5 * outward + 1.5 * DVec3::Y;
        Viewpoint::new(eye, eye + (0.02 * outward - DVec3::Y) * (eye.y - hook.y + 2.0).max(2.0))
    })
}

fn followed(sim: &Sim, leader: Option<&String>, interpolation: f64) -> Option<Pose> {
    Some(sim.world().body(sim.find_body(leader.or(sim.scene().view.follow.as_ref())?)?).pose_during_step(interpolation))
}

fn heading_of(pose: &Pose) -> f64 {
    let forward = pose.rotation * DVec3::Z;
    forward.x.atan2(forward.z)
}

/// The bounds of all that can move and of its ropes' anchors or, if nothing can move, those of the models or a few metres
/// around the origin.
fn interesting_bounds(sim: &Sim) -> Aabb {
    let world = sim.world();
    let movers = sim
        .bodies()
        .map(|body| (world.body(body.id), &body.shapes))
        .filter(|(body, _)| body.def().kind != BodyKind::Static);
    let shapes = movers.filter_map(|(body, looks)| VisualShape::bounds_of(looks, body.pose()));
    let shapes = shapes.chain(sim.soft_bodies().map(|(.., soft)| soft.bounds()));
    let points = sim
        .ropes()
        .flat_map(|(_, rope)| &rope.def().path)
        .map(|point| world.body(point.body).pose().point(point.anchor));
    match Aabb::enclosing(shapes) {
        Some(bounds) => bounds.union(&Aabb::of_points(points)).grown(bounds.size().min_element().min(1.0)),
        None => {
            let models = sim.bodies().filter(|body| body.shapes.iter().any(|look| look.model.is_some()));
            let bounds = models.filter_map(|body| VisualShape::bounds_of(&body.shapes, world.body(body.id).pose()));
            Aabb::enclosing(bounds).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::splat(4.0)))
        }
    }
}
