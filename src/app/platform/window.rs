//! The operating system's window: its size, its icon, and whether anyone can see it.

use std::sync::Arc;

use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Icon, Window};

use crate::app::settings::Preferences;

/// The least size that the window asks for, in points.
const SMALLEST: [f32; 2] = [860.0, 520.0];

pub struct AppWindow {
    handle: Arc<Window>,
    /// The scale factor that the desktop last announced. On X11, `Window::scale_factor` does not follow a change.
    announced_scale: Option<f64>,
    is_covered: bool,
    /// Whether the window may have been hidden since it was last seen. Asking in every frame would be slow on X11,
    /// where the answer waits until the server has taken in the last frame.
    may_be_hidden: bool,
}

impl AppWindow {
    /// The window is as large as it last was, if there is still a screen with room for that. It starts invisible.
    pub fn open(event_loop: &ActiveEventLoop, preferences: &Preferences) -> Result<Self, winit::error::OsError> {
        let wanted = preferences.window_size;
        let screens =
            event_loop.available_monitors().map(|screen| screen.size().to_logical::<f32>(screen.scale_factor()));
        let room = screens.map(<[f32; 2]>::from).max_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or(wanted);
        let size = [0, 1].map(|side| wanted[side].min(room[side]).max(SMALLEST[side]));
        let attributes = Window::default_attributes()
            .with_title("Derrick")
            .with_visible(false)
            .with_window_icon(icon())
            .with_inner_size(LogicalSize::<f32>::from(size))
            .with_min_inner_size(LogicalSize::<f32>::from(SMALLEST));
        let handle = Arc::new(event_loop.create_window(attributes)?);
        Ok(Self { handle, announced_scale: None, is_covered: false, may_be_hidden: true })
    }

    /// X11's window managers ignore a request to maximise a window that is not visible yet, so that comes second.
    pub fn show(&self, is_maximized: bool) {
        self.handle.set_visible(true);
        if is_maximized {
            self.handle.set_maximized(true);
        }
    }

    pub fn handle(&self) -> &Arc<Window> {
        &self.handle
    }

    pub fn note_event(&mut self, event: &WindowEvent) {
        self.may_be_hidden |=
            matches!(event, WindowEvent::Resized(_) | WindowEvent::Occluded(_) | WindowEvent::Focused(_));
        match *event {
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => self.announce_scale(scale_factor),
            WindowEvent::Occluded(is_covered) => self.is_covered = is_covered,
            _ => {}
        }
    }

    pub fn announce_scale(&mut self, scale_factor: f64) {
        self.announced_scale = Some(scale_factor);
    }

    /// The zoom that makes up for a scale factor which winit has left stale.
    pub fn zoom(&self) -> f32 {
        self.announced_scale.map_or(1.0, |scale| (scale / self.handle.scale_factor()) as f32)
    }

    /// Asks the desktop whether the window is minimised or wholly covered.
    pub fn is_hidden(&self) -> bool {
        let size = self.handle.inner_size();
        self.is_covered || size.width == 0 || size.height == 0 || self.handle.is_minimized() == Some(true)
    }

    /// Like [`Self::is_hidden`], but asks only if that may have changed.
    pub fn is_still_hidden(&mut self) -> bool {
        self.may_be_hidden = self.may_be_hidden && self.is_hidden();
        self.may_be_hidden
    }

    /// Has the next [`Self::is_still_hidden`] ask again, since not every desktop sends an event for being minimised.
    pub fn doubt_visibility(&mut self) {
        self.may_be_hidden = true;
    }

    /// The size in points, if it is one to start with next time: not maximised, too small or stale in its scale.
    pub fn size_to_remember(&self) -> Option<[f32; 2]> {
        let size: [f32; 2] = self.handle.inner_size().to_logical::<f32>(self.handle.scale_factor()).into();
        let is_usable = size[0] >= SMALLEST[0] && size[1] >= SMALLEST[1];
        (is_usable && !self.handle.is_maximized() && self.zoom() == 1.0).then_some(size)
    }
}

fn icon() -> Option<Icon> {
    let file = std::io::Cursor::new(include_bytes!("../../../assets/icon.png"));
    let mut reader = png::Decoder::new(file).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    Icon::from_rgba(pixels, frame.width, frame.height).ok()
}
