//! What the panels may read.

use super::document::Document;
use super::selection::Selection;
use super::tools::state::ToolState;
use super::tools::tool::Tool;
use crate::scene::{PathError, Scene, Subject};
use crate::sim::Sim;

/// A read-only view of the editor and the simulation, for the length of one panel's frame.
#[derive(Clone, Copy)]
pub struct EditorView<'a> {
    pub document: &'a Document,
    pub selection: &'a Selection,
    pub tools: &'a ToolState,
    pub field_error: Option<&'a FieldError>,
    pub sim: &'a Sim,
}

impl<'a> EditorView<'a> {
    /// The scene being edited, which holds where things start. The simulation's own copy holds the present values.
    pub fn scene(self) -> &'a Scene {
        self.document.scene()
    }

    /// Whether the user is building and not just playing, so that aids such as the origin are welcome.
    pub fn is_editing(self) -> bool {
        self.tools.tool() != Tool::Grab || self.tools.wants_surface_point() || !self.selection.is_empty()
    }
}

/// The reason why a value was refused, which is shown under its row.
pub struct FieldError {
    pub subject: Subject,
    /// The path of the row. The components of a vector share one.
    pub row: String,
    pub reason: String,
}

impl FieldError {
    pub fn new(subject: Subject, keys: &str, error: &PathError) -> Self {
        let is_component = |(whole, part): &(&str, &str)| ["x", "y", "z"].contains(part) && *whole != "swing_limit";
        let row = keys.rsplit_once('.').filter(is_component).map_or(keys, |(whole, _)| whole);
        Self { subject, row: row.into(), reason: error.to_string().replace('`', "") }
    }
}
