uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform vec3 g_Wash; // {"material": "color", "default": "1 0.4 0"}
uniform float g_Amount; // {"material": "amount", "default": 0.8}

void main() {
    vec4 color = texSample2D(g_Texture0, v_TexCoord);
    gl_FragColor = vec4(mix(color.rgb, g_Wash, g_Amount * v_TexCoord.x), color.a);
}
