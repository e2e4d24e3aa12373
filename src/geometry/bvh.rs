//! A bounding volume hierarchy (BVH) for boxes that move: a tree in which each node tests its eight children at once.
//!
//! The tree is packed, so the place `p` of one level is the lane `p % 8` of the node `p / 8`, which has that place in the level above.
//! A box that moves keeps its place and only refits its ancestors. Once many have, [`Bvh::tidy`] sorts them all again.

use std::array::from_fn;
use std::cell::Cell;

use glam::{DVec3, Vec3A, Vec4};

use super::math::aabb::{Aabb, RoughAabb};

const WIDTH: usize = 8;
/// The boxes are sorted again once each has been updated this often on average.
const UPDATES_PER_SORT: usize = 3;
/// They are also sorted once the strays are this many times the square root of their number. A search may have to test all strays.
const STRAYS_PER_ROOT: usize = 4;
/// How many places of one level a search lists before it goes down to the next.
const QUEUE: usize = 32;

/// By a set of lanes: the numbers of those lanes, and how many they are.
static LANES_OF: [([u8; WIDTH], u8); 1 << WIDTH] = {
    let (mut table, mut entry) = ([([0; WIDTH], 0); 1 << WIDTH], 0);
    while entry < WIDTH << WIDTH {
        let (set, lane) = (entry / WIDTH, entry % WIDTH);
        if set >> lane & 1 == 1 {
            table[set].0[table[set].1 as usize] = lane as u8;
            table[set].1 += 1;
        }
        entry += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafId(u32);

/// A box as its least corner and the negative of its greatest, so that a union is the minimum of each number.
type Sides = [f32; 6];

const EMPTY: Sides = [f32::INFINITY; 6];

fn sides_of(bounds: &Aabb) -> Sides {
    let [min, max] = RoughAabb::around(bounds).corners();
    [min.x, min.y, min.z, -max.x, -max.y, -max.z]
}

/// The numbers that no side of a box exceeds if it overlaps this one. They are finite, so that an empty lane overlaps nothing.
fn limits_of([x, y, z, a, b, c]: Sides) -> Sides {
    [a, b, c, x, y, z].map(|side| (-side).min(f32::MAX))
}

/// Each of the six sides of eight boxes.
#[derive(Clone)]
#[repr(align(64))]
struct Node([[f32; WIDTH]; 6]);

impl Node {
    const EMPTY: Self = Self([[f32::INFINITY; WIDTH]; 6]);

    #[inline]
    fn get(&self, lane: usize) -> Sides {
        from_fn(|side| self.0[side][lane])
    }

    #[inline]
    fn set(&mut self, lane: usize, sides: Sides) {
        self.0.iter_mut().zip(sides).for_each(|(lanes, side)| lanes[lane] = side);
    }

    #[inline]
    fn union(&self) -> Sides {
        from_fn(|side| Vec4::from_slice(&self.0[side]).min(Vec4::from_slice(&self.0[side][4..])).min_element())
    }

    /// A bit for each lane that keeps within the `limits`.
    #[inline]
    fn within(&self, limits: &[Vec4; 6]) -> u8 {
        let half = |first: usize| {
            let passes = |side: usize| Vec4::from_slice(&self.0[side][first..]).cmple(limits[side]);
            (passes(0) & passes(1) & passes(2) & passes(3) & passes(4) & passes(5)).bitmask()
        };
        (half(0) | half(4) << 4) as u8
    }
}

/// A leaf on its way to a new place.
#[derive(Clone, Copy)]
struct Sorted {
    middle: [f32; 3],
    place: u32,
}

#[derive(Clone)]
pub struct Bvh<T> {
    /// The first has the leaves' boxes, and the last is one node.
    levels: Vec<Vec<Node>>,
    /// By place. A leaf that has been removed keeps its place, with an empty box.
    leaves: Vec<(LeafId, T)>,
    /// By leaf: its place.
    places: Vec<u32>,
    removed: Vec<LeafId>,
    /// Since the last sort: how many boxes have changed, and how many *strays* are new or have jumped clear of where they were.
    updates: usize,
    strays: usize,
    /// Scratch memory for sorting.
    order: Vec<Sorted>,
    moved: Vec<(LeafId, T, Sides)>,
}

impl<T> Default for Bvh<T> {
    fn default() -> Self {
        Self {
            levels: Vec::new(),
            leaves: Vec::new(),
            places: Vec::new(),
            removed: Vec::new(),
            updates: 0,
            strays: 0,
            order: Vec::new(),
            moved: Vec::new(),
        }
    }
}

impl<T: Copy> Bvh<T> {
    pub fn insert(&mut self, bounds: Aabb, item: T) -> LeafId {
        let leaf = self.removed.pop().unwrap_or_else(|| self.grow(item));
        let place = self.places[leaf.0 as usize] as usize;
        self.leaves[place].1 = item;
        self.strays += 1;
        self.refit(place, sides_of(&bounds));
        leaf
    }

    pub fn remove(&mut self, leaf: LeafId) {
        self.removed.push(leaf);
        self.refit(self.places[leaf.0 as usize] as usize, EMPTY);
    }

    pub fn update(&mut self, leaf: LeafId, bounds: Aabb) {
        let (place, sides) = (self.places[leaf.0 as usize] as usize, sides_of(&bounds));
        let old = self.levels[0][place / WIDTH].get(place % WIDTH);
        self.strays += usize::from(old.into_iter().zip(limits_of(sides)).any(|(side, limit)| side > limit));
        self.updates += 1;
        self.refit(place, sides);
    }

    /// Sorts the leaves, if so many have changed that searches have become slow.
    pub fn tidy(&mut self) {
        let count = self.leaves.len();
        if count > WIDTH && (self.updates > UPDATES_PER_SORT * count || self.strays > STRAYS_PER_ROOT * count.isqrt()) {
            self.sort();
        }
    }

    /// Visits the item of every leaf whose box passes `accepts`. A branch whose box fails it is skipped whole.
    pub fn query(&self, accepts: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(T)) {
        let passes = |sides: Sides| {
            let [x, y, z, a, b, c] = sides.map(f64::from);
            sides != EMPTY && accepts(&Aabb { min: DVec3::new(x, y, z), max: -DVec3::new(a, b, c) })
        };
        self.search(&|node| (0..WIDTH).fold(0, |set, lane| set | u8::from(passes(node.get(lane))) << lane), visit);
    }

    /// Visits the item of every leaf whose box overlaps `region`, while `visit` returns `true`. Returns whether it came to the end.
    #[inline]
    pub fn overlapping(&self, region: &Aabb, mut visit: impl FnMut(T) -> bool) -> bool {
        let (limits, goes_on) = (limits_of(sides_of(region)).map(Vec4::splat), Cell::new(true));
        self.search(&|node| if goes_on.get() { node.within(&limits) } else { 0 }, &mut |item| {
            goes_on.set(goes_on.get() && visit(item))
        });
        goes_on.get()
    }

    /// The bytes that a clone takes.
    pub fn footprint(&self) -> usize {
        let nodes: usize = self.levels.iter().map(|nodes| size_of_val(&nodes[..])).sum();
        nodes + size_of_val(&self.leaves[..]) + size_of_val(&self.places[..]) + size_of_val(&self.removed[..])
    }

    /// `test` gives a bit for each of a node's lanes that is wanted.
    #[inline]
    fn search(&self, test: &impl Fn(&Node) -> u8, visit: &mut impl FnMut(T)) {
        if !self.levels.is_empty() {
            self.search_under(self.levels.len() - 1, &[0], test, visit);
        }
    }

    /// Searches some `nodes` of a `level`. It lists their children without a branch, since the processor cannot predict which pass.
    fn search_under(&self, level: usize, nodes: &[u32], test: &impl Fn(&Node) -> u8, visit: &mut impl FnMut(T)) {
        let (mut found, mut nodes) = ([0; QUEUE + WIDTH], nodes.iter());
        while nodes.len() > 0 {
            let mut count = 0;
            while count <= QUEUE
                && let Some(&node) = nodes.next()
            {
                let (lanes, passed) = LANES_OF[usize::from(test(&self.levels[level][node as usize]))];
                found[count..count + WIDTH].copy_from_slice(&lanes.map(|lane| node * WIDTH as u32 + u32::from(lane)));
                count += usize::from(passed);
            }
            match level {
                0 => found[..count].iter().for_each(|&place| visit(self.leaves[place as usize].1)),
                _ => self.search_under(level - 1, &found[..count], test, visit),
            }
        }
    }

    /// Adds an empty leaf in the last place.
    fn grow(&mut self, item: T) -> LeafId {
        let leaf = LeafId(self.leaves.len() as u32);
        self.leaves.push((leaf, item));
        self.places.push(leaf.0);
        // Sorting must not have to allocate in a later step.
        self.order.reserve(self.leaves.len());
        self.moved.reserve(self.leaves.len());
        let (mut count, mut below) = (self.leaves.len(), EMPTY);
        for level in 0.. {
            if level == self.levels.len() {
                self.levels.push(vec![Node::EMPTY]);
                self.levels[level][0].set(0, below);
            }
            count = count.div_ceil(WIDTH);
            self.levels[level].resize(count, Node::EMPTY);
            if count == 1 {
                break;
            } else if level + 1 == self.levels.len() {
                below = self.levels[level][0].union();
            }
        }
        leaf
    }

    /// Gives the leaf at a `place` its box, and refits its ancestors up to the first that stays as it was.
    fn refit(&mut self, mut place: usize, mut sides: Sides) {
        for nodes in &mut self.levels {
            let node = &mut nodes[place / WIDTH];
            if node.get(place % WIDTH) == sides {
                return;
            }
            node.set(place % WIDTH, sides);
            (place, sides) = (place / WIDTH, node.union());
        }
    }

    fn sort(&mut self) {
        let Self { levels, leaves, places, order, moved, .. } = self;
        let sides_at = |place: usize| levels[0][place / WIDTH].get(place % WIDTH);
        order.extend((0..leaves.len()).filter(|&place| sides_at(place) != EMPTY).map(|place| {
            let sides = sides_at(place);
            Sorted { middle: from_fn(|axis| 0.5 * sides[axis] - 0.5 * sides[3 + axis]), place: place as u32 }
        }));
        divide(order);
        let empty = (0..leaves.len()).filter(|&place| sides_at(place) == EMPTY);
        let old_places = order.drain(..).map(|sorted| sorted.place as usize).chain(empty);
        moved.extend(old_places.map(|place| (leaves[place].0, leaves[place].1, sides_at(place))));
        for (place, (leaf, item, sides)) in moved.drain(..).enumerate() {
            (leaves[place], places[leaf.0 as usize]) = ((leaf, item), place as u32);
            levels[0][place / WIDTH].set(place % WIDTH, sides);
        }
        for level in 1..levels.len() {
            for place in 0..levels[level - 1].len() {
                let sides = levels[level - 1][place].union();
                levels[level][place / WIDTH].set(place % WIDTH, sides);
            }
        }
        (self.updates, self.strays) = (0, 0);
    }

    /// How many nodes a search for a `region` tests.
    #[cfg(test)]
    pub fn search_cost(&self, region: &Aabb) -> usize {
        let (limits, count) = (limits_of(sides_of(region)).map(Vec4::splat), Cell::new(0));
        let test = |node: &Node| {
            count.update(|count| count + 1);
            node.within(&limits)
        };
        self.search(&test, &mut |_| {});
        count.get()
    }
}

/// Halves the leaves across their longest extent again and again, always between two nodes of the highest level that they fill.
fn divide(leaves: &mut [Sorted]) {
    if leaves.len() <= WIDTH {
        return;
    }
    let unit = WIDTH.pow((leaves.len() - 1).ilog(WIDTH));
    let middles = leaves.iter().map(|leaf| Vec3A::from(leaf.middle));
    let [low, high] = middles.fold([Vec3A::MAX, Vec3A::MIN], |[low, high], own| [low.min(own), high.max(own)]);
    let (axis, count) = ((high - low).max_position(), leaves.len().div_ceil(unit) / 2 * unit);
    leaves.select_nth_unstable_by(count, |a, b| a.middle[axis].total_cmp(&b.middle[axis]));
    let (first, second) = leaves.split_at_mut(count);
    divide(first);
    divide(second);
}
