//! A crane's computer. It acts only on the controls' inputs and outputs, and touches no body itself.

mod chart;
mod leveller;
mod limiter;
mod measure;
mod shaper;

use indexmap::IndexMap;

use super::controls::{ControlHandle, Controls, ramped};
use super::rekey::rekey;
use crate::physics::World;
use crate::scene::{Crane, Object, Scene};
use crate::sim::clock::Clock;
use crate::sim::registry::Registry;
use leveller::Leveller;
use limiter::{Limiter, Motion};
pub use measure::CraneMeasurement;
use measure::Parts;
use shaper::Shaper;

#[derive(Clone, Default)]
pub struct Cranes {
    /// By the crane's name.
    states: IndexMap<String, CraneState>,
    /// Whether each crane's `parts` match the world.
    has_parts: bool,
    /// Whether each crane's `wiring` matches the controls.
    is_wired: bool,
}

#[derive(Clone, Default)]
struct CraneState {
    /// `None` while a part is missing.
    parts: Option<Parts>,
    wiring: Wiring,
    /// `None` while the crane is disabled or a part is missing.
    measurement: Option<CraneMeasurement>,
    limiter: Limiter,
    /// For slew, luff and telescope.
    shapers: [Shaper; 3],
    leveller: Leveller,
}

/// The controls that a crane names, resolved.
#[derive(Clone, Default)]
struct Wiring {
    /// In the order of [`Motion::ALL`].
    motions: [Option<ControlHandle>; Motion::ALL.len()],
    anti_sway: Option<ControlHandle>,
    /// For each jack, the output of the controls that drives its target.
    jack_outputs: Vec<Option<usize>>,
}

