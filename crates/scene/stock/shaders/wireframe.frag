// Draws the edges of the quad's two triangles, one pixel wide.

uniform vec4 g_Color4;

varying vec2 v_TexCoord;

void main() {
    vec3 along = vec3(v_TexCoord, v_TexCoord.x + v_TexCoord.y);
    vec3 away = vec3(min(along.xy, 1.0 - along.xy), abs(along.z - 1.0)) / fwidth(along);
    gl_FragColor = vec4(g_Color4.rgb, g_Color4.a * step(min(min(away.x, away.y), away.z), 1.0));
}
