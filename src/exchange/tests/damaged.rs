//! A seeded fuzzer. `DERRICK_FUZZ_CASES` sets how many damaged files of each kind are tried.

use super::*;
use crate::exchange::stand_on_floor;
use crate::testing::Random;

const AWKWARD: [&str; 20] = [
    "0",
    "-1",
    "1",
    "2",
    "3",
    "11",
    "13",
    "1e-300",
    "1e-9",
    "1e5",
    "1e9",
    "1e29",
    "-1e29",
    "1e300",
    "4294967295",
    "-9223372036854775808",
    "inf",
    "NaN",
    "\"\"",
    "é",
];

/// Swaps a number, or drops, repeats, moves or cuts off a stretch.
fn damage(text: &str, random: &mut Random) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    let start = random.below(letters.len());
    let end = (start + 1 + random.below(60)).min(letters.len());
    let is_numeric = |letter: &char| letter.is_ascii_digit() || ".-".contains(*letter);
    match (random.below(12), letters[start..].iter().position(char::is_ascii_digit)) {
        (0, _) => _ = letters.drain(start..end),
        (1, _) => letters.truncate(end),
        (2, _) => _ = letters.splice(start..start, letters[start..end].to_vec()),
        (3 | 4, _) | (_, None) => {
            let mut lines: Vec<&str> = text.lines().collect();
            let (line, place) = (lines.remove(random.below(lines.len())), random.below(2 * lines.len() + 1));
            lines.splice(place.min(lines.len())..place.min(lines.len()), (place < lines.len()).then_some(line));
            return lines.join("\n") + " ";
        }
        (_, Some(ahead)) => {
            let length = letters[start + ahead..].iter().take_while(|letter| is_numeric(letter)).count();
            letters.splice(start + ahead..start + ahead + length, AWKWARD[random.below(AWKWARD.len())].chars());
        }
    }
    String::from_iter(letters) + " "
}

#[test]
fn a_damaged_file_is_refused_by_name_or_gives_a_scene_that_runs_and_saves() {
    let cases = std::env::var("DERRICK_FUZZ_CASES").map_or(400, |count| count.parse().unwrap());
    let rock =
        "[[body]]\nname = 'a'\nshapes = [{ type = 'hull', points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] }]";
    let exported =
        |target| String::from_utf8(export(&Scene::parse(rock).unwrap(), "a", target).unwrap().result).unwrap();
    let samples = [
        ("a.urdf", urdf::sample()),
        ("a.prefab", unity::sample()),
        ("a.prefab", exported(Target::Prefab)),
        ("a.gltf", gltf::sample()),
        ("a.gltf", exported(Target::Gltf)),
    ];
    for (name, sample) in samples {
        let (files, mut accepted) = (Files::of(&[(name, &sample)]), 0);
        for seed in 0..cases {
            let mut random = Random::new(seed);
            let text = (0..=random.below(3)).fold(sample.clone(), |text, _| damage(&text, &mut random));
            fs::write(&files.1, &text).unwrap();
            let outcome = std::panic::catch_unwind(|| match import(&files.1, RobotOptions::default()) {
                Err(error) => {
                    assert!(error.contains(name), "{error}");
                    0
                }
                Ok(Converted { result: mut scene, .. }) => {
                    stand_on_floor(&mut scene);
                    scene.to_toml().unwrap();
                    after(0.03, &scene);
                    [Target::Glb, Target::Prefab]
                        .into_iter()
                        .for_each(|target| _ = export(&scene, "a", target).unwrap());
                    1
                }
            });
            accepted += outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
        }
        assert!(accepted > cases / 10, "only {accepted} damaged copies of {name} reach the scene");
    }
}
