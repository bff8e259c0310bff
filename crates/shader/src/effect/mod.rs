//! A `.vert` and a `.frag` in Wallpaper Engine's dialect, to a pair of WGSL modules.
//!
//! Binding 0 holds every uniform, as rows of four numbers. Row 0 gives the quad: half its size, then
//! its greatest UV. Texture slot N has the bindings 1 + 2N and 2 + 2N.

mod cache;
mod interface;
mod sources;
#[cfg(test)]
mod tests;
mod top_level;

use std::collections::BTreeMap;
use std::path::Path;

use interface::{Interface, Varyings};
use serde::{Deserialize, Serialize};
pub use sources::{Notes, Sources};
use top_level::Items;
use walld_format::json::Value;
use walld_format::{Error, ErrorKind};

use crate::glsl::{self, Host};
use crate::token::{self, Fault};
use crate::{contained, wgsl};

pub const SLOTS: usize = 10;

pub type Combos = BTreeMap<String, i32>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    /// Of the vertex stage, then of the fragment stage.
    pub wgsl: [String; 2],
    /// Only those that it reads. One that both stages read is listed twice.
    pub uniforms: Vec<Uniform>,
    pub row_count: usize,
    /// The texture slots that it samples, rising.
    pub slots: Vec<usize>,
    pub reads_pixel_position: bool,
    /// It may draw outside its quad.
    pub moves_vertices: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Uniform {
    pub name: String,
    /// A matrix has a row for each of its columns.
    pub rows: std::ops::Range<usize>,
    /// Its key among a material's constants.
    pub constant: Option<String>,
    pub default: Value,
    /// The editor and scripts show it in degrees.
    pub is_angle: bool,
}

/// For a name such as `g_AudioSpectrum16Left`: the count of bands, and whether they are the left ones.
pub fn spectrum_named(name: &str) -> Option<(usize, bool)> {
    let (count, side) = name.strip_prefix("g_AudioSpectrum")?.split_at_checked(2)?;
    let count = count.parse().ok().filter(|count| [16, 32, 64].contains(count))?;
    ["Left", "Right"].contains(&side).then_some((count, side == "Left"))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    Vertex,
    Fragment,
}

/// With a `cache` folder, a translation is kept there for the next time.
pub fn compile(sources: &Sources, combos: &Combos, cache: Option<&Path>) -> Result<Program, Error> {
    let name = &sources.stage(Stage::Fragment).name;
    cache::remembered(cache, &(sources, combos), || {
        contained(name, || {
            let mut program = Program { name: name.clone(), row_count: 1, ..Program::default() };
            let mut varyings = Varyings::default();
            // The fragment stage says which varyings are needed.
            for stage in [Stage::Fragment, Stage::Vertex] {
                program.wgsl[stage as usize] = translate(sources, combos, stage, &mut program, &mut varyings)
                    .map_err(|fault| blame(sources, stage, fault))?;
            }
            program.slots.sort_unstable();
            program.slots.dedup();
            Ok(program)
        })
    })
}

/// walld's own files come before the shader's.
const OWN_FILES: usize = 3;

fn translate(
    sources: &Sources,
    combos: &Combos,
    stage: Stage,
    program: &mut Program,
    varyings: &mut Varyings,
) -> token::Result<String> {
    let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let defined = combos.iter().filter(|(name, _)| is_name(name)).map(|(name, value)| (name.as_str(), *value));
    let defined = defined.chain([("WALLD_VERTEX", (stage == Stage::Vertex).into())]);
    let opening: String = defined.map(|(name, value)| format!("#define {name} {value}\n")).collect();
    let files: [_; OWN_FILES + 1] = [glsl::LIBRARY, &opening, include_str!("dialect.glsl"), &sources.stage(stage).text];
    let tokens = glsl::preprocess(&files, &sources.headers())?;

    let items = Items::sort(&tokens, stage)?;
    program.moves_vertices |= stage == Stage::Vertex && items.moves_vertices();
    let annotations = sources.annotations(stage);
    let interface = Interface::new(stage, &items.declared, program, varyings, |place| {
        annotations(place.file.saturating_sub(OWN_FILES), place.line)
    })?;
    let host = Host { inputs: &interface.inputs, variables: &interface.variables, uniforms: &[], flips_y: false };
    let translation = glsl::translate(&items.code, &host)?;
    let Some(main) = translation.function("main") else { return token::Place::default().fail("it has no `main`") };

    program.reads_pixel_position |= translation.wgsl.contains("walld_gl_FragCoord");
    let text = format!("{}\n{}", translation.wgsl, interface.wgsl(main, varyings, program.row_count));
    wgsl::check(&text, translation.wgsl.len()).map_err(|fault| Fault {
        place: translation.places.get(fault.place.line - 1).copied().unwrap_or_default(),
        ..fault
    })?;
    Ok(text)
}

fn blame(sources: &Sources, stage: Stage, fault: Fault) -> Error {
    match fault.place.file.checked_sub(OWN_FILES).and_then(|file| sources.files(stage).nth(file)) {
        Some(source) => source.blame(fault),
        None => Error { file: sources.stage(stage).name.clone(), cause: ErrorKind::Broken(fault.message) },
    }
}
