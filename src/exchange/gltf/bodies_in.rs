//! Makes bodies and triggers of a glTF file's nodes.
//!
//! A node with a `motion` is a body, and takes the colliders and meshes below it. Any other that has one is a static body,
//! which it may share with its parent, as `static_groups` says.

use std::collections::HashMap;

use glam::{DMat4, DVec3};
use indexmap::IndexSet;

use super::SHAPES;
use super::nodes::{Json, Node, Nodes};
use crate::assets::{GltfContents, Part, to_srgb};
use crate::exchange::draft::Draft;
use crate::exchange::filters::filters;
use crate::exchange::frames::{SHEARED, static_groups};
use crate::exchange::shapes;
use crate::geometry::{Aabb, MAX_TRIANGLES, Pose};
use crate::scene::{Body, BodyKind, Color, MeshCollider, Object, Shape, Trigger};

/// m: the side of a plane that has no end.
const ENDLESS_PLANE: f64 = 1000.0;
/// kg and kg·m², for a mass or a moment that the file gives as infinite.
const IMMENSE: f64 = 1e9;

/// The most vertices of a mesh that may be only a picture of its collider.
const MAX_COMPARED: usize = 4096;

/// By node: the name and the pose of the body that it is part of.
pub type Owners = Vec<Option<(String, Pose)>>;

pub fn add_bodies(nodes: &Nodes, contents: &GltfContents, draft: &mut Draft) -> Result<Owners, String> {
    let mut meshes = Meshes { contents, files: HashMap::new(), merged_triangles: 0 };
    let (mut bodies, mut owners): (Vec<Body>, Vec<Option<usize>>) = (Vec::new(), vec![None; nodes.all.len()]);
    let (mut looks, mut body_filters, mut triggers) = (Vec::new(), HashMap::new(), Vec::new());
    let parents: Vec<_> = nodes.all.iter().map(|node| node.parent).collect();
    let groups = static_groups(&parents, |index| &nodes.all[index].name, |index| nodes.all[index].is_shown);
    for &index in &nodes.shown {
        let node = &nodes.all[index];
        let (motion, collider) = (node.physics("motion"), node.physics("collider"));
        // Scenery can be of any size, so a static body takes in only the shapes of its group.
        let is_bare = collider.is_none() && node.json.value["mesh"].is_null();
        let is_shared = |&owner: &usize| is_bare || groups[index] != index || bodies[owner].kind != BodyKind::Static;
        let above = node.parent.and_then(|parent| owners[parent]).filter(is_shared);
        let mut mesh = node.json.look_up("mesh", &nodes.file.get("meshes"))?.map(|(mesh, _)| mesh);
        let trigger = node.physics("trigger").and_then(|trigger| trigger.get("geometry").given());
        let has_shape = collider.is_some() || mesh.is_some() && trigger.is_none();
        owners[index] = above;
        if motion.is_some() || above.is_none() && has_shape {
            let first = if motion.is_some() { index } else { groups[index] };
            let (name, Pose { position, rotation }) =
                (draft.name(&nodes.all[first].name), nodes.all[first].frame.pose());
            let mut body = Body { name, kind: BodyKind::Static, position, rotation, ..Body::default() };
            motion.map(|motion| set_motion(&mut body, &motion, node, draft)).transpose()?;
            (owners[first], owners[index]) = (Some(bodies.len()), Some(bodies.len()));
            bodies.push(body);
            Draft::check_count(bodies.len())?;
        }
        if let Some(geometry) = &trigger {
            triggers.extend(meshes.shape_of(geometry, node, nodes, draft)?.map(|shape| (index, shape)));
        }
        let Some(owner) = owners[index].filter(|_| has_shape) else { continue };
        let (body, pose) = (bodies[owner].name.clone(), bodies[owner].pose().local_pose(&node.frame.pose()));
        draft.report.note_each(&body, [(node.frame.is_sheared(), SHEARED)]);
        if let Some(collider) = &collider
            && let Some(mut shape) = meshes.shape_of(&collider.get("geometry"), node, nodes, draft)?
        {
            collider
                .look_up("physicsMaterial", &nodes.list("physicsMaterials"))?
                .map(|(_, own)| set_material(&mut shape, &own, &body, draft))
                .transpose()?;
            let filter =
                collider.look_up("collisionFilter", &nodes.list("collisionFilters"))?.map(|(filter, _)| filter);
            let differs = *body_filters.entry(owner).or_insert(filter) != filter;
            draft
                .report
                .note_each(&body, [(differs, "its colliders have different filters, and the first is taken for all")]);
            shape.color = mesh.and_then(|mesh| meshes.color_as(mesh, &shape, node.frame.scale()));
            mesh.take_if(|_| shape.color.is_some());
            bodies[owner].shapes.push(shapes::placed(shape, pose));
        }
        if let Some(file) = mesh
            .filter(|_| trigger.is_none() && node.frame.scale() != DVec3::ZERO)
            .and_then(|mesh| meshes.file_of(mesh, draft))
        {
            looks.push((owner, shapes::placed(shapes::mesh(file, node.frame.scale(), None), pose)));
        }
    }
    for owner in looks.iter().map(|(owner, _)| *owner).collect::<IndexSet<_>>() {
        bodies[owner].shapes.iter_mut().for_each(|shape| shape.visible = shape.color.is_some());
    }
    looks.into_iter().for_each(|(owner, look)| shapes::add_look(&mut bodies[owner].shapes, look));
    set_filters(&mut bodies, &body_filters, nodes, draft);
    let owners: Owners =
        owners.into_iter().map(|owner| owner.map(|owner| (bodies[owner].name.clone(), bodies[owner].pose()))).collect();
    bodies.into_iter().for_each(|body| add_body(body, draft));
    triggers.into_iter().for_each(|(index, shape)| add_trigger(&nodes.all[index], shape, owners[index].clone(), draft));
    Ok(owners)
}

