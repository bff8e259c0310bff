//! Finds and loads scenes for the commands, as the config says.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::Result;
use glam::UVec2;
use walld_base::theme::Theme;
use walld_render::{DeviceProvider, SceneResources};
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;
use walld_scene::WallClock;
use walld_scene::properties::Settings;

use crate::config::{Config, ConfigFiles};
use crate::library::{BUNDLED_PREFIX, Library, SceneRef, SearchRoots, Steam};
use crate::state::Collection;
use crate::{load, paths};

/// What the commands take from the config: where scenes and assets are, the theme, the memory budget, the GPU, and
/// the browser and its network.
/// Speeds and properties are left out, so that a result depends on the command alone.
pub struct CommandContext {
    config: Config,
    steam: Steam,
    library: OnceCell<Library>,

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
            config: config.clone(),
            steam: Steam::find(),
            library: OnceCell::new(),

            theme: config.theme_for(None),
            devices,
        }
    }

    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::scan(&self.config.scene_folders(), &SearchRoots::of_user().search()))
    }

    /// Finds a scene that the command line names.
    pub fn find(&self, scene: &str) -> Result<SceneRef> {
        // A path or a bundled scene needs no scan of the library, which would otherwise slow down each thumbnail.
        let library = match scene {
            _ if scene.contains('/') => &Library::default(),
            _ if scene.starts_with(BUNDLED_PREFIX) => &Library::bundled(),
            _ => self.library(),
        };
        Ok(library.resolve(scene, &std::env::current_dir()?)?)
    }

    /// Finds a scene that the config names. There the library wins over a file of the same name.
    pub fn find_configured(&self, scene: &str) -> Result<SceneRef> {
        let in_library = self.library().resolve_name(scene);
        Ok(in_library.unwrap_or_else(|| self.library().resolve(scene, &paths::config_folder()))?)
    }

    pub fn import_options(&self, scene: &SceneRef, settings: Settings) -> ImportOptions {
        self.config.import_options(scene, settings, &self.steam)
    }

    /// Loads a scene with its textures. Its scripts see a screen of `size`.
    pub fn load_for_screen(
        &self,
        scene: &SceneRef,
        settings: Settings,
        size: UVec2,
        wall_clock: WallClock,
    ) -> Result<(SceneInstance, SceneResources)> {
        let environment = ScriptEnvironment { screen_size: size.as_vec2(), wall_clock, ..ScriptEnvironment::default() };
        load::instance_with_resources(
            &scene.location,
            &self.import_options(scene, settings),
            environment,
            &self.devices,
        )
    }
}
