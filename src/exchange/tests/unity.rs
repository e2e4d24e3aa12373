use super::*;
use crate::exchange::joints_as_csharp;
use crate::scene::{BodyKind, ShapeType};

const WEIGHTLESS: &str = "m_Mass: 1\nm_Drag: 0\nm_AngularDrag: 0\nm_UseGravity: 0";
const AT_123: &str = "m_LocalPosition: {x: 1, y: 2, z: 3}\nm_LocalScale: {x: 2, y: 1, z: 1}";

fn object(id: i64, class: &str, fields: &str) -> String {
    format!("--- !u!0 &{id}\n{class}:\n{}", String::from_iter(fields.lines().map(|line| format!("  {line}\n"))))
}

/// Its transform has the id after its own, and its components those after that.
fn game_object(id: i64, name: &str, transform: &str, components: &[(&str, &str)]) -> String {
    let all = [&[("Transform", transform)], components].concat();
    let parts = all
        .iter()
        .zip(id + 1..)
        .map(|((class, fields), own)| object(own, class, &format!("m_GameObject: {{fileID: {id}}}\n{fields}")));
    object(id, "GameObject", &format!("m_Name: {name}")) + &String::from_iter(parts)
}

fn file(objects: &[String]) -> String {
    format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n{}", objects.concat().replace("\n  '\n", "\n'\n"))
}

/// A box of 1 kg at (1, 2, 3) that is 2 m along X, with one joint to the world.
fn jointed(class: &str, fields: &str) -> Scene {
    let part = game_object(10, "part", AT_123, &[("BoxCollider", ""), ("Rigidbody", WEIGHTLESS), (class, fields)]);
    Files::of(&[("part.prefab", file(&[part]))]).import().0
}

fn motions(motions: [u8; 6]) -> String {
    ["X", "Y", "Z", "AngularX", "AngularY", "AngularZ"]
        .iter()
        .zip(motions)
        .map(|(axis, own)| format!("m_{axis}Motion: {own}\n"))
        .collect()
}

fn instance(id: i64, guid: &str, parent: i64, changes: &[(i64, &str, &str)], more: &str) -> String {
    let change = |(target, path, value): &(i64, &str, &str)| {
        let (value, reference) = if value.starts_with('{') { ("", *value) } else { (*value, "{fileID: 0}") };
        format!(
            "\n  - target: {{fileID: {target}, guid: {guid},\n      type: 3}}\n    propertyPath: {path}\n    value: {value}\n    objectReference: {reference}"
        )
    };
    let changes = String::from_iter(changes.iter().map(change));
    let fields = format!(
        "m_SourcePrefab: {{fileID: 100100000, guid: {guid}, type: 3}}\nm_Modification:\n  m_TransformParent: {{fileID: {parent}}}\n  m_Modifications:{changes}\n  {more}"
    );
    object(id, "PrefabInstance", &fields)
}

fn stripped(id: i64, class: &str, source: i64, instance: i64) -> String {
    let fields = format!(
        "m_CorrespondingSourceObject: {{fileID: {source}, guid: 1, type: 3}}\nm_PrefabInstance: {{fileID: {instance}}}"
    );
    object(id, class, &fields).replacen('\n', " stripped\n", 1)
}

/// A prefab with most kinds of component.
pub fn sample() -> String {
    let drive = motions([0, 1, 2, 1, 1, 1])
        + "m_ConnectedBody: {fileID: 13}\nm_YDrive: {positionSpring: 10, positionDamper: 1}\nm_LowAngularXLimit: {limit: -20}";
    let link = "m_ArticulationJointType: 3\nm_SwingY: 1\nm_YDrive: {lowerLimit: -10, upperLimit: 20, stiffness: 5}\nm_MatchAnchors: 0";
    file(&[
        game_object(
            10,
            "a",
            AT_123,
            &[
                ("CapsuleCollider", "m_Radius: 0.2\nm_Direction: 2"),
                ("Rigidbody", "m_Mass: 2\nm_Constraints: 10"),
                ("HingeJoint", "m_UseMotor: 1\nm_Motor: {force: 3}"),
            ],
        ),
        game_object(
            20,
            "b",
            "m_Father: {fileID: 11}",
            &[("SphereCollider", "m_Radius: 0.3"), ("Rigidbody", "m_Mass: 3"), ("ConfigurableJoint", &drive)],
        ),
        game_object(
            30,
            "c",
            "m_Father: {fileID: 0}",
            &[("ArticulationBody", "m_Immovable: 1"), ("BoxCollider", "m_IsTrigger: 1")],
        ),
        game_object(
            40,
            "d",
            "m_Father: {fileID: 31}",
            &[("ArticulationBody", link), ("WheelCollider", "m_Radius: 0.4\nm_SuspensionDistance: 0.2")],
        ),
        instance(50, "1", 21, &[(-8679921383154817045, "m_LocalPosition.x", "1")], ""),
        stripped(51, "GameObject", 919132149155446097, 50),
    ])
}

