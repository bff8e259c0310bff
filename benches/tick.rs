//! What a tick costs: `cargo bench`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use serde_json::{Value, json};
use walld_fixtures::{PARTICLE_MATERIAL, animated, folder, particles, scene, solid};
use walld_format::wallpaper::Wallpaper;

fn bench_tick(criterion: &mut Criterion, name: &str, layers: u64, fields: Value) {
    let objects = scene((0..layers).map(|_| solid(fields.clone())).collect());
    let files = folder(&[("scene.json", &objects), ("a.lua", b"function update(value) return value end")]);
    let mut instance = load(&files);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(layers));
    group.bench_function(layers.to_string(), |bencher| bencher.iter(|| instance.tick(1.0 / 30.0, 0.0)));
}

/// A full system, in which particles are born and die all the time.
fn bench_particles(criterion: &mut Criterion, name: &str, operators: &[&str]) {
    let named = |names: &[&str]| names.iter().map(|name| json!({"name": name})).collect::<Value>();
    let file = particles(json!({
        "maxcount": 50_000,
        "starttime": 11,
        "emitter": [{"name": "sphererandom", "rate": 5100, "distancemax": 40}],
        "initializer": named(&["velocityrandom", "colorrandom", "rotationrandom", "angularvelocityrandom"]),
        "operator": named(operators),
    }));
    let objects = scene(json!([{"particle": "p.json", "origin": "80 45 0", "scale": "0.1 0.1 1"}]));
    let files = folder(&[("scene.json", &objects), ("p.json", &file), PARTICLE_MATERIAL]);
    let mut state = load(&files).state().clone();
    let (mut group, mut list) = (criterion.benchmark_group("50000 particles"), Default::default());
    group.bench_function(format!("{name}, step"), |bencher| bencher.iter(|| state.tick(1.0 / 30.0, 1.0)));
    group.bench_function(format!("{name}, sprites"), |bencher| bencher.iter(|| state.compose(&mut list)));
}

fn load(files: &tempfile::TempDir) -> walld_runtime::player::SceneInstance {
    walld_runtime::player::SceneInstance::load(
        Wallpaper::open(files.path()).unwrap(),
        &Default::default(),
        None,
        Default::default(),
    )
    .unwrap()
}

fn ticks(criterion: &mut Criterion) {
    let usual = ["movement", "alphafade", "sizechange", "angularmovement", "colorchange"];
    bench_particles(criterion, "usual", &usual);
    bench_particles(criterion, "turbulent", &[&usual[..], &["oscillatealpha", "turbulence"]].concat());
    for layers in [1, 1000] {
        bench_tick(criterion, "lua number", layers, json!({"alpha": {"value": 1, "lua": "a.lua"}}));
        bench_tick(criterion, "lua vector", layers, json!({"origin": {"value": "1 2 3", "lua": "a.lua"}}));
    }
    let script = "export const update = (value) => value;";
    bench_tick(criterion, "scenescript number", 1000, json!({"alpha": {"value": 1, "script": script}}));
    bench_tick(criterion, "scenescript vector", 1000, json!({"origin": {"value": "1 2 3", "script": script}}));
    for layers in [10, 1000, 10_000] {
        bench_tick(
            criterion,
            "timelines",
            layers,
            json!({"alpha": animated(json!(1), &[(0, 0.0), (30, 1.0)], json!({}))}),
        );
    }
}

criterion_group!(benches, ticks);
criterion_main!(benches);
