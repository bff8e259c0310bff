//! Sorts a stage's top level: what it declares for walld to supply, and the code that `main` reaches.
//!
//! Leaving out the rest makes the headers cheap, and tells exactly what a shader reads.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Stage;
use crate::glsl;
use crate::glsl::Type;
use crate::token::{Place, Result, Token};

/// The ways in which a vertex stage leaves its quad where it is, with every spelling of 1 as `1`.
const PLAIN_PLACEMENTS: [&str; 2] =
    ["gl_Position=mul(vec4(a_Position,1),g_ModelViewProjectionMatrix)", "gl_Position=vec4(a_Position,1)"];

pub struct Items {
    pub code: Vec<Token>,
    pub declared: Vec<Declared>,
}

pub struct Declared {
    pub role: Role,
    pub name: Rc<str>,
    pub ty: Type,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Uniform,
    Attribute,
    Varying,
}

impl Items {
    pub fn sort(tokens: &[Token], stage: Stage) -> Result<Self> {
        let (mut declarations, mut code) = (Vec::new(), Vec::new());
        for item in split(tokens) {
            match role(item, stage) {
                Some(role) => declarations.push((role, &item[1..])),
                None => code.push((function_name(item), item)),
            }
        }
        let words = reached_words(&code);
        let is_reached = |name: &str| words.contains(name) || words.contains(name.trim_start_matches("walld_"));
        code.retain(|(function, _)| function.is_none_or(is_reached));

        let (mut declared, mut seen) = (Vec::new(), HashSet::new());
        for (role, item) in declarations {
            let used = glsl::declared(item)?.into_iter().filter(|(name, ..)| words.contains(&**name));
            let new = used.filter(|(name, ..)| seen.insert(name.clone()));
            declared.extend(new.map(|(name, ty, place)| Declared { role, name, ty, place }));
        }
        Ok(Self { code: code.into_iter().flat_map(|(_, item)| item).cloned().collect(), declared })
    }

    /// When in doubt it says yes, which only costs larger redraws.
    pub fn moves_vertices(&self) -> bool {
        let statements = self.code.split(|token| matches!(&*token.text, ";" | "{" | "}"));
        statements.filter(|statement| statement.first().is_some_and(|first| first.is("gl_Position"))).any(|statement| {
            let is_one = |token: &Token| token.text.trim_end_matches('f').parse() == Ok(1.0);
            let text: String = statement.iter().map(|token| if is_one(token) { "1" } else { &token.text }).collect();
            !PLAIN_PLACEMENTS.contains(&&*text)
        })
    }
}

/// Each ends with a `;`, or with the `}` of a function.
fn split(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let (mut depth, mut follows_bracket, mut is_function) = (0_usize, false, false);
    tokens.split_inclusive(move |token| {
        is_function |= depth == 0 && token.is("{") && follows_bracket;
        follows_bracket = token.is(")");
        depth = (depth + usize::from(token.is("{"))).saturating_sub(token.is("}").into());
        depth == 0 && (token.is(";") || (token.is("}") && std::mem::take(&mut is_function)))
    })
}

fn role(item: &[Token], stage: Stage) -> Option<Role> {
    match (&*item.first()?.text, stage) {
        // One with a value of its own is an ordinary global.
        _ if item.iter().any(|token| token.is("=") || token.is("{")) => None,
        ("uniform", _) => Some(Role::Uniform),
        ("attribute" | "in", Stage::Vertex) => Some(Role::Attribute),
        ("attribute" | "varying" | "in", _) | ("out", Stage::Vertex) => Some(Role::Varying),
        _ => None,
    }
}

fn function_name(item: &[Token]) -> Option<&str> {
    let name = item.windows(2).find(|pair| pair[1].is("("))?;
    item.last()?.is("}").then_some(&name[0].text)
}

fn reached_words<'t>(code: &[(Option<&'t str>, &'t [Token])]) -> HashSet<&'t str> {
    let mut functions = HashMap::<_, Vec<_>>::new();
    for &(name, item) in code {
        functions.entry(name.map_or("main", |name| name.trim_start_matches("walld_"))).or_default().push(item);
    }
    let (mut words, mut pending) = (HashSet::from(["main"]), vec!["main"]);
    while let Some(word) = pending.pop() {
        let tokens = functions.remove(word.trim_start_matches("walld_")).into_iter().flatten().flatten();
        pending.extend(tokens.map(|token| &*token.text).filter(|word| words.insert(word)));
    }
    words
}
