// Composites the layer's image over the part of the framebuffer that lies behind it.

#include "walld/behind.h"

uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

void main() {
    vec4 layer = texSample2D(g_Texture0, v_TexCoord);
    gl_FragColor = vec4(mix(walld_behind(), layer.rgb, layer.a), 1.0);
}
