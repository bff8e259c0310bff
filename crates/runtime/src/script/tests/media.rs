//! Sound layers, the spectrum and now playing.

use walld_base::anim::spectrum::{BANDS, SILENCE};
use walld_fixtures::{PARTICLE_MATERIAL, particles};
use walld_scene::{NowPlaying, Playback, Song};

use super::*;

fn sounding(mut layer: Value) -> Run {
    layer["sound"] = layer.get("sound").cloned().unwrap_or(json!(["a.ogg"]));
    let mut run = Run::new(json!([layer]), &[("a.ogg", ""), ("b.ogg", "")]);
    run.instance.state_mut().set_audible(true);
    run
}

impl Run {
    fn take(&self) -> Option<u64> {
        self.instance.state().takes().next().map(|take| take.id)
    }

    fn end_take(&mut self) -> &mut Self {
        let take = self.take().unwrap();
        self.instance.state_mut().end_take(take);
        self
    }

    fn next_tick(&mut self) -> Option<u64> {
        self.instance.update_draw_list();
        self.instance.forecast(TICK, self.now)
    }
}

#[test]
fn one_file_loops_by_itself_and_several_are_drawn_in_turn_without_the_broken_ones() {
    let mut run = sounding(json!({"volume": 0.5}));
    assert!(run.instance.state().takes().map(|take| (take.loops, take.gain)).eq([(true, 0.25)]));
    assert_eq!(run.ticks(1).next_tick(), None);

    let mut run = sounding(json!({"sound": ["a.ogg", "b.ogg", "missing.ogg"]}));
    let drawn = |run: &mut Run| {
        let file =
            |_| run.end_take().instance.state().takes().map(|take| take.file.name().to_owned()).collect::<String>();
        (0..64).map(file).collect::<std::collections::BTreeSet<_>>().len()
    };
    assert_eq!(drawn(&mut run), 2);
    let take = run.take().unwrap();
    run.instance.state_mut().fail_take(take);
    assert_eq!(drawn(&mut run), 1);
    assert_eq!(run.instance.scene().gaps, ["missing file: missing.ogg"]);
}

#[test]
fn a_random_sound_rests_on_the_scenes_step_and_only_while_it_can_be_heard() {
    let mut run = sounding(json!({"playbackmode": "random", "mintime": 1, "maxtime": 1}));
    run.instance.start_at(0.0, 2.0);
    assert_eq!((run.ticks(1).end_take().take(), run.next_tick()), (None, Some(4)));
    run.ticks(2).instance.state_mut().set_audible(false);
    assert_eq!((run.ticks(50).take(), run.next_tick()), (None, None));
    run.instance.state_mut().set_audible(true);
    assert_eq!([run.ticks(1).take(), run.ticks(1).take()], [None, Some(2)]);
}

#[test]
fn a_script_plays_pauses_and_stops_a_single_sound() {
    let source = "const steps = ['play', 'pause', 'play', 'stop', 'play'];
        export function update() { thisLayer[steps.shift()](); note(Number(thisLayer.isPlaying())); }";
    let mut run = sounding(json!({"playbackmode": "Single", "startsilent": true, "volume": js(json!(1), source)}));
    assert_eq!(run.take(), None);
    assert_eq!([(); 5].map(|()| run.ticks(1).take()), [Some(1), Some(1), Some(1), None, Some(2)]);
    assert_eq!((run.end_take().take(), run.notes()), (None, "1;0;1;0;1;"));
}

#[test]
fn audio_buffers_are_refilled_in_place_in_both_languages() {
    let in_js = "const {left, average} = engine.registerAudioBuffers(engine.AUDIO_RESOLUTION_32);
        export function update() { assert(left instanceof Float32Array && left.length === 32); return left[1] + average[1] + left[0]; }";
    let in_lua = "local audio = engine:registerAudioBuffers(32) local left, average = audio.left, audio.average
        function update() assert(#left == 32) return left[2] + average[2] + left[1] end";
    for mut run in [Run::of_js(in_js), Run::of(in_lua)] {
        let mut bands = SILENCE;
        bands[0][3] = 1.0;
        run.instance.state_mut().hear(bands);
        assert!(run.instance.state().listens());
        assert_eq!((run.ticks(1).alpha(), run.next_tick()), (1.5, Some(1)));
        run.instance.state_mut().hear(SILENCE);
        assert_eq!((run.ticks(1).alpha(), run.notes()), (0.0, ""));
    }
}

#[test]
fn an_emitter_follows_the_sound_and_silence_brings_the_scene_to_rest() {
    let file = particles(
        json!({"emitter": [{"name": "sphererandom", "distancemax": 0, "rate": 8, "audioprocessingmode": 3}]}),
    );
    let files = [
        ("p.json", str::from_utf8(&file).unwrap()),
        (PARTICLE_MATERIAL.0, str::from_utf8(PARTICLE_MATERIAL.1).unwrap()),
    ];
    let mut run = Run::new(json!([{"particle": "p.json", "origin": "80 45 0"}]), &files);
    assert_eq!((run.ticks(4).next_tick(), run.instance.state().listens()), (None, true));
    let silent = run.instance.draw_list().items.len();
    run.instance.state_mut().hear([[1.0; BANDS]; 2]);
    assert_eq!((run.ticks(4).next_tick(), run.instance.draw_list().items.len()), (Some(1), silent + 1));
    run.instance.state_mut().hear(SILENCE);
    assert_eq!(run.ticks(90).next_tick(), None);
}

#[test]
fn only_what_has_changed_is_told_and_the_position_moves_once_a_second() {
    let source = "function mediaPropertiesChanged(event) note('title', event.title) end
        function mediaPlaybackChanged(event) note('state', event.state) end
        function mediaTimelineChanged(event) note(event.position // 1) end";
    let mut run = Run::of(source);
    let song = Song { title: "A".into(), duration: 12.0, ..Song::default() };
    let playing = NowPlaying { playback: Playback::Playing, song, position: 10.0, rate: 1.0, ..NowPlaying::default() };
    run.instance.tell_now_playing(&playing);
    assert_eq!(run.ticks(1).next_tick(), Some(7));
    assert_eq!(run.ticks(40).next_tick(), None);
    assert_eq!(run.notes(), "state 0;title ;0.0;state 1;title A;10.0;11.0;12.0;");
}
