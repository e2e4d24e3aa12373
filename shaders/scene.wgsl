// Sun and sky light on instanced shapes. Positions are relative to the eye.

struct Frame {
    view_projection: mat4x4f,
    // From clip space to a direction in the world.
    clip_to_ray: mat4x4f,
    sun_projection: mat4x4f,
    // xyz: toward the sun. w: a shadow texel's width in metres.
    sun: vec4f,
    // x: 1 if the target encodes sRGB itself.
    flags: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

// The order of `render::Surface`.
const GLOSS = 1u;
const METAL = 2u;
const GRID = 3u;
const STRIPES = 4u;
const PLANKS = 5u;
const TREAD = 6u;
const LAMP = 7u;

const CHEVRON_PITCH = 0.5;
const RUBBER = vec3f(0.022, 0.024, 0.028);
const SUNLIGHT = vec3f(1.0, 0.93, 0.82) * 1.45;
const ZENITH = vec3f(0.13, 0.30, 0.70);
const HORIZON = vec3f(0.66, 0.76, 0.88);
const GROUND_BOUNCE = vec3f(0.22, 0.21, 0.19);
const HIGHLIGHT = vec3f(0.1, 1.0, 0.45);

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) offset: vec3f,
    @location(3) rotation: vec4f,
    @location(4) scale: vec3f,
    // rgb: linear colour. a: highlight.
    @location(5) color: vec4f,
    // x: surface. y: 1 for a box.
    @location(6) style: vec2u,
    // xyz: a belt's direction. w: its phase.
    @location(7) belt: vec4f,
    // Zero with no belt.
    @location(8) belt_up: vec3f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // In the shape's own frame, in metres.
    @location(1) local: vec3f,
    @location(2) local_normal: vec3f,
    @location(3) @interpolate(flat, either) rotation: vec4f,
    @location(4) @interpolate(flat, either) scale: vec3f,
    @location(5) @interpolate(flat, either) color: vec4f,
    @location(6) @interpolate(flat, either) style: vec2u,
    // Along a belt in chevrons, across it in metres, and the cosine of the normal with its up.
    @location(7) on_belt: vec3f,
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn place(vertex: Vertex) -> vec3f {
    return vertex.offset + rotate(vertex.rotation, vertex.position * vertex.scale);
}

@vertex
fn shadow_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return frame.sun_projection * vec4f(place(vertex), 1.0);
}

@vertex
fn shape_vertex(vertex: Vertex) -> Fragment {
    let position = place(vertex);
    let clip = frame.view_projection * vec4f(position, 1.0);
    let local = vertex.position * vertex.scale;
    let along = dot(local, vertex.belt.xyz) / CHEVRON_PITCH - vertex.belt.w;
    let on_belt = vec3f(along, dot(local, cross(vertex.belt_up, vertex.belt.xyz)), dot(vertex.normal, vertex.belt_up));
    return Fragment(clip, position, local, vertex.normal, vertex.rotation, vertex.scale, vertex.color, vertex.style, on_belt);
}

fn sky(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let toward_sun = saturate(dot(direction, frame.sun.xyz));
    let squared = low * low;
    return mix(ZENITH, HORIZON, squared * squared * low) + SUNLIGHT * 0.15 * pow(toward_sun, 16.0);
}

// A filmic curve, and sRGB's transfer function where the target does not apply it.
fn display(light: vec3f) -> vec4f {
    let mapped = light / pow(1.0 + light * light * light, vec3f(1.0 / 3.0));
    return vec4f(select(pow(mapped, vec3f(1.0 / 2.2)), mapped, frame.flags.x > 0.5), 1.0);
}

fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    let at = (frame.sun_projection * vec4f(position + normal * frame.sun.w * 1.8, 1.0)).xyz;
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let spread = 0.6 / f32(textureDimensions(shadow_map).x);
    let depth = min(at.z, 1.0);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(spread, spread), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(-spread, spread), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(spread, -spread), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - vec2f(spread, spread), depth);
    return mix(lit / 4.0, 1.0, smoothstep(0.88, 1.0, max(abs(at.x), abs(at.y))));
}

// How much of a pixel of size `blur` is covered by lines of `width`, one at each whole number.
fn lines(at: vec2f, width: f32, blur: vec2f) -> vec2f {
    let high = at + 0.5 * (width + blur);
    let low = at + 0.5 * (width - blur);
    return ((floor(high) - floor(low)) * width + min(fract(high), vec2f(width)) - min(fract(low), vec2f(width))) / blur;
}

fn either(cover: vec2f) -> f32 {
    return cover.x + cover.y - cover.x * cover.y;
}

fn noise(cell: vec2f) -> f32 {
    let mixed = fract(cell * vec2f(0.3183, 0.3679) + 0.137) * 37.0;
    return fract(mixed.x * mixed.y + mixed.x + 0.31 * mixed.y);
}

// The two coordinates that run along the face with this normal.
fn on_face(v: vec3f, normal: vec3f) -> vec2f {
    let side = abs(normal);
    return select(select(v.xy, v.zy, side.x > side.z), v.xz, side.y > max(side.x, side.z));
}

