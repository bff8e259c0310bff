//! Reads `scene.json`, which holds a scene's settings and objects.

use walld_base::limits;

use super::bound::{self, BoundValue};
use super::camera::SceneCamera;
use super::material::MaterialPass;
use crate::ErrorKind;
use crate::json::{self, JsonExt, Value};

#[derive(Debug, Default)]
pub struct SceneFile {
    pub projection: Projection,
    /// The members of `general`, apart from the projection and the light budget.
    pub general: Vec<(String, BoundValue)>,

    pub version: f64,
    /// How many point, spot, tube and directional lights may shine at once.
    pub light_budget: [usize; 4],
    pub objects: Vec<Object>,
    /// Every file that comes from the editor has a camera.
    pub camera: Option<SceneCamera>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Projection {
    /// A 2D scene of this width and height.
    Orthographic([f32; 2]),
    /// A 2D scene with the size of its first image.
    Auto,
    #[default]
    Perspective,
}

#[derive(Debug, Default)]
pub struct Object {
    pub id: Option<i64>,
    pub name: String,
    pub parent: Option<i64>,
    pub content: Content,
    /// Overrides for the material of an image.
    pub instance: Option<MaterialPass>,
    /// All other members in file order, which is the order that timelines run in.
    pub members: Vec<Member>,
}

/// What an object draws or plays.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// Nothing. The object is only a transform for its children.
    #[default]
    Group,
    /// The path of a model file or an image.
    Image(String),
    /// The path of a WGSL or Shadertoy shader.
    Shader(String),
    /// The path of a particle file.
    Particles(String),
    Text,
    /// The paths of the sound files.
    Sound(Vec<String>),
    /// An empty square for effects to draw on.
    Shape,
    /// The path of a `.mdl` file. `None` for geometry that a script makes.
    Model(Option<String>),
    /// The kind of light, in lower case.
    Light(String),
    Camera,
}

#[derive(Debug)]
pub enum Member {
    Field(String, Box<BoundValue>),
    ParticleOverrides(Vec<(String, BoundValue)>),
    Effects(Vec<ObjectEffect>),
    AnimationLayers(Vec<AnimationLayerEntry>),
}

/// One use of an effect by an object.
#[derive(Debug)]
pub struct ObjectEffect {
    /// The path of the `effect.json`.
    pub file: String,
    pub name: String,
    pub fields: Vec<(String, BoundValue)>,
    /// Overrides for the effect's passes, in their order.
    pub passes: Vec<MaterialPass>,
}

/// One clip that a puppet or a model plays.
#[derive(Debug)]
pub struct AnimationLayerEntry {
    pub clip_id: Option<u64>,
    pub name: String,
    pub fields: Vec<(String, BoundValue)>,
}

impl SceneFile {
    pub fn read(value: &Value) -> Result<Self, ErrorKind> {
        let objects = value.list("objects");
        if value.field("objects").is_some_and(|objects| !objects.is_array()) {
            return Err(ErrorKind::invalid("\"objects\" must be a list, in [ ]"));
        }
        if value.field("objects").or(value.field("general")).is_none() {
            return Err(ErrorKind::invalid("this is not a scene: it has neither \"general\" nor \"objects\""));
        }
        if objects.len() > limits::OBJECTS {
            let limit = format!("{} objects", limits::OBJECTS);
            return Err(ErrorKind::limit(format!("a scene of {} objects", objects.len()), limit));
        }
        let general = value.field("general");
        let mut settings = bound::read_all(general);
        settings.retain(|(key, _)| !json::is_listed(key, "orthogonalprojection lightconfig"));
        let light_count = |kind| Some(general?.field("lightconfig")?.number(kind)? as usize);
        Ok(Self {
            projection: read_projection(general.and_then(|general| general.field("orthogonalprojection"))),
            general: settings,
            light_budget: ["point", "spot", "tube", "directional"]
                .map(|kind| light_count(kind).unwrap_or(0).min(limits::LIGHTS)),

            version: value.number("version").unwrap_or(0.0),
            objects: objects.iter().map(Object::read).collect(),
            camera: value.field("camera").map(SceneCamera::read),
        })
    }
}

