//! Makes the files that are taken out of a scene: pictures, films, animations, tables and other programs' scenes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::dialog::Purpose;
use super::work::{Job, Product, Shot};
use crate::app::session::Session;
use crate::exchange::Target;

#[derive(Default)]
pub struct Exports {
    /// How the window showed the scene when a picture or a film was last asked for.
    shot: Option<Shot>,
    /// The pictures that are being drawn, each with its path.
    screenshots: Vec<(PathBuf, Job)>,
}

impl Exports {
    pub fn aim(&mut self, shot: Shot) {
        self.shot = Some(shot);
    }

    /// Starts to make the file, and returns the job if it is one to wait for. A screenshot holds nothing up.
    pub fn start(&mut self, purpose: Purpose, path: &Path, session: &Session) -> Option<Job> {
        let playback = session.playback();
        Some(match (purpose, Target::of(path), self.shot.clone()) {
            (Purpose::Screenshot, _, Some(shot)) => {
                self.screenshots.push((path.to_owned(), Job::photograph(session.sim().clone(), shot)));
                return None;
            }
            (Purpose::Film, _, Some(shot)) => Job::film(playback.replay(), shot),
            (Purpose::Animation, Ok(target), _) => Job::record(playback.replay(), target),
            (Purpose::Prefab | Purpose::Gltf, Ok(target), _) => {
                Job::export(session.document().scene().clone(), path, target)
            }
            _ => Job::tabulate(playback.timeline()),
        })
    }

    /// A name in `folder` that no file has, and that no screenshot is about to take.
    pub fn free_screenshot_path(&self, folder: &Path, scene_name: &str) -> Option<PathBuf> {
        let mut paths = (1..).map(|number| folder.join(format!("derrick-{scene_name}-{number}.png")));
        paths.find(|path| !path.exists() && self.screenshots.iter().all(|(taken, _)| taken != path))
    }

    /// The oldest screenshot and its path, once it has been drawn or has failed.
    pub fn finished_screenshot(&mut self) -> Option<(PathBuf, Result<Product, String>)> {
        let picture = self.screenshots.first()?.1.product(Duration::ZERO)?;
        Some((self.screenshots.remove(0).0, picture))
    }
}
