//! What a trigger does by itself, with no script.

use derrick::Scene;

use crate::support::*;

const GATE: &str = "shapes = [{ type = 'box', size = [9, 1, 9] }]";

#[test]
fn a_trigger_sets_paths_on_entry_and_exit_and_counts_and_removes_its_visitors() {
    let lamp = "on_enter = [{ set = 'lamp.label', to = 'in' }]; on_exit = [{ set = 'lamp.label', to = 'out' }]";
    let mut parts = vec![
        object("control", "lamp", ""),
        object("trigger", "gate", &format!("{GATE}; {lamp}")),
        object(
            "trigger",
            "drain",
            &format!("{GATE}; position = [0, -20, 0]; on_enter = [{{ remove_visitor = true }}]"),
        ),
    ];
    parts.extend((0..3).map(|index| ball(&format!("b{index}"), 0.1, dvec3(index.into(), 2.0, 0.0), "")));
    let mut sim = start(&parts);
    let mut labels = sim.watch(3.0, |sim| sim.get("lamp.label").unwrap());
    labels.dedup();
    assert_eq!(labels, ["", "in", "out"].map(Into::into));
    assert_eq!(["gate.entries", "drain.entries", "drain.count"].map(|path| sim.number(path)), [3.0, 3.0, 0.0]);
    assert!(sim.get("b1.mass").is_err());
}

#[test]
fn an_action_that_cannot_work_is_refused_with_its_line() {
    for (action, cause) in [
        ("set = 'lamp.label', to = 'x'", "unknown name"),
        ("set = 'world.rate'", "needs a value"),
        ("set = 'world.rate', to = 0", "must be from"),
    ] {
        let error = Scene::parse(&object("trigger", "gate", &format!("{GATE}; on_exit = [{{ {action} }}]")))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("scene:4:") && error.contains(cause), "{error}");
    }
}
