//! Imports what a scene is seen through: its projection, its own camera with its paths, and camera objects.

use glam::{Vec2, Vec3, Vec4Swizzles};
use walld_format::Error;
use walld_format::camera::{CurvedPath, KeyedPath};
use walld_format::scene::{Content, Object, Projection, SceneFile};
use walld_format::shape::Shape;

use super::Importer;
use super::tracks::convert_timing;
use crate::scene::{CameraLayer, CameraPath, Layer, LayerField, SceneValues};
use crate::transform::local_transform;

/// Where a path has no curve for the centre, the camera looks at the point this far ahead of it.
const CENTER_DISTANCE: f32 = 5.0;
const PATH_FOV: f32 = 50.0;

impl Importer {
    /// Decides whether the scene is 3D, which the import of every layer depends on.
    pub fn add_scene_camera(&mut self, file: &SceneFile, screen_size: Vec2) -> Result<(), Error> {
        let is_spatial = |object: &Object| matches!(object.content, Content::Model(_) | Content::Camera);
        let is_shader = |object: &Object| matches!(object.content, Content::Shader(_));
        match file.projection {
            Projection::Orthographic(size) => self.scene.size = Some(size.into()),
            Projection::Perspective
                if (file.camera.is_some() || file.objects.iter().any(is_spatial))
                    && !file.objects.iter().all(is_shader) =>
            {
                self.scene.is_3d = true;
                self.scene.size = Some(screen_size.max(Vec2::ONE));
                self.scene.depends_on.screen_size = true;
            }
            Projection::Perspective | Projection::Auto => {}
        }
        let Some(camera) = &file.camera else { return Ok(()) };
        if self.scene.is_3d {
            self.scene.camera_pose = camera.pose;
        }
        let mut paths = Vec::new();
        for path_file in &camera.path_files {
            paths.extend(self.read_json(path_file, &Shape::any())?.iter().flat_map(|json| KeyedPath::read_all(json)));
        }
        self.scene.camera_paths = paths.into();
        Ok(())
    }

    /// `layer` is the layer that is about to be appended to the scene.
    pub fn add_camera_object(&mut self, layer: &Layer, object: &Object) -> Result<(), Error> {
        let json = object.text("path").map(|path| self.read_json(path, &Shape::any())).transpose()?.flatten();
        let field = |field| SceneValues::new(&self.scene, &self.scene.authored).vector(layer.slot(field)).xyz();
        let pose = local_transform(field(LayerField::Origin), field(LayerField::Angles), Vec3::ONE);
        let without_curves = [
            pose.translation.into(),
            pose.transform_point3(Vec3::NEG_Z * CENTER_DISTANCE),
            pose.transform_vector3(Vec3::Y),
            Vec3::X * PATH_FOV,
            Vec3::X,
        ];
        let convert = |path: CurvedPath| {
            let timing = convert_timing(&path.animations[0])?;
            let timelines = std::array::from_fn(|index| {
                self.convert_timeline(&path.animations[index], without_curves[index].extend(0.0).into(), 3, false)
            });
            Some(CameraPath { timing, timelines })
        };
        let paths = json.iter().flat_map(|json| CurvedPath::read_all(json)).filter_map(convert).collect();
        self.scene.cameras.push(CameraLayer {
            layer: self.scene.layers.len(),
            fov: layer.first_content_slot(),
            zoom: layer.first_content_slot() + 1,
            paths,
            plays_in_order: object.text("queuemode").is_some_and(|mode| mode.eq_ignore_ascii_case("sequential")),
        });
        Ok(())
    }
}
