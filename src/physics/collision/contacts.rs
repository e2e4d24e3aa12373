//! The list of all contacts, and the narrow phase that updates them.

use std::ops::{Index, IndexMut};

use glam::DVec3;

use super::broad_phase::ColliderId;
use super::contact::{Contact, ContactSummary, Standing};
use super::mesh_pairs::{MeshPairs, has_mesh};
use super::meter::ContactMeter;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{PAIRS_PER_TASK, UNSORTED_CONTACTS};
use crate::physics::util::lists::{exchange, make_room, push, trim};
use crate::physics::util::prefetch::prefetch_to_write;
use crate::physics::util::threads::{for_each_chosen, for_each_uneven_part};

/// How many contacts the narrow phase takes at once. They and their bodies stay in the cache meanwhile.
const BLOCK: usize = 1024;

/// Indexing gives the working contacts, which are those with an active body. An index is valid from the end of
/// collision detection to the end of the step.
#[derive(Clone, Default)]
pub struct Contacts {
    working: Vec<Contact>,
    /// One for each working contact, once the narrow phase has run.
    summaries: Vec<ContactSummary>,
    /// The contacts in which neither body is active. They keep their forces for when the bodies wake.
    dormant: Vec<Contact>,
    /// How many contacts the pair search has added since the list was last sorted.
    unsorted: usize,
    meter: ContactMeter,
    /// The pairs with a mesh, whose patches have contacts in the lists above.
    meshes: MeshPairs,
}

impl Contacts {
    #[inline]
    pub fn working(&self) -> &[Contact] {
        &self.working
    }

    pub fn working_and_meter_mut(&mut self) -> (&mut [Contact], &mut ContactMeter) {
        (&mut self.working, &mut self.meter)
    }

    /// The working contacts and the dormant ones.
    pub fn all(&self) -> impl Iterator<Item = &Contact> {
        self.working.iter().chain(&self.dormant)
    }

    /// The contacts in which neither body is active.
    pub fn dormant(&self) -> &[Contact] {
        &self.dormant
    }

    pub fn meter(&self) -> &ContactMeter {
        &self.meter
    }

    pub fn meter_mut(&mut self) -> &mut ContactMeter {
        &mut self.meter
    }

    /// Records the `impulse` (N·s) that the working contact `index` has put on its second body.
    pub fn record_impulse(&mut self, index: usize, impulse: DVec3) {
        self.meter.record_pair(self.summaries[index].bodies, impulse);
    }

    /// By the index of the working contact.
    #[inline]
    pub fn summaries(&self) -> &[ContactSummary] {
        debug_assert_eq!(self.summaries.len(), self.working.len());
        &self.summaries
    }

    /// The summary of a contact that the narrow phase has seen, while newer contacts may still have none.
    #[inline]
    pub fn summary(&self, index: usize) -> &ContactSummary {
        &self.summaries[index]
    }

    #[inline]
    pub fn set_color(&mut self, index: usize, color: u8) {
        (self.working[index].color, self.summaries[index].color) = (color, color);
    }

    /// Sets whether the contact `index` is [`Standing::Churning`], and whether its `bodies`' new ones will be.
    #[inline]
    pub fn set_churning(&mut self, index: usize, is_churning: bool, bodies: &mut Bodies) {
        let summary = &mut self.summaries[index];
        if std::mem::replace(&mut summary.is_churning, is_churning) != is_churning {
            self.working[index].standing = if is_churning { Standing::Churning } else { Standing::Ordinary };
            summary.bodies.into_iter().for_each(|id| bodies.solver_memory_mut(id).is_churning = is_churning);
        }
    }

    /// Puts a list of indices in an order that does not depend on any contact outside it.
    pub fn sort(&self, indices: &mut [usize]) {
        let bodies = |index: usize| {
            let [a, b] = self.summaries[index].bodies;
            (a.index() as u64) << 32 | b.index() as u64
        };
        // Summaries are far smaller than contacts, and mostly decide.
        indices.sort_unstable_by_key(|&index| bodies(index));
        for pair in indices.chunk_by_mut(|&a, &b| bodies(a) == bodies(b)).filter(|pair| pair.len() > 1) {
            pair.sort_unstable_by_key(|&index| self.working[index].sort_key());
        }
    }

