//! The helper's event loop, which joins the daemon, the compositor and the browser.

mod sources;
mod state;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use calloop::EventLoop;
use calloop::signals::{Signal, Signals};
use state::Session;
use walld_av::HelperSocket;
use walld_av::page::protocol::{Command, Launch, PropertyValues};
use walld_base::text;
use walld_format::wallpaper::{Entry, Wallpaper, is_web_address};

use crate::bridge::Manifest;
use crate::browser::{Browser, Profile};
use crate::server::{self, Files};

/// What outlasts a browser that has failed to start.
struct Setup {
    /// This holds the latest controls, as `properties` does the latest values.
    launch: Launch,
    properties: PropertyValues,
    socket: Arc<HelperSocket>,
    profile: Profile,
    files: Arc<Files>,
    manifest: Manifest,
    address: String,
}

enum Ending {
    Asked,
    /// The browser has ended, for this reason, before it had opened its tab.
    NeverStarted(String),
}

/// Returns once the daemon has let go of the page, or fails once the page has.
pub fn run(launch: Launch, socket: Arc<HelperSocket>) -> Result<()> {
    let mut setup = Setup::new(launch, socket)?;
    let is_offline = !setup.launch.has_network;
    let mut ending = play(&mut setup, is_offline)?;
    // A system may forbid namespaces, and neither a snap nor a setuid sandbox can start inside one.
    if is_offline && matches!(ending, Ending::NeverStarted(_)) {
        ending = play(&mut setup, false)?;
    }
    match ending {
        Ending::Asked => Ok(()),
        Ending::NeverStarted(cause) => Err(anyhow!("{} cannot start: {cause}", setup.launch.browser)),
    }
}

impl Setup {
    fn new(launch: Launch, socket: Arc<HelperSocket>) -> Result<Self> {
        let Command::Properties(properties) = socket.receive()? else { bail!("the properties must come first") };
        let Wallpaper { package, entry: Entry::Page(entry), .. } = Wallpaper::open(&text::to_path(&launch.wallpaper))?
        else {
            bail!("it is no longer a web page");
        };
        if is_web_address(&entry) && !launch.has_network {
            bail!(
                "this wallpaper is the website {entry}, which takes `network = true` in its [scene] section of the config"
            );
        }
        Ok(Self {
            profile: Profile::open(launch.profile.as_deref().map(text::to_path))
                .context("cannot make the browser's profile")?,
            manifest: Manifest::read(&package)?,
            files: Arc::new(Files::new(package)),
            address: server::address_of(&entry),
            launch,
            properties,
            socket,
        })
    }
}

fn play(setup: &mut Setup, uses_namespace: bool) -> Result<Ending> {
    let mut event_loop = EventLoop::<Session>::try_new()?;
    // This comes before any thread starts, so that each inherits the blocked signals.
    let signals = Signals::new(&[Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP])?;
    event_loop
        .handle()
        .insert_source(signals, |_, (), session| session.exit = Some(Ok(())))
        .map_err(|error| error.error)?;
    let (browser, connections) = match Browser::start(&setup.launch, &setup.profile, uses_namespace) {
        Ok(started) => started,
        Err(error) => return Ok(Ending::NeverStarted(error.to_string())),
    };

    let mut session = sources::connect(setup, browser, connections, &event_loop.handle())?;
    let result = loop {
        let now = Instant::now();
        if let Some(result) = session.exit.take().or_else(|| session.step(now).err().map(Err)) {
            break result;
        }
        event_loop.dispatch(
            session.next_deadline(now).map(|at| at.saturating_duration_since(Instant::now())),
            &mut session,
        )?;
    };

    // The compositor stays, since a browser that loses it exits without saving anything.
    let Session { tab, browser, compositor: _compositor, .. } = session;
    if let (Err(error), false) = (&result, tab.is_open()) {
        return Ok(Ending::NeverStarted(browser.complaint().unwrap_or(error.to_string())));
    }
    result?;
    tab.close_browser();
    browser.wait_for_exit();
    Ok(Ending::Asked)
}
