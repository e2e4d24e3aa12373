//! All the state of collision detection, and the life of a pair of colliders.
//!
//! The broad phase finds a pair when its proxies come to overlap. It is then a distant pair, which costs a few bytes,
//! until it comes near enough for a contact. A contact that loses all its points is a distant pair again, and a
//! distant pair whose proxies part is forgotten.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::broad_phase::{BroadPhase, ColliderId, FoundPair, Layer, may_leave_proxies};
use super::contacts::Contacts;
use super::crush::Crush;
use super::distant_pairs::{DistantPairs, advance_motion_bound};
use super::pair_cache::{PairCache, PairState};
use super::pair_filter::PairFilter;
use crate::geometry::Aabb;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::TRIMMING_PERIOD;
use crate::physics::util::lists::resize;

#[derive(Clone, Default)]
pub struct Collisions {
    broad_phase: BroadPhase,
    filter: PairFilter,
    pair_cache: PairCache,
    distant_pairs: DistantPairs,
    contacts: Contacts,
    crush: Crush,
    /// Whether some distant pairs have been given contacts for an impact, and have yet to be removed from their list.
    has_stale_pairs: bool,
    /// The low bits of the number of the step.
    step: u8,
    /// The bodies that have been added since the last pair search. They have no pairs, so removing one is cheap.
    newcomers: FxHashSet<BodyId>,
}

/// Scratch memory for finding and sorting pairs.
#[derive(Default)]
pub struct PairScratch {
    /// The results of the broad phase, with a list for each parallel task.
    found: Vec<Vec<FoundPair>>,
    /// The new pairs of one crowded collider.
    crowd: Vec<[ColliderId; 2]>,
    /// By body index.
    is_active: Vec<bool>,
    /// For each active body.
    progress: Vec<Progress>,
}

/// What a parallel pass over the bodies leaves for a serial one, which then need not take them out of another core's cache.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// m: its predicted motion bound.
    bound: f64,
    needs_new_proxies: bool,
    has_failed: bool,
}

impl Collisions {
    pub fn broad_phase(&self) -> &BroadPhase {
        &self.broad_phase
    }

    pub fn contacts(&self) -> &Contacts {
        &self.contacts
    }

    /// For the solvers, which store forces and colours. They cannot add or remove a contact.
    pub fn contacts_mut(&mut self) -> &mut Contacts {
        &mut self.contacts
    }

    pub fn add_body(&mut self, id: BodyId, body: &mut Body) {
        self.newcomers.insert(id);
        self.crush.add_body(id);
        self.distant_pairs.add_body(id);
        if body.def.enabled {
            self.broad_phase.add(id, body);
        }
    }

    /// Whether no step has seen the body yet, so that nothing can rest on it.
    pub fn is_newcomer(&self, id: BodyId) -> bool {
        self.newcomers.contains(&id)
    }

    pub fn remove_body(&mut self, id: BodyId, body: &mut Body) {
        self.broad_phase.remove(id, body);
        self.crush.remove_body(id);
        if !self.newcomers.remove(&id) {
            self.forget(|pair| pair.iter().any(|collider| collider.body == id));
        }
    }

    /// Starts or ends one joint's ban on contact between two bodies.
    pub fn set_excluded(&mut self, [a, b]: [BodyId; 2], is_excluded: bool, bodies: &Bodies) {
        let pair = if a.index() <= b.index() { [a, b] } else { [b, a] };
        if is_excluded {
            self.filter.add_exclusion(pair);
            self.forget(|colliders| colliders.map(|collider| collider.body) == pair);
        } else if self.filter.remove_exclusion(pair) {
            self.broad_phase.search_again(pair[0], &bodies[pair[0]]);
        }
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        self.broad_phase.footprint()
            + self.filter.footprint()
            + self.pair_cache.footprint()
            + self.distant_pairs.footprint()
            + self.contacts.footprint()
            + self.crush.footprint()
    }

    /// Begins a step: frees spare memory, and keeps the contacts in an order that suits the cache.
    pub fn begin_step(&mut self) {
        debug_assert!(
            self.pair_cache.len() <= self.contacts.pair_count() + self.distant_pairs.len(),
            "a cached pair is not listed"
        );
        self.step = self.step.wrapping_add(1);
        self.contacts.sort_if_due();
        if usize::from(self.step).is_multiple_of(TRIMMING_PERIOD) {
            self.contacts.trim();
            self.distant_pairs.trim();
            self.pair_cache.trim();
        }
    }