    /// The bodies that really touch the body `id`.
    pub fn touching(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let own = self.all().filter(move |contact| contact.bodies.contains(&id) && contact.is_closed());
        own.map(move |contact| contact.bodies[usize::from(contact.bodies[0] == id)])
    }

    /// Runs the narrow phase on the contacts that are `due`, and empties that list. It has each one's index, and the seconds for which its
    /// points are to hold.
    pub fn renew(&mut self, due: &mut Vec<(usize, f64)>, bodies: &Bodies, gravity: DVec3) {
        if self.meshes.len() > 0 {
            let contacts = due.iter().map(|&(index, horizon)| (&self.working[index], horizon));
            let on_meshes = contacts.filter(|(contact, _)| contact.slot().is_some());
            self.meshes.refresh(on_meshes.map(|(contact, horizon)| (contact.colliders(), horizon)), bodies, gravity);
        }
        let lists = (&mut self.working[..], &mut self.summaries[..]);
        for_each_chosen(lists, due, PAIRS_PER_TASK / 2, &|(contacts, summaries), place, horizon| {
            contacts[place].update((bodies, &self.meshes), gravity, horizon, &mut summaries[place]);
        });
        due.clear();
    }

    /// Adds a contact. One that is made only for an impact is not lasting, and is no reason to sort the list.
    pub(super) fn add(&mut self, pair: [ColliderId; 2], bodies: &Bodies, is_lasting: bool) {
        if has_mesh(pair, bodies) {
            return self.meshes.insert(pair, bodies);
        }
        push(&mut self.working, Contact::new(pair, None, bodies));
        self.unsorted += usize::from(is_lasting);
    }

    /// Readies a pair that has been added for an impact, if it has a mesh.
    pub(super) fn reserve_patches(&mut self, pair: [ColliderId; 2], bodies: &Bodies) {
        self.meshes.reserve(pair, |pair, slot| push(&mut self.working, Contact::new(pair, Some(slot), bodies)));
    }

    /// At least the number of pairs that it has.
    pub(super) fn pair_count(&self) -> usize {
        self.working.len() + self.dormant.len() + self.meshes.len()
    }

    /// Runs the narrow phase on the contacts from the index `first` on, and returns the sleepers that they touch.
    /// A pair with a mesh whose proxies have parted is passed to `on_parting`.
    pub(super) fn update(
        &mut self,
        first: usize,
        bodies: &Bodies,
        (gravity, duration): (DVec3, f64),
        mut on_parting: impl FnMut([ColliderId; 2]),
    ) -> Vec<BodyId> {
        let Self { working, summaries, meshes, unsorted, .. } = self;
        let add = |pair, slot| {
            push(working, Contact::new(pair, Some(slot), bodies));
            *unsorted += 1;
        };
        meshes.update(first == 0, (bodies, (gravity, duration)), add, &mut on_parting);
        summaries.truncate(working.len());
        make_room(summaries, working.len());
        summaries.extend(working[summaries.len()..].iter().map(Contact::summary));
        let lists = (&mut working[first..], &mut summaries[first..]);
        for_each_uneven_part(lists, PAIRS_PER_TASK, &|_, (contacts, summaries)| {
            for (contacts, summaries) in contacts.chunks_mut(BLOCK).zip(summaries.chunks_mut(BLOCK)) {
                // These summaries are the last step's, but most are still beside their contacts.
                let order = by_path(summaries);
                let order = &order[..contacts.len()];
                for (turn, &index) in order.iter().enumerate() {
                    if let Some(ahead) = order.get(turn + 6).map(|&ahead| usize::from(ahead)) {
                        contacts[ahead].prefetch(summaries[ahead].point_count);
                        prefetch_to_write(&summaries[ahead]);
                        meshes.prefetch_pair(summaries[ahead].mesh_place);
                    }
                    let soon = order.get(turn + 3).into_iter().flat_map(|&soon| summaries[usize::from(soon)].bodies);
                    soon.for_each(|id| bodies.prefetch(id, Body::CONTACT_LINES));
                    if meshes.len() > 0
                        && let Some(soon) = order.get(turn + 2).map(|&soon| usize::from(soon))
                        && let Some(slot) = contacts[soon].slot()
                    {
                        meshes.prefetch_patch(summaries[soon].mesh_place, slot);
                    }
                    let index = usize::from(index);
                    contacts[index].update((bodies, meshes), gravity, duration, &mut summaries[index]);
                }
            }
        });
        let touching = summaries[first..].iter().filter(|summary| summary.touches_sleeper);
        touching.flat_map(|summary| summary.bodies).filter(|&id| bodies[id].is_asleep()).collect()
    }

