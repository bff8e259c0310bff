// Samples the texture that spot lights project.

uniform sampler2D g_Texture9; // {"default": "_alias_lightCookie"}

// `offset` leads from the light to a point. The other two axes are scaled so that the edge of the picture lies at 1.
vec3 walld_cookie(vec3 offset, vec3 forward, vec3 right, vec3 up) {
    float ahead = dot(offset, forward);
    vec2 across = vec2(dot(offset, right), -dot(offset, up)) / max(ahead, 1e-6);
    bool is_inside = ahead > 0.0 && max(abs(across.x), abs(across.y)) <= 1.0;
    return is_inside ? texSample2DLod(g_Texture9, across * 0.5 + 0.5, 0.0).rgb : vec3(0.0);
}
