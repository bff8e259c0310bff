// Fog by distance and by height. The importer switches each on with FOG_DIST and FOG_HEIGHT.

// Each vec4 holds the start, the range, the density at the start and the range of densities.
uniform vec3 g_FogDistanceColor;
uniform vec4 g_FogDistanceParams;
uniform vec3 g_FogHeightColor;
uniform vec4 g_FogHeightParams;

// Returns how far through the range of the distance fog and of the height fog a point lies.
vec2 CalculateFogPixelState(float from_eye, float height) {
    vec2 state = vec2(0.0);
#if FOG_DIST
    state.x = (from_eye - g_FogDistanceParams.x) / g_FogDistanceParams.y;
#endif
#if FOG_HEIGHT
    state.y = (height - g_FogHeightParams.x) / g_FogHeightParams.y;
#endif
    return state;
}

vec2 walld_fog_densities(vec2 state) {
    vec2 squared = saturate(state) * saturate(state);
    vec2 densities = vec2(0.0);
#if FOG_DIST
    densities.x = g_FogDistanceParams.z + g_FogDistanceParams.w * squared.x;
#endif
#if FOG_HEIGHT
    densities.y = g_FogHeightParams.z + g_FogHeightParams.w * squared.y;
#endif
    return densities;
}

vec3 ApplyFog(vec3 color, vec2 state) {
    vec2 densities = walld_fog_densities(state);
    return mix(mix(color, g_FogHeightColor, densities.y), g_FogDistanceColor, densities.x);
}

float ApplyFogAlpha(float alpha, vec2 state) {
    vec2 densities = walld_fog_densities(state);
    float densest = saturate(max(densities.x, densities.y));
    return alpha * (1.0 - densest * densest);
}
