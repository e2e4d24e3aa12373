//! Any text is either refused with a line, or runs and can be saved.
#![no_main]

mod mutator;

use derrick::{Scene, Sim};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Scene::parse(text) {
        Ok(scene) => {
            scene.to_toml().expect("what loads can be saved");
            let mut sim = Sim::new(&scene);
            (0..3).for_each(|_| sim.step());
            let energy = sim.get("world.kinetic_energy").expect("the world has readings");
            assert!(energy.number().is_some_and(|energy| !energy.is_nan()));
        }
        Err(error) => assert!(error.to_string().starts_with("scene:"), "{error}"),
    }
});
