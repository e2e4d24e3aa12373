use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::editor::document::recovery::Recovery;
use crate::scene::BUILT_IN;

fn text_of(editor: &Editor) -> String {
    editor.scene().written_for(None).unwrap_or_else(|error| panic!("{error}")).text().to_string()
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

/// Ends its lines with LF, with CRLF, or with either at random.
fn with_line_ends(text: &str, style: usize, random: &mut Rng) -> String {
    let mut end = || if [false, true, random.bool()][style] { "\r\n" } else { "\n" };
    text.lines().map(|line| line.to_owned() + end()).collect()
}

#[test]
fn edits_survive_undo_saving_and_recovery_with_any_mix_of_line_ends() {
    const CODE: &str = "local text = [[one\ntwo]]\nlog(text, 'a', \"b\")\n";
    let embedded = |scene: &Scene| {
        let mut scene = scene.clone();
        scene.embed_scripts(|_| true);
        scene
    };
    for seed in 0..27 {
        let [folder, elsewhere, data] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let (mut random, path) = (Rng::with_seed(seed as u64), folder.path().join("a.toml"));
        let quotes = ["\"\"\"", "'''"][seed % 2];
        let scripts = format!(
            "[[script]]\nname = 'filed'\nfile = 'a.lua'\n[[script]]\nname = 'inline'\nsource = {quotes}\n{CODE}{quotes}"
        );
        fs::write(&path, with_line_ends(&format!("{MIXED}\n{scripts}"), seed % 3, &mut random)).unwrap();
        fs::write(folder.path().join("a.lua"), with_line_ends(CODE, seed / 3 % 3, &mut random)).unwrap();
        let mut editor = Editor::new(Document::open(&path).unwrap());
        let mut sim = Sim::new(editor.scene());
        for target in [path, elsewhere.path().join("b.toml")] {
            let typed = with_line_ends(&format!("{CODE}-- {}", random.u32(..)), seed / 9, &mut random);
            if editor.scene().has("inline") {
                set(&mut editor, &mut sim, "inline.source", typed.as_str());
            }
            (0..4).for_each(|_| edit_at_random(&mut editor, &mut sim, &mut random));
            editor.run(Action::Undo, &mut sim);
            editor.document.end_gesture();
            editor.set_world("gravity.x", &random.f64().into(), &mut sim);
            let wanted = embedded(editor.scene());

            let recovery = || Recovery::new(Some(data.path().into()));
            recovery().back_up(&editor.document).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            let Recovered { document, copy } = recovery().find_recovered().unwrap();
            assert!(embedded(document.scene()) == wanted, "seed {seed}");
            copy.remove();

            editor.document.save_as(&target).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert!(embedded(&Scene::open(&target).unwrap()) == wanted && !editor.document.is_changed(), "seed {seed}");
        }
    }
}

#[test]
fn an_unedited_scene_is_written_as_it_was_read() {
    for built_in in BUILT_IN {
        let scene = Scene::built_in(built_in.name).unwrap();
        assert_eq!(scene.written_for(None).unwrap().text(), scene.text(), "{}", built_in.name);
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
    editor.select("spare", false);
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
    let (mut editor, mut sim) = open(Scene::built_in("yard").unwrap().text());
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

/// A scene that includes a file, which includes another, and that runs a script from a subfolder.
const PROJECT: [(&str, &str); 4] = [
    ("main.toml", "include = ['parts.toml']\n[[script]]\nname = 's'\nfile = 'lua/s.lua'\n"),
    ("parts.toml", "include = ['inner.toml']\n[[body]]\nname = 'part'\nkind = 'static'\n"),
    ("inner.toml", "[[body]]\nname = 'inner'\nkind = 'static'\n"),
    ("lua/s.lua", "log('hello')\n"),
];

fn write_project(folder: &Path) {
    fs::create_dir_all(folder.join("lua")).unwrap();
    PROJECT.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
}

fn assert_project_is_intact(folder: &Path) {
    PROJECT.iter().for_each(|(name, text)| assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), *text));
}

/// Paths that all lead to the file `name` in `folder`. The links among them are made in `links`.
fn aliases(folder: &Path, name: &str, links: &Path) -> Vec<PathBuf> {
    let (file, hard) = (folder.join(name), links.join("hard.toml"));
    fs::hard_link(&file, &hard).unwrap();
    #[cfg(unix)]
    let symbolic = {
        std::os::unix::fs::symlink(&file, links.join("soft.toml")).unwrap();
        std::os::unix::fs::symlink(folder, links.join("folder")).unwrap();
        [links.join("soft.toml"), links.join("folder").join(name)]
    };
    // Windows lets only some users make them.
    #[cfg(not(unix))]
    let symbolic = [];
    [file, hard, folder.join("lua/../.").join(name)].into_iter().chain(symbolic).collect()
}

#[test]
fn nothing_is_written_over_an_include_or_a_script_by_any_path() {
    let folder = tempfile::tempdir().unwrap();
    write_project(folder.path());
    for edits_an_include in [false, true] {
        let mut document = Document::open(&folder.path().join("main.toml")).unwrap();
        let subject = Subject::Object(if edits_an_include { "inner" } else { "s" }.into());
        document.edit("Set", |scene| scene.assign(&subject, "enabled", &false.into())).unwrap();
        for (name, _) in &PROJECT[1..] {
            let links = tempfile::tempdir().unwrap();
            for path in aliases(folder.path(), name, links.path()) {
                assert!(document.save_as(&path).unwrap_err().contains("the scene needs"), "{path:?}");
            }
        }
        assert!(document.is_changed());
        assert_project_is_intact(folder.path());
    }
    let mut document = Document::open(&folder.path().join("main.toml")).unwrap();
    for name in ["main.toml", "copy.toml", "main.toml"] {
        document.save_as(&folder.path().join(name)).unwrap();
    }
}

#[test]
fn a_scene_is_not_saved_where_it_would_include_itself() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    folders.iter().for_each(|folder| write_project(folder.path()));
    let open = || Document::open(&folders[0].path().join("main.toml")).unwrap();
    // Over another project's file of an include's name, the included objects are written out instead.
    for name in ["parts.toml", "inner.toml"] {
        write_project(folders[1].path());
        open().save_as(&folders[1].path().join(name)).unwrap();
        let saved = Scene::open(folders[1].path().join(name)).unwrap();
        assert!(saved.has("part") && saved.has("inner") && !saved.text().contains("include"), "{name}");
    }
    assert_project_is_intact(folders[0].path());

    let [scene, script] =
        ["scripted.toml", "top.lua"].map(|name| folders.each_ref().map(|folder| folder.path().join(name)));
    script.iter().for_each(|path| fs::write(path, "log('top')").unwrap());
    fs::write(&scene[0], "[[script]]\nname = 's'\nfile = 'top.lua'").unwrap();
    assert!(Document::open(&scene[0]).unwrap().save_as(&script[1]).unwrap_err().contains("the scene needs"));

    // A new file would take the place of the built-in scene of its name, so that one is written out too.
    let path = folders[1].path().join("crane-truck.toml");
    Document::open("yard".as_ref()).unwrap().save_as(&path).unwrap();
    assert!(Scene::open(&path).unwrap().has("chassis"));
}

