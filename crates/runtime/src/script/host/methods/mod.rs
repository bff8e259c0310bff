//! The methods of each kind of object. Indices count from 0, in every language.

mod layer;

use walld_base::anim::spectrum::Side;
use walld_scene::{NodeId, NodeKind, Scene};

use super::{Host, Object, Outcome, Value, stubs};

const OF_ENGINE: &str = "setTimeout setInterval tween registerAudioBuffers registerAsset isPortrait isLandscape \
    isWallpaper isDesktopDevice isScreensaver isMobileDevice isRunningInEditor";
const OF_OWNERS: &str = "getAnimation tween";
const OF_SCENE: &str = "getLayer getLayerByID getLayerCount getLayerIndex enumerateLayers createLayer destroyLayer \
    sortLayer getInitialLayerConfig getCameraTransforms setCameraTransforms";
const OF_LAYER: &str = "getTextureAnimation getVideoTexture getParent getChildren setParent getEffect getEffectCount \
    getTransformMatrix rotateObjectSpace lookAt lookAtYaw emitParticles";
const OF_EFFECT: &str = "getMaterial getMaterialCount setMaterialProperty";
const TRANSPORT: &str = "play pause stop isPlaying";
const FRAMES: &str = "getFrame setFrame";
const OF_VIDEO: &str = "getCurrentTime setCurrentTime addEndedCallback";
/// These take lists and records whole. For the rest, an argument is a plain value, a vector, a matrix or an object.
const TAKE_DATA: [&str; 3] = ["createLayer", "setCameraTransforms", "set"];

