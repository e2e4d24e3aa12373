// The entry points that draw shapes, soft meshes and the sky.

// Every hull's triangles, a corner to a texel: the bits of its position, and its normal in ten bits a part.
@group(1) @binding(0) var hull_corners: texture_2d<u32>;

// Metres from one of a belt's chevrons to the next.
const CHEVRON_PITCH = 0.5;
const RUBBER = vec3f(0.018, 0.019, 0.022);
const HIGHLIGHT = vec3f(0.1, 1.0, 0.45);

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) offset: vec3f,
    @location(3) rotation: vec4f,
    // w: the bevel's width.
    @location(4) scale: vec4f,
    // rgb: sRGB. a: highlight.
    @location(5) color: vec4f,
    // x: surface. y: 1 for a box.
    @location(6) style: vec2u,
    // xyz: a belt's direction. w: its phase.
    @location(7) belt: vec4f,
    // Zero with no belt.
    @location(8) belt_up: vec3f,
    // A hull's first and last corners. Zero for other shapes.
    @location(9) corners: vec2u,
}

struct SoftVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // sRGB, and then the surface.
    @location(2) look: vec4u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // In the shape's own frame, in metres.
    @location(1) local: vec3f,
    @location(2) local_normal: vec3f,
    @location(3) @interpolate(flat, either) rotation: vec4f,
    @location(4) @interpolate(flat, either) half_size: vec3f,
    // rgb: linear. a: highlight.
    @location(5) color: vec4f,
    @location(6) @interpolate(flat, either) style: vec2u,
    // Along a belt in chevrons, across it in metres, and the cosine of the normal with its up.
    @location(7) on_belt: vec3f,
}

