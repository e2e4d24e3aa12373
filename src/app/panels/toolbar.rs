//! The row of icons under the menu bar.

use egui::Ui;

use super::buttons::command_button;
use super::context::{AppView, Request};
use super::layout::Layout;
use crate::app::input::{Command, MODIFIER};
use crate::editor::{Action, Icon};

pub fn show(ui: &mut Ui, view: AppView, layout: &Layout, requests: &mut Vec<Request>) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let commands = view.session.editor().toolbar(ui, MODIFIER, view.files.machines());
    requests.extend(commands.into_iter().map(|command| match command {
        crate::editor::Command::BrowseModels => Request::Run(Command::AddModel),
        other => Request::Edit(other),
    }));
    ui.separator();
    let mut button =
        |ui: &mut Ui, icon, command, is_lit| requests.extend(command_button(ui, view, icon, command, is_lit));
    for (icon, action) in [(Icon::Undo, Action::Undo), (Icon::Redo, Action::Redo), (Icon::Keep, Action::KeepPose)] {
        button(ui, icon, Command::Edit(action), false);
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        button(ui, Icon::Panels, Command::ShowPanels, layout.shows_editor);
        button(ui, Icon::Console, Command::ShowConsole, layout.shows_console);
        button(ui, Icon::Keys, Command::ShowKeys, layout.shows_keys);
        ui.separator();
        button(ui, Icon::Camera, Command::SwitchCamera, view.camera.is_chasing());
        button(ui, Icon::Frame, Command::Frame, false);
    });
}
