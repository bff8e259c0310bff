//! Linear interpolation of the values that can be tweened.

/// A value that can be interpolated. An `amount` of 0 or 1 gives exactly that end.
pub trait Lerp: Clone {
    fn mix(&self, to: &Self, amount: f64) -> Self;
}

impl Lerp for f64 {
    #[inline]
    fn mix(&self, to: &Self, amount: f64) -> Self {
        self * (1.0 - amount) + to * amount
    }
}

impl Lerp for f32 {
    #[inline]
    fn mix(&self, to: &Self, amount: f64) -> Self {
        f64::from(*self).mix(&f64::from(*to), amount) as f32
    }
}

/// Interpolates a colour channel as it is stored, in sRGB, and rounds half up.
impl Lerp for u8 {
    #[inline]
    fn mix(&self, to: &Self, amount: f64) -> Self {
        (f64::from(*self).mix(&f64::from(*to), amount) + 0.5) as u8
    }
}

impl<T: Lerp, const N: usize> Lerp for [T; N] {
    #[inline]
    fn mix(&self, to: &Self, amount: f64) -> Self {
        std::array::from_fn(|index| self[index].mix(&to[index], amount))
    }
}
