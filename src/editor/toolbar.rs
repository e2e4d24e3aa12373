//! The editor's part of the toolbar: the tools, their settings and the palette.

use egui::Ui;
use glam::DVec3;

use super::icons::{Icon, icon_button};
use super::join::Link;
use super::meters::muted;
use super::palette::{GROUPS, Item};
use super::{Editor, Tool};
use crate::sim::Sim;

impl Tool {
    pub const ALL: [Self; 5] = [Self::Grab, Self::Move, Self::Rotate, Self::Resize, Self::Join];

    /// Its icon, its name and what it does.
    pub fn words(self) -> (Icon, &'static str, &'static str) {
        match self {
            Self::Grab => (
                Icon::Grab,
                "Grab",
                "Click to select. Drag a body to pull or throw it, or a joint's handles to set its limits.",
            ),
            Self::Move => (Icon::Move, "Move", "Move the selection, or a joint's or rope's anchors."),
            Self::Rotate => (Icon::Rotate, "Rotate", "Turn the selection, or a joint's axes."),
            Self::Resize => (Icon::Resize, "Resize", "Stretch bodies and triggers along their own axes."),
            Self::Join => (Icon::Join, "Join", "Click two points to put a joint or a rope between them."),
        }
    }
}

impl Editor {
    /// `modifier` is the name of the key that shortcuts use.
    pub fn show_tools(&mut self, ui: &mut Ui, sim: &mut Sim, modifier: &str) {
        for (number, tool) in (1..).zip(Tool::ALL) {
            let (icon, label, purpose) = tool.words();
            if icon_button(ui, icon, label, &format!("{purpose} ({modifier}+{number})"), self.tool == tool).clicked() {
                self.choose(tool);
            }
        }
        let choice = egui::ComboBox::from_id_salt("link").width(104.0).height(400.0).selected_text(self.link.word());
        choice
            .show_ui(ui, |ui| {
                for link in Link::all() {
                    if ui.selectable_value(&mut self.link, link, link.word()).clicked() {
                        self.choose(Tool::Join);
                    }
                }
            })
            .response
            .on_hover_text("What the Join tool makes");
        ui.menu_button("+ Add", |ui| self.show_palette(ui, sim));
        ui.separator();
        for (icon, label, purpose, is_on) in [
            (
                Icon::Snap,
                "Snap",
                format!("Round lengths, and angles to 5°. Hold {modifier} for the opposite."),
                &mut self.snaps,
            ),
            (
                Icon::Local,
                "Local axes",
                "Move and turn along the selection's own axes, and not the world's.".into(),
                &mut self.uses_local_axes,
            ),
            (
                Icon::Machine,
                "Move whole machines",
                "Whatever is joined to the selection moves and turns with it.".into(),
                &mut self.moves_machines,
            ),
        ] {
            *is_on ^= icon_button(ui, icon, label, &purpose, *is_on).clicked();
        }
    }

    fn show_palette(&mut self, ui: &mut Ui, sim: &mut Sim) {
        ui.horizontal_top(|ui| {
            for (title, items) in GROUPS {
                ui.allocate_ui_with_layout(
                    egui::vec2(124.0, 0.0),
                    egui::Layout::top_down_justified(egui::Align::Min),
                    |ui| {
                        ui.label(muted(title).small());
                        for &item in items {
                            if ui.button(item.label).clicked() {
                                self.begin_adding(item, sim);
                            }
                        }
                    },
                );
            }
        });
    }

    fn begin_adding(&mut self, item: Item, sim: &mut Sim) {
        if item.is_spatial() {
            (self.placing, self.first_spot) = (Some(item), None);
        } else {
            self.add_item(item, DVec3::ZERO, DVec3::Y, sim);
        }
    }
}
