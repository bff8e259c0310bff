//! `walld bench`, which plays a scene off screen as fast as it goes and prints what that costs.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbaImage;
use serde::Serialize;
use walld_base::options::Fit;
use walld_base::text::print_json;
use walld_display::PixelBuffer;
use walld_render::{OffscreenRenderer, PresentedArea, Reuse, SceneResources, Viewport, render_pass_count};
use walld_runtime::player::{PlaybackSettings, Player, SceneInstance};
use walld_scene::{DrawList, WallClock};

use super::context::CommandContext;
use super::cpu_time;

/// This many ticks at the end of the warm-up are drawn, so that the driver has compiled its shaders and the
/// renderer has filled its caches before the measurement.
const DRAWN_WARM_UP_TICKS: u64 = 3;
/// Stands for identical frames, since JSON has no infinity.
const MAX_PSNR: f64 = 99.0;

pub struct BenchOptions {
    pub scene: String,
    pub size: UVec2,
    /// The seconds of scene time to measure.
    pub seconds: f64,
    pub fps: f64,
    /// The seconds of scene time to play before the measurement.
    pub warm_up: f64,
    pub reuse: Reuse,
    /// Whether to draw each frame without reuse too, as a reference.
    pub compare: bool,
}

#[derive(Default, Serialize)]
struct Cost {
    cpu_s: f64,
    frames: u64,
    passes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_s: Option<f64>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    cost: Cost,
    /// The wall time until the first frame was drawn.
    load_s: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_reuse: Option<Cost>,
    /// The PSNR of the frame that differs most from the reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    psnr_db: Option<f64>,
}

pub fn bench(options: &BenchOptions, config_path: &Path) -> Result<()> {
    let context = CommandContext::read(config_path);
    // Both ways of drawing must read the same times, however long each takes.
    let wall_clock = WallClock::Simulated(jiff::Timestamp::now());
    let load_start = Instant::now();
    let scene = context.find(&options.scene)?;
    let (instance, mut resources) = context.load_for_screen(&scene, Default::default(), options.size, wall_clock)?;
    ensure!(resources.page.is_none(), "a web page plays only in real time, so it cannot be measured in this way");
    let mut run = Run::start(&context, options, instance, &mut resources, options.reuse)?;
    let load_s = load_start.elapsed().as_secs_f64();

    let mut reference_resources;
    let mut reference = None;
    if options.compare {
        let instance;
        (instance, reference_resources) =
            context.load_for_screen(&scene, Default::default(), options.size, wall_clock)?;
        reference = Some(Run::start(&context, options, instance, &mut reference_resources, Reuse::Off)?);
    }

    let warm_up_ticks = (options.warm_up * options.fps).round() as u64;
    let measured_ticks = (options.seconds * options.fps).round() as u64;
    let mut decoders_cpu_before = 0.0;
    let mut psnr_db: Option<f64> = None;
    for tick in 1..=warm_up_ticks + measured_ticks {
        let starts_measurement = tick == warm_up_ticks + 1;
        if starts_measurement {
            decoders_cpu_before = cpu_time::children_seconds();
        }
        for run in [&mut run].into_iter().chain(&mut reference) {
            if starts_measurement {
                run.reset_cost();
            }
            run.tick(tick, tick + DRAWN_WARM_UP_TICKS > warm_up_ticks)?;
        }
        if let Some(reference) = &mut reference
            && tick > warm_up_ticks
        {
            let psnr = psnr(&run.renderer.read()?, &reference.renderer.read()?);
            psnr_db = Some(psnr_db.map_or(psnr, |worst| worst.min(psnr)));
        }
    }

    // Both runs decode the same video frames, so each is charged half.
    let run_count = if options.compare { 2.0 } else { 1.0 };
    let decoders_cpu = (cpu_time::children_seconds() - decoders_cpu_before).max(0.0) / run_count;
    let cost = run.finish(decoders_cpu);
    let no_reuse = reference.map(|reference| reference.finish(decoders_cpu));
    Ok(print_json(&Report { cost, load_s, no_reuse, psnr_db })?)
}

/// A scene that plays with or without reuse, and what it has cost so far.
struct Run<'a> {
    player: Player,
    renderer: OffscreenRenderer<'a>,
    reuse: Reuse,
    tick_seconds: f64,
    last_drawn: DrawList,
    screen: PixelBuffer,
    cost: Cost,
}

impl<'a> Run<'a> {
    /// Draws the first frame.
    fn start(
        context: &'a CommandContext,
        options: &BenchOptions,
        instance: SceneInstance,
        resources: &'a mut SceneResources,
        reuse: Reuse,
    ) -> Result<Self> {
        let scene = instance.scene();
        let viewport = Viewport { theme: context.theme, ..Viewport::new(scene.size, options.size, Fit::Cover) };
        let viewport = viewport.reduced(scene.resolution_scale.unwrap_or(1.0));
        let mut player = Player::new(instance, 0.0);
        let mut renderer = OffscreenRenderer::new(resources, &context.devices, viewport, reuse);
        player.set_settings(PlaybackSettings { fps: options.fps, ..PlaybackSettings::default() }, 0.0);
        player.set_pixels_per_unit(viewport.scale.max_element(), 0.0);
        let last_drawn = player.instance().draw_list().clone();
        renderer.draw(&last_drawn)?;
        let screen = PixelBuffer::unshared(viewport.size)?;
        Ok(Self {
            player,
            renderer,
            reuse,
            tick_seconds: options.fps.recip(),
            last_drawn,
            screen,
            cost: Cost::default(),
        })
    }

    fn reset_cost(&mut self) {
        self.cost = Cost::default();
        self.renderer.gpu_seconds = Some(0.0);
    }

    fn tick(&mut self, tick: u64, may_draw: bool) -> Result<()> {
        let now = tick as f64 * self.tick_seconds;
        let cpu_before = cpu_time::own_seconds();
        let passes_before = render_pass_count();
        match self.reuse {
            Reuse::On => {
                self.player.run(now);
            }
            Reuse::Off => {
                self.player.instance_mut().tick(self.tick_seconds, now);
                self.player.instance_mut().update_draw_list_exactly();
            }
        }
        self.player.instance_mut().take_events();
        let draw_list = self.player.instance().draw_list();
        if may_draw && (self.reuse == Reuse::Off || self.last_drawn != *draw_list) {
            self.last_drawn.copy_from(draw_list);
            if self.renderer.draw(&self.last_drawn)? {
                self.cost.frames += 1;
                self.present()?;
            }
        }
        self.cost.cpu_s += cpu_time::own_seconds() - cpu_before;
        self.cost.passes += render_pass_count() - passes_before;
        Ok(())
    }

    fn present(&mut self) -> Result<()> {
        self.renderer.present(|PresentedArea { buffer_size, area, bgra, stride }| {
            if self.screen.size() != buffer_size {
                self.screen = PixelBuffer::unshared(buffer_size)?;
            }
            Ok(self.screen.write_bgra(bgra, stride, area)?)
        })
    }

    fn finish(self, decoders_cpu_seconds: f64) -> Cost {
        Cost {
            cpu_s: self.cost.cpu_s + decoders_cpu_seconds,
            gpu_s: self.renderer.gpu_seconds.filter(|seconds| *seconds > 0.0),
            ..self.cost
        }
    }
}

/// Averages the error over three channels, since both frames are opaque.
fn psnr(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let squared_error: u64 = a.iter().zip(b.iter()).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    let mean = squared_error as f64 / (3 * a.pixels().len()) as f64;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(MAX_PSNR)
}
