//! The editor's part of the toolbar: the tools, their settings and the palette.

use std::path::PathBuf;

use egui::{Align, Layout, Ui, vec2};

use super::palette;
use crate::editor::command::Command;
use crate::editor::edits::couple::CouplingPreset;
use crate::editor::edits::join::LinkKind;
use crate::editor::edits::mechanism::Mechanism;
use crate::editor::tools::state::ToolState;
use crate::editor::tools::tool::Tool;
use crate::editor::widgets::icons::{Icon, icon_button};
use crate::editor::widgets::meters::muted;

/// `modifier` is the name of the key that shortcuts use on this platform. `machines` are the user's own.
pub fn show(ui: &mut Ui, tools: &ToolState, modifier: &str, machines: &[PathBuf]) -> Vec<Command> {
    let mut commands = Vec::new();
    for (number, tool) in (1..).zip(Tool::ALL) {
        let (icon, label, purpose) = tool.description();
        if icon_button(ui, icon, label, &format!("{purpose} ({modifier}+{number})"), tools.tool() == tool).clicked() {
            commands.push(Command::ChooseTool(tool));
        }
    }
    let choice = egui::ComboBox::from_id_salt("link").width(128.0).height(400.0).selected_text(tools.link_word());
    choice
        .show_ui(ui, |ui| commands.extend(link_choices(ui, tools.link_word())))
        .response
        .on_hover_text("What the Join tool makes");
    ui.menu_button("+ Add", |ui| commands.extend(palette::show(ui, machines)));
    ui.separator();
    let mut settings = tools.settings;
    for (icon, label, purpose, is_on) in [
        (
            Icon::Snap,
            "Snap",
            format!("Round lengths, and angles to 5°. Hold {modifier} for the opposite."),
            &mut settings.snaps,
        ),
        (
            Icon::Local,
            "Local axes",
            "Move and turn along the selection's own axes, and not the world's.".into(),
            &mut settings.uses_local_axes,
        ),
        (
            Icon::Machine,
            "Move whole machines",
            "Whatever is joined to the selection moves and turns with it.".into(),
            &mut settings.moves_machines,
        ),
    ] {
        *is_on ^= icon_button(ui, icon, label, &purpose, *is_on).clicked();
    }
    commands.extend((settings != tools.settings).then_some(Command::SetToolSettings(settings)));
    commands
}

/// The joints, the mechanisms and the couplings, side by side.
fn link_choices(ui: &mut Ui, present: &str) -> Option<Command> {
    let links = LinkKind::all().map(|link| (link.word(), Command::ChooseLink(link)));
    let mechanisms = Mechanism::ALL.map(|kind| (kind.word(), Command::ChooseLink(LinkKind::Mechanism(kind))));
    let couplings = CouplingPreset::ALL.map(|preset| (preset.word(), Command::ChooseCoupling(preset)));
    let mut chosen = None;
    ui.horizontal_top(|ui| {
        for (title, choices) in [
            ("Join bodies by", Vec::from_iter(links)),
            ("With springs and keys", mechanisms.into()),
            ("Couple joints as", couplings.into()),
        ] {
            ui.allocate_ui_with_layout(vec2(124.0, 0.0), Layout::top_down_justified(Align::Min), |ui| {
                ui.label(muted(title).small());
                for (word, command) in choices {
                    if ui.selectable_label(present == word, word).clicked() {
                        chosen = Some(command);
                    }
                }
            });
        }
    });
    chosen
}
