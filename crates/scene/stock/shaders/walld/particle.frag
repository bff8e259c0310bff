// Stands for genericparticle where the renderer's own particle shader is not enough, as with depth, light and fog.
// [COMBO] {"combo": "FOG", "default": 1}

#define WALLD_FOG_FADES 1

#include "common_fragment.h"
#include "walld/fog.h"
#include "walld/modules/LightingV1.h"

uniform sampler2D g_Texture0;
uniform sampler2D g_Texture1; // {"combo": "NORMALMAP"}
uniform sampler2D g_Texture3; // {"default": "_rt_FullFrameBuffer"}
uniform vec3 g_LightAmbientColor;
uniform vec3 g_ViewRight;
uniform vec3 g_ViewUp;
uniform float g_Overbright; // {"material": "ui_editor_properties_overbright", "default": 1}
uniform float g_RefractAmount; // {"material": "ui_editor_properties_refract_amount", "default": 0.05}
uniform float g_CutoutStart; // {"material": "ui_editor_properties_cutout_start", "default": 0.1}
uniform float g_CutoutEnd; // {"material": "ui_editor_properties_cutout_end", "default": 0.2}
uniform float g_CutoutOpacity; // {"material": "ui_editor_properties_cutout_opacity", "default": 1}

varying vec4 v_FrameCoords;
varying float v_NextFrameWeight;
varying vec4 v_Color;
varying vec3 v_Right;
varying vec3 v_OnScreen;

void main() {
    vec4 texel = texSample2D(g_Texture0, v_FrameCoords.xy);
#if SPRITESHEET
    texel = mix(texel, texSample2D(g_Texture0, v_FrameCoords.zw), v_NextFrameWeight);
#endif
    vec4 color = ConvertTexture0Format(texel) * v_Color;
#if CUTOUT
    color.a = smoothstep(g_CutoutStart, max(g_CutoutEnd, g_CutoutStart + 1e-6), color.a) * g_CutoutOpacity;
#endif
    vec3 mapped = vec3(0.0, 0.0, 1.0);
#if NORMALMAP
    mapped = DecompressNormalWithMask(texSample2D(g_Texture1, v_FrameCoords.xy)).xyz;
#endif
#if REFRACT
    vec2 right = walld_direction(vec3(dot(v_Right, g_ViewRight), -dot(v_Right, g_ViewUp), 0.0)).xy;
    vec2 shift = (mapped.x * right + mapped.y * vec2(-right.y, right.x)) * g_RefractAmount * color.a;
    color.rgb *= texSample2DLod(g_Texture3, v_OnScreen.xy / v_OnScreen.z + shift, 0.0).rgb;
#endif
#if LIGHTING
    vec3 to_eye = normalize(g_EyePosition - v_InScene);
    vec3 tangent = walld_direction(v_Right);
    vec3 normal = normalize(mapped.x * tangent + mapped.y * cross(to_eye, tangent) + mapped.z * to_eye);
    vec3 light = PerformLighting_V1(v_InScene, color.rgb, normal, to_eye, vec3(1.0), vec3(0.04), 0.0, 0.0);
    color.rgb = walld_combine(light, g_LightAmbientColor * color.rgb);
#endif
    gl_FragColor = walld_fogged(vec4(color.rgb * g_Overbright, saturate(color.a)));
}
