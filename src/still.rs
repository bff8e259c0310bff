//! Plays a scene off screen up to the one frame that is wanted of it.

use anyhow::Result;
use walld_render::OffscreenRenderer;
use walld_runtime::player::{SETTLE_TICK_SECONDS, SceneInstance};

use crate::page;

const TICKS_PER_SECOND: f64 = 60.0;
/// An effect that feeds on its previous frame, such as motion blur, keeps no trace of frames older than this.
const FEEDBACK_TICKS: u32 = 30;

/// Plays until the scene has settled, and leaves the draw list current.
pub fn settle(instance: &mut SceneInstance, renderer: &mut OffscreenRenderer) -> Result<()> {
    page::play(renderer.resources(), page::INTRO_SECONDS)?;
    instance.settle(0.0);
    if instance.scene().has_feedback() {
        for tick in 1..=FEEDBACK_TICKS {
            renderer.draw(instance.draw_list())?;
            instance.tick(SETTLE_TICK_SECONDS, f64::from(tick) * SETTLE_TICK_SECONDS);
            instance.update_draw_list_exactly();
        }
    }
    Ok(())
}

/// Plays for `seconds`, and leaves the draw list current. It draws only the frames that feed into the last one.
pub fn play(instance: &mut SceneInstance, renderer: &mut OffscreenRenderer, seconds: f64) -> Result<()> {
    page::play(renderer.resources(), seconds)?;
    // A shader's buffers may keep a trace of every earlier frame.
    let has_shader_feedback = instance.scene().shaders.iter().any(|shader| shader.has_feedback);
    let has_effect_feedback = instance.scene().has_feedback();
    let ticks = (seconds * TICKS_PER_SECOND).round() as u64;
    for tick in 1..=ticks {
        if has_shader_feedback || (has_effect_feedback && ticks - tick < u64::from(FEEDBACK_TICKS)) {
            instance.update_draw_list_exactly();
            renderer.draw(instance.draw_list())?;
        }
        instance.tick(1.0 / TICKS_PER_SECOND, tick as f64 / TICKS_PER_SECOND);
        instance.take_events();
    }
    if ticks == 0 {
        // No output ever shows a scene before its scripts have had an `update`.
        instance.tick_in_place(0.0);
    }
    instance.update_draw_list_exactly();
    Ok(())
}
