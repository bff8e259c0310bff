//! From the files of a wallpaper to a [`Scene`].
//!
//! A file that is malformed fails the import. One that is missing, or asks for what walld does not
//! draw, becomes a gap and costs only its own part.

#[path = "runtime.rs"]
mod editor;
#[path = "effects/effect.rs"]
mod effect;
#[path = "nodes.rs"]
mod fields;
#[path = "layers/font.rs"]
mod font;
mod gaps;
mod hierarchy;
#[path = "layers/mod.rs"]
mod layer;
#[path = "layers/particles.rs"]
mod particles;
#[path = "effects/pass.rs"]
mod pass;
#[path = "layers/shader.rs"]
mod shader;
#[path = "layers/sound.rs"]
mod sound;
#[path = "layers/image.rs"]
mod surface;
mod textures;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use editor::RuntimeImporter;
use gaps::Gaps;
use glam::Vec2;
use include_dir::{Dir, include_dir};
use serde_json::json;
use walld_base::limits;
use walld_format::extension::Extension;
use walld_format::json::{JsonExt, Value};
use walld_format::package::{Folder, Mount, Package};
use walld_format::scene::{Projection, SceneFile};
use walld_format::video::VideoInfo;
use walld_format::wallpaper::{Entry, Wallpaper};
use walld_format::{Blob, Error, ErrorKind, InFile, json};

use super::text::Font;
use super::{Drawable, DrawableKind, Field, NodeKind, Scene, SlotValue};
use crate::SceneKind;
use crate::properties::{Properties, PropertyValue, Settings, UserPath};

/// walld's own stand-ins for the files that packages name but do not contain.
static STOCK: Dir = include_dir!("$CARGO_MANIFEST_DIR/stock");

/// Settings with no bearing on a flat, unlit scene, and the details of features that have a gap of their own.
const QUIET_SETTINGS: &str = "camerapreview hdr lightconfig norecompile spritesheetrefreshsync";
const QUIET_SETTING_PREFIXES: [&str; 4] = ["bloomhdr", "fog", "gravity", "wind"];

#[derive(Debug, Clone, PartialEq)]
pub struct ImportOptions {
    /// The user's values for the scene's properties.
    pub settings: Settings,
    pub memory_budget: u64,
    /// Wallpaper Engine's `assets` folder, for its textures and fonts.
    pub assets: Option<PathBuf>,
    pub shader_cache: Option<PathBuf>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { settings: Settings::new(), memory_budget: limits::MEMORY_BUDGET, assets: None, shader_cache: None }
    }
}

/// Reads the size and length of a video. That takes a decoder, which this crate does not have.
pub type VideoProbe = fn(&Blob) -> Result<VideoInfo, ErrorKind>;

#[derive(Default)]
struct Importer {
    video_probe: Option<VideoProbe>,
    package: Arc<Package>,
    assets: Option<Package>,
    extension: Extension,
    options: ImportOptions,
    scene: Scene,
    properties: Vec<PropertyValue>,
    /// By the key of their property.
    user_paths: HashMap<String, UserPath>,
    gaps: Gaps,
    /// Models and materials by path. Many layers may share one.
    json_files: HashMap<String, Option<Arc<Value>>>,
    textures: HashMap<String, Option<usize>>,
    shaders: HashMap<String, usize>,
    programs: pass::Programs,
    particle_files: HashMap<String, Option<usize>>,
    fonts: HashMap<String, Option<Font>>,
    sound_files: HashMap<String, Option<Blob>>,
    /// Of two layers with one id, the first.
    layer_ids: HashMap<i64, usize>,
    texture_bytes: u64,
    video_count: usize,
    /// How many more solved frames the curves may remember.
    curve_cache: usize,
}

