//! Tests of what is proved about a pass, and of what must not be.

use walld_fixtures::PASSTHROUGH_VERTEX;

use super::*;
use crate::effect::{ProgramSources, QUAD_ROW, Variant, compile};
use crate::source::SourceFile;

const BLACK: [[u8; 2]; 4] = [[0, 0], ANY_LEVEL, ANY_LEVEL, ANY_LEVEL];

/// The code has the image `own` and the mask `mask` at its pixel. `g_Known` is 0.01, and `g_Time` is open.
fn reach_of(code: &str) -> Reach {
    let fragment = format!(
        "uniform sampler2D g_Texture0; uniform sampler2D g_Texture1; uniform float g_Time; uniform float g_Known;
        varying vec2 v_TexCoord;
        vec4 at(vec2 offset) {{ return texSample2D(g_Texture0, v_TexCoord + offset); }}
        void main() {{
            vec4 own = at(vec2(0.0)), mask = texSample2D(g_Texture1, v_TexCoord * 0.5);
            gl_FragColor = own;
            {code}
        }}"
    );
    let files = [SourceFile::new("a.vert", PASSTHROUGH_VERTEX), SourceFile::new("a.frag", &fragment)];
    let program =
        compile(&ProgramSources::with_headers(files, |_| Ok(None)).unwrap(), &Variant::default(), None).unwrap();
    let mut rows = vec![[f32::NAN; 4]; program.row_count];
    rows[QUAD_ROW] = [1.0; 4];
    for uniform in program.uniforms.iter().filter(|uniform| uniform.name == "g_Known") {
        rows[uniform.rows.start] = [0.01; 4];
    }
    let mut slots = [SlotContent::Fixed; TEXTURE_SLOTS];
    slots[0] = SlotContent::Image;
    find_reach(&program, &PassInputs { rows: &rows, slots, size: [2048.0; 2] })
}

fn neutral_levels(code: &str) -> Vec<[[u8; 2]; 4]> {
    reach_of(code).neutral_masks.iter().map(|mask| mask.levels).collect()
}

#[test]
fn a_mask_that_scales_a_shift_or_a_blend_is_found_with_its_channels_and_its_place() {
    for code in [
        "gl_FragColor = at(vec2(tan(g_Time) * mask.r));",
        "gl_FragColor = saturate(mix(own, own * exp(g_Time), mask.r));",
        "if (mask.r > 0.0) gl_FragColor = vec4(g_Time);",
        "if (mask.r <= 0.0) return; gl_FragColor.r = g_Time;",
        "for (int i = 0; i < 3; i++) gl_FragColor.rgb += at(vec2(i)).rgb * mask.r * g_Time;",
        "vec2 shift = vec2(0.0); if (g_Time > 1.0) shift.x = 1.0; gl_FragColor = at(mul(shift, mat2(1, 2, 3, 4)) * mask.r);",
    ] {
        assert_eq!(neutral_levels(code), [BLACK], "{code}");
    }
    assert_eq!(
        neutral_levels("gl_FragColor = mix(vec4(g_Time), own, mask.a);"),
        [[ANY_LEVEL, ANY_LEVEL, ANY_LEVEL, [255; 2]]]
    );
    let flow = "gl_FragColor = at((mask.rg - 0.498) * 2.0 * g_Known * sin(g_Time));";
    assert_eq!(neutral_levels(flow), [[[127; 2], [127; 2], ANY_LEVEL, ANY_LEVEL]]);
    let [x, y] = reach_of(flow).neutral_masks[0].reads[0];
    assert_eq!((x.factors, y.factors, x.offset), ([0.5, 0.0], [0.0, 0.5], [0.0; 2]));
}

#[test]
fn a_pass_that_may_ever_change_a_pixel_has_no_neutral_mask() {
    for code in [
        "gl_FragColor = at(vec2(sin(g_Time) * (mask.r + 0.001)));",
        "gl_FragColor = at((mask.rg - 0.498) * g_Time);",
        "gl_FragColor = at(vec2(mask.r)); if (fract(g_Time / 3600.0) > 0.999) gl_FragColor.g = 0.0;",
        "gl_FragColor = at(vec2(mask.r)).gbra;",
        "gl_FragColor = at(vec2(mask.r)) * 0.99;",
        "gl_FragColor = at(vec2(mask.r)); if (g_Time > 9.0) discard;",
        "gl_FragColor = at(vec2(texSample2D(g_Texture1, v_TexCoord + g_Time).r));",
        "gl_FragColor = at(vec2(texSample2DLod(g_Texture1, v_TexCoord, 5.0).r));",
        "gl_FragColor = at(vec2(mask.r)); for (float i = 0.0; i < g_Time; i++) gl_FragColor *= 0.5;",
        "gl_FragColor = at(vec2(mask.r + float(1 - 3 / 2 * 2)));",
        "gl_FragColor = at(vec2(mask.r)); for (int i = 0; i >= 0; i *= 1) {}",
    ] {
        assert_eq!(neutral_levels(code), [BLACK; 0], "{code}");
    }
}

#[test]
fn a_pass_is_pointwise_unless_it_reads_the_image_elsewhere() {
    assert!(reach_of("gl_FragColor = pow(own, vec4(g_Time)).bgra;").is_pointwise);
    assert!(!reach_of("if (g_Time > 1.0) gl_FragColor = at(vec2(0.001));").is_pointwise);
}
