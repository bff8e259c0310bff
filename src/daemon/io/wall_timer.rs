//! A timer on the wall clock. It counts the time of a suspend, and also fires when the clock is set.

use std::os::fd::OwnedFd;

use anyhow::Result;
use calloop::generic::{Generic, NoIoDrop};
use calloop::{Interest, LoopHandle, Mode, PostAction};
use jiff::Timestamp;
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create, timerfd_settime,
};

pub struct WallTimer(OwnedFd);

impl WallTimer {
    pub fn new<Data: 'static>(handle: &LoopHandle<Data>, on_fire: fn(&mut Data)) -> Result<Self> {
        let timer = timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK)?;
        let source = Generic::new(timer.try_clone()?, Interest::READ, Mode::Level);
        let fire = move |_, timer: &mut NoIoDrop<OwnedFd>, data: &mut Data| {
            // Reading the count of expirations clears the readiness.
            rustix::io::read(&**timer, &mut [0; 8]).ok();
            on_fire(data);
            Ok(PostAction::Continue)
        };
        handle.insert_source(source, fire).map_err(|error| error.error)?;
        Ok(Self(timer))
    }

    /// Replaces the time at which the timer fires. `None` disarms it.
    pub fn set(&self, time: Option<Timestamp>) {
        let (flags, it_value) = match time {
            Some(time) => (
                TimerfdTimerFlags::ABSTIME | TimerfdTimerFlags::CANCEL_ON_SET,
                Timespec { tv_sec: time.as_second(), tv_nsec: time.subsec_nanosecond().into() },
            ),
            None => (TimerfdTimerFlags::empty(), Timespec::default()),
        };
        timerfd_settime(&self.0, flags, &Itimerspec { it_value, it_interval: Timespec::default() }).ok();
    }
}
