//! The command line.

mod changes;
mod convert;
mod destination;
mod failure;
mod interrupt;
mod misspelling;
mod progress;
mod render;
mod report;
mod run;
mod sweep;
mod table;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::scene::{BUILT_IN, Scene, schema};
use crate::sim::syntax_errors;
use destination::Destination;
use failure::{Failure, refuse_if_any};
use misspelling::command_meant_by;
use run::SCENE_HELP;

/// A physics sandbox with exact joints, ropes and machines.
///
/// SCENE is a file or, failing that, the name of a built-in scene.
#[derive(Parser)]
#[command(name = "derrick", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// The scene, robot, prefab or model to open in the window [default: yard]
    scene: Option<PathBuf>,
    /// When the window closes, print the scene's last state as a JSON line
    #[arg(long)]
    jsonl: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate with no window, and print a summary or JSON lines
    Run(run::Options),
    /// Run every combination of some values, and write a table with a row for each
    Sweep(sweep::Options),
    /// Validate scenes
    Check {
        #[arg(value_name = "SCENE", required = true, help = SCENE_HELP)]
        scenes: Vec<PathBuf>,
    },
    /// Draw a picture, a sequence of them or a GIF, with no window
    Render(render::Options),
    /// Make a scene of a URDF robot, a Unity prefab or scene, a glTF or a model
    Import(convert::ImportOptions),
    /// Write a scene as glTF with physics, as a Unity prefab, or as an animation
    Export(convert::ExportOptions),
    /// List the built-in scenes
    Scenes,
    /// Print the scene format as a JSON Schema, for editors' completion
    Schema {
        /// The file to write, in UTF-8
        #[arg(long, value_name = "FILE.json", default_value = "-")]
        output: PathBuf,
    },
}

/// Runs the `derrick` program on this process's arguments.
pub fn main() -> ExitCode {
    let (status, message) = match parse_arguments().and_then(carry_out) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::Output(error)) => (1, format!("cannot write the output: {error}")),
        Err(Failure::Refused(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, format!("error: {message}")),
        Err(Failure::Interrupted(when)) => (interrupt::EXIT_STATUS, format!("Interrupted {when}.")),
    };
    // With standard error gone too, the status is all that is left to give.
    _ = writeln!(io::stderr(), "{message}");
    ExitCode::from(status)
}

fn parse_arguments() -> Result<Arguments, Failure> {
    Arguments::try_parse().map_err(|error| {
        let first = PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
        match command_meant_by(&first, Arguments::command()).filter(|_| error.use_stderr()) {
            Some(meant) => Failure::Usage(format!("unknown command `{}`; did you mean `{meant}`?", first.display())),
            None => error.exit(),
        }
    })
}

fn carry_out(arguments: Arguments) -> Result<(), Failure> {
    if let Some(scene) = &arguments.scene
        && let Some(meant) = command_meant_by(scene, Arguments::command())
    {
        let cause = format!("there is no such file or built-in scene; did you mean the command `{meant}`?");
        return Err(Failure::Refused(format!("{}: {cause}", scene.display())));
    }
    match arguments.command {
        None => open_window(arguments.scene, arguments.jsonl),
        Some(Command::Run(options)) => run::run(&options),
        Some(Command::Sweep(options)) => sweep::sweep(&options),
        Some(Command::Check { scenes }) => check(&scenes),
        Some(Command::Render(options)) => render::render(&options),
        Some(Command::Import(options)) => convert::import(&options),
        Some(Command::Export(options)) => convert::export(&options),
        Some(Command::Scenes) => list_scenes(),
        Some(Command::Schema { output }) => Destination::create(&output)?.write(format!("{:#}\n", schema()).as_bytes()),
    }
}

fn check(scenes: &[PathBuf]) -> Result<(), Failure> {
    let mut refusals = Vec::new();
    for scene in scenes {
        let mistakes = match convert::open_scene(scene, false) {
            Ok(loaded) => {
                print_warnings(&loaded);
                syntax_errors(&loaded)
            }
            Err(Failure::Refused(cause)) => vec![cause],
            Err(other) => return Err(other),
        };
        if mistakes.is_empty() {
            writeln!(io::stdout(), "{}: ok", scene.display())?;
        }
        refusals.extend(mistakes);
    }
    refuse_if_any(&refusals)
}

fn print_warnings(scene: &Scene) {
    scene.warnings().iter().for_each(|warning| _ = writeln!(io::stderr(), "warning: {warning}"));
}

fn list_scenes() -> Result<(), Failure> {
    Ok(BUILT_IN.iter().try_for_each(|scene| writeln!(io::stdout(), "{:<15} {}", scene.name, scene.summary))?)
}

#[cfg(feature = "graphics")]
fn open_window(path: Option<PathBuf>, report: bool) -> Result<(), Failure> {
    let last = crate::app::run(path.as_deref()).map_err(Failure::Refused)?;
    if report {
        report::write_json_line(&last, &[], &mut io::stdout())?;
    }
    Ok(())
}

#[cfg(not(feature = "graphics"))]
fn open_window(_: Option<PathBuf>, _: bool) -> Result<(), Failure> {
    Err(Failure::Usage("this build has no graphics; build Derrick with its default features".into()))
}
