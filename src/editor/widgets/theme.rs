//! The app's colours and spacing.

use std::sync::Arc;

use egui::{Color32, CornerRadius, FontId, Frame, Galley, Margin, Stroke, TextStyle, Vec2, vec2};

pub const PANEL: Color32 = Color32::from_rgb(27, 30, 36);
pub const RAISED: Color32 = Color32::from_rgb(54, 59, 69);
pub const TEXT: Color32 = Color32::from_rgb(238, 240, 244);
pub const MUTED: Color32 = Color32::from_rgb(172, 179, 191);
pub const ACCENT: Color32 = Color32::from_rgb(245, 176, 20);
/// The colour of success, of a drive's target and of velocities.
pub const GO: Color32 = Color32::from_rgb(104, 230, 156);
pub const LINK: Color32 = Color32::from_rgb(150, 205, 255);
pub const ERROR: Color32 = Color32::from_rgb(255, 146, 130);
/// The colours of X, Y and Z.
pub const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(240, 84, 84), Color32::from_rgb(110, 214, 84), Color32::from_rgb(76, 146, 255)];
/// The space around a tag's text, in points.
pub const TAG_MARGIN: Vec2 = vec2(6.0, 3.0);

/// Applies the theme to every widget.
pub fn install(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        for (kind, size) in
            [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 12.0), (TextStyle::Heading, 20.0)]
        {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.spacing.button_padding = vec2(10.0, 4.0);
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        // A blinking cursor would keep a paused window redrawing.
        visuals.text_cursor.blink = false;
        visuals.selection.bg_fill = ACCENT.gamma_multiply(0.3);
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        visuals.widgets.inactive.weak_bg_fill = RAISED;
        visuals.widgets.inactive.bg_fill = RAISED;
        visuals.extreme_bg_color = Color32::from_rgb(17, 19, 23);
        for widget in [&mut visuals.widgets.noninteractive, &mut visuals.widgets.inactive] {
            widget.fg_stroke.color = TEXT;
        }
    });
}

/// The frame of anything that floats over the scene.
pub fn card() -> Frame {
    Frame::new()
        .fill(PANEL.gamma_multiply(0.88))
        .corner_radius(CornerRadius::same(8))
        .inner_margin(Margin::symmetric(12, 9))
}

/// The frame of a side panel or a bar.
pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(8, 6))
}

/// Draws a tag, which is a line of text on a small card, with its `corner` at `at`.
pub fn tag(painter: &egui::Painter, corner: egui::Align2, at: egui::Pos2, text: String) {
    let text = tag_text(painter, text);
    draw_tag(painter, corner.anchor_size(at, text.size()).min, text);
}

pub fn tag_text(painter: &egui::Painter, text: String) -> Arc<Galley> {
    painter.layout_no_wrap(text, FontId::proportional(13.0), TEXT)
}

/// Draws a tag whose text is already laid out, with the text's top left corner at `at`.
pub fn draw_tag(painter: &egui::Painter, at: egui::Pos2, text: Arc<Galley>) {
    painter.rect_filled(egui::Rect::from_min_size(at, text.size()).expand2(TAG_MARGIN), 5.0, card().fill);
    painter.galley(at, text, TEXT);
}
