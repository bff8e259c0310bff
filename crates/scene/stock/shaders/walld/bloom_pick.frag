// The first pass of bloom. It scales the frame down, keeps what is brighter than the threshold, and saturates it.

uniform float g_Strength; // {"material": "bloomstrength"}
uniform float g_Threshold; // {"material": "bloomthreshold"}
uniform vec3 g_Tint; // {"material": "bloomtint"}
uniform vec4 g_Texture0Texel;
uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

vec3 beside(float x, float y) {
    return texSample2D(g_Texture0, v_TexCoord + vec2(x, y) * g_Texture0Texel.xy).rgb;
}

void main() {
    vec3 color = (beside(-1.0, -1.0) + beside(1.0, -1.0) + beside(-1.0, 1.0) + beside(1.0, 1.0)) / 4.0;
    color *= saturate(max(color.r, max(color.g, color.b)) - g_Threshold);
    color = 2.0 * color - dot(color, vec3(0.2989, 0.587, 0.114));
    gl_FragColor = vec4(max(color * g_Strength * g_Tint, 0.0), 1.0);
}
