//! Wakes the main thread at a time of the wall clock, which goes on in a suspend, and when that clock is set.

use std::os::fd::OwnedFd;

use anyhow::Result;
use calloop::generic::Generic;
use calloop::{Interest, LoopHandle, Mode, PostAction};
use jiff::Timestamp;
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create, timerfd_settime,
};

use super::Daemon;

pub struct Alarm(OwnedFd);

impl Alarm {
    pub fn new(handle: &LoopHandle<Daemon>) -> Result<Self> {
        let timer = timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK)?;
        let source = Generic::new(timer.try_clone()?, Interest::READ, Mode::Level);
        let ring = |_, timer: &mut calloop::generic::NoIoDrop<OwnedFd>, daemon: &mut Daemon| {
            rustix::io::read(&**timer, &mut [0; 8]).ok();
            daemon.causes.push("a playlist's step");
            daemon.decide();
            Ok(PostAction::Continue)
        };
        handle.insert_source(source, ring).map_err(|error| error.error)?;
        Ok(Self(timer))
    }

    pub fn set(&self, moment: Option<Timestamp>) {
        let flags = moment
            .map_or(TimerfdTimerFlags::empty(), |_| TimerfdTimerFlags::ABSTIME | TimerfdTimerFlags::CANCEL_ON_SET);
        let as_timespec = |at: Timestamp| Timespec { tv_sec: at.as_second(), tv_nsec: at.subsec_nanosecond().into() };
        let setting =
            Itimerspec { it_value: moment.map(as_timespec).unwrap_or_default(), it_interval: Timespec::default() };
        timerfd_settime(&self.0, flags, &setting).ok();
    }
}
