//! Soft bodies: implicit finite elements, with contacts and pins. `docs/soft-bodies.md` gives the method.

pub mod body;
mod contact;
pub mod coupling;
pub mod def;
mod detection;
mod element;
pub mod material;
mod on_meshes;
pub mod pin;
pub mod pinning;
mod seams;
pub mod set;
mod shields;
pub mod solver;
mod springs;
mod surface;
#[cfg(test)]
mod tests;
pub(super) mod turning;