impl Cranes {
    /// Does nothing to a crane that is already there.
    pub fn add(&mut self, name: &str) {
        if !self.states.contains_key(name) {
            self.states.insert(name.to_owned(), CraneState::default());
            self.unbind();
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.states.shift_remove(name);
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        rekey(&mut self.states, old, new);
    }

    pub fn unbind(&mut self) {
        (self.has_parts, self.is_wired) = (false, false);
    }

    /// To be called when a joint is made or broken, which can change what belongs to a crane or hangs from its hook.
    pub fn forget_parts(&mut self) {
        self.has_parts = false;
    }

    /// Takes every crane's readings. `elapsed` is the time since the last call, in s.
    pub fn measure(&mut self, scene: &Scene, world: &World, registry: &Registry, elapsed: f64) {
        let has_parts = std::mem::replace(&mut self.has_parts, true);
        for (name, state) in &mut self.states {
            let Some(crane) = crane_named(scene, name) else { continue };
            if !has_parts {
                state.parts = Parts::find(crane, scene, world, registry);
            }
            let (last, parts) = (state.measurement.take(), state.parts.as_ref().filter(|_| crane.enabled));
            state.measurement = parts.and_then(|parts| parts.measure(crane, world, last, elapsed));
            let is_overloaded = state.limiter.update(state.measurement.as_ref());
            if let Some(measurement) = &mut state.measurement {
                measurement.reading.blocks = is_overloaded && !is_switched_on(scene, &crane.controls.r#override);
            }
        }
    }

    /// Applies anti-sway and the load limiter to the controls' inputs, and moves the levelling on by a step.
    pub fn filter_inputs(
        &mut self,
        controls: &mut Controls,
        scene: &Scene,
        world: &World,
        registry: &Registry,
        clock: &Clock,
    ) {
        let is_wired = std::mem::replace(&mut self.is_wired, true);
        for (name, state) in &mut self.states {
            let Some(crane) = crane_named(scene, name) else { continue };
            if !is_wired {
                state.wiring = Wiring::new(crane, controls, scene);
            }
            state.filter_motions(controls, scene, world, clock);
            let outriggers =
                state.wiring.motions[Motion::Outriggers as usize].and_then(|handle| controls.get(handle, scene));
            if let Some((measurement, outriggers)) = state.measurement.as_ref().zip(outriggers) {
                state.leveller.advance(crane, &measurement.feet, outriggers, world, registry, clock.step_time());
            }
        }
    }

    /// Adds each jack's levelling stroke to the target that the controls give it.
    pub fn trim_outputs(&self, controls: &mut Controls) {
        for state in self.states.values() {
            for (output, &trim) in state.wiring.jack_outputs.iter().zip(state.leveller.trims()) {
                output.filter(|_| trim > 0.0).into_iter().for_each(|output| controls.offset_output(output, trim));
            }
        }
    }

    pub fn measurement(&self, name: &str) -> Option<&CraneMeasurement> {
        self.states.get(name)?.measurement.as_ref()
    }

    /// The cranes that are enabled and have all their parts.
    pub fn working<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (&'a Crane, &'a CraneMeasurement)> {
        self.states.iter().filter_map(|(name, state)| Some((crane_named(scene, name)?, state.measurement.as_ref()?)))
    }

    /// An upper bound, in bytes.
    pub fn footprint(&self) -> usize {
        self.states.values().map(|state| 4096 + state.shapers.iter().map(Shaper::footprint).sum::<usize>()).sum()
    }
}

impl CraneState {
    /// Shaping comes before the limiter, which must be able to stop what a shaped command still has to give.
    fn filter_motions(&mut self, controls: &mut Controls, scene: &Scene, world: &World, clock: &Clock) {
        let Some(measurement) = &self.measurement else { return };
        let anti_sway = self.wiring.anti_sway.and_then(|handle| controls.get(handle, scene));
        let (can_shape, is_shaping) =
            (anti_sway.is_some(), anti_sway.is_some_and(|(control, _)| control.value > SWITCHED_ON));
        for (motion, handle) in Motion::ALL.into_iter().zip(self.wiring.motions) {
            let Some((handle, (control, reading))) =
                handle.and_then(|handle| Some((handle, controls.get(handle, scene)?)))
            else {
                continue;
            };
            let mut input = control.value;
            if let Some(shaper) = self.shapers.get_mut(motion as usize) {
                if can_shape {
                    shaper.reserve(clock.step_time());
                }
                if is_shaping {
                    let level = ramped(control, shaper.level(), input, clock.step_time());
                    input = shaper.shape(level, clock.time(), measurement.reading.period);
                } else {
                    shaper.reset_to(reading.level);
                }
            }
            let is_blocked =
                measurement.reading.blocks && input != 0.0 && motion.worsens_overload(input, measurement, world);
            // The winch has a brake, and a rope that does not stretch leaves no time for a ramp.
            let is_hoist = Some(handle) == self.wiring.motions[Motion::Hoist as usize];
            controls.force_input(handle, if is_blocked { 0.0 } else { input }, is_blocked && is_hoist);
        }
    }
}

impl Wiring {
    fn new(crane: &Crane, controls: &Controls, scene: &Scene) -> Self {
        let (find, names) = (|name: &Option<String>| controls.find(name.as_ref()?, scene), &crane.controls);
        Self {
            motions: [&names.slew, &names.luff, &names.telescope, &names.hoist, &names.outriggers].map(find),
            anti_sway: find(&names.anti_sway),
            jack_outputs: crane
                .jacks
                .iter()
                .map(|jack| controls.outputs().find(&format!("{jack}.x.drive.target")))
                .collect(),
        }
    }
}

/// A control that serves as a switch is on while its input is above this.
const SWITCHED_ON: f64 = 0.5;

/// Whether the named control is enabled and its input is on.
pub fn is_switched_on(scene: &Scene, control: &Option<String>) -> bool {
    let object = control.as_ref().and_then(|name| scene.object(name));
    matches!(object, Some(Object::Control(control)) if control.enabled && control.value > SWITCHED_ON)
}

fn crane_named<'a>(scene: &'a Scene, name: &str) -> Option<&'a Crane> {
    if let Object::Crane(crane) = scene.object(name)? { Some(crane) } else { None }
}
