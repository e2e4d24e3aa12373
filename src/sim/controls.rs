//! Turns each control's input into values at paths, once a step.

use indexmap::IndexMap;

use super::latch::Hold;
use super::{Happening, Sim};
use crate::scene::{Control, ControlReading, Object, Path, Source};

/// Seconds of travel by which a control may run ahead of the position that it follows.
const LEAD: f64 = 0.15;

#[derive(Clone, Default)]
pub struct ControlState {
    pub reading: ControlReading,
    pub hold: Option<Hold>,
    was_pressed: bool,
    /// Whether a refused output has been reported, which is done once.
    has_complained: bool,
}

impl ControlState {
    pub fn new(control: &Control) -> Self {
        let position = control.travel.as_ref().map_or(0.0, |travel| travel.start);
        Self { reading: ControlReading { position, ..Default::default() }, ..Self::default() }
    }
}

impl Sim {
    pub(super) fn work_controls(&mut self) {
        let objects: Vec<_> = self.controls.keys().map(|name| self.live.objects[name.as_str()].clone()).collect();
        let orders = self.guard_cranes();
        let mut sums: IndexMap<&str, (f64, usize)> = IndexMap::new();
        for (index, object) in objects.iter().enumerate() {
            let Object::Control(control) = &**object else { continue };
            let mut input = if control.enabled { control.value } else { 0.0 };
            for &(_, ordered, is_sudden) in orders.inputs.iter().filter(|order| order.0 == index) {
                input = ordered;
                if is_sudden {
                    self.controls[index].reading.level = ordered;
                }
            }
            self.controls[index].reading = self.advanced(control, input, &self.controls[index].reading);
            let was_pressed = std::mem::replace(&mut self.controls[index].was_pressed, input > 0.0);
            if let Some(latch) = control.latch.as_ref().filter(|_| input > 0.0 && !was_pressed) {
                self.toggle_latch(index, latch);
            }
            let reading = &self.controls[index].reading;
            for output in control.outputs.iter().filter(|_| control.enabled) {
                sums.entry(&output.path).or_insert((0.0, index)).0 += output.at(match output.from {
                    Source::Level => reading.level,
                    Source::Travel => reading.position,
                    Source::Speed => reading.speed,
                });
            }
        }
        for (path, trim) in &orders.trims {
            if let Some((sum, _)) = sums.get_mut(path.as_str()) {
                *sum += trim;
            }
        }
        for (path, (sum, index)) in sums {
            self.write_output(path, sum, index);
        }
    }

    /// Writes only changes, so that a machine at rest can sleep and a cue can set the same path.
    fn write_output(&mut self, path: &str, value: f64, control: usize) {
        if self.written.get(path) == Some(&value) {
            return;
        }
        self.written.insert(path.to_owned(), value);
        let Err(error) = self.assign(path, value) else { return };
        let was_removed = Path::parse(path).is_ok_and(|path| !self.live.has(path.name));
        if !was_removed && !std::mem::replace(&mut self.controls[control].has_complained, true) {
            self.note(Happening::Log { text: format!("a control could not set {path}: {error}") });
        }
    }

    fn advanced(&self, control: &Control, input: f64, last: &ControlReading) -> ControlReading {
        let duration = self.step_time();
        let level = ramped(control, last.level, input, duration);
        let Some(travel) = &control.travel else { return ControlReading { level, ..last.clone() } };

        let end = if level > 0.0 { travel.max } else { travel.min };
        let mut room = ((end - last.position) * level.signum()).max(0.0);
        // It slows into an end as gently as it ramps.
        let stoppable = (2.0 * room * travel.speed / control.ramp).sqrt();
        let reached = travel.follows.as_ref().filter(|_| level != 0.0).and_then(|path| self.get(path).ok()?.number());
        if let Some(reached) = reached {
            room = room.min(travel.speed * (LEAD + duration) - (last.position - reached) * level.signum()).max(0.0);
        }
        let distance = ((level.abs() * travel.speed).min(stoppable) * duration).min(room).copysign(level);
        ControlReading { level, position: last.position + distance, speed: distance / duration, latched: last.latched }
    }
}

/// The level after `duration` seconds on its way from `last` to `input`.
pub(super) fn ramped(control: &Control, last: f64, input: f64, duration: f64) -> f64 {
    let most = duration / control.ramp;
    if (input - last).abs() <= most { input } else { last + most.copysign(input - last) }
}
