//! The pairs of colliders of which one is a mesh.
//!
//! Such a pair may touch in several planes at once. It finds them all together, as patches, and each patch gets a contact of
//! its own, which the solvers treat like any other. A patch keeps its *slot* among the pair's contacts from step to step, and
//! with that its warm start.

use arrayvec::ArrayVec;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::broad_phase::ColliderId;
use super::prediction::passage::{Passage, patch_reach};
use super::prediction::rocking::flat_tilt;
use crate::geometry::{MAX_PATCHES, Patch, Patches, Pose, Vicinity};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{CLOSED_GAP, MESH_PAIRS_PER_TASK, SPARE_PATCHES};
use crate::physics::util::prefetch::{prefetch, prefetch_all};
use crate::physics::util::threads::{for_each_chosen, for_each_uneven_part};

pub fn has_mesh(pair: [ColliderId; 2], bodies: &Bodies) -> bool {
    pair.iter().any(|id| bodies[id.body].shape(id.index as usize).as_mesh().is_some())
}

/// The fields that its contacts read come first.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct MeshPair {
    colliders: [ColliderId; 2],
    /// Which of them is the mesh (0 or 1). Of two meshes, the other one meets it with its convex pieces.
    pub mesh_side: usize,
    /// As a contact has them: the normal runs from the first body to the second, in the first one's axes, and the points are
    /// in the frames of the centres of mass.
    patches: Patches,
    /// By slot: the index of its patch.
    slots: [Option<u8>; MAX_PATCHES],
    /// A bit for each slot that has a patch, for each that has a contact, and for each whose patch touched when it was found.
    with_patch: u16,
    with_contact: u16,
    touching: u16,
    /// Whether the last update found the patches anew.
    pub is_renewed: bool,
    /// Whether the collider that is not the mesh has a round surface.
    is_round: bool,
    is_active: bool,
    is_updated: bool,
    /// Seconds for which the patches cover the way that the bodies will take, if the mesh turns them beyond that.
    pub steady_time: Option<f64>,
    /// The second body's pose and travel in the first one's frame, when the patches were found. `None` if they cannot be kept.
    made_at: Option<(Pose, DVec3)>,
    vicinity: Vicinity,
}

impl MeshPair {
    const CONTACT_LINES: usize = std::mem::offset_of!(Self, vicinity).div_ceil(64);

    fn new(colliders: [ColliderId; 2], bodies: &Bodies) -> Self {
        let rank = |id: ColliderId| {
            let (body, shape) = (&bodies[id.body], bodies[id.body].shape(id.index as usize));
            (shape.as_mesh().is_some(), !body.is_dynamic(), shape.bounding_radius())
        };
        Self {
            colliders,
            mesh_side: usize::from(rank(colliders[1]) > rank(colliders[0])),
            patches: Patches::default(),
            vicinity: Vicinity::default(),
            slots: [None; MAX_PATCHES],
            with_patch: 0,
            with_contact: 0,
            touching: 0,
            made_at: None,
            is_renewed: true,
            is_round: false,
            steady_time: None,
            is_active: true,
            is_updated: false,
        }
    }

    pub fn patch(&self, slot: u8) -> Option<&Patch> {
        self.slots[usize::from(slot)].map(|index| &self.patches.list[usize::from(index)])
    }

    /// Whether the mesh is more than one plane where the other body is.
    pub fn is_uneven(&self) -> bool {
        self.patches.is_uneven
    }

    /// The second body's pose when the patches were found, if they have been kept and their points must roll.
    pub fn rolling_since(&self) -> Option<&Pose> {
        self.made_at.as_ref().filter(|_| self.is_round && !self.is_renewed).map(|(pose, _)| pose)
    }

    /// The indices of the triangles that a slot's patch stands for.
    pub fn triangles(&self, slot: u8) -> &[u32] {
        self.patch(slot).map_or(&[], |patch| &self.patches.triangles[patch.triangles.clone()])
    }

    /// Finds the patches for the coming `duration`, unless the last ones still serve, and puts them in the slots that have a bit in
    /// `usable`.
    fn update(&mut self, bodies: &Bodies, (gravity, duration): (DVec3, f64), usable: u16) {
        let passage = Passage::of(self.colliders, bodies, duration);
        let Passage { b_in_a, travel, size, .. } = passage;
        let reach = patch_reach(size);
        self.is_renewed = self.made_at.is_none_or(|made_at| passage.change_since(made_at) > reach);
        if !self.is_renewed {
            return;
        }
        let old = self.old_patches();
        self.patches.clear();
        self.steady_time = passage.find_patches(self.mesh_side, gravity, &mut self.vicinity, &mut self.patches);
        // A point on a round shape must follow the surface. It can do so on a face, or alone on an edge.
        self.is_round = passage.shapes[1 - self.mesh_side].roundness() > 0.0;
        let can_roll = |patch: &Patch| {
            let gaps = patch.points.iter().map(|&[on_a, on_b]| (b_in_a.point(on_b) - on_a).dot(patch.normal));
            if patch.points.len() < 3 {
                return patch.is_flat || gaps.skip(1).all(|gap| gap > reach);
            }
            // Those of a cap stay where they are, but only while it lies flat.
            let level = gaps.clone().fold(f64::INFINITY, f64::min) + flat_tilt(size, gravity, duration) * size;
            gaps.filter(|&gap| gap < level).count() >= 3
        };
        self.made_at = (!self.is_round || self.patches.list.iter().all(can_roll)).then_some((b_in_a, travel));
        self.fill_slots(&old, usable, (&b_in_a, travel), size);
    }

