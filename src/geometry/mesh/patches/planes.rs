//! Chooses the planes that keep a rider off a mesh: those that it lies against, those that it will run or swing into, and those
//! that it meets as the first ones turn it aside.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3, Vec3};

use super::candidate::{Candidate, Meeting};
use super::queue::NearestFirst;
use super::vicinity::{Facet, Vicinity};
use super::{MAX_PATCHES, MeshSweep};
use crate::geometry::math::max_by_score;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::Ray;
use crate::geometry::shapes::Shape;
use crate::geometry::tolerances::{
    FLAT_FACE_COSINE, PATCH_FLATNESS, PATCH_PARALLEL_COSINE, PATCH_PUSH, PATCH_TURN, PATCH_WALL_COSINE, RAMP_COSINE,
    SMOOTH_CREASE,
};

/// The most planes for what lies near, which leaves room for what the rider will run into.
const MAX_NEAR_PLANES: usize = MAX_PATCHES / 2;

#[derive(Clone, Copy)]
pub struct Plane {
    /// The unit normal toward the rider. The plane is `normal · point = offset`.
    pub normal: DVec3,
    pub offset: f64,
    /// m: the rider's distance from it at the start.
    pub gap: f64,
    /// m: how far the rider will have moved when it touches.
    pub shift: DVec3,
    /// The rider's point that is nearest to the mesh then.
    pub on_rider: DVec3,
    pub is_flat: bool,
    /// The index of the triangle that has made it.
    pub maker: u32,
}

impl Plane {
    fn new(sweep: &MeshSweep, candidate: &Candidate, Meeting { shift, normal, on_rider, .. }: Meeting) -> Self {
        let (offset, is_flat) = (candidate.top(normal), normal.dot(candidate.face) > FLAT_FACE_COSINE);
        Self {
            normal,
            offset,
            gap: sweep.lowest(normal).dot(normal) - offset,
            shift,
            on_rider,
            is_flat,
            maker: candidate.index,
        }
    }

    fn hides(&self, sweep: &MeshSweep, candidate: &Candidate) -> bool {
        candidate.top(self.normal) <= self.offset + PATCH_FLATNESS * sweep.size
            || candidate.face.dot(self.normal) > PATCH_PARALLEL_COSINE
                && (candidate.height - self.gap).abs() <= sweep.step
    }
}

/// Its results stay until the next run, and the rest is scratch memory.
#[derive(Default)]
pub struct PlaneFinder {
    pub planes: Vec<Plane>,
    candidates: Vec<Candidate>,
    /// The candidates in whose plane the rider lies, to within a step.
    floors: Vec<Candidate>,
    /// The planes of near triangles that the rider is heading for, but may yet pass.
    ahead: Vec<Plane>,
    near: NearestFirst,
    /// Candidates by their indices, each with the time at which the rider strikes it.
    struck: Vec<(f64, usize, Meeting)>,
    /// When turning brings a candidate into the way, and its index.
    swung: Vec<(f64, usize)>,
}

