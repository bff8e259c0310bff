// The composite pass of a layer that has a `colorBlendMode` or fog, or that is a puppet.

#include "common_blending.h"
#include "walld/behind.h"
#include "walld/fog.h"

uniform sampler2D g_Texture0;
// The clipping mask.
uniform sampler2D g_Texture1;

varying vec2 v_TexCoord;
varying vec2 v_InMask;
varying float v_Opacity;

void main() {
    vec4 layer = walld_fogged(texSample2D(g_Texture0, v_TexCoord));
#if WALLD_MESH
    layer.a *= v_Opacity;
#endif
#if WALLD_CLIPPED
    layer.a *= texSample2D(g_Texture1, v_InMask).r;
#endif
#if BLENDMODE && WALLD_MESH
    layer.rgb = ApplyBlending(0, walld_behind(), layer.rgb, 1.0);
#elif BLENDMODE
    layer = vec4(ApplyBlending(0, walld_behind(), layer.rgb, layer.a), 1.0);
#endif
    gl_FragColor = layer;
}
