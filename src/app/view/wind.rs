//! Shows the wind as thin streaks that the air carries through the view.

use glam::DVec3;

use crate::render::{DrawList, Material, Surface};
use crate::sim::Sim;

const STREAK: Material = Material::plain([226, 232, 238], Surface::Lamp);
/// The streaks in a gale, and the speed (m/s) at which there are half as many.
const MOST_STREAKS: f64 = 260.0;
const BREEZE: f64 = 8.0;
/// A streak is as long as the air travels in this time (s), up to a share of the field's width.
const EXPOSURE: f64 = 0.12;
const LONGEST: f64 = 0.06;

/// The streaks repeat in space, and those in a cube around what the camera looks at are drawn.
pub fn add_streaks(list: &mut DrawList, sim: &Sim, interpolation: f64) {
    let wind = sim.world().settings().wind;
    let count = (MOST_STREAKS * wind.length() / (wind.length() + BREEZE)) as usize;
    // The width changes in powers of two, so that the streaks stay where they are while the camera zooms.
    let (center, width) = (list.viewpoint.target, (1.2 * list.viewpoint.distance()).log2().round().exp2());
    let travel = sim.air_travel() - wind * (1.0 - interpolation) * sim.step_time();
    let (stroke, mut random) = ((wind * EXPOSURE).clamp_length_max(LONGEST * width), fastrand::Rng::with_seed(1));
    for _ in 0..count {
        let place = (DVec3::from([(); 3].map(|()| random.f64())) + (travel - center) / width).fract_gl() - 0.5;
        // It shrinks away before it leaves the cube.
        let (at, size) = (center + place * width, (4.0 - 8.0 * place.abs().max_element()).min(1.0));
        if at.distance(list.viewpoint.eye) > 0.25 * width && size > 0.05 {
            list.add_line(at - stroke * size, at, 0.0, STREAK);
        }
    }
}
