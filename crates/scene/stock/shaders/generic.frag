// The oldest shader for meshes, which takes the legacy lights and may have a lightmap.

#include "walld/legacy_model.h"

uniform sampler2D g_Texture2; // {"combo": "WALLD_HAS_SLOT_2"}
uniform sampler2D g_Texture3; // {"default": "_rt_Reflection"}
uniform float g_TintAlpha; // {"material": "Alpha", "default": 0}

varying vec2 v_SecondTexCoord;

// Without a normal map, the lightmap moves up into slot 1.
#if LIGHTMAP && WALLD_HAS_SLOT_2
#define WALLD_LIGHTMAP g_Texture2
#elif LIGHTMAP
#define WALLD_LIGHTMAP g_Texture1
#undef NORMALMAP
#endif

void main() {
    vec4 color = walld_albedo();
#if DIFFUSETINT
    color *= vec4(g_TintColor, g_TintAlpha);
#endif
#if NORMALMAP
    vec3 normal = walld_from_map(DecompressNormal(texSample2D(g_Texture1, v_TexCoord)));
#else
    vec3 normal = normalize(v_Normal);
#endif
#if LIGHTMAP
    color.rgb = walld_lit(color.rgb, normal, texSample2D(WALLD_LIGHTMAP, v_SecondTexCoord).rgb);
#else
    color.rgb = walld_lit(color.rgb, normal, vec3(1.0));
#endif
#if REFLECTION
    color.rgb += walld_mirrored(g_Texture3, normal);
#endif
    gl_FragColor = color;
}
