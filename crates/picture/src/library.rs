//! Loads a system library when a file needs it, so that walld builds and runs without it.

use std::ffi::{CStr, c_char};

use libloading::Library;
use walld_format::ErrorKind;

use crate::Result;

#[derive(Clone, Copy)]
pub struct SystemLibrary(&'static Library);

impl SystemLibrary {
    pub fn open(file_name: &str) -> Option<Self> {
        // SAFETY: the image libraries that walld names run nothing at load that asks anything of the caller.
        let library = unsafe { Library::new(file_name) }.ok()?;
        Some(Self(Box::leak(library.into())))
    }

    /// # Safety
    ///
    /// `F` must be the type that the library's header gives the function.
    pub unsafe fn function<F: Copy>(self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        let symbol = unsafe { self.0.get::<F>(name.as_bytes()) };
        symbol.map(|symbol| *symbol).map_err(|error| ErrorKind::invalid(format!("a library is too old: {error}")))
    }
}

/// Looks up a function of a [`SystemLibrary`], and calls it. Each argument is followed by its C type.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {
        $library.function::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name))?($($argument),*)
    };
}
pub(crate) use call;

/// # Safety
///
/// `text` must be null, or end in a NUL.
pub unsafe fn c_text(text: *const c_char) -> String {
    // SAFETY: the caller vouches for the NUL.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into() }
}
