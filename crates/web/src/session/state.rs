//! One run of the browser: when its frames are shown, what its page is told, and when it is stopped.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use walld_av::page::protocol::{Command, Controls, Event};

use super::Setup;
use crate::bridge;
use crate::browser::{self, Browser};
use crate::compositor::Compositor;
use crate::devtools::Message;
use crate::tab::{Milestone, Tab};
use crate::topics::{self, Directories, SystemMonitor, Topic, Topics};
use crate::watchdog::Watchdog;

/// What a page has drawn takes about this long to come through the browser.
const FRAME_DELAY: Duration = Duration::from_millis(150);
/// A paused page is stopped this long after it has taken in the news, so that it can still draw that.
const STOP_DELAY: Duration = Duration::from_millis(250);
const STOP_DELAY_WITHOUT_ANSWER: Duration = Duration::from_secs(1);

pub struct Session<'a> {
    setup: &'a mut Setup,
    pub browser: Browser,
    pub compositor: Compositor,
    pub tab: Tab,
    pub directories: Directories,
    topics: Topics,
    system: Option<SystemMonitor>,
    watchdog: Watchdog,
    phase: Phase,
    /// The id of the last call that has brought the page news.
    last_delivery: Option<u32>,
    /// The browser runs until this time even if it is paused.
    awake_until: Instant,
    /// The session's result, once it should end.
    pub exit: Option<Result<()>>,
}

/// How far the page has got. A blank or half-built one is never shown.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Many pages lay themselves out only once, so one is loaded only when the window has its size.
    Sizing,
    Loading,
    /// It has loaded, and takes topics.
    Drawing,
    /// It has drawn with its properties, and that has arrived at this time.
    Drawn(Instant),
    Shown,
}

impl<'a> Session<'a> {
    pub fn new(setup: &'a mut Setup, browser: Browser, compositor: Compositor, tab: Tab, now: Instant) -> Result<Self> {
        let mut session = Self {
            directories: Directories::new(&setup.manifest.properties)?,
            system: setup.manifest.wants_system_information.then(|| SystemMonitor::new(now)),
            watchdog: Watchdog::new(setup.launch.memory_budget, now),
            topics: Topics::default(),
            phase: Phase::Sizing,
            last_delivery: None,
            awake_until: now,
            exit: None,
            setup,
            browser,
            compositor,
            tab,
        };
        session.apply_controls(session.setup.launch.controls, now);
        session.apply_properties();
        Ok(session)
    }

    pub fn end_on_error(&mut self, result: Result<()>) {
        if result.is_err() {
            self.exit.get_or_insert(result);
        }
    }

    pub fn receive_command(&mut self) -> Result<()> {
        let Ok((command, mut fds)) = self.setup.socket.receive_with_fds() else {
            self.exit = Some(Ok(()));
            return Ok(());
        };
        let now = Instant::now();
        match command {
            Command::Controls(controls) => self.apply_controls(controls, now),
            Command::Properties(properties) => {
                self.setup.properties = properties;
                self.apply_properties();
                self.awake_until = now + STOP_DELAY_WITHOUT_ANSWER;
            }
            Command::NowPlaying(track) => self.topics.set(Topic::Track, topics::describe_track(&track, fds.pop())),
            Command::Spectrum(bands) => self.topics.set(Topic::Spectrum, bands),
            Command::Pointer(event) => self.tab.handle_pointer(event, &self.setup.launch.controls, now),
            Command::FrameTaken => self.compositor.note_frame_taken(),
        }
        Ok(())
    }

