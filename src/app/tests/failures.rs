//! The real event loop, with its scale changed, its surface and its device taken away, and a panic in the middle.

use std::path::Path;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::WindowId;

use crate::app::sandbox::Sandbox;
use crate::app::window::App;
use crate::editor::{Document, Storage};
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
    app.sandbox.editor.document.edit("Set", |scene| scene.assign(&Subject::World, "rate", &rate.into())).unwrap();
}

/// Reads the file itself, since a running program's copy is not offered.
fn kept_rate(folder: &Path) -> f64 {
    let mut files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|file| file.extension().unwrap() == "lock").unwrap().with_extension("json");
    let kept: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    crate::scene::Scene::parse(kept["text"].as_str().unwrap()).unwrap().world.rate
}

impl ApplicationHandler for Saboteur<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let is_frame = event == WindowEvent::RedrawRequested && self.app.shown.is_some();
        self.frames += u32::from(is_frame);
        match (self.frames, &mut self.app.shown) {
            (1, _) => self.app.announced_scale = Some(1.25),
            (3, Some(shown)) if is_frame => shown.display.lose_surface(),
            (6, Some(shown)) if is_frame => {
                shown.display.destroy_device();
                set_rate(&mut self.app, 70.0);
            }
            (11, Some(shown)) if is_frame => assert!((shown.input.egui_ctx().pixels_per_point() - 1.25).abs() < 1e-5),
            (12, _) if is_frame => self.app.guard(event_loop, |app| {
                set_rate(app, 80.0);
                panic!("on purpose");
            }),
            _ => {}
        }
        self.app.window_event(event_loop, id, event);
        if is_frame && self.app.shown.is_none() {
            self.kept_at_loss.push(kept_rate(self.folder));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        assert!(self.started.elapsed() < PATIENCE, "drawing stopped after frame {}", self.frames);
        self.app.about_to_wait(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}

/// One test, since a process can have only one event loop.
#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn drawing_outlives_a_lost_surface_and_device_and_a_panic_keeps_the_last_edit() {
    let folder = tempfile::tempdir().unwrap();
    let storage = || Storage::new(Some(folder.path().into()));
    let app = App::new(Sandbox::new(Document::blank(), storage()));
    let mut saboteur =
        Saboteur { app, folder: folder.path(), frames: 0, kept_at_loss: Vec::new(), started: Instant::now() };
    EventLoop::builder().with_x11().with_any_thread(true).build().unwrap().run_app(&mut saboteur).unwrap();
    assert_eq!((saboteur.frames, &saboteur.kept_at_loss[..]), (12, &[70.0][..]));
    assert!(saboteur.app.failure.take().unwrap().contains("Your unsaved work is kept"));
    drop(saboteur);
    assert_eq!(storage().recovery.find_recovered().unwrap().document.scene().world.rate, 80.0);
}
