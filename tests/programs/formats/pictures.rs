//! The picture formats that go through `walld-picture`, and what any picture does on screen.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use image::imageops;
use walld_fixtures::{CARD_COLORS, card, gif};

use super::{GLASS, Home, card_png, flat, wait_for_card};
use crate::desktop::{Desktop, FIRST, WALLCTL, WALLD, command_in, failed, succeeded};

#[test]
fn avif_jpeg_xl_heic_and_the_rare_kinds_of_jpeg_and_tiff_are_shown() {
    let home = Home::new();
    card(0).save(home.path("0.bmp")).unwrap();
    for (name, command) in [
        ("a.avif", "avifenc --speed 10 --min 0 --max 4 0.png"),
        ("deep.avif", "avifenc --speed 10 --min 0 --max 4 --depth 10 --yuv 420 0.png"),
        ("a.jxl", "cjxl 0.png"),
        ("a.heic", "heif-enc -q 90 -t 32 0.png -o"),
        ("arithmetic.jpg", "cjpeg -quality 95 -arithmetic 0.bmp >"),
        ("progressive.jpg", "cjpeg -quality 95 -arithmetic -progressive 0.bmp >"),
        ("sampled.jpg", "cjpeg -quality 95 -sample 4x1,2x1,1x1 0.bmp >"),
        ("rgb.jpg", "cjpeg -quality 95 -rgb 0.bmp >"),
        ("unended.jpg", "cjpeg -quality 95 0.bmp | head -c -2 >"),
        ("palette.tiff", "ffmpeg -v error -i 0.png -vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse'"),
    ] {
        home.shell(&format!("{command} {name} && cp {name} download"));
        home.assert_shows("./download", &card(0), 5);
        let whole = home.read(name);
        home.write(&format!("config/walld/scenes/{name}"), &whole);
        home.assert_shows(name, &card(0), 5);
        home.write("half", &whole[..whole.len() * 3 / 4]);
        assert!(home.refusal("./half").contains("cut short"), "{name}");
    }
}

#[test]
fn they_are_turned_animated_and_transparent_as_their_files_say() {
    let home = Home::new();
    home.shell("avifenc --speed 10 --irot 1 --imir 1 0.png turned.avif");
    home.assert_shows("turned.avif --size 96x128", &imageops::flip_horizontal(&imageops::rotate270(&card(0))), 12);
    home.shell("avifenc --speed 10 --min 0 --max 4 --fps 4 [0-7].png moving.avif");
    home.assert_plays("moving.avif");
    home.shell("ffmpeg -v error -framerate 4 -i %d.png -plays 0 moving.apng && cjxl -d 0 moving.apng moving.jxl");
    home.assert_plays("moving.jxl");
    home.shell(
        "avifenc --speed 10 glass.png glass.avif && cjxl glass.png glass.jxl && heif-enc glass.png -o glass.heic",
    );
    for name in ["glass.png", "glass.avif", "glass.jxl", "glass.heic"] {
        home.assert_shows(name, &flat(GLASS.1), 3);
    }
}

/// In PQ, the code 97 of 255 is 26 nits, which is an eighth of the reference white.
#[test]
fn an_hdr_picture_is_tone_mapped() {
    let home = Home::new();
    flat([97; 3]).save(home.path("grey.png")).unwrap();
    home.write("grey.ppm", &[&b"P6 8 8 255 "[..], &[97; 192]].concat());
    home.shell("avifenc --speed 10 --depth 10 --cicp 9/16/9 grey.png a.avif");

    home.shell("cjxl -d 0 -x color_space=RGB_D65_202_Rel_PeQ grey.ppm a.jxl");
    flat([150; 3]).save(home.path("bright.png")).unwrap();
    home.shell("avifenc --speed 10 --depth 10 --cicp 9/16/9 bright.png bright.avif");
    for (name, level) in [("a.avif", 101), ("a.jxl", 101), ("bright.avif", 233)] {
        home.assert_shows(name, &flat([level; 3]), 2);
    }
}

#[test]
fn an_svg_is_drawn_at_the_outputs_size_with_its_text_and_reads_no_other_file() {
    let home = Home::new();
    let patch = |(index, [red, green, blue]): (usize, [u8; 3])| {
        format!(
            "<rect x='{}' y='{}' width='4' height='4' fill='rgb({red},{green},{blue})'/>",
            index % 4 * 4,
            index / 4 * 4
        )
    };
    let patches: String = CARD_COLORS.into_iter().enumerate().map(patch).collect();
    let outside = home.path("5.png");
    let drawing = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='16' height='12'>{patches}\
         <rect x='1' width='0.03125' height='1' fill='#fff'/><text x='12' y='1.2' font-size='1.5' fill='#fff'>HHH</text>\
         <image width='16' height='12' href='{}'/></svg>",
        outside.display()
    );
    home.write("a.svg", drawing.as_bytes());
    home.assert_shows("a.svg --size 512x384", &card(0), 0);
    let shown = home.render("a.svg --size 512x384");
    assert_eq!([31, 32, 33].map(|x| shown[(x, 9)].0), [CARD_COLORS[0], [255; 3], CARD_COLORS[0]]);
    assert!((384..512).any(|x| shown[(x, 20)].0 == [255; 3]));
}

