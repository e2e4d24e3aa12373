//! The broad phase. It keeps a proxy, which is a box with some room to spare, around every collider in a
//! bounding-volume tree, and finds the proxies that have come to overlap.

use arrayvec::ArrayVec;

use std::borrow::Cow;

use super::prediction::speculative::extra_travel;
use crate::geometry::{Aabb, Bvh, MAX_TRIANGLES, Pose, Shape};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::{BodyKind, MAX_COLLIDERS};
use crate::physics::dynamics::proxy::Proxy;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{CONTACT_MARGIN, CRUSH_OVERLAPS, PROXIES_PER_TASK, PROXY_MARGIN, PROXY_PREDICTION};
use crate::physics::util::threads::for_each_uneven_part;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId {
    pub body: BodyId,
    /// A cable meets each triangle of a mesh as a collider of its own. The high bits then hold one more than its index.
    pub index: u32,
}

const _: () = assert!((MAX_TRIANGLES as u64 + 1) * MAX_COLLIDERS as u64 <= u32::MAX as u64);

impl ColliderId {
    /// Its place among its body's colliders.
    pub fn place(self) -> usize {
        self.index as usize % MAX_COLLIDERS
    }

    /// The index of the triangle that it names.
    pub fn triangle(self) -> Option<u32> {
        (self.index / MAX_COLLIDERS as u32).checked_sub(1)
    }

    /// Visits the collider itself or, if it is a mesh, its triangles that may lie in `region`.
    pub fn convex_parts(self, bodies: &Bodies, region: &Aabb, mut visit: impl FnMut(Self)) {
        let body = &bodies[self.body];
        let Some(mesh) = body.shape(self.place()).as_mesh() else { return visit(self) };
        let region = region.placed(&body.collider_pose(self.place(), body.motion.frame).local_pose(&Pose::IDENTITY));
        mesh.triangles_in(&region, |triangle| {
            visit(Self { index: self.index + (triangle + 1) * MAX_COLLIDERS as u32, ..self })
        });
    }

    /// Its shape, and that one's pose if its body's centre of mass has the pose `frame`.
    #[inline]
    pub fn placed(self, body: &Body, frame: Pose) -> (Cow<'_, Shape>, Pose) {
        let (shape, pose) = (body.shape(self.place()), body.collider_pose(self.place(), frame));
        match shape.as_mesh().zip(self.triangle()).map(|(mesh, index)| mesh.triangle(index)) {
            Some((triangle, own)) => (Cow::Owned(triangle), pose * own),
            None => (Cow::Borrowed(shape), pose),
        }
    }

    /// Each collider of an enabled body.
    pub(super) fn all_of(id: BodyId, body: &Body) -> impl Iterator<Item = Self> + use<> {
        (0..body.proxies.len() as u32).map(move |index| Self { body: id, index })
    }

    pub(super) fn proxy_bounds(self, bodies: &Bodies) -> Aabb {
        bodies[self.body].proxies[self.index as usize].bounds
    }

    /// The two colliders in the order of their bodies' indices, or `None` if they are on the same body.
    pub(super) fn paired_with(self, other: Self) -> Option<[Self; 2]> {
        (self.body != other.body)
            .then(|| if self.body.index() < other.body.index() { [self, other] } else { [other, self] })
    }
}

/// Which tree a collider is in. A huge floor would spoil the tree of the things on it, and a crush would slow every
/// search that comes near it.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Static,
    Moving,
    Crushed,
}

/// One result of the search for new pairs.
#[derive(Clone, Copy)]
pub enum FoundPair {
    /// In the order of its bodies' handles.
    Pair([ColliderId; 2]),
    /// A collider with so many new pairs that it may be in a crush. They have not been listed.
    Crowded(ColliderId),
}

#[derive(Clone, Default)]
pub struct BroadPhase {
    /// One for each [`Layer`].
    trees: [Bvh<ColliderId>; 3],
    /// The colliders whose proxies have changed since the last search for pairs.
    moved: Vec<ColliderId>,
    /// How many of the proxies are of kinematic bodies.
    kinematic: usize,
    /// The memory of the last removed body's proxies, which the same body takes back when it is only being rebuilt.
    spare_proxies: Vec<Proxy>,
}

