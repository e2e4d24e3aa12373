//! The event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};
use winit::window::{Icon, Window, WindowId};

use super::command::Command;
use super::display::Display;
use super::files::{Question, WATCH_INTERVAL};
use super::panels;
use super::sandbox::Sandbox;
use crate::editor::{Document, Storage, theme};
use crate::sim::Sim;

const NO_DISPLAY: &str = "Derrick needs a desktop: on Linux, Wayland or X11, with WAYLAND_DISPLAY or DISPLAY set.\n\
    On Debian or Ubuntu, install its libraries with: sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1\n\
    With no screen, install xvfb and use `xvfb-run derrick`, or use `derrick run` and `derrick render`.";

/// Shows the scene until the window is closed, and returns the simulation as it then stands.
pub fn run(document: Document) -> Result<Sim, String> {
    let event_loop = connect().ok_or(format!("No display could be opened.\n{NO_DISPLAY}"))?;
    let mut app = App {
        sandbox: Sandbox::new(document, Storage::of_user()),
        shown: None,
        failure: None,
        modifiers: ModifiersState::empty(),
        delayed: None,
        last_frame: None,
    };
    let outcome = event_loop.run_app(&mut app);
    if !app.sandbox.wants_to_quit {
        app.sandbox.files.storage.back_up(&app.sandbox.editor.document);
    }
    outcome.map_err(|error| format!("The window was lost: {error}"))?;
    app.failure.map_or(Ok(app.sandbox.sim), Err)
}

/// winit panics, rather than fails, when X11's keyboard library is missing.
fn connect() -> Option<EventLoop<()>> {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = std::panic::catch_unwind(EventLoop::new);
    std::panic::set_hook(usual_hook);
    outcome.ok()?.ok()
}

struct App {
    sandbox: Sandbox,
    shown: Option<Shown>,
    failure: Option<String>,
    modifiers: ModifiersState,
    /// To be carried out after the first frame with no typing.
    delayed: Option<Command>,
    /// `None` while paused, so that the pause is not made up for.
    last_frame: Option<Instant>,
}

struct Shown {
    window: Arc<Window>,
    display: Display,
    input: egui_winit::State,
    title: String,
}

impl Shown {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self, String> {
        let attributes = Window::default_attributes()
            .with_title("Derrick")
            .with_window_icon(icon())
            .with_inner_size(LogicalSize::new(1280, 720))
            .with_min_inner_size(LogicalSize::new(860, 520));
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| format!("No window could be opened: {error}\n{NO_DISPLAY}"))?;
        let window = Arc::new(window);
        let display = Display::new(event_loop, window.clone())?;
        let context = egui::Context::default();
        theme::install(&context);
        let (scale, largest) = (window.scale_factor() as f32, display.largest_side() as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        window.request_redraw();
        Ok(Self { window, display, input, title: String::new() })
    }

    /// Draws a frame, and returns how soon the next is needed.
    fn draw(&mut self, sandbox: &mut Sandbox) -> Duration {
        const RETRY: Duration = Duration::from_millis(50);
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| panels::show(ui, sandbox));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let document = &sandbox.editor.document;
        let title = format!("{}{} - Derrick", document.name, if document.is_changed() { "*" } else { "" });
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        self.display.set_quality(sandbox.quality);
        let drawn = self.display.draw(
            &sandbox.picture(),
            sandbox.viewport,
            &shapes,
            &mut output.textures_delta,
            output.pixels_per_point,
        );
        match (drawn, sandbox.paused) {
            (false, _) => RETRY,
            (true, false) => Duration::ZERO,
            (true, true) => output
                .viewport_output
                .get(&egui::ViewportId::ROOT)
                .map_or(WATCH_INTERVAL, |root| root.repaint_delay.min(WATCH_INTERVAL)),
        }
    }
}

