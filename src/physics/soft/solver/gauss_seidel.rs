//! Projected Gauss-Seidel over a group's active contacts and pins, against the exact compliance of their ends.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{DVec3, Vec3};

use super::constraints::{OtherEnd, SoftConstraints};
use super::newton::NewtonSolver;
use super::newton::compliance::{Columns, SLOT_BLOCK};
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::tuning::{MAX_SOFT_SWEEPS, SOFT_LEAST_CHANGE};

/// Scratch memory for the sweeps.
#[derive(Default)]
pub struct GaussSeidel {
    /// By soft body and compliance slot: how far the nodes have moved during the sweeps.
    moved: Vec<Vec<Vec3>>,
    /// For each active constraint: its own end, and the other if that is on a soft body too.
    ends: Vec<(End, Option<End>)>,
    /// The columns of the ends that lie between nodes, one end after another.
    blends: Columns,
}

/// A soft body by its index in the group, and where the columns of one of its points are.
type End = (usize, Influence);

#[derive(Clone, Copy)]
enum Influence {
    Slot(usize),
    /// The place of the first among the blends.
    Blend(usize),
}

impl Influence {
    /// That of a `point` whose nodes are named by their slots in `columns`. If it has several, their mix is added to `blends`.
    fn of(point: &MaterialPoint, columns: &[Columns], blends: &mut Columns) -> Self {
        if let Some((slot, _)) = point.parts().find(|&(_, weight)| weight == 1.0) {
            return Self::Slot(slot);
        }
        let first = blends.len();
        blends.resize(first + columns[0].len(), Default::default());
        for (slot, weight) in point.parts() {
            let parts = columns[slot].as_flattened().as_flattened();
            let sums = blends[first..].as_flattened_mut().as_flattened_mut();
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part * weight as f32);
        }
        Self::Blend(first)
    }
}

impl GaussSeidel {
    /// Sweeps until no change of force moves anything by `tolerance` (m).
    pub fn solve(&mut self, constraints: &mut SoftConstraints, newtons: &mut [NewtonSolver], tolerance: f64) {
        let (SoftConstraints { list: constraints, rigids }, Self { moved, ends, blends }) = (constraints, self);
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
        blends.clear();
        ends.clear();
        for constraint in constraints.iter().filter(|constraint| constraint.is_active) {
            let mut list =
                |member: usize, point: &MaterialPoint| (member, Influence::of(point, &newtons[member].columns, blends));
            let own = list(constraint.member, &constraint.slotted);
            ends.push((
                own,
                if let OtherEnd::Soft(other, _, slotted) = &constraint.other {
                    Some(list(*other, slotted))
                } else {
                    None
                },
            ));
        }
        let level = Level::new();
        let push = |moved: &mut [Vec<Vec3>], (member, influence): End, force: Vec3| {
            let columns = match influence {
                Influence::Slot(slot) => &newtons[member].columns[slot][..],
                Influence::Blend(first) => &blends[first..first + newtons[member].columns[0].len()],
            };
            let moved: &mut [[f32; 8]] = bytemuck::cast_slice_mut(&mut moved[member]);
            dispatch!(level, simd => for (moved, [x, y, z]) in moved.iter_mut().zip(columns) {
                let sum = f32x8::load_array_ref(simd, x).mul_add(force.x, f32x8::load_array_ref(simd, moved));
                let sum = f32x8::load_array_ref(simd, y).mul_add(force.y, sum);
                *moved = f32x8::load_array_ref(simd, z).mul_add(force.z, sum).to_array();
            });
        };
        let blend = |point: &MaterialPoint, moved: &[Vec3]| -> DVec3 {
            point.parts().map(|(slot, weight)| moved[slot].as_dvec3() * weight).sum()
        };
        for _ in 0..MAX_SOFT_SWEEPS {
            let mut largest = 0.0_f64;
            for (constraint, &(own_end, other_end)) in
                constraints.iter_mut().filter(|constraint| constraint.is_active).zip(&*ends)
            {
                let other = match constraint.other {
                    OtherEnd::Immovable => DVec3::ZERO,
                    OtherEnd::Rigid(index, arm) => rigids[index].displacement_at(arm),
                    OtherEnd::Soft(other, _, slotted) => blend(&slotted, &moved[other]),
                };
                let force = constraint
                    .force_for(constraint.offset + blend(&constraint.slotted, &moved[constraint.member]) - other);
                let change = force - constraint.force;
                let squared = (constraint.compliance * change).length_squared();
                if squared > (SOFT_LEAST_CHANGE * tolerance).powi(2) || force == DVec3::ZERO && squared > 0.0 {
                    (constraint.force, largest) = (force, largest.max(squared));
                    push(moved, own_end, change.as_vec3());
                    other_end.into_iter().for_each(|end| push(moved, end, -change.as_vec3()));
                    if let OtherEnd::Rigid(index, arm) = constraint.other {
                        rigids[index].push(-change, arm);
                    }
                }
            }
            if largest < tolerance * tolerance {
                break;
            }
        }
    }
}
