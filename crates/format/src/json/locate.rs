//! Gives the mistakes in a JSON file their lines. Only a file that has some is parsed again, with positions.

use std::collections::HashSet;

use jsonc_parser::ast::{ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use walld_base::diagnostic::{Diagnostic, Position};
use walld_base::memory::MemoryBudget;

use super::{Parsed, Value};
use crate::Blob;
use crate::shape::{Finding, Report, Shape, Step, repeated_key_message};

/// A file is searched for no more mistakes than this.
pub const MAX_FINDINGS: usize = 1000;
/// Of those, no more than this many are given a line.
const MAX_DIAGNOSTICS: usize = 50;
/// The text and its syntax tree take at most this many times the memory of the parsed value.
const TREE_COPIES: u64 = 2;

/// The mistakes in one file, before they have lines.
#[derive(Debug, Clone, Default)]
pub struct LintedFile {
    pub report: Report,
    has_repeated_keys: bool,
    value_bytes: u64,
}

impl Parsed {
    pub fn lint(&self, shape: &Shape) -> LintedFile {
        LintedFile {
            report: shape.lint(&self.value, MAX_FINDINGS),
            has_repeated_keys: count_members(&self.value) < self.member_count,
            value_bytes: self.memory.bytes(),
        }
    }
}

impl LintedFile {
    pub fn is_clean(&self) -> bool {
        self.report.findings.is_empty() && !self.has_repeated_keys
    }

    /// Returns the diagnostics in the order of the file. If `memory` is short, they have no lines.
    pub fn diagnose(&self, blob: &Blob, memory: &MemoryBudget) -> Vec<Diagnostic> {
        let reservation = memory.reserve(TREE_COPIES * self.value_bytes + blob.len());
        let text = if reservation.is_ok() { blob.text().unwrap_or_default() } else { String::new() };
        let tree = parse_to_ast(&text, &CollectOptions::default(), &ParseOptions::default()).ok();
        let root = tree.and_then(|tree| tree.value);

        let locate = |finding: &Finding| (root.as_ref().map(|root| offset_of(root, finding)), finding.message.clone());
        let mut found: Vec<_> = self.report.findings.iter().take(MAX_DIAGNOSTICS).map(locate).collect();
        if let (Some(root), true) = (&root, self.has_repeated_keys) {
            add_repeated_keys(root, &mut found);
        }
        found.sort_by_key(|(offset, _)| *offset);
        let to_diagnostic = |(offset, message): (Option<usize>, String)| Diagnostic {
            position: offset.map(|offset| Position::of_offset(&text, offset)),
            ..Diagnostic::in_file(blob.name(), message)
        };
        found.into_iter().map(to_diagnostic).collect()
    }
}

fn count_members(value: &Value) -> u64 {
    match value {
        Value::Array(items) => items.iter().map(count_members).sum(),
        Value::Object(members) => members.values().map(|member| 1 + count_members(member)).sum(),
        _ => 0,
    }
}

/// If the path leads to something that is missing, this gives the start of what should hold it.
fn offset_of(root: &Node, finding: &Finding) -> usize {
    let mut node = root;
    let mut key_offset = None;
    for step in &finding.path {
        let next = match (step, node) {
            (Step::Key(key), Node::Object(object)) => {
                find_member(&object.properties, key).map(|member| (&member.value, Some(member.range.start)))
            }
            (&Step::Index(index), Node::Array(array)) => array.elements.get(index).map(|item| (item, None)),
            _ => None,
        };
        let Some(next) = next else { break };
        (node, key_offset) = next;
    }
    key_offset.filter(|_| finding.is_about_key()).unwrap_or(node.start())
}

/// Of two equal keys the parser keeps the later one.
fn find_member<'a>(members: &'a [ObjectProp<'a>], key: &str) -> Option<&'a ObjectProp<'a>> {
    let exact = members.iter().rfind(|member| member.name.as_str() == key);
    exact.or_else(|| members.iter().find(|member| member.name.as_str().eq_ignore_ascii_case(key)))
}

fn add_repeated_keys(node: &Node, found: &mut Vec<(Option<usize>, String)>) {
    for item in node.as_array().into_iter().flat_map(|array| &array.elements) {
        add_repeated_keys(item, found);
    }
    let mut seen = HashSet::new();
    for member in node.as_object().into_iter().flat_map(|object| &object.properties) {
        if !seen.insert(member.name.as_str()) && found.len() < MAX_DIAGNOSTICS {
            found.push((Some(member.range.start), repeated_key_message(member.name.as_str())));
        }
        add_repeated_keys(&member.value, found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::Object;

    #[test]
    fn a_key_a_value_and_a_repeated_key_get_their_lines() {
        let text = "\u{feff}{ // é\r\n\"list\": [1,\r\n  \"é\", 3], \"lsit\": 0,\r\n\"a\": 1, \"a\": 2}";
        let blob = Blob::from_bytes("a.json", text.as_bytes());
        let shape = Object::new("top", "here").key("list", Shape::list(Shape::number()), "").ignored("a").shape();
        let linted = crate::json::read_within(&blob, &MemoryBudget::unlimited()).unwrap().lint(&shape);
        let places = |memory| {
            let diagnostics = linted.diagnose(&blob, &memory);
            Vec::from_iter(diagnostics.iter().map(|found| found.position.map(|at| (at.line, at.column.unwrap()))))
        };
        assert_eq!(places(MemoryBudget::unlimited()), [Some((3, 3)), Some((3, 12)), Some((4, 9))]);
        assert_eq!(places(MemoryBudget::new(1)), [None, None]);
    }
}
