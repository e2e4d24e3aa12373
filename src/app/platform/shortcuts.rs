//! Decides whether a key is a shortcut, works the scene, or is for the panels.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, ModifiersState};

use crate::app::input::{Command, IS_APPLE};
use crate::app::sandbox::Sandbox;
use crate::editor::Action;

#[derive(Default)]
pub struct Shortcuts {
    modifiers: ModifiersState,
    /// A command that waits for the first frame in which no text field has the focus.
    delayed: Option<Command>,
}

impl Shortcuts {
    pub fn set_modifiers(&mut self, modifiers: ModifiersState) {
        self.modifiers = modifiers;
    }

    /// Returns whether the panels should get the key too. They get few, or Space and the arrows would work their buttons.
    pub fn key(&mut self, sandbox: &mut Sandbox, code: KeyCode, event: &KeyEvent, context: &egui::Context) -> bool {
        let with_modifier = if IS_APPLE { self.modifiers.super_key() } else { self.modifiers.control_key() };
        let (is_asking, is_typing) = (sandbox.is_asking(), context.text_edit_focused());
        let is_for_panels = is_asking || is_typing || (code == KeyCode::Escape && context.any_popup_open());
        let (with_shift, can_delete) =
            (self.modifiers.shift_key(), sandbox.view().session.editor().can(Action::Delete));
        let meant = if IS_APPLE { meant_on_apple_keyboard(code, with_shift, can_delete) } else { code };
        let command = Command::for_keys(&shortcut_of(meant, &event.logical_key, with_modifier, with_shift));
        match command {
            _ if !event.state.is_pressed() => sandbox.with_keyboard(|keys| keys.release(code)),
            Some(command @ Command::Quit) => self.run_after_typing(sandbox, command, context),
            Some(command @ (Command::Save | Command::SaveAs | Command::New | Command::Open)) if !is_asking => {
                self.run_after_typing(sandbox, command, context)
            }
            Some(command @ Command::ShowShortcuts) if sandbox.shows_shortcuts() => sandbox.run(command),
            _ if is_for_panels => {}
            Some(command) if !event.repeat || command.repeats() => sandbox.run(command),
            None if !event.repeat && (self.modifiers - ModifiersState::SHIFT).is_empty() => {
                sandbox.with_keyboard(|keys| keys.press(code))
            }
            _ => {}
        }
        is_for_panels || !event.state.is_pressed()
    }

    /// A field's text is taken as it loses the focus, so a command that needs the whole document waits for that.
    pub fn run_after_typing(&mut self, sandbox: &mut Sandbox, command: Command, context: &egui::Context) {
        if context.text_edit_focused() && !sandbox.is_asking() {
            self.delayed = Some(command);
        } else {
            sandbox.run(command);
        }
    }

    pub fn has_delayed(&self) -> bool {
        self.delayed.is_some()
    }

    /// Called after a frame. It ends the typing or, once that has ended, carries out the command that waited for it.
    pub fn run_delayed(&mut self, sandbox: &mut Sandbox, context: &egui::Context) {
        if context.text_edit_focused() {
            context.memory_mut(|memory| memory.stop_text_input());
        } else if let Some(command) = self.delayed.take() {
            sandbox.run(command);
        }
    }
}

/// The key labelled "delete" arrives as Backspace. It deletes the selection, and resets the run only with Shift or if
/// nothing is selected.
fn meant_on_apple_keyboard(code: KeyCode, with_shift: bool, can_delete: bool) -> KeyCode {
    if code == KeyCode::Backspace && can_delete && !with_shift { KeyCode::Delete } else { code }
}

/// A key press, written as in [`Command::description`]. With the modifier, a letter goes by what is printed on the
/// key. Any other key goes by its place on the keyboard.
fn shortcut_of(code: KeyCode, printed: &Key, with_modifier: bool, with_shift: bool) -> String {
    let place = format!("{code:?}");
    let place = ["Key", "Digit"].iter().find_map(|prefix| place.strip_prefix(prefix)).unwrap_or(&place);
    let letter = printed.to_text().filter(|text| text.len() == 1 && text.as_bytes()[0].is_ascii_alphabetic());
    match with_modifier {
        false => place.to_owned(),
        true => format!("^{}{}", if with_shift { "+" } else { "" }, letter.unwrap_or(place).to_uppercase()),
    }
}

#[cfg(test)]
mod tests {
    use winit::keyboard::NamedKey;

    use super::*;

    #[test]
    fn an_apple_keyboards_delete_key_deletes_the_selection_and_otherwise_resets() {
        let (delete, reset) = (Command::Edit(Action::Delete), Command::Reset);
        for (with_shift, can_delete, wanted) in [(false, true, delete), (false, false, reset), (true, true, reset)] {
            let code = meant_on_apple_keyboard(KeyCode::Backspace, with_shift, can_delete);
            let keys = shortcut_of(code, &Key::Named(NamedKey::Backspace), false, with_shift);
            assert_eq!(Command::for_keys(&keys), Some(wanted));
        }
    }
}
