use serde_json::{Value, json};

use super::*;
use crate::scene::{BodyKind, MeshCollider, ShapeType};

const PHYSICS: &str = "KHR_physics_rigid_bodies";

/// An arm of 3 kg whose middle is 1 m along X from a joint to the world at (0, 5, 0).
fn arm(joint: Value) -> Value {
    json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 1] }], "extensionsRequired": [PHYSICS, "KHR_implicit_shapes"],
        "nodes": [
            { "name": "pivot", "translation": [0, 5, 0], "extensions": { PHYSICS: { "joint": { "connectedNode": 2, "joint": 0 } } } },
            {
                "name": "arm", "translation": [1, 5, 0], "scale": [2, 2, 2], "children": [2],
                "extensions": { PHYSICS: { "motion": { "mass": 3 }, "collider": { "geometry": { "shape": 0 } } } },
            },
            { "translation": [-0.5, 0, 0] },
        ],
        "extensions": {
            PHYSICS: { "physicsJoints": [joint] },
            "KHR_implicit_shapes": { "shapes": [{ "type": "box", "box": { "size": [1, 0.05, 0.05] } }] },
        },
    })
}

fn files(model: &Value) -> Files {
    Files::of(&[("a.gltf", model.to_string())])
}

fn pinned(more: Value) -> Vec<Value> {
    [&[json!({ "linearAxes": [0, 1, 2], "min": 0, "max": 0 })], &more.as_array().unwrap()[..]].concat()
}

pub fn sample() -> String {
    let limits = pinned(
        json!([{ "angularAxes": [1, 2], "max": 0.4, "stiffness": 50 }, { "angularAxes": [0], "min": -1, "max": 2 }]),
    );
    let drive =
        json!({ "type": "angular", "mode": "force", "axis": 2, "positionTarget": 0.1, "stiffness": 30, "maxForce": 9 });
    format!("{:#}", arm(json!({ "limits": limits, "drives": [drive] })))
}

#[test]
fn an_arm_rests_on_a_hinges_limit_on_a_cone_or_on_a_spring() {
    let hinge = |low: f64| {
        pinned(json!([{ "angularAxes": [0, 1], "min": 0, "max": 0 }, { "angularAxes": [2], "min": low, "max": 0.1 }]))
    };
    // The spring holds 3·g·cos θ at θ = 0.5.
    let spring = json!({ "type": "angular", "mode": "force", "axis": 2, "positionTarget": 0.5, "stiffness": 3.0 * G * 0.5_f64.cos(), "damping": 20 });
    let cone = pinned(json!([{ "angularAxes": [1, 2], "max": 0.5 }]));
    for joint in [
        json!({ "limits": hinge(-0.5) }),
        json!({ "limits": cone }),
        json!({ "limits": hinge(-3.0), "drives": [spring] }),
    ] {
        let (scene, notes) = files(&arm(joint)).import();
        assert_at(vector(&after(8.0, &scene), "arm.position"), [0.5_f64.cos(), 5.0 - 0.5_f64.sin(), 0.0], 1e-3);
        assert_eq!(notes, "");
    }
}

#[test]
fn a_joint_reads_zero_where_its_frames_meet_and_may_bound_an_axis_twice() {
    let limits = json!([{ "angularAxes": [0, 1, 2], "min": 0, "max": 0 }, { "linearAxes": [0, 1, 2], "max": 2 }, { "linearAxes": [1], "min": -0.75 }]);
    let mut model = arm(json!({ "limits": limits }));
    model["nodes"][1]["translation"][1] = 5.5.into();
    model["nodes"][1]["rotation"] = json!(DQuat::from_rotation_x(0.3).to_array());
    let sim = after(2.0, &files(&model).import().0);
    assert_at(vector(&sim, "arm.position") + rotation(&sim, "arm").to_scaled_axis(), [1.0, 4.25, 0.0], 1e-3);
}

#[test]
fn both_spellings_give_the_same_meshes_and_shapes() {
    let folder = Files::of(&[("t.obj", TETRAHEDRON)]);
    let text = "[[body]]\nname = 'rock'\nshapes = [{ type = 'mesh', file = 't.obj', scale = [1, 1, -2] }, { type = 'sphere', radius = 0.5 }]";
    fs::write(folder.0.path().join("rock.toml"), text).unwrap();
    let scene = Scene::open(folder.0.path().join("rock.toml")).unwrap();
    let newer: Value = serde_json::from_slice(&export(&scene, "", Target::Gltf).unwrap().result).unwrap();
    let mut older = newer.clone();
    older["nodes"].as_array_mut().unwrap().push(json!({ "mesh": 0 }));
    older["nodes"][1]["extensions"][PHYSICS]["collider"]["geometry"] = json!({ "node": 3 });
    let mut newest = newer.clone();
    newest["shapes"] = newest["extensions"]["KHR_implicit_shapes"].take()["shapes"].take();
    let [newer, older, newest] = [newer, older, newest].map(|model| files(&model).import().0);
    assert!(newer == older && newer == newest);
    let [mesh, ball] = &newer.body("rock").unwrap().shapes[..] else { panic!("it has two shapes") };
    assert_eq!(
        (mesh.collider_on(BodyKind::Dynamic), mesh.scale.z, mesh.visible, ball.r#type),
        (MeshCollider::Pieces, -2.0, true, Some(ShapeType::Sphere))
    );
    assert_near(mesh.geometry(&newer.assets).unwrap().mass_properties().mass, 2.0, 1e-6);
}

#[test]
fn a_file_without_physics_and_a_bare_mesh_are_one_body() {
    let scene = Files::of(&[("a.b.obj", TETRAHEDRON)]).import().0;
    assert_near(number(&Sim::new(&scene), "a_b.mass"), 1000.0, 1e-6);
    let mut model: Value = serde_json::from_slice(&export(&scene, "", Target::Gltf).unwrap().result).unwrap();
    model["nodes"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|node| _ = node.as_object_mut().unwrap().remove("extensions"));
    assert_near(number(&Sim::new(&files(&model).import().0), "a.mass"), 1000.0, 1e-6);
}

#[test]
fn a_broken_file_is_refused_with_the_key() {
    let broken = |change: &dyn Fn(&mut Value)| {
        let mut model = arm(json!({}));
        change(&mut model);
        files(&model).refusal()
    };
    assert_says(&broken(&|model| model["nodes"][2]["children"] = json!([1])), &["a.gltf: its nodes go in a circle"]);
    assert_says(
        &broken(&|model| model["nodes"][0]["extensions"][PHYSICS]["joint"]["joint"] = 4.into()),
        &["nodes[0].extensions.", "joint.joint must be an index below 1"],
    );
    assert_says(
        &broken(&|model| model["nodes"][1]["extensions"][PHYSICS]["motion"]["mass"] = (-1).into()),
        &["in `arm`, `mass` must be"],
    );
}
