//! The status as a custom module of Waybar reads it.

use serde::Serialize;
use serde_json::json;
use walld_base::text::{printable, shorten};
use walld_format::json::JsonExt;

use crate::dbus::{OutputStatus, Status};

const MAX_TEXT_CHARS: usize = 60;
/// The state while walld is not running, or has no output.
const OFF: &str = "off";

#[derive(Serialize)]
pub struct Module {
    text: String,
    /// Chooses among the module's `format-icons`.
    alt: String,
    tooltip: String,
    class: Vec<String>,
    /// The volume.
    percentage: u32,
}

impl Module {
    /// The text and the state are those of the first output.
    pub fn of(status: &Status) -> Self {
        let title = |output: &OutputStatus| printable(output.title.as_deref().unwrap_or_default());
        let state = |output: &OutputStatus| json!(output.state).to_text().unwrap_or_default();
        let describe = |output: &OutputStatus| {
            let reasons =
                if output.reasons.is_empty() { String::new() } else { format!(" ({})", output.reasons.join(", ")) };
            printable(&format!("{}: {}, {}{reasons}", output.name, title(output), state(output)))
        };
        let mut errors: Vec<_> =
            status.outputs.iter().flat_map(|output| &output.errors).chain(&status.errors).collect();
        errors.dedup();
        let error_lines = errors.iter().map(|error| printable(error.lines().next().unwrap_or_default()));
        let lines: Vec<_> = status.outputs.iter().map(describe).chain(error_lines).collect();
        let first = status.outputs.first();
        let alt = first.map_or(OFF.into(), state);
        Self {
            text: escape_markup(&shorten(&first.map(title).unwrap_or_default(), MAX_TEXT_CHARS)),
            tooltip: escape_markup(&lines.join("\n")),
            class: [alt.clone()].into_iter().chain(errors.first().map(|_| "error".into())).collect(),
            alt,
            percentage: if status.muted { 0 } else { status.volume },
        }
    }
}

/// Waybar reads both texts as Pango markup.
fn escape_markup(text: &str) -> String {
    html_escape::encode_text(text).into()
}
