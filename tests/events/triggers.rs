use crate::{GATE, PROBE, Run};

fn cue(keys: &str) -> String {
    format!("[[cue]]\nat = 1.5\n{}", keys.replace(';', "\n"))
}

#[test]
fn every_shape_reports_entry_and_exit_on_time() {
    for shape in [
        "'box', size = [2, 2, 2]",
        "'sphere', radius = 1",
        "'capsule', radius = 1, length = 2",
        "'cylinder', radius = 1, length = 2",
        "'hull', points = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]]",
    ] {
        let run = Run::of(&[&GATE.replace("'box', size = [2, 2, 2]", shape), PROBE]);
        assert_eq!(run.crossings(), "enter exit", "{shape}");
        for (event, time) in run.events(&["enter", "exit"]).iter().zip([1.0, 2.25]) {
            assert!(
                (event["time"].as_f64().unwrap() - time).abs() < 0.02
                    && event["trigger"] == "gate"
                    && event["body"] == "probe"
            );
        }
    }
}

#[test]
fn the_true_shape_counts_and_not_its_bounds() {
    let run = Run::of(&[
        &GATE.replace("'box', size = [2, 2, 2]", "'sphere', radius = 1"),
        &PROBE.replace("0, 0]\nvel", "0.9, 0.9]\nvel"),
    ]);
    assert_eq!(run.crossings(), "");
}

#[test]
fn the_filter_decides_who_fires_it() {
    let preset = "[[preset]]\nname = 'shy'\nresponses = { trigger = 'ignore' }";
    for (gate, probe, fires) in [
        ("responses.world_dynamic = 'block'", "responses.trigger = 'overlap'", true),
        ("responses.world_dynamic = 'ignore'", "", false),
        ("", "responses.trigger = 'ignore'", false),
        ("", "preset = 'shy'", false),
        ("", "preset = 'shy', responses.trigger = 'block'", true),
        ("channel = 'pawn'", "preset = 'shy'", true),
        ("", "channel = 'world_static'", false),
        ("preset = 'shy'", "channel = 'world_static'", false),
        ("", "enabled = 'physics_only'", true),
        ("", "enabled = 'query_only'", false),
        ("enabled = 'none'", "", false),
        ("", "ignore_trigger = true", false),
    ] {
        let run = Run::of(&[
            preset,
            GATE,
            &format!("collision = {{ {gate} }}"),
            PROBE,
            &format!("collision = {{ {probe} }}"),
        ]);
        assert_eq!(run.crossings(), if fires { "enter exit" } else { "" }, "{gate} with {probe}");
    }
}

#[test]
fn taking_either_side_away_is_one_exit() {
    for change in [
        "remove = 'probe'",
        "remove = 'gate'",
        "set = 'probe.enabled'; to = false",
        "set = 'gate.enabled'; to = false",
        "set = 'probe.position'; to = [0, 50, 0]",
        "set = 'gate.position'; to = [0, 50, 0]",
        "set = 'probe.collision.ignore_trigger'; to = true",
    ] {
        let run = Run::of(&[GATE, PROBE, &cue(change)]);
        assert_eq!(run.crossings(), "enter exit", "{change}");
        assert_eq!(run.events(&["exit"])[0]["time"], 91.0 / 60.0, "{change}");
    }
}

#[test]
fn sleep_and_edits_are_no_exit_and_a_jump_across_is_no_visit() {
    let run = Run::of(&[GATE, &PROBE.replace("-3.25", "0").replace("[2,", "[0,"), &cue("set = 'probe.mass'; to = 3")]);
    assert_eq!((run.crossings(), &run.lines[6]["bodies"]["probe"]["asleep"]), ("enter".into(), &true.into()));
    assert_eq!(
        Run::of(&[GATE, &PROBE.replace("[2,", "[0,"), &cue("set = 'probe.position.x'; to = 5")]).crossings(),
        ""
    );
}

#[test]
fn a_compound_fires_once() {
    let shapes = "radius = 0.2 }, { type = 'sphere', radius = 0.2, position = [0.5, 0, 0] }";
    assert_eq!(Run::of(&[GATE, &PROBE.replace("radius = 0.25 }", shapes)]).crossings(), "enter exit");
}

#[test]
fn a_fast_body_cannot_skip_it_even_by_bouncing_back_within_a_step() {
    let (thin, fast) = (GATE.replace("[2, 2, 2]", "[0.01, 2, 2]"), PROBE.replace("[2,", "[600,"));
    assert_eq!(Run::of(&[&thin, &fast]).crossings(), "enter exit");
    let wall = "[[body]]\nname = 'wall'\nkind = 'static'\nposition = [0.7, 0, 0]\nshapes = [{ type = 'box', size = [1, 9, 9] }]";
    assert_eq!(Run::of(&[&thin, wall, &fast, "restitution = 1"]).crossings(), "enter exit");
}

#[test]
fn a_rider_on_a_whirling_arm_sees_every_pass() {
    let hub = "[[body]]\nname = 'hub'\nkind = 'kinematic'\nangular_velocity = [0, 3600, 0]";
    let rider = GATE.replace("[2, 2, 2]", "[0.1, 0.1, 0.1]") + "body = 'hub'\nposition = [0, 0, 3.25]";
    assert_eq!(Run::of(&[hub, &PROBE.replace("[2,", "[0,"), &rider]).crossings(), ["enter exit"; 30].join(" "));
}

#[test]
fn a_rider_ignores_its_carrier_and_other_triggers_and_sweeps_over_sleepers() {
    let rider = "[[trigger]]\nname = 'rider'\nbody = 'probe'\nposition = [0, 2, 0]\nshapes = [{ type = 'box', size = [0.1, 9, 1] }]";
    let sleeper = "[[body]]\nname = 'sleeper'\nposition = [0, 5, 0]\nshapes = [{ type = 'sphere', radius = 0.1 }]";
    for speed in ["[2,", "[500,"] {
        let run = Run::of(&[GATE, rider, sleeper, &PROBE.replace("[2,", speed)]);
        let pairs: Vec<_> = run.texts(&["enter"], "trigger").into_iter().zip(run.texts(&["enter"], "body")).collect();
        assert_eq!(pairs, [("gate".into(), "probe".into()), ("rider".into(), "sleeper".into())]);
        assert_eq!(run.events(&["exit"]).len(), 2);
    }
}
