//! What drawing needs of each body, in one list, so that a frame looks up no names.

use std::sync::Arc;

use super::{Handle, Look, Sim};
use crate::physics::{BodyId, prefetch};
use crate::scene::{BodyKind, Object};

#[derive(Clone)]
pub struct Figure {
    pub id: BodyId,
    pub looks: Arc<[Look]>,
    pub is_static: bool,
    pub has_label: bool,
    /// See [`name_number`].
    pub name_number: usize,
    is_enabled_and_rigid: bool,
}

/// For picking among things by a name, so that the pick is the same in every run.
pub fn name_number(name: &str) -> usize {
    name.bytes().map(usize::from).sum()
}

impl Sim {
    /// For a rigid or a soft body.
    pub(super) fn set_figure(&mut self, id: BodyId, object: &Object, looks: Arc<[Look]>) {
        let rigid = if let Object::Body(body) = object { Some(body) } else { None };
        self.figures.resize(self.figures.len().max(id.index() + 1), None);
        self.figures[id.index()] = Some(Figure {
            id,
            looks,
            is_static: rigid.is_some_and(|body| body.kind == BodyKind::Static),
            has_label: rigid.is_some_and(|body| !body.label.is_empty()),
            name_number: name_number(object.name()),
            is_enabled_and_rigid: rigid.is_some_and(|body| body.enabled),
        });
    }

    /// For any object that has just been given `name`.
    pub(super) fn rename_figure(&mut self, name: &str) {
        if let Some(figure) = self.find_body(name).and_then(|id| self.figures[id.index()].as_mut()) {
            figure.name_number = name_number(name);
        }
    }

    /// The enabled rigid bodies.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = &Figure> {
        self.figures.iter().flatten().filter(|figure| figure.is_enabled_and_rigid)
    }

    /// The same, for a loop that reads each one's pose and shapes. Those of the next few are fetched meanwhile.
    pub(crate) fn bodies_to_draw(&self) -> impl Iterator<Item = &Figure> {
        self.bodies().inspect(|figure| {
            if let Some(Some(ahead)) = self.figures.get(figure.id.index() + 8) {
                self.world.prefetch_body(ahead.id);
                ahead.looks.first().into_iter().for_each(|look| prefetch(look, 2));
            }
        })
    }

    /// A body's or a trigger's shapes.
    pub(crate) fn looks(&self, name: &str) -> &[Look] {
        self.handles.get(name).map_or(&[], |&handle| self.looks_of(handle))
    }

    pub(super) fn looks_of(&self, handle: Handle) -> &[Look] {
        let looks = match handle {
            Handle::Body(id) => self.figures[id.index()].as_ref().map(|figure| &figure.looks),
            Handle::Trigger(id) => self.trigger_looks.get(&id),
            Handle::Joint(_) | Handle::Rope(_) => None,
        };
        looks.map_or(&[], |looks| looks)
    }
}
