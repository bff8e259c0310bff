//! Sound layers, the spectrum and the media callbacks.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use walld_base::anim::spectrum::{BANDS, SILENCE};
use walld_fixtures::particles;
use walld_scene::{NowPlaying, PlaybackStatus, Song};

use super::support::{TICK_SECONDS, TestScene, js, particle_files};

fn audible_scene(mut layer: Value) -> TestScene {
    layer["sound"] = layer.get("sound").cloned().unwrap_or(json!(["a.ogg"]));
    let mut test = TestScene::new(json!([layer]), &[("a.ogg", ""), ("b.ogg", "")]);
    test.instance.state_mut().set_audible(true);
    test
}

impl TestScene {
    /// Returns the id of the sound that is playing.
    fn sound_id(&self) -> Option<u64> {
        self.instance.state().sound_instances().next().map(|sound| sound.id)
    }

    fn end_sound(&mut self) -> &mut Self {
        let sound = self.sound_id().unwrap();
        self.instance.state_mut().finish_sound(sound);
        self
    }

    fn ticks_until_change(&mut self) -> Option<u64> {
        self.instance.update_draw_list();
        self.instance.ticks_until_change(TICK_SECONDS, self.now)
    }
}

#[test]
fn one_sound_file_loops_and_several_are_picked_at_random_except_broken_ones() {
    let mut test = audible_scene(json!({"volume": 0.5}));
    assert!(test.instance.state().sound_instances().map(|sound| (sound.loops, sound.gain)).eq([(true, 0.25)]));
    assert_eq!(test.ticks(1).ticks_until_change(), None);

    let mut test = audible_scene(json!({"sound": ["a.ogg", "b.ogg", "missing.ogg"]}));
    let count_files_played = |test: &mut TestScene| {
        let file = |_| {
            test.end_sound()
                .instance
                .state()
                .sound_instances()
                .map(|sound| sound.file.name().to_owned())
                .collect::<String>()
        };
        (0..64).map(file).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(count_files_played(&mut test), 2);
    let sound = test.sound_id().unwrap();
    test.instance.state_mut().fail_sound(sound);
    assert_eq!(count_files_played(&mut test), 1);
    assert_eq!(test.instance.scene().gaps, ["missing file: missing.ogg"]);
}

#[test]
fn a_random_sound_waits_in_scene_time_and_only_while_audible() {
    let mut test = audible_scene(json!({"playbackmode": "random", "mintime": 1, "maxtime": 1}));
    test.instance.start_at(0.0, 2.0);
    assert_eq!((test.ticks(1).end_sound().sound_id(), test.ticks_until_change()), (None, Some(4)));
    test.ticks(2).instance.state_mut().set_audible(false);
    assert_eq!((test.ticks(50).sound_id(), test.ticks_until_change()), (None, None));
    test.instance.state_mut().set_audible(true);
    assert_eq!([test.ticks(1).sound_id(), test.ticks(1).sound_id()], [None, Some(2)]);
}

#[test]
fn a_script_plays_pauses_and_stops_a_single_sound() {
    let source = "const steps = ['play', 'pause', 'play', 'stop', 'play'];
        export function update() { thisLayer[steps.shift()](); note(Number(thisLayer.isPlaying())); }";
    let mut test =
        audible_scene(json!({"playbackmode": "Single", "startsilent": true, "volume": js(json!(1), source)}));
    assert_eq!(test.sound_id(), None);
    assert_eq!([(); 5].map(|()| test.ticks(1).sound_id()), [Some(1), Some(1), Some(1), None, Some(2)]);
    assert_eq!((test.end_sound().sound_id(), test.notes()), (None, "1;0;1;0;1;"));
}

#[test]
fn audio_buffers_are_refilled_in_place_in_both_languages() {
    let in_js = "const {left, average} = engine.registerAudioBuffers(engine.AUDIO_RESOLUTION_32);
        export function update() { assert(left instanceof Float32Array && left.length === 32); return left[1] + average[1] + left[0]; }";
    let in_lua = "local audio = engine:registerAudioBuffers(32) local left, average = audio.left, audio.average
        function update() assert(#left == 32) return left[2] + average[2] + left[1] end";
    for mut test in [TestScene::js(in_js), TestScene::lua(in_lua)] {
        let mut bands = SILENCE;
        bands[0][3] = 1.0;
        test.instance.state_mut().set_spectrum(bands);
        assert!(test.instance.state().uses_spectrum());
        assert_eq!((test.ticks(1).alpha(), test.ticks_until_change()), (1.5, Some(1)));
        test.instance.state_mut().set_spectrum(SILENCE);
        assert_eq!((test.ticks(1).alpha(), test.notes()), (0.0, ""));
    }
}

#[test]
fn an_emitter_reacts_to_the_spectrum_and_silence_lets_the_scene_sleep() {
    let file = particles(
        json!({"emitter": [{"name": "sphererandom", "distancemax": 0, "rate": 8, "audioprocessingmode": 3}]}),
    );
    let files = particle_files("p.json", &file);
    let mut test = TestScene::new(json!([{"particle": "p.json", "origin": "80 45 0"}]), &files);
    assert_eq!((test.ticks(4).ticks_until_change(), test.instance.state().uses_spectrum()), (None, true));
    let items_in_silence = test.instance.draw_list().items.len();
    test.instance.state_mut().set_spectrum([[1.0; BANDS]; 2]);
    assert_eq!(
        (test.ticks(4).ticks_until_change(), test.instance.draw_list().items.len()),
        (Some(1), items_in_silence + 1)
    );
    test.instance.state_mut().set_spectrum(SILENCE);
    assert_eq!(test.ticks(90).ticks_until_change(), None);
}

#[test]
fn only_changed_media_events_are_sent_and_the_position_moves_once_a_second() {
    let source = "function mediaPropertiesChanged(event) note('title', event.title) end
        function mediaPlaybackChanged(event) note('state', event.state) end
        function mediaTimelineChanged(event) note(event.position // 1) end";
    let mut test = TestScene::lua(source);
    let song = Song { title: "A".into(), duration: 12.0, ..Song::default() };
    let playing =
        NowPlaying { playback: PlaybackStatus::Playing, song, position: 10.0, rate: 1.0, ..NowPlaying::default() };
    test.instance.set_now_playing(&playing);
    assert_eq!(test.ticks(1).ticks_until_change(), Some(7));
    assert_eq!(test.ticks(40).ticks_until_change(), None);
    assert_eq!(test.notes(), "state 0;title ;0.0;state 1;title A;10.0;11.0;12.0;");
}
