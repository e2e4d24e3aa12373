// The sun, its shadows, the sky, and how a material answers them. Light is linear until `display`.

@group(2) @binding(0) var shadow_maps: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var occlusion_map: texture_2d<f32>;
@group(2) @binding(3) var occlusion_sampler: sampler;

// What a white matte face square to the sun gives back.
const SUNLIGHT = vec3f(1.0, 0.89, 0.72) * 2.0;
const ZENITH = vec3f(0.05, 0.19, 0.7);
const HORIZON = vec3f(0.62, 0.88, 1.35);
// The mean light from above, and from below.
const SKYLIGHT = vec3f(0.38, 0.48, 0.68);
const GROUND_BOUNCE = vec3f(0.36, 0.32, 0.26);
// Metres of air that hide 63 % of what lies behind them.
const VISIBILITY = 520.0;
// A cascade's depth range, in half widths. `render/sun.rs` has the same.
const CASCADE_DEPTH = 64.0;

struct Material {
    // Linear.
    color: vec3f,
    normal: vec3f,
    roughness: f32,
    metalness: f32,
    // The share of its colour that it gives off.
    glow: f32,
}

fn clear_sky(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let squared = low * low;
    let sunward = saturate(dot(direction, frame.sun.xyz));
    let halo = sunward * sunward * sunward;
    return mix(ZENITH, HORIZON, squared * squared * squared * mix(low, 1.0, squared)) + SUNLIGHT * 0.2 * halo * halo * direction.y;
}

// With clouds, the sun's disc, and two ranges of far hills.
fn sky(direction: vec3f) -> vec3f {
    var light = clear_sky(vec3f(direction.x, max(direction.y, 0.0), direction.z));
    light += SUNLIGHT * 8.0 * smoothstep(0.9994, 0.9998, dot(direction, frame.sun.xyz));
    let overhead = direction.xz / (abs(direction.y) + 0.16) * 1.5 + vec2f(3.0, 11.0);
    let density = layered_noise(overhead, 3 + QUALITY);
    let cloud = mix(vec3f(2.6, 2.5, 2.4), vec3f(0.95, 1.1, 1.4), smoothstep(0.15, 0.65, density));
    light = mix(light, cloud, smoothstep(0.06, 0.38, density) * smoothstep(0.015, 0.16, direction.y));
    if direction.y < 0.08 {
        let bearing = normalize(direction.xz + 1e-6);
        for (var range = 0.0; range < 2.0; range += 1.0) {
            let height = 0.036 - 0.018 * range + 0.036 * layered_noise(bearing * (4.0 + 2.0 * range) + 9.0 * range, 2 + QUALITY);
            let clearness = (0.3 + 0.14 * range) * smoothstep(-0.012, 0.035 - 0.012 * range, direction.y);
            light = mix(light, mix(HORIZON, vec3f(0.05, 0.16, 0.26), clearness), saturate((height - direction.y) * 900.0));
        }
    }
    return light;
}

// A filmic curve with a short toe, and then sRGB's transfer function where the target does not apply it.
fn display(light: vec3f) -> vec4f {
    let mapped = saturate(light * (light + 0.07) / (light * (0.97 * light + 0.43) + 0.15));
    // Within 1 % of sRGB's curve, and much quicker in software.
    let encoded = 1.12 * sqrt(mapped + 2e-4) - 0.104 * mapped - 0.016;
    return vec4f(select(encoded, mapped, TARGET_IS_SRGB), 1.0);
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

// Choosing is much quicker in software than an index that differs from pixel to pixel.
fn cascade_at(index: i32) -> vec4f {
    let near = select(frame.cascades[0], frame.cascades[1], index == 1);
    return select(near, select(frame.cascades[2], frame.cascades[3], index == 3), CASCADES > 2 && index > 1);
}

// The share of the sun that one cascade lets through. `position` and `normal` are in the sun's frame.
fn cascade_light(index: i32, position: vec3f, normal: vec3f) -> f32 {
    const TAPS = select(2 + QUALITY, 1, QUALITY == LOW);
    const GRID = vec2f(2.0, f32((CASCADES + 1) / 2));
    let cascade = cascade_at(index);
    let texel = frame.sun.w;
    let at = (position - cascade.xyz) * cascade.w + normal * texel * 1.3;
    let tile = vec2f(f32(index & 1), f32(index >> 1u));
    // Each tap is compared with the receiver's own plane, so a wide filter needs no wide bias.
    let slope = -normal.xy / max(normal.z, 0.15);
    var sum = vec2f(0.0);
    for (var tap = 0; tap < TAPS * TAPS; tap++) {
        let step = vec2f(f32(tap % TAPS), f32(tap / TAPS)) - 0.5 * f32(TAPS - 1);
        let tent = 0.5 * f32(TAPS) + 0.5 - abs(step);
        let offset = step * texel * (0.9 + 0.15 * f32(QUALITY));
        let depth = 0.5 + (at.z + dot(slope, offset) + 0.5 * texel) / CASCADE_DEPTH;
        let uv = (clip_to_uv(at.xy + offset) + tile) / GRID;
        sum += tent.x * tent.y * vec2f(textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, depth), 1.0);
    }
    return sum.x / sum.y;
}

