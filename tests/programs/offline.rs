//! The commands of `walld` that need no desktop: `bench`, `trace`, `render` and `check`.

use std::process::Output;

use serde_json::{Value, json};
use tempfile::TempDir;
use walld_fixtures::{folder, pkg, scene, solid};

use crate::desktop::{WALLD, command_in, failed, succeeded};
use crate::{BLUE, GREEN, RED, flat_png, moving_scene};

fn run_walld(home: &TempDir, line: &str) -> Output {
    command_in(home, WALLD).args(line.split_whitespace()).output().unwrap()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Replaces each number with the bits of its `f32`. Adding zero turns a negative zero into a positive one.
fn float_bits(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!((number.as_f64().unwrap() as f32 + 0.0).to_bits()),
        Value::Array(items) => items.iter().map(float_bits).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), float_bits(value))).collect(),
        other => other.clone(),
    }
}

#[test]
fn bench_counts_only_the_frames_that_change_unless_told_not_to_reuse() {
    let still = scene(json!([solid(json!({}))]));
    let home = folder(&[("bar/scene.json", &moving_scene()), ("still/scene.json", &still)]);
    let bench = |line: &str| {
        json_lines(&succeeded(&run_walld(&home, &format!("bench {line} --size 160x90 --seconds 1 --fps 8")))).remove(0)
    };
    let moving = bench("./bar --compare");
    let still = bench("./still");
    assert_eq!([&moving["frames"], &moving["no_reuse"]["passes"]], [8, 8]);
    assert_eq!(moving["psnr_db"], 99.0);
    assert!(["cpu_s", "load_s"].iter().all(|key| moving[key].as_f64() > Some(0.0)), "{moving}");
    assert_eq!([&still["frames"], &still["passes"], &bench("./still --no-reuse")["frames"]], [0, 0, 8]);
}

/// Compares the trace of a scene in `tests/vectors` with the one that is stored beside it.
fn assert_trace_matches(name: &str) {
    let vector = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors").join(name);
    let read = |file| std::fs::read_to_string(vector.join(file)).unwrap();
    let output = command_in(&folder(&[]), WALLD)
        .current_dir(&vector)
        .args(["trace", "./"])
        .args(read("args").split_whitespace())
        .output();
    let traced = json_lines(&succeeded(&output.unwrap()));
    let expected = json_lines(&read("expected.jsonl"));
    assert_eq!(traced.len(), expected.len());
    for (traced, expected) in traced.iter().zip(&expected) {
        let tick = &expected["tick"];
        assert!((traced["time"].as_f64().unwrap() - expected["time"].as_f64().unwrap()).abs() < 1e-9, "tick {tick}");
        for (slot, value) in expected["values"].as_object().unwrap() {
            assert_eq!(float_bits(&traced["values"][slot]), float_bits(value), "tick {tick}, {slot}");
        }
        for key in ["tick", "sprites", "events"] {
            assert_eq!(float_bits(&traced[key]), float_bits(&expected[key]), "tick {tick}, {key}");
        }
    }
}

#[test]
fn trace_matches_the_vectors_bit_for_bit() {
    for name in ["plain", "fast", "stalling", "scripted"] {
        assert_trace_matches(name);
    }
}

#[test]
fn every_bundled_scene_plays_without_a_gap() {
    let scenes = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap();
    let names: Vec<_> = scenes.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let reports = json_lines(&succeeded(&run_walld(&folder(&[]), &format!("check --json {}", names.join(" ")))));
    let expected: Value = names
        .iter()
        .map(|name| json!({"scene": name, "ok": true, "error": null, "gaps": [], "animated": true, "hints": [], "approximated": []}))
        .collect();
    assert_eq!(reports, [expected]);
}

#[test]
fn render_plays_to_the_time_and_takes_properties() {
    let tinted = scene(json!([solid(json!({"color": {"user": "tint", "value": "1 1 1"}}))]));
    let project = br#"{"general": {"properties": {"tint": {"type": "color", "value": "0 1 0"}}}}"#;
    let home =
        folder(&[("bar/scene.json", &moving_scene()), ("tint/scene.json", &tinted), ("tint/project.json", project)]);
    let render = |options| {
        let printed = succeeded(&run_walld(&home, &format!("render {options} -o out.png --size 160x90")));
        (image::open(home.path().join("out.png")).unwrap().into_rgb8(), printed)
    };
    let (frame, printed) = render("bar --time 0.5 --speed 2");
    assert_eq!((frame[(40, 9)].0, frame[(20, 9)].0), ([255; 3], [0; 3]));
    assert!(printed.starts_with("0.0625 "), "{printed}");
    assert_eq!(render("tint").0[(9, 9)].0, GREEN);
    assert_eq!(render("tint --prop tint=#0000ff").0[(9, 9)].0, BLUE);
    assert!(failed(&run_walld(&home, "render tint -o out.png --prop tnit=1")).contains("did you mean \"tint\"?"));
    assert_eq!(run_walld(&home, "render tint -o out.png --size 0x9").status.code(), Some(2));
}

#[test]
fn check_names_the_file_and_the_cause_of_each_failure() {
    let package = pkg(&[("scene.json", &moving_scene())]);
    let image = flat_png(RED);
    let home = folder(&[
        ("a.pkg", &package[..package.len() - 9]),
        ("b/scene.json", b"{\n\"objects\": [,"),
        ("c.png", &image[..60]),
        ("d.pkg", &package),
    ]);
    let output = run_walld(&home, "check --json a.pkg b c.png d.pkg");
    assert!(failed(&output).contains("3 of 4 scenes cannot play"));
    let reports: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    for (report, expected) in reports.iter().zip(["a.pkg: ", "scene.json:2:", "c.png: the file is cut short"]) {
        assert!(report["error"].as_str().unwrap().contains(expected), "{report}");
    }
    assert_eq!(reports[3]["ok"], true);
}

#[test]
fn check_reads_a_config_and_the_scenes_that_it_names() {
    let home = folder(&[
        ("good.toml", b"default.scene = '#102030'"),
        ("bad.toml", b"\nfps = []"),
        ("lost.toml", b"default.scene = 'nowhere'"),
    ]);
    succeeded(&run_walld(&home, "check --config good.toml"));
    assert!(failed(&run_walld(&home, "check --config bad.toml")).contains("bad.toml:2:7: fps must be a number"));
    assert!(failed(&run_walld(&home, "check --config lost.toml")).contains("there is no scene \"nowhere\""));
    assert!(failed(&run_walld(&home, "check --config gone.toml")).contains("gone.toml: No such file"));
}
