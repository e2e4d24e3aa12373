//! Scene files as people save and mistype them.

use derrick::Scene;

const CLEAN: &str = r#"format = 1

[[body]]
name = "crate"
position = [0, 2, 0]
mass = 12
shapes = [{ type = "box", size = [1, 1, 1] }]

[[joint]]
name = "pivot"
type = "hinge"
body = "crate"
"#;

fn open(files: &[(&str, &[u8])]) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    Scene::open(folder.path().join(files[0].0)).map_err(|error| error.to_string())
}

#[test]
fn ordinary_spellings_give_the_same_scene() {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for bytes in [
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        CLEAN.replace("\"box\"", "\"BOX\"").replace("hinge", "Hinge").replace("12", "1.2e1").into_bytes(),
        CLEAN.replace("format = 1", "# 货箱").replace("12", "0xc").into_bytes(),
    ] {
        assert_eq!(open(&[("a scene.toml", &bytes)]), Ok(Scene::parse(CLEAN).unwrap()));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let with = |extra: &str| format!("{CLEAN}{extra}");
    for (text, line, words) in [
        (CLEAN.replace("position", "positon"), 5, "did you mean `position`"),
        (CLEAN.replace("body = \"crate\"", "body = \"crat\""), 12, "did you mean `crate`"),
        (CLEAN.replace("12", "-12"), 6, "`mass` must be"),
        (CLEAN.replace("12", "12,5"), 6, "mass = 12,5"),
        (CLEAN.replace("[0, 2, 0]", "[0, nan, 0]"), 5, "`position` must be"),
        (CLEAN.replace("[1, 1, 1]", "[1, 0, 1]"), 7, "`size` must be"),
        (CLEAN.replace("size = [1, 1, 1]", "radius = 1"), 7, "a box needs `size`"),
        (
            CLEAN.replace("\"box\", size = [1, 1, 1]", "'hull', points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]"),
            7,
            "one plane",
        ),
        (CLEAN.replace("pivot", "crate"), 10, "used twice"),
        (CLEAN.replace("pivot", "a.b"), 10, "dot"),
        (CLEAN.replace("[[joint]]", "[joint]"), 9, "double brackets"),
        (CLEAN.replace("format = 1", "format = 99"), 1, "99"),
        (with("angular_x.limit = { low = 40, high = 10 }"), 13, "`low`"),
        (with("axis = [0, 0, 0]"), 13, "zero"),
        (with("[world]\nrate = 1e9"), 14, "`rate`"),
        (with("[[cue]]\nset = 'crate.velocty'\nto = 0"), 14, "did you mean `velocity`"),
        (with("[[control]]\nname = 'c'\noutputs = [{ path = 'pivot.x.drive.targt' }]"), 15, "did you mean `target`"),
        (with(&format!("deep = {}", "[".repeat(100_000))), 13, "deep"),
    ] {
        let message = open(&[("case.toml", text.as_bytes())]).unwrap_err();
        assert!(message.contains(&format!("case.toml:{line}:")) && message.contains(words), "{message}");
    }
}

#[test]
fn all_mistakes_come_at_once() {
    let message = Scene::parse(&CLEAN.replace("mass", "mas").replace("hinge", "hnge")).unwrap_err().to_string();
    assert!(message.contains("scene:6:") && message.contains("scene:11:"), "{message}");
}

#[test]
fn an_include_takes_a_neighbours_objects_and_reaches_no_farther() {
    let main = b"include = ['parts.toml', 'parts.toml']";
    assert_eq!(open(&[("main.toml", main), ("parts.toml", CLEAN.as_bytes())]), Ok(Scene::parse(CLEAN).unwrap()));
    assert!(
        open(&[("main.toml", main), ("parts.toml", CLEAN.replace("12", "-1").as_bytes())])
            .unwrap_err()
            .contains("parts.toml:6:")
    );
    assert!(open(&[("main.toml", main)]).unwrap_err().contains("main.toml:1: cannot include"));
    assert!(open(&[("main.toml", b"include = ['../parts.toml']")]).unwrap_err().contains("same folder"));
}
