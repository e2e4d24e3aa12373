//! The recent paths of moving bodies, for the Trails overlay.

use std::collections::{HashMap, VecDeque};

use glam::DVec3;

use crate::physics::{Body, BodyId};
use crate::sim::Sim;

const MAX_TRAILS: usize = 64;
/// How far back a trail goes (s).
const DURATION: f64 = 4.0;
/// Slower bodies leave no trail (m/s).
const MIN_SPEED: f64 = 0.02;

#[derive(Default)]
pub struct Trails {
    is_recording: bool,
    /// Times (s), each with where the body's centre of mass was.
    points: HashMap<BodyId, VecDeque<(f64, DVec3)>>,
}

/// The rigid and soft bodies that are dynamic, and the kinematic ones that are moving.
pub fn moving_bodies(sim: &Sim) -> impl Iterator<Item = (BodyId, &Body)> {
    sim.bodies()
        .map(|body| body.id)
        .chain(sim.soft_bodies().map(|(_, id, _)| id))
        .map(|id| (id, sim.world().body(id)))
        .filter(|(_, body)| body.is_dynamic() || body.velocity() != DVec3::ZERO)
}

impl Trails {
    /// Each trail up to `time` (s), which after a rewind is before its end.
    pub fn until(&self, time: f64) -> impl Iterator<Item = Vec<DVec3>> {
        self.points.values().map(move |trail| trail.iter().filter(|(at, _)| *at <= time).map(|&(_, at)| at).collect())
    }

    pub(super) fn set_recording(&mut self, is_recording: bool) {
        self.is_recording = is_recording;
    }

    pub(super) fn record_step(&mut self, sim: &Sim) {
        let now = sim.time();
        self.points.retain(|_, trail| {
            trail.retain(|&(time, _)| (now - DURATION..now).contains(&time));
            !trail.is_empty()
        });
        if self.is_recording {
            let fast = moving_bodies(sim).filter(|(_, body)| body.velocity().length() > MIN_SPEED);
            for (id, body) in fast.take(MAX_TRAILS) {
                self.points.entry(id).or_default().push_back((now, body.center()));
            }
        }
    }
}
