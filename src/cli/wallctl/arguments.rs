//! The command line of `wallctl`. The doc comments on its items become the help and the man page.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use walld_base::options::{Adjustment, Fit, TransitionSetting};

use crate::cli::complete::{output_names, playlist_names, property_keys, property_values, scene_names, timeline_names};
use crate::cli::keys::KeyArgs;
use crate::cli::path_text;
use crate::config::{AN_INTERVAL, FRAME_RATES, parse_interval};
use crate::dbus::USER_REASON;

/// Controls walld, the wallpaper daemon
#[derive(Parser)]
#[command(name = "wallctl", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Act on this output: a connector, a description or a glob. May be repeated. Outputs that share a scene or a playlist
    /// share its speed, properties, timelines and steps
    #[arg(long = "output", short, value_name = "NAME", global = true, add = output_names())]
    pub outputs: Vec<String>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Daemon(DaemonCommand),
    /// Choose and tune wallpapers in your browser
    Ui {
        /// Only print the address of the page
        #[arg(long)]
        no_open: bool,
    },
    /// Open a page with a picture of each scene
    Gallery(GalleryArgs),
    /// Check wallpapers, and copy them into the library
    Add {
        /// A picture, a video, a shader, a scene's folder, a package or a zip file
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
    },
    /// Prepare this desktop for walld, and arrange its start at login
    Setup {
        /// Only print what would be done
        #[arg(long)]
        dry_run: bool,
        /// Restore the earlier wallpaper settings, and end the daemon
        #[arg(long)]
        undo: bool,
        /// Only make the links by which wallctl stands in for swww and awww
        #[arg(long)]
        swww: bool,
    },
    /// Tell what walld finds on this machine, and the remedy for whatever is off
    Doctor,
}

impl Command {
    /// Returns why the command cannot act on single outputs, if it cannot.
    pub fn why_not_by_output(&self) -> Option<&'static str> {
        use DaemonCommand::{List, Mute, Quit, Reload, Unmute, Volume};
        match self {
            Self::Daemon(Volume { .. } | Mute | Unmute) => Some("the volume is the same for every output"),
            Self::Daemon(List(_)) | Self::Gallery(_) | Self::Add { .. } => {
                Some("the library is the same for every output")
            }
            Self::Ui { .. } | Self::Setup { .. } | Self::Doctor => Some("this is about the whole desktop"),
            Self::Daemon(Reload) => Some("a reload is for every output"),
            Self::Daemon(Quit) => Some("`quit` ends the daemon for every output, while `stop` frees one"),
            Self::Daemon(_) => None,
        }
    }
}