/// A scene with scripts also gets an editor, with which they add to it. Without a probe, videos are gaps.
pub fn import(
    mut wallpaper: Wallpaper,
    options: &ImportOptions,
    video_probe: Option<VideoProbe>,
) -> Result<(Scene, Option<RuntimeImporter>), Error> {
    wallpaper.package.mount_last(Mount::Bundled(&STOCK));
    let (properties, (file, source)) = (Properties::of(&wallpaper), read_entry(&wallpaper)?);
    let Wallpaper { package, project, entry, .. } = wallpaper;
    let assets = options.assets.as_ref().and_then(|path| Folder::open(path).ok());
    let mut importer = Importer {
        video_probe,
        package: package.into(),
        assets: assets.map(|folder| Mount::Folder(folder).into()),
        options: options.clone(),
        properties: properties.values(&options.settings).0,
        user_paths: properties.user_paths(&options.settings),
        scene: Scene {
            properties: properties.into(),
            idle: project.extension.idle.unwrap_or_default(),
            resolution_scale: project.extension.resolution_scale,
            kind: match entry {
                Entry::Color(_) | Entry::Picture(_) => SceneKind::Image,
                Entry::Video(_) => SceneKind::Video,
                Entry::Shader(_) => SceneKind::Shader,
                Entry::Scene(_) | Entry::Unsupported(_) => SceneKind::Layers,
            },
            ..Scene::default()
        },
        extension: project.extension,
        curve_cache: 1 << 20,
        ..Importer::default()
    };
    importer.add_scene(&file, matches!(entry, Entry::Scene(_)))?;
    importer.extension.refused.iter().for_each(|refusal| importer.gaps.add(format!("project.json: {refusal}")));
    importer.share_out_memory()?;

    let scene = Scene { gaps: importer.gaps.list(), ..std::mem::take(&mut importer.scene) };
    let editor = (!scene.scripts.is_empty()).then(|| RuntimeImporter::new(importer, source.list("objects").into()));
    Ok((scene, editor))
}

/// A colour, a picture, a video and a shader are scenes too: of no layer, or of one.
fn read_entry(wallpaper: &Wallpaper) -> Result<(SceneFile, Value), Error> {
    let (general, objects) = match &wallpaper.entry {
        Entry::Scene(path) => {
            let blob = wallpaper.package.find(path)?.ok_or(ErrorKind::broken("it is missing")).in_file(path)?;
            let source = json::read(&blob)?;
            return Ok((SceneFile::read(&source).in_file(blob.name())?, source));
        }
        Entry::Color(color) => {
            (json!({"bloom": false, "clearcolor": color.map(|level| f32::from(level) / 255.0)}), json!([]))
        }
        Entry::Picture(path) | Entry::Video(path) => {
            (json!({"bloom": false, "orthogonalprojection": {"auto": true}}), json!([{"image": path}]))
        }
        Entry::Shader(path) => (json!({"bloom": false}), json!([{"shader": path}])),
        Entry::Unsupported(kind) => {
            let title = wallpaper.project.title.as_deref().unwrap_or("the wallpaper");
            return Err(ErrorKind::Unsupported(format!("the type \"{kind}\""))).in_file(title);
        }
    };
    let source = json!({"general": general, "objects": objects});
    Ok((SceneFile::read(&source).in_file("the wallpaper")?, source))
}

impl Importer {
    fn add_scene(&mut self, file: &SceneFile, is_authored: bool) -> Result<(), Error> {
        let root = self.add_owner(NodeKind::Scene, None, "general".into(), "");
        let settings = file.general.iter().map(|(key, bound)| (key.as_str(), bound));
        let slots = self.add_slots(root, &fields::SCENE_FIELDS, settings);
        if let Projection::Flat(size) = file.projection {
            self.scene.size = Some(size.into());
        }
        self.scene.version = file.version;
        self.layer_ids =
            file.objects.iter().enumerate().rev().filter_map(|(index, object)| Some((object.id?, index))).collect();
        let mut unsized_layers = Vec::new();
        for (index, object) in file.objects.iter().enumerate() {
            if !self.add_layer(index, object)? {
                unsized_layers.push(index);
            }
        }
        // The scene's own timelines and scripts run after those of its objects.
        let links: Vec<_> =
            file.general.iter().zip(slots).filter_map(|((_, bound), slot)| self.bind(slot, bound)).collect();
        self.link_tracks(root, links);
        self.arrange(&file.objects);
        self.settle_size(file.projection, is_authored, &unsized_layers);
        self.link_layers()?;
        self.cut_stencils()?;
        let is_live = file.general.iter().any(|(key, bound)| key.eq_ignore_ascii_case("bloom") && bound.is_live());
        if self.setting("bloom") || is_live || !self.scene.scripts.is_empty() {
            self.add_bloom()?;
        }
        self.note_scene_gaps(file);
        Ok(())
    }

