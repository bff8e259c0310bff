//! The commands that need no compositor and no bus.

mod check;
mod new;
mod render;
mod trace;

use std::path::Path;

use anyhow::Result;

use crate::config::Config;
use crate::library::{Library, Location};
use crate::limits;
use crate::render::{GpuSource, Theme};
use crate::scene::ImportOptions;
pub use check::{CheckArgs, check};
pub use new::{NewArgs, new};
pub use render::{RenderArgs, render};
pub use trace::{TraceArgs, trace};

/// What these commands take from the config: where scenes and assets are, the theme, the memory budget and the GPU.
/// Speeds and properties are left out, so that a result depends on the command alone.
struct Workbench {
    library: Library,
    options: ImportOptions,
    theme: Theme,
    gpus: GpuSource,
}

impl Workbench {
    fn open(config_path: &Path) -> Self {
        let config = Config::read(config_path).0.inspect_err(|error| tracing::warn!("{error}"));
        Self::new(&config.unwrap_or_default())
    }

    fn new(config: &Config) -> Self {
        let gpus = GpuSource::default();
        gpus.choose(|choice| choice.name.clone_from(&config.gpu));
        let options = config.import_options(Default::default());
        Self { library: Library::scan(&config.scene_folders()), options, theme: config.theme_for(None), gpus }
    }

    fn find(&self, scene: &str) -> Result<Location> {
        Ok(self.library.resolve(scene, &std::env::current_dir()?)?.location)
    }
}

fn number_within(text: &str, least: f64, greatest: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (least..=greatest).contains(number))
        .ok_or(format!("give a number from {least} to {greatest}"))
}

fn parse_speed(text: &str) -> Result<f64, String> {
    number_within(text, 0.0, limits::SPEED)
}
