// The glow in the air around a point light, or with the combo SPOT in the cone of a spot light.

#include "walld/cookie.h"

// Rows 0 to 2 give the start of the ray at the quad's corner, from the light, and its steps to the right and down.
// Rows 3 to 5 give the ray's direction in the same way.
uniform vec4 g_WalldLightVolume[11];
#define RADIUS g_WalldLightVolume[0].w
#define COLOR g_WalldLightVolume[6].rgb
#define EXPONENT g_WalldLightVolume[6].w
#define AXIS g_WalldLightVolume[7].xyz
#define OUTER_COSINE g_WalldLightVolume[8].x
#define INNER_COSINE g_WalldLightVolume[8].y
#define COOKIE_RIGHT g_WalldLightVolume[9].xyz
#define COOKIE_UP g_WalldLightVolume[10].xyz
#define USES_COOKIE (g_WalldLightVolume[10].w > 0.0)

#if SPOT && WALLD_COOKIE
#define SAMPLES 32
#else
#define SAMPLES 8
#endif

varying vec2 v_TexCoord;

vec3 at_fragment(int first_row) {
    return g_WalldLightVolume[first_row].xyz + v_TexCoord.x * g_WalldLightVolume[first_row + 1].xyz
        + v_TexCoord.y * g_WalldLightVolume[first_row + 2].xyz;
}

// Cuts a span of a ray down to what lies in a cone that is narrower than a half space.
vec2 within_cone(vec2 span, vec3 start, vec3 direction, float cosine) {
    float slope = dot(direction, AXIS);
    float ahead = dot(start, AXIS);
    float a = slope * slope - cosine * cosine;
    float b = slope * ahead - cosine * cosine * dot(start, direction);
    float discriminant = b * b - a * (ahead * ahead - cosine * cosine * dot(start, start));
    vec2 roots = -b / a + vec2(-1.0, 1.0) * sqrt(max(discriminant, 0.0)) / abs(a);
    if (a < 0.0) return vec2(max(span.x, roots.x), min(span.y, roots.y));
    return slope > 0.0 ? vec2(max(span.x, roots.y), span.y) : vec2(span.x, min(span.y, roots.x));
}

vec3 emitted_towards(vec3 point) {
#if SPOT && WALLD_COOKIE
    if (USES_COOKIE) return walld_cookie(point, AXIS, COOKIE_RIGHT, COOKIE_UP);
#endif
#if SPOT
    return vec3(smoothstep(OUTER_COSINE, max(INNER_COSINE, OUTER_COSINE + 1e-6), dot(point, AXIS) / max(length(point), 1e-6)));
#else
    return vec3(1.0);
#endif
}

void main() {
    vec3 direction = normalize(at_fragment(3));
    // The ray is measured from where it comes closest to the light.
    float to_closest = -dot(at_fragment(0), direction);
    vec3 closest = at_fragment(0) + direction * to_closest;
    vec2 span = vec2(-1.0, 1.0) * sqrt(max(RADIUS * RADIUS - dot(closest, closest), 0.0));
#if !SCENE_ORTHO
    span.x = max(span.x, -to_closest);
#endif
#if SPOT
    // The corners of a cookie reach beyond the cone.
    float cosine = USES_COOKIE ? OUTER_COSINE * inversesqrt(2.0 - OUTER_COSINE * OUTER_COSINE) : OUTER_COSINE;
    if (cosine > 0.01) span = within_cone(span, closest, direction, cosine);
#endif
    if (!(span.y > span.x)) discard;
    vec3 sum = vec3(0.0);
    for (int i = 1; i <= SAMPLES; i++) {
        vec3 point = closest + direction * mix(span.x, span.y, float(i) / float(SAMPLES + 1));
        sum += pow(max(1.0 - length(point) / RADIUS, 1e-6), EXPONENT) * emitted_towards(point);
    }
    gl_FragColor = vec4(COLOR * (span.y - span.x) / RADIUS * sum / float(SAMPLES), 1.0);
}
