//! Sorts contacts into colours, within which no two share a dynamic body.

use std::ops::Range;

use super::lanes::LANES;
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::body::BodyId;
use crate::physics::world::World;

/// A contact for which none of these is free is solved alone, after them.
const COLORS: usize = u64::BITS as usize;

#[derive(Default)]
pub struct Coloring {
    /// The contacts, a batch after another.
    pub contacts: Vec<usize>,
    /// Each batch's part of `contacts`.
    pub batches: Vec<Range<usize>>,
    /// The batches that can be solved at the same time.
    pub colors: Vec<Range<usize>>,
    /// By body index: the colours that it has.
    taken: Vec<u64>,
    /// By colour and then by number of points, so that a batch's lanes have like work.
    bins: Vec<[Vec<usize>; MAX_MANIFOLD_POINTS]>,
    uncolored: Vec<usize>,
}

impl Coloring {
    /// A contact keeps its colour while that is free, so that the order of solving is steady.
    /// It calls `meet` with each body of each contact, and that contact's number of points.
    pub fn build(&mut self, world: &mut World, contacts: &[usize], mut meet: impl FnMut(BodyId, u8)) {
        self.taken.resize(world.bodies.index_limit(), 0);
        self.bins.resize_with(COLORS + 1, Default::default);
        let mut uncolored = std::mem::take(&mut self.uncolored);
        for &index in contacts {
            let brief = &world.collisions.briefs[index];
            brief.bodies.into_iter().for_each(|id| meet(id, brief.point_count));
            uncolored.extend((!self.place(world, index, false)).then_some(index));
        }
        uncolored.drain(..).for_each(|index| _ = self.place(world, index, true));
        self.uncolored = uncolored;

        self.contacts.clear();
        self.batches.clear();
        self.colors.clear();
        for (color, bins) in self.bins.iter_mut().enumerate() {
            let first = self.contacts.len();
            bins.iter_mut().for_each(|bin| self.contacts.append(bin));
            let (end, width) = (self.contacts.len(), if color < COLORS { LANES } else { 1 });
            let first_batch = self.batches.len();
            self.batches.extend((first..end).step_by(width).map(|start| start..end.min(start + width)));
            if color == COLORS {
                self.colors.extend((first_batch..self.batches.len()).map(|batch| batch..batch + 1));
            } else if end > first {
                self.colors.push(first_batch..self.batches.len());
            }
        }
    }

    /// To be called with all the bodies of the last build, before the next.
    pub fn forget(&mut self, body: BodyId) {
        self.taken.get_mut(body.index()).into_iter().for_each(|taken| *taken = 0);
    }

    fn place(&mut self, world: &mut World, index: usize, recolor: bool) -> bool {
        let contact = &mut world.collisions.briefs[index];
        let dynamic =
            contact.bodies.into_iter().zip(contact.is_dynamic).filter_map(|(id, is_dynamic)| is_dynamic.then_some(id));
        let taken = dynamic.clone().fold(0, |taken, id| taken | self.taken[id.index()]);
        if recolor {
            contact.color = taken.trailing_ones() as u8;
            world.collisions.contacts[index].color = contact.color;
        }
        let bit = 1_u64.checked_shl(contact.color.into()).unwrap_or(0);
        let fits = recolor || bit & !taken != 0;
        if fits {
            dynamic.for_each(|id| self.taken[id.index()] |= bit);
            self.bins[usize::from(contact.color)][usize::from(contact.point_count) - 1].push(index);
        }
        fits
    }
}
