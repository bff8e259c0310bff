//! The files of an effect's shader: its two stages, and the headers that they include.

use walld_base::limits;
use walld_format::json::Value;
use walld_format::{Error, ErrorKind, InFile};

use super::annotations::{Annotations, parse_annotation};
use super::program::Stage;
use crate::glsl::required_header;
use crate::source::SourceFile;

#[derive(Debug, Hash)]
pub struct ProgramSources {
    stages: [SourceFile; 2],
    /// Each header, with the name that it is included under.
    headers: Vec<(String, SourceFile)>,
}

impl ProgramSources {
    /// Takes the vertex and fragment stage, and looks up every header that they name, even inside a false `#if`.
    ///
    /// A missing header is no error here. The preprocessor reports it if it reaches the `#include`.
    pub fn with_headers(
        stages: [SourceFile; 2],
        mut find: impl FnMut(&str) -> Result<Option<SourceFile>, Error>,
    ) -> Result<Self, Error> {
        let mut names: Vec<_> = stages.iter().flat_map(included_names).collect();
        let mut headers: Vec<(String, SourceFile)> = Vec::new();
        while let Some(name) = names.pop() {
            if headers.iter().all(|(known, _)| *known != name)
                && let Some(header) = find(&name)?
            {
                if headers.len() >= limits::SHADER_HEADERS {
                    return Err(ErrorKind::limit("its count of headers", limits::SHADER_HEADERS))
                        .in_file(&stages[1].name);
                }
                names.extend(included_names(&header));
                headers.push((name, header));
            }
        }
        Ok(Self { stages, headers })
    }

    pub fn annotations(&self) -> Annotations {
        let mut annotations = Annotations::default();
        for file in self.files(Stage::Fragment).chain([self.stage(Stage::Vertex)]) {
            for line in file.text.lines() {
                annotations.read_line(line);
            }
        }
        annotations
    }

    pub(super) fn stage(&self, stage: Stage) -> &SourceFile {
        &self.stages[stage as usize]
    }

    /// Returns the stage's own file, then the headers.
    pub(super) fn files(&self, stage: Stage) -> impl Iterator<Item = &SourceFile> {
        [self.stage(stage)].into_iter().chain(self.headers.iter().map(|(_, header)| header))
    }

    pub(super) fn headers(&self) -> Vec<(&str, &str)> {
        self.headers.iter().map(|(name, header)| (name.as_str(), header.text.as_str())).collect()
    }

    /// Returns a function from an index into [`files`](Self::files) and a line number to that line's annotation.
    pub(super) fn annotation_lookup(&self, stage: Stage) -> impl Fn(usize, usize) -> Value {
        let lines: Vec<Vec<_>> = self.files(stage).map(|file| file.text.lines().collect()).collect();
        move |file, line| {
            lines.get(file).and_then(|lines| lines.get(line - 1)).map_or(Value::Null, |line| parse_annotation(line))
        }
    }
}

fn included_names(source: &SourceFile) -> Vec<String> {
    let name = |line: &str| {
        let directive = line.trim_start().strip_prefix('#')?.trim_start();
        match directive.strip_prefix("require") {
            Some(module) => module.split_whitespace().next().map(required_header),
            None => Some(directive.strip_prefix("include")?.split('"').nth(1)?.to_owned()),
        }
    };
    source.text.lines().filter_map(name).collect()
}
