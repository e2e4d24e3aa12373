//! The ways that bodies take within a step, which triggers need so as to miss no visit.

use super::body::{Body, BodyId};
use crate::geometry::{Aabb, Pose};

/// By body index: times in this step with the body's frames then, at the start and at each impact.
/// They are kept only while there are triggers.
#[derive(Clone, Default)]
pub struct Ways(Vec<Vec<(f64, Pose)>>);

impl Ways {
    pub fn start(&mut self, id: BodyId, body: &Body) {
        self.0.resize_with(self.0.len().max(id.index() + 1), Vec::new);
        self.0[id.index()].push((0.0, body.motion.frame));
    }

    /// Does nothing to a way that was not started.
    pub fn bend(&mut self, id: BodyId, body: &Body, time: f64) {
        if let Some(points) = self.0.get_mut(id.index()).filter(|points| !points.is_empty()) {
            points.push((time, body.motion.frame));
        }
    }

    pub fn end(&mut self, id: BodyId) {
        self.0.get_mut(id.index()).into_iter().for_each(Vec::clear);
    }

    pub fn of<'a>(&'a self, id: BodyId, body: &'a Body, duration: f64) -> Way<'a> {
        Way { body, points: self.0.get(id.index()).map_or(&[], Vec::as_slice), duration }
    }

    /// In bytes, between steps.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// One body's, through a step that has just been taken.
#[derive(Clone, Copy)]
pub struct Way<'a> {
    pub body: &'a Body,
    points: &'a [(f64, Pose)],
    duration: f64,
}

impl Way<'_> {
    /// Whether an impact may have thrown it out of its proxies.
    pub fn is_bent(&self) -> bool {
        self.points.len() > 1
    }

    /// The start, and each impact.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|&(time, _)| time)
    }

    /// Times, up to the step's end, between which it moves steadily and turns little.
    pub fn stations(&self) -> impl Iterator<Item = f64> {
        /// rad
        const TURN: f64 = 0.05;
        let pieces = (self.body.motion.spin.length() * self.duration / TURN).ceil().clamp(1.0, 64.0) as u32;
        self.times().chain((1..=pieces).map(move |piece| self.duration * f64::from(piece) / f64::from(pieces)))
    }

    /// Of its centre of mass.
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
        Aabb::of_points(centers).grown(self.body.reach)
    }
}
