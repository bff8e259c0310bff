//! Tests of the formats that are decoded in this process, on files that the libraries' encoders make.

use std::io::Cursor;

use ::gif::DisposalMethod::{Background, Keep, Previous};
use ::png::{BitDepth, ColorType, ScaledFloat};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{AnimationDecoder, DynamicImage, ImageEncoder, ImageFormat, RgbImage};
use moxcms::ColorProfile;
use walld_fixtures::{CARD_SIZE, card, card_difference};

use super::*;

const PALETTE: [u8; 12] = [0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255];

fn read(name: &str, bytes: &[u8]) -> Result<RgbImage, ErrorKind> {
    let blob = Blob::from_bytes(name, bytes);
    probe(&blob)?;
    Ok(DynamicImage::from(decode(&blob, DecodeOptions::default())?).into_rgb8())
}

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn all_frames(bytes: &[u8]) -> (ImageInfo, Vec<RgbaImage>) {
    let blob = Blob::from_bytes("a", bytes);
    let (info, mut frames) = (probe(&blob).unwrap(), frames(&blob).unwrap());
    let mut patched = RgbaImage::new(info.size[0], info.size[1]);
    let next = |_| {
        let (frame, touched) = frames.next_frame().unwrap();
        for row in touched.row_byte_ranges(frame.width()) {
            (*patched)[row.clone()].copy_from_slice(&(**frame)[row]);
        }
        assert_eq!(patched, *frame, "only the touched part has changed");
        frame.clone()
    };
    let frames = info.durations.iter().map(next).collect();
    (info, frames)
}

