//! Tests of sound layers and the spectrum, on a real audio server.

use image::RgbImage;
use rustix::process::Signal;
use serde_json::{Value, json};
use walld_fixtures::{borrowed, effect, scene, solid};

use crate::audio_server::{AudioServer, wav};
use crate::desktop::{Desktop, FIRST, wait_for};
use crate::services::Service;

const WAV_HEADER_BYTES: usize = 44;

fn desktop_with_sound(layer: Value, file: &[u8]) -> Desktop {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/song/scene.json", &scene(json!([layer]))), ("scenes/song/a.wav", file)]);
    desktop.ctl("set song");
    desktop
}

#[test]
fn a_sound_layer_loops_without_a_gap_once_there_is_a_volume_and_silence_closes_the_device() {
    let desktop = desktop_with_sound(json!({"sound": ["a.wav"], "volume": 0.8}), &wav(440.0, 0.25, 2));
    let server = AudioServer::start(&desktop);
    let status = desktop.json("status");
    assert_eq!((&status["volume"], &status["muted"], desktop.helpers().len()), (&json!(0), &json!(true), 0));

    desktop.ctl("volume 100");
    server.wait_for_tone(440.0, 0.32, 1.5);
    desktop.ctl("volume -50");
    server.wait_for_tone(440.0, 0.16, 0.3);
    for (silence, undo) in [("mute", "unmute"), ("pause", "resume")] {
        desktop.ctl(silence);
        server.wait_for_streams("sink-inputs", 0);
        desktop.assert_fully_idle();
        desktop.ctl(undo);
        server.wait_for_tone(440.0, 0.16, 0.3);
    }

    desktop.configure("rules.battery = 'mute'\ndefault.scene = '#101010'");
    let power = Service::upower(&desktop, true);
    server.wait_for_streams("sink-inputs", 0);
    power.set_on_battery(false);
    server.wait_for_tone(440.0, 0.16, 0.3);
    desktop.ctl("set #000000");
    wait_for("the helper to end", || desktop.helpers().is_empty().then_some(()));
}

#[test]
fn a_sound_goes_on_where_it_was_after_its_helper_dies_or_hangs() {
    // Only the first four seconds have the lower tone.
    let mut file = wav(880.0, 120.0, 2);
    let opening = wav(440.0, 4.0, 2);
    file[WAV_HEADER_BYTES..opening.len()].copy_from_slice(&opening[WAV_HEADER_BYTES..]);
    let desktop = desktop_with_sound(json!({"sound": "a.wav"}), &file);
    let server = AudioServer::start(&desktop);
    desktop.ctl("volume 100");
    server.wait_for_tone(440.0, 0.5, 0.2);
    server.wait_for_tone(880.0, 0.5, 2.0);
    for signal in [Signal::KILL, Signal::STOP] {
        desktop.replace_helper_by(signal);
        server.wait_for_streams("sink-inputs", 1);
        assert!(server.amplitude(440.0, 1.0) < 0.05);
        server.wait_for_tone(880.0, 0.5, 0.2);
    }
    assert_eq!(desktop.json("status")["errors"], json!([]));
}

#[test]
fn a_random_sound_plays_again_after_its_delay_and_a_mono_one_is_quieter() {
    let desktop = desktop_with_sound(
        json!({"sound": "a.wav", "playbackmode": "random", "mintime": 1, "maxtime": 1}),
        &wav(880.0, 1.5, 1),
    );
    let server = AudioServer::start(&desktop);
    desktop.ctl("volume 100");
    for _ in 0..2 {
        server.wait_for_tone(880.0, 0.298, 0.2);
        server.wait_for_streams("sink-inputs", 0);
    }
}

#[test]
fn a_missing_server_or_a_broken_file_costs_only_that_sound() {
    let desktop = desktop_with_sound(json!({"sound": ["a.wav", "b.wav"]}), &wav(440.0, 2.0, 2));
    desktop.write(&[("scenes/song/b.wav", b"no sound")]);
    desktop.ctl("reload");
    desktop.ctl("unmute");
    desktop.wait_for_status(|status| {
        status["errors"][0].as_str().is_some_and(|error| error.starts_with("no sound: cannot reach"))
    });
    let server = AudioServer::start(&desktop);
    server.wait_for_tone(440.0, 0.25, 0.2);
    assert_eq!(desktop.json("status")["errors"], json!([]));

    desktop.write(&[("scenes/song/scene.json", &scene(json!([{"sound": "b.wav"}, {"sound": "a.wav"}])))]);
    desktop.wait_for_status(|status| {
        status["outputs"][0]["errors"][0].as_str().is_some_and(|error| error.contains("b.wav: "))
    });
    server.wait_for_tone(440.0, 0.25, 0.2);
}

