//! The event loop: when to draw, when to rest, and what to do when something fails.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui_winit::accesskit_winit::Event as AccessKitEvent;
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::PhysicalKey;
use winit::window::{Window, WindowId};

use super::command::Command;
use super::files::WATCH_INTERVAL;
use super::launch::Launch;
use super::sandbox::Sandbox;
use super::screen_reader::ScreenReader;
use super::shortcuts::Shortcuts;
use super::shown::{Shown, note_size, open_window};
use crate::editor::{Document, Notice, Storage};
use crate::scene::Scene;
use crate::sim::Sim;

const NO_DISPLAY: &str = if cfg!(any(windows, target_os = "macos")) {
    "Derrick's window needs a desktop session, which a service or a remote shell does not have.\n\
    `derrick run` and `derrick render` work without one."
} else {
    "Derrick needs a desktop: Wayland or X11, with WAYLAND_DISPLAY or DISPLAY set.\n\
    On Debian or Ubuntu, install its libraries with: sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1\n\
    With no screen, install xvfb and use `xvfb-run derrick`, or use `derrick run` and `derrick render`."
};
/// The graphics are started again after each failure, unless this many came within [`FAILURE_MEMORY`].
const MAX_FAILURES: usize = 10;
const FAILURE_MEMORY: Duration = Duration::from_secs(60);

/// Shows a scene, or else the yard, until the window is closed, and returns the simulation as it then stands.
pub fn run(scene: Option<&Path>) -> Result<Sim, String> {
    let launch = Launch::detect();
    let outcome = catch_unwind(|| show(scene)).unwrap_or_else(|panic| Err(describe_panic(&*panic)));
    outcome.inspect_err(|failure| launch.show_failure(failure))
}

fn show(scene: Option<&Path>) -> Result<Sim, String> {
    let yard = || Scene::built_in("yard").map(|yard| Document::new(yard, "yard".into(), None));
    let document = scene.map_or_else(yard, Document::open).map_err(|error| error.to_string())?;
    let event_loop = connect().ok_or(format!("No display could be opened.\n{NO_DISPLAY}"))?;
    let mut app = App::new(Sandbox::new(document, Storage::of_user()), event_loop.create_proxy());
    if let Err(error) = event_loop.run_app(&mut app) {
        app.stop(format!("The window was lost: {error}"));
    }
    app.sandbox.keep_settings();
    app.failure.map_or(Ok(app.sandbox.sim), Err)
}

fn describe_panic(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("Derrick has stopped on a fault of its own: {}", text.unwrap_or("its cause is not known"))
}

