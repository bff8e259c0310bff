//! Imports the files of a wallpaper as a [`Scene`].
//!
//! A malformed file fails the import. A file that is missing, or that asks for something walld does not draw, becomes a
//! gap: it is reported, and the rest of the scene is drawn without it. An author's slip becomes a hint, with its line.
//!
//! The submodules add methods to one [`Importer`], each for one kind of file or one part of the scene. The order in
//! which they run decides the order of slots, tracks, scripts and gaps, which users can observe.

mod budget;
mod camera;
mod effects;
mod entry;
mod files;
mod gaps;
mod hierarchy;
mod hints;
mod layers;
mod lighting;
mod material;
mod nodes;
mod runtime;
mod scene_file;
mod shape;
mod signature;
mod textures;
mod tracks;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use effects::ProgramCache;
use entry::SceneSource;
use gaps::Gaps;
use glam::Vec2;
use hints::Hints;
pub use runtime::RuntimeImporter;
pub use shape::SCENE_SHAPE;
use walld_base::cancel::CancelToken;
use walld_base::memory::{MemoryBudget, Reservation};
use walld_base::options::WebOptions;
use walld_base::{limits, text};
use walld_format::extension::Extension;
use walld_format::json::Value;
use walld_format::material::MaterialPass;
use walld_format::package::{Folder, Mount, Package};
use walld_format::scene::Object;
use walld_format::video::VideoInfo;
use walld_format::wallpaper::{Entry, Wallpaper};
use walld_format::{Blob, Error, ErrorKind, InFile, project};

use crate::properties::{Properties, PropertyValue, Settings, UserPath};
use crate::scene::Scene;
use crate::text::Font;

const MAX_NAME_CHARS: usize = 40;

#[derive(Debug, Clone, PartialEq)]
pub struct ImportOptions {
    /// The user's values for the scene's properties.
    pub settings: Settings,
    /// The limit on all the memory that the scene causes, in bytes.
    pub memory_budget: u64,
    /// Wallpaper Engine's `assets` folder, for its textures and fonts.
    pub assets: Option<PathBuf>,
    /// The folder in which translated shaders are cached.
    pub shader_cache: Option<PathBuf>,
    /// The desktop's colour scheme, for a wallpaper that has a light and a dark picture.
    pub prefers_dark: bool,
    pub web: WebOptions,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            settings: Settings::new(),
            memory_budget: limits::MEMORY_BUDGET,
            assets: None,
            shader_cache: None,
            prefers_dark: false,
            web: WebOptions::default(),
        }
    }
}

/// The title is in every status, and a manifest may hold megabytes of it.
const MAX_TITLE_CHARS: usize = 200;

/// Reads the size and length of a video. That takes a decoder, which this crate does not have.
pub type VideoProbe = fn(&Blob) -> Result<VideoInfo, ErrorKind>;

/// The scene under construction, and all that is needed to add to it.
#[derive(Default)]
struct Importer {
    scene: Scene,
    gaps: Gaps,
    /// What is drawn, but otherwise than Wallpaper Engine draws it.
    approximations: Gaps,
    hints: Hints,

    options: ImportOptions,
    video_probe: Option<VideoProbe>,
    package: Arc<Package>,
    /// Wallpaper Engine's `assets` folder.
    assets: Option<Package>,
    /// walld's own section of `project.json`.
    extension: Extension,
    /// The values of the user properties, in the order of the scene's list.
    property_values: Vec<PropertyValue>,
    /// The files that the user has chosen, keyed by property.
    user_paths: HashMap<String, UserPath>,

    cache: FileCache,
    programs: ProgramCache,
    /// Maps an id to its layer. If two layers have the same id, the first one wins.
    layers_by_id: HashMap<i64, usize>,
    /// The keys that are in `Scene::structural_properties`.
    structural_keys: HashSet<String>,

    /// The size of the layers, nodes and slots that have been counted against the budget.
    charged_structure_bytes: u64,
    /// Memory that the scene will need, noted where no error can be returned. The next `charge_growth` counts it.
    uncharged_bytes: u64,
    video_count: usize,
    /// Whether the scene file has a 3D model, which particles may pass behind.
    has_models: bool,
    /// How many more solved frames the curves of timelines may cache.
    curve_cache_budget: usize,
}