    pub fn handle_message(&mut self, message: Message, now: Instant) -> Result<()> {
        if let Some(id) = message.id {
            self.watchdog.note_reply(id);
            if self.last_delivery.take_if(|last| *last == id).is_some() {
                self.awake_until = self.awake_until.min(now + STOP_DELAY);
            }
        }
        match self.tab.handle(message, now)? {
            Some(Milestone::Loaded) if self.phase != Phase::Sizing => {
                self.topics.mark_all_unsent();
                // A page that goes on to another by itself stays on show.
                self.phase = if self.phase == Phase::Shown { Phase::Shown } else { Phase::Drawing };
            }
            Some(Milestone::Drawn) if self.phase == Phase::Drawing => self.phase = Phase::Drawn(now + FRAME_DELAY),
            _ => {}
        }
        Ok(())
    }

    pub fn read_directories(&mut self) {
        self.topics.set(Topic::Directories, self.directories.read(&self.setup.files, &self.setup.properties));
    }

    /// Does all that is due.
    pub fn step(&mut self, now: Instant) -> Result<()> {
        let is_shown = self.phase == Phase::Shown;
        self.browser.set_stopped(!self.setup.launch.controls.is_running && is_shown && self.awake_until <= now);
        if (is_shown || matches!(self.phase, Phase::Drawn(at) if at <= now))
            && let Some((info, buffer)) = self.compositor.lend_frame()
        {
            self.setup.socket.send(&Event::Frame(info), &[buffer]).ok();
            self.phase = Phase::Shown;
        }
        if !self.browser.is_stopped() {
            self.tend_page(now)?;
        }
        Ok(self.compositor.flush()?)
    }

    /// A stopped browser has none, so the helper sleeps too.
    pub fn next_deadline(&self, stepped_at: Instant) -> Option<Instant> {
        let shows_at = if let Phase::Drawn(at) = self.phase { Some(at) } else { None };
        let stops_at =
            Some(self.awake_until).filter(|_| !self.setup.launch.controls.is_running && self.phase == Phase::Shown);
        let deadlines = [
            shows_at.filter(|at| *at > stepped_at),
            stops_at,
            self.compositor.refresh_at(),
            self.tab.move_due_at(),
            self.system.as_ref().map(SystemMonitor::due_at),
            Some(self.watchdog.next_check_at()),
        ];
        deadlines.into_iter().flatten().min().filter(|_| !self.browser.is_stopped())
    }

    fn tend_page(&mut self, now: Instant) -> Result<()> {
        if let Some(system) = self.system.as_mut().filter(|system| system.due_at() <= now) {
            self.topics.set(Topic::System, system.measure(now));
        }
        if self.phase == Phase::Sizing && self.compositor.has_size() && self.tab.try_load() {
            self.phase = Phase::Loading;
        }
        if !matches!(self.phase, Phase::Sizing | Phase::Loading)
            && let Some(changes) = self.topics.take_unsent()
        {
            self.last_delivery = self.tab.evaluate(&bridge::delivery(&changes));
        }
        self.tab.move_pointer_if_due(now);
        self.compositor.refresh_if_due(now);
        if self.watchdog.next_check_at() <= now {
            let ping = || {
                self.tab.forget_console();
                self.tab.evaluate("0")
            };
            self.watchdog.check(browser::memory(), self.phase == Phase::Shown, ping, now)?;
        }
        Ok(())
    }

    fn apply_controls(&mut self, controls: Controls, now: Instant) {
        let old = std::mem::replace(&mut self.setup.launch.controls, controls);
        self.compositor.set_controls(controls);
        self.topics.set(Topic::Gain, controls.gain);
        self.topics.set(Topic::Fps, controls.fps);
        self.topics.set(Topic::Paused, !controls.is_running);
        if old.is_running || old.scale != controls.scale {
            self.awake_until = now + STOP_DELAY_WITHOUT_ANSWER;
        }
        // A fractional scale may round the size either way.
        if old.size.iter().zip(controls.size).any(|(old, new)| old.abs_diff(new) > 1) {
            self.phase = Phase::Sizing;
        }
    }

    fn apply_properties(&mut self) {
        self.setup.files.set_picked(self.setup.properties.picked.clone());
        self.read_directories();
        self.topics.set(Topic::Properties, json!(self.setup.properties.values));
    }
}