/// winit panics, rather than fails, when X11's keyboard library is missing.
fn connect() -> Option<EventLoop<AccessKitEvent>> {
    let build = || {
        let mut builder = EventLoop::with_user_event();
        // The default menu takes Cmd+Q, and ends the process without asking about unsaved work.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    };
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = catch_unwind(build);
    std::panic::set_hook(usual_hook);
    outcome.ok()?.ok()
}

pub(super) struct App {
    pub sandbox: Sandbox,
    window: Option<Arc<Window>>,
    screen_reader: Option<ScreenReader>,
    /// Carries a screen reader's requests to the event loop.
    proxy: EventLoopProxy<AccessKitEvent>,
    /// `None` from a failure of the graphics until they are started again.
    pub shown: Option<Shown>,
    shortcuts: Shortcuts,
    /// As the desktop last gave it. On X11, winit's `Window::scale_factor` does not follow a change.
    pub announced_scale: Option<f64>,
    /// Why the program has to end.
    pub failure: Option<String>,
    graphics_failures: Vec<Instant>,
    is_covered: bool,
    /// Whether to ask again. On X11, asking waits until the server has taken in the last frame.
    may_be_hidden: bool,
    /// Whether a frame was left out because nobody could see it.
    owes_frame: bool,
    /// `None` while paused or hidden, so that the time is not made up for.
    last_frame: Option<Instant>,
    next_frame: Option<Instant>,
    next_watch: Instant,
    /// As the last frame showed it.
    notice: Option<Notice>,
}

impl App {
    pub fn new(sandbox: Sandbox, proxy: EventLoopProxy<AccessKitEvent>) -> Self {
        Self {
            sandbox,
            window: None,
            screen_reader: None,
            proxy,
            shown: None,
            shortcuts: Shortcuts::default(),
            announced_scale: None,
            failure: None,
            graphics_failures: Vec::new(),
            is_covered: false,
            may_be_hidden: true,
            owes_frame: false,
            last_frame: None,
            next_frame: None,
            next_watch: Instant::now(),
            notice: None,
        }
    }

    /// Does one event's work. A panic in it ends the program, but only after unsaved work is on disk.
    pub fn guard(&mut self, event_loop: &ActiveEventLoop, work: impl FnOnce(&mut Self)) {
        // An edit replaces the document's scene whole, so a panic cannot leave that half changed.
        if self.failure.is_none()
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self)))
        {
            self.stop(describe_panic(&*panic));
        }
        if self.sandbox.wants_to_quit || self.failure.is_some() {
            event_loop.exit();
        }
    }

    fn stop(&mut self, cause: String) {
        if self.failure.is_some() || self.sandbox.wants_to_quit {
            return;
        }
        let document = &self.sandbox.editor.document;
        self.failure = Some(match self.sandbox.files.storage.recovery.back_up(document) {
            _ if !document.is_changed() => cause,
            Ok(()) => format!("{cause}\nYour unsaved work is kept, and the next start offers it."),
            Err(error) => format!("{cause}\nYour latest edits could not be kept: {error}"),
        });
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), String> {
        let window = open_window(event_loop, &self.sandbox.layout)
            .map_err(|error| format!("No window could be opened: {error}\n{NO_DISPLAY}"))?;
        let window = self.window.insert(Arc::new(window));
        self.screen_reader = Some(ScreenReader::new(event_loop, window, self.proxy.clone()));
        self.sandbox.files.parent = Arc::downgrade(window);
        window.set_visible(true);
        self.shown = Some(Shown::new(event_loop, window.clone())?);
        Ok(())
    }

    fn is_hidden(&self, window: &Window) -> bool {
        let size = window.inner_size();
        self.is_covered || size.width == 0 || size.height == 0 || window.is_minimized() == Some(true)
    }

    /// What makes up for a scale factor that winit has left stale.
    fn zoom(&self, window: &Window) -> f32 {
        self.announced_scale.map_or(1.0, |scale| (scale / window.scale_factor()) as f32)
    }

    fn frame(&mut self, window: &Window) {
        let zoom = self.zoom(window);
        let (now, last) = (Instant::now(), self.last_frame.take());
        self.may_be_hidden = self.may_be_hidden && self.is_hidden(window);
        self.owes_frame = self.may_be_hidden && !self.shortcuts.has_delayed();
        let Some(shown) = self.shown.as_mut().filter(|_| !self.owes_frame) else { return };
        let Some(screen_reader) = &mut self.screen_reader else { return };
        shown.input.egui_ctx().set_zoom_factor(zoom);
        self.sandbox.overlays.frame_times.start_frame();
        self.sandbox.advance(last.map_or(0.0, |last| (now - last).as_secs_f64()));
        self.notice = self.sandbox.notice();
        match shown.draw(&mut self.sandbox, screen_reader, now) {
            Ok(delay) => self.next_frame = now.checked_add(delay),
            Err(cause) => return self.lose_graphics(&cause),
        }
        if self.shortcuts.has_delayed() {
            self.shortcuts.run_delayed(&mut self.sandbox, shown.input.egui_ctx());
            self.next_frame = Some(now);
        }
        self.last_frame = (!self.sandbox.paused).then_some(now);
        // Not left to `rest`, which Windows does not reach while the title bar or a border is being dragged.
        if self.next_frame.take_if(|time| *time <= now).is_some() {
            window.request_redraw();
        }
    }

    fn lose_graphics(&mut self, cause: &str) {
        // First, since a driver in this state may take the process down with it.
        _ = self.sandbox.files.storage.recovery.back_up(&self.sandbox.editor.document);
        self.shown = None;
        self.sandbox.keyboard.release_all();
        self.sandbox.editor.notice = Some(Notice::trouble("The graphics driver failed, and was started again"));
        self.graphics_failures.retain(|time| time.elapsed() < FAILURE_MEMORY);
        self.graphics_failures.push(Instant::now());
        if self.graphics_failures.len() >= MAX_FAILURES {
            self.stop(format!("The graphics driver keeps failing: {cause}"));
        }
    }

    /// All that a paused or hidden program does. It asks for a frame only if there is something new to show.
    fn watch(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) {
        if self.shown.is_none() {
            match Shown::new(event_loop, window.clone()) {
                Ok(shown) => self.shown = Some(shown),
                Err(cause) => self.lose_graphics(&cause),
            }
        }
        let has_news = self.sandbox.tend_files() || self.sandbox.notice() != self.notice;
        if (has_news || self.owes_frame) && !self.is_hidden(window) {
            window.request_redraw();
        }
        self.sandbox.keep_settings();
        self.may_be_hidden = true;
        self.next_watch = Instant::now() + WATCH_INTERVAL;
    }

    fn rest(&mut self, event_loop: &ActiveEventLoop) {
        let Some(window) = self.window.clone() else { return };
        if self.next_watch <= Instant::now() {
            self.watch(event_loop, &window);
        }
        if self.next_frame.take_if(|time| *time <= Instant::now()).is_some() {
            window.request_redraw();
        }
        let wake = self.next_frame.map_or(self.next_watch, |frame| frame.min(self.next_watch));
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    fn handle(&mut self, event: WindowEvent) {
        let Some(window) = self.window.clone() else { return };
        let context = self.shown.as_ref().map(|shown| shown.input.egui_ctx().clone()).unwrap_or_default();
        self.screen_reader.iter_mut().for_each(|reader| reader.note_event(&window, &event));
        let mut is_for_panels = true;
        self.may_be_hidden |=
            matches!(event, WindowEvent::Resized(_) | WindowEvent::Occluded(_) | WindowEvent::Focused(_));
        match &event {
            WindowEvent::RedrawRequested => return self.frame(&window),
            WindowEvent::KeyboardInput {
                event: key @ KeyEvent { physical_key: PhysicalKey::Code(code), .. },
                is_synthetic: false,
                ..
            } => is_for_panels = self.shortcuts.key(&mut self.sandbox, *code, key, &context),
            WindowEvent::CloseRequested => {
                self.shortcuts.run_after_typing(&mut self.sandbox, Command::Quit, &context);
                // It may have a question to ask.
                if !self.sandbox.wants_to_quit && window.is_minimized() == Some(true) {
                    window.set_minimized(false);
                }
            }
            WindowEvent::Destroyed => self.stop("The window was lost.".into()),
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => self.announced_scale = Some(*scale_factor),
            // By a stale scale factor, the size would be remembered wrongly.
            WindowEvent::Resized(_) if !self.is_hidden(&window) && self.zoom(&window) == 1.0 => {
                note_size(&window, &mut self.sandbox.layout)
            }
            WindowEvent::Occluded(is_covered) => self.is_covered = *is_covered,
            WindowEvent::ModifiersChanged(modifiers) => self.shortcuts.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.sandbox.keyboard.release_all(),
            WindowEvent::DroppedFile(path) => self.sandbox.open(path),
            _ => {}
        }
        if let Some(shown) = &mut self.shown
            && (!is_for_panels || shown.input.on_window_event(&window, &event).repaint)
        {
            window.request_redraw();
        }
    }
}

impl ApplicationHandler<AccessKitEvent> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            self.guard(event_loop, |app| app.failure = app.open(event_loop).err());
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.guard(event_loop, |app| app.handle(event));
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: AccessKitEvent) {
        if let Some((reader, window)) = self.screen_reader.as_mut().zip(self.window.as_ref()) {
            reader.take_request(event.window_event, self.shown.as_mut().map(|shown| &mut shown.input));
            window.request_redraw();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.guard(event_loop, |app| app.rest(event_loop));
    }

    /// The surface has to go while the connection to the desktop is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        // macOS ends the process straight after this, when it is quit from the Dock.
        self.stop("The desktop closed the window.".into());
        self.sandbox.keep_settings();
        (self.shown, self.screen_reader, self.window) = (None, None, None);
    }
}
