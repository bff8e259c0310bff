//! The small part of JavaScript in which a property says when its control is shown.

use walld_base::limits;

use super::PropertyValue::{self, Bool, Number, Text};

type Lookup<'a> = &'a dyn Fn(&str) -> Option<PropertyValue>;

/// `None` if the expression cannot be read, or names a property that does not exist.
pub fn evaluate(source: &str, lookup: Lookup) -> Option<bool> {
    let mut parser = Parser { rest: source, lookup, depth: 0 };
    let value = parser.any()?;
    parser.eat(";");
    parser.rest.trim().is_empty().then(|| is_truthy(&value))
}

fn is_truthy(value: &PropertyValue) -> bool {
    match value {
        Text(text) => !text.is_empty(),
        other => other.as_number() != Some(0.0),
    }
}

struct Parser<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn any(&mut self) -> Option<PropertyValue> {
        let mut value = self.all()?;
        while self.eat("||") {
            value = Bool(is_truthy(&value) | is_truthy(&self.all()?));
        }
        Some(value)
    }

    fn all(&mut self) -> Option<PropertyValue> {
        let mut value = self.comparison()?;
        while self.eat("&&") {
            value = Bool(is_truthy(&value) & is_truthy(&self.comparison()?));
        }
        Some(value)
    }

    fn comparison(&mut self) -> Option<PropertyValue> {
        let left = self.operand()?;
        let operators = ["===", "!==", "==", "!=", "<=", ">=", "<", ">"];
        let Some(operator) = operators.into_iter().find(|operator| self.eat(operator)) else { return Some(left) };
        let right = self.operand()?;
        Some(Bool(match operator {
            "===" | "==" => left.loosely_equals(&right),
            "!==" | "!=" => !left.loosely_equals(&right),
            "<=" => left.as_number()? <= right.as_number()?,
            ">=" => left.as_number()? >= right.as_number()?,
            "<" => left.as_number()? < right.as_number()?,
            _ => left.as_number()? > right.as_number()?,
        }))
    }

    fn operand(&mut self) -> Option<PropertyValue> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= limits::NESTING)?;
        let value = if self.eat("!") {
            Bool(!is_truthy(&self.operand()?))
        } else if self.eat("(") {
            self.any().filter(|_| self.eat(")"))?
        } else if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
            let text = self.take(|c| !quote.contains(c));
            self.eat(quote).then(|| Text(text.into()))?
        } else {
            self.word()?
        };
        self.depth -= 1;
        Some(value)
    }

    /// A literal, `key.value`, or a string test on `key.value`.
    fn word(&mut self) -> Option<PropertyValue> {
        self.take(char::is_whitespace);
        let word = self.take(|c| c.is_alphanumeric() || "_.-".contains(c));
        let Some((key, method)) = word.rsplit_once(".value") else {
            return word.parse().map(Bool).ok().or_else(|| word.parse().map(Number).ok());
        };
        let value = (self.lookup)(key)?;
        if method.is_empty() {
            return Some(value);
        }
        let (text, argument) = (value.to_text(), self.operand()?.to_text());
        match method {
            ".startsWith" => Some(Bool(text.starts_with(&argument))),
            ".endsWith" => Some(Bool(text.ends_with(&argument))),
            ".includes" => Some(Bool(text.contains(&argument))),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evaluates_what_real_projects_write() {
        let lookup = |key: &str| match key {
            "on" => Some(Bool(true)),
            "mode" => Some(Text("1".into())),
            "name" => Some(Text("clock face".into())),
            _ => None,
        };
        let cases = [
            ("on.value", Some(true)),
            ("on.value === true && mode.value == 1", Some(true)),
            ("on.value == 1 && !(mode.value == '1' || false)", Some(false)),
            ("name.value.startsWith(\"clock\") && mode.value < 2.5", Some(true)),
            ("name.value != \"clock face\"", Some(false)),
            ("missing.value", None),
            ("on.value +", None),
        ];
        for (source, expected) in cases {
            assert_eq!(evaluate(source, &lookup), expected, "{source}");
        }
        assert_eq!(evaluate(&"(".repeat(100_000), &lookup), None);
    }
}
