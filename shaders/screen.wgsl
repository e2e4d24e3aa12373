// Filters over the whole picture: ambient occlusion, its blur, and the smoothing of edges.

// The bits of each pixel's depth in metres, or 0 for the sky.
@group(1) @binding(0) var distances: texture_2d<u32>;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var image_sampler: sampler;

// Things shade each other within this many metres, or within this share of their depth if that is less.
const REACH = 1.6;
const REACH_SHARE = 0.13;
const GOLDEN_ANGLE = 2.39996;

fn depth_at(pixel: vec2i) -> f32 {
    let bits = textureLoad(distances, clamp(pixel, vec2i(0), vec2i(textureDimensions(distances)) - 1), 0).r;
    return select(bitcast<f32>(bits), 1e6, bits == 0u);
}

// With X right, Y down and Z away.
fn point_at(pixel: vec2i) -> vec3f {
    let clip = (vec2f(pixel) + 0.5) / vec2f(textureDimensions(distances)) * 2.0 - 1.0;
    let depth = depth_at(pixel);
    return vec3f(clip * frame.lens.xy * scaling_depth(depth), depth);
}

// Toward whichever neighbour is nearer in depth, as the other may lie across an edge.
fn tangent(pixel: vec2i, here: vec3f, step: vec2i) -> vec3f {
    let ahead = point_at(pixel + step) - here;
    let behind = here - point_at(pixel - step);
    return select(behind, ahead, abs(ahead.z) < abs(behind.z));
}

// Looks along a spiral for points that rise above this one's plane.
// The spiral turns through a 4 by 4 pattern of pixels, which the blur then averages.
@fragment
fn occlusion_fragment(in: ScreenFragment) -> @location(0) vec4f {
    const SAMPLES = 4 + 6 * QUALITY;
    let pixel = vec2i(in.pixel.xy);
    let here = point_at(pixel);
    let normal = normalize(cross(tangent(pixel, here, vec2i(0, 1)), tangent(pixel, here, vec2i(1, 0))));
    let reach = min(REACH, REACH_SHARE * scaling_depth(here.z));
    let radius = reach / (scaling_depth(here.z) * frame.lens.y) * 0.5 * f32(textureDimensions(distances).y);
    if radius < 2.0 {
        return vec4f(1.0);
    }
    let place = (pixel.x & 3) + 4 * (pixel.y & 3);
    let phase = (f32((place * 7) & 15) + 0.5) / 16.0;
    let first_angle = f32(place) * PI / 8.0;
    var direction = vec2f(cos(first_angle), sin(first_angle));
    var hidden = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        let along = (f32(index) + phase) / f32(SAMPLES);
        let gap = point_at(pixel + vec2i(round(direction * (1.0 + radius * along * sqrt(along))))) - here;
        let squared = dot(gap, gap) + 1e-12;
        hidden += saturate(dot(gap, normal) * inverseSqrt(squared) - 0.08) * saturate(1.3 - squared / (reach * reach));
        direction = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * direction;
    }
    return vec4f(saturate(1.0 - 2.2 * hidden / f32(SAMPLES)));
}

// Over one tile of the pattern, leaving out what lies at another depth.
@fragment
fn blur_fragment(in: ScreenFragment) -> @location(0) vec4f {
    let pixel = vec2i(in.pixel.xy);
    let depth = depth_at(pixel);
    let last = vec2i(textureDimensions(image)) - 1;
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let other = clamp(pixel + vec2i(tap & 3, tap >> 2u) - 2, vec2i(0), last);
        let likeness = saturate(2.0 - 50.0 * abs(depth_at(other) - depth) / depth);
        sum += likeness * vec2f(textureLoad(image, other, 0).r, 1.0);
    }
    return vec4f(mix(0.12, 1.0, sum.x / sum.y));
}

fn color_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(image, image_sampler, uv, 0.0);
}

// Blurs along edges and not across them, where there is no multisampling.
@fragment
fn smoothing_fragment(in: ScreenFragment) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(image));
    let pixel = vec2i(in.uv * vec2f(size));
    let low = max(pixel - 1, vec2i(0));
    let high = min(pixel + 1, size - 1);
    let corners = vec4f(
        textureLoad(image, low, 0).g,
        textureLoad(image, vec2i(high.x, low.y), 0).g,
        textureLoad(image, vec2i(low.x, high.y), 0).g,
        textureLoad(image, high, 0).g,
    );
    let along = vec2f(dot(corners, vec4f(1.0, 1.0, -1.0, -1.0)), dot(corners, vec4f(-1.0, 1.0, -1.0, 1.0)));
    let contrast = max(abs(along.x), abs(along.y));
    let step = along / (max(contrast, 1e-3) * vec2f(size)) * smoothstep(0.05, 0.2, contrast);
    return 0.5 * (color_at(in.uv + 0.55 * step) + color_at(in.uv - 0.55 * step));
}
