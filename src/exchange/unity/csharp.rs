//! Joints as C# statements that make them in Unity.

use super::configurable::{Field, configurables, float};
use super::quoted;
use crate::exchange::Converted;
use crate::exchange::link::Link;
use crate::exchange::report::Report;
use crate::geometry::Pose;
use crate::scene::BodyKind;
use crate::sim::Sim;

const HEADING: &str = "\
// From Derrick, for Unity 2022.2 or later. Run it while the bodies stand as they do at the scene's start, with Z mirrored.
// Each body is found by its name, and must have a Rigidbody and a scale of 1.
";

pub fn write_csharp(sim: &Sim, joints: &[String]) -> Converted<String> {
    let (mut report, mut blocks) = (Report::default(), String::new());
    for name in joints {
        let links = Link::of_joint(name, sim, &mut report);
        report.note_each(name, [(links.is_empty(), "it is disabled, and is left out")]);
        report.note_each(name, [(sim.scene().couplings_of(name).next().is_some(), "its couplings are left out")]);
        for link in links {
            blocks += &block(link, sim, &mut report);
        }
    }
    let notes = report.into_lines();
    let comments: String = notes.iter().map(|note| format!("// Note: {}\n", quoted(note).trim_matches('"'))).collect();
    Converted { result: format!("{HEADING}{comments}{blocks}"), notes }
}

/// A static body has no Rigidbody in Unity, so the world takes its place.
fn block(mut link: Link, sim: &Sim, report: &mut Report) -> String {
    for side in 0..2 {
        if link.bodies[side]
            .take_if(|name| sim.scene().body(name).is_some_and(|body| body.kind == BodyKind::Static))
            .is_some()
        {
            (link.frames[side], link.poses[side]) = (link.poses[side] * link.frames[side], Pose::IDENTITY);
        }
    }
    let find = |name: &String| format!("GameObject.Find({})", quoted(name));
    let mut lines = match &link.bodies[0] {
        Some(name) => vec![format!("var owner = {};", find(name))],
        None => vec![
            format!("var owner = new GameObject({});", quoted(&format!("{} anchor", link.name))),
            "owner.AddComponent<Rigidbody>().isKinematic = true;".into(),
        ],
    };
    let connected =
        link.bodies[1].as_ref().map_or("null".into(), |name| format!("{}.GetComponent<Rigidbody>()", find(name)));
    for (index, fields) in configurables(&link, report).into_iter().enumerate() {
        lines.push(format!("{}joint = owner.AddComponent<ConfigurableJoint>();", if index == 0 { "var " } else { "" }));
        lines.push(format!("joint.connectedBody = {connected};"));
        for (key, field) in fields {
            let (first, rest) = key.trim_start_matches("m_").split_at(1);
            lines.push(format!("joint.{}{rest} = {};", first.to_lowercase(), expression(&field)));
        }
    }
    format!("\n// {}\n{{\n    {}\n}}\n", quoted(&link.name), lines.join("\n    "))
}

fn expression(field: &Field) -> String {
    let list =
        |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|&number| expression(&Field::Number(number)))).join(", ");
    match field {
        Field::Number(f64::INFINITY) => "float.PositiveInfinity".into(),
        Field::Number(number) if *number >= f32::MAX.into() => "float.MaxValue".into(),
        Field::Number(number) => format!("{}f", float(*number)),
        Field::Flag(flag) => flag.to_string(),
        Field::Vector(vector) => format!("new Vector3({})", list(&vector.to_array())),
        Field::Rotation(rotation) => format!("new Quaternion({})", list(&rotation.to_array())),
        Field::Choice(_, name) => (*name).into(),
        Field::Struct(name, fields) => {
            format!(
                "new {name} {{ {} }}",
                Vec::from_iter(fields.iter().map(|(key, own)| format!("{key} = {}", expression(own)))).join(", ")
            )
        }
    }
}
