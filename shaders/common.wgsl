// What every shader shares. Positions are relative to the eye.
// `render/pipelines.rs` puts QUALITY, CASCADES, HULL_ROW and TARGET_IS_SRGB before this.

const LOW = 0;
const HIGH = 2;
const PI = 3.14159265;

struct Frame {
    view_projection: mat4x4f,
    // From clip space to a direction in the world.
    clip_to_ray: mat4x4f,
    // To a frame whose Z points at the sun.
    to_sun_frame: mat4x4f,
    // xyz: a cascade's centre in the sun's frame. w: one over half its width.
    cascades: array<vec4f, 4>,
    // xyz: toward the sun. w: a shadow texel, as a share of half a cascade's width.
    sun: vec4f,
    // xy: half the picture's width and height at a depth of 1 m. z: if the view is orthographic, the depth whose scale it has.
    lens: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// The depth by which sizes are divided.
fn scaling_depth(depth: f32) -> f32 {
    return select(depth, frame.lens.z, frame.lens.z > 0.0);
}

struct ScreenFragment {
    @builtin(position) pixel: vec4f,
    // From 0 to 1, with Y down.
    @location(0) uv: vec2f,
    @location(1) direction: vec3f,
}

// One triangle that covers the picture, at infinite depth.
@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> ScreenFragment {
    let clip = vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
    return ScreenFragment(clip, clip_to_uv(clip.xy), (frame.clip_to_ray * clip).xyz);
}

fn clip_to_uv(clip: vec2f) -> vec2f {
    return clip * vec2f(0.5, -0.5) + 0.5;
}

// From 0 to 1, for each of four whole-numbered points.
fn hashes(x: vec4f, y: vec4f) -> vec4f {
    let a = fract(x * 0.1731 + y * 0.0913 + 0.37) * 19.0 + 3.0;
    let b = fract(y * 0.1377 - x * 0.0571 + 0.71) * 23.0 + 5.0;
    return fract(a * b * fract(a * 0.317 + b * 0.113) + a);
}

fn hash(cell: vec2f) -> f32 {
    return hashes(vec4f(cell.x), vec4f(cell.y)).x;
}

// Smooth, from -0.5 to 0.5, with features about 1 wide.
fn noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let part = at - cell;
    let blend = part * part * (3.0 - 2.0 * part);
    let corners = hashes(cell.x + vec4f(0.0, 1.0, 0.0, 1.0), cell.y + vec4f(0.0, 0.0, 1.0, 1.0));
    let rows = mix(corners.xz, corners.yw, blend.x);
    return mix(rows.x, rows.y, blend.y) - 0.5;
}

// Noise in ever finer layers, each turned so that their grids do not line up.
fn layered_noise(point: vec2f, layers: i32) -> f32 {
    var at = point;
    var weight = 1.0;
    var sum = 0.0;
    for (var layer = 0; layer < layers; layer++) {
        sum += weight * noise(at);
        at = mat2x2f(1.8, 1.3, -1.3, 1.8) * at + 7.3;
        weight *= 0.52;
    }
    return sum;
}
