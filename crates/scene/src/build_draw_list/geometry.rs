//! Places a layer in the draw list, as the camera sees it.

use glam::{Affine2, Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::DrawListBuilder;
use crate::draw_list::{Geometry, Projection, ScreenAnchor};
use crate::render_state::{Cull, Depth, RenderState};
use crate::scene::{Drawable, DrawableKind};
use crate::transform::{Aabb, LocalRect, to_affine2, to_mat4};

impl DrawListBuilder<'_> {
    /// Returns `None` if the layer is a quad that turns its back to the camera, and has no back.
    pub(super) fn geometry(
        &self,
        layer: usize,
        drawable: &Drawable,
        rect: LocalRect,
        anchor: ScreenAnchor,
    ) -> Option<Geometry> {
        let extent = self.scene.extent();
        if drawable.fullscreen && matches!(drawable.kind, DrawableKind::Framebuffer) {
            // What lies in the framebuffer has been mirrored already.
            return Some(self.screen_geometry());
        }
        if drawable.fullscreen {
            let size = extent * self.scene.mirror();
            let transform = Affine2::from_scale_angle_translation(size, 0.0, (extent - size) / 2.0);
            return Some(Geometry::Quad { transform, anchor: ScreenAnchor::Scene });
        }
        let to_scene = self.state.layers[layer].to_scene;
        let quad_to_scene = || to_scene * to_mat4(rect.transform());
        let flat = match self.scene_to_list {
            Some(scene_to_list) => scene_to_list * to_affine2(to_scene) * rect.transform(),
            None => flattened(self.view.projection(false) * quad_to_scene()),
        };
        let projection = || self.view.projection(drawable.is_perspective);
        if let Some(rig) = self.state.rigs.get(layer) {
            let bounds = self.bounds_in_list(projection() * to_scene, rig.bounds());
            return Some(self.projected(projection() * quad_to_scene(), flat, bounds));
        }
        // Perspective makes no difference to a quad that lies in the plane z = 0, and is seen from the front.
        let leaves_plane = || self.scene_to_list.is_none() || quad_to_scene().row(2).with_z(0.0) != Vec4::ZERO;
        let needs_projection = self.scene.is_3d
            || self.frame_state(drawable).depth != Depth::Off
            || (drawable.is_perspective && leaves_plane());
        let is_shown = |area: f32| drawable.state.cull == Cull::None || area * self.scene.mirror().x > 0.0;
        // Only an effect pass can draw in perspective.
        if !needs_projection || self.scene.layers[layer].chain.is_none() {
            return is_shown(flat.matrix2.determinant()).then_some(Geometry::Quad { transform: flat, anchor });
        }
        let transform = projection() * quad_to_scene();
        let area =
            Mat3::from_cols(transform.x_axis.xyw(), transform.y_axis.xyw(), transform.w_axis.xyw()).determinant();
        is_shown(area).then(|| self.projected(transform, flat, self.bounds_in_list(transform, Aabb::UNIT_SQUARE)))
    }

    /// Returns a quad that covers the visible part of the scene.
    pub(super) fn screen_geometry(&self) -> Geometry {
        Geometry::Quad { transform: Affine2::from_scale(self.scene.extent()), anchor: ScreenAnchor::Screen }
    }

    /// Nothing in a 3D scene has a place without perspective, so there the bounds stand in for `flat`.
    pub(super) fn projected(&self, transform: Mat4, flat: Affine2, bounds: Affine2) -> Geometry {
        Geometry::Projected(Projection { transform, flat: if self.scene.is_3d { bounds } else { flat }, bounds }.into())
    }

    /// Returns the rectangle of the draw list that a box can reach. It is empty if the box is out of view.
    pub(super) fn bounds_in_list(&self, projection: Mat4, own: Aabb) -> Affine2 {
        let corners = own.corners().map(|corner| projection * corner.extend(1.0));
        let in_front = corners.clone().filter(|corner| corner.w > 0.0).count();
        // A box that reaches past the eye may cover anything.
        if in_front > 0 && in_front < corners.clone().count() {
            return Affine2::from_scale(self.scene.extent());
        }
        self.rect_around(corners.filter(|corner| corner.w > 0.0).map(|corner| corner.xy() / corner.w))
    }

    /// Returns the part of the draw list that lies in the rectangle around some points.
    pub(super) fn rect_around(&self, points: impl Iterator<Item = Vec2>) -> Affine2 {
        let (min, max) = points.fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
        let [min, max] = [min, max].map(|corner| corner.clamp(Vec2::ZERO, self.scene.extent()));
        Affine2::from_scale_angle_translation((max - min).max(Vec2::ZERO), 0.0, min)
    }

    /// Returns the state that a layer has in a frame, which may lack a depth buffer.
    pub(super) fn frame_state(&self, drawable: &Drawable) -> RenderState {
        RenderState { depth: if self.scene.has_depth { drawable.state.depth } else { Depth::Off }, ..drawable.state }
    }

    /// Returns the directions in the scene of the camera's own axes.
    pub(super) fn camera_axes(&self) -> Mat3 {
        let [x, y, z] = Vec3::AXES.map(|axis| self.view.direction(axis));
        Mat3::from_cols(x, y, z)
    }
}

/// Drops the z axis of a projection that has no perspective.
fn flattened(projection: Mat4) -> Affine2 {
    Affine2::from_cols(projection.x_axis.xy(), projection.y_axis.xy(), projection.w_axis.xy())
}
