//! Files that are damaged, oversized, prying, or saved in another way.

use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};
use tempfile::TempDir;
use walld_fixtures::{
    MATERIAL, MODEL, PARTICLE_MATERIAL, TexFile, borrowed, effect, folder, particles, scene, solid, write_files,
};

use crate::desktop::{WALLD, command_in, failed, succeeded};
use crate::fuzz_targets::TARGETS;
use crate::{GREEN, RED, flat_png};

#[test]
fn each_parser_takes_its_seeds_and_survives_their_mutations() {
    for target in &TARGETS {
        let seeds = (target.seeds)();
        assert!(seeds.iter().filter(|seed| (target.run)(seed)).count() >= seeds.len().min(8), "{}", target.name);
        let config =
            ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 150, failure_persistence: None, ..Default::default() };
        let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"0199-e.\xff"[..])];
        let edits = prop::collection::vec((any::<prop::sample::Index>(), byte), 1..4);
        let mutate = |(mut bytes, edits): (Vec<u8>, Vec<(prop::sample::Index, u8)>)| {
            edits.into_iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = byte);
            (target.run)(&bytes);
            Ok(())
        };
        TestRunner::new(config).run(&(prop::sample::select(seeds), edits), mutate).unwrap();
    }
}

/// All that it prints, with 700 MB of data and 20 s of CPU. The stacks that walld reserves take half of that memory.
fn capped(files: &[(&str, &[u8])], line: &str) -> String {
    let home = folder(files);
    let mut command = command_in(&home, "prlimit");
    command.env("LP_NUM_THREADS", "1");
    let output = command.args(["--data=700000000", "--cpu=20", WALLD]).args(line.split(' ')).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
}

#[track_caller]
fn expect_refusal(files: &[(&str, &[u8])], wanted: &str) {
    let said = capped(files, "check ./");
    assert!(said.contains(wanted), "{}", &said[..said.len().min(500)]);
}

#[test]
fn each_limit_on_files_is_named_within_a_cap_on_memory_and_time() {
    let (huge, deep) = (vec![b' '; (32 << 20) + 1], "[".repeat(1_000_000));
    let scripted = scene(json!([solid(json!({"alpha": {"value": 1, "lua": "a.lua"}}))]));
    expect_refusal(&[("scene.json", &huge)], "limit of 32 MiB");
    expect_refusal(&[("scene.json", &scripted), ("a.lua", &huge)], "limit of 32 MiB");
    expect_refusal(&[("image.glsl", &huge)], "limit of 32 MiB");
    expect_refusal(&[("scene.json", deep.as_bytes())], "limit of 128");
    expect_refusal(&[("image.glsl", format!("float a = {}", "(".repeat(100_000)).as_bytes())], "limit of 128");
    expect_refusal(&[("scene.json", &scene(vec![json!({}); 20_001].into()))], "limit of 20000 objects");

    let chain = |name: &str, line: &dyn Fn(u32) -> String| -> Vec<_> {
        (0..40).map(|index| (name.replace('N', &index.to_string()), line(index + 1).into_bytes())).collect()
    };
    let configs = chain("N.toml", &|next| format!("include = '{next}.toml'"));
    assert!(capped(&borrowed(&configs), "check --config 0.toml").contains("limit of 32 levels"));
    let mut files =
        chain("shaders/N.h", &|next| if next < 40 { format!("#include \"{next}.h\"") } else { String::new() });
    files.extend(effect("e", "#include \"0.h\"\nvoid main() {}"));
    files.push(("scene.json".into(), scene(json!([solid(json!({"effects": [{"file": "effects/e.json"}]}))]))));
    expect_refusal(&borrowed(&files), "limit of 32");
}

