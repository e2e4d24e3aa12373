//! Volumes that report each body's visit, with one entry and one exit.

use std::sync::Arc;

use super::arena::Id;
use super::body::{Body, BodyId, Collider};
use super::filter::Filter;
use super::step::Event;
use super::ways::Way;
use super::world::World;
use crate::geometry::{Aabb, Separation, touches_on_the_way};

pub type TriggerId = Id<Trigger>;

/// A body enters on coming this near (m), and leaves on going this far, so that one at rest on the edge stays put.
const ENTERING: f64 = 1e-6;
const LEAVING: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq)]
pub struct TriggerDef {
    pub enabled: bool,
    /// The body that it rides on.
    pub carrier: BodyId,
    /// In the carrier's frame.
    pub colliders: Arc<[Collider]>,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Visit {
    pub body: BodyId,
    /// The trigger's collider and the body's that touched last.
    pub colliders: [usize; 2],
}

#[derive(Clone)]
pub struct Trigger {
    def: TriggerDef,
    visits: Vec<Visit>,
}

impl Trigger {
    pub fn def(&self) -> &TriggerDef {
        &self.def
    }

    pub fn visitors(&self) -> usize {
        self.visits.len()
    }

    /// The first pair of its own and the body's colliders that pass `test`.
    fn find_pair(&self, body: &Body, test: impl Fn(&Collider, usize) -> bool) -> Option<[usize; 2]> {
        let own = self.def.colliders.iter().enumerate();
        let mut pairs = own.flat_map(|own| (0..body.def.colliders.len()).map(move |index| (own, index)));
        pairs.find(|&((_, own), index)| test(own, index)).map(|((own, _), index)| [own, index])
    }

    fn within(&self, carrier: &Body, body: &Body, distance: f64) -> Option<[usize; 2]> {
        if let Some(soft) = &body.soft {
            return self.find_pair(body, |own, _| {
                soft.distance_to(&own.shape, &(carrier.pose() * own.pose), distance).is_some()
            });
        }
        let in_carrier = carrier.pose().local_pose(&body.motion.frame);
        self.find_pair(body, |own, index| {
            let pose = own.pose.local_pose(&(in_carrier * body.collider_offset(index)));
            Separation::between(&own.shape, &body.def.colliders[index].shape, &pose).distance <= distance
        })
    }

    /// Follows the body through the carrier's frame, in straight stretches between the impacts of either.
    fn passed(&self, carrier: Way, way: Way, times: &mut Vec<f64>) -> Option<[usize; 2]> {
        times.clear();
        times.extend(way.times().chain(carrier.stations()));
        times.sort_unstable_by(f64::total_cmp);
        times.dedup();
        let (body, in_carrier) = (way.body, |time: f64| carrier.origin_at(time).local_pose(&way.frame_at(time)));
        times.array_windows().find_map(|stretch: &[f64; 2]| {
            let ends = stretch.map(in_carrier);
            self.find_pair(body, |own, index| {
                let (shape, offset) = (&body.def.colliders[index].shape, body.collider_offset(index));
                touches_on_the_way(&own.shape, shape, offset, ends.map(|pose| own.pose.local_pose(&pose)), ENTERING)
            })
        })
    }

    /// Around all that it covered in this step.
    fn swept_bounds(&self, carrier: Way) -> Option<Aabb> {
        let poses = carrier.stations().map(|time| carrier.origin_at(time));
        let bounds =
            poses.flat_map(|pose| self.def.colliders.iter().map(move |own| own.shape.bounds(&(pose * own.pose))));
        Aabb::enclosing(bounds)
    }
}

/// Working memory.
#[derive(Default)]
pub struct TriggerScratch {
    thrown: Vec<BodyId>,
    near: Vec<BodyId>,
    /// By body index: whether it is in the trigger at hand.
    is_inside: Vec<bool>,
    times: Vec<f64>,
}

impl World {
    pub fn trigger(&self, id: TriggerId) -> &Trigger {
        &self.triggers[id]
    }

