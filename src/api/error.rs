//! What the typed calls can refuse.

use std::path::PathBuf;
use std::{fmt, io};

use crate::scene::{PathError, SceneError, why_unwritable};

/// Why a call was refused. A refused call changes nothing.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Nothing of the wanted kind has this name, or this path leads to no number.
    NotFound(String),
    /// Two objects have this name.
    DuplicateName(String),
    /// The handle's object has been removed or disabled.
    Gone,
    /// A value does not suit its key.
    Invalid(PathError),
    /// A scene cannot be read, or does not fit the limits of the file format.
    Scene(SceneError),
    /// The file at this path cannot be written.
    Write(PathBuf, io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound(name) => write!(formatter, "nothing of the wanted kind is named `{name}`"),
            Self::DuplicateName(name) => write!(formatter, "the name `{name}` is used twice"),
            Self::Gone => formatter.write_str("the object has been removed or disabled"),
            Self::Invalid(error) => error.fmt(formatter),
            Self::Scene(error) => error.fmt(formatter),
            Self::Write(path, error) => {
                write!(formatter, "{} cannot be saved: {}", path.display(), why_unwritable(error))
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<PathError> for Error {
    fn from(error: PathError) -> Self {
        Self::Invalid(error)
    }
}

impl From<SceneError> for Error {
    fn from(error: SceneError) -> Self {
        Self::Scene(error)
    }
}
