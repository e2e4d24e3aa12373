//! The event loop: when to draw, when to rest, and what to do when something fails.

#[cfg(all(test, target_os = "linux"))]
mod tests;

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
use winit::window::WindowId;

use super::devices::Devices;
use super::graphics::Graphics;
use super::launch::Launch;
use super::screen_reader::ScreenReader;
use super::shortcuts::Shortcuts;
use super::window::AppWindow;
use crate::app::files::WATCH_INTERVAL;
use crate::app::input::{Command, Keyboard};
use crate::app::sandbox::Sandbox;
use crate::app::storage::Folders;
use crate::assets::Format;
use crate::editor::{Document, Notice};
use crate::exchange::Foreign;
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

/// How often a paused window looks at a gamepad.
const GAMEPAD_INTERVAL: Duration = Duration::from_millis(30);

/// Shows a scene, or else the yard, until the window is closed, and returns the simulation as it then stands.
pub fn run(scene: Option<&Path>) -> Result<Sim, String> {
    let launch = Launch::detect();
    let outcome = catch_unwind(|| show(scene)).unwrap_or_else(|panic| Err(describe_panic(&*panic)));
    outcome.inspect_err(|failure| launch.show_failure(failure))
}

fn show(scene: Option<&Path>) -> Result<Sim, String> {
    let yard = || Scene::built_in("yard").map(|yard| Document::new(yard, "yard".into(), None));
    let foreign = scene.filter(|path| (Format::of(path).is_some() || Foreign::of(path).is_some()) && path.is_file());
    let document = if foreign.is_some() { Ok(Document::blank()) } else { scene.map_or_else(yard, Document::open) };
    let document = document.map_err(|error| error.to_string())?;
    let event_loop = connect().ok_or(format!("No display could be opened.\n{NO_DISPLAY}"))?;
    let mut app = App::new(Sandbox::new(document, Folders::of_user()), event_loop.create_proxy());
    app.sandbox.stop_waiting_for_steps();
    foreign.into_iter().for_each(|path| app.sandbox.open(path));
    if let Err(error) = event_loop.run_app(&mut app) {
        app.stop(format!("The window was lost: {error}"));
    }
    app.sandbox.save_settings();
    app.failure.map_or(Ok(app.sandbox.into_sim()), Err)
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

struct App {
    sandbox: Sandbox,
    /// `None` until the event loop has started.
    window: Option<(AppWindow, ScreenReader)>,
    /// `None` from a failure of the graphics until they are started again.
    graphics: Option<Graphics>,
    /// Carries a screen reader's requests to the event loop.
    proxy: EventLoopProxy<AccessKitEvent>,
    shortcuts: Shortcuts,
    devices: Devices,
    /// Why the program has to end.
    failure: Option<String>,
    /// When the graphics have lately failed.
    graphics_failures: Vec<Instant>,
    /// Whether a frame was left out because nobody could see it.
    owes_frame: bool,
    /// When the last frame began. It is `None` while paused or hidden, so that such time is not made up for.
    last_frame: Option<Instant>,
    /// When the panels want their next frame, if they do.
    next_frame: Option<Instant>,
    next_watch: Instant,
    /// The notice that the last frame showed. A paused window needs a frame when it expires.
    shown_notice: Option<Notice>,
}

impl App {
    fn new(sandbox: Sandbox, proxy: EventLoopProxy<AccessKitEvent>) -> Self {
        Self {
            sandbox,
            window: None,
            graphics: None,
            proxy,
            shortcuts: Shortcuts::default(),
            devices: Devices::open(),
            failure: None,
            graphics_failures: Vec::new(),
            owes_frame: false,
            last_frame: None,
            next_frame: None,
            next_watch: Instant::now(),
            shown_notice: None,
        }
    }

    /// Does one event's work. A panic in it ends the program, but only after unsaved work is on disk.
    fn guard(&mut self, event_loop: &ActiveEventLoop, work: impl FnOnce(&mut Self)) {
        // An edit replaces the document's scene whole, so a panic cannot leave that half changed.
        if self.failure.is_none()
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self)))
        {
            self.stop(describe_panic(&*panic));
        }
        if self.is_ending() {
            event_loop.exit();
        }
    }

    fn is_ending(&self) -> bool {
        self.failure.is_some() || self.sandbox.view().files.wants_to_quit()
    }

    fn stop(&mut self, cause: String) {
        if self.is_ending() {
            return;
        }
        self.failure = Some(match self.sandbox.back_up() {
            _ if !self.sandbox.view().session.document().is_changed() => cause,
            Ok(()) => format!("{cause}\nYour unsaved work is kept, and the next start offers it."),
            Err(error) => format!("{cause}\nYour latest edits could not be kept: {error}"),
        });
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), String> {
        let window = AppWindow::open(event_loop, self.sandbox.view().preferences)
            .map_err(|error| format!("No window could be opened: {error}\n{NO_DISPLAY}"))?;
        let handle = window.handle().clone();
        let screen_reader = ScreenReader::new(event_loop, &handle, self.proxy.clone());
        window.show(self.sandbox.view().preferences.is_maximized);
        self.window = Some((window, screen_reader));
        self.sandbox.set_dialog_parent(Arc::downgrade(&handle));
        self.graphics = Some(Graphics::new(event_loop, handle)?);
        Ok(())
    }

    fn request_redraw(&self) {
        self.window.iter().for_each(|(window, _)| window.handle().request_redraw());
    }

    fn frame(&mut self) {
        let Some((window, screen_reader)) = &mut self.window else { return };
        let (now, last) = (Instant::now(), self.last_frame.take());
        self.owes_frame = window.is_still_hidden() && !self.shortcuts.has_delayed();
        let Some(graphics) = self.graphics.as_mut().filter(|_| !self.owes_frame) else { return };
        graphics.context().set_zoom_factor(window.zoom());
        self.devices.read(&mut self.sandbox);
        self.sandbox.advance(last.map_or(0.0, |last| (now - last).as_secs_f64()));
        self.devices.play(&mut self.sandbox);
        self.shown_notice = self.sandbox.view().session.notice().cloned();
        match graphics.draw(&mut self.sandbox, screen_reader, now) {
            Ok(delay) => self.next_frame = now.checked_add(delay),
            Err(cause) => return self.lose_graphics(&cause),
        }
        if self.shortcuts.has_delayed() {
            self.shortcuts.run_delayed(&mut self.sandbox, graphics.context());
            self.next_frame = Some(now);
        }
        self.last_frame = (!self.sandbox.view().playback().is_paused()).then_some(now);
        // This is not left to `wait`, which Windows does not reach while the title bar or a border is being dragged.
        self.request_frame_if_due(now);
    }

    fn request_frame_if_due(&mut self, now: Instant) {
        if self.next_frame.take_if(|time| *time <= now).is_some() {
            self.request_redraw();
        }
    }

    fn lose_graphics(&mut self, cause: &str) {
        // The copy comes first, since a driver in this state may take the process down with it.
        _ = self.sandbox.back_up();
        self.graphics = None;
        self.sandbox.with_keyboard(Keyboard::release_all);
        self.graphics_failures.retain(|time| time.elapsed() < FAILURE_MEMORY);
        self.graphics_failures.push(Instant::now());
        if self.graphics_failures.len() >= MAX_FAILURES {
            self.stop(format!("The graphics driver keeps failing: {cause}"));
        }
    }

    fn restart_graphics(&mut self, event_loop: &ActiveEventLoop) {
        let Some((window, _)) = &self.window else { return };
        match Graphics::new(event_loop, window.handle().clone()) {
            Ok(graphics) => {
                self.graphics = Some(graphics);
                self.sandbox.notify(Notice::error("The graphics driver failed, and was started again"));
            }
            Err(cause) => self.lose_graphics(&cause),
        }
    }

    /// The periodic work, which is all that a paused or hidden program does. It asks for a frame only if there is
    /// something new to show.
    fn watch(&mut self, event_loop: &ActiveEventLoop) {
        if self.graphics.is_none() {
            self.restart_graphics(event_loop);
        }
        let has_news = self.sandbox.poll_files() || self.sandbox.view().session.notice() != self.shown_notice.as_ref();
        if let Some((window, _)) = &mut self.window {
            if (has_news || self.owes_frame) && !window.is_hidden() {
                window.handle().request_redraw();
            }
            window.doubt_visibility();
        }
        self.sandbox.save_settings();
        self.next_watch = Instant::now() + WATCH_INTERVAL;
    }

    /// Does what is due, and tells the event loop when to wake again.
    fn wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.next_watch <= Instant::now() {
            self.watch(event_loop);
        }
        // A gamepad sends the window no events, so one that rests has to ask.
        let is_resting = self.last_frame.is_none();
        if is_resting && self.devices.read(&mut self.sandbox) {
            self.request_redraw();
        }
        self.request_frame_if_due(Instant::now());
        let next_look = self.sandbox.view().playback().gamepad().state().map(|_| Instant::now() + GAMEPAD_INTERVAL);
        let wake = self.next_frame.into_iter().chain(next_look).fold(self.next_watch, Instant::min);
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    fn handle(&mut self, event: WindowEvent) {
        let Some((window, screen_reader)) = &mut self.window else { return };
        window.note_event(&event);
        screen_reader.note_event(window.handle(), &event);
        let context = self.graphics.as_ref().map(|graphics| graphics.context().clone()).unwrap_or_default();
        let mut is_for_panels = true;
        match &event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::KeyboardInput {
                event: key @ KeyEvent { physical_key: PhysicalKey::Code(code), .. },
                is_synthetic: false,
                ..
            } => is_for_panels = self.shortcuts.key(&mut self.sandbox, *code, key, &context),
            WindowEvent::CloseRequested => {
                self.shortcuts.run_after_typing(&mut self.sandbox, Command::Quit, &context);
                // The user has to see the question about unsaved work.
                if !self.sandbox.view().files.wants_to_quit() && window.handle().is_minimized() == Some(true) {
                    window.handle().set_minimized(false);
                }
            }
            WindowEvent::Destroyed => self.stop("The window was lost.".into()),
            WindowEvent::Resized(_) if !window.is_hidden() => {
                self.sandbox.remember_window(window.size_to_remember(), window.handle().is_maximized())
            }
            WindowEvent::ModifiersChanged(modifiers) => self.shortcuts.set_modifiers(modifiers.state()),
            WindowEvent::Focused(false) => self.sandbox.with_keyboard(Keyboard::release_all),
            WindowEvent::DroppedFile(path) => self.sandbox.open(path),
            _ => {}
        }
        if self.graphics.as_mut().is_some_and(|graphics| !is_for_panels || graphics.take_event(&event)) {
            self.request_redraw();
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
        let action = self.window.as_mut().and_then(|(_, screen_reader)| screen_reader.take_request(event.window_event));
        if let Some((graphics, action)) = self.graphics.as_mut().zip(action) {
            graphics.take_action(action);
        }
        self.request_redraw();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.guard(event_loop, |app| app.wait(event_loop));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // macOS ends the process straight after this, when it is quit from the Dock.
        self.stop("The desktop closed the window.".into());
        self.sandbox.save_settings();
        // The surface has to go while the connection to the desktop is still there.
        (self.graphics, self.window) = (None, None);
    }
}
