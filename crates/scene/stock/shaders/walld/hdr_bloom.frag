// The bloom of an HDR scene. The combo STEP chooses the pass: 0 picks the bright part of the frame, 1 halves a level,
// 2 adds a level to the next larger one, and 3 adds the largest to the frame. Slot 1 always holds the frame.

uniform float g_Strength; // {"material": "bloomhdrstrength"}
uniform float g_Threshold; // {"material": "bloomhdrthreshold"}
uniform float g_Feather; // {"material": "bloomhdrfeather"}
uniform float g_Scatter; // {"material": "bloomhdrscatter"}
uniform float g_Iterations; // {"material": "bloomhdriterations"}
uniform vec3 g_Tint; // {"material": "bloomtint"}
uniform sampler2D g_Texture0;
uniform sampler2D g_Texture1;
uniform vec4 g_Texture0Texel;
uniform vec4 g_Texture1Texel;

varying vec2 v_TexCoord;

float level_count() {
    return clamp(min(floor(g_Iterations), floor(log2(min(g_Texture1Texel.z, g_Texture1Texel.w)))), 1.0, 8.0);
}

// Level 0 has half the size of the frame.
float source_level() {
    return floor(log2(max(g_Texture1Texel.z, g_Texture1Texel.w) / max(g_Texture0Texel.z, g_Texture0Texel.w)) + 0.001) - 1.0;
}

vec3 bilinear(vec2 uv) {
    return texSample2DLod(g_Texture0, uv, 0.0).rgb;
}

// Four bilinear samples make one of a cubic B-spline.
vec3 bicubic(vec2 uv) {
    vec2 position = uv * g_Texture0Texel.zw - 0.5;
    vec2 t = fract(position);
    vec2 first = (1.0 - t) * (1.0 - t) * (1.0 - t) / 6.0;
    vec2 second = (4.0 - 6.0 * t * t + 3.0 * t * t * t) / 6.0;
    vec2 fourth = t * t * t / 6.0;
    vec2 far_weight = 1.0 - first - second;
    vec2 near = (floor(position) - 0.5 + second / (first + second)) * g_Texture0Texel.xy;
    vec2 far = (floor(position) + 1.5 + fourth / far_weight) * g_Texture0Texel.xy;
    vec3 top = mix(bilinear(near), bilinear(vec2(far.x, near.y)), far_weight.x);
    return mix(top, mix(bilinear(vec2(near.x, far.y)), bilinear(far), far_weight.x), far_weight.y);
}

// Averages four samples that lie `reach` pixels of the frame away along both axes.
#define BOX(filtered, reach) ( \
    filtered(v_TexCoord + vec2(-1.0, -1.0) * (reach) * g_Texture1Texel.xy) \
    + filtered(v_TexCoord + vec2(1.0, -1.0) * (reach) * g_Texture1Texel.xy) \
    + filtered(v_TexCoord + vec2(-1.0, 1.0) * (reach) * g_Texture1Texel.xy) \
    + filtered(v_TexCoord + vec2(1.0, 1.0) * (reach) * g_Texture1Texel.xy)) / 4.0

void main() {
#if STEP == 0
    vec3 color = max(BOX(bilinear, 1.0), 0.0);
    float brightest = max(color.r, max(color.g, color.b));
    float knee = g_Threshold * g_Feather;
    float soft = clamp(brightest - g_Threshold + knee, 0.0, 2.0 * knee);
    float excess = max(soft * soft / (4.0 * (knee + 0.00001)), brightest - g_Threshold);
    float gain = g_Strength / (1.0 + pow(max(g_Scatter, 1e-6), max(level_count(), 2.0) - 2.0));
    color *= excess / max(brightest, 0.00001) * gain * g_Tint;
#elif STEP == 1
    vec3 color = BOX(bilinear, exp2(source_level() + 1.0));
#elif STEP == 2
    float level = source_level();
    vec3 color = vec3(0.0);
    if (level < level_count() - 2.0) color = g_Scatter * BOX(bilinear, exp2(level));
    else if (level < level_count()) color = g_Scatter * BOX(bicubic, exp2(level));
#else
    vec3 color = saturate(texSample2D(g_Texture1, v_TexCoord).rgb + BOX(bilinear, 1.0));
#endif
    gl_FragColor = vec4(color, 1.0);
}
