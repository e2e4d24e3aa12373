//! A misspelt command, which the parser takes for the name of a scene.

use std::path::Path;

use crate::scene::BUILT_IN;

/// The command of `parser` that `word` seems to be a typo for, unless it names a command or a scene as it is.
pub fn command_meant_by(word: &Path, mut parser: clap::Command) -> Option<String> {
    let typed = word.to_str().filter(|_| !word.is_file())?;
    // Building adds the `help` command.
    parser.build();
    if parser.find_subcommand(typed).is_some() || BUILT_IN.iter().any(|scene| scene.name.eq_ignore_ascii_case(typed)) {
        return None;
    }
    let is_near = |name: &&str| strsim::osa_distance(name, &typed.to_lowercase()) <= 1 + name.len() / 6;
    let nearest = parser.get_subcommands().map(clap::Command::get_name).filter(is_near);
    nearest.min_by_key(|name| strsim::osa_distance(name, typed)).map(str::to_owned)
}
