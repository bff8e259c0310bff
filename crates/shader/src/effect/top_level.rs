//! Splits a stage's top level into the variables that walld must supply, and the code that `main` reaches.
//!
//! Dropping unreached code makes headers cheap, and shows exactly what a shader reads.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::program::Stage;
use crate::diagnostic::{Result, SourceLocation};
use crate::glsl::{self, Type};
use crate::token::Token;

/// The statements that leave a quad's vertices where they are, without spaces and with every spelling of 1 as `1`.
const PASSTHROUGH_POSITIONS: [&str; 2] =
    ["gl_Position=mul(vec4(a_Position,1),g_ModelViewProjectionMatrix)", "gl_Position=vec4(a_Position,1)"];

pub struct TopLevel {
    pub code: Vec<Token>,
    pub declarations: Vec<Declaration>,
}

/// A uniform, attribute or varying that the reached code uses.
pub struct Declaration {
    pub qualifier: Qualifier,
    pub name: Rc<str>,
    pub ty: Type,
    pub location: SourceLocation,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Qualifier {
    Uniform,
    Attribute,
    Varying,
}

impl TopLevel {
    pub fn new(tokens: &[Token], stage: Stage) -> Result<Self> {
        let mut qualified_items = Vec::new();
        let mut code = Vec::new();
        for item in split(tokens) {
            match qualifier_of(item, stage) {
                Some(qualifier) => qualified_items.push((qualifier, &item[1..])),
                None => code.push((function_name(item), item)),
            }
        }
        let words = reached_words(&code);
        let is_reached = |name: &str| words.contains(name) || words.contains(name.trim_start_matches("walld_"));
        code.retain(|(function, _)| function.is_none_or(is_reached));

        let mut declarations = Vec::new();
        let mut seen = HashSet::new();
        for (qualifier, item) in qualified_items {
            for (name, ty, location) in glsl::declared_variables(item)? {
                if words.contains(&*name) && seen.insert(name.clone()) {
                    declarations.push(Declaration { qualifier, name, ty, location });
                }
            }
        }
        Ok(Self { code: code.into_iter().flat_map(|(_, item)| item).cloned().collect(), declarations })
    }

    /// Returns whether the code may move the quad's vertices. A false positive only costs larger redraws.
    pub fn moves_vertices(&self) -> bool {
        let statements = self.code.split(|token| matches!(&*token.text, ";" | "{" | "}"));
        statements.filter(|statement| statement.first().is_some_and(|first| first.is("gl_Position"))).any(|statement| {
            let is_one = |token: &Token| token.text.trim_end_matches('f').parse() == Ok(1.0);
            let text: String = statement.iter().map(|token| if is_one(token) { "1" } else { &token.text }).collect();
            !PASSTHROUGH_POSITIONS.contains(&&*text)
        })
    }
}

/// Splits tokens into top-level items. Each ends with a `;`, or with the `}` of a function.
fn split(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0_usize;
    let mut follows_bracket = false;
    let mut is_function = false;
    tokens.split_inclusive(move |token| {
        is_function |= depth == 0 && token.is("{") && follows_bracket;
        follows_bracket = token.is(")");
        depth = (depth + usize::from(token.is("{"))).saturating_sub(token.is("}").into());
        depth == 0 && (token.is(";") || (token.is("}") && std::mem::take(&mut is_function)))
    })
}

fn qualifier_of(item: &[Token], stage: Stage) -> Option<Qualifier> {
    match (&*item.first()?.text, stage) {
        // A declaration with an initial value or a body is ordinary code.
        _ if item.iter().any(|token| token.is("=") || token.is("{")) => None,
        ("uniform", _) => Some(Qualifier::Uniform),
        ("attribute" | "in", Stage::Vertex) => Some(Qualifier::Attribute),
        ("attribute" | "varying" | "in", _) | ("out", Stage::Vertex) => Some(Qualifier::Varying),
        _ => None,
    }
}

fn function_name(item: &[Token]) -> Option<&str> {
    let name = item.windows(2).find(|pair| pair[1].is("("))?;
    item.last()?.is("}").then_some(&name[0].text)
}

/// Returns every word in `main`, in the items that are not functions, and in the functions that those name.
///
/// A call of `f` also reaches walld's own `walld_f`.
fn reached_words<'t>(code: &[(Option<&'t str>, &'t [Token])]) -> HashSet<&'t str> {
    let mut functions = HashMap::<_, Vec<_>>::new();
    for &(name, item) in code {
        functions.entry(name.map_or("main", |name| name.trim_start_matches("walld_"))).or_default().push(item);
    }
    let mut words = HashSet::from(["main"]);
    let mut pending = vec!["main"];
    while let Some(word) = pending.pop() {
        let tokens = functions.remove(word.trim_start_matches("walld_")).into_iter().flatten().flatten();
        pending.extend(tokens.map(|token| &*token.text).filter(|word| words.insert(word)));
    }
    words
}
