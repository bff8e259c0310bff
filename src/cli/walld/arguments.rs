//! The command line of `walld`. The doc comments on its items become the help and the man page.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use glam::UVec2;
use walld_base::options::{Adjustment, Fit};
use walld_render::Reuse;

use super::parse::{number_within, parse_property, parse_scene_name, parse_seconds, parse_size, parse_speed};
use crate::cli::complete::scene_names;
use crate::cli::keys::KeyArgs;
use crate::cli::path_text;
use crate::commands::{BenchOptions, RenderOptions, Starter, ThumbnailOptions, TraceOptions};

/// Animated wallpapers for Linux desktops. With no command, runs the daemon
#[derive(Parser)]
#[command(name = "walld", version)]
pub struct Cli {
    /// Use this config instead of ~/.config/walld/config.toml
    #[arg(long, value_name = "FILE", global = true)]
    pub(super) config: Option<PathBuf>,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play a scene off screen, and save a frame
    Render(RenderArgs),
    /// Tell whether scenes can play, what in them is not drawn, and where their authors have slipped
    Check(CheckArgs),
    /// Print a scene's values after each tick, as lines of JSON
    Trace(TraceArgs),
    /// Play a scene off screen as fast as it goes, and print what that costs
    Bench(BenchArgs),
    /// Put a starter scene in the drop folder
    New(NewArgs),
    /// Draw the pictures of `wallctl ui` and `wallctl gallery`
    #[command(hide = true)]
    Thumbnail(ThumbnailArgs),
}

#[derive(Args)]
pub struct RenderArgs {
    /// A name from `wallctl list`, a path, a Workshop id or a title
    #[arg(value_parser = path_text(), add = scene_names())]
    scene: String,
    /// The picture to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Seconds to play first. Without this or --start, the scene plays until it has settled
    #[arg(long, value_name = "T", value_parser = parse_seconds)]
    time: Option<f64>,
    /// Where the scene clock starts
    #[arg(long, value_name = "T", value_parser = parse_seconds)]
    start: Option<f64>,
    /// Of the picture
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: UVec2,
    /// How the scene fills it. Without this it covers, unless the wallpaper has a fit of its own
    #[arg(long, ignore_case = true)]
    fit: Option<Fit>,
    /// Without this it is 1, unless the wallpaper has a speed of its own
    #[arg(long, value_name = "N", value_parser = parse_speed)]
    speed: Option<f64>,
    /// How much of the scene shows, from 0 (the bare backdrop) to 1
    #[arg(long, value_name = "F", default_value_t = 1.0, value_parser = |text: &str| number_within(text, 0.0, 1.0))]
    fade: f64,
    /// Set a user property. May be repeated
    #[arg(long = "prop", value_name = "K=V", value_parser = parse_property)]
    properties: Vec<(String, String)>,
    /// Run every pass, at its authored size
    #[arg(long)]
    no_reuse: bool,
    #[command(flatten)]
    adjustments: KeyArgs<Adjustment>,
}

impl From<RenderArgs> for RenderOptions {
    fn from(args: RenderArgs) -> Self {
        Self {
            scene: args.scene,
            output: args.output,
            time: args.time.or(args.start.map(|_| 0.0)),
            start: args.start.unwrap_or(0.0),
            size: args.size,
            fit: args.fit,
            adjustments: args.adjustments.values().collect(),
            speed: args.speed,
            fade: args.fade as f32,
            properties: args.properties,
            reuse: reuse_unless(args.no_reuse),
        }
    }
}

#[derive(Args)]
pub struct CheckArgs {
    /// With none, the config and the scenes that it names are checked
    #[arg(value_parser = path_text(), add = scene_names())]
    pub scenes: Vec<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct TraceArgs {
    /// A name from `wallctl list`, a path, a Workshop id or a title
    #[arg(value_parser = path_text(), add = scene_names())]
    scene: String,
    #[arg(long, value_name = "N", default_value_t = 60)]
    ticks: u64,
    /// Ticks to a second
    #[arg(long, value_name = "F", default_value_t = 60.0, value_parser = |text: &str| number_within(text, 0.001, 1e6))]
    fps: f64,
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = parse_speed)]
    speed: f64,
}

impl From<TraceArgs> for TraceOptions {
    fn from(args: TraceArgs) -> Self {
        Self { scene: args.scene, ticks: args.ticks, fps: args.fps, speed: args.speed }
    }
}

#[derive(Args)]
pub struct BenchArgs {
    /// A name from `wallctl list`, a path, a Workshop id or a title
    #[arg(value_parser = path_text(), add = scene_names())]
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

impl From<BenchArgs> for BenchOptions {
    fn from(args: BenchArgs) -> Self {
        Self {
            scene: args.scene,
            size: args.size,
            seconds: args.seconds,
            fps: args.fps,
            warm_up: args.warm_up,
            reuse: reuse_unless(args.no_reuse),
            compare: args.compare,
        }
    }
}

#[derive(Args)]
pub struct NewArgs {
    #[arg(value_parser = parse_scene_name)]
    pub name: String,
    /// Start with a WGSL shader, not with layers and Lua
    #[arg(long)]
    shader: bool,
}

impl NewArgs {
    pub fn starter(&self) -> Starter {
        if self.shader { Starter::Shader } else { Starter::Scene }
    }
}

#[derive(Args)]
pub struct ThumbnailArgs {
    #[arg(value_parser = path_text())]
    scene: String,
    #[arg(long)]
    still: Option<PathBuf>,
    #[arg(long)]
    motion: Option<PathBuf>,
    #[arg(long)]
    uncropped: bool,
}

impl From<ThumbnailArgs> for ThumbnailOptions {
    fn from(ThumbnailArgs { scene, still, motion, uncropped }: ThumbnailArgs) -> Self {
        Self { scene, still, motion, uncropped }
    }
}

fn reuse_unless(no_reuse: bool) -> Reuse {
    if no_reuse { Reuse::Off } else { Reuse::On }
}
