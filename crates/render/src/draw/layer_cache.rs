//! Runs of quads that are cheaper to draw aside, and lay over the scene as one picture.

use std::ops::Range;

use walld_scene::{Blend, DrawItem, SpriteBatch};

use super::paint::Frame;
use super::sheets::Sheet;
use super::{Rect, Viewport};

/// How often a run must cover its own bounds, before laying it over them pays.
const LEAST_OVERDRAW: f32 = 1.5;
/// Pixels to a texel, from which on half of the pixels lose nothing of a texture.
const LEAST_MAGNIFICATION: f32 = 2.0;
/// Of each kind, on one output.
const MOST_GROUPS: usize = 4;

pub struct Group {
    pub quads: Range<usize>,
    pub bounds: Rect,
    pub sheet: Sheet,
    /// The sheet holds it from an earlier frame.
    pub is_drawn: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Layers that lie over a change, and do not change themselves. They are drawn once.
    Calm,
    /// Particles that are large and blurred, such as fog. They are drawn at half the size.
    Soft,
}

#[derive(Default)]
pub struct Groups {
    /// With the ids of their quads.
    calm: Vec<(Vec<usize>, Sheet)>,
    soft: Vec<Sheet>,
    /// In this frame.
    soft_used: usize,
}

impl Groups {
    /// Forgets the pictures of layers that have since changed or gone.
    pub fn begin(&mut self, frame: Frame) {
        let is_there = |id: &usize| frame.list.items.binary_search_by_key(id, |quad| quad.id).is_ok();
        self.calm.retain(|(ids, _)| ids.iter().all(|id| is_there(id) && frame.planner.is_calm(*id)));
        self.soft_used = 0;
    }

    /// `may_keep` is false for quads that will not be drawn again soon anyway.
    pub fn find(&mut self, frame: Frame, quads: Range<usize>, may_keep: bool) -> Vec<Group> {
        let Frame { art, list, view, .. } = frame;
        let kinds: Vec<_> = list.items[quads.clone()].iter().map(|quad| kind_of(frame, quad, may_keep)).collect();
        let (mut groups, mut start) = (Vec::new(), quads.start);
        for run in kinds.chunk_by(|a, b| a.map(|a| a.0) == b.map(|b| b.0)) {
            let quads = start..start + run.len();
            start = quads.end;
            let members = &list.items[quads.clone()];
            let bounds = members.iter().fold(Rect::default(), |bounds, quad| bounds.union(view.bounds(quad)));
            let pixels: f32 = run.iter().flatten().map(|(_, pixels)| pixels).sum();
            let sheet = match run[0].filter(|_| pixels > LEAST_OVERDRAW * bounds.area() as f32) {
                Some((Kind::Calm, _)) => {
                    let ids: Vec<_> = members.iter().map(|quad| quad.id).collect();
                    self.calm
                        .retain(|(known, _)| *known == ids || known.iter().all(|id| ids.binary_search(id).is_err()));
                    let known =
                        self.calm.iter().find(|(known, _)| *known == ids).map(|(_, sheet)| (sheet.clone(), true));
                    known.or_else(|| {
                        let sheet = (self.calm.len() < MOST_GROUPS).then(|| Sheet::new(&art.gpu, view.size))?;
                        self.calm.push((ids, sheet.clone()));
                        Some((sheet, false))
                    })
                }
                Some((Kind::Soft, _)) if self.soft_used < MOST_GROUPS => {
                    self.soft_used += 1;
                    if self.soft.len() < self.soft_used {
                        self.soft.push(Sheet::new(&art.gpu, (view.size + 1) / 2));
                    }
                    Some((self.soft[self.soft_used - 1].clone(), false))
                }
                _ => None,
            };
            groups.extend(sheet.map(|(sheet, is_drawn)| Group { quads, bounds: bounds.grown(2), sheet, is_drawn }));
        }
        groups
    }
}

/// With the pixels that drawing it shades.
fn kind_of(frame @ Frame { art, view, planner, .. }: Frame, quad: &DrawItem, may_keep: bool) -> Option<(Kind, f32)> {
    // An opaque chain writes no alpha, so it would leave a hole.
    if quad.reads_scene()
        || quad.effects.as_ref().is_some_and(|draw| art.scene.chains[draw.chain].blend == Blend::Opaque)
    {
        return None;
    }
    match quad.geometry.sprites() {
        Some(batches) => {
            batches.iter().map(|batch| soft_pixels(frame, batch)).sum::<Option<_>>().map(|pixels| (Kind::Soft, pixels))
        }
        _ => {
            let is_shown = quad.effects.as_ref().is_none_or(|draw| draw.is_shown);
            (may_keep && planner.is_calm(quad.id))
                .then(|| (Kind::Calm, if is_shown { view.bounds(quad).area() as f32 } else { 0.0 }))
        }
    }
}

/// `None` if any of its sprites is sharp.
fn soft_pixels(Frame { art, view, .. }: Frame, SpriteBatch { material, sprites }: &SpriteBatch) -> Option<f32> {
    if material.sampling.nearest || material.cutout.is_some() || material.blend == Blend::Opaque {
        return None;
    }
    let least = art.scene.textures[material.texture].size * LEAST_MAGNIFICATION;
    sprites.iter().map(|sprite| sprite_pixels(view, sprite.corners, least)).sum()
}

fn sprite_pixels(view: &Viewport, corners: [glam::Vec2; 4], least: glam::Vec2) -> Option<f32> {
    let corners = corners.map(|corner| corner * view.scale + view.offset);
    let size = glam::Vec2::new(corners[0].distance(corners[1]), corners[0].distance(corners[2]));
    let [a, b, c, d] = corners.map(|corner| corner.clamp(glam::Vec2::ZERO, view.size.as_vec2()));
    size.cmpge(least).all().then(|| (d - a).perp_dot(c - b).abs() / 2.0)
}
