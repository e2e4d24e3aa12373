use fastrand::Rng;

use super::folder_of;
use crate::scene::{Scene, Subject, Value};

/// The line ends that one text may have.
const FILE_ENDS: [&[&str]; 3] = [&["\n"], &["\r\n"], &["\n", "\r\n"]];
const TEXT_ENDS: [&[&str]; 5] = [&["\n"], &["\r\n"], &["\r"], &["\n", "\r\n"], &["\n", "\r\n", "\r"]];

fn with_ends(text: &str, ends: &[&str], random: &mut Rng) -> String {
    text.lines().flat_map(|line| [line, ends[random.usize(..ends.len())]]).collect()
}

/// A few lines that are valid Lua, with the quotes and backslashes that decide how TOML writes them.
fn random_text(random: &mut Rng) -> String {
    let lines = ["x = 1", "", "-- '''", "-- \"\"\"", "y = 'a\\n'", "z = \"货\"", "\t-- # no comment"];
    let text: String = (0..random.usize(2..5)).map(|_| format!("{}\n", lines[random.usize(..lines.len())])).collect();
    with_ends(&text, TEXT_ENDS[random.usize(..TEXT_ENDS.len())], random)
}

/// In one of the ways in which a person could write it in a file whose lines end with `end`.
fn quoted(text: &str, end: &str, random: &mut Rng) -> String {
    let has_lone_return = text.replace("\r\n", "").contains('\r');
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    match random.u8(..3) {
        0 if !has_lone_return && !text.contains("'''") => format!("'''{end}{text}'''"),
        1 if !has_lone_return => format!("\"\"\"{end}{escaped}\"\"\""),
        _ => format!("\"{}\"", escaped.replace('\r', "\\r").replace('\n', "\\n")),
    }
}

/// `template` with these line ends, and with each `@` replaced by one of `texts`.
fn file(template: &str, ends: &[&str], texts: &[String], random: &mut Rng) -> String {
    let template = with_ends(template, ends, random);
    let values = texts.iter().map(|text| quoted(text, ends[0], random)).chain([String::new()]);
    template.split('@').zip(values).map(|(part, value)| format!("{part}{value}")).collect()
}

const MAIN: &str = "# The heading
format = 1
include = ['part.toml']
view.hint = @

[[body]] # The post
name = 'post'
kind = 'static'
label = @
shapes = [
  { type = 'sphere', radius = 1 },
]

[[script]]
name = 'inline'
source = @

[[script]]
name = 'filed'
file = 'filed.lua'
";
const PART: &str = "[[script]]\nname = 'included'\nsource = @\n";

/// Each multi-line text in the scene, in the order of `MAIN`, its script's file and `PART`.
fn texts_of(scene: &Scene) -> Vec<String> {
    let code = |name: &str| scene.code_of(scene.scripts().find(|script| script.name == name).unwrap()).text.to_string();
    let label = scene.body("post").unwrap().label.clone();
    vec![scene.view.hint.clone(), label, code("inline"), code("filed"), code("included")]
}

#[test]
fn every_mix_of_line_ends_survives_saving_and_loading() {
    let mut random = Rng::with_seed(1);
    for case in 0..360 {
        let (ends, part_ends) = (FILE_ENDS[case % 3], FILE_ENDS[case / 3 % 3]);
        let mut texts: Vec<String> = (0..5).map(|_| random_text(&mut random)).collect();
        let (main, part) =
            (file(MAIN, ends, &texts[..3], &mut random), file(PART, part_ends, &texts[4..], &mut random));
        let folder = folder_of(&[("main.toml", &main), ("part.toml", &part), ("filed.lua", &texts[3])]);
        let opened = Scene::open(folder.path().join("main.toml")).unwrap();
        assert_eq!(texts_of(&opened), texts);

        let (mut scene, is_edited) = (opened.clone(), case / 9 % 2 == 1);
        if is_edited {
            let object = |name: &str| Subject::Object(name.into());
            scene.assign(&object("post"), "friction", &Value::Number(0.25)).unwrap();
            let keys = [
                (0, Subject::View, "hint"),
                (1, object("post"), "label"),
                (2, object("inline"), "source"),
                (4, object("included"), "source"),
            ];
            for (index, subject, key) in keys {
                if random.bool() {
                    texts[index] = random_text(&mut random);
                    scene.assign(&subject, key, &texts[index].as_str().into()).unwrap();
                }
            }
            scene.validate_edit(&opened).unwrap();
        }

        assert_eq!(texts_of(&Scene::parse(&scene.to_toml().unwrap()).unwrap()), texts, "{main:?}");
        let elsewhere = folder_of(&[]);
        for place in [&folder, &elsewhere] {
            let path = place.path().join("main.toml");
            let text = scene.written_for(Some(&path)).unwrap_or_else(|error| panic!("{main:?}: {error}")).text;
            std::fs::write(&path, &*text).unwrap();
            assert_eq!(texts_of(&Scene::open(&path).unwrap()), texts, "{main:?}");
            if !is_edited && place.path() == folder.path() {
                assert_eq!(*text, main);
            }
            if let [end] = ends {
                let lines = ["# The heading", "[[body]] # The post", "shapes = [", "name = 'filed'"];
                assert!(lines.iter().all(|line| text.contains(&format!("{line}{end}"))), "{text:?}");
            }
        }
    }
}