    /// Prefetches what an update is likely to read.
    fn prefetch(&self, bodies: &Bodies) {
        bodies.prefetch(self.colliders[1 - self.mesh_side].body, Body::CONTACT_LINES);
        if self.is_renewed {
            let (boxes, facets) = self.vicinity.recently_read();
            prefetch_all(boxes);
            facets.for_each(|facet| prefetch(facet, 2));
            prefetch_all(&self.patches.list);
            prefetch_all(&self.patches.triangles);
        }
    }

    /// Each patch's slot, normal and middle, and whether it touched.
    fn old_patches(&self) -> ArrayVec<(usize, DVec3, DVec3, bool), MAX_PATCHES> {
        let of = |slot: usize| {
            self.patch(slot as u8).map(|patch| (slot, patch.normal, self.middle(patch), self.touching & 1 << slot != 0))
        };
        (0..(u16::BITS - self.with_patch.leading_zeros()) as usize).filter_map(of).collect()
    }

    fn middle(&self, patch: &Patch) -> DVec3 {
        patch.points.iter().map(|point| point[1 - self.mesh_side]).sum::<DVec3>() * (patch.points.len() as f64).recip()
    }

    /// Gives the patches slots, those that touch first and then those that will close soonest. Each takes that of the old
    /// patch that is most like it.
    fn fill_slots(
        &mut self,
        old: &[(usize, DVec3, DVec3, bool)],
        usable: u16,
        (b_in_a, travel): (&Pose, DVec3),
        size: f64,
    ) {
        let mut ranked = ArrayVec::<(bool, f64, u8), { MAX_PATCHES + 1 }>::new();
        for (patch, index) in self.patches.list.iter().zip(0..=u8::MAX) {
            let [on_a, on_b] = patch.points[0];
            let gap = (b_in_a.point(on_b) - on_a).dot(patch.normal);
            let rank = (gap > CLOSED_GAP, if gap > CLOSED_GAP { gap + travel.dot(patch.normal) } else { gap }, index);
            ranked.insert(ranked.partition_point(|other| *other < rank), rank);
            ranked.truncate(usable.count_ones() as usize);
        }
        (self.slots, self.touching) = ([None; MAX_PATCHES], 0);
        let mut free = usable;
        for (is_open, _, index) in ranked {
            let (patch, middle) =
                (&self.patches.list[usize::from(index)], self.middle(&self.patches.list[usize::from(index)]));
            let unlikeness = |&&(_, normal, place, has_touched): &&(usize, DVec3, DVec3, bool)| {
                4.0 * normal.distance(patch.normal)
                    + place.distance(middle) / size
                    + 0.5 * f64::from(has_touched == is_open)
            };
            let alike = old.iter().filter(|own| free & 1 << own.0 != 0 && own.1.dot(patch.normal) > 0.8);
            let unused = old.iter().fold(free, |unused, own| unused & !(1 << own.0));
            let otherwise = (if unused == 0 { free } else { unused }).trailing_zeros() as usize;
            let slot = alike.min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b))).map_or(otherwise, |own| own.0);
            (self.slots[slot], free) = (Some(index), free & !(1 << slot));
            self.touching |= u16::from(!is_open) << slot;
        }
        self.with_patch = usable & !free;
    }

    /// Marks the slots that have a bit in `wanted` as having contacts, and visits those that had none.
    fn claim(&mut self, wanted: u16, add: &mut impl FnMut([ColliderId; 2], u8)) {
        let new = wanted & !self.with_contact;
        self.with_contact |= new;
        (0..MAX_PATCHES as u8)
            .take_while(|slot| new >> slot != 0)
            .filter(|slot| new & 1 << slot != 0)
            .for_each(|slot| add(self.colliders, slot));
    }
}

#[derive(Clone, Default)]
pub struct MeshPairs {
    list: Vec<MeshPair>,
    places: FxHashMap<[ColliderId; 2], usize>,
    /// Scratch memory: the places of the pairs that are being refreshed, each with its horizon (s).
    due: Vec<(usize, f64)>,
}

impl MeshPairs {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// The pair of a contact that has a slot. It is first looked for at the `place` that it last had, which is kept up to date.
    #[inline]
    pub fn get(&self, pair: [ColliderId; 2], place: &mut u16) -> &MeshPair {
        self.list.get(usize::from(*place)).filter(|own| own.colliders == pair).unwrap_or_else(|| {
            let found = self.places[&pair];
            *place = found.try_into().unwrap_or(u16::MAX);
            &self.list[found]
        })
    }

