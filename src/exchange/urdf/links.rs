//! Makes a body of each link.
//!
//! A dynamic body needs some mass, and URDF uses links with none as named frames. Such a link gets a trace of mass. If it is
//! fixed to one that has mass, that *host* takes its shapes and joints, so that no load passes through it.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec3};

use super::package::Package;
use super::robot::{Geometry, Joint, JointKind, Link, Robot, Solid};
use crate::assets::Format;
use crate::exchange::draft::Draft;
use crate::exchange::shapes;
use crate::geometry::{MassProperties, Pose, diagonal_of};
use crate::scene::{Body, BodyKind, Collision, MeshCollider, Shape};

/// The mass of a link that has none, as a share of the robot's.
const TRACE: f64 = 1e-6;

/// Convex pieces that fill hollows deeper than this share of a mesh's size are little better than its hull, and far slower.
const USELESS_PIECES: f64 = 0.08;

pub struct Links {
    /// By link.
    pub bodies: Vec<Body>,
    /// By link: the one that bears its loads, which is mostly itself.
    hosts: Vec<usize>,
    /// By link: whether it is the heaviest of its rigid group, or an ancestor of that.
    is_above_host: Vec<bool>,
}

impl Links {
    /// `starts` are the joints' coordinates.
    pub fn new(robot: &Robot, starts: &[f64], is_fixed: bool, package: &Package, draft: &mut Draft) -> Self {
        let mut bodies: Vec<Body> = robot.links.iter().map(|link| body_of(link, package, draft)).collect();
        // Each link that is not fixed to its parent starts a rigid group.
        let mut groups: Vec<usize> = (0..bodies.len()).collect();
        for &index in &robot.order {
            let link = &robot.links[index];
            let pose = match link.joint.map(|joint| (&robot.joints[joint], starts[joint])) {
                None => Pose::new(DVec3::ZERO, DQuat::from_rotation_x(-FRAC_PI_2)),
                Some((joint, start)) => {
                    groups[index] = if joint.kind == JointKind::Fixed { groups[joint.parent] } else { index };
                    let moved = match joint.kind {
                        JointKind::Revolute => Pose::new(DVec3::ZERO, DQuat::from_axis_angle(joint.axis, start)),
                        _ => Pose::new(joint.axis * start, DQuat::IDENTITY),
                    };
                    bodies[joint.parent].pose() * joint.origin * moved
                }
            };
            let body = &mut bodies[index];
            (body.position, body.rotation) = (pose.position, pose.rotation.normalize());
            body.collision = Collision { group: Some(robot.name.clone()), ..Collision::default() };
            let states_no_mass = link.inertial.is_some_and(|own| own.mass == 0.0);
            if link.joint.is_none() && (is_fixed || link.name == "world" || states_no_mass) {
                body.kind = BodyKind::Static;
            }
        }
        let mut links = Self { hosts: (0..bodies.len()).collect(), is_above_host: vec![false; bodies.len()], bodies };
        links.share_out_mass(robot, &groups, draft);
        links
    }

    /// The links that a joint goes between. Each that has a host hangs on it by the fixed joint that leads there.
    pub fn ends_of(&self, joint: &Joint) -> [usize; 2] {
        let [parent, child] = [joint.parent, joint.child];
        match joint.kind {
            JointKind::Fixed if self.is_above_host[child] => [parent, self.hosts[child]],
            JointKind::Fixed => [self.hosts[parent], child],
            _ => [self.hosts[parent], self.hosts[child]],
        }
    }