    pub fn add_trigger(&mut self, def: TriggerDef) -> TriggerId {
        self.triggers.insert(Trigger { def, visits: Vec::new() })
    }

    /// Visitors that it no longer holds leave in the next step.
    pub fn redefine_trigger(&mut self, id: TriggerId, def: TriggerDef) {
        self.triggers[id].def = def;
    }

    pub fn remove_trigger(&mut self, id: TriggerId) {
        let visits = self.triggers.remove(id).into_iter().flat_map(|trigger| trigger.visits);
        self.events.extend(visits.map(|visit| Event::Left(id, visit)));
    }

    pub(super) fn leave_triggers(&mut self, body: BodyId) {
        for (id, trigger) in self.triggers.iter_mut() {
            let visits = trigger.visits.extract_if(.., |visit| visit.body == body);
            self.events.extend(visits.map(|visit| Event::Left(id, visit)));
        }
    }

    pub(super) fn mark_starting_points(&mut self) {
        if self.triggers.iter().next().is_some() {
            self.active.iter().for_each(|&id| self.ways.start(id, &self.bodies[id]));
        }
    }

    /// To be called while the proxies still cover the ways that the bodies were expected to take.
    pub(super) fn update_triggers(&mut self, duration: f64) {
        if self.triggers.iter().next().is_none() {
            return;
        }
        let Self { triggers, bodies, collisions, active, events, ways, solver, .. } = self;
        let TriggerScratch { thrown, near, is_inside, times } = &mut solver.triggers;
        let way_of = |id: BodyId| ways.of(id, &bodies[id], duration);
        is_inside.resize(bodies.index_limit(), false);
        thrown.clear();
        thrown.extend(active.iter().filter(|&&id| way_of(id).is_bent()));
        for (id, trigger) in triggers.iter_mut() {
            let carrier = &bodies[trigger.def.carrier];
            let fires = |body: BodyId, def: &TriggerDef| {
                let visitor = &bodies[body].def;
                def.enabled
                    && carrier.def.enabled
                    && body != def.carrier
                    && visitor.enabled
                    && visitor.filter.fires(&def.filter)
            };
            if let Some(region) = trigger.swept_bounds(way_of(trigger.def.carrier)) {
                collisions
                    .broad_phase
                    .search(&|bounds| bounds.overlaps(&region), &mut |collider| near.push(collider.body));
                near.extend(thrown.iter().filter(|&&body| way_of(body).bounds().overlaps(&region)));
            }
            trigger.visits.iter().for_each(|visit| is_inside[visit.body.index()] = true);
            near.retain(|&body| !is_inside[body.index()] && fires(body, &trigger.def));
            trigger.visits.iter().for_each(|visit| is_inside[visit.body.index()] = false);
            near.sort_unstable_by_key(|body| body.index());
            near.dedup();
            let mut visits = std::mem::take(&mut trigger.visits);
            for body in near.drain(..) {
                // A soft body is swept in its rest shape, so only when it could jump a trigger whole.
                let may_jump =
                    bodies[body].soft().is_none_or(|soft| soft.travel() > soft.bounds().size().min_element() / 2.0);
                let touched =
                    may_jump.then(|| trigger.passed(way_of(trigger.def.carrier), way_of(body), times)).flatten();
                if let Some(colliders) = touched.or_else(|| trigger.within(carrier, &bodies[body], ENTERING)) {
                    events.push(Event::Entered(id, *visits.push_mut(Visit { body, colliders })));
                }
            }
            visits.retain_mut(|visit| {
                let touched =
                    trigger.within(carrier, &bodies[visit.body], LEAVING).filter(|_| fires(visit.body, &trigger.def));
                match touched {
                    Some(colliders) => visit.colliders = colliders,
                    None => events.push(Event::Left(id, *visit)),
                }
                touched.is_some()
            });
            trigger.visits = visits;
        }
        active.iter().for_each(|&id| ways.end(id));
    }
}
