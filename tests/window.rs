//! The real window. These tests need X11, xdotool and a graphics driver, which `scripts/test` provides.
#![cfg(all(target_os = "linux", feature = "graphics"))]

use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tempfile::TempDir;

const DERRICK: &str = env!("CARGO_BIN_EXE_derrick");

/// Seen from the front, at about 81 pixels a metre: a block in the middle, and a post to its left.
const BLOCKS: &str = "world.gravity = [0, 0, 0]
view = { target = [0, 0, 0], yaw = 0, pitch = 0, distance = 10 }
[[body]]\nname = 'block'\nshapes = [{ type = 'box', size = [1, 1, 1] }]
[[body]]\nname = 'post'\nkind = 'static'\nposition = [-3, 0, 0]\nshapes = [{ type = 'box', size = [1, 4, 1] }]
[[control]]\nname = 'push'\nkeys = ['D']\noutputs = [{ path = 'world.gravity.z' }]\n";

/// There is one keyboard, so one window at a time.
static DESKTOP: Mutex<()> = Mutex::new(());

struct Window {
    program: Child,
    /// Its working folder, and where it keeps its recent files and settings.
    home: TempDir,
    _desktop: MutexGuard<'static, ()>,
}

fn xdotool(line: &str) -> String {
    let mut tries_left = 5;
    loop {
        let output = Command::new("timeout").args(["120", "xdotool"]).args(line.split_whitespace()).output().unwrap();
        if output.status.success() {
            return String::from_utf8(output.stdout).unwrap();
        }
        // A search dies if any window, such as a dialog, closes while it walks the tree.
        let complaint = String::from_utf8_lossy(&output.stderr);
        let was_interrupted = line.starts_with("search --sync") && complaint.contains("X Error");
        tries_left -= 1;
        assert!(was_interrupted && tries_left > 0, "xdotool {line} failed: {complaint}");
    }
}

impl Window {
    /// With no scene, on the yard.
    fn open(scene: Option<&str>) -> Self {
        Self::open_with(scene, &[])
    }

    fn open_with(scene: Option<&str>, variables: &[(&str, &str)]) -> Self {
        let (desktop, home) = (DESKTOP.lock().unwrap_or_else(PoisonError::into_inner), tempfile::tempdir().unwrap());
        std::fs::write(home.path().join("blocks.toml"), BLOCKS).unwrap();
        let mut command = Command::new(DERRICK);
        command.arg("--jsonl").args(scene.map(|name| format!("{name}.toml"))).current_dir(&home);
        command.env("XDG_DATA_HOME", home.path()).env("XDG_CONFIG_HOME", home.path()).envs(variables.iter().copied());
        // With no session bus, the file dialog is zenity's on any desktop.
        command.env_remove("WAYLAND_DISPLAY").env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        let window = Self { program: command.stdout(Stdio::piped()).spawn().unwrap(), home, _desktop: desktop };
        window.await_title(scene.unwrap_or("yard"));
        window
    }

    /// At an offset from the middle of the viewport, with the panels hidden. Each stage gets time for a few frames.
    fn drag(&self, from: [i32; 2], to: [i32; 2]) {
        let [from, to] = [from, to].map(|[x, y]| format!("mousemove --window %1 {} {} sleep 0.5", 640 + x, 361 + y));
        xdotool(&format!("search --onlyvisible --name Derrick$ {from} mousedown 1 sleep 0.4 {to} mouseup 1 sleep 0.5"));
    }

    fn click(&self, [x, y]: [i32; 2]) {
        self.click_pixel(640 + x, 361 + y);
    }

    fn click_pixel(&self, x: i32, y: i32) {
        xdotool(&format!(
            "search --onlyvisible --name Derrick$ mousemove --window %1 {x} {y} sleep 0.5 click 1 sleep 1"
        ));
    }

