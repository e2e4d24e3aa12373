//! How much work goes into a frame.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Low,
    Medium,
    High,
}

/// What a quality asks for.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Otherwise a filter smooths the finished picture's edges.
    pub multisamples: bool,
    /// A larger picture is drawn at this size, and stretched.
    pub most_pixels: f32,
    pub cascades: usize,
    /// Texels along one side of a cascade.
    pub shadow_side: u32,
    /// Pixels along one side of a texel of ambient occlusion, if there is any.
    pub occlusion_step: Option<u32>,
}

impl Quality {
    /// The best that the adapter is likely to draw smoothly.
    pub fn suiting(adapter: &wgpu::Adapter) -> Self {
        match adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    pub(super) fn effort(self) -> Effort {
        let best = Effort {
            multisamples: true,
            most_pixels: f32::INFINITY,
            cascades: 4,
            shadow_side: 2048,
            occlusion_step: Some(1),
        };
        match self {
            Self::Low => {
                Effort { multisamples: false, most_pixels: 1e6, cascades: 2, shadow_side: 1024, occlusion_step: None }
            }
            Self::Medium => Effort { cascades: 3, shadow_side: 1536, occlusion_step: Some(2), ..best },
            Self::High => best,
        }
    }
}