/// In Unity a hinge's motor turns its owner from +Z toward +X, and a ConfigurableJoint's owner moves opposite to its target.
#[test]
fn signs_and_scales_carry_over() {
    let motor = "m_Anchor: {x: 0.5, y: 0, z: 0}\nm_Axis: {x: 0, y: 1, z: 0}\nm_UseMotor: 1\nm_Motor: {targetVelocity: 90, force: 1000}";
    let sim = after(3.0, &jointed("HingeJoint", motor));
    assert_at(vector(&sim, "part.angular_velocity"), [0.0, -90.0, 0.0], 0.01);
    assert_at(vector(&sim, "part.position") + rotation(&sim, "part") * DVec3::X, [2.0, 2.0, -3.0], 1e-4);
    let rail = motions([0, 0, 2, 0, 0, 0])
        + "m_TargetPosition: {x: 0, y: 0, z: 2}\nm_ZDrive: {positionSpring: 100, positionDamper: 20, maximumForce: Infinity}";
    assert_at(vector(&after(3.0, &jointed("ConfigurableJoint", &rail)), "part.position"), [1.0, 2.0, -1.0], 1e-4);
    assert_at(
        vector(&after(3.0, &jointed("ConfigurableJoint", &(rail + "\nm_SwapBodies: 1"))), "part.position"),
        [1.0, 2.0, -5.0],
        1e-4,
    );
}

/// A turn about +X in Unity is one about −X here.
#[test]
fn a_velocity_target_turns_the_owner_with_it_or_against_it_by_the_drive_mode() {
    let drives = "m_TargetAngularVelocity: {x: 1, y: 0, z: 0}\nm_AngularXDrive: {positionDamper: 9}\nm_SlerpDrive: {positionDamper: 9}\n";
    for (mode, sign) in [(0, -1.0), (1, 1.0)] {
        let scene = jointed(
            "ConfigurableJoint",
            &format!("{}{drives}m_RotationDriveMode: {mode}", motions([0, 0, 0, 2, 2, 2])),
        );
        assert_at(vector(&after(1.0, &scene), "part.angular_velocity"), [sign * 1_f64.to_degrees(), 0.0, 0.0], 1e-3);
    }
    let limited =
        motions([0, 0, 0, 1, 0, 0]) + drives + "m_LowAngularXLimit: {limit: -20}\nm_HighAngularXLimit: {limit: 70}";
    assert_near(
        rotation(&after(2.0, &jointed("ConfigurableJoint", &limited)), "part").to_scaled_axis().x.to_degrees(),
        -20.0,
        0.01,
    );
}

/// A torque T holds a spring k at T/k, and PhysX's slerp drive at 4·T/k.
#[test]
fn a_slerp_drive_is_a_quarter_as_stiff_as_its_numbers() {
    for (mode, angle) in [(0, 0.01), (1, 0.04)] {
        let gains = "{positionSpring: 100, positionDamper: 20}";
        let drives = format!(
            "{}m_RotationDriveMode: {mode}\nm_AngularXDrive: {gains}\nm_SlerpDrive: {gains}",
            motions([0, 0, 0, 2, 2, 2])
        );
        let mut sim = after(0.0, &jointed("ConfigurableJoint", &drives));
        sim.set("part.torque", [1.0, 0.0, 0.0]).unwrap();
        sim.run_until(4.0);
        assert_near(rotation(&sim, "part").to_scaled_axis().x, angle, 1e-5);
    }
}

