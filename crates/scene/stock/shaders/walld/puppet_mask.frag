// Draws a clipping mask from a puppet's image in slot 0, the mask that encloses it in slot 1, and its own texture.

uniform sampler2D g_Texture0;
uniform sampler2D g_Texture1;
uniform sampler2D g_Texture2; // {"default": "util/white"}
uniform vec4 g_Texture2Resolution;

varying vec2 v_TexCoord;
varying vec2 v_InMask;
varying float v_Opacity;

void main() {
    float painted = texSample2D(g_Texture2, v_TexCoord * g_Texture2Resolution.zw / g_Texture2Resolution.xy).r;
    float image = texSample2D(g_Texture0, v_TexCoord).a;
    float alpha = mix(image * image * image * image, image, painted) * v_Opacity;
#if ENCLOSED
    alpha *= texSample2D(g_Texture1, v_InMask).r;
#endif
    gl_FragColor = vec4(vec3(INVERTED == 1 ? 1.0 - painted * alpha : painted * alpha), alpha);
}
