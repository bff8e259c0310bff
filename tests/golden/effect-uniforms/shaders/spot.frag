uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform mat4 g_EffectTextureProjectionMatrix;
uniform vec2 g_PointerPosition;
uniform vec3 g_Screen;

void main() {
    vec2 across = vec2(v_TexCoord.x, 1.0 - v_TexCoord.y) * 2.0 - 1.0;
    vec2 screen = mul(vec4(across, 0.0, 1.0), g_EffectTextureProjectionMatrix).xy * vec2(0.5, -0.5) + 0.5;
    float spot = 1.0 - smoothstep(14.0, 18.0, length((screen - g_PointerPosition) * g_Screen.xy));
    gl_FragColor = mix(texSample2D(g_Texture0, v_TexCoord), vec4(1.0, 0.0, 1.0, 1.0), spot);
}
