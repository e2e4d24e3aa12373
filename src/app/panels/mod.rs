//! The panels around the viewport. Each keeps its own interface state, reads the rest through an [`AppView`], and
//! returns [`Request`]s.

mod buttons;
mod console;
mod context;
mod devices;
mod gallery;
pub mod hud;
mod layout;
mod loads;
mod menu_bar;
mod playback_bar;
mod plots;
mod questions;
mod runs;
mod shortcut_list;
mod toolbar;

use egui::{Panel, Ui};

use super::input::{Command, DockTab};
use super::session::EventLog;
use crate::editor::{Document, Inspector, Outliner, Quantity, joint_sliders, theme};
use console::Console;
pub use context::{AppView, Request};
pub use layout::Layout;
use loads::LoadTable;
use plots::Plots;

type ShowGroup = fn(&mut Panels, &mut Ui, AppView) -> Vec<Request>;

#[derive(Default)]
pub struct Panels {
    layout: Layout,
    outliner: Outliner,
    inspector: Inspector,
    console: Console,
    plots: Plots,
    loads: LoadTable,
    gallery: gallery::Gallery,
}

impl Panels {
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn layout_mut(&mut self) -> &mut Layout {
        &mut self.layout
    }

    /// Starts afresh for a scene that has just been opened. Its plots are shown, or an imported machine's joints.
    pub fn reset_for(&mut self, document: &Document) {
        (self.outliner, self.inspector, self.plots.sweep) = Default::default();
        let (scene, is_imported) = (document.scene(), document.import.is_some());
        let has_sliders = is_imported && scene.joints().any(|joint| joint.moving_axes().next().is_some());
        self.layout.dock =
            (!scene.view.plots.is_empty()).then_some(DockTab::Plots).or(has_sliders.then_some(DockTab::Joints));
    }

    /// Opens the plots, with a sweep of `quantity` around its present `value` ready to start.
    pub fn offer_sweep(&mut self, quantity: Quantity, value: f64) {
        (self.layout.dock, self.plots.sweep) = (Some(DockTab::Plots), Some(runs::sweep_around(quantity, value)));
    }

    /// Opens the console if a script has failed since the last call.
    pub fn reveal_new_errors(&mut self, log: &EventLog) {
        self.layout.shows_console |= self.console.filter_for_new_errors(log);
    }

    /// The groups of panels, in the order in which they are drawn. Each group's requests are carried out before the next
    /// is drawn, because one click can reach two groups: it may undo an edit, end the typing in a field of the
    /// inspector, or select the object which that field has just renamed.
    pub const GROUPS: [ShowGroup; 3] = [Self::show_bars, Self::show_inspector, Self::show_lists];

    fn show_bars(&mut self, ui: &mut Ui, view: AppView) -> Vec<Request> {
        let mut requests = Vec::new();
        Panel::top("bars").frame(theme::panel()).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            // In play, the tools are put away and the other buttons move up beside the menus.
            let (layout, gallery) = (&self.layout, &mut self.gallery);
            let buttons = |ui: &mut Ui, requests: &mut _| {
                (!layout.shows_editor).then(|| toolbar::view_buttons(ui, view, layout, requests))
            };
            egui::MenuBar::new().ui(ui, |ui| {
                menu_bar::show(ui, view, gallery, &mut requests, |ui, requests| _ = buttons(ui, requests))
            });
            if layout.shows_editor {
                ui.horizontal(|ui| toolbar::show(ui, view, layout, &mut requests));
            }
        });
        Panel::bottom("playback")
            .frame(theme::panel())
            .show(ui, |ui| ui.horizontal(|ui| playback_bar::show(ui, view, self.layout.dock, &mut requests)));
        requests
    }

    fn show_inspector(&mut self, ui: &mut Ui, view: AppView) -> Vec<Request> {
        if !self.layout.shows_editor {
            return Vec::new();
        }
        let panel = Panel::right("inspector").default_size(self.layout.inspector_width).size_range(300.0..=640.0);
        let shown = panel.frame(theme::panel()).show(ui, |ui| self.inspector.show(ui, view.editor()));
        self.layout.inspector_width = shown.response.rect.width();
        shown.inner.into_iter().map(Request::Edit).collect()
    }

    /// The outliner, the console and the dock.
    fn show_lists(&mut self, ui: &mut Ui, view: AppView) -> Vec<Request> {
        let mut requests = Vec::new();
        if self.layout.shows_editor {
            let panel = Panel::left("outliner").default_size(self.layout.outliner_width).size_range(120.0..=400.0);
            let shown = panel.frame(theme::panel()).show(ui, |ui| self.outliner.show(ui, view.editor()));
            self.layout.outliner_width = shown.response.rect.width();
            requests.extend(shown.inner.into_iter().map(Request::Edit));
        }
        if self.layout.shows_console {
            let frame = theme::panel().inner_margin(egui::Margin::symmetric(12, 8));
            let panel = bottom_panel("console", self.layout.console_height, 80.0).frame(frame);
            let shown = panel.show(ui, |ui| self.console.show(ui, view.playback().log(), &mut requests));
            self.layout.console_height = shown.response.rect.height();
        }
        if let Some(tab) = self.layout.dock {
            let shown = bottom_panel("dock", self.layout.dock_height, 120.0).show(ui, |ui| match tab {
                DockTab::Plots => self.plots.show(ui, view, &mut requests),
                DockTab::Loads => self.loads.show(ui, view, &mut requests),
                DockTab::Joints => {
                    let (commands, is_closed) = joint_sliders::show(ui, view.editor());
                    requests.extend(commands.into_iter().map(Request::Edit));
                    requests.extend(is_closed.then_some(Request::Run(Command::ShowDock(tab))));
                }
            });
            self.layout.dock_height = shown.response.rect.height();
        }
        requests
    }

    /// Draws the question that is being asked, or else the list of shortcuts or of devices, over everything else.
    #[must_use]
    pub fn show_modal(&mut self, context: &egui::Context, view: AppView) -> Vec<Request> {
        if let Some(question) = view.files.question() {
            (self.layout.shows_shortcuts, self.layout.shows_devices) = (false, false);
            return questions::show(context, question, &view.session.document().name);
        }
        self.layout.shows_shortcuts = self.layout.shows_shortcuts && shortcut_list::show(context);
        let mut requests = Vec::new();
        self.layout.shows_devices = self.layout.shows_devices && devices::show(context, view, &mut requests);
        requests
    }
}

/// Sizes are in points.
fn bottom_panel(name: &'static str, height: f32, min_height: f32) -> Panel {
    Panel::bottom(name).frame(theme::panel()).resizable(true).default_size(height).min_size(min_height)
}
