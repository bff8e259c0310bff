//! Imports the scene file as a whole: its settings, its objects and its size.

use glam::Vec2;
use walld_format::scene::{Projection, SceneFile};
use walld_format::{Error, ErrorKind, InFile};

use super::Importer;
use crate::scene::{Drawable, DrawableKind, LayerField, NodeKind, SCENE_FIELDS, Scene, SlotValue};

const NO_SIZE: &str =
    r#"the scene has no size; put "orthogonalprojection": {"width": 1920, "height": 1080} in "general""#;

impl Importer {
    /// `path` is `None` for a scene file that was made up for a colour, an image, a video or a shader.
    pub fn add_scene_file(&mut self, file: &SceneFile, path: Option<&str>) -> Result<(), Error> {
        let root = self.add_node(NodeKind::Scene, None, "general".into(), "");
        let settings = file.general.iter().map(|(key, bound)| (key.as_str(), bound));
        let setting_slots = self.add_slots(root, &SCENE_FIELDS, settings);
        if let Projection::Orthographic(size) = file.projection {
            self.scene.size = Some(size.into());
        }
        self.scene.file_version = file.version;

        // A layer may refer to a later one, so all ids are collected first.
        for (layer, object) in file.objects.iter().enumerate() {
            if let Some(id) = object.id {
                self.layers_by_id.entry(id).or_insert(layer);
            }
        }
        let mut unsized_layers = Vec::new();
        for (layer, object) in file.objects.iter().enumerate() {
            let has_size = self.add_layer(layer, object)?;
            if !has_size {
                unsized_layers.push(layer);
            }
        }
        // The scene's own timelines and scripts run after those of its objects.
        self.bind_fields(root, &file.general, setting_slots);

        self.build_hierarchy(&file.objects);
        self.resolve_scene_size(file, path)?;
        for layer in unsized_layers {
            self.set_authored_size(layer, self.scene.extent());
        }
        self.link_sampled_layers()?;
        self.add_emission_masks()?;

        // Bloom that is off is still needed if a property, a timeline or any script could switch it on.
        let is_bloom_bound =
            file.general.iter().any(|(key, bound)| key.eq_ignore_ascii_case("bloom") && bound.is_dynamic());
        if self.is_setting_on("bloom") || is_bloom_bound || !self.scene.scripts.is_empty() {
            self.add_bloom()?;
        }
        if file.has_camera_paths {
            self.gaps.add("camera paths");
        }
        Ok(())
    }

    fn resolve_scene_size(&mut self, file: &SceneFile, path: Option<&str>) -> Result<(), Error> {
        let scene = &mut self.scene;
        let first_image_layer = scene.layers.iter().find(|layer| layer.texture().is_some());
        match (file.projection, first_image_layer) {
            (Projection::Orthographic(_), _) => {}
            (Projection::Auto, Some(layer)) => {
                let size = Vec2::from_slice(&scene.authored.numbers(layer.slot(LayerField::Size))).max(Vec2::ONE);
                scene.authored.set(layer.slot(LayerField::Origin), SlotValue::from_vec2(size / 2.0));
                scene.size = Some(size);
            }
            _ => {
                // In a scene without a size, only a fullscreen shader can be drawn.
                let is_fullscreen_shader =
                    |drawable: &Drawable| matches!(drawable.kind, DrawableKind::Shader(_)) && drawable.fullscreen;
                let mut has_lost_layer = false;
                for layer in &mut scene.layers {
                    has_lost_layer |= layer.drawable.take_if(|drawable| !is_fullscreen_shader(drawable)).is_some();
                }
                let is_all_shaders =
                    !scene.layers.is_empty() && scene.layers.iter().all(|layer| layer.drawable.is_some());
                let Some(path) = path.filter(|_| file.projection == Projection::Perspective && !is_all_shaders) else {
                    return Ok(());
                };
                // Every 3D scene has a camera. Without one the author meant a 2D scene, which would show nothing.
                if has_lost_layer && !file.has_camera && scene.layers.iter().all(|layer| layer.drawable.is_none()) {
                    return Err(ErrorKind::invalid(NO_SIZE)).in_file(path);
                }
                self.gaps.add("3D scene (a 2D one gives its size in general.orthogonalprojection)");
            }
        }
        Ok(())
    }

    pub fn set_authored_size(&mut self, layer: usize, size: Vec2) {
        let slot = self.scene.layers[layer].slot(LayerField::Size);
        self.scene.authored.set(slot, SlotValue::from_vec2(size));
    }

    /// Returns the authored value of a boolean setting of the scene.
    pub fn is_setting_on(&self, key: &str) -> bool {
        self.scene.find_slot(Scene::ROOT, key).is_some_and(|slot| self.scene.authored.flag(slot))
    }
}
