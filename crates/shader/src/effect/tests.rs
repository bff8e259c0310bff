//! Tests the translation of shaders in Wallpaper Engine's dialect.

use walld_fixtures::{PASSTHROUGH_VERTEX, folder};
use walld_format::Error;

use super::*;
use crate::source::SourceFile;

fn sources(vertex: &str, fragment: &str) -> ProgramSources {
    let header =
        "#include \"tint.h\"\nvec4 tinted(vec4 color) { return color * g_Tint; }\nfloat unused() { return g_Time; }";
    let find = |name: &str| Ok((name == "tint.h").then(|| SourceFile::new(name, header)));
    ProgramSources::with_headers([SourceFile::new("a.vert", vertex), SourceFile::new("a.frag", fragment)], find)
        .unwrap()
}

fn compiled(vertex: &str, fragment: &str) -> Result<Program, Error> {
    compile(&sources(vertex, fragment), &Variant::default(), None)
}

#[test]
fn a_header_may_use_a_later_uniform_and_only_what_main_reaches_is_read() {
    let fragment = "#include \"tint.h\"
        uniform float g_Time;
        uniform vec4 g_Tint; // {\"material\": \"tint\", \"default\": \"1 0 0 1\", \"range\": [0 1}
        uniform sampler2D g_Texture3;
        uniform sampler2D g_Texture4;
        void main() { gl_FragColor = tinted(texSample2D(g_Texture3, 0.5)); }";
    let program = compiled(PASSTHROUGH_VERTEX, fragment).unwrap();
    let names: Vec<_> = program.uniforms.iter().map(|uniform| uniform.name.as_str()).collect();
    assert_eq!((names, program.slots), (vec!["g_Tint", "g_ModelViewProjectionMatrix"], vec![3]));
    assert_eq!(
        (program.uniforms[0].constant.as_deref(), &program.uniforms[0].default),
        (Some("tint"), &"1 0 0 1".into())
    );
}

#[test]
fn annotations_give_combos_in_upper_case_and_what_each_slot_holds() {
    let fragment = "// [COMBO] {\"combo\": \"Mode\", \"default\": 2}
        // [COMBO_OFF] {\"combo\": \"OFF\", \"default\": 1}
        uniform sampler2D g_Texture1; // {\"default\": \"util/white\", \"combo\": \"MASK\"}";
    let Annotations { combos, slots, .. } = sources("", fragment).annotations();
    assert_eq!(combos, [("MODE".into(), 2)].into());
    assert_eq!((slots[1].default.as_deref(), slots[1].combo.as_deref()), (Some("util/white"), Some("MASK")));
}

#[test]
fn an_error_names_its_file_and_line() {
    let error = |fragment| compiled(PASSTHROUGH_VERTEX, fragment).unwrap_err().to_string();
    assert!(error("\nvoid main() { gl_FragColor = gone; }").starts_with("a.frag:2:"));
    assert!(error("#include \"tint.h\"\nvoid main() { gl_FragColor = tinted(1); }").starts_with("tint.h:2:"));
    assert!(error("#include \"gone.h\"").contains("there is no gone.h to include"));
    assert!(error("varying vec4 v[999]; void main() { gl_FragColor = v[0]; }").contains("over the limit"));
    assert!(error("").contains("no `main`"));
}

#[test]
fn only_a_vertex_stage_that_changes_positions_moves_vertices() {
    let moves = |vertex: &str| compiled(vertex, "void main() {}").unwrap().moves_vertices;
    assert!(!moves(PASSTHROUGH_VERTEX) && moves(&PASSTHROUGH_VERTEX.replace("vec4(a_Position", "vec4(2 * a_Position")));
}

#[test]
fn a_translation_is_cached_on_disk_and_a_damaged_one_is_made_again() {
    let cache = folder(&[]);
    let sources = sources(PASSTHROUGH_VERTEX, "void main() { gl_FragColor = CAST4(LEVEL); }");
    let compile = |level| {
        compile(
            &sources,
            &Variant { combos: [("LEVEL".into(), level)].into(), ..Variant::default() },
            Some(cache.path()),
        )
        .unwrap()
    };
    let first = compile(1);
    let file = cache.path().read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("a.frag", "kept")).unwrap();
    assert_eq!([compile(1).name, compile(0).name], ["kept", "a.frag"]);
    std::fs::write(&file, "{").unwrap();
    assert_eq!(compile(1).wgsl, first.wgsl);
}
