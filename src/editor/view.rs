//! What the panels may read.

use super::document::Document;
use super::selection::Selection;
use super::tools::state::ToolState;
use crate::scene::Scene;
use crate::sim::Sim;

/// A read-only view of the editor and the simulation, for the length of one panel's frame.
#[derive(Clone, Copy)]
pub struct EditorView<'a> {
    pub document: &'a Document,
    pub selection: &'a Selection,
    pub tools: &'a ToolState,
    pub sim: &'a Sim,
}

impl<'a> EditorView<'a> {
    /// The scene being edited, which holds where things start. The simulation's own copy holds the present values.
    pub fn scene(self) -> &'a Scene {
        self.document.scene()
    }
}
