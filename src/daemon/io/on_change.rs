//! Runs the config's `on_change` command on a thread of its own.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use calloop::channel::Sender;
use image::RgbaImage;
use walld_base::process;

use crate::daemon::policy::OnChangeCommand;
use crate::render_loop::{Command, RenderThread};
use crate::{library, paths};

/// A command that hangs must not keep every later one from running.
const TIMEOUT: Duration = Duration::from_secs(120);
const FRAME_PLACEHOLDER: &str = "{frame}";

/// If the command asks for a frame, it starts once the render thread has taken a screenshot.
pub fn spawn(command: OnChangeCommand, render_thread: &RenderThread, results: Sender<Result<()>>) {
    let needs_frame = command.words.iter().any(|word| word.contains(FRAME_PLACEHOLDER));
    let output = command.output.clone();
    let start = move |frame: Option<Result<RgbaImage>>| {
        std::thread::spawn(move || results.send(run(&command, frame)));
    };
    if needs_frame {
        render_thread.send(Command::Screenshot { output, callback: Box::new(|frame| start(Some(frame))) });
    } else {
        start(None);
    }
}

fn run(OnChangeCommand { words, scene, output }: &OnChangeCommand, frame: Option<Result<RgbaImage>>) -> Result<()> {
    let frame_path = match frame {
        Some(frame) => save_frame(frame?)?,
        None => String::new(),
    };
    let values = [(FRAME_PLACEHOLDER, frame_path.as_str()), ("{scene}", scene), ("{output}", output)];
    let program = &words[0];
    let mut command = process::command(program);
    command.args(words[1..].iter().map(|word| fill_placeholders(word, &values)));
    let status = command.spawn().and_then(|mut child| process::wait_with_timeout(&mut child, TIMEOUT));
    let status = status.with_context(|| program.clone())?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// Saves a frame in place of the older ones, and returns its path. Each frame gets a new name, because theming tools
/// cache their results by name.
fn save_frame(frame: RgbaImage) -> Result<String> {
    let folder = paths::cache_folder().join("frames");
    std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let older_frames: Vec<_> = library::children(&folder).collect();
    let path = folder.join(format!("{}.png", jiff::Timestamp::now().as_microsecond()));
    walld_format::image::save(frame, &path)?;
    for older in older_frames {
        std::fs::remove_file(older).ok();
    }
    Ok(path.to_string_lossy().into())
}

/// Works in one pass, so that a value is never taken for a placeholder.
fn fill_placeholders(word: &str, values: &[(&str, &str)]) -> String {
    let fill = |part: &str| {
        let filled = values.iter().find_map(|(name, value)| Some(format!("{}{value}", part.strip_suffix(name)?)));
        filled.unwrap_or(part.into())
    };
    word.split_inclusive('}').map(fill).collect()
}
