//! Translates both stages of an effect's shader.

use std::path::Path;

use walld_format::{Error, ErrorKind};

use super::cache;
use super::interface::{Interface, Varyings};
use super::program::{Program, Stage, Variant};
use super::sources::ProgramSources;
use super::top_level::TopLevel;
use crate::diagnostic::{self, Diagnostic, SourceLocation};
use crate::glsl::{self, Host};
use crate::isolation::run_isolated;
use crate::wgsl;

/// The number of walld's own texts that are compiled before the shader's file.
const PRELUDE_FILES: usize = 3;

/// Translates a shader for one variant. With a `cache` folder, the result is stored there for the next time.
pub fn compile(sources: &ProgramSources, variant: &Variant, cache: Option<&Path>) -> Result<Program, Error> {
    let name = &sources.stage(Stage::Fragment).name;
    cache::cached(cache, &(sources, variant), || {
        run_isolated(name, || {
            let vertices = variant.vertices;
            let mut program =
                Program { name: name.clone(), vertices, row_count: vertices.first_free_row(), ..Program::default() };
            let mut varyings = Varyings::default();
            // The fragment stage goes first, since it decides which varyings are needed.
            for stage in [Stage::Fragment, Stage::Vertex] {
                program.wgsl[stage as usize] = translate_stage(sources, variant, stage, &mut program, &mut varyings)
                    .map_err(|diagnostic| to_error(sources, stage, diagnostic))?;
            }
            program.slots.sort_unstable();
            program.slots.dedup();
            Ok(program)
        })
    })
}

fn translate_stage(
    sources: &ProgramSources,
    variant: &Variant,
    stage: Stage,
    program: &mut Program,
    varyings: &mut Varyings,
) -> diagnostic::Result<String> {
    let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let defined = variant.combos.iter().filter(|(name, _)| is_name(name)).map(|(name, value)| (name.as_str(), *value));
    let defined = defined.chain([("WALLD_VERTEX", (stage == Stage::Vertex).into())]);
    let defines: String = defined.map(|(name, value)| format!("#define {name} {value}\n")).collect();
    let files: [_; PRELUDE_FILES + 1] =
        [glsl::LIBRARY, &defines, include_str!("dialect.glsl"), &sources.stage(stage).text];
    let tokens = glsl::preprocess(&files, &sources.headers())?;

    let top_level = TopLevel::new(&tokens, stage)?;
    program.moves_vertices |= stage == Stage::Vertex && top_level.moves_vertices();
    let annotation_at = sources.annotation_lookup(stage);
    let interface = Interface::new(stage, &top_level.declarations, program, varyings, |location| {
        annotation_at(location.file.saturating_sub(PRELUDE_FILES), location.line)
    })?;
    let to_wgsl = |hides_literals| {
        let host = Host {
            inputs: &interface.inputs,
            variables: &interface.variables,
            uniforms: &[],
            flips_y: false,
            hides_literals,
        };
        let translation = glsl::translate(&top_level.code, &host)?;
        let Some(main) = translation.function("main") else {
            return SourceLocation::default().fail("it has no `main`");
        };
        let text = format!("{}\n{}", translation.wgsl, interface.wgsl(main, variant, varyings, program.row_count));
        let validated =
            wgsl::validate(&text, translation.wgsl.len()).map_err(|diagnostic| translation.map_to_source(diagnostic));
        Ok(validated.map(|_| (text, translation.wgsl.contains("walld_gl_FragCoord"))))
    };
    // HLSL accepts constants such as `1.0 / 0.0`. WGSL does so only if it cannot see that they are constant.
    let (text, reads_pixel_position) = to_wgsl(false)?.or_else(|_| to_wgsl(true)?)?;
    program.reads_pixel_position |= reads_pixel_position;
    Ok(text)
}

/// Names the file that a diagnostic is about. One about walld's own texts gets the stage's file, and no line.
fn to_error(sources: &ProgramSources, stage: Stage, diagnostic: Diagnostic) -> Error {
    match diagnostic.location.file.checked_sub(PRELUDE_FILES).and_then(|file| sources.files(stage).nth(file)) {
        Some(source) => source.to_error(diagnostic),
        None => Error::new(&sources.stage(stage).name, ErrorKind::Invalid(diagnostic.message)),
    }
}
