// The textures behind `iChannel0` to `iChannel3`, and the variable behind `gl_FragCoord`.

@group(0) @binding(2) var walld_channel0: texture_2d<f32>;
@group(0) @binding(3) var walld_channel0_sampler: sampler;
@group(0) @binding(4) var walld_channel1: texture_2d<f32>;
@group(0) @binding(5) var walld_channel1_sampler: sampler;
@group(0) @binding(6) var walld_channel2: texture_2d<f32>;
@group(0) @binding(7) var walld_channel2_sampler: sampler;
@group(0) @binding(8) var walld_channel3: texture_2d<f32>;
@group(0) @binding(9) var walld_channel3_sampler: sampler;

var<private> walld_coordinate: vec4f;
