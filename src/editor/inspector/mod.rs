//! Every key of the selected object, or of the world, laid out from its [`Form`].

mod axes;
mod live;
mod rows;
mod soft;
mod suggest;

use egui::{RichText, Ui};

use super::{Editor, Refusal, arrange, bind, palette, theme};
use crate::scene::{AXIS_KEYS, Object, PathError, Scene, Subject, Value, WORLD, shortened};
use crate::sim::Sim;
pub use axes::Tunings;
use live::Live;
use rows::Rows;

/// What the user asked for in this frame.
pub enum Request {
    Set(Subject, String, Value),
    /// The shape at these keys, as it is now, and its new type.
    Retype(Subject, String, Value, String),
    Bind(String, String),
    Select(String),
    Plot(String),
    /// An axis, and each joint with the keys for its drive there; or why there are none.
    Tune(usize, Result<Vec<(String, Value)>, String>),
}

impl Editor {
    pub fn show_inspector(&mut self, ui: &mut Ui, sim: &mut Sim) {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
        ui.spacing_mut().button_padding = egui::vec2(4.0, 2.0);
        ui.spacing_mut().indent = 10.0;
        ui.style_mut().text_styles.values_mut().for_each(|font| font.size = font.size.min(13.0));
        let subjects = match self.selection.last().and_then(|name| self.scene().object(name)) {
            Some(object) => vec![(self.title_for(object), Subject::Object(object.name().into()))],
            None => [("World", Subject::World), ("View", Subject::View), ("Cues", Subject::Cues)]
                .map(|(title, subject)| (title.into(), subject))
                .into(),
        };
        let mut requests = Vec::new();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (title, subject) in &subjects {
                ui.label(RichText::new(title).size(15.0).color(theme::ACCENT));
                ui.push_id("live", |ui| self.show_live(ui, subject, sim, &mut requests));
                let refusal = self.refusal.as_ref().filter(|refusal| refusal.subject == *subject);
                let mut rows = Rows::new(self.document.scene(), sim, subject, refusal, &mut requests);
                ui.push_id(subject, |ui| rows.show(ui));
                ui.add_space(10.0);
            }
        });
        requests.into_iter().for_each(|request| self.carry_out(request, sim));
    }

    /// What the subject is doing now, above its keys.
    fn show_live(&mut self, ui: &mut Ui, subject: &Subject, sim: &Sim, requests: &mut Vec<Request>) {
        let name = match subject {
            Subject::World => WORLD,
            Subject::Object(name) if !self.scene().reading_entries(name).is_empty() && sim.scene().has(name) => name,
            _ => return,
        };
        if sim.find_joint(name).is_some() {
            self.tunings.keep_for(&self.fellows(name), self.document.revision(), sim);
        }
        let mut live = Live { scene: self.document.scene(), sim, requests };
        let section = |title: &str, is_open: bool| {
            egui::CollapsingHeader::new(RichText::new(title).color(theme::LINK)).default_open(is_open)
        };
        if sim.load_of(name).is_some() {
            section("Now", true).show_unindented(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.spacing_mut().interact_size.y = 16.0;
                live.axes(ui, name, &mut self.tunings);
                live.load(ui, name);
            });
        }
        section("Readings", false).show_unindented(ui, |ui| live.readings(ui, name));
        if let Some(Object::SoftBody(soft)) = self.scene().object(name) {
            soft::shortcuts(ui, soft, requests);
        }
        ui.separator();
    }

    fn title_for(&self, object: &Object) -> String {
        let title = format!(
            "{}{} {}",
            object.kind()[..1].to_uppercase(),
            object.kind()[1..].replace('_', " "),
            shortened(object.name(), 24)
        );
        match self.fellows(object.name()).len() {
            1 => title,
            count => format!("{title}, and {} more", count - 1),
        }
    }

    /// The selected objects of the same kind as `name`, or else just it.
    fn fellows(&self, name: &str) -> Vec<String> {
        let rank = |name: &str| self.scene().object(name).map(Object::rank);
        let alike: Vec<String> = self.selection.iter().filter(|other| rank(other) == rank(name)).cloned().collect();
        if alike.iter().any(|other| other == name) { alike } else { vec![name.to_owned()] }
    }

    fn carry_out(&mut self, request: Request, sim: &mut Sim) {
        let (subject, keys, outcome) = match request {
            Request::Select(name) => return self.select(&name, false),
            Request::Plot(path) => return self.toggle_plot(&path, sim),
            Request::Tune(axis, changes) => {
                let keys = format!("{}.drive", AXIS_KEYS[axis]);
                let tune = |scene: &mut Scene, _: &Sim| {
                    changes
                        .map_err(PathError)?
                        .into_iter()
                        .try_for_each(|(name, table)| scene.assign(&Subject::Object(name), &keys, &table))
                };
                return self.edit("Tune", sim, tune).unwrap_or(());
            }
            Request::Bind(name, keys) => {
                return self.edit("Bind keys", sim, |scene, _| bind::bind_keys(scene, &name, &keys)).unwrap_or(());
            }
            Request::Retype(subject, keys, shape, kind) => {
                let outcome = self.try_edit("Change shape", sim, |scene, _| {
                    palette::retype_shape(scene, &subject, &keys, &shape, &kind)
                });
                (subject, format!("{keys}.type"), outcome)
            }
            Request::Set(subject, keys, value) => {
                let subjects = match &subject {
                    Subject::Object(name) if keys != "name" => {
                        self.fellows(name).into_iter().map(Subject::Object).collect()
                    }
                    other => vec![other.clone()],
                };
                let moves_machines = self.moves_machines;
                let set = |scene: &mut Scene, _: &Sim| {
                    subjects.iter().try_for_each(|subject| match subject {
                        Subject::Object(name)
                            if moves_machines
                                && scene.body(name).is_some()
                                && (keys.starts_with("position") || keys == "rotation") =>
                        {
                            set_pose_with_machine(scene, name, &keys, &value)
                        }
                        _ => set_key(scene, subject, &keys, &value),
                    })
                };
                let outcome = self.try_edit(
                    &format!("Set {}", if keys.is_empty() { "material".into() } else { keys.replace(['.', '_'], " ") }),
                    sim,
                    set,
                );
                (subject, keys, outcome)
            }
        };
        if let Err(error) = outcome {
            self.refusal = Some(Refusal { subject, keys, reason: error.to_string() });
        }
    }
}