    fn share_out_mass(&mut self, robot: &Robot, groups: &[usize], draft: &mut Draft) {
        let Self { bodies, hosts, is_above_host } = self;
        let weight = |body: &Body| if body.kind == BodyKind::Static { f64::INFINITY } else { body.mass.unwrap_or(0.0) };
        let mut heaviest = groups.to_vec();
        for (index, &group) in groups.iter().enumerate() {
            if weight(&bodies[index]) > weight(&bodies[heaviest[group]]) {
                heaviest[group] = index;
            }
        }
        for group in (0..groups.len()).filter(|&index| groups[index] == index) {
            let parent = |&link: &usize| {
                robot.links[link].joint.filter(|_| link != group).map(|joint| robot.joints[joint].parent)
            };
            std::iter::successors(Some(heaviest[group]), parent).for_each(|link| is_above_host[link] = true);
        }
        let is_drawing = bodies.iter().all(|body| body.mass.is_none() && !body.shapes.iter().any(|shape| shape.solid));
        if is_drawing && bodies.iter().any(|body| !body.shapes.is_empty()) {
            draft.note("it has no masses and no collision shapes, so its visual shapes are taken as solid");
            bodies.iter_mut().flat_map(|body| &mut body.shapes).for_each(|shape| shape.solid = true);
        }
        let own_mass = |body: &Body| body.mass.or_else(|| draft.volume_of(body).map(|own| own.mass * body.density));
        let stated: f64 = bodies.iter().filter_map(|body| body.mass).sum();
        let total = if stated > 0.0 { stated } else { bodies.iter().filter_map(own_mass).sum::<f64>().max(1e-3) };
        let reach = bodies.iter().map(|body| body.position.length()).fold(0.1, f64::max);
        let (trace, trace_inertia) =
            (round_down(TRACE * total).max(1e-9), round_down(TRACE * total * reach * reach / 100.0));
        for &index in &robot.order {
            let (host, states_no_mass) = (heaviest[groups[index]], robot.links[index].inertial.is_some());
            let name = bodies[index].name.clone();
            if bodies[index].kind == BodyKind::Static {
                continue;
            } else if let Some(mass) = bodies[index].mass {
                if bodies[index].inertia.is_none() {
                    draft.report.note(&name, "it has mass but no inertia, and is given a trace of that");
                    bodies[index].inertia = Some(DVec3::splat(round_down(TRACE * mass * reach * reach)));
                }
                continue;
            } else if weight(&bodies[host]) > trace {
                let moved = bodies[host].pose().local_pose(&bodies[index].pose());
                let solid: Vec<Shape> = bodies[index].shapes.extract_if(.., |shape| shape.solid).collect();
                if !solid.is_empty() {
                    draft
                        .report
                        .note(&name, "it has no mass, so its collision shapes go to the link that it is fixed to");
                }
                bodies[host].shapes.extend(solid.into_iter().map(|shape| shapes::placed(shape, moved)));
                hosts[index] = host;
            } else if !states_no_mass && draft.volume_of(&bodies[index]).is_some() {
                draft.report.note(&name, "it has no <inertial>, so its shapes weigh as water");
                continue;
            }
            draft.report.note(&name, format!("it has no mass, and is given {trace:e} kg"));
            (bodies[index].mass, bodies[index].inertia) = (Some(trace), Some(DVec3::splat(trace_inertia)));
        }
        steady_light_links(robot, groups, bodies, draft);
        for body in bodies {
            body.shapes = draft.usable(&body.name, std::mem::take(&mut body.shapes));
            shapes::share_material(body);
            for shape in body.shapes.iter_mut().filter(|shape| shape.solid && body.kind == BodyKind::Dynamic) {
                if shape.model(&draft.scene().assets).is_some_and(|model| model.mesh.pieces().error > USELESS_PIECES) {
                    draft
                        .report
                        .note(&body.name, "its mesh is too intricate for convex pieces, so it collides as its hull");
                    shape.collider = Some(MeshCollider::Hull);
                }
            }
        }
    }
}

