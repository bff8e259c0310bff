//! Seeded random numbers and noise. The same seed always gives the same scene.

use fearless_simd::{Level, dispatch};
use glam::{IVec3, UVec3, Vec2, Vec3};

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
    let UVec3 { x, y, z } = cell.as_uvec3();
    x.wrapping_mul(0x8da6_b343).wrapping_add(y.wrapping_mul(0xd816_3841)).wrapping_add(z.wrapping_mul(0xcb1a_b31f))
}

/// Ken Perlin's table from his reference implementation. Wallpaper Engine's particles use it, and with another table a
/// stream would swing to other sides at other times.
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240,
    21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88,
    237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83,
    111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216,
    80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186,
    3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17,
    182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129,
    22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238,
    210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184,
    84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195,
    78, 66, 215, 61, 156, 180,
];

#[inline]
fn permuted(index: i32) -> i32 {
    PERMUTATION[index as u8 as usize].into()
}

/// Returns one-dimensional simplex noise, from -1 to 1.
#[inline]
pub fn simplex1(x: f32) -> f32 {
    let corner = |cell: f32| {
        let bits = permuted(cell as i32);
        let distance = x - cell;
        let slope = (1 + (bits & 7)) as f32 * if bits & 8 == 0 { 1.0 } else { -1.0 };
        (1.0 - distance * distance).powi(4) * slope * distance
    };
    0.395 * (corner(x.floor()) + corner(x.floor() + 1.0))
}

/// Returns two-dimensional simplex noise, from about -1 to 1. As in Wallpaper Engine, nearly all its gradients are
/// steeper along x.
pub fn simplex2(point: Vec2) -> f32 {
    const SKEW: f32 = 0.366_025_4;
    const UNSKEW: f32 = 0.211_324_87;
    let cell = (point + point.element_sum() * SKEW).floor();
    let inside = point - cell + cell.element_sum() * UNSKEW;
    let corner = |step: Vec2| {
        let [column, row] = (cell + step).as_ivec2().to_array();
        let bits = permuted(column.wrapping_add(permuted(row)));
        let sign = |bit: i32| if bits & bit == 0 { 1.0 } else { -1.0 };
        let gradient =
            if bits & 0x3c == 0 { Vec2::new(sign(1), 2.0 * sign(2)) } else { Vec2::new(2.0 * sign(2), sign(1)) };
        let offset = inside - step + step.element_sum() * UNSKEW;
        (0.5 - offset.length_squared()).max(0.0).powi(4) * gradient.dot(offset)
    };
    45.230_65 * (corner(Vec2::ZERO) + corner(if inside.x > inside.y { Vec2::X } else { Vec2::Y }) + corner(Vec2::ONE))
}

/// Returns three-dimensional simplex noise, from about -1 to 1.
pub fn simplex3(point: Vec3) -> f32 {
    branchless_simplex3(point.to_array())
}

/// Writes [`simplex3`] of many points, whose coordinates are in three lists.  This is several times as fast.
pub fn simplex3_of_each([xs, ys, zs]: [&[f32]; 3], noise: &mut [f32]) {
    // The loop is compiled once for each set of vector instructions, and gives the same numbers with all.
    dispatch!(Level::new(), _ => {
        for (((noise, &x), &y), &z) in noise.iter_mut().zip(xs).zip(ys).zip(zs) {
            *noise = branchless_simplex3([x, y, z]);
        }
    });
}

#[inline(always)]
fn branchless_simplex3([x, y, z]: [f32; 3]) -> f32 {
    let skew = (x + y + z) * (1.0 / 3.0);
    let ((cell_x, column), (cell_y, row), (cell_z, layer)) = (floor(x + skew), floor(y + skew), floor(z + skew));
    let unskew = (cell_x + cell_y + cell_z) * (1.0 / 6.0);
    let inside = [x - cell_x + unskew, y - cell_y + unskew, z - cell_z + unskew];
    let origin = cell_key(IVec3::new(column, row, layer));

    // The order of the coordinates picks the simplex, and so its middle two corners.
    let x_leads = inside[0] >= inside[1];
    let y_leads = inside[1] >= inside[2];
    let z_leads = inside[2] > inside[0];
    let first = [x_leads & !z_leads, y_leads & !x_leads, z_leads & !y_leads];
    let second = [x_leads | !z_leads, y_leads | !x_leads, z_leads | !y_leads];
    32.0 * (simplex3_corner(origin, inside, [false; 3], 0.0)
        + simplex3_corner(origin, inside, first, 1.0 / 6.0)
        + simplex3_corner(origin, inside, second, 2.0 / 6.0)
        + simplex3_corner(origin, inside, [true; 3], 3.0 / 6.0))
}

/// Returns what one corner adds to the noise. `step` leads to it from the cell whose key is `origin`.
#[inline(always)]
fn simplex3_corner(origin: u32, inside: [f32; 3], step: [bool; 3], unskew: f32) -> f32 {
    let x = inside[0] + (unskew - f32::from(step[0]));
    let y = inside[1] + (unskew - f32::from(step[1]));
    let z = inside[2] + (unskew - f32::from(step[2]));
    let bits =
        mix_bits(origin.wrapping_add(cell_key(IVec3::new(step[0].into(), step[1].into(), step[2].into())))) >> 28;

    // The gradient is the midpoint of one of a cube's twelve edges. Two bits choose its plane, and two its signs.
    let plane = bits >> 2;
    let one = if plane == 2 { y } else { x };
    let other = if (plane == 1) | (plane == 2) { z } else { y };
    let slope = if bits & 1 == 0 { one } else { -one } + if bits & 2 == 0 { other } else { -other };
    let falloff = (0.6 - (x * x + y * y + z * z)).max(0.0);
    (falloff * falloff) * (falloff * falloff) * slope
}

/// Rounds down, to a float and to an integer. Unlike a cast, this becomes vector instructions. It is exact up to 2²².
#[inline(always)]
fn floor(value: f32) -> (f32, i32) {
    // Floats of this size are whole numbers, and their bits count up with them.
    const WHOLE: f32 = 12_582_912.0;
    let nearest = value + WHOLE;
    let shifted = nearest - f32::from(nearest - WHOLE > value);
    (shifted - WHOLE, shifted.to_bits().wrapping_sub(WHOLE.to_bits()).cast_signed())
}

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

    #[test]
    fn noise_in_batches_is_that_of_single_points() {
        let mut random = Random::new(1);
        let [xs, ys, zs] = [(); 3].map(|()| [(); 101].map(|()| 200.0 * random.next_f32() - 100.0));
        let mut noise = [0.0; 101];
        simplex3_of_each([&xs, &ys, &zs], &mut noise);
        assert_eq!(noise, std::array::from_fn(|index| simplex3(Vec3::new(xs[index], ys[index], zs[index]))));
    }
}
