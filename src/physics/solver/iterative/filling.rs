//! Fills a batch from its contacts and bodies, and reads the contacts' forces back out of it.

use fearless_simd::{f32x16, prelude::*};
use glam::{DVec3, Vec3};

use super::batch::{BatchPoint, BatchSide, ContactBatch};
use super::lanes::{LANES, LaneBits, Lanes, STILL};
use super::transposition::{Packed, to_columns};
use crate::physics::collision::contact::Contact;
use crate::physics::collision::forces::CachedForces;
use crate::physics::dynamics::body::Body;
use crate::physics::settings::Settings;
use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector, Wide};
use crate::physics::util::prefetch::{prefetch, prefetch_lines};

/// A body in two rows of eight numbers, ready to be transposed into lanes: its rotation, inverse mass and softness, and
/// then its inverse inertia tensor.
#[derive(Clone, Copy, Default)]
pub struct PackedBody([Packed; 2]);

impl PackedBody {
    /// kg·m²: the diagonal of its inertia tensor, and the entries off that, in world axes. The body must be dynamic.
    pub fn inertia(&self) -> [DVec3; 2] {
        let [xx, yy, zz, yz, xz, xy, ..] = self.0[1].0.map(f64::from);
        let diagonal = DVec3::new(yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy);
        let off = DVec3::new(xy * xz - xx * yz, xy * yz - yy * xz, xz * yz - zz * xy);
        let scale = (xx * diagonal.x + xy * off.z + xz * off.y).recip();
        [diagonal * scale, off * scale]
    }

    pub fn inverse_mass(&self) -> f32 {
        self.0[0].0[4]
    }

    /// The diagonal of its inverse inertia tensor, and the entries off that, in world axes.
    pub fn inverse_inertia(&self) -> [Vec3; 2] {
        [Vec3::from_slice(&self.0[1].0), Vec3::from_slice(&self.0[1].0[3..])]
    }

    /// The same as one row, which ends in two zeros.
    #[inline(always)]
    pub fn inverse_inertia_row(&self) -> Packed {
        self.0[1]
    }

    pub fn of(body: &Body, softness: f32, settings: &Settings, substep: f64) -> Self {
        let [x, y, z, w] = body.motion.frame.rotation.as_quat().to_array();
        if !body.is_dynamic() {
            return Self([Packed([x, y, z, w, 0.0, 0.0, 0.0, 0.0]), Packed::default()]);
        }
        let basis = glam::Mat3A::from_quat(glam::Quat::from_xyzw(x, y, z, w) * body.inertia.axes.as_quat());
        let damped = body.damped_inertia(body.velocity(), settings, substep);
        let moments = (body.inertia.moments * damped[1]).as_vec3().recip();
        let tensor =
            glam::Mat3A::from_cols(basis.x_axis * moments.x, basis.y_axis * moments.y, basis.z_axis * moments.z)
                * basis.transpose();
        let [xx, xy, xz, _, yy, yz, _, _, zz] = tensor.to_cols_array();
        Self([
            Packed([x, y, z, w, ((body.mass() * damped[0]) as f32).recip(), softness, 0.0, 0.0]),
            Packed([xx, yy, zz, yz, xz, xy, 0.0, 0.0]),
        ])
    }
}

/// A contact's numbers in `f32`, in the order in which [`ContactBatch::fill`] takes them.
#[derive(Clone, Copy, Default)]
struct PackedContact([Packed; 5]);

impl PackedContact {
    #[inline(always)]
    fn take(&mut self, contact: &Contact) {
        let (first, mean, forces) =
            (contact.points.anchors(), contact.points.mean_offsets(&contact.forces.normal), &contact.forces);
        let (a, b) = (first[0].as_vec3() + mean[0], first[1].as_vec3() + mean[1]);
        let with = |vector: Vec3, last: f32| [vector.x, vector.y, vector.z, last];
        let point = |index: usize| match index < contact.points.len() {
            true => with(contact.points.offsets_of(index)[0] - mean[0], contact.points.solver_gap(index)),
            false => [0.0; 4],
        };
        let belt_velocity = if contact.may_be_on_belt {
            contact.belt_contact.as_ref().map_or(DVec3::ZERO, |belt_contact| belt_contact.velocity)
        } else {
            DVec3::ZERO
        };
        let halves = [
            [with(contact.local_normal.as_vec3(), contact.friction() as f32), with(a, contact.points.len() as f32)],
            [with(b, forces.torque.x), with(forces.friction, forces.torque.y)],
            [forces.normal, with(belt_velocity.as_vec3(), forces.torque.z)],
            [point(0), point(1)],
            [point(2), point(3)],
        ];
        self.0 = halves.map(|halves| Packed(bytemuck::cast(halves)));
    }

