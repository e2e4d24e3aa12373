//! Renders to an image, with no window.

use std::error::Error;

use super::draw_list::DrawList;
use super::gpu::Gpu;
use super::quality::Quality;
use super::renderer::Renderer;

/// Renders the draw list, and returns the bytes of a PNG file.
pub fn render_png(draw_list: &DrawList, size: [u32; 2], quality: Quality) -> Result<Vec<u8>, String> {
    let gpu = Gpu::new(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)?;
    if size.iter().any(|&side| side > gpu.max_texture_size()) {
        return Err(format!("this graphics adapter draws at most {} pixels a side", gpu.max_texture_size()));
    }
    let scopes =
        [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation].map(|kind| gpu.device.push_error_scope(kind));
    let pixels = draw(&gpu, draw_list, size, quality);
    let errors: Vec<wgpu::Error> =
        scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    let outcome =
        errors.into_iter().next().map_or(pixels, |error| Err(error.into())).and_then(|pixels| encode(&pixels, size));
    outcome.map_err(|error| format!("the picture could not be drawn: {error}"))
}

/// Returns three bytes for each pixel: red, green and blue.
fn draw(
    gpu: &Gpu,
    draw_list: &DrawList,
    [width, height]: [u32; 2],
    quality: Quality,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let target = gpu.texture([width, height], format, 1, wgpu::TextureUsages::COPY_SRC);
    let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.buffer(row_bytes as usize * height as usize, wgpu::BufferUsages::MAP_READ);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    Renderer::new(gpu, format, quality).draw(
        gpu,
        &mut encoder,
        &target,
        [0.0, 0.0, width as f32, height as f32],
        draw_list,
    );
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        target.size(),
    );
    gpu.queue.submit([encoder.finish()]);

    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    mapped.recv()??;
    let bytes = buffer.get_mapped_range(..)?;
    let pixels = bytes.chunks(row_bytes as usize).flat_map(|row| row.chunks(4).take(width as usize));
    Ok(pixels.flat_map(|pixel| &pixel[..3]).copied().collect())
}

fn encode(pixels: &[u8], [width, height]: [u32; 2]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(file)
}
