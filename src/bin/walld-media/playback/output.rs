//! Writes the mix to the audio server, on a stream that is open only while something is audible.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pulse::def::BufferAttr;
use pulse::sample::{Format, Spec};
use pulse::stream::Direction;
use pulse_simple::Simple;
use walld_av::HelperSocket;
use walld_av::protocol::{AudioCommand, MediaResult, PlaybackEvent};

use super::mixer::{BLOCK_FRAMES, Mixer, MixerCommand};
use super::voice::{SAMPLE_RATE, StereoFrame};
use crate::decode::MediaFile;
use crate::error::StringError;

const BUFFERED_BLOCKS: usize = 5;
const RECONNECT_DELAY: Duration = Duration::from_secs(3);

/// Plays until the socket closes.
pub fn serve(socket: HelperSocket) {
    let socket = Arc::new(socket);
    let (sender, commands) = channel();
    let reader = socket.clone();
    std::thread::spawn(move || {
        while receive_command(&reader).is_some_and(|command| sender.send(command).is_ok()) {}
        // The main thread may be blocked on the audio server, so this one ends the process.
        std::process::exit(0)
    });
    play(&commands, |event| drop(socket.send(&event, &[])));
}

/// Returns `None` if the socket has closed, or the message is bad.
fn receive_command(socket: &HelperSocket) -> Option<MixerCommand> {
    let (command, mut fds) = socket.receive_with_fds().ok()?;
    Some(match command {
        AudioCommand::Open { id, range, mode, start } => {
            MixerCommand::Open { id, file: MediaFile::new(fds.pop()?, range), mode, start }
        }
        AudioCommand::Mix(mix) => MixerCommand::Mix(mix),
    })
}

fn play(commands: &Receiver<MixerCommand>, report: impl Fn(PlaybackEvent)) {
    let mut mixer = Mixer::default();
    let mut stream: Option<Simple> = None;
    loop {
        for command in commands.try_iter() {
            mixer.apply(command);
        }
        if !mixer.is_audible() {
            if let Some(stream) = stream.take() {
                stream.drain().ok();
            }
            mixer.finish_fades();
            let Ok(command) = commands.recv() else { return };
            mixer.apply(command);
            continue;
        }
        if stream.is_none() {
            let connection = connect().map(|connected| stream = Some(connected));
            report(PlaybackEvent::Connection(connection));
        }
        if let Some(connected) = &stream {
            let block = mixer.next_block(&report);
            if connected.write(bytemuck::cast_slice(&block)).is_err() {
                stream = None;
            }
        } else {
            if let Ok(command) = commands.recv_timeout(RECONNECT_DELAY) {
                mixer.apply(command);
            }
            mixer.finish_fades();
        }
    }
}

fn connect() -> MediaResult<Simple> {
    let spec = Spec { format: Format::FLOAT32NE, channels: 2, rate: SAMPLE_RATE };
    let tlength = (BUFFERED_BLOCKS * BLOCK_FRAMES * size_of::<StereoFrame>()) as u32;
    // The maximum leaves a value to the server.
    let buffer = BufferAttr { maxlength: u32::MAX, tlength, prebuf: u32::MAX, minreq: u32::MAX, fragsize: u32::MAX };
    let stream = Simple::new(None, "walld", Direction::Playback, None, "Wallpaper", &spec, None, Some(&buffer));
    stream.string_err().map_err(|error| format!("cannot reach PipeWire or PulseAudio: {error}"))
}
