//! A crane's computer. It stands between the controls' inputs and their ramps, and touches no body itself.

mod chart;
mod measure;
mod shaper;

use glam::DVec3;

use super::Sim;
use super::controls::ramped;
use crate::scene::{Control, Crane, Object};
pub use measure::Survey;
use shaper::Shaper;

/// The limiter lets go again below this share of the rated load, so that it does not chatter.
const RELEASE: f64 = 0.96;
/// rad: how far ahead the limiter looks along a slew.
const SLEW_AHEAD: f64 = 0.02;
/// m/s, and 1/s: a jack levels at this speed at most, and slows over the last of its way.
const LEVELLING_SPEED: f64 = 0.12;
const LEVELLING_RATE: f64 = 5.0;
/// m: a corner this much lower than the highest counts as level.
const LEVEL: f64 = 2e-4;

#[derive(Clone, Default)]
pub struct CraneState {
    /// `None` while a part is missing.
    pub survey: Option<Survey>,
    is_overloaded: bool,
    /// For slew, luff and telescope.
    shapers: [Shaper; 3],
    /// m, that each jack has gone beyond what its control asks.
    trims: Vec<f64>,
}

impl CraneState {
    /// In bytes, at most.
    pub fn footprint(&self) -> usize {
        4096 + self.shapers.iter().map(Shaper::footprint).sum::<usize>()
    }
}

/// What the cranes make of this step's inputs.
#[derive(Clone, Default)]
pub struct Orders {
    /// By a control's index: the input that takes the place of its own, and whether it skips its ramp.
    pub inputs: Vec<(usize, f64, bool)>,
    /// Jacks, and what is added to the controls' outputs at their targets.
    pub trims: Vec<(String, f64)>,
}

impl Sim {
    /// The cranes that are enabled and whole.
    pub(crate) fn cranes(&self) -> impl Iterator<Item = (&Crane, &Survey)> {
        self.cranes.iter().filter_map(|(name, state)| match self.live.object(name)? {
            Object::Crane(crane) => Some((&**crane, state.survey.as_ref()?)),
            _ => None,
        })
    }

    /// Whether the named control is held at 1.
    pub(crate) fn is_on(&self, control: &Option<String>) -> bool {
        self.crane_control(control).is_some_and(|(_, control)| control.value > 0.5)
    }