    /// Prefetches the pair at a `place`, and later one of its patches.
    #[inline]
    pub fn prefetch_pair(&self, place: u16) {
        self.list.get(usize::from(place)).into_iter().for_each(|pair| prefetch(pair, MeshPair::CONTACT_LINES));
    }

    #[inline]
    pub fn prefetch_patch(&self, place: u16, slot: u8) {
        if let Some(pair) = self.list.get(usize::from(place)).filter(|pair| pair.is_renewed || pair.is_round) {
            pair.patch(slot).into_iter().for_each(|patch| prefetch(patch, size_of::<Patch>() / 64 + 1));
        }
    }

    pub fn insert(&mut self, pair: [ColliderId; 2], bodies: &Bodies) {
        self.places.insert(pair, self.list.len());
        self.list.push(MeshPair::new(pair, bodies));
    }

    /// Has `add` make contacts for a few more patches than a pair has. None can be made once an impact has turned its bodies.
    pub fn reserve(&mut self, pair: [ColliderId; 2], mut add: impl FnMut([ColliderId; 2], u8)) {
        if let Some(&place) = self.places.get(&pair) {
            self.list[place].claim((1 << SPARE_PATCHES) - 1, &mut add);
        }
    }

    /// Notes that a slot's contact has been removed.
    pub fn release(&mut self, pair: [ColliderId; 2], slot: u8) {
        self.list[self.places[&pair]].with_contact &= !(1 << slot);
    }

    /// Updates the active pairs: all of them if this search `is_first` in its step, and otherwise those that are new to it.
    /// `add` must make a contact for a slot. A pair whose proxies have parted is removed, and passed to `on_parting`.
    pub fn update(
        &mut self,
        is_first: bool,
        (bodies, step): (&Bodies, (DVec3, f64)),
        mut add: impl FnMut([ColliderId; 2], u8),
        mut on_parting: impl FnMut([ColliderId; 2]),
    ) {
        for_each_uneven_part(&mut self.list[..], MESH_PAIRS_PER_TASK, &|_, pairs| {
            for place in 0..pairs.len() {
                pairs.get(place + 3).into_iter().for_each(|later| prefetch(later, size_of::<MeshPair>() / 64));
                pairs.get(place + 1).into_iter().for_each(|next| next.prefetch(bodies));
                let pair = &mut pairs[place];
                if pair.is_active && (is_first || !pair.is_updated) {
                    pair.update(bodies, step, u16::MAX);
                }
                pair.is_updated = pair.is_active;
            }
        });
        let mut place = 0;
        while let Some(pair) = self.list.get_mut(place) {
            if pair.is_active {
                pair.claim(pair.with_patch, &mut add);
                let [a, b] = pair.colliders;
                if is_first && pair.with_contact == 0 && !a.proxy_bounds(bodies).overlaps(&b.proxy_bounds(bodies)) {
                    on_parting(self.remove(place));
                    continue;
                }
            }
            place += 1;
        }
    }

    /// Updates some pairs within a step, when they can have no more contacts than they do. Each comes with the seconds that its patches are
    /// to cover.
    pub fn refresh(&mut self, pairs: impl Iterator<Item = ([ColliderId; 2], f64)>, bodies: &Bodies, gravity: DVec3) {
        self.due.extend(pairs.map(|(pair, horizon)| (self.places[&pair], horizon)));
        self.due.sort_unstable_by_key(|due| due.0);
        self.due.dedup_by_key(|due| due.0);
        for_each_chosen(&mut self.list[..], &mut self.due, MESH_PAIRS_PER_TASK / 2, &|pairs, place, horizon| {
            let pair = &mut pairs[place];
            pair.update(bodies, (gravity, horizon), pair.with_contact);
            // Patches that found no slot must get their chance in the next step.
            pair.made_at.take_if(|_| pair.patches.list.len() > pair.with_contact.count_ones() as usize);
        });
        self.due.clear();
    }

    /// `is_active` is by body index.
    pub fn sort_by_activity(&mut self, is_active: &[bool]) {
        self.list
            .iter_mut()
            .for_each(|pair| pair.is_active = pair.colliders.iter().any(|id| is_active[id.body.index()]));
    }

    pub fn retain(&mut self, mut keep: impl FnMut([ColliderId; 2]) -> bool) {
        for place in (0..self.list.len()).rev() {
            if !keep(self.list[place].colliders) {
                self.remove(place);
            }
        }
    }

    fn remove(&mut self, place: usize) -> [ColliderId; 2] {
        let gone = self.list.swap_remove(place).colliders;
        self.places.remove(&gone);
        self.places.extend(self.list.get(place).map(|moved| (moved.colliders, place)));
        gone
    }

    /// The bytes that a clone takes, at most. The meshes are shared.
    pub fn footprint(&self) -> usize {
        let own = |MeshPair { patches, vicinity, .. }: &MeshPair| {
            vicinity.footprint() + size_of_val(&patches.list[..]) + size_of_val(&patches.triangles[..])
        };
        size_of_val(&self.list[..])
            + self.list.iter().map(own).sum::<usize>()
            + 2 * self.places.capacity() * size_of::<([ColliderId; 2], usize)>()
    }
}
