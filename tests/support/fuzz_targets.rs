//! The entry points of walld's own parsers, for the fuzzer and the seeded tests.
//!
//! Each must accept or reject its input, and must never panic.

use glam::Vec2;
use serde_json::json;
use walld_fixtures::{
    MATERIAL, MODEL, MaskFile, MdlFile, PARTICLE_MATERIAL, PASSTHROUGH_VERTEX, PUPPET_MODEL, TexFile, animated, arm,
    particles, solid, sprite_sheet,
};
use walld_format::Blob;
use walld_format::package::Mount;
use walld_format::pkg::Pkg;
use walld_format::project::Project;
use walld_format::tex::Tex;
use walld_format::wallpaper::{Entry, Wallpaper};
use walld_runtime::player::SceneInstance;
use walld_scene::ImportOptions;
use walld_shader::{SourceFile, effect};

pub struct Target {
    pub name: &'static str,
    /// Returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Returns valid inputs for the fuzzer to mutate.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub static TARGETS: [Target; 5] = [
    Target {
        name: "pkg",
        run: read_pkg,
        seeds: || vec![walld_fixtures::pkg(&[("scene.json", b"{}"), MODEL, MATERIAL])],
    },
    Target { name: "tex", run: read_tex, seeds: tex_seeds },
    Target { name: "mdl", run: play_model, seeds: model_seeds },
    Target { name: "scene", run: play_scene, seeds: scene_seeds },
    Target { name: "shader", run: compile_shader, seeds: shader_seeds },
];

/// A small `memory_budget`, which keeps a run quick.
const MEMORY_BUDGET: u64 = 16 << 20;
const MAX_DECODED_LEVELS: usize = 4;
const SCREEN_SIZE: Vec2 = Vec2::new(160.0, 90.0);
/// A form feed separates the files within one input.
const FILE_SEPARATOR: u8 = 0x0c;
/// The names of the files in a scene's input, in order.
const SCENE_FILES: [&str; 7] =
    ["scene.json", "project.json", MODEL.0, MATERIAL.0, "p.json", PARTICLE_MATERIAL.0, "effects/e.json"];

fn read_pkg(bytes: &[u8]) -> bool {
    let Ok(pkg) = Pkg::open(Blob::from_bytes("a.pkg", bytes)) else { return false };
    for blob in SCENE_FILES.iter().filter_map(|name| pkg.get(name)) {
        blob.bytes().expect("an entry lies inside its package");
    }
    true
}

fn read_tex(bytes: &[u8]) -> bool {
    let blob = Blob::from_bytes("a.tex", bytes);
    let Ok(tex) = Tex::read(&blob) else { return false };
    tex.video(&blob, &walld_base::memory::MemoryBudget::new(MEMORY_BUDGET)).ok();
    let levels =
        tex.pages.iter().flatten().filter(|level| u64::from(level.width) * u64::from(level.height) * 4 < MEMORY_BUDGET);
    for level in levels.take(MAX_DECODED_LEVELS) {
        if let Ok(pixels) = tex.decode(&blob, level, &tex.variants) {
            assert_eq!(pixels.into_rgba().dimensions(), (level.width, level.height));
        }
    }
    true
}

fn tex_seeds() -> Vec<Vec<u8>> {
    let plain = TexFile::new([4, 4], &[0x5a; 256]);
    let formats = [0, 1, 2, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14].map(|format| TexFile { format, ..plain.clone() });
    let layouts = (1..=4).map(|version| TexFile { version, lz4: version > 2, ..plain.clone() });
    let sheets = (1..=3).map(|frames_version| TexFile { frames_version, ..sprite_sheet(&[[255; 4], [0; 4]], 0.1) });
    let embedded = TexFile { codec: 13, ..TexFile::new([2, 2], &walld_fixtures::png(&image::RgbaImage::new(2, 2))) };
    layouts.chain(sheets).chain([embedded]).chain(formats).map(|file| file.bytes()).collect()
}

/// Plays the file both as a puppet and as a 3D model, since posing trusts what the reader has let through.
fn play_model(bytes: &[u8]) -> bool {
    let layers =
        json!([{"animation": 1, "blend": 0.5}, {"animation": 3, "additive": true}, {"animation": 4, "rate": -3}]);
    let objects = json!([
        {"id": 1, "image": PUPPET_MODEL.0, "animationlayers": layers},
        {"parent": 1, "attachment": "hand", "model": "models/a.mdl", "animationlayers": layers},
    ]);
    play(&[("scene.json", &walld_fixtures::scene(objects)), PUPPET_MODEL, MATERIAL, ("models/a.mdl", bytes)], b"")
}

