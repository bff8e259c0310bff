//! Finds and loads scenes for the commands, as the config says.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::UVec2;
use walld_base::theme::Theme;
use walld_render::{DeviceProvider, SceneResources};
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;
use walld_scene::WallClock;

use crate::config::{Config, ConfigFiles};
use crate::library::{BUNDLED_PREFIX, Library, Location, SearchRoots, Steam};
use crate::state::Collection;
use crate::{load, paths};

/// What the commands take from the config: where scenes and assets are, the theme, the memory budget and the GPU.
/// Speeds and properties are left out, so that a result depends on the command alone.
pub struct CommandContext {
    scene_folders: Vec<PathBuf>,
    library: OnceCell<Library>,
    pub import_options: ImportOptions,
    pub theme: Theme,
    pub devices: DeviceProvider,
}

impl CommandContext {
    /// Reads the config, and logs what cannot be used of it.
    pub fn read(config_path: &Path) -> Self {
        let files = ConfigFiles::read(config_path);
        if let Some(error) = files.first_error() {
            tracing::warn!("{error}");
        }
        Self::new(&Collection::read(&paths::state_file()).added_to(Config::build(&files.sources)))
    }

    pub fn new(config: &Config) -> Self {
        let devices = DeviceProvider::default();
        devices.choose(|choice| choice.name.clone_from(&config.gpu));
        Self {
            scene_folders: config.scene_folders(),
            library: OnceCell::new(),
            import_options: config.import_options(Default::default(), &Steam::find()),
            theme: config.theme_for(None),
            devices,
        }
    }

    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::scan(&self.scene_folders, &SearchRoots::of_user().search()))
    }

    /// Finds a scene that the command line names.
    pub fn find(&self, scene: &str) -> Result<Location> {
        // A path or a bundled scene needs no scan of the library, which would otherwise slow down each thumbnail.
        let library = match scene {
            _ if scene.contains('/') => &Library::default(),
            _ if scene.starts_with(BUNDLED_PREFIX) => &Library::bundled(),
            _ => self.library(),
        };
        Ok(library.resolve(scene, &std::env::current_dir()?)?.location)
    }

    /// Finds a scene that the config names. There the library wins over a file of the same name.
    pub fn find_configured(&self, scene: &str) -> Result<Location> {
        let in_library = self.library().resolve_name(scene);
        Ok(in_library.unwrap_or_else(|| self.library().resolve(scene, &paths::config_folder()))?.location)
    }

    /// Loads a scene with its textures. Its scripts see a screen of `size`.
    pub fn load_for_screen(
        &self,
        location: &Location,
        size: UVec2,
        wall_clock: WallClock,
    ) -> Result<(SceneInstance, SceneResources)> {
        let environment = ScriptEnvironment { screen_size: size.as_vec2(), wall_clock, ..ScriptEnvironment::default() };
        load::instance_with_resources(location, &self.import_options, environment, &self.devices)
    }
}
