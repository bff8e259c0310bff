// Gaussian blurs of texture slot 0 with 13, 7 and 3 taps, along a line or around a centre.
// The functions whose names end in `a` also blur alpha.

vec2 blurRotateVec2(vec2 point, float angle) {
    return point * cos(angle) + vec2(-point.y, point.x) * sin(angle);
}

// The argument of each kernel is a macro that samples the texture a given number of steps from the middle. Fractional
// steps let bilinear filtering read two texels at once.
#define WALLD_KERNEL13(tap) (tap(0.0) * 0.197641 + (tap(1.4092) + tap(-1.4092)) * 0.295986 \
    + (tap(3.297935) + tap(-3.297935)) * 0.093533 + (tap(5.20629) + tap(-5.20629)) * 0.011661)
#define WALLD_KERNEL7(tap) \
    (tap(2.351564) * 0.202818 + tap(0.469434) * 0.404486 + tap(-1.4092) * 0.321393 + tap(-3.0) * 0.071303)
#define WALLD_KERNEL3(tap) (tap(0.0) * 0.5 + (tap(1.0) + tap(-1.0)) * 0.25)

#define WALLD_ALONG(steps) texSample2D(g_Texture0, uv + stride * steps)
#define WALLD_AROUND(steps) texSample2D(g_Texture0, centre + blurRotateVec2(uv - centre, 0.025 * amount * steps))

#define WALLD_BLURS(taps) \
    vec4 blur##taps##a(vec2 uv, vec2 stride) { return WALLD_KERNEL##taps(WALLD_ALONG); } \
    vec3 blur##taps(vec2 uv, vec2 stride) { return blur##taps##a(uv, stride).rgb; } \
    vec4 blurRadial##taps##a(vec2 uv, vec2 centre, float amount) { return WALLD_KERNEL##taps(WALLD_AROUND); }

WALLD_BLURS(13)
WALLD_BLURS(7)
WALLD_BLURS(3)
