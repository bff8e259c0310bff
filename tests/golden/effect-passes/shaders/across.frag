#include "common_blur.h"

uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform vec4 g_Texture0Resolution;

void main() {
    gl_FragColor = blur13a(v_TexCoord, vec2(1.0, 0.0) / g_Texture0Resolution.xy);
}