fn set_motion(body: &mut Body, motion: &Json, node: &Node, draft: &mut Draft) -> Result<(), String> {
    body.kind = if motion.flag("isKinematic") { BodyKind::Kinematic } else { BodyKind::Dynamic };
    let finite = |amount: f64| if amount == 0.0 { IMMENSE } else { amount };
    let (mass, moments) = (motion.get("mass").number()?, motion.vector("inertiaDiagonal")?);
    if body.kind == BodyKind::Dynamic
        && (mass == Some(0.0) || moments.is_some_and(|moments| moments.min_element() == 0.0))
    {
        draft
            .report
            .note(&body.name, format!("a mass or a moment of zero means an infinite one, and is taken as {IMMENSE:e}"));
    }
    (body.mass, body.inertia) = (mass.map(finite), moments.map(|moments| moments.map(finite)));
    if moments.is_some() {
        body.inertia_rotation = motion.rotation("inertiaOrientation")?;
    }
    body.center_of_mass = motion.vector("centerOfMass")?.map(|center| center * node.frame.scale());
    body.velocity = body.rotation * motion.vector("linearVelocity")?.unwrap_or_default();
    body.angular_velocity = body.rotation * motion.vector("angularVelocity")?.unwrap_or_default().map(f64::to_degrees);
    body.gravity_scale = motion.number_at("gravityFactor", 1.0)?;
    Ok(())
}

fn set_material(shape: &mut Shape, material: &Json, body: &str, draft: &mut Draft) -> Result<(), String> {
    let (friction, restitution) =
        (material.number_at("dynamicFriction", 0.6)?, material.number_at("restitution", 0.0)?);
    (shape.friction, shape.restitution) = (Some(friction.min(100.0)), Some(restitution.min(1.0)));
    let rule = |key: &str| material.value[key].as_str();
    let causes = [
        (
            material.number_at("staticFriction", 0.6)? != friction,
            "its dynamic friction is taken for its static friction too",
        ),
        (
            rule("frictionCombine").is_some() && friction != 0.6,
            "two frictions combine as their geometric mean, whatever the file's rule",
        ),
        (
            rule("restitutionCombine").is_some_and(|rule| rule != "maximum") && restitution > 0.0,
            "the larger of two restitutions counts, whatever the file's rule",
        ),
    ];
    draft.report.note_each(body, causes);
    Ok(())
}

fn set_filters(bodies: &mut [Body], of_bodies: &HashMap<usize, Option<usize>>, nodes: &Nodes, draft: &mut Draft) {
    let list = nodes.list("collisionFilters").value;
    // Having no filter is a class even if no body is in it, since whatever is added to the scene will be.
    let classes: IndexSet<Option<usize>> =
        [None].into_iter().chain((0..bodies.len()).filter_map(|body| of_bodies.get(&body).copied())).collect();
    let systems = |class: usize, key: &str| classes[class].and_then(|filter| list[filter][key].as_array());
    let accepts = |own: usize, other: usize| {
        let shares = |listed: &Vec<_>| {
            systems(other, "collisionSystems").is_some_and(|its| its.iter().any(|system| listed.contains(system)))
        };
        systems(own, "collideWithSystems").is_none_or(shares)
            && !systems(own, "notCollideWithSystems").is_some_and(shares)
    };
    let name = |class: usize| {
        let first = systems(class, "collisionSystems").and_then(|own| own.first()?.as_str());
        format!("{}_{}", first.unwrap_or("filter"), class + 1)
    };
    let filters = filters(&Vec::from_iter((0..classes.len()).map(name)), |a, b| accepts(a, b) && accepts(b, a), draft);
    for (&body, class) in of_bodies.iter().filter_map(|(body, filter)| Some((body, classes.get_index_of(filter)?))) {
        bodies[body].collision = filters[class].clone();
    }
}

