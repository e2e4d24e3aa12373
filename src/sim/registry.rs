//! The two-way map between the names of a scene's objects and their ids in the physics core.

use std::collections::HashMap;
use std::sync::Arc;

use crate::physics::{BodyId, CouplingId, JointId, RopeId, TriggerId};

/// What stands for a named object in the physics core. Disabled joints, ropes and couplings have none, and
/// neither has a coupling of a disabled joint.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Handle {
    Body(BodyId),
    Joint(JointId),
    Rope(RopeId),
    Coupling(CouplingId),
    Trigger(TriggerId),
}

/// Clones share both maps until an object is added, removed or renamed.
#[derive(Clone, Default)]
pub struct Registry {
    handles: Arc<HashMap<String, Handle>>,
    names: Arc<HashMap<Handle, String>>,
}

impl Registry {
    pub fn handle(&self, name: &str) -> Option<Handle> {
        self.handles.get(name).copied()
    }

    /// A rigid or a soft body.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        if let Handle::Body(id) = self.handle(name)? { Some(id) } else { None }
    }

    pub fn joint(&self, name: &str) -> Option<JointId> {
        if let Handle::Joint(id) = self.handle(name)? { Some(id) } else { None }
    }

    pub fn rope(&self, name: &str) -> Option<RopeId> {
        if let Handle::Rope(id) = self.handle(name)? { Some(id) } else { None }
    }

    pub fn coupling(&self, name: &str) -> Option<CouplingId> {
        if let Handle::Coupling(id) = self.handle(name)? { Some(id) } else { None }
    }

    pub fn trigger(&self, name: &str) -> Option<TriggerId> {
        if let Handle::Trigger(id) = self.handle(name)? { Some(id) } else { None }
    }

    /// `None` for what is not in the scene, such as the joint of a latch.
    pub fn name(&self, handle: Handle) -> Option<&str> {
        self.names.get(&handle).map(String::as_str)
    }

    /// Empty for the world's own body.
    pub fn body_name(&self, id: BodyId) -> &str {
        self.name(Handle::Body(id)).unwrap_or_default()
    }

    pub fn insert(&mut self, name: &str, handle: Handle) {
        Arc::make_mut(&mut self.handles).insert(name.to_owned(), handle);
        Arc::make_mut(&mut self.names).insert(handle, name.to_owned());
    }

    /// The first half of a removal. The handle keeps its name until [`Self::forget`], for the events that it causes.
    pub fn unlist(&mut self, name: &str) -> Option<Handle> {
        self.handle(name)?;
        Arc::make_mut(&mut self.handles).remove(name)
    }

    pub fn forget(&mut self, handle: Handle) {
        Arc::make_mut(&mut self.names).remove(&handle);
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(handle) = self.unlist(old) {
            self.insert(new, handle);
        }
    }
}
