//! Shader text to modules that a device can run: walld's WGSL contract, Shadertoy's GLSL, and Wallpaper
//! Engine's dialect.

pub mod effect;
mod glsl;
mod shadertoy;
#[cfg(test)]
mod tests;
mod token;
mod wgsl;

pub use shadertoy::{Target, compile_shadertoy};
use token::Fault;
use walld_format::{Blob, Error, ErrorKind, InFile};
pub use wgsl::{ShaderUsage, compile_wgsl};

pub const CHANNELS: usize = 4;
/// The entry points of every compiled module.
pub const VERTEX: &str = "walld_vertex";
pub const FRAGMENT: &str = "walld_fragment";

/// Only the part that is used takes memory.
const COMPILER_STACK: usize = 256 << 20;

#[derive(Debug, Clone, Hash)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    text: String,
}

/// A user property that a shader may read.
#[derive(Debug, Clone)]
pub struct Property<'a> {
    pub key: &'a str,
    /// Among all of the scene's.
    pub index: usize,
    pub kind: PropertyKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PropertyKind {
    Flag,
    Number,
    Color,
}

/// Has the bindings of `prelude.wgsl`.
#[derive(Debug)]
pub struct Compiled {
    pub name: String,
    pub module: naga::Module,
    pub reads: ShaderUsage,
    /// Uniforms that it declares and walld does not supply.
    pub unsupplied: Vec<String>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    pub fn read(blob: Blob) -> Result<Self, Error> {
        Ok(Self::new(blob.name(), &blob.text()?))
    }

    fn blame(&self, Fault { place, message }: Fault) -> Error {
        Error { file: self.name.clone(), cause: ErrorKind::Syntax { line: place.line, column: place.column, message } }
    }
}

impl Property<'_> {
    fn wgsl(&self) -> String {
        match self.kind {
            PropertyKind::Flag => format!("(walld_properties[{}].x != 0.0)", self.index),
            PropertyKind::Number => format!("walld_properties[{}].x", self.index),
            PropertyKind::Color => format!("walld_properties[{}].rgb", self.index),
        }
    }
}

/// Runs a shader compiler on `file`. They recurse as deep as the limits let them, and some valid
/// shaders make them panic, so each gets a thread of its own.
pub fn contained<T: Send>(file: &str, compile: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("compile".into()).stack_size(COMPILER_STACK);
        let outcome = builder.spawn_scoped(scope, compile).in_file(file)?.join();
        outcome.map_err(|_| ErrorKind::broken("the shader compiler crashed on it")).in_file(file)?
    })
}
