//! Tells screen readers what the panels show, through AccessKit.

use egui::accesskit::{ActionRequest, TreeUpdate};
use egui_winit::accesskit_winit::{Adapter, Event, WindowEvent as Request};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

/// It belongs to the window, and so outlasts the egui context, which is made anew when the graphics driver fails.
pub struct ScreenReader {
    adapter: Adapter,
    /// The widgets are described only while something is listening.
    is_listening: bool,
}

impl ScreenReader {
    /// `window` must not have been shown yet.
    pub fn new(event_loop: &ActiveEventLoop, window: &Window, requests: EventLoopProxy<Event>) -> Self {
        Self { adapter: Adapter::with_event_loop_proxy(event_loop, window, requests), is_listening: false }
    }

    pub fn note_event(&mut self, window: &Window, event: &WindowEvent) {
        self.adapter.process_event(window, event);
    }

    /// Returns the request if it is for the panels, such as a click on one of their buttons.
    pub fn take_request(&mut self, request: Request) -> Option<ActionRequest> {
        self.is_listening = match request {
            Request::InitialTreeRequested => true,
            Request::AccessibilityDeactivated => false,
            Request::ActionRequested(action) => return Some(action),
        };
        None
    }

    pub fn begin_frame(&self, context: &egui::Context) {
        if self.is_listening { context.enable_accesskit() } else { context.disable_accesskit() }
    }

    pub fn end_frame(&mut self, widgets: Option<TreeUpdate>) {
        widgets.into_iter().for_each(|widgets| self.adapter.update_if_active(|| widgets));
    }
}
