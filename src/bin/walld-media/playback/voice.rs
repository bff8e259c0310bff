//! One sound file, decoded a little ahead on a thread of its own. So a loop's rewind is over before it is heard.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::{Duration, Instant};

use walld_av::wire::{Answer, Course, Source};

use crate::Told;
use crate::decode::stream::{Pulled, Stream};

pub const RATE: u32 = 48_000;
/// Left and right.
pub type Frame = [f32; 2];

/// At each speaker, against a stereo file.
const MONO_LEVEL: f32 = 0.596;
/// Each is some tens of milliseconds.
const QUEUED_CHUNKS: usize = 32;
const LONGEST_STALL: Duration = Duration::from_secs(10);

pub struct Decoded {
    chunks: Receiver<Answer<Vec<Frame>>>,
    ready: VecDeque<Frame>,
    /// For a video's sound: the frames that were due before they came, and are to be skipped.
    missed: Option<usize>,
}

impl Decoded {
    pub fn start(source: Source, course: Course) -> Self {
        let (sender, chunks) = sync_channel(QUEUED_CHUNKS);
        std::thread::spawn(move || decode(&source, course, &sender).map_err(|error| sender.send(Err(error))));
        Self { chunks, ready: VecDeque::new(), missed: matches!(course, Course::Along { .. }).then_some(0) }
    }

    /// Gives `count` frames, or those that are ready. Also returns how it ended, if it has.
    pub fn take(&mut self, count: usize) -> (impl Iterator<Item = Frame>, Option<Answer<()>>) {
        let (missed, mut ending) = (self.missed.unwrap_or(0), None);
        while self.ready.len() < missed + count && ending.is_none() {
            match self.chunks.try_recv() {
                Ok(Ok(chunk)) => self.ready.extend(chunk),
                Ok(Err(error)) => ending = Some(Err(error)),
                Err(TryRecvError::Disconnected) => ending = Some(Ok(())),
                Err(TryRecvError::Empty) => break,
            }
        }
        let taken = self.ready.len().min(missed + count);
        self.missed = self.missed.map(|_| missed + count - taken);
        (self.ready.drain(..taken).skip(missed), ending)
    }
}

fn decode(source: &Source, course: Course, chunks: &SyncSender<Answer<Vec<Frame>>>) -> Answer<()> {
    let (from, speed, period) = match course {
        Course::Along { from, speed, period } => (from, speed, Some(period)),
        Course::Once | Course::Loop => (0.0, 1.0, None),
    };
    let rate = (f64::from(RATE) / speed).round();
    let caps = format!("audio/x-raw, format=F32LE, layout=interleaved, channels=[1, 2], rate={rate}");
    let mut stream = Stream::open(source, &["audioconvert", "audioresample"], &caps, 2)?;
    if from > 0.0 {
        stream.jump(from)?;
    }
    stream.play()?;
    let frames_from = |seconds: f64| period.map(|period| ((period - seconds) * rate).round() as usize);
    let (mut left, mut is_empty) = (frames_from(from), from == 0.0);
    loop {
        let (mut chunk, has_ended) = match stream.pull(Instant::now() + LONGEST_STALL)? {
            Pulled::Sample(sample) => (frames_of(&sample)?, false),
            Pulled::Late => return Err("its decoder does not answer".into()),
            Pulled::End if is_empty => return Err("it holds no sound".into()),
            Pulled::End if course == Course::Once => return Ok(()),
            // A track that is shorter than its video is filled up with silence.
            Pulled::End => (vec![[0.0; 2]; left.unwrap_or(0).min(RATE as usize / 50)], true),
        };
        chunk.truncate(left.unwrap_or(usize::MAX));
        (left, is_empty) = (left.map(|left| left - chunk.len()), is_empty && chunk.is_empty());
        if chunks.send(Ok(chunk)).is_err() {
            return Ok(());
        }
        if left.map_or(has_ended, |left| left == 0) {
            stream.jump(0.0)?;
            (left, is_empty) = (frames_from(0.0), true);
        }
    }
}

fn frames_of(sample: &gst::Sample) -> Answer<Vec<Frame>> {
    let is_mono =
        sample.caps().and_then(|caps| caps.structure(0)).is_some_and(|format| format.get("channels") == Ok(1));
    let bytes = sample.buffer().ok_or("a sample is empty")?.map_readable().told()?;
    let levels: Vec<_> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    Ok(if is_mono { levels.iter().map(|level| [level * MONO_LEVEL; 2]).collect() } else { levels.as_chunks().0.into() })
}
