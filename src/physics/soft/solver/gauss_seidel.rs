//! Projected Gauss-Seidel over a group's active contacts and pins, against the exact compliance of their ends.

use glam::DVec3;

use super::constraints::{OtherEnd, SoftConstraints};
use super::newton::NewtonSolver;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::tuning::MAX_SOFT_SWEEPS;

/// Scratch memory for the sweeps.
#[derive(Default)]
pub struct GaussSeidel {
    /// By soft body and compliance slot: how far the nodes have moved during the sweeps.
    moved: Vec<Vec<DVec3>>,
}

impl GaussSeidel {
    /// Sweeps until no change of force moves anything by `tolerance` (m).
    pub fn solve(&mut self, constraints: &mut SoftConstraints, newtons: &mut [NewtonSolver], tolerance: f64) {
        let (SoftConstraints { list: constraints, rigids }, moved) = (constraints, &mut self.moved);
        moved.resize_with(newtons.len(), Vec::new);
        for constraint in constraints.iter_mut().filter(|constraint| constraint.is_active) {
            constraint.slotted = newtons[constraint.member].assign_slots(&constraint.point);
            constraint.compliance =
                newtons[constraint.member].compliance_between(&constraint.slotted, &constraint.slotted);
            match &mut constraint.other {
                OtherEnd::Immovable => {}
                OtherEnd::Rigid(index, arm) => {
                    constraint.compliance += rigids[*index].compliance_at(*arm);
                    // From here on the offsets leave out the rigid bodies, whose whole displacements are added in each
                    // sweep.
                    constraint.offset += rigids[*index].displacement_at(*arm);
                }
                OtherEnd::Soft(other, point, slotted) => {
                    *slotted = newtons[*other].assign_slots(point);
                    constraint.compliance += newtons[*other].compliance_between(slotted, slotted);
                }
            }
        }
        for (moved, newton) in moved.iter_mut().zip(newtons.iter()) {
            moved.clear();
            moved.resize(newton.compliance.len(), DVec3::ZERO);
        }
        let push = |moved: &mut [Vec<DVec3>], member: usize, point: &MaterialPoint, force: DVec3| {
            for (slot, weight) in point.parts() {
                moved[member]
                    .iter_mut()
                    .zip(&newtons[member].compliance[slot])
                    .for_each(|(moved, block)| *moved += *block * (force * weight));
            }
        };
        for _ in 0..MAX_SOFT_SWEEPS {
            let mut largest = 0.0_f64;
            for constraint in constraints.iter_mut().filter(|constraint| constraint.is_active) {
                let other = match constraint.other {
                    OtherEnd::Immovable => DVec3::ZERO,
                    OtherEnd::Rigid(index, arm) => rigids[index].displacement_at(arm),
                    OtherEnd::Soft(other, _, slotted) => slotted.blend(&moved[other]),
                };
                let force = constraint
                    .force_for(constraint.offset + constraint.slotted.blend(&moved[constraint.member]) - other);
                let change = force - std::mem::replace(&mut constraint.force, force);
                if change != DVec3::ZERO {
                    largest = largest.max((constraint.compliance * change).length_squared());
                    push(moved, constraint.member, &constraint.slotted, change);
                    match constraint.other {
                        OtherEnd::Immovable => {}
                        OtherEnd::Rigid(index, arm) => rigids[index].push(-change, arm),
                        OtherEnd::Soft(other, _, slotted) => push(moved, other, &slotted, -change),
                    }
                }
            }
            if largest < tolerance * tolerance {
                break;
            }
        }
    }
}
