//! Bodies whose start is remembered: to send them back to it, or to draw their way from it.

use std::collections::VecDeque;

use glam::DVec3;

use super::{Happening, Sim};
use crate::geometry::{Pose, Separation, Shape};
use crate::physics::BodyId;
use crate::scene::Body;

/// The least seconds and metres between the dots of a trail.
const DOT_INTERVAL: f64 = 1.0 / 15.0;
const DOT_SPACING: f64 = 0.08;

#[derive(Clone)]
pub struct Flight {
    start: Pose,
    velocity: DVec3,
    /// rad/s
    spin: DVec3,
    /// Times, with where the centre of mass was then.
    dots: VecDeque<(f64, DVec3)>,
}

impl Flight {
    pub fn dots(&self) -> impl Iterator<Item = DVec3> {
        self.dots.iter().map(|&(_, position)| position)
    }
}

impl Sim {
    /// Starts or stops keeping a body's flight, as its keys ask.
    pub(super) fn realize_flight(&mut self, body: &Body) {
        if body.respawn.is_none() && body.trail.is_none() {
            self.flights.shift_remove(&body.name);
        } else if !self.flights.contains_key(&body.name) {
            let first = self.authored.body(&body.name).unwrap_or(body);
            let (start, spin) = (first.pose(), first.angular_velocity.map(f64::to_radians));
            self.flights
                .insert(body.name.clone(), Flight { start, velocity: first.velocity, spin, dots: VecDeque::new() });
        }
    }

    pub(super) fn follow_flights(&mut self) {
        let now = self.time_at(self.clock.step + 1);
        for index in 0..self.flights.len() {
            let name = &self.flights.keys()[index];
            let Some((body, id)) = self.live.body(name).zip(self.find_body(name)).filter(|(body, _)| body.enabled)
            else {
                continue;
            };
            let has_left = body.respawn.as_ref().is_some_and(|region| self.is_outside(id, region.min, region.max));
            let flight = &mut self.flights[index];
            let kept = body.trail.as_ref().map_or(0.0, |trail| trail.seconds);
            if has_left {
                flight.dots.clear();
                self.world.place_body(id, flight.start);
                self.world.set_velocity(id, flight.velocity, flight.spin);
                self.note(Happening::Respawn { body: body.name.clone() });
                continue;
            }
            let center = self.world.body(id).center();
            if flight
                .dots
                .back()
                .is_none_or(|&(time, dot)| now - time > 0.999 * DOT_INTERVAL && dot.distance(center) > DOT_SPACING)
            {
                flight.dots.push_back((now, center));
            }
            while flight.dots.pop_front_if(|&mut (time, _)| now - time >= kept).is_some() {}
        }
    }

    fn is_outside(&self, id: BodyId, min: DVec3, max: DVec3) -> bool {
        let (body, region) = (self.world.body(id), Shape::Box { half_size: (max - min) / 2.0 });
        let pose = Pose { position: body.pose().position - min.midpoint(max), ..body.pose() };
        body.center().clamp(min, max) != body.center()
            && body
                .def()
                .colliders
                .iter()
                .all(|collider| Separation::between(&region, &collider.shape, &(pose * collider.pose)).distance > 0.0)
    }

    /// Of the enabled bodies.
    pub(crate) fn flights(&self) -> impl Iterator<Item = (&Body, BodyId, &Flight)> {
        let all = self
            .flights
            .iter()
            .filter_map(|(name, flight)| Some((self.live.body(name)?, self.find_body(name)?, flight)));
        all.filter(|(body, ..)| body.enabled)
    }

    /// Where the body's centre of mass would be after `time` of free flight from its start.
    pub(crate) fn parabola(&self, flight: &Flight, id: BodyId, time: f64) -> DVec3 {
        let body = self.world.body(id);
        let center = flight.start.point(body.pose().local_point(body.center()));
        center + (flight.velocity + self.live.world.gravity * time / 2.0) * time
    }
}
