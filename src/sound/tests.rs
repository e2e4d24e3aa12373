//! Scenes, rendered to a buffer and measured.

use std::f64::consts::TAU;

use glam::DVec3;

use super::voices::{Buzzer, Engine};
use super::{Ear, Listener, Synth};
use crate::scene::Scene;
use crate::sim::Sim;

const RATE: usize = 24_000;
const EAR: Ear = Ear { position: DVec3::new(0.0, 2.0, 10.0), focus: DVec3::ZERO };

struct Studio {
    sim: Sim,
    listener: Listener,
    synth: Synth,
    volume: f64,
}

impl Studio {
    fn of(text: &str) -> Self {
        Self {
            sim: Sim::new(&Scene::parse(text).unwrap()),
            listener: Listener::default(),
            synth: Synth::new(RATE as u32),
            volume: 1.0,
        }
    }

    fn dropping(keys: &str, position: [f64; 3]) -> Self {
        let ground = "[[body]]\nname = 'ground'\nkind = 'static'\nposition = [0, -1, 0]\nshapes = [{ type = 'box', size = [99, 1, 99] }]";
        Self::of(&format!(
            "{ground}\n[[body]]\nname = 'a'\nposition = {position:?}\nshapes = [{{ type = 'box', size = [1, 1, 1] }}]\n{keys}"
        ))
    }

    fn stereo(&mut self, seconds: f64) -> Vec<[f32; 2]> {
        let step = |_| {
            self.sim.step();
            self.listener.listen(&self.sim);
            self.synth.play(Listener::machinery(&self.sim), &self.listener.take_blows(), EAR, self.volume);
            Vec::from_iter((0..RATE / 60).map(|_| self.synth.next_frame()))
        };
        (0..(seconds * 60.0) as usize).flat_map(step).collect()
    }

    fn record(&mut self, seconds: f64) -> Vec<f64> {
        self.stereo(seconds).iter().map(|[left, right]| f64::from(left + right) / 2.0).collect()
    }

    /// The last second of `seconds` with a control held.
    fn working(&mut self, control: &str, value: f64, seconds: f64) -> Vec<f64> {
        self.sim.set(&format!("{control}.value"), value).unwrap();
        let heard = self.record(seconds);
        self.sim.set(&format!("{control}.value"), 0.0).unwrap();
        heard[heard.len() - RATE..].to_vec()
    }
}

fn loudness(samples: &[f64]) -> f64 {
    (samples.iter().map(|sample| sample * sample).sum::<f64>() / samples.len() as f64).sqrt()
}

/// The amplitude at one frequency, by a Fourier sum.
fn amplitude(samples: &[f64], frequency: usize) -> f64 {
    let turn = |index: usize| glam::DVec2::from_angle(TAU * (frequency * index) as f64 / RATE as f64);
    2.0 * samples.iter().enumerate().map(|(index, sample)| *sample * turn(index)).sum::<glam::DVec2>().length()
        / samples.len() as f64
}