    /// Holds the scene to the memory budget, and gives its texts and buffers what is left.
    fn share_out_memory(&mut self) -> Result<(), Error> {
        let (budget, bytes) = (self.options.memory_budget, self.texture_bytes + self.buffer_bytes());
        self.check_budget("the memory for its textures and effects", bytes).in_file("the scene")?;
        let scene = &mut self.scene;
        let texts =
            scene.layers.iter().filter(|layer| matches!(layer.face(), Some(DrawableKind::Text(_)))).count() as u64;
        // Each pixel is kept once here, and with its mip levels on the GPU.
        scene.text_pixels = ((budget - bytes) / 10 / texts.max(1)).clamp(1, limits::TEXT_PIXELS) as f32;
        scene.spare_memory = budget - self.texture_bytes;
        Ok(())
    }

    fn settle_size(&mut self, projection: Projection, is_authored: bool, unsized_layers: &[usize]) {
        let scene = &mut self.scene;
        let pair = |size: Vec2| SlotValue::Numbers([size.x, size.y, 0.0, 0.0]);
        let first_image = scene.layers.iter().find(|layer| layer.texture().is_some());
        match (projection, first_image) {
            (Projection::Flat(_), _) => {}
            (Projection::Auto, Some(layer)) => {
                let size = Vec2::from_slice(&scene.authored.numbers(layer.slot(Field::Size))).max(Vec2::ONE);
                scene.authored.set(layer.slot(Field::Origin), pair(size / 2.0));
                scene.size = Some(size);
            }
            _ => {
                // A shader that fills the scene needs no size.
                let is_unplaced =
                    |surface: &mut Drawable| !matches!(surface.face, DrawableKind::Shader(_)) || !surface.fullscreen;
                for layer in &mut scene.layers {
                    layer.surface.take_if(is_unplaced);
                }
                let is_all_shaders =
                    !scene.layers.is_empty() && scene.layers.iter().all(|layer| layer.surface.is_some());
                if is_authored && projection == Projection::Perspective && !is_all_shaders {
                    self.gaps.add("3D scene (a 2D one gives its size in general.orthogonalprojection)");
                }
            }
        }
        for &index in unsized_layers {
            scene.authored.set(scene.layers[index].slot(Field::Size), pair(scene.size.unwrap_or(Vec2::ONE)));
        }
    }

    fn note_scene_gaps(&mut self, file: &SceneFile) {
        if file.has_camera_paths {
            self.gaps.add("camera paths");
        }
        let is_quiet = |key: &str| {
            json::is_listed(key, QUIET_SETTINGS)
                || fields::is_standard(&fields::SCENE_FIELDS, key)
                || QUIET_SETTING_PREFIXES.iter().any(|prefix| key.to_ascii_lowercase().starts_with(prefix))
        };
        self.gaps.add_keys("general", file.general.iter().map(|(key, _)| key).filter(|key| !is_quiet(key)));
        self.gaps.add_keys("scene", &file.unread);
    }

    fn setting(&self, key: &str) -> bool {
        self.scene.find_slot(Scene::SCENE, key).is_some_and(|slot| self.scene.authored.flag(slot))
    }

    /// A file of the package. One that is missing or out of bounds is a gap.
    fn find(&mut self, path: &str) -> Result<Option<Blob>, Error> {
        let found = self.package.find(path);
        let found = self.gaps.absorb(found)?;
        if matches!(found, Some(None)) {
            self.gaps.add(format!("missing file: {path}"));
        }
        Ok(found.flatten())
    }

    /// A texture or a font. The caller decides whether a missing one is a gap.
    fn find_with_assets(&mut self, path: &str) -> Result<Option<Blob>, Error> {
        let found = self.package.find(path);
        let own = self.gaps.absorb(found)?.flatten();
        Ok(own.or_else(|| self.assets.as_ref()?.find(path).ok().flatten()))
    }

    fn read_json(&mut self, path: &str) -> Result<Option<Arc<Value>>, Error> {
        let key = path.to_ascii_lowercase();
        if !self.json_files.contains_key(&key) {
            let value = self.find(path)?.map(|blob| json::read(&blob)).transpose()?;
            self.json_files.insert(key.clone(), value.map(Arc::new));
        }
        Ok(self.json_files[&key].clone())
    }
}
