uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform sampler2D g_Texture1; // {"default": "util/white", "combo": "MASK"}

void main() {
    vec4 color = texSample2D(g_Texture0, v_TexCoord);
    color.rgb = mix(color.rgb, 1.0 - color.rgb, texSample2D(g_Texture1, v_TexCoord).r);
#if MASK
    color.a = 1.0 - 0.6 * step(0.75, v_TexCoord.y);
#endif
    gl_FragColor = color;
}
