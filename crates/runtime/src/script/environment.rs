//! The settings with which a scene's scripts start.

use std::path::PathBuf;

use glam::Vec2;
use walld_base::cancel::CancelToken;
use walld_scene::WallClock;

#[derive(Debug, Clone)]
pub struct ScriptEnvironment {
    /// The size of the screen, in pixels.
    pub screen_size: Vec2,
    /// How many of its pixels make a logical one.
    pub screen_scale: f32,
    /// Whether the scene runs on a desktop, and not in a command whose result must be reproducible.
    /// On a desktop, random numbers are not seeded, and an idle `update` is called less often.
    pub is_live: bool,
    pub wall_clock: WallClock,
    /// The file that backs `localStorage`. Without one, the storage starts empty and is never saved.
    pub storage_path: Option<PathBuf>,
    /// Stops the load of the scene once it is cancelled.
    pub cancel: CancelToken,
}

impl Default for ScriptEnvironment {
    fn default() -> Self {
        Self {
            screen_size: Vec2::new(1920.0, 1080.0),
            screen_scale: 1.0,
            is_live: false,
            wall_clock: WallClock::System,
            storage_path: None,
            cancel: CancelToken::default(),
        }
    }
}

/// What a scene's scripts have done with the size of the screen so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScreenUse {
    #[default]
    None,
    Reads,
    /// A script has a `resizeScreen`, so the scene can go on at another size.
    Follows,
}
