//! Finds which colliders touch, and keeps their contacts from step to step.

mod approach;
mod arrival;
mod broad_phase;
mod contact;
mod crush;
mod forces;
mod known;
mod patch;
mod points;
mod watch;

use glam::DVec3;
use rustc_hash::{FxHashMap as HashMap, FxHashSet};

use super::arena::Arena;
use super::body::{Body, BodyId};
use super::cache::{make_room, push, trim};
use super::threads::{BODIES_PER_WAVE, per_wave, share_out, share_out_pairs};
use crate::geometry::Aabb;

pub use approach::tumbling_rate;
pub use arrival::RESTING_SPEED;
use broad_phase::{BroadPhase, Found};
pub use broad_phase::{ColliderId, Layer, Proxy};
pub use contact::{Brief, Contact};
use crush::Crush;
pub use crush::is_centered_in;
pub use forces::{ContactForces, KeptForces};
pub use known::MAX_COLLIDERS;
use known::{Kept, KnownPairs};
pub use patch::Patch;
pub use points::ContactPoint;
pub use watch::Odometer;
use watch::Watch;

/// The fewest contacts that are worth handing to another thread.
const CHUNK: usize = 128;

#[derive(Clone, Default)]
pub struct Collisions {
    pub broad_phase: BroadPhase,
    /// Each pair of colliders whose proxies overlap has a contact if they are near, and otherwise a watch.
    pub contacts: Vec<Contact>,
    /// One for each contact, within a step.
    pub briefs: Vec<Brief>,
    /// Contacts made since they were last put in order.
    unsorted: usize,
    watches: Vec<Watch>,
    /// The same, for the pairs in which neither body is active.
    dormant: Vec<Contact>,
    dormant_watches: Vec<Watch>,
    known: KnownPairs,
    crush: Crush,
    /// Scratch memory for the results of the broad phase.
    found: Vec<Vec<Found>>,
    has_stale_watches: bool,
    /// The bodies that have entered since pairs were last looked for, and so have none.
    newcomers: FxHashSet<BodyId>,
    /// By body index.
    odometers: Vec<Odometer>,

    /// How many joints forbid contact between two bodies.
    joined: HashMap<[BodyId; 2], u32>,
}

impl Collisions {
    pub fn enter(&mut self, id: BodyId, body: &mut Body) {
        self.newcomers.insert(id);
        self.crush.add_body(id);
        let count = self.odometers.len().max(id.index() + 1);
        self.odometers.resize(count, Odometer::default());
        self.odometers[id.index()] = Odometer::default();
        if body.def.enabled {
            self.broad_phase.add(id, body);
        }
    }

    /// Returns the bodies that it was touching, or `None` if no step has seen it.
    pub fn leave(&mut self, id: BodyId, body: &mut Body) -> Option<Vec<BodyId>> {
        self.broad_phase.remove(id, body);
        self.crush.remove_body(id);
        if self.newcomers.remove(&id) {
            return None;
        }
        let touching = self.all().filter(|contact| contact.bodies.contains(&id) && contact.is_touching());
        let touched = touching.flat_map(|contact| contact.bodies).collect();
        self.forget(|pair| pair.iter().any(|collider| collider.body == id));
        Some(touched)
    }

    /// The sleepers' contacts too.
    pub fn all(&self) -> impl Iterator<Item = &Contact> {
        self.contacts.iter().chain(&self.dormant)
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        (self.contacts.len() + self.dormant.len()) * size_of::<Contact>()
            + (self.watches.len() + self.dormant_watches.len()) * size_of::<Watch>()
            + self.odometers.len() * size_of::<Odometer>()
            + size_of_val(&self.briefs[..])
            + self.known.footprint()
            + self.crush.footprint()
            + 2 * self.joined.capacity() * size_of::<[ColliderId; 2]>()
            + self.broad_phase.footprint()
    }

