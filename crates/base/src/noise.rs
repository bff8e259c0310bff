//! Seeded random numbers and noise. The same seed always gives the same scene.

use glam::{IVec3, Mat4, Vec3, Vec3A, Vec4};

/// A small, fast generator: a Weyl sequence, passed through an integer hash.
#[derive(Debug, Clone, Default)]
pub struct Random(u32);

impl Random {
    #[inline]
    pub fn new(seed: u32) -> Self {
        Self(mix_bits(seed))
    }

    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        mix_bits(self.0)
    }

    /// Returns a number in `0..1`.
    #[inline]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Returns a vector with each component in `0..1`.
    #[inline]
    pub fn next_vec3(&mut self) -> Vec3 {
        Vec3::new(self.next_f32(), self.next_f32(), self.next_f32())
    }

    /// Returns a vector with each component in `-1..1`.
    #[inline]
    pub fn next_signed_vec3(&mut self) -> Vec3 {
        2.0 * self.next_vec3() - 1.0
    }
}

#[inline]
fn mix_bits(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

/// Hashes with FNV-1a. Use this for hashes that are stored, and so must be the same in every later build.
pub fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Returns pseudo-random bits for a cell of the integer grid.
#[inline]
pub fn hash_cell(cell: IVec3) -> u32 {
    mix_bits(cell_key(cell))
}

/// Packs a cell into one number. The packing is linear, so the key of a sum of cells is the sum of their keys.
#[inline]
fn cell_key(cell: IVec3) -> u32 {
    let [x, y, z] = cell.as_uvec3().wrapping_mul([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f].into()).to_array();
    x.wrapping_add(y).wrapping_add(z)
}

/// Returns one-dimensional simplex noise, from -1 to 1.
#[inline]
pub fn simplex1(x: f32) -> f32 {
    let corner = |cell: f32| {
        let bits = hash_cell(IVec3::X * cell as i32);
        let distance = x - cell;
        let slope = (1 + (bits & 7)) as f32 * if bits & 8 == 0 { 1.0 } else { -1.0 };
        (1.0 - distance * distance).powi(4) * slope * distance
    };
    0.395 * (corner(x.floor()) + corner(x.floor() + 1.0))
}

/// Returns three-dimensional simplex noise, from about -1 to 1.
///
/// The four corners of the simplex are computed at once, one in each lane of a `Vec4`.
pub fn simplex3(point: Vec3) -> f32 {
    let point = Vec3A::from(point);
    let cell = (point + point.element_sum() * (1.0 / 3.0)).floor();
    let inside = point - cell + cell.element_sum() * (1.0 / 6.0);
    // The order of the coordinates picks the simplex, whose middle two corners are `first` and `second`.
    let x_leads = inside.x >= inside.y;
    let y_leads = inside.y >= inside.z;
    let z_leads = inside.z > inside.x;
    let first = IVec3::new((x_leads & !z_leads).into(), (y_leads & !x_leads).into(), (z_leads & !y_leads).into());
    let second = IVec3::new((x_leads | !z_leads).into(), (y_leads | !x_leads).into(), (z_leads | !y_leads).into());

    let lanes = |axis: usize| {
        Vec4::new(0.0, 1.0 / 6.0 - first[axis] as f32, 2.0 / 6.0 - second[axis] as f32, -0.5) + inside[axis]
    };
    let x = lanes(0);
    let y = lanes(1);
    let z = lanes(2);
    let origin = cell_key(cell.as_ivec3());
    let gradient = |step| GRADIENTS[(mix_bits(origin.wrapping_add(cell_key(step))) >> 28) as usize];
    let gradients =
        Mat4::from_cols(gradient(IVec3::ZERO), gradient(first), gradient(second), gradient(IVec3::ONE)).transpose();
    let falloff = (0.6 - (x * x + y * y + z * z)).max(Vec4::ZERO);
    32.0 * (falloff * falloff * falloff * falloff)
        .dot(x * gradients.x_axis + y * gradients.y_axis + z * gradients.z_axis)
}

/// The midpoints of a cube's twelve edges. Four appear twice, so that four bits can choose one.
const GRADIENTS: [Vec4; 16] = {
    let mut gradients = [Vec4::ZERO; 16];
    let mut index = 0;
    while index < 16 {
        let a = 1.0 - 2.0 * (index & 1) as f32;
        let b = 1.0 - (index & 2) as f32;
        gradients[index] =
            [Vec4::new(a, b, 0.0, 0.0), Vec4::new(a, 0.0, b, 0.0), Vec4::new(0.0, a, b, 0.0)][index / 4 % 3];
        index += 1;
    }
    gradients
};

/// Sums `noise` at the frequencies 1, 2, 4 and so on, each with half the amplitude of the last.
/// The sum is scaled back to the range of `noise`.
pub fn fractal(octaves: u32, noise: impl Fn(f32) -> f32) -> f32 {
    let frequencies = (0..octaves.clamp(1, 12)).map(|octave| (1 << octave) as f32);
    frequencies.clone().map(|frequency| noise(frequency) / frequency).sum::<f32>()
        / frequencies.map(f32::recip).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_smooth_centred_and_fills_its_range() {
        for noise in [simplex1, |x| simplex3(x * Vec3::new(1.0, 0.37, -0.71))] as [fn(f32) -> f32; 2] {
            let samples: Vec<_> = (-20_000..20_000).map(|step| noise(step as f32 / 100.0)).collect();
            assert!(samples.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.1));
            assert!((0.7..=1.0).contains(&samples.iter().fold(0.0, |max, sample| sample.abs().max(max))));
            assert!(samples.iter().sum::<f32>().abs() / 40_000.0 < 0.03);
        }
    }
}
