//! What the app may have to ask before it goes on.

use std::path::PathBuf;

use super::dialog::Purpose;
use super::work::Job;
use crate::editor::{Document, Recovered};
use crate::exchange::ModelChoice;
use crate::scene::Scene;

/// What follows once the open document has been closed.
pub enum AfterClose {
    Open(Box<Document>),
    Quit,
}

/// A question that holds up everything else until it is answered.
pub enum Question {
    /// A path to be typed. `problem` says why the last one was refused.
    Path { purpose: Purpose, text: String, problem: Option<String> },
    /// Whether to save the document before closing it.
    Unsaved(AfterClose),
    /// Whether to replace a file that holds something else.
    Overwrite(Purpose, PathBuf),
    /// Whether to load what the file now holds, in place of unsaved edits.
    ChangedOnDisk(Box<Scene>),
    /// Whether to open work that an earlier run left unsaved.
    Recover(Box<Recovered>),
    /// The file at `path` is being read or made, which can be given up.
    Working { purpose: Purpose, path: PathBuf, job: Job },
    /// What an import or an export dropped or approximated, which only needs to be read.
    Report { title: String, notes: Vec<String> },
    /// How a model is to be added.
    Model(ModelChoice),
    /// Something went wrong, which only needs to be read.
    Problem { title: &'static str, text: String },
}

#[derive(Clone, Copy)]
pub enum Answer {
    /// Do what the question proposes.
    Yes,
    /// Go on without doing so, and discard the work in question.
    No,
    /// Leave everything as it is.
    Cancel,
}
