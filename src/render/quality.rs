//! The levels of rendering quality, and what each sets.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Low,
    Medium,
    High,
}

/// What a level of quality sets.
#[derive(Clone, Copy)]
pub(super) struct QualitySettings {
    /// Whether edges get 4× MSAA. Without it, a post-processing filter antialiases them.
    pub multisamples: bool,
    /// A view with more pixels is drawn with this many, and scaled up.
    pub max_pixels: f32,
    pub cascades: usize,
    /// The width of one shadow cascade, in texels.
    pub shadow_map_size: u32,
    /// Ambient occlusion is computed at the view's resolution divided by this, or not at all.
    pub occlusion_divisor: Option<u32>,
}

impl Quality {
    /// The best quality that the adapter is likely to draw smoothly.
    pub fn default_for(adapter: &wgpu::Adapter) -> Self {
        match adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    pub(super) fn settings(self) -> QualitySettings {
        let best = QualitySettings {
            multisamples: true,
            max_pixels: f32::INFINITY,
            cascades: 4,
            shadow_map_size: 2048,
            occlusion_divisor: Some(1),
        };
        match self {
            Self::Low => QualitySettings {
                multisamples: false,
                max_pixels: 1e6,
                cascades: 2,
                shadow_map_size: 1024,
                occlusion_divisor: None,
            },
            Self::Medium => QualitySettings { cascades: 3, shadow_map_size: 1536, occlusion_divisor: Some(2), ..best },
            Self::High => best,
        }
    }
}
