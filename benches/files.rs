//! The time of loading and saving a scene, a body, and of loading a large model:
//! `cargo bench --no-default-features --bench files`.

use std::path::Path;
use std::time::Instant;

use derrick::{Scene, Sim};

fn crates(count: u32) -> String {
    let one = |index: u32| {
        let (x, z) = (2 * (index % 250), 2 * (index / 250));
        format!("[[body]]\nname = 'crate_{index}'\nposition = [{x}, 0.5, {z}]\n")
            + "shapes = [{ type = 'box', size = [1, 1, 1] }]\n"
    };
    (0..count).map(one).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (own, including) = (folder.path().join("crates.toml"), folder.path().join("including.toml"));
    std::fs::write(&including, "include = ['crates.toml']")?;
    println!("µs a body    read   start   save unchanged   save anew");
    for count in [500, 5_000, 50_000] {
        std::fs::write(&own, crates(count))?;
        // Written out with no folder, an included file's objects all become new text.
        let (scene, taken_in) = (Scene::open(&own)?, Scene::open(&including)?);
        let time = |work: &dyn Fn()| {
            let once = |_| {
                let started = Instant::now();
                work();
                started.elapsed().as_secs_f64() * 1e6 / f64::from(count)
            };
            (0..3).map(once).fold(f64::INFINITY, f64::min)
        };
        let (read, start) = (time(&|| assert!(Scene::open(&own).is_ok())), time(&|| _ = Sim::new(&scene)));
        let [unchanged, anew] = [&scene, &taken_in].map(|scene| time(&|| assert!(scene.to_toml().is_ok())));
        println!("{count:>9} {read:7.1} {start:7.1} {unchanged:16.1} {anew:11.1}");
    }
    time_models(folder.path())
}

/// A million triangles on a wavy sheet, with every vertex repeated in the STL.
fn time_models(folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    const SIDE: usize = 709;
    let corner = |index: usize| {
        let [x, z] = [index % SIDE, index / SIDE].map(|count| count as f32 / 10.0);
        [x, x.sin() * z.cos(), z]
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + SIDE, at + SIDE + 1], [at, at + SIDE + 1, at + 1]]).collect();
    let vertices = (0..SIDE * SIDE).map(corner).map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let obj: String =
        vertices.chain(triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1))).collect();
    let mut stl = [&[0; 80][..], &(triangles.len() as u32).to_le_bytes()].concat();
    for triangle in &triangles {
        stl.extend(
            [[0.0; 3]].into_iter().chain(triangle.map(corner)).flatten().flat_map(f32::to_le_bytes).chain([0; 2]),
        );
    }
    for (file, bytes) in [("sheet.obj", obj.as_bytes()), ("sheet.stl", &stl)] {
        let scene = folder.join("model.toml");
        std::fs::write(folder.join(file), bytes)?;
        std::fs::write(
            &scene,
            format!("[[body]]\nname = 'a'\nkind = 'static'\nshapes = [{{ type = 'mesh', file = '{file}' }}]"),
        )?;
        let started = Instant::now();
        Sim::new(&Scene::open(&scene)?).step();
        println!(
            "{file}, {} triangles: {:.2} s to the end of the first step",
            triangles.len(),
            started.elapsed().as_secs_f64()
        );
    }
    Ok(())
}