/// Writes a PNG whose images all have the same size. `set_up` adds the chunks that come first.
fn png_of(depth: BitDepth, images: &[RgbImage], set_up: impl FnOnce(&mut ::png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut bytes, images[0].width(), images[0].height());
    encoder.set_color(ColorType::Rgb);
    encoder.set_depth(depth);
    set_up(&mut encoder);
    let mut writer = encoder.write_header().unwrap();
    for image in images {
        // The low byte differs from the high one, so that reading the wrong one shows.
        let samples = image.iter().flat_map(|&level| [level, 128].into_iter().take(depth as usize / 8));
        writer.write_image_data(&Vec::from_iter(samples)).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

fn gif_of(frames: &[::gif::Frame], repeat: Option<::gif::Repeat>) -> Vec<u8> {
    let mut encoder = ::gif::Encoder::new(Vec::new(), 8, 6, &PALETTE).unwrap();
    repeat.into_iter().for_each(|repeat| encoder.set_repeat(repeat).unwrap());
    frames.iter().for_each(|frame| encoder.write_frame(frame).unwrap());
    encoder.into_inner().unwrap()
}

fn gif_part(left: u16, top: u16, color: u8, delay: u16) -> ::gif::Frame<'static> {
    ::gif::Frame { left, top, delay, ..::gif::Frame::from_indexed_pixels(4, 3, vec![color; 12], None) }
}

#[test]
fn each_format_is_read_whatever_its_name_and_its_depth() {
    use ImageFormat::{Bmp, Jpeg, Png, Pnm, Qoi, Tga, Tiff, WebP};
    for format in [Bmp, Jpeg, Png, Pnm, Qoi, Tga, Tiff, WebP] {
        let shown = read(if format == Tga { "a.TGA" } else { "a.gif" }, &encode(card(0), format)).unwrap();
        assert!(card_difference(&shown, &card(0)) <= 2, "{format:?}");
    }
    let grey = DynamicImage::from(card(0)).grayscale();
    for (image, format) in [(grey.clone(), Jpeg), (grey.to_luma16().into(), Png), (grey.to_rgb16().into(), Tiff)] {
        assert!(card_difference(&read("a", &encode(image, format)).unwrap(), &grey.to_rgb8()) <= 1, "{format:?}");
    }
}

#[test]
fn a_picture_that_lacks_only_its_end_is_shown_and_a_half_copied_one_is_not() {
    for (format, end_bytes) in
        [(ImageFormat::Png, 12), (ImageFormat::Png, 3), (ImageFormat::Gif, 1), (ImageFormat::Qoi, 8)]
    {
        let whole = encode(card(0), format);
        assert_eq!(read("a", &whole[..whole.len() - end_bytes]).unwrap(), card(0), "{format:?}");
        assert!(read("a", &whole[..whole.len() * 2 / 3]).unwrap_err().to_string().contains("cut short"), "{format:?}");
    }
}

#[test]
fn a_profile_is_converted_to_srgb_unless_a_shader_wants_the_numbers() {
    fn with_profile(mut encoder: impl ImageEncoder, profile: &ColorProfile) {
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        encoder.write_image(&[200, 80, 60].repeat(256), 16, 16, image::ExtendedColorType::Rgb8).unwrap();
    }
    let profiles = [(ColorProfile::new_display_p3(), [216, 69, 50]), (ColorProfile::new_srgb(), [200, 80, 60])];
    for (profile, expected) in profiles {
        let [mut jpeg, mut png, mut webp] = Default::default();
        with_profile(JpegEncoder::new_with_quality(&mut jpeg, 100), &profile);
        with_profile(PngEncoder::new(&mut png), &profile);
        with_profile(WebPEncoder::new_lossless(&mut webp), &profile);
        for bytes in [jpeg, png, webp] as [Vec<u8>; 3] {
            for (converts_colors, expected) in [(true, expected), (false, [200, 80, 60])] {
                let options = DecodeOptions { converts_colors, ..DecodeOptions::default() };
                let shown = decode(&Blob::from_bytes("a", &bytes), options).unwrap()[(8, 8)].0;
                assert!(shown.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{shown:?} for {expected:?}");
            }
        }
    }
}

#[test]
fn the_gamma_and_the_code_points_of_a_png_are_converted() {
    let flat = [RgbImage::from_pixel(2, 2, [200, 80, 60].into())];
    let with_gamma = |gamma| png_of(BitDepth::Eight, &flat, |png| png.set_source_gamma(ScaledFloat::new(gamma)));
    assert_eq!(read("a", &with_gamma(1.0)).unwrap()[(0, 0)].0, [229, 152, 133]);
    assert_eq!(read("a", &with_gamma(0.45455)).unwrap(), flat[0]);

    let mut bytes = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(::png::chunk::cICP, &[12, 13, 0, 1]).unwrap();
    writer.write_image_data(&flat[0]).unwrap();
    writer.finish().unwrap();
    assert_eq!(read("a", &bytes).unwrap()[(0, 0)].0, [216, 69, 50]);
}

#[test]
fn a_panorama_is_scaled_as_it_is_read() {
    let wide = image::imageops::resize(&card(0), 65_500, 48, image::imageops::Nearest);
    for format in [ImageFormat::Jpeg, ImageFormat::Png] {
        let blob = Blob::from_bytes("a", &encode(wide.clone(), format));
        assert_eq!(probe(&blob).unwrap().scaling, Scaling::Reducible);
        let shown = decode(&blob, DecodeOptions { max_scale: 0.25, ..DecodeOptions::default() }).unwrap();
        assert_eq!(shown.dimensions(), (16_375, 12));
        assert!(card_difference(&DynamicImage::from(shown).into_rgb8(), &card(0)) <= 3, "{format:?}");
    }
}

#[test]
fn an_apng_plays_at_any_depth_and_never_shows_its_fallback() {
    for (depth, count, has_fallback) in
        [(BitDepth::Sixteen, 3, false), (BitDepth::Eight, 3, true), (BitDepth::Eight, 1, true)]
    {
        let images = Vec::from_iter(has_fallback.then(|| card(9)).into_iter().chain((0..count).map(card)));
        let bytes = png_of(depth, &images, |png| {
            png.set_animated(count as u32, 2).unwrap();
            png.set_sep_def_img(has_fallback).unwrap();
            png.set_frame_delay(1, 4).unwrap();
        });
        assert!(card_difference(&read("a", &bytes).unwrap(), &card(0)) <= 1);
        let (info, frames) = all_frames(&bytes);
        assert_eq!((info.size, info.plays), (CARD_SIZE.into(), Some(2)));
        assert_eq!(info.durations, vec![0.25; if count > 1 { count } else { 0 }]);
        for (number, frame) in frames.into_iter().enumerate() {
            assert!(card_difference(&DynamicImage::from(frame).into_rgb8(), &card(number)) <= 1);
        }
    }
}

#[test]
fn a_gif_of_partial_frames_composites_as_in_the_image_crate() {
    let parts = [(0, 0, Keep), (2, 1, Previous), (3, 2, Background), (6, 4, Keep), (1, 1, Keep)];
    let frames = parts.into_iter().zip(1..).map(|((left, top, dispose), index)| {
        let pixels = Vec::from_iter((0..12).map(|pixel| (pixel + index) % 4));
        ::gif::Frame { left, top, dispose, ..::gif::Frame::from_indexed_pixels(4, 3, pixels, Some(0)) }
    });
    let bytes = gif_of(&Vec::from_iter(frames), None);
    let expected = image::codecs::gif::GifDecoder::new(Cursor::new(&bytes)).unwrap().into_frames();
    assert_eq!(all_frames(&bytes).1, Vec::from_iter(expected.map(|frame| frame.unwrap().into_buffer())));
}

#[test]
fn what_lies_between_the_frames_of_a_gif_is_skipped() {
    let first = gif_of(&[gif_part(0, 0, 1, 25)], None);
    let whole = gif_of(&[gif_part(0, 0, 1, 25), gif_part(4, 3, 2, 25)], None);
    let (before, after) = whole.split_at(first.len() - 1);
    for between in [&b"\0"[..], b"!\x2a\x05hello\0", b"!\xfe\x05hello\0"] {
        assert_eq!(all_frames(&[before, between, after].concat()), all_frames(&whole));
    }
}

#[test]
fn a_gif_loops_unless_it_gives_a_count_or_is_one_picture_in_parts() {
    use ::gif::Repeat::{Finite, Infinite};
    let plays =
        |delay, repeat| all_frames(&gif_of(&[gif_part(0, 0, 1, delay), gif_part(4, 0, 2, delay)], repeat)).0.plays;
    let cases = [plays(0, Some(Infinite)), plays(5, None), plays(5, Some(Finite(2))), plays(0, None)];
    assert_eq!(cases, [None, None, Some(3), Some(1)]);
}
