//! Reads the JSON annotations in a shader's comments, which declare its combos and default textures.

use walld_format::json::{self, JsonExt, Value};

use super::program::{Combos, TEXTURE_SLOTS};

/// What a shader's comments declare, which is known before anything is compiled.
#[derive(Debug, Default)]
pub struct Annotations {
    /// The default value of each combo.
    pub combos: Combos,
    pub slots: [SlotAnnotation; TEXTURE_SLOTS],
    /// Whether the shader may read a `TEXnFORMAT` combo.
    pub reads_formats: bool,
}

#[derive(Debug, Default)]
pub struct SlotAnnotation {
    /// The name of the default texture.
    pub default: Option<String>,
    /// The combo that is 1 when the slot has a texture other than the default.
    pub combo: Option<String>,
    /// The combos that are 1 when the red, green, blue and alpha of the texture are in use.
    pub channel_combos: Vec<Option<String>>,
}

impl Annotations {
    /// Adds what one line declares. The first declaration of anything wins.
    pub(super) fn read_line(&mut self, line: &str) {
        let line = line.trim_start();
        self.reads_formats |= line.contains("FORMAT");
        if line.starts_with("// [COMBO]") {
            let annotation = parse_annotation(line);
            if let Some(name) = annotation.text("combo") {
                let default = annotation.number("default").unwrap_or(0.0) as i32;
                self.combos.entry(name.to_ascii_uppercase()).or_insert(default);
            }
        } else if let Some(slot) = declared_slot(line).and_then(|index| self.slots.get_mut(index)) {
            let annotation = parse_annotation(line);
            if slot.default.is_none() {
                slot.default = annotation.text("default").filter(|name| !name.is_empty()).map(Into::into);
            }
            if slot.combo.is_none() {
                slot.combo = annotation.text("combo").map(str::to_ascii_uppercase);
            }
            if slot.channel_combos.is_empty() {
                let combo_of = |channel: &Value| channel.text("combo").map(str::to_ascii_uppercase);
                slot.channel_combos = annotation.list("components").iter().map(combo_of).collect();
            }
        }
    }
}

/// Returns N for a line such as `uniform sampler2D g_TextureN;`.
fn declared_slot(line: &str) -> Option<usize> {
    let (_, rest) = line.strip_prefix("uniform")?.split_once("g_Texture")?;
    let (number, _) = rest.split_once(';')?;
    number.trim().parse().ok()
}

/// Parses the JSON object in a line's comment, or returns `Null`.
///
/// Real annotations are sometimes malformed near their end, so members are dropped from the end until the rest parses.
pub fn parse_annotation(line: &str) -> Value {
    const MAX_TRIES: usize = 16;
    let object =
        line.split_once("//").and_then(|(_, comment)| Some(&comment[comment.find('{')?..])).unwrap_or_default();
    let mut ends = object.rmatch_indices(['}', ',']).map(|(end, _)| end).take(MAX_TRIES);
    ends.find_map(|end| json::parse(&format!("{}}}", &object[..end])).ok()).unwrap_or_default()
}
