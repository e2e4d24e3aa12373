//! Each format, as real exporters write it, and the files that must be refused.

use serde_json::json;

use super::*;

fn binary_stl(faces: &Faces) -> Vec<u8> {
    let numbers = |face: &[DVec3; 3]| [DVec3::ZERO].into_iter().chain(*face).flat_map(|at| at.as_vec3().to_array());
    let triangles = faces.iter().flat_map(|face| numbers(face).flat_map(f32::to_le_bytes).chain([0; 2]));
    format!("{:80}", "solid cup, though binary")
        .bytes()
        .chain((faces.len() as u32).to_le_bytes())
        .chain(triangles)
        .collect()
}

fn text_stl(faces: &Faces) -> Vec<u8> {
    let facet = |face: &[DVec3; 3]| {
        let vertices = face.map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z)).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid a\n{}endsolid a\n", faces.iter().map(facet).collect::<String>()).into()
}

/// A glTF file whose one mesh is the unit cube, and its buffer.
fn gltf(nodes: serde_json::Value, buffer: &str) -> [Vec<u8>; 2] {
    let corners = solid(1.0, |cell| cell == [0; 3]).concat();
    let bytes: Vec<u8> = corners.iter().flat_map(|at| at.as_vec3().to_array()).flat_map(f32::to_le_bytes).collect();
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": buffer, "byteLength": bytes.len() }],
    });
    [document.to_string().into(), bytes]
}

/// The volume (m³) and the centre of a file's solid.
fn weigh(folder: &Folder, file: &str) -> (f64, DVec3) {
    let sim = folder.start(&[mesh("part", file, DVec3::ZERO, "density = 1")]);
    (sim.number("part.mass"), sim.vector("part.center_of_mass"))
}

#[test]
fn the_same_cup_is_read_from_each_kind_of_stl_and_obj_even_inside_out() {
    let inverted: Faces = cup().into_iter().map(|[a, b, c]| [a, c, b]).collect();
    let files = [
        ("a.obj", obj(&cup())),
        ("text.stl", text_stl(&cup())),
        ("parts/BINARY.STL", binary_stl(&cup())),
        ("b.obj", obj(&inverted)),
    ];
    let folder = Folder::with(&files);
    for (file, _) in &files {
        let (volume, center) = weigh(&folder, file);
        near!(volume, 0.116, 1e-7);
        near!(center, DVec3::Y * (36.0 * 0.05 + 80.0 * 0.3) / 116.0, 1e-7);
    }
}

#[test]
fn an_obj_may_have_concave_polygons_continued_lines_and_missing_materials() {
    let outline = [[2, 1], [1, 1], [1, 2], [0, 2], [0, 0], [2, 0]];
    let vertices: String = [0, 1].iter().flat_map(|z| outline.map(|[x, y]| format!("v {x} {y} {z}\r\n"))).collect();
    let walls: String =
        (0..6).map(|at| format!("f {} {} {} {}\r\n", at + 1, (at + 1) % 6 + 1, (at + 1) % 6 + 7, at + 7)).collect();
    let text = format!(
        "\u{feff}mtllib gone.mtl\r\nusemtl \r\n{vertices}f 6 5 4 \\\r\n3 2 1\r\nusemtl steel\r\nf -6 -5 -4 -3 -2 -1\r\n{walls}l 1 2\r\n"
    );
    let folder = Folder::with(&[("ell.obj", text.into())]);
    near!(weigh(&folder, "ell.obj").0, 3.0, 1e-12);
    // A fan of triangles would cover the notch too.
    let mut sim =
        folder.start(&[fixed("ell.obj", "rotation = [-90, 0, 0]"), ball("ball", 0.05, dvec3(1.3, 1.2, -1.3), "")]);
    assert!(sim.wait(1.0).number("ball.position.y") < -1.0);
}

