// The material that each kind of surface has at a point. Patterns fade before they get finer than a pixel.

// Places in `render::Surface`.
const GLOSS = 1u;
const METAL = 2u;
const STRIPES = 4u;
const PLANKS = 5u;
const TREAD = 6u;
const LAMP = 7u;
const ASPHALT = 9u;
const WINDOW = 12u;

// A point of a shape, in the shape's own frame, in metres.
struct Spot {
    position: vec3f,
    normal: vec3f,
    half_size: vec3f,
    // The two coordinates that run along its face, and a pixel's size in them.
    at: vec2f,
    pixel: vec2f,
}

// The two parts of `vector` that run along the face with this normal.
fn on_face(vector: vec3f, normal: vec3f) -> vec2f {
    let side = abs(normal);
    return select(select(vector.xy, vector.zy, side.x > side.z), vector.xz, side.y > max(side.x, side.z));
}

// How much of a pixel of size `blur` is covered by lines of `width`, one at each whole number.
fn lines(at: vec2f, width: f32, blur: vec2f) -> vec2f {
    let high = at + 0.5 * (width + blur);
    let low = at + 0.5 * (width - blur);
    return ((floor(high) - floor(low)) * width + min(fract(high), vec2f(width)) - min(fract(low), vec2f(width))) / blur;
}

fn stripe(at: f32, width: f32, blur: f32) -> f32 {
    return lines(vec2f(at), width, vec2f(max(blur, 1e-3))).x;
}

fn either(cover: vec2f) -> f32 {
    return cover.x + cover.y - cover.x * cover.y;
}

// 1 while features of this size (m) span several pixels, and 0 once they span less than one.
fn resolved(spot: Spot, size: f32) -> f32 {
    return saturate(1.3 - 1.3 * max(spot.pixel.x, spot.pixel.y) / size);
}

// Blotches of about this size (m), as a change of brightness.
fn stains(spot: Spot, size: f32) -> f32 {
    return layered_noise(spot.at / size, 2 + QUALITY) * resolved(spot, 0.5 * size);
}

fn grain(spot: Spot, size: f32) -> f32 {
    return select(noise(spot.at / size) * resolved(spot, size), 0.0, QUALITY == LOW);
}

// Concrete slabs 5 m wide, scored each metre.
fn paving(spot: Spot, color: vec3f) -> Material {
    let slab = 0.16 * resolved(spot, 3.0) * (hash(floor(spot.at / 5.0)) - 0.5);
    let scores = 0.22 * either(lines(spot.at, 0.016, spot.pixel));
    let joints = 0.55 * either(lines(spot.at / 5.0, 0.008, spot.pixel / 5.0));
    let wear = 0.2 * stains(spot, 2.6) + 0.16 * grain(spot, 0.035);
    return Material(color * (1.0 + slab + wear) * (1.0 - scores) * (1.0 - joints), spot.normal, 0.85, 0.0, 0.0);
}

// Boards in a frame, with a brace across the sides.
fn planks(spot: Spot) -> f32 {
    let half_size = on_face(spot.half_size, spot.normal);
    let board = 0.3 * min(half_size.x, half_size.y);
    let inset = half_size - abs(spot.at) - 0.7 * board;
    let brace = abs(dot(spot.at, normalize(vec2f(half_size.y, -half_size.x)))) - 0.35 * board;
    let edge = min(min(inset.x, inset.y), select(brace, 1e3, abs(spot.normal.y) > 0.7));
    let groove = 1.0 - smoothstep(0.0, 0.14 * board + spot.pixel.x + spot.pixel.y, abs(edge - 0.04 * board));
    let row = floor(spot.at.y / board);
    let boards = (0.62 + 0.26 * hash(vec2f(row, 3.0))) * (1.0 - 0.7 * stripe(spot.at.y / board, 0.07, spot.pixel.y / board));
    let along = select(spot.at, spot.at.yx, inset.x < 0.0);
    let fibres = noise(along * vec2f(0.5, 11.0) / board + 5.0 * row) * resolved(spot, 0.12 * board);
    return select(boards, 1.05, edge < 0.0) * (1.0 - 0.55 * groove) * (1.0 + 0.3 * fibres);
}

