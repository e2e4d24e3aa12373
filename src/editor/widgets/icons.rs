//! The toolbar's icons, drawn as polylines on a 20×20 grid so that they are sharp at any scale.

use egui::{Color32, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::meters::muted;
use super::theme;

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    StepBack,
    Plot,
    Loads,
    Sliders,
    Reset,
    Grab,
    Move,
    Rotate,
    Resize,
    Join,
    Undo,
    Redo,
    Snap,
    Local,
    Machine,
    Keep,
    Frame,
    Camera,
    Keys,
    Console,
    Sound,
    Muted,
}

impl Icon {
    /// The icon's polylines, each as alternating x and y coordinates.
    #[rustfmt::skip]
    fn lines(self) -> &'static [&'static [u8]] {
        match self {
            Self::Play => &[&[6, 3, 16, 10, 6, 17, 6, 3]],
            Self::Pause => &[&[5, 4, 8, 4, 8, 16, 5, 16, 5, 4], &[12, 4, 15, 4, 15, 16, 12, 16, 12, 4]],
            Self::Step => &[&[4, 4, 12, 10, 4, 16, 4, 4], &[16, 4, 16, 16]],
            Self::StepBack => &[&[16, 4, 8, 10, 16, 16, 16, 4], &[4, 4, 4, 16]],
            Self::Reset => &[&[3, 11, 5, 15, 8, 17, 12, 17, 15, 15, 17, 12, 17, 8, 15, 5, 12, 3, 8, 3, 3, 7], &[3, 2, 3, 7, 8, 7]],
            Self::Plot => &[&[2, 3, 2, 17, 18, 17], &[5, 13, 8, 6, 12, 12, 17, 5]],
            Self::Loads => &[&[3, 4, 17, 4], &[3, 8, 13, 8], &[3, 12, 10, 12], &[3, 16, 6, 16]],
            Self::Sliders => &[&[2, 5, 18, 5], &[7, 2, 7, 8], &[2, 10, 18, 10], &[14, 7, 14, 13], &[2, 15, 18, 15], &[9, 12, 9, 18]],
            Self::Grab => &[&[5, 2, 16, 11, 11, 12, 14, 17, 11, 18, 9, 13, 5, 16, 5, 2]],
            Self::Move => &[&[10, 2, 10, 18], &[2, 10, 18, 10], &[7, 5, 10, 2, 13, 5], &[7, 15, 10, 18, 13, 15], &[5, 7, 2, 10, 5, 13], &[15, 7, 18, 10, 15, 13]],
            Self::Rotate => &[&[17, 11, 15, 15, 12, 17, 8, 17, 5, 15, 3, 12, 3, 8, 5, 5, 8, 3, 12, 3, 17, 7], &[17, 2, 17, 7, 12, 7]],
            Self::Resize => &[&[3, 10, 10, 10, 10, 17, 3, 17, 3, 10], &[10, 10, 17, 3], &[11, 3, 17, 3, 17, 9]],
            Self::Join => &[&[2, 18, 8, 9], &[12, 7, 19, 9], &[10, 3, 12, 4, 13, 6, 12, 8, 10, 9, 8, 8, 7, 6, 8, 4, 10, 3]],
            Self::Undo => &[&[3, 8, 13, 8, 16, 9, 17, 12, 16, 15, 13, 16, 8, 16], &[7, 4, 3, 8, 7, 12]],
            Self::Redo => &[&[17, 8, 7, 8, 4, 9, 3, 12, 4, 15, 7, 16, 12, 16], &[13, 4, 17, 8, 13, 12]],
            Self::Snap => &[&[7, 3, 7, 17], &[13, 3, 13, 17], &[3, 7, 17, 7], &[3, 13, 17, 13]],
            Self::Local => &[&[10, 2, 17, 6, 17, 14, 10, 18, 3, 14, 3, 6, 10, 2], &[3, 6, 10, 10, 17, 6], &[10, 10, 10, 18]],
            Self::Machine => &[&[2, 11, 8, 11, 8, 17, 2, 17, 2, 11], &[12, 3, 18, 3, 18, 9, 12, 9, 12, 3], &[5, 11, 5, 6, 12, 6], &[8, 14, 15, 14, 15, 9]],
            Self::Keep => &[&[6, 3, 14, 3], &[8, 3, 8, 8, 5, 12, 15, 12, 12, 8, 12, 3], &[10, 12, 10, 18]],
            Self::Frame => &[&[3, 7, 3, 3, 7, 3], &[13, 3, 17, 3, 17, 7], &[17, 13, 17, 17, 13, 17], &[7, 17, 3, 17, 3, 13], &[8, 8, 12, 8, 12, 12, 8, 12, 8, 8]],
            Self::Camera => &[&[2, 5, 13, 5, 13, 15, 2, 15, 2, 5], &[13, 9, 18, 6, 18, 14, 13, 11]],
            Self::Keys => &[&[2, 5, 18, 5, 18, 15, 2, 15, 2, 5], &[6, 12, 14, 12], &[5, 8, 7, 8], &[9, 8, 11, 8], &[13, 8, 15, 8]],
            Self::Console => &[&[3, 5, 8, 10, 3, 15], &[10, 15, 17, 15]],
            Self::Sound => &[&[2, 7, 5, 7, 10, 3, 10, 17, 5, 13, 2, 13, 2, 7], &[13, 7, 14, 10, 13, 13], &[16, 4, 18, 10, 16, 16]],
            Self::Muted => &[&[2, 7, 5, 7, 10, 3, 10, 17, 5, 13, 2, 13, 2, 7], &[13, 7, 19, 13], &[19, 7, 13, 13]],
        }
    }

    pub fn paint(self, ui: &Ui, rect: Rect, color: Color32) {
        for line in self.lines() {
            let points = line.as_chunks().0.iter().map(|&[x, y]| {
                rect.center() + vec2(f32::from(x) - 10.0, f32::from(y) - 10.0) * (rect.height() / 20.0).min(0.92)
            });
            ui.painter().line(points.collect(), Stroke::new(1.5, color));
        }
    }
}

/// A toolbar button. `label` is its name for screen readers, and the first line of its tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str, explanation: &str, is_lit: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(30.0, 28.0), Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_lit, label));
    if is_lit || response.hovered() {
        ui.painter().rect_filled(rect, 5.0, if is_lit { ui.visuals().selection.bg_fill } else { theme::RAISED });
    }
    icon.paint(ui, rect, if is_lit { theme::ACCENT } else { theme::TEXT });
    response.on_hover_ui(|ui| {
        ui.label(label);
        ui.label(muted(explanation).small());
    })
}
