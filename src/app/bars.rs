//! The menu bar and the toolbar.

use egui::{RichText, Ui};

use super::command::{Command, MODIFIER};
use super::files::Departure;
use super::sandbox::Sandbox;
use crate::editor::meters::muted;
use crate::editor::{Action, Document, Icon, icon_button, theme};
use crate::render::Quality;
use crate::scene::{BUILT_IN, Field, Impacts, Scene};

pub fn menu_bar(ui: &mut Ui, sandbox: &mut Sandbox) {
    ui.spacing_mut().button_padding = egui::vec2(9.0, 2.0);
    ui.menu_button("File", |ui| {
        items(ui, sandbox, &[Command::New, Command::Open, Command::OpenByPath]);
        ui.add_enabled_ui(!sandbox.files.storage.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| recent_files(ui, sandbox))
        });
        ui.separator();
        items(ui, sandbox, &[Command::Save, Command::SaveAs, Command::SaveByPath]);
        items(ui, sandbox, &[Command::Export]);
        ui.separator();
        items(ui, sandbox, &[Command::Quit]);
    });
    ui.menu_button("Edit", |ui| {
        items(ui, sandbox, &[Action::Undo, Action::Redo].map(Command::Edit));
        ui.separator();
        items(ui, sandbox, &[Action::Copy, Action::Paste, Action::Duplicate, Action::Delete].map(Command::Edit));
        ui.separator();
        items(ui, sandbox, &[Action::SelectAll, Action::SelectMachine, Action::KeepPose].map(Command::Edit));
        items(ui, sandbox, &[Command::KeepDrive]);
    });
    ui.menu_button("View", |ui| {
        items(ui, sandbox, &[Command::Frame, Command::SwitchCamera]);
        ui.separator();
        items(
            ui,
            sandbox,
            &[
                Command::ShowPanels,
                Command::ShowConsole,
                Command::ShowKeys,
                Command::ShowPlots,
                Command::ShowLoads,
                Command::ShowShortcuts,
            ],
        );
        ui.separator();
        ui.menu_button("Quality", |ui| {
            ui.radio_value(&mut sandbox.quality, None, "Automatic");
            for quality in [Quality::Low, Quality::Medium, Quality::High] {
                ui.radio_value(&mut sandbox.quality, Some(quality), format!("{quality:?}"));
            }
        });
        ui.menu_button("Memory for rewinding", |ui| {
            for megabytes in [64, 256, 1024, 4096] {
                ui.radio_value(&mut sandbox.timeline.budget, megabytes << 20, format!("{megabytes} MB"));
            }
        });
    });
    ui.menu_button("Scenes", |ui| built_in_scenes(ui, sandbox));
    ui.menu_button("Impacts", |ui| impact_models(ui, sandbox));
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| status(ui, sandbox));
}

fn is_possible(command: Command, sandbox: &Sandbox) -> bool {
    match command {
        Command::Edit(action) => sandbox.editor.can(action),
        Command::Export => !sandbox.timeline.traces.all.is_empty(),
        _ => true,
    }
}

fn items(ui: &mut Ui, sandbox: &mut Sandbox, commands: &[Command]) {
    for &command in commands {
        let ((label, _, purpose), document) = (command.words(), &sandbox.editor.document);
        let edit = match command {
            Command::Edit(Action::Undo) => document.undo_label(),
            Command::Edit(Action::Redo) => document.redo_label(),
            _ => None,
        };
        let button =
            egui::Button::new(edit.map_or(label.to_owned(), |edit| format!("{label}: {}", edit.to_lowercase())))
                .shortcut_text(command.shortcut());
        if ui.add_enabled(is_possible(command, sandbox), button).on_hover_text(purpose).clicked() {
            sandbox.run(command);
        }
    }
}

fn recent_files(ui: &mut Ui, sandbox: &mut Sandbox) {
    for path in sandbox.files.storage.recent.clone() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
            sandbox.open(&path);
        }
    }
}

