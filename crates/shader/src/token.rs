//! The tokenizer, which serves both GLSL and WGSL since their tokens are nearly the same.

use std::rc::Rc;

use walld_base::limits;

use crate::diagnostic::{Result, SourceLocation};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    Glsl,
    Wgsl,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenKind {
    Identifier,
    Number,
    /// An operator, a bracket, or any other character. An invalid one is no error yet, as it may be inside an `#if 0`.
    Punctuation,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Rc<str>,
    pub location: SourceLocation,
    pub starts_line: bool,
    pub follows_space: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// Each operator comes before any shorter one that it starts with.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

pub fn tokenize(text: &str, file: usize, language: Language) -> Result<Vec<Token>> {
    let mut rest = text;
    let mut tokens = Vec::new();
    let mut location = SourceLocation { file, line: 1, column: 1 };
    let mut starts_line = true;
    let mut follows_space = false;
    while let Some(first) = rest.chars().next() {
        // Whitespace, comments and line continuations have no kind.
        let (length, kind) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), None),
            '/' if rest.starts_with("/*") => match comment_length(rest, language) {
                Some(length) => (length, None),
                None => return location.fail("this comment never ends"),
            },
            '\\' if rest[1..].trim_start_matches([' ', '\t']).starts_with('\n') => {
                (rest.find('\n').map_or(1, |end| end + 1), None)
            }
            _ if first.is_whitespace() => (first.len_utf8(), None),
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                (number_length(rest), Some(TokenKind::Number))
            }
            _ if is_identifier_char(first) => {
                (rest.find(|c| !is_identifier_char(c)).unwrap_or(rest.len()), Some(TokenKind::Identifier))
            }
            _ => {
                let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
                (operator.map_or(first.len_utf8(), |operator| operator.len()), Some(TokenKind::Punctuation))
            }
        };
        let (piece, after) = rest.split_at(length);
        rest = after;
        if let Some(kind) = kind {
            location.check_limit("the length of a word", length, limits::SHADER_WORD)?;
            location.check_limit("the count of words and symbols", tokens.len() + 1, limits::SHADER_TOKENS)?;
            tokens.push(Token { kind, text: piece.into(), location, starts_line, follows_space });
        }
        starts_line = kind.is_none() && (starts_line || first == '\n');
        follows_space = kind.is_none();
        for c in piece.chars() {
            if c == '\n' {
                location.line += 1;
                location.column = 1;
            } else {
                location.column += 1;
            }
        }
    }
    Ok(tokens)
}

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Returns the length of the block comment that starts `text`. WGSL's comments nest, and GLSL's do not.
fn comment_length(text: &str, language: Language) -> Option<usize> {
    let mut depth = 1;
    let mut end = 2;
    while depth > 0 {
        match text.as_bytes().get(end..end + 2)? {
            b"*/" => {
                depth -= 1;
                end += 2;
            }
            b"/*" if language == Language::Wgsl => {
                depth += 1;
                end += 2;
            }
            _ => end += 1,
        }
    }
    Some(end)
}

fn number_length(text: &str) -> usize {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let mut previous = ' ';
    let ends = |c: char| {
        let follows_e = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
        !(c.is_ascii_alphanumeric() || c == '.' || (matches!(c, '+' | '-') && follows_e && !is_hex))
    };
    text.find(ends).unwrap_or(text.len())
}
