//! The set of all triggers, and the pass that finds their entries and exits.

use super::swept_paths::SweptPath;
use super::trigger::{Trigger, TriggerDef, Visit};
use crate::physics::collision::broad_phase::BroadPhase;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::event::Event;
use crate::physics::handles::{BodyId, TriggerId};
use crate::physics::tuning::{TRIGGER_ENTRY_DISTANCE, TRIGGER_EXIT_DISTANCE};
use crate::physics::util::arena::Arena;

#[derive(Clone, Default)]
pub struct Triggers(Arena<Trigger>);

/// Scratch memory for [`Triggers::update`].
#[derive(Default)]
pub struct TriggerScratch {
    /// The bodies that an impact has turned in this step, and that may therefore have left their proxies.
    deflected: Vec<BodyId>,
    /// The bodies that may enter the trigger at hand.
    candidates: Vec<BodyId>,
    /// By body index: whether it is in the trigger at hand.
    is_inside: Vec<bool>,
    times: Vec<f64>,
}

impl Triggers {
    pub fn is_empty(&self) -> bool {
        self.0.iter().next().is_none()
    }

    pub fn get(&self, id: TriggerId) -> &Trigger {
        &self.0[id]
    }

    pub fn insert(&mut self, def: TriggerDef) -> TriggerId {
        self.0.insert(Trigger { def, visits: Vec::new() })
    }

    pub fn redefine(&mut self, id: TriggerId, def: TriggerDef) {
        self.0[id].def = def;
    }

    /// Removes a trigger, and reports the exit of each body in it.
    pub fn remove(&mut self, id: TriggerId, events: &mut Vec<Event>) {
        let visits = self.0.remove(id).into_iter().flat_map(|trigger| trigger.visits);
        events.extend(visits.map(|visit| Event::Left(id, visit)));
    }

    /// Reports the exit of a body from each trigger that it is in.
    pub fn remove_visitor(&mut self, body: BodyId, events: &mut Vec<Event>) {
        for (id, trigger) in self.0.iter_mut() {
            let visits = trigger.visits.extract_if(.., |visit| visit.body == body);
            events.extend(visits.map(|visit| Event::Left(id, visit)));
        }
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        self.0.footprint() + self.0.iter().map(|(_, trigger)| size_of_val(&trigger.visits[..])).sum::<usize>()
    }

    /// Reports the entries and exits of the `active` bodies and the others, after all have moved along `path_of`.
    /// The proxies must still be those from before the move, which cover the paths that were expected.
    pub fn update<'a>(
        &mut self,
        (bodies, active): (&'a Bodies, &[BodyId]),
        broad_phase: &BroadPhase,
        path_of: impl Fn(BodyId) -> SweptPath<'a>,
        TriggerScratch { deflected, candidates, is_inside, times }: &mut TriggerScratch,
        events: &mut Vec<Event>,
    ) {
        is_inside.resize(bodies.index_limit(), false);
        deflected.clear();
        deflected.extend(active.iter().filter(|&&id| path_of(id).is_deflected()));
        for (id, trigger) in self.0.iter_mut() {
            let (carrier, carrier_path) = (&bodies[trigger.def.carrier], path_of(trigger.def.carrier));
            let fires = |body: BodyId, def: &TriggerDef| {
                let visitor = &bodies[body].def;
                def.enabled
                    && carrier.def.enabled
                    && body != def.carrier
                    && visitor.enabled
                    && visitor.filter.fires(&def.filter)
            };
            if let Some(region) = trigger.swept_bounds(carrier_path) {
                broad_phase.overlapping(&region, |collider| candidates.push(collider.body));
                candidates.extend(deflected.iter().filter(|&&body| path_of(body).bounds().overlaps(&region)));
            }
            trigger.visits.iter().for_each(|visit| is_inside[visit.body.index()] = true);
            candidates.retain(|&body| !is_inside[body.index()] && fires(body, &trigger.def));
            trigger.visits.iter().for_each(|visit| is_inside[visit.body.index()] = false);
            candidates.sort_unstable_by_key(|body| body.index());
            candidates.dedup();
            for body in candidates.drain(..) {
                // A soft body is swept in its rest shape, so only when it is fast enough to jump a trigger whole.
                let may_jump =
                    bodies[body].soft().is_none_or(|soft| soft.travel() > soft.bounds().size().min_element() / 2.0);
                let touched = may_jump.then(|| trigger.passed(carrier_path, path_of(body), times)).flatten();
                if let Some(colliders) =
                    touched.or_else(|| trigger.within(carrier, &bodies[body], TRIGGER_ENTRY_DISTANCE))
                {
                    events.push(Event::Entered(id, *trigger.visits.push_mut(Visit { body, colliders })));
                }
            }
            let mut kept = 0;
            for index in 0..trigger.visits.len() {
                let visit = trigger.visits[index];
                match trigger
                    .within(carrier, &bodies[visit.body], TRIGGER_EXIT_DISTANCE)
                    .filter(|_| fires(visit.body, &trigger.def))
                {
                    Some(colliders) => (trigger.visits[kept], kept) = (Visit { colliders, ..visit }, kept + 1),
                    None => events.push(Event::Left(id, visit)),
                }
            }
            trigger.visits.truncate(kept);
        }
    }
}
