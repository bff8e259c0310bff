pub mod mixer;
mod voice;