fn add_body(mut body: Body, draft: &mut Draft) {
    body.shapes = draft.usable(&body.name, body.shapes);
    shapes::share_material(&mut body);
    if body.kind == BodyKind::Dynamic
        && !body.shapes.iter().any(|shape| shape.solid)
        && body.mass.zip(body.inertia).is_none()
    {
        draft
            .report
            .note(&body.name, "it has no collider, so a mass or an inertia that it does not state is taken as 1");
        (body.mass, body.inertia) = (body.mass.or(Some(1.0)), body.inertia.or(Some(DVec3::ONE)));
    }
    draft.add(Object::Body(body));
}

fn add_trigger(node: &Node, shape: Shape, owner: Option<(String, Pose)>, draft: &mut Draft) {
    let (name, (body, pose)) = (draft.name(&node.name), owner.unzip());
    let is_filtered = node.physics("trigger").is_some_and(|trigger| trigger.get("collisionFilter").given().is_some());
    draft.report.note_each(&name, [(is_filtered, "the trigger's filter is left out")]);
    let (shapes, Pose { position, rotation }) =
        (draft.usable(&name, vec![shape]), pose.unwrap_or_default().local_pose(&node.frame.pose()));
    if !shapes.is_empty() {
        draft.add(Object::Trigger(Trigger { name, body, position, rotation, shapes, ..Trigger::default() }));
    }
}

/// Gives each mesh that is used a file of its own.
struct Meshes<'a> {
    contents: &'a GltfContents,
    files: HashMap<usize, Option<String>>,
    /// How many triangles and nodes have gone into meshes that are made of several nodes.
    merged_triangles: usize,
}

impl Meshes<'_> {
    fn file_of(&mut self, mesh: usize, draft: &mut Draft) -> Option<String> {
        let GltfContents { json, meshes, materials, .. } = self.contents;
        let name = json["meshes"][mesh]["name"].as_str().unwrap_or("mesh");
        self.files.entry(mesh).or_insert_with(|| draft.add_mesh(name, &meshes[mesh], materials)).clone()
    }

    /// A mesh's one colour, if it is only a picture of this convex shape, which can then be drawn in its place.
    fn color_as(&self, mesh: usize, shape: &Shape, scale: DVec3) -> Option<Color> {
        let ([part], solid) = (&self.contents.meshes[mesh][..], shape.convex_geometry()?) else { return None };
        let material = part.material.and_then(|index| self.contents.materials.get(index)).cloned().unwrap_or_default();
        let is_plain =
            part.colors.is_empty() && material.pictures.iter().all(Option::is_none) && material.metalness == 0.0;
        let (points, size) = (part.positions.iter().map(|point| *point * scale), solid.bounding_radius());
        let is_same = is_plain
            && points.len() <= MAX_COMPARED
            && points.clone().all(|point| solid.signed_distance(point - shape.position).0.abs() < 1e-4 * size)
            && Aabb::of_points(points).size().abs_diff_eq(solid.bounds(&Pose::IDENTITY).size(), 0.05 * size);
        is_same.then(|| shapes::color(material.color.map(|part| to_srgb(part).into())))
    }

    /// In the node's frame, with its scale.
    fn shape_of(
        &mut self,
        geometry: &Json,
        node: &Node,
        nodes: &Nodes,
        draft: &mut Draft,
    ) -> Result<Option<Shape>, String> {
        let (scale, is_convex) = (node.frame.scale(), geometry.flag("convexHull"));
        let shapes = nodes.file.get("extensions").get(SHAPES).get("shapes").given().unwrap_or(nodes.file.get("shapes"));
        let (source, is_convex) = match geometry.look_up("shape", &shapes)? {
            _ if scale == DVec3::ZERO => return Ok(None),
            Some((_, shape)) => match shape.value["type"].as_str().unwrap_or_default() {
                kind @ ("convex" | "concave" | "mesh") => {
                    (shape.get(kind), kind == "convex" || is_convex || shape.get(kind).flag("convexHull"))
                }
                kind => return implicit_shape(kind, &shape.get(kind), scale.abs(), &node.name, draft),
            },
            None => (geometry.clone(), is_convex),
        };
        let placed = match (
            source.look_up("mesh", &nodes.file.get("meshes"))?,
            source.look_up("node", &nodes.file.get("nodes"))?,
        ) {
            (Some((mesh, _)), _) => vec![(mesh, DMat4::IDENTITY)],
            (_, Some((top, _))) => self.meshes_below(top, nodes)?,
            _ => return Err(source.mistake("a table with a `shape`, a `mesh` or a `node`")),
        };
        let parts =
            placed.iter().flat_map(|(mesh, matrix)| self.contents.meshes[*mesh].iter().map(move |part| (part, matrix)));
        let points = parts
            .clone()
            .flat_map(|(part, matrix)| part.positions.iter().map(|point| matrix.transform_point3(*point) * scale));
        if let Some(hull) = is_convex.then(|| shapes::small_hull(points)).flatten() {
            return Ok(Some(hull));
        }
        let file = match placed[..] {
            [(mesh, matrix)] if matrix == DMat4::IDENTITY => self.file_of(mesh, draft),
            _ => {
                let merged: Vec<Part> = parts.map(|(part, matrix)| part.clone().transformed(matrix)).collect();
                draft.add_mesh(&node.name, &merged, &self.contents.materials)
            }
        };
        Ok(file.map(|file| shapes::mesh(file, scale, is_convex.then_some(MeshCollider::Hull))))
    }

    /// The older spelling names a node, and means its mesh and those below it. Unless that node stands in
    /// the scene itself, its transform counts too.
    fn meshes_below(&mut self, top: usize, nodes: &Nodes) -> Result<Vec<(usize, DMat4)>, String> {
        let is_placed = nodes.all[top].is_shown;
        let (mut waiting, mut placed) =
            (vec![(top, if is_placed { DMat4::IDENTITY } else { nodes.all[top].matrix })], Vec::new());
        while let Some((index, matrix)) = waiting.pop() {
            let node = &nodes.all[index];
            waiting.extend(node.children.iter().map(|&child| (child, matrix * nodes.all[child].matrix)));
            placed.extend(node.json.look_up("mesh", &nodes.file.get("meshes"))?.map(|(mesh, _)| (mesh, matrix)));
            self.merged_triangles += 1;
        }
        if !matches!(placed[..], [(_, matrix)] if matrix == DMat4::IDENTITY) {
            let parts = placed.iter().flat_map(|(mesh, _)| &self.contents.meshes[*mesh]);
            self.merged_triangles +=
                parts.map(|part| part.triangles.len().max(part.positions.len() / 3)).sum::<usize>();
        }
        match self.merged_triangles {
            ..=MAX_TRIANGLES => Ok(placed),
            _ => Err(format!("its colliders come to more than {MAX_TRIANGLES} triangles")),
        }
    }
}

