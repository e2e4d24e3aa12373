//! A rope's row: its slack, the paid-out length minus the length of its path, may not fall below zero.
//!
//! At each point of the path, J is the sum of the unit vectors toward the neighbouring points.

use std::ops::Range;

use glam::DVec3;

use super::mover::Mover;
use super::row::{Mode, Purpose, REACHED, Rigidity, Row, Stage};
use super::steadying::{Steadying, Sway};
use super::system::{System, Term};
use crate::geometry::{Pose, path_length};
use crate::physics::joint::Spring;
use crate::physics::load::{BREAKING_TIME, Load};
use crate::physics::rope::{Rope, RopeDef, RopeId};

/// In metres. Keeps EA over the length finite when a rope is wound right in.
const SHORTEST_SPRING: f64 = 1e-3;

/// What a rope's row brings from one stage to the next.
#[derive(Clone, Copy, Default)]
pub struct RopeMemory {
    tension: f64,
    steadied_tension: Steadying,
}

pub struct RopePart {
    pub id: RopeId,
    /// Each point's mover, and its place in the frame of that one's centre of mass.
    pub points: Vec<(usize, DVec3)>,
    pub length: f64,
    pub memory: RopeMemory,
    /// N·s so far in this step.
    pub impulse: f64,
    pub is_severed: bool,
    /// The drum's row, and perhaps one for the end of the rope on it.
    rows: Range<usize>,
    sways: Vec<Sway>,
}

impl RopePart {
    /// It takes over the memory of a `spare` one.
    pub fn new(id: RopeId, rope: &Rope, path: impl Iterator<Item = (usize, DVec3)>, spare: Option<Self>) -> Self {
        let (mut points, mut sways) = spare.map(|spare| (spare.points, spare.sways)).unwrap_or_default();
        points.clear();
        points.extend(path);
        sways.clear();
        Self {
            id,
            points,
            length: rope.length,
            memory: rope.memory,
            impulse: 0.0,
            is_severed: false,
            rows: 0..0,
            sways,
        }
    }

    fn path(&self, movers: &[Mover]) -> f64 {
        path_length(self.points.iter().map(|&(body, arm)| movers[body].motion.frame.point(arm)))
    }