fn read_projection(value: Option<&Value>) -> Projection {
    let side = |key| Some(value?.number(key)? as f32).filter(|side| *side >= 1.0 && side.is_finite());
    match side("width").zip(side("height")) {
        Some(size) => Projection::Orthographic(size.into()),
        None if value.and_then(|value| value.flag("auto")) == Some(true) => Projection::Auto,
        None => Projection::Perspective,
    }
}

impl Object {
    pub fn fields(&self) -> impl Iterator<Item = (&str, &BoundValue)> {
        self.members.iter().filter_map(|member| match member {
            Member::Field(key, bound) => Some((key.as_str(), &**bound)),
            _ => None,
        })
    }

    pub fn field(&self, key: &str) -> Option<&BoundValue> {
        self.fields().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, bound)| bound)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.field(key).and_then(|bound| bound.value.to_flag()).unwrap_or(false)
    }

    /// Returns whether a flag is on, or is bound to something that can switch it on.
    pub fn may_be_on(&self, key: &str) -> bool {
        self.flag(key) || self.field(key).is_some_and(BoundValue::is_dynamic)
    }

    /// Returns the saved value of a field that holds text, unless that is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.field(key)?.value.as_str().filter(|text| !text.is_empty())
    }

    pub fn read(value: &Value) -> Self {
        let mut object = Self { content: read_content(value), ..Self::default() };
        for (key, member) in value.members() {
            match (key.to_ascii_lowercase().as_str(), member.to_number()) {
                ("id", Some(id)) => object.id = Some(id as i64),
                ("parent", Some(id)) => object.parent = Some(id as i64),
                ("name", _) => object.name = member.to_text().unwrap_or_default(),
                ("image" | "shader" | "particle" | "shape", _) if member.is_string() => {}
                ("sound" | "model" | "light" | "camera", _) => {}
                // This holds the editor's settings, and is the only object here that is not a bound value.
                ("config", _) => {}
                ("instance", _) => object.instance = Some(MaterialPass::read(member)),
                ("instanceoverride", _) => {
                    object.members.push(Member::ParticleOverrides(bound::read_all(Some(member))))
                }
                ("effects", _) if member.is_array() => {
                    object.members.push(Member::Effects(value.list(key).iter().map(ObjectEffect::read).collect()));
                }
                ("animationlayers", _) => {
                    let entries = value.list(key).iter().map(AnimationLayerEntry::read);
                    object.members.push(Member::AnimationLayers(entries.collect()));
                }
                _ => object.members.push(Member::Field(key.into(), BoundValue::read(member).into())),
            }
        }
        object
    }
}

/// An object may have the keys of several kinds, so the order of these checks matters.
fn read_content(object: &Value) -> Content {
    object
        .field("model")
        .map(|path| Content::Model(path.as_str().map(Into::into)))
        .or_else(|| object.text("particle").map(|path| Content::Particles(path.into())))
        .or_else(|| object.text("image").map(|path| Content::Image(path.into())))
        .or_else(|| object.text("shader").map(|path| Content::Shader(path.into())))
        .or_else(|| object.field("text").map(|_| Content::Text))
        .or_else(|| object.field("sound").map(read_sound))
        .or_else(|| object.text("light").map(|kind| Content::Light(kind.trim().to_ascii_lowercase())))
        .or_else(|| object.text("camera").map(|_| Content::Camera))
        .or_else(|| object.field("shape").map(|_| Content::Shape))
        .unwrap_or_default()
}

fn read_sound(files: &Value) -> Content {
    let files = files.as_array().map_or(std::slice::from_ref(files), Vec::as_slice);
    Content::Sound(files.iter().filter_map(Value::as_str).map(Into::into).collect())
}

impl ObjectEffect {
    fn read(value: &Value) -> Self {
        let mut fields = bound::read_all(Some(value));
        fields.retain(|(key, _)| !json::is_listed(key, "file id name username passes"));
        Self {
            file: value.text("file").unwrap_or_default().into(),
            name: value.text("name").or(value.text("username")).unwrap_or_default().into(),
            fields,
            passes: value.list("passes").iter().map(MaterialPass::read).collect(),
        }
    }
}

impl AnimationLayerEntry {
    pub fn read(value: &Value) -> Self {
        let mut fields = bound::read_all(Some(value));
        fields.retain(|(key, _)| !json::is_listed(key, "animation id name"));
        Self {
            clip_id: value.number("animation").map(|id| id as u64),
            name: value.text("name").unwrap_or_default().into(),
            fields,
        }
    }
}
