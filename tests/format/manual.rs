//! `docs/scene-format.md`, and the pages that it sends the reader to, against the real keys.

use derrick::Scene;

use super::{in_project, keys};

/// The main page comes first.
fn pages() -> Vec<String> {
    let read = |name: &str| std::fs::read_to_string(in_project("docs").join(name)).unwrap();
    let main = read("scene-format.md");
    let links = main.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    let mut names: Vec<&str> = links.filter(|name| name.ends_with(".md")).collect();
    names.sort_unstable();
    names.dedup();
    [main.clone()].into_iter().chain(names.into_iter().map(read)).collect()
}

fn spans_of_code(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn names_in_code(page: &str, word: &str) -> bool {
    let words = |span| str::split(span, |letter: char| !letter.is_alphanumeric() && letter != '_');
    spans_of_code(page).flat_map(words).any(|found| found == word)
}

#[test]
fn every_key_is_on_a_page_about_its_table_and_every_word_on_some_page() {
    let (pages, mut missing) = (pages(), Vec::new());
    for (path, schema) in keys() {
        let (table, key) = (path.split('.').next().unwrap(), path.rsplit('.').next().unwrap());
        let is_about = |page: &&String| {
            page.contains(&format!("[[{table}]]")) || (path.contains(".collision.") && page.contains("`collision = "))
        };
        let words = schema.get("items").unwrap_or(&schema)["anyOf"][0]["enum"].as_array().into_iter().flatten();
        if !pages.iter().filter(is_about).chain(&pages[..1]).any(|page| names_in_code(page, key)) {
            missing.push(path.clone());
        }
        // Letters and digits of the keyboard are not listed one by one.
        let words = words.map(|word| word.as_str().unwrap()).filter(|word| word.len() > 1);
        let unnamed = words.filter(|word| !pages.iter().any(|page| names_in_code(page, word)));
        missing.extend(unnamed.map(|word| format!("{path} = {word}")));
    }
    assert_eq!(missing, [""; 0]);
}

#[test]
fn every_key_in_a_table_of_keys_is_real_and_has_the_default_given() {
    let (keys, mut wrong, mut defaults_seen) = (keys(), Vec::new(), 0);
    for page in pages() {
        let tables = page
            .split("\n\n")
            .filter(|block| block.starts_with("| Key | Default |") || block.starts_with("| Any shape"));
        for row in tables.flat_map(|table| table.lines().skip(2)) {
            let cells: Vec<&str> = row.split(" | ").collect();
            let defaults: Vec<&str> = cells[1].split(", ").collect();
            for (index, key) in spans_of_code(cells[0]).enumerate() {
                let mut real = keys.iter().filter(|(path, _)| format!(".{path}").ends_with(&format!(".{key}")));
                let given = defaults.get(index).and_then(|text| text.parse::<f64>().ok());
                let given = given.filter(|_| defaults.len() == spans_of_code(cells[0]).count());
                defaults_seen += usize::from(given.is_some());
                if !real.any(|(_, schema)| given.is_none() || schema["default"].as_f64() == given) {
                    wrong.push(format!("`{key}` in {row}"));
                }
            }
        }
    }
    assert!(wrong.is_empty() && defaults_seen > 20, "{wrong:#?}");
}

#[test]
fn the_examples_use_only_real_keys_and_words() {
    let pages = pages();
    let openings = pages.iter().flat_map(|page| page.split("```toml\n").skip(1));
    let examples: Vec<&str> = openings.map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        // Most name objects that they do not show.
        let refusal = Scene::parse(example).err().map(|error| error.to_string()).unwrap_or_default();
        let mut causes = refusal.lines().filter(|line| line.starts_with("scene:"));
        let unknown = ["unknown body", "unknown joint", "unknown name"];
        assert!(causes.all(|cause| unknown.iter().any(|words| cause.contains(words))), "{refusal}");
    }
}
