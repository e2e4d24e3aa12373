//! Storage addressed by typed, generational handles.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::cache::{prefetch, push};
use super::threads::parts_for;

/// Names one `T`. It never comes to name another after that one is removed.
pub struct Id<T> {
    index: u32,
    generation: u32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    fn new(index: usize, generation: u32) -> Self {
        Self { index: index as u32, generation, kind: PhantomData }
    }

    /// Small and dense, for tables kept beside the arena.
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

impl<T> Arena<T> {
    pub fn insert(&mut self, value: T) -> Id<T> {
        let index = self.unused.pop().unwrap_or_else(|| {
            push(&mut self.slots, None);
            self.generations.push(0);
            self.slots.len() - 1
        });
        self.slots[index] = Some(value);
        Id::new(index, self.generations[index])
    }

    pub fn remove(&mut self, id: Id<T>) -> Option<T> {
        self.get(id)?;
        self.unused.push(id.index());
        self.generations[id.index()] += 1;
        self.slots[id.index()].take()
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.slots.get(id.index()).filter(|_| self.generations[id.index()] == id.generation)?.as_ref()
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.slots.get_mut(id.index()).filter(|_| self.generations[id.index()] == id.generation)?.as_mut()
    }

    /// Its first `lines` cache lines.
    #[inline(always)]
    pub fn prefetch(&self, id: Id<T>, lines: usize) {
        if let Some(slot) = self.slots.get(id.index()) {
            prefetch(slot, lines);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        let slots = self.slots.iter().zip(&self.generations).enumerate();
        slots.filter_map(|(index, (slot, &generation))| Some((Id::new(index, generation), slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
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

impl<T: Send> Arena<T> {
    /// Calls `work` with the place in `ids` and the object of each, on several threads. The ids must be in order,
    /// and `work` is expected to use the first `lines` cache lines.
    pub fn change_each(&mut self, ids: &[Id<T>], lines: usize, work: &(impl Fn(usize, &mut T) + Sync)) {
        change_part((&mut self.slots, 0), (ids, 0), parts_for(ids.len(), 256), lines, work);
    }
}

/// The slots and the ids each come with the index of their first.
fn change_part<T: Send>(
    (slots, base): (&mut [Option<T>], usize),
    (ids, first): (&[Id<T>], usize),
    parts: usize,
    lines: usize,
    work: &(impl Fn(usize, &mut T) + Sync),
) {
    if parts > 1 {
        let (low, high) = ids.split_at(ids.len() * (parts / 2) / parts);
        let (below, above) = slots.split_at_mut(high[0].index() - base);
        rayon::join(
            || change_part((below, base), (low, first), parts / 2, lines, work),
            || change_part((above, high[0].index()), (high, first + low.len()), parts - parts / 2, lines, work),
        );
        return;
    }
    for (place, id) in ids.iter().enumerate() {
        if let Some(ahead) = ids.get(place + 6) {
            prefetch(&slots[ahead.index() - base], lines);
        }
        if let Some(object) = &mut slots[id.index() - base] {
            work(first + place, object);
        }
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect("the handle outlived its object")
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).expect("the handle outlived its object")
    }
}
