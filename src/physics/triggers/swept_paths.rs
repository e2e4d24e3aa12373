//! The paths that bodies take within a step, which triggers are swept against so that they miss no visit.

use crate::geometry::{Aabb, Pose};
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{MAX_TRIGGER_SWEEPS, TRIGGER_SWEEP_ANGLE};

/// By body index: the time in this step and the body's frame, at the start and at each impact. Paths are recorded only
/// while there are triggers.
#[derive(Default)]
pub struct SweptPaths(Vec<Vec<(f64, Pose)>>);

impl SweptPaths {
    pub fn start(&mut self, id: BodyId, body: &Body) {
        self.0.resize_with(self.0.len().max(id.index() + 1), Vec::new);
        self.end(id);
        self.0[id.index()].push((0.0, body.motion.frame));
    }

    /// Notes where a body is at the `time` of an impact. It does nothing if the body's path was not started.
    pub fn deflect(&mut self, id: BodyId, body: &Body, time: f64) {
        if let Some(points) = self.0.get_mut(id.index()).filter(|points| !points.is_empty()) {
            points.push((time, body.motion.frame));
        }
    }

    pub fn end(&mut self, id: BodyId) {
        self.0.get_mut(id.index()).into_iter().for_each(Vec::clear);
    }

    pub fn of<'a>(&'a self, id: BodyId, body: &'a Body, duration: f64) -> SweptPath<'a> {
        SweptPath { body, points: self.0.get(id.index()).map_or(&[], Vec::as_slice), duration }
    }
}

/// The path of one body through a step that has just been taken.
#[derive(Clone, Copy)]
pub struct SweptPath<'a> {
    pub body: &'a Body,
    points: &'a [(f64, Pose)],
    duration: f64,
}

impl SweptPath<'_> {
    /// Whether an impact has turned the body, which may then have left its proxies.
    pub fn is_deflected(&self) -> bool {
        self.points.len() > 1
    }

    /// The times of the start and of each impact.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|&(time, _)| time)
    }

    /// Times, up to the end of the step, between which the body moves steadily and turns little. They are not sorted.
    pub fn sample_times(&self) -> impl Iterator<Item = f64> {
        let pieces = (self.body.motion.angular_velocity.length() * self.duration / TRIGGER_SWEEP_ANGLE)
            .ceil()
            .clamp(1.0, MAX_TRIGGER_SWEEPS) as u32;
        self.times().chain((1..=pieces).map(move |piece| self.duration * f64::from(piece) / f64::from(pieces)))
    }

    /// The pose of the body's centre of mass at a time in the step.
    pub fn frame_at(&self, time: f64) -> Pose {
        let next = self.points.partition_point(|&(passed, _)| passed <= time);
        let Some((start, from)) = self.points.get(next.wrapping_sub(1)) else { return self.body.motion.frame };
        let (end, to) = self.points.get(next).copied().unwrap_or((self.duration, self.body.motion.frame));
        if time >= end { to } else { from.lerp(&to, (time - start) / (end - start)) }
    }

    pub fn origin_at(&self, time: f64) -> Pose {
        self.body.origin_of(&self.frame_at(time))
    }

    pub fn bounds(&self) -> Aabb {
        let centers = self.points.iter().map(|(_, frame)| frame.position).chain([self.body.center()]);
        Aabb::of_points(centers).grown(self.body.bounding_radius)
    }
}