    fn choose_in_dialog(&self, file: &str) {
        xdotool("search --sync --onlyvisible --class zenity windowfocus --sync sleep 2 key ctrl+l ctrl+a");
        xdotool(&format!("type --delay 40 {}", self.home.path().join(file).display()));
        xdotool("sleep 1 key Return");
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
    let window = Window::open(None);
    // The first steps are taken one by one, so that the outcome does not depend on this machine's speed.
    xdotool("key p keydown w key --repeat 150 --delay 5 period key p sleep 1 keyup w");
    let state = window.close();
    assert!(state["step"].as_u64().unwrap() > 150);
    assert!(state["bodies"]["chassis"]["position"][2].as_f64().unwrap() > 3.0, "{}", state["bodies"]["chassis"]);
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn pause_reset_and_step_count_exactly() {
    let window = Window::open(None);
    xdotool("sleep 0.5 key p BackSpace period period period sleep 0.5");
    assert_eq!(window.close()["step"], 3);
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn a_scene_opens_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, "[[body]]\nname = 'marker'\nkind = 'static'").unwrap();
    let window = Window::open(None);
    xdotool(&format!("key p ctrl+l sleep 3 type {}", path.display()));
    xdotool("key Return");
    window.await_title("mine");
    assert!(window.close()["bodies"]["marker"].is_object());
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn a_gizmo_drag_is_saved_and_reopened_through_the_dialog() {
    let window = Window::open(Some("blocks"));
    xdotool("key F3 ctrl+2");
    window.click([20, 20]);
    window.drag([0, -73], [0, -235]);
    window.await_title("blocks[*]");
    xdotool("key ctrl+shift+s");
    window.choose_in_dialog("raised.toml");
    window.await_title("raised");
    xdotool("key ctrl+n");
    window.await_title("untitled");
    xdotool("key ctrl+o");
    window.choose_in_dialog("raised.toml");
    window.await_title("raised");
    assert_eq!(window.close()["bodies"]["block"]["position"], serde_json::json!([0.0, 2.0, 0.0]));
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn neither_a_shortcut_nor_typing_works_a_control() {
    let window = Window::open(Some("blocks"));
    xdotool("keydown ctrl keydown d sleep 0.5 keyup d keyup ctrl");
    // The outliner's search field.
    window.click_pixel(80, 84);
    xdotool("keydown d sleep 0.5 keyup d");
    assert_eq!(window.close()["bodies"]["block"]["velocity"][2], 0.0);
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn quitting_in_mid_word_takes_the_text_and_asks() {
    let window = Window::open(Some("blocks"));
    // The outliner's first body, and then the inspector's name field.
    window.click_pixel(50, 156);
    window.click_pixel(1180, 136);
    xdotool("key s ctrl+q");
    window.await_title("blocks[*]");
    // The question takes every key until the frame after it is closed, which a busy machine may be slow to draw.
    let save = |_| xdotool("sleep 1 key Escape sleep 1 key ctrl+s sleep 1 getwindowfocus getwindowname");
    assert!((0..20).map(save).any(|title| title.starts_with("blocks - ")), "it was not saved");
    assert!(window.close()["bodies"]["blocks"].is_object());
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn two_clicks_make_a_joint() {
    let window = Window::open(Some("blocks"));
    xdotool("key F3 ctrl+5 ");
    window.click([0, 0]);
    window.click([-256, -86]);
    window.await_title("blocks[*]");
    xdotool("key ctrl+s");
    window.await_title("blocks");
    assert!(std::fs::read_to_string(window.home.path().join("blocks.toml")).unwrap().contains("type = \"hinge\""));
    let state = window.close();
    let position = [0, 1, 2].map(|axis| state["bodies"]["block"]["position"][axis].as_f64().unwrap());
    assert!(position.iter().zip([-3.0, 1.0, 1.0]).all(|(got, wanted)| (got - wanted).abs() < 1e-6), "{position:?}");
}

/// The second walk-through of `docs/editor.md`.
#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn a_forklift_is_built_and_lifts_a_pallet_in_forty_actions() {
    enum Action {
        /// In the window's own pixels.
        Click(i32, i32),
        Key(&'static str),
        /// A key that is held for this many steps. They are taken one by one, so that the machine's speed plays no part.
        Hold(&'static str, u32),
    }
    use Action::{Click, Hold, Key};
    let stages: [&[Action]; 7] = [
        // Pause, and add the chassis.
        &[Key("p"), Click(332, 44), Click(992, 93), Click(377, 435)],
        // Add a wheel, choose a mechanism, click the wheel and the chassis, and mirror. Then the same at the front.
        &[
            Click(332, 44),
            Click(992, 119),
            Click(479, 503),
            Click(225, 44),
            Click(360, 155),
            Click(478, 492),
            Click(414, 412),
            Key("ctrl+shift+m"),
        ],
        &[
            Click(332, 44),
            Click(992, 119),
            Click(479, 503),
            Click(225, 44),
            Click(360, 125),
            Click(478, 492),
            Click(386, 439),
            Key("ctrl+shift+m"),
        ],
        // The mast is fixed to the chassis, and the fork gets a ram on the mast.
        &[
            Click(332, 44),
            Click(992, 145),
            Click(479, 503),
            Click(225, 44),
            Click(210, 95),
            Click(477, 497),
            Click(352, 445),
        ],
        &[
            Click(332, 44),
            Click(992, 171),
            Click(529, 509),
            Click(225, 44),
            Click(340, 185),
            Click(534, 477),
            Click(348, 450),
        ],
        &[Click(332, 44), Click(992, 197), Click(276, 560)],
        // Here, one step stands for letting the scene run again.
        &[Key("period"), Hold("w", 75), Hold("Up", 150)],
    ];
    assert!(stages.iter().map(|stage| stage.len()).sum::<usize>() <= 40);
    let window = Window::open(Some("blocks"));
    xdotool("key ctrl+n");
    window.await_title("untitled");
    for action in stages.into_iter().flatten() {
        match action {
            Click(x, y) => window.click_pixel(*x, *y),
            Key(key) => _ = xdotool(&format!("key {key} sleep 1")),
            Hold(key, steps) => {
                _ = xdotool(&format!("keydown {key} key --repeat {steps} --delay 5 period keyup {key}"))
            }
        }
    }
    // It is saved, so that quitting asks no question.
    xdotool("key ctrl+shift+l sleep 3 key Return");
    window.await_title("untitled");
    let state = window.close();
    assert_eq!(state["joints"].as_object().unwrap().len(), 6);
    assert!(state["bodies"]["pallet"]["position"][1].as_f64().unwrap() > 0.8, "{}", state["bodies"]["pallet"]);
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn it_still_answers_after_any_size_and_being_hidden_on_either_backend() {
    for (backend, scale) in [("vulkan", "1"), ("gl", "1.25")] {
        let window = Window::open_with(Some("blocks"), &[("WGPU_BACKEND", backend), ("WINIT_X11_SCALE_FACTOR", scale)]);
        let sizes =
            ["1 1", "3000 2", "2 700", "200 150", "1000 600"].map(|size| format!("windowsize {size} sleep 0.4"));
        let hiding = "windowunmap --sync sleep 0.4 windowmap --sync sleep 0.4 windowfocus --sync";
        xdotool(&format!("search --onlyvisible --name Derrick$ {} {hiding}", sizes.join(" ")));
        xdotool("key p BackSpace period period sleep 0.5");
        assert_eq!(window.close()["step"], 2, "{backend}");
    }
}

#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn the_next_window_has_the_size_and_panels_of_the_last() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Window::open_with(Some("blocks"), &[("XDG_CONFIG_HOME", folder.path().to_str().unwrap())]);
    let first = open();
    xdotool("search --onlyvisible --name Derrick$ windowsize --sync 900 600 sleep 0.5 key F3");
    first.close();
    let second = open();
    assert!(xdotool("search --onlyvisible --name Derrick$ getwindowgeometry").contains("900x600"));
    xdotool("key F4");
    second.close();
    let kept: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("derrick/settings.json")).unwrap()).unwrap();
    assert_eq!([&kept["panels"], &kept["keys"]], [false, false]);
}

/// Ends a helper program when the test does, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Weston runs in a window of the X server, and so passes xdotool's keys on.
#[test]
#[ignore = "needs a display; scripts/test runs it"]
fn under_wayland_it_runs_and_takes_keys() {
    let (_desktop, home) = (DESKTOP.lock().unwrap_or_else(PoisonError::into_inner), tempfile::tempdir().unwrap());
    let program = |name: &str| {
        let mut command = Command::new(name);
        command.envs(["XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|variable| (variable, home.path())));
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command
    };
    let options = "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --socket=test --no-config";
    let _weston = Running(program("weston").args(options.split(' ')).stderr(Stdio::null()).spawn().unwrap());
    xdotool("search --sync --onlyvisible --class Weston windowfocus --sync sleep 1");
    let mut command = program(DERRICK);
    command.args(["cradle", "--jsonl"]).env_remove("DISPLAY").env("WAYLAND_DISPLAY", "test").stdout(Stdio::piped());
    let mut derrick = Running(command.spawn().unwrap());
    // A Wayland window cannot be looked for from outside. A key that changes the settings shows that it is there.
    let is_open = (0..120).any(|_| {
        xdotool("key F4 sleep 1");
        home.path().join("derrick/settings.json").exists()
    });
    assert!(is_open, "no key reached the window");
    xdotool("key p BackSpace period period sleep 0.5 key ctrl+q");
    let state: Value = serde_json::from_reader(derrick.0.stdout.take().unwrap()).unwrap();
    assert!(derrick.0.wait().unwrap().success() && state["step"] == 2, "{}", state["step"]);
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
