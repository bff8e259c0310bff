//! The preprocessor. It allows a stray `#endif` and a macro that is defined twice, since real files have both.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use walld_base::limits;

use super::{constant, parse};
use crate::diagnostic::{Result, SourceLocation};
use crate::token::{Language, Token, TokenKind, tokenize};

/// The preprocessor may handle this many tokens for each token that its output may have.
const WORK_PER_TOKEN: usize = 10;

/// Preprocesses `files` as one text, in order.
///
/// `headers` are the names and texts that `#include` can ask for. Their file indices follow those of `files`.
pub fn preprocess(files: &[&str], headers: &[(&str, &str)]) -> Result<Vec<Token>> {
    let numbered = (files.len()..).zip(headers).map(|(file, &(name, text))| (name, Some((file, text))));
    let mut preprocessor = Preprocessor { headers: numbered.collect(), ..Preprocessor::default() };
    for (file, text) in files.iter().enumerate() {
        preprocessor.read(&tokenize(text, file, Language::Glsl)?)?;
    }
    Ok(preprocessor.output)
}

/// Returns the name of the header that `#require` includes for a module such as `LightingV1`.
pub fn required_header(module: &str) -> String {
    format!("walld/modules/{module}.h")
}

#[derive(Default)]
struct Preprocessor<'a> {
    /// Each header's file index and text, by name. A header is included only once, and is `None` after that.
    headers: HashMap<&'a str, Option<(usize, &'a str)>>,
    include_depth: usize,
    macros: HashMap<Rc<str>, Rc<Macro>>,
    /// The macros being expanded, which must not expand again inside themselves.
    expanding: HashSet<Rc<str>>,
    /// The open `#if` blocks, innermost last.
    conditionals: Vec<Conditional>,
    /// Tokens wait here until a macro is about to change, so that a macro call may span lines and conditions.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
    /// The number of tokens handled so far.
    work: usize,
}

struct Macro {
    /// Each parameter's position by name, or `None` for a macro that is used without brackets.
    parameters: Option<HashMap<Rc<str>, usize>>,
    body: Vec<Token>,
}

struct Conditional {
    location: SourceLocation,
    is_active: bool,
    /// Whether every later `#elif` or `#else` of this block is inactive.
    is_decided: bool,
}

enum Pending {
    Token(Token),
    /// Marks the end of a macro's expansion, after which the macro may expand again.
    EndOf(Rc<str>),
}

