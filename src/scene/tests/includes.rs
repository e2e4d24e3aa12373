use super::folder_of;
use crate::scene::Scene;

#[test]
fn a_scene_knows_every_file_that_it_was_read_from() {
    let files = [
        ("main.toml", "include = ['middle.toml', 'cradle']\n[[script]]\nname = 'own'\nfile = 'own.lua'"),
        ("middle.toml", "include = ['deep.toml']"),
        ("deep.toml", "[[script]]\nname = 'deep'\nfile = 'deep.lua'"),
        ("deep.lua", ""),
        ("own.lua", ""),
    ];
    let folder = folder_of(&files);
    let scene = Scene::open(folder.path().join("main.toml")).unwrap();
    assert_eq!(scene.source_files(), files.map(|(name, _)| folder.path().join(name)));
    assert!(Scene::built_in("yard").unwrap().source_files().is_empty());
}
