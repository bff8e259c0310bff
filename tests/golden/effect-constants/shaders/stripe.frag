// [COMBO] {"combo": "VERTICAL", "default": 0}
// [COMBO] {"combo": "BLENDMODE", "default": 0}
#include "common_blending.h"

uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform vec3 g_Stripe; // {"material": "color", "default": "1 1 1"}
uniform float g_Width; // {"material": "width", "default": 0.25}

void main() {
    vec4 color = texSample2D(g_Texture0, v_TexCoord);
#if VERTICAL
    float along = v_TexCoord.x;
#else
    float along = v_TexCoord.y;
#endif
    gl_FragColor = vec4(ApplyBlending(BLENDMODE, color.rgb, g_Stripe, 0.8 * step(along, g_Width)), color.a);
}
