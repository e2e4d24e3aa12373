// The entry points that draw models and heightfields. Both sides of a triangle are drawn, unless its material says otherwise.

// Bits of an instance's `style.y`.
const OWN_COLOR = 2u;
const OWN_FINISH = 4u;
const FACETED = 8u;
const MIRRORED = 16u;
const ROCK = vec3f(0.27, 0.23, 0.19);

struct ModelMaterial {
    // a: the opacity below which nothing is drawn.
    color: vec4f,
    // a: 1 if it has a picture of normals.
    glow: vec4f,
    // x: metalness. y: roughness, or −1 for a heightfield. z and w: 1 if the file gives the colour, and the finish.
    finish: vec4f,
    // 1 if the backs of its triangles are not drawn.
    one_sided: vec4f,
}

@group(1) @binding(0) var<uniform> own: ModelMaterial;
@group(1) @binding(1) var color_picture: texture_2d<f32>;
@group(1) @binding(2) var finish_picture: texture_2d<f32>;
@group(1) @binding(3) var normal_picture: texture_2d<f32>;
@group(1) @binding(4) var glow_picture: texture_2d<f32>;
@group(1) @binding(5) var picture_sampler: sampler;

// As `Vertex`, with the model's own attributes in place of a hull's corners.
struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(10) coordinates: vec2f,
    // The square root of the linear colour.
    @location(11) tint: vec4f,
    @location(2) offset: vec3f,
    @location(3) rotation: vec4f,
    @location(4) scale: vec4f,
    @location(5) color: vec4f,
    @location(6) style: vec2u,
    @location(7) belt: vec4f,
    @location(8) belt_up: vec3f,
}

// As `Fragment`, with the coordinates in its pictures.
struct ModelFragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) local: vec3f,
    @location(2) local_normal: vec3f,
    @location(3) @interpolate(flat, either) rotation: vec4f,
    @location(4) coordinates: vec2f,
    @location(5) color: vec4f,
    @location(6) @interpolate(flat, either) style: vec2u,
    @location(7) on_belt: vec3f,
}

@vertex
fn model_depth(vertex: ModelVertex) -> DepthFragment {
    return project_depth(vertex.offset + rotate(vertex.rotation, vertex.position * vertex.scale.xyz));
}

@vertex
fn model_vertex(vertex: ModelVertex) -> ModelFragment {
    let local = vertex.position * vertex.scale.xyz;
    let normal = normalize(vertex.normal / vertex.scale.xyz);
    let position = vertex.offset + rotate(vertex.rotation, local);
    let along = dot(local, vertex.belt.xyz) / CHEVRON_PITCH - vertex.belt.w;
    let on_belt = vec3f(along, dot(local, cross(vertex.belt_up, vertex.belt.xyz)), dot(normal, vertex.belt_up));
    let is_stated = (vertex.style.y & OWN_COLOR) != 0u;
    let from_file = own.color.rgb * vertex.tint.rgb * vertex.tint.rgb;
    let color = select(from_srgb(vertex.color.rgb), from_file, own.finish.z > 0.0 && !is_stated);
    return ModelFragment(project(position), position, local, normal, vertex.rotation, vertex.coordinates, vec4f(color, vertex.color.a), vertex.style, on_belt);
}

// The same point, with its normal on the side that is seen.
fn seen_side(in: ModelFragment) -> Fragment {
    let across = normalize(cross(normalize(dpdx(in.position)), normalize(dpdy(in.position))));
    let sight = select(in.position, frame.clip_to_ray[3].xyz, frame.lens.z > 0.0);
    let face = rotate(vec4f(-in.rotation.xyz, in.rotation.w), across * select(1.0, -1.0, dot(across, sight) > 0.0));
    let smooth_normal = in.local_normal * select(1.0, -1.0, dot(in.local_normal, face) < 0.0);
    let normal = select(smooth_normal, face, (in.style.y & FACETED) != 0u);
    return Fragment(in.clip, in.position, in.local, normal, in.rotation, vec3f(1e3), in.color, in.style, in.on_belt);
}