#[test]
fn a_panorama_gives_way_to_the_memory_budget() {
    let home = Home::new();
    imageops::resize(&card(0), 65_500, 96, imageops::Nearest).save(home.path("wide.jpg")).unwrap();
    home.write("config/walld/config.toml", b"memory_budget = 8");
    home.assert_shows("wide.jpg --size 1024x96", &card(0), 5);
}

#[test]
fn a_refusal_names_what_the_file_is_or_the_package_that_it_needs() {
    let home = Home::new();
    for (name, bytes, words) in [
        ("a.jpg", &b""[..], "empty"),
        ("b.jpg", b"<!DOCTYPE html><html><body>404", "web page"),
        ("c.png", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("d.png", b"%PDF-1.4\n\x80\x01", "PDF"),
        ("e.pkg", b"Rar!\x1a\x07\x01\0\0\0", "RAR"),
        ("f.mp4", b"notes", "a text file"),
        ("g.png", &[1; 99], "no kind of picture"),
    ] {
        home.write(name, bytes);
        assert!(home.refusal(name).contains(words), "{name}: {}", home.refusal(name));
    }
    // The loader stops at a file of the library's name that is no library, as if there were none.
    home.shell("avifenc --speed 10 0.png a.avif && heif-enc 0.png -o a.heic");
    home.shell("mkdir lib && touch lib/libavif.so.15 lib/libavif.so.16 lib/libheif.so.1");
    for (name, package) in [("a.avif", "install libavif16"), ("a.heic", "install libheif1")] {
        let mut walld = command_in(&home.0, WALLD);
        walld.env("LD_LIBRARY_PATH", home.path("lib")).args(["check", name]);
        assert!(failed(&walld.output().unwrap()).contains(package));
    }
}

#[test]
fn what_is_transparent_follows_the_backdrop_and_an_animation_that_has_ended_rests() {
    let mut desktop = Desktop::new();
    let frames = [[0; 4], [255, 0, 0, 255]]
        .map(|right| image::RgbaImage::from_fn(64, 36, |x, _| if x < 32 { [0; 4].into() } else { right.into() }));
    desktop.write(&[("scenes/still.png", &walld_fixtures::png(&frames[1])), ("scenes/parts.gif", &gif(&frames, 0))]);
    desktop.start_traced_daemon();
    for name in ["still", "parts"] {
        desktop.ctl(&format!("set {name}"));
        for (backdrop, color) in [("#0000ff", [0, 0, 255]), ("#00ff00", [0, 255, 0])] {
            desktop.configure(&format!("theme.backdrop = '{backdrop}'"));
            desktop.wait_for_image(FIRST, |image| [image[(40, 90)].0, image[(280, 90)].0] == [color, [255, 0, 0]]);
        }
    }
    desktop.wait_for_status(|status| status["outputs"][0]["state"] == "still");
    desktop.assert_fully_idle();
}

#[test]
fn a_file_whose_name_is_not_utf_8_is_set_remembered_and_played_in_its_turn() {
    let mut desktop = Desktop::with_daemon();
    let folder = desktop.path("").join(OsStr::from_bytes(b"\xe9t\xe9"));
    let name = OsStr::from_bytes(b"b\xe9.png");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("a.png"), card_png(1)).unwrap();
    std::fs::write(folder.join(name), card_png(2)).unwrap();
    let run = |desktop: &Desktop, program, arguments: &[&str], path: &OsStr| {
        succeeded(&desktop.command(program).current_dir(&folder).args(arguments).arg(path).output().unwrap())
    };
    run(&desktop, WALLD, &["check"], name);
    run(&desktop, WALLCTL, &["set"], name);
    desktop.stop_daemon();
    desktop.start_daemon();
    wait_for_card(&desktop, FIRST, &card(2));
    assert!(desktop.ctl("status").contains(r"b\xe9"));
    run(&desktop, WALLCTL, &["set", "--playlist"], folder.as_os_str());
    wait_for_card(&desktop, FIRST, &card(1));
    desktop.ctl("next");
    wait_for_card(&desktop, FIRST, &card(2));
}

#[test]
fn a_shader_with_a_plain_main_plays() {
    let home = Home::new();
    let body = "vec4(gl_FragCoord.xy / resolution, time / 4.0, 1.0); }";
    let head = "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform float time;\nuniform vec2 resolution;\n";
    for (name, main) in [("a.frag", "void main(void) { gl_FragColor ="), ("b.glsl", "out vec4 c; void main() { c =")] {
        home.write(name, format!("{head}{main} {body}").as_bytes());
        let shown = home.render(&format!("{name} --time 1"));
        assert_eq!([shown[(0, 0)].0, shown[(127, 95)].0], [[1, 254, 64], [254, 1, 64]], "{name}");
    }
}
