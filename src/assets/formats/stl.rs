//! STL, as text or binary. Its normals are those of its faces, so they are made anew.

use super::part_of;
use crate::assets::folder::Reader;
use crate::assets::model::{Model, check_count};

/// The bytes of a binary file's header with its count, and of one of its triangles.
const HEADER: usize = 84;
const TRIANGLE: usize = 50;

pub fn read(reader: &mut Reader) -> Result<Model, String> {
    let mut bytes =
        reader.main_file(|head, length| binary_count(head, length as usize)?.map_or(Ok(()), check_count))?;
    if let Some(count) = binary_count(&bytes, bytes.len())? {
        // A binary header may start with "solid" too.
        bytes[..HEADER - 4].fill(0);
        bytes.truncate(HEADER + TRIANGLE * count);
    }
    let scene = mesh_loader::stl::from_slice(&bytes).map_err(|error| error.to_string())?;
    drop(bytes);
    Model::new(scene.meshes.iter().map(part_of).collect(), Vec::new(), reader)
}

/// The number of triangles of a file that starts with `head`, or `None` if it is text.
fn binary_count(head: &[u8], length: usize) -> Result<Option<usize>, String> {
    let stated =
        head.get(HEADER - 4..).and_then(|rest| rest.first_chunk()).map(|count| u32::from_le_bytes(*count) as usize);
    let room = length.saturating_sub(HEADER) / TRIANGLE;
    match stated {
        Some(count) if length == HEADER + TRIANGLE * count => Ok(Some(count)),
        _ if head.trim_ascii_start().starts_with(b"solid") && !head.iter().take(512).any(|&byte| byte == 0) => Ok(None),
        // Some exporters leave the count at zero.
        Some(0) => Ok(Some(room)),
        Some(count) if count <= room => Ok(Some(count)),
        Some(count) => Err(format!("it is cut short: it should have {count} triangles, and has room for {room}")),
        None => Err("it is too short to be an STL file".into()),
    }
}
