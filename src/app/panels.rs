//! The window's layout.

use egui::{Panel, Ui};

use super::sandbox::Sandbox;
use super::steering::steer_camera;
use super::{bars, hud, loads, plots, questions, transport};
use crate::editor::theme;
use crate::scene::Scene;

/// What lies under the viewport.
#[derive(Clone, Copy, PartialEq)]
pub enum Dock {
    Plots,
    Loads,
}

impl Dock {
    /// A scene that has plots opens with them shown.
    pub fn for_scene(scene: &Scene) -> Option<Self> {
        (!scene.view.plots.is_empty()).then_some(Self::Plots)
    }
}

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    // All the edits of one press of the button are one undo step.
    if ui.input(|input| input.pointer.any_pressed() || !(input.pointer.any_down() || input.pointer.any_released())) {
        sandbox.editor.document.end_gesture();
    }
    Panel::top("bars").frame(theme::panel()).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        egui::MenuBar::new().ui(ui, |ui| bars::menu_bar(ui, sandbox));
        ui.horizontal(|ui| bars::toolbar(ui, sandbox));
    });
    Panel::bottom("transport").frame(theme::panel()).show(ui, |ui| ui.horizontal(|ui| transport::show(ui, sandbox)));
    if sandbox.shows_panels {
        // The inspector comes first, so that a field that is being left is taken before the selection changes.
        let inspector = Panel::right("inspector")
            .frame(theme::panel())
            .default_size(sandbox.layout.inspector)
            .size_range(300.0..=640.0);
        sandbox.layout.inspector =
            inspector.show(ui, |ui| sandbox.editor.show_inspector(ui, &mut sandbox.sim)).response.rect.width();
        let outliner = Panel::left("outliner")
            .frame(theme::panel())
            .default_size(sandbox.layout.outliner)
            .size_range(120.0..=400.0);
        sandbox.layout.outliner = outliner.show(ui, |ui| sandbox.editor.show_outliner(ui)).response.rect.width();
    }
    sandbox.console.show(ui, &mut sandbox.layout.console);
    sandbox.tend_timeline();
    if std::mem::take(&mut sandbox.editor.has_new_plot) {
        sandbox.dock = Some(Dock::Plots);
    }
    if let Some(dock) = sandbox.dock {
        let panel = Panel::bottom("dock")
            .frame(theme::panel())
            .resizable(true)
            .default_size(sandbox.layout.dock)
            .min_size(120.0);
        let contents = if dock == Dock::Plots { plots::show } else { loads::show };
        sandbox.layout.dock = panel.show(ui, |ui| contents(ui, sandbox)).response.rect.height();
    }
    egui::CentralPanel::no_frame().show(ui, |ui| {
        sandbox.viewport = ui.max_rect();
        if sandbox.viewport.size().min_elem() >= 1.0 {
            let response =
                ui.interact(sandbox.viewport, egui::Id::unique("viewport"), egui::Sense::CLICK | egui::Sense::DRAG);
            hud::show(ui, sandbox);
            sandbox.editor.show_viewport(ui, &response, &sandbox.lens(), &mut sandbox.sim);
            steer_camera(ui, &response, sandbox);
        }
    });
    questions::show(ui.ctx(), sandbox);
}