    /// `elapsed` is the time (s) since they were last surveyed.
    pub(super) fn survey_cranes(&mut self, elapsed: f64) {
        for index in 0..self.cranes.len() {
            let Object::Crane(crane) = &*self.live.objects[self.cranes.keys()[index].as_str()] else { continue };
            let state = &self.cranes[index];
            let last_load = state.survey.as_ref().map(|survey| survey.reading.load);
            let mut survey = crane.enabled.then(|| self.survey(crane, last_load, elapsed)).flatten();
            let limit = if state.is_overloaded { RELEASE } else { 1.0 };
            let is_overloaded = survey.as_ref().is_some_and(|survey| survey.reading.utilisation >= limit);
            if let Some(survey) = &mut survey {
                survey.reading.blocks = is_overloaded && !self.is_on(&crane.controls.r#override);
            }
            let state = &mut self.cranes[index];
            (state.survey, state.is_overloaded) = (survey, is_overloaded);
        }
    }

    pub(super) fn guard_cranes(&mut self, orders: &mut Orders) {
        let mut cranes = std::mem::take(&mut self.cranes);
        for (name, state) in &mut cranes {
            if let Some(Object::Crane(crane)) = self.live.object(name) {
                self.guard_motions(crane, state, orders);
                self.level(crane, state);
                let trimmed = crane.jacks.iter().zip(&state.trims).filter(|(_, trim)| **trim > 0.0);
                orders.trims.extend(trimmed.map(|(jack, &trim)| (jack.clone(), trim)));
            }
        }
        self.cranes = cranes;
    }

    fn crane_control(&self, name: &Option<String>) -> Option<(usize, &Control)> {
        let Object::Control(control) = self.live.object(name.as_ref()?)? else { return None };
        control.enabled.then_some((self.controls.get_index_of(&control.name)?, control))
    }

    /// Shaping comes before the limiter, which must be able to stop what a shaped command still has to give.
    fn guard_motions(&self, crane: &Crane, state: &mut CraneState, orders: &mut Orders) {
        let Some(survey @ Survey { reading, chart, .. }) = &state.survey else { return };
        let controls = &crane.controls;
        let slew_worsens = |way: f64| chart.rated_load(reading.radius, SLEW_AHEAD.copysign(way)) < reading.rated_load;
        // Raising the boom shortens the radius, but it would also lift a load that is still on the ground.
        let is_grounded = || survey.hanging.iter().any(|&id| self.world.is_touched(id));
        let motions: [(_, &dyn Fn(f64) -> bool); 5] = [
            (&controls.slew, &slew_worsens),
            (&controls.luff, &|way| way < 0.0 || is_grounded()),
            (&controls.telescope, &|way| way > 0.0),
            (&controls.hoist, &|way| way > 0.0),
            (&controls.outriggers, &|way| way < 0.0),
        ];
        for (motion, (name, worsens)) in motions.into_iter().enumerate() {
            let Some((index, control)) = self.crane_control(name) else { continue };
            let mut input = control.value;
            match state.shapers.get_mut(motion) {
                Some(shaper) if self.is_on(&controls.anti_sway) => {
                    let level = ramped(control, shaper.level(), input, self.step_time());
                    input = shaper.shape(level, self.time(), reading.period);
                }
                Some(shaper) => shaper.settle_at(self.controls[index].reading.level),
                None => {}
            }
            let is_blocked = reading.blocks && input != 0.0 && worsens(input);
            // The winch has a brake, and a rope that does not stretch leaves no time for a ramp.
            orders.inputs.push((index, if is_blocked { 0.0 } else { input }, is_blocked && name == &controls.hoist));
        }
    }

    /// While the outriggers are held at the end of their travel, feet in the air go down, and then low corners go up.
    fn level(&self, crane: &Crane, state: &mut CraneState) {
        let Some((survey, (index, control))) =
            state.survey.as_ref().zip(self.crane_control(&crane.controls.outriggers))
        else {
            return;
        };
        let (reading, stride) = (&self.controls[index].reading, LEVELLING_SPEED * self.step_time());
        state.trims.resize(survey.feet.len(), 0.0);
        if reading.level < 0.0 {
            return state.trims.iter_mut().for_each(|trim| *trim = (*trim - stride).max(0.0));
        }
        if control.value <= 0.0 || control.travel.as_ref().is_none_or(|travel| reading.position < travel.max) {
            return;
        }
        let Some(carrier) = self.find_body(&crane.body) else { return };
        let feet = crane
            .jacks
            .iter()
            .filter_map(|jack| self.find_joint(jack))
            .map(|jack| self.world.joint(jack).def().bodies[1]);
        let is_hanging: Vec<bool> = feet
            .zip(&state.trims)
            .map(|(foot, &trim)| trim < crane.levelling && !self.world.is_touched(foot))
            .collect();
        let height = |foot: &DVec3| (self.world.body(carrier).pose().rotation * foot.with_y(0.0)).y;
        let top = survey.feet.iter().map(height).fold(f64::MIN, f64::max);
        let mut wanted: Vec<f64> = survey.feet.iter().map(|foot| top - height(foot)).collect();
        let most = wanted.iter().copied().fold(0.0, f64::max);
        // One factor for all keeps the four feet on the ground together.
        let room =
            wanted.iter().zip(&state.trims).map(|(wanted, trim)| (crane.levelling - trim).max(0.0) / wanted.max(LEVEL));
        let factor = room.fold((LEVELLING_RATE * self.step_time()).min(1.0).min(stride / most), f64::min);
        wanted.iter_mut().for_each(|wanted| *wanted *= if most > LEVEL { factor } else { 0.0 });
        if is_hanging.contains(&true) {
            wanted = is_hanging.iter().map(|&is_hanging| if is_hanging { stride } else { 0.0 }).collect();
        }
        state.trims.iter_mut().zip(wanted).for_each(|(trim, more)| *trim += more);
    }
}
