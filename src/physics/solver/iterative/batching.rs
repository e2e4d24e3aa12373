//! Deals coloured contacts or joints out to batches, and those to threads.
//!
//! Each thread has a *part*: a run of bodies, and the batches on them. So a body's velocity stays in one core's cache. Each colour is a
//! *stage*, which all the parts solve at once. The last colours are too small to share, and the first part solves them as one stage.
//! A body meets its colours in the same order however many parts there are, so their number changes no result.

use std::ops::Range;

use super::lanes::LANES;
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::handles::BodyId;
use crate::physics::tuning::LEAST_SHARED_COLOR;

/// The number of colours. An item for which none is free takes this one, and gets a batch of its own.
pub const COLORS: usize = u64::BITS as usize;

/// Stands in a lane that has no item.
const NO_ITEM: u32 = u32::MAX;

/// Items, each with the index of one of its dynamic bodies. They are binned by their work, so that a batch's lanes have the same.
type Color = [Vec<[u32; 2]>; 2 * MAX_MANIFOLD_POINTS];

fn size_of_color(color: &Color) -> usize {
    color.iter().map(Vec::len).sum()
}

#[derive(Default)]
pub struct Batching {
    colors: Vec<Color>,
    /// How many of the colours, from the first on, may have items that are not dealt yet.
    used: usize,
    /// The items of each batch, part by part and then stage by stage.
    batches: Vec<[u32; LANES]>,
    /// In the same order: the index of each stage's first batch, and lastly the number of batches.
    starts: Vec<usize>,
    stages: usize,
}

/// One part's batches.
pub struct Share<'a, T> {
    batches: &'a mut [T],
    starts: &'a [usize],
}

impl<T> Share<'_, T> {
    /// The index of a stage's first batch among those of all the parts, and the stage's batches.
    #[inline]
    pub fn stage(&mut self, stage: usize) -> (usize, &mut [T]) {
        let [first, start, end] = [0, stage, stage + 1].map(|stage| self.starts[stage]);
        (start, &mut self.batches[start - first..end - first])
    }

    /// Those of every stage.
    pub fn all(&mut self) -> &mut [T] {
        self.batches
    }
}

impl Batching {
    /// Takes in an `item` that goes to the part of the dynamic `body`. `work` is its bin.
    #[inline]
    pub fn add(&mut self, item: usize, body: BodyId, color: usize, work: usize) {
        if self.used <= color {
            self.used = color + 1;
            self.colors.resize_with(self.colors.len().max(self.used), Color::default);
        }
        self.colors[color][if color < COLORS { work } else { 0 }].push([item as u32, body.index() as u32]);
    }

    /// The number of items in the largest colour that has not been dealt.
    pub fn largest_color(&self) -> usize {
        self.colors[..self.used.min(COLORS)].iter().map(size_of_color).max().unwrap_or(0)
    }

    /// Makes batches of the items that have been added. `cuts` has the first body index of each part, and lastly a greater one than any.
    pub fn deal(&mut self, cuts: &[u32]) {
        let Self { colors, used, batches, starts, stages } = self;
        let (colors, parts) = (&mut colors[..std::mem::take(used)], cuts.len() - 1);
        let is_shared = |color: &Color| parts > 1 && size_of_color(color) >= parts * LEAST_SHARED_COLOR;
        let shared = colors.iter().take(COLORS).rposition(is_shared).map_or(0, |last| last + 1);
        *stages = shared + usize::from(shared < colors.len());
        batches.clear();
        starts.clear();
        for (part, bodies) in cuts.windows(2).enumerate() {
            for color in &colors[..shared] {
                starts.push(batches.len());
                fill(batches, color, bodies[0]..bodies[1], LANES);
            }
            starts.extend((shared < colors.len()).then_some(batches.len()));
            for (index, color) in colors.iter().enumerate().skip(shared).filter(|_| part == 0) {
                fill(batches, color, 0..u32::MAX, if index < COLORS { LANES } else { 1 });
            }
        }
        starts.push(batches.len());
        colors.iter_mut().flatten().for_each(Vec::clear);
    }

    /// As [`Self::deal`], for items that share no dynamic body with any in another part. All their colours are one stage.
    pub fn deal_apart(&mut self, cuts: &[u32]) {
        let Self { colors, used, batches, starts, stages } = self;
        let colors = &mut colors[..std::mem::take(used)];
        *stages = usize::from(!colors.is_empty());
        batches.clear();
        starts.clear();
        for bodies in cuts.windows(2).filter(|_| !colors.is_empty()) {
            starts.push(batches.len());
            for (index, color) in colors.iter().enumerate() {
                fill(batches, color, bodies[0]..bodies[1], if index < COLORS { LANES } else { 1 });
            }
        }
        starts.push(batches.len());
        colors.iter_mut().flatten().for_each(Vec::clear);
    }

    pub fn len(&self) -> usize {
        self.batches.len()
    }

    pub fn stages(&self) -> usize {
        self.stages
    }

    /// The items in a batch's lanes. There are none past the last batch.
    #[inline]
    pub fn items(&self, batch: usize) -> impl Iterator<Item = usize> + Clone {
        let lanes = self.batches.get(batch).unwrap_or(&[NO_ITEM; LANES]);
        lanes.iter().take_while(|&&item| item != NO_ITEM).map(|&item| item as usize)
    }

    #[inline]
    pub fn item(&self, batch: usize, lane: usize) -> Option<usize> {
        Some(self.batches.get(batch)?[lane]).filter(|&item| item != NO_ITEM).map(|item| item as usize)
    }

    /// The runs of batches, in the order in which they are solved.
    pub fn in_order(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.stages)
            .flat_map(|stage| self.starts.windows(2).skip(stage).step_by(self.stages).map(|run| run[0]..run[1]))
    }

    /// Takes the share of the part with this index from the front of `rest`, which has that of each later part too.
    pub fn share<'a, T>(&'a self, part: usize, rest: &mut &'a mut [T]) -> Share<'a, T> {
        let starts = &self.starts[part * self.stages..=(part + 1) * self.stages];
        Share { batches: rest.split_off_mut(..starts[self.stages] - starts[0]).unwrap_or_default(), starts }
    }
}

/// Adds batches of up to `width` of those of a colour's items whose bodies are among `bodies`.
fn fill(batches: &mut Vec<[u32; LANES]>, color: &Color, bodies: Range<u32>, width: usize) {
    let (mut batch, mut count) = ([NO_ITEM; LANES], 0);
    for &[item, body] in color.iter().flatten() {
        batch[count % LANES] = item;
        count += usize::from(bodies.contains(&body));
        if count == width {
            batches.push(std::mem::replace(&mut batch, [NO_ITEM; LANES]));
            count = 0;
        }
    }
    batch[count % LANES] = NO_ITEM;
    batches.extend((count > 0).then_some(batch));
}
