//! Keeps a roomy box around every collider, and reports the boxes that newly overlap.

use super::contact::CONTACT_MARGIN;
use crate::geometry::{Aabb, LeafId, Tree};
use crate::physics::arena::Arena;
use crate::physics::body::{Body, BodyId, BodyKind};
use crate::physics::threads::share_out;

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
    /// What the last search found, by its chunks.
    found: Vec<Vec<[ColliderId; 2]>>,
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
        std::mem::take(&mut body.proxies).iter().for_each(|proxy| tree.remove(proxy.leaf));
        self.moved.retain(|collider| collider.body != id);
    }

    pub fn search_again(&mut self, id: BodyId, body: &Body) {
        if body.def.filter.physics {
            self.moved.extend((0..body.proxies.len() as u32).map(|index| ColliderId { body: id, index }));
        }
    }

    pub fn follow(&mut self, id: BodyId, body: &mut Body, duration: f64) {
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

    /// Finds the `wanted` pairs that a moved proxy takes part in.
    pub fn find_pairs(&mut self, bodies: &Arena<Body>, wanted: impl Fn(&[ColliderId; 2]) -> bool + Sync) {
        const CHUNK: usize = 64;
        let (mut found, count) = (std::mem::take(&mut self.found), self.moved.len().div_ceil(CHUNK));
        found.resize_with(found.len().max(count), Vec::new);
        share_out(&mut found[..count], 1, &|first, lists| {
            for (pairs, moved) in lists.iter_mut().zip(self.moved.chunks(CHUNK).skip(first)) {
                for &collider in moved {
                    let own = bodies[collider.body].proxies[collider.index as usize].bounds;
                    self.search(&|bounds| bounds.overlaps(&own), &mut |other| {
                        pairs.extend(collider.paired_with(other).filter(&wanted))
                    });
                }
            }
        });
        self.moved.clear();
        self.found = found;
    }

    /// Takes them, each in the order of its bodies' handles, and some twice.
    pub fn found(&mut self) -> impl Iterator<Item = [ColliderId; 2]> {
        self.found.iter_mut().flat_map(|pairs| pairs.drain(..))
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

/// Whether it may leave one of its proxies within `duration`.
pub fn is_straying(body: &Body, duration: f64) -> bool {
    body.proxies.iter().enumerate().any(|(index, proxy)| !proxy.bounds.contains(&reachable(body, index, duration)))
}

/// All that a collider may come within the contact margin of during `duration`.
fn reachable(body: &Body, index: usize, duration: f64) -> Aabb {
    if let Some(soft) = &body.soft {
        return soft.swept_bounds(duration).grown(CONTACT_MARGIN);
    }
    let bounds = body.shape(index).bounds(&body.collider_pose(index, body.motion.frame));
    bounds
        .grown(CONTACT_MARGIN + super::approach::turning_travel(body, index, duration))
        .swept(body.motion.velocity * duration)
}
