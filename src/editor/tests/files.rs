use std::fs;

use super::*;
use crate::scene::BUILT_IN;

fn text_of(editor: &Editor) -> String {
    editor.scene().written_for(None).unwrap_or_else(|error| panic!("{error}")).text.to_string()
}

#[test]
fn any_scene_survives_saving_and_loading_and_stepping_changes_nothing_saved() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..12 {
        let ((mut editor, mut sim), mut random, path) =
            (open(MIXED), Rng::with_seed(seed), folder.path().join("a.toml"));
        for _ in 0..4 {
            (0..30).for_each(|_| edit_at_random(&mut editor, &mut sim, &mut random));
            let mut wanted = editor.scene().clone();
            wanted.embed_scripts(|_| true);
            editor.document.save_as(&path).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            let mut loaded = Scene::open(&path).unwrap();
            loaded.embed_scripts(|_| true);
            assert!(loaded == wanted && !editor.document.is_changed(), "seed {seed}");
            let text = fs::read(&path).unwrap();
            (0..5).for_each(|_| sim.step());
            editor.document.save_as(&path).unwrap();
            assert_eq!(fs::read(&path).unwrap(), text, "seed {seed}");
        }
    }
}

#[test]
fn an_unedited_scene_is_written_as_it_was_read() {
    for built_in in BUILT_IN {
        let scene = Scene::built_in(built_in.name).unwrap();
        assert_eq!(scene.written_for(None).unwrap().text, scene.text, "{}", built_in.name);
    }
}

const COMMENTED: &str = "# My scene.
format = 1

# The heavy one.
[[body]]
mass = 1e3   # a tonne
name = 'anvil'
shapes = [{ type = 'box', size = [1, 1, 1] }]

[[rope]]  # between the bodies
name = 'line'
body = 'anvil'
winch.speed = 0.50

# Spare parts.

# Not needed.
[[body]]
name = 'spare'
kind = 'static'

[[body]]
name = 'last'
kind = 'static'
";

#[test]
fn saving_keeps_comments_order_and_spelling() {
    let (mut editor, mut sim) = open(COMMENTED);
    set(&mut editor, &mut sim, "anvil.mass", 2.5);
    set(&mut editor, &mut sim, "anvil.name", "weight");
    set(&mut editor, &mut sim, "weight.shapes.0.size.y", 2.0);
    set(&mut editor, &mut sim, "last.rotation", [0.0, 30.0, 0.0]);
    set(&mut editor, &mut sim, "line.winch.max_force", 9.0);
    editor.selection = vec!["spare".into()];
    editor.run(Action::Delete, &mut sim);
    let wanted = COMMENTED
        .replace("1e3", "2.5")
        .replace("'anvil'", "\"weight\"")
        .replace("[1, 1, 1]", "[1, 2, 1]")
        .replace("0.50\n", "0.50\nwinch.max_force = 9\n")
        .replace("# Not needed.\n[[body]]\nname = 'spare'\nkind = 'static'\n\n", "");
    assert_eq!(text_of(&editor), wanted + "rotation = [0, 30, 0]\n");
}

#[test]
fn an_include_stays_until_something_in_it_is_edited() {
    let (mut editor, mut sim) = open(&Scene::built_in("yard").unwrap().text);
    set(&mut editor, &mut sim, "crate.friction", 0.3);
    assert!(text_of(&editor).contains("include =") && !text_of(&editor).contains("hoist_rope"));
    set(&mut editor, &mut sim, "hook.friction", 0.3);
    assert!(!text_of(&editor).contains("include =") && text_of(&editor).contains("hoist_rope"));
}

#[test]
fn a_failed_save_leaves_the_work_unsaved_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open(COMMENTED);
    set(&mut editor, &mut sim, "anvil.mass", 2.5);
    fs::create_dir(folder.path().join("taken")).unwrap();
    for name in ["taken", "missing/a.toml"] {
        assert!(editor.document.save_as(&folder.path().join(name)).unwrap_err().contains("cannot be saved"));
    }
    assert!(editor.document.is_changed() && folder.path().read_dir().unwrap().count() == 1);
}

#[test]
fn an_edit_that_could_not_be_loaded_again_is_refused() {
    let ball = |index| format!("[[body]]\nname = 'b{index}'\nshapes = [{{ type = 'sphere', radius = 1 }}]\n");
    let (mut editor, _) = open(&((0..257).map(ball).collect::<String>() + "position = [9, 0, 0]"));
    let gather = |scene: &mut Scene| scene.assign(&Subject::Object("b256".into()), "position.x", &0.0.into());
    assert!(editor.document.edit("Move", gather).unwrap_err().to_string().contains("in one place"));

    // Also when the place fills up over many edits, most of which count nothing.
    let (mut editor, _) =
        open(&(0..257).map(|index| ball(index) + &format!("position = [{}, 0, 0]\n", 3 * index)).collect::<String>());
    let mut gather = |index: &usize| {
        editor
            .document
            .edit("Move", |scene| scene.assign(&Subject::Object(format!("b{index}")), "position.x", &0.0.into()))
    };
    assert_eq!((0..257).find(|index| gather(index).is_err()), Some(256));
}

#[test]
fn unsaved_work_is_recovered_only_once_its_program_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let storage = || Storage::new(Some(folder.path().into())).recovery;
    let ((mut editor, mut sim), mut running) = (open(COMMENTED), storage());
    set(&mut editor, &mut sim, "anvil.mass", 2.5);
    running.back_up(&editor.document).unwrap();
    assert!(storage().find_recovered().is_none());
    drop(running);
    let Recovered { document, copy } = storage().find_recovered().unwrap();
    assert!(document.scene() == editor.scene() && document.is_changed() && document.scene().text.contains("# a tonne"));
    copy.remove();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn recovered_work_knows_that_its_file_has_changed_since() {
    let folder = tempfile::tempdir().unwrap();
    let (storage, path) = (|| Storage::new(Some(folder.path().into())).recovery, folder.path().join("a.toml"));
    let (mut editor, mut sim) = open(COMMENTED);
    editor.document.save_as(&path).unwrap();
    set(&mut editor, &mut sim, "anvil.mass", 2.5);
    storage().back_up(&editor.document).unwrap();
    assert!(!storage().find_recovered().unwrap().document.has_unread_changes);
    fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(storage().find_recovered().unwrap().document.has_unread_changes);
}