impl PlaneFinder {
    /// Returns the fraction of the travel that the planes cover, if that is not all of it.
    pub fn run(&mut self, sweep: &MeshSweep, mut vicinity: Option<&mut Vicinity>) -> Option<f64> {
        self.planes.clear();
        sweep.gather(vicinity.as_deref_mut(), &mut self.candidates);
        if self.candidates.is_empty() {
            return None;
        }
        self.find_floors(sweep);
        self.unearth(sweep);
        self.take_near(sweep);
        self.take_struck(sweep);
        let covered = [self.follow_slide(sweep), self.take_swung(sweep)].into_iter().flatten().reduce(f64::min);
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.plane.is_none()) {
            let hiding = (0..self.planes.len()).filter(|&index| self.planes[index].hides(sweep, candidate));
            candidate.plane = max_by_score(hiding, |&index| self.planes[index].normal.dot(candidate.face));
        }
        if let Some(vicinity) = vicinity {
            let back = DMat3::from_quat(sweep.pose.rotation.conjugate());
            let axis = |own: &Candidate| if own.axis == own.face { Vec3::ZERO } else { (back * own.axis).as_vec3() };
            vicinity.remember(self.candidates.iter().map(|own| (own.index, axis(own))));
        }
        covered
    }

    /// Whether the candidates face more than one way.
    pub fn is_uneven(&self) -> bool {
        self.candidates.windows(2).any(|pair| pair[0].face.dot(pair[1].face) < FLAT_FACE_COSINE)
    }

    /// The triangles that a plane stands for.
    pub fn hidden_by(&self, plane: usize) -> impl Iterator<Item = &Candidate> + Clone {
        self.candidates.iter().filter(move |candidate| candidate.plane == Some(plane))
    }

    fn is_open(&self, sweep: &MeshSweep, index: usize) -> bool {
        is_open(sweep, &self.candidates[index], &self.planes)
    }

    fn add(&mut self, index: usize, plane: Plane) {
        self.candidates[index].plane = Some(self.planes.len());
        self.planes.push(plane);
    }

    /// Keeps the nearest of the floors that face each way.
    fn find_floors(&mut self, sweep: &MeshSweep) {
        self.floors.clear();
        self.floors.extend(self.candidates.iter().filter(|candidate| candidate.height.abs() <= sweep.step));
        self.floors.sort_unstable_by(|a, b| a.bound.total_cmp(&b.bound).then(a.index.cmp(&b.index)));
        let mut kept = 0;
        for next in 0..self.floors.len() {
            let face = self.floors[next].face;
            if kept < MAX_PATCHES && self.floors[..kept].iter().all(|floor| floor.face.dot(face) < FLAT_FACE_COSINE) {
                self.floors.swap(kept, next);
                kept += 1;
            }
        }
        self.floors.truncate(kept);
    }

    /// A rider that cuts a heightfield with its middle underground goes up, although the nearest way out is down.
    fn unearth(&mut self, sweep: &MeshSweep) {
        let up = sweep.pose.rotation * DVec3::Y * sweep.mesh.scale.y.signum();
        let is_below = |candidate: &Candidate| candidate.face.dot(up) < 0.0 && candidate.bound <= sweep.margin;
        if !sweep.mesh.mesh.is_ground || !self.candidates.iter().any(is_below) {
            return;
        }
        let middle = sweep.rider.bounds(&Pose::IDENTITY).center();
        let ray = Ray { origin: sweep.pose.local_point(middle), direction: sweep.pose.local_vector(up) };
        let Some((hit, index)) = sweep.mesh.cast(&ray, f64::INFINITY) else { return };
        let (normal, basis) = (sweep.pose.rotation * -hit.normal, DMat3::from_quat(sweep.pose.rotation));
        let facet = Facet::new(index, sweep.mesh.corners(index));
        let Some(above) = facet.and_then(|facet| sweep.candidate(&facet, &basis, f64::INFINITY)) else { return };
        let meeting = Meeting { shift: DVec3::ZERO, normal, distance: 0.0, on_rider: sweep.lowest(normal) };
        self.candidates.clear();
        self.candidates.push(above);
        self.add(0, Plane::new(sweep, &above, meeting));
    }

    /// Takes the triangles within the margin, nearest first.
    fn take_near(&mut self, sweep: &MeshSweep) {
        let touching = PATCH_FLATNESS * sweep.size;
        self.ahead.clear();
        self.near.start(sweep, &self.candidates);
        while self.planes.len() < MAX_NEAR_PLANES {
            let is_wanted = |candidate: &Candidate, distance: f64| {
                distance <= margin_along(sweep, candidate.axis, &self.planes)
                    && is_open(sweep, candidate, &self.planes)
                    && (distance <= touching || is_open(sweep, candidate, &self.ahead))
            };
            let Some((index, meeting)) = self.near.next(sweep, &mut self.candidates, is_wanted) else { break };
            let is_ahead = |normal: DVec3, gap: f64| meeting.distance > touching && -sweep.travel.dot(normal) > gap;
            match self.true_plane(sweep, &self.candidates[index], meeting, sweep.travel) {
                Some(plane) if is_ahead(meeting.normal, meeting.distance) || is_ahead(plane.normal, plane.gap) => {
                    self.ahead.push(plane)
                }
                Some(plane) => self.add(index, plane),
                None => {}
            }
        }
    }

    /// Takes the triangles that lie in the rider's straight way, in the order in which it meets them.
    fn take_struck(&mut self, sweep: &MeshSweep) {
        self.struck.clear();
        for index in 0..self.candidates.len() {
            if self.candidates[index].bound <= sweep.travel.length() + sweep.step && self.is_open(sweep, index) {
                let met = sweep.cast(&self.candidates[index], DVec3::ZERO, sweep.travel, look_ahead(sweep));
                self.struck.extend(met.map(|(time, meeting)| (time, index, meeting)));
            }
        }
        self.struck.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for place in 0..self.struck.len() {
            let (_, index, meeting) = self.struck[place];
            if self.planes.len() < MAX_PATCHES - MAX_NEAR_PLANES / 2
                && self.is_open(sweep, index)
                && let Some(plane) = self.true_plane(sweep, &self.candidates[index], meeting, sweep.travel)
            {
                self.add(index, plane);
            }
        }
    }

    /// Takes the triangles that only turning brings into the rider's way. If there is no room for one, it returns when that is met.
    fn take_swung(&mut self, sweep: &MeshSweep) -> Option<f64> {
        let true_meeting = sweep.true_meeting?;
        self.swung.clear();
        for (index, candidate) in self.candidates.iter().enumerate() {
            if candidate.least_gap(sweep.travel) <= margin_along(sweep, candidate.axis, &self.planes)
                && self.is_open(sweep, index)
            {
                self.swung.extend(true_meeting(candidate.index, candidate.axis).map(|time| (time, index)));
            }
        }
        self.swung.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for place in 0..self.swung.len() {
            let (time, index) = self.swung[place];
            if !self.is_open(sweep, index) {
                continue;
            } else if self.planes.len() >= MAX_PATCHES {
                return Some(time);
            }
            let plane_after = |shift: DVec3| {
                let candidate = &self.candidates[index];
                self.true_plane(sweep, candidate, sweep.meeting(candidate, shift, f64::INFINITY), sweep.travel)
            };
            // After a wide turn, the straight way may lead past the triangle, to a plane that cuts the rider now.
            let ahead = plane_after(sweep.travel * time).filter(|plane| plane.gap > 0.0);
            if let Some(plane) = ahead.or_else(|| plane_after(DVec3::ZERO)) {
                self.add(index, plane);
            }
        }
        None
    }

    /// Lets the rider slide along the planes that it meets, and takes the triangles that it then runs into, as in a bowl.
    fn follow_slide(&mut self, sweep: &MeshSweep) -> Option<f64> {
        let (mut shift, mut travel, mut time) = (DVec3::ZERO, sweep.travel, 0.0);
        let (least, mut turned) = (PATCH_FLATNESS * sweep.size, 0.0);
        let mut corners = ArrayVec::<DVec3, { 2 * MAX_PATCHES }>::from_iter([shift]);
        while !corners.is_full() {
            let closing = self.planes.iter().filter(|plane| -travel.dot(plane.normal) > least);
            let times = closing
                .map(|plane| ((plane.gap + shift.dot(plane.normal)).max(0.0) / -travel.dot(plane.normal), plane));
            let first = max_by_score(times, |&(time, _)| -time).filter(|&(own, _)| own < 1.0 - time);
            let (mut taken, mut normal) = first.map_or((1.0 - time, None), |(time, plane)| (time, Some(plane.normal)));
            // The straight way has been searched already.
            let (mut met, is_new) = (None, travel != sweep.travel && taken > 0.0);
            for index in (0..self.candidates.len()).take_while(|_| is_new) {
                if self.is_open(sweep, index)
                    && let Some((own, meeting)) = sweep.cast(&self.candidates[index], shift, travel, taken)
                    && -travel.dot(meeting.normal) > least
                    && let Some(plane) = self.true_plane(sweep, &self.candidates[index], meeting, travel)
                {
                    (taken, normal, met) = (own, Some(plane.normal), Some((index, plane)));
                }
            }
            let (strayed, straying) = ((shift - sweep.travel * time).length(), travel.distance(sweep.travel));
            if strayed + straying * taken > sweep.leeway() + sweep.margin {
                return Some(time + (sweep.leeway() + sweep.margin - strayed) / straying);
            }
            (shift, time) = (shift + travel * taken, time + taken);
            // Creases that are taken together cost a body more speed than they do one by one.
            let turn = normal.map_or(0.0, |normal| -travel.dot(normal) / travel.length());
            let is_crease = time > 0.0 && turn < SMOOTH_CREASE && sweep.travel.length() > sweep.margin;
            if is_crease && normal.is_some() && turned >= PATCH_TURN {
                return Some(time);
            }
            turned += if is_crease { turn } else { 0.0 };
            // A plane holds from the start, so it must not cut across the way that leads to it.
            let is_in_the_way =
                |plane: &Plane| corners.iter().any(|corner| plane.gap + corner.dot(plane.normal) < -sweep.step);
            match met {
                Some((_, plane)) if self.planes.len() >= MAX_PATCHES || is_in_the_way(&plane) => return Some(time),
                Some((index, plane)) => self.add(index, plane),
                None => {}
            }
            corners.push(shift);
            travel = travel.reject_from_normalized(normal?);
        }
        // It is wedged, unless it still has far to go.
        (time > 0.0 && travel.length() * (1.0 - time) > sweep.margin).then_some(time)
    }

    /// Whether the shortest way out of an overlap with one triangle leads into the next, across the edge or corner that they share.
    fn leads_into_surface(&self, sweep: &MeshSweep, triangle: &Candidate, meeting: &Meeting) -> bool {
        let Meeting { normal, distance, .. } = *meeting;
        if distance >= -sweep.step || normal.dot(triangle.face) >= PATCH_WALL_COSINE {
            return false;
        }
        let (top, tolerance) = (triangle.top(normal), PATCH_FLATNESS * sweep.size);
        let foremost = triangle.corners.iter().filter(|corner| corner.dot(normal) >= top - tolerance);
        self.candidates.iter().any(|other| {
            other.top(normal) > top + tolerance && foremost.clone().all(|corner| other.corners.contains(corner))
        })
    }

    /// The plane for a meeting with one triangle, given the others. An edge that is level with the rider's underside is no
    /// wall: the surface goes on beyond it. It is `None` if the triangle is only grazed there.
    fn true_plane(&self, sweep: &MeshSweep, candidate: &Candidate, meeting: Meeting, travel: DVec3) -> Option<Plane> {
        let Meeting { normal, distance, .. } = meeting;
        if self.leads_into_surface(sweep, candidate, &meeting) {
            let along_face = Meeting { normal: candidate.face, on_rider: candidate.lowest, ..meeting };
            return Some(Plane::new(sweep, candidate, along_face));
        }
        let (closing, push) = (-travel.dot(normal), PATCH_PUSH * sweep.step);
        let shift = meeting.shift - normal * (distance + push);
        // Only the part of the way before the first plane will be taken, so a new plane must leave only that part free.
        let touching = PATCH_FLATNESS * sweep.size;
        let free = |plane: &Plane| (plane.gap.max(0.0) + touching) / (-meeting.shift.dot(plane.normal)).max(touching);
        let way = meeting.shift * self.planes.iter().map(free).fold(1.0, f64::min);
        let sinking = |normal: DVec3| way.dot(normal).min(0.0);
        let is_seam = |floor: &&Candidate| {
            let is_gliding = closing > (2.0 * travel.dot(floor.face).abs()).max(distance).max(sweep.step / 100.0);
            let is_level = floor.face.dot(sweep.up) > normal.dot(sweep.up).max(0.5) + 0.3;
            (is_gliding || is_level)
                && floor.height + sinking(floor.face) >= -sweep.step
                && candidate.top(floor.face) <= floor.top(floor.face) + sweep.step
        };
        if let Some(floor) = self.floors.iter().find(is_seam) {
            let (under, has_round_point) = match is_ramp(candidate, floor) {
                true => (candidate, sweep.rider.roundness() > 0.0),
                false => (floor, sweep.rider.convex_radius() > 0.0),
            };
            let on_rider = if has_round_point { under.lowest } else { meeting.on_rider };
            let is_reached = distance <= closing.max(0.0) + touching;
            return is_reached
                .then(|| Plane::new(sweep, candidate, Meeting { shift, normal: under.face, distance, on_rider }));
        }
        let own = Plane::new(sweep, candidate, meeting);
        let mut level =
            self.planes.iter().filter(|plane| (meeting.on_mesh().dot(plane.normal) - plane.offset).abs() <= sweep.step);
        if own.is_flat || level.clone().next().is_none() {
            return Some(own);
        }
        let sunk = self.planes.iter().map(|plane| plane.gap).fold(distance.min(0.0), f64::min) - touching;
        let is_round = sweep.rider.convex_radius() > 0.0 || matches!(sweep.rider, Shape::Sphere { .. });
        let beyond = if candidate.height + sinking(candidate.face) >= sunk {
            let on_rider = if is_round { candidate.lowest } else { meeting.on_rider };
            Meeting { shift, normal: candidate.face, distance, on_rider }
        } else if is_round {
            // Its plane would stop a ball that only rolls a little nearer.
            return (distance <= touching).then_some(own);
        } else if level.any(|plane| normal.dot(plane.normal) < PATCH_WALL_COSINE) {
            sweep.meeting(candidate, shift, f64::INFINITY)
        } else {
            return Some(own);
        };
        Some(Plane::new(sweep, candidate, beyond)).filter(|plane| plane.gap + sinking(plane.normal) >= sunk)
    }
}

