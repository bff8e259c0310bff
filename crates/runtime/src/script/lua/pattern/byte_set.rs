//! The sets of bytes that one item of a pattern can match.

/// One bit for each byte.
#[derive(Clone, Copy)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    const EMPTY: Self = Self([0; 4]);
    pub const ALL: Self = Self([u64::MAX; 4]);

    pub fn single(byte: u8) -> Self {
        let mut words = [0; 4];
        words[usize::from(byte / 64)] = 1 << (byte % 64);
        Self(words)
    }

    /// Returns the set that `%` and this letter stand for. A capital is the complement of its small letter,
    /// and any other byte stands for itself.
    pub fn class(letter: u8) -> Self {
        let is_member: fn(&u8) -> bool = match letter.to_ascii_lowercase() {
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
            _ => return Self::single(letter),
        };
        Self::from_predicate(|byte| is_member(&byte) != letter.is_ascii_uppercase())
    }

    /// Parses what follows a `[`. Returns the set, and the source after its `]`.
    pub fn parse_brackets(source: &[u8]) -> Result<(Self, &[u8]), String> {
        let is_negated = source.starts_with(b"^");
        let mut rest = if is_negated { &source[1..] } else { source };
        let mut set = Self::EMPTY;
        // A `]` that comes first is a member of the set.
        let mut is_first = true;
        loop {
            let (part, tail) = match rest {
                [b']', tail @ ..] if !is_first => return Ok((if is_negated { set.complement() } else { set }, tail)),
                [b'%', letter, tail @ ..] => (Self::class(*letter), tail),
                [low, b'-', high, tail @ ..] if *high != b']' => {
                    (Self::from_predicate(|byte| (*low..=*high).contains(&byte)), tail)
                }
                [byte, tail @ ..] => (Self::single(*byte), tail),
                [] => return Err("malformed pattern (missing ']')".into()),
            };
            set = set.union(part);
            rest = tail;
            is_first = false;
        }
    }

    pub fn contains(&self, byte: u8) -> bool {
        (self.0[usize::from(byte / 64)] >> (byte % 64)) & 1 == 1
    }

    fn from_predicate(is_member: impl Fn(u8) -> bool) -> Self {
        (0..=u8::MAX).filter(|&byte| is_member(byte)).map(Self::single).fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
