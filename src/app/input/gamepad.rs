//! What a gamepad's sticks, triggers and buttons mean to a scene's controls.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec2;
use serde_json::Value as Json;

use crate::app::storage::JsonFile;
use crate::scene::{Control, Pad};

/// The share of a stick's travel, along each axis, and of a trigger's, that does nothing.
const DEAD_ZONES: [f64; 2] = [0.15, 0.05];
/// An input is one of this many steps, so that a trembling hand does not fill the timeline.
const STEPS: f64 = 64.0;

/// A gamepad as the system reports it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PadState {
    pub name: String,
    /// The left and the right one: to the right and up, from −1 to 1.
    pub sticks: [[f64; 2]; 2],
    /// From 0 to 1.
    pub triggers: [f64; 2],
    /// Those that are down.
    pub buttons: Vec<Pad>,
    /// Whether the left bumper is down.
    pub is_shifted: bool,
    pub start: bool,
    pub select: bool,
}

impl PadState {
    /// From 0 to 1. Each of a stick's axes has its own dead zone, so that one motion can be worked without its neighbour.
    pub fn amount(&self, input: Pad) -> f64 {
        let past =
            |travel: f64, zone: f64| ((travel - zone) / (1.0 - zone) * STEPS).round().clamp(0.0, STEPS) / STEPS + 0.0;
        match (stick_of(input), input) {
            (Some((stick, axis, sign)), _) => past(sign * self.sticks[stick][axis], DEAD_ZONES[0]),
            (_, Pad::LeftTrigger | Pad::RightTrigger) => {
                past(self.triggers[usize::from(input == Pad::RightTrigger)], DEAD_ZONES[1])
            }
            _ => f64::from(self.buttons.contains(&input)),
        }
    }

    /// The input that is pushed well in, if there is one.
    pub fn pushed(&self) -> Option<Pad> {
        Pad::ALL.iter().copied().find(|&input| self.amount(input) > 0.6)
    }
}

/// The stick, the axis and the sign of an input that is one way of a stick.
fn stick_of(input: Pad) -> Option<(usize, usize, f64)> {
    let (axis, sign) = [(1, 1.0), (1, -1.0), (0, -1.0), (0, 1.0)][input as usize % 4];
    (input as usize <= Pad::RightRight as usize).then_some((input as usize / 4, axis, sign))
}

/// What a player calls an input.
pub fn name_of(input: Pad) -> &'static str {
    #[rustfmt::skip]
    const NAMES: [&str; Pad::ALL.len()] = [
        "L up", "L down", "L left", "L right", "R up", "R down", "R left", "R right", "LT", "RT", "RB",
        "D up", "D down", "D left", "D right", "A", "B", "X", "Y", "L click", "R click",
    ];
    NAMES[input as usize]
}

/// The inputs for +1 and for −1, and whether a stick among them needs the left bumper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub inputs: [Option<Pad>; 2],
    pub is_shifted: bool,
}

#[derive(Default)]
pub struct Gamepad {
    /// `None` while none is plugged in.
    state: Option<PadState>,
    /// The inputs that have gone down since the last step.
    tapped: Vec<Pad>,
    is_held_off: bool,
    /// The user's own bindings, by a control's label or else its name. They hold in every scene.
    bindings: BTreeMap<String, Binding>,
    file: Option<JsonFile>,
}

impl Gamepad {
    /// Takes the user's bindings from `gamepad.json` in `folder`, and keeps them there from now on.
    pub fn load_bindings(&mut self, folder: Option<&Path>) {
        let file = JsonFile::new(folder, "gamepad.json");
        let binding = |own: &Json| Binding {
            inputs: [0, 1].map(|side| Pad::from_word(own["inputs"][side].as_str()?)),
            is_shifted: own["shifted"] == true,
        };
        self.bindings =
            file.read().as_object().into_iter().flatten().map(|(label, own)| (label.clone(), binding(own))).collect();
        self.file = Some(file);
    }

