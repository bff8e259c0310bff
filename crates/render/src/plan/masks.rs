//! Finds the parts of a layer that its masked effects can change, from their shaders and the pixels of their masks.

use std::collections::HashMap;

use glam::{UVec2, Vec2, Vec4};
use walld_base::rect::Rect;
use walld_scene::{Blend, DrawItem, EffectDraw, EffectPass, Geometry, PassInput, StepDraw, UniformSource};
use walld_shader::effect::{Coordinate, DEPTH_ROW, NeutralMask, PassInputs, QUAD_ROW, SlotContent, find_reach};

use super::tiles::Tiles;
use crate::resources::{GpuResources, LevelGrid};
use crate::viewport::Viewport;

/// A layer with fewer pixels than this is drawn faster than its shaders are analysed.
const MIN_PIXELS: f32 = 128.0 * 128.0;

/// What is known of the passes that one output has had to run again.
#[derive(Default)]
pub struct MaskedPasses {
    /// Keyed by chain, effect and step.
    passes: HashMap<[usize; 3], AnalysedPass>,
}

struct AnalysedPass {
    /// The uniforms that the analysis holds for. One that has ever changed is NaN, and may have any value.
    uniforms: Vec<Vec4>,
    size: UVec2,
    reach: Reach,
}

enum Reach {
    /// Outside these cells of its image, the pass changes nothing.
    Within(Box<Tiles>),
    /// Each pixel depends on the image only at its own place.
    Pointwise,
    Anywhere,
}

impl MaskedPasses {
    /// Analyses the passes that run again now that `old` has become `new`. Returns the cells of the layer that can differ
    /// between the two, or `None` if any can.
    pub fn compare(
        &mut self,
        old: &DrawItem,
        new: &DrawItem,
        resources: &GpuResources,
        viewport: &Viewport,
    ) -> Option<Tiles> {
        let (old_draw, draw) = old.effects.as_ref().zip(new.effects.as_ref())?;
        let axes = viewport.item_to_pixels(new).matrix2;
        let shown = Vec2::new(axes.x_axis.length(), axes.y_axis.length());
        let pass_of = |step: &StepDraw| resources.scene.chains[draw.chain].effects[step.effect].steps[step.step].pass();
        let may_have_mask = |pass: &EffectPass| pass.inputs.iter().any(|input| matches!(input, PassInput::Texture(_)));
        let is_worth_it =
            shown.element_product() >= MIN_PIXELS && draw.steps.iter().filter_map(pass_of).any(may_have_mask);
        let has_same_steps =
            old_draw.steps.iter().map(|step| key(old_draw, step)).eq(draw.steps.iter().map(|step| key(draw, step)));
        if !is_worth_it || !has_same_steps || resources.scene.lighting.is_hdr {
            return None;
        }

        let has_same_start = old.fill == new.fill && old.tint == new.tint;
        let size = shown.as_uvec2().max(draw.size).min(UVec2::splat(1 << 16)).map(u32::next_power_of_two);
        let is_kept = |(old, step): &(&StepDraw, &StepDraw)| has_same_start && !new.reads_framebuffer() && old == step;
        let mut changed = Some(Tiles::EMPTY);
        for (old_step, step) in old_draw.steps.iter().zip(&draw.steps).skip_while(is_kept) {
            // What a pass writes to a buffer shows only through a later one that draws the image.
            let Some(pass) = pass_of(step).filter(|pass| pass.target.is_none()) else { continue };
            match (self.analyse(draw, [old_step, step], pass, size, resources), &mut changed) {
                (Reach::Within(cells), Some(changed)) => changed.add_all(cells),
                (Reach::Pointwise, _) if old_step == step => {}
                _ => changed = None,
            }
        }
        let stands_still =
            old.geometry == new.geometry && old.state == new.state && matches!(new.geometry, Geometry::Quad { .. });
        let without_steps = |draw: &EffectDraw| EffectDraw { steps: Vec::new(), ..*draw };
        changed.filter(|_| has_same_start && stands_still && without_steps(old_draw) == without_steps(draw))
    }

    /// Returns the cells outside of which a step leaves its image as it is, if they are known for an image of `size`.
    pub fn active_cells(&self, draw: &EffectDraw, step: &StepDraw, size: UVec2) -> Option<&Tiles> {
        match self.passes.get(&key(draw, step)).filter(|pass| pass.holds_for(step, size))? {
            AnalysedPass { reach: Reach::Within(cells), .. } => Some(cells),
            _ => None,
        }
    }

    /// Each uniform can become open only once, so a pass is not analysed again and again.
    fn analyse(
        &mut self,
        draw: &EffectDraw,
        steps: [&StepDraw; 2],
        pass: &EffectPass,
        size: UVec2,
        resources: &GpuResources,
    ) -> &Reach {
        let known = self.passes.entry(key(draw, steps[1])).or_insert_with(|| AnalysedPass {
            uniforms: open_renderer_values(steps[1], pass, resources),
            size: UVec2::ZERO,
            reach: Reach::Anywhere,
        });
        if !steps.iter().all(|step| known.holds_for(step, size)) {
            for step in steps {
                for (known, &actual) in known.uniforms.iter_mut().zip(&step.uniforms) {
                    *known = Vec4::select(known.cmpeq(actual), actual, Vec4::NAN);
                }
            }
            known.size = known.size.max(size);
            known.reach = reach_of(known, key(draw, steps[1]), pass, resources);
        }
        &known.reach
    }
}

