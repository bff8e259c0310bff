//! Describes what a JSON or TOML file may hold. One description both finds mistakes and makes the JSON Schema.
//!
//! The readers in `schema` stay lenient, and know nothing of this. A shape tells the author what they pass over.

mod json_schema;
mod lint;
mod scalars;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use lint::repeated_key_message;
pub use lint::{Fault, Finding, Lint, Reference, Report, Step, Target};
use serde_json::Value;

type Accepts = Arc<dyn Fn(&Value) -> bool + Send + Sync>;
type Check = Arc<dyn Fn(&Value, &mut Lint) + Send + Sync>;

#[derive(Clone)]
pub struct Shape {
    kind: Kind,
    /// These run on a value that has the right type.
    checks: Vec<Check>,
}

#[derive(Clone)]
enum Kind {
    Scalar(Arc<Scalar>),
    List(Arc<Shape>),
    /// An object whose keys the author chooses.
    Map(Arc<Shape>),
    Object(Arc<Object>),
    /// The type of a value decides which of these applies. Scalars come last.
    Either(Vec<Shape>),
}

/// A value that is checked as a whole. It may be a list, such as the numbers of a vector.
struct Scalar {
    /// Completes the sentence "it must be …".
    expected: String,
    accepts: Accepts,
    schema: Value,
    /// The valid words, and other words that people write for them, each with the valid one.
    spellings: Vec<(String, String)>,
}

/// An object with fixed keys, whose letter case does not matter.
#[derive(Clone)]
pub struct Object {
    /// Names the definition in a JSON Schema, and the object in a gap.
    id: String,
    /// Says where this is, such as `in [idle]`.
    place: &'static str,
    fields: Vec<Field>,
    /// Says whether the object may have any other key. One that looks like a slip is still reported.
    is_open: fn(&Value) -> bool,
    /// Gives the fix for an unknown key that follows a pattern. It gets the path of the object.
    advice: fn(&[Step], &str) -> Option<String>,
}

#[derive(Clone)]
struct Field {
    key: String,
    /// This is `None` for a key that only Wallpaper Engine's editor reads. It may hold anything.
    shape: Option<Shape>,
    description: &'static str,
    is_required: bool,
    /// What people write in place of the key, separated by spaces.
    mistaken_keys: &'static str,
}

impl Shape {
    pub fn list(item: Self) -> Self {
        Kind::List(item.into()).into()
    }

    pub fn map(value: Self) -> Self {
        Kind::Map(value.into()).into()
    }

    pub fn either(shapes: impl Into<Vec<Self>>) -> Self {
        Kind::Either(shapes.into()).into()
    }

    /// A list, or a single item in its place.
    pub fn one_or_list(item: Self) -> Self {
        Self::either([Self::list(item.clone()), item])
    }

    /// Adds a test that a type cannot express.
    pub fn check(mut self, check: impl Fn(&Value, &mut Lint) + Send + Sync + 'static) -> Self {
        self.checks.push(Arc::new(check));
        self
    }

    /// Makes a text a [`Reference`], which the caller looks up.
    pub fn naming(self, target: Target) -> Self {
        self.check(move |value, lint| lint.refer(target, value))
    }

    /// Calls `visit` with this shape's objects, the outer ones first, and looks inside those for which it returns true.
    fn visit_objects<'a>(&'a self, visit: &mut impl FnMut(&'a Object) -> bool) {
        let mut queue = std::collections::VecDeque::from([self]);
        while let Some(shape) = queue.pop_front() {
            match &shape.kind {
                Kind::List(inner) | Kind::Map(inner) => queue.push_front(inner),
                Kind::Either(shapes) => queue.extend(shapes),
                Kind::Object(object) if visit(object) => {
                    queue.extend(object.fields.iter().flat_map(|field| &field.shape))
                }
                Kind::Object(_) | Kind::Scalar(_) => {}
            }
        }
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self { kind, checks: Vec::new() }
    }
}

impl Object {
    pub fn new(id: impl Into<String>, place: &'static str) -> Self {
        Self { id: id.into(), place, fields: Vec::new(), is_open: |_| false, advice: |_, _| None }
    }

    /// An editor shows the `description` beside the key.
    pub fn key(mut self, key: &str, shape: Shape, description: &'static str) -> Self {
        self.fields.push(Field { shape: Some(shape), description, ..Field::ignored(key) });
        self
    }

    /// Makes the key that was added last a required one.
    pub fn required(self) -> Self {
        self.with_last_field(|field| field.is_required = true)
    }

    /// Lists what people write in place of the key that was added last, separated by spaces.
    pub fn mistaken_as(self, keys: &'static str) -> Self {
        self.with_last_field(|field| field.mistaken_keys = keys)
    }

    /// Adds keys that walld has no use for, separated by spaces.
    pub fn ignored(mut self, keys: &str) -> Self {
        self.fields.extend(keys.split_whitespace().map(Field::ignored));
        self
    }

    pub fn open_if(self, is_open: fn(&Value) -> bool) -> Self {
        Self { is_open, ..self }
    }

    pub fn advice(self, advice: fn(&[Step], &str) -> Option<String>) -> Self {
        Self { advice, ..self }
    }

    pub fn shape(self) -> Shape {
        Kind::Object(self.into()).into()
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.key.eq_ignore_ascii_case(key))
    }

    fn fields_in_use(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.shape.is_some())
    }

    fn with_last_field(mut self, change: impl FnOnce(&mut Field)) -> Self {
        self.fields.last_mut().map(change);
        self
    }
}

impl Field {
    fn ignored(key: &str) -> Self {
        Self { key: key.into(), shape: None, description: "", is_required: false, mistaken_keys: "" }
    }
}
