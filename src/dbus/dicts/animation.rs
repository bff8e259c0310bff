//! A timeline and its events on the bus.

use walld_runtime::player::{AnimationInfo, TimelineEvent};
use zbus::{DeserializeDict, SerializeDict, Type};

use super::Text;
use crate::dbus::info::SceneAnimation;

#[derive(SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct AnimationDict {
    scene: Text,
    name: Text,
    site: Text,
    mode: Text,
    fps: f32,
    frames: f32,
    frame: f32,
    rate: f32,
    playing: bool,
}

impl From<SceneAnimation> for AnimationDict {
    fn from(SceneAnimation { scene, animation }: SceneAnimation) -> Self {
        Self {
            scene: scene.into(),
            name: animation.name.into(),
            site: animation.site.into(),
            mode: animation.mode.into(),
            fps: animation.fps,
            frames: animation.frames,
            frame: animation.frame,
            rate: animation.rate,
            playing: animation.playing,
        }
    }
}

impl From<AnimationDict> for SceneAnimation {
    fn from(dict: AnimationDict) -> Self {
        let animation = AnimationInfo {
            name: dict.name.into(),
            site: dict.site.into(),
            mode: dict.mode.into(),
            fps: dict.fps,
            frames: dict.frames,
            frame: dict.frame,
            rate: dict.rate,
            playing: dict.playing,
        };
        Self { scene: dict.scene.into(), animation }
    }
}

#[derive(Debug, SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct EventDict {
    object: Option<i64>,
    name: Text,
    frame: f32,
    animation: Text,
}

impl From<TimelineEvent> for EventDict {
    fn from(event: TimelineEvent) -> Self {
        Self { object: event.object, name: event.name.into(), frame: event.frame, animation: event.animation.into() }
    }
}

impl From<EventDict> for TimelineEvent {
    fn from(dict: EventDict) -> Self {
        Self { object: dict.object, name: dict.name.into(), frame: dict.frame, animation: dict.animation.into() }
    }
}
