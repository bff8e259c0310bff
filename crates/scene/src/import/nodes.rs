//! Owners, their slots, and whatever is bound to each.

use std::collections::HashMap;

use walld_base::anim::{Curve, Event, Key, Mode, Timeline, Timing};
use walld_format::animation::{Animation, Keyframe};
use walld_format::bound::BoundValue;

use super::Importer;
use crate::{Kind, NodeId, NodeKind, SceneNode, ScriptBinding, SlotId, SlotInfo, Track};

/// A field that exists even when the file leaves it out: its key, its kind, and every component's default.
pub type Standard = (&'static str, Kind, f32);

const NUMBER: Kind = Kind::Numbers(1);
const VEC3: Kind = Kind::Numbers(3);

/// Starts in the order of `Setting`.
pub const SCENE_FIELDS: [Standard; 24] = [
    ("clearcolor", VEC3, 0.0),
    ("zoom", NUMBER, 1.0),
    ("perspectiveoverridefov", NUMBER, 95.0),
    ("bloom", Kind::Bool, 1.0),
    ("cameraparallax", Kind::Bool, 0.0),
    ("cameraparallaxamount", NUMBER, 0.5),
    ("cameraparallaxdelay", NUMBER, 0.1),
    ("cameraparallaxmouseinfluence", NUMBER, 0.5),
    ("camerashake", Kind::Bool, 0.0),
    ("camerashakespeed", NUMBER, 3.0),
    ("camerashakeamplitude", NUMBER, 0.5),
    ("camerashakeroughness", NUMBER, 1.0),
    ("ambientcolor", VEC3, 0.0),
    ("skylightcolor", VEC3, 0.0),
    ("bloomstrength", NUMBER, 2.0),
    ("bloomthreshold", NUMBER, 0.65),
    ("bloomtint", VEC3, 1.0),
    ("customsortorder", Kind::Bool, 0.0),
    ("transparentsorting", Kind::Bool, 0.0),
    // Only scripts read the rest.
    ("clearenabled", Kind::Bool, 1.0),
    ("camerafade", Kind::Bool, 1.0),
    ("fov", NUMBER, 50.0),
    ("nearz", NUMBER, 0.1),
    ("farz", NUMBER, 10_000.0),
];

/// In the order of `Field`.
pub const LAYER_FIELDS: [Standard; 13] = [
    ("origin", VEC3, 0.0),
    ("angles", VEC3, 0.0),
    ("scale", VEC3, 1.0),
    ("visible", Kind::Bool, 1.0),
    ("size", Kind::Numbers(2), 0.0),
    ("alignment", Kind::Text, 0.0),
    ("color", VEC3, 1.0),
    ("alpha", NUMBER, 1.0),
    ("brightness", NUMBER, 1.0),
    ("solid", Kind::Bool, 1.0),
    ("disablepropagation", Kind::Bool, 0.0),
    ("sortorder", NUMBER, 0.0),
    ("parallaxDepth", Kind::Numbers(2), 1.0),
];

pub const EFFECT_FIELDS: [Standard; 1] = [("visible", Kind::Bool, 1.0)];

pub fn is_standard(fields: &[Standard], key: &str) -> bool {
    fields.iter().any(|(name, ..)| name.eq_ignore_ascii_case(key))
}

/// A track, and the key of the property whose clock it follows.
pub type Link = (usize, String);

impl Importer {
    pub(super) fn add_owner(&mut self, kind: NodeKind, layer: Option<usize>, path: String, name: &str) -> NodeId {
        let owner =
            SceneNode { kind, layer, path, name: name.into(), slots: 0..0, parts: Vec::new(), tracks: Vec::new() };
        self.scene.owners.push(owner);
        self.scene.owners.len() - 1
    }

    /// Gives an owner all its slots, with their authored values. Returns the slot of each of `fields`.
    pub(super) fn add_slots<'f>(
        &mut self,
        owner: NodeId,
        standard: &[Standard],
        fields: impl Iterator<Item = (&'f str, &'f BoundValue)>,
    ) -> Vec<SlotId> {
        let first = self.scene.sites.len();
        for &(key, kind, default) in standard {
            self.scene.sites.push(SlotInfo { owner, key: key.into(), kind, is_angle: key == "angles" });
            self.scene.authored.push(kind.trim([default; 4]));
        }
        let mut slots = Vec::new();
        for (key, bound) in fields {
            let known = standard.iter().position(|(name, ..)| name.eq_ignore_ascii_case(key));
            let slot = known.map(|index| first + index).unwrap_or_else(|| {
                let kind = kind_of(key, bound);
                self.scene.sites.push(SlotInfo { owner, key: key.to_owned().into(), kind, is_angle: false });
                self.scene.authored.push([0.0; 4])
            });
            let kind = self.scene.sites[slot].kind;
            match kind.convert(&bound.value) {
                Some(value) => drop(self.scene.authored.set(slot, value)),
                None if known.is_some() && !bound.value.is_null() => {
                    self.gaps.add(format!(
                        "{} should be {}, not {}",
                        self.scene.site_name(slot),
                        kind.describe(),
                        bound.value
                    ));
                }
                None => {}
            }
            slots.push(slot);
        }
        self.scene.owners[owner].slots = first..self.scene.sites.len();
        slots
    }

    /// Adds an owner's fields together with what is bound to them.
    pub(super) fn add_fields(&mut self, owner: NodeId, standard: &[Standard], fields: &[(String, BoundValue)]) {
        let slots = self.add_slots(owner, standard, fields.iter().map(|(key, bound)| (key.as_str(), bound)));
        let links = fields.iter().zip(slots).filter_map(|((_, bound), slot)| self.bind(slot, bound)).collect();
        self.link_tracks(owner, links);
    }

    /// Attaches a slot's user property, timeline and script.
    pub(super) fn bind(&mut self, slot: SlotId, bound: &BoundValue) -> Option<Link> {
        self.gaps.add_keys("value", &bound.unread);
        self.scene.bindings.extend(bound.user.clone().map(|binding| (slot, binding)));
        let attach = |name, scene_script| ScriptBinding {
            slot,
            name,
            scene_script,
            properties: bound.script_properties.clone(),
        };
        let scene_script = bound.script.clone().map(|source| attach(self.scene.site_name(slot), Some(source)));
        self.scene.scripts.extend(scene_script.into_iter().chain(bound.lua.clone().map(|path| attach(path, None))));
        let animation = bound.animation.as_ref()?;
        let track = self.add_track(slot, animation, bound.value.is_string())?;
        Some((track, animation.parent.clone()?))
    }

    fn add_track(&mut self, slot: SlotId, animation: &Animation, authored_as_text: bool) -> Option<usize> {
        self.gaps.add_keys("timeline", &animation.unread);
        if animation.lost_a_key {
            self.gaps.add(format!("a keyframe on {} whose frame or value is not a number", self.scene.site_name(slot)));
        }
        let mode = match animation.mode.as_str() {
            "single" => Mode::Single,
            "mirror" => Mode::Mirror,
            _ => Mode::Loop,
        };
        let events = animation.events.iter().map(|(name, frame)| Event { name: name.clone(), frame: *frame }).collect();
        let Some(timing) = Timing::new(animation.fps, animation.length, mode, events) else {
            self.gaps.add(format!("the timeline on {} needs a positive fps and length", self.scene.site_name(slot)));
            return None;
        };

        let authored = self.scene.authored.numbers(slot);
        let components = if let Kind::Numbers(count) = self.scene.sites[slot].kind { count } else { 0 };
        let wrap_at = animation.wrap_loop.then_some(animation.length as i32);
        let channels = std::array::from_fn(|index| {
            let keyframes = animation.channels[index].as_ref().filter(|_| index < components)?;
            let offset = (animation.relative && authored_as_text && index < 3).then_some(authored[index]);
            let cached = (animation.length as usize).saturating_add(1).min(4096).min(self.curve_cache / 64);
            self.curve_cache -= cached;
            Some(Curve::new(keyframes.iter().map(|keyframe| key(keyframe, offset)).collect(), wrap_at, cached))
        });
        let timeline = Timeline { channels, authored };

        let index = self.scene.tracks.len();
        self.scene.owners[self.scene.sites[slot].owner].tracks.push(index);
        self.scene.tracks.push(Track {
            slot,
            name: animation.name.clone(),
            is_applied: components > 0,
            varies: !timeline.is_constant(),
            timeline: timeline.into(),
            timing,
            starts_paused: animation.start_paused,
            clock: index,
            leads: false,
        });
        Some(index)
    }

    /// Call once an owner has all its tracks.
    pub(super) fn link_tracks(&mut self, owner: NodeId, links: Vec<Link>) {
        let scene = &mut self.scene;
        let tracks = scene.owners[owner].tracks.clone();
        let key = |track: usize| scene.sites[scene.tracks[track].slot].key.to_ascii_lowercase();
        let by_key: HashMap<_, _> = tracks.iter().map(|&track| (key(track), track)).collect();
        for (track, parent) in links {
            scene.tracks[track].clock = by_key.get(&parent.to_ascii_lowercase()).copied().unwrap_or(track);
        }
        for track in tracks {
            let clock = scene.tracks[track].clock;
            scene.tracks[clock].leads = true;
        }
    }
}

fn kind_of(key: &str, bound: &BoundValue) -> Kind {
    if key.eq_ignore_ascii_case("text") {
        return Kind::Text;
    }
    let channels = || bound.animation.as_ref()?.channels.iter().rposition(Option::is_some);
    Kind::of(&bound.value).unwrap_or_else(|| Kind::Numbers(channels().map_or(1, |last| last + 1)))
}

fn key(keyframe: &Keyframe, offset: Option<f32>) -> Key {
    let handle = |handle: Option<[f32; 2]>| handle.filter(|_| !keyframe.step).unwrap_or_default();
    Key {
        frame: keyframe.frame,
        value: offset.map_or(keyframe.value, |offset| keyframe.value + offset),
        back: handle(keyframe.back),
        front: handle(keyframe.front),
        step: keyframe.step,
    }
}
