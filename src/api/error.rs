//! What the typed calls can refuse.

use std::fmt;
use std::path::PathBuf;

use crate::scene::{PathError, SceneError};

/// Why a call was refused. A refused call changes nothing.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Nothing of the wanted kind has this name, or this path leads to no number.
    NotFound(String),
    /// Two objects have this name.
    DuplicateName(String),
    /// The handle's object has been removed, or is a joint that has been disabled.
    Gone,
    /// A value does not suit its key.
    Invalid(PathError),
    /// A scene cannot be read.
    Scene(SceneError),
    /// The file at this path cannot be written, for this reason.
    Write(PathBuf, String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound(name) => write!(formatter, "nothing of the wanted kind is named `{name}`"),
            Self::DuplicateName(name) => write!(formatter, "the name `{name}` is used twice"),
            Self::Gone => formatter.write_str("the object has been removed or disabled"),
            Self::Invalid(error) => error.fmt(formatter),
            Self::Scene(error) => error.fmt(formatter),
            Self::Write(path, cause) => write!(formatter, "{} cannot be saved: {cause}", path.display()),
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
