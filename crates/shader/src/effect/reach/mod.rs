//! Proves from its code where a pass leaves its image as it is.
//!
//! Most effects are painted on with a mask. Where the mask has its neutral value, such as black or middle grey, the
//! pass gives each pixel back unchanged, whatever the time. To show that, the shader is run with that one value for the
//! mask, and with everything that may change left open.

mod form;
mod interpreter;
#[cfg(test)]
mod tests;
mod value;

use form::{FIRST_CHANNEL, Form};
use interpreter::{Interpreter, Sampler};
use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use value::Value;

use super::program::{Program, TEXTURE_SLOTS};
use super::vertices::VertexSource;
use crate::isolation::run_isolated;

/// A shift of less than this many pixels counts as none, and so does a change of less than this many 8-bit levels.
const MAX_SHIFT: f32 = 0.05;
const MAX_LEVEL_CHANGE: f32 = 0.5;
/// Black and white switch an effect off, and the two middle greys stand for no direction.
const NEUTRAL_LEVELS: [u8; 4] = [0, 127, 128, 255];
/// A mask that has been compressed is a little off its neutral value, which a weak effect does not show.
const LEVEL_MARGINS: [u8; 3] = [4, 2, 1];
const ANY_LEVEL: [u8; 2] = [0, u8::MAX];

/// What a texture slot of the pass holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SlotContent {
    /// The image that the pass replaces, with values from 0 to 1.
    Image,
    /// A texture that never changes, with values from 0 to 1.
    Fixed,
    Other,
}

pub struct PassInputs<'a> {
    /// The uniform buffer. A number that is NaN may have any value.
    pub rows: &'a [[f32; 4]],
    pub slots: [SlotContent; TEXTURE_SLOTS],
    /// The most pixels that the image is drawn with.
    pub size: [f32; 2],
}

#[derive(Debug, Default)]
pub struct Reach {
    /// Whether each pixel reads the image only at its own place.
    pub is_pointwise: bool,
    /// A pixel stays as it is if any one of these holds for it.
    pub neutral_masks: Vec<NeutralMask>,
}

/// Holds for a pixel if all that it reads of a texture lies within some levels.
#[derive(Debug)]
pub struct NeutralMask {
    pub slot: usize,
    /// The lowest and the highest level of each channel.
    pub levels: [[u8; 2]; 4],
    /// The x and the y of each place at which a pixel reads the texture.
    pub reads: Vec<[Coordinate; 2]>,
}

/// A texture coordinate, as a function of a pixel's place in the unit square.
#[derive(Debug, Clone, Copy)]
pub struct Coordinate {
    pub factors: [f32; 2],
    /// The least and the most that is added.
    pub offset: [f32; 2],
}

/// What cannot be proved is left out, so the default stands for a pass that may do anything.
pub fn find_reach(program: &Program, inputs: &PassInputs) -> Reach {
    if program.vertices != VertexSource::Quad || program.moves_vertices {
        return Reach::default();
    }
    run_isolated(&program.name, || Ok(analyse(program, inputs))).ok().flatten().unwrap_or_default()
}

fn analyse(program: &Program, inputs: &PassInputs) -> Option<Reach> {
    let [vertex, fragment] = program.wgsl.each_ref().map(|text| parse(text));
    let rows = Value::List(inputs.rows.iter().map(|row| Value::vector(row.map(Form::exactly))).collect());
    let (vertex, vertex_info) = vertex?;
    let mut vertex_reads_image = false;
    let sampler: Sampler = &mut |slot, _, _| {
        vertex_reads_image |= inputs.slots[slot] == SlotContent::Image;
        [Form::UNKNOWN; 4]
    };
    // What is linear in the corners of the quad is the same function of each point between them.
    let Value::List(mut varyings) = Interpreter::run(&vertex, &vertex_info, &rows, Value::VertexIndex, sampler)? else {
        return None;
    };
    varyings[0] = Value::vector([Form::UNKNOWN; 4]);

    let pass = Pass { inputs, fragment: fragment?, rows, varyings: Value::List(varyings) };
    let slots = program.slots.iter().copied().filter(|&slot| inputs.slots[slot] == SlotContent::Fixed);
    Some(Reach {
        is_pointwise: !vertex_reads_image && pass.run(None).is_some_and(|outcome| outcome.is_pointwise),
        neutral_masks: slots
            .flat_map(|slot| NEUTRAL_LEVELS.map(|level| pass.neutral_mask(slot, level)))
            .flatten()
            .collect(),
    })
}