#[test]
fn gltf_nodes_place_their_meshes_and_may_mirror_them() {
    let nodes = json!([
        { "children": [1, 2], "translation": [0, 10, 0], "scale": [2, 1, 1] },
        { "mesh": 0, "translation": [1, 0, 0] },
        { "mesh": 0, "scale": [-3, 1, 1] },
    ]);
    let [document, buffer] = gltf(nodes, "data/a%20cube.bin");
    let (volume, center) = weigh(&Folder::with(&[("cubes.gltf", document), ("data/a cube.bin", buffer)]), "cubes.gltf");
    near!(volume, 8.0, 1e-9);
    near!(center, dvec3((2.0 * 3.0 - 6.0 * 3.0) / 8.0, 10.5, 0.5), 1e-9);
}

#[test]
fn collada_has_its_unit_its_up_axis_and_each_instance_of_a_geometry() {
    let numbers: Vec<String> =
        solid(1.0, |cell| cell == [0; 3]).concat().iter().map(|at| format!("{} {} {}", at.x, at.y, at.z)).collect();
    let (numbers, indices) = (numbers.join(" "), (0..36).map(|index| format!("{index} ")).collect::<String>());
    let text = format!(
        "<COLLADA xmlns='http://www.collada.org/2005/11/COLLADASchema' version='1.4.1'>
        <asset><unit meter='0.5'/><up_axis>Z_UP</up_axis></asset>
        <library_geometries><geometry id='cube'><mesh>
          <source id='places'><float_array id='numbers' count='108'>{numbers}</float_array><technique_common>
            <accessor source='#numbers' count='36' stride='3'>
              <param name='X' type='float'/><param name='Y' type='float'/><param name='Z' type='float'/>
            </accessor></technique_common></source>
          <vertices id='corners'><input semantic='POSITION' source='#places'/></vertices>
          <triangles count='12'><input semantic='VERTEX' source='#corners' offset='0'/><p>{indices}</p></triangles>
        </mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id='all'><node><translate>0 0 4</translate><instance_geometry url='#cube'/>
          <node><rotate>0 0 1 90</rotate><translate>3 0 0</translate><instance_geometry url='#cube'/></node>
        </node></visual_scene></library_visual_scenes><scene><instance_visual_scene url='#all'/></scene></COLLADA>"
    );
    let (volume, center) = weigh(&Folder::with(&[("cubes.dae", text.into())]), "cubes.dae");
    near!(volume, 0.25, 1e-9);
    near!(center, dvec3(0.0, 4.5, -2.0) / 2.0, 1e-9);
}

#[test]
fn a_height_map_runs_from_its_top_row_at_minus_z_and_white_is_its_height() {
    let (picture, mut bytes) = (
        image::GrayImage::from_fn(6, 4, |x, y| [[0, 51, 255][usize::from(x > 2) + usize::from(x > 2 && y > 1)]].into()),
        Vec::new(),
    );
    picture.write_to(&mut std::io::Cursor::new(&mut bytes), image::ImageFormat::Png).unwrap();
    let ground = body(
        "ground",
        "type = 'heightfield', file = 'map.png', size = [10, 6], height = 2",
        DVec3::ZERO,
        "kind = 'static'",
    );
    let folder = Folder::with(&[("map.png", bytes)]);
    for place in [dvec3(-3.0, 0.0, 2.0), dvec3(3.0, 0.4, -2.0), dvec3(3.0, 2.0, 2.0)] {
        let mut sim = folder.start(&[ground.clone(), ball("ball", 0.1, place + DVec3::Y, "")]);
        near!(sim.wait(1.0).vector("ball.position"), place + DVec3::Y * 0.1, 1e-3);
    }
}

