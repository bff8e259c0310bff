//! Measures one tick of particles, puppets, scripts and timelines. Run it with `cargo bench`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use serde_json::{Value, json};
use walld_fixtures::{PARTICLE_MATERIAL, animated, bone_chain, bone_chain_scene, folder, particles, scene, solid};
use walld_format::wallpaper::Wallpaper;
use walld_runtime::player::SceneInstance;
use walld_scene::DrawList;

const TICK_SECONDS: f64 = 1.0 / 30.0;

/// Measures a scene of `layer_count` solid layers that all have these fields.
fn bench_layers(criterion: &mut Criterion, name: &str, layer_count: u64, fields: Value) {
    let objects = scene((0..layer_count).map(|_| solid(fields.clone())).collect());
    let files = folder(&[("scene.json", &objects), ("a.lua", b"function update(value) return value end")]);
    let mut instance = load(&files);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(layer_count));
    group.bench_function(layer_count.to_string(), |bencher| bencher.iter(|| instance.tick(TICK_SECONDS, 0.0)));
}

/// Measures a particle system at its capacity, in which particles are emitted and expire in every tick.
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
    let mut draw_list = DrawList::default();
    let mut group = criterion.benchmark_group("50000 particles");
    group.bench_function(format!("{name}, step"), |bencher| bencher.iter(|| state.tick(TICK_SECONDS, 1.0)));
    group.bench_function(format!("{name}, sprites"), |bencher| bencher.iter(|| state.build_draw_list(&mut draw_list)));
}

/// Measures a puppet whose four animation layers each move every bone.
fn bench_puppet(criterion: &mut Criterion) {
    let files = bone_chain_scene(&bone_chain(128));
    let mut state = load(&files).state().clone();
    let mut draw_list = DrawList::default();
    let mut group = criterion.benchmark_group("a puppet of 128 bones");
    group.bench_function("pose", |bencher| bencher.iter(|| state.tick(TICK_SECONDS, 1.0)));
    group.bench_function("draw list", |bencher| bencher.iter(|| state.build_draw_list(&mut draw_list)));
}

fn load(files: &tempfile::TempDir) -> SceneInstance {
    let wallpaper = Wallpaper::open(files.path()).unwrap();
    SceneInstance::load(wallpaper, &Default::default(), None, Default::default()).unwrap()
}

fn bench_all(criterion: &mut Criterion) {
    bench_puppet(criterion);
    let common_operators = ["movement", "alphafade", "sizechange", "angularmovement", "colorchange"];
    bench_particles(criterion, "usual", &common_operators);
    bench_particles(criterion, "turbulent", &[&common_operators[..], &["oscillatealpha", "turbulence"]].concat());
    for layer_count in [1, 1000] {
        bench_layers(criterion, "lua number", layer_count, json!({"alpha": {"value": 1, "lua": "a.lua"}}));
        bench_layers(criterion, "lua vector", layer_count, json!({"origin": {"value": "1 2 3", "lua": "a.lua"}}));
    }
    let script = "export const update = (value) => value;";
    bench_layers(criterion, "scenescript number", 1000, json!({"alpha": {"value": 1, "script": script}}));
    bench_layers(criterion, "scenescript vector", 1000, json!({"origin": {"value": "1 2 3", "script": script}}));
    for layer_count in [10, 1000, 10_000] {
        bench_layers(
            criterion,
            "timelines",
            layer_count,
            json!({"alpha": animated(json!(1), &[(0, 0.0), (30, 1.0)], json!({}))}),
        );
    }
}

criterion_group!(benches, bench_all);
criterion_main!(benches);
