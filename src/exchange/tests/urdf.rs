use super::*;
use crate::exchange::stand_on_floor;
use crate::scene::BodyKind;
use crate::testing::Random;

const LIMP: RobotOptions = RobotOptions { is_fixed: false, is_limp: true };

fn link(name: &str, mass: f64, more: &str) -> String {
    let inertia = r#"<inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/>"#;
    format!(r#"<link name="{name}"><inertial><mass value="{mass}"/>{inertia}</inertial>{more}</link>"#)
}

fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], more: &str) -> String {
    format!(r#"<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{more}</joint>"#)
}

fn text(parts: &[String]) -> String {
    format!("<robot name=\"r\">\n<link name=\"world\"/>\n{}\n</robot>", parts.join("\n"))
}

fn robot(parts: &[String]) -> Files {
    Files::of(&[("r.urdf", text(parts))])
}

/// A robot with every kind of element.
pub fn sample() -> String {
    let solid = r#"<origin xyz="0 0 0.1" rpy="0.1 0 0"/><geometry><cylinder radius="0.1" length="0.4"/></geometry>"#;
    let looks = format!(
        r#"<visual>{solid}<material name="m"><color rgba="1 0 0 1"/></material></visual><collision>{solid}</collision>"#
    );
    text(&[
        link("a", 2.0, &looks),
        link("b", 1.0, r#"<collision><geometry><box size="0.1 0.2 0.3"/></geometry></collision>"#),
        r#"<link name="tip"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>"#.into(),
        joint(
            "j",
            "revolute",
            ["world", "a"],
            r#"<axis xyz="0 1 0"/><limit lower="-1" upper="1" effort="50" velocity="2"/><dynamics damping="0.5" friction="0.1"/>"#,
        ),
        joint(
            "k",
            "prismatic",
            ["a", "b"],
            r#"<origin xyz="0.5 0 0"/><limit lower="0" upper="1"/><mimic joint="j" multiplier="0.5" offset="0.1"/>"#,
        ),
        joint("l", "fixed", ["b", "tip"], r#"<origin xyz="0 0 0.3"/>"#),
    ])
}

/// The oracle is the product of the joints' transforms, in the file's own axes.
#[test]
fn servos_take_random_arms_to_where_forward_kinematics_says() {
    let mut random = Random::new(1);
    for count in 1..8 {
        let (mut parts, mut targets, mut end) = (Vec::new(), Vec::new(), glam::DAffine3::IDENTITY);
        for index in 0..count {
            let (place, [roll, pitch, yaw], axis) =
                (random.vector(0.4), random.vector(3.0).to_array(), random.vector(1.0));
            let (slides, target) = (random.below(3) == 0, random.between(-0.8, 0.8));
            let more = format!(
                r#"<origin xyz="{} {} {}" rpy="{roll} {pitch} {yaw}"/><axis xyz="{} {} {}"/><limit lower="-1" upper="1" effort="1e5" velocity="2"/>"#,
                place.x, place.y, place.z, axis.x, axis.y, axis.z
            );
            let parent = if index == 0 { "world".into() } else { format!("l{}", index - 1) };
            parts.push(joint(
                &format!("j{index}"),
                if slides { "prismatic" } else { "revolute" },
                [&parent, &format!("l{index}")],
                &more,
            ));
            parts.insert(random.below(parts.len()), link(&format!("l{index}"), 1.0, ""));
            let turn = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
            let moved = axis.normalize() * target;
            end *= glam::DAffine3::from_rotation_translation(turn, place);
            end *= if slides {
                glam::DAffine3::from_translation(moved)
            } else {
                glam::DAffine3::from_quat(DQuat::from_scaled_axis(moved))
            };
            targets.push(if slides {
                (format!("j{index}.x.drive.target"), target)
            } else {
                (format!("j{index}.angular_x.drive.target"), target.to_degrees())
            });
        }
        let mut sim = Sim::new(&robot(&parts).import().0);
        targets.into_iter().for_each(|(path, target)| sim.set(&path, target).unwrap());
        sim.run_until(1.5);
        let DVec3 { x, y, z } = end.translation;
        assert_at(vector(&sim, &format!("l{}.position", count - 1)), [x, z, -y], 2e-5);
    }
}

/// About a fixed axis n the moment is n·I·n + m·r², and a damper c holds a torque T at the speed T/c.
#[test]
fn a_turned_inertia_damping_and_friction_act_as_stated_whether_limp_or_overloaded() {
    let arm = r#"<link name="arm"><inertial><origin xyz="0.5 0 0" rpy="0 0 0.5"/><mass value="2"/>
        <inertia ixx="0.3" iyy="0.2" izz="0.4" ixy="0.05" ixz="0" iyz="0"/></inertial></link>"#;
    let hinge = |more: &str| {
        robot(&[arm.into(), joint("j", "continuous", ["world", "arm"], &format!(r#"<axis xyz="0 1 0"/>{more}"#))])
    };
    let (sine, cosine) = 0.5_f64.sin_cos();
    let moment = 0.3 * sine * sine + 0.2 * cosine * cosine + 2.0 * 0.05 * sine * cosine + 2.0 * 0.25;
    assert_near(number(&after(0.1, &hinge("").import().0), "j.angles.x").to_radians(), G / moment * 0.005, 1e-4);
    let damped = hinge(r#"<limit effort="2" velocity="1"/><dynamics damping="1000" friction="1"/>"#);
    for (options, held) in [(LIMP, 1.0), (RobotOptions::default(), 3.0)] {
        assert_near(
            number(&after(1.0, &damped.import_with(options).0), "j.angles.x").to_radians(),
            (G - held) / 1000.0,
            2e-5,
        );
    }
}

#[test]
fn a_mimic_follows_across_units_and_from_its_offset() {
    let mut sim = Sim::new(&Files::of(&[("r.urdf", sample())]).import().0);
    assert_near(number(&sim, "k.position.x"), 0.1, 1e-6);
    sim.set("j.angular_x.drive.target", 0.6_f64.to_degrees()).unwrap();
    sim.run_until(2.0);
    assert_near(number(&sim, "k.position.x"), 0.1 + 0.5 * 0.6, 1e-5);
}

#[test]
fn a_range_of_nothing_is_no_limit_and_one_without_zero_is_started_within() {
    let limited = |lower, upper| {
        let more = format!(r#"<axis xyz="0 0 1"/><limit lower="{lower}" upper="{upper}" effort="0"/>"#);
        robot(&[link("a", 1.0, ""), joint("j", "prismatic", ["world", "a"], &more)]).import()
    };
    assert_near(number(&after(1.0, &limited(0.0, 0.0).0), "j.position.x"), -G / 2.0, 1e-6);
    let (scene, notes) = limited(0.2, 0.5);
    assert_at(vector(&after(0.0, &scene), "a.position"), [0.0, 0.2, 0.0], 1e-6);
    assert_near(number(&after(1.0, &scene), "j.position.x"), 0.2, 1e-5);
    assert_says(&notes, &["j: zero is outside"]);
}

#[test]
fn links_without_mass_keep_their_names_and_change_no_motion() {
    let bob = r#"<link name="bob"><inertial><origin xyz="1 0 0"/><mass value="5"/><inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial></link>"#;
    let axis = r#"<axis xyz="0 1 0"/>"#;
    let plain = robot(&[bob.into(), joint("j", "continuous", ["world", "bob"], axis)]).import().0;
    let (dotted, notes) = robot(&[
        bob.into(),
        ["gimbal", "mount", "tool.0"].map(|name| format!(r#"<link name="{name}"/>"#)).concat(),
        joint("yaw", "continuous", ["world", "gimbal"], r#"<axis xyz="0 0 1"/>"#),
        joint("j", "continuous", ["gimbal", "mount"], axis),
        joint("bob", "fixed", ["mount", "bob"], ""),
        joint("end", "fixed", ["bob", "tool.0"], r#"<origin xyz="1 0 0"/>"#),
    ])
    .import();
    let (plain, dotted) = (after(0.5, &plain), after(0.5, &dotted));
    assert_at(vector(&dotted, "tool_0.position"), (rotation(&plain, "bob") * DVec3::X).into(), 1e-4);
    assert!(dotted.scene().joint("bob_2").is_some());
    assert_says(&notes, &["gimbal, mount, tool_0: it has no mass"]);
}

#[test]
fn the_root_is_static_only_when_the_file_or_the_user_says_so_and_a_robot_opens_on_a_floor() {
    let cube = r#"<collision><geometry><box size="1 1 1"/></geometry></collision>"#;
    let of_mass = |mass| Files::of(&[("r.urdf", format!("<robot>{}</robot>", link("base", mass, cube)))]);
    let kind = |(scene, _): (Scene, String)| scene.body("base").unwrap().kind;
    assert_eq!([0.0, 1.0].map(|mass| kind(of_mass(mass).import())), [BodyKind::Static, BodyKind::Dynamic]);
    assert_eq!(kind(of_mass(1.0).import_with(RobotOptions { is_fixed: true, is_limp: false })), BodyKind::Static);
    let mut scene = of_mass(1.0).import().0;
    assert_eq!(scene.objects.len(), 1);
    stand_on_floor(&mut scene);
    assert_at(vector(&after(1.0, &scene), "base.position"), [0.0; 3], 1e-3);
}

#[test]
fn meshes_are_found_in_the_package_and_nowhere_else() {
    let with_mesh = |filename: &str| {
        let mesh =
            format!(r#"<collision><geometry><mesh filename="{filename}" scale="2 1 1"/></geometry></collision>"#);
        let text = format!(r#"<robot><link name="a">{mesh}</link></robot>"#);
        let beside = ["arm-main/meshes/t.obj", "secret.obj", "other/t.obj"].map(|name| (name, TETRAHEDRON));
        Files::of(
            &[&[("arm-main/model/deep/r.urdf", &*text), ("arm-main/package.xml", "<name>arm</name>")], &beside[..]]
                .concat(),
        )
    };
    for inside in
        ["package://arm/meshes/t.obj", "../../meshes/t.obj", "file://../../meshes/t.obj", r"..\..\meshes\t.obj"]
    {
        let sim = after(0.0, &with_mesh(inside).import().0);
        assert_near(number(&sim, "a.mass"), 2000.0, 1e-6);
        assert_at(sim.world().body(sim.find_body("a").unwrap()).center(), [0.5, 0.75, -0.5], 1e-9);
    }
    for outside in [
        "../../../secret.obj",
        "package://arm/../secret.obj",
        "package://other/t.obj",
        "package://other/meshes/t.obj",
        "/etc/t.obj",
    ] {
        let (scene, notes) = with_mesh(outside).import();
        assert!(scene.body("a").unwrap().shapes.is_empty());
        assert_says(&notes, &["is left out", "package"]);
    }
}

#[test]
fn a_broken_robot_is_refused_with_its_line_and_cause() {
    let [a, b] = ["a", "b"].map(|name| link(name, 1.0, ""));
    let cases: [(&[String], &str); 8] = [
        (&[a.clone(), joint("j", "fixed", ["a", "c"], "")], "r.urdf:4: there is no link named `c`"),
        (&[a.clone(), a.clone()], "r.urdf:4: there are two links named `a`"),
        (
            &[a.clone(), b.clone(), joint("j", "fixed", ["a", "b"], ""), joint("k", "fixed", ["b", "a"], "")],
            "go in a circle",
        ),
        (&[a.clone(), joint("j", "revolute", ["world", "a"], r#"<mimic joint="j"/>"#)], "mimics go in a circle"),
        (
            &[a.clone(), joint("j", "fixed", ["world", "a"], r#"<origin xyz="1 nan 0"/>"#)],
            "r.urdf:4: `xyz` of <origin> must be 3 numbers",
        ),
        (&[a.clone(), joint("j", "fixed", ["world", "a"], r#"<origin xyz="${w} 0 0"/>"#)], "`xacro robot.urdf.xacro"),
        (&["<xacro:property name='w'/>".into()], "r.urdf:3: this is a xacro file"),
        (&["<a>".repeat(100_000)], "r.urdf:3: its tags lie more than"),
    ];
    cases.into_iter().for_each(|(parts, cause)| assert_says(&robot(parts).refusal(), &[cause]));
}

#[test]
fn servos_hold_a_load_through_a_link_without_mass_or_next_to_none() {
    let bob = r#"<link name="b"><inertial><origin xyz="0.5 0.2 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial></link>"#;
    let servo = |axis: &str| format!(r#"<axis xyz="{axis}"/><limit lower="-1" upper="1" effort="100" velocity="1"/>"#);
    for inertial in ["", r#"<inertial><mass value="1e-6"/><inertia ixx="1e-13" iyy="1e-13" izz="1e-13"/></inertial>"#] {
        let joints = [
            joint("j", "revolute", ["world", "a"], &servo("0 1 0")),
            joint("k", "revolute", ["a", "b"], &servo("1 0 0")),
        ];
        let scene = robot(&[format!(r#"<link name="a">{inertial}</link>"#), bob.into(), joints.concat()]).import().0;
        assert_near(
            rotation(&after(3.0, &scene), "b").angle_between(scene.body("b").unwrap().rotation).to_degrees(),
            0.0,
            0.01,
        );
    }
}

#[test]
fn what_only_a_lenient_parser_takes_is_read_and_its_lines_keep_their_numbers() {
    let loose = "\n\n<?xml version='1.0'?>\n<!DOCTYPE robot>\n<!-- a --\n <b> -->\n<robot><gazebo><sensor:camera/></gazebo>\n<link name='a'/>";
    assert!(Files::of(&[("r.urdf", format!("{loose}</robot>"))]).import().0.has("a"));
    assert_says(
        &Files::of(&[("r.urdf", format!("{loose}<link/></robot>"))]).refusal(),
        &["r.urdf:8: <link> needs `name`"],
    );
}
