//! The ways in which a command can fail.

use std::io;

use crate::scene::SceneError;

pub enum Failure {
    /// A scene, a script or a file was refused. Exit status 1.
    Refused(String),
    /// The arguments make no sense. Exit status 2.
    Usage(String),
    /// Standard output could not be written. Exit status 1, or 0 if its reader has only stopped early.
    Output(io::Error),
    /// Ctrl+C ended the work. The text says how far it had come.
    Interrupted(String),
}

impl Failure {
    /// `time` is the simulated one, in s.
    pub fn interrupted_at(time: f64) -> Self {
        Self::Interrupted(format!("at {time:.3} s"))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        Self::Refused(error.to_string())
    }
}

pub fn refuse_if_any(causes: &[String]) -> Result<(), Failure> {
    if causes.is_empty() { Ok(()) } else { Err(Failure::Refused(causes.join("\n"))) }
}