#[test]
fn springs_character_joints_and_frozen_axes_hold_as_stated() {
    let pulled = |scene: Scene, key: &str, by: [f64; 3]| {
        let mut sim = after(0.0, &scene);
        sim.set(key, by).and(sim.set("part.angular_damping", 3.0)).and(sim.set("part.linear_damping", 3.0)).unwrap();
        sim.run_until(8.0);
        sim
    };
    let sim =
        pulled(jointed("SpringJoint", "m_Spring: 50\nm_Damper: 5\nm_MaxDistance: 0.5"), "part.force", [10.0, 0.0, 0.0]);
    assert_at(vector(&sim, "part.position"), [1.7, 2.0, -3.0], 1e-4);
    let limits = "m_SwingAxis: {x: 0, y: 0, z: 1}\nm_Swing1Limit: {limit: 25}\nm_Swing2Limit: {limit: 50}";
    let sim = pulled(jointed("CharacterJoint", limits), "part.torque", [0.0, 0.0, 1.0]);
    assert_at(rotation(&sim, "part").to_scaled_axis(), [0.0, 0.0, 25_f64.to_radians()], 1e-4);
    let frozen = game_object(10, "part", AT_123, &[("BoxCollider", ""), ("Rigidbody", "m_Constraints: 116")]);
    let mut sim = after(0.0, &Files::of(&[("a.prefab", file(&[frozen]))]).import().0);
    sim.set("part.force", [2.0, 0.0, 0.0]).and(sim.set("part.torque", [1.0, 1.0, 1.0])).unwrap();
    sim.run_until(1.0);
    assert_at(vector(&sim, "part.position") + vector(&sim, "part.angular_velocity"), [2.0, 2.0, -3.0], 1e-4);
}

/// An articulation measures the child, so a target of 30° about Unity's +X turns that by −30° about +X here.
#[test]
fn an_articulations_drives_move_the_child() {
    let moved = |link: &str| {
        let root = game_object(10, "root", "", &[("ArticulationBody", "m_Immovable: 1")]);
        let child = game_object(
            20,
            "child",
            "m_Father: {fileID: 11}",
            &[("ArticulationBody", &format!("m_UseGravity: 0\n{link}"))],
        );
        after(3.0, &Files::of(&[("a.prefab", file(&[root, child]))]).import().0)
    };
    let sim = moved("m_ArticulationJointType: 2\nm_Twist: 2\nm_XDrive: {stiffness: 400, damping: 40, target: 30}");
    assert_at(rotation(&sim, "child").to_scaled_axis(), [-30_f64.to_radians(), 0.0, 0.0], 1e-4);
    assert_near(number(&sim, "child_joint.angles.x"), 30.0, 0.01);
    for (axis, end) in [("X", [0.4, 0.0, 0.0]), ("Y", [0.0, 0.4, 0.0]), ("Z", [0.0, 0.0, -0.4])] {
        let sim = moved(&format!(
            "m_ArticulationJointType: 1\nm_Linear{axis}: 1\nm_{axis}Drive: {{upperLimit: 0.4, driveType: 2, target: 1}}"
        ));
        assert_at(vector(&sim, "child.position"), end, 1e-4);
    }
}

#[test]
fn colliders_take_their_scale_and_go_to_the_body_above() {
    let turned = "m_Father: {fileID: 11}\nm_LocalPosition: {x: 1, y: 0, z: 1}\nm_LocalRotation: {x: 0, y: 0.70710678, z: 0, w: 0.70710678}";
    let (scene, notes) = Files::of(&[(
        "a.prefab",
        file(&[
            game_object(10, "top", AT_123, &[("Rigidbody", ""), ("SphereCollider", "m_Radius: 0.5")]),
            game_object(
                20,
                "arm",
                turned,
                &[("CapsuleCollider", "m_Radius: 0.1\nm_Height: 1\nm_Direction: 2"), ("BoxCollider", "m_Enabled: 0")],
            ),
            game_object(30, "zone", "", &[("BoxCollider", "m_IsTrigger: 1"), ("MonoBehaviour", "odd: [unclosed")]),
            game_object(40, "off", "", &[("BoxCollider", "")]).replace("m_Name: off", "m_Name: off\n  m_IsActive: 0"),
        ]),
    )])
    .import();
    let [ball, capsule] = &scene.body("top").unwrap().shapes[..] else { panic!("it has two shapes") };
    assert_eq!((ball.radius, capsule.radius, capsule.length), (Some(1.0), Some(0.1), Some(1.8)));
    assert_at(capsule.position + (capsule.rotation * DVec3::Y).abs(), [3.0, 0.0, -1.0], 1e-6);
    assert_eq!(Vec::from_iter(scene.objects.values().map(|own| own.kind())), ["body", "trigger"]);
    assert_says(&notes, &["arm: its BoxCollider is disabled", "zone: its scripts", "off: it is not active"]);
}