struct DepthFragment {
    @builtin(position) clip: vec4f,
    // Metres along the view. A fragment's `clip.w` cannot serve: DirectX 12 gives the depth there, and others its inverse.
    @location(0) depth: f32,
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// The vertex's position (m) and normal in the shape's frame.
fn corner_of(vertex: Vertex) -> mat2x3f {
    if vertex.corners.y > 0u {
        // Vertices past the hull's own fall on its last corner, and their triangles vanish.
        let index = min(vertex.corners.x + vertex.index, vertex.corners.y);
        let texel = textureLoad(hull_corners, vec2u(index % HULL_ROW, index / HULL_ROW), 0);
        let normal = vec3f(vec3u(texel.w, texel.w >> 10u, texel.w >> 20u) & vec3u(1023u)) / 511.0 - 1.0;
        return mat2x3f(bitcast<vec3f>(texel.xyz) * vertex.scale.xyz, normal);
    }
    let along_face = vertex.position - vertex.normal * dot(vertex.position, vertex.normal);
    return mat2x3f(vertex.position * vertex.scale.xyz - along_face * vertex.scale.w, vertex.normal);
}

fn project(position: vec3f) -> vec4f {
    return frame.view_projection * vec4f(position, 1.0);
}

fn project_depth(position: vec3f) -> DepthFragment {
    let clip = project(position);
    return DepthFragment(clip, select(clip.w, dot(position, frame.clip_to_ray[3].xyz), frame.lens.z > 0.0));
}

@vertex
fn shape_depth(vertex: Vertex) -> DepthFragment {
    return project_depth(vertex.offset + rotate(vertex.rotation, corner_of(vertex)[0]));
}

@vertex
fn soft_depth(vertex: SoftVertex) -> DepthFragment {
    return project_depth(vertex.position);
}

@fragment
fn distance_fragment(in: DepthFragment) -> @location(0) u32 {
    return bitcast<u32>(in.depth);
}

@vertex
fn shape_vertex(vertex: Vertex) -> Fragment {
    let corner = corner_of(vertex);
    let local = corner[0];
    let position = vertex.offset + rotate(vertex.rotation, local);
    let along = dot(local, vertex.belt.xyz) / CHEVRON_PITCH - vertex.belt.w;
    let on_belt = vec3f(along, dot(local, cross(vertex.belt_up, vertex.belt.xyz)), dot(corner[1], vertex.belt_up));
    let color = vec4f(from_srgb(vertex.color.rgb), vertex.color.a);
    return Fragment(project(position), position, local, corner[1], vertex.rotation, vertex.scale.xyz, color, vertex.style, on_belt);
}

// A soft mesh has no frame of its own for a pattern to lie in, so it is plain.
@vertex
fn soft_vertex(vertex: SoftVertex) -> Fragment {
    let color = vec4f(from_srgb(vec3f(vertex.look.rgb) / 255.0), 0.0);
    let unturned = vec4f(0.0, 0.0, 0.0, 1.0);
    let style = vec2u(vertex.look.a, 0u);
    return Fragment(project(vertex.position), vertex.position, vec3f(0.37), vertex.normal, unturned, vec3f(1.0), color, style, vec3f(0.0));
}

fn spot_of(in: Fragment) -> Spot {
    let normal = normalize(in.local_normal);
    let pixel = max(on_face(fwidth(in.local), normal), vec2f(1e-4));
    return Spot(in.local, normal, in.half_size, on_face(in.local, normal), pixel);
}

fn finish(in: Fragment, light: vec3f, normal: vec3f) -> vec4f {
    let glancing = 1.0 - abs(dot(normal, normalize(in.position)));
    return display(through_haze(mix(light, HIGHLIGHT, in.color.a * (0.25 + 0.4 * glancing * glancing)), in.position));
}

// `local` has its normal in the shape's frame, of any length.
fn lit(in: Fragment, local: Material) -> vec4f {
    return lit_and_glowing(in, local, vec3f(0.0));
}

fn lit_and_glowing(in: Fragment, local: Material, glow: vec3f) -> vec4f {
    let true_normal = rotate(in.rotation, normalize(in.local_normal));
    var material = local;
    material.normal = rotate(in.rotation, normalize(local.normal));
    // A highlight narrower than a pixel would sparkle, so tight curves count as rougher.
    material.roughness = min(local.roughness + 0.5 * min(length(fwidth(true_normal)), 0.6), 1.0);
    return finish(in, shade(material, in.position, true_normal) + 2.0 * glow, material.normal);
}

// For surfaces too rough to show a highlight or a reflection.
fn lit_dully(in: Fragment, local: Material) -> vec4f {
    let normal = rotate(in.rotation, normalize(local.normal));
    let sun = sun_on(in.position, normal, rotate(in.rotation, normalize(in.local_normal)));
    return finish(in, local.color * diffuse_light(normal, sun, openness(in.position)), normal);
}

// There is an entry point for each `render::ShaderVariant`, since a software renderer may run every branch of a shader.

@fragment
fn plain_fragment(either_side: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var in = either_side;
    in.local_normal *= select(-1.0, 1.0, is_front);
    return lit(in, plain(in.style.x, spot_of(in), in.color.rgb));
}

@fragment
fn patterned_fragment(in: Fragment) -> @location(0) vec4f {
    return lit_with_pattern(in);
}

fn lit_with_pattern(in: Fragment) -> vec4f {
    let spot = spot_of(in);
    let chevron = in.on_belt.x + 0.9 * abs(in.on_belt.y);
    let cleat = stripe(chevron, 0.12, fwidth(chevron));
    var material = patterned(in.style.x, spot, in.color.rgb);
    if in.on_belt.z >= 0.5 {
        material = Material(RUBBER * (1.0 + 6.0 * cleat), spot.normal, 0.7, 0.0, 0.0);
    }
    return lit(in, material);
}

@fragment
fn ribbed_fragment(in: Fragment) -> @location(0) vec4f {
    return lit(in, ribbed(spot_of(in), in.color.rgb));
}

@fragment
fn stony_fragment(in: Fragment) -> @location(0) vec4f {
    return lit_dully(in, stony(in.style.x, spot_of(in), in.color.rgb));
}

@fragment
fn foliage_fragment(in: Fragment) -> @location(0) vec4f {
    return lit_dully(in, foliage(spot_of(in), in.color.rgb));
}

@fragment
fn paving_fragment(in: Fragment) -> @location(0) vec4f {
    return lit_dully(in, paving(spot_of(in), in.color.rgb));
}

@fragment
fn outline_fragment(in: Fragment) -> @location(0) vec4f {
    return display(in.color.rgb * 4.0);
}

// Clearest face on. A box shows its edges, and a round shape its outline.
@fragment
fn glass_fragment(in: Fragment) -> @location(0) vec4f {
    let normal = rotate(in.rotation, normalize(in.local_normal));
    let inset = (in.half_size - abs(in.local)) / max(fwidth(in.local), vec3f(1e-6)) + abs(in.local_normal) * 1e3;
    let edge = 1.0 - smoothstep(1.0, 2.5, min(inset.x, min(inset.y, inset.z)));
    let glancing = 1.0 - abs(dot(normal, normalize(in.position)));
    let outline = select(0.55 * glancing * glancing * glancing, 0.8 * edge, in.style.y == 1u);
    let light = in.color.rgb * (0.9 + 0.3 * abs(dot(normal, frame.sun.xyz))) * (1.0 + 0.6 * in.color.a);
    return vec4f(display(light).rgb, saturate(0.09 + 0.27 * in.color.a + outline));
}

@fragment
fn sky_fragment(in: ScreenFragment) -> @location(0) vec4f {
    return display(sky(normalize(in.direction)));
}
