//! Choosing a file with the desktop's own dialog, without blocking the window.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use winit::window::Window;

use crate::assets::Format;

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
        let models: Vec<String> =
            Format::EXTENSIONS.iter().flat_map(|(own, _)| [own.to_string(), own.to_uppercase()]).collect();
        let (kind, extensions) = match purpose {
            Purpose::Export => ("Tables", vec!["csv".into()]),
            Purpose::Model => ("Models and height maps", models),
            _ => ("Scenes", vec!["toml".into()]),
        };
        let dialog = rfd::AsyncFileDialog::new()
            .add_filter(kind, &extensions)
            .set_directory(suggestion.parent().unwrap_or(suggestion));
        let dialog = parent.into_iter().fold(dialog, rfd::AsyncFileDialog::set_parent);
        let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
        let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose {
            Purpose::Open => Box::pin(dialog.set_title("Open a scene").pick_file()),
            Purpose::Model => Box::pin(dialog.set_title("Add a model").pick_file()),
            Purpose::Save => Box::pin(dialog.set_title("Save the scene").set_file_name(name).save_file()),
            Purpose::Machine => Box::pin(dialog.set_title("Make a machine").set_file_name(name).save_file()),
            Purpose::Export => Box::pin(dialog.set_title("Export the plots").set_file_name(name).save_file()),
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
