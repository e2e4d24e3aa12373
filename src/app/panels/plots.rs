//! The plots: one chart for each unit, with a cursor at the time shown.

use egui::{Color32, RichText, Ui};
use egui_plot::{GridInput, GridMark, HoverPosition, Line, Plot, VLine};
use indexmap::IndexMap;

use super::context::{AppView, Request};
use super::runs;
use crate::app::input::{Command, DockTab};
use crate::app::session::{Curves, RunChange, Sweep};
use crate::editor::meters::{muted, quantity, round_up};
use crate::editor::{self, theme};

const COLORS: [Color32; 6] = [
    theme::LINK,
    theme::GO,
    theme::ERROR,
    Color32::from_rgb(200, 160, 255),
    Color32::from_rgb(250, 225, 110),
    Color32::from_rgb(90, 220, 225),
];
const ENERGIES: [&str; 4] = ["world.kinetic_energy", "world.potential_energy", "world.elastic_energy", "world.energy"];
/// A line is cut into this many buckets, and only the lowest and highest point of each is drawn.
const BUCKETS: usize = 400;
/// A chart's least width, in points.
const NARROWEST: f32 = 300.0;
/// The margin right of a chart, in points, into which the label of its last time sticks out.
const OVERHANG: i8 = 16;

pub struct Plots {
    /// The time at the right edge of the charts (s).
    end: f64,
    /// The time that their width covers (s).
    span: f64,
    /// The sweep that is being set up.
    pub sweep: Option<Sweep>,
}

impl Default for Plots {
    fn default() -> Self {
        Self { end: 0.0, span: 10.0, sweep: None }
    }
}

impl Plots {
    /// The range of time to show. It moves only when it must, to keep `now` in view.
    fn range_around(&mut self, now: f64) -> [f64; 2] {
        self.end = if now < self.end - self.span { now + 0.8 * self.span } else { self.end.max(now) }.max(self.span);
        [self.end - self.span, self.end]
    }

    fn zoom(&mut self, factor: f64, now: f64) {
        let span = (self.span * factor).clamp(0.25, 3600.0);
        (self.end, self.span) = (now + (self.end - now) * span / self.span, span);
    }

    pub fn show(&mut self, ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| header(ui, view, requests));
        self.sweep.take_if(|sweep| !runs::sweep_row(ui, view, sweep, requests));
        runs::show(ui, view, requests);
        let mut charts: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for path in view.playback().timeline().traces().curves().by_path.keys() {
            charts.entry(view.editor().scene().unit_of(path)).or_default().push(path);
        }
        if charts.is_empty() {
            ui.centered_and_justified(|ui| {
                ui.label(muted("Select something, and click the small chart beside any number in the inspector."))
            });
            return;
        }
        let columns = ((ui.available_width() / NARROWEST) as usize).clamp(1, charts.len());
        let height = (ui.available_height() / charts.len().div_ceil(columns) as f32 - 8.0).max(130.0);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for row in Vec::from_iter(charts).chunks(columns) {
                ui.columns(columns, |columns| {
                    columns.iter_mut().zip(row).for_each(|(ui, (unit, paths))| {
                        let frame =
                            egui::Frame::new().inner_margin(egui::Margin { right: OVERHANG, ..Default::default() });
                        frame.show(ui, |ui| self.chart(ui, view, unit, paths, height, requests));
                    });
                });
            }
        });
    }

    /// One chart, of these paths. Dragging in it scrubs, and scrolling changes the span.
    fn chart(
        &mut self,
        ui: &mut Ui,
        view: AppView,
        unit: &str,
        paths: &[&str],
        height: f32,
        requests: &mut Vec<Request>,
    ) {
        let (curves, now, top) = (view.playback().timeline().traces().curves(), view.sim().time(), ui.cursor().top());
        let colored = || paths.iter().copied().zip(COLORS.into_iter().cycle());
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
            ui.spacing_mut().button_padding = egui::vec2(3.0, 0.0);
            for (path, color) in colored() {
                let value = curves.by_path[path]
                    .get(curves.times.partition_point(|&time| time < now))
                    .filter(|value| value.is_finite());
                let text = format!("{path} {:>9}  ×", value.map_or("–".into(), |&value| quantity(value, unit)));
                let chip = egui::Button::new(RichText::new(text).font(egui::FontId::monospace(11.0)).color(color))
                    .frame_when_inactive(false);
                if ui.add(chip).on_hover_text("Stop plotting this").clicked() {
                    requests.push(toggle_plot(path));
                }
            }
        });
        let range = self.range_around(now);
        let mut lines = Vec::new();
        for (path, color) in colored() {
            for (index, run) in view.playback().runs().all().iter().enumerate() {
                let color = if run.is_earlier() { color.gamma_multiply(0.35) } else { runs::color_of(index) };
                lines.push((format!("{path}, {}", run.name), thinned(&run.record.curves, path, range), color));
            }
            lines.push((path.into(), thinned(curves, path, range), color));
        }
        let heights = lines.iter().flat_map(|(_, points, _)| points).map(|point| point[1]);
        let [low, high] = heights.map(|y| [y, y]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0; 2]);
        // Rounding noise is not blown up to fill the chart.
        let margin = (0.08 * (high - low)).max(1e-3 * high.abs()).max(1e-3);
        let plot = Plot::new(("chart", unit))
            .height((height - (ui.cursor().top() - top)).max(70.0))
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .show_crosshair(false)
            .grid_color(theme::MUTED.gamma_multiply(0.6))
            .y_axis_min_width(58.0)
            .x_grid_spacer(|input| round_marks(input, 8.0))
            .y_grid_spacer(|input| round_marks(input, 3.2))
            .x_axis_formatter(|mark, _| format!("{} s", (mark.value * 1e3).round() / 1e3))
            .y_axis_formatter(|mark, _| axis_text(mark.value, unit))
            .label_formatter(|position| match position {
                HoverPosition::NearDataPoint { plot_name, position, .. } => {
                    Some(format!("{plot_name}\n{} at {:.3} s", quantity(position.y, unit), position.x))
                }
                HoverPosition::Elsewhere { .. } => None,
            });
        let drawn = plot.show(ui, |plot| {
            plot.set_plot_bounds_x(range[0]..=range[1]);
            plot.set_plot_bounds_y(low - margin..=high + margin);
            lines
                .into_iter()
                .for_each(|(name, points, color)| plot.line(Line::new(name, points).color(color).width(1.6)));
            plot.vline(VLine::new("now", now).color(theme::ACCENT).allow_hover(false));
        });
        if let Some(pointer) = drawn.response.interact_pointer_pos() {
            let time = drawn.transform.value_from_position(pointer).x.clamp(range[0], range[1]);
            requests.push(Request::Seek(time));
        } else if drawn.response.hovered() {
            let scrolled = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
            self.zoom(f64::from(-0.004 * scrolled).exp(), now);
        }
    }
}

