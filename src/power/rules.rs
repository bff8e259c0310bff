//! `[rules]`: what fullscreen windows, the battery and the lock screen do to an output.

use std::collections::BTreeSet;

use walld_display::CoveringWindow;

use super::pause::PauseMode;

/// What a rule does while its condition holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RuleAction {
    Run,
    Mute,
    Pause,
    Stop,
    Cap(Cap),
}

/// Limits on how much an output draws.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cap {
    pub fps: Option<f64>,
    pub resolution_scale: Option<f32>,
}

impl Cap {
    pub fn of_fps(fps: f64) -> Self {
        Self { fps: Some(fps), resolution_scale: None }
    }

    /// Takes the lower of each limit.
    fn and(self, other: Self) -> Self {
        Self {
            fps: self.fps.into_iter().chain(other.fps).reduce(f64::min),
            resolution_scale: self.resolution_scale.into_iter().chain(other.resolution_scale).reduce(f32::min),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    pub fullscreen: RuleAction,
    pub maximized: RuleAction,
    pub locked: RuleAction,
    pub battery: RuleAction,
    pub power_saver: RuleAction,
    /// Whether an output stops drawing under windows that leave no gap.
    pub hides_covered: bool,
    /// The app ids or globs whose windows trigger no rule.
    pub ignore_apps: Vec<String>,
    /// With `None`, the desktop's own setting decides.
    pub reduced_motion: Option<bool>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            fullscreen: RuleAction::Pause,
            maximized: RuleAction::Run,
            locked: RuleAction::Pause,
            battery: RuleAction::Cap(Cap::of_fps(15.0)),
            power_saver: RuleAction::Cap(Cap::of_fps(15.0)),
            hides_covered: true,
            ignore_apps: Vec::new(),
            reduced_motion: None,
        }
    }
}

/// A fact about the whole desktop. Each flag has one source, so that no source overwrites what another has reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DesktopFlag {
    OnBattery,
    PowerSaver,
    /// power-profiles-daemon had only another name on the bus before version 0.20.
    PowerSaverByOldName,
    SessionLocked,
    CompositorLocked,
    Suspending,
    PrefersReducedMotion,
    AnimationsOff,
    PrefersDark,
}

impl DesktopFlag {
    pub const POWER_SAVER: [Self; 2] = [Self::PowerSaver, Self::PowerSaverByOldName];
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DesktopState {
    flags: BTreeSet<DesktopFlag>,
    without_source: BTreeSet<DesktopFlag>,
    pub covering_windows: Vec<CoveringWindow>,
}

impl DesktopState {
    pub fn set(&mut self, flag: DesktopFlag, is_set: bool) {
        self.without_source.remove(&flag);
        if is_set {
            self.flags.insert(flag);
        } else {
            self.flags.remove(&flag);
        }
    }

    pub fn lose_source(&mut self, flag: DesktopFlag) {
        self.flags.remove(&flag);
        self.without_source.insert(flag);
    }

    pub fn has(&self, flag: DesktopFlag) -> bool {
        self.flags.contains(&flag)
    }

    /// A flag that nothing has been heard of yet counts as having one.
    pub fn has_source(&self, flag: DesktopFlag) -> bool {
        !self.without_source.contains(&flag)
    }
}

/// The combined effect of the rules on one output.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RuleOutcome {
    /// The names of the rules that apply, as `status` shows them.
    pub reasons: Vec<&'static str>,
    pub pause: Option<PauseMode>,
    pub cap: Cap,
    /// A rule that mutes one output silences all of them.
    pub mutes: bool,
}

impl Rules {
    pub fn depend_on_windows(&self) -> bool {
        [self.fullscreen, self.maximized] != [RuleAction::Run; 2]
    }

    pub fn reduces_motion(&self, desktop: &DesktopState) -> bool {
        self.reduced_motion
            .unwrap_or(desktop.has(DesktopFlag::PrefersReducedMotion) || desktop.has(DesktopFlag::AnimationsOff))
    }

