// The composite pass of a layer with a `colorBlendMode`. It blends the layer's image with the framebuffer.

#include "common_blending.h"
#include "walld/behind.h"

uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

void main() {
    vec4 layer = texSample2D(g_Texture0, v_TexCoord);
    gl_FragColor = vec4(ApplyBlending(0, walld_behind(), layer.rgb, layer.a), 1.0);
}
