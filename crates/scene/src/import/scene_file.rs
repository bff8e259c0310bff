//! Imports the scene file as a whole: its settings, its objects and its size.

use glam::{Vec2, Vec3};
use walld_format::scene::{Projection, SceneFile};
use walld_format::{Error, ErrorKind, InFile};

use super::Importer;
use crate::render_state::Depth;
use crate::scene::{Drawable, DrawableKind, LayerField, NodeKind, SCENE_FIELDS, Scene, SlotValue};

const NO_SIZE: &str =
    r#"the scene has no size; put "orthogonalprojection": {"width": 1920, "height": 1080} in "general""#;

impl Importer {
    /// `path` is `None` for a scene file that was made up for a colour, an image, a video or a shader.
    pub fn add_scene_file(&mut self, file: &SceneFile, path: Option<&str>, screen_size: Vec2) -> Result<(), Error> {
        let root = self.add_node(NodeKind::Scene, None, "general".into(), "");
        let settings = file.general.iter().map(|(key, bound)| (key.as_str(), bound));
        let setting_slots = self.add_slots(root, &SCENE_FIELDS, settings);
        self.add_scene_camera(file, screen_size)?;
        self.decide_lighting(file);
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
        let writes_depth = |drawable: &Drawable| drawable.state.depth == Depth::TestAndWrite;
        self.scene.has_depth =
            self.scene.is_3d || self.scene.layers.iter().filter_map(|layer| layer.drawable.as_ref()).any(writes_depth);
        self.report_unsupported_settings();
        Ok(())
    }

    fn resolve_scene_size(&mut self, file: &SceneFile, path: Option<&str>) -> Result<(), Error> {
        let scene = &mut self.scene;
        let first_image_layer = scene.layers.iter().find(|layer| layer.texture().is_some());
        match (file.projection, first_image_layer) {
            _ if scene.size.is_some() => {}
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
                // Every 3D scene has a camera, so the author meant a 2D scene.
                if has_lost_layer && scene.layers.iter().all(|layer| layer.drawable.is_none()) {
                    return Err(ErrorKind::invalid(NO_SIZE)).in_file(path);
                }
                self.gaps.add(NO_SIZE);
            }
        }
        Ok(())
    }

    fn report_unsupported_settings(&mut self) {
        let is_other_than = |key, usual: Vec3| {
            self.scene
                .find_slot(Scene::ROOT, key)
                .is_some_and(|slot| Vec3::from_slice(&self.scene.authored.numbers(slot)) != usual)
        };
        let is_gravity_changed =
            is_other_than("gravitydirection", Vec3::NEG_Y) || is_other_than("gravitystrength", Vec3::X);
        if is_gravity_changed {
            self.gaps.add("the scene's own gravity");
        }
        if self.is_setting_on("windenabled") {
            self.gaps.add("wind");
        }
        if !self.is_setting_on("clearenabled") {
            self.gaps.add("a frame that is never cleared (clearenabled)");
        }
        if self.is_setting_on("spritesheetrefreshsync") {
            self.approximations.add("sprite sheets keep their own time, and do not follow the refresh rate");
        }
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
