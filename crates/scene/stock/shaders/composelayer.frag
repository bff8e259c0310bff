// Copies the part of the framebuffer that lies behind the layer.

#include "walld/behind.h"

void main() {
#if CLEARALPHA
    gl_FragColor = vec4(walld_behind(), 0.0);
#else
    gl_FragColor = vec4(walld_behind(), 1.0);
#endif
}
