//! The menu items and icon buttons that run a command.

use egui::Ui;

use super::context::{AppView, Request};
use crate::app::input::Command;
use crate::editor::{Action, Icon, icon_button};

pub fn menu_items(
    ui: &mut Ui,
    view: AppView,
    commands: impl IntoIterator<Item = Command>,
    requests: &mut Vec<Request>,
) {
    for command in commands {
        let ((label, _, purpose), document) = (command.description(), view.session.document());
        let edit = match command {
            Command::Edit(Action::Undo) => document.undo_label(),
            Command::Edit(Action::Redo) => document.redo_label(),
            _ => None,
        };
        let label = edit.map_or(label.to_owned(), |edit| format!("{label}: {}", edit.to_lowercase()));
        let button = egui::Button::new(label).shortcut_text(command.shortcut());
        if ui.add_enabled(is_possible(command, view), button).on_hover_text(purpose).clicked() {
            requests.push(Request::Run(command));
        }
    }
}

/// Returns the request to run `command` if the button was clicked.
pub fn command_button(ui: &mut Ui, view: AppView, icon: Icon, command: Command, is_lit: bool) -> Option<Request> {
    let (label, _, purpose) = command.description();
    let explanation = format!("{purpose} ({})", command.shortcut());
    let button = ui.add_enabled_ui(is_possible(command, view), |ui| icon_button(ui, icon, label, &explanation, is_lit));
    button.inner.clicked().then_some(Request::Run(command))
}

fn is_possible(command: Command, view: AppView) -> bool {
    match command {
        Command::Edit(action) => view.session.editor().can(action),
        Command::MakeMachine => !view.editor().selection.is_empty(),
        Command::NextMachine => view.playback().machine().next().is_some(),
        Command::Export => !view.playback().timeline().traces().curves().by_path.is_empty(),
        _ => true,
    }
}