impl AnalysedPass {
    fn holds_for(&self, step: &StepDraw, size: UVec2) -> bool {
        let is_allowed = |(known, actual): (&Vec4, &Vec4)| (known.is_nan_mask() | known.cmpeq(*actual)).all();
        self.size.cmpge(size).all() && self.uniforms.iter().zip(&step.uniforms).all(is_allowed)
    }
}

fn key(draw: &EffectDraw, step: &StepDraw) -> [usize; 3] {
    [draw.chain, step.effect, step.step]
}

/// Returns a step's uniforms, with NaN for those that are filled in only as the pass is drawn.
fn open_renderer_values(step: &StepDraw, pass: &EffectPass, resources: &GpuResources) -> Vec<Vec4> {
    let mut rows = step.uniforms.clone();
    rows[QUAD_ROW] = rows[QUAD_ROW].with_x(f32::NAN).with_y(f32::NAN);
    rows[DEPTH_ROW] = Vec4::NAN;
    for (uniform, source) in resources.scene.programs[pass.program].uniforms.iter().zip(&pass.uniform_sources) {
        let tells_of_texture =
            matches!(source, UniformSource::Resolution(_) | UniformSource::Texel(_) | UniformSource::MipLevels(_));
        if source.uses_viewport() || tells_of_texture || matches!(source, UniformSource::Matrix { .. }) {
            rows[uniform.rows.clone()].fill(Vec4::NAN);
        }
    }
    rows
}

fn reach_of(
    known: &AnalysedPass,
    [chain, effect, step]: [usize; 3],
    pass: &EffectPass,
    resources: &GpuResources,
) -> Reach {
    let earlier_steps = &resources.scene.chains[chain].effects[effect].steps[..step];
    let has_replaced_image = earlier_steps.iter().filter_map(|step| step.pass()).any(|pass| pass.target.is_none());
    let content = |input: PassInput| match input {
        PassInput::Current => SlotContent::Image,
        PassInput::Previous if !has_replaced_image => SlotContent::Image,
        PassInput::Texture(texture) if resources.has_fixed_levels(texture) => SlotContent::Fixed,
        _ => SlotContent::Other,
    };
    let inputs = PassInputs {
        rows: bytemuck::cast_slice(&known.uniforms),
        slots: pass.inputs.map(content),
        size: known.size.as_vec2().into(),
    };
    let found = find_reach(&resources.scene.programs[pass.program], &inputs);

    // A pass that blends does not give back the colour that it computes.
    let masks = found.neutral_masks.iter().filter(|_| pass.state.blend == Blend::Opaque);
    let masks: Vec<_> = masks.filter_map(|mask| PaintedMask::new(mask, pass, resources)).collect();
    if !masks.is_empty() {
        let mut active = Tiles::EMPTY;
        for cell in cells().filter(|&cell| masks.iter().all(|mask| mask.reaches(cell))) {
            active.insert(Rect { min: cell, max: cell + 1 });
        }
        return Reach::Within(active.into());
    }
    // A buffer, or an earlier image, may have been made from any pixels.
    let is_derived = |&input: &PassInput| {
        matches!(input, PassInput::Buffer(_) | PassInput::Previous) && content(input) == SlotContent::Other
    };
    if found.is_pointwise && !pass.inputs.iter().any(is_derived) { Reach::Pointwise } else { Reach::Anywhere }
}

fn cells() -> impl Iterator<Item = UVec2> {
    (0..Tiles::SIDE.pow(2)).map(|index| UVec2::new(index % Tiles::SIDE, index / Tiles::SIDE))
}

/// Where a mask is not neutral.
struct PaintedMask<'a> {
    /// Cells of the mask's texture.
    painted: Tiles,
    reads: &'a [[Coordinate; 2]],
    repeats: bool,
}

impl<'a> PaintedMask<'a> {
    /// Returns `None` if the mask is nowhere neutral.
    fn new(mask: &'a NeutralMask, pass: &EffectPass, resources: &GpuResources) -> Option<Self> {
        const { assert!(LevelGrid::SIDE == Tiles::SIDE) };
        let PassInput::Texture(texture) = pass.inputs[mask.slot] else { return None };
        let grid = resources.level_grid(texture)?;
        let mut painted = Tiles::EMPTY;
        let mut is_anywhere_neutral = false;
        for cell in cells() {
            if grid.lies_within(cell, mask.levels) {
                is_anywhere_neutral = true;
            } else {
                painted.insert(Rect { min: cell, max: cell + 1 });
            }
        }
        let sampling = pass.sampling.filter(|_| mask.slot == 0).unwrap_or(resources.scene.textures[texture].sampling);
        is_anywhere_neutral.then_some(Self { painted, reads: &mask.reads, repeats: !sampling.clamp })
    }

    /// Returns whether any pixel in a cell of the image reads a painted part of the mask.
    fn reaches(&self, cell: UVec2) -> bool {
        let side = Tiles::SIDE as f32;
        let span = |Coordinate { factors, offset }: Coordinate| {
            let factors = Vec2::from(factors);
            let start = factors.dot(cell.as_vec2());
            let first = (start + factors.min(Vec2::ZERO).element_sum() + side * offset[0]).floor();
            let end = (start + factors.max(Vec2::ZERO).element_sum() + side * offset[1]).ceil().max(first + 1.0);
            if self.repeats && (first < 0.0 || end > side) {
                [0, Tiles::SIDE]
            } else {
                [first.clamp(0.0, side - 1.0) as u32, end.clamp(1.0, side) as u32]
            }
        };
        self.reads.iter().any(|read| {
            let [x, y] = read.map(span);
            self.painted.intersects(Rect { min: UVec2::new(x[0], y[0]), max: UVec2::new(x[1], y[1]) })
        })
    }
}
