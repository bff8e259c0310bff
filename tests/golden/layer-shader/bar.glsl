void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    float bar = step(uv.x, 0.25 * iTime) * step(0.75, uv.y);
    fragColor = vec4(mix(vec3(0.8, floor(uv * 4.0) / 4.0), vec3(0.0), bar), 1.0);
}
