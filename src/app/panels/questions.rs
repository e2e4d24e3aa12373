//! The boxes that ask something and wait for the answer.

use egui::{ModalResponse, RichText, Ui};

use super::context::Request;
use crate::app::files::{Answer, Question};
use crate::editor::meters::muted;
use crate::editor::theme;
use crate::exchange::{ModelChoice, UNITS};

/// `name` is the open document's.
pub fn show(context: &egui::Context, question: &Question, name: &str) -> Vec<Request> {
    let mut requests = Vec::new();
    let shown = modal(context, |ui| {
        let buttons = contents(ui, question, name, &mut requests);
        ui.add_space(6.0);
        let is_entered = matches!(question, Question::Path { .. } | Question::Model(_) | Question::Report { .. })
            && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let clicked =
            ui.horizontal(|ui| Vec::from_iter(buttons.iter().filter(|(label, _)| ui.button(*label).clicked())));
        clicked.inner.first().map(|(_, answer)| *answer).or(is_entered.then_some(Answer::Yes))
    });
    requests.extend(shown.inner.or_else(|| shown.should_close().then_some(Answer::Cancel)).map(Request::Answer));
    requests
}

/// A box in the middle of the window, which blocks all else.
pub fn modal<T>(context: &egui::Context, contents: impl FnOnce(&mut Ui) -> T) -> ModalResponse<T> {
    let frame = theme::card().fill(theme::PANEL).inner_margin(18);
    egui::Modal::new(egui::Id::unique("question")).frame(frame).show(context, |ui| {
        ui.set_width(560.0);
        contents(ui)
    })
}

/// Shows the question, and returns the label and the meaning of each of its buttons.
fn contents(
    ui: &mut Ui,
    question: &Question,
    name: &str,
    requests: &mut Vec<Request>,
) -> &'static [(&'static str, Answer)] {
    let mut words = |title: &str, text: &str| {
        ui.heading(title);
        ui.label(muted(text));
    };
    match question {
        Question::Path { purpose, text, problem } => {
            let (title, wanted) = purpose.description();
            words(title, wanted);
            let mut typed = text.clone();
            let field = ui.add(egui::TextEdit::singleline(&mut typed).desired_width(f32::INFINITY).margin(6));
            requests.extend((typed != *text).then_some(Request::TypePath(typed)));
            field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Path"));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            problem.iter().for_each(|problem| mistakes(ui, problem));
            if purpose.reads() {
                &[("Open", Answer::Yes), ("Cancel", Answer::Cancel)]
            } else {
                &[("Save", Answer::Yes), ("Cancel", Answer::Cancel)]
            }
        }
        Question::Unsaved(_) => {
            words(&format!("Save the changes to “{name}”?"), "They are lost otherwise.");
            &[("Save", Answer::Yes), ("Don't save", Answer::No), ("Cancel", Answer::Cancel)]
        }
        Question::Overwrite(_, path) => {
            words(
                "Replace this file?",
                &format!("{} holds something that is not open here, which would be lost.", path.display()),
            );
            &[("Replace", Answer::Yes), ("Cancel", Answer::Cancel)]
        }
        Question::ChangedOnDisk(_) => {
            words(&format!("“{name}” has changed on disk"), "You have unsaved edits too. A reload can be undone.");
            &[("Reload", Answer::Yes), ("Keep my edits", Answer::Cancel)]
        }
        Question::Recover(found) => {
            words(
                "Recover unsaved work?",
                &format!("Derrick did not close properly while “{}” had changes.", found.document.name),
            );
            &[("Recover", Answer::Yes), ("Discard it", Answer::No), ("Later", Answer::Cancel)]
        }
        Question::Working { purpose, path, .. } => {
            let (verb, name) =
                (if purpose.reads() { "Reading" } else { "Making" }, path.file_name().unwrap_or_default());
            words(&format!("{verb} “{}”", name.display()), "A large one takes a few seconds.");
            ui.spinner();
            &[("Cancel", Answer::Cancel)]
        }
        Question::Report { title, notes } => {
            words(title, "These were dropped or approximated.");
            report(ui, notes);
            &[("Close", Answer::Cancel)]
        }
        Question::Model(choice) => {
            let count = choice.asset.model.as_ref().map_or(0, |model| model.mesh.triangles.len());
            let text =
                format!("It has {count} triangles. When the scene is saved, the file is copied into its folder.");
            words(&format!("Add “{}”", choice.asset.file()), &text);
            requests.extend(model_choices(ui, choice).map(Request::ReviseModel));
            &[("Add", Answer::Yes), ("Cancel", Answer::Cancel)]
        }
        Question::Problem { title, text } => {
            words(title, "The scene goes on as it was.");
            mistakes(ui, text);
            &[("Close", Answer::Cancel)]
        }
    }
}

/// Returns the choice as the user has changed it.
fn model_choices(ui: &mut Ui, old: &ModelChoice) -> Option<ModelChoice> {
    fn row<T: PartialEq>(
        ui: &mut Ui,
        label: &str,
        value: &mut T,
        options: impl IntoIterator<Item = (&'static str, T)>,
    ) {
        ui.label(muted(label));
        ui.horizontal(|ui| options.into_iter().for_each(|(text, option)| _ = ui.selectable_value(value, option, text)));
        ui.end_row();
    }
    let mut new = old.clone();
    ui.add_space(6.0);
    egui::Grid::new("model").spacing([18.0, 8.0]).show(ui, |ui| {
        if !old.is_ground() {
            row(ui, "Its unit", &mut new.unit, UNITS.map(|(name, _)| name).into_iter().zip(0..));
            row(ui, "Its up axis", &mut new.is_z_up, [("Y", false), ("Z", true)]);
            row(ui, "It is", &mut new.is_loose, [("loose", true), ("fixed", false)]);
        }
        let [width, height, depth] = old
            .size()
            .to_array()
            .map(|length| format!("{length:.*}", (2.0 - length.log10().floor()).clamp(0.0, 6.0) as usize));
        ui.label(muted("Its size"));
        ui.label(format!("{width} m wide, {height} m high and {depth} m deep"));
        ui.end_row();
    });
    old.asset.notes.iter().for_each(|note| _ = ui.label(RichText::new(format!("Note: {note}.")).color(theme::ACCENT)));
    ((new.unit, new.is_z_up, new.is_loose) != (old.unit, old.is_z_up, old.is_loose)).then_some(new)
}

/// Each note's objects stand above its cause.
fn report(ui: &mut Ui, notes: &[String]) {
    egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for note in notes {
            let (objects, cause) = note.split_once(": ").unwrap_or(("", note));
            let mut letters = cause.chars().filter(|&letter| letter != '`');
            ui.add_space(7.0);
            ui.label(RichText::new(objects).color(theme::ACCENT));
            ui.label(
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect::<String>(),
            );
        }
    });
}

fn mistakes(ui: &mut Ui, text: &str) {
    egui::ScrollArea::vertical()
        .max_height(240.0)
        .show(ui, |ui| ui.label(RichText::new(text).monospace().color(theme::ERROR)));
}
