//! Compares a value with its shape, and words each mistake.

use std::collections::HashSet;

use serde_json::Value;
use walld_base::text;

use super::{Kind, Object, Scalar, Shape};
use crate::json::{JsonExt, is_listed};

/// Finding the likely fix is slow, and nobody reads this many.
const MAX_ADVISED: usize = 200;
const MAX_QUOTED_CHARS: usize = 60;
const MAX_PLACES: usize = 2;

/// One step of the way from the top of a file to a value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub path: Vec<Step>,
    pub fault: Fault,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    /// A key that stands for this one of the same object.
    Misspelt(String),
    /// A key that belongs in another place.
    Misplaced,
    /// A key that looks like no slip, and so may be a feature that walld lacks. This holds the id of its object.
    Unknown(String),
    /// A value that cannot be used.
    WrongValue,
    /// A value that is used, but hardly as it was meant.
    Doubtful,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    File,
    /// A file that is read only when a script runs.
    Script,
    Texture,
    Property,
}

/// The first use of a name of something outside the file.
#[derive(Debug, Clone)]
pub struct Reference {
    pub path: Vec<Step>,
    pub target: Target,
    pub name: String,
}

#[derive(Debug, Clone, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub references: Vec<Reference>,
}

/// A walk through a value. A check gets it at the value that it is about.
pub struct Lint<'a> {
    root: &'a Shape,
    path: Vec<Step>,
    report: Report,
    max_findings: usize,
    referred_to: HashSet<(Target, String)>,
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl Finding {
    pub fn doubtful(path: Vec<Step>, message: String) -> Self {
        Self { path, fault: Fault::Doubtful, message }
    }

    /// Returns whether the mistake is in the key at the end of the path, and not in its value.
    pub fn is_about_key(&self) -> bool {
        !matches!(self.fault, Fault::WrongValue | Fault::Doubtful)
    }
}

impl Shape {
    pub fn lint(&self, value: &Value, max_findings: usize) -> Report {
        let mut lint =
            Lint { root: self, path: Vec::new(), report: Report::default(), max_findings, referred_to: HashSet::new() };
        lint.walk(self, value);
        lint.report
    }

    fn takes_type_of(&self, value: &Value) -> bool {
        match &self.kind {
            Kind::Scalar(scalar) => (scalar.accepts)(value),
            Kind::List(_) => value.is_array(),
            Kind::Map(_) | Kind::Object(_) => value.is_object(),
            Kind::Either(shapes) => shapes.iter().any(|shape| shape.takes_type_of(value)),
        }
    }

    /// Returns the scalar that a message should ask for, if the shape has one.
    fn as_scalar(&self) -> Option<&Scalar> {
        match &self.kind {
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Either(shapes) => shapes.iter().find_map(Self::as_scalar),
            _ => None,
        }
    }

    fn expected(&self) -> &str {
        match (&self.kind, self.as_scalar()) {
            (_, Some(scalar)) => &scalar.expected,
            (Kind::List(_), _) => "a list, in [ ]",
            _ => "a set of keys, in { }",
        }
    }
}

