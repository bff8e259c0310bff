//! Passes the pointer, the screen size and the media player's state to a scene and its scripts.

use glam::Vec2;
use walld_scene::NowPlaying;

use super::SceneInstance;
use crate::script::{PointerEvent, ScriptRunner};

impl SceneInstance {
    /// Returns whether the scene has a media callback or shows album art.
    //@ uses_now_playing
    pub fn follows_media(&self) -> bool {
        self.scripts.as_ref().is_some_and(ScriptRunner::has_media_callbacks) || self.state.scene.shows_covers()
    }

    //@ set_now_playing
    pub fn tell_now_playing(&mut self, now_playing: &NowPlaying) {
        self.state.show_covers(&now_playing.covers);
        if let Some(scripts) = &mut self.scripts {
            scripts.set_now_playing(now_playing);
        }
    }

    pub fn uses_pointer(&self) -> bool {
        self.scripts.as_ref().is_some_and(ScriptRunner::uses_pointer) || self.state.follows_pointer()
    }

    //@ handle_pointer
    pub fn point(&mut self, event: PointerEvent) {
        if let Some(scripts) = &mut self.scripts {
            scripts.queue_pointer_event(event);
        }
        self.state.move_pointer(|pointer, frame| match event {
            PointerEvent::Moved { point, .. } => pointer.at = Some(point),
            PointerEvent::Pressed => {
                pointer.click = pointer.at.map(|position| (position, frame));
                pointer.is_down = true;
            }
            PointerEvent::Released | PointerEvent::Left => pointer.is_down = false,
        });
    }

    /// Sets the screen size that scripts see, in pixels.
    pub fn resize(&mut self, screen_size: Vec2) {
        if let Some(scripts) = &mut self.scripts {
            scripts.resize(screen_size);
        }
    }
}
