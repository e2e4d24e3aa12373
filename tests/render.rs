//! `derrick render`, on every platform. It needs a graphics driver, though a software one will do, and no display.
#![cfg(feature = "graphics")]

use std::process::Command;

const DERRICK: &str = env!("CARGO_BIN_EXE_derrick");

#[test]
#[ignore = "needs a graphics driver; scripts/test runs it"]
fn render_draws_a_coloured_ball_with_its_shadow_under_the_sky() {
    ["low", "medium", "high"].into_iter().for_each(check_the_ball);
}

fn check_the_ball(quality: &str) {
    let scene = "view = { target = [0, 1, 0], yaw = 0, pitch = 10, distance = 10 }
        [[body]]\nname = 'floor'\nkind = 'static'\nfinish = 'matte'\nshapes = [{ type = 'box', size = [99, 0.01, 99] }]
        [[body]]\nname = 'ball'\nposition = [0, 6, 0]\ncolor = '#ff0000'\nshapes = [{ type = 'sphere', radius = 1 }]";
    let pixel = render(scene, quality);
    let (ball, sky, shade, floor) = (pixel(150, 100), pixel(150, 2), pixel(118, 124), pixel(200, 124));
    assert!(
        ball[0] > ball[1] + 100 && sky[2] > sky[0] + 20 && shade[0] < floor[0] - 30,
        "{quality}: {ball:?} {sky:?} {shade:?} {floor:?}"
    );
}

/// With no sun on it, only ambient occlusion can darken the foot of a wall. That needs each pixel's true depth.
#[test]
#[ignore = "needs a graphics driver; scripts/test runs it"]
fn a_corner_is_darker_than_the_open_floor() {
    let block = |name: &str, position: &str, size: &str| {
        let look = "kind = 'static'\nfinish = 'matte'\ncolor = '#ffffff'";
        format!(
            "[[body]]\nname = '{name}'\n{look}\nposition = {position}\nshapes = [{{ type = 'box', size = {size} }}]\n"
        )
    };
    let scene = "view = { target = [0, 0, 0], yaw = 0, pitch = 30, distance = 10 }\n".to_owned()
        + &block("floor", "[0, -0.5, 0]", "[60, 1, 60]")
        + &block("roof", "[0, 8, 0]", "[60, 1, 60]")
        + &block("wall", "[0, 4, -0.5]", "[60, 8, 1]");
    let pixel = render(&scene, "high");
    let (corner, open) = (pixel(150, 102), pixel(150, 170));
    assert!(corner[1] < open[1] - 10, "{corner:?} {open:?}");
}

#[test]
#[ignore = "needs a graphics driver; scripts/test runs it"]
fn a_model_has_its_texture_the_right_way_up_and_a_missing_material_takes_the_shapes_colour() {
    let scene = "view = { target = [0, 0, 0], yaw = 0, pitch = 0, distance = 10 }
        [[body]]\nname = 'sign'\nkind = 'static'\nshapes = [{ type = 'mesh', file = 'sign.obj', scale = [2, 2, 1] }]
        [[body]]\nname = 'bare'\nkind = 'static'\nposition = [4, 0, 0]\ncolor = '#00ff00'\nshapes = [{ type = 'mesh', file = 'bare.obj' }]";
    let folder = tempfile::tempdir().unwrap();
    let square =
        "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n";
    for (name, text) in [
        ("sign.obj", &*format!("mtllib sign.mtl\n{square}")),
        ("bare.obj", square),
        ("sign.mtl", "newmtl a\nmap_Kd sign.png"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let picture = image::RgbImage::from_fn(8, 8, |_, y| if y < 4 { [255, 0, 0] } else { [0, 0, 255] }.into());
    picture.save(folder.path().join("sign.png")).unwrap();
    let pixel = render_in(folder, scene, "medium");
    let [top, bottom, bare] = [pixel(150, 75), pixel(150, 125), pixel(250, 100)];
    assert!(
        top[0] > top[2] + 80 && bottom[2] > bottom[0] + 80 && bare[1] > bare[0] + 60,
        "{top:?} {bottom:?} {bare:?}"
    );
}

/// The scene after three seconds at 301 by 200 pixels, as the colour at each column and row.
fn render(scene: &str, quality: &str) -> impl Fn(usize, usize) -> [i32; 3] + use<> {
    render_in(tempfile::tempdir().unwrap(), scene, quality)
}

fn render_in(folder: tempfile::TempDir, scene: &str, quality: &str) -> impl Fn(usize, usize) -> [i32; 3] + use<> {
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let arguments = "render scene.toml --output out.png --size 301x200 --at 3 --quality".split(' ').chain([quality]);
    assert!(
        Command::new(DERRICK).args(arguments).current_dir(&folder).env_remove("DISPLAY").status().unwrap().success()
    );
    let file = std::io::Cursor::new(std::fs::read(folder.path().join("out.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; 301 * 200 * 3];
    assert_eq!(reader.next_frame(&mut pixels).map(|frame| (frame.width, frame.height)).unwrap(), (301, 200));
    move |x, y| [0, 1, 2].map(|part| i32::from(pixels[3 * (301 * y + x) + part]))
}

#[test]
#[ignore = "needs a graphics driver; scripts/test runs it"]
fn a_sequence_has_the_pictures_of_its_moments_and_a_gif_lasts_as_long() {
    let folder = tempfile::tempdir().unwrap();
    let render = |options: &str| {
        let arguments = format!("render projectiles --size 96x64 --quality low {options}");
        assert!(Command::new(DERRICK).args(arguments.split(' ')).current_dir(&folder).status().unwrap().success());
    };
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    render("--output run.png --at 0.5 --seconds 1 --fps 4");
    render("--output one.png --at 1");
    assert!(read("run-0002.png") == read("one.png") && read("run-0003.png") != read("one.png"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 5);

    render("--output run.gif --seconds 1 --fps 30");
    let mut film = gif::Decoder::new(std::io::Cursor::new(read("run.gif"))).unwrap();
    let delays = Vec::from_iter(std::iter::from_fn(|| film.read_next_frame().unwrap().map(|frame| frame.delay)));
    assert_eq!((delays.len(), delays.iter().sum()), (30, 100u16));
}