#[test]
fn each_limit_on_pictures_particles_and_scripts_is_named_within_that_cap() {
    let textured = scene(json!([{"image": MODEL.0}]));
    let wide = TexFile::new([16_385, 16_385], &[0; 4]).bytes();
    expect_refusal(&[("scene.json", &textured), MODEL, MATERIAL, ("materials/a.tex", &wide)], "limit of 16384");
    let gif = |side: u16| {
        [
            &b"GIF89a"[..],
            &[side.to_le_bytes(); 2].concat(),
            b"\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
        ]
        .concat()
    };
    let two = scene(json!([{"image": "a.gif"}, {"image": "b.gif"}]));
    expect_refusal(&[("scene.json", &two), ("a.gif", &gif(60_000))], "limit of 16384");
    expect_refusal(&[("scene.json", &two), ("a.gif", &gif(16_384)), ("b.gif", &gif(16_384))], "limit of 2048 MiB");

    let flood =
        particles(json!({"maxcount": 2e9, "emitter": [{"name": "boxrandom", "instantaneous": 2e9, "rate": 1e9}]}));
    let flooded = scene(json!([{"particle": "p.json"}]));
    expect_refusal(&[("scene.json", &flooded), ("p.json", &flood), PARTICLE_MATERIAL], "limit of 500000");

    for (key, code, wanted) in [
        ("script", "const kept = []; for (;;) kept.push(new Uint8Array(1e7));", "limit of 128 MiB"),
        ("script", "export function update() { for (;;); }", "100 ms"),
        ("script", "for (;;);", "2000 ms"),
        ("lua", "local kept = string.rep('a', 1e9)", "limit of 128 MiB"),
        ("lua", "function update() while true do end end", "100 ms"),
        ("lua", "while true do end", "2000 ms"),
    ] {
        let scripted =
            scene(json!([solid(json!({"alpha": {"value": 1, key: if key == "lua" { "a.lua" } else { code }}}))]));
        expect_refusal(&[("scene.json", &scripted), ("a.lua", code.as_bytes())], wanted);
    }
}

#[test]
fn no_path_in_a_package_reaches_a_file_outside_it() {
    let home = folder(&[]);
    let outside = home.path().join("outside");
    let names = ["a.png", "a.json", "a.tex", "a.lua", "a.wgsl", "a.frag", "a.vert", "a.h", "a.ttf", "a.ogg", "a.mp4"];
    names.iter().for_each(|name| write_files(&outside, &[(name, b"secret")]));
    let watch = rustix::fs::inotify::init(rustix::fs::inotify::CreateFlags::NONBLOCK).unwrap();
    rustix::fs::inotify::add_watch(&watch, &outside, rustix::fs::inotify::WatchFlags::ACCESS).unwrap();
    let mut scenes = Vec::new();
    for way in ["../../outside", "../../../outside", "..\\..\\outside", "link", outside.to_str().unwrap()] {
        let path = |extension: &str| format!("{way}/a{extension}");
        let create = format!("export function init() {{ thisScene.createLayer({}); }}", json!({"image": path(".png")}));
        let effects = |file: &str| solid(json!({"effects": [{"file": file}]}));
        let objects = [
            json!({"image": path(".png")}),
            json!({"image": path(".json")}),
            json!({"image": path(".mp4")}),
            json!({"image": MODEL.0}),
            json!({"shader": path(".wgsl")}),
            json!({"particle": path(".json")}),
            json!({"text": "a", "font": path(".ttf")}),
            json!({"sound": [path(".ogg")]}),
            effects(&path(".json")),
            effects("effects/e.json"),
            solid(json!({"alpha": {"lua": path(".lua")}})),
            solid(json!({"alpha": {"script": create}})),
        ];
        let projects = [
            json!({"file": path(".json")}),
            json!({"preview": path(".png")}),
            json!({"dependency": way, "preset": {}}),
        ];
        let cases =
            objects.map(|object| (object, json!({}))).into_iter().chain(projects.map(|project| (json!({}), project)));
        for (object, project) in cases {
            let root = home.path().join(format!("library/{}", scenes.len()));
            let material = json!({"passes": [{"shader": path(""), "textures": [path("")]}]}).to_string();
            let mut files = effect("e", &format!("#include \"{}\"\nvoid main() {{}}", path(".h")));
            files.extend([
                ("scene.json".into(), scene(json!([object]))),
                ("project.json".into(), project.to_string().into()),
            ]);
            write_files(&root, &[&borrowed(&files)[..], &[MODEL, (MATERIAL.0, material.as_bytes())]].concat());
            ["link", "materials/link", "shaders/link"]
                .iter()
                .for_each(|link| symlink(&outside, root.join(link)).unwrap());
            scenes.push(root);
        }
    }
    let said = command_in(&home, WALLD).args(["check", "--json"]).args(&scenes).output().unwrap();
    assert_eq!(serde_json::from_slice::<Vec<Value>>(&said.stdout).unwrap().len(), scenes.len());
    let was_read = || rustix::io::read(&watch, &mut [0; 4096]).is_ok();
    assert!(!was_read());
    std::fs::read(outside.join("a.png")).unwrap();
    assert!(was_read());
}