#[test]
fn nested_prefabs_take_their_overrides_and_the_project_gives_gravity_layers_and_materials() {
    let material = "m_Material: {fileID: 134, guid: 0e12, type: 2}";
    let part = game_object(
        10,
        "part",
        "",
        &[("BoxCollider", material), ("Rigidbody", "m_Mass: 1"), ("FixedJoint", ""), ("SphereCollider", "")],
    );
    let pair = [
        game_object(10, "pair", "", &[]),
        instance(
            64,
            "aa",
            11,
            &[(13, "m_Mass", "2"), (11, "m_LocalPosition.x", "1")],
            "m_RemovedComponents:\n  - {fileID: 15}",
        ),
    ];
    let scene = [
        instance(
            1000,
            "bb",
            0,
            &[
                (11, "m_LocalPosition.z", "5"),
                (10 ^ 64, "m_Name", "left"),
                (10 ^ 64, "m_Layer", "1"),
                (14 ^ 64, "m_ConnectedBody", "{fileID: 7}"),
            ],
            "",
        ),
        instance(2000, "aa", 0, &[(13, "m_Mass", "7"), (99, "m_Text", "'a\n\n'")], ""),
        stripped(7, "Rigidbody", 13, 2000),
        stripped(8, "GameObject", 10, 2000),
        object(9, "CapsuleCollider", "m_GameObject: {fileID: 8}"),
    ];
    let physics = "m_Gravity: {x: 0, y: -1, z: 2}\nm_LayerCollisionMatrix: fdfffffffeffffff";
    let (scene, _) = Files::of(&[
        ("Assets/Scenes/main.unity", file(&scene)),
        ("Assets/part.prefab", file(&[part])),
        ("Assets/part.prefab.meta", "guid: aa".into()),
        ("Assets/deep/pair.prefab", file(&pair)),
        ("Assets/deep/pair.prefab.meta", "guid: bb".into()),
        ("Assets/ice.physicMaterial", file(&[object(134, "PhysicMaterial", "dynamicFriction: 0.05\nbounciness: 0.3")])),
        ("Assets/ice.physicMaterial.meta", "guid: 0e12".into()),
        ("ProjectSettings/DynamicsManager.asset", file(&[object(1, "PhysicsManager", physics)])),
    ])
    .import();
    let [left, part] = ["left", "part"].map(|name| scene.body(name).unwrap());
    assert_eq!(
        (left.mass, left.position, left.shapes.len(), left.friction, left.restitution),
        (Some(2.0), DVec3::new(1.0, 0.0, -5.0), 1, 0.05, 0.3)
    );
    assert_eq!((part.mass, part.shapes.len(), scene.world.gravity), (Some(7.0), 3, DVec3::new(0.0, -1.0, -2.0)));
    assert_eq!(scene.joint("left_joint").unwrap().connected_body.as_deref(), Some("part"));
    let sim = Sim::new(&scene);
    let [left, part] = ["left", "part"].map(|name| sim.world().body(sim.find_body(name).unwrap()).def().filter);
    assert!(!left.collides_with(&part) && left.collides_with(&left) && part.collides_with(&part));
}

#[test]
fn what_is_inside_an_fbx_is_named_and_only_its_root_is_known() {
    let with_body_on = |source: i64| {
        let parts = [
            instance(50, "f1", 0, &[(400_000, "m_RootOrder", "0"), (400_000, "m_LocalPosition.y", "4")], ""),
            stripped(51, "GameObject", source, 50),
            object(52, "Rigidbody", "m_GameObject: {fileID: 51}"),
            object(53, "BoxCollider", "m_GameObject: {fileID: 51}"),
        ];
        Files::of(&[("Assets/a.prefab", file(&parts)), ("Assets/hero.fbx.meta", "guid: f1".into())])
    };
    assert_says(&with_body_on(100_020).refusal(), &["the poses of 1 of its bodies are inside the model hero.fbx"]);
    let (scene, notes) = with_body_on(100_000).import();
    assert_eq!(scene.body("hero").unwrap().position.y, 4.0);
    assert_says(&notes, &["hero: its meshes"]);
}

