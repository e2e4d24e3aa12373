//! The bar along the top, and the viewport under it.

use egui::{PointerButton, RichText, Ui};
use glam::DVec2;

use super::command::Command;
use super::sandbox::Sandbox;
use super::{hud, theme};
use crate::scene::{BUILT_IN, Channel, Impacts, Scene};

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin::symmetric(8, 6));
    egui::Panel::top("bar").frame(frame).show(ui, |ui| egui::MenuBar::new().ui(ui, |ui| bar(ui, sandbox)));
    sandbox.console.show(ui);
    egui::CentralPanel::no_frame().show(ui, |ui| {
        steer_camera(ui, sandbox);
        hud::show(ui, sandbox);
    });
    sandbox.opener.show(ui.ctx());
}

fn bar(ui: &mut Ui, sandbox: &mut Sandbox) {
    ui.spacing_mut().button_padding = egui::vec2(10.0, 3.0);
    ui.menu_button("File", |ui| {
        for command in [Command::Open, Command::OpenByPath, Command::Quit] {
            let (label, key, _) = command.words();
            if ui.add(egui::Button::new(label).shortcut_text(key)).clicked() {
                sandbox.run(command);
            }
        }
    });
    ui.menu_button("Scenes", |ui| {
        for scene in BUILT_IN {
            if ui.selectable_label(sandbox.name == scene.name, scene.name).on_hover_text(scene.summary).clicked() {
                sandbox.adopt(Scene::built_in(scene.name), scene.name.into());
            }
        }
    });
    ui.menu_button("Impacts", |ui| impact_models(ui, sandbox));
    ui.separator();
    let camera = match (sandbox.camera.is_chasing(), &sandbox.sim.scene().view.follow) {
        (true, _) => "Camera: chase",
        (false, Some(_)) => "Camera: orbit",
        (false, None) => "Reset view",
    };
    for (command, label, lit) in [
        (Command::Pause, sandbox.paused.then_some("Resume"), sandbox.paused),
        (Command::Step, None, false),
        (Command::Reset, None, false),
        (Command::SwitchCamera, Some(camera), false),
        (Command::ShowKeys, None, false),
        (Command::ShowConsole, None, sandbox.console.is_open),
    ] {
        let (usual_label, key, purpose) = command.words();
        let fill = if lit { ui.visuals().selection.bg_fill } else { theme::RAISED };
        let button = ui.add(egui::Button::new(label.unwrap_or(usual_label)).fill(fill).min_size(egui::vec2(72.0, 0.0)));
        // Space and Enter work the scene, so a button must not keep the focus and answer them too.
        button.surrender_focus();
        if button.on_hover_text(format!("{purpose}  ({key})")).clicked() {
            sandbox.run(command);
        }
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.label(RichText::new(format!("{:8.2} s", sandbox.sim.time())).monospace());
        if sandbox.paused {
            ui.label(RichText::new("Paused").color(theme::ACCENT));
        } else if sandbox.clock.pace() < 0.9 {
            let warning =
                RichText::new(format!("Running at {:.0} %", 100.0 * sandbox.clock.pace())).color(theme::ACCENT);
            ui.label(warning).on_hover_text("This machine cannot keep up, so time passes more slowly");
        }
        let model = sandbox.sim.scene().world.impacts;
        if model != Impacts::default() {
            let (label, outcome) = model_words(model);
            ui.label(RichText::new(format!("Impacts: {}", label.to_lowercase())).color(theme::ACCENT))
                .on_hover_text(outcome);
        }
    });
}

fn impact_models(ui: &mut Ui, sandbox: &mut Sandbox) {
    for &model in Impacts::ALL {
        let (label, outcome) = model_words(model);
        if ui.radio(sandbox.sim.scene().world.impacts == model, label).clicked() {
            sandbox.choose_impacts(model);
        }
        ui.indent(label, |ui| ui.label(RichText::new(outcome).small().color(theme::MUTED)));
    }
}

fn model_words(model: Impacts) -> (&'static str, &'static str) {
    match model {
        Impacts::Propagating => ("Propagating", "Right for the cradle, and keeps symmetry"),
        Impacts::Simultaneous => ("All at once", "Keeps symmetry, but fails the cradle"),
        Impacts::Pairwise => ("Pair by pair", "Right for the cradle, but breaks symmetry"),
    }
}

fn steer_camera(ui: &mut Ui, sandbox: &mut Sandbox) {
    let response = ui.interact(ui.max_rect(), egui::Id::unique("viewport"), egui::Sense::CLICK | egui::Sense::DRAG);
    let window = ui.ctx().content_rect();
    let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into()) / f64::from(window.height());
    if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        sandbox.camera.turn(drag);
    } else if response.dragged() {
        sandbox.camera.pan(drag);
    }
    if response.hovered() {
        sandbox.camera.zoom(ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta()).into());
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.double_clicked()) {
        let point = (pointer - window.center()) / window.size() * 2.0;
        let ray = sandbox
            .camera
            .viewpoint(&sandbox.sim)
            .ray(DVec2::new(point.x.into(), (-point.y).into()), window.aspect_ratio().into());
        if let Some((_, hit)) = sandbox.sim.world().cast_ray(&ray, f64::INFINITY, Channel::Visibility.bit(), |_| true) {
            sandbox.camera.orbit_about(ray.at(hit.distance));
        }
    }
}
