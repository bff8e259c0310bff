//! The further instances of a scene whose scripts read the screen's size, one for each size but that of its main load.

use glam::UVec2;
use walld_runtime::script::ScreenUse;

use super::load_state::{LoadState, SceneInfo};
use crate::library::Location;
use crate::render_loop::SceneId;

/// A copy that no output needs is kept for a monitor that sleeps, but only this many of them.
const MAX_UNUSED: usize = 2;

pub struct SizedCopy {
    pub location: Location,
    pub size: UVec2,
    /// The main load that the latest load of this copy has followed.
    pub follows: Option<SceneId>,
    pub is_used: bool,
    pub state: LoadState,
}

/// The copy that was needed last comes first.
#[derive(Default)]
pub struct SizedCopies(Vec<SizedCopy>);

impl SizedCopies {
    pub fn iter(&self) -> impl Iterator<Item = &SizedCopy> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut SizedCopy> {
        self.0.iter_mut()
    }

    pub fn get(&self, location: &Location, size: UVec2) -> Option<&LoadState> {
        self.iter().find(|copy| copy.location == *location && copy.size == size).map(|copy| &copy.state)
    }

    /// Makes sure that there is an instance for each of `sizes`, and marks which of the scene's copies are used.
    pub fn provide(&mut self, location: &Location, main: &mut SceneInfo, sizes: &[UVec2]) {
        // A scene that follows a change of size goes on, where any other would have to start again.
        if main.screen_use == ScreenUse::Follows
            && !sizes.contains(&main.screen_size)
            && let Some(&size) = sizes.iter().find(|&&size| self.get(location, size).is_none())
        {
            main.screen_size = size;
        }
        for &size in sizes.iter().filter(|&&size| main.screen_use != ScreenUse::None && size != main.screen_size) {
            if self.get(location, size).is_none() {
                self.0.push(SizedCopy {
                    location: location.clone(),
                    size,
                    follows: None,
                    is_used: true,
                    state: LoadState::default(),
                });
            }
        }
        for copy in self.iter_mut().filter(|copy| copy.location == *location) {
            copy.is_used = sizes.contains(&copy.size);
        }
    }

    /// Removes the copies of scenes that are gone, and the unused ones that are too many or not worth keeping.
    pub fn prune(&mut self, main_load: impl Fn(&Location) -> Option<SceneId>) -> Vec<LoadState> {
        self.0.sort_by_key(|copy| !copy.is_used);
        let mut unused_count = 0;
        let removed = self.0.extract_if(.., |copy| {
            let main = main_load(&copy.location);
            unused_count += usize::from(!copy.is_used);
            let is_worth_keeping = unused_count <= MAX_UNUSED && copy.follows == main && copy.state.loaded.is_some();
            main.is_none() || !(copy.is_used || is_worth_keeping)
        });
        removed.map(|copy| copy.state).collect()
    }
}
