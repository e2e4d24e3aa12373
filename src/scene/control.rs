//! What works a scene and reports on it: controls, readouts and cues.

use super::field::NOT_NEGATIVE;
use super::value::Value;

words! {
    /// A key, named by its place on a US keyboard. The app keeps C, P, Period and Backspace for itself.
    pub enum Key {
        A = "A", B = "B", D = "D", E = "E", F = "F", G = "G", H = "H", I = "I", J = "J", K = "K", L = "L", M = "M",
        N = "N", O = "O", Q = "Q", R = "R", S = "S", T = "T", U = "U", V = "V", W = "W", X = "X", Y = "Y", Z = "Z",
        Digit0 = "0", Digit1 = "1", Digit2 = "2", Digit3 = "3", Digit4 = "4",
        Digit5 = "5", Digit6 = "6", Digit7 = "7", Digit8 = "8", Digit9 = "9",
        Space = "Space", Enter = "Enter", Up = "Up", Down = "Down", Left = "Left", Right = "Right",
    }
}

words! {
    /// What an output follows.
    pub enum Source {
        /// The input, after the ramp: −1 to 1.
        Level = "level",
        /// How far the control has travelled.
        Travel = "travel",
        /// How fast it travels.
        Speed = "speed",
    }
}

record! {
    /// Writes a number to a path. Outputs to the same path add up.
    pub struct Output {
        path: String;
        from: Source;
        scale: f64 = 1.0;
        /// Points `[input, output]` joined by straight lines, and level beyond the ends. Applied before `scale`.
        curve: Vec<[f64; 2]>;
    }
}

impl Output {
    pub fn at(&self, input: f64) -> f64 {
        let next = self.curve.partition_point(|point| point[0] < input);
        let shaped = match (self.curve.get(next.wrapping_sub(1)), self.curve.get(next)) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (input - x0) / (x1 - x0),
            (Some([_, y]), None) | (None, Some([_, y])) => *y,
            (None, None) => input,
        };
        shaped * self.scale
    }
}

record! {
    /// A position that starts at zero, moves while the control is worked, and holds when it is let go.
    pub struct Travel {
        /// Units a second at full input.
        speed: f64 = 1.0, in 1e-9..=1e6;
        min: f64 = f64::NEG_INFINITY, in f64::NEG_INFINITY..=0.0;
        max: f64 = f64::INFINITY, in 0.0..=f64::INFINITY;
        /// The path of the position really reached. The travel waits for it, so a stalled drive stores up no motion.
        follows: Option<String>;
    }
}

record! {
    /// Each rise of the input from 0 joins `body` to what is nearest, or lets go.
    pub struct Latch {
        body: String;
        /// m
        reach: f64 = 0.3, in 0.0..=1e3;
    }
}

record! {
    pub struct Control {
        name: String;
        enabled: bool = true;
        /// The input.
        value: f64, in -1.0..=1.0;
        /// Shown beside its keys. Omitted: its name.
        label: String;
        /// The key for +1, and perhaps one for −1.
        keys: Vec<Key>;
        /// Seconds that the level takes from 0 to 1.
        ramp: f64, in 0.0..=1e3;
        travel: Option<Travel>;
        outputs: Vec<Output>;
        latch: Option<Latch>;
    }
}

record! {
    /// A number on screen: the value at `path`, times `scale`, plus `offset`.
    pub struct Readout {
        name: String;
        enabled: bool = true;
        /// Omitted: its name.
        label: String;
        path: String;
        scale: f64 = 1.0;
        offset: f64;
        /// Nothing lower is shown.
        min: f64 = f64::NEG_INFINITY, in f64::NEG_INFINITY..=1e12;
        unit: String;
        decimals: f64 = 1.0, in 0.0..=6.0;
    }
}

record! {
    /// Sets a path or removes an object at a given time.
    pub struct Cue {
        /// Optional, and for the reader only.
        name: String;
        enabled: bool = true;
        /// Seconds.
        at: f64, in NOT_NEGATIVE;
        set: Option<String>;
        to: Value;
        remove: Option<String>;
    }
}
