//! Videos as cameras, editors, browsers and screen recorders write them.

use image::{RgbImage, imageops};
use serde_json::json;
use walld_fixtures::{card, card_difference, patches, scene};

use super::{GLASS, Home, flat};
use crate::desktop::{Desktop, FIRST, wait_until};

const BT709: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// Encodes the eight cards, at four a second.
fn encode(home: &Home, name: &str, options: &str) {
    home.shell(&format!("ffmpeg -v error -y -framerate 4 -i %d.png -pix_fmt yuv420p {options} {name}"));
}

#[test]
fn a_video_is_found_by_its_content_and_plays_whatever_its_timestamps() {
    let home = Home::new();
    for (name, options) in [
        ("a.ogv", "-q:v 9"),
        ("a.flv", "-q:v 1"),
        ("download", "-f mp4"),
        ("mp4.gif", "-f mp4"),
        ("png.mov", "-c:v png -pix_fmt rgb24"),
        ("held.mov", "-r 30 -c:v qtrle -pix_fmt rgb24"),
    ] {
        encode(&home, name, options);
        home.assert_plays(&format!("./{name}"));
    }
}

#[test]
fn a_video_that_starts_late_or_states_no_length_loops_whole() {
    let (home, desktop) = (Home::new(), Desktop::with_daemon());
    for (name, options) in [
        ("late.mkv", "-output_ts_offset 10"),
        ("late.mp4", "-output_ts_offset 1"),
        ("live.webm", "-c:v libvpx -b:v 300k -live 1"),
    ] {
        encode(&home, name, options);
        home.assert_plays(name);
        desktop.ctl("set #000000");
        desktop.ctl(&format!("set --fit stretch {}", home.path(name).display()));
        let (mut turns, mut last) = ([0; 8], None);
        wait_until("every frame to be shown twice", || {
            let shown = desktop.screenshot(FIRST);
            let number = (0..8).find(|&number| card_difference(&shown, &card(number)) <= 8);
            if let Some(number) = number.filter(|_| std::mem::replace(&mut last, number) != number) {
                turns[number] += 1;
            }
            turns.iter().all(|&count| count >= 2)
        });
    }
}

#[test]
fn the_range_is_honoured() {
    let home = Home::new();
    let deep = "libx265 -pix_fmt yuv420p10le";
    for (codec, range) in [("libx264", "pc"), ("libx265", "pc"), ("libx264", "tv"), (deep, "pc"), (deep, "tv")] {
        let filter = format!("scale=out_range={range}:out_color_matrix=bt709");
        encode(&home, "a.mp4", &format!("-c:v {codec} -vf {filter} -color_range {range} {BT709}"));
        home.assert_shows("a.mp4", &card(0), 6);
    }
}

#[test]
fn hdr_is_tone_mapped_and_keeps_the_colours_below_its_highlights() {
    let home = Home::new();
    // This encoder applies the system gamma of HLG to each channel, where BT.2100 applies it to the luminance.
    for (transfer, tolerance) in [("smpte2084", 4), ("arib-std-b67", 20)] {
        let filter = format!(
            "format=gbrp,zscale=tin=iec61966-2-1:pin=bt709:min=gbr:rin=pc:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203"
        );
        let tags = format!("-color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc");
        encode(&home, "a.mp4", &format!("-c:v libx265 -vf {filter} -pix_fmt yuv420p10le {tags}"));
        let (shown, meant) = (patches(&home.render("a.mp4")), patches(&card(0)));
        for index in [0, 2, 3, 5, 10, 11] {
            let is_near = shown[index].iter().zip(meant[index]).all(|(a, b)| a.abs_diff(b) <= tolerance);
            assert!(is_near && shown[8][1] > 210, "{transfer}: {shown:?}");
        }
    }
}

#[test]
fn a_display_matrix_turns_and_mirrors() {
    let home = Home::new();
    encode(&home, "a.mp4", "");
    let mut bytes = home.read("a.mp4");
    let start = bytes.windows(4).rposition(|tag| tag == b"tkhd").unwrap() + 44;
    let transposed = imageops::flip_horizontal(&imageops::rotate90(&card(0)));
    for (matrix, expected) in [
        ([-1, 0, 0, 1], imageops::flip_horizontal(&card(0))),
        ([1, 0, 0, -1], imageops::flip_vertical(&card(0))),
        ([0, 1, -1, 0], imageops::rotate90(&card(0))),
        ([0, 1, 1, 0], transposed),
    ] {
        for (index, number) in [0, 1, 3, 4].into_iter().zip(matrix) {
            bytes[start + 4 * index..][..4].copy_from_slice(&i32::to_be_bytes(number << 16));
        }
        home.write("a.mp4", &bytes);
        let (width, height) = expected.dimensions();
        let shown = home.render(&format!("a.mp4 --fit contain --size {width}x{height}"));
        for corner in [(8, 8), (width - 8, 8), (8, height - 8)] {
            assert!(shown[corner].0.iter().zip(expected[corner].0).all(|(a, b)| a.abs_diff(b) <= 8), "{matrix:?}");
        }
    }
}

#[test]
fn a_large_video_is_filtered_as_it_is_scaled_down_alone_and_as_a_layer() {
    let home = Home::new();
    RgbImage::from_fn(720, 540, |x, _| [if x % 3 == 2 { 220 } else { 40 }; 3].into())
        .save(home.path("lines.png"))
        .unwrap();
    home.shell("mkdir layer && ffmpeg -v error -loop 1 -i lines.png -t 0.1 -crf 8 -pix_fmt yuv420p layer/lines.mp4");
    home.write("layer/scene.json", &scene(json!([{"image": "lines.mp4", "origin": "80 45 0", "size": "160 90"}])));
    for arguments in ["layer/lines.mp4 --size 256x192", "./layer --size 128x96"] {
        let shown = home.render(arguments);
        let levels = Vec::from_iter((8..120).map(|x| shown[(x, 40)][1]));
        // The lines themselves deviate by 85 levels.
        let variance =
            levels.iter().map(|&level| (f64::from(level) - 100.0).powi(2)).sum::<f64>() / levels.len() as f64;
        assert!(variance.sqrt() < 20.0, "{arguments}: {levels:?}");
    }
}

#[test]
fn what_is_transparent_in_a_video_shows_the_backdrop() {
    let home = Home::new();
    home.shell("ffmpeg -v error -loop 1 -r 4 -i glass.png -t 1 -c:v prores_ks -pix_fmt yuva444p10le glass.mov");
    home.assert_shows("glass.mov", &flat(GLASS.1), 6);
}
