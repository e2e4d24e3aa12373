//! Gives the sudden part of a soft body's force before any impact.
//!
//! A coupling's inertia starts out moving with the rigid bodies, and the sudden force takes that motion away. An impact that
//! came first would meet a flywheel whose energy never existed.

use glam::DVec3;

use super::dense::DenseCholesky;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::soft::coupling::SoftCoupling;

/// Scratch memory.
#[derive(Default)]
pub struct SuddenBlow {
    inertia: DenseCholesky,
    changes: Vec<f64>,
}

impl SuddenBlow {
    /// Gives that of each `chosen` coupling, unless it shares a body with another's inertia, which would miss the change.
    pub fn give_all(&mut self, chosen: &[usize], couplings: &mut [SoftCoupling], bodies: &mut Bodies, duration: f64) {
        for &index in chosen {
            let own = &couplings[index];
            let mut others = chosen.iter().filter(|&&other| other != index).map(|&other| &couplings[other]);
            let is_shared =
                others.any(|other| !other.inertia.is_empty() && other.bodies.iter().any(|id| own.bodies.contains(id)));
            if !is_shared && !own.inertia.is_empty() {
                self.give(&mut couplings[index], bodies, duration);
            }
        }
    }

    /// Changes the velocities by (M + Σ aₖ·aₖᵀ)⁻¹·s·f·`duration`, and leaves the coupling the force that acts evenly.
    fn give(&mut self, coupling: &mut SoftCoupling, bodies: &mut Bodies, duration: f64) {
        let (Self { inertia, changes }, count) = (self, coupling.bodies.len());
        inertia.factor(6 * count, |row, column| {
            let body = &bodies[coupling.bodies[row / 6]];
            let own = match (row / 3 == column / 3, row / 3 % 2) {
                (true, 0) if row == column => body.mass(),
                (true, 1) => {
                    body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments).col(column % 3)[row % 3]
                }
                _ => 0.0,
            };
            let added = coupling.inertia.chunks_exact(count).map(|vector| {
                [row, column].map(|index| vector[index / 6][index / 3 % 2][index % 3]).iter().product::<f64>()
            });
            own + added.sum::<f64>()
        });
        changes.clear();
        for (force, sudden) in coupling.force.iter_mut().zip(&mut coupling.sudden) {
            changes.extend(force.iter().flat_map(|part| (*part * *sudden * duration).to_array()));
            (*force, *sudden) = (force.map(|part| part * (1.0 - *sudden)), 0.0);
        }
        inertia.solve_lower(changes);
        inertia.solve_upper(changes);
        for (&id, change) in coupling.bodies.iter().zip(changes.chunks_exact(6)) {
            let motion = &mut bodies[id].motion;
            motion.velocity += DVec3::from_slice(change);
            motion.angular_velocity += DVec3::from_slice(&change[3..]);
        }
    }
}
