fn background(pos: vec2f) -> vec4f {
    let uv = pos / u.resolution;
    let disc = 1.0 - smoothstep(0.18, 0.22, distance(uv, vec2f(0.2 + cycle(4.0), 0.3)));
    return vec4f(mix(vec3f(floor(uv * 4.0) / 4.0, 0.6), vec3f(1.0), disc), 1.0 - 0.6 * step(0.75, uv.y));
}