// A normal bent by a picture of normals. The tangents come from how the coordinates change over the screen.
fn bent(normal: vec3f, in: ModelFragment, bump: vec3f) -> vec3f {
    let along_x = cross(dpdy(in.local), normal);
    let along_y = cross(normal, dpdx(in.local));
    let side = sign(dot(dpdx(in.local), along_x));
    let tangent = (along_x * dpdx(in.coordinates.x) + along_y * dpdy(in.coordinates.x)) * side;
    let upward = -(along_x * dpdx(in.coordinates.y) + along_y * dpdy(in.coordinates.y)) * side;
    let size = max(max(length(tangent), length(upward)), 1e-18);
    return normal * bump.z + (tangent * bump.x + upward * bump.y) / size;
}

@fragment
fn model_fragment(model: ModelFragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let in = seen_side(model);
    let color = textureSample(color_picture, picture_sampler, model.coordinates);
    var material = plain(in.style.x, spot_of(in), in.color.rgb * color.rgb);
    if QUALITY != LOW {
        let bump = textureSample(normal_picture, picture_sampler, model.coordinates).xyz * 2.0 - 1.0;
        material.normal = mix(material.normal, bent(material.normal, model, bump), own.glow.a);
    }
    let finish = own.finish.xy * textureSample(finish_picture, picture_sampler, model.coordinates).bg;
    let glow = own.glow.rgb * textureSample(glow_picture, picture_sampler, model.coordinates).rgb;
    if own.finish.w > 0.0 && (in.style.y & OWN_FINISH) == 0u {
        // There is only the sky to mirror, in which a pure metal would look flat.
        material = Material(material.color, material.normal, max(finish.y, 0.12), 0.85 * finish.x, 0.0);
    }
    let shaded = lit_and_glowing(in, material, glow);
    if color.a < own.color.a || (own.one_sided.x > 0.0 && is_front == ((in.style.y & MIRRORED) != 0u)) {
        discard;
    }
    return shaded;
}

// Bare rock in layers where the ground is too steep for anything to lie on.
fn on_slopes(spot: Spot, cover: Material) -> Material {
    let patches = stains(spot, 2.2);
    let layers = noise(vec2f(2.3 * spot.position.y + 0.9 * patches, 0.5)) * resolved(spot, 0.5);
    let rock = mix(ROCK, vec3f(dot(cover.color, vec3f(0.33))), 0.3) * (1.0 + 0.8 * layers + 0.6 * patches + 0.5 * grain(spot, 0.15));
    let bare = 1.0 - smoothstep(0.74, 0.86, spot.normal.y + 0.12 * patches);
    return Material(mix(cover.color, rock, bare), mix(spot.normal, cover.normal, 0.3), 1.0, 0.0, 0.0);
}

@fragment
fn model_stony_fragment(model: ModelFragment) -> @location(0) vec4f {
    let in = seen_side(model);
    let spot = spot_of(in);
    let stone = stony(in.style.x, spot, in.color.rgb);
    return lit_dully(in, Material(select(stone.color, on_slopes(spot, stone).color, own.finish.y < 0.0), spot.normal, 1.0, 0.0, 0.0));
}

@fragment
fn model_foliage_fragment(model: ModelFragment) -> @location(0) vec4f {
    let in = seen_side(model);
    let spot = spot_of(in);
    var material = foliage(spot, in.color.rgb);
    if own.finish.y < 0.0 {
        material = on_slopes(spot, material);
    }
    return lit_dully(in, material);
}

@fragment
fn model_paving_fragment(model: ModelFragment) -> @location(0) vec4f {
    let in = seen_side(model);
    return lit_dully(in, paving(spot_of(in), in.color.rgb));
}

@fragment
fn model_patterned_fragment(model: ModelFragment) -> @location(0) vec4f {
    return lit_with_pattern(seen_side(model));
}

// A veil, for a trigger or over a selected model.
@fragment
fn model_glass_fragment(model: ModelFragment) -> @location(0) vec4f {
    let in = seen_side(model);
    let glancing = 1.0 - abs(dot(rotate(in.rotation, normalize(in.local_normal)), normalize(in.position)));
    return vec4f(display(in.color.rgb * (1.2 + 0.6 * in.color.a)).rgb, saturate(0.14 + 0.27 * in.color.a + 0.4 * glancing * glancing * glancing));
}
