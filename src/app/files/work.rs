//! Reads and converts files on other threads, so that the window goes on meanwhile.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::app::capture::{Film, Photographer};
use crate::app::session::{Curves, Timeline};
use crate::app::view::Camera;
use crate::app::work::Work;
use crate::assets::{Asset, Format};
use crate::editor::Document;
use crate::exchange::{self, Converted, Recording, RobotOptions, Target};
use crate::render::Quality;
use crate::scene::Scene;
use crate::sim::{Replay, Sim};

/// A film's width in pixels, and its frames a second.
const FILM_WIDTH: u32 = 640;
const FILM_RATE: f64 = 20.0;

/// How the window shows the scene.
#[derive(Clone)]
pub struct Shot {
    pub camera: Camera,
    /// In pixels.
    pub size: [u32; 2],
    pub quality: Quality,
}

impl Work<Vec<Arc<Asset>>> {
    /// Readies a scene's assets, and reads those that have changed again. `None` if there is nothing to do. For as long as
    /// the result is kept, loading them again costs nothing.
    pub fn of_assets(scene: &Scene) -> Option<Self> {
        let is_due =
            |asset: &&Arc<Asset>| asset.is_outdated() || asset.model.as_ref().is_ok_and(|model| !model.is_prepared());
        let due: Vec<Arc<Asset>> = scene.assets.iter().map(|(_, asset)| asset).filter(is_due).cloned().collect();
        let load = |asset: &Arc<Asset>| prepared(if asset.is_outdated() { asset.read_again() } else { asset.clone() });
        (!due.is_empty()).then(|| Self::start(move |_| due.iter().map(load).collect()))
    }
}

pub enum Product {
    /// A scene file's, to be opened.
    Document(Box<Document>),
    /// Another program's scene.
    Imported(Box<Converted<Scene>>),
    /// It may have failed to be read.
    Model(Arc<Asset>),
    /// The contents of a file that is to be written.
    Exported(Converted<Vec<u8>>),
    /// The same where nothing is converted: a picture, a film or a table.
    Captured(Vec<u8>),
}

pub type Job = Work<Result<Product, String>>;

impl Job {
    /// `None` if it still goes on after this long.
    pub fn product(&self, patience: Duration) -> Option<Result<Product, String>> {
        Some(self.wait(patience)?.unwrap_or(Err("it has failed on a fault of Derrick's own".into())))
    }

    /// With `is_model`, a glTF is taken without its physics.
    pub fn read(path: &Path, is_model: bool) -> Self {
        let path = path.to_owned();
        Self::start(move |_| {
            let imported =
                (!is_model && path.is_file()).then(|| exchange::import_scene(&path, RobotOptions::default()));
            Ok(match imported.transpose()?.flatten() {
                Some(converted) => {
                    prepare(&converted.result);
                    Product::Imported(Box::new(converted))
                }
                None if is_model || Format::of(&path).is_some() => Product::Model(prepared(Asset::open(&path))),
                None => {
                    let document = Document::open(&path).map_err(|error| error.to_string())?;
                    prepare(document.scene());
                    Product::Document(Box::new(document))
                }
            })
        })
    }

    pub fn export(scene: Scene, path: &Path, target: Target) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self::start(move |_| exchange::export(&scene, &name, target).map(Product::Exported))
    }

    /// The plots as a CSV file.
    pub fn tabulate(timeline: &Timeline) -> Self {
        let mut curves = timeline.traces().curves().clone();
        let replay = timeline.traces().is_backfilling().then(|| timeline.history().replay());
        Self::start(move |is_wanted| {
            if let Some(replay) = replay {
                curves = Curves::of(replay, curves.by_path.into_keys().collect(), |_| is_wanted());
            }
            Ok(Product::Captured(curves.to_csv().into_bytes()))
        })
    }

    pub fn photograph(sim: Sim, Shot { camera, size, quality }: Shot) -> Self {
        Self::start(move |_| Photographer::with_camera(camera, size, quality)?.png(&sim).map(Product::Captured))
    }

    pub fn film(mut replay: Replay, Shot { camera, size, quality }: Shot) -> Self {
        Self::start(move |is_wanted| {
            let shrunk = size.map(|side| (side * FILM_WIDTH.min(size[0]) / size[0]).max(1));
            let (mut film, start) =
                (Film::new(Photographer::with_camera(camera, shrunk, quality)?, FILM_RATE)?, replay.sim().time());
            while is_wanted() {
                if replay.sim().has_reached(start + film.next_time()) {
                    film.add_frame(replay.sim())?;
                } else if !replay.step() {
                    break;
                }
            }
            film.into_file().map(Product::Captured)
        })
    }

    pub fn record(mut replay: Replay, target: Target) -> Self {
        Self::start(move |is_wanted| {
            let mut recording = Recording::default();
            recording.add_frame(replay.sim())?;
            while is_wanted() && replay.step() {
                recording.add_frame(replay.sim())?;
            }
            recording.into_file(target).map(Product::Exported)
        })
    }
}

fn prepared(asset: Arc<Asset>) -> Arc<Asset> {
    asset.model.iter().for_each(|model| model.prepare());
    asset
}

fn prepare(scene: &Scene) {
    scene.assets.iter().flat_map(|(_, asset)| &asset.model).for_each(|model| model.prepare());
}