impl BroadPhase {
    pub fn add(&mut self, id: BodyId, body: &mut Body) {
        let mut proxies = std::mem::take(&mut self.spare_proxies);
        let tree = self.tree_of(body);
        let proxy = |index: usize| {
            let bounds = swept_bounds(body, index, 0.0);
            Proxy::new(tree.insert(bounds, ColliderId { body: id, index: index as u32 }), bounds)
        };
        proxies.reserve_exact(body.def.colliders.len());
        proxies.extend((0..body.def.colliders.len()).map(proxy));
        self.kinematic += if body.def.kind == BodyKind::Kinematic { proxies.len() } else { 0 };
        body.proxies = proxies.into();
        self.search_again(id, body);
    }

    pub fn remove(&mut self, id: BodyId, body: &mut Body) {
        let (tree, mut proxies) = (self.tree_of(body), std::mem::take(&mut body.proxies).into_vec());
        let kinematic = if body.def.kind == BodyKind::Kinematic { proxies.len() } else { 0 };
        proxies.drain(..).for_each(|proxy| tree.remove(proxy.leaf));
        self.kinematic -= kinematic;
        self.spare_proxies = proxies;
        self.moved.retain(|collider| collider.body != id);
    }

    /// Whether the moving layer has anything but dynamic bodies.
    pub fn has_kinematic(&self) -> bool {
        self.kinematic > 0
    }

    pub fn search_again(&mut self, id: BodyId, body: &Body) {
        if body.def.filter.physics {
            self.moved.extend(ColliderId::all_of(id, body));
        }
    }

    pub fn update_proxies(&mut self, id: BodyId, body: &mut Body, duration: f64) {
        for index in 0..body.proxies.len() {
            let needed = swept_bounds(body, index, duration);
            if !body.proxies[index].bounds.contains(&needed) {
                let room = PROXY_MARGIN * body.shape(index).bounding_radius().min(1.0);
                let bounds = needed.grown(room).swept(body.motion.velocity * (PROXY_PREDICTION * duration));
                let leaf = body.proxies[index].leaf;
                self.tree_of(body).update(leaf, bounds);
                body.proxies[index] = Proxy::new(leaf, bounds);
                if body.def.filter.physics {
                    self.moved.push(ColliderId { body: id, index: index as u32 });
                }
            }
        }
    }

    /// Readies the trees for many searches, after proxies have been added or moved.
    pub fn tidy(&mut self) {
        self.trees.iter_mut().for_each(Bvh::tidy);
    }

    /// Moves a body's proxies into the tree of the crushed, or out of it.
    pub fn set_crushed(&mut self, id: BodyId, body: &mut Body, is_crushed: bool) {
        let tree = self.tree_of(body);
        body.proxies.iter().for_each(|proxy| tree.remove(proxy.leaf));
        body.is_crushed = is_crushed;
        let tree = self.tree_of(body);
        for (collider, proxy) in ColliderId::all_of(id, body).zip(&mut body.proxies) {
            proxy.leaf = tree.insert(proxy.bounds, collider);
        }
    }

    /// Adds the `wanted` pairs of each proxy that has moved to `found`, which has a list for each parallel task.
    /// A pair of two moved proxies is found twice.
    pub fn find_pairs(
        &mut self,
        bodies: &Bodies,
        wanted: impl Fn(&[ColliderId; 2]) -> bool + Sync,
        found: &mut Vec<Vec<FoundPair>>,
    ) {
        let count = self.moved.len().div_ceil(PROXIES_PER_TASK);
        found.resize_with(found.len().max(count), Vec::new);
        for_each_uneven_part(&mut found[..count], 1, &|first, lists| {
            for (list, moved) in lists.iter_mut().zip(self.moved.chunks(PROXIES_PER_TASK).skip(first)) {
                for &collider in moved {
                    // Most pairs are known. They are looked up in a loop of their own, in which the waits for memory overlap.
                    let (start, mut met) = (list.len(), ArrayVec::<_, 32>::new());
                    let mut sift = |met: &mut ArrayVec<_, _>| {
                        list.extend(met.drain(..).filter(&wanted).map(FoundPair::Pair));
                        list.len() - start <= CRUSH_OVERLAPS
                    };
                    self.pairs_of(collider, bodies, |pair| {
                        met.push(pair);
                        !met.is_full() || sift(&mut met)
                    });
                    sift(&mut met);
                    if list.len() - start > CRUSH_OVERLAPS {
                        list.truncate(start);
                        list.push(FoundPair::Crowded(collider));
                    }
                }
            }
        });
        self.moved.clear();
    }

