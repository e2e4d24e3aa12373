//! The built program, with no display.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const SCENE: &str = r#"
[[body]]
name = "=crate, \"big\""
shapes = [{ type = "sphere", radius = 1 }]

[[rope]]
name = "line"
body = "=crate, \"big\""
connected_anchor = [0, 3, 0]
break_force = 1

[[joint]]
name = "off"
enabled = false
body = "=crate, \"big\""
"#;

/// The exit status, standard output and standard error, in a folder that holds `scene.toml`.
fn derrick_in(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    std::fs::write(folder.join("scene.toml"), SCENE).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_derrick"));
    let output = command
        .args(arguments)
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn derrick(line: &str) -> (i32, String, String) {
    derrick_in(tempfile::tempdir().unwrap().path(), &line.split_whitespace().collect::<Vec<_>>())
}

#[test]
fn json_lines_hold_every_key_for_the_first_each_nth_and_the_last_step() {
    let (status, output, _) = derrick("run scene.toml --seconds 0.42 --jsonl --every 10");
    let lines: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, lines.iter().map(|line| line["step"].as_u64().unwrap()).collect()), (0, vec![0, 10, 20, 25]));
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(keys(&lines[0]), "step time hash bodies joints ropes soft_bodies couplings events");
    assert_eq!(
        keys(&lines[0]["bodies"]["=crate, \"big\""]),
        "position rotation velocity angular_velocity mass asleep contact_force"
    );
    assert_eq!(
        keys(&lines[0]["joints"]["off"]),
        "position angles force torque broken velocity angular_velocity drive_force drive_torque peak_force peak_torque"
    );
    let points = json!([lines[1]["ropes"]["line"]["points"][0], [0.0, 3.0, 0.0]]);
    assert_eq!(
        lines[1]["ropes"]["line"],
        json!({ "length": 3.0, "tension": 0.0, "broken": true, "peak_tension": 0.0, "connected_tension": 0.0, "points": points })
    );
    assert_eq!(lines[1]["events"], json!([{ "time": 1.0 / 60.0, "kind": "break", "name": "line" }]));
    assert_eq!(lines[2]["events"], json!([]));
}

#[test]
fn a_table_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = [
        "run",
        "scene.toml",
        "--seconds",
        "1",
        "--every",
        "60",
        "--csv",
        "out.csv",
        "--probe",
        "=crate, \"big\".position.x",
        "line.broken",
    ];
    let (status, summary, _) = derrick_in(folder.path(), &arguments);
    assert!(status == 0 && summary.contains("60 steps") && summary.contains("line broke"), "{summary}");
    let table = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert_eq!(table, "time,\"'=crate, \"\"big\"\".position.x\",line.broken\n0,0,false\n1,0,true\n");
}

#[test]
fn a_table_can_go_to_standard_output_and_then_has_it_alone() {
    let (status, table, summary) = derrick("run scene.toml --seconds 1 --every 60 --csv - --probe line.broken");
    assert_eq!((status, &*table), (0, "time,line.broken\n0,false\n1,true\n"));
    assert!(summary.contains("60 steps"), "{summary}");
}

#[test]
fn a_table_has_a_byte_order_mark_if_any_of_it_is_not_ascii() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "[[body]]\nname = 'jeřáb'\nkind = 'static'\n[[body]]\nname = 'sign'\nkind = 'static'\nlabel = 'a'
        [[cue]]\nat = 0.5\nset = 'sign.label'\nto = '货箱'";
    std::fs::write(folder.path().join("names.toml"), scene).unwrap();
    for (probe, wanted) in [
        ("jeřáb.position.x", "\u{feff}time,jeřáb.position.x\n0,0\n1,0\n2,0\n"),
        ("sign.label", "\u{feff}time,sign.label\n0,a\n1,货箱\n2,货箱\n"),
    ] {
        let line = format!("run names.toml --seconds 2 --every 60 --csv out.csv --probe {probe}");
        assert_eq!(derrick_in(folder.path(), &Vec::from_iter(line.split(' '))).0, 0);
        assert_eq!(std::fs::read_to_string(folder.path().join("out.csv")).unwrap(), wanted);
    }
}

