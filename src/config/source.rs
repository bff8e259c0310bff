//! The values of one config file, from which the mistakes have been taken out.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use walld_format::json::JsonExt;
use walld_format::shape::Step;

use crate::paths;

/// `state.json` stores this type, as the last good config.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    #[serde(serialize_with = "serialize_lossily")]
    pub file: PathBuf,
    pub values: Value,
}

impl Source {
    /// Returns the values that `sources` have for the same file.
    pub fn earlier_values<'a>(file: &Path, sources: &'a [Self]) -> &'a Value {
        sources.iter().find(|source| source.file == file).map_or(&Value::Null, |source| &source.values)
    }

    /// Gives the key at `path` the value that it has in `earlier`, or else none. Returns whether there was one.
    ///
    /// An item of a list is only taken out, since nothing says which earlier item it stands for.
    pub fn revert(&mut self, path: &[Step], earlier: &Value) -> bool {
        let Some((last, outer)) = path.split_last() else { return false };
        let parent = outer.iter().try_fold(&mut self.values, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        });
        let old = value_at(earlier, path);
        match (parent, last) {
            (Some(Value::Object(members)), Step::Key(key)) => drop(members.insert(key.clone(), json!(old))),
            (Some(Value::Array(items)), &Step::Index(index)) => items[index] = Value::Null,
            _ => {}
        }
        old.is_some()
    }

    /// Resolves a path. A relative one starts in the folder of the file.
    pub fn resolve_path(&self, path: &str) -> PathBuf {
        paths::expand(path, self.file.parent().unwrap_or(Path::new("/")))
    }

    /// Resolves `text` as a path if it has a `/`. Otherwise it is a name, and stays as it is.
    pub fn resolve_if_path(&self, text: &str) -> String {
        if text.contains('/') { walld_base::text::of_path(self.resolve_path(text)) } else { text.into() }
    }

    /// No shell reads a word of a command, so `~/` is expanded here.
    pub fn resolve_word(&self, word: &str) -> String {
        if word.starts_with("~/") { self.resolve_if_path(word) } else { word.into() }
    }
}

/// Follows a path of keys, in any letter case.
pub fn value_at<'a>(values: &'a Value, path: &[Step]) -> Option<&'a Value> {
    path.iter().try_fold(values, |value, step| if let Step::Key(key) = step { value.field(key) } else { None })
}

/// Returns the texts of a list. Any other value counts as a list of one.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// Adds the keys that only `earlier` has, at any depth.
pub fn fill_in(values: &mut Value, earlier: &Value) {
    let Value::Object(members) = values else { return };
    for (key, old) in earlier.members() {
        fill_in(members.entry(key).or_insert_with(|| old.clone()), old);
    }
}

fn serialize_lossily<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
