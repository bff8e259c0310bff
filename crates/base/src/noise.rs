//! Seeded random numbers and noise. The same seed always gives the same scene.

use glam::{IVec3, Mat4, Vec3, Vec3A, Vec4};

#[derive(Debug, Clone, Default)]
pub struct Random(u32);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(scramble(seed))
    }

    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        scramble(self.0)
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn units(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit())
    }

    /// From -1 to 1 on each axis.
    pub fn signed_units(&mut self) -> Vec3 {
        2.0 * self.units() - 1.0
    }
}

fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

/// FNV-1a, for what is stored and so must be the same in every later build.
pub fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

pub fn hash(cell: IVec3) -> u32 {
    scramble(key(cell))
}

/// The key of a sum of cells is the sum of their keys.
fn key(cell: IVec3) -> u32 {
    let [x, y, z] = cell.as_uvec3().wrapping_mul([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f].into()).to_array();
    x.wrapping_add(y).wrapping_add(z)
}

/// From -1 to 1.
pub fn simplex1(x: f32) -> f32 {
    let corner = |cell: f32| {
        let (bits, distance) = (hash(IVec3::X * cell as i32), x - cell);
        let slope = (1 + (bits & 7)) as f32 * if bits & 8 == 0 { 1.0 } else { -1.0 };
        (1.0 - distance * distance).powi(4) * slope * distance
    };
    0.395 * (corner(x.floor()) + corner(x.floor() + 1.0))
}

/// From about -1 to 1. The four corners of the simplex are the lanes of its vectors.
pub fn simplex3(point: Vec3) -> f32 {
    let point = Vec3A::from(point);
    let cell = (point + point.element_sum() * (1.0 / 3.0)).floor();
    let inside = point - cell + cell.element_sum() * (1.0 / 6.0);
    let (x_leads, y_leads, z_leads) = (inside.x >= inside.y, inside.y >= inside.z, inside.z > inside.x);
    let first = IVec3::new((x_leads & !z_leads).into(), (y_leads & !x_leads).into(), (z_leads & !y_leads).into());
    let second = IVec3::new((x_leads | !z_leads).into(), (y_leads | !x_leads).into(), (z_leads | !y_leads).into());

    let lanes = |axis: usize| {
        Vec4::new(0.0, 1.0 / 6.0 - first[axis] as f32, 2.0 / 6.0 - second[axis] as f32, -0.5) + inside[axis]
    };
    let (x, y, z, origin) = (lanes(0), lanes(1), lanes(2), key(cell.as_ivec3()));
    let gradient = |step| GRADIENTS[(scramble(origin.wrapping_add(key(step))) >> 28) as usize];
    let slopes =
        Mat4::from_cols(gradient(IVec3::ZERO), gradient(first), gradient(second), gradient(IVec3::ONE)).transpose();
    let near = (0.6 - (x * x + y * y + z * z)).max(Vec4::ZERO);
    32.0 * (near * near * near * near).dot(x * slopes.x_axis + y * slopes.y_axis + z * slopes.z_axis)
}

/// The middles of a cube's edges. Four come twice, so that four bits choose one.
const GRADIENTS: [Vec4; 16] = {
    let (mut all, mut index) = ([Vec4::ZERO; 16], 0);
    while index < 16 {
        let (a, b) = (1.0 - 2.0 * (index & 1) as f32, 1.0 - (index & 2) as f32);
        all[index] = [Vec4::new(a, b, 0.0, 0.0), Vec4::new(a, 0.0, b, 0.0), Vec4::new(0.0, a, b, 0.0)][index / 4 % 3];
        index += 1;
    }
    all
};

/// Sums `noise` of each frequency 1, 2, 4 and so on, each half as strong, and keeps its range.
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
            assert!((0.7..=1.0).contains(&samples.iter().fold(0.0, |most, sample| sample.abs().max(most))));
            assert!(samples.iter().sum::<f32>().abs() / 40_000.0 < 0.03);
        }
    }
}
