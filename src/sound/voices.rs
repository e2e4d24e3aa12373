//! The oscillators. Each gives one sample a call, for a time step `dt` in seconds.

use std::f64::consts::TAU;

use super::listener::{Blow, Effort, Timbre};

/// A first-order low-pass filter. With a low cut-off it glides a parameter, so that no change clicks.
#[derive(Clone, Copy, Default)]
pub struct Lag(pub f64);

impl Lag {
    /// `cutoff` is in Hz.
    pub fn toward(&mut self, input: f64, cutoff: f64, dt: f64) -> f64 {
        let share = TAU * cutoff * dt;
        self.0 += (input - self.0) * share / (1.0 + share);
        self.0
    }
}

/// In turns.
#[derive(Clone, Copy, Default)]
struct Phase(f64);

impl Phase {
    fn advance(&mut self, frequency: f64, dt: f64) -> f64 {
        self.0 = (self.0 + frequency * dt).fract();
        self.0
    }

    fn sine(&mut self, frequency: f64, dt: f64) -> f64 {
        (TAU * self.advance(frequency, dt)).sin()
    }
}

/// A six-cylinder diesel. Its pitch is the rate at which it fires, and load makes it louder and rougher.
#[derive(Default)]
pub struct Engine {
    presence: Lag,
    speed: Lag,
    load: Lag,
    /// One turn is a whole cycle, in which each cylinder fires once.
    cycle: Phase,
    exhaust: [Lag; 2],
}

impl Engine {
    /// Hz: the firing rate at 700 rpm and at 2,200.
    pub const FIRING: [f64; 2] = [35.0, 110.0];

    pub fn sample(&mut self, effort: Option<Effort>, noise: f64, dt: f64) -> f64 {
        const CYLINDERS: [f64; 6] = [1.0, 0.86, 0.95, 0.8, 0.97, 0.88];
        let presence = self.presence.toward(f64::from(effort.is_some()), 2.0, dt);
        let Effort { speed, load } = effort.unwrap_or_default();
        let (speed, load) = (self.speed.toward(speed.max(0.4 * load), 0.5, dt), self.load.toward(load, 1.0, dt));
        let [idle, top] = Self::FIRING;
        let firings = 6.0 * self.cycle.advance((idle + (top - idle) * speed) / 6.0, dt);
        // Each firing is a puff that dies away. Its mean is taken out.
        let puff = CYLINDERS[firings as usize % 6]
            * ((1.0 - firings.fract()).powi(4) * (1.0 + (0.4 + 0.6 * load) * noise) - 0.2);
        let cutoff = 320.0 + 700.0 * load + 300.0 * speed;
        presence
            * (0.16 + 0.22 * load + 0.06 * speed)
            * self.exhaust.iter_mut().fold(puff, |sound, stage| stage.toward(sound, cutoff, dt))
    }
}

/// A pump or a gearbox: a whine that rises with its speed and sags under load, over a hiss.
pub struct Whine {
    /// Hz, at rest and flat out.
    pitch: [f64; 2],
    /// How much of it is noise.
    hiss: f64,
    speed: Lag,
    load: Lag,
    phase: Phase,
    band: [Lag; 2],
}

impl Whine {
    pub fn new(pitch: [f64; 2], hiss: f64) -> Self {
        Self { pitch, hiss, speed: Lag(0.0), load: Lag(0.0), phase: Phase(0.0), band: [Lag(0.0); 2] }
    }

    pub fn sample(&mut self, effort: Effort, noise: f64, dt: f64) -> f64 {
        let (speed, load) = (self.speed.toward(effort.speed, 3.0, dt), self.load.toward(effort.load, 3.0, dt));
        let frequency = (self.pitch[0] + (self.pitch[1] - self.pitch[0]) * speed) * (1.0 - 0.12 * load);
        let angle = TAU * self.phase.advance(frequency, dt);
        let tone = angle.sin() + (0.3 + 0.4 * load) * (2.0 * angle).sin() + 0.25 * load * (3.0 * angle).sin();
        let hiss = self.band[0].toward(noise, 3500.0, dt) - self.band[1].toward(noise, 1200.0, dt);
        0.04 * (speed + load) * (tone + self.hiss * hiss)
    }
}

/// The load limiter's buzzer. It beeps twice a second as a warning, and five times while it blocks.
#[derive(Default)]
pub struct Buzzer {
    beat: Phase,
    tone: Phase,
    gate: Lag,
}

impl Buzzer {
    /// Hz
    pub const PITCH: f64 = 1320.0;

    pub fn sample(&mut self, alarm: u8, dt: f64) -> f64 {
        let beat = self.beat.advance(if alarm > 1 { 5.0 } else { 2.0 }, dt);
        0.09 * self.gate.toward(f64::from(alarm > 0 && beat < 0.4), 80.0, dt) * self.tone.sine(Self::PITCH, dt)
    }
}

/// A struck body: three modes that ring down, and the noise of the contact.
pub struct Ring {
    /// Each mode's state and the factor of one sample, as complex numbers.
    modes: [[glam::DVec2; 2]; 3],
    /// The noise's level, and its factor for one sample.
    rasp: [f64; 2],
    /// For the left and the right channel.
    pub gains: [f64; 2],
}

impl Ring {
    pub fn new(blow: &Blow, gains: [f64; 2], dt: f64) -> Self {
        // The pitch (Hz) of a body of 0.3 m, the time (s) in which it falls to 1/e, its other modes, and its share of noise.
        let (pitch, decay, ratios, rasp) = match blow.timbre {
            Timbre::Click => (1900.0, 0.009, [1.0, 1.52, 2.13], 0.25),
            Timbre::Metal => (420.0, 0.16, [1.0, 2.76, 5.4], 0.3),
            Timbre::Wood => (230.0, 0.035, [1.0, 2.3, 3.9], 0.5),
            Timbre::Stone => (520.0, 0.012, [1.0, 1.7, 2.9], 0.9),
            Timbre::Dull => (130.0, 0.03, [1.0, 1.6, 2.4], 0.15),
        };
        let pitch = (pitch * (0.3 / blow.size).sqrt()).clamp(0.4 * pitch, 2.5 * pitch);
        let level = 0.5 * (blow.speed / 4.0).tanh() * (blow.size / 0.5).powf(0.25).clamp(0.4, 1.2);
        let mode = |index: usize| {
            let (frequency, order) = (pitch * ratios[index], index as f64 + 1.0);
            // A harder blow is shorter, and so brighter. A mode above what the samples can hold is left out.
            let share = if frequency * dt < 0.45 { (0.35 + 0.1 * blow.speed.min(4.0)).powi(index as i32) } else { 0.0 };
            [
                glam::DVec2::X * level * share,
                glam::DVec2::from_angle(TAU * frequency * dt) * (-dt * order / decay).exp(),
            ]
        };
        Self { modes: [0, 1, 2].map(mode), rasp: [level * rasp, (-dt / 0.004).exp()], gains }
    }

    pub fn sample(&mut self, noise: f64) -> f64 {
        self.rasp[0] *= self.rasp[1];
        self.modes.iter_mut().for_each(|[state, factor]| *state = factor.rotate(*state));
        self.modes.iter().map(|[state, _]| state.y).sum::<f64>() + self.rasp[0] * noise
    }

    pub fn level(&self) -> f64 {
        self.modes[0][0].length()
    }
}
