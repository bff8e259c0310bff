// Samples the framebuffer behind the current fragment. The combo makes stock.vert output the position on screen.

// [COMBO] {"combo": "WALLD_ON_SCREEN", "default": 1}

uniform sampler2D g_Texture4; // {"default": "_rt_FullFrameBuffer"}

varying vec3 v_OnScreen;

vec3 walld_behind() {
    return texSample2D(g_Texture4, v_OnScreen.xy / v_OnScreen.z).rgb;
}
