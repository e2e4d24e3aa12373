//! Which objects are selected.

use glam::{DMat3, DVec3};

use super::{Editor, gizmo, pick};
use crate::geometry::Aabb;
use crate::scene::Object;
use crate::sim::Sim;

impl Editor {
    /// With `toggles`, it is added to the selection or taken out of it.
    pub fn select(&mut self, name: &str, toggles: bool) {
        let count = self.selection.len();
        self.selection.retain(|other| toggles && other != name);
        if !toggles || self.selection.len() == count {
            self.selection.push(name.to_owned());
        }
    }

    /// The one that is inspected is a conveyor or spawner if there is one, and else the first that has a place.
    pub(super) fn select_new(&mut self, mut names: Vec<String>) {
        names.sort_by_key(|name| match self.scene().object(name) {
            Some(Object::Conveyor(_) | Object::Spawner(_)) => 0,
            Some(Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_)) => 1,
            _ => 2,
        });
        self.selection = names.into_iter().rev().collect();
    }

    /// The selected objects of the same kind as `name`, or else just it.
    pub(super) fn fellows(&self, name: &str) -> Vec<String> {
        let rank = |name: &str| self.scene().object(name).map(Object::rank);
        let alike: Vec<String> = self.selection.iter().filter(|other| rank(other) == rank(name)).cloned().collect();
        if alike.iter().any(|other| other == name) { alike } else { vec![name.to_owned()] }
    }

    /// Around the selection as it stands.
    pub fn selection_bounds(&self, sim: &Sim) -> Option<Aabb> {
        let bounds = self.selection.iter().filter_map(|name| {
            let frame = pick::frame_of(sim, name, 1.0)?;
            let own = gizmo::own_bounds(sim, name).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ONE));
            Some(Aabb::around(frame.point(own.center()), DMat3::from_quat(frame.rotation).abs() * own.size() / 2.0))
        });
        Aabb::enclosing(bounds)
    }
}
