//! The menu that a right click on the selection opens.

use egui::{Popup, Response, SetOpenCommand};

use crate::editor::command::{Action, Command};
use crate::editor::view::EditorView;

/// It belongs to `response`, and `opens` says that a right click has just asked for it.
pub fn show(response: &Response, opens: bool, view: EditorView) -> Option<Command> {
    let change = if opens { Some(true) } else { (response.clicked() || response.secondary_clicked()).then_some(false) };
    let popup = Popup::menu(response).open_memory(change.map(SetOpenCommand::Bool)).at_pointer_fixed();
    let usual = [Action::Copy, Action::Duplicate, Action::Delete, Action::SelectMachine, Action::Unpack];
    let shown = popup.show(|ui| {
        let possible =
            usual.into_iter().chain(Action::ARRANGING).filter(|&action| view.selection.allows(action, view.scene()));
        let clicked = possible.filter(|action| {
            let (label, _, purpose) = action.description();
            ui.button(label).on_hover_text(purpose).clicked()
        });
        Vec::from_iter(clicked).pop()
    });
    shown?.inner.map(Command::Run)
}
