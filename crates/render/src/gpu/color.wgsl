// Turns a texel into a colour, and a colour into the value that is blended. That value is premultiplied, so one blend
// state serves all three blend modes.

// The numbers of `Blend`.
const OPAQUE = 0u;
const ADDITIVE = 2u;
// Leaves the colour straight, for the image that an effect chain starts from.
const UNBLENDED = 3u;
// This is added to any of those in an HDR scene.
const EXCEEDS_WHITE = 4u;

// The numbers of `ChannelLayout`.
const PREMULTIPLIED = 1u;
const RED_IS_ALPHA = 2u;
const GREY_AND_ALPHA = 3u;

fn to_straight(texel: vec4f, channels: u32) -> vec4f {
    var color = select(texel, vec4f(texel.rgb / max(texel.a, 1e-6), texel.a), channels == PREMULTIPLIED);
    color = select(color, vec4f(1.0, 1.0, 1.0, texel.r), channels == RED_IS_ALPHA);
    return select(color, texel.rrrg, channels == GREY_AND_ALPHA);
}

fn to_blend_source(unclamped: vec4f, blend_and_range: u32) -> vec4f {
    let blend = blend_and_range % EXCEEDS_WHITE;
    // This is the largest number that a half float holds.
    let brightest = select(1.0, 65504.0, blend_and_range >= EXCEEDS_WHITE);
    let color = clamp(unclamped, vec4f(0.0), vec4f(vec3f(brightest), 1.0));
    let alpha = select(color.a, 1.0, blend == OPAQUE);
    return select(vec4f(color.rgb * alpha, select(alpha, 0.0, blend == ADDITIVE)), color, blend == UNBLENDED);
}