    /// With `None`, the controls of this label have the scene's own binding again.
    pub fn bind(&mut self, label: String, binding: Option<Binding>) {
        match binding {
            Some(binding) => self.bindings.insert(label, binding),
            None => self.bindings.remove(&label),
        };
        let json = |own: &Binding| serde_json::json!({ "inputs": own.inputs.map(|input| input.map(Pad::word)), "shifted": own.is_shifted });
        self.file
            .iter()
            .for_each(|file| file.write(&self.bindings.iter().map(|(label, own)| (label, json(own))).collect()));
    }

    pub fn label_of(control: &Control) -> &str {
        if control.label.is_empty() { control.name.rsplit('/').next().unwrap_or_default() } else { &control.label }
    }

    pub fn is_rebound(&self, control: &Control) -> bool {
        self.bindings.contains_key(Self::label_of(control))
    }

    pub fn binding_of(&self, control: &Control) -> Binding {
        let own =
            Binding { inputs: [0, 1].map(|side| control.pad.get(side).copied()), is_shifted: control.pad_shifted };
        self.bindings.get(Self::label_of(control)).copied().unwrap_or(own)
    }

    pub fn state(&self) -> Option<&PadState> {
        self.state.as_ref()
    }

    fn working(&self) -> Option<&PadState> {
        self.state().filter(|_| !self.is_held_off)
    }

    /// While it `is_held_off`, as when a box is up, it works no control.
    pub fn set_state(&mut self, state: Option<PadState>, is_held_off: bool) {
        let is_down = |state: &Option<PadState>, input: Pad| state.as_ref().is_some_and(|own| own.amount(input) > 0.5);
        self.tapped.extend(Pad::ALL.iter().filter(|&&input| is_down(&state, input) && !is_down(&self.state, input)));
        (self.state, self.is_held_off) = (state, is_held_off);
        self.tapped.retain(|_| !is_held_off);
    }

    /// A control's input, from −1 to 1. A button that was tapped between two steps counts for one.
    pub fn input_of(&self, control: &Control) -> f64 {
        let (Some(state), binding) = (self.working(), self.binding_of(control)) else { return 0.0 };
        let amount = |input: Pad| match stick_of(input) {
            Some(_) if binding.is_shifted != state.is_shifted => 0.0,
            None if input as usize > Pad::RightTrigger as usize && self.tapped.contains(&input) => 1.0,
            _ => state.amount(input),
        };
        let [plus, minus] = binding.inputs.map(|input| input.map_or(0.0, amount));
        plus - minus
    }

    /// Whether one of a control's inputs has gone down since the last step.
    pub fn has_tapped(&self, control: &Control) -> bool {
        let Binding { inputs, is_shifted } = self.binding_of(control);
        let is_meant =
            |input: Pad| stick_of(input).is_none() || self.state().is_some_and(|own| own.is_shifted == is_shifted);
        inputs.into_iter().flatten().any(|input| self.tapped.contains(&input) && is_meant(input))
    }

    pub fn forget_taps(&mut self) {
        self.tapped.clear();
    }

    /// How far the right stick turns the camera, to the right and down. It does so whenever none of `controls` has it.
    pub fn look<'a>(&self, mut controls: impl Iterator<Item = &'a Control>) -> DVec2 {
        let Some(state) = self.working() else { return DVec2::ZERO };
        let has_stick = |control: &Control| {
            let binding = self.binding_of(control);
            binding.is_shifted == state.is_shifted
                && binding.inputs.iter().flatten().any(|&input| stick_of(input).is_some_and(|own| own.0 == 1))
        };
        let [up, down, left, right] =
            [Pad::RightUp, Pad::RightDown, Pad::RightLeft, Pad::RightRight].map(|input| state.amount(input));
        if controls.any(has_stick) { DVec2::ZERO } else { DVec2::new(right - left, down - up) }
    }
}
