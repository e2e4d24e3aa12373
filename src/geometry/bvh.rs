//! A dynamic bounding volume hierarchy (BVH): a binary tree of boxes, updated as leaves are inserted and removed.

use std::cell::Cell;

use super::math::aabb::{Aabb, RoughAabb};

/// The node index that stands for no node.
const NONE: u32 = u32::MAX;
/// Siblings whose heights differ by more than this are rebalanced, whatever that costs in surface area.
const MAX_HEIGHT_DIFFERENCE: u32 = 8;
/// A new leaf is paired only with a subtree lower than this, so that boxes in one place do not form a long chain.
const MAX_SIBLING_HEIGHT: u32 = 4;

/// How many branches a query lists. A wider search goes on in new calls.
const QUERY_QUEUE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafId(u32);

/// It fills one cache line.
#[derive(Clone)]
#[repr(align(64))]
struct Node {
    bounds: RoughAabb,
    parent: u32,
    /// It is zero for a leaf, which has no children.
    height: u32,
    children: [u32; 2],
}

#[derive(Clone)]
pub struct Bvh<T> {
    nodes: Vec<Node>,
    /// By node. Only those of the leaves count.
    items: Vec<T>,
    free_nodes: Vec<u32>,
    root: u32,
}

impl<T> Default for Bvh<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), items: Vec::new(), free_nodes: Vec::new(), root: NONE }
    }
}

impl<T: Copy> Bvh<T> {
    pub fn insert(&mut self, bounds: Aabb, item: T) -> LeafId {
        let bounds = RoughAabb::around(&bounds);
        let leaf = self.allocate(Node { bounds, parent: NONE, height: 0, children: [NONE; 2] }, item);
        if self.root == NONE {
            self.root = leaf;
        } else {
            let sibling = self.cheapest_sibling(&bounds);
            let parent = self.node(sibling).parent;
            let branch = self.allocate(Node { bounds, parent, height: 0, children: [sibling, leaf] }, item);
            self.replace_child(parent, sibling, branch);
            self.node_mut(sibling).parent = branch;
            self.node_mut(leaf).parent = branch;
            self.refit_from(branch, true);
        }
        LeafId(leaf)
    }

    pub fn remove(&mut self, LeafId(leaf): LeafId) {
        let branch = self.node(leaf).parent;
        self.free_nodes.push(leaf);
        let Some([first, second]) = (branch != NONE).then(|| self.children(branch)).flatten() else {
            self.root = NONE;
            return;
        };
        let parent = self.node(branch).parent;
        self.replace_child(parent, branch, if first == leaf { second } else { first });
        self.free_nodes.push(branch);
        self.refit_from(parent, false);
    }

    /// Visits the item of every leaf whose box passes `accepts`. A branch whose box fails it is skipped whole.
    pub fn query(&self, accepts: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(T)) {
        self.search(&|bounds| accepts(&bounds.widened()), visit);
    }

    /// Visits the item of every leaf whose box overlaps `region`, while `visit` returns `true`. Returns whether it came to the end.
    #[inline]
    pub fn overlapping(&self, region: &Aabb, mut visit: impl FnMut(T) -> bool) -> bool {
        let (region, goes_on) = (RoughAabb::around(region), Cell::new(true));
        self.search(&|bounds| goes_on.get() & bounds.overlaps(&region), &mut |item| {
            goes_on.set(goes_on.get() && visit(item))
        });
        goes_on.get()
    }

    #[inline]
    fn search(&self, accepts: &impl Fn(&RoughAabb) -> bool, visit: &mut impl FnMut(T)) {
        if self.root != NONE && accepts(&self.node(self.root).bounds) {
            match self.children(self.root) {
                Some(_) => self.query_under(self.root, accepts, visit),
                None => visit(self.items[self.root as usize]),
            }
        }
    }

