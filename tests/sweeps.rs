//! `run --set` and `sweep`, against a spring's closed forms.

use std::process::Command;

const SPRING: &str = "[[body]]\nname = 'load'\nmass = 10\nshapes = [{ type = 'box', size = [1, 1, 1] }]
[[joint]]\nname = 'rail'\ntype = 'slider'\nconnected_body = 'load'\naxis = [0, 1, 0]\nx.drive = { spring = 1000, damper = 200 }
[[script]]\nname = 'picky'\nsource = 'function on_step() assert(get(\"load.mass\") ~= 13, \"unlucky\") end'";

/// The exit status, the lines of standard output, and standard error.
fn derrick(line: &str) -> (i32, Vec<String>, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("spring.toml"), SPRING).unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_derrick")).args(line.split(' ')).current_dir(&folder).output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect();
    (output.status.code().unwrap(), lines, String::from_utf8(output.stderr).unwrap())
}

fn sweep(options: &str) -> (i32, Vec<String>, String) {
    derrick(&format!("sweep spring.toml --seconds 6 --csv - --probe rail.position.x {options}"))
}

fn numbers(line: &str) -> Vec<f64> {
    line.split(',').filter_map(|cell| cell.parse().ok()).collect()
}

#[test]
fn set_changes_the_scene_before_it_starts() {
    let run = "run spring.toml --seconds 5 --csv - --probe rail.position.x --set";
    let (status, lines, _) =
        derrick(&format!("{run} load.mass=20 world.gravity=[0,-5,0] --set world.impacts=pairwise"));
    assert!(status == 0 && (numbers(&lines[300])[1] + 0.1).abs() < 1e-4, "{}", lines[300]);
    for (slip, cause) in
        [("load.mas=20", "`mass`"), ("load.mass=-1", "load.mass"), ("load", "PATH=VALUE"), ("lod.mass=1", "`load`")]
    {
        let (status, lines, errors) = derrick(&format!("{run} {slip}"));
        assert!(status == 2 && lines.is_empty() && errors.contains(cause), "{errors}");
    }
}

#[test]
fn each_combination_has_its_row_in_order_on_any_number_of_threads_and_shards() {
    let vary = "--vary load.mass=5,10 --vary rail.x.drive.spring=1000:3000:3";
    let (status, lines, _) = sweep(vary);
    let statistics = ["min", "max", "mean", "last"].map(|name| format!("{name}(rail.position.x)")).join(",");
    assert_eq!(
        (status, &lines[0], lines.len()),
        (0, &format!("load.mass,rail.x.drive.spring,{statistics},problem"), 7)
    );
    let combinations = [5.0, 10.0].into_iter().flat_map(|mass| [1e3, 2e3, 3e3].map(|spring| [mass, spring]));
    for (line, [mass, spring]) in lines[1..].iter().zip(combinations) {
        let (row, sag) = (numbers(line), -mass * 9.81 / spring);
        assert!(row[..2] == [mass, spring] && row[3] == 0.0 && (row[5] / sag - 1.0).abs() < 1e-3, "{line}");
        // On its way down, it lags by c/k seconds in all.
        assert!((row[4] / sag - (1.0 - 200.0 / spring / 6.0)).abs() < 5e-3, "{line}");
    }
    [1, 5].into_iter().for_each(|threads| assert_eq!(sweep(&format!("{vary} --threads {threads}")).1, lines));
    assert_eq!(sweep(&format!("{vary} --shard 2/4")).1, [0, 2, 6].map(|index| lines[index].clone()));
    assert_eq!(sweep(&format!("{vary} --shard 7/9")).1, lines[..1]);
}

#[test]
fn from_leaves_out_the_start_and_values_may_be_words_and_lists() {
    let (_, lines, _) =
        sweep("--from 5 --vary world.gravity=[0,-5,0],[0,-1,0] world.impacts=pairwise load.friction=0.1:0.4:4");
    assert!(lines[3].starts_with("\"[0, -5, 0]\",pairwise,0.3,") && lines.len() == 9, "{lines:?}");
    assert!(numbers(&lines[8]).iter().rev().take(4).all(|figure| (figure + 0.01).abs() < 1e-5), "{lines:?}");
}

#[test]
fn a_run_that_fails_has_the_reason_in_its_row_and_the_rest_go_on() {
    let (status, lines, errors) = sweep("--vary load.mass=-1,13,10");
    assert!(status == 1 && errors.contains("2 of 3 runs failed"), "{errors}");
    assert!(lines[1].starts_with("-1,,,,,") && lines[1].contains("mass") && lines[2].contains("unlucky"), "{lines:?}");
    assert_eq!(numbers(&lines[3]).len(), 5);
}

#[test]
fn what_would_fail_in_every_run_is_refused_before_any() {
    for (options, cause) in [
        ("--vary load.mas=1,2", "`mass`"),
        ("--vary load.mass=1:2:0", "FROM:TO:COUNT"),
        ("--vary load.mass=", "no values"),
        ("--vary load.mass=1 load.mass=2", "twice"),
        ("--vary load.mass=1 --from 7", "after the end"),
        ("--vary load.mass=1 --shard 0/2", "K/N"),
        ("--vary load.mass=1 --probe load.position", "not a number"),
    ] {
        let (status, lines, errors) = sweep(options);
        assert!(status == 2 && lines.is_empty() && errors.contains(cause), "{options}: {errors}");
    }
}