#[test]
fn an_edit_that_could_not_be_loaded_again_is_refused() {
    let ball = |index| format!("[[body]]\nname = 'b{index}'\nshapes = [{{ type = 'sphere', radius = 1 }}]\n");
    let (mut editor, _) = open(&((0..257).map(ball).collect::<String>() + "position = [9, 0, 0]"));
    let gather = |scene: &mut Scene| scene.assign(&Subject::Object("b256".into()), "position.x", &0.0.into());
    assert!(editor.document.edit("Move", gather).unwrap_err().to_string().contains("in one place"));

    // The same holds if the place fills up over many edits, though most of those skip the count to save time.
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
    let recovery = || Recovery::new(Some(folder.path().into()));
    let ((mut editor, mut sim), mut running) = (open(COMMENTED), recovery());
    set(&mut editor, &mut sim, "anvil.mass", 2.5);
    running.back_up(&editor.document).unwrap();
    assert!(recovery().find_recovered().is_none());
    drop(running);
    let Recovered { document, copy } = recovery().find_recovered().unwrap();
    assert!(
        document.scene() == editor.scene() && document.is_changed() && document.scene().text().contains("# a tonne")
    );
    copy.remove();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn recovered_work_knows_that_its_file_has_changed_since() {
    let folder = tempfile::tempdir().unwrap();
    let (recovery, path) = (|| Recovery::new(Some(folder.path().into())), folder.path().join("a.toml"));
    let (mut editor, mut sim) = open(COMMENTED);
    editor.document.save_as(&path).unwrap();
    set(&mut editor, &mut sim, "anvil.mass", 2.5);
    recovery().back_up(&editor.document).unwrap();
    assert!(!recovery().find_recovered().unwrap().document.has_unread_changes);
    fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(recovery().find_recovered().unwrap().document.has_unread_changes);
}
