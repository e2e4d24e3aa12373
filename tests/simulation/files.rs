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

/// The numbers of the lines that a refusal points at.
fn lines_refused(text: &str) -> Vec<usize> {
    let message = Scene::parse(text).unwrap_err().to_string();
    message.lines().filter_map(|line| line.strip_prefix("scene:")?.split(':').next()?.parse().ok()).collect()
}

#[test]
fn one_mistake_hides_no_other_and_makes_up_none() {
    let with =
        |changes: &[(&str, &str)]| changes.iter().fold(CLEAN.to_owned(), |text, (old, new)| text.replace(old, new));
    let lost_body = ("body = \"crate\"", "body = \"crat\"");
    assert_eq!(
        lines_refused(&with(&[("position", "positon"), ("12", "12,5"), ("hinge", "hnge"), lost_body])),
        [5, 6, 11, 12]
    );
    assert_eq!(lines_refused(&with(&[("hinge", "hnge"), lost_body])), [11, 12]);
    assert_eq!(lines_refused(&with(&[("size", "sise")])), [7]);
    assert_eq!(lines_refused(&with(&[("shapes", "shape")])), [7]);
    assert_eq!(lines_refused(&with(&[("[0, 2, 0]", "[0, 2, 0")])), [5]);
    assert_eq!(lines_refused(&with(&[("[[joint]]", "[[joint]")])), [9]);
    assert_eq!(lines_refused(&with(&[("\"pivot\"", "\"pivot")])), [10]);
    assert_eq!(lines_refused(&format!("{CLEAN}[[cue]]\nset = 'crate.mass'\nt = 5")), [15]);
}

#[test]
fn slips_of_the_keyboard_get_their_cure() {
    for (old, new, words) in [
        ("12", "12,5", "decimal point"),
        ("[0, 2, 0]", "[0, 2,5, 0]", "decimal point"),
        ("position = [0, 2, 0]", "rotation = [0, 22,5, 0]", "decimal point"),
        ("[0, 2, 0]", "[0, −2, 0]", "plain minus"),
        ("\"hinge\"", "“hinge”", "straight quotes"),
        ("mass = ", "mass\u{a0}= ", "special space"),
    ] {
        let message = Scene::parse(&CLEAN.replace(old, new)).unwrap_err().to_string();
        assert!(message.contains(words) && message.lines().count() == 2, "{message}");
    }
    for quaternion in ["[0,0,0, 1]", "[1,2,3,4]", "[1, 2, 3, 4]"] {
        Scene::parse(&CLEAN.replace("position = [0, 2, 0]", &format!("rotation = {quaternion}"))).unwrap();
    }
}

#[test]
fn what_is_no_scene_is_not_taken_for_an_empty_one() {
    let unmarked: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, words) in [
        (&b""[..], "a.toml:1: there is nothing in it"),
        (b"\xef\xbb\xbf\r\n# to do\r\n", "a.toml:1: there is nothing in it"),
        (b"[[body]]\nname = 'caf\xe9'", "a.toml:2: this is not UTF-8"),
        (&unmarked, "a.toml:1: this is not UTF-8"),
        (&[0; 4096], "a.toml:1: this is not UTF-8"),
    ] {
        let message = open(&[("a.toml", bytes)]).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(Scene::parse("format = 1").unwrap(), Scene::default());
}

#[test]
fn text_past_a_limit_is_refused_in_little_memory() {
    for (text, words) in [
        (format!("a = {}", "[".repeat(100_000)), "nested at most 32"),
        (format!("{}b = 1", "a.".repeat(100_000)), "nested at most 32"),
        ("[[body]]\n".repeat(100_001), "at most 100000 of `body`"),
        (format!("body = [{}]", "{},".repeat(100_001)), "at most 100000 of `body`"),
        (
            format!("[[body]]\nshapes = [{{ points = [{}] }}]", "[0, 0, 0],".repeat(100_000)),
            "`points` must be a list of at most 1024",
        ),
        ("\n".repeat(16_000_001), "at most 16000000 words"),
    ] {
        let mut message = String::new();
        let used = allocation_counter::measure(|| message = Scene::parse(&text).unwrap_err().to_string());
        assert!(message.contains(words), "{message}");
        assert!(used.bytes_max < 2 * text.len() as u64, "{words}: {} bytes", used.bytes_max);
    }
    assert!(open(&[("a.toml", &vec![b' '; (32 << 20) + 1])]).unwrap_err().contains("at most 32 MB"));
}

#[test]
fn hundreds_of_bodies_in_one_place_are_refused_unless_they_pass_through_each_other() {
    let crates = |count: u32, spacing: f64, keys: &str| {
        let one = |index| {
            let x = spacing * f64::from(index);
            format!(
                "[[body]]\nname = 'b{index}'\nposition = [{x}, 0, 0]\nshapes = [{{ type = 'box', size = [1, 1, 1] }}]\n{keys}\n"
            )
        };
        Scene::parse(&(0..count).map(one).collect::<String>()).map_err(|error| error.to_string())
    };
    assert!(crates(257, 0.0, "").unwrap_err().starts_with("scene:1282: at most 256 colliding shapes"));
    assert!(crates(1000, 1e-3, "").is_err() && crates(256, 0.0, "").is_ok() && crates(1000, 1.0, "").is_ok());
    for keys in ["enabled = false", "kind = 'static'", "collision.responses.world_dynamic = 'ignore'"] {
        crates(1000, 0.0, keys).unwrap();
    }
}

#[test]
fn a_cue_may_not_use_what_went_with_a_removed_body() {
    let cue = |at: u32, keys: &str| format!("[[cue]]\nat = {at}\n{keys}\n");
    let (removal, use_of_joint) = (cue(2, "remove = 'crate'"), cue(3, "set = 'pivot.enabled'\nto = false"));
    assert_eq!(lines_refused(&format!("{CLEAN}{removal}{use_of_joint}")), [18]);
    let moved = cue(1, "set = 'pivot.body'\nto = 'post'") + "[[body]]\nname = 'post'\nkind = 'static'";
    Scene::parse(&format!("{CLEAN}{removal}{use_of_joint}{moved}")).unwrap();
    let pinned =
        "[[soft_body]]\nname = 'jelly'\nshape = { type = 'sphere', radius = 1 }\npins = [{ body = 'crate' }]\n";
    Scene::parse(&format!("{CLEAN}{pinned}{removal}{}", cue(3, "set = 'jelly.friction'\nto = 1"))).unwrap();
}

#[test]
fn a_scene_stands_alone_as_text_and_opens_from_any_path() {
    let main = ("můj jeřáb 货 1.toml", "include = ['díly 2.toml']".as_bytes());
    let scene = open(&[main, ("díly 2.toml", CLEAN.as_bytes())]).unwrap();
    assert_eq!(Scene::parse(&scene.to_toml().unwrap()).unwrap(), Scene::parse(CLEAN).unwrap());
}
