//! Projected Gauss-Seidel over a group's active contacts and pins, against the exact compliance of their ends.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{DVec3, Vec3};

use super::constraints::{OtherEnd, SoftConstraints};
use super::newton::NewtonSolver;
use super::newton::compliance::SLOT_BLOCK;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::tuning::MAX_SOFT_SWEEPS;

/// Scratch memory for the sweeps.
#[derive(Default)]
pub struct GaussSeidel {
    /// By soft body and compliance slot: how far the nodes have moved during the sweeps.
    moved: Vec<Vec<Vec3>>,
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
            moved.resize(newton.compliance.len().next_multiple_of(SLOT_BLOCK), Vec3::ZERO);
        }
        let push = |moved: &mut [Vec<Vec3>], member: usize, point: &MaterialPoint, force: DVec3| {
            let moved: &mut [[f32; 8]] = bytemuck::cast_slice_mut(&mut moved[member]);
            dispatch!(Level::new(), simd => for (slot, weight) in point.parts() {
                let (force, columns) = ((force * weight).as_vec3(), &newtons[member].columns[slot]);
                for (moved, [x, y, z]) in moved.iter_mut().zip(columns) {
                    let sum = f32x8::load_array_ref(simd, x).mul_add(force.x, f32x8::load_array_ref(simd, moved));
                    let sum = f32x8::load_array_ref(simd, y).mul_add(force.y, sum);
                    *moved = f32x8::load_array_ref(simd, z).mul_add(force.z, sum).to_array();
                }
            });
        };
        let blend = |point: &MaterialPoint, moved: &[Vec3]| -> DVec3 {
            point.parts().map(|(slot, weight)| moved[slot].as_dvec3() * weight).sum()
        };
        for _ in 0..MAX_SOFT_SWEEPS {
            let mut largest = 0.0_f64;
            for constraint in constraints.iter_mut().filter(|constraint| constraint.is_active) {
                let other = match constraint.other {
                    OtherEnd::Immovable => DVec3::ZERO,
                    OtherEnd::Rigid(index, arm) => rigids[index].displacement_at(arm),
                    OtherEnd::Soft(other, _, slotted) => blend(&slotted, &moved[other]),
                };
                let force = constraint
                    .force_for(constraint.offset + blend(&constraint.slotted, &moved[constraint.member]) - other);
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
