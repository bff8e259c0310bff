//! Reads the files of a wallpaper into typed data. Each reader mirrors its file, and knows nothing of how scenes play.
//!
//! [`wallpaper`] opens a path as a [`package`], whose files are [`Blob`]s. The other modules each read one
//! kind of file.

mod binary;
mod blob;
pub mod color;
mod error;
pub mod file_type;
pub mod image;
pub mod json;
pub mod lookups;
pub mod mdl;
pub mod package;
pub mod pixels;
pub mod pkg;
mod schema;
pub mod shape;
pub mod tex;
pub mod video;
pub mod wallpaper;
pub mod zip;

pub use blob::{Blob, BlobReader};
pub use error::{Error, ErrorKind, InFile};
pub use schema::{animation, bound, camera, effect, extension, lively, material, project, scene};
