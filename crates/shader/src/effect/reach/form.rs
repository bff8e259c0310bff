//! A number that is known only in part: a linear function of a pixel's place and colour, plus anything within a range.

use std::ops::{Add, Mul, Neg, Sub};

/// The pixel's two texture coordinates, and then the four channels that the image has there. Each runs from 0 to 1.
pub const SYMBOLS: usize = 6;
pub const FIRST_CHANNEL: usize = 2;

/// Every operation gives a form that holds all results for the numbers that its operands hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Form {
    /// The factor of each symbol.
    pub factors: [f32; SYMBOLS],
    /// The range of what is added to those terms. Either end may be infinite.
    pub rest: [f32; 2],
}

impl Form {
    pub const UNKNOWN: Self = Self { factors: [0.0; SYMBOLS], rest: [f32::NEG_INFINITY, f32::INFINITY] };
    pub const FRACTION: Self = Self { factors: [0.0; SYMBOLS], rest: [0.0, 1.0] };

    /// A value that is not finite stands for any number.
    pub fn exactly(value: f32) -> Self {
        Self::between(value, value)
    }

    pub fn between(min: f32, max: f32) -> Self {
        Self::new([0.0; SYMBOLS], [min, max])
    }

    pub fn symbol(index: usize) -> Self {
        Self::new(std::array::from_fn(|other| f32::from(other == index)), [0.0; 2])
    }

    fn new(factors: [f32; SYMBOLS], [min, max]: [f32; 2]) -> Self {
        let is_valid =
            factors.iter().all(|factor| factor.is_finite()) && min < f32::INFINITY && max > f32::NEG_INFINITY;
        if is_valid { Self { factors, rest: [min, max] } } else { Self::UNKNOWN }
    }

    pub fn range(self) -> [f32; 2] {
        let sum = |pick: fn(f32, f32) -> f32| self.factors.iter().map(|&factor| pick(factor, 0.0)).sum::<f32>();
        [self.rest[0] + sum(f32::min), self.rest[1] + sum(f32::max)]
    }

    pub fn value(self) -> Option<f32> {
        let [min, max] = self.range();
        (min == max).then_some(min)
    }

    /// Returns how far from zero the number can be.
    pub fn magnitude(self) -> f32 {
        let [min, max] = self.range();
        max.max(-min)
    }

    /// Returns a form that holds both.
    pub fn or(self, other: Self) -> Self {
        let (factors, [a, b]) = if self.factors == other.factors {
            (self.factors, [self.rest, other.rest])
        } else {
            ([0.0; SYMBOLS], [self.range(), other.range()])
        };
        Self::new(factors, [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// Applies a function that never falls.
    pub fn rising(self, function: impl Fn(f32) -> f32) -> Self {
        let [min, max] = self.range().map(function);
        Self::between(min, max)
    }

    /// Applies a function to a known number. Any other gives `otherwise`.
    pub fn known_or(self, function: impl Fn(f32) -> f32, otherwise: Self) -> Self {
        self.value().map_or(otherwise, |value| Self::exactly(function(value)))
    }

    pub fn max(self, other: Self) -> Self {
        let [min, max] = (self - other).range();
        if min >= 0.0 {
            self
        } else if max <= 0.0 {
            other
        } else {
            let (a, b) = (self.range(), other.range());
            Self::between(a[0].max(b[0]), a[1].max(b[1]))
        }
    }

    pub fn min(self, other: Self) -> Self {
        -(-self).max(-other)
    }

    pub fn recip(self) -> Self {
        let [min, max] = self.range();
        if min > 0.0 || max < 0.0 { Self::between(max.recip(), min.recip()) } else { Self::UNKNOWN }
    }

    pub fn mix(self, other: Self, weight: Self) -> Self {
        let [min, max] = weight.range();
        if min == 1.0 && max == 1.0 {
            other
        } else if min >= 0.0 && max <= 1.0 && max > 0.5 {
            self.or(other)
        } else {
            self + (other - self) * weight
        }
    }

    /// Returns 1 if the number is above zero, and 0 if it is not.
    pub fn is_positive(self) -> Self {
        self.rising(|value| f32::from(value > 0.0))
    }

    fn has_symbols(self) -> bool {
        self.factors != [0.0; SYMBOLS]
    }
}

/// Zero times any number is zero, so an infinite end does not make the result unknown.
fn multiply_ranges(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    let products = [(a[0], b[0]), (a[0], b[1]), (a[1], b[0]), (a[1], b[1])];
    let products = products.map(|(a, b)| if a == 0.0 || b == 0.0 { 0.0 } else { a * b });
    [products.into_iter().fold(f32::INFINITY, f32::min), products.into_iter().fold(f32::NEG_INFINITY, f32::max)]
}

impl Add for Form {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let factors = std::array::from_fn(|index| self.factors[index] + other.factors[index]);
        Self::new(factors, [self.rest[0] + other.rest[0], self.rest[1] + other.rest[1]])
    }
}

impl Neg for Form {
    type Output = Self;

    fn neg(self) -> Self {
        Self { factors: self.factors.map(f32::neg), rest: [-self.rest[1], -self.rest[0]] }
    }
}

impl Sub for Form {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Form {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (linear, scale) = if other.has_symbols() { (other, self) } else { (self, other) };
        let [min, max] = scale.rest;
        if scale.has_symbols() || !linear.has_symbols() || !(max - min).is_finite() {
            return Self::new([0.0; SYMBOLS], multiply_ranges(self.range(), other.range()));
        }
        // The symbols take the middle of the scale, and the rest takes what the scale may differ from that.
        let middle = min.midpoint(max);
        let scaled = Self::new(linear.factors.map(|factor| factor * middle), multiply_ranges(linear.rest, [middle; 2]));
        scaled + Self::new([0.0; SYMBOLS], multiply_ranges(linear.range(), [min - middle, max - middle]))
    }
}
