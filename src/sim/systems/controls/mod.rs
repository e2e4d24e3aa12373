//! Turns each control's input into values for the keys that it drives, once a step.
//!
//! The input is ramped to a *level*, the level moves a *travel*, and each output maps one of these to a number.
//! Another system can replace a control's input before that, and add to an output after it.

mod latch;
mod motion;
mod outputs;
mod slings;

use indexmap::IndexMap;

use super::rekey::rekey;
use crate::physics::{BodyId, World};
use crate::scene::{Control, ControlReading, NumberHandle, Object, Path, Scene, Source};
use crate::sim::event::EventKind;
use crate::sim::registry::Registry;
use latch::{GearChanges, LatchState};
pub use motion::ramped;
pub use outputs::{Outputs, Write};

#[derive(Clone, Default)]
pub struct Controls {
    /// By the control's name.
    states: IndexMap<String, ControlState>,
    outputs: Outputs,
    gear: GearChanges,
    /// Whether the bindings of the controls and the handles of the outputs match the scene.
    is_bound: bool,
}

#[derive(Clone, Default)]
struct ControlState {
    reading: ControlReading,
    latch: LatchState,
    binding: Binding,
    /// What another system has put in place of the input for this step.
    forced_input: Option<f64>,
    /// What another system has set the level to for this step, past the ramp.
    forced_level: Option<f64>,
    /// Whether one of its outputs has been refused. Only the first refusal is logged.
    is_error_logged: bool,
}

/// A control's name and paths, resolved.
#[derive(Clone, Default)]
struct Binding {
    /// The control's place in the scene.
    place: usize,
    /// For each of its outputs, the index in [`Outputs`]. It is empty while the control is disabled.
    outputs: Vec<usize>,
    feedback: Option<Feedback>,
}

/// How to read the position that a travel follows.
#[derive(Clone)]
pub enum Feedback {
    Handle(NumberHandle),
    /// For the default of an unset key, which has no handle.
    Path(String),
}

/// An enabled control. It is good until the controls are next bound.
#[derive(Clone, Copy, PartialEq)]
pub struct ControlHandle(usize);

impl Controls {
    /// Does nothing to a control that is already there.
    pub fn add(&mut self, control: &Control) {
        if !self.states.contains_key(&control.name) {
            let reading = ControlReading { position: travel_start(control).unwrap_or(0.0), ..Default::default() };
            self.states.insert(control.name.clone(), ControlState { reading, ..Default::default() });
            self.is_bound = false;
        }
    }

    /// Takes an edit of a control in the document.
    pub fn follow_edit(&mut self, old: &Control, new: &Control) {
        if let Some(state) = self.states.get_mut(&new.name).filter(|_| travel_start(old) != travel_start(new)) {
            state.reading.position = travel_start(new).unwrap_or(0.0);
        }
        self.forget_outputs();
    }

    pub fn remove(&mut self, name: &str) {
        self.is_bound &= self.states.shift_remove(name).is_none();
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        rekey(&mut self.states, old, new);
        for state in self.states.values_mut() {
            state.latch.rename(old, new);
            state.latch.fill_in(&mut state.reading);
        }
        self.forget_outputs();
    }

    /// Has every output written in the next step, whether or not it has changed.
    pub fn forget_outputs(&mut self) {
        self.outputs.clear();
        self.is_bound = false;
    }

    pub fn unbind(&mut self) {
        self.is_bound = false;
    }

    /// Resolves the controls' paths, unless they already are.
    pub fn bind(&mut self, scene: &Scene) {
        if std::mem::replace(&mut self.is_bound, true) {
            return;
        }
        for (name, ControlState { binding, .. }) in &mut self.states {
            binding.place = scene.objects.place_of(name).unwrap_or(usize::MAX);
            let Some(control) = binding.control(scene) else { continue };
            let outputs = control.outputs.iter().filter(|_| control.enabled);
            binding.outputs.clear();
            binding.outputs.extend(outputs.map(|output| self.outputs.find_or_add(&output.path)));
            binding.feedback =
                control.travel.as_ref().and_then(|travel| Feedback::resolve(scene, travel.follows.as_ref()?));
        }
        self.outputs.bind(scene);
    }

    /// The named control, if it is enabled. The controls must be bound.
    pub fn find(&self, name: &str, scene: &Scene) -> Option<ControlHandle> {
        let (index, _, state) = self.states.get_full(name)?;
        state.binding.control(scene)?.enabled.then_some(ControlHandle(index))
    }

