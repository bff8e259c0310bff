//! Says what tells walld of each rule's condition, and what to do where nothing does.

use walld_display::Capabilities;

use super::rules::{DesktopFlag, DesktopState, RuleAction, Rules};

pub struct RuleSource {
    /// The rule's key in the config.
    pub rule: &'static str,
    /// Whether the config asks the rule to do anything.
    pub is_wanted: bool,
    pub source: Result<&'static str, MissingSource>,
}

#[derive(Clone, Copy)]
pub struct MissingSource {
    pub cause: &'static str,
    pub remedy: &'static str,
}

const NO_WINDOWS: MissingSource = MissingSource {
    cause: "the compositor does not tell of windows",
    remedy: "Run `wallctl pause --reason game` before a game, and `wallctl resume --reason game` after it",
};
const NO_LOCK: MissingSource = MissingSource {
    cause: "neither logind nor the compositor tells of a locked screen",
    remedy: "Run `wallctl pause --reason lock` before your locker, and `wallctl resume --reason lock` after it",
};
const NO_BATTERY: MissingSource =
    MissingSource { cause: "UPower is not running", remedy: "Install upower, if this computer has a battery" };
const NO_PROFILES: MissingSource = MissingSource {
    cause: "power-profiles-daemon is not running",
    remedy: "Install power-profiles-daemon, if you want to choose a power profile",
};
const NO_IDLE: MissingSource = MissingSource {
    cause: "the desktop does not tell when you are away",
    remedy: "Have your idle daemon run `wallctl pause --reason idle` and `wallctl resume --reason idle`",
};

impl RuleSource {
    /// `parks` is whether the config asks scenes to park.
    pub fn list(rules: &Rules, parks: bool, desktop: &DesktopState, display: &Capabilities) -> Vec<Self> {
        let of_flag = |flag, name| desktop.has_source(flag).then_some(name);
        let windows = display.windows_source.ok_or(NO_WINDOWS);
        let lock = display.lock_source.or(of_flag(DesktopFlag::SessionLocked, "logind")).ok_or(NO_LOCK);
        let profiles = DesktopFlag::POWER_SAVER.into_iter().find_map(|flag| of_flag(flag, "power-profiles-daemon"));
        // Without that daemon there is no such profile, so only a user who has set the rule would miss it.
        let expects_profiles = ![RuleAction::Run, Rules::default().power_saver].contains(&rules.power_saver);
        let wants_profiles = expects_profiles || (profiles.is_some() && rules.power_saver != RuleAction::Run);
        let rows = [
            ("fullscreen", rules.fullscreen != RuleAction::Run, windows),
            ("maximized", rules.maximized != RuleAction::Run, windows),
            ("locked", rules.locked != RuleAction::Run, lock),
            ("battery", rules.battery != RuleAction::Run, of_flag(DesktopFlag::OnBattery, "UPower").ok_or(NO_BATTERY)),
            ("power_saver", wants_profiles, profiles.ok_or(NO_PROFILES)),
            ("idle", parks, display.idle_source.ok_or(NO_IDLE)),
        ];
        rows.into_iter().map(|(rule, is_wanted, source)| Self { rule, is_wanted, source }).collect()
    }

    /// Returns `None` unless the rule should do something, and cannot.
    pub fn describe_if_off(&self) -> Option<String> {
        let missing = self.source.err().filter(|_| self.is_wanted)?;
        Some(format!("the rule \"{}\" is off, since {}", self.rule, missing.cause))
    }
}
