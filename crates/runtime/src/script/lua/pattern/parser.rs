//! Parses a pattern into a list of items.

use super::byte_set::ByteSet;

const MAX_CAPTURES: usize = 32;
const MAX_PATTERN_BYTES: usize = 10_000;

pub struct Pattern {
    pub(super) items: Vec<Item>,
    pub(super) capture_count: usize,
}

/// The numbers in items are indices of captures, counting from 0.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Single(ByteSet),
    Repeated(ByteSet, Quantifier),
    OpenCapture(usize),
    CloseCapture(usize),
    /// Written `()`.
    PositionCapture(usize),
    /// Written `%bxy`.
    Balanced {
        open: u8,
        close: u8,
    },
    /// Written `%f[set]`.
    Frontier(ByteSet),
    /// Written `%1` to `%9`.
    Backreference(usize),
    /// Written `$`.
    EndAnchor,
}

#[derive(Clone, Copy)]
pub(super) enum Quantifier {
    /// Written `?`, `*` or `+`. It takes as many bytes as it can.
    Greedy { min: usize, max: usize },
    /// Written `-`. It takes as few bytes as it can.
    Lazy,
}

impl Pattern {
    /// The caller must remove a leading `^`.
    pub fn parse(mut source: &[u8]) -> Result<Self, String> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(format!("a pattern is over the limit of {MAX_PATTERN_BYTES} bytes"));
        }
        let mut items = Vec::new();
        let mut open_captures = Vec::new();
        let mut capture_count = 0;
        while !source.is_empty() {
            let (item, rest) = match source {
                [b'(', ..] if capture_count == MAX_CAPTURES => return Err("too many captures".into()),
                [b'(', b')', rest @ ..] => (Item::PositionCapture(capture_count), rest),
                [b'(', rest @ ..] => {
                    open_captures.push(capture_count);
                    (Item::OpenCapture(capture_count), rest)
                }
                [b')', rest @ ..] => (Item::CloseCapture(open_captures.pop().ok_or("invalid pattern capture")?), rest),
                [b'$'] => (Item::EndAnchor, &[][..]),
                [b'%', b'b', open, close, rest @ ..] => (Item::Balanced { open: *open, close: *close }, rest),
                [b'%', b'f', b'[', rest @ ..] => {
                    let (set, rest) = ByteSet::parse_brackets(rest)?;
                    (Item::Frontier(set), rest)
                }
                [b'%'] | [b'%', b'b' | b'f', ..] => {
                    return Err("malformed pattern (something is missing after '%')".into());
                }
                [b'%', digit @ b'0'..=b'9', rest @ ..] => {
                    let capture = usize::from(digit.wrapping_sub(b'1'));
                    if capture >= capture_count || open_captures.contains(&capture) {
                        return Err(format!("invalid capture index %{} in pattern", char::from(*digit)));
                    }
                    (Item::Backreference(capture), rest)
                }
                _ => parse_quantified_set(source)?,
            };
            if matches!(item, Item::OpenCapture(_) | Item::PositionCapture(_)) {
                capture_count += 1;
            }
            items.push(item);
            source = rest;
        }
        if open_captures.is_empty() { Ok(Self { items, capture_count }) } else { Err("unfinished capture".into()) }
    }
}

/// Parses a set and the quantifier after it, if there is one. Returns the item, and the rest of the source.
fn parse_quantified_set(source: &[u8]) -> Result<(Item, &[u8]), String> {
    let (set, rest) = match source {
        [b'.', rest @ ..] => (ByteSet::ALL, rest),
        [b'%', letter, rest @ ..] => (ByteSet::class(*letter), rest),
        [b'[', rest @ ..] => ByteSet::parse_brackets(rest)?,
        _ => (ByteSet::single(source[0]), &source[1..]),
    };
    let quantifier = match rest.first() {
        Some(b'?') => Quantifier::Greedy { min: 0, max: 1 },
        Some(b'*') => Quantifier::Greedy { min: 0, max: usize::MAX },
        Some(b'+') => Quantifier::Greedy { min: 1, max: usize::MAX },
        Some(b'-') => Quantifier::Lazy,
        _ => return Ok((Item::Single(set), rest)),
    };
    Ok((Item::Repeated(set, quantifier), &rest[1..]))
}