    /// Removes the contacts that have no points, unless an impact may close them. Each pair of convex shapes is first passed to
    /// `parts`, with whether either body has an impact margin, and stays if that returns `false`.
    pub(super) fn drop_empty(&mut self, bodies: &Bodies, mut parts: impl FnMut([ColliderId; 2], bool) -> bool) {
        let (Self { working, summaries, meshes, .. }, mut index) = (self, 0);
        while let Some(summary) = summaries.get(index) {
            let has_margin = || summary.bodies.iter().any(|&id| bodies[id].impact_margin > 0.0);
            let is_dropped = summary.point_count == 0
                && match working[index].slot() {
                    Some(_) => !has_margin(),
                    None => parts(working[index].colliders(), has_margin()),
                };
            if !is_dropped {
                index += 1;
                continue;
            }
            summaries.swap_remove(index);
            let contact = working.swap_remove(index);
            contact.slot().into_iter().for_each(|slot| meshes.release(contact.colliders(), slot));
        }
    }

    /// Moves contacts between the working and the dormant list. `is_active` is by body index.
    pub(super) fn sort_by_activity(&mut self, is_active: &[bool]) {
        self.meter.expire_standing();
        self.meshes.sort_by_activity(is_active);
        exchange(&mut self.working, &mut self.dormant, |contact| contact.bodies.iter().any(|id| is_active[id.index()]));
    }

    /// Keeps the contacts whose pairs `keep` accepts.
    pub(super) fn retain(&mut self, mut keep: impl FnMut([ColliderId; 2]) -> bool) {
        let sleeping = self.dormant.len();
        for list in [&mut self.working, &mut self.dormant] {
            list.retain(|contact| keep(contact.colliders()));
        }
        self.meshes.retain(keep);
        if self.dormant.len() < sleeping {
            self.meter.expire_standing();
        }
    }

    /// Frees spare memory.
    pub(super) fn trim(&mut self) {
        trim(&mut self.working);
        trim(&mut self.summaries);
    }

    /// Now and then, in a large scene, this sorts the contacts by their bodies. Neighbours in the list then share bodies, which stay in
    /// one core's cache.
    pub(super) fn sort_if_due(&mut self) {
        if self.unsorted > UNSORTED_CONTACTS + self.working.len() / 4 {
            self.working.sort_by_cached_key(|contact| {
                [contact.bodies[usize::from(!contact.is_dynamic[0])].index() as u32, contact.bodies[1].index() as u32]
            });
            self.unsorted = 0;
        }
    }

    /// The bytes that a clone takes.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.working[..])
            + size_of_val(&self.dormant[..])
            + size_of_val(&self.summaries[..])
            + self.meter.footprint()
            + self.meshes.footprint()
    }
}

/// The places of a block's contacts, sorted by their paths. In their own order, the processor could predict few of the narrow phase's
/// branches.
fn by_path(summaries: &[ContactSummary]) -> [u16; BLOCK] {
    let (mut starts, mut order, mut sum) = ([0_u16; 256], [0; BLOCK], 0);
    summaries.iter().for_each(|summary| starts[usize::from(summary.path)] += 1);
    starts.iter_mut().for_each(|start| sum += std::mem::replace(start, sum));
    for (summary, place) in summaries.iter().zip(0..) {
        let start = &mut starts[usize::from(summary.path)];
        (order[usize::from(*start)], *start) = (place, *start + 1);
    }
    order
}

impl Index<usize> for Contacts {
    type Output = Contact;

    #[inline]
    fn index(&self, index: usize) -> &Contact {
        &self.working[index]
    }
}

impl IndexMut<usize> for Contacts {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Contact {
        &mut self.working[index]
    }
}
