//! The set of all bodies.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::body::Body;
use super::body_def::BodyDef;
use super::rung::SolverMemory;
use crate::geometry::Pose;
use crate::physics::handles::BodyId;
use crate::physics::soft::body::SoftBody;
use crate::physics::util::arena::Arena;
use crate::physics::util::interner::Interner;

#[derive(Clone)]
pub struct Bodies {
    arena: Arena<Body>,
    origin: BodyId,
    /// Lets bodies that are alike share one definition.
    defs: Interner<BodyDef>,
    /// By body index.
    memories: Vec<SolverMemory>,
}

impl Default for Bodies {
    fn default() -> Self {
        let mut arena = Arena::default();
        let origin = arena.insert(Body::new(Arc::default(), Pose::IDENTITY));
        Self { arena, origin, defs: Interner::default(), memories: vec![SolverMemory::default()] }
    }
}

impl Bodies {
    /// A static body with no shape at the origin. It has the index zero.
    pub fn origin(&self) -> BodyId {
        self.origin
    }

    pub fn insert(&mut self, def: BodyDef, pose: Pose) -> BodyId {
        let id = self.arena.insert(Body::new(self.defs.share(def.into()), pose));
        self.memories.resize(self.arena.index_limit().max(self.memories.len()), SolverMemory::default());
        self.memories[id.index()] = SolverMemory::default();
        id
    }

    pub fn solver_memory(&self, id: BodyId) -> &SolverMemory {
        &self.memories[id.index()]
    }

    pub fn solver_memory_mut(&mut self, id: BodyId) -> &mut SolverMemory {
        &mut self.memories[id.index()]
    }

    pub fn remove(&mut self, id: BodyId) {
        debug_assert!(id != self.origin && self[id].proxies.is_empty());
        self.arena.remove(id);
    }

    #[inline]
    pub fn get(&self, id: BodyId) -> Option<&Body> {
        self.arena.get(id)
    }

    #[inline]
    pub fn pair(&self, ids: [BodyId; 2]) -> [&Body; 2] {
        ids.map(|id| &self[id])
    }

    pub fn iter(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        self.arena.iter()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        self.arena.values_mut()
    }

    /// The length of a table that has a place for the index of every body.
    pub fn index_limit(&self) -> usize {
        self.arena.index_limit()
    }

    /// Prefetches the first `lines` cache lines of a body.
    #[inline(always)]
    pub fn prefetch(&self, id: BodyId, lines: usize) {
        self.arena.prefetch(id, lines);
    }

    /// See [`Arena::par_for_each`].
    pub fn par_for_each(&mut self, ids: &[BodyId], lines: usize, work: &(impl Fn(usize, &mut Body) + Sync)) {
        self.arena.par_for_each(ids, lines, work);
    }

    /// See [`Arena::par_map`].
    pub fn par_map<R: Send>(
        &mut self,
        ids: &[BodyId],
        lines: usize,
        results: &mut [R],
        work: &(impl Fn(usize, &mut Body) -> R + Sync),
    ) {
        self.arena.par_map(ids, lines, results, work);
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        let owned = |body: &Body| {
            size_of_val(&body.proxies[..])
                + size_of_val(&body.belts[..])
                + 32
                + body.soft().map_or(0, SoftBody::footprint)
        };
        self.arena.footprint()
            + size_of_val(&self.memories[..])
            + self.iter().map(|(_, body)| owned(body)).sum::<usize>()
    }
}

impl Index<BodyId> for Bodies {
    type Output = Body;

    #[inline]
    fn index(&self, id: BodyId) -> &Body {
        &self.arena[id]
    }
}

impl IndexMut<BodyId> for Bodies {
    #[inline]
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.arena[id]
    }
}
