// The last pass of bloom. It adds the blurred highlights to the frame.

uniform sampler2D g_Texture1;
uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

void main() {
    gl_FragColor = vec4(texSample2D(g_Texture0, v_TexCoord).rgb + texSample2D(g_Texture1, v_TexCoord).rgb, 1.0);
}