#[test]
fn the_volume_is_checked_and_remembered() {
    let mut desktop = Desktop::with_daemon();
    assert!(desktop.ctl_error("volume 101").contains("from 0 to 100"));
    for command in ["volume 95", "volume +10", "mute", "volume -30"] {
        desktop.ctl(command);
    }
    desktop.stop_daemon();
    desktop.start_daemon();
    assert!(desktop.ctl("status").contains("Volume: 70, muted"));
}

/// Writes the scene `bars`, which shows the spectrum in three rows: from a WGSL shader, an effect and a script. Each
/// of the 64 bands is five pixels wide.
fn write_spectrum_scene(desktop: &Desktop) {
    let wgsl = b"fn background(pos: vec2f) -> vec4f { return vec4f(vec3f(audio_band(i32(pos.x / 5.0)).x), 1.0); }";
    let files = effect(
        "bars",
        "uniform float g_AudioSpectrum64Right[64];
        void main() { gl_FragColor = vec4(CAST3(g_AudioSpectrum64Right[int(v_TexCoord.x * 64.0)]), 1.0); }",
    );
    let script = "const {average} = engine.registerAudioBuffers(64);
        export function update() {
            const loudest = Math.max(...average);
            return new Vec3(loudest > 0.5 ? 2.5 * average.indexOf(loudest) + 1.25 : -9, 15, 0);
        }";
    let objects = json!([
        {"shader": "bars.wgsl", "size": "160 30", "origin": "80 75 0"},
        solid(json!({"size": "160 30", "effects": [{"file": "effects/bars.json"}]})),
        solid(json!({"size": "2.5 30", "origin": {"value": "-9 15 0", "script": script}})),
    ]);
    let files = files.into_iter().chain([("scene.json".into(), scene(objects)), ("bars.wgsl".into(), wgsl.into())]);
    desktop.write(&borrowed(&files.map(|(name, bytes)| (format!("scenes/bars/{name}"), bytes)).collect::<Vec<_>>()));
}

/// Returns the brightest band in each row of the scene `bars`, if any is bright.
fn peaks(image: &RgbImage) -> [Option<u32>; 3] {
    let level = |row, band| image.get_pixel(5 * band + 2, row).0[0];
    [30, 90, 150].map(|row| (0..64).max_by_key(|&band| level(row, band)).filter(|&band| level(row, band) > 128))
}

#[test]
fn a_tone_peaks_in_its_band_and_only_the_monitor_is_recorded_while_it_is_wanted() {
    let desktop = Desktop::with_daemon();
    let server = AudioServer::start(&desktop);
    write_spectrum_scene(&desktop);
    let tone = server.play(1011.0);
    desktop.ctl("set bars");
    assert_eq!((&desktop.wait_for_last_frame(0)["gaps"], desktop.helpers().len()), (&json!([]), 0));

    desktop.configure("audio_capture = true\ndefault.scene = '#101010'");
    desktop.wait_for_image(FIRST, |image| peaks(image) == [Some(32); 3]);
    for signal in [Signal::KILL, Signal::STOP] {
        desktop.replace_helper_by(signal);
        desktop.wait_for_status(|status| status["errors"][0].is_null());
        desktop.wait_for_image(FIRST, |image| peaks(image) == [Some(32); 3]);
    }
    let window = desktop.open_fullscreen_window();
    server.wait_for_streams("source-outputs", 0);
    drop(window);
    drop(tone);
    desktop.wait_for_color(FIRST, [0; 3]);
    desktop.wait_for_last_frame(0);
    server.wait_for_streams("source-outputs", 0);

    let second = server.ctl("load-module module-null-sink sink_name=second norewinds=1");
    server.ctl("set-default-sink second");
    let _tone = server.play(230.0);
    desktop.wait_for_image(FIRST, |image| peaks(image) == [Some(9); 3]);
    server.ctl(&format!("unload-module {}", second.trim()));
    let field = |line: &str, column| line.split('\t').nth(column).map(String::from);
    let monitor = server
        .ctl("list short sources")
        .lines()
        .find(|line| line.contains("first.monitor"))
        .and_then(|line| field(line, 0));
    assert_eq!(wait_for("a recording", || field(&server.ctl("list short source-outputs"), 1)), monitor.unwrap());
}

#[test]
fn a_loopback_alone_keeps_no_recording_open() {
    let desktop = Desktop::with_daemon();
    let server = AudioServer::start(&desktop);
    server.ctl("load-module module-null-sink sink_name=equaliser");
    server.ctl("load-module module-loopback source=equaliser.monitor sink=first");
    write_spectrum_scene(&desktop);
    desktop.configure("audio_capture = true\ndefault.scene = 'bars'");
    let tone = server.play(1011.0);
    // One of them is the loopback's own.
    server.wait_for_streams("source-outputs", 2);
    drop(tone);
    server.wait_for_streams("source-outputs", 1);
}
