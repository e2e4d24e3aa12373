//! From contacts and bodies to a batch, and from a batch back to its contacts' forces.

use fearless_simd::{f32x8, prelude::*};
use glam::{DVec3, Vec3};

use super::batch::{Batch, Point, Side, give_for};
use super::lanes::{LANES, Lanes, transposed};
use crate::physics::body::Body;
use crate::physics::cache::{prefetch, prefetch_lines};
use crate::physics::collision::{Contact, KeptForces};
use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector, Wide};

/// A body's rotation, its inverse mass and its give, and then its inverse inertia.
#[derive(Clone, Copy, Default)]
pub struct Response([Lanes; 2]);

impl Response {
    pub fn inverse_mass(&self) -> f32 {
        self.0[0].0[4]
    }

    pub fn of(body: &Body, points: u8) -> Self {
        let [x, y, z, w] = body.motion.frame.rotation.as_quat().to_array();
        if !body.is_dynamic() {
            return Self([Lanes([x, y, z, w, 0.0, 0.0, 0.0, 0.0]), Lanes::default()]);
        }
        let basis = glam::Mat3A::from_quat(glam::Quat::from_xyzw(x, y, z, w) * body.inertia.axes.as_quat());
        let moments = body.inertia.moments.as_vec3().recip();
        let tensor =
            glam::Mat3A::from_cols(basis.x_axis * moments.x, basis.y_axis * moments.y, basis.z_axis * moments.z)
                * basis.transpose();
        let [xx, xy, xz, _, yy, yz, _, _, zz] = tensor.to_cols_array();
        Self([
            Lanes([x, y, z, w, (body.mass() as f32).recip(), give_for(points), 0.0, 0.0]),
            Lanes([xx, yy, zz, yz, xz, xy, 0.0, 0.0]),
        ])
    }
}

/// A contact's numbers in `f32`, in the order in which [`Batch::fill`] takes them.
#[derive(Clone, Copy, Default)]
struct Packed([Lanes; 5]);

impl Packed {
    fn of(contact: &Contact, packed: &mut Self) {
        let (first, mean) = (contact.points.anchors(), contact.points.mean_offsets(&contact.forces.normal));
        let ([a, b], forces) = ([first[0] + mean[0], first[1] + mean[1]], &contact.forces);
        let mut points = [[0.0; 4]; 4];
        for (index, packed) in points.iter_mut().enumerate().take(contact.points.len()) {
            *packed = (contact.points.offsets_of(index)[0] - mean[0].as_vec3())
                .extend(contact.points.room_at(index))
                .to_array();
        }
        let with = |vector: DVec3, last: f64| vector.as_vec3().extend(last as f32).to_array();
        let carried = if contact.may_ride {
            contact.ride.as_ref().map_or(DVec3::ZERO, |ride| ride.velocity)
        } else {
            DVec3::ZERO
        };
        let quarters = [
            [with(contact.local_normal, contact.friction), with(a, contact.points.len() as f64)],
            [with(b, 0.0), forces.friction.extend(forces.twist).to_array()],
            [forces.normal, with(carried, 0.0)],
            [points[0], points[1]],
            [points[2], points[3]],
        ];
        packed.0.iter_mut().zip(quarters).for_each(|(lanes, halves)| lanes.0 = bytemuck::cast(halves));
    }
}

#[inline(always)]
fn columns<S: Simd, const PARTS: usize>(simd: S, rows: [&[Lanes; PARTS]; LANES], part: usize) -> [f32x8<S>; LANES] {
    let mut loaded = [f32x8::splat(simd, 0.0); LANES];
    for lane in 0..LANES {
        loaded[lane] = rows[lane][part].load(simd);
    }
    transposed(loaded)
}

/// 1/value, or zero where there is no `presence`.
#[inline(always)]
fn mass_for<S: Simd>(mobility: f32x8<S>, presence: f32x8<S>) -> Lanes {
    let zero = f32x8::splat(mobility.simd, 0.0);
    Lanes::of(presence.simd_gt(zero).select(f32x8::splat(mobility.simd, 1.0) / mobility, zero))
}

