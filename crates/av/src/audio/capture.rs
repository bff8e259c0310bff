//! Receives the raw spectrum of what the default audio output plays.

use std::sync::Arc;

use parking_lot::Mutex;
use walld_base::anim::spectrum::{Bands, SILENCE, is_silent};

use crate::helper::{HELPER_LOST, Helper};
use crate::protocol::{MediaResult, SpectrumMessage, Task};

/// Captures the spectrum until it is dropped.
pub struct SpectrumCapture {
    latest: Arc<Mutex<MediaResult<Bands>>>,
    _helper: Option<Helper>,
}

impl SpectrumCapture {
    /// Calls `wake` when a silence ends, and when a problem comes or goes. Other changes need no wake-up, since a scene
    /// that reads the spectrum keeps ticking while there is sound.
    pub fn start(wake: impl Fn() + Send + 'static) -> Self {
        let latest = Arc::new(Mutex::new(Ok(SILENCE)));
        match start_helper(latest.clone(), wake) {
            Ok(helper) => Self { latest, _helper: Some(helper) },
            Err(cause) => Self { latest: Arc::new(Mutex::new(Err(cause))), _helper: None },
        }
    }

    pub fn latest(&self) -> MediaResult<Bands> {
        self.latest.lock().clone()
    }
}

fn start_helper(latest: Arc<Mutex<MediaResult<Bands>>>, wake: impl Fn() + Send + 'static) -> MediaResult<Helper> {
    let helper = Helper::start(&Task::Capture, &[])?;
    helper.spawn_reader(move |message: Option<SpectrumMessage>| {
        let new = message.unwrap_or_else(|| Err(HELPER_LOST.into())).map(|levels| to_bands(&levels));
        let old = std::mem::replace(&mut *latest.lock(), new.clone());
        let was_idle = old.as_ref().map_or(true, is_silent);
        if (was_idle && old != new) || new.is_err() {
            wake();
        }
    })?;
    Ok(helper)
}

/// Ignores extra levels, and leaves missing ones silent.
fn to_bands(levels: &[f32]) -> Bands {
    let mut bands = SILENCE;
    for (band, &level) in bands.as_flattened_mut().iter_mut().zip(levels) {
        *band = level;
    }
    bands
}
