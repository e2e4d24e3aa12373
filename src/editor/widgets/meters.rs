//! Displays for numbers that change as the scene runs: text, bars and colours.

use egui::{Color32, Rect, Response, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::theme;

/// Formats a value to three or four figures with its unit. Forces, torques, energies and pressures get k, M or G.
pub fn quantity(value: f64, unit: &str) -> String {
    let prefixes: &[_] =
        if unit.starts_with(['N', 'J']) || unit == "Pa" { &[(1e9, "G"), (1e6, "M"), (1e3, "k")] } else { &[] };
    let (factor, prefix) = prefixes.iter().copied().find(|(factor, _)| value.abs() >= *factor).unwrap_or((1.0, ""));
    let scaled = value / factor;
    let decimals = [0.9995, 9.995, 99.95].iter().filter(|&&bound| scaled.abs() < bound).count();
    let place = 10_f64.powi(decimals as i32);
    // Adding zero turns a rounded −0 into 0.
    let rounded = (scaled * place).round() / place + 0.0;
    let number = if rounded.abs() < 1e7 { format!("{rounded:.decimals$}") } else { format!("{rounded:.2e}") };
    format!("{number}{}{prefix}{unit}", if unit.starts_with('°') || unit.is_empty() { "" } else { " " })
}

/// Rounds up to 1, 2 or 5 times a power of ten.
pub fn round_up(value: f64) -> f64 {
    let decade = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|step| step * decade >= value).unwrap_or(10.0) * decade
}

/// A heat map's colour: blue at 0, through green and yellow, to red at 1.
pub fn heat(fraction: f64) -> Color32 {
    let stops =
        [(52, 120, 235), (60, 200, 170), (245, 205, 50), (235, 60, 50)].map(|(r, g, b)| Color32::from_rgb(r, g, b));
    let along = (fraction as f32).clamp(0.0, 1.0) * 3.0;
    let first = (along as usize).min(2);
    stops[first].lerp_to_gamma(stops[first + 1], along - first as f32)
}

pub fn muted(text: impl Into<String>) -> RichText {
    RichText::new(text).color(theme::MUTED)
}

/// Draws the empty background of a bar, `width` points wide.
pub fn track(ui: &mut Ui, width: f32) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(vec2(width.max(10.0), 14.0), Sense::hover());
    ui.painter().rect_filled(rect.shrink2(vec2(0.0, 3.0)), 3.0, ui.visuals().extreme_bg_color);
    (rect, response)
}

/// Fills a track between two fractions of its length.
pub fn fill(ui: &Ui, track: Rect, [from, to]: [f64; 2], color: Color32) {
    let [from, to] = [from.min(to), from.max(to)].map(|fraction| along(track, fraction));
    ui.painter().rect_filled(Rect::from_x_y_ranges(from..=to, track.y_range().shrink(3.0)), 3.0, color);
}

/// Draws a line across a track at a fraction of its length.
pub fn tick(ui: &Ui, track: Rect, fraction: f64, stroke: Stroke) {
    ui.painter().line_segment([track.top(), track.bottom()].map(|y| pos2(along(track, fraction), y)), stroke);
}

/// The screen x of a fraction of a track's length.
pub fn along(track: Rect, fraction: f64) -> f32 {
    track.left() + track.width() * if fraction.is_finite() { fraction.clamp(0.0, 1.0) as f32 } else { 0.0 }
}

/// A bar that is filled to `fraction`, in the heat map's colour for that.
pub fn bar(ui: &mut Ui, width: f32, fraction: f64) -> Response {
    let (rect, response) = track(ui, width);
    fill(ui, rect, [0.0, fraction], heat(fraction));
    response
}

/// A word on a coloured background.
pub fn badge(ui: &mut Ui, text: &str, color: Color32) {
    let frame = egui::Frame::new().fill(color).corner_radius(4).inner_margin(egui::Margin::symmetric(5, 0));
    frame.show(ui, |ui| ui.label(RichText::new(text).size(11.0).color(theme::PANEL)));
}

#[cfg(test)]
mod tests {
    #[test]
    fn quantities_are_short_and_keep_their_units() {
        let cases = [(38_250.0, "N"), (-1e-9, "m"), (12.34, "°/s"), (1500.0, "kg"), (2e6, "N·m")];
        assert_eq!(
            cases.map(|(value, unit)| super::quantity(value, unit)),
            ["38.3 kN", "0.000 m", "12.3°/s", "1500 kg", "2.00 MN·m"]
        );
    }
}
