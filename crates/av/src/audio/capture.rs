//! The raw spectrum of what the default output plays.

use std::sync::{Arc, Mutex, PoisonError};

use walld_base::anim::spectrum::{Bands, SILENCE, is_silent};

use crate::helper::{ENDED, Helper};
use crate::protocol::{Answer, Heard, Task};

/// Captures for as long as it lives.
pub struct SpectrumCapture {
    latest: Arc<Mutex<Answer<Bands>>>,
    _helper: Option<Helper>,
}

impl SpectrumCapture {
    /// `wake` is called when a silence ends or a problem changes. While there is sound, its reader ticks anyway.
    pub fn start(wake: impl Fn() + Send + 'static) -> Self {
        let latest = Arc::new(Mutex::new(Ok(SILENCE)));
        let shared = latest.clone();
        let hear = move |heard: Option<Heard>| {
            let new = heard.unwrap_or_else(|| Err(ENDED.into())).map(|numbers| {
                let mut bands = SILENCE;
                bands.as_flattened_mut().iter_mut().zip(numbers).for_each(|(band, number)| *band = number);
                bands
            });
            let old = std::mem::replace(&mut *shared.lock().unwrap_or_else(PoisonError::into_inner), new.clone());
            if old.as_ref().map_or(true, is_silent) && old != new || new.is_err() {
                wake();
            }
        };
        match Helper::start(&Task::Capture).and_then(|helper| helper.follow(hear).map(|()| helper)) {
            Ok(helper) => Self { latest, _helper: Some(helper) },
            Err(cause) => Self { latest: Arc::new(Mutex::new(Err(cause))), _helper: None },
        }
    }

    pub fn latest(&self) -> Answer<Bands> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
