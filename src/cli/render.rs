//! `derrick render`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::failure::Failure;
use super::run::{SCENE_HELP, parse_seconds};

#[derive(Args)]
pub struct Options {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// The picture to write, or - for standard output
    #[arg(long, value_name = "FILE.png", value_parser = PathBufValueParser::new().try_map(refuse_other_formats))]
    output: PathBuf,
    /// Simulate this many seconds first
    #[arg(long, value_name = "S", default_value = "0", allow_negative_numbers = true, value_parser = parse_seconds)]
    at: f64,
    /// Go on for this long, and write numbered pictures, or one animation if the name ends in .gif
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// The pictures a second of such a sequence
    #[arg(long, value_name = "N", default_value = "25", requires = "seconds", value_parser = clap::value_parser!(u16).range(1..=1000))]
    fps: u16,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u32; 2],
    /// How much work goes into the picture
    #[arg(long, value_enum, default_value = "high")]
    quality: QualityOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum QualityOption {
    Low,
    Medium,
    High,
}

/// Any name will do, as a pipe's or a temporary file's, unless it promises another format.
fn refuse_other_formats(path: PathBuf) -> Result<PathBuf, &'static str> {
    const OTHERS: [&str; 13] =
        ["jpg", "jpeg", "bmp", "webp", "tif", "tiff", "avif", "heic", "tga", "exr", "svg", "pdf", "mp4"];
    let extension = path.extension().unwrap_or_default();
    if OTHERS.iter().any(|other| extension.eq_ignore_ascii_case(other)) {
        return Err("the picture is a PNG, so its name should end in .png");
    }
    Ok(path)
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    const LARGEST: u32 = 8192;
    let side = |text: &str| text.parse().ok().filter(|pixels| (1..=LARGEST).contains(pixels));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("expected a width and a height from 1 to {LARGEST}, as in 1280x720"))
}

#[cfg(not(feature = "graphics"))]
pub fn render(_: &Options) -> Result<(), Failure> {
    super::open_window(None, false)
}

#[cfg(feature = "graphics")]
pub use drawing::render;

#[cfg(feature = "graphics")]
mod drawing {
    use std::path::{Path, PathBuf};

    use super::{Failure, Options, QualityOption};
    use crate::app::{Film, Photographer, Quality};
    use crate::cli::destination::Destination;
    use crate::cli::progress::Progress;
    use crate::cli::{convert, failure, print_warnings, run};
    use crate::sim::Sim;

    pub fn render(options: &Options) -> Result<(), Failure> {
        let (output, rate) = (&options.output, f64::from(options.fps));
        let is_film = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
        let refusals = [
            (
                is_film && options.seconds.is_none(),
                "a GIF needs --seconds; a single picture is a PNG, so its name should end in .png",
            ),
            (is_film && rate > Film::FASTEST, "a GIF has at most 50 pictures a second"),
        ];
        refusals
            .into_iter()
            .try_for_each(|(holds, cause)| if holds { Err(Failure::Usage(cause.into())) } else { Ok(()) })?;
        let scene = convert::open_scene(&options.scene, true)?;
        print_warnings(&scene);
        Destination::refuse_inputs(output, &scene)?;
        let (mut sim, mut failures) = (Sim::new(&scene), Vec::new());
        let mut run_until = |sim: &mut Sim, time: f64| {
            while !sim.has_reached(time) {
                run::step(sim, &mut failures);
            }
        };
        run_until(&mut sim, options.at);
        let quality = match options.quality {
            QualityOption::Low => Quality::Low,
            QualityOption::Medium => Quality::Medium,
            QualityOption::High => Quality::High,
        };
        let mut photographer = Photographer::new(&sim, options.size, quality).map_err(Failure::Refused)?;
        let count = options.seconds.map_or(1, |seconds| ((seconds * rate).round() as u64).max(1));
        let mut progress = Progress::new(count as f64, false);
        let mut go_to = |sim: &mut Sim, frame: u64| {
            run_until(sim, options.at + frame as f64 / rate);
            progress.show(frame as f64);
        };
        if is_film {
            let mut film = Film::new(photographer, rate).map_err(Failure::Refused)?;
            for frame in 0..count {
                go_to(&mut sim, frame);
                film.add_frame(&sim).map_err(Failure::Refused)?;
            }
            Destination::create(output)?.write(&film.into_file().map_err(Failure::Refused)?)?;
        } else {
            for frame in 0..count {
                go_to(&mut sim, frame);
                let is_numbered = options.seconds.is_some() && !Destination::means_standard_output(output);
                let (path, png) =
                    (if is_numbered { numbered(output, frame) } else { output.clone() }, photographer.png(&sim));
                Destination::refuse_inputs(&path, &scene)?;
                png.map_err(Failure::Refused).and_then(|png| Destination::create(&path)?.write(&png))?;
            }
        }
        failure::refuse_if_any(&failures)
    }

    /// `run.png` becomes `run-0007.png`.
    fn numbered(path: &Path, frame: u64) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{frame:04}.png"));
        path.with_file_name(name)
    }
}