fn implicit_shape(
    kind: &str,
    keys: &Json,
    scale: DVec3,
    name: &str,
    draft: &mut Draft,
) -> Result<Option<Shape>, String> {
    let radii = || Ok::<_, String>([keys.number_at("radiusBottom", 0.25)?, keys.number_at("radiusTop", 0.25)?]);
    let rings = match kind {
        "box" => return Ok(Some(shapes::cuboid(keys.vector("size")?.unwrap_or(DVec3::ONE) * scale))),
        "plane" => {
            draft
                .report
                .note(name, format!("its plane becomes a slab, at most {ENDLESS_PLANE} m wide if it has no end"));
            let side =
                |key, scale: f64| keys.get(key).number().map(|side| side.map_or(ENDLESS_PLANE, |side| side * scale));
            return Ok(Some(shapes::plane(side("sizeX", scale.x)?, side("sizeZ", scale.z)?)));
        }
        "sphere" => match keys.number_at("radius", 0.5)? {
            radius if shapes::is_even(scale) => return Ok(Some(shapes::sphere(radius * scale.x))),
            radius => shapes::rings_of_ball(radius, 0.0).to_vec(),
        },
        "capsule" => match (radii()?, keys.number_at("height", 0.5)?) {
            ([bottom, top], height) if bottom == top && shapes::is_even(scale) => {
                return Ok(Some(shapes::capsule(top * scale.x, height * scale.y)));
            }
            ([bottom, top], height) => {
                [shapes::rings_of_ball(bottom, -height / 2.0), shapes::rings_of_ball(top, height / 2.0)].concat()
            }
        },
        "cylinder" => match (radii()?, keys.number_at("height", 0.5)?) {
            ([bottom, top], height) if bottom == top && shapes::is_even(scale.with_y(scale.x)) => {
                return Ok(Some(shapes::cylinder(top * scale.x, height * scale.y)));
            }
            ([bottom, top], height) => vec![(bottom, -height / 2.0), (top, height / 2.0)],
        },
        _ => {
            draft.report.note(name, format!("a shape of the unknown type `{kind}` is left out"));
            return Ok(None);
        }
    };
    draft.report.note(name, "its round shape is tapered or unevenly scaled, and becomes a hull with 16 sides");
    Ok(Some(shapes::lathed(&rings, scale)))
}
