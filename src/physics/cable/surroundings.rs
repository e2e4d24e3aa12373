//! The bodies that a cable may touch or is held on, as they move through one step.

use glam::DVec3;

use super::node::{Bend, Hold, HoldKind};
use super::state::CableDef;
use super::strand::Stock;
use crate::geometry::{Aabb, Pose, Shape};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::dynamics::belt::Belt;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{CHORD_DEPTH_PER_RADIUS, CHORD_DEPTH_PER_ROUNDNESS, SPLIT_LENGTH};

pub(super) fn is_ghost(body: &Body) -> bool {
    body.is_dynamic() && (body.def.colliders.is_empty() || !body.def.filter.physics)
}

pub struct Host {
    pub id: BodyId,
    pub motion: Motion,
    /// The centre of mass, in the body's frame.
    pub center: DVec3,
    /// kg; zero unless dynamic.
    pub mass: f64,
    /// Whether it is dynamic and touches nothing.
    pub is_ghost: bool,
    belts: Box<[Belt]>,
}

impl Host {
    /// Where a point of the body's frame is in the world.
    pub fn point(&self, anchor: DVec3) -> DVec3 {
        self.motion.frame.point(anchor - self.center)
    }

    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.motion.velocity_at(point - self.motion.frame.position)
    }

    /// The velocity (m/s) that a belt adds to the surface that has this `normal`, for a cable of the bit `channel`.
    pub fn belt_velocity(&self, normal: DVec3, channel: u32) -> DVec3 {
        let frame = &self.motion.frame;
        let mut belts = self.belts.iter().filter(|_| self.mass == 0.0);
        belts.find_map(|belt| belt.velocity(frame.rotation, frame.local_vector(normal), channel)).unwrap_or_default()
    }
}

pub struct Obstacle {
    pub id: ColliderId,
    /// The index of its body among the hosts.
    pub host: usize,
    pub shape: Shape,
    pub pose: Pose,
    /// Its pose when the cable was last tested against it.
    pub last_pose: Pose,
    /// Coulomb's coefficient between it and the cable.
    pub friction: f64,
    /// m: how far a straight segment may cut into the layer, as thick as the cable's radius, that lies round it.
    pub tolerance: f64,
    /// Its pose in the frame of its body's centre of mass.
    offset: Pose,
    /// All that the layer has covered since `last_pose`.
    bounds: Aabb,
}

impl Obstacle {
    /// Its pose at `fraction` of the way from `last_pose`.
    pub fn pose_at(&self, fraction: f64) -> Pose {
        match fraction {
            0.0 => self.last_pose,
            1.0 => self.pose,
            _ => self.last_pose.lerp(&self.pose, fraction),
        }
    }

    /// Whether a cable that is pinched between the two keeps its way round this one, and sinks into the `other`. It is the thinner
    /// one that the cable could be pressed right through, if it fits between the particles. A triangle is the face of something thick.
    pub fn outranks(&self, other: &Self, stock: &Stock) -> bool {
        let thickness = |own: &Self| if own.id.triangle().is_some() { f64::INFINITY } else { own.shape.thickness() };
        thickness(self) < thickness(other).min(SPLIT_LENGTH * stock.spacing)
    }

    /// The signed distance (m) of a point in the world, and the normal in world axes.
    pub fn distance(&self, point: DVec3) -> (f64, DVec3) {
        let (distance, normal) = self.shape.exact_distance(self.pose.local_point(point));
        (distance, self.pose.rotation * normal)
    }
}

#[derive(Default)]
pub struct Surroundings {
    /// Sorted by the body's index.
    pub hosts: Vec<Host>,
    /// Those of dynamic bodies come first, so that the others have the last word on where a particle may be.
    pub obstacles: Vec<Obstacle>,
    /// m: the cable's.
    pub radius: f64,
    /// m/s: the greatest speed of any point of an obstacle.
    pub pace: f64,
}

