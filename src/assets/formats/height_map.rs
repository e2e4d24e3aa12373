//! A grey PNG as a heightfield, in which black is 0 and white is 1. Its top row is the edge toward −Z.

use crate::assets::folder::Reader;
use crate::assets::material::{decode, dimensions};
use crate::assets::model::{Model, check_count};
use crate::geometry::TriangleMesh;

pub fn read(reader: &mut Reader) -> Result<Model, String> {
    let bytes =
        reader.main_file(|head, _| image::guess_format(head).map(drop).map_err(|_| "it is no PNG picture".into()))?;
    let (width, height) = dimensions(&bytes)?;
    if width.min(height) < 2 {
        return Err("a height map needs at least two pixels each way".into());
    }
    check_count(2 * (width as usize - 1) * (height as usize - 1))?;
    let picture = decode(&bytes)?;
    if picture.color().has_color() && picture.to_rgb8().pixels().any(|pixel| pixel.0 != [pixel.0[0]; 3]) {
        reader.note("it has colours, so their brightness is taken for the height");
    }
    let heights: Vec<f64> = picture.into_luma16().iter().map(|&grey| f64::from(grey) / f64::from(u16::MAX)).collect();
    Ok(Model::of_ground(TriangleMesh::heightfield(&heights, width as usize)))
}
