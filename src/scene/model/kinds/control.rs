//! Controls, which operate a scene; readouts, which report on it; and cues, which change it at set times.

use crate::scene::reflect::{NOT_NEGATIVE, Value};

words! {
    /// A key, named by its place on a US keyboard. The app keeps C, P, punctuation and Backspace for itself.
    pub enum Key {
        A = "A", B = "B", D = "D", E = "E", F = "F", G = "G", H = "H", I = "I", J = "J", K = "K", L = "L", M = "M",
        N = "N", O = "O", Q = "Q", R = "R", S = "S", T = "T", U = "U", V = "V", W = "W", X = "X", Y = "Y", Z = "Z",
        Digit0 = "0", Digit1 = "1", Digit2 = "2", Digit3 = "3", Digit4 = "4",
        Digit5 = "5", Digit6 = "6", Digit7 = "7", Digit8 = "8", Digit9 = "9",
        Space = "Space", Enter = "Enter", Up = "Up", Down = "Down", Left = "Left", Right = "Right",
    }
}

words! {
    /// A gamepad's button or trigger, or one way of a stick. The app keeps Start, Select and the left bumper for itself.
    pub enum Pad {
        LeftUp = "left_up", LeftDown = "left_down", LeftLeft = "left_left", LeftRight = "left_right",
        RightUp = "right_up", RightDown = "right_down", RightLeft = "right_left", RightRight = "right_right",
        LeftTrigger = "left_trigger", RightTrigger = "right_trigger", RightBumper = "right_bumper",
        DpadUp = "dpad_up", DpadDown = "dpad_down", DpadLeft = "dpad_left", DpadRight = "dpad_right",
        South = "south", East = "east", West = "west", North = "north",
        LeftClick = "left_click", RightClick = "right_click",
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
        /// What it sets, as in belt.speed.
        path: String;
        /// The level is the ramped input, from −1 to 1. The travel and its speed need a travel.
        from: Source;
        /// A factor on the number.
        scale: f64 = 1.0;
        /// Points of input and output, joined by straight lines and level beyond the ends. Applied before the scale.
        curve: Vec<[f64; 2]>;
    }
}

impl Output {
    /// The number that it writes for an input: its curve there, times its scale.
    pub fn at(&self, input: f64) -> f64 {
        let next = self.curve.partition_point(|point| point[0] < input);
        let shaped = match (self.curve.get(next.wrapping_sub(1)), self.curve.get(next)) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (input - x0) / (x1 - x0),
            (Some([_, y]), None) | (None, Some([_, y])) => *y,
            (None, None) => input,
        };
        shaped * self.scale
    }

    /// What it writes at each point of its curve and at rest. The key that it drives must accept all of these.
    pub fn extremes(&self) -> impl Iterator<Item = f64> {
        self.curve.iter().map(|point| point[0]).chain([0.0]).map(|input| self.at(input))
    }
}

record! {
    /// A position that moves while the control is worked, and holds when it is let go.
    pub struct Travel {
        /// 1/s: Units a second at full input.
        speed: f64 = 1.0, in 1e-9..=1e6;
        /// Where it is at the start.
        start: f64;
        /// Its lower end.
        min: f64 = f64::NEG_INFINITY, in f64::NEG_INFINITY..=0.0;
        /// Its upper end.
        max: f64 = f64::INFINITY, in 0.0..=f64::INFINITY;
        /// The path of the position really reached. The travel waits for it, so a stalled drive stores up no motion.
        follows: Option<String>;
    }
}

words! {
    /// How a latch takes hold.
    pub enum Rig {
        /// By a fixed joint.
        Direct = "direct",
        /// By two legs, along the load.
        TwoSlings = "two_slings",
        /// By four legs, toward its corners.
        FourSlings = "four_slings",
        /// By two upright legs, from a bar that hangs on two more.
        SpreaderBar = "spreader_bar",
    }
}

impl Rig {
    /// The one that a press of the second key chooses.
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

record! {
    /// Each rise of the input from 0 joins `body` to what is nearest, or lets go.
    pub struct Latch {
        /// The body that takes hold.
        body: String;
        /// m: How near the other must be.
        reach: f64 = 0.3, in 0.0..=1e3;
        /// m: How near a load must be to be taken on slings. With it, the control's second key chooses the rig.
        sling_reach: Option<f64>, in 0.0..=1e3;
    }
}

record! {
    pub struct Control {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// The input, from −1 to 1.
        value: f64, in -1.0..=1.0;
        /// Shown beside its keys. Empty: its name.
        label: String;
        /// The key for +1, and perhaps one for −1.
        keys: Vec<Key>;
        /// The gamepad's input for +1, and perhaps one for −1. Sticks and triggers give all between.
        pad: Vec<Pad>;
        /// On, its stick answers only while the left bumper is held. Other controls' sticks then do not.
        pad_shifted: bool;
        /// A press of its key switches it on, and the next one off.
        toggle: bool;
        /// s: The time that the level takes from 0 to 1.
        ramp: f64, in 0.0..=1e3;
        /// A position that moves while the control is worked, and holds when it is let go.
        travel: Option<Travel>;
        /// The paths that it sets. Outputs to one path add up.
        outputs: Vec<Output>;
        /// Each press joins a body to what is nearest, or lets go.
        latch: Option<Latch>;
    }
}

record! {
    /// A number on screen: the value at `path`, times `scale`, plus `offset`.
    pub struct Readout {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// Empty: its name.
        label: String;
        /// The number to show, as in line.tension.
        path: String;
        /// A factor on the number.
        scale: f64 = 1.0;
        /// Added after the factor.
        offset: f64;
        /// Nothing lower is shown.
        min: f64 = f64::NEG_INFINITY, in f64::NEG_INFINITY..=1e12;
        /// Text after the number.
        unit: String;
        /// Digits after the point.
        decimals: f64 = 1.0, in 0.0..=6.0;
    }
}

record! {
    /// Sets a path or removes an object at a given time.
    pub struct Cue {
        /// Optional, and for the reader only.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// s: When it acts.
        at: f64, in NOT_NEGATIVE;
        /// The path that it sets.
        set: Option<String>;
        /// The value, written as in a scene file.
        to: Value;
        /// The object that it removes instead.
        remove: Option<String>;
    }
}