#[test]
fn no_output_replaces_an_input_by_any_path() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    std::fs::create_dir(at("parts")).unwrap();
    let inputs = [
        ("main.toml", "include = ['outer.toml']\n[[script]]\nname = 'a'\nfile = 'a.lua'"),
        ("a.lua", "-- mine"),
        ("outer.toml", "include = ['inner.toml']"),
        ("inner.toml", "[[script]]\nname = 'b'\nfile = 'parts/b.lua'"),
        ("parts/b.lua", "-- mine too"),
    ];
    inputs.iter().for_each(|(name, text)| std::fs::write(at(name), text).unwrap());
    for (index, (name, text)) in inputs.into_iter().enumerate() {
        let mut spellings = vec![name.into(), format!("parts/../{name}"), at(name).display().to_string()];
        spellings.push(format!("hard{index}"));
        std::fs::hard_link(at(name), at(&spellings[3])).unwrap();
        #[cfg(unix)]
        {
            spellings.push(format!("soft{index}"));
            std::os::unix::fs::symlink(name, at(&spellings[4])).unwrap();
        }
        let commands = ["run main.toml --seconds 0 --probe world.rate --csv", "render main.toml --output"];
        for command in &commands[..if cfg!(feature = "graphics") { 2 } else { 1 }] {
            for output in &spellings {
                let (status, _, message) =
                    derrick_in(folder.path(), &Vec::from_iter(command.split(' ').chain([&**output])));
                assert!(status == 1 && message.contains("the scene is read from"), "{command} {output}: {message}");
                assert_eq!(std::fs::read_to_string(at(name)).unwrap(), text);
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_run_with_its_rows_whole_up_to_the_last_step() {
    let folder = tempfile::tempdir().unwrap();
    let line = "run cradle --seconds 1e9 --jsonl --every 50 --csv out.csv --probe world.energy world.momentum";
    let mut command = Command::new(env!("CARGO_BIN_EXE_derrick"));
    command.args(line.split(' ')).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut run = command.spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.nth(2).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap().success());
    let rest: Vec<Value> = lines.take(10_000).map(|line| serde_json::from_str(&line).unwrap()).collect();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let table = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert!(table.ends_with("]\"\n") && table.lines().count() == 4 + rest.len(), "{table}");
}

#[test]
fn the_schema_goes_to_a_file_as_it_does_to_standard_output() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(derrick_in(folder.path(), &["schema", "--output", "schema.json"]), (0, String::new(), String::new()));
    assert_eq!(std::fs::read_to_string(folder.path().join("schema.json")).unwrap(), derrick("schema").1);
}

#[test]
fn every_built_in_scene_is_listed_valid_and_runs_from_an_empty_folder() {
    let (_, list, _) = derrick("scenes");
    let names: Vec<&str> = list.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(
        names.len(),
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("scenes")
            .read_dir()
            .unwrap()
            .filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|end| end == "toml"))
            .count()
    );
    assert_eq!(derrick(&format!("check {}", names.join(" "))).0, 0);
    for name in names {
        let (status, output, _) = derrick(&format!("run {name} --seconds 3 --jsonl --every 60"));
        assert!(status == 0 && !output.contains("null") && !output.contains("\"log\""), "{name}");
    }
}

