//! Renders to pixels, with no window.

use std::error::Error;

use super::draw_list::DrawList;
use super::gpu::Gpu;
use super::quality::Quality;
use super::renderer::Renderer;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A graphics device of its own, which draws pictures of one size.
pub struct Offscreen {
    gpu: Gpu,
    size: [u32; 2],
    quality: Quality,
    /// It is made for the first picture, and keeps the meshes for the next.
    renderer: Option<Renderer>,
}

impl Offscreen {
    pub fn new(size: [u32; 2], quality: Quality) -> Result<Self, String> {
        let gpu =
            Gpu::new(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)?;
        if size.iter().any(|&side| side > gpu.max_texture_size()) {
            return Err(format!("this graphics adapter draws at most {} pixels a side", gpu.max_texture_size()));
        }
        Ok(Self { gpu, size, quality, renderer: None })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns three bytes for each pixel: red, green and blue.
    pub fn draw(&mut self, draw_list: &DrawList) -> Result<Vec<u8>, String> {
        let scopes = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation]
            .map(|kind| self.gpu.device.push_error_scope(kind));
        let pixels = self.pixels(draw_list);
        let errors: Vec<wgpu::Error> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        let outcome = errors.into_iter().next().map_or(pixels, |error| Err(error.into()));
        outcome.map_err(|error| format!("the picture could not be drawn: {error}"))
    }

    fn pixels(&mut self, draw_list: &DrawList) -> Result<Vec<u8>, Box<dyn Error>> {
        let (gpu, [width, height]) = (&self.gpu, self.size);
        let target = gpu.texture([width, height], FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer(row_bytes as usize * height as usize, wgpu::BufferUsages::MAP_READ);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(gpu, FORMAT, self.quality));
        renderer.draw(gpu, &mut encoder, &target, [0.0, 0.0, width as f32, height as f32], draw_list);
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
}
