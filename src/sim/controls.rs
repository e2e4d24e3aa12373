//! Turns each control's input into values at paths, once a step.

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

/// A path that controls write to.
#[derive(Clone, Default)]
pub struct Output {
    /// In this step, with the index of the first control that adds to it.
    sum: Option<(f64, usize)>,
    written: Option<f64>,
}

impl ControlState {
    pub fn new(control: &Control) -> Self {
        let position = control.travel.as_ref().map_or(0.0, |travel| travel.start);
        Self { reading: ControlReading { position, ..Default::default() }, ..Self::default() }
    }
}

impl Sim {
    pub(super) fn work_controls(&mut self) {
        let mut orders = std::mem::take(&mut self.orders);
        self.guard_cranes(&mut orders);
        for index in 0..self.controls.len() {
            let object = self.live.objects[self.controls.keys()[index].as_str()].clone();
            let Object::Control(control) = &*object else { continue };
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
                let place = self.outputs.get_index_of(output.path.as_str());
                let place =
                    place.unwrap_or_else(|| self.outputs.insert_full(output.path.as_str().into(), Output::default()).0);
                self.outputs[place].sum.get_or_insert((0.0, index)).0 += output.at(match output.from {
                    Source::Level => reading.level,
                    Source::Travel => reading.position,
                    Source::Speed => reading.speed,
                });
            }
        }
        for (jack, trim) in orders.trims.drain(..) {
            let output = self.outputs.iter_mut().find(|(path, _)| path.strip_suffix(".x.drive.target") == Some(&jack));
            output.into_iter().flat_map(|(_, output)| &mut output.sum).for_each(|(sum, _)| *sum += trim);
        }
        orders.inputs.clear();
        self.orders = orders;
        (0..self.outputs.len()).for_each(|place| self.write_output(place));
    }

    /// Writes only changes, so that a machine at rest can sleep and a cue can set the same path.
    fn write_output(&mut self, place: usize) {
        let output = &mut self.outputs[place];
        let Some((value, control)) =
            output.sum.take().filter(|&(value, _)| output.written.replace(value) != Some(value))
        else {
            return;
        };
        let path = &*self.outputs.keys()[place].clone();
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
