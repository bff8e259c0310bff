//! The command lines of swww 0.11 and of its daemon. The doc comments on the items become the help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use walld_base::options::TransitionKind;
use walld_base::text::parse_color;

/// Scripts choose their flags by this.
const VERSION: &str = "0.11.2";

/// walld's stand-in for swww. `wallctl` has the rest of what walld can do
#[derive(Parser)]
#[command(version = VERSION)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// All namespaces are the one walld
    #[arg(short, long, global = true)]
    pub namespace: Vec<String>,
    /// Has no effect, for the same reason
    #[arg(short, long, global = true)]
    all: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show a picture, or anything else that walld plays
    Img(Box<ImgArgs>),
    /// Show a colour
    Clear {
        /// As rrggbb
        #[arg(default_value = "000000", value_parser = parse_rgb)]
        color: [u8; 3],
        #[command(flatten)]
        outputs: OutputArgs,
    },
    /// Go back from a colour to the wallpaper before it
    Restore(OutputArgs),
    /// Print the size and the wallpaper of each output
    Query,
    /// Pause, or resume
    Pause,
    /// Delete the pictures that came from standard input and are not on show
    ClearCache,
    /// End walld
    Kill,
}

#[derive(Args)]
pub struct OutputArgs {
    /// The outputs, with commas between them. Without this, all
    #[arg(short, long, value_delimiter = ',')]
    outputs: Vec<String>,
}

impl OutputArgs {
    pub fn names(&self) -> Vec<String> {
        self.outputs.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
    }
}

#[derive(Args)]
pub struct ImgArgs {
    /// A path, 0xRRGGBB, or - for standard input
    pub image: PathBuf,
    #[command(flatten)]
    pub outputs: OutputArgs,
    /// How the picture fills the output
    #[arg(long, ignore_case = true, default_value = "crop")]
    pub resize: Resize,
    /// The same as --resize no
    #[arg(long)]
    pub no_resize: bool,
    /// The colour of the bars, as rrggbb
    #[arg(long, default_value = "000000", value_parser = parse_rgb)]
    pub fill_color: [u8; 3],
    /// Nearest is for pixel art, and the others are all smooth
    #[arg(short, long, ignore_case = true, default_value = "Lanczos3")]
    pub filter: Filter,
    #[arg(short, long, env = "SWWW_TRANSITION", ignore_case = true, default_value = "simple")]
    pub transition_type: TransitionKind,
    /// The levels by which `simple` moves in each frame; 2 unless given
    #[arg(long, env = "SWWW_TRANSITION_STEP", value_parser = clap::value_parser!(u8).range(1..))]
    pub transition_step: Option<u8>,
    /// The seconds that any other transition takes
    #[arg(long, env = "SWWW_TRANSITION_DURATION", default_value = "3", value_parser = parse_seconds)]
    pub transition_duration: f64,
    /// The frames a second by which the steps are counted
    #[arg(long, env = "SWWW_TRANSITION_FPS", default_value = "30", value_parser = clap::value_parser!(u16).range(1..))]
    pub transition_fps: u16,
    /// Where `wipe` and `wave` come from: 0 is the right, and 90 the top
    #[arg(long, env = "SWWW_TRANSITION_ANGLE", default_value = "45", allow_negative_numbers = true)]
    pub transition_angle: f64,
    /// The centre of `grow` and `outer`: fractions or whole pixels from the bottom left, or a place such as top-right
    #[arg(long, env = "SWWW_TRANSITION_POS", default_value = "center", allow_hyphen_values = true)]
    pub transition_pos: String,
    /// The pace of the transition, as the numbers of a cubic Bézier curve
    #[arg(long, env = "SWWW_TRANSITION_BEZIER", default_value = ".54,0,.34,.99", allow_hyphen_values = true)]
    pub transition_bezier: String,
    /// The width and the height of the waves
    #[arg(long, env = "SWWW_TRANSITION_WAVE", default_value = "20,20")]
    pub transition_wave: String,
    /// Count the position from the top
    #[arg(long, env = "INVERT_Y", value_parser = clap::builder::FalseyValueParser::new())]
    pub invert_y: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Resize {
    No,
    Crop,
    Fit,
    Stretch,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Filter {
    Nearest,
    Bilinear,
    CatmullRom,
    Mitchell,
    Lanczos3,
}

/// Starts walld unless it is running, and stays for as long as that does. The options have no effect
#[derive(Parser)]
#[command(version = VERSION)]
pub struct DaemonCli {
    #[arg(short, long)]
    format: Option<String>,
    /// walld's config has the key `layer`
    #[arg(short, long)]
    layer: Option<String>,
    #[arg(short, long)]
    namespace: Option<String>,
    #[arg(long)]
    no_cache: bool,
    #[arg(short, long)]
    quiet: bool,
}

/// A wallpaper is opaque, so an alpha is left out.
pub fn parse_rgb(text: &str) -> Result<[u8; 3], &'static str> {
    let digits = text.trim_start_matches("0x").trim_start_matches('#');
    let is_valid = matches!(digits.len(), 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_valid.then(|| parse_color(&format!("#{}", &digits[..6]))).flatten().ok_or("give a colour as rrggbb or rrggbbaa")
}

fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..=600.0).contains(seconds)).ok_or("give a number from 0 to 600")
}