    /// A control's keys and its readings.
    pub fn get<'a>(&self, handle: ControlHandle, scene: &'a Scene) -> Option<(&'a Control, &ControlReading)> {
        let state = &self.states[handle.0];
        Some((state.binding.control(scene)?, &state.reading))
    }

    pub fn reading(&self, name: &str) -> Option<&ControlReading> {
        self.states.get(name).map(|state| &state.reading)
    }

    /// Replaces a control's input for the coming step. With `skips_ramp`, the level takes the same value at once.
    pub fn force_input(&mut self, handle: ControlHandle, input: f64, skips_ramp: bool) {
        let state = &mut self.states[handle.0];
        state.forced_input = Some(input);
        state.forced_level = skips_ramp.then_some(input).or(state.forced_level);
    }

    /// Moves each control's level and travel on by `duration` seconds, and sums the outputs.
    /// `read` gives the position that a travel follows, which may be a reading of another control.
    pub fn advance(&mut self, scene: &Scene, duration: f64, read: impl Fn(&Self, &Feedback) -> Option<f64>) {
        for index in 0..self.states.len() {
            let state = &mut self.states[index];
            let Some(control) = state.binding.control(scene) else { continue };
            let input = state.forced_input.take().unwrap_or(if control.enabled { control.value } else { 0.0 });
            state.reading.level = state.forced_level.take().unwrap_or(state.reading.level);
            state.latch.set_input(input);
            let ControlState { reading, binding, .. } = &self.states[index];
            let [level, position, speed] =
                motion::advanced(control, input, reading, duration, || read(self, binding.feedback.as_ref()?));
            let state = &mut self.states[index];
            for (output, &slot) in control.outputs.iter().zip(&state.binding.outputs) {
                let source = match output.from {
                    Source::Level => level,
                    Source::Travel => position,
                    Source::Speed => speed,
                };
                self.outputs.add(slot, output.at(source), index);
            }
            (state.reading.level, state.reading.position, state.reading.speed) = (level, position, speed);
        }
    }

    pub fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// Adds to an output in this step, if some control drives it.
    pub fn offset_output(&mut self, output: usize, offset: f64) {
        self.outputs.offset(output, offset);
    }

    /// Ends an output's step. Returns what has to be written, if its sum has changed.
    pub fn take_write(&mut self, output: usize) -> Option<Write> {
        self.outputs.take_write(output, |control| self.states[control].is_error_logged)
    }

    /// Resolves an output's path again, after a write that gave its key a first value.
    pub fn rebind_output(&mut self, output: usize, scene: &Scene) {
        self.outputs.bind_one(output, scene);
    }

    /// Notes that the refusal of a write has been logged.
    pub fn mute(&mut self, write: &Write) {
        self.states[write.control].is_error_logged = true;
    }

    /// Opens or closes the latch of each control that was pressed in this step, or chooses its next rig. Returns whether any
    /// was opened or closed. `name_for` gives an unused name for a word.
    pub fn toggle_latches(
        &mut self,
        scene: &Scene,
        (world, registry): (&mut World, &Registry),
        name_for: &mut dyn FnMut(&str) -> String,
        report: &mut dyn FnMut(EventKind),
    ) -> bool {
        let mut has_toggled = false;
        for ControlState { reading, latch: state, binding, .. } in
            self.states.values_mut().filter(|own| own.latch.press() != 0)
        {
            let Some(latch) = binding.control(scene).and_then(|control| control.latch.as_ref()) else { continue };
            if state.press() > 0 {
                let event = match state.held() {
                    Some(_) => state.release(world, registry, &mut self.gear),
                    None => state.take_hold((latch, reading.rig), (world, registry), name_for, &mut self.gear),
                };
                event.into_iter().for_each(&mut *report);
                state.fill_in(reading);
                has_toggled = true;
            } else if latch.sling_reach.is_some() && state.held().is_none() {
                reading.rig = reading.rig.next();
            }
        }
        has_toggled
    }

    /// The slings and bars that latches have asked for, or have done with, since the last call.
    pub fn take_gear(&mut self) -> GearChanges {
        std::mem::take(&mut self.gear)
    }

    /// Opens the latches that involve the body or control `name`, which is about to be removed.
    pub fn release_latches_on(
        &mut self,
        name: &str,
        world: &mut World,
        registry: &Registry,
        report: &mut dyn FnMut(EventKind),
    ) {
        for (_, state) in
            self.states.iter_mut().filter(|(control, state)| *control == name || state.latch.involves(name))
        {
            state.latch.release(world, registry, &mut self.gear).into_iter().for_each(&mut *report);
            state.latch.fill_in(&mut state.reading);
        }
    }

    /// Each enabled control whose latch is open, with the body that it would take hold of now.
    pub fn latchable<'a>(
        &self,
        scene: &'a Scene,
        world: &World,
        registry: &Registry,
    ) -> impl Iterator<Item = (&'a Control, BodyId)> {
        scene.controls().filter(|control| control.enabled).filter_map(|control| {
            let state = self.states.get(&control.name).filter(|state| state.latch.held().is_none())?;
            Some((control, latch::nearest_in_reach(control.latch.as_ref()?, state.reading.rig, world, registry)?))
        })
    }
}

impl Binding {
    fn control<'a>(&self, scene: &'a Scene) -> Option<&'a Control> {
        if let Object::Control(control) = &**scene.objects.at(self.place)? { Some(control) } else { None }
    }
}

impl Feedback {
    /// `None` if the object that the path names has been removed.
    fn resolve(scene: &Scene, text: &str) -> Option<Self> {
        let path = Path::parse(text).ok().filter(|path| scene.has(path.name))?;
        Some(NumberHandle::resolve(scene, &path).map_or_else(|| Self::Path(text.to_owned()), Self::Handle))
    }
}

fn travel_start(control: &Control) -> Option<f64> {
    control.travel.as_ref().map(|travel| travel.start)
}
