//! Choosing a file with the desktop's own dialog, without blocking the window.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use winit::window::Window;

use crate::assets::Format;
use crate::exchange::Foreign;

/// The dialog answers "nothing" both when it is cancelled and when it is missing; nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Save,
    /// Writing the plots as CSV.
    Export,
    /// Writing the selection as a scene of its own.
    Machine,
    /// Adding a model or a height map.
    Model,
    /// Adding another program's scene as an instance.
    Import,
    /// Writing the scene with its physics, for Unity or as glTF.
    Prefab,
    Gltf,
    /// Writing the timeline as a glTF animation.
    Animation,
    /// Writing the timeline as a GIF.
    Film,
    /// Writing a picture of the scene.
    Screenshot,
}

impl Purpose {
    /// Whether the file is read, and not written.
    pub fn reads(self) -> bool {
        matches!(self, Self::Open | Self::Model | Self::Import)
    }

    /// The title of its dialog, and what a path that is typed for it should lead to.
    pub fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::Open => (
                "Open a scene",
                "The path of a scene, a URDF robot, a Unity prefab or a glTF, or the name of a built-in scene",
            ),
            Self::Model => ("Add a model", "The path of a glTF, GLB, OBJ, STL or DAE file, or of a PNG height map"),
            Self::Import => ("Import", "The path of a URDF robot, a Unity prefab or scene, or a glTF"),
            Self::Save => ("Save the scene", "The path of the file to write"),
            Self::Machine => ("Make a machine", "The path of the file that will hold the selection"),
            Self::Export => ("Export the plots", "The path of the CSV file to write"),
            Self::Prefab => ("Export a Unity prefab", "The path of the .prefab file to write"),
            Self::Gltf => ("Export glTF with physics", "The path of the .glb or .gltf file to write"),
            Self::Film => ("Export the timeline as a GIF", "The path of the .gif file to write"),
            Self::Screenshot => ("Save a screenshot", "The path of the .png file to write"),
            Self::Animation => ("Export the timeline as an animation", "The path of the .glb or .gltf file to write"),
        }
    }

    /// What its files are called, and their extensions. A file that is written gets the first.
    pub fn kinds(self) -> (&'static str, Vec<&'static str>) {
        let (models, foreign) = (Format::EXTENSIONS.map(|(own, _)| own), Foreign::EXTENSIONS.map(|(own, _)| own));
        match self {
            Self::Open => ("Scenes, robots and prefabs", [&["toml"], &foreign[..]].concat()),
            Self::Import => ("Robots, prefabs and glTF", foreign.into()),
            Self::Model => ("Models and height maps", models.into()),
            Self::Save | Self::Machine => ("Scenes", vec!["toml"]),
            Self::Export => ("Tables", vec!["csv"]),
            Self::Film => ("GIF animations", vec!["gif"]),
            Self::Screenshot => ("Pictures", vec!["png"]),
            Self::Prefab => ("Unity prefabs", vec!["prefab"]),
            Self::Gltf | Self::Animation => ("glTF", vec!["glb", "gltf"]),
        }
    }
}

pub enum Outcome {
    Chosen(PathBuf),
    Cancelled,
    /// This desktop has no dialog.
    Unavailable,
}

pub struct Dialog {
    purpose: Purpose,
    /// Receives the chosen path, and how long the dialog was open.
    answer: Receiver<(Option<PathBuf>, Duration)>,
}

impl Dialog {
    /// The dialog starts in `suggestion`'s folder and, for saving, with its name. It stays in front of `parent`.
    pub fn show(purpose: Purpose, suggestion: &Path, parent: Option<&Window>) -> Self {
        let ((sender, answer), started) = (channel(), Instant::now());
        let (kind, extensions) = purpose.kinds();
        let capitals = extensions.iter().filter(|_| purpose.reads()).map(|own| own.to_uppercase());
        let extensions: Vec<String> = extensions.iter().map(|own| own.to_string()).chain(capitals).collect();
        let dialog = rfd::AsyncFileDialog::new()
            .set_title(purpose.description().0)
            .add_filter(kind, &extensions)
            .set_directory(suggestion.parent().unwrap_or(suggestion));
        let dialog = parent.into_iter().fold(dialog, rfd::AsyncFileDialog::set_parent);
        let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
        let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = if purpose.reads() {
            Box::pin(dialog.pick_file())
        } else {
            Box::pin(dialog.set_file_name(name).save_file())
        };
        std::thread::spawn(move || sender.send((pollster::block_on(choice).map(PathBuf::from), started.elapsed())));
        Self { purpose, answer }
    }

    /// A dialog in which `path` has been chosen.
    #[cfg(test)]
    pub fn answered(purpose: Purpose, path: &Path) -> Self {
        let (sender, answer) = channel();
        sender.send((Some(path.to_owned()), QUICKEST_CANCEL)).unwrap();
        Self { purpose, answer }
    }

    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// `None` while the dialog is open.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.answer.try_recv() {
            Err(TryRecvError::Empty) => None,
            Ok((Some(path), _)) => Some(Outcome::Chosen(path)),
            Ok((None, waited)) if waited > QUICKEST_CANCEL => Some(Outcome::Cancelled),
            Ok((None, _)) | Err(TryRecvError::Disconnected) => Some(Outcome::Unavailable),
        }
    }
}