impl Batch {
    /// `places` gives each body's index in `responses`, by the body's own. It calls `fetch` with each lane's number,
    /// spread over the work, so that memory is busy with the next batch all the while.
    #[inline(always)]
    pub fn fill<'a, S: Simd>(
        &mut self,
        simd: S,
        contacts: impl Iterator<Item = &'a Contact>,
        (places, responses): (&[u32], &[Response]),
        substep: f32,
        fetch: impl Fn(usize),
    ) {
        fetch(0);
        let mut packed = [Packed::default(); LANES];
        (self.bodies, self.movable, self.pushed, self.point_count, self.has_belts) =
            ([[super::STILL; LANES]; 2], [0; 2], 0, 0, false);
        for (lane, contact) in contacts.enumerate() {
            Packed::of(contact, &mut packed[lane]);
            if matches!(lane, 1 | 3 | 5) {
                fetch(1 + lane / 2);
            }
            for side in 0..2 {
                self.bodies[side][lane] = places[contact.bodies[side].index()];
                self.movable[side] |= u8::from(contact.is_dynamic[side]) << lane;
            }
            self.point_count = self.point_count.max(contact.points.len() as u8);
            self.has_belts |= contact.may_ride;
        }
        fetch(4);
        let rows = packed.each_ref().map(|packed| &packed.0);
        let [nx, ny, nz, friction, ax, ay, az, count] = columns(simd, rows, 0);
        let [bx, by, bz, _, fx, fy, fz, twist] = columns(simd, rows, 1);
        let [first, second, third, fourth, cx, cy, cz, _] = columns(simd, rows, 2);

        // Two tangents with no branch (Duff and others 2017), in the first body's axes.
        let (one, substep) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, substep));
        let sign = one.copysign(nz);
        let scaled = -nx / (sign + nz);
        let (normal, tangent) =
            (Vector(nx, ny, nz), Vector(one.plus(sign * nx, scaled), sign * ny * scaled, -sign * nx));
        let (basis, first_give) = self.fill_side(simd, 0, Vector(ax, ay, az), responses);
        fetch(5);
        let (_, second_give) = self.fill_side(simd, 1, Vector(bx, by, bz), responses);
        self.give = Lanes::of(first_give.max(second_give));
        let axes = Matrix(basis.times(tangent), basis.times(normal.cross(tangent)), basis.times(normal));
        let (sliding, carried) = (axes.project(Vector(fx, fy, fz)), axes.project(Vector(cx, cy, cz)));
        (self.tangent, self.normal, self.friction) = (Vector::of(axes.0), Vector::of(axes.2), Lanes::of(friction));
        self.rubbing_impulse = Vector::of(Vector(sliding.0, sliding.1, twist) * substep);
        self.carried = [Lanes::of(carried.0), Lanes::of(carried.1)];
        fetch(6);
        let mobility = self.fill_mobilities(simd, axes, count);
        fetch(7);

        let (forces, across) = ([first, second, third, fourth], normal.cross(tangent));
        for pair in 0..usize::from(self.point_count).div_ceil(2) {
            let [x0, y0, z0, gap0, x1, y1, z1, gap1] = columns(simd, rows, 3 + pair);
            for (index, offset, gap) in [(2 * pair, Vector(x0, y0, z0), gap0), (2 * pair + 1, Vector(x1, y1, z1), gap1)]
            {
                let row = Vector(one, offset.dot(across), -offset.dot(tangent));
                self.points[index] = Point {
                    levers: [Lanes::of(row.1), Lanes::of(row.2)],
                    mass: mass_for(row.dot(mobility.times(row)), count - index as f32),
                    gap: Lanes::of(gap),
                    impulse: Lanes::of(forces[index] * substep),
                };
            }
        }
    }

    /// `anchor` is in the body's axes. Returns those, and its give.
    #[inline(always)]
    fn fill_side<S: Simd>(
        &mut self,
        simd: S,
        side: usize,
        anchor: Vector<f32x8<S>>,
        responses: &[Response],
    ) -> (Matrix<f32x8<S>>, f32x8<S>) {
        let rows = self.bodies[side].map(|place| &responses[place as usize].0);
        let ([x, y, z, w, inverse_mass, give, ..], [xx, yy, zz, yz, xz, xy, ..]) =
            (columns(simd, rows, 0), columns(simd, rows, 1));
        let basis = Quaternion(Vector(x, y, z), w).matrix(f32x8::splat(simd, 1.0));
        let inverse_inertia = Symmetric::of(Symmetric { diagonal: Vector(xx, yy, zz), off: Vector(yz, xz, xy) });
        self.sides[side] =
            Side { arm: Vector::of(basis.times(anchor)), inverse_mass: Lanes::of(inverse_mass), inverse_inertia };
        (basis, give)
    }

    /// Returns that of pressing.
    #[inline(always)]
    fn fill_mobilities<S: Simd>(
        &mut self,
        simd: S,
        Matrix(first, second, normal): Matrix<f32x8<S>>,
        presence: f32x8<S>,
    ) -> Symmetric<f32x8<S>> {
        let zero = f32x8::splat(simd, 0.0);
        let none = Vector(zero, zero, zero);
        let (mut pressing, mut coupling, mut rubbing) =
            (Symmetric { diagonal: none, off: none }, [none; 3], Symmetric { diagonal: none, off: none });
        for side in &self.sides {
            let (arm, inertia, mobility) =
                (side.arm.load(simd), side.inverse_inertia.load(simd), side.inverse_mass.load(simd));
            // The torques that unit impulses give.
            let (presses, rubs) =
                (Matrix(arm.cross(normal), first, second), Matrix(arm.cross(first), arm.cross(second), normal));
            let [a, b, c] = [inertia.times(presses.0), inertia.times(presses.1), inertia.times(presses.2)];
            let mut own = Matrix(presses.project(a), presses.project(b), presses.project(c)).lower_half();
            own.diagonal.0 += mobility;
            pressing = Symmetric { diagonal: pressing.diagonal + own.diagonal, off: pressing.off + own.off };
            coupling = [coupling[0] + rubs.project(a), coupling[1] + rubs.project(b), coupling[2] + rubs.project(c)];
            let own = Matrix(
                rubs.project(inertia.times(rubs.0)),
                rubs.project(inertia.times(rubs.1)),
                rubs.project(inertia.times(rubs.2)),
            )
            .lower_half();
            rubbing = Symmetric {
                diagonal: rubbing.diagonal + own.diagonal + Vector(mobility, mobility, zero),
                off: rubbing.off + own.off,
            };
        }
        self.pressing = Symmetric::of(pressing);
        self.coupling = [Vector::of(coupling[0]), Vector::of(coupling[1]), Vector::of(coupling[2])];
        self.twist_coupling = [Lanes::of(rubbing.off.1), Lanes::of(rubbing.off.0)];
        self.sliding_mass = mass_for(rubbing.diagonal.0.max(rubbing.diagonal.1), presence);
        self.twisting_mass = mass_for(rubbing.diagonal.2, presence);
        pressing
    }

    #[inline(always)]
    pub fn prefetch_eighth(&self, which: usize) {
        const PART: usize = Batch::LINES.div_ceil(8);
        prefetch_lines(self, PART * which..Self::LINES.min(PART * (which + 1)));
    }

    pub fn prefetch_impulses(&self) {
        prefetch(self, 5);
        prefetch(&self.rubbing_impulse, 2);
        self.points.iter().for_each(|point| prefetch(&point.impulse, 1));
    }

    pub fn forces(&self, lane: usize, per_substep: f32) -> KeptForces {
        let vector = |lanes: &Vector<Lanes>| Vec3::new(lanes.0.0[lane], lanes.1.0[lane], lanes.2.0[lane]);
        let (tangent, rubbing) = (vector(&self.tangent), vector(&self.rubbing_impulse) * per_substep);
        let mut normal = [0.0; 4];
        normal
            .iter_mut()
            .zip(&self.points[..self.point_count.into()])
            .for_each(|(force, point)| *force = point.impulse.0[lane] * per_substep);
        KeptForces {
            normal,
            friction: tangent * rubbing.x + vector(&self.normal).cross(tangent) * rubbing.y,
            twist: rubbing.z,
        }
    }
}