#[test]
fn a_picture_outside_the_package_shows_only_if_the_user_gave_its_path() {
    let home = folder(&[("private.png", &flat_png(RED))]);
    let path = home.path().join("private.png").to_str().unwrap().to_owned();
    let layer = solid(json!({"image": MODEL.0, "instance": {"usertextures": ["look"]}}));
    let files = [("scene.json", &scene(json!([layer]))[..]), ("materials/a.png", &flat_png(GREEN)), MODEL, MATERIAL];
    write_files(&home.path().join("scene"), &files);
    let color_with = |property: Value, setting: &str| {
        let project = json!({"general": {"properties": {"look": property}}}).to_string();
        write_files(home.path(), &[("scene/project.json", project.as_bytes())]);
        let arguments = ["render", "./scene", "--size", "16x9", "-o", "out.png", "--prop", &format!("look={setting}")];
        succeeded(&command_in(&home, WALLD).args(arguments).output().unwrap());
        image::open(home.path().join("out.png")).unwrap().into_rgb8()[(8, 4)].0
    };

    assert_eq!(color_with(json!({"type": "scenetexture", "value": ""}), &path), RED);
    assert_eq!(color_with(json!({"type": "scenetexture", "value": path}), &path), GREEN);
    let combo =
        json!({"type": "combo", "options": [{"label": "Plain", "value": ""}, {"label": "Fancy", "value": path}]});
    assert_eq!(color_with(combo.clone(), "Fancy"), GREEN);
    assert_eq!(color_with(combo, &path), GREEN);
}

fn rendered(home: &TempDir) -> Result<[u8; 3], String> {
    let output = command_in(home, WALLD).args(["render", "été", "-o", "out.png", "--size", "16x9"]).output().unwrap();
    if !output.status.success() {
        return Err(failed(&output));
    }
    succeeded(&output);
    Ok(image::open(home.path().join("out.png")).unwrap().into_rgb8()[(8, 4)].0)
}

#[test]
fn a_config_and_a_scene_mean_the_same_however_they_were_saved() {
    let config = "# Fonds d'écran\nlibrary = [\"~/Décors\"]\n";
    let objects = "{\n\"general\": {\"bloom\": false, \"orthogonalprojection\": {\"auto\": true}}, // Décor\n\"objects\": [{\"image\": \"forêt.png\", \"parent\": null},]\n}";
    let saved_as = |save: &dyn Fn(&str) -> Vec<u8>| {
        rendered(&folder(&[
            ("config/walld/config.toml", &save(config)),
            ("Décors/Été/Scene.JSON", &save(objects)),
            ("Décors/Été/forêt.PNG", &flat_png(GREEN)),
            ("Décors/Hiver.png", &flat_png(RED)),
        ]))
    };
    let in_capitals = |text: &str| {
        ["library", "general", "objects", "image", "auto"]
            .iter()
            .fold(text.to_owned(), |text, key| text.replace(key, &key.to_uppercase()))
    };
    assert_eq!(saved_as(&|text| text.into()), Ok(GREEN));
    assert_eq!(saved_as(&|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), Ok(GREEN));
    assert_eq!(saved_as(&|text| in_capitals(text).into()), Ok(GREEN));
    assert_eq!(
        saved_as(&|text| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()),
        Ok(GREEN)
    );
    let in_latin_1 = saved_as(&|text| text.chars().map(|letter| letter as u8).collect()).unwrap_err();
    assert!(in_latin_1.contains("config.toml:2:") && in_latin_1.contains("UTF-8"), "{in_latin_1}");
}