impl Host {
    /// A binding supplies the timers, `tween` and `addEndedCallback` itself, since they take functions.
    /// It also keeps what `registerAudioBuffers` gives, and refills that by calling it again.
    pub fn methods(&self, object: Object) -> impl Iterator<Item = &'static str> + use<> {
        let lists: &[&str] = match object {
            Object::Engine => &[OF_ENGINE, stubs::OF_ENGINE],
            Object::Input => &[],
            Object::Storage => &["get set delete clear"],
            Object::Inert => &[TRANSPORT, FRAMES, OF_VIDEO, OF_LAYER, stubs::OF_LAYER],
            Object::Animation(_) => &[TRANSPORT, FRAMES],
            Object::TextureAnimation(_) => &[TRANSPORT, FRAMES, "join"],
            Object::Video(_) => &[TRANSPORT, OF_VIDEO],
            Object::Node(owner) => match self.state.scene.owners[owner].kind {
                NodeKind::Scene => &[OF_OWNERS, OF_SCENE, stubs::OF_SCENE],
                NodeKind::Layer => &[OF_OWNERS, OF_LAYER, TRANSPORT, stubs::OF_LAYER],
                NodeKind::Effect => &[OF_OWNERS, OF_EFFECT, stubs::OF_EFFECT],
                NodeKind::Material | NodeKind::ParticleOverrides => &[OF_OWNERS],
            },
        };
        lists.iter().flat_map(|list| list.split(' '))
    }

    pub fn find_method(&self, object: Object, name: &str) -> Option<&'static str> {
        self.methods(object).find(|known| *known == name)
    }

    pub fn takes_data(method: &str) -> bool {
        TAKE_DATA.contains(&method)
    }

    /// `method` is one of the object's.
    pub fn call(&mut self, object: Object, method: &str, arguments: [Value; 3]) -> Outcome<Value> {
        let [first, second, _] = &arguments;
        let position = || match method {
            "setFrame" | "setCurrentTime" => first
                .as_number()
                .filter(|number| (*number as f32).is_finite())
                .ok_or(format!("{method} takes a finite number")),
            _ => Ok(0.0),
        };
        Ok(match object {
            Object::Inert => stubs::answer(method),
            Object::Engine | Object::Input => self.call_engine(method, first)?,
            Object::Storage => self.storage.call(method, &arguments)?,
            Object::Animation(track) => self.call_animation(track, method, position()?),
            Object::TextureAnimation(layer) => self.call_sprite(layer, method, position()?),
            Object::Video(texture) => self.call_video(texture, method, position()?),
            Object::Node(owner) if method == "setMaterialProperty" => {
                self.set_material_property(owner, first, second)?
            }
            Object::Node(owner) => {
                let answer = match self.state.scene.owners[owner].layer {
                    Some(layer) => self.call_layer(layer, method, &arguments),
                    None => self.call_scene(method, &arguments),
                };
                answer.or_else(|| self.ask_owner(owner, method, first)).unwrap_or_else(|| self.lack(method))
            }
        })
    }

    fn lack(&mut self, method: &str) -> Value {
        self.note_lack(method);
        stubs::answer(method)
    }

    fn call_engine(&mut self, method: &str, argument: &Value) -> Outcome<Value> {
        Ok(match method {
            "registerAudioBuffers" => self.audio_buffers(argument.as_number().unwrap_or(16.0))?,
            "registerAsset" => argument.clone(),
            "isPortrait" => Value::Bool(self.screen.y > self.screen.x),
            "isLandscape" => Value::Bool(self.screen.y <= self.screen.x),
            "isWallpaper" | "isDesktopDevice" => Value::Bool(true),
            "isScreensaver" | "isMobileDevice" | "isRunningInEditor" => Value::Bool(false),
            _ => self.lack(method),
        })
    }

    fn audio_buffers(&mut self, count: f64) -> Outcome<Value> {
        if ![16.0, 32.0, 64.0].contains(&count) {
            return Err("registerAudioBuffers takes 16, 32 or 64".into());
        }
        self.listeners.insert(self.caller);
        self.state.scripts_listen = true;
        let (spectrum, count) = (self.state.spectrum(), count as usize);
        let bands =
            |side| Value::List((0..count).map(|band| Value::Number(spectrum.band(side, count, band).into())).collect());
        Ok(Value::record([
            ("left", bands(Side::Left)),
            ("right", bands(Side::Right)),
            ("average", bands(Side::Average)),
        ]))
    }

    fn call_video(&mut self, texture: usize, method: &str, seconds: f64) -> Value {
        let state = &mut self.state;
        let duration = state.scene.textures[texture].video().map_or(0.0, |video| video.duration());
        match method {
            "isPlaying" => return Value::Bool(state.video_clock(texture).is_playing),
            "getCurrentTime" => return Value::Number(state.video_clock(texture).time),
            "play" => state.steer_video(texture, |clock| clock.play(duration)),
            "pause" => state.steer_video(texture, |clock| clock.is_playing = false),
            "stop" => state.steer_video(texture, |clock| (clock.is_playing, clock.time) = (false, 0.0)),
            "setCurrentTime" => state.steer_video(texture, |clock| clock.time = seconds.clamp(0.0, duration)),
            _ => {}
        }
        Value::Nil
    }

    fn call_animation(&mut self, track: usize, method: &str, frame: f64) -> Value {
        let (scene, state) = (self.state.scene.clone(), &mut self.state);
        let timing = &scene.tracks[track].timing;
        match method {
            "isPlaying" => return Value::Bool(state.playhead(track).is_playing()),
            "getFrame" => return Value::Number(state.playhead(track).frame(timing).into()),
            "play" => state.move_playhead(track, |playhead| playhead.play()),
            "pause" => state.move_playhead(track, |playhead| playhead.pause()),
            "stop" => state.move_playhead(track, |playhead| playhead.stop()),
            _ => state.move_playhead(track, |playhead| playhead.set_frame(timing, frame as f32)),
        }
        Value::Nil
    }

    fn call_sprite(&mut self, layer: usize, method: &str, frame: f64) -> Value {
        let state = &mut self.state;
        match method {
            "isPlaying" => return Value::Bool(state.sprite_override(layer).is_playing()),
            "getFrame" => return Value::Whole(state.frame(layer).unwrap_or(0).into()),
            "play" => state.override_sprite(layer, |sprite, _| sprite.play()),
            "pause" => state.override_sprite(layer, |sprite, shared| sprite.pause(shared)),
            "stop" => state.override_sprite(layer, |sprite, _| sprite.stop()),
            "join" => state.override_sprite(layer, |sprite, _| sprite.join()),
            _ => state.override_sprite(layer, |sprite, _| sprite.set_frame(frame as i32)),
        }
        Value::Nil
    }

    fn ask_owner(&self, owner: NodeId, method: &str, argument: &Value) -> Option<Value> {
        let scene: &Scene = &self.state.scene;
        let index = scene.owners[owner].layer;
        let layers = || scene.draw_order.iter().map(|&index| scene.layers[index].owner);
        let one = |owner: Option<NodeId>| Value::from(owner.map(Object::Node));
        let all =
            |owners: &mut dyn Iterator<Item = NodeId>| Value::List(owners.map(|owner| one(Some(owner))).collect());
        let part = |kind| one(pick(scene, scene.parts(owner, kind), argument).map(|(_, part)| part));
        Some(match method {
            "getAnimation" => self.find_animation(owner, argument).map(Object::Animation).into(),
            "getLayer" => one(pick(scene, layers(), argument).map(|(_, layer)| layer)),
            "getLayerIndex" => {
                Value::Whole(pick(scene, layers(), argument).map_or(-1, |(position, _)| position as i64))
            }
            "getLayerByID" => {
                let id = if let Value::Text(text) = argument { text.parse().ok() } else { argument.as_number() };
                one(scene
                    .layers
                    .iter()
                    .find(|layer| Some(layer.id as f64) == id && !layer.is_destroyed)
                    .map(|layer| layer.owner))
            }
            "getLayerCount" => Value::count(scene.draw_order.len()),
            "enumerateLayers" => all(&mut layers()),
            "getTextureAnimation" => {
                index.filter(|&index| self.state.frame(index).is_some()).map(Object::TextureAnimation).into()
            }
            "getVideoTexture" => {
                let texture = index.and_then(|index| scene.layers[index].texture());
                texture.filter(|&texture| scene.textures[texture].video().is_some()).map(Object::Video).into()
            }
            "getParent" => one(index.and_then(|index| Some(scene.layers[scene.layers[index].parent?].owner))),
            "getChildren" => {
                all(&mut scene.layers.iter().filter(|layer| layer.parent == index).map(|layer| layer.owner))
            }
            "getEffect" => part(NodeKind::Effect),
            "getMaterial" => part(NodeKind::Material),
            "getEffectCount" => Value::count(scene.parts(owner, NodeKind::Effect).count()),
            "getMaterialCount" => Value::count(scene.parts(owner, NodeKind::Material).count()),
            _ => return None,
        })
    }

    fn find_animation(&self, owner: NodeId, name: &Value) -> Option<usize> {
        let scene: &Scene = &self.state.scene;
        let own = scene.owners[owner].tracks.iter().copied();
        match name {
            // Owners are in file order, each after its whole, and the scene's own come last.
            Value::Text(name) if owner == Scene::SCENE => {
                let everywhere = scene.owners[1..].iter().flat_map(|owner| owner.tracks.iter().copied());
                scene.find_track(everywhere.chain(own), name)
            }
            Value::Text(name) => scene.find_track(own, name),
            _ => own.into_iter().find(|&track| scene.tracks[track].slot == scene.scripts[self.caller].slot),
        }
    }

    fn set_material_property(&mut self, effect: NodeId, key: &Value, value: &Value) -> Outcome<Value> {
        let Value::Text(key) = key else { return Err("setMaterialProperty takes a key and a value".into()) };
        let scene = self.state.scene.clone();
        let mut slots = scene.parts(effect, NodeKind::Material).filter_map(|material| scene.find_slot(material, key));
        slots.try_for_each(|slot| self.write(slot, value.clone())).map(|()| Value::Nil)
    }
}

/// The position and owner that a name, an index or the object itself refers to.
pub(super) fn pick(scene: &Scene, owners: impl Iterator<Item = NodeId>, reference: &Value) -> Option<(usize, NodeId)> {
    let mut owners = owners.enumerate();
    match reference {
        Value::Text(name) => owners.find(|&(_, owner)| scene.owners[owner].name == *name),
        Value::Object(object) => owners.find(|&(_, owner)| Object::Node(owner) == *object),
        other => owners.nth(other.as_number().filter(|index| *index >= 0.0)? as usize),
    }
}