fn model_seeds() -> Vec<Vec<u8>> {
    let mut elaborate = arm();
    elaborate.bones[1].settings = json!({"r": true, "t": true, "se": true, "ge": true, "la": true, "lamax": "0 0 1"});
    elaborate.clips[0].depths = vec![elaborate.clips[0].ramp(0.0, 4.0); 2];
    let mesh = &mut elaborate.meshes[0];
    *mesh = mesh.clone().with_rect(1, [0.0; 2], [9.0; 2], [[0.0; 2]; 2]);
    let animated_order = 0x8;
    mesh.flags |= animated_order;
    mesh.masks = vec![MaskFile { texture: "a", flags: 0, clipped_parts: vec![1], masking_parts: vec![0] }];
    let versions = [[4, 1, 1], [13, 2, 3], [17, 3, 5], [21, 4, 6], [23, 4, 6]];
    versions.map(|versions| MdlFile { versions, ..elaborate.clone() }.bytes()).into()
}

fn play_scene(bytes: &[u8]) -> bool {
    let files: Vec<_> = SCENE_FILES.into_iter().zip(bytes.split(|&byte| byte == FILE_SEPARATOR)).collect();
    play(&files, files.get(1).map_or(&[], |&(_, project)| project))
}

fn play(files: &[(&str, &[u8])], project_bytes: &[u8]) -> bool {
    let manifest = walld_format::json::read(&Blob::from_bytes("project.json", project_bytes));
    let texture = sprite_sheet(&[[255; 4], [0; 4]], 0.1).bytes();
    let files = [files, &[("materials/a.tex", &texture)]].concat();
    let package = Mount::Pkg(Pkg::open(Blob::from_bytes("a.pkg", &walld_fixtures::pkg(&files))).unwrap());
    let project = manifest.map(|value| Project::read(&value)).unwrap_or_default();
    let wallpaper = Wallpaper::new(package.into(), project, Entry::Scene("scene.json".into()));
    let options = ImportOptions { memory_budget: MEMORY_BUDGET, ..ImportOptions::default() };
    let Ok((scene, importer)) = walld_scene::import(wallpaper, &options, None, SCREEN_SIZE, Default::default()) else {
        return false;
    };
    let (properties, _) = scene.properties.values(&options.settings);
    let mut instance = SceneInstance::new(scene, importer, properties, Default::default());
    for tick in 1..=3 {
        instance.tick(0.2, 0.2 * f64::from(tick));
        instance.update_draw_list_exactly();
    }
    true
}

fn scene_seeds() -> Vec<Vec<u8>> {
    let named =
        |names: &str| -> Vec<_> { names.split(' ').map(|name| json!({"name": name, "min": 1, "max": 2})).collect() };
    let project = json!({"general": {"properties": {
        "a": {"type": "slider", "value": 1, "min": 0, "max": 2, "condition": "b.value == 1 && !c.value"},
        "b": {"type": "combo", "value": 1, "options": [{"label": "x", "value": 1}]}, "c": {"type": "color", "value": "1 0 0"}}}});
    let system = particles(json!({
        "maxcount": 20,
        "emitter": [{"name": "boxrandom", "rate": 30, "distancemax": "9 9 0"}, {"name": "sphererandom", "instantaneous": 2}],
        "initializer": named("velocityrandom rotationrandom mapsequencearoundcontrolpoint"),
        "operator": named("movement alphafade turbulence vortex oscillateposition remapvalue collisionplane"),
        "renderer": [{"name": "sprite"}, {"name": "ropetrail", "segments": 3, "length": 0.5}, {"name": "rope", "subdivision": 2}],
        "controlpoint": [{"id": 1, "offset": "1 2 0", "flags": 1}],
    }));
    let effect = json!({"fbos": [{"name": "x", "scale": 2}, {"name": "y", "fit": 8}], "passes": [
        {"material": "materials/util/effectpassthrough.json", "target": "x", "bind": [{"name": "previous", "index": 0}]},
        {"command": "swap", "source": "x", "target": "y"}, {"command": "copy", "source": "y", "target": "x"}]});
    let options = json!({"mode": "mirror", "wraploop": true, "events": [{"name": "e", "frame": 1}]});
    let objects = [
        json!([solid(json!({"alpha": animated(json!(1), &[(0, 0.0), (3, 1.0)], options), "color": {"user": "c"}})),
            {"id": 2, "parent": 1, "image": MODEL.0, "angles": "0 0 1", "size": "9 9", "visible": {"user": {"name": "b", "condition": "1"}}}]),
        json!([{"particle": "p.json", "scale": "1 1 1", "instanceoverride": {"count": 1.5, "rate": 2, "size": 3}}]),
        json!([solid(
            json!({"effects": [{"file": "effects/e.json", "passes": [{"combos": {"A": 1}}]}], "perspective": true})
        )]),
        json!([{"text": "a b", "pointsize": 4, "limitwidth": true, "maxwidth": 9, "padding": 2}, {"sound": ["a.ogg"], "mintime": 1}]),
    ];
    let project = project.to_string();
    let effect = effect.to_string();
    let other_files = [project.as_bytes(), MODEL.1, MATERIAL.1, &system, PARTICLE_MATERIAL.1, effect.as_bytes()]
        .join(&FILE_SEPARATOR);
    objects.map(|objects| [walld_fixtures::scene(objects), other_files.clone()].join(&FILE_SEPARATOR)).into()
}

