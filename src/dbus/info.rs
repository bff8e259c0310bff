//! What the daemon reports about itself and its scenes.
//!
//! `wallctl --json` prints these types, so the names and the order of their fields are fixed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use walld_base::options::{BarFill, ColorFilters, Filter, Fit, Flip, Framing, Look};
use walld_base::text::format_color;
use walld_runtime::player::AnimationInfo;

use crate::state::Origin;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    /// The name of the adapter, or `None` while no GPU is in use.
    pub gpu: Option<String>,
    pub volume: u32,
    pub muted: bool,
    pub outputs: Vec<OutputStatus>,
    /// What is wrong with the config, the saved state, a playlist, `on_change` or the audio server.
    pub errors: Vec<String>,
    /// What is switched off or works otherwise than the config says, though nothing is broken.
    pub hints: Vec<String>,
}

impl Status {
    /// Sets the times and the frame counts to zero, since they change all the time.
    pub fn without_counters(&self) -> Self {
        let outputs = self.outputs.iter().map(|output| OutputStatus { time: 0.0, frames: 0, ..output.clone() });
        Self { outputs: outputs.collect(), ..self.clone() }
    }
}

impl Default for Status {
    /// Returns the status that `wallctl` shows while walld is not running.
    fn default() -> Self {
        Self { gpu: None, volume: 0, muted: true, outputs: Vec::new(), errors: Vec::new(), hints: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OutputStatus {
    pub name: String,
    pub description: String,
    /// The name of the scene, or `None` until the first one has loaded.
    pub scene: Option<String>,
    pub path: Option<String>,
    pub source: Origin,
    pub playlist: Option<String>,
    pub fit: Fit,
    pub span: bool,
    pub state: Activity,
    /// The pauses and the rules that apply to the output.
    pub reasons: Vec<String>,
    /// The scene clock, in seconds.
    pub time: f64,
    pub speed: f64,
    pub frames: u64,
    /// The features of the scene that walld does not draw.
    pub gaps: Vec<String>,
    pub errors: Vec<String>,
    /// Where the scene's author has slipped, and what the scene would need.
    pub hints: Vec<String>,
    /// What walld draws, but otherwise than Wallpaper Engine does.
    pub approximated: Vec<String>,
    /// The wallpaper's own title, or else its name.
    pub title: Option<String>,
    /// The most frames a second, before any rule's cap.
    pub fps: f64,
    /// The output's size in pixels, and how many of them make a logical one.
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    /// The top left corner of the output in the desktop's layout, in logical pixels.
    pub x: i32,
    pub y: i32,
    /// The text that means this scene whatever else the library holds.
    pub spec: Option<String>,
    /// The spec of the scene that a `Set` is loading for the output.
    pub loading: Option<String>,
    /// The size of the scene, unless it takes that of its screen.
    pub scene_size: Option<[f32; 2]>,
    pub adjustments: AdjustmentValues,
}

/// The framing and colour of an output, in the forms that `Adjust` takes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AdjustmentValues {
    /// Percentages from the top left.
    pub position: [f32; 2],
    pub zoom: f32,
    pub flip: Flip,
    pub fill: String,
    pub filter: Filter,
    pub brightness: f32,
    pub contrast: f32,
    pub saturation: f32,
    pub hue: f32,
    pub blur: f32,
}

impl From<Framing> for AdjustmentValues {
    fn from(Framing { position, zoom, look, .. }: Framing) -> Self {
        let Look { flip, fill, filter, colors: ColorFilters { brightness, contrast, saturation, hue }, blur } = look;
        let fill = match fill {
            BarFill::Color(color) => format_color(color),
            BarFill::Blur => "blur".into(),
        };
        Self {
            position: (position * 100.0).into(),
            zoom,
            flip,
            fill,
            filter,
            brightness,
            contrast,
            saturation,
            hue,
            blur,
        }
    }
}

/// What an output is doing. `docs/usage.md` explains each word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Playing,
    Still,
    Paused,
    Hidden,
    Parked,
    Stopped,
}

/// A timeline, with the name of the scene that has it.
#[derive(Debug, Clone, Serialize)]
pub struct SceneAnimation {
    pub scene: String,
    #[serde(flatten)]
    pub animation: AnimationInfo,
}

/// A user property of a scene, with its current value.
#[derive(Debug, Clone, Serialize)]
pub struct PropertyInfo {
    pub scene: String,
    pub key: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// A boolean, a number or a string. A caption has no value.
    pub value: Option<Value>,
    pub default: Option<Value>,
    /// False when the property's condition hides it.
    pub shown: bool,
    /// Describes the values that the property takes.
    pub accepts: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    pub options: Vec<PropertyOption>,
    /// Whether a slider takes only whole numbers.
    pub whole: Option<bool>,
}

impl PropertyInfo {
    pub fn takes_file(&self) -> bool {
        ["scenetexture", "file", "directory"].contains(&self.kind.as_str())
    }
}

/// One choice of a combo property.
#[derive(Debug, Clone, Serialize)]
pub struct PropertyOption {
    pub label: String,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PlaylistInfo {
    pub name: String,
    pub items: Vec<String>,
    /// The seconds between steps. Zero means never.
    pub every: f64,
    pub shuffle: bool,
    /// Whether the time of day chooses its items or makes its steps.
    pub scheduled: bool,
    /// False for a playlist of the config.
    pub editable: bool,
}

/// A folder of the user's whose scenes are in the library.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FolderInfo {
    pub path: String,
    /// False for the drop folder, and for a folder of the config.
    pub editable: bool,
}

/// A line of `wallctl log`.
#[derive(Debug, Clone, Serialize)]
pub struct LogEntry {
    /// This counts from 1 with each start of the daemon.
    pub number: i64,
    /// Seconds since 1970.
    pub time: f64,
    pub kind: LogKind,
    pub scene: Option<String>,
    pub outputs: Vec<String>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogKind {
    Print,
    Hint,
    Error,
}