    /// Sets aside the pairs that have no active body, and brings back the others, after bodies have woken or slept.
    pub fn sort_by_activity(&mut self, bodies: &Bodies, active: &[BodyId], scratch: &mut PairScratch) {
        let is_active = &mut scratch.is_active;
        is_active.clear();
        is_active.resize(bodies.index_limit(), false);
        active.iter().for_each(|id| is_active[id.index()] = true);
        self.contacts.sort_by_activity(is_active);
        self.distant_pairs.sort_by_activity(is_active);
    }

    /// Keeps the active bodies' proxies around all that they may reach within `duration`.
    /// This pass has each body in the cache, so it also passes those whose motion was not finite to `on_failure`.
    pub fn update_proxies(
        &mut self,
        bodies: &mut Bodies,
        active: &[BodyId],
        duration: f64,
        scratch: &mut PairScratch,
        mut on_failure: impl FnMut(BodyId),
    ) {
        let progress = &mut scratch.progress;
        resize(progress, active.len());
        bodies.par_map(active, Body::LINES, progress, &|_, body| {
            let has_proxies = body.def.filter.physics || body.def.filter.query;
            let bound = if has_proxies { advance_motion_bound(body, duration) } else { body.motion_bound.so_far };
            let needs_new_proxies = has_proxies && may_leave_proxies(body, bound, duration);
            Progress { bound, needs_new_proxies, has_failed: std::mem::take(&mut body.has_failed) }
        });
        for (&id, &Progress { bound, needs_new_proxies, has_failed }) in active.iter().zip(&*progress) {
            self.distant_pairs.set_predicted_bound(id, bound);
            if has_failed {
                on_failure(id);
            }
            if needs_new_proxies {
                self.broad_phase.update_proxies(id, &mut bodies[id], duration);
            }
        }
        self.broad_phase.tidy();
    }

    /// The broad phase: takes in the pairs whose proxies have come to overlap, and makes a contact for each pair that
    /// has come near. Only the search that `is_first` in its step drops contacts, so that later ones change no index.
    pub fn find_pairs(&mut self, bodies: &mut Bodies, is_first: bool, duration: f64, scratch: &mut PairScratch) {
        self.drop_stale_pairs(bodies);
        if !self.newcomers.is_empty() {
            // A few places are kept, for the bodies that controls move in every step.
            self.newcomers.clear();
            self.newcomers.shrink_to(64);
        }
        if is_first {
            self.crush.release(bodies, &mut self.broad_phase, &self.filter, duration);
        }
        self.broad_phase.tidy();
        self.add_new_pairs(bodies, scratch);
        if is_first && !self.crush.is_empty() {
            self.ration_crushed_pairs(bodies);
        }
        self.distant_pairs.update(bodies, duration, |pair, is_near| {
            if is_near {
                self.pair_cache.insert(pair, PairState::InContact);
                self.contacts.add(pair, bodies, true);
            } else {
                self.pair_cache.remove(pair);
            }
        });
    }

    /// The narrow phase: updates the contacts from the index `first` on, and returns the sleepers that they touch.
    pub fn update_contacts(&mut self, first: usize, bodies: &Bodies, gravity: DVec3, duration: f64) -> Vec<BodyId> {
        self.contacts.update(first, bodies, (gravity, duration), |pair| {
            self.pair_cache.insert(pair, PairState::Distant);
            self.distant_pairs.add(pair);
        })
    }

    /// Makes distant pairs of the contacts that have no points, and that no impact of this step may close.
    pub fn drop_empty_contacts(&mut self, bodies: &Bodies) {
        self.contacts.drop_empty(bodies, |pair, has_margin| {
            let parts = !has_margin || self.pair_cache.get(pair) != Some(PairState::Expected(self.step));
            if parts {
                self.pair_cache.insert(pair, PairState::Distant);
                self.distant_pairs.add(pair);
            }
            parts
        });
    }

    /// Visits the pairs that a body could make if it moved in any direction: by `distance` (m) toward what is not dynamic, and by `closing` toward
    /// the rest. It leaves out crushed bodies, and the dynamic ones that fail `is_wanted`.
    #[inline]
    pub fn pairs_within(
        &self,
        (id, [distance, closing]): (BodyId, [f64; 2]),
        bodies: &Bodies,
        is_wanted: impl Fn(&Body) -> bool,
        mut visit: impl FnMut([ColliderId; 2]),
    ) {
        for own in ColliderId::all_of(id, &bodies[id]) {
            let [far, near] = [distance, closing].map(|reach| own.proxy_bounds(bodies).grown(reach));
            let mut search = |layer: Layer, region: &Aabb, is_dynamic: bool| {
                self.broad_phase.search_layers(&[layer], region, |other| {
                    let body = &bodies[other.body];
                    if body.is_dynamic() == is_dynamic && (!is_dynamic || is_wanted(body)) {
                        own.paired_with(other)
                            .filter(|pair| self.filter.accepts(pair, bodies))
                            .into_iter()
                            .for_each(&mut visit);
                    }
                })
            };
            search(Layer::Static, &far, false);
            if self.broad_phase.has_kinematic() {
                search(Layer::Moving, &far, false);
            }
            search(Layer::Moving, &near, true);
        }
    }