#[test]
fn a_bad_file_is_refused_by_name_with_its_cause() {
    let boast = |count: u32, length: usize| [vec![0; 80], count.to_le_bytes().into(), vec![0; length]].concat();
    let [circle, buffer] = gltf(json!([{ "mesh": 0, "children": [0] }]), "cube.bin");
    let with_buffer = |name: &str| gltf(json!([{ "mesh": 0 }]), name)[0].clone();
    let cases = [
        ("cut.stl", binary_stl(&cup())[..700].to_vec(), "cut short"),
        ("boast.stl", boast(4_000_000_000, 0), "cut short"),
        ("flat.stl", boast(2, 100), "no triangles"),
        ("empty.stl", Vec::new(), "too short"),
        ("astray.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n".into(), "out of bounds"),
        ("nan.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".into(), "not a number"),
        ("many.obj", "f 1 2 3\n".repeat(4_000_001).into(), "at most 4000000"),
        ("circle.gltf", circle, "circle"),
        ("short.gltf", with_buffer("short.bin"), "cut short"),
        ("nosy.gltf", with_buffer("../secret.bin"), "outside the scene's folder"),
        ("text.dae", "words".into(), "cannot be read"),
        ("part.fbx", "words".into(), "no glTF"),
    ];
    let mut files: Vec<_> = cases.iter().map(|(name, bytes, _)| (*name, bytes.clone())).collect();
    files.extend([("short.bin", buffer[..100].to_vec()), ("cube.bin", buffer)]);
    let folder = Folder::with(&files);
    std::fs::File::create(folder.0.path().join("huge.glb")).unwrap().set_len(2 << 30).unwrap();
    let others = [("absent.obj", "no such file"), ("../elsewhere.obj", "outside"), ("huge.glb", "at most 640")];
    for (file, cause) in cases.iter().map(|(file, _, cause)| (*file, *cause)).chain(others) {
        let error = folder.open(&[fixed(file, "")]).unwrap_err().to_string();
        assert!(error.contains(&format!("{file} cannot be read")) && error.contains(cause), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn no_link_or_path_leads_out_of_the_folder() {
    let (outside, folder) = (Folder::with(&[("cup.obj", obj(&cup()))]), Folder::with(&[("own.obj", obj(&cup()))]));
    std::os::unix::fs::symlink(outside.0.path(), folder.0.path().join("link")).unwrap();
    for file in ["link/cup.obj", outside.0.path().join("cup.obj").to_str().unwrap()] {
        assert!(folder.open(&[fixed(file, "")]).unwrap_err().to_string().contains("outside the scene's folder"));
    }
    assert!(folder.start(&[fixed("own.obj", "")]).set("floor.shapes.0.file", "link/cup.obj").is_err());
}

#[test]
fn keys_that_do_not_fit_are_refused_by_name() {
    let folder = Folder::with(&[("cup.obj", obj(&cup()))]);
    for (shape, kind, cause) in [
        ("type = 'mesh'", "static", "needs `file`"),
        ("type = 'mesh', file = 'cup.obj', scale = [1, 0, 1]", "static", "`scale`"),
        ("type = 'mesh', file = 'cup.obj', scale = [1e6, 1, 1]", "static", "across"),
        ("type = 'box', size = [1, 1]", "static", "3 numbers"),
        ("type = 'box', size = [1, 1, 1], collider = 'hull'", "static", "no `collider`"),
        ("type = 'heightfield', size = [1, 1]", "static", "either `heights`"),
        ("type = 'heightfield', size = [1, 1, 1], heights = [[0, 0], [0, 0]]", "static", "2 numbers"),
        ("type = 'heightfield', size = [1, 1], heights = [[0, 0], [0]]", "static", "row 1"),
        ("type = 'heightfield', size = [1, 1], heights = []", "static", "two rows"),
        ("type = 'heightfield', size = [1, 1], heights = [[0, 0], [0, 0]]", "dynamic", "no mass"),
    ] {
        let error =
            folder.open(&[body("part", shape, DVec3::ZERO, &format!("kind = '{kind}'"))]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_instance_reads_its_models_from_its_own_folder() {
    let inner = mesh("part", "part.obj", DVec3::ZERO, "");
    let files = [
        ("part.obj", obj(&solid(1.0, |cell| cell == [0; 3]))),
        ("kit/part.obj", obj(&cup())),
        ("kit/kit.toml", inner.clone().into()),
    ];
    let sim =
        Folder::with(&files).start(&[inner, object("instance", "kit", "scene = 'kit/kit.toml'; position = [5, 0, 0]")]);
    near!(sim.number("part.mass"), 1000.0, 1e-9);
    near!(sim.number("kit/part.mass"), 116.0, 1e-9);
}
