// From a texel to a colour, and from that to what is blended. Everything comes out premultiplied, so
// one blend state serves all three ways to blend.

// `Blend`
const OPAQUE = 0u;
const ADDITIVE = 2u;
// For the image that a chain starts from.
const UNBLENDED = 3u;
// `Reading`
const PREMULTIPLIED = 1u;
const RED_IS_ALPHA = 2u;
const GREY_AND_ALPHA = 3u;

fn straight(texel: vec4f, reading: u32) -> vec4f {
    var color = select(texel, vec4f(texel.rgb / max(texel.a, 1e-6), texel.a), reading == PREMULTIPLIED);
    color = select(color, vec4f(1.0, 1.0, 1.0, texel.r), reading == RED_IS_ALPHA);
    return select(color, texel.rrrg, reading == GREY_AND_ALPHA);
}

fn blended(unbounded: vec4f, blend: u32) -> vec4f {
    let color = saturate(unbounded);
    let alpha = select(color.a, 1.0, blend == OPAQUE);
    return select(vec4f(color.rgb * alpha, select(alpha, 0.0, blend == ADDITIVE)), color, blend == UNBLENDED);
}
