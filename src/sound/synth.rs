//! Mixes the voices into stereo samples.

use super::listener::{Blow, Ear, Effort, Machinery};
use super::voices::{Buzzer, Engine, Lag, Ring, Whine};

/// The most blows that ring at once. The faintest give way.
const MAX_RINGS: usize = 24;
/// s. With no news for this long, as from a window that is paused or hidden, it falls silent.
const PATIENCE: f64 = 0.4;
/// A level that cannot be heard.
const SILENCE: f64 = 1e-4;

pub struct Synth {
    /// s: the time between two samples.
    dt: f64,
    machinery: Machinery,
    volume: f64,
    /// s: how much longer it plays without news.
    patience: f64,
    gain: Lag,
    noise: fastrand::Rng,
    engine: Engine,
    pump: Whine,
    winch: Whine,
    buzzer: Buzzer,
    rings: Vec<Ring>,
}

impl Synth {
    /// `rate` is in samples a second.
    pub fn new(rate: u32) -> Self {
        Self {
            dt: f64::from(rate).recip(),
            machinery: Machinery::default(),
            volume: 0.0,
            patience: 0.0,
            gain: Lag(0.0),
            noise: fastrand::Rng::with_seed(0),
            engine: Engine::default(),
            pump: Whine::new([260.0, 430.0], 2.5),
            winch: Whine::new([90.0, 690.0], 0.6),
            buzzer: Buzzer::default(),
            rings: Vec::with_capacity(MAX_RINGS),
        }
    }

    /// Gives it the news of one frame. `volume` is from 0 to 1.
    pub fn play(&mut self, machinery: Machinery, blows: &[Blow], ear: Ear, volume: f64) {
        (self.machinery, self.volume, self.patience) = (machinery, volume, PATIENCE);
        for blow in blows {
            self.rings.sort_unstable_by(|a, b| b.level().total_cmp(&a.level()));
            self.rings.truncate(MAX_RINGS - 1);
            self.rings.push(Ring::new(blow, ear.gains(blow.position), self.dt));
        }
    }

    pub fn hush(&mut self) {
        self.patience = 0.0;
    }

    /// The next left and right sample, each within ±1.
    pub fn next_frame(&mut self) -> [f32; 2] {
        let (dt, Machinery { engine, hydraulics, winch, alarm }) = (self.dt, self.machinery);
        self.patience -= dt;
        // The square of the volume is nearer to how loud it seems.
        let gain = self.gain.toward(if self.patience > 0.0 { self.volume * self.volume } else { 0.0 }, 40.0, dt);
        if gain < SILENCE * SILENCE {
            self.rings.clear();
            return [0.0; 2];
        }
        // The engine drives the pump and the winch too.
        let engine = engine.map(|own| Effort { load: own.load.max(0.7 * hydraulics.load.max(winch.load)), ..own });
        let noise = 2.0 * self.noise.f64() - 1.0;
        let steady = self.engine.sample(engine, noise, dt)
            + self.pump.sample(hydraulics, noise, dt)
            + self.winch.sample(winch, noise, dt)
            + self.buzzer.sample(alarm, dt);
        let mut sides = [steady; 2];
        self.rings.retain_mut(|ring| {
            let sample = ring.sample(noise);
            sides = [0, 1].map(|side| sides[side] + ring.gains[side] * sample);
            ring.level() > SILENCE
        });
        sides.map(|side| (gain * (1.5 * side).tanh()) as f32)
    }
}
