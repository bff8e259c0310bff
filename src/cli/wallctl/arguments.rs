//! The command line of `wallctl`. Its doc comments become the help and the man page.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use walld_base::options::{Fit, TransitionKind};

use crate::cli::complete::{output_names, playlist_names, scene_names};
use crate::cli::gallery::GalleryArgs;
use crate::dbus::USER_REASON;

/// Controls walld, the wallpaper daemon
#[derive(Parser)]
#[command(name = "wallctl", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Act on this output only: a connector, a description or a glob. May be repeated
    #[arg(long = "output", short, value_name = "NAME", global = true, add = output_names())]
    pub outputs: Vec<String>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Call(Call),
    /// Open a page with a picture of each scene
    Gallery(GalleryArgs),
}

// The commands that need the daemon.
#[derive(Subcommand)]
pub enum Call {
    /// Show a scene, or start a playlist
    Set(Set),
    /// Go to the next item of the playlist
    Next,
    /// Go to the item before
    Prev,
    /// List the scenes of the library
    List(Format),
    /// Tell what each output shows
    Status {
        #[command(flatten)]
        format: Format,
        /// Print a line now and at each change
        #[arg(long)]
        follow: bool,
    },
    /// Ease the wallpaper to a stop
    Pause(Reason),
    /// Lift a pause or a stop
    Resume(Reason),
    /// Pause, or resume
    Toggle(Reason),
    /// Freeze the picture and free the memory
    Stop(Reason),
    /// Set how fast scene time passes
    Speed {
        /// 1 is normal; +N and -N change it by N
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_speed)]
        speed: (f64, bool),
    },
    /// Set the volume of every scene's sound, which is off until you do
    Volume {
        /// From 0 to 100; +N and -N change it by N
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_volume)]
        volume: (i32, bool),
    },
    /// Silence every scene, and keep the volume
    Mute,
    /// Lift a mute
    Unmute,
    /// List, read or set the user properties of a scene
    Prop {
        key: Option<String>,
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
        /// Read those of this scene, which need not be on show
        #[arg(long, conflicts_with = "value", add = scene_names())]
        scene: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List and steer a scene's timelines
    #[command(subcommand)]
    Anim(Anim),
    /// Save the wallpaper as a PNG, JPEG or WebP file
    Screenshot { file: PathBuf },
    /// Print each signal as a line of JSON
    Watch,
    /// Read the config, the library and the scenes on show again
    Reload,
    /// Forget what was chosen with wallctl, and go back to the config
    Reset,
    /// End the daemon
    Quit,
}

#[derive(Subcommand)]
pub enum Anim {
    /// List the timelines
    List(Format),
    /// Play a timeline, from its start if it has finished
    Play { name: String },
    /// Hold a timeline where it is
    Pause { name: String },
    /// Hold a timeline at its start
    Stop { name: String },
    /// Move a timeline to a frame
    Seek {
        name: String,
        #[arg(allow_negative_numbers = true)]
        frame: f64,
    },
    /// Set a timeline's own speed; below 0 it runs backwards
    Rate {
        name: String,
        #[arg(allow_negative_numbers = true)]
        rate: f64,
    },
}

#[derive(Args)]
pub struct Set {
    /// A name from `wallctl list`, a path, a Workshop id, a title or #rrggbb
    #[arg(required_unless_present = "playlist", add = scene_names())]
    pub scene: Option<String>,
    /// A playlist of the config, or a folder
    #[arg(long, value_name = "NAME", conflicts_with = "scene", add = playlist_names())]
    pub playlist: Option<String>,
    /// How the scene fills the output
    #[arg(long, ignore_case = true)]
    pub fit: Option<Fit>,
    /// Lay one picture across the outputs
    #[arg(long)]
    pub span: bool,
    /// Give each output the whole picture, whatever the config says
    #[arg(long, conflicts_with = "span")]
    pub no_span: bool,
    /// How to get there from the old wallpaper
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub transition: Option<TransitionKind>,
}

#[derive(Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Reason {
    /// Who asks. A resume lifts only the pause that has the same reason
    #[arg(long, value_name = "NAME", default_value = USER_REASON)]
    pub reason: String,
}

/// The number, and whether it is relative.
fn parse_speed(text: &str) -> Result<(f64, bool), &'static str> {
    let number =
        text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number, such as 0.5 or +1")?;
    Ok((number, text.starts_with(['+', '-'])))
}

fn parse_volume(text: &str) -> Result<(i32, bool), &'static str> {
    let number = text.trim_end_matches('%').parse().map_err(|_| "give a whole number, such as 50 or +10")?;
    Ok((number, text.starts_with(['+', '-'])))
}
