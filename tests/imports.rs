//! Holds the rules of `docs/architecture.md`: which layer may name which, and who may name the graphics crates.

use std::path::{Path, PathBuf};

/// Each layer, with the layers that it may import.
const LAYERS: [(&str, &[&str]); 13] = [
    ("geometry", &[]),
    ("assets", &["geometry"]),
    ("physics", &["geometry"]),
    ("scene", &["assets", "geometry"]),
    ("sim", &["scene", "assets", "physics", "geometry"]),
    ("output", &["scene"]),
    ("exchange", &["sim", "scene", "assets", "physics", "geometry"]),
    ("api", &["output", "sim", "scene", "physics", "geometry"]),
    ("sound", &["sim", "scene", "physics", "geometry"]),
    ("render", &["assets", "geometry"]),
    ("editor", &["exchange", "output", "sim", "render", "scene", "assets", "physics", "geometry"]),
    ("app", &["editor", "sound", "exchange", "output", "sim", "render", "scene", "assets", "physics", "geometry"]),
    ("cli", &["app", "exchange", "output", "sim", "scene"]),
];
const GRAPHICS_CRATES: [&str; 7] = ["winit", "wgpu", "egui", "egui_plot", "egui_wgpu", "egui_winit", "rfd"];

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).into_iter().flat_map(files).collect() } else { vec![path] }
}

/// What `code`, which is `depth` modules below the crate's root, names that `layer` may not.
fn offences(layer: &str, allowed: &[&str], code: &str, depth: usize) -> Vec<String> {
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let to_root = "super::".repeat(depth);
    let after_root = code.split("crate::").skip(1).chain(code.split(&to_root).skip(1).filter(|_| depth > 0));
    let named = after_root.map(|rest| rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap());
    let mut found: Vec<String> =
        named.filter(|name| ![layer, "testing"].contains(name) && !allowed.contains(name)).map(String::from).collect();
    let may_draw = |name: &str| layer == "app" || [("render", "wgpu"), ("editor", "egui")].contains(&(layer, name));
    found.extend(
        GRAPHICS_CRATES
            .into_iter()
            .filter(|name| code.contains(&format!("{name}::")) && !may_draw(name))
            .map(String::from),
    );
    found
}

#[test]
fn imports_run_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for folder in entries(&source).into_iter().filter(|path| path.is_dir()) {
        let (layer, allowed) =
            LAYERS.into_iter().find(|(layer, _)| folder.ends_with(layer)).expect("every folder is a layer");
        for file in files(folder) {
            let code = std::fs::read_to_string(&file).unwrap();
            let depth = file.strip_prefix(&source).unwrap().iter().count() - usize::from(file.ends_with("mod.rs"));
            // In a module written inline, one `super` only reaches its own file.
            let depth = depth + usize::from(depth == 1 && code.contains("\n    use super::"));
            assert_eq!(offences(layer, allowed, &code, depth), [""; 0], "{}", file.display());
        }
    }
}

#[test]
fn the_check_sees_each_way_of_breaking_the_rules() {
    for code in [
        "use crate::scene::Scene;",
        "use crate::{scene, sim};",
        "use super::super::scene::Scene;",
        "crate::Scene",
        "wgpu::Device",
    ] {
        assert_eq!(offences("physics", &["geometry"], code, 2).len(), 1, "{code}");
    }
}
