//! The real event loop, with its scale changed, its surface and its device taken away, a screen reader listening, its
//! title bar held, and a panic at the end.

use std::path::Path;
use std::time::{Duration, Instant};

use egui_winit::accesskit_winit::{Event as AccessKitEvent, WindowEvent as Request};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::WindowId;

use super::App;
use crate::app::panels::Request as AppRequest;
use crate::app::platform::claim_desktop;
use crate::app::sandbox::Sandbox;
use crate::app::storage::Folders;
use crate::editor::{Command, Document, Recovery};
use crate::scene::Subject;

/// Only ends a test that would otherwise never end.
const PATIENCE: Duration = Duration::from_secs(120);

struct Saboteur<'a> {
    app: App,
    folder: &'a Path,
    frames: u32,
    /// The world's `rate` in the recovery file, as the graphics were found to be lost.
    kept_at_loss: Vec<f64>,
    started: Instant,
}

fn set_rate(app: &mut App, rate: f64) {
    let (subject, keys) = (Subject::World, "rate".into());
    app.sandbox.apply(AppRequest::Edit(Command::SetProperty { subject, keys, value: rate.into() }));
}

/// Reads the file itself, since a running program's copy is not offered.
fn kept_rate(folder: &Path) -> f64 {
    let mut files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|file| file.extension().unwrap() == "lock").unwrap().with_extension("json");
    let kept: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    crate::scene::Scene::parse(kept["text"].as_str().unwrap()).unwrap().world.rate
}

impl ApplicationHandler<AccessKitEvent> for Saboteur<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let is_frame = event == WindowEvent::RedrawRequested && self.app.graphics.is_some();
        self.frames += u32::from(is_frame);
        match (self.frames, &mut self.app.graphics) {
            (1, _) => self.app.window.as_mut().unwrap().0.announce_scale(1.25),
            (2, _) => {
                let event = AccessKitEvent { window_id: id, window_event: Request::InitialTreeRequested };
                self.app.user_event(event_loop, event);
            }
            (3, Some(graphics)) if is_frame => graphics.presenter().lose_surface(),
            (6, Some(graphics)) if is_frame => {
                graphics.presenter().destroy_device();
                set_rate(&mut self.app, 70.0);
            }
            (11, Some(graphics)) if is_frame => {
                let context = graphics.context();
                assert!((context.pixels_per_point() - 1.25).abs() < 1e-5);
                let output = context.run_ui(Default::default(), |ui| _ = ui.label("heard"));
                assert!(output.platform_output.accesskit_update.is_some(), "the screen reader has been forgotten");
                output.drop_without_applying_deltas();
            }
            (20, _) if is_frame => self.app.guard(event_loop, |app| {
                set_rate(app, 80.0);
                panic!("on purpose");
            }),
            _ => {}
        }
        self.app.window_event(event_loop, id, event);
        if is_frame && self.app.graphics.is_none() {
            self.kept_at_loss.push(kept_rate(self.folder));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        assert!(self.started.elapsed() < PATIENCE, "drawing stopped after frame {}", self.frames);
        // From here on it is as when Windows' title bar is held: paint messages arrive, but this is never called.
        if self.frames < 12 {
            self.app.about_to_wait(event_loop);
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}

/// One test, since a process can have only one event loop.
#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn drawing_outlives_a_lost_surface_and_device_and_a_panic_keeps_the_last_edit() {
    let (folder, _desktop) = (tempfile::tempdir().unwrap(), claim_desktop());
    let event_loop = EventLoop::with_user_event().with_x11().with_any_thread(true).build().unwrap();
    let app = App::new(Sandbox::new(Document::blank(), Folders::all_in(folder.path())), event_loop.create_proxy());
    let mut saboteur =
        Saboteur { app, folder: folder.path(), frames: 0, kept_at_loss: Vec::new(), started: Instant::now() };
    event_loop.run_app(&mut saboteur).unwrap();
    assert_eq!((saboteur.frames, &saboteur.kept_at_loss[..]), (20, &[70.0][..]));
    let failure = saboteur.app.failure.take().unwrap();
    assert!(failure.contains("on purpose") && failure.contains("Your unsaved work is kept"), "{failure}");
    drop(saboteur);
    assert_eq!(Recovery::new(Some(folder.path().into())).find_recovered().unwrap().document.scene().world.rate, 80.0);
}