    /// The branch at `index` has been accepted. The search is breadth first, so that one test need not wait for the last, and
    /// lists the children without a branch, since the processor cannot predict which of them pass.
    fn query_under(&self, index: u32, accepts: &impl Fn(&RoughAabb) -> bool, visit: &mut impl FnMut(T)) {
        let (mut branches, mut leaves) = ([index; QUERY_QUEUE], [NONE; QUERY_QUEUE]);
        let (mut next, mut listed, mut found) = (0, 1, 0);
        while next < listed && listed.max(found) + 2 <= QUERY_QUEUE {
            for child in self.node(branches[next % QUERY_QUEUE]).children {
                let node = self.node(child);
                let (passes, is_leaf) = (accepts(&node.bounds), node.height == 0);
                (branches[listed % QUERY_QUEUE], leaves[found % QUERY_QUEUE]) = (child, child);
                (listed, found) = (listed + usize::from(passes & !is_leaf), found + usize::from(passes & is_leaf));
            }
            next += 1;
        }
        leaves[..found].iter().for_each(|&leaf| visit(self.items[leaf as usize]));
        branches[next..listed].iter().for_each(|&branch| self.query_under(branch, accepts, visit));
    }

    /// The memory that the nodes take, in bytes.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.items[..]) + size_of_val(&self.free_nodes[..])
    }

    /// The node to pair a new leaf with, by the surface area heuristic. It descends for as long as a child promises
    /// less added area than the present node.
    fn cheapest_sibling(&self, bounds: &RoughAabb) -> u32 {
        let (mut index, area) = (self.root, bounds.half_area());
        while let Some(children) = self.children(index) {
            let own = &self.node(index).bounds;
            let cost_here = own.union(bounds).half_area();
            let [first, second] = children.map(|child| {
                let node = self.node(child);
                let joined = node.bounds.union(bounds).half_area();
                let below = joined + f32::from(node.height > 0) * (area - node.bounds.half_area());
                (cost_here - own.half_area() + below, node.height)
            });
            if cost_here < first.0.min(second.0) && self.node(index).height < MAX_SIBLING_HEIGHT {
                break;
            }
            index = children[usize::from((second.0 < first.0) | (second.0 == first.0) & (second.1 < first.1))];
        }
        index
    }

    /// Refits a node and its ancestors, up to the first that stays as it was. A branch that `has_grown` is rotated too.
    fn refit_from(&mut self, mut index: u32, has_grown: bool) {
        while index != NONE {
            let before = (self.node(index).bounds, self.node(index).height);
            if has_grown {
                self.rotate(index);
            }
            self.refit(index);
            let node = self.node(index);
            index = if (node.bounds, node.height) == before { NONE } else { node.parent };
        }
    }

    fn refit(&mut self, index: u32) {
        if let Some([first, second]) = self.children(index) {
            let (first, second) = (self.node(first), self.node(second));
            let fitted = (first.bounds.union(&second.bounds), 1 + first.height.max(second.height));
            let node = self.node_mut(index);
            (node.bounds, node.height) = fitted;
        }
    }

    /// Swaps a child with a grandchild on the other side, if that reduces the surface area or the tree is lopsided.
    fn rotate(&mut self, index: u32) {
        let Some([first, second]) = self.children(index) else { return };
        let mut best = (0.0, None);
        for (uncle, branch) in [(first, second), (second, first)] {
            let Some([left, right]) = self.children(branch) else { continue };
            let imbalance = self.node(branch).height.saturating_sub(self.node(uncle).height);
            for (raised, kept) in [(left, right), (right, left)] {
                let rebalances =
                    imbalance > MAX_HEIGHT_DIFFERENCE && self.node(raised).height >= self.node(kept).height;
                let joined = self.node(uncle).bounds.union(&self.node(kept).bounds);
                let saving =
                    if rebalances { f32::INFINITY } else { self.node(branch).bounds.half_area() - joined.half_area() };
                if saving > best.0 {
                    best = (saving, Some((uncle, branch, raised)));
                }
            }
        }
        if let Some((uncle, branch, raised)) = best.1 {
            self.replace_child(index, uncle, raised);
            self.replace_child(branch, raised, uncle);
            self.refit(branch);
        }
    }

    fn replace_child(&mut self, parent: u32, old: u32, new: u32) {
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.root = new;
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    fn allocate(&mut self, node: Node, item: T) -> u32 {
        if let Some(index) = self.free_nodes.pop() {
            (self.nodes[index as usize], self.items[index as usize]) = (node, item);
            return index;
        }
        self.nodes.push(node);
        self.items.push(item);
        self.nodes.len() as u32 - 1
    }

    fn children(&self, index: u32) -> Option<[u32; 2]> {
        Some(self.node(index).children).filter(|children| children[0] != NONE)
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    #[cfg(test)]
    pub fn height(&self) -> u32 {
        self.node(self.root).height
    }
}
