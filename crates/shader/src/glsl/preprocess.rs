//! Directives and macros. A stray `#endif` and a macro defined twice are let through, since real files have them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use walld_base::limits;

use super::{constant, parse};
use crate::token::{Kind, Language, Place, Result, Token, tokenize};

/// Tokens handled on the way to a result, for each one that the result may have.
const WORK_PER_TOKEN: usize = 10;

/// `headers` are the names and texts that `#include` can ask for. As files, they count on from `files`.
pub fn preprocess(files: &[&str], headers: &[(&str, &str)]) -> Result<Vec<Token>> {
    let numbered = (files.len()..).zip(headers).map(|(file, &(name, text))| (name, Some((file, text))));
    let mut preprocessor = Preprocessor { headers: numbered.collect(), ..Preprocessor::default() };
    for (file, text) in files.iter().enumerate() {
        preprocessor.read(&tokenize(text, file, Language::Glsl)?)?;
    }
    Ok(preprocessor.output)
}

#[derive(Default)]
struct Preprocessor<'a> {
    /// `None` once it has been included, which happens only once.
    headers: HashMap<&'a str, Option<(usize, &'a str)>>,
    include_depth: usize,
    macros: HashMap<Rc<str>, Rc<Macro>>,
    /// The macros being expanded, which must not expand again inside themselves.
    active: HashSet<Rc<str>>,
    branches: Vec<Branch>,
    /// Kept until a macro changes, so that a call may span lines and conditions.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
    work: usize,
}

struct Macro {
    /// Each one's position. `None` for a macro that is used without brackets.
    parameters: Option<HashMap<Rc<str>, usize>>,
    body: Vec<Token>,
}

struct Branch {
    place: Place,
    is_on: bool,
    /// No later `#elif` or `#else` can be on.
    is_decided: bool,
}

enum Pending {
    Token(Token),
    EndOf(Rc<str>),
}