    /// The bodies that really touch this one.
    pub fn touching(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let own = self.all().filter(move |contact| contact.bodies.contains(&id) && contact.is_closed());
        own.map(move |contact| contact.bodies[usize::from(contact.bodies[0] == id)])
    }

    pub fn set_joined(&mut self, pair: [BodyId; 2], joined: bool, bodies: &Arena<Body>) {
        let pair = ordered(pair);
        let count = self.joined.entry(pair).or_default();
        if joined {
            *count += 1;
            self.forget(|colliders| colliders.map(|collider| collider.body) == pair);
        } else {
            *count -= 1;
            if *count == 0 {
                self.joined.remove(&pair);
                self.broad_phase.search_again(pair[0], &bodies[pair[0]]);
            }
        }
    }

    /// Moves contacts between the working and the dormant list, after bodies have woken or gone to sleep.
    pub fn sort_by_activity(&mut self, active: &[BodyId]) {
        fn sort<T>(working: &mut Vec<T>, dormant: &mut Vec<T>, is_active: impl Fn(&T) -> bool) {
            let count = dormant.len();
            dormant.extend(working.extract_if(.., |item| !is_active(item)));
            working.extend(dormant.extract_if(..count, |item| is_active(item)));
        }
        let mut is_active = vec![false; self.odometers.len()];
        active.iter().for_each(|id| is_active[id.index()] = true);
        sort(&mut self.contacts, &mut self.dormant, |contact| contact.bodies.iter().any(|id| is_active[id.index()]));
        sort(&mut self.watches, &mut self.dormant_watches, |watch| {
            watch.pair.iter().any(|collider| is_active[collider.body.index()])
        });
    }

    /// Watches each pair whose proxies have come to overlap, and makes a contact for each that has come near.
    /// Contacts are dropped only in the search that `is_first` in its step, so that later ones keep their indices.
    pub fn find_pairs(&mut self, bodies: &mut Arena<Body>, is_first: bool, duration: f64) {
        self.drop_stale_watches(bodies);
        if !self.newcomers.is_empty() {
            self.newcomers = FxHashSet::default();
        }
        if is_first {
            let Self { crush, broad_phase, joined, .. } = self;
            crush.release(bodies, broad_phase, |pair, bodies| may_touch(pair, bodies, joined), duration);
        }
        self.watch_new_pairs(bodies);
        if is_first && !self.crush.is_empty() {
            self.ration_crushed_pairs(bodies);
        }
        let (Self { watches, known, odometers, contacts, unsorted, .. }, bodies) = (self, &*bodies);
        share_out(watches, CHUNK, &|_, watches| {
            for index in 0..watches.len() {
                let ahead = watches.get(index + 8).filter(|watch| watch.is_due(odometers));
                ahead
                    .into_iter()
                    .flat_map(|watch| watch.pair)
                    .for_each(|collider| bodies.prefetch(collider.body, Body::CONTACT_LINES));
                if watches[index].is_due(odometers) {
                    watches[index].look(bodies, odometers, duration);
                }
            }
        });
        for watch in watches.extract_if(.., |watch| watch.is_over()) {
            if watch.has_parted() {
                known.remove(watch.pair);
            } else {
                known.insert(watch.pair, Kept::InContact);
                push(contacts, Contact::new(watch.pair, bodies));
                *unsorted += 1;
            }
        }
    }

