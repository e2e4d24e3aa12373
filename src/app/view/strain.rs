//! Colours soft bodies by their strain or stress.

use glam::{DMat3, DVec3};

use super::overlays::{Overlay, Overlays};
use crate::editor::meters::round_up;
use crate::geometry::double_dot;
use crate::physics::SoftBody;
use crate::sim::Sim;

/// The colour map, from zero to the maximum. It brightens all the way, so it can be read without telling hues apart.
const RAMP: [[f64; 3]; 4] = [[44.0, 62.0, 140.0], [30.0, 150.0, 160.0], [130.0, 205.0, 90.0], [255.0, 235.0, 60.0]];

/// What soft bodies are coloured by, and the value that gets the brightest colour.
#[derive(Clone, Copy)]
pub struct Scale {
    pub is_stress: bool,
    /// In Pa for stress, and without a unit for strain.
    pub most: f64,
}

/// E = (FᵀF − I) / 2.
pub fn green_strain(deformation: &DMat3) -> DMat3 {
    (deformation.transpose() * *deformation - DMat3::IDENTITY) * 0.5
}

impl Scale {
    /// `None` if neither overlay is on, or there is no soft body.
    pub fn chosen(sim: &Sim, overlays: Overlays) -> Option<Self> {
        let is_stress = overlays.shows(Overlay::Stress);
        let unit = (is_stress || overlays.shows(Overlay::Strain)).then_some(Self { is_stress, most: 1.0 })?;
        let most = sim.soft_bodies().flat_map(|(.., soft)| unit.fractions(soft)).reduce(f64::max)?;
        Some(Self { is_stress, most: round_up(most.max(if is_stress { 1.0 } else { 1e-6 })) })
    }

    /// For each node, the mean value of the surface facets around it, as a fraction of the scale's maximum.
    pub fn fractions(&self, soft: &SoftBody) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); soft.grid().nodes.len()];
        for (index, facet) in soft.grid().facets.iter().enumerate() {
            let deformation = soft.deformation_at(index);
            let strain = green_strain(&deformation);
            let value = if self.is_stress {
                soft.material().density_and_stress(&deformation).1
            } else {
                double_dot(&strain, &strain).sqrt()
            };
            facet.nodes.iter().for_each(|&node| sums[node] = (sums[node].0 + value, sums[node].1 + self.most));
        }
        sums.into_iter().map(|(sum, count)| if count > 0.0 { sum / count } else { 0.0 }).collect()
    }
}

/// The colour for a fraction of the scale's maximum.
pub fn color(fraction: f64) -> [u8; 3] {
    let place = fraction.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let index = (place as usize).min(RAMP.len() - 2);
    DVec3::from(RAMP[index]).lerp(RAMP[index + 1].into(), place - index as f64).to_array().map(|part| part as u8)
}
