//! Draws the pictures of the scene that reflecting materials sample.
//!
//! Wallpaper Engine lets a screen-space reflection read the previous frame, so that a scene with one is never still.
//! Here it reads the current frame, drawn once more without such reflections. Each picture is redrawn only where it
//! changes.

use anyhow::Result;
use glam::Vec2;
use std::sync::Arc;
use walld_scene::{DrawItem, DrawList};

use super::kept_frame::{DrawSettings, KeptFrame, Recording};
use super::mip_chain::MipChain;
use crate::draw::ReflectionTextures;
use crate::viewport::Viewport;

#[derive(Default)]
pub struct Reflections {
    planar: Option<KeptFrame>,
    mipmapped: Option<(KeptFrame, MipChain)>,
    /// How often each of the two has changed.
    planar_changes: u32,
    mipmapped_changes: u32,
}

impl Reflections {
    /// Brings the reflections that `list` reads up to date, and frees the others.
    pub fn draw(&mut self, recording: &mut Recording, settings: DrawSettings, list: &DrawList) -> Result<()> {
        let (gpu, format) = (&settings.resources.gpu, settings.resources.frame_format);
        let viewport = Viewport { fade: 1.0, ..*settings.viewport };
        let new_frame = || KeptFrame::new(gpu, format, viewport.size);
        let settings = DrawSettings { viewport: &viewport, ..settings };

        let old_planar = self.planar.take();
        if list.items.iter().any(DrawItem::reads_planar_reflection) {
            let frame = self.planar.insert(old_planar.unwrap_or_else(new_frame));
            let has_changed =
                frame.draw(recording, DrawSettings { viewport: &upside_down(viewport, list), ..settings }, |own| {
                    own.copy_from(list);
                    std::mem::swap(&mut own.items, &mut own.reflected_items);
                })?;
            self.planar_changes = self.planar_changes.wrapping_add(has_changed.into());
        }
        let old_mipmapped = self.mipmapped.take();
        if list.items.iter().any(DrawItem::reads_mipmapped_frame) {
            let (mut frame, mips) =
                old_mipmapped.unwrap_or_else(|| (new_frame(), MipChain::new(gpu, format.color, viewport.size)));
            let has_changed =
                frame.draw(recording, DrawSettings { reflections: self.textures(), ..settings }, |own| {
                    own.copy_from(list);
                    own.items.retain(|item| item.id < list.first_overlay);
                    mark_changes(own, self.planar_changes, 0);
                })?;
            if has_changed {
                mips.draw(gpu, recording.encoder(), frame.target.color());
                self.mipmapped_changes = self.mipmapped_changes.wrapping_add(1);
            }
            self.mipmapped = Some((frame, mips));
        }
        Ok(())
    }

    pub fn textures(&self) -> ReflectionTextures<'_> {
        ReflectionTextures {
            planar: self.planar.as_ref().map(|frame| &frame.target.color().texture),
            mipmapped: self.mipmapped.as_ref().map(|(_, mips)| &mips.texture),
        }
    }

    /// Makes each item differ from its earlier self if a reflection that it reads has changed.
    pub fn mark_changes(&self, list: &mut DrawList) {
        mark_changes(list, self.planar_changes, self.mipmapped_changes);
    }

    pub fn invalidate_effects(&mut self) {
        for frame in self.planar.iter_mut().chain(self.mipmapped.as_mut().map(|(frame, _)| frame)) {
            frame.invalidate_effects();
        }
    }
}

fn mark_changes(list: &mut DrawList, planar_changes: u32, mipmapped_changes: u32) {
    for draw in list.items.iter_mut().filter_map(|item| item.effects.as_mut()) {
        let planar = if draw.reads_planar_reflection { planar_changes } else { 0 };
        let changes = planar.wrapping_add(if draw.reads_mipmapped_frame { mipmapped_changes } else { 0 });
        if changes != draw.reflection_frame {
            Arc::make_mut(draw).reflection_frame = changes;
        }
    }
}

/// The reflected items are upside down about the middle of the scene. This moves that middle to match.
fn upside_down(viewport: Viewport, list: &DrawList) -> Viewport {
    let height = viewport.size.y as f32;
    let scene_height = list.size.unwrap_or(Vec2::ONE).y * viewport.scale.y;
    let [min, max] = viewport.fit_area;
    Viewport {
        offset: viewport.offset.with_y(height - viewport.offset.y - scene_height),
        fit_area: [min.with_y(height - max.y), max.with_y(height - min.y)],
        ..viewport
    }
}