// 0 at a cascade's centre, and 1 at its edge.
fn way_out(index: i32, position: vec3f) -> f32 {
    let at = abs(position - cascade_at(index).xyz) * cascade_at(index).w;
    return max(max(at.x, at.y), at.z * 2.0 / CASCADE_DEPTH);
}

// From the finest cascade that holds the point. Each fades into the next, and the last into full sun.
fn sunlit(world_position: vec3f, world_normal: vec3f) -> f32 {
    const EDGE = 0.98;
    let position = (frame.to_sun_frame * vec4f(world_position, 0.0)).xyz;
    let normal = (frame.to_sun_frame * vec4f(world_normal, 0.0)).xyz;
    var index = CASCADES - 1;
    for (var finer = CASCADES - 2; finer >= 0; finer--) {
        index = select(index, finer, way_out(finer, position) < EDGE);
    }
    let is_last = index == CASCADES - 1;
    let fade = select(0.0, smoothstep(0.85, EDGE, way_out(index, position)), is_last || QUALITY > LOW);
    var beyond = 1.0;
    if QUALITY > LOW && !is_last && fade > 0.0 {
        beyond = cascade_light(index + 1, position, normal);
    }
    return mix(cascade_light(index, position, normal), beyond, fade);
}

// `true_normal` is the mesh's, without bumps: a bump on a face that is turned away gets no sun.
fn sun_on(position: vec3f, normal: vec3f, true_normal: vec3f) -> f32 {
    let facing = saturate(dot(normal, frame.sun.xyz)) * saturate(8.0 * dot(true_normal, frame.sun.xyz));
    if facing == 0.0 {
        return 0.0;
    }
    return facing * sunlit(position, true_normal);
}

// The share of the sky and ground that a point sees.
fn openness(position: vec3f) -> f32 {
    if QUALITY == LOW {
        return 1.0;
    }
    let clip = frame.view_projection * vec4f(position, 1.0);
    return textureSampleLevel(occlusion_map, occlusion_sampler, clip_to_uv(clip.xy / clip.w), 0.0).r;
}

// What white gives back, with this share of the sun and of the surroundings.
fn diffuse_light(normal: vec3f, sun: f32, open: f32) -> vec3f {
    return SUNLIGHT * sun * mix(open, 1.0, 0.65) + open * mix(GROUND_BOUNCE, SKYLIGHT, 0.5 + 0.5 * normal.y);
}

// Lambert's diffuse, and a GGX highlight with Schlick's Fresnel term.
fn shade(material: Material, position: vec3f, true_normal: vec3f) -> vec3f {
    let normal = material.normal;
    let view = -normalize(position);
    let half_way = normalize(view + frame.sun.xyz);
    let to_eye = saturate(dot(normal, view));
    let to_sun = saturate(dot(normal, frame.sun.xyz));
    let reflectance = mix(vec3f(0.04), material.color, material.metalness);
    let diffuse = material.color * (1.0 - material.metalness);

    let width = material.roughness * material.roughness;
    let aligned = dot(normal, half_way);
    let lobe = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let masking = 0.5 / max(mix(2.0 * to_sun * to_eye, to_sun + to_eye, width), 1e-3);
    let highlight = lobe * lobe * masking * mix(reflectance, vec3f(1.0), fifth_power(1.0 - dot(view, half_way)));
    let sun = sun_on(position, normal, true_normal);

    // The surroundings in a mirror blur toward their mean as it gets rougher.
    let mirrored = reflect(-view, normal);
    let blur = 0.02 + 1.5 * width;
    let above = mix(clear_sky(mirrored), SKYLIGHT, material.roughness);
    let below = GROUND_BOUNCE * (0.2 - 0.5 * mirrored.y + 0.4 * material.roughness);
    let surroundings = mix(below, above, smoothstep(-blur, blur, mirrored.y));
    let smoothness = 1.0 - material.roughness;
    let sheen = mix(reflectance, max(vec3f(smoothness * smoothness), reflectance), fifth_power(1.0 - to_eye));

    let open = openness(position);
    return diffuse * diffuse_light(normal, sun, open) + SUNLIGHT * sun * highlight + open * sheen * surroundings
        + material.color * material.glow;
}

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

fn through_haze(light: vec3f, position: vec3f) -> vec3f {
    let depth = length(position) / VISIBILITY;
    return mix(HORIZON, light, exp(-depth * (0.35 + 1.6 * depth)));
}
