//! Follows the bodies that have a `trail` or a `respawn` box: it records their way, and sends them back to their start.

use std::collections::VecDeque;

use glam::DVec3;
use indexmap::IndexMap;

use super::rekey::rekey;
use crate::geometry::{Pose, Separation, Shape};
use crate::physics::{self, BodyId, World};
use crate::scene::{Body, Scene};
use crate::sim::event::EventKind;
use crate::sim::registry::Registry;

/// The least time between the dots of a trail, in s.
const DOT_INTERVAL: f64 = 1.0 / 15.0;
/// The least distance between the dots of a trail, in m.
const DOT_SPACING: f64 = 0.08;

/// By the body's name.
#[derive(Clone, Default)]
pub struct Trails(IndexMap<String, Trajectory>);

/// How a body started, and where it has been lately.
#[derive(Clone)]
pub struct Trajectory {
    start: Pose,
    /// At the start, in m/s.
    velocity: DVec3,
    /// At the start, in rad/s.
    angular_velocity: DVec3,
    /// Times, each with where the centre of mass was then.
    dots: VecDeque<(f64, DVec3)>,
}

impl Trajectory {
    pub fn dots(&self) -> impl Iterator<Item = DVec3> {
        self.dots.iter().map(|&(_, position)| position)
    }

    /// Where the body's centre of mass would be after `time` seconds of free flight from its start.
    pub fn free_flight(&self, body: &physics::Body, gravity: DVec3, time: f64) -> DVec3 {
        let center = self.start.point(body.pose().local_point(body.center()));
        center + (self.velocity + body.steady_acceleration(gravity) * time / 2.0) * time
    }

    /// Adds a dot if one is due, and drops those older than `lifetime` seconds.
    fn record(&mut self, now: f64, center: DVec3, lifetime: f64) {
        let is_far =
            |&(time, dot): &(f64, DVec3)| now - time > 0.999 * DOT_INTERVAL && dot.distance(center) > DOT_SPACING;
        if self.dots.back().is_none_or(is_far) {
            self.dots.push_back((now, center));
        }
        while self.dots.pop_front_if(|&mut (time, _)| now - time >= lifetime).is_some() {}
    }
}

impl Trails {
    /// Starts or stops following a body, as its keys ask. Its start is that in the `authored` scene, if it is there.
    pub fn update(&mut self, body: &Body, authored: &Scene) {
        if body.respawn.is_none() && body.trail.is_none() {
            self.remove(&body.name);
        } else if !self.0.contains_key(&body.name) {
            let first = authored.body(&body.name).unwrap_or(body);
            let (start, angular_velocity) = (first.pose(), first.angular_velocity.map(f64::to_radians));
            let trajectory = Trajectory { start, velocity: first.velocity, angular_velocity, dots: VecDeque::new() };
            self.0.insert(body.name.clone(), trajectory);
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.shift_remove(name);
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        rekey(&mut self.0, old, new);
    }

    /// Respawns or records each body, after the step that ends at the time `now`.
    pub fn advance(
        &mut self,
        scene: &Scene,
        world: &mut World,
        registry: &Registry,
        now: f64,
        report: &mut dyn FnMut(EventKind),
    ) {
        for (name, trajectory) in &mut self.0 {
            let Some((body, id)) = scene.body(name).zip(registry.body(name)).filter(|(body, _)| body.enabled) else {
                continue;
            };
            if body.respawn.as_ref().is_some_and(|region| is_outside(world.body(id), region.min, region.max)) {
                trajectory.dots.clear();
                world.place_body(id, trajectory.start);
                world.set_velocity(id, trajectory.velocity, trajectory.angular_velocity);
                report(EventKind::Respawn { body: name.clone() });
            } else {
                trajectory.record(now, world.body(id).center(), body.trail.as_ref().map_or(0.0, |trail| trail.seconds));
            }
        }
    }

    /// The trajectories of the enabled bodies.
    pub fn enabled<'a>(
        &'a self,
        scene: &'a Scene,
        registry: &Registry,
    ) -> impl Iterator<Item = (&'a Body, BodyId, &'a Trajectory)> {
        let all =
            self.0.iter().filter_map(|(name, trajectory)| Some((scene.body(name)?, registry.body(name)?, trajectory)));
        all.filter(|(body, ..)| body.enabled)
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        self.0
            .values()
            .map(|trajectory| size_of::<Trajectory>() + size_of::<(f64, DVec3)>() * trajectory.dots.len())
            .sum()
    }
}

/// Whether no part of the body is in the box from `min` to `max`.
fn is_outside(body: &physics::Body, min: DVec3, max: DVec3) -> bool {
    let region = Shape::Box { half_size: (max - min) / 2.0 };
    let pose = Pose { position: body.pose().position - min.midpoint(max), ..body.pose() };
    body.center().clamp(min, max) != body.center()
        && body
            .def()
            .colliders
            .iter()
            .all(|collider| Separation::between(&region, &collider.shape, &(pose * collider.pose)).distance > 0.0)
}
