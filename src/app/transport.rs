//! The bar along the bottom: playing, stepping, the speed, and the track to scrub along.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Color32, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::bars::button;
use super::command::Command;
use super::panels::Dock;
use super::sandbox::Sandbox;
use super::timeline::SPEEDS;
use crate::editor::{Icon, meters, theme};

/// The track spans at least this many seconds, so that it does not race at the start.
const SHORTEST: f64 = 10.0;

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    ui.spacing_mut().item_spacing.x = 3.0;
    button(ui, sandbox, Icon::Reset, Command::Reset, false);
    button(ui, sandbox, Icon::StepBack, Command::StepBack, false);
    button(ui, sandbox, if sandbox.paused { Icon::Play } else { Icon::Pause }, Command::Pause, sandbox.paused);
    button(ui, sandbox, Icon::Step, Command::Step, false);
    let speed = &mut sandbox.timeline.speed;
    let shown = RichText::new(format!("{speed}×")).color(if *speed == 1.0 { theme::TEXT } else { theme::ACCENT });
    let menu = egui::ComboBox::from_id_salt("speed").width(72.0).height(300.0).selected_text(shown);
    let choice = menu.show_ui(ui, |ui| SPEEDS.map(|choice| ui.selectable_value(speed, choice, format!("{choice}×"))));
    choice.response.on_hover_text("Slow motion, or fast (- and =)");
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        let stays_open = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::new("Overlays").config(stays_open).ui(ui, |ui| sandbox.overlays.show_choices(ui));
        button(ui, sandbox, Icon::Loads, Command::ShowLoads, sandbox.dock == Some(Dock::Loads));
        button(ui, sandbox, Icon::Plot, Command::ShowPlots, sandbox.dock == Some(Dock::Plots));
        ui.add_space(6.0);
        ui.label(RichText::new(format!("{:8.2} s", sandbox.sim.time())).monospace());
        track(ui, sandbox);
    });
}

fn color_of(kind: &str) -> Color32 {
    match kind {
        "break" | "script_error" => theme::ERROR,
        "latch" | "release" => theme::GO,
        "enter" | "exit" => theme::LINK,
        _ => theme::MUTED,
    }
}

fn track(ui: &mut Ui, sandbox: &mut Sandbox) {
    let (whole, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(40.0), 28.0), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::slider(true, sandbox.sim.time(), "Timeline"));
    let (history, rail) =
        (&sandbox.timeline.history, Rect::from_center_size(whole.center(), vec2(whole.width() - 24.0, 12.0)));
    let ([first, last], now) = (history.times(), sandbox.sim.time());
    let span = (last - first).max(SHORTEST);
    let share = |time: f64| (time - first) / span;
    meters::fill(ui, rail, [0.0, 1.0], ui.visuals().extreme_bg_color);
    meters::fill(ui, rail, [0.0, share(last)], theme::RAISED);
    meters::fill(ui, rail, [0.0, share(now)], theme::ACCENT.gamma_multiply(0.55));
    let marks =
        || history.marks().filter(|(time, ..)| *time >= first).map(|mark| (meters::along(rail, share(mark.0)), mark));
    let mut drawn = (f32::MIN, "");
    for (x, &(.., kind)) in marks() {
        if x - drawn.0 >= 2.0 || kind != drawn.1 {
            ui.painter().vline(x, whole.top() + 1.0..=whole.top() + 8.0, Stroke::new(1.5, color_of(kind)));
            drawn = (x, kind);
        }
    }
    ui.painter().circle(
        pos2(meters::along(rail, share(now)), rail.center().y),
        6.0,
        theme::ACCENT,
        Stroke::new(1.5, theme::PANEL),
    );

    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let near: Vec<_> = marks().filter(|(x, _)| (x - pointer.x).abs() < 3.0).map(|(_, mark)| mark).take(6).collect();
    // A click on a mark goes to its event exactly.
    let marked = near.first().filter(|_| pointer.y < rail.top() + 2.0 && !response.dragged()).map(|mark| mark.0);
    let time = marked.unwrap_or(first + span * f64::from((pointer.x - rail.left()) / rail.width())).clamp(first, last);
    let lines = near.iter().map(|(time, words, _)| format!("\n{time:.2} s  {words}"));
    let tip: String = [format!("{time:.2} s")].into_iter().chain(lines).collect();
    if response.is_pointer_button_down_on() || response.clicked() {
        sandbox.seek(history.step_at(time));
    } else {
        response.on_hover_text_at_pointer(tip);
    }
}
