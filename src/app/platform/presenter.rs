//! The window's surface: the scene is drawn on it, and then the panels.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::render::{DrawList, Gpu, Quality, Renderer};

pub struct Presenter {
    window: Arc<Window>,
    instance: wgpu::Instance,
    /// `None` once it is lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    gpu: Gpu,
    automatic_quality: Quality,
    scene: Renderer,
    panels: egui_wgpu::Renderer,
    /// The first error that the device reported, after which it is of no further use.
    fault: Arc<OnceLock<String>>,
}

impl Presenter {
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>) -> Result<Self, String> {
        let handle = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
        let surface = instance.create_surface(window.clone()).map_err(|_| Gpu::missing())?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let fault = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (fault.clone(), fault.clone());
        gpu.device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("the device was lost. {cause}")));
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        let mut configuration = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(Gpu::missing)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        configuration.format = egui_wgpu::preferred_framebuffer_format(&formats).map_err(|_| Gpu::missing())?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let automatic_quality = Quality::default_for(&gpu.adapter);
        let scene = Renderer::new(&gpu, configuration.format, automatic_quality);
        let panels = egui_wgpu::Renderer::new(&gpu.device, configuration.format, Default::default());
        Ok(Self {
            window,
            instance,
            surface: Some(surface),
            configuration,
            is_configured: false,
            gpu,
            automatic_quality,
            scene,
            panels,
            fault,
        })
    }

    pub fn max_texture_size(&self) -> u32 {
        self.gpu.max_texture_size()
    }

    /// `None` picks what suits the adapter.
    pub fn set_quality(&mut self, quality: Option<Quality>) {
        let quality = quality.unwrap_or(self.automatic_quality);
        if quality != self.scene.quality() {
            self.scene = Renderer::new(&self.gpu, self.configuration.format, quality);
        }
    }

    /// Returns whether there was a surface to draw on, or what is wrong with the device.
    pub fn draw(
        &mut self,
        list: &DrawList,
        viewport: egui::Rect,
        shapes: &[egui::ClippedPrimitive],
        textures: &mut egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> Result<bool, String> {
        let (changed, freed): (Vec<_>, Vec<_>) = (textures.set.drain().collect(), textures.free.drain().collect());
        // On a lost device, wgpu's mapped buffers panic before its callback is called.
        let drawn = catch_unwind(AssertUnwindSafe(|| {
            for (id, changes) in changed {
                changes
                    .iter()
                    .for_each(|change| self.panels.update_texture(&self.gpu.device, &self.gpu.queue, id, change));
            }
            let frame = self.next_frame();
            let drawn = frame.map(|frame| self.draw_on(frame, list, viewport, shapes, pixels_per_point)).is_some();
            freed.iter().for_each(|id| self.panels.free_texture(id));
            drawn
        }));
        self.fault.get().cloned().map_or(drawn.map_err(|_| "drawing panicked".into()), Err)
    }

    fn draw_on(
        &mut self,
        frame: wgpu::SurfaceTexture,
        list: &DrawList,
        viewport: egui::Rect,
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        let mut encoder = device.create_command_encoder(&Default::default());
        let whole = egui::Rect::from_min_size(
            egui::Pos2::ZERO,
            egui::vec2(frame.texture.width() as f32, frame.texture.height() as f32),
        );
        let region = Some((viewport * pixels_per_point).intersect(whole))
            .filter(|region| region.size().min_elem() >= 1.0)
            .unwrap_or(whole);
        self.scene.draw(
            &self.gpu,
            &mut encoder,
            &frame.texture,
            [region.left(), region.top(), region.width(), region.height()],
            list,
        );

        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point,
        };
        let uploads = self.panels.update_buffers(device, queue, &mut encoder, shapes, &screen);
        let view = &frame.texture.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        self.panels.render(&mut pass.forget_lifetime(), shapes, &screen);

        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        queue.present(frame);
    }

    fn next_frame(&mut self) -> Option<wgpu::SurfaceTexture> {
        let size = self.window.inner_size();
        let size = [size.width, size.height].map(|side| side.min(self.max_texture_size()));
        if size.contains(&0) {
            return None;
        }
        if self.surface.is_none() {
            (self.surface, self.is_configured) = (self.instance.create_surface(self.window.clone()).ok(), false);
        }
        let surface = self.surface.as_ref()?;
        if !self.is_configured || size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            surface.configure(&self.gpu.device, &self.configuration);
        }
        if self.fault.get().is_some() {
            return None;
        }
        let outcome = surface.get_current_texture();
        self.is_configured = matches!(
            outcome,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match outcome {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => return Some(frame),
            CurrentSurfaceTexture::Lost => self.lose_surface(),
            // A lost device reports this to no error callback.
            CurrentSurfaceTexture::Validation => _ = self.fault.set("the device gives no frame to draw on".into()),
            _ => {}
        }
        None
    }

    /// Drops the surface. A window can have only one, so the old one must go before the next frame makes another.
    pub fn lose_surface(&mut self) {
        self.surface = None;
    }

    #[cfg(all(test, target_os = "linux"))]
    pub fn destroy_device(&self) {
        self.gpu.device.destroy();
    }
}
