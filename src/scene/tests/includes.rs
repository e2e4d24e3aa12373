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

/// A scene with these includes and a body of this name.
fn part(body: &str, includes: &[&str]) -> String {
    format!("include = {includes:?}\n[[body]]\nname = '{body}'\nkind = 'static'\n")
}

#[test]
fn a_circle_of_includes_is_one_mistake_that_names_its_files() {
    let (a, b, c) = (part("x", &["b.toml"]), part("y", &["c.toml"]), part("z", &["a.toml"]));
    let cases: [(&[(&str, &str)], &str); 4] = [
        (&[("a.toml", &c)], "a.toml:1: the includes go in a circle: a.toml includes itself"),
        (
            &[("a.toml", &a), ("b.toml", &c)],
            "b.toml:1: the includes go in a circle: a.toml includes b.toml, which includes a.toml",
        ),
        (
            &[("a.toml", &a), ("b.toml", &b), ("c.toml", &c)],
            "a.toml includes b.toml, which includes c.toml, which includes a.toml",
        ),
        (&[("a.toml", &part("x", &["link.toml"]))], "a.toml includes itself"),
    ];
    for (files, wanted) in cases {
        let folder = folder_of(files);
        std::fs::hard_link(folder.path().join("a.toml"), folder.path().join("link.toml")).unwrap();
        std::fs::create_dir(folder.path().join("inner")).unwrap();
        for spelling in ["a.toml", "./a.toml", "inner/../a.toml"] {
            let message = Scene::open(folder.path().join(spelling)).unwrap_err().to_string();
            assert!(message.contains(wanted) && message.lines().count() == 2, "{message}");
        }
    }
}

#[test]
fn a_circle_that_takes_in_nothing_twice_loads_with_a_warning() {
    let (a, b) = (part("x", &["b.toml"]), part("y", &["a.toml"]));
    let around_others = [("main.toml", &*part("z", &["a.toml"])), ("a.toml", &a), ("b.toml", &b)];
    let through_an_empty_file = [("main.toml", "include = ['a.toml']"), ("a.toml", &part("x", &["main.toml"]))];
    for (files, count) in [(&around_others[..], 3), (&through_an_empty_file, 1)] {
        let scene = Scene::open(folder_of(files).path().join("main.toml")).unwrap();
        assert_eq!(scene.objects.len(), count);
        assert!(matches!(scene.warnings(), [warning] if warning.contains("go in a circle")), "{:?}", scene.warnings());
    }
    let diamond = [("main.toml", "include = ['a.toml', 'b.toml']"), ("a.toml", &a), ("b.toml", &part("y", &[]))];
    assert!(Scene::open(folder_of(&diamond).path().join("main.toml")).unwrap().warnings().is_empty());
}

#[test]
fn saving_over_an_included_file_takes_in_its_objects() {
    let folder = folder_of(&[("a.toml", &part("x", &["b.toml"])), ("b.toml", &part("y", &[]))]);
    let (scene, target) = (Scene::open(folder.path().join("a.toml")).unwrap(), folder.path().join("b.toml"));
    std::fs::write(&target, &*scene.written_for(Some(&target)).unwrap().text).unwrap();
    assert_eq!(Scene::open(&target).unwrap(), scene);
}

#[test]
fn a_built_in_scene_that_passes_over_a_file_of_nearly_its_name_is_warned_of() {
    let built_in = Scene::parse("include = ['crane-truck']").unwrap();
    let open = |main: &str, include: &str, neighbour: &str| {
        let folder = folder_of(&[(neighbour, &part("mine", &[])), (main, &format!("include = ['{include}']"))]);
        let scene = Scene::open(folder.path().join(main)).unwrap();
        assert!(scene == built_in);
        scene.warnings().to_vec()
    };
    for (include, neighbour) in [
        ("crane-truck", "crane-truck.toml"),
        ("crane-truck", "Crane-Truck.TOML"),
        ("Crane-Truck", "crane_truck.toml"),
        ("crane-truck.toml", "crane-truck"),
        ("crane-truck.toml", "crane-truck.toml.txt"),
    ] {
        let warnings = open("main.toml", include, neighbour);
        assert!(
            matches!(&warnings[..], [only] if only.contains("built-in") && only.contains(&format!("{neighbour:?}")))
        );
    }
    for (main, neighbour) in [("main.toml", "crane-truck.lua"), ("main.toml", "truck.toml"), ("crane-truck.toml", "x")]
    {
        assert_eq!(open(main, "crane-truck", neighbour), [""; 0]);
    }
}
