//! Paints the images, and builds the puppet, of the bundled scenes: `cargo run --example art`.
//!
//! Each image is a function from a point `p`, in pixels from the top left, to a colour with straight alpha.

mod color;
mod jellyfish;
mod lanterns;
mod lighthouse;
mod noise;
mod output;
mod pond;
mod shapes;
mod sky;

use std::path::Path;

fn main() -> anyhow::Result<()> {
    let scenes = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    lighthouse::paint(&scenes.join("lighthouse"))?;
    jellyfish::paint(&scenes.join("jellyfish"))?;
    pond::paint(&scenes.join("pond"))?;
    lanterns::paint(&scenes.join("lanterns"))
}
