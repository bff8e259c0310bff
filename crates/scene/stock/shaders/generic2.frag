// A tinted mesh that takes the legacy lights.

#include "walld/legacy_model.h"

uniform sampler2D g_Texture2; // {"default": "_rt_Reflection"}
uniform float g_TintAlpha; // {"material": "Alpha", "default": 1}
// Wallpaper Engine misspells this key.
uniform float g_Brightness; // {"material": "Brigtness", "default": 1}

void main() {
    vec4 color = walld_albedo() * vec4(g_TintColor, g_TintAlpha);
#if NORMALMAP
    vec3 normal = walld_from_map(DecompressNormal(texSample2D(g_Texture1, v_TexCoord)));
#else
    vec3 normal = normalize(v_Normal);
#endif
    color.rgb = walld_lit(color.rgb, normal, vec3(1.0));
#if REFLECTION
    color.rgb += walld_mirrored(g_Texture2, normal);
#endif
#if HDR
    color.rgb *= g_Brightness;
#endif
    gl_FragColor = color;
}