fn header(ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
    ui.spacing_mut().button_padding.y = 1.0;
    ui.label(RichText::new("Plots").color(theme::ACCENT));
    for (label, paths) in
        [("+ Energy", &ENERGIES[..]), ("+ Momentum", &["world.momentum.x", "world.momentum.y", "world.momentum.z"])]
    {
        let missing: Vec<_> = paths
            .iter()
            .filter(|&path| !view.editor().scene().view.plots.iter().any(|plotted| plotted == path))
            .collect();
        if !missing.is_empty() && ui.button(label).clicked() {
            requests.extend(missing.into_iter().map(|path| toggle_plot(path)));
        }
    }
    let traces = view.playback().timeline().traces();
    if let Some(index) = view.playback().runs().all().iter().position(|run| run.is_earlier())
        && ui.button("Clear the earlier run").clicked()
    {
        requests.push(Request::ChangeRun(index, RunChange::Remove));
    }
    let pin = ui.add_enabled(view.playback().runs().can_pin(), egui::Button::new("Pin this run"));
    requests
        .extend(pin.on_hover_text("Keep its curves, to compare later runs with").clicked().then_some(Request::PinRun));
    if traces.is_backfilling() {
        ui.label(muted("Reading the past…"));
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        if ui.button("Close").clicked() {
            requests.push(Request::Run(Command::ShowDock(DockTab::Plots)));
        }
        if ui.add_enabled(!traces.curves().by_path.is_empty(), egui::Button::new("Export CSV…")).clicked() {
            requests.push(Request::Run(Command::Export));
        }
    });
}

fn toggle_plot(path: &str) -> Request {
    Request::Edit(editor::Command::TogglePlot(path.into()))
}

/// Grid lines at steps of 1, 2 or 5 times a power of ten, at least `sparseness` times egui's finest.
fn round_marks(input: GridInput, sparseness: f64) -> Vec<GridMark> {
    let step_size = round_up(input.base_step_size * sparseness);
    let (first, last) = ((input.bounds.0 / step_size).ceil() as i64, (input.bounds.1 / step_size).floor() as i64);
    (first..=last).take(100).map(|index| GridMark { value: index as f64 * step_size, step_size }).collect()
}

/// An axis label, with enough digits to tell it from its neighbours.
fn axis_text(value: f64, unit: &str) -> String {
    let (value, prefix) =
        if unit.starts_with(['N', 'J']) && value.abs() >= 1e3 { (value / 1e3, "k") } else { (value, "") };
    format!("{} {prefix}{unit}", (value * 1e6).round() / 1e6 + 0.0)
}

/// The known points within `range`, with every peak kept.
fn thinned(Curves { times, by_path }: &Curves, path: &str, range: [f64; 2]) -> Vec<[f64; 2]> {
    let Some(values) = by_path.get(path) else { return Vec::new() };
    let [first, end] = range.map(|bound| times.partition_point(|&time| time < bound));
    let (first, end) = (first.saturating_sub(1), (end + 1).min(values.len()));
    let stride = end.saturating_sub(first).div_ceil(BUCKETS).max(1);
    let mut kept = Vec::new();
    for start in (first / stride * stride..end).step_by(stride) {
        let known = (start..end.min(start + stride)).filter(|&index| values[index].is_finite());
        let by_value = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
        let ends = known.clone().min_by(by_value).zip(known.max_by(by_value));
        kept.extend(ends.into_iter().flat_map(|(low, high)| [low.min(high), low.max(high)]));
    }
    kept.dedup();
    kept.into_iter().map(|index| [times[index], values[index]]).collect()
}