    fn watch_new_pairs(&mut self, bodies: &mut Arena<Body>) {
        let Self { broad_phase, watches, known, joined, crush, found, .. } = self;
        let may_touch = |pair: &[ColliderId; 2], bodies: &Arena<Body>| may_touch(pair, bodies, joined);
        broad_phase.find_pairs(bodies, |pair| known.get(*pair).is_none() && may_touch(pair, bodies), found);
        let mut crowd = Vec::new();
        for found in found.iter_mut().flat_map(|list| list.drain(..)) {
            let pairs = match &found {
                Found::Pair(pair) => std::slice::from_ref(pair),
                &Found::Crowded(collider) => {
                    crush.examine(collider, bodies, broad_phase, may_touch);
                    crowd.clear();
                    broad_phase.pairs_of(collider, bodies, |pair| {
                        crowd.extend((known.get(pair).is_none() && may_touch(&pair, bodies)).then_some(pair));
                        true
                    });
                    &crowd
                }
            };
            for &pair in pairs {
                let is_crushed = !crush.is_empty() && pair.iter().any(|collider| bodies[collider.body].is_crushed);
                if is_crushed || known.insert(pair, Kept::Watched).is_some() {
                    continue;
                }
                push(watches, Watch::new(pair));
                for collider in pair {
                    if crush.count_pair(collider) {
                        crush.examine(collider, bodies, broad_phase, may_touch);
                    }
                }
            }
        }
    }

