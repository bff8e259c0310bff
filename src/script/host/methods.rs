//! The methods of each kind of object. Indices count from 0, in every language.

use super::{Host, Object, Outcome, Value};
use crate::scene::{Model, OwnerId, OwnerKind};

impl Host {
    /// A binding supplies `setTimeout`, `setInterval` and `tween` itself, since they take functions.
    pub fn methods(&self, object: Object) -> &'static [&'static str] {
        match object {
            Object::Engine => &[
                "setTimeout",
                "setInterval",
                "tween",
                "isPortrait",
                "isLandscape",
                "isWallpaper",
                "isDesktopDevice",
                "isScreensaver",
                "isMobileDevice",
                "isRunningInEditor",
            ],
            Object::Input => &[],
            Object::Animation(_) => &["play", "pause", "stop", "isPlaying", "getFrame", "setFrame"],
            Object::TextureAnimation(_) => &["play", "pause", "stop", "isPlaying", "getFrame", "setFrame", "join"],
            Object::Owner(owner) => match self.world.model.owners[owner].kind {
                OwnerKind::Scene => &[
                    "getAnimation",
                    "tween",
                    "getLayer",
                    "getLayerByID",
                    "getLayerCount",
                    "getLayerIndex",
                    "enumerateLayers",
                ],
                OwnerKind::Layer => &[
                    "getAnimation",
                    "tween",
                    "getTextureAnimation",
                    "getParent",
                    "getChildren",
                    "getEffect",
                    "getEffectCount",
                ],
                OwnerKind::Effect => {
                    &["getAnimation", "tween", "getMaterial", "getMaterialCount", "setMaterialProperty"]
                }
                OwnerKind::Material | OwnerKind::ParticleOverrides => &["getAnimation", "tween"],
            },
        }
    }

    pub fn call(&mut self, object: Object, method: &str, [first, second]: [Value; 2]) -> Outcome<Value> {
        if !self.methods(object).contains(&method) {
            return Err(format!("this object has no method {method}"));
        }
        let frame =
            || first.as_number().filter(|frame| (*frame as f32).is_finite()).ok_or("setFrame takes a finite number");
        Ok(match object {
            Object::Engine | Object::Input => Value::Bool(match method {
                "isPortrait" => self.screen.y > self.screen.x,
                "isLandscape" => self.screen.y <= self.screen.x,
                other => matches!(other, "isWallpaper" | "isDesktopDevice"),
            }),
            Object::Owner(owner) if method == "setMaterialProperty" => {
                self.set_material_property(owner, &first, &second)?
            }
            Object::Owner(owner) => self.ask_owner(owner, method, &first),
            Object::Animation(track) => {
                self.call_animation(track, method, if method == "setFrame" { frame()? } else { 0.0 })
            }
            Object::TextureAnimation(layer) => {
                self.call_sprite(layer, method, if method == "setFrame" { frame()? } else { 0.0 })
            }
        })
    }

    fn call_animation(&mut self, track: usize, method: &str, frame: f64) -> Value {
        let (model, world) = (self.world.model.clone(), &mut self.world);
        let timing = &model.tracks[track].timing;
        match method {
            "isPlaying" => return Value::Bool(world.playhead(track).is_playing()),
            "getFrame" => return Value::Number(world.playhead(track).frame(timing).into()),
            "play" => world.move_playhead(track, |playhead| playhead.play()),
            "pause" => world.move_playhead(track, |playhead| playhead.pause()),
            "stop" => world.move_playhead(track, |playhead| playhead.stop()),
            _ => world.move_playhead(track, |playhead| playhead.set_frame(timing, frame as f32)),
        }
        Value::Nil
    }

    fn call_sprite(&mut self, layer: usize, method: &str, frame: f64) -> Value {
        let world = &mut self.world;
        match method {
            "isPlaying" => return Value::Bool(world.sprite_override(layer).is_playing()),
            "getFrame" => return Value::Whole(world.frame(layer).unwrap_or(0).into()),
            "play" => world.override_sprite(layer, |sprite, _| sprite.play()),
            "pause" => world.override_sprite(layer, |sprite, shared| sprite.pause(shared)),
            "stop" => world.override_sprite(layer, |sprite, _| sprite.stop()),
            "join" => world.override_sprite(layer, |sprite, _| sprite.join()),
            _ => world.override_sprite(layer, |sprite, _| sprite.set_frame(frame as i32)),
        }
        Value::Nil
    }

    fn ask_owner(&self, owner: OwnerId, method: &str, argument: &Value) -> Value {
        let model: &Model = &self.world.model;
        let index = model.owners[owner].layer;
        let layers = || model.draw_order.iter().map(|&index| model.layers[index].owner);
        let one = |owner: Option<OwnerId>| Value::from(owner.map(Object::Owner));
        let all =
            |owners: &mut dyn Iterator<Item = OwnerId>| Value::List(owners.map(|owner| one(Some(owner))).collect());
        let part = |kind| one(pick(model, model.parts(owner, kind), argument).map(|(_, part)| part));
        match method {
            "getAnimation" => self.find_animation(owner, argument).map(Object::Animation).into(),
            "getLayer" => one(pick(model, layers(), argument).map(|(_, layer)| layer)),
            "getLayerIndex" => {
                Value::Whole(pick(model, layers(), argument).map_or(-1, |(position, _)| position as i64))
            }
            "getLayerByID" => {
                let id = if let Value::Text(text) = argument { text.parse().ok() } else { argument.as_number() };
                one(model.layers.iter().find(|layer| Some(layer.id as f64) == id).map(|layer| layer.owner))
            }
            "getLayerCount" => Value::count(model.layers.len()),
            "enumerateLayers" => all(&mut layers()),
            "getTextureAnimation" => {
                index.filter(|&index| self.world.frame(index).is_some()).map(Object::TextureAnimation).into()
            }
            "getParent" => one(index.and_then(|index| Some(model.layers[model.layers[index].parent?].owner))),
            "getChildren" => {
                all(&mut model.layers.iter().filter(|layer| layer.parent == index).map(|layer| layer.owner))
            }
            "getEffect" => part(OwnerKind::Effect),
            "getMaterial" => part(OwnerKind::Material),
            "getEffectCount" => Value::count(model.parts(owner, OwnerKind::Effect).count()),
            _ => Value::count(model.parts(owner, OwnerKind::Material).count()),
        }
    }

    fn find_animation(&self, owner: OwnerId, name: &Value) -> Option<usize> {
        let model: &Model = &self.world.model;
        let own = model.owners[owner].tracks.iter().copied();
        match name {
            // Owners are in file order, each after its whole, and the scene's own come last.
            Value::Text(name) if owner == Model::SCENE => {
                let everywhere = model.owners[1..].iter().flat_map(|owner| owner.tracks.iter().copied());
                model.find_track(everywhere.chain(own), name)
            }
            Value::Text(name) => model.find_track(own, name),
            _ => own.into_iter().find(|&track| model.tracks[track].slot == model.scripts[self.caller].slot),
        }
    }

    fn set_material_property(&mut self, effect: OwnerId, key: &Value, value: &Value) -> Outcome<Value> {
        let Value::Text(key) = key else { return Err("setMaterialProperty takes a key and a value".into()) };
        let model = self.world.model.clone();
        let mut slots = model.parts(effect, OwnerKind::Material).filter_map(|material| model.find_slot(material, key));
        slots.try_for_each(|slot| self.write(slot, value.clone())).map(|()| Value::Nil)
    }
}

/// The position and owner that a name, an index or the object itself refers to.
fn pick(model: &Model, owners: impl Iterator<Item = OwnerId>, reference: &Value) -> Option<(usize, OwnerId)> {
    let mut owners = owners.enumerate();
    match reference {
        Value::Text(name) => owners.find(|&(_, owner)| model.owners[owner].name == *name),
        Value::Object(object) => owners.find(|&(_, owner)| Object::Owner(owner) == *object),
        other => owners.nth(other.as_number().filter(|index| *index >= 0.0)? as usize),
    }
}