impl Preprocessor<'_> {
    fn read(&mut self, tokens: &[Token]) -> Result<()> {
        let outer_conditionals = self.conditionals.len();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            match line {
                [hash] if hash.is("#") => {}
                [hash, name, rest @ ..] if hash.is("#") => self.apply_directive(name, rest)?,
                _ if self.is_active() => self.unexpanded.extend_from_slice(line),
                _ => {}
            }
        }
        match self.conditionals.get(outer_conditionals) {
            Some(conditional) => conditional.location.fail("this #if has no #endif"),
            None => self.flush(),
        }
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    fn apply_directive(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let location = directive.location;
        match &*directive.text {
            "if" | "ifdef" | "ifndef" => {
                let is_reached = self.is_active();
                let is_active = is_reached && self.evaluate_condition(directive, rest)?;
                self.conditionals.push(Conditional { location, is_active, is_decided: is_active || !is_reached });
            }
            "elif" | "else" => {
                let Some(conditional) = self.conditionals.pop() else {
                    return location.fail("there is no #if before this");
                };
                let is_active = !conditional.is_decided && self.evaluate_condition(directive, rest)?;
                self.conditionals.push(Conditional {
                    is_active,
                    is_decided: conditional.is_decided || is_active,
                    ..conditional
                });
            }
            "endif" => {
                self.conditionals.pop();
            }
            _ if !self.is_active() => {}
            "define" | "undef" => {
                self.flush()?;
                let Some((name, body)) = rest.split_first() else { return location.fail("a macro needs a name") };
                if directive.is("define") {
                    self.macros.insert(name.text.clone(), Rc::new(Macro::read(body)?));
                } else {
                    self.macros.remove(&name.text);
                }
            }
            "include" => {
                let with_space =
                    |token: &Token| format!("{}{}", if token.follows_space { " " } else { "" }, token.text);
                let line: String = rest.iter().map(with_space).collect();
                self.include(line.split('"').nth(1).unwrap_or(line.trim()), location)?;
            }
            "require" if rest.first().is_some_and(|name| self.headers.contains_key(&*required_header(&name.text))) => {
                self.include(&required_header(&rest[0].text), location)?;
            }
            "version" | "extension" | "pragma" | "line" | "require" => {}
            "error" => {
                return location
                    .fail(rest.iter().fold("#error".into(), |text, token| format!("{text} {}", token.text)));
            }
            other => return location.fail(format!("the directive #{other} is not supported")),
        }
        Ok(())
    }

    fn include(&mut self, name: &str, location: SourceLocation) -> Result<()> {
        let Some(header) = self.headers.get_mut(name) else {
            return location.fail(format!("there is no {name} to include"));
        };
        let Some((file, text)) = header.take() else { return Ok(()) };
        let tokens = tokenize(text, file, Language::Glsl)?;
        self.count_work(tokens.len(), location)?;
        self.include_depth += 1;
        location.check_limit("the depth of includes", self.include_depth, limits::INCLUDE_DEPTH)?;
        self.read(&tokens)?;
        self.include_depth -= 1;
        Ok(())
    }

    fn evaluate_condition(&mut self, directive: &Token, mut rest: &[Token]) -> Result<bool> {
        match (&*directive.text, rest.first()) {
            ("else", _) => return Ok(true),
            (_, None) => return directive.location.fail("the condition is missing"),
            ("ifdef" | "ifndef", Some(name)) => {
                return Ok(self.macros.contains_key(&name.text) == directive.is("ifdef"));
            }
            _ => {}
        }
        // `defined` is resolved first, so that its operand is not expanded.
        let mut tokens = Vec::new();
        while let Some((token, after)) = rest.split_first() {
            let (name, after) = match after {
                [open, name, _, after @ ..] if token.is("defined") && open.is("(") => (Some(name), after),
                [name, after @ ..] if token.is("defined") => (Some(name), after),
                _ => (None, after),
            };
            rest = after;
            let replacement = name.map(|name| self.macros.contains_key(&name.text).to_string().into());
            tokens.push(Token { text: replacement.unwrap_or(token.text.clone()), ..token.clone() });
        }
        let condition = parse::expression(&self.expand(tokens, 0)?, directive.location)?;
        Ok(constant::fold_condition(&condition).value != 0.0)
    }

    fn flush(&mut self) -> Result<()> {
        let tokens = std::mem::take(&mut self.unexpanded);
        for token in self.expand(tokens, 0)? {
            token.location.check_limit(
                "the count of words and symbols",
                self.output.len() + 1,
                limits::SHADER_TOKENS,
            )?;
            self.output.push(token);
        }
        Ok(())
    }

    fn expand(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>> {
        let mut pending: Vec<_> = tokens.into_iter().rev().map(Pending::Token).collect();
        let mut expanded = Vec::new();
        while let Some(token) = self.next(&mut pending) {
            self.count_work(1, token.location)?;
            let definition =
                if self.expanding.contains(&token.text) { None } else { self.macros.get(&token.text).cloned() };
            let Some(definition) = definition else {
                expanded.push(token);
                continue;
            };
            let mut arguments = Vec::new();
            if let Some(parameters) = &definition.parameters {
                let next = self.next(&mut pending);
                if !next.as_ref().is_some_and(|next| next.is("(")) {
                    pending.extend(next.map(Pending::Token));
                    expanded.push(token);
                    continue;
                }
                arguments = self.take_arguments(&mut pending, &token, parameters.len())?;
            }
            token.location.check_limit("the nesting of macros", depth + 1, limits::NESTING)?;
            let body = self.substitute(&definition, &arguments, token.location, depth)?;
            self.expanding.insert(token.text.clone());
            pending.push(Pending::EndOf(token.text));
            pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(expanded)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOf(name) => self.expanding.remove(&name),
            };
        }
    }

    fn take_arguments(&mut self, pending: &mut Vec<Pending>, name: &Token, count: usize) -> Result<Vec<Vec<Token>>> {
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0_usize;
        loop {
            let Some(token) = self.next(pending) else { return name.location.fail("this macro call is never closed") };
            self.count_work(1, name.location)?;
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut current)),
                text => {
                    depth = depth + usize::from(text == "(") - usize::from(text == ")");
                    current.push(token);
                }
            }
        }
        if count > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != count {
            return name.location.fail(format!(
                "the macro {} takes {count} arguments, not {}",
                name.text,
                arguments.len()
            ));
        }
        Ok(arguments)
    }

    /// Returns a macro's body with its arguments filled in. The body's tokens get `location`, where the macro was used.
    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        location: SourceLocation,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let mut result = Vec::<Token>::new();
        // This is true right after the pasting operator `##`.
        let mut is_pasting = false;
        for (index, token) in definition.body.iter().enumerate() {
            if token.is("##") {
                is_pasting = true;
                continue;
            }
            let is_pasted = is_pasting || definition.body.get(index + 1).is_some_and(|next| next.is("##"));
            let mut piece = match definition.parameters.as_ref().and_then(|parameters| parameters.get(&token.text)) {
                Some(&position) if is_pasted => arguments[position].clone(),
                Some(&position) => self.expand(arguments[position].clone(), depth + 1)?,
                None => vec![Token { location, ..token.clone() }],
            };
            self.count_work(piece.len() + 1, location)?;
            if std::mem::take(&mut is_pasting)
                && !piece.is_empty()
                && let Some(left) = result.pop()
            {
                let pasted = tokenize(&format!("{}{}", left.text, piece[0].text), location.file, Language::Glsl);
                let pasted = pasted.or_else(|diagnostic| location.fail(diagnostic.message))?;
                piece.splice(..1, pasted.into_iter().map(|token| Token { location, ..token }));
            }
            result.append(&mut piece);
        }
        Ok(result)
    }

    /// Counts handled tokens, and fails once there are too many, as with macros that grow exponentially.
    fn count_work(&mut self, work: usize, location: SourceLocation) -> Result<()> {
        self.work += work;
        location.check_limit(
            "the growth of macros, in words and symbols,",
            self.work,
            WORK_PER_TOKEN * limits::SHADER_TOKENS,
        )
    }
}

impl Macro {
    fn read(tokens: &[Token]) -> Result<Self> {
        let Some(open) = tokens.first().filter(|open| open.is("(") && !open.follows_space) else {
            return Ok(Self { parameters: None, body: tokens.into() });
        };
        let Some(close) = tokens.iter().position(|token| token.is(")")) else {
            return open.location.fail("the macro's parameters are never closed");
        };
        let mut parameters = HashMap::new();
        for name in tokens[..close].iter().filter(|token| token.kind == TokenKind::Identifier) {
            if parameters.insert(name.text.clone(), parameters.len()).is_some() {
                return name.location.fail(format!("the macro has two parameters named {}", name.text));
            }
        }
        Ok(Self { parameters: Some(parameters), body: tokens[close + 1..].into() })
    }
}
