//! Tests the texture reader on files of every version, and on damaged ones.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use walld_fixtures::{TexFile, le_bytes};

use super::*;

const PIXELS: [u8; 8] = [1, 2, 3, 4, 5, 6, 7, 8];

fn two_pixels() -> TexFile {
    TexFile::new([2, 1], &PIXELS)
}

/// Reads a texture, and decodes its first level to RGBA with the first `active` variants applied.
fn first_level(bytes: &[u8], active: usize) -> Result<(Tex, Vec<u8>), ErrorKind> {
    let blob = Blob::from_bytes("a.tex", bytes);
    let tex = Tex::read(&blob)?;
    let pixels = tex.decode(&blob, &tex.pages[0][0], &tex.variants[..active])?;
    Ok((tex, pixels.into_rgba().into_raw()))
}

#[test]
fn every_layout_gives_the_same_pixels() {
    let png = walld_fixtures::png(&image::RgbaImage::from_raw(2, 1, PIXELS.into()).unwrap());
    let mut files: Vec<_> = (1..=4).map(|version| TexFile { version, ..two_pixels() }).collect();
    files.push(TexFile { lz4: true, ..two_pixels() });
    files.push(TexFile { codec: 13, data: png, ..two_pixels() });
    files.push(TexFile { flags: VOLUME, data: PIXELS.repeat(2), ..two_pixels() });
    for file in files {
        assert_eq!(first_level(&file.bytes(), 0).unwrap().1, PIXELS, "{file:?}");
    }
}

#[test]
fn every_frame_table_gives_the_same_frames() {
    for frames_version in 1..=3 {
        let file = TexFile { frames_version, frames: vec![(0.5, [1., 0., 1., 0., 0., 1.])], ..two_pixels() };
        let (tex, _) = first_level(&file.bytes(), 0).unwrap();
        let expected = SheetFrame { page: 0, seconds: 0.5, origin: [1., 0.], x_axis: [1., 0.], y_axis: [0., 1.] };
        assert_eq!(tex.frames, [expected]);
        assert_eq!(tex.frame_size.is_some(), frames_version == 3);
    }
}

#[test]
fn a_variant_patches_its_rectangle_only_when_active() {
    let variant = [le_bytes(&[1, 7, 3, 0]), b"{\"condition\": \"hat\"}\0".to_vec()].concat();
    let patches = [le_bytes(&[1, 1, 7, 3, 1, 0, 1, 1, u32::MAX, 4]), vec![9; 4]].concat();
    let bytes = TexFile { version: 4, variants: variant, patches, ..two_pixels() }.bytes();
    let (tex, unpatched) = first_level(&bytes, 0).unwrap();
    assert_eq!(tex.variants[0].condition.as_ref().unwrap().key, "hat");
    assert_eq!(unpatched, PIXELS);
    assert_eq!(first_level(&bytes, 1).unwrap().1, [1, 2, 3, 4, 9, 9, 9, 9]);
}

#[test]
fn unsupported_invalid_and_oversized_files_give_different_errors() {
    let error = |file: TexFile| first_level(&file.bytes(), 0).unwrap_err();
    assert!(matches!(error(TexFile { format: 99, ..two_pixels() }), ErrorKind::Unsupported(_)));
    assert!(matches!(error(TexFile { version: 5, ..two_pixels() }), ErrorKind::Unsupported(_)));
    assert!(matches!(error(TexFile { size: [3, 1], ..two_pixels() }), ErrorKind::Invalid(_)));
    assert!(matches!(error(TexFile { size: [16_385, 1], ..two_pixels() }), ErrorKind::Limit { .. }));
}

#[test]
fn every_truncation_is_an_error() {
    let bytes = walld_fixtures::sprite_sheet(&[[255; 4], [0; 4]], 0.1).bytes();
    assert!((0..bytes.len()).all(|len| first_level(&bytes[..len], 0).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_whole_image(index: prop::sample::Index, byte: u8) {
        let mut bytes = TexFile { lz4: true, ..walld_fixtures::sprite_sheet(&[[255; 4], [0; 4]], 0.1) }.bytes();
        *index.get_mut(&mut bytes) = byte;
        if let Ok((tex, pixels)) = first_level(&bytes, 0) {
            prop_assert_eq!(pixels.len() as u32, tex.pages[0][0].width * tex.pages[0][0].height * 4);
        }
    }
}
