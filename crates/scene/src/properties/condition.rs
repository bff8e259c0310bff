//! Evaluates a property's `condition`, which says when its control is shown. It is written in a subset of JavaScript.

use walld_base::limits;

use super::value::PropertyValue::{self, Bool, Number, Text};

/// Returns the value of the property with this key.
type Lookup<'a> = &'a dyn Fn(&str) -> Option<PropertyValue>;

/// Returns `None` if the expression cannot be parsed, or names a property that does not exist.
pub fn evaluate(source: &str, lookup: Lookup) -> Option<bool> {
    let mut parser = Parser { rest: source, lookup, depth: 0 };
    let value = parser.or_expression()?;
    parser.eat(";");
    parser.rest.trim().is_empty().then(|| is_truthy(&value))
}

fn is_truthy(value: &PropertyValue) -> bool {
    match value {
        Text(text) => !text.is_empty(),
        other => other.as_number() != Some(0.0),
    }
}

/// A recursive-descent parser that evaluates as it goes.
struct Parser<'a> {
    /// The source that has not been consumed yet.
    rest: &'a str,
    lookup: Lookup<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Consumes `token` if it comes next, and returns whether it did.
    fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn or_expression(&mut self) -> Option<PropertyValue> {
        let mut value = self.and_expression()?;
        while self.eat("||") {
            let right = self.and_expression()?;
            value = Bool(is_truthy(&value) || is_truthy(&right));
        }
        Some(value)
    }

    fn and_expression(&mut self) -> Option<PropertyValue> {
        let mut value = self.comparison()?;
        while self.eat("&&") {
            let right = self.comparison()?;
            value = Bool(is_truthy(&value) && is_truthy(&right));
        }
        Some(value)
    }

    fn comparison(&mut self) -> Option<PropertyValue> {
        let left = self.operand()?;
        // An operator comes before any other that is a prefix of it.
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
        self.depth += 1;
        if self.depth > limits::NESTING {
            return None;
        }
        let value = if self.eat("!") {
            Bool(!is_truthy(&self.operand()?))
        } else if self.eat("(") {
            let inner = self.or_expression()?;
            self.eat(")").then_some(inner)?
        } else if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
            let text = self.take_while(|c| !quote.contains(c));
            self.eat(quote).then(|| Text(text.into()))?
        } else {
            self.word()?
        };
        self.depth -= 1;
        Some(value)
    }

    /// Parses a boolean, a number, `key.value`, or a call of a string method on `key.value`.
    fn word(&mut self) -> Option<PropertyValue> {
        self.take_while(char::is_whitespace);
        let word = self.take_while(|c| c.is_alphanumeric() || "_.-".contains(c));
        let Some((key, method)) = word.rsplit_once(".value") else {
            return word.parse().map(Bool).ok().or_else(|| word.parse().map(Number).ok());
        };
        let value = (self.lookup)(key)?;
        if method.is_empty() {
            return Some(value);
        }
        let text = value.to_text();
        let argument = self.operand()?.to_text();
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
