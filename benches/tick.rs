//! What a tick costs: `cargo bench`.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/fixtures.rs"]
mod fixtures;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fixtures::{animated, folder, scene, solid};
use serde_json::{Value, json};
use walld::library::Location;

fn bench_tick(criterion: &mut Criterion, name: &str, layers: u64, fields: Value) {
    let objects = scene((0..layers).map(|_| solid(fields.clone())).collect());
    let files = folder(&[("scene.json", &objects), ("a.lua", b"function update(value) return value end")]);
    let mut instance =
        walld::load::instance(&Location::Path(files.path().into()), &Default::default(), Default::default()).unwrap();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(layers));
    group.bench_function(layers.to_string(), |bencher| bencher.iter(|| instance.tick(1.0 / 30.0, 0.0)));
}

fn ticks(criterion: &mut Criterion) {
    for layers in [1, 1000] {
        bench_tick(criterion, "lua number", layers, json!({"alpha": {"value": 1, "lua": "a.lua"}}));
        bench_tick(criterion, "lua vector", layers, json!({"origin": {"value": "1 2 3", "lua": "a.lua"}}));
    }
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