fn strongest(samples: &[f64], frequencies: impl Iterator<Item = usize>) -> (usize, f64) {
    frequencies.map(|own| (own, amplitude(samples, own))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

/// s
fn onset(samples: &[f64]) -> f64 {
    samples.iter().position(|sample| sample.abs() > 1e-3).unwrap() as f64 / RATE as f64
}

#[test]
fn a_fall_is_silent_until_it_lands_and_is_louder_from_higher_and_on_its_own_side() {
    let [low, high] = [0.2, 2.0].map(|height| Studio::dropping("", [0.0, height, 0.0]).record(2.0));
    assert!((onset(&high) - (2.0 * 2.0 / 9.81_f64).sqrt()).abs() < 1.5 / 60.0);
    assert!(loudness(&high) > 1.7 * loudness(&low) && loudness(&high[RATE * 3 / 2..]) < 1e-9);
    let right = Studio::dropping("", [9.0, 1.0, 0.0]).stereo(1.0);
    let [left, right] = [0, 1].map(|side| loudness(&Vec::from_iter(right.iter().map(|frame| f64::from(frame[side])))));
    assert!(right > 2.0 * left);
}

#[test]
fn metal_rings_higher_and_longer_than_wood_and_a_slide_is_no_blow() {
    let [metal, wood] = ["metal", "planks"]
        .map(|finish| Studio::dropping(&format!("finish = '{finish}'"), [0.0, 1.0, 0.0]).record(1.0));
    let pitch = |samples: &[f64]| strongest(&samples[RATE * 45 / 100..RATE * 55 / 100], (60..600).step_by(5)).0;
    assert!(
        pitch(&metal) > pitch(&wood) * 3 / 2
            && loudness(&metal[RATE * 7 / 10..]) > 20.0 * loudness(&wood[RATE * 7 / 10..])
    );
    assert!(
        loudness(&Studio::dropping("velocity = [9, 0, 0]\nfriction = 0.9", [0.0; 3]).record(0.6)[RATE * 4 / 10..])
            < 1e-4
    );
}

#[test]
fn a_cradle_clicks_when_its_balls_meet() {
    let ball = |x: f64, speed: f64| {
        format!(
            "[[body]]\nname = '{}'\nposition = [{x}, 0, 0]\nvelocity = [{speed}, 0, 0]\nrestitution = 1\nshapes = [{{ type = 'sphere', radius = 0.05 }}]\n",
            (10.0 * x) as i32
        )
    };
    let heard =
        Studio::of(&format!("world.gravity = [0, 0, 0]\n{}{}{}", ball(-0.61, 1.0), ball(0.0, 0.0), ball(0.1, 0.0)))
            .record(1.0);
    assert!((onset(&heard) - 0.51).abs() < 1.5 / 60.0 && loudness(&heard[RATE * 7 / 10..]) < 1e-9);
    assert!(strongest(&heard[RATE / 2..RATE * 53 / 100], (100..8000).step_by(50)).0 > 3000);
}

#[test]
fn the_truck_idles_revs_whines_and_winds_as_it_works_and_runs_as_it_would_unheard() {
    let mut studio = Studio::of("include = ['crane-truck']");
    let idle = studio.working("brake", 0.0, 3.0);
    assert_eq!(strongest(&idle, 20..130).0, Engine::FIRING[0] as usize);
    let mut unheard = Sim::new(&Scene::built_in("crane-truck").unwrap());
    unheard.set("brake.value", 0.0).unwrap();
    unheard.run_until(3.0);
    assert_eq!(unheard.hash(), studio.sim.hash());
    let pump = |samples: &[f64]| strongest(&samples[..RATE / 4], (280..440).step_by(2)).1;
    let winch = |samples: &[f64]| strongest(&samples[..RATE / 4], (600..700).step_by(2)).1;
    let rises = [
        pump(&studio.working("luff", 1.0, 6.0)) / pump(&idle),
        winch(&studio.working("hoist", -1.0, 2.0)) / winch(&idle),
    ];
    let driving = studio.working("throttle", 1.0, 3.0);
    let (firing, louder) = (strongest(&driving, 20..130).0, loudness(&driving) / loudness(&idle));
    assert!(rises.iter().all(|&rise| rise > 5.0) && firing > 55 && louder > 1.5, "{rises:?} {firing} {louder}");
}

#[test]
fn the_limiter_beeps_and_pausing_or_muting_is_silence() {
    let mut studio = Studio::of("[[instance]]\nname = 't'\nscene = 'crane-truck'");
    let beeps = |studio: &mut Studio| amplitude(&studio.record(2.0)[RATE..], Buzzer::PITCH as usize);
    let quiet = beeps(&mut studio);
    studio.sim.set("t/crane.rating", 0.01).and(studio.sim.set("t/hook.mass", 500.0)).unwrap();
    assert!(beeps(&mut studio) > 30.0 * quiet);
    let ends_silent = |synth: &mut Synth, seconds: f64| {
        let frames = Vec::from_iter((0..(seconds * RATE as f64) as usize).map(|_| synth.next_frame()));
        frames[frames.len() - 100..].iter().all(|frame| *frame == [0.0; 2])
    };
    assert!(!ends_silent(&mut studio.synth, 0.1) && ends_silent(&mut studio.synth, 0.5));
    studio.record(0.5);
    studio.synth.hush();
    assert!(ends_silent(&mut studio.synth, 0.1));
    studio.volume = 0.0;
    assert_eq!(loudness(&studio.record(0.5)), 0.0);
}