// Slanted lugs about Y, which run over the shoulders and part of the way down the walls.
fn tread(spot: Spot, color: vec3f) -> Material {
    const LUGS = 22.0;
    let radius = length(spot.position.xz) / spot.half_size.x;
    let across = spot.position.y / spot.half_size.y;
    let around = atan2(spot.position.z, spot.position.x + 1e-6) * LUGS / (2.0 * PI) + 0.6 * abs(across) + 0.25 * sign(across);
    let blur = length(spot.pixel) * LUGS / (2.0 * PI * spot.half_size.x);
    let on_lugs = smoothstep(0.8, 0.84, radius);
    let groove = on_lugs * max(stripe(around, 0.36, blur), 1.0 - smoothstep(0.05, 0.1, abs(across)));
    let tangent = vec3f(-spot.position.z, 0.0, spot.position.x) / spot.half_size.x;
    let lean = -0.6 * sin(2.0 * PI * around) * on_lugs * saturate(1.0 - 2.0 * blur);
    let dust = vec3f(0.04, 0.035, 0.028) * on_lugs;
    return Material((color + dust) * (1.0 - 0.92 * groove), spot.normal + tangent * lean, 0.62 + 0.35 * groove, 0.0, 0.0);
}

// Upright corrugations inside a flat frame.
fn ribbed(spot: Spot, color: vec3f) -> Material {
    const PITCH = 0.3;
    let inset = on_face(spot.half_size, spot.normal) - abs(spot.at);
    let on_top = abs(spot.normal.y) > 0.7;
    let depth = smoothstep(0.12, 0.15, min(inset.x, inset.y)) * resolved(spot, 0.6 * PITCH);
    let phase = 2.0 * PI * select(spot.at.x, spot.at.y, on_top) / PITCH;
    let across = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), on_top || abs(spot.normal.x) > 0.7);
    let wave = sin(phase);
    let streaks = noise(spot.at * vec2f(2.2, 0.35)) * resolved(spot, 0.4);
    let tone = 1.0 + depth * (0.16 * clamp(2.0 * cos(phase), -1.0, 1.0) - 0.16) + 0.16 * streaks;
    return Material(color * tone, spot.normal + across * 0.7 * depth * wave * abs(wave), 0.5, 0.0, 0.0);
}

// Clumps that lean every way on a crown, and lie nearly flat on a lawn.
fn foliage(spot: Spot, color: vec3f) -> Material {
    let clumps = vec2f(layered_noise(spot.at * 1.3, 2 + QUALITY), layered_noise(spot.at.yx * 1.3 + 17.0, 1 + QUALITY)) * resolved(spot, 0.6);
    let dryness = noise(spot.at * 0.09) * resolved(spot, 8.0);
    let lean = select(0.9, 0.15, spot.normal.y > 0.9999);
    let tone = 1.0 + (0.25 + 0.5 * lean) * clumps.x + vec3f(0.7, 0.35, 0.1) * dryness + 0.4 * grain(spot, 0.12);
    return Material(color * tone, spot.normal + lean * vec3f(clumps.y, clumps.x, -clumps.y), 1.0, 0.0, 0.0);
}

fn stony(surface: u32, spot: Spot, color: vec3f) -> Material {
    let coarse = select(0.2, 0.55, surface == ASPHALT);
    let tone = 1.0 + 0.3 * stains(spot, 1.0 + 2.0 * coarse) + coarse * grain(spot, 0.02);
    return Material(color * tone, spot.normal, 1.0, 0.0, 0.0);
}

fn plain(surface: u32, spot: Spot, color: vec3f) -> Material {
    switch surface {
        case GLOSS: {
            return Material(color, spot.normal, 0.3, 0.0, 0.0);
        }
        case METAL: {
            return Material(color, spot.normal, 0.2, 0.82, 0.0);
        }
        case LAMP: {
            return Material(color * 0.25, spot.normal, 0.4, 0.0, 6.0);
        }
        case WINDOW: {
            // Real panes are never quite flat, which is what makes their reflections read as glass.
            let bulge = vec3f(0.0, 0.3 * sin(1.5 * (spot.position.y + 0.4 * spot.at.x)) - 0.6 * spot.normal.y, 0.0);
            return Material(color + 0.03, spot.normal + bulge, 0.14, 0.85, 0.0);
        }
        case STRIPES: {
            let dark = stripe((spot.at.x + spot.at.y) * 2.5, 0.5, (spot.pixel.x + spot.pixel.y) * 2.5);
            return Material(mix(color, vec3f(0.012), dark), spot.normal, 0.45, 0.0, 0.0);
        }
        default: {
            return Material(color, spot.normal, 0.7, 0.0, 0.0);
        }
    }
}

fn patterned(surface: u32, spot: Spot, color: vec3f) -> Material {
    if surface == TREAD {
        return tread(spot, color);
    }
    return plain(surface, spot, color * select(1.0, planks(spot), surface == PLANKS));
}
