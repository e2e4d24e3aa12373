//! Storage addressed by typed, generational handles.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::lists::push;
use super::prefetch::prefetch;
use super::threads::{Divisible, for_each_part};
use crate::physics::tuning::BODIES_PER_TASK;

/// A handle to one object of the kind `T`. It never comes to name another after that one is removed.
pub struct Id<T> {
    index: u32,
    generation: u32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    fn new(index: usize, generation: u32) -> Self {
        Self { index: index as u32, generation, kind: PhantomData }
    }

    /// A small, dense number, by which tables beside the arena are indexed.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.generation) == (other.index, other.generation)
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.index);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}.{}", self.index, self.generation)
    }
}

/// A type that is kept in an [`Arena`].
pub trait Stored {
    /// The marker that tells its handles from those of other types.
    type Kind;
}

/// A list of slots that are reused after a removal. Each slot counts its generations, so a stale handle finds nothing.
#[derive(Clone)]
pub struct Arena<T> {
    slots: Vec<Option<T>>,
    generations: Vec<u32>,
    unused: Vec<usize>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), generations: Vec::new(), unused: Vec::new() }
    }
}

impl<T: Stored> Arena<T> {
    pub fn insert(&mut self, value: T) -> Id<T::Kind> {
        let index = self.unused.pop().unwrap_or_else(|| {
            push(&mut self.slots, None);
            self.generations.push(0);
            self.slots.len() - 1
        });
        self.slots[index] = Some(value);
        Id::new(index, self.generations[index])
    }

    pub fn remove(&mut self, id: Id<T::Kind>) -> Option<T> {
        self.get(id)?;
        self.unused.push(id.index());
        self.generations[id.index()] += 1;
        self.slots[id.index()].take()
    }

    pub fn get(&self, id: Id<T::Kind>) -> Option<&T> {
        self.slots.get(id.index()).filter(|_| self.generations[id.index()] == id.generation)?.as_ref()
    }

    pub fn get_mut(&mut self, id: Id<T::Kind>) -> Option<&mut T> {
        self.slots.get_mut(id.index()).filter(|_| self.generations[id.index()] == id.generation)?.as_mut()
    }

    /// Prefetches the first `lines` cache lines of an object.
    #[inline(always)]
    pub fn prefetch(&self, id: Id<T::Kind>, lines: usize) {
        if let Some(slot) = self.slots.get(id.index()) {
            prefetch(slot, lines);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T::Kind>, &T)> {
        let slots = self.slots.iter().zip(&self.generations).enumerate();
        slots.filter_map(|(index, (slot, &generation))| Some((Id::new(index, generation), slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T::Kind>, &mut T)> {
        let slots = self.slots.iter_mut().zip(&self.generations).enumerate();
        slots.filter_map(|(index, (slot, &generation))| Some((Id::new(index, generation), slot.as_mut()?)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten()
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.generations[..]) + size_of_val(&self.unused[..])
    }

    /// One more than the largest [`Id::index`].
    pub fn index_limit(&self) -> usize {
        self.slots.len()
    }
}

impl<T: Stored + Send> Arena<T> {
    /// Calls `work` with the position in `ids` and the object of each handle, on several threads.
    /// `ids` must be sorted by index. The first `lines` cache lines of each object are prefetched.
    pub fn par_for_each(&mut self, ids: &[Id<T::Kind>], lines: usize, work: &(impl Fn(usize, &mut T) + Sync)) {
        self.par_map(ids, lines, &mut vec![(); ids.len()], work);
    }

    /// The same, and it puts what `work` returns in `results`, which has a place for each of `ids`.
    pub fn par_map<R: Send>(
        &mut self,
        ids: &[Id<T::Kind>],
        lines: usize,
        results: &mut [R],
        work: &(impl Fn(usize, &mut T) -> R + Sync),
    ) {
        debug_assert!(ids.is_sorted_by_key(|id| id.index()));
        let selection = Selection { slots: &mut self.slots, first_slot: 0, ids };
        for_each_part(
            (selection, results),
            BODIES_PER_TASK,
            &|first, (Selection { slots, first_slot, ids }, results)| {
                for (place, id) in ids.iter().enumerate() {
                    if let Some(ahead) = ids.get(place + 6) {
                        prefetch(&slots[ahead.index() - first_slot], lines);
                    }
                    if let Some(object) = &mut slots[id.index() - first_slot] {
                        results[place] = work(first + place, object);
                    }
                }
            },
        );
    }
}

/// Sorted handles, with a run of an arena's slots that holds all their objects.
struct Selection<'a, T: Stored> {
    slots: &'a mut [Option<T>],
    /// The index of `slots[0]` in the arena.
    first_slot: usize,
    ids: &'a [Id<T::Kind>],
}

impl<T: Stored + Send> Divisible for Selection<'_, T> {
    fn count(&self) -> usize {
        self.ids.len()
    }

    fn divide(self, middle: usize) -> (Self, Self) {
        let (low, high) = self.ids.split_at(middle);
        let (below, above) = self.slots.split_at_mut(high[0].index() - self.first_slot);
        (
            Self { slots: below, first_slot: self.first_slot, ids: low },
            Self { slots: above, first_slot: high[0].index(), ids: high },
        )
    }
}

impl<T: Stored> Index<Id<T::Kind>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T::Kind>) -> &T {
        self.get(id).expect("the handle outlived its object")
    }
}

impl<T: Stored> IndexMut<Id<T::Kind>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T::Kind>) -> &mut T {
        self.get_mut(id).expect("the handle outlived its object")
    }
}
