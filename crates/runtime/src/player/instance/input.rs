//! Passes the pointer, the screen size and the media player's state to a scene and its scripts.

use glam::Vec2;
use walld_scene::{NowPlaying, SceneKind};

use super::SceneInstance;
use crate::script::{PointerEvent, ScreenUse, ScriptRunner};

impl SceneInstance {
    /// Returns whether the scene has a media callback or shows album art.
    pub fn uses_now_playing(&self) -> bool {
        self.scripts.as_ref().is_some_and(ScriptRunner::has_media_callbacks) || self.state.scene.uses_album_art()
    }

    pub fn set_now_playing(&mut self, now_playing: &NowPlaying) {
        self.state.set_album_art(&now_playing.album_art);
        if let Some(scripts) = &mut self.scripts {
            scripts.set_now_playing(now_playing);
        }
    }

    pub fn uses_pointer(&self) -> bool {
        self.scripts.as_ref().is_some_and(ScriptRunner::uses_pointer) || self.state.uses_pointer()
    }

    pub fn handle_pointer(&mut self, event: PointerEvent) {
        if let Some(scripts) = &mut self.scripts {
            scripts.queue_pointer_event(event);
        }
        self.state.update_pointer(|pointer, frame| match event {
            PointerEvent::Moved { point, .. } => pointer.position = Some(point),
            PointerEvent::Pressed => {
                pointer.click = pointer.position.map(|position| (position, frame));
                pointer.is_down = true;
            }
            PointerEvent::Released | PointerEvent::Left => pointer.is_down = false,
        });
    }

    pub fn screen_use(&self) -> ScreenUse {
        if self.scene().kind == SceneKind::Page {
            return ScreenUse::Follows;
        }
        let of_files = if self.scene().depends_on.screen_size { ScreenUse::Reads } else { ScreenUse::None };
        self.scripts.as_ref().map_or(of_files, ScriptRunner::screen_use)
    }

    /// Sets the screen size that scripts see, in pixels.
    pub fn resize(&mut self, screen_size: Vec2) {
        if let Some(scripts) = &mut self.scripts {
            scripts.resize(screen_size);
        }
    }
}
