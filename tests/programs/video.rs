//! Tests of video, with clips that ffmpeg makes and GStreamer plays.

use image::RgbImage;
use rustix::process::Signal;
use serde_json::json;
use walld_fixtures::{MATERIAL, MODEL, TexFile, animated, scene, solid};

use crate::audio_server::AudioServer;
use crate::desktop::{Desktop, FIRST, WALLD, failed, footprint, succeeded, wait_for};

const COLORS: [[u8; 3]; 3] = [[200, 40, 40], [40, 160, 80], [128; 3]];
const H264: &str = "-c:v libx264 -pix_fmt yuv420p -colorspace bt709";

/// Encodes a clip into the scenes folder, and returns its bytes. It shows three stripes of `COLORS`, above a bar whose
/// grey is 8 levels brighter in each frame, and it plays a tone of 500 Hz.
fn write_clip(desktop: &Desktop, name: &str, (fps, frames): (u32, u32), options: &str) -> Vec<u8> {
    let channel = |index: usize| {
        let [a, b, c] = COLORS.map(|color| color[index]);
        format!("'if(gte(Y,90),mod(8*N,256),if(lt(X,106),{a},if(lt(X,213),{b},{c})))'")
    };
    let matrix = if options.contains("bt709") { "bt709" } else { "bt601" };
    let range = if options.contains("range pc") { "pc" } else { "tv" };
    let video_filter = format!(
        "color=s=320x180:r={fps},format=gbrp,geq=r={}:g={}:b={},scale=out_color_matrix={matrix}:out_range={range},format=yuv420p",
        channel(0),
        channel(1),
        channel(2),
    );
    let path = desktop.path("config/walld/scenes").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut ffmpeg = desktop.command("ffmpeg");
    ffmpeg.args(["-v", "error"]);
    ffmpeg.args(["-f", "lavfi", "-i", &video_filter]);
    ffmpeg.args(["-f", "lavfi", "-i", "sine=500:r=48000,volume=4,pan=stereo|c0=c0|c1=c0"]);
    ffmpeg.args(["-t", &(f64::from(frames) / f64::from(fps)).to_string()]).args(options.split(' ')).arg(&path);
    succeeded(&ffmpeg.output().expect("scripts/test installs ffmpeg"));
    std::fs::read(path).unwrap()
}

fn has_stripes(image: &RgbImage) -> bool {
    let is_near =
        |(x, color): (u32, [u8; 3])| image.get_pixel(x, 40).0.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 3);
    [50, 160, 270].into_iter().zip(COLORS).all(is_near)
}

/// Reads the index of a clip's frame from the grey of its bar.
fn frame_index(image: &RgbImage) -> u32 {
    (u32::from(image.get_pixel(160, 140).0[1]) + 4) / 8
}

fn render(desktop: &Desktop, name: &str, time: f64) -> RgbImage {
    let arguments =
        ["render", name, "-o", "frame.png", "--size", "320x180", "--fit", "stretch", "--time", &time.to_string()];
    succeeded(&desktop.command(WALLD).args(arguments).output().unwrap());
    image::open(desktop.path("frame.png")).unwrap().into_rgb8()
}

#[test]
fn each_format_gives_the_right_colours_and_the_frame_that_is_due() {
    let desktop = Desktop::new();
    for (name, options) in [
        ("a.mp4", H264),
        ("untagged.mov", "-c:v libx264 -pix_fmt yuv420p"),
        ("full.mkv", "-c:v libx264 -pix_fmt yuv420p -colorspace bt709 -color_range pc"),
        ("deep.mp4", "-c:v libx264 -pix_fmt yuv444p10le -colorspace bt709"),
        ("a.webm", "-c:v libvpx-vp9 -pix_fmt yuv420p -crf 10 -colorspace bt709"),
    ] {
        write_clip(&desktop, name, (10, 30), options);
        for (time, frame) in [(0.0, 0), (1.75, 17), (5.95, 29)] {
            let image = render(&desktop, name, time);
            assert!(has_stripes(&image), "{name}: {:?}", [50, 160, 270].map(|x| image.get_pixel(x, 40)));
            assert_eq!(frame_index(&image), frame, "{name} at {time}");
        }
    }
    let rotate = "-v error -i config/walld/scenes/a.mp4 -c copy -metadata:s:v rotate=90 rotated.mp4";
    succeeded(&desktop.command("ffmpeg").args(rotate.split(' ')).output().unwrap());
    let extract_frame = "-v error -i rotated.mp4 -frames 1 -s 320x180 upright.png";
    succeeded(&desktop.command("ffmpeg").args(extract_frame.split(' ')).output().unwrap());
    let actual = render(&desktop, "./rotated.mp4", 0.0);
    let expected = image::open(desktop.path("upright.png")).unwrap().into_rgb8();
    for (x, y) in [(40, 20), (40, 160), (280, 20), (280, 160)] {
        assert!(actual.get_pixel(x, y).0[0].abs_diff(expected.get_pixel(x, y).0[0]) < 8, "{x}, {y}");
    }
}

