//! The window, with all that draws in it. It is made anew, around the same window, when the graphics driver fails.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Icon, Window};

use super::display::Display;
use super::fonts::SystemFonts;
use super::panels;
use super::sandbox::Sandbox;
use super::screen_reader::ScreenReader;
use super::settings::Layout;
use crate::editor::theme;
use crate::render::{Picture, Viewpoint};

/// In points.
const SMALLEST: [f32; 2] = [860.0, 520.0];
/// Some desktops ignore that. Below this, the panels are cut off, since squeezing them would lose their sizes.
const SMALLEST_LAYOUT: egui::Vec2 = egui::vec2(600.0, 400.0);

pub struct Shown {
    pub display: Display,
    pub input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    picture: Picture,
}

impl Shown {
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>) -> Result<Self, String> {
        let display = Display::new(event_loop, window.clone())?;
        let context = egui::Context::default();
        theme::install(&context);
        context.add_font_provider(Arc::new(SystemFonts::default()));
        let (scale, largest) = (window.scale_factor() as f32, display.largest_side() as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        window.request_redraw();
        Ok(Self {
            window,
            display,
            input,
            title: String::new(),
            picture: Picture::new(Viewpoint { eye: DVec3::ZERO, target: DVec3::Z }),
        })
    }

    /// Draws a frame, and returns how soon the next is needed, or what is wrong with the graphics device.
    pub fn draw(
        &mut self,
        sandbox: &mut Sandbox,
        screen_reader: &mut ScreenReader,
        started: Instant,
    ) -> Result<Duration, String> {
        const RETRY: Duration = Duration::from_millis(50);
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        input.screen_rect.iter_mut().for_each(|rect| rect.max = rect.max.max(SMALLEST_LAYOUT.to_pos2()));
        screen_reader.begin_frame(&context);
        let mut output = context.run_ui(input, |ui| panels::show(ui, sandbox));
        screen_reader.end_frame(output.platform_output.accesskit_update.take());
        self.input.handle_platform_output(&self.window, output.platform_output);
        let document = &sandbox.editor.document;
        let title = format!("{}{} - Derrick", document.name, if document.is_changed() { "*" } else { "" });
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        sandbox.portray(&mut self.picture);
        let (drawn, driver_time) = sandbox.timeline.history.copy_during(&sandbox.sim, || {
            let handed_over = Instant::now();
            self.display.set_quality(sandbox.quality);
            let (textures, scale) = (&mut output.textures_delta, output.pixels_per_point);
            (self.display.draw(&self.picture, sandbox.viewport, &shapes, textures, scale), handed_over.elapsed())
        });
        sandbox.overlays.frame_times.finish_frame(started.elapsed().saturating_sub(driver_time).as_secs_f64());
        Ok(match (drawn?, sandbox.paused) {
            (false, _) => RETRY,
            (true, false) => Duration::ZERO,
            (true, true) => {
                output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay)
            }
        })
    }
}

/// As large as it last was, if there is still a screen that has room for that. It starts hidden.
pub fn open_window(event_loop: &ActiveEventLoop, layout: &Layout) -> Result<Window, winit::error::OsError> {
    let screens = event_loop.available_monitors().map(|screen| screen.size().to_logical::<f32>(screen.scale_factor()));
    let room = screens.map(<[f32; 2]>::from).max_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or(layout.window);
    let size = [0, 1].map(|side| layout.window[side].min(room[side]).max(SMALLEST[side]));
    let attributes = Window::default_attributes()
        .with_title("Derrick")
        .with_visible(false)
        .with_window_icon(icon())
        .with_inner_size(LogicalSize::<f32>::from(size))
        .with_min_inner_size(LogicalSize::<f32>::from(SMALLEST))
        .with_maximized(layout.is_maximized);
    event_loop.create_window(attributes)
}

/// Takes the window's size into `layout`.
pub fn note_size(window: &Window, layout: &mut Layout) {
    let size: [f32; 2] = window.inner_size().to_logical::<f32>(window.scale_factor()).into();
    layout.is_maximized = window.is_maximized();
    if !layout.is_maximized && size[0] >= SMALLEST[0] && size[1] >= SMALLEST[1] {
        layout.window = size;
    }
}

fn icon() -> Option<Icon> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(include_bytes!("../../assets/icon.png"))).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    Icon::from_rgba(pixels, frame.width, frame.height).ok()
}
