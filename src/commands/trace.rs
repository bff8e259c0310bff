//! `walld trace`, which prints a scene's values after each tick as a line of JSON. It needs no GPU.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use walld_base::text::json_line;
use walld_scene::{SceneState, SlotId, SlotKind};

use super::context::CommandContext;
use crate::load;

pub struct TraceOptions {
    pub scene: String,
    pub ticks: u64,
    pub fps: f64,
    pub speed: f64,
}

pub fn trace(options: &TraceOptions, config_path: &Path) -> Result<()> {
    let context = CommandContext::read(config_path);
    let found = context.find(&options.scene)?;
    let mut instance =
        load::instance(&found.location, &context.import_options(&found, Default::default()), Default::default())?;
    instance.start_at(0.0, options.speed);
    let scene = instance.scene().clone();
    for gap in &scene.gaps {
        tracing::warn!("left out: {gap}");
    }
    // Only the slots that have a timeline or a script are traced.
    let slots = scene.tracks.iter().map(|track| track.slot).chain(scene.scripts.iter().map(|script| script.slot));
    let slots: Vec<_> = slots.map(|slot| (scene.slot_path(slot), slot)).collect();

    let mut out = BufWriter::new(std::io::stdout().lock());
    for tick in 1..=options.ticks {
        instance.tick(1.0 / options.fps, tick as f64 / options.fps);
        let events: Vec<_> = instance
            .take_events()
            .into_iter()
            .map(|event| json!({"object": event.object, "name": event.name, "frame": event.frame}))
            .collect();
        let state = instance.state();
        let values: Map<_, _> = slots.iter().map(|(name, slot)| (name.clone(), components(state, *slot))).collect();
        let sprite = |index: usize| Some((scene.layers[index].id.to_string(), json!(state.sprite_frame(index)?)));
        let sprites: Map<_, _> = (0..scene.layers.len()).filter_map(sprite).collect();
        let line =
            json!({"tick": tick, "time": state.clock.time(), "values": values, "sprites": sprites, "events": events});
        writeln!(out, "{}", json_line(&line)?)?;
    }
    for problem in instance.problems() {
        tracing::warn!("{problem}");
    }
    Ok(out.flush()?)
}

/// Returns a slot's value as a list, even if it has a single component.
fn components(state: &SceneState, slot: SlotId) -> Value {
    match state.scene.slot_infos[slot].kind {
        SlotKind::Bool => json!([state.slots().flag(slot)]),
        SlotKind::Text => json!([state.slots().text(slot)]),
        SlotKind::Numbers(count) => json!(state.slots().numbers(slot)[..count]),
    }
}
