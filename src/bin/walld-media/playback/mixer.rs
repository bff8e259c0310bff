//! Mixes all voices into one stream, which is open only while there is something to hear.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pulse::def::BufferAttr;
use pulse::sample::{Format, Spec};
use pulse_simple::Simple;
use walld_av::wire::{Answer, Group, Link, Order, SoundEvent, VoiceId};

use super::voice::{Decoded, Frame, RATE};
use crate::Told;

const BLOCK: usize = RATE as usize / 50;
const BLOCK_SECONDS: f32 = BLOCK as f32 / RATE as f32;
const BLOCKS_AHEAD: usize = 5;
const RETRY: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Mixer {
    mix: Vec<Group>,
    /// Each with its gain at the end of the last block.
    voices: BTreeMap<VoiceId, (Decoded, Option<f32>)>,
    /// By group, as far as each has eased.
    gains: BTreeMap<u64, f32>,
}

pub fn serve(mut link: Link) {
    let (Ok(replies), (sender, orders)) = (link.try_clone(), channel()) else { return };
    std::thread::spawn(move || {
        while link.receive().is_ok_and(|order| sender.send(order).is_ok()) {}
        // The other thread may be waiting for the server.
        std::process::exit(0)
    });
    play(&orders, |event| drop(replies.send(&event)));
}

fn play(orders: &Receiver<Order>, tell: impl Fn(SoundEvent)) {
    let (mut mixer, mut device) = (Mixer::default(), None::<Simple>);
    loop {
        orders.try_iter().for_each(|order| mixer.obey(order));
        if !mixer.is_sounding() {
            device.take().map(|device| device.drain());
            mixer.settle();
            let Ok(order) = orders.recv() else { return };
            mixer.obey(order);
            continue;
        }
        let is_new = device.is_none();
        match device.take().map_or_else(connect, Ok) {
            Ok(open) => {
                is_new.then(|| tell(SoundEvent::Server(Ok(()))));
                let block = mixer.next_block(&tell);
                device = open.write(bytemuck::cast_slice(&block)).ok().map(|()| open);
            }
            Err(error) => {
                tell(SoundEvent::Server(Err(error)));
                orders.recv_timeout(RETRY).into_iter().for_each(|order| mixer.obey(order));
                mixer.settle();
            }
        }
    }
}

fn connect() -> Answer<Simple> {
    let spec = Spec { format: Format::FLOAT32NE, channels: 2, rate: RATE };
    let (tlength, any) = ((BLOCKS_AHEAD * BLOCK * size_of::<Frame>()) as u32, u32::MAX);
    let buffer = BufferAttr { maxlength: any, tlength, prebuf: any, minreq: any, fragsize: any };
    let stream =
        Simple::new(None, "walld", pulse::stream::Direction::Playback, None, "Wallpaper", &spec, None, Some(&buffer));
    stream.told().map_err(|error| format!("cannot reach PipeWire or PulseAudio: {error}"))
}

impl Mixer {
    fn obey(&mut self, order: Order) {
        match order {
            Order::Open(id, source, course) => drop(self.voices.insert(id, (Decoded::start(source, course), None))),
            Order::Mix(mix) => {
                let is_wanted =
                    |id| mix.iter().any(|group| group.voices.iter().any(|voice| (group.id, voice.number) == id));
                self.voices.retain(|&id, _| is_wanted(id));
                self.gains =
                    mix.iter().map(|group| (group.id, self.gains.get(&group.id).copied().unwrap_or(0.0))).collect();
                self.mix = mix;
            }
        }
    }

    fn is_sounding(&self) -> bool {
        self.mix.iter().filter(|group| group.gain > 0.0 || self.gains[&group.id] > 0.0).any(|group| {
            let mut voices = group.voices.iter().filter(|voice| self.voices.contains_key(&(group.id, voice.number)));
            voices.any(|voice| voice.gain > 0.0 && !voice.is_paused)
        })
    }

    /// An ease that nobody can hear is over at once.
    fn settle(&mut self) {
        self.gains = self.mix.iter().map(|group| (group.id, group.gain)).collect();
    }

    fn next_block(&mut self, tell: impl Fn(SoundEvent)) -> [Frame; BLOCK] {
        let mut block = [[0.0; 2]; BLOCK];
        for group in &self.mix {
            let gain = self.gains.entry(group.id).or_default();
            let before = std::mem::replace(gain, eased(*gain, group.gain));
            for voice in group.voices.iter().filter(|voice| !voice.is_paused && before.max(*gain) > 0.0) {
                let id = (group.id, voice.number);
                let Some((decoded, last_gain)) = self.voices.get_mut(&id) else { continue };
                // A gain that stepped from block to block would click.
                let (to, from) = (voice.gain * *gain, last_gain.replace(voice.gain).unwrap_or(voice.gain) * before);
                let (frames, ending) = decoded.take(BLOCK);
                for (index, (frame, sum)) in frames.zip(&mut block).enumerate() {
                    let gain = from + (to - from) * index as f32 / BLOCK as f32;
                    *sum = [0, 1].map(|side| sum[side] + frame[side] * gain);
                }
                if let Some(outcome) = ending {
                    self.voices.remove(&id);
                    tell(SoundEvent::Ended(id, outcome));
                }
            }
        }
        block.map(|frame| frame.map(|level: f32| if level.is_nan() { 0.0 } else { level.clamp(-1.0, 1.0) }))
    }
}

/// As a scene's speed eases in a pause.
fn eased(gain: f32, goal: f32) -> f32 {
    let next = gain + (goal - gain) * 6.0 * BLOCK_SECONDS;
    if (goal - next).abs() < 0.01 { goal } else { next }
}
