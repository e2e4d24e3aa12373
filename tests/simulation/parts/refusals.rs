//! Bad parts are refused with their line and cause.

use derrick::Scene;

use super::*;

fn machine() -> String {
    [
        wheel("a", DVec3::ZERO, 1.0, ""),
        shaft("input", ["post", "a"], 0.0, ""),
        joint("weld", "fixed", ["post", "a"], "enabled = false"),
        joint("socket", "ball", ["post", "a"], "enabled = false"),
        joint("rail", "slider", ["post", "a"], "enabled = false"),
    ]
    .concat()
}

#[test]
fn a_bad_part_is_refused_at_its_line() {
    let with_term = |term: &str| ("coupling", format!("terms = [{{ joint = 'input' }}, {{ {term} }}]"));
    let with_shape = |table, keys: &str| (table, format!("shapes = [{{ type = 'sphere', radius = 1, {keys} }}]"));
    for ((table, keys), cause) in [
        (with_term("joint = 'rail', factor = 0"), "must not be zero"),
        (with_term("joint = 'rail', factor = nan"), "factor"),
        (with_term("joint = 'rial'"), "`rail`"),
        (with_term("joint = 'a'"), "is a body"),
        (with_term("joint = 'weld'"), "is locked"),
        (with_term("joint = 'rail', axis = 'angular_x'"), "is locked"),
        (with_term("joint = 'socket'"), "needs an `axis`"),
        (with_term("joint = 'input', axis = 'angular_x'"), "twice"),
        (("coupling", "terms = [{ joint = 'input' }]".into()), "two or more"),
        (("body", "inertia = [1, -1, 1]".into()), "inertia"),
        (with_shape("body", "density = 0"), "density"),
        (with_shape("body", "teeth = 20"), "only a cylinder or a box"),
        (with_shape("trigger", "friction = 1"), "rigid body"),
    ] {
        let text = POST.to_owned() + &machine() + &object(table, "bad", &keys);
        let message = Scene::parse(&text).expect_err(&keys).to_string();
        let place = format!("scene:{}:", text.lines().count());
        assert!(message.lines().any(|line| line.starts_with(&place) && line.contains(cause)), "{keys}: {message}");
    }
}

#[test]
fn a_body_with_no_shape_needs_both_a_mass_and_an_inertia() {
    for keys in ["mass = 1", "inertia = [1, 1, 1]"] {
        let message = Scene::parse(&object("body", "bad", keys)).expect_err(keys).to_string();
        assert!(message.contains("a `mass` and an `inertia`"), "{message}");
    }
}

#[test]
fn a_coupled_axis_cannot_be_locked_while_it_runs() {
    let mut sim = start(&[machine(), coupling("teeth", &[("input", 1.0), ("rail", 1.0)], "")]);
    for (path, value) in [("input.angular_x.motion", "locked"), ("input.type", "fixed"), ("input.x.motion", "free")] {
        let message = sim.set(path, value).unwrap_err().to_string();
        assert!(message.contains("teeth"), "{path}: {message}");
    }
    assert!(sim.set("teeth.terms.0.factor", 0.0).is_err());
}

#[test]
fn an_impossible_inertia_loads_with_a_warning_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("robot.toml");
    for (moments, warning) in
        [("[1, 1, 2]", None), ("[1, 1, 2.1]", Some("no solid has")), ("[0, 1, 1]", Some("is zero"))]
    {
        std::fs::write(&path, object("body", "link", &format!("mass = 1;inertia = {moments}"))).unwrap();
        let output =
            std::process::Command::new(env!("CARGO_BIN_EXE_derrick")).arg("check").arg(&path).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{said}");
        assert!(
            warning.map_or(said.is_empty(), |words| said.contains("robot.toml:4") && said.contains(words)),
            "{said}"
        );
    }
}
