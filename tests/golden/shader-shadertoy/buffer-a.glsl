void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float last = texture(iChannel0, fragCoord / iResolution.xy).r;
    fragColor = vec4(max(last * 0.85, square(fragCoord, vec2(20 + 10 * iFrame, 20 + 4 * iFrame))));
}