/// A drive cannot hold a load through a link that is next to nothing beside it. So the link that bears a rigid group's loads
/// gets at least a trace of the inertia of all that hangs on it.
fn steady_light_links(robot: &Robot, groups: &[usize], bodies: &mut [Body], draft: &mut Draft) {
    let own = |body: &Body| MassProperties {
        mass: body.mass.unwrap_or(1e-9),
        center: body.center_of_mass.unwrap_or_default(),
        inertia: DMat3::from_diagonal(body.inertia.unwrap_or_default()),
    };
    let mut carried: Vec<MassProperties> = bodies.iter().map(|body| own(body).transformed(&body.pose())).collect();
    let mut largest = vec![(0.0, 0); bodies.len()];
    for &index in robot.order.iter().rev() {
        let (body, group) = (&bodies[index], &mut largest[groups[index]]);
        let moment = if body.kind == BodyKind::Static {
            f64::INFINITY
        } else {
            body.inertia.map_or(f64::INFINITY, DVec3::max_element)
        };
        *group = if moment >= group.0 { (moment, index) } else { *group };
        if let Some(parent) = robot.links[index].joint.map(|joint| robot.joints[joint].parent) {
            carried[parent] = MassProperties::combined([carried[parent], carried[index]].into_iter());
        }
    }
    for first in (0..bodies.len()).filter(|&index| groups[index] == index) {
        let ((moment, index), load) = (largest[first], carried[first]);
        let about_joint =
            diagonal_of(&load.inertia).max_element() + load.mass * load.center.distance_squared(bodies[first].position);
        let least = round_down(TRACE * about_joint);
        if moment < least {
            let cause = "it is so light beside what it carries that its inertia is raised to a millionth of that";
            draft.report.note_each(
                &bodies[index].name,
                [(robot.links[index].inertial.is_some_and(|own| own.mass > 0.0), cause)],
            );
            bodies[index].inertia = Some(DVec3::splat(least));
        }
    }
}

/// To a power of ten.
fn round_down(number: f64) -> f64 {
    10_f64.powf(number.log10().floor())
}

fn body_of(link: &Link, package: &Package, draft: &mut Draft) -> Body {
    let mut body = Body { name: draft.name(&link.name), ..Body::default() };
    let looks: Vec<Shape> = link.visuals.iter().filter_map(|own| shape_of(own, &body.name, package, draft)).collect();
    let (friction, restitution) = (link.friction.map(|own| own.min(100.0)), link.restitution.map(|own| own.min(1.0)));
    for shape in link.collisions.iter().filter_map(|own| shape_of(own, &link.name, package, draft)) {
        let visible = looks.is_empty();
        body.shapes.push(Shape { visible, color: shape.color.filter(|_| visible), friction, restitution, ..shape });
    }
    looks.into_iter().for_each(|look| shapes::add_look(&mut body.shapes, look));
    body.shapes = draft.usable(&body.name, body.shapes);
    if let Some(own) = link.inertial.filter(|own| own.mass > 0.0) {
        let (moments, rotation) = own.principal_axes();
        if moments.min_element() < -1e-9 * moments.max_element().abs() {
            draft.report.note(&body.name, "a moment of its inertia is below zero, and its size is taken");
        }
        (body.mass, body.center_of_mass) = (Some(own.mass.max(1e-9)), Some(own.center));
        if moments != DVec3::ZERO {
            (body.inertia, body.inertia_rotation) = (Some(moments.abs()), rotation);
        }
    }
    body
}

fn shape_of(solid: &Solid, link: &str, package: &Package, draft: &mut Draft) -> Option<Shape> {
    let (y_to_z, mut color) = (DQuat::from_rotation_x(FRAC_PI_2), solid.color.map(shapes::color));
    let shape = match solid.geometry {
        Geometry::Box(size) => shapes::cuboid(size),
        Geometry::Sphere(radius) => shapes::sphere(radius),
        Geometry::Cylinder { radius, length } => Shape { rotation: y_to_z, ..shapes::cylinder(radius, length) },
        Geometry::Capsule { radius, length } => Shape { rotation: y_to_z, ..shapes::capsule(radius, length) },
        Geometry::Mesh { ref file, scale } => {
            let asset = package.load(file).map_err(|cause| draft.report.note(link, cause)).ok()?;
            let (model, is_gltf) = (asset.model.clone(), Format::of(asset.file()) == Some(Format::Gltf));
            let (file, model) = draft.add_asset(link, asset).zip(model.ok())?;
            // As in ROS, a COLLADA file's up axis counts for nothing, and its own materials come before the link's.
            let rotation = if is_gltf { y_to_z } else { model.upright.conjugate() };
            color.take_if(|_| model.materials.len() > 1 || model.materials.iter().any(|own| own.pictures[0].is_some()));
            let scale = DVec3::AXES.map(|axis| (rotation * axis).abs().round().dot(scale));
            Shape { rotation, ..shapes::mesh(file, scale.into(), None) }
        }
    };
    Some(shapes::placed(Shape { color, ..shape }, solid.origin))
}
