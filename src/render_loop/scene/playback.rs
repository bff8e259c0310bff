//! How the outputs that share a scene decide the way it plays.

use walld_base::anim::Ramp;
use walld_runtime::player::PlaybackSettings;

use super::active_scene::ActiveScene;
use super::page::to_page_pointer;
use super::sound::AudioState;
use crate::render_loop::output::OutputState;

/// Sets the scene's rate from its outputs, passes on their input, ticks it if due, and hands them its draw list.
pub fn play(scene: &mut ActiveScene, outputs: &mut [OutputState], speed: f64, time_scale: Ramp, gain: f32, now: f64) {
    // A scene eases to a stop only when all its outputs are paused. An output that is paused alone freezes at once.
    let paused = !outputs.is_empty() && outputs.iter().all(OutputState::is_paused);
    for output in outputs.iter_mut() {
        let freezes = output.is_stopped() || !paused;
        output.update_freeze(freezes, scene.player.timebase().at(now));
    }

    let playing = || outputs.iter().filter(|output| output.is_visible_and_playing());
    let highest = |rate: fn(&OutputState) -> f64| playing().map(rate).reduce(f64::max);
    let settings = match highest(OutputState::ticks_per_second).zip(highest(OutputState::fps)) {
        Some((fps, drawn_fps)) => PlaybackSettings { fps, drawn_fps, speed, paused, time_scale },
        None => PlaybackSettings { speed, paused, time_scale: Ramp::ZERO, ..scene.player.settings() },
    };
    scene.player.set_settings(settings, now);
    scene.sound.state = if outputs.iter().all(OutputState::is_stopped) {
        AudioState::Stopped
    } else if paused || speed == 0.0 || time_scale.has_reached_zero(now) {
        AudioState::Paused
    } else {
        AudioState::Playing
    };

    pass_on_sizes(scene, outputs, now);
    pass_on_pointer_events(scene, outputs, now);
    scene.tick(now);
    if let Some(playback) = &mut scene.page_playback {
        let gain = gain * scene.player.instance().scene().player.gain;
        playback.play(&mut scene.resources, outputs, scene.sound.state == AudioState::Playing, gain, now);
    }
    // Without a draw list, an output keeps the picture that it has.
    for output in outputs.iter_mut().filter(|_| !scene.resources.awaits_page()) {
        output.update_draw_list(scene.player.instance().draw_list());
    }
}

/// Releases the scene's decoded images and textures once no output needs them, and none is on its way here.
pub fn release_unused_resources(
    scene: &mut ActiveScene,
    outputs: &[OutputState],
    awaits_output: bool,
    release_gpu: f64,
    now: f64,
) {
    scene.release_resources_at = None;
    scene.resources.release_failed_device();
    if awaits_output || outputs.iter().any(|output| output.needs_resources(&scene.resources)) {
        scene.resources_needed_at = now;
        return;
    }
    // Textures that were loaded for a hidden output are kept for a while, in case it comes into view.
    let is_awaited = scene.resources.holds_gpu() && outputs.iter().any(OutputState::awaits_first_frame);
    let release_at = scene.resources_needed_at + release_gpu;
    if is_awaited && now < release_at {
        scene.release_resources_at = Some(release_at);
    } else {
        scene.resources.release();
    }
}

fn pass_on_sizes(scene: &mut ActiveScene, outputs: &[OutputState], now: f64) {
    let scene_size = scene.player.instance().scene().size;
    let layouts = outputs.iter().filter(|output| output.is_visible_and_playing()).filter_map(OutputState::layout);
    if let Some(scale) = layouts.map(|layout| layout.viewport(scene_size).scale.max_element()).reduce(f32::max) {
        scene.player.set_pixels_per_unit(scale, now);
    }
    // Scripts know of one screen, which is the first output.
    if let Some(layout) = outputs.iter().find_map(OutputState::layout) {
        scene.set_screen_size(layout.screen_size(), now);
    }
}

fn pass_on_pointer_events(scene: &mut ActiveScene, outputs: &mut [OutputState], now: f64) {
    let scene_size = scene.player.instance().scene().size;
    for event in outputs.iter_mut().flat_map(|output| output.take_pointer_events(scene_size)) {
        if !scene.uses_pointer() || !scene.is_running() {
            continue;
        }
        match &mut scene.resources.page {
            Some(page) => page.send_pointer(to_page_pointer(event)),
            None => scene.player.edit(now, |instance| instance.handle_pointer(event)),
        }
    }
}
