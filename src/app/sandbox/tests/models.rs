//! Dropping a model on the window.

use super::*;

fn drop_file(app: &mut App, name: &str, text: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    app.0.state_mut().open(&folder.path().join(name));
    app.settle();
}

#[test]
fn a_dropped_model_is_asked_about_and_then_placed_and_a_broken_one_is_named() {
    let mut app = App::new();
    drop_file(&mut app, "bad.obj", "f 1 2 3");
    assert!(app.shows("bad.obj: "));
    app.press("Close");
    drop_file(&mut app, "wedge.obj", "v 0 0 0\nv 100 0 0\nv 0 200 0\nv 0 0 300\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    app.press("cm").press("Z").press("loose");
    assert!(app.shows("1.00 m wide, 3.00 m high and 2.00 m deep"));
    let place =
        crate::editor::Command::PlacePrefab { point: glam::DVec3::ZERO, normal: glam::DVec3::Y, visible_size: 0.0 };
    app.press("Add").0.state_mut().apply(crate::app::panels::Request::Edit(place));
    assert_eq!(app.value("wedge.mass").parse::<f64>().unwrap().round(), 1000.0);
}