fn set_pose_with_machine(scene: &mut Scene, name: &str, keys: &str, value: &Value) -> Result<(), PathError> {
    let (subject, mut trial) = (Subject::Object(name.into()), scene.clone());
    trial.assign(&subject, keys, value)?;
    let [from, to] = [&*scene, &trial].map(|scene| scene.start_pose(Some(name)));
    let turn = if keys == "rotation" { to.rotation * from.rotation.conjugate() } else { glam::DQuat::IDENTITY };
    arrange::transform(
        scene,
        &arrange::machine_of(scene, &[name.to_owned()]),
        arrange::motion(to.position - from.position, turn, from.position),
    );
    scene.assign(&subject, keys, value)
}

/// Of keys that exclude each other, setting one clears the others.
fn set_key(scene: &mut Scene, subject: &Subject, keys: &str, value: &Value) -> Result<(), PathError> {
    bind::assign_with_control(scene, subject, keys, value)?;
    let (parent, key) = keys.rsplit_once('.').unwrap_or(("", keys));
    let cleared: &[&str] = match (subject, key) {
        _ if *value == Value::Absent => &[],
        (Subject::Cues, "remove") => &["set", "to"],
        (Subject::Cues, "set") => &["remove"],
        (_, "file") => &["source"],
        (_, "source") => &["file"],
        _ => &[],
    };
    cleared.iter().try_for_each(|other| scene.assign(subject, &format!("{parent}.{other}"), &Value::Absent))?;
    // A cue's new path starts with the value that is there now, so that it is valid.
    if let (Subject::Cues, "set", Value::Text(path)) = (subject, key, value) {
        let present = scene.get(&crate::scene::Path::parse(path)?, Value::Absent)?;
        scene.assign(subject, &format!("{parent}.to"), &if present == Value::Absent { 1.0.into() } else { present })?;
    }
    Ok(())
}
