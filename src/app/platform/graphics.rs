//! All that depends on the graphics device. It is made anew, for the same window, when the driver fails.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::accesskit::ActionRequest;
use glam::DVec3;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::fonts::SystemFonts;
use super::presenter::Presenter;
use super::screen_reader::ScreenReader;
use crate::app::sandbox::Sandbox;
use crate::editor::theme;
use crate::render::{DrawList, Viewpoint};

/// Some desktops ignore a window's least size. Below this many points the panels are cut off, since squeezing them
/// would lose their sizes.
const SMALLEST_LAYOUT: egui::Vec2 = egui::vec2(600.0, 400.0);
/// How soon a frame is tried again if there was no surface to draw on.
const RETRY: Duration = Duration::from_millis(50);

pub struct Graphics {
    presenter: Presenter,
    /// The egui context is in here. It goes with the device, which holds its font texture.
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    draw_list: DrawList,
}

impl Graphics {
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>) -> Result<Self, String> {
        let presenter = Presenter::new(event_loop, window.clone())?;
        let context = egui::Context::default();
        theme::install(&context);
        context.add_font_provider(Arc::new(SystemFonts::default()));
        let (scale, largest) = (window.scale_factor() as f32, presenter.max_texture_size() as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        window.request_redraw();
        let draw_list = DrawList::new(Viewpoint::new(DVec3::ZERO, DVec3::Z));
        Ok(Self { window, presenter, input, title: String::new(), draw_list })
    }

    pub fn context(&self) -> &egui::Context {
        self.input.egui_ctx()
    }

    #[cfg(all(test, target_os = "linux"))]
    pub fn presenter(&mut self) -> &mut Presenter {
        &mut self.presenter
    }

    /// Passes an event on to the panels. Returns whether they need a new frame.
    pub fn take_event(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.window, event).repaint
    }

    pub fn take_action(&mut self, action: ActionRequest) {
        self.input.on_accesskit_action_request(action);
    }

    /// Draws a frame, and returns how soon the next is needed, or what is wrong with the graphics device.
    pub fn draw(
        &mut self,
        sandbox: &mut Sandbox,
        reader: &mut ScreenReader,
        started: Instant,
    ) -> Result<Duration, String> {
        let context = self.context().clone();
        let mut input = self.input.take_egui_input(&self.window);
        input.screen_rect.iter_mut().for_each(|rect| rect.max = rect.max.max(SMALLEST_LAYOUT.to_pos2()));
        reader.begin_frame(&context);
        let mut output = context.run_ui(input, |ui| sandbox.show(ui));
        reader.end_frame(output.platform_output.accesskit_update.take());
        self.input.handle_platform_output(&self.window, output.platform_output);
        let document = sandbox.view().session.document();
        let title = format!("{}{} - Derrick", document.name, if document.is_changed() { "*" } else { "" });
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let is_drawn = sandbox.draw_scene(&mut self.draw_list, started, |list, viewport, quality| {
            self.presenter.set_quality(quality);
            self.presenter.draw(list, viewport, &shapes, &mut output.textures_delta, output.pixels_per_point)
        })?;
        let playback = sandbox.view().playback();
        Ok(match (is_drawn, playback.is_paused() && !playback.is_busy()) {
            (false, _) => RETRY,
            (true, false) => Duration::ZERO,
            (true, true) => {
                output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay)
            }
        })
    }
}
