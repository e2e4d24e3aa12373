//! The time of loading and saving a scene, a body: `cargo bench --no-default-features --bench files`.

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
    Ok(())
}
