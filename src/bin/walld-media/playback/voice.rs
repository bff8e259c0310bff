//! Decodes one sound file a little ahead on a thread of its own, so that a loop's rewind is over before it is heard.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::{Duration, Instant};

use walld_av::protocol::{LoopMode, MediaResult};

use crate::decode::{MediaFile, Pulled, Stream};
use crate::error::StringError;

pub const SAMPLE_RATE: u32 = 48_000;
/// The levels of the left and the right channel at one instant.
pub type StereoFrame = [f32; 2];

/// The gain of a mono file at each speaker, relative to a stereo file.
const MONO_GAIN: f32 = 0.596;
/// A chunk is what the codec decodes at once, which is some tens of milliseconds.
const MAX_QUEUED_CHUNKS: usize = 32;
const MAX_QUEUED_SAMPLES: u32 = 2;
const SILENCE_CHUNK_FRAMES: usize = SAMPLE_RATE as usize / 50;
const MAX_STALL_TIME: Duration = Duration::from_secs(10);

/// Some frames, and the second of the file at which they start.
type Chunk = (Vec<StereoFrame>, f64);

pub struct VoiceDecoder {
    /// The second of the file at which the last chunk that was taken starts.
    pub position: f64,
    chunks: Receiver<MediaResult<Chunk>>,
    ready: VecDeque<StereoFrame>,
    /// A video's sound skips the frames that are decoded too late, to stay in step. Any other sound is delayed.
    skips_late_frames: bool,
    frames_to_skip: usize,
}

impl VoiceDecoder {
    pub fn start(file: MediaFile, mode: LoopMode, position: f64) -> Self {
        let (sender, chunks) = sync_channel(MAX_QUEUED_CHUNKS);
        std::thread::spawn(move || {
            if let Err(error) = decode(&file, mode, position, &sender) {
                sender.send(Err(error)).ok();
            }
        });
        let skips_late_frames = matches!(mode, LoopMode::WithVideo { .. });
        Self { position, chunks, ready: VecDeque::new(), skips_late_frames, frames_to_skip: 0 }
    }

    /// Returns `count` frames, or as many as are ready. Also returns how the voice ended, if it has.
    pub fn take(&mut self, count: usize) -> (impl Iterator<Item = StereoFrame>, Option<MediaResult<()>>) {
        let skipped = self.frames_to_skip;
        let wanted = skipped + count;
        let mut end = None;
        while self.ready.len() < wanted && end.is_none() {
            match self.chunks.try_recv() {
                Ok(Ok((frames, position))) => {
                    self.ready.extend(frames);
                    self.position = position;
                }
                Ok(Err(error)) => end = Some(Err(error)),
                Err(TryRecvError::Disconnected) => end = Some(Ok(())),
                Err(TryRecvError::Empty) => break,
            }
        }
        let taken = self.ready.len().min(wanted);
        if self.skips_late_frames {
            self.frames_to_skip = wanted - taken;
        }
        (self.ready.drain(..taken).skip(skipped), end)
    }
}

/// Runs until a file that plays once has ended, or the receiver is dropped.
fn decode(
    file: &MediaFile,
    mode: LoopMode,
    start_time: f64,
    chunks: &SyncSender<MediaResult<Chunk>>,
) -> MediaResult<()> {
    let (speed, period) = match mode {
        LoopMode::WithVideo { speed, period, .. } => (speed, Some(period)),
        LoopMode::Once | LoopMode::Loop => (1.0, None),
    };
    // The mixer plays every voice at `SAMPLE_RATE`, so resampling to another rate changes the speed and the pitch.
    let rate = (f64::from(SAMPLE_RATE) / speed).round();
    let caps = format!("audio/x-raw, format=F32LE, layout=interleaved, channels=[1, 2], rate={rate}");
    let mut stream = Stream::open(file, &["audioconvert", "audioresample"], &caps, MAX_QUEUED_SAMPLES)?;
    if start_time > 0.0 {
        stream.seek(start_time)?;
    }
    stream.play()?;

    // With a video the loop ends after a count of frames. Without one the count is `None`, and the file's end decides.
    let frames_until_loop = |time: f64| period.map(|period| ((period - time) * rate).round() as usize);
    let mut frames_left = frames_until_loop(start_time);
    // This holds while a pass from the start of the file has given no frame.
    let mut is_empty = start_time == 0.0;
    let mut position = start_time;
    loop {
        let (mut chunk, has_ended) = match stream.pull(Instant::now() + MAX_STALL_TIME)? {
            Pulled::Sample(sample) => (frames_of(&sample)?, false),
            Pulled::TimedOut => return Err("its decoder does not answer".into()),
            Pulled::End if is_empty => return Err("it holds no sound".into()),
            Pulled::End if mode == LoopMode::Once => return Ok(()),
            // A track that is shorter than its video is padded with silence.
            Pulled::End => (vec![[0.0; 2]; frames_left.unwrap_or(0).min(SILENCE_CHUNK_FRAMES)], true),
        };
        if let Some(frames_left) = &mut frames_left {
            chunk.truncate(*frames_left);
            *frames_left -= chunk.len();
        }
        is_empty &= chunk.is_empty();
        let seconds = chunk.len() as f64 / rate;
        if chunks.send(Ok((chunk, position))).is_err() {
            return Ok(());
        }
        position += seconds;
        if frames_left.map_or(has_ended, |frames| frames == 0) {
            stream.seek(0.0)?;
            frames_left = frames_until_loop(0.0);
            is_empty = true;
            position = 0.0;
        }
    }
}

fn frames_of(sample: &gst::Sample) -> MediaResult<Vec<StereoFrame>> {
    let format = sample.caps().and_then(|caps| caps.structure(0));
    let is_mono = format.is_some_and(|format| format.get("channels") == Ok(1));
    let bytes = sample.buffer().ok_or("a sample is empty")?.map_readable().string_err()?;
    let levels: Vec<_> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    Ok(if is_mono { levels.iter().map(|level| [level * MONO_GAIN; 2]).collect() } else { levels.as_chunks().0.into() })
}
