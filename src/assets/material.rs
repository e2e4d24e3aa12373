//! How the parts of a model look.

use std::io::Cursor;
use std::sync::{Arc, Mutex, PoisonError};

use image::imageops::{FilterType, resize, thumbnail};
use image::{DynamicImage, ImageReader, Limits, RgbaImage};

use super::folder::Reader;

/// The most pixels along a side of a picture. One is scaled down to `LARGEST_DRAWN` for drawing.
const MAX_SIDE: u32 = 8192;
const LARGEST_DRAWN: u32 = 2048;

/// A metal-roughness material, as glTF defines it. Colours are linear.
#[derive(Clone)]
pub struct ModelMaterial {
    pub color: [f32; 3],
    pub metalness: f32,
    pub roughness: f32,
    pub glow: [f32; 3],
    /// Where the colour picture is less opaque than this, nothing is drawn.
    pub cutoff: f32,
    /// The pictures of its colour, its roughness and metalness, its normals and its glow.
    pub pictures: [Option<Arc<Picture>>; 4],
    pub wrap: [Wrap; 2],
    /// Whether the backs of its triangles are not drawn.
    pub is_one_sided: bool,
}

#[derive(Clone, Copy)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

impl Default for ModelMaterial {
    fn default() -> Self {
        let (pictures, wrap) = (Default::default(), [Wrap::Repeat; 2]);
        Self {
            color: [1.0; 3],
            metalness: 0.0,
            roughness: 0.7,
            glow: [0.0; 3],
            cutoff: 0.0,
            pictures,
            wrap,
            is_one_sided: false,
        }
    }
}

impl ModelMaterial {
    /// The nearest to a Phong material, whose colour is in sRGB. A picture takes the colour's place.
    pub(super) fn phong(diffuse: [f32; 3], shininess: Option<f32>, picture: Option<Arc<Picture>>) -> Self {
        // A Blinn-Phong exponent s matches the microfacet width √(2/(s + 2)), which is the square of the roughness.
        let roughness = shininess.map_or(0.7, |exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25).clamp(0.3, 0.9));
        let color = if picture.is_some() { [1.0; 3] } else { diffuse.map(from_srgb) };
        Self { color, roughness, pictures: [picture, None, None, None], ..Self::default() }
    }
}

pub fn from_srgb(part: f32) -> f32 {
    part.clamp(0.0, 1.0).powf(2.2)
}

pub fn to_srgb(part: f32) -> f32 {
    part.clamp(0.0, 1.0).powf(2.2_f32.recip())
}

/// A PNG or JPEG, which is decoded only if it is drawn.
pub struct Picture {
    bytes: Arc<[u8]>,
    /// What `prepare` has made, until the renderer takes it.
    levels: Mutex<Option<Vec<RgbaImage>>>,
}

pub fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let (mut reader, mut limits) = (opened(bytes)?, Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    reader.decode().map_err(|error| error.to_string())
}

fn opened(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())
}

/// The width and height, from the header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), String> {
    opened(bytes)?.into_dimensions().map_err(|_| "it is no PNG or JPEG picture".into())
}

impl Picture {
    /// `None`, with a note, if the file that is called `name` could not be read.
    pub(super) fn new(name: &str, bytes: Result<Vec<u8>, String>, reader: &mut Reader) -> Option<Arc<Self>> {
        let checked = bytes.and_then(|bytes| match dimensions(&bytes)? {
            (width, height) if width.max(height) > MAX_SIDE => {
                Err(format!("it is over {MAX_SIDE} pixels wide or high"))
            }
            _ => Ok(Arc::new(Self { bytes: bytes.into(), levels: Mutex::new(None) })),
        });
        checked.map_err(|cause| reader.note(format!("the texture {name} is left out, since {cause}"))).ok()
    }

    /// Its file's contents.
    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// Does the slow part of [`Self::take_levels`] ahead of time.
    pub(super) fn prepare(&self) {
        let levels = self.take_levels();
        *self.levels.lock().unwrap_or_else(PoisonError::into_inner) = Some(levels);
    }

    /// Its mipmaps, largest first. A damaged picture is one white pixel.
    pub fn take_levels(&self) -> Vec<RgbaImage> {
        let prepared = self.levels.lock().unwrap_or_else(PoisonError::into_inner).take();
        prepared.unwrap_or_else(|| {
            let mut whole =
                decode(&self.bytes).map_or(RgbaImage::from_pixel(1, 1, [255; 4].into()), DynamicImage::into_rgba8);
            if whole.width().max(whole.height()) > LARGEST_DRAWN {
                whole = thumbnail(&whole, whole.width().min(LARGEST_DRAWN), whole.height().min(LARGEST_DRAWN));
            }
            let halved = |level: &RgbaImage| {
                let [width, height] = [level.width(), level.height()].map(|side| (side / 2).max(1));
                (level.dimensions() != (1, 1)).then(|| resize(level, width, height, FilterType::Triangle))
            };
            std::iter::successors(Some(whole), halved).collect()
        })
    }
}
