//! The boxes that ask something and wait for the answer.

use std::path::PathBuf;

use egui::{RichText, Ui};

use super::command::Command;
use super::dialog::Purpose;
use super::files::{Departure, Question};
use super::sandbox::Sandbox;
use crate::editor::meters::muted;
use crate::editor::{Recovered, theme};

pub fn show(context: &egui::Context, sandbox: &mut Sandbox) {
    let Some(mut question) = sandbox.files.question.take() else { return };
    let modal = egui::Modal::new(egui::Id::unique("question")).frame(theme::card().fill(theme::PANEL).inner_margin(18));
    let shown = modal.show(context, |ui| {
        ui.set_width(560.0);
        let buttons = contents(ui, &mut question, &sandbox.editor.document.name);
        ui.add_space(6.0);
        let is_entered =
            matches!(question, Question::Path { .. }) && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let clicks = ui.horizontal(|ui| buttons.iter().map(|&label| ui.button(label).clicked()).collect::<Vec<_>>());
        clicks.inner.iter().position(|&clicked| clicked).or(is_entered.then_some(0))
    });
    match shown.inner {
        None if !shown.should_close() => sandbox.files.question = Some(question),
        answer => {
            act(sandbox, question, answer);
            context.request_repaint();
        }
    }
}

/// Returns the labels of its buttons.
fn contents(ui: &mut Ui, question: &mut Question, name: &str) -> &'static [&'static str] {
    let mut words = |title: &str, text: &str| {
        ui.heading(title);
        ui.label(muted(text));
    };
    match question {
        Question::Path { purpose, text, problem } => {
            match purpose {
                Purpose::Open => words("Open a scene", "The path of a scene file, or the name of a built-in scene"),
                Purpose::Save => words("Save the scene", "The path of the file to write"),
                Purpose::Export => words("Export the plots", "The path of the CSV file to write"),
            }
            let field = ui.add(egui::TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6));
            field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Path"));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            problem.iter().for_each(|problem| mistakes(ui, problem));
            if *purpose == Purpose::Open { &["Open", "Cancel"] } else { &["Save", "Cancel"] }
        }
        Question::Unsaved(_) => {
            words(&format!("Save the changes to “{name}”?"), "They are lost otherwise.");
            &["Save", "Don't save", "Cancel"]
        }
        Question::Overwrite(_, path) => {
            words(
                "Replace this file?",
                &format!("{} holds something that is not open here, which would be lost.", path.display()),
            );
            &["Replace", "Cancel"]
        }
        Question::ChangedOnDisk(_) => {
            words(&format!("“{name}” has changed on disk"), "You have unsaved edits too. A reload can be undone.");
            &["Reload", "Keep my edits"]
        }
        Question::Recover(found) => {
            words(
                "Recover unsaved work?",
                &format!("Derrick did not close properly while “{}” had changes.", found.document.name),
            );
            &["Recover", "Discard it", "Later"]
        }
        Question::Problem { title, text } => {
            words(title, "The scene goes on as it was.");
            mistakes(ui, text);
            &["Close"]
        }
        Question::Shortcuts => {
            shortcuts(ui);
            &["Close"]
        }
    }
}

/// `answer` is the index of the button, or `None` if the box was dismissed.
fn act(sandbox: &mut Sandbox, question: Question, answer: Option<usize>) {
    match (question, answer) {
        (Question::Path { purpose, text, .. }, Some(0)) => match typed_path(&text) {
            None => sandbox.ask_for_path(purpose),
            Some(path) => sandbox.use_path(purpose, &path, false),
        },
        (Question::Unsaved(departure), Some(0)) => {
            sandbox.files.after_save = Some(departure);
            sandbox.save();
        }
        (Question::Unsaved(departure), Some(1)) => sandbox.depart_anyway(departure),
        (Question::Overwrite(purpose, path), Some(0)) => sandbox.use_path(purpose, &path, true),
        (Question::ChangedOnDisk(scene), Some(0)) => sandbox.reload(*scene),
        (Question::ChangedOnDisk(scene), _) => sandbox.editor.document.diverge_from(*scene),
        (Question::Recover(found), Some(0)) => {
            let Recovered { document, copy } = *found;
            sandbox.depart_anyway(Departure::To(Box::new(document)));
            if sandbox.files.storage.recovery.back_up(&sandbox.editor.document).is_ok() {
                copy.remove();
            }
        }
        (Question::Recover(found), Some(1)) => found.copy.remove(),
        _ => sandbox.files.after_save = None,
    }
}

/// Without the quotes that a file manager adds, and with `~` as the home folder.
fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text.trim().trim_matches('"');
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    in_home.or((!text.is_empty()).then(|| text.into()))
}

fn mistakes(ui: &mut Ui, text: &str) {
    egui::ScrollArea::vertical()
        .max_height(240.0)
        .show(ui, |ui| ui.label(RichText::new(text).monospace().color(theme::ERROR)));
}

fn shortcuts(ui: &mut Ui) {
    const MOUSE: [(&str, &str); 6] = [
        ("Click", "Select; again for what lies behind"),
        ("Shift+click", "Select several"),
        ("Right click", "Orbit about that point"),
        ("Drag", "Pull a body, or turn the view"),
        ("Right-drag", "Move the view"),
        ("Scroll", "Zoom"),
    ];
    ui.heading("Shortcuts");
    let keys = Command::ALL.iter().map(|command| (command.shortcut(), command.words().0));
    let rows: Vec<(String, &str)> = keys.chain(MOUSE.map(|(gesture, effect)| (gesture.to_owned(), effect))).collect();
    let half = rows.len().div_ceil(2);
    egui::Grid::new("shortcuts").spacing([16.0, 3.0]).show(ui, |ui| {
        for index in 0..half {
            for (key, effect) in [index, index + half].into_iter().filter_map(|index| rows.get(index)) {
                // A bare full stop would pass for a speck.
                let is_mark = key.chars().all(|letter| letter.is_ascii_punctuation());
                let cap = || RichText::new(format!(" {key} ")).monospace().background_color(theme::RAISED);
                ui.label(if is_mark { cap() } else { RichText::new(key) }.color(theme::ACCENT));
                ui.label(*effect);
            }
            ui.end_row();
        }
    });
}
