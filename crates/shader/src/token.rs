//! Words, numbers and symbols, which GLSL and WGSL spell nearly alike.

use std::rc::Rc;

use walld_base::limits;

/// Where something is written. Lines and columns count from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Place {
    /// Which of the texts that are compiled together.
    pub file: usize,
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct Fault {
    pub place: Place,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Place {
    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Fault { place: self, message: message.into() })
    }

    /// Fails if `amount` of `what` is over `limit`.
    pub fn within(self, what: &str, amount: usize, limit: usize) -> Result<()> {
        if amount > limit { self.fail(format!("{what} is over the limit of {limit}")) } else { Ok(()) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    Glsl,
    Wgsl,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// Also any character that means nothing, since it may lie in a part that is switched off.
    Symbol,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub place: Place,
    pub starts_line: bool,
    pub follows_space: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// The longer before those that they start with.
const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

pub fn tokenize(text: &str, file: usize, language: Language) -> Result<Vec<Token>> {
    let (mut rest, mut tokens) = (text, Vec::new());
    let mut place = Place { file, line: 1, column: 1 };
    let (mut starts_line, mut follows_space) = (true, false);
    while let Some(first) = rest.chars().next() {
        let (length, kind) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), None),
            '/' if rest.starts_with("/*") => match comment_length(rest, language) {
                Some(length) => (length, None),
                None => return place.fail("this comment never ends"),
            },
            '\\' if rest[1..].trim_start_matches([' ', '\t']).starts_with('\n') => {
                (rest.find('\n').map_or(1, |end| end + 1), None)
            }
            _ if first.is_whitespace() => (first.len_utf8(), None),
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                (number_length(rest), Some(Kind::Number))
            }
            _ if is_in_word(first) => (rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()), Some(Kind::Word)),
            _ => {
                let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                (symbol.map_or(first.len_utf8(), |symbol| symbol.len()), Some(Kind::Symbol))
            }
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        if let Some(kind) = kind {
            place.within("the length of a word", length, limits::SHADER_WORD)?;
            place.within("the count of words and symbols", tokens.len() + 1, limits::SHADER_TOKENS)?;
            tokens.push(Token { kind, text: piece.into(), place, starts_line, follows_space });
        }
        (starts_line, follows_space) = (kind.is_none() && (starts_line || first == '\n'), kind.is_none());
        for c in piece.chars() {
            (place.line, place.column) = if c == '\n' { (place.line + 1, 1) } else { (place.line, place.column + 1) };
        }
    }
    Ok(tokens)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// WGSL's comments nest, and GLSL's do not.
fn comment_length(text: &str, language: Language) -> Option<usize> {
    let (mut depth, mut end) = (1, 2);
    while depth > 0 {
        (depth, end) = match text.as_bytes().get(end..end + 2)? {
            b"*/" => (depth - 1, end + 2),
            b"/*" if language == Language::Wgsl => (depth + 1, end + 2),
            _ => (depth, end + 1),
        };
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
