use serde_json::{Value as Json, json};

use crate::app::sandbox::{Sandbox, all_settings};
use crate::app::settings::{Entry, Setting, to_json};
use crate::app::storage::Folders;
use crate::editor::Document;
use crate::render::Quality;

fn start_in(folder: &tempfile::TempDir) -> Sandbox {
    Sandbox::new(Document::blank(), Folders::all_in(folder.path()))
}

fn entries(sandbox: &mut Sandbox) -> Vec<Entry<'_>> {
    all_settings(&mut sandbox.preferences, &mut sandbox.panels, &mut sandbox.session)
}

fn settings_of(mut sandbox: Sandbox) -> Json {
    to_json(&entries(&mut sandbox))
}

#[test]
fn every_setting_comes_back_in_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = start_in(&folder);
    entries(&mut first).into_iter().for_each(|(_, setting)| match setting {
        Setting::Flag(flag) => *flag ^= true,
        Setting::Points(points) => *points += 10.0,
        Setting::Megabytes(bytes) => *bytes *= 2,
        Setting::Quality(quality) => *quality = Some(Quality::Medium),
    });
    first.save_settings();
    let second = start_in(&folder);
    assert!(second.preferences.window_size == [1290.0, 730.0] && !second.panels.layout().shows_editor);
    assert_eq!(settings_of(second), settings_of(first));
}

#[test]
fn every_key_of_the_first_release_is_still_read() {
    let folder = tempfile::tempdir().unwrap();
    let released = json!({
        "window_width": 1000, "window_height": 700, "maximized": true, "outliner_width": 200, "inspector_width": 400,
        "dock_height": 300, "console_height": 100, "panels": false, "keys": false, "console": true, "quality": "low",
        "rewind_megabytes": 64, "local_axes": true, "snap": false, "move_machines": false,
    });
    std::fs::write(folder.path().join("settings.json"), released.to_string()).unwrap();
    let read = settings_of(start_in(&folder));
    released.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(read[key], *value, "{key}"));
}

#[test]
fn what_makes_no_sense_in_the_file_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let usual = settings_of(start_in(&folder));
    for text in ["", "{ \"keys\": fal", "[1]", r#"{ "window_width": -5, "keys": 3, "rewind_megabytes": 1e300 }"#] {
        std::fs::write(folder.path().join("settings.json"), text).unwrap();
        assert_eq!(settings_of(start_in(&folder)), usual, "{text}");
    }
}