impl Surroundings {
    /// Starts again with the bodies `hosts`, which are sorted, and the `nearby` colliders of theirs.
    pub fn gather(&mut self, def: &CableDef, hosts: &[BodyId], nearby: &[ColliderId], bodies: &Bodies) {
        self.radius = def.radius;
        self.hosts.clear();
        self.hosts.extend(hosts.iter().map(|&id| {
            let body = &bodies[id];
            Host {
                id,
                motion: body.motion,
                center: body.local_center(),
                mass: body.mass(),
                is_ghost: is_ghost(body),
                belts: body.belts.clone(),
            }
        }));
        self.obstacles.clear();
        for is_dynamic in [true, false] {
            for &id in nearby.iter().filter(|id| bodies[id.body].is_dynamic() == is_dynamic) {
                let (body, index) = (&bodies[id.body], id.place());
                let (shape, offset) = id.placed(body, Pose::IDENTITY);
                let (pose, [least, most]) =
                    (body.motion.frame * offset, CHORD_DEPTH_PER_RADIUS.map(|depth| depth * def.radius));
                self.obstacles.push(Obstacle {
                    id,
                    host: self.host_index(id.body),
                    pose,
                    last_pose: pose,
                    friction: (def.friction * body.def.surface_of(index).friction).sqrt(),
                    tolerance: (CHORD_DEPTH_PER_ROUNDNESS * shape.roundness()).clamp(least, most),
                    offset,
                    bounds: shape.bounds(&pose).grown(def.radius),
                    shape: shape.into_owned(),
                });
            }
        }
    }

    /// Takes the hosts' `motions`, in their order.
    pub fn follow(&mut self, motions: impl Iterator<Item = Motion>) {
        self.hosts.iter_mut().zip(motions).for_each(|(host, motion)| host.motion = motion);
        self.pace = 0.0;
        for obstacle in &mut self.obstacles {
            let motion = &self.hosts[obstacle.host].motion;
            let (pose, size) =
                (motion.frame * obstacle.offset, obstacle.offset.position.length() + obstacle.shape.bounding_radius());
            self.pace = self.pace.max(motion.velocity.length() + motion.angular_velocity.length() * size);
            if pose != obstacle.pose {
                let [now, last] = [pose, obstacle.last_pose].map(|pose| obstacle.shape.bounds(&pose));
                (obstacle.pose, obstacle.bounds) = (pose, now.union(&last).grown(self.radius));
            }
        }
    }

    /// Notes that the cable has been tested against the present poses.
    pub fn mark_tested(&mut self) {
        self.obstacles.iter_mut().for_each(|obstacle| obstacle.last_pose = obstacle.pose);
    }

    pub fn host_index(&self, id: BodyId) -> usize {
        self.hosts.partition_point(|host| host.id.index() < id.index())
    }

    pub fn host(&self, id: BodyId) -> &Host {
        &self.hosts[self.host_index(id)]
    }

    pub fn obstacle(&self, id: ColliderId) -> Option<&Obstacle> {
        self.obstacles.iter().find(|obstacle| obstacle.id == id)
    }

    /// The obstacles that a part of the centre line may have touched, if it has stayed within `region`.
    pub fn near(&self, region: Aabb) -> impl Iterator<Item = &Obstacle> + Clone {
        self.obstacles.iter().filter(move |obstacle| obstacle.bounds.overlaps(&region))
    }

    /// A bend at `point`, where the obstacle's surface has this `normal`. Both are in the world.
    pub fn bend_at(&self, obstacle: &Obstacle, point: DVec3, normal: DVec3) -> Hold {
        let Host { id, motion: Motion { frame, .. }, center, .. } = &self.hosts[obstacle.host];
        let bend = Bend { collider: obstacle.id.index, normal: frame.local_vector(normal), edge: DVec3::ZERO };
        Hold { body: *id, anchor: frame.local_point(point) + *center, kind: HoldKind::Bend(bend) }
    }

    /// A direction in a body's axes, turned into the world's.
    pub fn to_world(&self, body: BodyId, direction: DVec3) -> DVec3 {
        self.host(body).motion.frame.rotation * direction
    }
}
