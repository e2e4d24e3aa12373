//! A player who does what the line on screen says, a little late, and knows nothing else.

use std::collections::VecDeque;

use crate::scene::{Key, Scene};
use crate::sim::hint::{Stroke, keys_asked_for};
use crate::sim::{EventKind, Sim};
use crate::testing::Random;

/// In steps: how late it reads, how long a tap lasts, and how often it taps and presses.
const REACTION: usize = 12;
const TAP: u64 = 9;
const TAP_PERIOD: u64 = 60;
const PRESS_PERIOD: u64 = 120;
/// Keys that it never fumbles with: they skip a job, change the wind, and switch the limiter off.
const SPARED: [Key; 4] = [Key::J, Key::V, Key::B, Key::O];

pub struct Pupil {
    pub sim: Sim,
    /// The log's lines that score a job.
    pub results: Vec<String>,
    seen: VecDeque<String>,
    held: Vec<Key>,
    /// The step at which it last tapped or pressed.
    last_stroke: u64,
}

impl Pupil {
    pub fn new(scene: &Scene) -> Self {
        Self { sim: Sim::new(scene), results: Vec::new(), seen: VecDeque::new(), held: Vec::new(), last_stroke: 0 }
    }

    pub fn line(&self) -> String {
        self.sim.shown_lines().collect::<Vec<_>>().join(" ")
    }

    fn step_with(&mut self, keys: Vec<Key>) {
        let is_down = |key: Option<&Key>| f64::from(key.is_some_and(|key| keys.contains(key)));
        let changed = self
            .sim
            .scene()
            .controls()
            .filter(|own| own.keys.iter().any(|key| keys.contains(key) != self.held.contains(key)));
        let inputs = Vec::from_iter(changed.map(|own| {
            let input = is_down(own.keys.first()) - is_down(own.keys.get(1));
            (format!("{}.value", own.name), if own.toggle { (own.value - input).abs() } else { input })
        }));
        inputs.into_iter().for_each(|(path, input)| self.sim.set(&path, input).unwrap());
        self.held = keys;
        self.sim.step();
        for event in self.sim.take_events() {
            match event.kind {
                EventKind::Log { text } if text.starts_with("Job ") => self.results.push(text),
                EventKind::ScriptError { text, .. } => panic!("{text}"),
                _ => {}
            }
        }
    }

    /// Holds `keys` down, whatever the screen says.
    pub fn hold(&mut self, keys: &[Key], seconds: f64) {
        (0..(60.0 * seconds) as usize).for_each(|_| self.step_with(keys.into()));
        self.seen.clear();
    }

    /// Holds `count` random keys in turn, each for up to `longest` seconds.
    pub fn fumble(&mut self, random: &mut Random, count: usize, longest: f64) {
        let keys = Vec::from_iter(
            self.sim.scene().controls().flat_map(|own| own.keys.clone()).filter(|key| !SPARED.contains(key)),
        );
        for _ in 0..count {
            let key = keys[random.below(keys.len())];
            // Driving blind for long would only wreck the site.
            let longest = if [Key::W, Key::S].contains(&key) { longest.min(1.0) } else { longest };
            // It lets go when the coach says that the load is about to topple, which nothing could put right.
            for _ in 0..(60.0 * random.between(0.2, longest)) as usize {
                if self.line().contains("will topple") {
                    break;
                }
                self.step_with(vec![key]);
            }
            self.seen.clear();
            self.step_with(Vec::new());
        }
    }

    pub fn obey_for_a_step(&mut self) {
        self.seen.push_back(self.line());
        let line = if self.seen.len() > REACTION { self.seen.pop_front().unwrap() } else { String::new() };
        let (asked, now) = (keys_asked_for(&line), self.sim.step_count());
        let period = |stroke| if stroke == Stroke::Tap { TAP_PERIOD } else { PRESS_PERIOD };
        if asked.iter().any(|&(stroke, _)| stroke != Stroke::Hold && now >= self.last_stroke + period(stroke)) {
            self.last_stroke = now;
        }
        let is_down = |&(stroke, _): &(Stroke, Key)| stroke == Stroke::Hold || now < self.last_stroke + TAP;
        self.step_with(asked.into_iter().filter(is_down).map(|(_, key)| key).collect());
    }

    /// Obeys until `jobs` are scored in all, and returns whether that was within `seconds`.
    pub fn obey(&mut self, jobs: usize, seconds: f64) -> bool {
        let deadline = self.sim.time() + seconds;
        while self.results.len() < jobs && self.sim.time() < deadline {
            self.obey_for_a_step();
        }
        self.results.len() >= jobs
    }

    /// Does each job in turn. Unless `seed` is 0, it fumbles before each, and once more on the way.
    pub fn play(&mut self, jobs: usize, seed: u64, seconds: f64) -> bool {
        let mut random = Random::new(seed);
        (1..=jobs).all(|job| {
            if seed != 0 {
                self.fumble(&mut random, 6, 4.0);
                if !self.obey(job, random.between(10.0, 60.0)) {
                    self.fumble(&mut random, 2, 2.0);
                }
            }
            self.obey(job, seconds)
        })
    }
}
