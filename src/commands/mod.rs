//! The commands that need no compositor and no bus.

mod bench;
mod check;
mod new;
mod render;
mod trace;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use bench::{BenchArgs, bench};
pub use check::{CheckArgs, check};
use glam::UVec2;
pub use new::{NewArgs, new};
pub use render::{RenderArgs, render};
pub use trace::{TraceArgs, trace};
use walld_base::anim::WRAP_SECONDS;
use walld_base::limits;
use walld_base::theme::Theme;
use walld_render::{DeviceProvider, Reuse};
use walld_scene::ImportOptions;

use crate::config::Config;
use crate::library::{Library, Location, Steam};

/// What these commands take from the config: where scenes and assets are, the theme, the memory budget and the GPU.
/// Speeds and properties are left out, so that a result depends on the command alone.
struct Workbench {
    scene_folders: Vec<PathBuf>,
    library: OnceCell<Library>,
    options: ImportOptions,
    theme: Theme,
    gpus: DeviceProvider,
}

impl Workbench {
    fn open(config_path: &Path) -> Self {
        let config = Config::read(config_path).0.inspect_err(|error| tracing::warn!("{error}"));
        Self::new(&config.unwrap_or_default())
    }

    fn new(config: &Config) -> Self {
        let gpus = DeviceProvider::default();
        gpus.choose(|choice| choice.name.clone_from(&config.gpu));
        let options = config.import_options(Default::default(), &Steam::find());
        Self {
            scene_folders: config.scene_folders(),
            library: OnceCell::new(),
            options,
            theme: config.theme_for(None),
            gpus,
        }
    }

    fn find(&self, scene: &str) -> Result<Location> {
        self.find_from(scene, &std::env::current_dir()?)
    }

    /// A path needs no scan of the library, which the gallery would otherwise pay for once for each scene in it.
    fn find_from(&self, scene: &str, folder: &Path) -> Result<Location> {
        let scan = || Library::scan(&self.scene_folders, Steam::find());
        let library = if scene.contains('/') { &Library::default() } else { self.library.get_or_init(scan) };
        Ok(library.resolve(scene, folder)?.location)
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

fn parse_seconds(text: &str) -> Result<f64, String> {
    number_within(text, 0.0, WRAP_SECONDS)
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or(format!("give a size such as 1920x1080, within the limit of {} px a side", limits::IMAGE_SIDE))
}

fn reuse(no_reuse: bool) -> Reuse {
    if no_reuse { Reuse::Off } else { Reuse::On }
}
