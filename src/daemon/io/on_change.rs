//! Runs the config's `on_change` command on a thread of its own.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use calloop::channel::Sender;
use image::RgbaImage;

use super::{Workers, frame};
use crate::daemon::policy::OnChangeCommand;
use crate::render_loop::{Command, RenderThread};
use crate::{crash_site, malloc, user_program};

/// A command that hangs must not keep every later one from running.
const TIMEOUT: Duration = Duration::from_secs(120);
const FRAME_PLACEHOLDER: &str = "{frame}";

/// If the command asks for a frame, it starts once that has been drawn.
pub fn spawn(command: OnChangeCommand, render_thread: &RenderThread, results: Sender<Result<()>>) {
    let needs_frame = command.words.iter().any(|word| word.contains(FRAME_PLACEHOLDER));
    let needs_screenshot = needs_frame && command.frame.scene.is_none();
    let output = command.output.clone();
    let devices = render_thread.devices().clone();
    let start = move |screenshot: Option<Result<RgbaImage>>| {
        let draw_and_run = move || {
            crash_site::mark_thread(command.frame.plan.scene);
            let scene = command.frame.scene.as_ref().filter(|_| needs_frame);
            let drawn =
                scene.map(|(location, options)| frame::draw_settled(location, options, &command.frame, &devices));
            let result = run(&command, screenshot.or(drawn));
            malloc::trim_heap();
            results.send(result).ok();
        };
        Workers::new("on_change").run(draw_and_run);
    };
    if needs_screenshot {
        render_thread.send(Command::Screenshot { output, callback: Box::new(|image| start(Some(image))) });
    } else {
        start(None);
    }
}

fn run(
    OnChangeCommand { words, scene, title, path, output, frame }: &OnChangeCommand,
    image: Option<Result<RgbaImage>>,
) -> Result<()> {
    let frame_path = match image {
        Some(image) => frame::save(image?, frame)?,
        None => String::new(),
    };
    let values = [
        (FRAME_PLACEHOLDER, frame_path.as_str()),
        ("{scene}", scene),
        ("{title}", title),
        ("{path}", path),
        ("{output}", output),
    ];
    let program = &words[0];
    let arguments = words[1..].iter().map(|word| fill_placeholders(word, &values));
    let status = user_program::run(program, arguments, TIMEOUT).with_context(|| program.clone())?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// Works in one pass, so that a value is never taken for a placeholder.
fn fill_placeholders(word: &str, values: &[(&str, &str)]) -> String {
    let fill = |part: &str| {
        let filled = values.iter().find_map(|(name, value)| Some(format!("{}{value}", part.strip_suffix(name)?)));
        filled.unwrap_or(part.into())
    };
    word.split_inclusive('}').map(fill).collect()
}