fn parse(wgsl: &str) -> Option<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(wgsl).ok()?;
    // The translation has been validated already, and only its types are needed here.
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
    Some((module, info))
}

struct Pass<'a> {
    inputs: &'a PassInputs<'a>,
    fragment: (Module, ModuleInfo),
    rows: Value,
    varyings: Value,
}

struct Outcome {
    is_unchanged: bool,
    is_pointwise: bool,
    mask_reads: Vec<[Coordinate; 2]>,
}

impl Pass<'_> {
    /// Returns the widest levels around `level` with which a slot leaves the image as it is.
    fn neutral_mask(&self, slot: usize, level: u8) -> Option<NeutralMask> {
        let with_levels = |levels| {
            let outcome = self.run(Some((slot, levels))).filter(|outcome| outcome.is_unchanged)?;
            Some(NeutralMask { slot, levels, reads: outcome.mask_reads })
        };
        let mut mask = with_levels([[level; 2]; 4])?;
        for channel in 0..4 {
            let mut levels = mask.levels;
            levels[channel] = ANY_LEVEL;
            mask = with_levels(levels).unwrap_or(mask);
        }
        let widened = |margin| mask.levels.map(|[min, max]| [min.saturating_sub(margin), max.saturating_add(margin)]);
        LEVEL_MARGINS.into_iter().find_map(|margin| with_levels(widened(margin))).or(Some(mask))
    }

    /// `mask` is a slot, and the levels that it is taken to have.
    fn run(&self, mask: Option<(usize, [[u8; 2]; 4])>) -> Option<Outcome> {
        let own_color: [Form; 4] = std::array::from_fn(|channel| Form::symbol(FIRST_CHANNEL + channel));
        let mut is_pointwise = true;
        let mut mask_reads = Vec::new();
        let sampler: Sampler = &mut |slot, place, chooses_level| match self.inputs.slots[slot] {
            SlotContent::Image if self.is_own_place(place) => own_color,
            SlotContent::Image => {
                is_pointwise = false;
                [Form::FRACTION; 4]
            }
            SlotContent::Fixed => match (mask, place.map(to_coordinate)) {
                (Some((mask_slot, levels)), [Some(x), Some(y)]) if mask_slot == slot && !chooses_level => {
                    mask_reads.push([x, y]);
                    levels.map(|[min, max]| Form::between(f32::from(min) / 255.0, f32::from(max) / 255.0))
                }
                _ => [Form::FRACTION; 4],
            },
            SlotContent::Other => [Form::UNKNOWN; 4],
        };
        let (module, info) = &self.fragment;
        let color = Interpreter::run(module, info, &self.rows, self.varyings.clone(), sampler)?;
        let is_kept = |(drawn, own): (&Value, Form)| {
            drawn.number().is_some_and(|drawn| 255.0 * (drawn - own).magnitude() < MAX_LEVEL_CHANGE)
        };
        Some(Outcome { is_unchanged: color.parts().iter().zip(own_color).all(is_kept), is_pointwise, mask_reads })
    }

    fn is_own_place(&self, place: [Form; 2]) -> bool {
        (0..2).all(|axis| (place[axis] - Form::symbol(axis)).magnitude() * self.inputs.size[axis] < MAX_SHIFT)
    }
}

/// Returns `None` if the coordinate may lie anywhere.
fn to_coordinate(form: Form) -> Option<Coordinate> {
    let [x, y, ..] = form.factors;
    let offset = (form - Form::symbol(0) * Form::exactly(x) - Form::symbol(1) * Form::exactly(y)).range();
    (offset[1] - offset[0]).is_finite().then_some(Coordinate { factors: [x, y], offset })
}
