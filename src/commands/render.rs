use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use glam::UVec2;
use walld_base::options::Fit;
use walld_format::image;
use walld_render::{OffscreenRenderer, Viewport, enlarge};
use walld_runtime::script::ScriptEnvironment;

use super::{Workbench, number_within, parse_seconds, parse_size, parse_speed, reuse};
use crate::load;

const TICKS_PER_SECOND: f64 = 60.0;
/// An effect that feeds on its last frame, such as motion blur, forgets older ones than these.
const ECHO_TICKS: u64 = 30;

#[derive(clap::Args)]
pub struct RenderArgs {
    /// A name from `wallctl list`, a path, a Workshop id or a title
    #[arg(add = crate::cli::scene_names())]
    scene: String,
    /// The picture to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Seconds to play first
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = parse_seconds)]
    time: f64,
    /// Where the scene clock starts
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = parse_seconds)]
    start: f64,
    /// Of the picture
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: UVec2,
    /// How the scene fills it
    #[arg(long, default_value = "cover", ignore_case = true)]
    fit: Fit,
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = parse_speed)]
    speed: f64,
    /// How much of the scene shows, from 0 (the bare backdrop) to 1
    #[arg(long, value_name = "F", default_value_t = 1.0, value_parser = |text: &str| number_within(text, 0.0, 1.0))]
    fade: f64,
    /// Set a user property. May be repeated
    #[arg(long = "prop", value_name = "K=V", value_parser = parse_property)]
    properties: Vec<(String, String)>,
    /// Run every pass, at its authored size
    #[arg(long)]
    no_reuse: bool,
}

pub fn render(args: &RenderArgs, config: &Path) -> Result<()> {
    let mut bench = Workbench::open(config);
    bench.options.settings.extend(args.properties.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
    let surroundings = ScriptEnvironment { screen: args.size.as_vec2(), ..ScriptEnvironment::default() };
    let (mut instance, mut artwork) =
        load::drawable(&bench.find(&args.scene)?, &bench.options, surroundings, &bench.gpus)?;
    if let Some(refusal) = instance.scene().properties.values(&bench.options.settings).1.pop() {
        return Err(anyhow!(refusal));
    }
    artwork.problems().for_each(|problem| tracing::warn!("{problem}"));
    instance.start_at(args.start, args.speed);
    let scene = instance.scene().clone();
    let view =
        Viewport { theme: bench.theme, fade: args.fade as f32, ..Viewport::new(scene.size, args.size, args.fit) };
    let mut easel = OffscreenRenderer::new(
        &mut artwork,
        &bench.gpus,
        view.reduced(scene.resolution_scale.unwrap_or(1.0)),
        reuse(args.no_reuse),
    );
    let ticks = (args.time * TICKS_PER_SECOND).round() as u64;
    for tick in 1..=ticks {
        if scene.shaders.iter().any(|shader| shader.has_feedback) || (scene.has_feedback() && ticks - tick < ECHO_TICKS)
        {
            instance.update_draw_list_exactly();
            easel.draw(instance.draw_list())?;
        }
        instance.tick(1.0 / TICKS_PER_SECOND, tick as f64 / TICKS_PER_SECOND);
        instance.take_events();
    }
    instance.update_draw_list_exactly();
    instance.scene().gaps.iter().for_each(|gap| tracing::warn!("not drawn: {gap}"));
    instance.problems().iter().for_each(|problem| tracing::warn!("{problem}"));

    let list = instance.draw_list();
    let frame = enlarge(easel.finish(list)?, args.size);
    let backdrop = (view.theme.backdrop.truncate().lerp(view.background(&scene, list), view.fade) * 255.0)
        .round()
        .as_u8vec3()
        .to_array();
    // Drivers round a colour that lies between two levels either way.
    let differing =
        frame.pixels().filter(|pixel| pixel.0.iter().zip(backdrop).any(|(level, bare)| level.abs_diff(bare) > 1));
    let share = differing.count() as f64 / frame.pixels().len() as f64;
    image::save(frame, &args.output)?;
    Ok(writeln!(std::io::stdout(), "{share:.4} of the pixels differ from the backdrop")?)
}

fn parse_property(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("give KEY=VALUE")
}
