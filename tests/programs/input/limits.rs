//! Oversized input, which walld must refuse by naming the limit, without using much memory or time.

use serde_json::json;
use walld_fixtures::{MATERIAL, MODEL, PARTICLE_MATERIAL, TexFile, borrowed, effect, folder, particles, scene, solid};

use crate::desktop::{WALLD, command_in};

/// More than the 32 levels of includes that walld allows.
const CHAIN_LEN: u32 = 40;

/// Runs walld with at most 700 MB of data and 20 s of CPU, and returns all that it prints.
/// The stacks that walld reserves take half of that memory.
fn run_capped(files: &[(&str, &[u8])], line: &str) -> String {
    let home = folder(files);
    let mut command = command_in(&home, "prlimit");
    command.env("LP_NUM_THREADS", "1");
    let output = command.args(["--data=700000000", "--cpu=20", WALLD]).args(line.split(' ')).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
}

#[track_caller]
fn assert_refused(files: &[(&str, &[u8])], expected: &str) {
    let printed = run_capped(files, "check ./");
    assert!(printed.contains(expected), "{}", &printed[..printed.len().min(500)]);
}

/// Returns files that are numbered in place of the `N` in `name`. `text` gets the number of the next file.
fn include_chain(name: &str, text: impl Fn(u32) -> String) -> Vec<(String, Vec<u8>)> {
    (0..CHAIN_LEN).map(|index| (name.replace('N', &index.to_string()), text(index + 1).into_bytes())).collect()
}

/// Returns a GIF of one pixel whose header claims this width and height.
fn square_gif(side: u16) -> Vec<u8> {
    let palette_and_frame = b"\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    [&b"GIF89a"[..], &side.to_le_bytes(), &side.to_le_bytes(), palette_and_frame].concat()
}

#[test]
fn each_limit_on_files_is_named_within_a_cap_on_memory_and_time() {
    let huge = vec![b' '; (32 << 20) + 1];
    let deep = "[".repeat(1_000_000);
    let scripted = scene(json!([solid(json!({"alpha": {"value": 1, "lua": "a.lua"}}))]));
    assert_refused(&[("scene.json", &huge)], "limit of 32 MiB");
    assert_refused(&[("scene.json", &scripted), ("a.lua", &huge)], "limit of 32 MiB");
    assert_refused(&[("image.glsl", &huge)], "limit of 32 MiB");
    assert_refused(&[("scene.json", deep.as_bytes())], "limit of 128");
    assert_refused(&[("image.glsl", format!("float a = {}", "(".repeat(100_000)).as_bytes())], "limit of 128");
    assert_refused(&[("scene.json", &scene(vec![json!({}); 20_001].into()))], "limit of 20000 objects");

    let configs = include_chain("N.toml", |next| format!("include = '{next}.toml'"));
    assert!(run_capped(&borrowed(&configs), "check --config 0.toml").contains("limit of 32 levels"));
    let mut files =
        include_chain(
            "shaders/N.h",
            |next| if next < CHAIN_LEN { format!("#include \"{next}.h\"") } else { String::new() },
        );
    files.extend(effect("e", "#include \"0.h\"\nvoid main() {}"));
    files.push(("scene.json".into(), scene(json!([solid(json!({"effects": [{"file": "effects/e.json"}]}))]))));
    assert_refused(&borrowed(&files), "limit of 32");
}

#[test]
fn each_limit_on_images_particles_and_scripts_is_named_within_a_cap_on_memory_and_time() {
    let textured = scene(json!([{"image": MODEL.0}]));
    let wide = TexFile::new([16_385, 16_385], &[0; 4]).bytes();
    assert_refused(&[("scene.json", &textured), MODEL, MATERIAL, ("materials/a.tex", &wide)], "limit of 16384");
    let two_gifs = scene(json!([{"image": "a.gif"}, {"image": "b.gif"}]));
    assert_refused(&[("scene.json", &two_gifs), ("a.gif", &square_gif(60_000))], "limit of 1000 million pixels");
    assert_refused(
        &[("scene.json", &two_gifs), ("a.gif", &square_gif(16_384)), ("b.gif", &square_gif(16_384))],
        "limit of 2048 MiB",
    );

    let flood =
        particles(json!({"maxcount": 2e9, "emitter": [{"name": "boxrandom", "instantaneous": 2e9, "rate": 1e9}]}));
    let flooded = scene(json!([{"particle": "p.json"}]));
    assert_refused(&[("scene.json", &flooded), ("p.json", &flood), PARTICLE_MATERIAL], "limit of 500000");

    for (key, code, expected) in [
        ("script", "const kept = []; for (;;) kept.push(new Uint8Array(1e7));", "limit of 128 MiB"),
        ("script", "export function update() { for (;;); }", "100 ms"),
        ("script", "for (;;);", "2000 ms"),
        ("lua", "local kept = string.rep('a', 1e9)", "limit of 128 MiB"),
        ("lua", "function update() while true do end end", "100 ms"),
        ("lua", "while true do end", "2000 ms"),
    ] {
        // SceneScript is written inline, and Lua in a file of its own.
        let script = if key == "lua" { "a.lua" } else { code };
        let scripted = scene(json!([solid(json!({"alpha": {"value": 1, key: script}}))]));
        assert_refused(&[("scene.json", &scripted), ("a.lua", code.as_bytes())], expected);
    }
}

#[test]
fn what_a_file_expands_to_counts_against_the_budget_before_it_is_allocated() {
    let check = |files: &[(&str, &[u8])]| {
        let files = [files, &[("config.toml", b"memory_budget = 8"), MODEL, MATERIAL]].concat();
        run_capped(&files, "check --config config.toml ./")
    };
    let textured = scene(json!([{"image": MODEL.0}]));
    let zeros = vec![0; 16 << 20];
    for (flags, expected) in [(0, "level cannot have 16777216 bytes"), (0x20, "limit of 8 MiB")] {
        let tex = TexFile { flags, lz4: true, ..TexFile::new([4, 4], &zeros) };
        let printed = check(&[("scene.json", &textured), ("materials/a.tex", &tex.bytes())]);
        assert!(printed.contains(expected), "{printed}");
    }
    let lists = format!("{{\"objects\": [], \"a\": [{}0]}}", "[0],".repeat(50_000));
    assert!(check(&[("scene.json", lists.as_bytes())]).contains("limit of 8 MiB"));
}