// These commands need the daemon. A doc comment here would replace the program's own line of help.
#[derive(Subcommand)]
pub enum DaemonCommand {
    /// Show a scene, or start a playlist
    Set(SetArgs),
    /// Change the framing and the colours of what is on show
    #[command(arg_required_else_help = true)]
    Adjust(AdjustArgs),
    /// Return to the wallpaper before
    Back,
    /// Go to the next item of the playlist
    Next,
    /// Go to the item before
    Prev,
    /// List the scenes of the library
    List(FormatArgs),
    /// Tell what each output shows
    Status {
        /// Print JSON
        #[arg(long, conflicts_with = "format")]
        json: bool,
        /// What to print
        #[arg(long, ignore_case = true, default_value = "text")]
        format: StatusFormat,
        /// Print a line now and at each change
        #[arg(long)]
        follow: bool,
    },
    /// Ease the wallpaper to a stop
    Pause(ReasonArgs),
    /// Lift a pause or a stop
    Resume(ReasonArgs),
    /// Pause, or resume
    Toggle(ReasonArgs),
    /// Freeze the picture and free the memory
    Stop(ReasonArgs),
    /// Set how fast scene time passes
    Speed {
        /// 1 is normal; +N and -N change it by N
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_speed)]
        speed: Amount<f64>,
    },
    /// Set the most frames a second
    Fps {
        /// From 1 to 1000
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_fps)]
        fps: f64,
    },
    /// Set the volume of every scene's sound, which is off until you do
    Volume {
        /// From 0 to 100; +N and -N change it by N
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_volume)]
        volume: Amount<i32>,
    },
    /// Silence every scene, and keep the volume
    Mute,
    /// Lift a mute
    Unmute,
    /// List, read or set the user properties of a scene
    Prop {
        #[arg(add = property_keys())]
        key: Option<String>,
        #[arg(allow_negative_numbers = true, value_parser = path_text(), add = property_values())]
        value: Option<String>,
        /// Forget the value that was chosen for KEY, or with no KEY those of all
        #[arg(long, conflicts_with_all = ["value", "scene"])]
        reset: bool,
        /// Move a slider by N, or a combo by N options
        #[arg(long, value_name = "N", requires = "key", conflicts_with_all = ["value", "scene", "reset"], allow_negative_numbers = true, value_parser = parse_number)]
        by: Option<f64>,
        /// Read those of this scene, which need not be on show
        #[arg(long, conflicts_with = "value", value_parser = path_text(), add = scene_names())]
        scene: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// List and steer a scene's timelines
    #[command(subcommand)]
    Anim(AnimCommand),
    /// Save the wallpaper as a PNG, JPEG or WebP file
    Screenshot { file: PathBuf },
    /// Print what scripts have printed, with the errors and hints among it
    Log {
        #[command(flatten)]
        format: FormatArgs,
        /// Go on printing new lines
        #[arg(long, short)]
        follow: bool,
    },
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
pub enum AnimCommand {
    /// List the timelines
    List(FormatArgs),
    /// Play a timeline, from its start if it has finished
    Play {
        #[arg(add = timeline_names())]
        name: String,
    },
    /// Hold a timeline where it is
    Pause {
        #[arg(add = timeline_names())]
        name: String,
    },
    /// Hold a timeline at its start
    Stop {
        #[arg(add = timeline_names())]
        name: String,
    },
    /// Move a timeline to a frame
    Seek {
        #[arg(add = timeline_names())]
        name: String,
        #[arg(allow_negative_numbers = true)]
        frame: f64,
    },
    /// Set a timeline's own speed; below 0 it runs backwards
    Rate {
        #[arg(add = timeline_names())]
        name: String,
        #[arg(allow_negative_numbers = true)]
        rate: f64,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("several").args(["playlist", "random"]))]
pub struct SetArgs {
    /// A name from `wallctl list`, a path, a Workshop id, a title or #rrggbb
    #[arg(required_unless_present = "several", conflicts_with = "several", value_parser = path_text(), add = scene_names())]
    pub scene: Option<String>,
    /// A playlist, or a folder
    #[arg(long, value_name = "NAME", value_parser = path_text(), add = playlist_names())]
    pub playlist: Option<String>,
    /// Pick one scene from a folder, or else from the library
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, default_missing_value = "", value_parser = path_text(), add = playlist_names())]
    pub random: Option<String>,
    /// Play the playlist in a random order
    #[arg(long, conflicts_with_all = ["scene", "random"])]
    pub shuffle: bool,
    /// The time between the playlist's steps, such as 90, 15m or 1d; 0 is never
    #[arg(long, value_name = "TIME", conflicts_with_all = ["scene", "random"], allow_hyphen_values = true, value_parser = parse_every)]
    pub every: Option<f64>,
    /// Also take what is in subfolders
    #[arg(long, conflicts_with = "scene")]
    pub recursive: bool,
    /// Show another item of the playlist on each output
    #[arg(long, conflicts_with_all = ["scene", "random", "span"])]
    pub per_output: bool,
    /// How the scene fills the output. It is remembered for this scene
    #[arg(long, ignore_case = true)]
    pub fit: Option<Fit>,
    /// Lay one picture across the outputs
    #[arg(long)]
    pub span: bool,
    /// Give each output the whole picture, whatever the config says
    #[arg(long, conflicts_with = "span")]
    pub no_span: bool,
    #[command(flatten)]
    pub adjustments: KeyArgs<Adjustment>,
    #[command(flatten)]
    pub transition: KeyArgs<TransitionSetting>,
}

#[derive(Args)]
pub struct AdjustArgs {
    /// Forget the framing and the colours that were chosen for this scene
    #[arg(long)]
    pub reset: bool,
    /// How the scene fills the output
    #[arg(long, ignore_case = true)]
    pub fit: Option<Fit>,
    #[command(flatten)]
    pub adjustments: KeyArgs<Adjustment>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum StatusFormat {
    Text,
    Json,
    /// JSON for a custom module of Waybar
    Waybar,
}

#[derive(Args)]
pub struct FormatArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct ReasonArgs {
    /// Who asks. A resume lifts only the pause that has the same reason
    #[arg(long, value_name = "NAME", default_value = USER_REASON)]
    pub reason: String,
}

#[derive(Args)]
pub struct GalleryArgs {
    /// Write it here, and not in ~/.cache/walld/gallery
    #[arg(long, value_name = "FOLDER")]
    pub folder: Option<PathBuf>,
    /// Only print the path of the page
    #[arg(long)]
    pub no_open: bool,
}

/// A new value, or with a leading sign a change to the current one.
#[derive(Clone, Copy)]
pub struct Amount<T> {
    pub value: T,
    pub is_relative: bool,
}

fn parse_number(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("give a number, such as 0.5 or +1")
}

fn parse_fps(text: &str) -> Result<f64, String> {
    let fps = text.parse().ok().filter(|fps| FRAME_RATES.contains(fps));
    fps.ok_or(format!("give a number from {} to {}", FRAME_RATES.start(), FRAME_RATES.end()))
}

fn parse_every(text: &str) -> Result<f64, String> {
    let value = text.parse::<f64>().map_or(text.into(), Into::into);
    parse_interval(&value).map(|interval| interval.as_secs_f64()).ok_or(format!("give {AN_INTERVAL}"))
}

fn parse_speed(text: &str) -> Result<Amount<f64>, &'static str> {
    Ok(Amount { value: parse_number(text)?, is_relative: text.starts_with(['+', '-']) })
}

fn parse_volume(text: &str) -> Result<Amount<i32>, &'static str> {
    let value = text.trim_end_matches('%').parse().map_err(|_| "give a whole number, such as 50 or +10")?;
    Ok(Amount { value, is_relative: text.starts_with(['+', '-']) })
}
