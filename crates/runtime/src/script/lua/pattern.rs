//! Lua's string patterns, matched where the time limit can see it.
//!
//! Lua's own matcher backtracks inside one C call, so no instruction hook could ever stop it.

use std::ops::Range;

const MOST_CAPTURES: usize = 32;
const MOST_ITEMS: usize = 10_000;
/// Of repeats and captures within one match. Lua's own limit is the same.
const DEEPEST: usize = 200;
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

#[derive(Clone, Copy)]
struct Set([u64; 4]);

#[derive(Clone, Copy)]
enum Item {
    /// With the `?`, `*`, `+` or `-` after it.
    Bytes(Set, Option<u8>),
    Open(usize),
    Close(usize),
    Position(usize),
    Balanced(u8, u8),
    Frontier(Set),
    Backreference(usize),
    End,
}

pub struct Pattern {
    items: Vec<Item>,
    captures: usize,
}

impl Set {
    fn of(has: impl Fn(u8) -> bool) -> Self {
        (0..=255).filter(|&byte| has(byte)).map(Self::only).fold(Self([0; 4]), Self::union)
    }

    fn only(byte: u8) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == usize::from(byte / 64)) << (byte % 64)))
    }

    /// What follows a `%`.
    fn class(letter: u8) -> Self {
        let has: fn(&u8) -> bool = match letter.to_ascii_lowercase() {
            b'a' => u8::is_ascii_alphabetic,
            b'c' => u8::is_ascii_control,
            b'd' => u8::is_ascii_digit,
            b'g' => u8::is_ascii_graphic,
            b'l' => u8::is_ascii_lowercase,
            b'p' => u8::is_ascii_punctuation,
            b's' => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
            b'u' => u8::is_ascii_uppercase,
            b'w' => u8::is_ascii_alphanumeric,
            b'x' => u8::is_ascii_hexdigit,
            _ => return Self::only(letter),
        };
        Self::of(|byte| has(&byte) != letter.is_ascii_uppercase())
    }

    /// Reads what follows a `[`, and returns the rest.
    fn read(source: &[u8]) -> Result<(Self, &[u8]), String> {
        let (negated, mut rest) = source.strip_prefix(b"^").map_or((false, source), |rest| (true, rest));
        let (mut set, mut is_first) = (Self([0; 4]), true);
        loop {
            let (part, tail) = match rest {
                [b']', tail @ ..] if !is_first => {
                    return Ok((Self(set.0.map(|word| if negated { !word } else { word })), tail));
                }
                [b'%', letter, tail @ ..] => (Self::class(*letter), tail),
                [low, b'-', high, tail @ ..] if *high != b']' => {
                    (Self::of(|byte| (*low..=*high).contains(&byte)), tail)
                }
                [byte, tail @ ..] => (Self::only(*byte), tail),
                [] => return Err("malformed pattern (missing ']')".into()),
            };
            (set, rest, is_first) = (set.union(part), tail, false);
        }
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

impl Pattern {
    /// A `^` at the start is the caller's to take off.
    pub fn parse(mut source: &[u8]) -> Result<Self, String> {
        if source.len() > MOST_ITEMS {
            return Err(format!("a pattern is over the limit of {MOST_ITEMS} bytes"));
        }
        let (mut items, mut open, mut captures) = (Vec::new(), Vec::new(), 0);
        while !source.is_empty() {
            let (item, rest) = match source {
                [b'(', ..] if captures == MOST_CAPTURES => return Err("too many captures".into()),
                [b'(', b')', rest @ ..] => (Item::Position(captures), rest),
                [b'(', rest @ ..] => (Item::Open(captures), rest),
                [b')', rest @ ..] => (Item::Close(open.pop().ok_or("invalid pattern capture")?), rest),
                [b'$'] => (Item::End, &[][..]),
                [b'%', b'b', first, last, rest @ ..] => (Item::Balanced(*first, *last), rest),
                [b'%', b'f', b'[', rest @ ..] => Set::read(rest).map(|(set, rest)| (Item::Frontier(set), rest))?,
                [b'%'] | [b'%', b'b' | b'f', ..] => {
                    return Err("malformed pattern (something is missing after '%')".into());
                }
                [b'%', digit @ b'0'..=b'9', rest @ ..] => match usize::from(digit.wrapping_sub(b'1')) {
                    index if index < captures && !open.contains(&index) => (Item::Backreference(index), rest),
                    _ => return Err(format!("invalid capture index %{} in pattern", char::from(*digit))),
                },
                _ => read_bytes(source)?,
            };
            open.extend(matches!(item, Item::Open(_)).then_some(captures));
            captures += usize::from(matches!(item, Item::Open(_) | Item::Position(_)));
            items.push(item);
            source = rest;
        }
        if open.is_empty() { Ok(Self { items, captures }) } else { Err("unfinished capture".into()) }
    }

    /// The first match that starts within `starts`. It asks `may_go_on` now and then, and gives up with its error.
    pub fn find(
        &self,
        text: &[u8],
        starts: Range<usize>,
        may_go_on: &dyn Fn() -> Result<(), String>,
    ) -> Result<Option<Match>, String> {
        let mut matcher = Matcher { text, captures: vec![Capture::Position(0); self.captures], steps: 0, may_go_on };
        for start in starts {
            if let Some(end) = matcher.run(&self.items, start, 0)? {
                return Ok(Some(Match { range: start..end, captures: matcher.captures }));
            }
        }
        Ok(None)
    }
}

fn read_bytes(source: &[u8]) -> Result<(Item, &[u8]), String> {
    let (set, rest) = match source {
        [b'.', rest @ ..] => (Set([u64::MAX; 4]), rest),
        [b'%', letter, rest @ ..] => (Set::class(*letter), rest),
        [b'[', rest @ ..] => Set::read(rest)?,
        _ => (Set::only(source[0]), &source[1..]),
    };
    Ok(match rest {
        [repeat @ (b'?' | b'*' | b'+' | b'-'), rest @ ..] => (Item::Bytes(set, Some(*repeat)), rest),
        _ => (Item::Bytes(set, None), rest),
    })
}

struct Matcher<'a> {
    text: &'a [u8],
    /// A failed try may leave stale entries, but the try that succeeds passes every capture again.
    captures: Vec<Capture>,
    steps: usize,
    may_go_on: &'a dyn Fn() -> Result<(), String>,
}

