// Draws a tinted texture that can scroll, and can be multiplied by a second texture. This shader also stands for
// genericimage2, 3 and 4 without light. A layer that needs only a tint is drawn as a plain quad, without it.

#include "common_fragment.h"
#include "walld/fog.h"

uniform float g_Time;
uniform vec4 g_Color4;
uniform float g_Brightness; // {"material": "Brightness", "default": 1}
uniform float g_Bright; // {"material": "Bright", "default": 1}
uniform float g_Opacity; // {"material": "Alpha", "default": 1}
uniform float g_Power; // {"material": "Power", "default": 1}
uniform float g_ScrollX; // {"material": "Scroll 1 X", "default": 0}
uniform float g_ScrollY; // {"material": "Scroll 1 Y", "default": 0}
uniform float g_SecondScrollX; // {"material": "Scroll 2 X", "default": 0}
uniform float g_SecondScrollY; // {"material": "Scroll 2 Y", "default": 0}
uniform sampler2D g_Texture1;
uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;
varying float v_Opacity;

vec2 scrolled(vec2 speed) {
#if WALLD_SCROLLS
    return v_TexCoord + speed * abs(speed) * g_Time;
#else
    return v_TexCoord;
#endif
}

void main() {
    vec4 color = ConvertTexture0Format(texSample2D(g_Texture0, scrolled(vec2(g_ScrollX, g_ScrollY))));
#if MULTI
    color *= texSample2D(g_Texture1, scrolled(vec2(g_SecondScrollX, g_SecondScrollY)));
#endif
    color *= g_Color4 * vec4(CAST3(g_Brightness * g_Bright), g_Opacity);
#if WALLD_MESH
    color.a *= v_Opacity;
#endif
    if (g_Power != 1.0) color.rgb = pow(max(color.rgb, 1e-10), CAST3(g_Power));
    gl_FragColor = walld_fogged(color);
}
