//! The rows above the plots that list the other runs, and set up a sweep.

use egui::{Color32, RichText, Ui};

use super::context::{AppView, Request};
use crate::app::session::{MAX_RUNS, Origin, Run, RunChange, Sweep};
use crate::app::view::run_color;
use crate::editor::meters::muted;
use crate::editor::{Quantity, number_field};

pub fn color_of(index: usize) -> Color32 {
    let [red, green, blue] = run_color(index);
    Color32::from_rgb(red, green, blue)
}

/// A first guess at what to try around `value`.
pub fn sweep_around(quantity: Quantity, value: f64) -> Sweep {
    Sweep {
        quantity,
        ends: if value == 0.0 || !value.is_finite() { [0.0, 1.0] } else { [value / 2.0, 1.5 * value] },
        count: 5,
    }
}

/// Returns whether the row stays.
pub fn sweep_row(ui: &mut Ui, view: AppView, sweep: &mut Sweep, requests: &mut Vec<Request>) -> bool {
    let unit = sweep.quantity.unit(view.editor().scene());
    let row = ui.horizontal(|ui| {
        ui.label(format!("Sweep {}", sweep.quantity));
        for (label, end) in ["from", "to"].into_iter().zip(&mut sweep.ends) {
            ui.label(muted(label));
            let typed = number_field(ui, label, *end, &(f64::MIN..=f64::MAX), unit, 64.0);
            *end = typed.and_then(|value| value.number()).filter(|number| number.is_finite()).unwrap_or(*end);
        }
        ui.label(muted(format!("{unit} in")));
        ui.add(egui::DragValue::new(&mut sweep.count).range(2..=MAX_RUNS).speed(0.05).suffix(" runs"));
        let purpose = "Repeat all that is on the timeline with each value, and draw the plots of each";
        requests.extend(ui.button("Sweep").on_hover_text(purpose).clicked().then(|| Request::Sweep(sweep.clone())));
        !ui.button("Done").clicked()
    });
    row.inner
}

pub fn show(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    let runs = view.playback().runs();
    if runs.all().is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (index, run) in runs.all().iter().enumerate() {
            let label = format!(
                "{}{}{}",
                run.name,
                if run.shows_ghost { " · ghost" } else { "" },
                if run.is_being_played() { " …" } else { "" }
            );
            let button =
                egui::Button::new(RichText::new(label).color(color_of(index))).wrap_mode(egui::TextWrapMode::Extend);
            let menu = egui::Popup::menu(&ui.add(button)).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            menu.show(|ui| run_menu(ui, (index, run), runs.can_pin(), requests));
        }
    });
}

fn run_menu(ui: &mut Ui, (index, run): (usize, &Run), can_pin: bool, requests: &mut Vec<Request>) {
    let count = requests.len();
    let mut name = run.name.clone();
    if let Origin::Swept(quantity, value) = &run.origin
        && ui.button("Apply this value").clicked()
    {
        requests.push(Request::Edit(quantity.command(*value)));
    }
    if ui.button(if run.shows_ghost { "Hide its ghost" } else { "Show as a ghost" }).clicked() {
        requests.push(Request::ChangeRun(index, RunChange::ToggleGhost));
    }
    if !run.is_pinned() && ui.add_enabled(can_pin, egui::Button::new("Pin")).clicked() {
        requests.push(Request::ChangeRun(index, RunChange::Pin));
    }
    if ui.button("Remove").clicked() {
        requests.push(Request::ChangeRun(index, RunChange::Remove));
    }
    if requests.len() > count {
        ui.close();
    }
    if run.is_pinned() {
        let label = ui.label(muted("Its name"));
        let field =
            ui.add(egui::TextEdit::singleline(&mut name).char_limit(40).desired_width(140.0)).labelled_by(label.id);
        requests.extend(field.changed().then_some(Request::ChangeRun(index, RunChange::Rename(name))));
    }
}
