//! Paints the pictures of the bundled scenes: `cargo run --example art`.

mod brush;
mod lanterns;
mod lighthouse;
mod pond;

use std::path::Path;

fn main() -> anyhow::Result<()> {
    let scenes = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    lighthouse::paint(&scenes.join("lighthouse"))?;
    pond::paint(&scenes.join("pond"))?;
    lanterns::paint(&scenes.join("lanterns"))
}