#[test]
fn a_lone_clip_loads_no_driver_until_it_must_be_shown_much_smaller() {
    let desktop = Desktop::with_daemon();
    write_clip(&desktop, "a.mp4", (10, 30), H264);
    desktop.ctl("set a");
    for frames in [10..20, 0..10] {
        desktop.wait_for_image(FIRST, |image| has_stripes(image) && frames.contains(&frame_index(image)));
    }
    assert!(desktop.json("status")["gpu"].is_null());
    let libraries = std::fs::read_to_string(desktop.proc_path("maps")).unwrap();
    assert!(!libraries.contains("vulkan") && !libraries.contains("libEGL"));

    desktop.sway("output * mode 96x54");
    desktop.wait_for_status(|status| status["gpu"].is_string());
    desktop.wait_for_motion(FIRST);
}

#[test]
fn a_clip_loops_200_times_in_flat_memory() {
    let mut desktop = Desktop::new();
    write_clip(&desktop, "loop/a.mp4", (30, 6), H264);
    desktop.write(&[("scenes/loop/project.json", br#"{"type": "video", "file": "a.mp4"}"#)]);
    desktop.start_daemon();
    desktop.ctl("set loop");
    desktop.wait_for_image(FIRST, has_stripes);
    desktop.ctl("speed 2");
    let footprints = [20.0, 120.0, 220.0].map(|loops| {
        desktop.wait_for_status(|status| status["outputs"][0]["time"].as_f64() > Some(loops * 0.2));
        let helper = wait_for("one helper", || Some(desktop.helpers()).filter(|helpers| helpers.len() == 1));
        [footprint(&desktop.proc_path("")), footprint(&helper[0])]
    });
    for ([memory, files], [later_memory, later_files]) in footprints[0].into_iter().zip(footprints[2]) {
        assert!(later_memory < memory + 1024 && later_files <= files + 2, "{footprints:?}");
    }
    desktop.ctl("speed 1");
    for frame in 0..6 {
        desktop.wait_for_image(FIRST, |image| has_stripes(image) && frame_index(image) == frame);
    }
    assert_eq!(desktop.output(0)["errors"], json!([]));
    assert!(!std::fs::read_to_string(desktop.proc_path("maps")).unwrap().contains("libgst"));
}

#[test]
fn a_clip_that_outgrows_the_decoders_queues_loops_in_each_container() {
    let desktop = Desktop::with_daemon();
    for name in ["a.mp4", "a.mkv"] {
        write_clip(&desktop, name, (30, 64), H264);
        desktop.ctl(&format!("set {name}"));
        desktop.ctl("speed 3");
        desktop.wait_for_status(|status| status["outputs"][0]["time"].as_f64() > Some(7.0));
        for frames in [0..8, 24..32, 0..8] {
            desktop.wait_for_image(FIRST, |image| frames.contains(&frame_index(image)));
        }
        assert_eq!(desktop.output(0)["errors"], json!([]));
    }
}

#[test]
fn a_clip_draws_only_new_frames_plays_its_sound_and_is_idle_while_paused_or_hidden() {
    let desktop = Desktop::with_daemon();
    let server = AudioServer::start(&desktop);
    write_clip(&desktop, "slow.mp4", (2, 30), H264);
    desktop.configure("rules.fullscreen = 'run'\ndefault.scene = 'slow'");
    desktop.ctl("volume 100");
    server.wait_for_tone(500.0, 0.5, 0.5);
    let before = desktop.output(0);
    let after = desktop.wait_for_status(|status| {
        status["outputs"][0]["time"].as_f64() > before["time"].as_f64().map(|time| time + 2.0)
    });
    let increase = |key: &str| after["outputs"][0][key].as_f64().unwrap() - before[key].as_f64().unwrap();
    assert!(increase("frames") <= 2.0 * increase("time") + 2.0, "{before} {after}");

    desktop.ctl("pause");
    desktop.assert_fully_idle();
    assert_eq!(
        frame_index(&desktop.screenshot(FIRST)),
        (2.0 * desktop.output(0)["time"].as_f64().unwrap()) as u32 % 30
    );
    desktop.ctl("resume");
    let window = desktop.open_fullscreen_window();
    desktop.wait_for_status(|status| status["outputs"][0]["state"] == "hidden");
    desktop.assert_fully_idle();
    drop(window);
    desktop.wait_for_motion(FIRST);
    desktop.ctl("speed 2");
    server.wait_for_tone(1000.0, 0.5, 0.5);
    desktop.ctl("stop");
    wait_for("the helpers to end", || desktop.helpers().is_empty().then_some(()));
    desktop.ctl("resume");
    desktop.wait_for_motion(FIRST);
}

#[test]
fn a_video_texture_follows_its_script_and_outlives_its_decoder() {
    let desktop = Desktop::with_daemon();
    let tex =
        TexFile { flags: 0x22, lz4: true, ..TexFile::new([320, 180], &write_clip(&desktop, "a.mp4", (10, 30), H264)) };
    let script = "export function init() {
        const video = thisLayer.getVideoTexture();
        video.loop = false; video.rate = 2; video.setCurrentTime(video.duration - 1);
        video.addEndedCallback(() => video.setCurrentTime(0.75));
    }
    export function applyUserProperties({again}) {
        const video = thisLayer.getVideoTexture();
        if (again) { video.loop = true; video.play(); }
    }";
    let dot = solid(json!({"size": "2 2", "origin": animated(json!("0 2 0"), &[(0, 0.0), (40, 160.0)], json!({}))}));
    let layer =
        json!({"image": MODEL.0, "size": "160 90", "origin": "80 45 0", "alpha": {"value": 1, "script": script}});
    desktop.write(&[
        ("scenes/tex/scene.json", &scene(json!([layer, dot]))),
        ("scenes/tex/project.json", br#"{"general": {"properties": {"again": {"type": "bool", "value": false}}}}"#),
        ("scenes/tex/models/a.json", MODEL.1),
        ("scenes/tex/materials/a.json", MATERIAL.1),
        ("scenes/tex/materials/a.tex", &tex.bytes()),
    ]);
    desktop.ctl("set tex");
    desktop.wait_for_image(FIRST, |image| has_stripes(image) && frame_index(image) == 7);

    desktop.ctl("prop again true");
    for signal in [Signal::KILL, Signal::STOP] {
        desktop.replace_helper_by(signal);
        desktop.wait_for_status(|status| status["outputs"][0]["errors"][0].is_null());
        let before = frame_index(&desktop.screenshot(FIRST));
        desktop.wait_for_image(FIRST, |image| has_stripes(image) && frame_index(image) != before);
    }
    assert!(
        desktop.log().contains("a.tex: walld-media") && desktop.log().contains("a.tex: its decoder does not answer")
    );
}

#[test]
fn a_missing_codec_names_its_package_and_a_bad_file_leaves_the_old_wallpaper() {
    let desktop = Desktop::with_daemon();
    let whole = write_clip(&desktop, "a.mp4", (10, 10), H264);
    let no_h264 = "avdec_h264:NONE,openh264dec:NONE,vah264dec:NONE,vaapih264dec:NONE,nvh264dec:NONE";
    let check =
        desktop.command(WALLD).env("GST_PLUGIN_FEATURE_RANK", no_h264).args(["check", "a.mp4"]).output().unwrap();
    assert!(failed(&check).contains("no decoder for video/x-h264; install gstreamer1.0-libav"), "{}", failed(&check));

    write_clip(&desktop, "song.mp4", (10, 10), "-vn");
    let playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.mp4\n#EXT-X-ENDLIST\n";
    desktop.write(&[
        ("scenes/cut.mp4", &whole[..whole.len() / 2]),
        ("scenes/empty.mp4", b""),
        ("scenes/list.mp4", playlist),
    ]);
    for name in ["song.mp4", "cut.mp4", "empty.mp4", "list.mp4"] {
        let error = desktop.ctl_error(&format!("set {name}"));
        assert!(error.contains(name) && !error.contains("install") && !error.contains("walld-media"), "{error}");
    }
    desktop.wait_for_color(FIRST, [16; 3]);

    desktop.write(&[("scenes/part/scene.json", &scene(json!([{"image": "a.mp4"}]))), ("scenes/part/a.mp4", b"")]);
    desktop.ctl("set part");
    assert!(desktop.output(0)["gaps"][0].as_str().unwrap().contains("a.mp4"));
}