/// Whether a candidate has made no plane, and none of these hides it.
#[inline]
fn is_open(sweep: &MeshSweep, candidate: &Candidate, planes: &[Plane]) -> bool {
    candidate.plane.is_none() && !planes.iter().any(|plane| plane.hides(sweep, candidate))
}

/// Whether a triangle rises gently from a `floor`, and so is no ledge. Its own plane then lifts the rider less than a level one at its top would.
fn is_ramp(triangle: &Candidate, floor: &Candidate) -> bool {
    triangle.face.dot(floor.face) > RAMP_COSINE
        && triangle.height > floor.height + floor.top(floor.face) - triangle.top(floor.face)
}

/// m: the margin for a triangle that is parted from the rider along the unit vector `axis`. The first plane stops a push, or turns it
/// aside, so that it closes that gap only by the angle between the two.
#[inline]
fn margin_along(sweep: &MeshSweep, axis: DVec3, planes: &[Plane]) -> f64 {
    let Some(first) = planes.first() else { return sweep.margin };
    let pushed = first.gap.max(0.0) + sweep.push_margin * axis.distance(first.normal);
    sweep.margin - (sweep.push_margin - pushed).max(0.0)
}

/// The fraction of the travel that is searched. It goes a margin beyond the end, since forces may speed the rider up.
fn look_ahead(sweep: &MeshSweep) -> f64 {
    1.0 + (sweep.margin / sweep.travel.length()).min(1.0)
}
