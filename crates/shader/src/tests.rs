//! Tests what compiles, and the errors for what does not. The renderer's tests cover what is drawn.

use proptest::prelude::*;

use super::*;

const BACKGROUND: &str = "fn background(pos: vec2f) -> vec4f";
const MAIN: &str = "void mainImage(out vec4 color, in vec2 pos)";

fn wgsl(text: &str) -> Result<CompiledShader, String> {
    let properties = [("speed", PropertyKind::Number), ("loop", PropertyKind::Bool), ("tint", PropertyKind::Color)];
    let properties: Vec<_> =
        properties.into_iter().enumerate().map(|(index, (key, kind))| ShaderProperty { key, index, kind }).collect();
    compile_wgsl(&SourceFile::new("a.wgsl", text), &properties).map_err(|error| error.to_string())
}

fn glsl(text: &str) -> Result<CompiledShader, String> {
    compile_shadertoy(&SourceFile::new("a.glsl", text), None, ShadertoyTarget::Image, &[])
        .map_err(|error| error.to_string())
}

#[track_caller]
fn assert_error(outcome: Result<CompiledShader, String>, start: &str, part: &str) {
    let message = outcome.map(drop).unwrap_err();
    assert!(message.starts_with(start) && message.contains(part), "{message}");
}

#[test]
fn a_wgsl_mistake_is_reported_on_its_own_line() {
    for newline in ["\n", "\r\n", "\r"] {
        let lines = |body| ["// é", BACKGROUND, "{", body, "}"].join(newline);
        assert_error(wgsl(&lines("  return colour;")), "a.wgsl:4:10: ", "`colour`");
        assert_error(wgsl(&lines("return vec4f(props.sped);")), "a.wgsl:4:", "\"sped\"");
        assert_error(wgsl(&lines("return vec4f(pos * vec3f(u.time), 0.0);")), "a.wgsl:4:", "");
        assert_error(wgsl(&lines("if true {")), "a.wgsl:3:1: ", "never closed");
    }
    assert_error(wgsl("fn main() {}"), "a.wgsl: ", BACKGROUND);
    assert_error(wgsl("\nfn background() -> f32 { return 1.0; }"), "a.wgsl:2:", "");
    let bound = format!("\n@group(0) @binding(5) var<uniform> own: vec4f;\n{BACKGROUND} {{ return own; }}");
    assert_error(wgsl(&bound), "a.wgsl:2:", "nothing to bind to `own`");
}

#[test]
fn a_glsl_mistake_is_reported_on_its_own_line() {
    for (body, part) in [
        ("color = vec4(iTme);", "did you mean \"iTime\"?"),
        ("color = vec4(1)\ncolor.x = 0.;", "expected `;`"),
        ("color = pos;", "expected a `vec4`, found a `vec2`"),
        ("color = BROKEN;", "`nowhere` is not declared"),
        ("color = spectrum(1.);", "no function `spectrum(float)`"),
        ("iTime = 1.;", "cannot be assigned"),
        ("color.x = pos.z;", "a `vec2` has no `z`"),
        ("break;", "break"),
        ("#include \"a.h\"", "there is no a.h to include"),
        ("#if 1", "no #endif"),
        ("/* never", "never ends"),
    ] {
        assert_error(glsl(&format!("#define BROKEN nowhere\r\n{MAIN} {{\r\n{body}\r\n}}")), "a.glsl:3:", part);
    }
    assert_error(glsl(&format!("{MAIN} {{\n")), "a.glsl:1:", "never closed");
    assert_error(glsl("void other() {}"), "a.glsl: ", "it has no `void mainImage");
    assert_error(glsl(&format!("\nfloat f() {{ return f(); }}\n{MAIN} {{}}")), "a.glsl:2:", "recursive");
}

#[test]
fn a_mistake_in_the_common_file_names_that_file() {
    let image = SourceFile::new("image.glsl", MAIN);
    let common = SourceFile::new("common.glsl", "\nfloat a = ;");
    let outcome = compile_shadertoy(&image, Some(&common), ShadertoyTarget::Image, &[]);
    assert_error(outcome.map_err(|error| error.to_string()), "common.glsl:2:11: ", "expected a value");
}

#[test]
fn only_what_the_entry_point_reaches_counts_as_read() {
    let of_wgsl = |value| {
        wgsl(&format!("fn idle() -> f32 {{ return u.time; }} /* u.time */ {BACKGROUND} {{ return vec4f({value}); }}"))
            .unwrap()
            .usage
    };
    assert_eq!(of_wgsl("u.resolution.x"), ShaderUsage::default());
    assert_eq!(
        of_wgsl("props.tint, u.opacity"),
        ShaderUsage { theme: true, properties: vec![2], ..ShaderUsage::default() }
    );
    assert!(of_wgsl("cycle(2.0)").time && of_wgsl("idle()").time && of_wgsl("u.pointer.x").pointer);
    assert!(wgsl(&format!("{BACKGROUND} {{ let all = u; return vec4f(all.time); }}")).unwrap().usage.time);

    let of_glsl = |value| {
        glsl(&format!("uniform float iTime; float idle() {{ return iTime; }} {MAIN} {{ color = vec4({value}); }}"))
            .unwrap()
            .usage
    };
    assert_eq!(of_glsl("iChannelResolution[1].x"), ShaderUsage::default());
    assert!(["iTime", "iFrame", "iTimeDelta", "iDate"].map(of_glsl).iter().all(|usage| usage.time && !usage.pointer));
    assert_eq!(
        of_glsl("texture(iChannel2, iMouse.xy)"),
        ShaderUsage { pointer: true, channels: [false, false, true, false], ..ShaderUsage::default() }
    );
}

