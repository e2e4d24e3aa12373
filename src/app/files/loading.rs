//! Reads and prepares models on other threads, so that the window goes on meanwhile.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use crate::assets::Asset;
use crate::scene::Scene;

/// Assets that are being made ready. Dropping it leaves the thread to finish unheard.
pub struct Loading(Receiver<Vec<Arc<Asset>>>);

impl Loading {
    fn start(load: impl FnOnce() -> Vec<Arc<Asset>> + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            let assets = load();
            assets.iter().flat_map(|asset| &asset.model).for_each(|model| model.prepare());
            sender.send(assets)
        });
        Self(receiver)
    }

    pub fn of_file(path: &Path) -> Self {
        let path = path.to_owned();
        Self::start(move || vec![Asset::open(&path)])
    }

    /// Readies a scene's assets, and reads those that have changed again. `None` if there is nothing to do.
    pub fn of_scene(scene: &Scene) -> Option<Self> {
        let is_due =
            |asset: &&Arc<Asset>| asset.is_outdated() || asset.model.as_ref().is_ok_and(|model| !model.is_prepared());
        let due: Vec<Arc<Asset>> = scene.assets.iter().map(|(_, asset)| asset).filter(is_due).cloned().collect();
        let load = |asset: &Arc<Asset>| if asset.is_outdated() { asset.read_again() } else { asset.clone() };
        (!due.is_empty()).then(|| Self::start(move || due.iter().map(load).collect()))
    }

    /// `None` while the work goes on. For as long as the assets are kept, loading them again costs nothing.
    pub fn outcome(&self) -> Option<Vec<Arc<Asset>>> {
        match self.0.try_recv() {
            Err(std::sync::mpsc::TryRecvError::Empty) => None,
            outcome => Some(outcome.unwrap_or_default()),
        }
    }
}
