//! What the daemon knows of the desktop around it, and from where.

use calloop::channel::Sender;

use super::Daemon;
use crate::desktop;
use crate::desktop::{DesktopEvent, Hyprland};
use crate::power::{DesktopState, Verdict};

pub struct Senses {
    pub circumstances: DesktopState,
    news: Sender<DesktopEvent>,
    hyprland: Option<Hyprland>,
    watches_windows: bool,
}

impl Senses {
    pub fn start(news: Sender<DesktopEvent>) -> std::io::Result<Self> {
        desktop::watch_services(news.clone())?;
        Ok(Self { circumstances: DesktopState::default(), news, hyprland: None, watches_windows: false })
    }

    pub fn watch_windows(&mut self, watches: bool) {
        if std::mem::replace(&mut self.watches_windows, watches) != watches {
            self.hyprland = watches.then(|| Hyprland::watch(self.news.clone())).flatten();
        }
    }

    /// Whether it is up to the stage to tell of windows.
    pub fn needs_toplevels(&self) -> bool {
        self.watches_windows && self.hyprland.is_none()
    }
}

impl Daemon {
    pub(super) fn hear_news(&mut self, news: DesktopEvent) {
        let before = self.senses.circumstances.clone();
        match news {
            DesktopEvent::Flag(fact, holds) => self.senses.circumstances.set(fact, holds),
            DesktopEvent::CoveringWindows(covers) => self.senses.circumstances.covers = covers,
        }
        if self.senses.circumstances != before {
            self.decide();
        }
    }

    /// The rules, together with the pauses that were asked for.
    pub(super) fn verdict(&self, connector: &str) -> Verdict {
        let verdict = self.config.rules.judge(&self.senses.circumstances, connector);
        Verdict { hold: verdict.hold.max(self.holds.of(connector).hold()), ..verdict }
    }
}
