// Draws the lowest levels of each cell of a texture into the left half of the target, and the highest into the right.

const SIDE = 128;

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn extremes(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(source));
    let cell = vec2i(position.xy) % SIDE;
    // A filter also reads the texels just outside the cell, which at an edge may be those of the opposite edge.
    let first = cell * size / SIDE - 1;
    let last = ((cell + 1) * size + SIDE - 1) / SIDE;
    var lowest = vec4f(1.0);
    var highest = vec4f(0.0);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let place = vec2i(x, y);
            let wrapped = select(select(place, vec2i(0), place >= size), size - 1, place < vec2i(0));
            let texel = textureLoad(source, wrapped, 0);
            lowest = min(lowest, texel);
            highest = max(highest, texel);
        }
    }
    return select(highest, lowest, position.x < f32(SIDE));
}
