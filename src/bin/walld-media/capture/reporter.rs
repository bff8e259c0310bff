//! Decides which spectra are sent. Sound always is, and a silence or an error only often enough to show that the helper
//! lives.

use std::time::{Duration, Instant};

use walld_av::protocol::{IDLE_REPEAT_INTERVAL, MediaResult, SpectrumMessage};
use walld_base::anim::spectrum::{Bands, SILENCE, is_silent};

pub struct Reporter {
    send: Box<dyn FnMut(SpectrumMessage)>,
    last_sent: Option<(MediaResult<Bands>, Instant)>,
}

impl Reporter {
    pub fn new(send: impl FnMut(SpectrumMessage) + 'static) -> Self {
        Self { send: Box::new(send), last_sent: None }
    }

    pub fn report(&mut self, spectrum: MediaResult<Bands>, now: Instant) {
        let spectrum = spectrum.map(|bands| if is_silent(&bands) { SILENCE } else { bands });
        let has_sound = spectrum.as_ref().is_ok_and(|bands| *bands != SILENCE);
        if has_sound || self.last_sent.as_ref().is_none_or(|(last, _)| *last != spectrum) {
            self.send(spectrum, now);
        } else {
            self.repeat_if_due(now);
        }
    }

    pub fn time_to_repeat(&self, now: Instant) -> Option<Duration> {
        self.last_sent.as_ref().map(|(_, sent_at)| IDLE_REPEAT_INTERVAL.saturating_sub(now - *sent_at))
    }

    pub fn repeat_if_due(&mut self, now: Instant) {
        if let Some((spectrum, _)) = self.last_sent.take_if(|(_, sent_at)| now - *sent_at >= IDLE_REPEAT_INTERVAL) {
            self.send(spectrum, now);
        }
    }

    fn send(&mut self, spectrum: MediaResult<Bands>, now: Instant) {
        (self.send)(spectrum.clone().map(|bands| bands.as_flattened().into()));
        self.last_sent = Some((spectrum, now));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use walld_base::anim::spectrum::BANDS;

    use super::*;

    #[test]
    fn sound_is_always_sent_and_a_silence_or_an_error_once_a_minute() {
        let began = Instant::now();
        let at = |seconds| began + Duration::from_secs(seconds);
        for (spectrum, expected) in [(Ok([[1.0; BANDS]; 2]), 150), (Ok(SILENCE), 3), (Err("gone".to_owned()), 3)] {
            let (sender, messages) = mpsc::channel();
            let mut reporter = Reporter::new(move |message| sender.send(message).unwrap());
            (0..150).for_each(|second| reporter.report(spectrum.clone(), at(second)));
            assert_eq!(messages.try_iter().count(), expected);

            let due = at(150) + reporter.time_to_repeat(at(150)).unwrap();
            reporter.repeat_if_due(due - Duration::from_millis(1));
            assert_eq!(messages.try_iter().count(), 0);
            reporter.repeat_if_due(due);
            assert_eq!(messages.try_iter().count(), 1);
        }
    }
}
