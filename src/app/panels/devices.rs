//! The box that sets the volume, and what the gamepad's inputs do.

use egui::{RichText, Ui};

use super::context::{AppView, Request};
use super::questions::modal;
use crate::app::input::gamepad::name_of;
use crate::app::input::{Binding, Command, Gamepad};
use crate::app::platform::Devices;
use crate::editor::meters::muted;
use crate::editor::theme;
use crate::scene::{Control, Pad, shortened};

pub const NOT_BUILT: &str = "This build has no sound and no gamepad. Start Derrick with scripts/run, or install libasound2-dev and \
    libudev-dev and build it with --features devices.";

/// Returns whether the box stays open.
pub fn show(context: &egui::Context, view: AppView, requests: &mut Vec<Request>) -> bool {
    let shown = modal(context, |ui| {
        ui.heading("Sound and gamepad");
        if !Devices::ARE_BUILT {
            ui.label(RichText::new(NOT_BUILT).color(theme::ACCENT));
        }
        sound(ui, view, requests);
        ui.separator();
        let state = view.playback().gamepad().state();
        ui.label(state.map_or("No gamepad is plugged in.".into(), |state| format!("Gamepad: {}", state.name)));
        ui.label(muted("Start pauses, Select changes the camera, and the right stick turns it while LB is held. To bind an input, open its list and push it."));
        let height = (ui.ctx().content_rect().height() - 300.0).max(80.0);
        egui::ScrollArea::vertical().max_height(height).show(ui, |ui| {
            egui::Grid::new("bindings").spacing([10.0, 3.0]).show(ui, |ui| {
                view.playback()
                    .machine()
                    .controls()
                    .for_each(|control| binding_row(ui, control, view.playback().gamepad(), requests))
            })
        });
        ui.add_space(6.0);
        ui.button("Close").clicked()
    });
    !shown.inner && !shown.should_close()
}

fn sound(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    let (mut volume, mut is_muted) = (view.preferences.volume.min(100.0), view.preferences.is_muted);
    ui.horizontal(|ui| {
        let label = ui.label("Volume");
        ui.spacing_mut().slider_width = 220.0;
        let slider = ui
            .add_enabled(!is_muted, egui::Slider::new(&mut volume, 1.0..=100.0).integer().suffix(" %"))
            .labelled_by(label.id);
        requests.extend(slider.changed().then_some(Request::SetVolume(volume)));
        requests.extend(ui.checkbox(&mut is_muted, "Mute").changed().then_some(Request::Run(Command::Mute)));
    });
    if Devices::ARE_BUILT && !view.has_speaker && !is_muted {
        ui.label(muted("No sound device was found."));
    }
}

fn binding_row(ui: &mut Ui, control: &Control, gamepad: &Gamepad, requests: &mut Vec<Request>) {
    let (label, old) = (Gamepad::label_of(control), gamepad.binding_of(control));
    let mut new = old;
    ui.label(shortened(label, 26));
    for (side, input) in new.inputs.iter_mut().enumerate() {
        let menu = egui::ComboBox::from_id_salt((&control.name, side))
            .width(84.0)
            .height(300.0)
            .selected_text(input.map_or("–", name_of));
        let shown = menu.show_ui(ui, |ui| {
            for option in [None].into_iter().chain(Pad::ALL.iter().copied().map(Some)) {
                ui.selectable_value(input, option, option.map_or("none", name_of));
            }
            if let Some(pushed) = gamepad.state().and_then(|state| state.pushed()) {
                *input = Some(pushed);
                ui.close();
            }
        });
        shown.response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::ComboBox, true, format!("{label} {}", ["+", "−"][side]))
        });
    }
    ui.checkbox(&mut new.is_shifted, "with LB").on_hover_text("Its stick answers only while the left bumper is held");
    let binding: Option<Option<Binding>> = match gamepad.is_rebound(control) && ui.button("Default").clicked() {
        true => Some(None),
        false => (new != old).then_some(Some(new)),
    };
    requests.extend(binding.map(|binding| Request::Bind(label.into(), binding)));
    ui.end_row();
}
