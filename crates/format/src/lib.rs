//! Bytes to typed data. Each reader mirrors its file, and knows nothing of how scenes play.

pub mod animation;
mod binary;
mod blob;
pub mod bound;
pub mod effect;
mod error;
pub mod extension;
pub mod image;
pub mod json;
pub mod material;
pub mod package;
pub mod pixels;
pub mod pkg;
pub mod project;
pub mod scene;
pub mod tex;
pub mod video;
pub mod wallpaper;

pub use blob::{Blob, BlobReader};
pub use error::{Error, ErrorKind, InFile};
