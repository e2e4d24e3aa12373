//! Graph colouring: sorts contacts into colours, within which no two share a dynamic body, so that each colour can be
//! solved in parallel.

use super::batching::Batching;
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::collision::contact::ContactSummary;
use crate::physics::collision::contacts::Contacts;
use crate::physics::handles::BodyId;

#[derive(Default)]
pub struct Coloring {
    /// Its items are the indices of the contacts.
    pub batching: Batching,
    /// By body index: a bit for each colour that one of its contacts has.
    taken: Vec<u64>,
    uncolored: Vec<usize>,
}

impl Coloring {
    /// Begins to colour the contacts with these `indices`. Each keeps its last colour if that is free, so that the order of
    /// solving is steady.
    pub fn keep_colors(&mut self, contacts: &Contacts, indices: &[usize], body_limit: usize) {
        self.taken.resize(body_limit, 0);
        self.uncolored.clear();
        for &index in indices {
            let summary = contacts.summary(index);
            if bit_of(summary.color) & !self.taken_at(summary) != 0 {
                self.place(index, summary);
            } else {
                self.uncolored.push(index);
            }
        }
        // The ground's contacts share the first colours, wherever it was declared. Solved later, they let a pile sway.
        self.uncolored
            .sort_unstable_by_key(|&index| (contacts[index].is_dynamic == [true; 2], contacts[index].sort_key()));
    }

    /// Gives the others their colours.
    pub fn color_rest(&mut self, contacts: &mut Contacts) {
        for next in 0..self.uncolored.len() {
            let index = self.uncolored[next];
            contacts.set_color(index, self.taken_at(contacts.summary(index)).trailing_ones() as u8);
            self.place(index, contacts.summary(index));
        }
    }

    /// Frees a body's colours. It must be called for all the bodies of one colouring before the next.
    pub fn forget(&mut self, body: BodyId) {
        self.taken.get_mut(body.index()).into_iter().for_each(|taken| *taken = 0);
    }

    /// The colours that a contact's dynamic bodies have. Other bodies take none.
    #[inline]
    fn taken_at(&self, contact: &ContactSummary) -> u64 {
        self.taken[contact.bodies[0].index()] | self.taken[contact.bodies[1].index()]
    }

    #[inline]
    fn place(&mut self, index: usize, contact: &ContactSummary) {
        let bit = bit_of(contact.color);
        debug_assert_eq!(self.taken_at(contact) & bit, 0, "threads would race on a body of two contacts of one colour");
        for (id, is_dynamic) in contact.bodies.into_iter().zip(contact.is_dynamic) {
            self.taken[id.index()] |= bit * u64::from(is_dynamic);
        }
        let body = contact.bodies[usize::from(!contact.is_dynamic[0])];
        // Idle contacts are kept together, since a batch of them is half the work. Neighbouring bins have about as many points.
        let points = usize::from(contact.point_count);
        let bin = if contact.is_engaged { MAX_MANIFOLD_POINTS + points - 1 } else { MAX_MANIFOLD_POINTS - points };
        self.batching.add(index, body, contact.color.into(), bin);
    }
}

#[inline]
fn bit_of(color: u8) -> u64 {
    1_u64.checked_shl(color.into()).unwrap_or(0)
}
