//! A running scene's state, for programs and for people.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::scene::{Object, shortened};
use crate::sim::{Event, Sim};

/// A summary lists at most this many objects of a kind, or events.
pub const LISTED: usize = 20;

pub fn write_json_line(sim: &Sim, events: &[Event], output: &mut impl Write) -> io::Result<()> {
    let all = |is_kind: fn(&Object) -> bool| -> Json {
        let objects = sim.scene().objects.iter().filter(|(_, object)| is_kind(object));
        objects.map(|(name, _)| (name.clone(), sim.readings(name).to_json())).collect()
    };
    let mut line = json!({ "step": sim.step_count(), "time": sim.time(), "hash": format!("{:016x}", sim.hash()) });
    line["bodies"] = all(|object| matches!(object, Object::Body(_)));
    line["joints"] = all(|object| matches!(object, Object::Joint(_)));
    line["ropes"] = all(|object| matches!(object, Object::Rope(_)));
    line["soft_bodies"] = all(|object| matches!(object, Object::SoftBody(_)));
    line["couplings"] = all(|object| matches!(object, Object::Coupling(_)));
    line["events"] = events.iter().map(event_json).collect();
    serde_json::to_writer(&mut *output, &line)?;
    writeln!(output)
}

fn event_json(event: &Event) -> Json {
    let (kind, details) = event.kind.parts();
    let mut object = json!({ "time": event.time, "kind": kind });
    details.into_iter().for_each(|(key, detail)| object[key] = detail.into());
    object
}

/// The run had `event_count` events, of which `events` are the first.
pub fn write_summary(
    sim: &Sim,
    events: &[Event],
    event_count: usize,
    elapsed: Duration,
    output: &mut impl Write,
) -> io::Result<()> {
    let (steps, seconds) = (sim.step_count(), elapsed.as_secs_f64());
    let pace = 1000.0 * seconds / steps.max(1) as f64;
    writeln!(
        output,
        "Simulated {:.3} s in {steps} steps. That took {seconds:.2} s, or {pace:.3} ms a step.",
        sim.time()
    )?;

    let number = |name: &str, keys: &str| sim.number_at(&format!("{name}.{keys}")).unwrap_or(0.0);
    let mark = |name: &str, key: &'static str| {
        if sim.is_true_at(&format!("{name}.{key}")) { key } else { "" }
    };
    let [mut bodies, mut softs, mut joints, mut ropes, mut couplings] = [const { Vec::new() }; 5];
    for (name, object) in sim.scene().objects.iter() {
        let (list, columns, flag): (_, &[&str], _) = match **object {
            Object::Body(ref body) if body.kind != crate::scene::BodyKind::Static => {
                (&mut bodies, &["position.x", "position.y", "position.z", "velocity.length"], "asleep")
            }
            Object::SoftBody(_) => (&mut softs, &["min.y", "max.y", "volume", "strain_energy"], "asleep"),
            Object::Joint(_) => (&mut joints, &["force.length", "torque.length"], "broken"),
            Object::Rope(_) => (&mut ropes, &["length", "tension"], "broken"),
            Object::Coupling(_) => (&mut couplings, &["force", "slip"], ""),
            _ => continue,
        };
        let cells: String = columns.iter().map(|keys| format!("{:>14.3}", number(name, keys))).collect();
        list.push(format!("{name:<24}{cells}  {}", mark(name, flag)));
    }
    let events: Vec<String> = events.iter().map(|event| format!("{:>9.3} s  {}", event.time, event.kind)).collect();
    write_section(output, "Moving bodies", &["x (m)", "y (m)", "z (m)", "speed (m/s)"], &bodies, bodies.len())?;
    write_section(
        output,
        "Soft bodies",
        &["lowest (m)", "highest (m)", "volume (m³)", "energy (J)"],
        &softs,
        softs.len(),
    )?;
    write_section(output, "Joints", &["force (N)", "torque (N·m)"], &joints, joints.len())?;
    write_section(output, "Ropes", &["length (m)", "tension (N)"], &ropes, ropes.len())?;
    write_section(output, "Couplings", &["N or N·m", "slip (m or °)"], &couplings, couplings.len())?;
    write_section(output, "Events", &[], &events, event_count)
}

fn write_section(
    output: &mut impl Write,
    title: &str,
    columns: &[&str],
    lines: &[String],
    count: usize,
) -> io::Result<()> {
    if !lines.is_empty() {
        let heading =
            format!("{title:<26}{}", columns.iter().map(|column| format!("{column:>14}")).collect::<String>());
        writeln!(output, "\n{}", heading.trim_end())?;
    }
    lines.iter().take(LISTED).try_for_each(|line| writeln!(output, "  {}", shortened(line.trim_end(), 400)))?;
    if count > LISTED {
        writeln!(output, "  and {} more; --jsonl gives them all", count - LISTED)?;
    }
    Ok(())
}
