uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;

void main() {
    float cover = 1.0 - smoothstep(0.2, 0.35, distance(v_TexCoord, vec2(0.4, 0.4)));
    vec4 color = texSample2D(g_Texture0, v_TexCoord);
    gl_FragColor = mix(color, vec4(1.0, 0.2, 0.8, 1.0), cover);
}