    pub fn evaluate(&self, desktop: &DesktopState, output: &str) -> RuleOutcome {
        let is_ignored = |window: &CoveringWindow| is_ignored_app(&self.ignore_apps, &window.app_id);
        let is_covered = |is_fullscreen| {
            desktop
                .covering_windows
                .iter()
                .any(|window| window.output == output && window.is_fullscreen == is_fullscreen && !is_ignored(window))
        };
        let is_locked = desktop.has(DesktopFlag::SessionLocked) || desktop.has(DesktopFlag::CompositorLocked);
        let rules = [
            ("fullscreen", self.fullscreen, is_covered(true)),
            ("maximized", self.maximized, is_covered(false)),
            ("locked", self.locked, is_locked),
            ("battery", self.battery, desktop.has(DesktopFlag::OnBattery)),
            ("power_saver", self.power_saver, DesktopFlag::POWER_SAVER.iter().any(|&flag| desktop.has(flag))),
            ("suspend", RuleAction::Pause, desktop.has(DesktopFlag::Suspending)),
        ];
        let mut outcome = RuleOutcome::default();
        for (reason, action, applies) in rules {
            if !applies || action == RuleAction::Run {
                continue;
            }
            outcome.reasons.push(reason);
            match action {
                RuleAction::Pause => outcome.pause = outcome.pause.max(Some(PauseMode::Pause)),
                RuleAction::Stop => outcome.pause = Some(PauseMode::Stop),
                RuleAction::Cap(cap) => outcome.cap = outcome.cap.and(cap),
                RuleAction::Mute => outcome.mutes = true,
                RuleAction::Run => {}
            }
        }
        if self.reduces_motion(desktop) {
            outcome.reasons.push("reduced-motion");
        }
        outcome
    }
}

pub fn is_ignored_app(patterns: &[String], app_id: &str) -> bool {
    patterns.iter().any(|pattern| wildmatch::WildMatch::new_case_insensitive(pattern).matches(app_id))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn desktop_with(flags: &[DesktopFlag], covering_windows: &[(&str, &str, bool)]) -> DesktopState {
        let window = |&(output, app_id, is_fullscreen): &(&str, &str, bool)| CoveringWindow {
            output: output.into(),
            app_id: app_id.into(),
            is_fullscreen,
        };
        DesktopState {
            flags: flags.iter().copied().collect(),
            covering_windows: covering_windows.iter().map(window).collect(),
            ..DesktopState::default()
        }
    }

    #[test]
    fn stop_beats_pause_and_the_lowest_cap_wins() {
        let rules =
            Rules { locked: RuleAction::Stop, maximized: RuleAction::Cap(Cap::of_fps(5.0)), ..Rules::default() };
        let desktop = desktop_with(
            &[DesktopFlag::OnBattery, DesktopFlag::CompositorLocked, DesktopFlag::Suspending],
            &[("DP-1", "mpv", false)],
        );
        let reasons = vec!["maximized", "locked", "battery", "suspend"];
        assert_eq!(
            rules.evaluate(&desktop, "DP-1"),
            RuleOutcome { reasons, pause: Some(PauseMode::Stop), cap: Cap::of_fps(5.0), mutes: false }
        );
    }

    #[test]
    fn a_window_counts_on_its_own_output_unless_it_is_ignored() {
        let rules = Rules { ignore_apps: vec!["org.gnome.*".into()], ..Rules::default() };
        let desktop =
            desktop_with(&[], &[("DP-1", "mpv", true), ("DP-2", "org.GNOME.Loupe", true), ("DP-3", "mpv", false)]);
        let is_set = ["DP-1", "DP-2", "DP-3", "DP-4"].map(|output| rules.evaluate(&desktop, output).pause);
        assert_eq!(is_set, [Some(PauseMode::Pause), None, None, None]);
    }

    #[test]
    fn the_config_decides_on_reduced_motion_before_the_desktop_does() {
        let reduces = |reduced_motion, flags| {
            Rules { reduced_motion, ..Rules::default() }.reduces_motion(&desktop_with(flags, &[]))
        };
        assert!(reduces(None, &[DesktopFlag::AnimationsOff]) && reduces(Some(true), &[]));
        assert!(!reduces(None, &[]) && !reduces(Some(false), &[DesktopFlag::PrefersReducedMotion]));
    }
}
