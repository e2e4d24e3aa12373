//! Projected Gauss-Seidel over a group's active contacts and pins, against the exact compliance of their ends.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{DMat3, DVec3, Vec3A, Vec4};

use super::band::SIDE;
use super::compliance::{Columns, Compliance};
use super::constraints::{Law, OtherEnd, SoftConstraints};
use super::newton::NewtonSolver;
use super::rigid_end::RigidEnd;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::tuning::{MAX_SOFT_SWEEPS, SOFT_LEAST_CHANGE};

/// Scratch memory for the sweeps.
#[derive(Default)]
pub struct GaussSeidel {
    /// How far the slots' coordinates have moved during the sweeps, for one soft body after another.
    moved: Vec<[f32; SIDE]>,
    /// By soft body: its part of `moved`.
    parts: Vec<Range<usize>>,
    rows: Vec<Row>,
    /// The columns of the ends that lie between nodes, one end after another.
    blends: Columns,
}

/// An active constraint.
struct Row {
    /// Its place in the group's list.
    index: usize,
    own: SoftEnd,
    other: End,
    /// Its offset (m) at the start of the sweeps. That leaves out a rigid body, whose whole displacement is added in each.
    offset: DVec3,
    force: DVec3,
    /// The change of its offset (m) for each newton of its force.
    compliance: DMat3,
    law: Law,
}

enum End {
    Immovable,
    Rigid(usize, DVec3),
    Soft(SoftEnd),
}

/// A point on the soft body `member`.
struct SoftEnd {
    member: usize,
    /// For each of its nodes: the place of the first coordinate in `moved`, and the weight.
    nodes: [(u32, f32); 4],
    influence: Influence,
}

/// Where a point's columns are.
#[derive(Clone, Copy)]
enum Influence {
    Slot(usize),
    /// The place of the first among the blends.
    Blend(usize),
}

impl SoftEnd {
    #[inline(always)]
    fn displacement(&self, moved: &[f32]) -> Vec3A {
        // One load takes a node's three coordinates, with a fourth that is ignored.
        let part = |(place, weight): (u32, f32)| Vec3A::from_vec4(Vec4::from_slice(&moved[place as usize..])) * weight;
        let [a, b, c, d] = self.nodes;
        match self.influence {
            Influence::Slot(_) => part(a),
            Influence::Blend(_) => (part(a) + part(b)) + (part(c) + part(d)),
        }
    }
}

impl GaussSeidel {
    /// Sweeps until no change of force moves anything by `tolerance` (m). The compliance matrices must hold the nodes of
    /// the active constraints.
    pub fn solve(&mut self, constraints: &mut SoftConstraints, newtons: &[NewtonSolver], tolerance: f64) {
        self.load(constraints, newtons);
        for _ in 0..MAX_SOFT_SWEEPS {
            let least = (SOFT_LEAST_CHANGE * tolerance).powi(2);
            let largest = dispatch!(Level::new(), simd => self.sweep(simd, &mut constraints.rigids, newtons, least));
            if largest < tolerance * tolerance {
                break;
            }
        }
        self.rows.iter().for_each(|row| constraints.list[row.index].force = row.force);
    }

    fn load(&mut self, SoftConstraints { list, rigids }: &SoftConstraints, newtons: &[NewtonSolver]) {
        self.moved.clear();
        self.parts.clear();
        for newton in newtons {
            let first = self.moved.len();
            self.moved.resize(first + newton.compliance.columns().first().map_or(0, Vec::len), [0.0; SIDE]);
            self.parts.push(first..self.moved.len());
        }
        // Room for the fourth number that is loaded with the last node.
        self.moved.push([0.0; SIDE]);
        self.blends.clear();
        self.rows.clear();
        for (index, constraint) in list.iter().enumerate().filter(|(_, constraint)| constraint.is_active) {
            let mut soft_end = |member: usize, point: &MaterialPoint| {
                let compliance = &newtons[member].compliance;
                (self.soft_end(member, point, compliance), compliance.between(point, point))
            };
            let (own, own_compliance) = soft_end(constraint.member, &constraint.point);
            let (other, other_compliance, left_out) = match constraint.other {
                OtherEnd::Immovable => (End::Immovable, DMat3::ZERO, DVec3::ZERO),
                OtherEnd::Rigid(rigid, arm) => {
                    (End::Rigid(rigid, arm), rigids[rigid].compliance_at(arm), rigids[rigid].displacement_at(arm))
                }
                OtherEnd::Soft(member, point) => {
                    let (end, compliance) = soft_end(member, &point);
                    (End::Soft(end), compliance, DVec3::ZERO)
                }
            };
            let (compliance, offset) = (own_compliance + other_compliance, constraint.offset + left_out);
            let (force, law) = (constraint.force, constraint.law(&compliance));
            self.rows.push(Row { index, own, other, offset, force, compliance, law });
        }
    }

