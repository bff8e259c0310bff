//! The files of a shader, and the JSON in their comments.

use walld_base::limits;
use walld_format::json::{JsonExt, Value};
use walld_format::{Error, ErrorKind, InFile, json};

use super::{Combos, SLOTS, Stage};
use crate::Source;

#[derive(Debug, Hash)]
pub struct Sources {
    stages: [Source; 2],
    /// By the name that they are included under.
    headers: Vec<(String, Source)>,
}

/// What the comments say before anything is compiled.
#[derive(Debug, Default)]
pub struct Notes {
    pub combos: Combos,
    pub slots: [SlotNote; SLOTS],
    /// It may ask for a `TEXnFORMAT`.
    pub reads_formats: bool,
}

#[derive(Debug, Default)]
pub struct SlotNote {
    pub default: Option<String>,
    /// It is 1 when the slot has a texture other than the default.
    pub combo: Option<String>,
}

impl Sources {
    /// Also finds every header that is named, even in a part that is switched off. Only there may one be missing.
    pub fn gather(
        stages: [Source; 2],
        mut find: impl FnMut(&str) -> Result<Option<Source>, Error>,
    ) -> Result<Self, Error> {
        let mut names: Vec<_> = stages.iter().flat_map(included).collect();
        let mut headers: Vec<(String, Source)> = Vec::new();
        while let Some(name) = names.pop() {
            if headers.iter().all(|(known, _)| *known != name)
                && let Some(header) = find(&name)?
            {
                if headers.len() >= limits::SHADER_HEADERS {
                    return Err(ErrorKind::limit("its count of headers", limits::SHADER_HEADERS))
                        .in_file(&stages[1].name);
                }
                names.extend(included(&header));
                headers.push((name, header));
            }
        }
        Ok(Self { stages, headers })
    }

    pub fn notes(&self) -> Notes {
        let mut notes = Notes::default();
        for line in self.files(Stage::Fragment).chain([self.stage(Stage::Vertex)]).flat_map(|file| file.text.lines()) {
            let line = line.trim_start();
            notes.reads_formats |= line.contains("FORMAT");
            if line.starts_with("// [COMBO]") {
                let note = annotation(line);
                let default = note.number("default").unwrap_or(0.0) as i32;
                note.text("combo").map(|name| notes.combos.entry(name.to_ascii_uppercase()).or_insert(default));
            } else if let Some((_, rest)) = line.strip_prefix("uniform").and_then(|rest| rest.split_once("g_Texture"))
                && let Some(slot) = rest.split_once(';').and_then(|(number, _)| number.trim().parse::<usize>().ok())
                && let Some(SlotNote { default, combo }) = notes.slots.get_mut(slot)
            {
                let note = annotation(line);
                *default = default.take().or(note.text("default").filter(|name| !name.is_empty()).map(Into::into));
                *combo = combo.take().or(note.text("combo").map(str::to_ascii_uppercase));
            }
        }
        notes
    }

    pub(super) fn stage(&self, stage: Stage) -> &Source {
        &self.stages[stage as usize]
    }

    /// The stage's own file, then the headers.
    pub(super) fn files(&self, stage: Stage) -> impl Iterator<Item = &Source> {
        [self.stage(stage)].into_iter().chain(self.headers.iter().map(|(_, header)| header))
    }

    pub(super) fn headers(&self) -> Vec<(&str, &str)> {
        self.headers.iter().map(|(name, header)| (name.as_str(), header.text.as_str())).collect()
    }

    /// Looks up the comment on a line of one of [`files`](Self::files).
    pub(super) fn annotations(&self, stage: Stage) -> impl Fn(usize, usize) -> Value {
        let lines: Vec<Vec<_>> = self.files(stage).map(|file| file.text.lines().collect()).collect();
        move |file, line| {
            lines.get(file).and_then(|lines| lines.get(line - 1)).map_or(Value::Null, |line| annotation(line))
        }
    }
}

fn included(source: &Source) -> Vec<String> {
    let name = |line: &str| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.split('"').nth(1)?.to_owned())
    };
    source.text.lines().filter_map(name).collect()
}

/// Real ones are sometimes malformed near their end, so it keeps the members before the fault.
fn annotation(line: &str) -> Value {
    const MOST_TRIES: usize = 16;
    let object =
        line.split_once("//").and_then(|(_, comment)| Some(&comment[comment.find('{')?..])).unwrap_or_default();
    let ends = object.rmatch_indices(['}', ',']).map(|(end, _)| end).take(MOST_TRIES);
    ends.filter_map(|end| json::parse(&format!("{}}}", &object[..end])).ok()).next().unwrap_or_default()
}
