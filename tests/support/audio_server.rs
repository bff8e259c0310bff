//! A private PulseAudio with a null sink, on which tests play and record tones.

use std::f64::consts::TAU;
use std::io::Read;
use std::process::Stdio;

use glam::DVec2;
use walld_fixtures::le_bytes;

use crate::desktop::{Desktop, Process, succeeded, wait_until};

const SAMPLE_RATE: u32 = 48_000;
/// The fraction by which a recorded tone's amplitude may differ from the expected one.
const AMPLITUDE_TOLERANCE: f32 = 0.03;

pub struct AudioServer<'a> {
    desktop: &'a Desktop,
    _process: Process,
}

impl<'a> AudioServer<'a> {
    /// Starts a server with a sink named `first`, and a default source named `microphone`.
    pub fn start(desktop: &'a Desktop) -> Self {
        let socket_module =
            format!("module-native-protocol-unix auth-anonymous=1 socket={}", desktop.path("pulse.sock").display());
        let mut command = desktop.command("pulseaudio");
        command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "-L", &socket_module]);
        command.args(["-L", "module-null-sink sink_name=first rate=48000 norewinds=1"]);
        command.args(["-L", "module-null-source source_name=microphone"]);
        let process = Process::start(command.stderr(Stdio::null()));
        wait_until("pulseaudio", || {
            desktop.command("pactl").args(["set-default-source", "microphone"]).output().unwrap().status.success()
        });
        Self { desktop, _process: process }
    }

    /// Runs `pactl` with the words of `line`, and returns what it printed.
    pub fn ctl(&self, line: &str) -> String {
        succeeded(&self.desktop.command("pactl").args(line.split(' ')).output().unwrap())
    }

    /// Waits until there are `count` streams of a kind, which is `sink-inputs` or `source-outputs`.
    pub fn wait_for_streams(&self, kind: &str, count: usize) {
        wait_until(kind, || self.ctl(&format!("list short {kind}")).lines().count() == count);
    }

    /// Plays a tone on the default sink for a minute, or until the process is dropped.
    pub fn play(&self, hertz: f32) -> Process {
        let name = format!("tone-{hertz}.wav");
        std::fs::write(self.desktop.path(&name), wav(hertz, 60.0, 2)).unwrap();
        Process::start(self.desktop.command("paplay").args(["--latency-msec=300", &name]))
    }

    /// Waits until a recording of `seconds` is this tone throughout, with no gap or jump.
    #[track_caller]
    pub fn wait_for_tone(&self, hertz: f32, amplitude: f32, seconds: f32) {
        wait_until("a tone", || (self.amplitude(hertz, seconds) / amplitude - 1.0).abs() < AMPLITUDE_TOLERANCE);
    }

    /// Records for `seconds`, and returns the amplitude of one tone.
    pub fn amplitude(&self, hertz: f32, seconds: f32) -> f32 {
        amplitude_at(&self.record(seconds), hertz)
    }

    /// Records the left channel of what the first sink plays.
    fn record(&self, seconds: f32) -> Vec<f32> {
        const CHANNELS: usize = 2;
        let mut command = self.desktop.command("parec");
        command.args(["-d", "first.monitor", "--latency-msec=50"]);
        command.args(["--format=float32le", "--rate=48000", "--channels=2"]);
        let mut recorder = Process::start(command.stdout(Stdio::piped()));

        let frame_count = (seconds * SAMPLE_RATE as f32) as usize;
        let mut bytes = vec![0; frame_count * CHANNELS * size_of::<f32>()];
        recorder.0.stdout.take().unwrap().read_exact(&mut bytes).unwrap();
        bytes.as_chunks::<4>().0.iter().step_by(CHANNELS).map(|&sample| f32::from_le_bytes(sample)).collect()
    }
}

/// Returns a 16-bit WAV file of a sine at half of full scale.
pub fn wav(hertz: f32, seconds: f32, channels: u32) -> Vec<u8> {
    const FORMAT_CHUNK_LEN: u32 = 16;
    const PCM: u32 = 1;
    const SAMPLE_BITS: u32 = 16;

    let frame_count = (seconds * SAMPLE_RATE as f32) as usize;
    let sample = |index| (phase_at(index, hertz).sin() * 16384.0) as i16;
    let data: Vec<_> =
        (0..frame_count).flat_map(|index| sample(index).to_le_bytes().repeat(channels as usize)).collect();
    let data_len = data.len() as u32;
    let frame_len = channels * SAMPLE_BITS / 8;
    // The second and the last word each hold two 16-bit fields.
    let format = le_bytes(&[
        FORMAT_CHUNK_LEN,
        PCM | channels << 16,
        SAMPLE_RATE,
        SAMPLE_RATE * frame_len,
        frame_len | SAMPLE_BITS << 16,
    ]);
    [&b"RIFF"[..], &le_bytes(&[36 + data_len]), b"WAVEfmt ", &format, b"data", &le_bytes(&[data_len]), &data].concat()
}

/// Returns the amplitude of one frequency, as one term of a Fourier transform.
fn amplitude_at(samples: &[f32], hertz: f32) -> f32 {
    let term = |(index, &sample)| DVec2::from_angle(phase_at(index, hertz)) * f64::from(sample);
    let sum: DVec2 = samples.iter().enumerate().map(term).sum();
    2.0 * sum.length() as f32 / samples.len() as f32
}

/// Returns the phase of a tone at a sample, in radians.
fn phase_at(index: usize, hertz: f32) -> f64 {
    TAU * f64::from(hertz) * index as f64 / f64::from(SAMPLE_RATE)
}
