//! Which overlays are switched on. Some colour the scene itself, and the rest are drawn over it by the HUD.

use crate::sim::{ConstraintLoad, Sim};

#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    Colliders,
    Contacts,
    JointForces,
    Velocities,
    Centers,
    Inertia,
    Trails,
    Sleepers,
    Loads,
    Strain,
    Stress,
    Profile,
}

impl Overlay {
    /// Each with its label, in the order of the menu.
    pub const ALL: [(Self, &str); 12] = [
        (Self::Colliders, "What collides"),
        (Self::Contacts, "Contact points and forces"),
        (Self::JointForces, "Joint forces"),
        (Self::Velocities, "Velocities"),
        (Self::Centers, "Centres of mass"),
        (Self::Inertia, "Inertia"),
        (Self::Trails, "Trails"),
        (Self::Sleepers, "Sleeping bodies"),
        (Self::Loads, "Colour by load"),
        (Self::Strain, "Colour soft bodies by strain"),
        (Self::Stress, "Colour soft bodies by stress"),
        (Self::Profile, "Profile"),
    ];
}

#[derive(Clone, Copy, Default)]
pub struct Overlays([bool; Overlay::ALL.len()]);

impl Overlays {
    pub fn shows(self, overlay: Overlay) -> bool {
        self.0[overlay as usize]
    }

    pub fn shows_any(self) -> bool {
        self.0.contains(&true)
    }

    /// Strain and stress colour the same surfaces, so each switches the other off.
    pub fn toggle(&mut self, overlay: Overlay) {
        self.0[overlay as usize] ^= true;
        match overlay {
            Overlay::Strain => self.0[Overlay::Stress as usize] = false,
            Overlay::Stress => self.0[Overlay::Strain as usize] = false,
            _ => {}
        }
    }
}

/// Rates a constraint's load from 0 to 1: its share of the breaking strength or, if it cannot break, of the
/// largest force in the scene.
pub fn load_severity(sim: &Sim) -> impl Fn(&ConstraintLoad) -> f64 + use<> {
    let largest = sim.loads().map(|load| load.force()).fold(1e-9, f64::max);
    move |load| load.share().unwrap_or(load.force() / largest)
}
