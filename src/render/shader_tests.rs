//! The shaders as DirectX 12 and Metal get them. No driver is needed.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Binding, BuiltIn, Expression, Function, Module, ShaderStage, TypeInner};
use wgpu::TextureFormat;

use super::pipelines::shader_sources;
use super::quality::Quality;

fn parse(source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    (module, info)
}

fn every_variant() -> impl Iterator<Item = (Module, ModuleInfo)> {
    let formats = [TextureFormat::Bgra8Unorm, TextureFormat::Bgra8UnormSrgb];
    let sources = [Quality::Low, Quality::Medium, Quality::High]
        .into_iter()
        .flat_map(move |quality| formats.into_iter().flat_map(move |format| shader_sources(quality, format)));
    sources.map(|source| parse(&source))
}

#[test]
fn every_entry_point_translates_to_hlsl_and_msl() {
    for (module, info) in every_variant() {
        let (options, pipeline, mut text) = (hlsl::Options::default(), Default::default(), String::new());
        let in_hlsl = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        let names: Vec<String> = in_hlsl.entry_point_names.into_iter().map(Result::unwrap).collect();
        assert!(names.len() == module.entry_points.len() && names.iter().all(|name| text.contains(name)));

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (text, in_msl) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        let names: Vec<String> = in_msl.entry_point_names.into_iter().map(Result::unwrap).collect();
        assert!(names.len() == module.entry_points.len() && names.iter().all(|name| text.contains(name)));
    }
}

/// Whether a fragment shader reads `w` of its built-in position, which is 1 / depth on Vulkan and Metal but the depth
/// itself on DirectX 12.
fn reads_position_w(module: &Module) -> bool {
    let is_position = |binding: &Option<Binding>| matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })));
    let names_position = |function: &Function, expression| match function.expressions[expression] {
        Expression::FunctionArgument(index) => is_position(&function.arguments[index as usize].binding),
        Expression::AccessIndex { base, index } => match function.expressions[base] {
            Expression::FunctionArgument(argument) => {
                let holder = &module.types[function.arguments[argument as usize].ty].inner;
                matches!(holder, TypeInner::Struct { members, .. } if is_position(&members[index as usize].binding))
            }
            _ => false,
        },
        _ => false,
    };
    let entries = module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Fragment);
    let mut functions = entries.map(|entry| &entry.function).chain(module.functions.iter().map(|(_, helper)| helper));
    functions.any(|function| {
        let mut expressions = function.expressions.iter().map(|(_, expression)| expression);
        expressions
            .any(|read| matches!(*read, Expression::AccessIndex { base, index: 3 } if names_position(function, base)))
    })
}

#[test]
fn no_fragment_shader_takes_its_depth_from_the_built_in_position() {
    assert!(!every_variant().any(|(module, _)| reads_position_w(&module)));
    for offender in [
        "@fragment fn f(@builtin(position) p: vec4f) -> @location(0) f32 { return p.w; }",
        "struct In { @builtin(position) p: vec4f } @fragment fn f(in: In) -> @location(0) f32 { return in.p.w; }",
    ] {
        assert!(reads_position_w(&parse(offender).0), "{offender}");
    }
}
