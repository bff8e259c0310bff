//! A web page, as the daemon sees it. The helper `walld-web` runs the browser, and pushes the frames that it draws.

mod browser;
mod connection;
mod frame;
pub mod protocol;
mod restarts;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use browser::find_browser;
use connection::{Connection, Waker};
pub use frame::PageFrame;
use image::RgbaImage;
use protocol::{Command, Controls, Event, Finding, Launch, Need, Pointer, PropertyValues, Track};
use restarts::Restarts;
use rustix::fs::{MemfdFlags, memfd_create};
use walld_format::lookups::Lookups;

use crate::protocol::MediaResult;

/// A failure ends the browser, and a later `play` starts it again.
pub struct Page {
    launch: Launch,
    storage: Option<PathBuf>,
    lookups: Lookups,
    properties: PropertyValues,
    waker: Waker,
    /// `None` while no browser runs.
    run: Option<Run>,
    restarts: Restarts,
    /// The times of `restarts` count from this.
    created_at: Instant,
    /// Why the last run has ended, until another has drawn.
    failure: Option<String>,
    findings: BTreeSet<Finding>,
    printed: Vec<String>,
}

struct Run {
    connection: Connection,
    needs: BTreeSet<Need>,
}

impl Page {
    /// Starts nothing. `storage` is the folder for what the page stores, and `lookups` gets the files that it asks for.
    pub fn new(launch: Launch, properties: PropertyValues, storage: Option<PathBuf>, lookups: Lookups) -> Self {
        let (waker, restarts, findings, printed) = Default::default();
        Self {
            launch,
            storage,
            lookups,
            properties,
            waker,
            run: None,
            restarts,
            created_at: Instant::now(),
            failure: None,
            findings,
            printed,
        }
    }

    /// `wake` is called on another thread whenever [`Self::next_frame`] has something to handle.
    pub fn set_waker(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.waker.set(Box::new(wake)).ok();
    }

    pub fn controls(&self) -> Controls {
        self.launch.controls
    }

    /// Starts the browser at once.
    pub fn start(&mut self) {
        self.findings.clear();
        self.restarts.record_start(self.age());
        match Connection::start(&self.launch, self.storage.as_deref(), self.waker.clone()) {
            Ok(connection) => self.run = Some(Run { connection, needs: BTreeSet::new() }),
            Err(cause) => self.fail(cause),
        }
        self.send(&Command::Properties(self.properties.clone()));
    }

    /// Ends the browser. The last frame stays readable.
    pub fn stop(&mut self) {
        self.run = None;
    }

    pub fn has_browser(&self) -> bool {
        self.run.is_some()
    }

    /// Passes on the controls, and starts the browser if the page should run and may.
    pub fn play(&mut self, controls: Controls) {
        if std::mem::replace(&mut self.launch.controls, controls) != controls {
            self.send(&Command::Controls(controls));
        }
        if self.seconds_until_start() == Some(0.0) {
            self.start();
        }
    }

    /// Returns when [`Self::play`] will start the browser, if that is to come.
    pub fn seconds_until_start(&self) -> Option<f64> {
        let at = self.restarts.may_start_at().filter(|_| self.run.is_none() && self.launch.controls.is_running)?;
        Some((at - self.age()).max(0.0))
    }

    pub fn set_properties(&mut self, properties: &PropertyValues) {
        if self.properties != *properties {
            self.properties.clone_from(properties);
            self.send(&Command::Properties(properties.clone()));
        }
    }

    pub fn send_pointer(&mut self, event: Pointer) {
        self.send(&Command::Pointer(event));
    }

    pub fn send_spectrum(&mut self, bands: Vec<f32>) {
        self.send(&Command::Spectrum(bands));
    }

    pub fn send_track(&mut self, track: Track, cover: Option<&RgbaImage>) {
        let to_file = |cover: &RgbaImage| {
            let mut file = File::from(memfd_create("walld-cover", MemfdFlags::CLOEXEC).ok()?);
            file.write_all(cover).ok().map(|()| file)
        };
        let file = cover.and_then(to_file);
        let (command, fds) = (Command::NowPlaying(track.into()), Vec::from_iter(file.as_ref().map(File::as_fd)));
        if let Some(Err(cause)) = self.run.as_ref().map(|run| run.connection.send(&command, &fds)) {
            self.fail(cause);
        }
    }

    /// Handles what the helper has sent, up to the next frame. The frame before must not be read after this.
    pub fn next_frame(&mut self, timeout: Duration) -> Option<PageFrame> {
        self.receive_frame(Instant::now() + timeout).unwrap_or_else(|cause| {
            self.fail(cause);
            None
        })
    }

    pub fn needs(&self, need: Need) -> bool {
        self.run.as_ref().is_some_and(|run| run.needs.contains(&need))
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// Lists why the page is not playing, and the errors that its scripts have left uncaught.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let outcome = if self.restarts.may_start_at().is_some() {
            "it is started again"
        } else {
            "it is given up until `wallctl reload`"
        };
        let errors = self.found(|finding| if let Finding::UncaughtError(error) = finding { Some(error) } else { None });
        self.failure.iter().map(move |cause| format!("{cause}; {outcome}")).chain(errors)
    }

    pub fn blocked_hosts(&self) -> impl Iterator<Item = String> {
        self.found(|finding| if let Finding::BlockedHost(host) = finding { Some(host) } else { None })
    }

    pub fn missing_files(&self) -> impl Iterator<Item = String> {
        self.found(|finding| if let Finding::Missing(path) = finding { Some(path) } else { None })
    }

    /// Returns what the page has written to its console since the last call.
    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.printed)
    }

    fn found(&self, select: fn(&Finding) -> Option<&String>) -> impl Iterator<Item = String> {
        self.findings.iter().filter_map(select).cloned()
    }

    fn receive_frame(&mut self, deadline: Instant) -> MediaResult<Option<PageFrame>> {
        let Some(Run { connection, needs }) = &mut self.run else { return Ok(None) };
        while let Some((event, fd)) = connection.receive(deadline.saturating_duration_since(Instant::now()))? {
            match event {
                Event::Frame(info) => {
                    let frame = fd
                        .and_then(|buffer| PageFrame::new(info, buffer))
                        .ok_or("the browser has sent a broken frame")?;
                    connection.send(&Command::FrameTaken, &[])?;
                    self.failure = None;
                    return Ok(Some(frame));
                }
                Event::Needs(need) => drop(needs.insert(need)),
                Event::Finding(Finding::Requested(path)) => self.lookups.record(&path),
                Event::Finding(finding) => drop(self.findings.insert(finding)),
                Event::Printed(line) => self.printed.push(line),
                Event::Failed(cause) => return Err(cause),
            }
        }
        Ok(None)
    }

    fn send(&mut self, command: &Command) {
        if let Some(Err(cause)) = self.run.as_ref().map(|run| run.connection.send(command, &[])) {
            self.fail(cause);
        }
    }

    fn fail(&mut self, cause: String) {
        self.run = None;
        self.failure = Some(cause);
        self.restarts.record_failure(self.age());
    }

    fn age(&self) -> f64 {
        self.created_at.elapsed().as_secs_f64()
    }
}