impl App {
    /// Returns whether the panels should get the key too. Otherwise Space and the arrows would work their buttons.
    fn key(&mut self, code: KeyCode, event: &KeyEvent, context: &egui::Context) -> bool {
        let with_modifier =
            if cfg!(target_os = "macos") { self.modifiers.super_key() } else { self.modifiers.control_key() };
        let (is_asking, is_typing) = (self.sandbox.files.question.is_some(), context.text_edit_focused());
        let is_for_panels = is_asking || is_typing || (code == KeyCode::Escape && context.any_popup_open());
        let command =
            Command::for_keys(&shortcut_of(code, &event.logical_key, with_modifier, self.modifiers.shift_key()));
        match command {
            _ if !event.state.is_pressed() => self.sandbox.keyboard.release(code),
            Some(command @ Command::Quit) => self.run_after_typing(command, context),
            Some(command @ (Command::Save | Command::SaveAs | Command::New | Command::Open)) if !is_asking => {
                self.run_after_typing(command, context)
            }
            Some(Command::ShowShortcuts) if matches!(self.sandbox.files.question, Some(Question::Shortcuts)) => {
                self.sandbox.files.question = None
            }
            _ if is_for_panels => {}
            Some(command) if !event.repeat || command.repeats() => self.sandbox.run(command),
            None if !event.repeat && (self.modifiers - ModifiersState::SHIFT).is_empty() => {
                self.sandbox.keyboard.press(code)
            }
            _ => {}
        }
        is_for_panels || !event.state.is_pressed()
    }

    /// A field's text is taken as it loses the focus, so a command that needs the whole document waits for that.
    fn run_after_typing(&mut self, command: Command, context: &egui::Context) {
        if context.text_edit_focused() && self.sandbox.files.question.is_none() {
            self.delayed = Some(command);
        } else {
            self.sandbox.run(command);
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        let Some(shown) = &mut self.shown else { return };
        let now = Instant::now();
        self.sandbox.advance(self.last_frame.map_or(0.0, |last| (now - last).as_secs_f64()));
        let delay = shown.draw(&mut self.sandbox);
        if let Some(command) = self.delayed {
            let context = shown.input.egui_ctx();
            if context.text_edit_focused() {
                context.memory_mut(|memory| memory.stop_text_input());
            } else {
                self.delayed = None;
                self.sandbox.run(command);
            }
            shown.window.request_redraw();
        }
        self.last_frame = (!self.sandbox.paused).then_some(now);
        if delay.is_zero() {
            shown.window.request_redraw();
        }
        event_loop.set_control_flow(
            now.checked_add(delay).filter(|_| !delay.is_zero()).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shown.is_none() {
            match Shown::new(event_loop) {
                Ok(shown) => self.shown = Some(shown),
                Err(failure) => {
                    self.failure = Some(failure);
                    event_loop.exit();
                }
            }
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(shown)) = (cause, &self.shown) {
            event_loop.set_control_flow(ControlFlow::Wait);
            shown.window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(context) = self.shown.as_ref().map(|shown| shown.input.egui_ctx().clone()) else { return };
        let is_for_panels = match &event {
            WindowEvent::KeyboardInput {
                event: key @ KeyEvent { physical_key: PhysicalKey::Code(code), .. },
                is_synthetic: false,
                ..
            } => self.key(*code, key, &context),
            _ => true,
        };
        if let Some(shown) = self.shown.as_mut().filter(|_| event != WindowEvent::RedrawRequested)
            && (!is_for_panels || shown.input.on_window_event(&shown.window, &event).repaint)
        {
            shown.window.request_redraw();
        }
        match event {
            WindowEvent::RedrawRequested => self.frame(event_loop),
            WindowEvent::CloseRequested => self.run_after_typing(Command::Quit, &context),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.sandbox.keyboard.release_all(),
            WindowEvent::DroppedFile(path) => self.sandbox.open(&path),
            _ => {}
        }
        if self.sandbox.wants_to_quit {
            event_loop.exit();
        }
    }

    /// The surface has to go while the connection to the desktop is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}

/// As [`Command::words`] writes it. With the modifier a letter goes by what is printed on the key, and else by its place.
fn shortcut_of(code: KeyCode, printed: &Key, with_modifier: bool, with_shift: bool) -> String {
    let place = format!("{code:?}");
    let place = ["Key", "Digit"].iter().find_map(|prefix| place.strip_prefix(prefix)).unwrap_or(&place);
    let letter = printed.to_text().filter(|text| text.len() == 1 && text.as_bytes()[0].is_ascii_alphabetic());
    match with_modifier {
        false => place.to_owned(),
        true => format!("^{}{}", if with_shift { "+" } else { "" }, letter.unwrap_or(place).to_uppercase()),
    }
}

fn icon() -> Option<Icon> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(include_bytes!("../../assets/icon.png"))).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    Icon::from_rgba(pixels, frame.width, frame.height).ok()
}