    /// Makes a contact for a pair that an impact or a drive may bring together, unless it has one.
    pub fn ensure_contact(&mut self, pair: [ColliderId; 2], bodies: &Bodies) {
        if self.pair_cache.insert(pair, PairState::Expected(self.step)).is_none_or(|old| old == PairState::Distant) {
            self.contacts.add(pair, bodies, false);
            self.has_stale_pairs = true;
        }
        if pair.iter().any(|collider| bodies[collider.body].impact_margin > 0.0) {
            self.contacts.reserve_patches(pair, bodies);
        }
    }

    /// Notes that a soft body within `bounds` is crushed, so that the user is told as for rigid bodies.
    pub fn report_crush(&mut self, id: BodyId, bounds: Aabb) {
        self.crush.report(id, bounds);
    }

    /// A body in a crush that has begun since the last call.
    pub fn take_new_crush(&mut self) -> Option<BodyId> {
        self.crush.take_report()
    }

    /// Lists the pairs that the broad phase finds, and looks for a crush wherever one collider gains many.
    fn add_new_pairs(&mut self, bodies: &mut Bodies, PairScratch { found, crowd, .. }: &mut PairScratch) {
        let Self { broad_phase, filter, pair_cache, distant_pairs, crush, .. } = self;
        broad_phase.find_pairs(bodies, |pair| pair_cache.get(*pair).is_none() && filter.accepts(pair, bodies), found);
        for found in found.iter_mut().flat_map(|list| list.drain(..)) {
            let pairs = match &found {
                FoundPair::Pair(pair) => std::slice::from_ref(pair),
                &FoundPair::Crowded(collider) => {
                    crush.examine(collider, bodies, broad_phase, filter);
                    crowd.clear();
                    broad_phase.pairs_of(collider, bodies, |pair| {
                        crowd.extend((pair_cache.get(pair).is_none() && filter.accepts(&pair, bodies)).then_some(pair));
                        true
                    });
                    &crowd[..]
                }
            };
            for &pair in pairs {
                let is_crushed = !crush.is_empty() && pair.iter().any(|collider| bodies[collider.body].is_crushed);
                if is_crushed || pair_cache.insert(pair, PairState::Distant).is_some() {
                    continue;
                }
                distant_pairs.add(pair);
                for collider in pair {
                    if crush.count_pair(collider) {
                        crush.examine(collider, bodies, broad_phase, filter);
                    }
                }
            }
        }
    }

    /// Replaces all the pairs of crushed bodies by their budget for this step.
    fn ration_crushed_pairs(&mut self, bodies: &Bodies) {
        let budget = self.crush.select_capped_pairs(self.contacts.all(), bodies, &self.broad_phase, &self.filter);
        self.forget(|pair| pair.iter().any(|collider| bodies[collider.body].is_crushed) && !budget.contains(&pair));
        for pair in budget {
            if self.pair_cache.get(pair).is_none() {
                self.pair_cache.insert(pair, PairState::Distant);
                self.distant_pairs.add(pair);
            }
        }
    }

    /// Removes the distant pairs that [`Self::ensure_contact`] has made into contacts.
    fn drop_stale_pairs(&mut self, bodies: &Bodies) {
        if std::mem::take(&mut self.has_stale_pairs) {
            let is_near_impact = |pair: [ColliderId; 2]| {
                pair.iter().any(|collider| {
                    bodies[collider.body].impact_margin > 0.0 || bodies[collider.body].drive_travel > 0.0
                })
            };
            self.distant_pairs
                .retain(false, |pair| !is_near_impact(pair) || self.pair_cache.get(pair) == Some(PairState::Distant));
        }
    }

    fn forget(&mut self, is_unwanted: impl Fn([ColliderId; 2]) -> bool) {
        let mut keep = |pair| {
            let is_unwanted = is_unwanted(pair);
            if is_unwanted {
                self.pair_cache.remove(pair);
            }
            !is_unwanted
        };
        self.contacts.retain(&mut keep);
        self.distant_pairs.retain(true, keep);
    }
}
