uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;

void main() {
#if DIRECTDRAW
    float band = smoothstep(0.0, 0.1, 0.2 - abs(v_TexCoord.x - 0.2 - v_TexCoord.y * 0.5));
    gl_FragColor = vec4(0.8, 0.6, 0.2, band * (1.0 - v_TexCoord.y));
#else
    gl_FragColor = vec4(1.0, 0.0, 0.0, 1.0);
#endif
}
