//! Converts colours that a transfer curve and three primaries describe to sRGB, and maps the tones of HDR.
//!
//! Pictures are converted here. Videos are converted by `nv12.wgsl`, which has the same formulas.

use glam::{Mat3, Vec3};
use moxcms::{
    Chromaticity, CicpColorPrimaries, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients,
    TransferCharacteristics,
};
use serde::{Deserialize, Serialize};

/// BT.2408 puts the white of ordinary content at this many nits.
const REFERENCE_WHITE_NITS: f32 = 203.0;
/// HLG is shown as on a display of this many nits, whose system gamma is 1.2.
const HLG_PEAK_NITS: f32 = 1000.0;
/// Light up to this fraction of the reference white is kept as it is. The range above is left for the highlights.
const KNEE: f32 = 0.6;
/// Primaries whose matrix is this near to the identity are those of sRGB.
const GAMUT_TOLERANCE: f32 = 0.005;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ColorConversion {
    pub transfer: Transfer,
    /// The columns of the matrix from linear light in the source's primaries to that in sRGB's.
    pub gamut: [[f32; 3]; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Transfer {
    Srgb,
    /// Light is the stored value to this power.
    Gamma(f32),
    Pq,
    Hlg,
}

impl ColorConversion {
    /// Takes the code points of ITU-T H.273. Returns `None` for sRGB, and for what players show as sRGB: the curve of
    /// BT.709, and the primaries of standard-definition television.
    pub fn from_cicp(primaries: u8, transfer: u8) -> Option<Self> {
        let transfer = match transfer {
            5 => Transfer::Gamma(2.8),
            8 => Transfer::Gamma(1.0),
            16 => Transfer::Pq,
            17 => Transfer::Gamma(2.6),
            18 => Transfer::Hlg,
            _ => Transfer::Srgb,
        };
        let primaries = match primaries {
            2 if transfer.is_hdr() => Some(CicpColorPrimaries::Bt2020),
            5..=7 => None,
            code => CicpColorPrimaries::try_from(code).ok(),
        };
        let to_profile = |color_primaries| {
            ColorProfile::new_from_cicp(CicpProfile {
                color_primaries,
                transfer_characteristics: TransferCharacteristics::Srgb,
                matrix_coefficients: MatrixCoefficients::Identity,
                full_range: true,
            })
        };
        Self::new(transfer, primaries.filter(|code| ColorPrimaries::try_from(*code).is_ok()).map(to_profile))
    }

    /// Takes the x and y of white, red, green and blue, if they are not those of sRGB.
    pub fn from_chromaticities(transfer: Transfer, points: Option<[[f32; 2]; 4]>) -> Option<Self> {
        let to_profile = |points: [[f32; 2]; 4]| {
            let [white, red, green, blue] = points.map(|[x, y]| Chromaticity::new(x, y));
            let mut profile = ColorProfile::new_srgb();
            profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
            profile
        };
        Self::new(transfer, points.map(to_profile))
    }

    /// Only the primaries of `source` count.
    fn new(transfer: Transfer, source: Option<ColorProfile>) -> Option<Self> {
        let gamut = source.map(|source| {
            let rows = source.transform_matrix(&ColorProfile::new_srgb()).v;
            Mat3::from_cols_array_2d(&rows.map(|row| row.map(|number| number as f32))).transpose()
        });
        let gamut = gamut.filter(|gamut| gamut.is_finite() && !gamut.abs_diff_eq(Mat3::IDENTITY, GAMUT_TOLERANCE));
        (transfer != Transfer::Srgb || gamut.is_some())
            .then(|| Self { transfer, gamut: gamut.unwrap_or(Mat3::IDENTITY).to_cols_array_2d() })
    }

    pub fn is_finite(&self) -> bool {
        !matches!(self.transfer, Transfer::Gamma(gamma) if !gamma.is_finite())
            && self.gamut.as_flattened().iter().all(|number| number.is_finite())
    }

    /// Takes what [`Transfer::decode`] gives for each channel, and returns linear sRGB from 0 to 1.
    #[inline]
    pub fn to_linear_srgb(&self, mut light: Vec3) -> Vec3 {
        if self.transfer == Transfer::Hlg {
            light *= HLG_PEAK_NITS / REFERENCE_WHITE_NITS * light.dot(Vec3::new(0.2627, 0.678, 0.0593)).powf(0.2);
        }
        light = (Mat3::from_cols_array_2d(&self.gamut) * light).max(Vec3::ZERO);
        let brightest = light.max_element();
        if self.transfer.is_hdr() && brightest > KNEE {
            // All three channels are scaled alike, which keeps the hue.
            let excess = (brightest - KNEE) / (1.0 - KNEE);
            light *= (KNEE + (1.0 - KNEE) * excess / (1.0 + excess)) / brightest;
        }
        light.min(Vec3::ONE)
    }
}

impl Transfer {
    pub fn is_hdr(self) -> bool {
        matches!(self, Self::Pq | Self::Hlg)
    }

    /// Returns the light for a stored value from 0 to 1. For PQ, 1 is the reference white.
    pub fn decode(self, stored: f32) -> f32 {
        match self {
            Self::Srgb if stored <= 0.04045 => stored / 12.92,
            Self::Srgb => ((stored + 0.055) / 1.055).powf(2.4),
            Self::Gamma(gamma) => stored.powf(gamma),
            Self::Pq => {
                let root = stored.powf(1.0 / 78.84375);
                let fraction = (root - 0.8359375).max(0.0) / (18.851_563 - 18.6875 * root);
                fraction.powf(1.0 / 0.159_301_76) * 10_000.0 / REFERENCE_WHITE_NITS
            }
            Self::Hlg if stored <= 0.5 => stored * stored / 3.0,
            Self::Hlg => (((stored - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
        }
    }
}

pub fn encode_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(primaries: u8, transfer: u8, stored: [f32; 3]) -> [u8; 3] {
        let conversion = ColorConversion::from_cicp(primaries, transfer).unwrap();
        let light = conversion.to_linear_srgb(stored.map(|value| conversion.transfer.decode(value)).into());
        light.to_array().map(|light| (encode_srgb(light) * 255.0).round() as u8)
    }

    #[test]
    fn display_p3_is_converted_and_ordinary_video_is_left_alone() {
        assert_eq!(convert(12, 13, [200.0, 80.0, 60.0].map(|level| level / 255.0)), [216, 69, 50]);
        assert!([(1, 1), (1, 13), (2, 2), (6, 6)].iter().all(|&(a, b)| ColorConversion::from_cicp(a, b).is_none()));
    }

    /// BT.2408 gives 38% for a grey card of 26 nits in both systems, and 58% and 75% for the reference white.
    #[test]
    fn hdr_keeps_its_middle_tones_and_leaves_room_above_white() {
        for (transfer, white) in [(16, 0.58), (18, 0.75)] {
            let levels = [0.0, 0.38, white, 1.0].map(|stored| convert(9, transfer, [stored; 3])[1]);
            assert!(matches!(levels, [0, 99..=102, 229..=233, 249..=255]), "{levels:?}");
        }
    }
}