impl Preprocessor<'_> {
    fn read(&mut self, tokens: &[Token]) -> Result<()> {
        let outer_branches = self.branches.len();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            match line {
                [hash] if hash.is("#") => {}
                [hash, name, rest @ ..] if hash.is("#") => self.obey(name, rest)?,
                _ if self.is_on() => self.unexpanded.extend_from_slice(line),
                _ => {}
            }
        }
        match self.branches.get(outer_branches) {
            Some(branch) => branch.place.fail("this #if has no #endif"),
            None => self.flush(),
        }
    }

    fn is_on(&self) -> bool {
        self.branches.last().is_none_or(|branch| branch.is_on)
    }

    fn obey(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let place = directive.place;
        match &*directive.text {
            "if" | "ifdef" | "ifndef" => {
                let is_reached = self.is_on();
                let is_on = is_reached && self.holds(directive, rest)?;
                self.branches.push(Branch { place, is_on, is_decided: is_on || !is_reached });
            }
            "elif" | "else" => {
                let Some(branch) = self.branches.pop() else { return place.fail("there is no #if before this") };
                let is_on = !branch.is_decided && self.holds(directive, rest)?;
                self.branches.push(Branch { is_on, is_decided: branch.is_decided || is_on, ..branch });
            }
            "endif" => drop(self.branches.pop()),
            _ if !self.is_on() => {}
            "define" | "undef" => {
                self.flush()?;
                let Some((name, body)) = rest.split_first() else { return place.fail("a macro needs a name") };
                match directive.is("define") {
                    true => self.macros.insert(name.text.clone(), Rc::new(Macro::read(body)?)),
                    false => self.macros.remove(&name.text),
                };
            }
            "include" => self.include(rest, place)?,
            "version" | "extension" | "pragma" | "line" | "require" => {}
            "error" => {
                return place.fail(rest.iter().fold("#error".into(), |text, token| format!("{text} {}", token.text)));
            }
            other => return place.fail(format!("the directive #{other} is not supported")),
        }
        Ok(())
    }

    fn include(&mut self, quoted: &[Token], place: Place) -> Result<()> {
        let spelt = |token: &Token| format!("{}{}", if token.follows_space { " " } else { "" }, token.text);
        let line: String = quoted.iter().map(spelt).collect();
        let name = line.split('"').nth(1).unwrap_or(line.trim());
        let Some(header) = self.headers.get_mut(name) else {
            return place.fail(format!("there is no {name} to include"));
        };
        let Some((file, text)) = header.take() else { return Ok(()) };
        let tokens = tokenize(text, file, Language::Glsl)?;
        self.spend(tokens.len(), place)?;
        self.include_depth += 1;
        place.within("the depth of includes", self.include_depth, limits::INCLUDE_DEPTH)?;
        self.read(&tokens)?;
        self.include_depth -= 1;
        Ok(())
    }

    fn holds(&mut self, directive: &Token, mut rest: &[Token]) -> Result<bool> {
        match (&*directive.text, rest.first()) {
            ("else", _) => return Ok(true),
            (_, None) => return directive.place.fail("the condition is missing"),
            ("ifdef" | "ifndef", Some(name)) => {
                return Ok(self.macros.contains_key(&name.text) == directive.is("ifdef"));
            }
            _ => {}
        }
        let mut tokens = Vec::new();
        while let Some((token, after)) = rest.split_first() {
            let name;
            (name, rest) = match after {
                [open, name, _, after @ ..] if token.is("defined") && open.is("(") => (Some(name), after),
                [name, after @ ..] if token.is("defined") => (Some(name), after),
                _ => (None, after),
            };
            let answer = name.map(|name| self.macros.contains_key(&name.text).to_string().into());
            tokens.push(Token { text: answer.unwrap_or(token.text.clone()), ..token.clone() });
        }
        let condition = parse::expression(&self.expand(tokens, 0)?, directive.place)?;
        match constant::fold(&condition, &|_| Some(constant::Constant::ZERO)) {
            Some(constant) => Ok(constant.value != 0.0),
            None => directive.place.fail("this condition is not a constant"),
        }
    }

    fn flush(&mut self) -> Result<()> {
        let tokens = std::mem::take(&mut self.unexpanded);
        for token in self.expand(tokens, 0)? {
            token.place.within("the count of words and symbols", self.output.len() + 1, limits::SHADER_TOKENS)?;
            self.output.push(token);
        }
        Ok(())
    }

    fn expand(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>> {
        let mut pending: Vec<_> = tokens.into_iter().rev().map(Pending::Token).collect();
        let mut expanded = Vec::new();
        while let Some(token) = self.next(&mut pending) {
            self.spend(1, token.place)?;
            let Some(found) = self.macros.get(&token.text).filter(|_| !self.active.contains(&token.text)).cloned()
            else {
                expanded.push(token);
                continue;
            };
            let mut arguments = Vec::new();
            if let Some(parameters) = &found.parameters {
                let next = self.next(&mut pending);
                if !next.as_ref().is_some_and(|next| next.is("(")) {
                    pending.extend(next.map(Pending::Token));
                    expanded.push(token);
                    continue;
                }
                arguments = self.take_arguments(&mut pending, &token, parameters.len())?;
            }
            token.place.within("the nesting of macros", depth + 1, limits::NESTING)?;
            let body = self.substitute(&found, &arguments, token.place, depth)?;
            self.active.insert(token.text.clone());
            pending.push(Pending::EndOf(token.text));
            pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(expanded)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOf(name) => self.active.remove(&name),
            };
        }
    }

    fn take_arguments(&mut self, pending: &mut Vec<Pending>, name: &Token, count: usize) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        loop {
            let Some(token) = self.next(pending) else { return name.place.fail("this macro call is never closed") };
            self.spend(1, name.place)?;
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
            return name.place.fail(format!(
                "the macro {} takes {count} arguments, not {}",
                name.text,
                arguments.len()
            ));
        }
        Ok(arguments)
    }

    /// The result lies at `place`, where the macro was used.
    fn substitute(
        &mut self,
        found: &Macro,
        arguments: &[Vec<Token>],
        place: Place,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let (mut result, mut is_joining) = (Vec::<Token>::new(), false);
        for (index, token) in found.body.iter().enumerate() {
            if token.is("##") {
                is_joining = true;
                continue;
            }
            let is_joined = is_joining || found.body.get(index + 1).is_some_and(|next| next.is("##"));
            let mut piece = match found.parameters.as_ref().and_then(|parameters| parameters.get(&token.text)) {
                Some(&position) if is_joined => arguments[position].clone(),
                Some(&position) => self.expand(arguments[position].clone(), depth + 1)?,
                None => vec![Token { place, ..token.clone() }],
            };
            self.spend(piece.len() + 1, place)?;
            if std::mem::take(&mut is_joining)
                && !piece.is_empty()
                && let Some(left) = result.pop()
            {
                let joined = tokenize(&format!("{}{}", left.text, piece[0].text), place.file, Language::Glsl);
                let joined = joined.or_else(|fault| place.fail(fault.message))?;
                piece.splice(..1, joined.into_iter().map(|token| Token { place, ..token }));
            }
            result.append(&mut piece);
        }
        Ok(result)
    }

    fn spend(&mut self, work: usize, place: Place) -> Result<()> {
        self.work += work;
        place.within("the growth of macros, in words and symbols,", self.work, WORK_PER_TOKEN * limits::SHADER_TOKENS)
    }
}

impl Macro {
    fn read(tokens: &[Token]) -> Result<Self> {
        let Some(open) = tokens.first().filter(|open| open.is("(") && !open.follows_space) else {
            return Ok(Self { parameters: None, body: tokens.into() });
        };
        let Some(close) = tokens.iter().position(|token| token.is(")")) else {
            return open.place.fail("the macro's parameters are never closed");
        };
        let mut parameters = HashMap::new();
        for name in tokens[..close].iter().filter(|token| token.kind == Kind::Word) {
            if parameters.insert(name.text.clone(), parameters.len()).is_some() {
                return name.place.fail(format!("the macro has two parameters named {}", name.text));
            }
        }
        Ok(Self { parameters: Some(parameters), body: tokens[close + 1..].into() })
    }
}