// How much the surface's pattern darkens or lightens its colour.
fn pattern(in: Fragment, blur: vec3f) -> f32 {
    let at = on_face(in.local, in.local_normal);
    let pixel = max(on_face(blur, in.local_normal), vec2f(1e-4));
    switch in.style.x {
        case GRID: {
            let near = 1.0 - smoothstep(0.3, 2.5, max(pixel.x, pixel.y));
            let slab = 1.0 + 0.14 * near * (noise(floor(at / 5.0)) - 0.5);
            return slab * (1.0 - 0.2 * either(lines(at, 0.025, pixel))) * (1.0 - 0.35 * either(lines(at / 5.0, 0.012, pixel / 5.0)));
        }
        case STRIPES: {
            return 1.0 - 0.95 * lines(vec2f(at.x + at.y) * 2.5, 0.5, vec2f(pixel.x + pixel.y) * 2.5).x;
        }
        case PLANKS: {
            let half_size = on_face(in.scale, in.local_normal);
            let board = 0.3 * min(half_size.x, half_size.y);
            let inset = half_size - abs(at) - 0.7 * board;
            let edge = min(inset.x, inset.y);
            let groove = 1.0 - smoothstep(0.0, 0.06 * board + pixel.x + pixel.y, abs(edge));
            let boards = (0.78 + 0.2 * noise(vec2f(floor(at.y / board), 3.0))) * (1.0 - 0.6 * lines(at / board, 0.07, pixel / board).y);
            return select(boards, 1.08, edge < 0.0) * (1.0 - 0.45 * groove);
        }
        case TREAD: {
            let lugs = atan2(in.local.z, in.local.x) * (20.0 / 6.2831853) + abs(in.local.y) * 4.0;
            let outer = step(0.86 * in.scale.x, length(in.local.xz));
            return 1.0 - outer * 0.75 * lines(vec2f(lugs), 0.35, vec2f(max(length(blur) * 3.0 / in.scale.x, 1e-3))).x;
        }
        default: {
            return 1.0;
        }
    }
}

@fragment
fn shape_fragment(in: Fragment) -> @location(0) vec4f {
    let blur = fwidth(in.local);
    var local_normal = in.local_normal;
    if in.style.y == 1u {
        // Leaning the normal near a box's edges makes them catch the light as if rounded.
        let bevel = min(0.025, 0.3 * min(in.scale.x, min(in.scale.y, in.scale.z)));
        local_normal += sign(in.local) * saturate((abs(in.local) - in.scale + bevel) / bevel) * (1.0 - abs(local_normal));
    }
    let normal = rotate(in.rotation, normalize(local_normal));
    let distance = length(in.position);
    let view = -in.position / distance;
    let chevron = in.on_belt.x + 0.9 * abs(in.on_belt.y);
    let cleat = lines(vec2f(chevron), 0.12, vec2f(max(fwidth(chevron), 1e-4))).x;
    let color = select(in.color.rgb * pattern(in, blur), RUBBER * (1.0 + 6.0 * cleat), in.on_belt.z >= 0.5);

    let is_metal = in.style.x == METAL;
    let shine = select(select(0.0, 0.7, in.style.x == GLOSS), 1.0, is_metal);
    let facing = 1.0 - saturate(dot(normal, view));
    let rim = facing * facing;
    let reflectance = mix(select(vec3f(0.05), color * 0.7, is_metal), vec3f(0.6), rim * rim * facing) * shine;
    let sun = SUNLIGHT * saturate(dot(normal, frame.sun.xyz)) * sunlit(in.position, rotate(in.rotation, in.local_normal));
    let ambient = mix(GROUND_BOUNCE, mix(ZENITH, HORIZON, 0.55) * 0.85, 0.5 + 0.5 * normal.y);
    var light = color * (sun + ambient) * select(1.0, 0.35, is_metal);
    if shine > 0.0 {
        let mirrored = reflect(-view, normal);
        let glint = 9.0 * pow(saturate(dot(normal, normalize(view + frame.sun.xyz))), 70.0);
        light += reflectance * (mix(GROUND_BOUNCE, sky(mirrored), smoothstep(-0.15, 0.1, mirrored.y)) + sun * glint);
    }
    light = select(light, color * 1.6, in.style.x == LAMP);
    light = mix(light, HIGHLIGHT, in.color.a * (0.3 + 0.4 * rim));
    let haze = distance / 260.0;
    return display(mix(HORIZON, light, exp(-haze * sqrt(haze) * 1.6)));
}

@fragment
fn outline_fragment(in: Fragment) -> @location(0) vec4f {
    return display(in.color.rgb * 1.5);
}

// Clearest face on. A box shows its edges, and a round shape its outline.
@fragment
fn glass_fragment(in: Fragment) -> @location(0) vec4f {
    let normal = rotate(in.rotation, normalize(in.local_normal));
    let inset = (in.scale - abs(in.local)) / max(fwidth(in.local), vec3f(1e-6)) + abs(in.local_normal) * 1e3;
    let edge = 1.0 - smoothstep(1.0, 2.5, min(inset.x, min(inset.y, inset.z)));
    let glancing = 1.0 - abs(dot(normal, normalize(in.position)));
    let outline = select(0.55 * glancing * glancing * glancing, 0.8 * edge, in.style.y == 1u);
    let light = in.color.rgb * (0.75 + 0.25 * abs(dot(normal, frame.sun.xyz))) * (1.0 + 0.6 * in.color.a);
    return vec4f(display(light).rgb, saturate(0.09 + 0.27 * in.color.a + outline));
}

struct SkyFragment {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

// One triangle that covers the picture, at infinite depth.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyFragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return SkyFragment(vec4f(corner, 0.0, 1.0), (frame.clip_to_ray * vec4f(corner, 0.0, 1.0)).xyz);
}

@fragment
fn sky_fragment(in: SkyFragment) -> @location(0) vec4f {
    return display(sky(normalize(in.direction)));
}
