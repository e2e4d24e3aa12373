//! The real window and the renderer. These need X11, xdotool and a graphics driver, which `scripts/test` provides.
#![cfg(all(target_os = "linux", feature = "graphics"))]

use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

const DERRICK: &str = env!("CARGO_BIN_EXE_derrick");

/// There is one keyboard, so one window at a time.
static DESKTOP: Mutex<()> = Mutex::new(());

struct Window {
    program: Child,
    _desktop: MutexGuard<'static, ()>,
}

fn xdotool(line: &str) -> String {
    let output = Command::new("timeout").args(["120", "xdotool"]).args(line.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "xdotool {line} failed");
    String::from_utf8(output.stdout).unwrap()
}

impl Window {
    fn open() -> Self {
        let desktop = DESKTOP.lock().unwrap_or_else(PoisonError::into_inner);
        let program =
            Command::new(DERRICK).arg("--jsonl").env_remove("WAYLAND_DISPLAY").stdout(Stdio::piped()).spawn().unwrap();
        let window = Self { program, _desktop: desktop };
        window.await_title("yard");
        window
    }

    /// The title names the scene once a frame of it has been made.
    fn await_title(&self, scene: &str) {
        xdotool(&format!("search --sync --onlyvisible --name ^{scene}.-.Derrick$ windowfocus --sync"));
    }

    /// Quits, and returns the scene's last state.
    fn close(mut self) -> Value {
        xdotool("key ctrl+q");
        let state = serde_json::from_reader(self.program.stdout.take().unwrap()).unwrap();
        assert!(self.program.wait().unwrap().success());
        state
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.program.kill();
    }
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn w_drives_the_truck_forward() {
    let window = Window::open();
    // The first steps are taken one by one, so that the outcome does not depend on this machine's speed.
    xdotool("key p keydown w key --repeat 150 --delay 5 period key p sleep 1 keyup w");
    let state = window.close();
    assert!(state["step"].as_u64().unwrap() > 150);
    assert!(state["bodies"]["chassis"]["position"][2].as_f64().unwrap() > 3.0, "{}", state["bodies"]["chassis"]);
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn pause_reset_and_step_count_exactly() {
    let window = Window::open();
    xdotool("sleep 0.5 key p BackSpace period period period sleep 0.5");
    assert_eq!(window.close()["step"], 3);
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn a_scene_opens_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, "[[body]]\nname = 'marker'\nkind = 'static'").unwrap();
    let window = Window::open();
    xdotool(&format!("key p ctrl+l sleep 3 type {}", path.display()));
    xdotool("key Return");
    window.await_title("mine");
    assert!(window.close()["bodies"]["marker"].is_object());
}

#[test]
#[ignore = "needs a graphics driver; scripts/test runs it"]
fn render_draws_a_coloured_ball_with_its_shadow_under_the_sky() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "view = { target = [0, 1, 0], yaw = 0, pitch = 10, distance = 10 }
        [[body]]\nname = 'floor'\nkind = 'static'\nfinish = 'matte'\nshapes = [{ type = 'box', size = [99, 0.01, 99] }]
        [[body]]\nname = 'ball'\nposition = [0, 6, 0]\ncolor = '#ff0000'\nshapes = [{ type = 'sphere', radius = 1 }]";
    std::fs::write(folder.path().join("ball.toml"), scene).unwrap();
    let arguments = "render ball.toml --output ball.png --size 301x200 --at 3".split(' ');
    assert!(
        Command::new(DERRICK).args(arguments).current_dir(&folder).env_remove("DISPLAY").status().unwrap().success()
    );

    let file = std::io::Cursor::new(std::fs::read(folder.path().join("ball.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; 301 * 200 * 3];
    assert_eq!(reader.next_frame(&mut pixels).map(|frame| (frame.width, frame.height)).unwrap(), (301, 200));
    let pixel = |x: usize, y: usize| [0, 1, 2].map(|part| i32::from(pixels[3 * (301 * y + x) + part]));
    let (ball, sky, shade, floor) = (pixel(150, 100), pixel(150, 2), pixel(118, 124), pixel(200, 124));
    assert!(
        ball[0] > ball[1] + 100 && sky[2] > sky[0] + 20 && shade[0] < floor[0] - 30,
        "{ball:?} {sky:?} {shade:?} {floor:?}"
    );
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn with_no_adapter_it_says_what_to_install() {
    let _desktop = DESKTOP.lock().unwrap_or_else(PoisonError::into_inner);
    for arguments in [&["yard"][..], &["render", "yard", "--output", "unwritten.png"]] {
        // Linux has no Metal, so that leaves no adapter.
        let output = Command::new(DERRICK).args(arguments).env("WGPU_BACKEND", "metal").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
    }
}