impl Lint<'_> {
    /// Returns the key of the current value. For the `value` of a bound value, that is the key around it.
    pub fn key(&self) -> String {
        let keys = self.path.iter().rev().filter_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        let is_in_object = matches!(self.path[..], [.., Step::Key(_), Step::Key(_)]);
        let mut keys = keys.skip_while(|key| is_in_object && key.eq_ignore_ascii_case("value"));
        keys.next().map_or_else(|| "the value".into(), |key| text::shorten(key, MAX_QUOTED_CHARS))
    }

    /// Reports that the current value is used, but hardly as it was meant.
    pub fn remark(&mut self, message: impl Into<String>) {
        self.remark_at([], message);
    }

    /// Does the same for a value inside the current one.
    pub fn remark_at<const N: usize>(&mut self, inner_path: [Step; N], message: impl Into<String>) {
        self.add(&inner_path, Fault::Doubtful, message.into());
    }

    /// Reports that the value at a path inside the current one cannot be used.
    pub fn reject_at<const N: usize>(&mut self, inner_path: [Step; N], message: impl Into<String>) {
        self.add(&inner_path, Fault::WrongValue, message.into());
    }

    pub(super) fn refer(&mut self, target: Target, value: &Value) {
        if let Some(name) = value.as_str().filter(|name| !name.is_empty())
            && self.referred_to.insert((target, name.into()))
        {
            self.report.references.push(Reference { path: self.path.clone(), target, name: name.into() });
        }
    }

    fn add(&mut self, inner_path: &[Step], fault: Fault, message: String) {
        if self.report.findings.len() < self.max_findings {
            self.report.findings.push(Finding { path: [&self.path, inner_path].concat(), fault, message });
        }
    }

    fn walk(&mut self, shape: &Shape, value: &Value) {
        if !shape.takes_type_of(value) {
            return self.report_wrong_value(shape, value);
        }
        match &shape.kind {
            Kind::Scalar(_) => {}
            Kind::List(item_shape) => {
                let items = value.as_array().into_iter().flatten().enumerate();
                for (index, item) in items.filter(|(_, item)| !item.is_null()) {
                    self.walk_into(Step::Index(index), item_shape, item);
                }
            }
            Kind::Map(member_shape) => {
                for (key, member) in value.members() {
                    self.walk_into(key.into(), member_shape, member);
                }
            }
            Kind::Object(object) => self.walk_object(object, value),
            Kind::Either(shapes) => {
                if let Some(shape) = shapes.iter().find(|shape| shape.takes_type_of(value)) {
                    self.walk(shape, value);
                }
            }
        }
        for check in &shape.checks {
            check(value, self);
        }
    }

    fn walk_into(&mut self, step: Step, shape: &Shape, value: &Value) {
        if self.report.findings.len() < self.max_findings {
            self.path.push(step);
            self.walk(shape, value);
            self.path.pop();
        }
    }

    fn walk_object(&mut self, object: &Object, value: &Value) {
        let mut is_given = vec![false; object.fields.len()];
        let first_finding = self.report.findings.len();
        for (key, member) in value.members() {
            match object.position(key) {
                Some(position) => {
                    if std::mem::replace(&mut is_given[position], true) {
                        self.remark_at([key.into()], repeated_key_message(key));
                    }
                    if let Some(shape) = &object.fields[position].shape {
                        self.walk_into(key.into(), shape, member);
                    }
                }
                // People start the keys of comments and of their own data like this.
                None if key.starts_with(['_', '$', '/']) => {}
                None => self.report_unknown_key(object, value, key),
            }
        }
        for (field, _) in object.fields.iter().zip(is_given).filter(|(field, is_given)| field.is_required && !is_given)
        {
            let is_its_misspelling =
                |finding: &Finding| matches!(&finding.fault, Fault::Misspelt(key) if *key == field.key);
            if !self.report.findings[first_finding..].iter().any(is_its_misspelling) {
                self.remark(format!("\"{}\" is missing {}", field.key, object.place));
            }
        }
    }

    fn report_wrong_value(&mut self, shape: &Shape, value: &Value) {
        let spellings = shape.as_scalar().map_or(&[][..], |scalar| &scalar.spellings);
        let nearest = value.as_str().and_then(|word| text::near_miss(word, spellings.iter().map(|(word, _)| &**word)));
        let meant = spellings.iter().find(|(word, _)| Some(&**word) == nearest);
        let fix = meant.map_or_else(String::new, |(_, word)| did_you_mean(word));
        let quoted = text::shorten(&value.to_string(), MAX_QUOTED_CHARS);
        let subject = if let Some(Step::Index(_)) = self.path.last() { "each item of " } else { "" };
        self.reject_at([], format!("{subject}{} must be {}, not {quoted}{fix}", self.key(), shape.expected()));
    }

    fn report_unknown_key(&mut self, object: &Object, value: &Value, key: &str) {
        let is_open = (object.is_open)(value);
        let quoted = text::shorten(key, MAX_QUOTED_CHARS);
        let unknown = |fix: &str| format!("unknown key \"{quoted}\" {}{fix}", object.place);
        let misspelt = |meant: &str| (Fault::Misspelt(meant.into()), unknown(&did_you_mean(meant)));
        let misplaced = |fix: String| (Fault::Misplaced, format!("\"{quoted}\" does nothing {}; {fix}", object.place));

        let mistaken = || object.fields.iter().find(|field| is_listed(key, field.mistaken_keys));
        let keys = || object.fields_in_use().map(|field| field.key.as_str());
        let advise = || {
            None.or_else(|| (object.advice)(&self.path, key).map(misplaced))
                .or_else(|| mistaken().map(|field| misspelt(&field.key)))
                .or_else(|| self.other_places(key).map(|places| misplaced(format!("it belongs {places}"))))
                .or_else(|| text::near_miss(key, object.fields.iter().map(|field| &*field.key)).map(misspelt))
        };
        let advised = if self.report.findings.len() < MAX_ADVISED { advise() } else { None };
        let (fault, message) = match advised {
            Some(advised) => advised,
            None if is_open => return,
            None => (Fault::Unknown(object.id.clone()), unknown(&text::suggestion(key, keys()))),
        };
        self.add(&[key.into()], fault, message);
    }

    /// Lists the outermost places that take a key.
    fn other_places(&self, key: &str) -> Option<String> {
        let mut seen = HashSet::new();
        let mut places = Vec::new();
        self.root.visit_objects(&mut |object| {
            let takes_key = object.fields_in_use().any(|field| field.key.eq_ignore_ascii_case(key));
            if takes_key && !places.contains(&object.place) {
                places.push(object.place);
            }
            seen.insert(&object.id)
        });
        (!places.is_empty()).then(|| text::alternatives(places.into_iter().take(MAX_PLACES)))
    }
}

pub(crate) fn repeated_key_message(key: &str) -> String {
    format!("\"{}\" is given twice, and only one of them counts", text::shorten(key, MAX_QUOTED_CHARS))
}

fn did_you_mean(word: &str) -> String {
    format!("; did you mean \"{word}\"?")
}