#[test]
fn refusals_exit_with_1_and_wrong_usage_with_2() {
    for (line, wanted, words) in [
        ("check scene.toml missing.toml", 1, "missing.toml: there is no such file"),
        ("run yrd --seconds 1", 1, "yrd: there is no such file or built-in scene; did you mean `yard`?"),
        ("chek yard", 2, "unknown command `chek`; did you mean `check`?"),
        ("scens", 1, "did you mean the command `scenes`?"),
        ("yard cradle", 2, "cradle"),
        ("run scene.toml --seconds -1", 2, "from 0 to"),
        ("render scene.toml --output out.JPG", 2, "should end in .png"),
        (
            "run scene.toml --seconds 1 --csv no/folder.csv --probe line.length",
            1,
            "cannot be written: its folder does not exist\n",
        ),
        ("run scene.toml --seconds 1 --jsonl --csv - --probe line.length", 2, "cannot share standard output"),
        ("run scene.toml", 2, "--seconds"),
        ("run scene.toml --seconds nan", 2, "seconds"),
        ("run scene.toml --seconds 1 --every 0", 2, "--every"),
        ("run scene.toml --seconds 1 --csv out.csv --probe line.tenson", 2, "did you mean `tension`"),
        ("render scene.toml --output out.png --size 0x9", 2, "1280x720"),
    ] {
        let (status, _, message) = derrick(line);
        assert!(status == wanted && message.contains(words), "{line}: {status}, {message}");
    }
}

#[test]
fn check_warns_when_a_built_in_scene_is_included_in_place_of_a_file_of_nearly_its_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.toml"), "include = ['cradle']").unwrap();
    assert_eq!(derrick_in(folder.path(), &["check", "main.toml"]), (0, "main.toml: ok\n".into(), String::new()));
    std::fs::write(folder.path().join("cradle.toml"), "").unwrap();
    let (status, _, message) = derrick_in(folder.path(), &["check", "main.toml"]);
    assert!(status == 0 && message.starts_with("warning: ") && message.contains("cradle.toml"), "{message}");
}

#[test]
fn a_script_in_place_of_a_scene_gets_one_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.lua"), "local a = 1\nlog(a)\n").unwrap();
    let (status, _, message) = derrick_in(folder.path(), &["check", "a.lua"]);
    assert!(status == 1 && message.lines().count() == 1 && message.starts_with("a.lua: this is a script"), "{message}");
}

#[test]
fn each_command_says_what_a_scene_is() {
    for command in ["run", "check", "render"] {
        let (status, help, _) = derrick(&format!("{command} --help"));
        assert!(status == 0 && help.contains("name of a built-in scene"), "{help}");
    }
}

#[cfg(all(target_os = "linux", feature = "graphics"))]
#[test]
fn with_no_display_it_says_what_to_install() {
    let (status, _, message) = derrick("");
    assert!(status == 1 && message.contains("No display") && message.contains("apt install"), "{message}");
}

#[test]
fn a_reader_that_stops_early_ends_the_run_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_derrick"));
    command.args(["run", "cradle", "--seconds", "1e6", "--jsonl"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut run, mut line) = (command.spawn().unwrap(), String::new());
    BufReader::new(run.stdout.take().unwrap()).read_line(&mut line).unwrap();
    let output = run.wait_with_output().unwrap();
    assert!(line.starts_with("{\"step\":0") && output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn export_and_import_end_with_what_was_lost_and_never_write_over_their_input() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| derrick_in(folder.path(), &line.split_whitespace().collect::<Vec<_>>());
    for file in ["a.glb", "a.gltf", "a.prefab"] {
        let (status, output, notes) = run(&format!("export scene.toml --output {file}"));
        assert!(status == 0 && output.is_empty() && notes.contains("note: off: it is disabled"), "{notes}");
        assert_eq!(run(&format!("import {file} --output back.toml")).0, 0);
        assert!(run("run back.toml --seconds 0 --jsonl").1.contains(r#""=crate, \"big\"":{"#));
        assert_eq!(
            [format!("import {file} --output {file}"), format!("export {file} --output {file}")]
                .map(|line| run(&line).0),
            [1, 1]
        );
    }
    assert_eq!(run("export scene.toml --output run.glb --seconds 0.5").0, 0);
    for line in [
        "export scene.toml --output a.fbx",
        "export scene.toml --output a.prefab --seconds 1",
        "import a.glb --output b.toml --limp",
    ] {
        assert_eq!(run(line).0, 2, "{line}");
    }
    let (status, _, error) = run("import none.urdf --output b.toml");
    assert!(status == 1 && error.contains("none.urdf") && !folder.path().join("b.toml").exists(), "{error}");
}
