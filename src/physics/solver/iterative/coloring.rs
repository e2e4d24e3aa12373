//! Graph colouring: sorts contacts into colours, within which no two share a dynamic body, so that each colour can be
//! solved in parallel.

use std::ops::Range;

use super::lanes::LANES;
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::collision::contacts::Contacts;
use crate::physics::handles::BodyId;

/// The number of colours. A contact for which none is free is solved alone, after them.
const COLORS: usize = u64::BITS as usize;

#[derive(Default)]
pub struct Coloring {
    /// The indices of the contacts, one batch after another.
    pub contacts: Vec<usize>,
    /// Each batch's part of `contacts`.
    pub batches: Vec<Range<usize>>,
    /// For each colour: its range of `batches`, which can be solved at the same time.
    pub colors: Vec<Range<usize>>,
    /// By body index: a bit for each colour that one of its contacts has.
    taken: Vec<u64>,
    /// The contacts by colour and then by number of points, so that the lanes of a batch have equal work.
    bins: Vec<[Vec<usize>; MAX_MANIFOLD_POINTS]>,
    /// How many of the colours, from the first on, may have contacts in their bins.
    used: usize,
    uncolored: Vec<usize>,
}

impl Coloring {
    /// Colours the contacts with these `indices`. Each keeps its last colour if that is free, so that the order of
    /// solving is steady. `meet` is called with each body of each contact, and that contact's number of points.
    pub fn build(
        &mut self,
        contacts: &mut Contacts,
        indices: &[usize],
        body_limit: usize,
        mut meet: impl FnMut(BodyId, u8),
    ) {
        self.taken.resize(body_limit, 0);
        self.bins.resize_with(COLORS + 1, Default::default);
        self.uncolored.clear();
        for &index in indices {
            let summary = &contacts.summaries()[index];
            summary.bodies.into_iter().for_each(|id| meet(id, summary.point_count));
            if !self.place(contacts, index, false) {
                self.uncolored.push(index);
            }
        }
        // The ground's contacts share the first colours, wherever it was declared. Solved later, they let a pile sway.
        self.uncolored
            .sort_unstable_by_key(|&index| (contacts[index].is_dynamic == [true; 2], contacts[index].sort_key()));
        for next in 0..self.uncolored.len() {
            self.place(contacts, self.uncolored[next], true);
        }

        self.contacts.clear();
        self.batches.clear();
        self.colors.clear();
        let used = std::mem::take(&mut self.used);
        for (color, bins) in self.bins.iter_mut().enumerate().take(used) {
            let first = self.contacts.len();
            bins.iter_mut().for_each(|bin| self.contacts.append(bin));
            if color == COLORS {
                contacts.sort(&mut self.contacts[first..]);
            }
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

    /// Frees a body's colours. It must be called for all the bodies of one build before the next.
    pub fn forget(&mut self, body: BodyId) {
        self.taken.get_mut(body.index()).into_iter().for_each(|taken| *taken = 0);
    }

    fn place(&mut self, contacts: &mut Contacts, index: usize, recolor: bool) -> bool {
        let mut contact = contacts.summaries()[index];
        let dynamic =
            contact.bodies.into_iter().zip(contact.is_dynamic).filter_map(|(id, is_dynamic)| is_dynamic.then_some(id));
        let taken = dynamic.clone().fold(0, |taken, id| taken | self.taken[id.index()]);
        if recolor {
            contact.color = taken.trailing_ones() as u8;
            contacts.set_color(index, contact.color);
        }
        let bit = 1_u64.checked_shl(contact.color.into()).unwrap_or(0);
        let fits = recolor || bit & !taken != 0;
        if fits {
            debug_assert_eq!(taken & bit, 0, "two contacts of one colour share a body, and threads would race on it");
            dynamic.for_each(|id| self.taken[id.index()] |= bit);
            self.used = self.used.max(usize::from(contact.color) + 1);
            self.bins[usize::from(contact.color)][usize::from(contact.point_count) - 1].push(index);
        }
        fits
    }
}
