//! A page's sound, the spectrum, what is playing, and the pointer.

use serde_json::json;

use super::{add_site, told};
use crate::audio_server::{AudioServer, wav};
use crate::desktop::{Desktop, FIRST, wait_until};
use crate::mouse::Mouse;
use crate::services::{Player, Track};
use crate::{BLUE, GREEN, RED, flat_png};

#[test]
fn elements_and_audio_contexts_play_at_the_volume_of_walld() {
    let desktop = Desktop::with_daemon();
    let server = AudioServer::start(&desktop);
    let script = "document.body.innerHTML = '<audio src=tone.wav autoplay loop></audio>';
        const context = new AudioContext(), oscillator = new OscillatorNode(context, { frequency: 1000 });
        oscillator.connect(new GainNode(context, { gain: 0.25 })).connect(context.destination);
        oscillator.start();
        document.body.firstChild.onplaying = ({ target }) => tell('playing', target.volume);";
    add_site(&desktop, json!({}), script);
    // The file is longer than the part of it that one request gets.
    desktop.write(&[("scenes/site/tone.wav", &wav(440.0, 20.0, 2))]);
    desktop.ctl("set site");
    assert_eq!(told(&desktop, "playing", 1), 1);
    assert_eq!([440.0, 1000.0].map(|hertz| server.amplitude(hertz, 0.3)), [0.0; 2]);

    desktop.ctl("volume 50");
    server.wait_for_tone(440.0, 0.25, 0.2);
    server.wait_for_tone(1000.0, 0.125, 0.2);
    desktop.ctl("pause");
    wait_until("silence", || server.amplitude(440.0, 0.2) == 0.0);
    desktop.ctl("resume");
    server.wait_for_tone(440.0, 0.25, 0.2);
}

#[test]
fn the_spectrum_is_zeros_until_there_is_a_tone() {
    let desktop = Desktop::with_daemon();
    let server = AudioServer::start(&desktop);
    let script = "wallpaperRegisterAudioListener((bands) => {
        const peak = Math.max(...bands);
        if (bands.length === 128) paint(peak === 0 ? 'blue' : bands[32] === peak && bands[96] === peak ? 'lime' : 'red');
    });";
    add_site(&desktop, json!({"supportsaudioprocessing": true}), script);
    desktop.configure("audio_capture = true\ndefault.scene = '#101010'");
    desktop.ctl("set site");
    desktop.wait_for_color(FIRST, BLUE);
    let tone = server.play(1011.0);
    desktop.wait_for_color(FIRST, GREEN);
    drop(tone);
    desktop.wait_for_color(FIRST, BLUE);
}

#[test]
fn a_page_hears_of_the_song_its_cover_and_clicks() {
    let mut desktop = Desktop::new();
    let mouse = Mouse::plug_into(&desktop);
    desktop.start_daemon();
    let script = "wallpaperRegisterMediaPropertiesListener(({ title }) => title && tell('title', title));
        wallpaperRegisterMediaPlaybackListener(({ state }) => state === wallpaperMediaIntegration.PLAYBACK_PAUSED && tell('paused', state));
        wallpaperRegisterMediaTimelineListener(({ position, duration }) => position > 30 && tell('duration', duration));
        wallpaperRegisterMediaThumbnailListener(({ thumbnail, primaryColor }) => {
            paint(`url(${thumbnail})`);
            tell('colour', primaryColor);
        });
        onclick = ({ clientX, clientY }) => tell('click', [clientX, clientY]);";
    add_site(&desktop, json!({}), script);
    desktop.write(&[("cover.png", &flat_png(RED))]);
    desktop.ctl("set site");
    let art_url = &format!("file://{}", desktop.path("config/walld/cover.png").display());
    let player = Player::start(&desktop, "a", Track { status: "Playing", title: "A song", art_url });
    // The cursor covers a part of the screen.
    desktop.wait_for_image(FIRST, |image| image[(300, 9)].0 == RED);
    assert_eq!(
        ["title", "colour", "duration"].map(|name| told(&desktop, name, 1)),
        [json!("A song"), json!("#ff0000"), json!(180)]
    );
    desktop.wait_for_states(&["still"]);
    player.change(Track { status: "Paused", title: "A song", art_url });
    assert_eq!(told(&desktop, "paused", 1), 2);

    mouse.click(25, 50);
    assert_eq!(told(&desktop, "click", 1), json!([80, 90]));
}