/// An input of one file is a Shadertoy or a WGSL shader.
/// An input of several is an effect's fragment stage, its vertex stage and a header.
fn compile_shader(bytes: &[u8]) -> bool {
    let source = |part| SourceFile::new("a", &walld_base::text::decode(part));
    match &bytes.split(|&byte| byte == FILE_SEPARATOR).map(source).collect::<Vec<_>>()[..] {
        [fragment, vertex, header @ ..] => {
            let sources = effect::ProgramSources::with_headers([vertex.clone(), fragment.clone()], |_| {
                Ok(header.first().cloned())
            });
            sources.is_ok_and(|sources| {
                let variant = effect::Variant { combos: sources.annotations().combos, ..Default::default() };
                effect::compile(&sources, &variant, None).is_ok()
            })
        }
        parts => {
            walld_shader::compile_shadertoy(&parts[0], None, walld_shader::ShadertoyTarget::Image, &[]).is_ok()
                || walld_shader::compile_wgsl(&parts[0], &[]).is_ok()
        }
    }
}

fn shader_seeds() -> Vec<Vec<u8>> {
    let shadertoy = "#define F(a, b) a##b * 2.
        #if defined(GL_ES) && (3 << 1) / 2 > 1
        struct S { vec2 p; float a[2]; };
        #endif
        const int N = 1 + 2 % 3; mat2 m = mat2(1, 0, 0, 1);
        void f(inout vec2 p, out int k) { p.yx *= m; k = int(p[0]) >> 1; }
        void mainImage(out vec4 c, in vec2 p) {
            S s = S(p, float[](1., 0x2u)); int k; float a[N];
            for (int i = 0; i < N; i++) { f(s.p, k); a[i] = k > 1 ? F(i, Time) : mod(p.x, 2.); if (k == 2) continue; }
            switch (k) { case 1: k--; default: break; }
            do { k++; } while (k < a.length());
            c = texture(iChannel0, p / iResolution.xy) + vec4(mix(a[0], s.a[1], .5), dFdx(p), 1e-2);
        }";
    let fragment = r#"// [COMBO] {"combo": "A", "default": 1}
        #include "h.h"
        varying vec2 v_TexCoord;
        uniform sampler2D g_Texture0; // {"combo": "MASK", "default": "util/white"}
        uniform float g_AudioSpectrum16Left[16];
        uniform vec3 g_Tint; // {"material": "tint", "default": "1 0 0"}
        void main() {
            float3 c = texSample2D(g_Texture0, v_TexCoord) * half(g_AudioSpectrum16Left[A]);
            gl_FragColor = vec4(lerp(c, g_Tint, frac(0.5)), 1);
        }"#;
    let effect = [fragment, PASSTHROUGH_VERTEX, "#ifndef H\n#define H\nfloat half(float x) { return x / 2; }\n#endif"]
        .join("\x0c");
    let wgsl = "fn background(pos: vec2f) -> vec4f { var a = array(1.0, 2.0); return u.ink * cycle(a[1]); }";
    vec![shadertoy.into(), effect.replace("half", "halved").into(), wgsl.into()]
}