/// What has been imported from each path, since many layers may share a file. `None` stands for a file that is a gap.
#[derive(Default)]
struct FileCache {
    json: HashMap<String, Option<(Arc<Value>, Reservation)>>,
    textures: HashMap<String, Option<usize>>,
    shaders: HashMap<String, usize>,
    /// Keyed by the path, and by whether the model is a puppet.
    models: HashMap<(String, bool), Option<usize>>,
    particle_definitions: HashMap<String, Option<usize>>,
    /// Keyed by definition.
    particle_materials: HashMap<usize, Arc<MaterialPass>>,
    fonts: HashMap<String, Option<Font>>,
    sounds: HashMap<String, Option<Blob>>,
}

/// Imports a wallpaper. Without a `video_probe`, videos are gaps. A 3D scene takes the `screen_size` as its own.
///
/// A scene with scripts is returned with a [`RuntimeImporter`], through which the scripts can add to it.
pub fn import(
    mut wallpaper: Wallpaper,
    options: &ImportOptions,
    video_probe: Option<VideoProbe>,
    screen_size: Vec2,
    cancel: CancelToken,
) -> Result<(Scene, Option<RuntimeImporter>), Error> {
    wallpaper.package.mount_last(Mount::Bundled(&files::STOCK));
    let properties = Properties::from_wallpaper(&wallpaper);
    let (property_values, _) = properties.values(&options.settings);
    let memory = wallpaper.memory.take().unwrap_or_else(|| MemoryBudget::new(options.memory_budget));
    memory.charge(properties.bytes()).in_file("project.json")?;
    let SceneSource { file, json, json_memory, linted } = entry::read_scene_file(&wallpaper, &memory, &cancel)?;
    let Wallpaper { package, project, entry, overlay, player, preview, depends_on, .. } = wallpaper;
    let lookups = package.lookups.clone();
    let assets = options.assets.as_ref().and_then(|path| Folder::open(path).ok());

    let mut importer = Importer {
        options: options.clone(),
        video_probe,
        package: package.into(),
        assets: assets.map(|folder| Mount::Folder(folder).into()),
        property_values,
        user_paths: properties.user_paths(&options.settings),
        scene: Scene {
            properties: properties.into(),
            idle: project.extension.idle.unwrap_or_default(),
            resolution_scale: project.extension.resolution_scale,
            kind: entry::scene_kind(&entry),
            title: project.title.as_deref().map(|title| walld_base::text::shorten(title, MAX_TITLE_CHARS)),
            player,
            depends_on,
            preview,
            lookups,
            particle_memory: memory.empty_reservation().into(),
            memory,
            cancel,
            ..Scene::default()
        },
        extension: project.extension,
        curve_cache_budget: tracks::CURVE_CACHE_BUDGET,
        ..Importer::default()
    };
    let scene_path = if let Entry::Scene(path) = &entry { Some(path.as_str()) } else { None };
    importer.hints.add_file(project::FILE_NAME, project.linted);
    let result = importer.add_scene_file(&file, scene_path, screen_size);
    if let Some(path) = scene_path {
        importer.report_scene_file(path, linted, |layer| describe_object(file.objects.get(layer)?));
    }
    importer.report_other_files();
    result.map_err(|error| error.with_hints(importer.hints.to_list()))?;
    if let Some((path, opacity)) = overlay {
        importer.scene.overlay = importer.file_texture(&path)?.map(|texture| (texture, opacity));
    }
    importer.charge_growth()?;
    importer.charge_effect_buffers(0)?;
    importer.share_text_memory();

    importer.publish_reports();
    let scene = std::mem::take(&mut importer.scene);
    let has_scripts = !scene.scripts.is_empty();
    let runtime_importer = has_scripts.then(|| RuntimeImporter::new(importer, entry::into_objects(json), json_memory));
    Ok((scene, runtime_importer))
}

impl Importer {
    /// Copies the gaps, approximations and hints that have been found so far into the scene.
    fn publish_reports(&mut self) {
        self.scene.gaps = self.gaps.to_list();
        self.scene.failures = self.gaps.failures();
        self.scene.approximated = self.approximations.to_list();
        self.scene.hints = self.hints.to_list();
    }
}

fn describe_object(object: &Object) -> Option<String> {
    let by_name =
        (!object.name.is_empty()).then(|| format!("object \"{}\"", text::shorten(&object.name, MAX_NAME_CHARS)));
    by_name.or(object.id.map(|id| format!("object {id}")))
}
