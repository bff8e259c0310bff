//! Matches a parsed pattern by backtracking, and checks the limits as it goes.

use std::ops::Range;

use super::byte_set::ByteSet;
use super::parser::{Item, Pattern, Quantifier};

/// How deeply the matcher may recurse, which it does once for each quantifier. Lua's own limit is the same.
const MAX_DEPTH: usize = 200;
const STEPS_BETWEEN_CHECKS: usize = 20_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Capture {
    Text(Range<usize>),
    Position(usize),
}

#[derive(Debug, PartialEq)]
pub struct Match {
    pub range: Range<usize>,
    pub captures: Vec<Capture>,
}

/// The length or the end of a match, or `None` if there is no match.
type MatchResult = Result<Option<usize>, String>;

impl Pattern {
    /// Returns the first match that starts within `starts`.
    /// The search calls `check_limits` at intervals, and stops with its error.
    pub fn find(
        &self,
        text: &[u8],
        starts: Range<usize>,
        check_limits: &dyn Fn() -> Result<(), String>,
    ) -> Result<Option<Match>, String> {
        let captures = vec![Capture::Position(0); self.capture_count];
        let mut matcher = Matcher { text, captures, steps: 0, check_limits };
        for start in starts {
            if let Some(end) = matcher.match_items(&self.items, start, 0)? {
                return Ok(Some(Match { range: start..end, captures: matcher.captures }));
            }
        }
        Ok(None)
    }
}

struct Matcher<'a> {
    text: &'a [u8],
    /// A failed attempt may leave stale entries, but the attempt that succeeds sets every capture again.
    captures: Vec<Capture>,
    /// The steps since the last check.
    steps: usize,
    check_limits: &'a dyn Fn() -> Result<(), String>,
}

impl Matcher<'_> {
    /// Matches `items` at `offset`, and returns where the match ends.
    fn match_items(&mut self, items: &[Item], mut offset: usize, depth: usize) -> MatchResult {
        if depth > MAX_DEPTH {
            return Err("pattern too complex".into());
        }
        for (position, item) in items.iter().enumerate() {
            self.count_steps(1)?;
            let rest = &self.text[offset..];
            let length = match *item {
                Item::Repeated(set, quantifier) => {
                    return self.match_repeated(set, quantifier, &items[position + 1..], offset, depth);
                }
                Item::Single(set) => rest.first().is_some_and(|&byte| set.contains(byte)).then_some(1),
                Item::EndAnchor => rest.is_empty().then_some(0),
                Item::Frontier(set) => {
                    // As in Lua, both ends of the text count as the byte 0.
                    let previous = self.text[..offset].last().copied().unwrap_or(0);
                    let next = rest.first().copied().unwrap_or(0);
                    (!set.contains(previous) && set.contains(next)).then_some(0)
                }
                Item::Balanced { open, close } => self.balanced_length(rest, open, close)?,
                Item::Backreference(capture) => self.backreference_length(rest, capture)?,
                Item::OpenCapture(capture) => self.set_capture(capture, Capture::Text(offset..offset)),
                Item::PositionCapture(capture) => self.set_capture(capture, Capture::Position(offset)),
                Item::CloseCapture(capture) => {
                    let start = if let Capture::Text(opened) = &self.captures[capture] { opened.start } else { offset };
                    self.set_capture(capture, Capture::Text(start..offset))
                }
            };
            let Some(length) = length else { return Ok(None) };
            offset += length;
        }
        Ok(Some(offset))
    }

    /// Tries each length of the repetition until the `following` items match too. Returns where those end.
    fn match_repeated(
        &mut self,
        set: ByteSet,
        quantifier: Quantifier,
        following: &[Item],
        offset: usize,
        depth: usize,
    ) -> MatchResult {
        let mut matching_bytes = self.text[offset..].iter().take_while(|&&byte| set.contains(byte));
        match quantifier {
            Quantifier::Lazy => {
                let mut length = 0;
                loop {
                    let end = self.match_items(following, offset + length, depth + 1)?;
                    if end.is_some() || matching_bytes.next().is_none() {
                        return Ok(end);
                    }
                    length += 1;
                }
            }
            Quantifier::Greedy { min, max } => {
                let max_length = matching_bytes.take(max).count();
                self.count_steps(max_length)?;
                for length in (min..=max_length).rev() {
                    if let Some(end) = self.match_items(following, offset + length, depth + 1)? {
                        return Ok(Some(end));
                    }
                }
                Ok(None)
            }
        }
    }

    /// Returns the length from an `open` at the start of `text` to its `close`, with both included.
    fn balanced_length(&mut self, text: &[u8], open: u8, close: u8) -> MatchResult {
        let Some(inside) = text.strip_prefix(&[open]) else { return Ok(None) };
        let mut nesting = 1_usize;
        let is_last_close = |&byte: &u8| {
            if byte == close {
                nesting -= 1;
            } else if byte == open {
                nesting += 1;
            }
            nesting == 0
        };
        let length = inside.iter().position(is_last_close).map(|inner_length| inner_length + 2);
        self.count_steps(length.unwrap_or(text.len()))?;
        Ok(length)
    }

    fn backreference_length(&mut self, text: &[u8], capture: usize) -> MatchResult {
        let Capture::Text(range) = self.captures[capture].clone() else { return Ok(None) };
        let length = range.len();
        self.count_steps(length)?;
        Ok(text.starts_with(&self.text[range]).then_some(length))
    }

    /// Returns the length of the item, which always matches and takes no bytes.
    fn set_capture(&mut self, capture: usize, value: Capture) -> Option<usize> {
        self.captures[capture] = value;
        Some(0)
    }

    fn count_steps(&mut self, steps: usize) -> Result<(), String> {
        self.steps += steps;
        if self.steps >= STEPS_BETWEEN_CHECKS {
            self.steps = 0;
            (self.check_limits)()?;
        }
        Ok(())
    }
}
