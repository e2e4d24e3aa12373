//! The menus, and the status line beside them.

use egui::{RichText, Ui};

use super::buttons::menu_items;
use super::context::{AppView, Request};
use super::gallery::Gallery;
use crate::app::input::{Command, DockTab};
use crate::app::platform::Devices;
use crate::editor::meters::muted;
use crate::editor::{Action, theme};
use crate::render::Quality;
use crate::scene::Impacts;

/// `buttons` go at its right end.
pub fn show(
    ui: &mut Ui,
    view: AppView,
    gallery: &mut Gallery,
    requests: &mut Vec<Request>,
    buttons: impl FnOnce(&mut Ui, &mut Vec<Request>),
) {
    ui.spacing_mut().button_padding = egui::vec2(9.0, 2.0);
    ui.menu_button("File", |ui| file_menu(ui, view, requests));
    ui.menu_button("Edit", |ui| edit_menu(ui, view, requests));
    ui.menu_button("View", |ui| view_menu(ui, view, requests));
    ui.menu_button("Scenes", |ui| gallery.show(ui, &view.session.document().name, requests));
    ui.menu_button("Impacts", |ui| impacts_menu(ui, view, requests));
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        buttons(ui, requests);
        status(ui, view);
    });
}

fn file_menu(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    menu_items(ui, view, [Command::New, Command::Open, Command::OpenByPath], requests);
    ui.add_enabled_ui(!view.files.recent().is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in view.files.recent() {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
                    requests.push(Request::OpenFile(path.clone()));
                }
            }
        })
    });
    ui.separator();
    menu_items(ui, view, [Command::Save, Command::SaveAs, Command::SaveByPath], requests);
    ui.separator();
    menu_items(ui, view, [Command::AddModel, Command::Import], requests);
    ui.menu_button("Export", |ui| {
        menu_items(
            ui,
            view,
            [Command::ExportPrefab, Command::ExportGltf, Command::ExportAnimation, Command::ExportFilm],
            requests,
        )
    });
    menu_items(ui, view, [Command::Export, Command::Screenshot], requests);
    ui.separator();
    menu_items(ui, view, [Command::Quit], requests);
}

fn edit_menu(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    menu_items(ui, view, [Action::Undo, Action::Redo].map(Command::Edit), requests);
    ui.separator();
    menu_items(ui, view, [Action::Copy, Action::Paste, Action::Duplicate, Action::Delete].map(Command::Edit), requests);
    ui.separator();
    menu_items(ui, view, [Action::SelectAll, Action::SelectMachine, Action::KeepPose].map(Command::Edit), requests);
    menu_items(ui, view, [Command::RecordCues], requests);
    ui.separator();
    ui.menu_button("Arrange", |ui| menu_items(ui, view, Action::ARRANGING.map(Command::Edit), requests));
    menu_items(ui, view, [Command::MakeMachine, Command::Edit(Action::Unpack)], requests);
}

fn view_menu(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    menu_items(ui, view, [Command::Frame, Command::SwitchCamera, Command::KeepView, Command::NextMachine], requests);
    menu_items(ui, view, [0, 1, 2].map(Command::LookAlong), requests);
    ui.separator();
    menu_items(ui, view, [Command::ShowPanels, Command::ShowConsole, Command::ShowKeys], requests);
    menu_items(ui, view, DockTab::ALL.map(Command::ShowDock), requests);
    menu_items(ui, view, [Command::ShowShortcuts, Command::ShowDevices], requests);
    ui.separator();
    ui.menu_button("Quality", |ui| {
        for quality in [None, Some(Quality::Low), Some(Quality::Medium), Some(Quality::High)] {
            let label = quality.map_or("Automatic".into(), |quality| format!("{quality:?}"));
            if ui.radio(view.preferences.quality == quality, label).clicked() {
                requests.push(Request::SetQuality(quality));
            }
        }
    });
    ui.menu_button("Memory for rewinding", |ui| {
        for megabytes in [64, 256, 1024, 4096] {
            if ui.radio(view.preferences.rewind_budget == megabytes << 20, format!("{megabytes} MB")).clicked() {
                requests.push(Request::SetRewindBudget(megabytes << 20));
            }
        }
    });
}

fn impacts_menu(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    for &model in Impacts::ALL {
        let (label, outcome) = describe(model);
        if ui.radio(view.sim().scene().world.impacts == model, label).clicked() {
            requests.push(Request::SetImpacts(model));
        }
        ui.indent(label, |ui| ui.label(muted(outcome).small()));
    }
}

/// An impact model's name, and what comes of it.
fn describe(model: Impacts) -> (&'static str, &'static str) {
    match model {
        Impacts::Propagating => ("Propagating", "As a wave: right for the cradle, and keeps symmetry"),
        Impacts::Simultaneous => ("Simultaneous", "All at once: keeps symmetry, but fails the cradle"),
        Impacts::Pairwise => ("Pairwise", "Pair by pair: right for the cradle, but breaks symmetry"),
    }
}

/// The labels are added from right to left.
fn status(ui: &mut Ui, view: AppView) {
    let (warning, playback) = (|text: String| RichText::new(text).color(theme::ACCENT), view.playback());
    if playback.timeline().is_rewound() {
        ui.label(warning("Rewound. Playing or editing goes on from here.".into()));
    } else if playback.is_paused() {
        ui.label(warning("Paused".into()));
    } else if playback.is_repeating() {
        ui.label(warning("Repeating your drive. Work a control to take over.".into()));
    } else if playback.pace() < 0.9 {
        ui.label(warning(format!("Running at {:.0} %", 100.0 * playback.pace())))
            .on_hover_text("This machine cannot keep up, so time passes more slowly");
    }
    let model = view.sim().scene().world.impacts;
    if model != Impacts::default() {
        let (label, outcome) = describe(model);
        ui.label(warning(format!("Impacts: {}", label.to_lowercase()))).on_hover_text(outcome);
    }
    if let Some(cause) = playback.log().inaccuracy() {
        ui.label(warning("Not accurate".into())).on_hover_text(cause);
    }
    if view.session.document().is_changed() {
        ui.label(muted("Unsaved changes"));
    }
    if !Devices::ARE_BUILT {
        ui.label(muted("No sound or gamepad")).on_hover_text(super::devices::NOT_BUILT);
    }
    if let Some(cause) = view.files.recovery_warning() {
        ui.colored_label(theme::ERROR, "No recovery copy").on_hover_text(cause);
    }
}
