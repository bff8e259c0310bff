//! Receives the raw spectrum of what the default audio output plays.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use walld_base::anim::spectrum::{Bands, SILENCE, is_silent};
use walld_base::retries::Retries;

use crate::helper::{HELPER_HUNG, HELPER_LOST, Helper};
use crate::protocol::{IDLE_REPEAT_INTERVAL, MediaResult, SpectrumMessage, Task};

/// A helper has hung if a message is this late. While there is sound, it sends many times a second.
const MESSAGE_TIMEOUT: Duration = Duration::from_secs(5);

/// Captures the spectrum until it is dropped. A thread of its own starts the helper, and again after a failure.
pub struct SpectrumCapture(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    stopped: Condvar,
}

struct State {
    latest: MediaResult<Bands>,
    helper: Option<Helper>,
    is_stopped: bool,
}

impl SpectrumCapture {
    /// Calls `wake` when a silence ends, and when a problem comes or goes. Other changes need no wake-up, since a scene
    /// that reads the spectrum keeps ticking while there is sound.
    pub fn start(wake: impl Fn() + Send + 'static) -> Self {
        let state = Mutex::new(State { latest: Ok(SILENCE), helper: None, is_stopped: false });
        let shared = Arc::new(Shared { state, stopped: Condvar::new() });
        let on_thread = shared.clone();
        if let Err(error) = std::thread::Builder::new().name("media".into()).spawn(move || on_thread.supervise(&wake)) {
            shared.state.lock().latest = Err(error.to_string());
        }
        Self(shared)
    }

    pub fn latest(&self) -> MediaResult<Bands> {
        self.0.state.lock().latest.clone()
    }
}

impl Drop for SpectrumCapture {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.is_stopped = true;
        state.helper = None;
        self.0.stopped.notify_one();
    }
}

impl Shared {
    fn supervise(&self, wake: &dyn Fn()) {
        let began = Instant::now();
        let mut retries = Retries::default();
        loop {
            retries.record_success(began.elapsed().as_secs_f64());
            let Err(cause) = self.capture(wake) else { return };
            retries.record_failure(began.elapsed().as_secs_f64());
            self.publish(Err(cause), wake);
            let mut state = self.state.lock();
            state.helper = None;
            let retry_at = began + Duration::from_secs_f64(retries.retry_at());
            if !self.stopped.wait_while_until(&mut state, |state| !state.is_stopped, retry_at).timed_out() {
                return;
            }
        }
    }

    /// Runs one helper until it fails, or the capture is stopped.
    fn capture(&self, wake: &dyn Fn()) -> MediaResult<()> {
        let helper = Helper::start(&Task::Capture, &[])?;
        let socket = helper.socket().clone();
        self.state.lock().helper = Some(helper);
        let mut next_due_in = IDLE_REPEAT_INTERVAL;
        while !self.state.lock().is_stopped {
            let message = socket.receive_within(next_due_in + MESSAGE_TIMEOUT);
            let message: SpectrumMessage = message.map_err(|_| HELPER_LOST)?.ok_or(HELPER_HUNG)?;
            let spectrum = message.map(|levels| to_bands(&levels));
            next_due_in = if is_idle(&spectrum) { IDLE_REPEAT_INTERVAL } else { Duration::ZERO };
            self.publish(spectrum, wake);
        }
        self.state.lock().helper = None;
        Ok(())
    }

    fn publish(&self, new: MediaResult<Bands>, wake: &dyn Fn()) {
        let old = std::mem::replace(&mut self.state.lock().latest, new.clone());
        if old != new && (is_idle(&old) || new.is_err()) {
            wake();
        }
    }
}

fn is_idle(spectrum: &MediaResult<Bands>) -> bool {
    spectrum.as_ref().map_or(true, is_silent)
}

/// Ignores extra levels, and leaves missing ones silent.
fn to_bands(levels: &[f32]) -> Bands {
    let mut bands = SILENCE;
    for (band, &level) in bands.as_flattened_mut().iter_mut().zip(levels) {
        *band = level;
    }
    bands
}
