//! Finds which colliders touch, and keeps their contacts from step to step.

mod approach;
mod arrival;
mod broad_phase;
mod contact;
mod patch;

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use rayon::prelude::*;

use super::arena::Arena;
use super::body::{Body, BodyId};
pub use approach::tumbling_rate;
pub use arrival::RESTING_SPEED;
use broad_phase::BroadPhase;
pub use broad_phase::{ColliderId, Proxy};
pub use contact::{Contact, ContactForces};
pub use patch::Patch;

/// Contacts that one thread takes at a time.
const CHUNK: usize = 128;

#[derive(Clone, Default)]
pub struct Collisions {
    pub broad_phase: BroadPhase,
    /// One for each pair of colliders whose proxies overlap, where at least one body is active.
    pub contacts: Vec<Contact>,
    /// The pairs in which neither is.
    dormant: Vec<Contact>,
    known_pairs: HashSet<[ColliderId; 2]>,
    /// How many joints forbid contact between two bodies.
    joined: HashMap<[BodyId; 2], u32>,
}

impl Collisions {
    pub fn enter(&mut self, id: BodyId, body: &mut Body) {
        if body.def.enabled {
            self.broad_phase.add(id, body);
        }
    }

    /// Returns the bodies that it was touching.
    pub fn leave(&mut self, id: BodyId, body: &mut Body) -> Vec<BodyId> {
        self.broad_phase.remove(id, body);
        let mut touched = Vec::new();
        self.forget(|contact| {
            let involved = contact.bodies.contains(&id);
            if involved && contact.is_touching() {
                touched.extend(contact.bodies);
            }
            involved
        });
        touched
    }

    /// The sleepers' contacts too.
    pub fn all(&self) -> impl Iterator<Item = &Contact> {
        self.contacts.iter().chain(&self.dormant)
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        (self.contacts.len() + self.dormant.len()) * size_of::<Contact>()
            + 2 * (self.known_pairs.capacity() + self.joined.capacity()) * size_of::<[ColliderId; 2]>()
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
            self.forget(|contact| contact.bodies == pair);
        } else {
            *count -= 1;
            if *count == 0 {
                self.joined.remove(&pair);
                self.broad_phase.search_again(pair[0], &bodies[pair[0]]);
            }
        }
    }

    /// Moves contacts between the working and the dormant list, after bodies have woken or gone to sleep.
    pub fn sort_by_activity(&mut self, bodies: &Arena<Body>) {
        let is_active = |contact: &Contact| contact.bodies.iter().any(|&id| bodies[id].is_active());
        let woken: Vec<Contact> = self.dormant.extract_if(.., |contact| is_active(contact)).collect();
        self.dormant.extend(self.contacts.extract_if(.., |contact| !is_active(contact)));
        self.contacts.extend(woken);
    }

    /// Makes a contact for each pair whose proxies have come to overlap.
    pub fn find_pairs(&mut self, bodies: &Arena<Body>) {
        let (known_pairs, joined) = (&self.known_pairs, &self.joined);
        let is_new = |pair: &[ColliderId; 2]| may_touch(pair, bodies, joined) && !known_pairs.contains(pair);
        for pair in self.broad_phase.take_pairs(bodies, is_new) {
            self.introduce(pair, bodies);
        }
    }

    /// The pairs that a body could make if it moved `distance` in any direction.
    pub fn pairs_within(&self, id: BodyId, distance: f64, bodies: &Arena<Body>) -> Vec<[ColliderId; 2]> {
        let mut pairs = Vec::new();
        for (index, proxy) in bodies[id].proxies.iter().enumerate() {
            let (own, region) = (ColliderId { body: id, index: index as u32 }, proxy.bounds.grown(distance));
            self.broad_phase.search(&|bounds| bounds.overlaps(&region), &mut |other| {
                pairs.extend(own.paired_with(other).filter(|pair| may_touch(pair, bodies, &self.joined)));
            });
        }
        pairs
    }

    /// Makes a contact for the pair, unless it has one.
    pub fn introduce(&mut self, pair: [ColliderId; 2], bodies: &Arena<Body>) {
        if self.known_pairs.insert(pair) {
            self.contacts.push(Contact::new(pair, bodies));
        }
    }

    /// Keeps the active bodies' proxies around all that they may reach within `duration`.
    pub fn follow(&mut self, bodies: &mut Arena<Body>, active: &[BodyId], duration: f64) {
        for &id in active {
            self.broad_phase.follow(id, &mut bodies[id], duration);
        }
    }

    /// Updates the contacts from index `first` on, and returns the sleepers that they touch.
    pub fn update_contacts(
        &mut self,
        bodies: &Arena<Body>,
        first: usize,
        gravity: DVec3,
        duration: f64,
    ) -> Vec<BodyId> {
        let update = |contacts: &mut [Contact]| {
            contacts.iter_mut().for_each(|contact| contact.update(bodies, gravity, duration))
        };
        match &mut self.contacts[first..] {
            few if few.len() <= CHUNK => update(few),
            many => many.par_chunks_mut(CHUNK).for_each(update),
        }
        let mut sleepers = Vec::new();
        let mut index = first;
        while let Some(contact) = self.contacts.get(index) {
            if contact.has_parted {
                self.known_pairs.remove(&self.contacts.swap_remove(index).colliders());
                continue;
            }
            if contact.is_touching() {
                sleepers.extend(contact.bodies.iter().filter(|&&id| bodies[id].is_asleep()));
            }
            index += 1;
        }
        sleepers
    }

    fn forget(&mut self, mut unwanted: impl FnMut(&Contact) -> bool) {
        for list in [&mut self.contacts, &mut self.dormant] {
            for contact in list.extract_if(.., |contact| unwanted(contact)) {
                self.known_pairs.remove(&contact.colliders());
            }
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
