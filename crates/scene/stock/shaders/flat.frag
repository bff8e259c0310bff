// Fills the quad with the layer's colour.

uniform vec4 g_Color4;

void main() {
    gl_FragColor = g_Color4;
}
