//! Keeps a roomy box around every collider, and reports the boxes that newly overlap.

use rayon::prelude::*;

use super::contact::CONTACT_MARGIN;
use crate::geometry::{Aabb, LeafId, Tree};
use crate::physics::arena::Arena;
use crate::physics::body::{Body, BodyId, BodyKind};

/// Room around a moving collider, as a share of its reach, so that small moves leave the tree alone.
const ROOM: f64 = 0.1;
/// A proxy is stretched along its velocity for this many steps.
const FORESIGHT: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId {
    pub body: BodyId,
    pub index: u32,
}

impl ColliderId {
    /// In the order of their bodies' handles; `None` if they are on one body.
    pub(super) fn paired_with(self, other: Self) -> Option<[Self; 2]> {
        (self.body != other.body)
            .then(|| if self.body.index() < other.body.index() { [self, other] } else { [other, self] })
    }
}

#[derive(Clone, Copy)]
pub struct Proxy {
    leaf: LeafId,
    pub bounds: Aabb,
}

#[derive(Clone, Default)]
pub struct BroadPhase {
    /// Static colliders, then the rest: a huge floor would spoil the tree of the things on it.
    trees: [Tree<ColliderId>; 2],
    /// Colliders whose pairs have to be looked for.
    moved: Vec<ColliderId>,
}

impl BroadPhase {
    pub fn add(&mut self, id: BodyId, body: &mut Body) {
        let tree = self.tree_of(body);
        let proxy = |index: usize| {
            let bounds = reachable(body, index, 0.0);
            Proxy { leaf: tree.insert(bounds, ColliderId { body: id, index: index as u32 }), bounds }
        };
        body.proxies = (0..body.def.colliders.len()).map(proxy).collect();
        self.search_again(id, body);
    }

    pub fn remove(&mut self, id: BodyId, body: &mut Body) {
        let tree = self.tree_of(body);
        body.proxies.drain(..).for_each(|proxy| tree.remove(proxy.leaf));
        self.moved.retain(|collider| collider.body != id);
    }

    pub fn search_again(&mut self, id: BodyId, body: &Body) {
        if body.def.filter.physics {
            self.moved.extend((0..body.proxies.len() as u32).map(|index| ColliderId { body: id, index }));
        }
    }

    pub fn follow(&mut self, id: BodyId, body: &mut Body, duration: f64) {
        if !(body.def.filter.physics || body.def.filter.query) {
            return;
        }
        for index in 0..body.proxies.len() {
            let needed = reachable(body, index, duration);
            if !body.proxies[index].bounds.contains(&needed) {
                let room = ROOM * body.def.colliders[index].shape.reach().min(1.0);
                let bounds = needed.grown(room).swept(body.motion.velocity * (FORESIGHT * duration));
                let collider = ColliderId { body: id, index: index as u32 };
                let tree = self.tree_of(body);
                tree.remove(body.proxies[index].leaf);
                body.proxies[index] = Proxy { leaf: tree.insert(bounds, collider), bounds };
                if body.def.filter.physics {
                    self.moved.push(collider);
                }
            }
        }
    }

    /// The `wanted` pairs that a moved proxy takes part in, each in the order of its bodies' handles, some twice.
    pub fn take_pairs(
        &mut self,
        bodies: &Arena<Body>,
        wanted: impl Fn(&[ColliderId; 2]) -> bool + Sync,
    ) -> Vec<[ColliderId; 2]> {
        let pairs_of = |moved: &[ColliderId]| {
            let mut pairs = Vec::new();
            for &collider in moved {
                let own = bodies[collider.body].proxies[collider.index as usize].bounds;
                self.search(&|bounds| bounds.overlaps(&own), &mut |other| {
                    pairs.extend(collider.paired_with(other).filter(&wanted));
                });
            }
            pairs
        };
        let pairs = match self.moved.len() {
            ..=64 => pairs_of(&self.moved),
            _ => self.moved.par_chunks(64).flat_map_iter(pairs_of).collect(),
        };
        self.moved.clear();
        pairs
    }

    pub fn search(&self, meets: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(ColliderId)) {
        self.trees.iter().for_each(|tree| tree.search(meets, visit));
    }

    pub fn footprint(&self) -> usize {
        self.trees.iter().map(Tree::footprint).sum::<usize>() + size_of_val(&self.moved[..])
    }

    fn tree_of(&mut self, body: &Body) -> &mut Tree<ColliderId> {
        &mut self.trees[usize::from(body.def.kind != BodyKind::Static)]
    }
}

/// All that a collider may come within the contact margin of during `duration`.
fn reachable(body: &Body, index: usize, duration: f64) -> Aabb {
    if let Some(soft) = &body.soft {
        return soft.swept_bounds(duration).grown(CONTACT_MARGIN);
    }
    let bounds = body.def.colliders[index].shape.bounds(&(body.motion.frame * body.collider_offset(index)));
    bounds
        .grown(CONTACT_MARGIN + super::approach::turning_travel(body, index, duration))
        .swept(body.motion.velocity * duration)
}
