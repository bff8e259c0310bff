//! The outputs that are plugged in, and all that can pause them.

use glam::UVec2;
use walld_display::Output;
use walld_runtime::script::ScriptEnvironment;

use super::pauses::Pauses;
use crate::config::{Config, Monitor};
use crate::dbus::{Error, USER_REASON};
use crate::desktop::DesktopEvent;
use crate::power::{DesktopState, PauseMode, RuleOutcome, Rules};
use crate::state::{Choices, OutputKey};

#[derive(Default)]
pub struct Outputs {
    outputs: Vec<Output>,
    /// The same outputs in the same order, as the config and the state identify them.
    monitors: Vec<Monitor>,
    pub desktop: DesktopState,
    pub pauses: Pauses,
}

/// The outputs that a call acts on.
#[derive(Clone)]
pub struct Targets {
    pub monitors: Vec<Monitor>,
    /// Whether the call named no output, and so also applies to outputs that are plugged in later.
    pub is_all: bool,
}

impl Targets {
    /// Records a choice for these outputs. `config` is what it is made over.
    pub fn choose<T: OutputKey>(&self, choices: &mut Choices<T>, value: T, config: &Config) {
        if self.is_all {
            choices.choose_for_all(value, config);
        } else {
            self.monitors.iter().for_each(|monitor| choices.choose(value.clone(), monitor, config));
        }
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.is_all || (!other.is_all && other.monitors.iter().all(|monitor| self.monitors.contains(monitor)))
    }
}

impl Outputs {
    pub fn new(outputs: Vec<Output>) -> Self {
        let mut new = Self::default();
        new.replace(outputs);
        new
    }

    /// The outputs are sorted by connector, so that a replug does not change which is the first.
    pub fn replace(&mut self, mut outputs: Vec<Output>) {
        outputs.sort_by(|a, b| a.name.cmp(&b.name));
        self.monitors = outputs.iter().map(|output| Monitor::new(&output.name, &output.description)).collect();
        self.outputs = outputs;
    }

    pub fn monitors(&self) -> &[Monitor] {
        &self.monitors
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Output, &Monitor)> {
        self.outputs.iter().zip(&self.monitors)
    }

    /// Without a monitor, or before its size is known, this is a common size.
    pub fn pixels(&self, monitor: Option<&Monitor>) -> UVec2 {
        let pixels = self.iter().find(|(_, other)| Some(*other) == monitor).and_then(|(output, _)| output.pixels);
        pixels.unwrap_or(ScriptEnvironment::default().screen_size.as_uvec2())
    }

    /// Returns whether the event changed anything.
    pub fn update_desktop(&mut self, event: DesktopEvent) -> bool {
        let before = self.desktop.clone();
        match event {
            DesktopEvent::Flag(flag, is_set) => self.desktop.set(flag, is_set),
            DesktopEvent::NoSource(flag) => self.desktop.lose_source(flag),
            DesktopEvent::TimeZone(_) => return true,
            DesktopEvent::CoveringWindows(windows) => self.desktop.covering_windows = windows,
        }
        self.desktop != before
    }

    /// Returns the monitors that match any of the patterns, or all if there is none. Every pattern must match.
    pub fn select(&self, patterns: &[String]) -> Result<Targets, Error> {
        let matches = |monitor: &Monitor, pattern: &String| monitor.match_rank(pattern).is_some();
        for pattern in patterns {
            if !self.monitors.iter().any(|monitor| matches(monitor, pattern)) {
                let names: Vec<_> = self.monitors.iter().map(|monitor| monitor.connector.as_str()).collect();
                let message = format!("there is no output \"{pattern}\"; there are: {}", names.join(", "));
                return Err(Error::UnknownOutput(message));
            }
        }
        let is_all = patterns.is_empty();
        let mut monitors = self.monitors.clone();
        monitors.retain(|monitor| is_all || patterns.iter().any(|pattern| matches(monitor, pattern)));
        Ok(Targets { monitors, is_all })
    }

    /// Sets or lifts the pause with this reason.
    pub fn set_pause(&mut self, targets: &Targets, reason: &str, pause: Option<PauseMode>) {
        if targets.is_all {
            self.pauses.set_for_all(reason, pause);
        } else {
            for monitor in &targets.monitors {
                self.pauses.set(&monitor.connector, reason, pause);
            }
        }
    }

    /// Lifts the user's stop, as a `Set` does. A pause stays.
    pub fn lift_stop(&mut self, targets: &Targets) {
        if targets.is_all {
            self.pauses.lift_stop_for_all(USER_REASON);
        } else {
            for monitor in &targets.monitors {
                self.pauses.lift_stop(&monitor.connector, USER_REASON);
            }
        }
    }

    /// Returns the outcome of the rules, with the pauses from calls merged into its pause mode.
    pub fn evaluate(&self, rules: &Rules, connector: &str) -> RuleOutcome {
        let mut outcome = rules.evaluate(&self.desktop, connector);
        outcome.pause = outcome.pause.max(self.pauses.of(connector).strongest());
        outcome
    }

    /// Returns whether a playlist waits on this output. No scene is loaded behind a game or a lock screen, or for a
    /// stopped output. A pause from a call lets the playlist go on.
    pub fn suspends_playlist(&self, rules: &Rules, connector: &str) -> bool {
        rules.evaluate(&self.desktop, connector).pause.is_some()
            || self.pauses.of(connector).strongest() == Some(PauseMode::Stop)
    }
}
