use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::UVec2;
use image::RgbaImage;
use rustix::time::{ClockId, clock_gettime};
use serde::Serialize;
use walld_base::options::Fit;
use walld_base::text::print_json;
use walld_render::{OffscreenRenderer, Reuse, SceneResources, Viewport, passes_begun};
use walld_runtime::player::{PlaybackSettings, Player, SceneInstance};
use walld_runtime::script::ScriptEnvironment;
use walld_scene::DrawList;

use super::{Workbench, number_within, parse_seconds, parse_size, reuse};
use crate::load;

/// The ticks at the end of a warm-up that are drawn. After them drivers have compiled, and the kept pictures exist.
const DRAWN_WARM_UP: u64 = 3;
/// Stands for frames that are the same, since JSON has no infinity.
const BEST_PSNR: f64 = 99.0;

#[derive(clap::Args)]
pub struct BenchArgs {
    /// A name from `wallctl list`, a path, a Workshop id or a title
    #[arg(add = crate::cli::scene_names())]
    scene: String,
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: UVec2,
    /// Scene seconds to measure
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = parse_seconds)]
    seconds: f64,
    #[arg(long, value_name = "F", default_value_t = 30.0, value_parser = |text: &str| number_within(text, 4.0, 1000.0))]
    fps: f64,
    /// Scene seconds to play before that
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = parse_seconds)]
    warm_up: f64,
    /// Draw every pass of every frame, at its authored size
    #[arg(long)]
    no_reuse: bool,
    /// Also draw each frame with --no-reuse, and report its cost and the worst difference
    #[arg(long, conflicts_with = "no_reuse")]
    compare: bool,
}

#[derive(Default, Serialize)]
struct Cost {
    cpu_s: f64,
    frames: u64,
    passes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_s: Option<f64>,
}

#[derive(Default, Serialize)]
struct Report {
    #[serde(flatten)]
    cost: Cost,
    /// Up to the first frame.
    load_s: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_reuse: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    psnr_db: Option<f64>,
}

/// One way of playing the scene.
struct Run<'a> {
    player: Player,
    easel: OffscreenRenderer<'a>,
    reuse: Reuse,
    period: f64,
    drawn: DrawList,
    cost: Cost,
}

pub fn bench(args: &BenchArgs, config: &Path) -> Result<()> {
    let (bench, began) = (Workbench::open(config), Instant::now());
    let location = bench.find(&args.scene)?;
    let load = || {
        let surroundings = ScriptEnvironment { screen: args.size.as_vec2(), ..ScriptEnvironment::default() };
        load::drawable(&location, &bench.options, surroundings, &bench.gpus)
    };
    let (instance, mut artwork) = load()?;
    let mut run = Run::start(&bench, args, (instance, &mut artwork), reuse(args.no_reuse))?;
    let mut report = Report { load_s: began.elapsed().as_secs_f64(), ..Report::default() };
    let (instance, mut artwork) = args.compare.then(load).transpose()?.unzip();
    let mut oracle =
        instance.zip(artwork.as_mut()).map(|scene| Run::start(&bench, args, scene, Reuse::Off)).transpose()?;

    let [first, count] = [args.warm_up, args.seconds].map(|seconds| (seconds * args.fps).round() as u64);
    let mut helpers_before = 0.0;
    for tick in 1..=first + count {
        if tick == first + 1 {
            helpers_before = helpers_cpu_seconds();
        }
        for run in [&mut run].into_iter().chain(&mut oracle) {
            if tick == first + 1 {
                (run.cost, run.easel.gpu_seconds) = (Cost::default(), Some(0.0));
            }
            run.tick(tick, tick + DRAWN_WARM_UP > first)?;
        }
        if let Some(oracle) = oracle.as_ref().filter(|_| tick > first) {
            let psnr = psnr(&run.easel.read()?, &oracle.easel.read()?);
            report.psnr_db = Some(report.psnr_db.map_or(psnr, |worst| worst.min(psnr)));
        }
    }
    // Both runs decode the same frames.
    let helpers = (helpers_cpu_seconds() - helpers_before).max(0.0) / if args.compare { 2.0 } else { 1.0 };
    (report.cost, report.no_reuse) = (run.finish(helpers), oracle.map(|oracle| oracle.finish(helpers)));
    Ok(print_json(&report)?)
}

impl<'a> Run<'a> {
    fn start(
        bench: &'a Workbench,
        args: &BenchArgs,
        (instance, artwork): (SceneInstance, &'a mut SceneResources),
        reuse: Reuse,
    ) -> Result<Self> {
        let scene = instance.scene();
        let view = Viewport { theme: bench.theme, ..Viewport::new(scene.size, args.size, Fit::Cover) };
        let view = view.reduced(scene.resolution_scale.unwrap_or(1.0));
        let (mut player, mut easel) =
            (Player::new(instance, 0.0), OffscreenRenderer::new(artwork, &bench.gpus, view, reuse));
        player.set_drive(PlaybackSettings { fps: args.fps, ..PlaybackSettings::default() }, 0.0);
        player.set_pixels_per_unit(view.scale.max_element(), 0.0);
        let drawn = player.instance().draw_list().clone();
        easel.draw(&drawn)?;
        Ok(Self { player, easel, reuse, period: args.fps.recip(), drawn, cost: Cost::default() })
    }

    fn tick(&mut self, tick: u64, is_drawn: bool) -> Result<()> {
        let (now, cpu, passes) = (tick as f64 * self.period, cpu_seconds(), passes_begun());
        match self.reuse {
            Reuse::On => drop(self.player.run(now)),
            Reuse::Off => {
                self.player.instance_mut().tick(self.period, now);
                self.player.instance_mut().update_draw_list_exactly();
            }
        }
        self.player.instance_mut().take_events();
        if is_drawn && (self.reuse == Reuse::Off || self.drawn != *self.player.instance().draw_list()) {
            self.drawn.copy_from(self.player.instance().draw_list());
            self.cost.frames += u64::from(self.easel.draw(&self.drawn)?);
        }
        self.cost.cpu_s += cpu_seconds() - cpu;
        self.cost.passes += passes_begun() - passes;
        Ok(())
    }

    fn finish(self, helpers: f64) -> Cost {
        Cost {
            cpu_s: self.cost.cpu_s + helpers,
            gpu_s: self.easel.gpu_seconds.filter(|seconds| *seconds > 0.0),
            ..self.cost
        }
    }
}

fn cpu_seconds() -> f64 {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default().as_secs_f64()
}

/// Of the video decoders that are running. The kernel counts it in hundredths.
fn helpers_cpu_seconds() -> f64 {
    let own = std::process::id().to_string();
    let ticks = |process: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(process.path().join("stat")).ok()?;
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        fields
            .get(11..13)
            .filter(|_| fields[1] == own)?
            .iter()
            .map(|ticks| ticks.parse::<f64>().ok())
            .sum::<Option<f64>>()
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(ticks).sum::<f64>() / 100.0
}

fn psnr(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let squares: u64 = a.iter().zip(b.iter()).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    let mean = squares as f64 / (3 * a.pixels().len()) as f64;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(BEST_PSNR)
}
