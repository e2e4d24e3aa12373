//! Finding a graphics adapter.

use std::env::consts::OS;

/// What to do when there is no adapter, on the operating system that `std::env::consts::OS` calls `system`.
fn advice(system: &str) -> String {
    let remedy = match system {
        "windows" => {
            "Derrick needs a DirectX 12 or Vulkan driver, on Windows 10 or later.\n\
            Install the latest driver from the maker of your graphics card, or through Windows Update."
        }
        "macos" => "Derrick needs Metal. Update macOS or, in a virtual machine, turn on its graphics acceleration.",
        _ => {
            "Derrick needs a Vulkan or OpenGL ES 3 driver.\n\
            On Debian or Ubuntu, install one that works on any machine with: sudo apt install mesa-vulkan-drivers"
        }
    };
    format!("{remedy}\n`derrick run` and `derrick check` work without graphics.")
}

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, String> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Self::missing())?;
        let required_limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let request = adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
        let (device, queue) = pollster::block_on(request)
            .map_err(|error| format!("The graphics adapter could not be started: {error}\n{}", advice(OS)))?;
        Ok(Self { adapter, device, queue })
    }

    pub fn missing() -> String {
        format!("No usable graphics adapter was found.\n{}", advice(OS))
    }

    /// The most pixels along one side of a texture.
    pub fn max_texture_size(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(super) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        samples: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            // Every texture is either uploaded to or rendered to.
            usage: if usage.contains(wgpu::TextureUsages::COPY_DST) {
                usage
            } else {
                usage | wgpu::TextureUsages::RENDER_ATTACHMENT
            },
            view_formats: &[],
        })
    }

    /// A bind group with these resources at bindings 0, 1 and so on.
    pub(super) fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub(super) fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation: false,
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_system_gets_its_own_advice() {
        let remedies = [("windows", "Windows Update"), ("macos", "Metal"), ("linux", "apt install")];
        for (system, _) in remedies {
            assert!(remedies.iter().all(|(other, words)| super::advice(system).contains(words) == (*other == system)));
        }
    }
}