    /// Visits the pairs of a collider with those that its proxy overlaps, while `visit` returns `true`.
    /// Pairs with a crushed body are left out.
    pub fn pairs_of(&self, collider: ColliderId, bodies: &Bodies, mut visit: impl FnMut([ColliderId; 2]) -> bool) {
        let (body, bounds) = (&bodies[collider.body], collider.proxy_bounds(bodies));
        let mut visit = |other| collider.paired_with(other).is_none_or(&mut visit);
        // Only a dynamic body can have a contact with a static one.
        if !body.is_crushed && (!body.is_dynamic() || self.search_while(Layer::Static, &bounds, &mut visit)) {
            self.search_while(Layer::Moving, &bounds, visit);
        }
    }

    /// Visits the colliders of a layer whose proxies overlap `region`, while `visit` returns `true`.
    /// Returns whether it came to the end.
    #[inline]
    pub fn search_while(&self, layer: Layer, region: &Aabb, visit: impl FnMut(ColliderId) -> bool) -> bool {
        self.trees[layer as usize].overlapping(region, visit)
    }

    /// Visits the colliders of some `layers` whose proxies overlap `region`.
    #[inline]
    pub fn search_layers(&self, layers: &[Layer], region: &Aabb, mut visit: impl FnMut(ColliderId)) {
        for &layer in layers {
            self.search_while(layer, region, |collider| {
                visit(collider);
                true
            });
        }
    }

    /// Visits all the colliders whose proxies overlap `region`.
    pub fn overlapping(&self, region: &Aabb, visit: impl FnMut(ColliderId)) {
        self.search_layers(&[Layer::Static, Layer::Moving, Layer::Crushed], region, visit);
    }

    pub fn search(&self, meets: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(ColliderId)) {
        self.trees.iter().for_each(|tree| tree.query(meets, visit));
    }

    pub fn footprint(&self) -> usize {
        self.trees.iter().map(Bvh::footprint).sum::<usize>() + size_of_val(&self.moved[..])
    }

    fn tree_of(&mut self, body: &Body) -> &mut Bvh<ColliderId> {
        let layer = match body.def.kind {
            BodyKind::Static => Layer::Static,
            _ if body.is_crushed => Layer::Crushed,
            _ => Layer::Moving,
        };
        &mut self.trees[layer as usize]
    }
}

/// Whether a body may leave any of its proxies within `duration`, after which it will have the motion bound `predicted` (m).
pub fn may_leave_proxies(body: &mut Body, predicted: f64, duration: f64) -> bool {
    for index in 0..body.proxies.len() {
        if predicted >= body.proxies[index].safe_until || body.soft.is_some() {
            let room = body.proxies[index].bounds.room_around(&swept_bounds(body, index, duration));
            if room < 0.0 {
                return true;
            }
            body.proxies[index].safe_until = body.motion_bound.so_far + room;
        }
    }
    false
}

/// A box around all that a collider may come within the contact margin of during `duration`.
fn swept_bounds(body: &Body, index: usize, duration: f64) -> Aabb {
    if let Some(soft) = &body.soft {
        return soft.swept_bounds(duration).grown(CONTACT_MARGIN);
    }
    let bounds = body.shape(index).bounds(&body.collider_pose(index, body.motion.frame));
    bounds.grown(CONTACT_MARGIN + extra_travel(body, index, duration)).swept(body.motion.velocity * duration)
}