#[test]
fn a_broken_circular_or_enormous_file_is_refused_with_its_place() {
    let alone = |text: String| Files::of(&[("a.prefab", text), ("a.prefab.meta", "guid: aa".into())]).refusal();
    assert_says(
        &alone(file(&[game_object(10, "a", "m_Father: {fileID: 11}", &[])])),
        &["a.prefab:6: this Transform is its own ancestor"],
    );
    assert_says(
        &alone(file(&[game_object(10, "a", "", &[("Rigidbody", "m_Mass: heavy")])])),
        &["a.prefab:9: `m_Mass` of this Rigidbody must be a number"],
    );
    assert_says(
        &alone(file(&[game_object(10, "a", "m_LocalScale: {x: 1]", &[])])),
        &["a.prefab:9: this is not valid YAML"],
    );
    assert_says(&alone(file(&[instance(5, "aa", 0, &[], "")])), &["a.prefab:3: the prefabs go in a circle"]);
    assert_says(&alone("\0\0\0\x16".into()), &["Force Text"]);
    // Each level holds ten of the next.
    let names = Vec::from_iter((0..12).map(|level| [format!("{level}.prefab"), format!("{level}.prefab.meta")]));
    let level = |(level, [own, meta]): (usize, &'_ [String; 2])| {
        let inner = (1..=10)
            .filter(|_| level < 11)
            .map(|copy| instance(copy << (4 * level + 8), &(level + 1).to_string(), 11, &[], ""));
        [
            (own.clone(), file(&Vec::from_iter([game_object(10, "a", "", &[])].into_iter().chain(inner)))),
            (meta.clone(), format!("guid: {level}")),
        ]
    };
    let files = Vec::from_iter(names.iter().enumerate().flat_map(level));
    assert_says(
        &Files::of(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, text)))).refusal(),
        &["nested prefabs come to more than"],
    );
}

#[test]
fn a_wheel_collider_rests_at_its_target() {
    let wheel = "m_Radius: 0.4\nm_Mass: 10\nm_SuspensionDistance: 0.2\nm_SuspensionSpring: {spring: 20000, damper: 2000, targetPosition: 0.25}";
    let mut parts = vec![
        game_object(
            10,
            "car",
            "m_LocalPosition: {x: 0, y: 0.55, z: 0}",
            &[("Rigidbody", "m_Mass: 400"), ("BoxCollider", "m_Size: {x: 2, y: 0.2, z: 2}")],
        ),
        game_object(
            20,
            "road",
            "",
            &[("MeshCollider", "m_Mesh: {fileID: 10209, guid: 0000000000000000e000000000000000}")],
        ),
    ];
    let place = |corner: i64| {
        format!(
            "m_Father: {{fileID: 11}}\nm_LocalPosition: {{x: {}, y: 0, z: {}}}",
            corner % 2 * 2 - 1,
            corner / 2 * 2 - 1
        )
    };
    parts.extend(
        (0..4).map(|corner| game_object(30 + 10 * corner, "wheel", &place(corner), &[("WheelCollider", wheel)])),
    );
    let scene = Files::of(&[("a.unity", file(&parts))]).import().0;
    assert_eq!(
        (scene.body("road").unwrap().kind, scene.body("wheel_4").unwrap().shapes[0].r#type),
        (BodyKind::Static, Some(ShapeType::Cylinder))
    );
    assert_near(number(&after(3.0, &scene), "car.position.y"), 0.55, 1e-3);
}

#[test]
fn csharp_sets_every_field_with_signs_and_ranges_converted_and_names_as_text() {
    let scene = Scene::parse(r#"
        body = [{ name = "a\"); Run(); //\n\u2028", shapes = [{ type = "sphere", radius = 1 }] }, { name = "post", kind = "static", position = [0, 0, 5] }]
        [[joint]]
        name = "j\nRun();"
        body = "a\"); Run(); //\n\u2028"
        connected_body = "post"
        type = "hinge"
        anchor = [1, 2, 3]
        x = { motion = "limited", limit = { low = -0.1, high = 0.5 }, drive = { mode = "servo", target = 0.3, max_force = 70 } }
        angular_x = { motion = "limited", limit = { low = -10, high = 60 }, drive = { spring = 5, target = 60 } }
    "#).unwrap();
    let code = joints_as_csharp(&scene, &["j\nRun();".into()]).result;
    assert_says(
        &code,
        &[
            r#"GameObject.Find("a\"); Run(); //\u000A\u2028");"#,
            "joint.connectedBody = null;",
            "joint.anchor = new Vector3(1.2f, 2f, -3f);",
            "joint.connectedAnchor = new Vector3(1f, 2f, -3f);",
            "joint.linearLimit = new SoftJointLimit { limit = 0.3f,",
            "joint.targetPosition = new Vector3(0.1f, 0f, 0f);",
            "joint.lowAngularXLimit = new SoftJointLimit { limit = -60f,",
            "joint.highAngularXLimit = new SoftJointLimit { limit = 10f,",
            "joint.targetRotation = new Quaternion(-0.5f, 0f, 0f, 0.8660254f);",
            "joint.angularYMotion = ConfigurableJointMotion.Locked;",
            "maximumForce = 70f",
            "its servo becomes a stiff",
        ],
    );
    assert!(code.is_ascii() && !code.lines().any(|line| line.starts_with("Run")));
    assert_eq!(code.matches("\n    joint.").count(), 42);
}
