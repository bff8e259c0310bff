//! A private PulseAudio with a null sink, and the sounds that tests play on it.

use std::io::Read;
use std::process::Stdio;

use walld_fixtures::words;

use crate::desktop::{Desktop, Process, succeeded, wait_for};

pub const RATE: usize = 48_000;

pub struct AudioServer<'a> {
    desktop: &'a Desktop,
    _process: Process,
}

impl<'a> AudioServer<'a> {
    pub fn start(desktop: &'a Desktop) -> Self {
        let socket =
            format!("module-native-protocol-unix auth-anonymous=1 socket={}", desktop.path("pulse.sock").display());
        let mut command = desktop.command("pulseaudio");
        command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "-L", &socket]);
        command.args(["-L", "module-null-sink sink_name=first rate=48000 norewinds=1"]);
        command.args(["-L", "module-null-source source_name=microphone"]);
        let server = Self { desktop, _process: Process::start(command.stderr(Stdio::null())) };
        let set_default = || desktop.command("pactl").args(["set-default-source", "microphone"]).output().unwrap();
        wait_for("pulseaudio", || set_default().status.success().then_some(()));
        server
    }

    pub fn ctl(&self, line: &str) -> String {
        succeeded(&self.desktop.command("pactl").args(line.split(' ')).output().unwrap())
    }

    pub fn wait_for_streams(&self, kind: &str, count: usize) {
        wait_for(kind, || (self.ctl(&format!("list short {kind}")).lines().count() == count).then_some(()));
    }

    /// A minute of a tone, on the default sink.
    pub fn play(&self, hertz: f32) -> Process {
        let name = format!("tone-{hertz}.wav");
        std::fs::write(self.desktop.path(&name), wav(hertz, 60.0, 2)).unwrap();
        Process::start(self.desktop.command("paplay").args(["--latency-msec=300", &name]))
    }

    /// The left channel of what the first sink plays from now on.
    pub fn record(&self, seconds: f32) -> Vec<f32> {
        let mut command = self.desktop.command("parec");
        command.args([
            "-d",
            "first.monitor",
            "--format=float32le",
            "--rate=48000",
            "--channels=2",
            "--latency-msec=50",
        ]);
        let (mut recorder, mut bytes) =
            (Process::start(command.stdout(Stdio::piped())), vec![0; 8 * (seconds * RATE as f32) as usize]);
        recorder.0.stdout.take().unwrap().read_exact(&mut bytes).unwrap();
        bytes.as_chunks::<4>().0.iter().step_by(2).map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    /// Until a stretch is that tone throughout, with no gap or jump.
    #[track_caller]
    pub fn wait_for_tone(&self, hertz: f32, amplitude: f32, seconds: f32) {
        wait_for("a tone", || ((strength(&self.record(seconds), hertz) / amplitude - 1.0).abs() < 0.03).then_some(()));
    }
}

/// The amplitude of one frequency.
fn strength(samples: &[f32], hertz: f32) -> f32 {
    let phase =
        |index: usize| glam::DVec2::from_angle(std::f64::consts::TAU * f64::from(hertz) * index as f64 / RATE as f64);
    let sum: glam::DVec2 = samples.iter().enumerate().map(|(index, &sample)| phase(index) * f64::from(sample)).sum();
    2.0 * sum.length() as f32 / samples.len() as f32
}

/// A sine at half of full scale.
pub fn wav(hertz: f32, seconds: f32, channels: u32) -> Vec<u8> {
    let level =
        |index| ((std::f64::consts::TAU * f64::from(hertz) * f64::from(index) / RATE as f64).sin() * 16384.0) as i16;
    let data: Vec<_> = (0..(seconds * RATE as f32) as u32)
        .flat_map(|index| level(index).to_le_bytes().repeat(channels as usize))
        .collect();
    let (len, rate, block) = (data.len() as u32, RATE as u32, 2 * channels);
    let format = words(&[16, 1 | channels << 16, rate, rate * block, block | 16 << 16]);
    [&b"RIFF"[..], &words(&[36 + len]), b"WAVEfmt ", &format, b"data", &words(&[len]), &data].concat()
}
