//! The playback task: decodes each voice, mixes them, and writes one stream to the audio server.

mod mixer;
mod output;
mod voice;

pub use output::serve;
