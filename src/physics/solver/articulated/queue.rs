//! Hands out the batches of one share of the trees.
//!
//! Each thread has a share of neighbouring trees, whose bodies, joints and results so stay in its core's cache. It takes batches from another share
//! only when its own has none left.

use std::cmp::Reverse;

use super::batch::most_lanes;
use super::tree::{Progress, Tree};

/// It has the trees that it has not handed out yet.
pub struct BatchQueue<'a> {
    trees: &'a mut [Tree],
    is_sorted: bool,
}

impl<'a> BatchQueue<'a> {
    pub fn new(trees: &'a mut [Tree]) -> Self {
        Self { trees, is_sorted: false }
    }

    /// The next waiting trees that can share a batch. Before the first, it calls `prepare` on every tree.
    pub fn next(&mut self, prepare: impl Fn(&mut Tree)) -> Option<&'a mut [Tree]> {
        let mut trees = std::mem::take(&mut self.trees);
        if !std::mem::replace(&mut self.is_sorted, true) {
            trees.iter_mut().for_each(prepare);
            trees = sort_waiting(trees);
        }
        let count = batches_of(trees).next()?.len();
        let (batch, rest) = trees.split_at_mut(count);
        self.trees = rest;
        Some(batch)
    }
}

/// Puts the waiting trees first, with those that can share a batch side by side, and returns them. Trees whose
/// errors have the same exponent come together, since they need about as many rounds.
pub fn sort_waiting(trees: &mut [Tree]) -> &mut [Tree] {
    trees.sort_unstable_by_key(|tree| {
        (tree.progress, tree.shape, Reverse((tree.substeps, tree.error.to_bits() >> 23)), tree.group)
    });
    let count = trees.partition_point(|tree| tree.progress == Progress::Waiting);
    &mut trees[..count]
}

/// Cuts sorted trees into batches.
pub fn batches_of(mut trees: &mut [Tree]) -> impl Iterator<Item = &mut [Tree]> {
    let lanes = most_lanes();
    std::iter::from_fn(move || {
        let first = trees.first()?;
        let alike = trees[1..].iter().take(lanes - 1).take_while(|other| first.can_share_batch(other)).count();
        trees.split_off_mut(..1 + alike)
    })
}