fn built_in_scenes(ui: &mut Ui, sandbox: &mut Sandbox) {
    for built_in in BUILT_IN {
        if ui
            .selectable_label(sandbox.editor.document.name == built_in.name, built_in.name)
            .on_hover_text(built_in.summary)
            .clicked()
        {
            let scene = Scene::built_in(built_in.name).expect("the built-in scenes are valid");
            sandbox.depart(Departure::To(Box::new(Document::new(scene, built_in.name.into(), None))));
        }
    }
}

fn impact_models(ui: &mut Ui, sandbox: &mut Sandbox) {
    for &model in Impacts::ALL {
        let (label, outcome) = model_words(model);
        if ui.radio(sandbox.sim.scene().world.impacts == model, label).clicked() {
            sandbox.editor.set_world("impacts", &model.value(), &mut sandbox.sim);
        }
        ui.indent(label, |ui| ui.label(muted(outcome).small()));
    }
}

fn model_words(model: Impacts) -> (&'static str, &'static str) {
    match model {
        Impacts::Propagating => ("Propagating", "As a wave: right for the cradle, and keeps symmetry"),
        Impacts::Simultaneous => ("Simultaneous", "All at once: keeps symmetry, but fails the cradle"),
        Impacts::Pairwise => ("Pairwise", "Pair by pair: right for the cradle, but breaks symmetry"),
    }
}

/// From right to left.
fn status(ui: &mut Ui, sandbox: &Sandbox) {
    let warning = |text: String| RichText::new(text).color(theme::ACCENT);
    if sandbox.timeline.is_rewound() {
        ui.label(warning("Rewound. Playing or editing goes on from here.".into()));
    } else if sandbox.paused {
        ui.label(warning("Paused".into()));
    } else if sandbox.clock.pace() < 0.9 {
        ui.label(warning(format!("Running at {:.0} %", 100.0 * sandbox.clock.pace())))
            .on_hover_text("This machine cannot keep up, so time passes more slowly");
    }
    let model = sandbox.sim.scene().world.impacts;
    if model != Impacts::default() {
        let (label, outcome) = model_words(model);
        ui.label(warning(format!("Impacts: {}", label.to_lowercase()))).on_hover_text(outcome);
    }
    if sandbox.editor.document.is_changed() {
        ui.label(muted("Unsaved changes"));
    }
}

pub fn toolbar(ui: &mut Ui, sandbox: &mut Sandbox) {
    ui.spacing_mut().item_spacing.x = 3.0;
    sandbox.editor.show_tools(ui, &mut sandbox.sim, MODIFIER);
    ui.separator();
    for (icon, action) in [(Icon::Undo, Action::Undo), (Icon::Redo, Action::Redo), (Icon::Keep, Action::KeepPose)] {
        button(ui, sandbox, icon, Command::Edit(action), false);
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        button(ui, sandbox, Icon::Panels, Command::ShowPanels, sandbox.shows_panels);
        button(ui, sandbox, Icon::Console, Command::ShowConsole, sandbox.console.is_open);
        button(ui, sandbox, Icon::Keys, Command::ShowKeys, sandbox.shows_keys);
        ui.separator();
        button(ui, sandbox, Icon::Camera, Command::SwitchCamera, sandbox.camera.is_chasing());
        button(ui, sandbox, Icon::Frame, Command::Frame, false);
    });
}

pub fn button(ui: &mut Ui, sandbox: &mut Sandbox, icon: Icon, command: Command, is_lit: bool) {
    let (label, _, purpose) = command.words();
    let explanation = format!("{purpose} ({})", command.shortcut());
    if ui
        .add_enabled_ui(is_possible(command, sandbox), |ui| icon_button(ui, icon, label, &explanation, is_lit))
        .inner
        .clicked()
    {
        sandbox.run(command);
    }
}
