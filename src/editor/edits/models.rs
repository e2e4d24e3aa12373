//! Readies a model or a height map that the user has chosen for being placed.

use std::path::Path;

use super::prefabs::Addition;
use crate::exchange::ModelChoice;
use crate::scene::{Body, MODELS_FOLDER, Object, Scene};

impl Addition {
    /// A file that lies in the scene's `folder` is used where it is. Any other is copied there when the scene is saved.
    pub fn of_model(choice: &ModelChoice, folder: Option<&Path>) -> Self {
        let own = choice.asset.file();
        let within =
            folder.and_then(|folder| choice.asset.folder()?.strip_prefix(folder.join(".").canonicalize().ok()?).ok());
        let place = within.unwrap_or(Path::new(MODELS_FOLDER)).join(own);
        let file = place.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let mut excerpt = Scene::default();
        excerpt.assets.insert(file.clone(), choice.asset.clone());
        let label = Path::new(own).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = label.chars().take(100).collect::<String>().replace(['.', '/'], "_");
        let name = if name == crate::scene::WORLD { "model".into() } else { name };
        excerpt.add(Object::Body(Body { name, ..choice.body(file) }));
        Self { label, excerpt }
    }
}
