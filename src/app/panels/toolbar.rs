//! The row of icons under the menu bar.

use egui::Ui;

use super::buttons::command_button;
use super::context::{AppView, Request};
use super::layout::Layout;
use crate::app::input::{Command, MODIFIER};
use crate::editor::{Action, Icon, theme};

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
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| view_buttons(ui, view, layout, requests));
}

/// The buttons that are there in play too, from right to left.
pub fn view_buttons(ui: &mut Ui, view: AppView, layout: &Layout, requests: &mut Vec<Request>) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let (label, purpose) = if layout.shows_editor {
        ("Play  F3", "Put the editor's panels away")
    } else {
        ("Edit  F3", "Show the editor's panels")
    };
    let switch = egui::Button::new(egui::RichText::new(label).color(theme::PANEL))
        .fill(theme::ACCENT)
        .min_size(egui::vec2(72.0, 24.0));
    requests.extend(ui.add(switch).on_hover_text(purpose).clicked().then_some(Request::Run(Command::ShowPanels)));
    let mut button =
        |ui: &mut Ui, icon, command, is_lit| requests.extend(command_button(ui, view, icon, command, is_lit));
    ui.add_space(4.0);
    button(ui, Icon::Console, Command::ShowConsole, layout.shows_console);
    button(ui, Icon::Keys, Command::ShowKeys, layout.shows_keys);
    if view.has_speaker || view.preferences.is_muted {
        button(ui, if view.preferences.is_muted { Icon::Muted } else { Icon::Sound }, Command::Mute, false);
    }
    ui.separator();
    button(ui, Icon::Camera, Command::SwitchCamera, view.camera.is_chasing());
    button(ui, Icon::Frame, Command::Frame, false);
    ui.spacing_mut().item_spacing.x = 8.0;
}
