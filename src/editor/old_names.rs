//! Bridges for callers that still use the editor's earlier names.

#![allow(dead_code, unused_imports)]

use egui::{Response, Ui};
use glam::DVec3;

use super::command::Command;
use super::document::recovery::Recovery;
use super::selection::Selection;
use super::{Editor, Icon, Notice, Projection, Tool};
pub use super::{Projection as Lens, object_frame as frame_of};
use crate::geometry::Aabb;
use crate::scene::Scene;
use crate::sim::Sim;

// This counts as used until the app calls it.
const _: () = {
    _ = Recovery::poll;
};

impl Editor {
    pub fn show_outliner(&mut self, ui: &mut Ui) {
        for command in self.outliner(ui) {
            if let Command::Select(selection) = command {
                self.selection = selection;
            }
        }
    }

    pub fn show_inspector(&mut self, ui: &mut Ui, sim: &mut Sim) {
        let commands = self.inspector(ui, sim);
        self.apply(commands, sim);
    }

    pub fn show_tools(&mut self, ui: &mut Ui, sim: &mut Sim, modifier: &str) {
        self.apply(self.toolbar(ui, modifier), sim);
    }

    pub fn show_viewport(&mut self, ui: &Ui, response: &Response, projection: &Projection, sim: &mut Sim) {
        let commands = self.viewport_input(ui, response, projection, sim);
        self.apply(commands, sim);
        self.draw_viewport_overlay(ui, response, projection, sim);
    }

    pub fn choose(&mut self, tool: Tool) {
        self.choose_tool(tool)
    }

    pub fn switches(&mut self) -> [(&'static str, &mut bool); 3] {
        self.tool_settings()
    }

    pub fn forget_picks(&mut self) {
        self.end_interaction()
    }

    pub fn after_change(&mut self, before: &Scene, sim: &mut Sim) {
        self.sync_with_document(before, sim)
    }
}

impl Notice {
    pub fn news(text: impl Into<String>) -> Self {
        Self::info(text)
    }

    pub fn trouble(text: impl Into<String>) -> Self {
        Self::error(text)
    }
}

impl Projection {
    pub fn shows(&self, bounds: &Aabb) -> bool {
        self.contains(bounds)
    }

    pub fn metres(&self, at: DVec3, points: f64) -> f64 {
        self.world_length(at, points)
    }
}

impl Tool {
    pub fn words(self) -> (Icon, &'static str, &'static str) {
        self.description()
    }
}

impl<const N: usize> From<[String; N]> for Selection {
    fn from(names: [String; N]) -> Self {
        names.into_iter().collect()
    }
}