impl Matcher<'_> {
    /// Where the match of `items` at `at` ends.
    fn run(&mut self, items: &[Item], mut at: usize, depth: usize) -> Result<Option<usize>, String> {
        if depth > DEEPEST {
            return Err("pattern too complex".into());
        }
        for (index, item) in items.iter().enumerate() {
            self.spend(1)?;
            let rest = &self.text[at..];
            let length = match *item {
                Item::Bytes(set, Some(repeat)) => return self.repeat(set, repeat, &items[index + 1..], at, depth),
                Item::Bytes(set, None) => rest.first().filter(|&&byte| set.has(byte)).map(|_| 1),
                Item::End => rest.is_empty().then_some(0),
                Item::Frontier(set) => {
                    let (before, here) = (self.text[..at].last().unwrap_or(&0), rest.first().unwrap_or(&0));
                    (!set.has(*before) && set.has(*here)).then_some(0)
                }
                Item::Balanced(first, last) => self.balanced(rest, first, last)?,
                Item::Backreference(capture) => match self.captures[capture].clone() {
                    Capture::Text(range) => {
                        self.spend(range.len())?;
                        rest.starts_with(&self.text[range.clone()]).then_some(range.len())
                    }
                    Capture::Position(_) => None,
                },
                Item::Open(capture) | Item::Close(capture) | Item::Position(capture) => {
                    self.captures[capture] = match (item, &self.captures[capture]) {
                        (Item::Close(_), Capture::Text(opened)) => Capture::Text(opened.start..at),
                        (Item::Position(_), _) => Capture::Position(at),
                        _ => Capture::Text(at..at),
                    };
                    Some(0)
                }
            };
            let Some(length) = length else { return Ok(None) };
            at += length;
        }
        Ok(Some(at))
    }

    fn repeat(
        &mut self,
        set: Set,
        repeat: u8,
        after: &[Item],
        at: usize,
        depth: usize,
    ) -> Result<Option<usize>, String> {
        let run = self.text[at..].iter().take_while(|&&byte| set.has(byte));
        if repeat == b'-' {
            for count in [0].into_iter().chain(run.enumerate().map(|(index, _)| index + 1)) {
                if let Some(end) = self.run(after, at + count, depth + 1)? {
                    return Ok(Some(end));
                }
            }
            return Ok(None);
        }
        let longest = run.take(if repeat == b'?' { 1 } else { usize::MAX }).count();
        self.spend(longest)?;
        (usize::from(repeat == b'+')..=longest)
            .rev()
            .find_map(|count| self.run(after, at + count, depth + 1).transpose())
            .transpose()
    }

    fn balanced(&mut self, text: &[u8], first: u8, last: u8) -> Result<Option<usize>, String> {
        let mut depth = 1;
        let closes = |&byte: &u8| {
            depth += if byte == last { -1 } else { i64::from(byte == first) };
            depth == 0
        };
        let Some(inside) = text.strip_prefix(&[first]) else { return Ok(None) };
        let length = inside.iter().position(closes).map(|index| index + 2);
        self.spend(length.unwrap_or(text.len())).map(|()| length)
    }

    fn spend(&mut self, steps: usize) -> Result<(), String> {
        self.steps += steps;
        if self.steps >= STEPS_BETWEEN_CHECKS {
            self.steps = 0;
            (self.may_go_on)()?;
        }
        Ok(())
    }
}
