//! Which objects are selected.

use std::ops::Deref;

use super::command::Action;
use crate::scene::{Kind, Object, Scene};

/// The names of the selected objects. The last is the *active* one, which the inspector and the gizmos show.
#[derive(Clone, Debug, Default)]
pub struct Selection(Vec<String>);

impl Selection {
    pub fn only(name: &str) -> Self {
        Self(vec![name.to_owned()])
    }

    /// Selects objects that were just added. The active one is an instance, conveyor or spawner if there is one, and otherwise the
    /// first that has shapes.
    pub fn of_new(scene: &Scene, mut names: Vec<String>) -> Self {
        names.sort_by_key(|name| match scene.object(name) {
            Some(Object::Instance(_) | Object::Conveyor(_) | Object::Spawner(_)) => 0,
            Some(Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_)) => 1,
            _ => 2,
        });
        names.into_iter().rev().collect()
    }

    pub fn active(&self) -> Option<&str> {
        self.0.last().map(String::as_str)
    }

    /// The selection after a click on `name`. With `toggles`, the click adds it or takes it out, and the rest stay.
    pub fn clicked(&self, name: &str, toggles: bool) -> Self {
        let mut names: Vec<String> = self.iter().filter(|other| toggles && *other != name).cloned().collect();
        if !toggles || names.len() == self.len() {
            names.push(name.to_owned());
        }
        Self(names)
    }

    /// Whether it holds what an action needs.
    pub fn allows(&self, action: Action, scene: &Scene) -> bool {
        match action {
            Action::Unpack => self.iter().any(|name| scene.instance(name).is_some()),
            Action::Align(_) => self.len() > 1,
            Action::Merge => self.iter().filter(|name| scene.body(name).is_some()).nth(1).is_some(),
            Action::SelectAll | Action::KeepPose | Action::Cancel | Action::Measure => true,
            _ => !self.is_empty(),
        }
    }

    /// The objects that an edit of `name` applies to: if it is selected, all selected ones of its kind.
    pub fn edited_with(&self, scene: &Scene, name: &str) -> Vec<String> {
        let kind = |name: &str| scene.object(name).map(Object::kind_index);
        let alike: Vec<String> = self.iter().filter(|other| kind(other) == kind(name)).cloned().collect();
        if alike.iter().any(|other| other == name) { alike } else { vec![name.to_owned()] }
    }

    /// Follows a rename from one version of the scene to the next, and drops the objects that are gone.
    pub fn follow_change(&mut self, before: &Scene, after: &Scene) {
        let renamed_instance = || {
            let lone = |from: &Scene, to: &Scene| {
                from.objects.of_kinds(&[Kind::Instance]).map(Object::name).find(|name| !to.has(name)).map(str::to_owned)
            };
            lone(before, after).zip(lone(after, before))
        };
        if let Some((old, new)) = before.rename_to(after).or_else(renamed_instance) {
            self.0.iter_mut().filter(|name| **name == old).for_each(|name| name.clone_from(&new));
        }
        self.0.retain(|name| after.objects.contains_key(name));
    }
}

impl Deref for Selection {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl FromIterator<String> for Selection {
    fn from_iter<Names: IntoIterator<Item = String>>(names: Names) -> Self {
        Self(names.into_iter().collect())
    }
}

#[cfg(test)]
impl<const N: usize> PartialEq<[&str; N]> for Selection {
    fn eq(&self, names: &[&str; N]) -> bool {
        self.0 == names
    }
}
