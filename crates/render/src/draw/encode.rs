//! Draws one stretch of a draw list, within the rectangles that have changed.

use std::ops::Range;

use anyhow::Result;
use walld_scene::{DrawList, Fill};

use super::chains::Chains;
use super::damage::{Planner, Stretch, TOP};
use super::groups::{Group, Groups};
use super::particles::Particles;
use super::pipeline::begin_pass;
use super::quads::Quads;
use super::shaders::ShaderLayers;
use super::sheets::Sheet;
use super::simplify::covers;
use super::{GpuResources, OutgoingFrame, Rect, Reuse, Viewport};

/// What one stretch is drawn from.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub art: &'a GpuResources,
    pub list: &'a DrawList,
    pub view: &'a Viewport,
    pub quads: &'a Quads,
    pub planner: &'a Planner,
    pub reuse: Reuse,
    /// All that lies under the stretch, and whether that has changed since the last frame.
    pub below: Option<(&'a Sheet, bool)>,
}

#[derive(Default)]
pub struct Painters {
    shaders: ShaderLayers,
    pub chains: Chains,
    particles: Particles,
    groups: Groups,
}

impl Painters {
    pub fn begin(&mut self, encoder: &mut wgpu::CommandEncoder, frame: Frame) -> Result<()> {
        self.groups.begin(frame);
        self.particles.forget_all_but(frame.list);
        self.shaders.prepare(encoder, frame.art, frame.list, frame.view)?;
        self.chains.begin(encoder, frame)
    }

    /// Brings those rectangles of a sheet up to the end of a stretch.
    pub fn paint(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame @ Frame { art, list, view, .. }: Frame,
        stretch: &Stretch,
        (sheet, rects): (&Sheet, &[Rect]),
        overlay: Option<&OutgoingFrame>,
    ) -> Result<()> {
        let touches = |bounds: Rect| rects.iter().any(|rect| bounds.intersection(*rect).is_some());
        let groups = match frame.reuse == Reuse::On && !rects.is_empty() {
            true => self.groups.find(frame, stretch.quads.clone(), !stretch.changed.is_empty()),
            false => Vec::new(),
        };
        for index in stretch.quads.clone() {
            let (quad, group) = (&list.items[index], groups.iter().find(|group| group.quads.contains(&index)));
            if group.map_or_else(|| touches(view.bounds(quad)), |group| !group.is_drawn) || art.scene.is_read(quad) {
                self.chains.prepare(encoder, frame, index)?;
                self.particles.prepare(frame, quad);
            }
        }
        if rects.is_empty() {
            return Ok(());
        }
        for group in groups.iter().filter(|group| !group.is_drawn) {
            let pass = &mut begin_pass(encoder, &group.sheet.target, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
            self.draw_within(pass, frame, group.quads.clone(), Rect::of_size(view.size));
        }
        let area = view.scene_area(list);
        let topmost_cover = |rect| stretch.quads.clone().rfind(|&index| covers(&list.items[index], art, view, rect));
        let parts = rects.iter().filter_map(|rect| rect.intersection(area));
        let parts: Vec<_> =
            parts.map(|rect| (rect, topmost_cover(rect).filter(|_| frame.reuse == Reuse::On))).collect();

        let (is_whole, mut load) = (rects == [Rect::of_size(view.size)], wgpu::LoadOp::Load);
        let mut needs_background = frame.below.is_none();
        match frame.below.filter(|_| parts.iter().any(|(_, cover)| cover.is_none())) {
            Some((below, _)) => rects.iter().for_each(|&rect| sheet.copy_from(encoder, below, rect)),
            None if is_whole && rects == [area] => {
                let [r, g, b] = view.background(&art.scene, list).as_dvec3().to_array();
                (load, needs_background) = (wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), false);
            }
            None if is_whole => load = wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            None => {}
        }
        let pass = &mut begin_pass(encoder, &sheet.target, load);
        for (rect, cover) in parts {
            set_scissor(pass, rect);
            if needs_background && cover.is_none() {
                frame.quads.draw_background(pass, art);
            }
            self.draw_with_groups(pass, frame, cover.unwrap_or(stretch.quads.start)..stretch.quads.end, rect, &groups);
        }
        for &rect in rects.iter().filter(|_| stretch.end == TOP) {
            set_scissor(pass, rect);
            frame.draw_veils(pass, overlay);
        }
        Ok(())
    }

    fn draw_with_groups(
        &self,
        pass: &mut wgpu::RenderPass,
        frame: Frame,
        quads: Range<usize>,
        rect: Rect,
        groups: &[Group],
    ) {
        let mut next = quads.start;
        for group in groups.iter().filter(|group| group.quads.end > quads.start) {
            self.draw_within(pass, frame, next..group.quads.start, rect);
            if let Some(part) = group.bounds.intersection(rect) {
                set_scissor(pass, part);
                frame.quads.lay_over(pass, frame.art, &group.sheet.picture);
                set_scissor(pass, rect);
            }
            next = group.quads.end;
        }
        self.draw_within(pass, frame, next..quads.end, rect);
    }

    fn draw_within(
        &self,
        pass: &mut wgpu::RenderPass,
        frame @ Frame { art, list, view, .. }: Frame,
        quads: Range<usize>,
        rect: Rect,
    ) {
        let mut run = 0..0;
        for index in quads.filter(|&index| view.bounds(&list.items[index]).intersection(rect).is_some()) {
            let quad = &list.items[index];
            if run.end == index && !run.is_empty() && Quads::are_alike(&list.items[run.start], quad) {
                run.end += 1;
                continue;
            }
            frame.draw_quads(pass, std::mem::take(&mut run));
            match (&quad.fill, &quad.effects) {
                (_, Some(chain)) => self.chains.draw(pass, chain),
                (Fill::Shader(inputs), _) => self.shaders.draw(pass, &art.shaders[inputs.shader], quad),
                (Fill::Materials, _) => self.particles.draw(pass, art, quad),
                _ => run = index..index + 1,
            }
        }
        frame.draw_quads(pass, run);
    }
}

fn set_scissor(pass: &mut wgpu::RenderPass, rect: Rect) {
    pass.set_scissor_rect(rect.min.x, rect.min.y, rect.size().x, rect.size().y);
}
