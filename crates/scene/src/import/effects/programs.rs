//! Reads each effect shader once, and compiles it once for each variant.

use std::collections::HashMap;
use std::sync::Arc;

use walld_base::limits;
use walld_format::{Error, ErrorKind, InFile};

use walld_shader::effect::{self, Annotations, ProgramSources, Variant};

use crate::import::Importer;
use crate::import::files::STOCK;

/// The vertex stage of every stock shader that has none of its own.
const STOCK_VERTEX_STAGE: &str = "shaders/walld/stock.vert";
/// The memory that a program takes here and in the driver, as a multiple of its WGSL.
const WGSL_COPIES: u64 = 8;

/// In both maps, `None` stands for a shader that failed and has been reported as a gap.
#[derive(Default)]
pub struct ProgramCache {
    /// Keyed by the name of the shader.
    shaders: HashMap<String, Option<Arc<EffectShader>>>,
    /// The index of each program, keyed by the name of its shader and its variant.
    programs: HashMap<(String, Variant), Option<usize>>,
    /// The number of passes that have asked for a program.
    pub(super) pass_count: usize,
}

/// The source files of a shader, and what the comments in them declare.
pub(super) struct EffectShader {
    pub sources: ProgramSources,
    pub annotations: Annotations,
}

impl Importer {
    /// Returns `None`, with a gap, if a file of the shader cannot be read.
    pub(super) fn effect_shader(&mut self, name: &str) -> Option<Arc<EffectShader>> {
        if let Some(cached) = self.programs.shaders.get(name) {
            return cached.clone();
        }
        let shader = match self.read_shader_sources(name) {
            Ok(sources) => Some(Arc::new(EffectShader { annotations: sources.annotations(), sources })),
            Err(error) => {
                self.gaps.add_failure(format!("shader: {error}"));
                None
            }
        };
        self.programs.shaders.insert(name.into(), shader.clone());
        shader
    }

    fn read_shader_sources(&self, name: &str) -> Result<ProgramSources, Error> {
        let find = |path: &str| self.package.find(path)?.map(|blob| self.read_source(blob)).transpose();
        let require = |path: &str| find(path)?.ok_or(ErrorKind::invalid("it is missing")).in_file(path);
        let vertex_path = format!("shaders/{name}.vert");
        let fragment_path = format!("shaders/{name}.frag");
        let uses_stock_vertex_stage = STOCK.contains(&fragment_path) && find(&vertex_path)?.is_none();
        let vertex = require(if uses_stock_vertex_stage { STOCK_VERTEX_STAGE } else { &vertex_path })?;
        let fragment = require(&fragment_path)?;
        ProgramSources::with_headers([vertex, fragment], |header| find(&format!("shaders/{header}")))
    }

    /// Returns the index of the compiled program, or `None`, with a gap, if the shader cannot be compiled.
    pub(super) fn program(&mut self, name: &str, sources: &ProgramSources, variant: Variant) -> Option<usize> {
        let key = (name.to_owned(), variant.clone());
        if let Some(&cached) = self.programs.programs.get(&key) {
            return cached;
        }
        if self.programs.programs.len() >= limits::PROGRAMS {
            self.gaps.add(format!("the count of effect shaders is over the limit of {}", limits::PROGRAMS));
            return None;
        }
        let program = match effect::compile(sources, &variant, self.options.shader_cache.as_deref()) {
            Ok(program) => {
                self.uncharged_bytes += program.wgsl.iter().map(|text| text.len() as u64).sum::<u64>() * WGSL_COPIES;
                self.scene.programs.push(program.into());
                Some(self.scene.programs.len() - 1)
            }
            Err(error) => {
                self.gaps.add_failure(format!("shader: {error}"));
                None
            }
        };
        self.programs.programs.insert(key, program);
        program
    }
}