#[test]
fn what_would_overwhelm_a_compiler_is_refused_by_a_named_limit() {
    let doubling = |step: &dyn Fn(usize) -> String| (1..60).map(step).collect::<String>();
    let sum = "pos.x + ".repeat(30_000) + "1.0";
    let brackets = "(".repeat(5000) + "1.0" + &")".repeat(5000);
    for (value, limit) in
        [(sum, "limit of 1000"), (brackets, "limit of 128"), ("1.0, ".repeat(150_000), "limit of 200000")]
    {
        assert_error(wgsl(&format!("{BACKGROUND} {{ return vec4f({value}); }}")), "a.wgsl:1:", limit);
        assert_error(glsl(&format!("{MAIN} {{ color = vec4({value}); }}")), "a.glsl:1:", limit);
    }
    let chain = "if pos.x < 1.0 {} else ".repeat(5000);
    assert_error(wgsl(&format!("{BACKGROUND} {{ {chain} {{}} return u.ink; }}")), "a.wgsl:1:", "limit of 1000");
    let macros = doubling(&|n| format!("#define M{n} M{0} M{0}\n", n - 1));
    assert_error(glsl(&format!("#define M0\n{macros}M59")), "a.glsl:61:", "growth of macros");
    let calls = doubling(&|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x)); }}\n", n - 1));
    assert_error(
        glsl(&format!("float f0(float x) {{ return x; }}\n{calls}{MAIN} {{ color.x = f59(1.); }}")),
        "a.glsl:",
        "steps",
    );
    assert_error(glsl(&format!("{MAIN} {{ vec4 a[99999999]; }}")), "a.glsl:1:", "limit of 65536");
    assert_error(
        wgsl(&format!("{BACKGROUND} {{ var a: array<vec4f, 9999999>; return a[u32(pos.x)]; }}")),
        "a.wgsl:1:",
        "limit of 65536",
    );
}

#[test]
fn a_shader_just_inside_the_limits_compiles() {
    wgsl(&format!("{BACKGROUND} {{ let x = pos.x; return vec4f({}x); }}", "x + ".repeat(980))).unwrap();
    let chain: String = (0..1000).map(|case| format!("if (pos.x < {case}.) color.x = {case}.; else ")).collect();
    glsl(&format!("{MAIN} {{ {chain} color.x = {}1.; }}", "1. + ".repeat(980))).unwrap();
}

#[test]
fn a_panic_in_a_compiler_is_an_error() {
    let outcome = run_isolated::<()>("a.wgsl", || std::panic::resume_unwind(Box::new(())));
    assert_eq!(outcome.unwrap_err().to_string(), "a.wgsl: the shader compiler crashed on it");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mangled_shader_never_crashes_the_compiler(edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..4)) {
        let text = "#define F( a , b ) a ## b \n #if defined ( F ) \n struct S { vec2 a [ 2 ] , b ; } ; \n #endif \n \
            void mainImage ( out vec4 c , vec2 p ) { S s ; mat2 m = mat2 ( 1 ) ; for ( int i ; i ++ < 2 ; ) \
            switch ( i ) { case 1 : c . xy += i > 0 ? s . a [ F ( i , ) ] * m : texture ( iChannel0 , - p ) . zw ; } }";
        let mut words: Vec<_> = text.split(' ').collect();
        for [to, from] in edits {
            let to = to.index(words.len());
            words[to] = *from.get(&words);
        }
        let message = glsl(&words.join(" ")).err().unwrap_or_default();
        prop_assert!(!message.contains("crashed"), "{}", words.join(" "));
    }
}

#[test]
fn a_type_error_is_worded_in_wgsl() {
    for (statement, message) in [
        ("let a = pos * vec3f(1.0);", "cannot multiply `vec2f` and `vec3f`"),
        ("let a = pos.x + 2i;", "cannot add `f32` and `i32`"),
        ("let a = mat2x2f() * vec3f(pos, 1.0);", "cannot multiply `mat2x2f` and `vec3f`"),
        ("let a: f32 = pos;", "but got `vec2f`"),
        ("var a = 1.0; a = pos;", "another type than the variable"),
        ("if pos.x {}", "a condition must be a `bool`"),
        ("let a = select(1.0, 2.0, pos.x);", "must be a `bool`, not `f32`"),
        ("let a = pos[pos.x];", "an index must be a whole number"),
        (
            "let a = props.tnit;",
            "project.json has no slider, color, bool or combo property \"tnit\"; did you mean \"tint\"?",
        ),
        ("let a = u.tim;", "`u` has no `tim`; use resolution, time,"),
    ] {
        let error = wgsl(&format!("{BACKGROUND} {{\n{statement}\nreturn vec4f(1); }}")).unwrap_err();
        assert!(error.starts_with("a.wgsl:2:") && error.contains(message), "{error}");
    }
}