    /// Replaces its normal and its centre of pressure on each body.
    fn lead(&mut self, [normal, a, b]: [DVec3; 3]) {
        normal.as_vec3().write_to_slice(&mut self.0[0].0);
        a.as_vec3().write_to_slice(&mut self.0[0].0[4..]);
        b.as_vec3().write_to_slice(&mut self.0[1].0);
    }
}

/// The reciprocal of an inverse effective mass, or zero in each lane where `presence` is not positive.
#[inline(always)]
fn effective_mass_for<S: Simd>(inverse_effective_mass: f32x16<S>, presence: f32x16<S>) -> Lanes {
    let zero = f32x16::splat(inverse_effective_mass.simd, 0.0);
    Lanes::of(
        presence.simd_gt(zero).select(f32x16::splat(inverse_effective_mass.simd, 1.0) / inverse_effective_mass, zero),
    )
}

impl ContactBatch {
    /// Fills the batch from up to sixteen contacts. `places` gives each body's place in `packed_bodies` by its index.
    /// `lead` gives a rocking lane's [`Lead::geometry`](super::lead::Lead::geometry). `fetch` is called with each lane's number at intervals, so that loading the next batch overlaps with this work.
    #[inline(always)]
    pub fn fill<'a, S: Simd>(
        &mut self,
        simd: S,
        contacts: impl Iterator<Item = &'a Contact>,
        (places, packed_bodies): (&[u32], &[PackedBody]),
        substep: f32,
        lead: impl Fn(usize) -> Option<[DVec3; 3]>,
        fetch: impl Fn(usize),
    ) {
        let mut packed = [PackedContact::default(); LANES];
        (self.bodies, self.movable, self.pushed, self.point_count, self.has_belts) =
            ([[STILL; LANES]; 2], [0; 2], 0, 0, false);
        (self.residual, self.has_pinches, self.has_drift) = (Lanes::default(), false, false);
        (self.resists_turning, self.is_grounded) = (false, false);
        for (lane, contact) in contacts.enumerate() {
            packed[lane].take(contact);
            if contact.is_rocking
                && let Some(geometry) = lead(lane)
            {
                packed[lane].lead(geometry);
            }
            fetch(lane);
            for side in 0..2 {
                self.bodies[side][lane] = places[contact.bodies[side].index()];
                self.movable[side] |= LaneBits::from(contact.is_dynamic[side]) << lane;
            }
            self.point_count = self.point_count.max(contact.points.len() as u8);
            self.has_drift |= contact.is_tracked;
            self.has_belts |= contact.may_be_on_belt;
            self.resists_turning |= contact.resists_turning;
            self.is_grounded |= contact.is_dynamic != [true; 2];
        }
        let [nx, ny, nz, friction, ax, ay, az, count] = to_columns(
            simd,
            #[inline(always)]
            |lane| packed[lane].0[0],
        );
        let [bx, by, bz, tx, fx, fy, fz, ty] = to_columns(
            simd,
            #[inline(always)]
            |lane| packed[lane].0[1],
        );
        let [first, second, third, fourth, cx, cy, cz, tz] = to_columns(
            simd,
            #[inline(always)]
            |lane| packed[lane].0[2],
        );

        let (friction_force, torque) = (Vector(fx, fy, fz), Vector(tx, ty, tz));
        let forces = first + second + third + fourth + friction_force.dot(friction_force) + torque.dot(torque);
        self.is_idle = forces.simd_eq(0.0).all_true();

        // Two tangents with no branch (Duff and others 2017), in the first body's axes.
        let (one, substep) = (f32x16::splat(simd, 1.0), f32x16::splat(simd, substep));
        let sign = one.copysign(nz);
        let scaled = -nx / (sign + nz);
        let (normal, tangent) =
            (Vector(nx, ny, nz), Vector(one.plus(sign * nx, scaled), sign * ny * scaled, -sign * nx));
        let (basis, first_softness) = self.fill_side(simd, 0, Vector(ax, ay, az), packed_bodies);
        let (_, second_softness) = self.fill_side(simd, 1, Vector(bx, by, bz), packed_bodies);
        self.softness = Lanes::of(first_softness.max(second_softness));
        let axes = Matrix(basis.times(tangent), basis.times(normal.cross(tangent)), basis.times(normal));
        let (sliding, belt_velocity) = (axes.project(friction_force), axes.project(Vector(cx, cy, cz)));
        (self.tangent, self.normal, self.friction) = (Vector::of(axes.0), Vector::of(axes.2), Lanes::of(friction));
        let torque = axes.project(torque);
        self.friction_impulse = Vector::of(Vector(sliding.0, sliding.1, torque.2) * substep);
        if self.resists_turning {
            self.rolling_impulse = [Lanes::of(torque.0 * substep), Lanes::of(torque.1 * substep)];
        }
        if self.is_grounded {
            self.total_impulse = Vector::default();
        }
        self.belt_velocity = [Lanes::of(belt_velocity.0), Lanes::of(belt_velocity.1)];
        let inverse_effective_mass = self.fill_inverse_effective_masses(simd, axes, count);

        let (forces, across) = ([first, second, third, fourth], normal.cross(tangent));
        for pair in 0..usize::from(self.point_count).div_ceil(2) {
            let [x0, y0, z0, gap0, x1, y1, z1, gap1] = to_columns(
                simd,
                #[inline(always)]
                |lane| packed[lane].0[3 + pair],
            );
            for (index, offset, gap) in [(2 * pair, Vector(x0, y0, z0), gap0), (2 * pair + 1, Vector(x1, y1, z1), gap1)]
            {
                let row = Vector(one, offset.dot(across), -offset.dot(tangent));
                self.points[index] = BatchPoint {
                    levers: [Lanes::of(row.1), Lanes::of(row.2)],
                    mass: effective_mass_for(row.dot(inverse_effective_mass.times(row)), count - index as f32),
                    gap: Lanes::of(gap),
                    impulse: Lanes::of(forces[index] * substep),
                };
            }
        }
    }

    /// Takes the drift (m/s²) of each lane's contact, in world axes.
    pub fn fill_drift(&mut self, drifts: impl Iterator<Item = Vec3>) {
        (self.drift, self.has_drift) = (Vector::default(), false);
        for (lane, drift) in drifts.enumerate().filter(|&(_, drift)| drift != Vec3::ZERO) {
            self.has_drift = true;
            let (tangent, normal) = (self.tangent.lane(lane), self.normal.lane(lane));
            (self.drift.0.0[lane], self.drift.1.0[lane], self.drift.2.0[lane]) =
                (drift.dot(tangent), drift.dot(normal.cross(tangent)), drift.dot(normal));
        }
    }

    /// Takes the coefficients (m) of rolling and of spinning friction of each lane's contact.
    pub fn fill_turning_friction(&mut self, coefficients: impl Iterator<Item = [f64; 2]>) {
        self.turning_friction = Default::default();
        for (lane, own) in coefficients.enumerate() {
            (self.turning_friction[0].0[lane], self.turning_friction[1].0[lane]) = (own[0] as f32, own[1] as f32);
            if own[0] == 0.0 {
                self.rolling_impulse.iter_mut().for_each(|impulse| impulse.0[lane] = 0.0);
            }
        }
    }

    /// Fills one side from its bodies, with the centre of pressure at `anchor` in their own axes. Returns their
    /// rotation matrices and their softnesses.
    #[inline(always)]
    fn fill_side<S: Simd>(
        &mut self,
        simd: S,
        side: usize,
        anchor: Vector<f32x16<S>>,
        packed_bodies: &[PackedBody],
    ) -> (Matrix<f32x16<S>>, f32x16<S>) {
        let rows = self.bodies[side].map(|place| &packed_bodies[place as usize].0);
        let ([x, y, z, w, inverse_mass, softness, ..], [xx, yy, zz, yz, xz, xy, ..]) = (
            to_columns(
                simd,
                #[inline(always)]
                |lane| rows[lane][0],
            ),
            to_columns(
                simd,
                #[inline(always)]
                |lane| rows[lane][1],
            ),
        );
        let basis = Quaternion(Vector(x, y, z), w).matrix(f32x16::splat(simd, 1.0));
        let inverse_inertia = Symmetric::of(Symmetric { diagonal: Vector(xx, yy, zz), off: Vector(yz, xz, xy) });
        self.sides[side] =
            BatchSide { arm: Vector::of(basis.times(anchor)), inverse_mass: Lanes::of(inverse_mass), inverse_inertia };
        (basis, softness)
    }

    /// Fills the effective masses and the couplings between the rows, and returns the inverse effective mass of the
    /// normal part.
    #[inline(always)]
    fn fill_inverse_effective_masses<S: Simd>(
        &mut self,
        simd: S,
        Matrix(first, second, normal): Matrix<f32x16<S>>,
        presence: f32x16<S>,
    ) -> Symmetric<f32x16<S>> {
        let zero = f32x16::splat(simd, 0.0);
        let none = Vector(zero, zero, zero);
        let (mut normal_part, mut coupling, mut friction_part) =
            (Symmetric { diagonal: none, off: none }, [none; 3], Symmetric { diagonal: none, off: none });
        for side in &self.sides {
            let (arm, inertia, inverse_mass) =
                (side.arm.load(simd), side.inverse_inertia.load(simd), side.inverse_mass.load(simd));
            // The torques that unit impulses give.
            let (normal_torques, friction_torques) =
                (Matrix(arm.cross(normal), first, second), Matrix(arm.cross(first), arm.cross(second), normal));
            let [a, b, c] =
                [inertia.times(normal_torques.0), inertia.times(normal_torques.1), inertia.times(normal_torques.2)];
            let mut own =
                Matrix(normal_torques.project(a), normal_torques.project(b), normal_torques.project(c)).lower_half();
            own.diagonal.0 += inverse_mass;
            normal_part = Symmetric { diagonal: normal_part.diagonal + own.diagonal, off: normal_part.off + own.off };
            coupling = [
                coupling[0] + friction_torques.project(a),
                coupling[1] + friction_torques.project(b),
                coupling[2] + friction_torques.project(c),
            ];
            let own = Matrix(
                friction_torques.project(inertia.times(friction_torques.0)),
                friction_torques.project(inertia.times(friction_torques.1)),
                friction_torques.project(inertia.times(friction_torques.2)),
            )
            .lower_half();
            friction_part = Symmetric {
                diagonal: friction_part.diagonal + own.diagonal + Vector(inverse_mass, inverse_mass, zero),
                off: friction_part.off + own.off,
            };
        }
        self.inverse_effective_mass = Symmetric::of(normal_part);
        self.coupling = [Vector::of(coupling[0]), Vector::of(coupling[1]), Vector::of(coupling[2])];
        self.twist_coupling = [Lanes::of(friction_part.off.1), Lanes::of(friction_part.off.0)];
        self.sliding_mass = effective_mass_for(friction_part.diagonal.0.max(friction_part.diagonal.1), presence);
        self.twisting_mass = effective_mass_for(friction_part.diagonal.2, presence);
        normal_part
    }

    #[inline(always)]
    pub fn prefetch_share(&self, which: usize) {
        const PART: usize = ContactBatch::LINES.div_ceil(LANES);
        prefetch_lines(self, PART * which..Self::LINES.min(PART * (which + 1)));
    }

    pub fn prefetch_impulses(&self) {
        prefetch(self, 11);
        prefetch(&self.friction_impulse, 3);
        self.points.iter().for_each(|point| prefetch(&point.impulse, 1));
    }

    /// The vector that has these `parts` along one lane's t₁, t₂ and n, in world axes.
    #[inline]
    fn in_world_axes(&self, lane: usize, parts: Vec3) -> Vec3 {
        let (tangent, normal) = (self.tangent.lane(lane), self.normal.lane(lane));
        tangent * parts.x + normal.cross(tangent) * parts.y + normal * parts.z
    }

    pub fn forces(&self, lane: usize, per_substep: f32) -> CachedForces {
        let friction_part = self.friction_impulse.lane(lane) * per_substep;
        let mut normal = [0.0; 4];
        normal
            .iter_mut()
            .zip(&self.points[..self.point_count.into()])
            .for_each(|(force, point)| *force = point.impulse.0[lane] * per_substep);
        let mut torque = self.normal.lane(lane) * friction_part.z;
        if self.resists_turning {
            let [x, y] = self.rolling_impulse.map(|impulse| impulse.0[lane] * per_substep);
            torque += self.in_world_axes(lane, Vec3::new(x, y, 0.0));
        }
        CachedForces { normal, friction: self.in_world_axes(lane, friction_part.with_z(0.0)), torque }
    }

    /// For a lane with a body that is not dynamic: the places of that body and of the other one, and the impulse (N·s) that the
    /// first has been given.
    pub fn ground_impulse(&self, lane: usize) -> ([usize; 2], DVec3) {
        let side = usize::from(self.movable[0] >> lane & 1);
        let impulse = self.in_world_axes(lane, self.total_impulse.lane(lane)).as_dvec3();
        ([side, 1 - side].map(|side| self.bodies[side][lane] as usize), [-impulse, impulse][side])
    }
}