    /// If the point has several nodes, this adds the mix of their columns to `blends`.
    fn soft_end(&mut self, member: usize, point: &MaterialPoint, compliance: &Compliance) -> SoftEnd {
        let (part, mut slots, mut count) = (&self.parts[member], [(0, 0.0); 4], 0);
        for (slot, weight) in compliance.parts_of(point) {
            (slots[count], count) = ((slot, weight as f32), count + 1);
        }
        let nodes = slots.map(|(slot, weight)| ((SIDE * part.start + 3 * slot) as u32, weight));
        if count == 1 {
            return SoftEnd { member, nodes, influence: Influence::Slot(slots[0].0) };
        }
        let first = self.blends.len();
        self.blends.resize(first + part.len(), Default::default());
        let ([a, b, c, d], sums) =
            (slots.map(|(slot, _)| compliance.columns()[slot].as_flattened()), self.blends[first..].as_flattened_mut());
        dispatch!(Level::new(), simd => for (sum, ((a, b), (c, d))) in sums.iter_mut().zip(a.iter().zip(b).zip(c.iter().zip(d))) {
            let mix = f32x8::load_array_ref(simd, b).mul_add(slots[1].1, f32x8::load_array_ref(simd, a) * slots[0].1);
            let mix = f32x8::load_array_ref(simd, c).mul_add(slots[2].1, mix);
            *sum = f32x8::load_array_ref(simd, d).mul_add(slots[3].1, mix).to_array();
        });
        SoftEnd { member, nodes, influence: Influence::Blend(first) }
    }

    /// Makes each change of force that moves its point by a squared distance (m²) over `least`, and returns the largest.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, rigids: &mut [RigidEnd], newtons: &[NewtonSolver], least: f64) -> f64 {
        let (Self { moved, parts, rows, blends }, mut largest) = (self, 0.0_f64);
        for row in rows {
            let own = row.own.displacement(moved.as_flattened());
            let relative = match &row.other {
                End::Immovable => own.as_dvec3(),
                &End::Rigid(rigid, arm) => own.as_dvec3() - rigids[rigid].displacement_at(arm),
                End::Soft(end) => (own - end.displacement(moved.as_flattened())).as_dvec3(),
            };
            let force = row.law.updated(row.force, row.offset + relative);
            let change = force - row.force;
            let squared = (row.compliance * change).length_squared();
            if squared > least || force == DVec3::ZERO && squared > 0.0 {
                (row.force, largest) = (force, largest.max(squared));
                push(simd, (&row.own, change), (newtons, blends), &mut moved[parts[row.own.member].clone()]);
                match &row.other {
                    End::Immovable => {}
                    &End::Rigid(rigid, arm) => rigids[rigid].push(-change, arm),
                    End::Soft(end) => {
                        push(simd, (end, -change), (newtons, blends), &mut moved[parts[end.member].clone()])
                    }
                }
            }
        }
        largest
    }
}

/// Adds to `moved`, which is the part of the end's soft body, what a force (N) on that end moves.
#[inline(always)]
fn push<S: Simd>(
    simd: S,
    (end, force): (&SoftEnd, DVec3),
    (newtons, blends): (&[NewtonSolver], &Columns),
    moved: &mut [[f32; SIDE]],
) {
    let columns = match end.influence {
        Influence::Slot(slot) => &newtons[end.member].compliance.columns()[slot][..],
        Influence::Blend(first) => &blends[first..],
    };
    let force = force.as_vec3();
    for (moved, [x, y, z]) in moved.iter_mut().zip(columns) {
        let sum = f32x8::load_array_ref(simd, x).mul_add(force.x, f32x8::load_array_ref(simd, moved));
        let sum = f32x8::load_array_ref(simd, y).mul_add(force.y, sum);
        *moved = f32x8::load_array_ref(simd, z).mul_add(force.z, sum).to_array();
    }
}
