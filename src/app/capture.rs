//! Pictures of a scene without its panels: one as a PNG, or a run as a sequence of them or as a GIF.

use super::view::{Camera, extract};
use crate::render::{DrawList, Offscreen, Quality};
use crate::sim::Sim;

/// How hard a GIF's colours are fitted, from 1 (best) to 30 (quickest).
const PALETTE_SPEED: i32 = 20;

/// A camera with its own graphics device.
pub struct Photographer {
    offscreen: Offscreen,
    camera: Camera,
    /// s: the simulated time of its last picture.
    time: Option<f64>,
}

impl Photographer {
    /// It takes the scene's own view.
    pub fn new(sim: &Sim, size: [u32; 2], quality: Quality) -> Result<Self, String> {
        Self::with_camera(Camera::new(sim), size, quality)
    }

    pub(super) fn with_camera(camera: Camera, size: [u32; 2], quality: Quality) -> Result<Self, String> {
        Ok(Self { offscreen: Offscreen::new(size, quality)?, camera, time: None })
    }

    /// A chase camera follows from each picture to the next, as in the window.
    fn pixels(&mut self, sim: &Sim) -> Result<Vec<u8>, String> {
        let elapsed = self.time.replace(sim.time()).map_or(f64::INFINITY, |last| sim.time() - last);
        self.camera.follow(sim, 1.0, elapsed);
        let [width, height] = self.offscreen.size().map(f64::from);
        let mut list = DrawList::new(self.camera.viewpoint(sim, width / height));
        extract(&mut list, sim, 1.0, &[], Default::default());
        self.offscreen.draw(&list)
    }

    pub fn png(&mut self, sim: &Sim) -> Result<Vec<u8>, String> {
        let (pixels, [width, height], mut file) = (self.pixels(sim)?, self.offscreen.size(), Vec::new());
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&pixels).and_then(|()| writer.finish()));
        written.map(|()| file).map_err(|error| error.to_string())
    }
}

/// A GIF that loops, and plays at the speed of the simulation.
pub struct Film {
    photographer: Photographer,
    encoder: gif::Encoder<Vec<u8>>,
    /// Frames a second, and how many it has.
    rate: f64,
    count: u32,
}

impl Film {
    /// Viewers show no GIF faster than this, in frames a second.
    pub const FASTEST: f64 = 50.0;

    pub fn new(photographer: Photographer, rate: f64) -> Result<Self, String> {
        let [width, height] = photographer.offscreen.size().map(|side| side as u16);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(|error| error.to_string())?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| error.to_string())?;
        Ok(Self { photographer, encoder, rate, count: 0 })
    }

    /// s: when its next frame is due, after its first.
    pub fn next_time(&self) -> f64 {
        f64::from(self.count) / self.rate
    }

    pub fn add_frame(&mut self, sim: &Sim) -> Result<(), String> {
        let [width, height] = self.photographer.offscreen.size().map(|side| side as u16);
        let mut frame = gif::Frame::from_rgb_speed(width, height, &self.photographer.pixels(sim)?, PALETTE_SPEED);
        // A delay is in hundredths of a second, so its rounding is carried on to the next.
        let start = (100.0 * self.next_time()).round();
        self.count += 1;
        frame.delay = ((100.0 * self.next_time()).round() - start) as u16;
        self.encoder.write_frame(&frame).map_err(|error| error.to_string())
    }

    pub fn into_file(self) -> Result<Vec<u8>, String> {
        self.encoder.into_inner().map_err(|error| error.to_string())
    }
}