    /// A point's arm in world axes, and the pull on it of a unit tension.
    fn pull(&self, movers: &[Mover], index: usize) -> (DVec3, DVec3) {
        let position = |&(body, arm): &(usize, DVec3)| movers[body].motion.frame.point(arm);
        let (body, arm) = self.points[index];
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| self.points.get(other));
        let pull = neighbours.map(|other| (position(other) - position(&self.points[index])).normalize_or_zero()).sum();
        (movers[body].motion.frame.rotation * arm, pull)
    }

    /// `strongest` stands in for the force of a winch that has no bound.
    pub fn add_rows(&mut self, def: &RopeDef, movers: &[Mover], system: &mut System, purpose: Purpose, strongest: f64) {
        self.sways.clear();
        let (first, tension) = (system.rows.len(), self.memory.tension);
        match purpose {
            Purpose::Motion(stage) => self.add_tension_rows(def, movers, system, stage, strongest),
            Purpose::Correction if def.stiffness.is_none() => {
                let row = self.add_row(movers, system);
                row.stop(purpose, self.length + row.value, Rigidity::Joint, tension);
            }
            // A spring has no time to answer a blow.
            Purpose::Impact if def.stiffness.is_none() => {
                if self.length - self.path(movers) <= 10.0 * REACHED {
                    let paying_out =
                        if def.winch.wound(self.length, 1.0) == self.length { 0.0 } else { def.winch.speed };
                    let row = self.add_row(movers, system);
                    row.rebound_unless_parting(-paying_out, 0.0, Rigidity::Joint);
                    row.high = def.winch.max_force * BREAKING_TIME;
                }
            }
            Purpose::Correction | Purpose::Weighing | Purpose::Impact => {}
        }
        self.rows = first..system.rows.len();
        if let Purpose::Motion(stage) = purpose {
            self.add_sways(movers, system, stage);
        }
    }

    fn add_row<'a>(&self, movers: &[Mover], system: &'a mut System) -> &'a mut Row {
        let row = system.add_row((0..self.points.len()).map(|index| {
            let (arm, pull) = self.pull(movers, index);
            Term::along(self.points[index].0, arm, pull)
        }));
        row.value = -self.path(movers);
        row
    }

    fn add_tension_rows(&self, def: &RopeDef, movers: &[Mover], system: &mut System, stage: Stage, strongest: f64) {
        let (winch, tension) = (&def.winch, self.memory.tension);
        let mut paying_out = (winch.wound(self.length, stage.drift) - self.length) / stage.drift;
        let mut drum_holds =
            if winch.max_force.is_infinite() && paying_out < 0.0 { strongest } else { winch.max_force };
        let row = self.add_row(movers, system);
        let slack = self.length + row.value;
        if let Some(stiffness) = def.stiffness {
            if self.length >= winch.max_length && tension >= 0.999 * drum_holds {
                (paying_out, drum_holds) = (0.0, f64::INFINITY);
            }
            let stiffness = stiffness / self.length.max(SHORTEST_SPRING);
            row.target = -paying_out;
            row.cushion(stage, Spring { stiffness, damping: def.damping * stiffness }, slack, tension);
        } else {
            row.stop(Purpose::Motion(stage), slack, Rigidity::Joint, tension).target -= paying_out;
        }
        row.bound(stage, 0.0, drum_holds, tension);
        if def.stiffness.is_none() && winch.max_force.is_finite() && winch.max_length.is_finite() {
            let end = self.add_row(movers, system);
            let left = winch.max_length.max(self.length) + end.value;
            end.stop(Purpose::Motion(stage), left, Rigidity::Joint, tension - winch.max_force * 1.001);
        }
    }

    fn add_sways(&mut self, movers: &[Mover], system: &mut System, stage: Stage) {
        for ends in self.points.windows(2) {
            let bodies = [ends[0].0, ends[1].0];
            if bodies[0] != bodies[1] && bodies[0].min(bodies[1]) < system.masses.len() {
                let [a, b] = bodies.map(|body| &movers[body].motion.frame);
                let (arms, line) =
                    ([a.rotation * ends[0].1, b.rotation * ends[1].1], b.point(ends[1].1) - a.point(ends[0].1));
                self.sways.push(Sway::new(system, bodies, arms, line, stage.drift, &self.memory.steadied_tension));
            }
        }
    }

    /// Calls `note` with each row's index and its coordinate at the poses `frames`.
    pub fn foresee(&self, frames: &[Pose], mut note: impl FnMut(usize, f64)) {
        let value = -path_length(self.points.iter().map(|&(body, arm)| frames[body].point(arm)));
        self.rows.clone().for_each(|row| note(row, value));
    }

    fn impulse_in(&self, system: &System) -> f64 {
        system.rows[self.rows.clone()].iter().map(|row| row.impulse).sum()
    }

    /// Puts the present solution's load on the movers. Returns whether the rope needed more steadying.
    pub fn weigh_on(&mut self, movers: &mut [Mover], system: &mut System, kick: f64) -> bool {
        let tension = self.impulse_in(system) / kick;
        for index in 0..self.points.len() {
            let (arm, pull) = self.pull(movers, index);
            movers[self.points[index].0].bear(Load { force: pull * tension, torque: DVec3::ZERO }, arm);
        }
        Sway::raise(&self.sways, system, &mut self.memory.steadied_tension, tension)
    }

    /// The share of the present solution's impulse that it is strong enough for.
    pub fn bearable_share(&self, rope: &Rope, system: &System) -> f64 {
        let strength = if self.is_severed { f64::INFINITY } else { rope.def.break_force };
        (rope.meter.carried() + Load::along_x(self.impulse)).bearable_share(
            Load::along_x(self.impulse_in(system)),
            strength,
            strength,
        )
    }

    /// Returns its rows, with those that steady it.
    pub fn sever(&mut self) -> Range<usize> {
        self.is_severed = true;
        self.rows.start..self.rows.end + 2 * self.sways.len()
    }

    pub fn note_impulse(&mut self, system: &System) {
        self.impulse += self.impulse_in(system);
    }

    pub fn remember(&mut self, system: &System, Stage { kick, drift }: Stage) {
        self.note_impulse(system);
        self.memory.tension = self.impulse_in(system) / kick;
        self.memory.steadied_tension.advance(self.memory.tension, drift);
    }

    /// Turns the winch over a drift that has just happened. An overloaded drum gives what the load has taken.
    pub fn wind(&mut self, def: &RopeDef, movers: &[Mover], system: &System, drift: f64) {
        let farthest = def.winch.max_length.max(self.length);
        self.length = def.winch.wound(self.length, drift);
        if system.rows[self.rows.start].mode == Mode::AtHigh {
            let strain = def.stiffness.map_or(0.0, |stiffness| self.memory.tension / stiffness);
            self.length = self.length.max(self.path(movers) / (1.0 + strain)).min(farthest);
        }
    }

    /// How far an inextensible rope is stretched.
    pub fn error(&self, def: &RopeDef, movers: &[Mover]) -> f64 {
        if def.stiffness.is_some() { 0.0 } else { self.path(movers) - self.length }
    }
}
