mod building;
mod couplings;
mod edits;
mod files;
mod gizmos;
mod instances;
mod models;
mod viewport;

use fastrand::Rng;

use crate::editor::command::Command;
use crate::editor::edits::prefabs::GROUPS;
use crate::editor::{Action, Document, Editor, Projection, Recovered, Tool};
use crate::scene::{Form, PathError, Scene, Subject, Value, angles_of};
use crate::sim::Sim;

fn open(text: &str) -> (Editor, Sim) {
    let scene = Scene::parse(text).unwrap_or_else(|error| panic!("{error}"));
    let sim = Sim::new(&scene);
    (Editor::new(Document::new(scene, "test".into(), None)), sim)
}

/// Edits the document without the inspector's extras, and passes the change on to the simulation.
fn edit<T>(
    editor: &mut Editor,
    sim: &mut Sim,
    change: impl FnOnce(&mut Scene) -> Result<T, PathError>,
) -> Result<T, PathError> {
    let before = editor.scene().clone();
    editor.document.edit("Edit", change).inspect(|_| editor.sync_with_document(&before, sim))
}

fn set(editor: &mut Editor, sim: &mut Sim, path: &str, value: impl Into<Value>) {
    let (name, keys) = path.split_once('.').unwrap();
    editor.document.end_gesture();
    edit(editor, sim, |scene| scene.assign(&Subject::Object(name.into()), keys, &value.into())).unwrap();
}

fn number(sim: &Sim, path: &str) -> f64 {
    sim.get(path).unwrap().number().unwrap()
}

/// Collects the path of every single value under `form`, each with a random value of its type.
fn random_values(
    form: &Form,
    keys: &str,
    bounds: &crate::scene::Bounds,
    random: &mut Rng,
    found: &mut Vec<(String, Value)>,
) {
    let mut number = || (0.1 + 3.0 * random.f64() * random.f64()).clamp(*bounds.start(), *bounds.end());
    let value = match form {
        Form::Number(_) | Form::Any(_) => number().into(),
        Form::Numbers(parts) => Value::of_numbers(parts.iter().map(|_| number())),
        Form::Rotation(_) if random.bool() => Value::of_numbers([(); 4].map(|()| random.f64() - 0.5)),
        Form::Rotation(old) => angles_of(*old).map(|angle| angle.round() + 15.0).into(),
        Form::Flag(flag) => (!flag).into(),
        Form::Text(_) => ["a \"quoted\" 'näme' \\ #1", "two\nlines '''", "=x]]", "box"][random.usize(..4)].into(),
        Form::Word(words) => words[random.usize(..words.len())].into(),
        Form::Color(_) => "#0a1b2c".into(),
        Form::Optional { is_set: true, .. } if random.u8(..4) == 0 => Value::Absent,
        Form::Optional { form, .. } => return random_values(form, keys, bounds, random, found),
        Form::List(forms, ..) => {
            return forms
                .iter()
                .enumerate()
                .for_each(|(index, form)| random_values(form, &format!("{keys}.{index}"), bounds, random, found));
        }
        Form::Table(entries) => {
            return entries.iter().for_each(|entry| {
                random_values(&entry.form, &format!("{keys}.{}", entry.key), &entry.bounds, random, found)
            });
        }
    };
    found.push((keys.to_owned(), value));
}

/// A scene with objects of most kinds.
const MIXED: &str = "include = ['sorting-line']
    [[instance]]\nname = 'toy'\nscene = 'cradle'\nposition = [0, 3, 20]\nrotation = [0, 30, 0]\nwithout = ['ground', 'desk']
    [[preset]]\nname = 'ghost'
    [[body]]\nname = 'bob'\nposition = [0, 5, 9]\ncollision.preset = 'ghost'\nshapes = [{ type = 'hull', points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] }]
    [[joint]]\nname = 'pin'\ntype = 'hinge'\nconnected_body = 'bob'\nanchor = [0, 6, 9]
    [[body]]\nname = 'nut'\nposition = [0, 5, 12]\nmass = 1\ninertia = [1, 1, 1]
    [[joint]]\nname = 'rail'\ntype = 'slider'\nconnected_body = 'nut'
    [[coupling]]\nname = 'thread'\nterms = [{ joint = 'rail' }, { joint = 'pin', factor = 0.01 }]
    [[rope]]\nname = 'line'\nbody = 'bob'\nvia = [{ anchor = [1, 8, 9] }]
    [[cue]]\nat = 99\nset = 'line.winch.speed'\nto = 1";

/// Makes one random edit of any kind, which may be refused.
fn edit_at_random(editor: &mut Editor, sim: &mut Sim, random: &mut Rng) {
    editor.document.end_gesture();
    let kind = random.usize(..crate::scene::Object::KINDS.len());
    let names: Vec<&String> =
        editor.scene().objects.iter().filter(|(_, object)| object.kind_index() == kind).map(|(name, _)| name).collect();
    editor.selection = random.choice(names).cloned().into_iter().collect();
    match random.u8(..24) {
        0 => editor.run(Action::Delete, sim),
        1 => editor.run(Action::Duplicate, sim),
        2 => editor.run(*random.choice(&[Action::KeepPose, Action::Mirror, Action::Unpack]).unwrap(), sim),
        3 => {
            let (_, items) = GROUPS[[0, 1, 3][random.usize(..3)]];
            let item = *random.choice(items).unwrap();
            _ = edit(editor, sim, |scene| {
                Ok(item.addition().add_to(scene, glam::DVec3::Z * 30.0 * random.f64(), glam::DVec3::Y))
            });
        }
        choice => {
            let own = editor.selection.first().filter(|_| choice > 6).cloned().map(Subject::Object);
            let subject = own.unwrap_or([Subject::World, Subject::View, Subject::Cues][random.usize(..3)].clone());
            let mut values = Vec::new();
            random_values(&editor.scene().form(&subject).unwrap(), "", &(0.0..=1.0), random, &mut values);
            values.retain(|(keys, _)| keys != ".rate");
            random.shuffle(&mut values);
            for (keys, value) in values.iter().take(6) {
                _ = edit(editor, sim, |scene| scene.assign(&subject, keys, value));
            }
        }
    }
}
