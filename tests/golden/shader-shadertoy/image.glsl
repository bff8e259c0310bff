void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    fragColor = vec4(mix(texture(iChannel1, uv).rgb, vec3(1.0, 0.1, 0.6), texture(iChannel0, uv).r), 1.0);
}
