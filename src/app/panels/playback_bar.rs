//! The bar along the bottom: playing, stepping, the speed, and the track to scrub along.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Color32, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::buttons::command_button;
use super::context::{AppView, Request};
use crate::app::input::{Command, DockTab};
use crate::app::session::{Playback, SPEEDS};
use crate::app::view::Overlay;
use crate::editor::{Icon, meters, theme};

/// The track spans at least this many seconds, so that it does not race at the start.
const SHORTEST: f64 = 10.0;

/// `dock` is the tab that is open, whose button is lit.
pub fn show(ui: &mut Ui, view: AppView, dock: Option<DockTab>, requests: &mut Vec<Request>) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let (is_paused, speed) = (view.playback().is_paused(), view.playback().speed());
    for (icon, command, is_lit) in [
        (Icon::Reset, Command::Reset, false),
        (Icon::StepBack, Command::StepBack, false),
        (if is_paused { Icon::Play } else { Icon::Pause }, Command::Pause, is_paused),
        (Icon::Step, Command::Step, false),
    ] {
        requests.extend(command_button(ui, view, icon, command, is_lit));
    }
    let shown = RichText::new(format!("{speed}×")).color(if speed == 1.0 { theme::TEXT } else { theme::ACCENT });
    let menu = egui::ComboBox::from_id_salt("speed").width(72.0).height(300.0).selected_text(shown).show_ui(ui, |ui| {
        let chosen =
            SPEEDS.into_iter().filter(|&choice| ui.selectable_label(choice == speed, format!("{choice}×")).clicked());
        requests.extend(chosen.map(Request::SetSpeed));
    });
    menu.response.on_hover_text("Slow motion, or fast (- and =)");
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        let stays_open = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::new("Overlays").config(stays_open).ui(ui, |ui| {
            for (overlay, label) in Overlay::ALL {
                if ui.checkbox(&mut view.overlays.shows(overlay), label).clicked() {
                    requests.push(Request::ToggleOverlay(overlay));
                }
            }
        });
        for tab in DockTab::ALL.into_iter().rev() {
            requests.extend(command_button(ui, view, tab.icon(), Command::ShowDock(tab), dock == Some(tab)));
        }
        ui.add_space(6.0);
        ui.label(RichText::new(format!("{:8.2} s", view.sim().time())).monospace());
        track(ui, view.playback(), requests);
    });
}

/// The colour of an event's mark on the track.
fn color_of(kind: &str) -> Color32 {
    match kind {
        "break" | "script_error" => theme::ERROR,
        "latch" | "release" => theme::GO,
        "enter" | "exit" => theme::LINK,
        _ => theme::MUTED,
    }
}

fn track(ui: &mut Ui, playback: &Playback, requests: &mut Vec<Request>) {
    let (whole, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(40.0), 28.0), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::slider(true, playback.sim().time(), "Timeline"));
    let (history, rail) =
        (playback.timeline().history(), Rect::from_center_size(whole.center(), vec2(whole.width() - 24.0, 12.0)));
    let ([first, last], now) = (history.times(), playback.sim().time());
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

    if let Some(step) = playback.timeline().sought() {
        let time = now + (step as f64 - playback.sim().step_count() as f64) * playback.sim().step_time();
        let center = pos2(meters::along(rail, share(time.clamp(first, last))), rail.center().y);
        ui.painter().circle_stroke(center, 6.0, Stroke::new(1.5, theme::ACCENT));
    }

    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let near: Vec<_> = marks().filter(|(x, _)| (x - pointer.x).abs() < 3.0).map(|(_, mark)| mark).take(6).collect();
    // A click on a mark goes to its event exactly.
    let marked = near.first().filter(|_| pointer.y < rail.top() + 2.0 && !response.dragged()).map(|mark| mark.0);
    let time = marked.unwrap_or(first + span * f64::from((pointer.x - rail.left()) / rail.width())).clamp(first, last);
    let lines = near.iter().map(|(time, words, _)| format!("\n{time:.2} s  {words}"));
    let tip: String = [format!("{time:.2} s")].into_iter().chain(lines).collect();
    if response.is_pointer_button_down_on() || response.clicked() {
        requests.push(Request::Seek(time));
    } else {
        response.on_hover_text_at_pointer(tip);
    }
}
