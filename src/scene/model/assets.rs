//! The models and height maps that a scene's shapes name, as they were loaded.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::assets::Asset;

/// By a shape's `file`. Those of an instance's members have its name and a colon before them. Clones of a scene share it.
#[derive(Clone, Debug, Default)]
pub struct Assets(Arc<IndexMap<String, Arc<Asset>>>);

impl Assets {
    pub fn get(&self, file: &str) -> Option<&Arc<Asset>> {
        self.0.get(file)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Arc<Asset>)> {
        self.0.iter()
    }

    pub fn insert(&mut self, file: String, asset: Arc<Asset>) {
        Arc::make_mut(&mut self.0).insert(file, asset);
    }

    /// Whether `other` has different contents under this name.
    pub fn differs_at(&self, file: &str, other: &Self) -> bool {
        self.get(file).zip(other.get(file)).is_some_and(|(own, theirs)| !own.has_same_contents(theirs))
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        !Arc::ptr_eq(&self.0, &other.0) && self.0.keys().any(|file| self.differs_at(file, other))
    }
}
