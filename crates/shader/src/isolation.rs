//! Keeps a shader compiler's deep recursion and panics away from its caller.

use walld_format::{Error, ErrorKind, InFile};

/// Only the part of the stack that is used takes memory.
const COMPILER_STACK_BYTES: usize = 256 << 20;

/// Runs a shader compiler on a thread of its own, and turns a panic into an error about `file`.
///
/// Compilers recurse as deep as the limits allow, which needs a large stack, and some valid shaders make them panic.
pub fn run_isolated<T: Send>(file: &str, compile: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("compile".into()).stack_size(COMPILER_STACK_BYTES);
        let outcome = builder.spawn_scoped(scope, compile).in_file(file)?.join();
        outcome.map_err(|_| ErrorKind::invalid("the shader compiler crashed on it")).in_file(file)?
    })
}