    /// Replaces all the pairs of crushed bodies by their ration for this step.
    fn ration_crushed_pairs(&mut self, bodies: &Arena<Body>) {
        let may_touch = |pair: &[ColliderId; 2]| may_touch(pair, bodies, &self.joined);
        let ration = self.crush.ration_pairs(self.all(), bodies, &self.broad_phase, &may_touch);
        self.forget(|pair| pair.iter().any(|collider| bodies[collider.body].is_crushed) && !ration.contains(&pair));
        for pair in ration {
            if self.known.get(pair).is_none() {
                self.known.insert(pair, Kept::Watched);
                push(&mut self.watches, Watch::new(pair));
            }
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

    /// Visits the pairs that a body could make if it moved `distance` in any direction.
    pub fn pairs_within(
        &self,
        id: BodyId,
        distance: f64,
        bodies: &Arena<Body>,
        mut visit: impl FnMut([ColliderId; 2]),
    ) {
        for (index, proxy) in bodies[id].proxies.iter().enumerate() {
            let (own, region) = (ColliderId { body: id, index: index as u32 }, proxy.bounds.grown(distance));
            for layer in [Layer::Static, Layer::Moving] {
                self.broad_phase.search_layer(layer, &|bounds| bounds.overlaps(&region), &mut |other| {
                    own.paired_with(other)
                        .filter(|pair| may_touch(pair, bodies, &self.joined))
                        .into_iter()
                        .for_each(&mut visit);
                });
            }
        }
    }

    /// Makes a contact for the pair, unless it has one.
    pub fn introduce(&mut self, pair: [ColliderId; 2], bodies: &Arena<Body>) {
        if self.known.insert(pair, Kept::InContact) != Some(Kept::InContact) {
            push(&mut self.contacts, Contact::new(pair, bodies));
            self.has_stale_watches = true;
        }
    }

    /// Those of the pairs that have been given contacts out of turn.
    fn drop_stale_watches(&mut self, bodies: &Arena<Body>) {
        if std::mem::take(&mut self.has_stale_watches) {
            let is_alert = |watch: &Watch| watch.pair.iter().any(|collider| bodies[collider.body].alert > 0.0);
            self.watches.retain(|watch| !is_alert(watch) || self.known.get(watch.pair) == Some(Kept::Watched));
        }
    }

    /// Keeps the active bodies' proxies around all that they may reach within `duration`, and reports those that have failed.
    pub fn follow(
        &mut self,
        bodies: &mut Arena<Body>,
        active: &[BodyId],
        duration: f64,
        mut report: impl FnMut(BodyId),
    ) {
        let is_seen = |body: &Body| body.def.filter.physics || body.def.filter.query;
        for active in active.chunks(per_wave(BODIES_PER_WAVE)) {
            bodies.change_each(active, Body::LINES, &|_, body| {
                if is_seen(body) {
                    body.odometer = body.odometer.advanced(body, duration);
                    body.followed_frame = body.motion.frame;
                    body.strays = broad_phase::is_straying(body, duration);
                }
            });
            for &id in active {
                let body = &mut bodies[id];
                self.odometers[id.index()] = body.odometer;
                if std::mem::take(&mut body.has_failed) {
                    report(id);
                }
                if std::mem::take(&mut body.strays) {
                    self.broad_phase.follow(id, body, duration);
                }
            }
        }
    }

    /// Gives back spare memory. Now and then, in a large scene, it puts the contacts in the order of their bodies.
    /// Neighbours in the list then share bodies, which stay in one core's cache.
    pub fn tidy(&mut self) {
        trim(&mut self.contacts);
        trim(&mut self.briefs);
        trim(&mut self.watches);
        self.known.trim();
        if self.unsorted > 4 * CHUNK + self.contacts.len() / 4 {
            self.contacts.sort_by_cached_key(|contact| {
                [contact.bodies[usize::from(!contact.is_dynamic[0])].index() as u32, contact.bodies[1].index() as u32]
            });
            self.unsorted = 0;
        }
    }

    pub fn update_contact(&mut self, index: usize, bodies: &Arena<Body>, gravity: DVec3, duration: f64) {
        self.briefs[index] = self.contacts[index].update(bodies, gravity, duration);
    }

    /// Updates the contacts from index `first` on, and returns the sleepers that they touch.
    pub fn update_contacts(
        &mut self,
        bodies: &Arena<Body>,
        first: usize,
        gravity: DVec3,
        duration: f64,
    ) -> Vec<BodyId> {
        self.briefs.truncate(self.contacts.len());
        make_room(&mut self.briefs, self.contacts.len());
        self.briefs.extend(self.contacts[self.briefs.len()..].iter().map(Contact::brief));
        share_out_pairs((&mut self.contacts[first..], &mut self.briefs[first..]), CHUNK, &|_, contacts, briefs| {
            for index in 0..contacts.len() {
                // The briefs are the last step's, and mostly still in their places.
                if let Some((contact, brief)) = contacts.get(index + 6).zip(briefs.get(index + 6)) {
                    contact.prefetch(brief.point_count);
                }
                contacts
                    .get(index + 3)
                    .into_iter()
                    .flat_map(|contact| contact.bodies)
                    .for_each(|id| bodies.prefetch(id, Body::CONTACT_LINES));
                briefs[index] = contacts[index].update(bodies, gravity, duration);
            }
        });
        let (mut sleepers, mut index) = (Vec::new(), first);
        while let Some(brief) = self.briefs.get(index) {
            if brief.disturbs {
                sleepers.extend(brief.bodies.iter().filter(|&&id| bodies[id].is_asleep()));
            }
            if brief.point_count > 0 || brief.bodies.iter().any(|&id| bodies[id].alert > 0.0) {
                index += 1;
                continue;
            }
            self.briefs.swap_remove(index);
            let watch = Watch::new(self.contacts.swap_remove(index).colliders());
            self.known.insert(watch.pair, Kept::Watched);
            push(&mut self.watches, watch);
        }
        sleepers
    }

    fn forget(&mut self, is_unwanted: impl Fn([ColliderId; 2]) -> bool) {
        for list in [&mut self.contacts, &mut self.dormant] {
            list.extract_if(.., |contact| is_unwanted(contact.colliders()))
                .for_each(|contact| self.known.remove(contact.colliders()));
        }
        for list in [&mut self.watches, &mut self.dormant_watches] {
            list.extract_if(.., |watch| is_unwanted(watch.pair)).for_each(|watch| self.known.remove(watch.pair));
        }
    }
}

fn may_touch(pair: &[ColliderId; 2], bodies: &Arena<Body>, joined: &HashMap<[BodyId; 2], u32>) -> bool {
    let [a, b] = pair.map(|collider| &bodies[collider.body]);
    (a.is_dynamic() || b.is_dynamic())
        && a.soft.is_none()
        && b.soft.is_none()
        && a.def.filter.collides_with(&b.def.filter)
        && !joined.contains_key(&pair.map(|collider| collider.body))
}

fn ordered([a, b]: [BodyId; 2]) -> [BodyId; 2] {
    if a.index() <= b.index() { [a, b] } else { [b, a] }
}
