// Makes a layer's image of the sprites in a buffer. Additive ones cover nothing, so their colour stands in for alpha.

uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

void main() {
    vec4 sprites = texSample2D(g_Texture0, v_TexCoord);
    float alpha = saturate(max(max(sprites.r, sprites.g), max(sprites.b, sprites.a)));
    gl_FragColor = vec4(sprites.rgb / max(alpha, 1e-6), alpha);
}
