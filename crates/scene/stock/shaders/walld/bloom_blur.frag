// The second and third pass of bloom: a Gaussian blur that is horizontal, or vertical with the combo VERTICAL.

uniform vec4 g_Texture0Texel;
uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

// Sums the taps at this many steps to both sides. A step is 8 pixels of the frame, which is two texels of the
// horizontal pass's quarter-size input, and one texel of the vertical pass's eighth-size input.
vec4 pair(float steps) {
    vec2 offset = steps * g_Texture0Texel.xy * (VERTICAL == 1 ? vec2(0.0, 1.0) : vec2(2.0, 0.0));
    return texSample2D(g_Texture0, v_TexCoord + offset) + texSample2D(g_Texture0, v_TexCoord - offset);
}

void main() {
    gl_FragColor = texSample2D(g_Texture0, v_TexCoord) * 0.171834 + pair(1.0) * 0.156756 + pair(2.0) * 0.119007
        + pair(3.0) * 0.075189 + pair(4.0) * 0.039533 + pair(5.0) * 0.017298 + pair(6.0) * 0.006299;
}
