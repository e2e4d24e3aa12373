//! The typed API, against closed forms.

use derrick::{Axis, Body, Error, EventKind, Joint, JointType, Pose, Rope, Scene, SceneBuilder, Shape, Sim};

fn ball() -> Body {
    Body::new("ball", Shape::Sphere(0.5)).mass(2.0)
}

#[test]
fn a_built_scene_runs_as_its_saved_file_does() {
    let shapes = [
        Shape::Box([1.0, 0.5, 0.5]),
        Shape::Capsule { radius: 0.2, length: 1.0 },
        Shape::Cylinder { radius: 0.3, length: 1.0 },
        Shape::Hull(vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]),
    ];
    let mut builder = SceneBuilder::default();
    for (index, shape) in shapes.into_iter().enumerate() {
        let (name, x) = (format!("part \"{index}\""), 3.0 * index as f64);
        builder.joint(Joint::new(&format!("pin{index}"), JointType::Ball, None, Some(&name)).anchor([x, 3.0, 1.0]));
        builder.body(Body::new(&name, shape).pose(Pose { position: [x, 2.0, 0.0], rotation: [0.0, 0.6, 0.0, 0.8] }));
    }
    builder.body(Body::new("floor", Shape::Box([40.0, 1.0, 40.0])).fixed()).set("world.gravity", [0.0, -5.0, 0.0]);
    let (scene, folder) = (builder.build().unwrap(), tempfile::tempdir().unwrap());
    scene.save(folder.path().join("built.toml")).unwrap();
    let mut sims = [scene, Scene::open(folder.path().join("built.toml")).unwrap()].map(|scene| Sim::new(&scene));
    let start = sims[0].hash();
    sims.iter_mut().for_each(|sim| sim.run_until(1.0));
    assert!(sims[0].hash() == sims[1].hash() && sims[0].hash() != start);
}

#[test]
fn a_force_a_pose_and_a_velocity_are_set_through_a_handle() {
    let mut sim = Sim::new(&SceneBuilder::default().body(ball()).build().unwrap());
    let ball = sim.body_handle("ball").unwrap();
    sim.set_pose(ball, Pose { position: [1.0, 0.0, 0.0], rotation: [0.0, 1.0, 0.0, 0.0] }).unwrap();
    sim.set_velocity(ball, [0.0, 0.0, 3.0]).unwrap();
    sim.set_force(ball, [4.0, 2.0 * 9.81, 0.0]).unwrap();
    sim.run_until(2.0);
    let (pose, velocity) = (sim.pose(ball).unwrap(), sim.velocity(ball).unwrap());
    let found = pose.position.into_iter().chain(velocity).chain([pose.rotation[1]]);
    assert!(found.zip([5.0, 0.0, 6.0, 4.0, 0.0, 3.0, 1.0]).all(|(own, exact)| (own - exact).abs() < 1e-9), "{pose:?}");
    let hit = sim.cast_ray([5.0, 9.0, 6.0], [0.0, -2.0, 0.0], f64::INFINITY).unwrap().unwrap();
    assert!(hit.body == ball && (hit.distance - 8.5).abs() < 1e-6 && hit.normal[1] > 0.999);
}

#[test]
fn a_servo_goes_to_its_target_and_bears_the_weight() {
    let hinge = Joint::new("hinge", JointType::Hinge, None, Some("ball")).axis([0.0, 0.0, 1.0]);
    let mut builder = SceneBuilder::default();
    builder.body(ball().position([1.0, 0.0, 0.0])).joint(hinge.with("angular_x.drive.mode", "servo"));
    let mut sim = Sim::new(&builder.build().unwrap());
    let hinge = sim.joint_handle("hinge").unwrap();
    sim.set_target(&hinge, Axis::AngularX, 60.0).unwrap();
    sim.run_until(5.0);
    let state = sim.axis(&hinge, Axis::AngularX).unwrap();
    assert!((state.position - 60.0).abs() < 0.01 && (state.effort - 9.81).abs() < 0.01, "{state:?}");
}

#[test]
fn a_rope_bears_its_load_and_its_break_is_an_event() {
    let rope = Rope::new("line", None, Some("ball")).anchor([0.0, 3.0, 0.0]);
    let mut sim = Sim::new(&SceneBuilder::default().body(ball()).rope(rope.with("break_force", 30.0)).build().unwrap());
    let [tension, mass] = ["line.tension", "ball.mass"].map(|path| sim.number_handle(path).unwrap());
    sim.run_until(0.2);
    assert!((sim.read(&tension).unwrap() - 19.62).abs() < 1e-3 && sim.take_events().is_empty());
    sim.write(&mass, 4.0).unwrap();
    sim.run_until(0.5);
    assert_eq!(sim.take_events()[0].kind, EventKind::Break { name: "line".into() });
}

#[test]
fn each_refusal_is_of_its_own_kind() {
    let build = |body: Body| SceneBuilder::default().body(ball()).body(body).build();
    assert!(matches!(build(ball()), Err(Error::DuplicateName(name)) if name == "ball"));
    for body in
        [Body::new("a.b", Shape::Sphere(1.0)), Body::new("b", Shape::Sphere(-1.0)), Body::new("", Shape::Sphere(1.0))]
    {
        assert!(matches!(build(body), Err(Error::Invalid(_))));
    }
    let scene = Scene::parse(
        "[[body]]\nname = 'ball'\nshapes = [{ type = 'sphere', radius = 1 }]\n[[cue]]\nat = 1\nremove = 'ball'",
    )
    .unwrap();
    assert!(matches!(scene.save("no/such/folder/scene.toml"), Err(Error::Write(..))));
    let mut sim = Sim::new(&scene);
    let ball = sim.body_handle("ball").unwrap();
    assert!(
        matches!(sim.joint_handle("ball"), Err(Error::NotFound(_)))
            && matches!(sim.number_handle("ball.position"), Err(Error::NotFound(_)))
    );
    assert!(matches!(sim.set_velocity(ball, [f64::NAN; 3]), Err(Error::Invalid(_))));
    assert!(matches!(sim.cast_ray([0.0; 3], [0.0; 3], 1.0), Err(Error::Invalid(_))));
    sim.run_until(2.0);
    assert!(matches!(sim.pose(ball), Err(Error::Gone)) && matches!(sim.set_force(ball, [0.0; 3]), Err(Error::Gone)));
}
