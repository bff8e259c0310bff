use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use walld_scene::{Kind, SceneState, SlotId};

use super::{Workbench, number_within, parse_speed};
use crate::load;

#[derive(clap::Args)]
pub struct TraceArgs {
    /// A name from `wallctl list`, a path, a Workshop id or a title
    #[arg(add = crate::cli::scene_names())]
    scene: String,
    #[arg(long, value_name = "N", default_value_t = 60)]
    ticks: u64,
    /// Ticks to a second
    #[arg(long, value_name = "F", default_value_t = 60.0, value_parser = |text: &str| number_within(text, 0.001, 1e6))]
    fps: f64,
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = parse_speed)]
    speed: f64,
}

pub fn trace(args: &TraceArgs, config: &Path) -> Result<()> {
    let bench = Workbench::open(config);
    let mut instance = load::instance(&bench.find(&args.scene)?, &bench.options, Default::default())?;
    instance.start_at(0.0, args.speed);
    let scene = instance.scene().clone();
    scene.gaps.iter().for_each(|gap| tracing::warn!("left out: {gap}"));
    let driven = scene.tracks.iter().map(|track| track.slot).chain(scene.scripts.iter().map(|script| script.slot));
    let sites: Vec<_> = driven.map(|slot| (scene.site_name(slot), slot)).collect();

    let mut out = BufWriter::new(std::io::stdout().lock());
    for tick in 1..=args.ticks {
        instance.tick(1.0 / args.fps, tick as f64 / args.fps);
        let events: Vec<_> = instance
            .take_events()
            .into_iter()
            .map(|event| json!({"object": event.object, "name": event.name, "frame": event.frame}))
            .collect();
        let state = instance.state();
        let values: Map<_, _> = sites.iter().map(|(name, slot)| (name.clone(), components(state, *slot))).collect();
        let sprite = |index: usize| Some((scene.layers[index].id.to_string(), json!(state.frame(index)?)));
        let sprites: Map<_, _> = (0..scene.layers.len()).filter_map(sprite).collect();
        let line =
            json!({"tick": tick, "time": state.clock.time(), "values": values, "sprites": sprites, "events": events});
        writeln!(out, "{}", walld_base::text::json_line(&line)?)?;
    }
    instance.problems().iter().for_each(|problem| tracing::warn!("{problem}"));
    Ok(out.flush()?)
}

fn components(state: &SceneState, slot: SlotId) -> Value {
    match state.scene.sites[slot].kind {
        Kind::Bool => json!([state.slots().flag(slot)]),
        Kind::Text => json!([state.slots().text(slot)]),
        Kind::Numbers(count) => json!(state.slots().numbers(slot)[..count]),
    }
}
