//! Tells a field that a script adds to an object on purpose from a slip for one of the object's own.

use walld_base::text;
use walld_format::json::is_listed;

use super::Host;
use super::object::Object;

/// What people write for a field of a layer, each with the field.
const MISTAKEN_LAYER_FIELDS: [(&str, &str); 4] =
    [("position pos x y", "origin"), ("rotation angle", "angles"), ("opacity", "alpha"), ("hidden", "visible")];
/// The same for a timeline, a texture animation or a video, each with the fix.
const MISTAKEN_PLAYBACK_FIELDS: [(&str, &str); 3] = [
    ("speed", "did you mean \"rate\"?"),
    ("frame currentFrame", "call setFrame(frame)"),
    ("playing paused", "call play() or pause()"),
];

impl Host {
    /// Returns why a field that `object` does not have looks like a slip, if it does.
    pub fn describe_stray_field(&self, object: Object, key: &str) -> Option<String> {
        let find =
            |table: &[(&str, &'static str)]| table.iter().find(|(keys, _)| is_listed(key, keys)).map(|row| row.1);
        let did_you_mean = |meant| format!("did you mean \"{meant}\"?");
        let fix = match object {
            Object::Node(node) => {
                let scene = &self.state.scene;
                let keys = scene.nodes[node].slots.clone().map(|slot| &*scene.slot_infos[slot].key);
                let mistaken = find(&MISTAKEN_LAYER_FIELDS).filter(|meant| scene.find_slot(node, meant).is_some());
                did_you_mean(mistaken.or_else(|| text::near_miss(key, keys))?)
            }
            Object::Animation { .. }
            | Object::TextureAnimation { .. }
            | Object::Video { .. }
            | Object::AnimationLayer { .. } => {
                find(&MISTAKEN_PLAYBACK_FIELDS).unwrap_or("set its rate, or call its methods").into()
            }
            Object::Engine | Object::Input => "keep your own values in `shared`".into(),
            Object::Storage => "call localStorage:set(key, value)".into(),
            Object::Stub => return None,
        };
        Some(format!("{} has no field \"{key}\", so setting it does nothing; {fix}", self.describe_object(object)))
    }
}
