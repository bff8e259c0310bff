fn background(pos: vec2f) -> vec4f {
    let uv = pos / u.resolution;
    let disc = 1.0 - smoothstep(14.0, 18.0, distance(pos, vec2f(20.0 + 40.0 * u.time, 30.0)));
    let steps = vec4f(props.tint, floor(uv.x * 6.0) / 5.0 * step(0.5, uv.y));
    return mix(steps, u.ink, disc);
}
