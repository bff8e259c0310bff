//! `[rules]`: what fullscreen windows, the battery and the lock screen do to an output.

use std::collections::BTreeSet;

use walld_display::CoveringWindow;

use super::PauseMode;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Run,
    Mute,
    Pause,
    Stop,
    /// At most this many frames a second.
    Cap(f64),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    pub fullscreen: Action,
    pub maximized: Action,
    pub locked: Action,
    pub battery: Action,
    /// App ids or globs, whose windows set off no rule.
    pub ignore_apps: Vec<String>,
    /// `None` follows the desktop.
    pub reduced_motion: Option<bool>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            fullscreen: Action::Pause,
            maximized: Action::Run,
            locked: Action::Pause,
            battery: Action::Cap(15.0),
            ignore_apps: Vec::new(),
            reduced_motion: None,
        }
    }
}

/// Something that holds for the whole desktop. Each has one source, so that no source undoes another's word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DesktopFlag {
    OnBattery,
    SessionLocked,
    CompositorLocked,
    Suspending,
    PrefersReducedMotion,
    AnimationsOff,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DesktopState {
    facts: BTreeSet<DesktopFlag>,
    pub covers: Vec<CoveringWindow>,
}

impl DesktopState {
    pub fn set(&mut self, fact: DesktopFlag, holds: bool) {
        match holds {
            true => self.facts.insert(fact),
            false => self.facts.remove(&fact),
        };
    }

    fn has(&self, fact: DesktopFlag) -> bool {
        self.facts.contains(&fact)
    }
}

/// What the rules make of one output.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    pub reasons: Vec<&'static str>,
    pub hold: Option<PauseMode>,
    pub fps: Option<f64>,
    /// It silences every output.
    pub mutes: bool,
}

impl Rules {
    pub fn concern_windows(&self) -> bool {
        [self.fullscreen, self.maximized] != [Action::Run; 2]
    }

    pub fn reduces_motion(&self, now: &DesktopState) -> bool {
        self.reduced_motion.unwrap_or(now.has(DesktopFlag::PrefersReducedMotion) || now.has(DesktopFlag::AnimationsOff))
    }

    pub fn judge(&self, now: &DesktopState, output: &str) -> Verdict {
        let is_ignored = |cover: &CoveringWindow| {
            self.ignore_apps.iter().any(|app| wildmatch::WildMatch::new_case_insensitive(app).matches(&cover.app_id))
        };
        let is_covered = |is_fullscreen| {
            now.covers
                .iter()
                .any(|cover| cover.output == output && cover.is_fullscreen == is_fullscreen && !is_ignored(cover))
        };
        let rules = [
            ("fullscreen", self.fullscreen, is_covered(true)),
            ("maximized", self.maximized, is_covered(false)),
            ("locked", self.locked, now.has(DesktopFlag::SessionLocked) || now.has(DesktopFlag::CompositorLocked)),
            ("battery", self.battery, now.has(DesktopFlag::OnBattery)),
            ("suspend", Action::Pause, now.has(DesktopFlag::Suspending)),
        ];
        let mut verdict = Verdict::default();
        for (reason, action, _) in rules.into_iter().filter(|&(_, action, applies)| applies && action != Action::Run) {
            verdict.reasons.push(reason);
            match action {
                Action::Pause => verdict.hold = verdict.hold.max(Some(PauseMode::Pause)),
                Action::Stop => verdict.hold = Some(PauseMode::Stop),
                Action::Cap(fps) => verdict.fps = Some(verdict.fps.map_or(fps, |other| other.min(fps))),
                Action::Mute => verdict.mutes = true,
                Action::Run => {}
            }
        }
        verdict.reasons.extend(self.reduces_motion(now).then_some("reduced-motion"));
        verdict
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(facts: &[DesktopFlag], covers: &[(&str, &str, bool)]) -> DesktopState {
        let cover = |&(output, app_id, is_fullscreen): &(&str, &str, bool)| CoveringWindow {
            output: output.into(),
            app_id: app_id.into(),
            is_fullscreen,
        };
        DesktopState { facts: facts.iter().copied().collect(), covers: covers.iter().map(cover).collect() }
    }

    #[test]
    fn stop_beats_pause_and_the_lowest_cap_wins() {
        let rules = Rules { locked: Action::Stop, maximized: Action::Cap(5.0), ..Rules::default() };
        let now = with(
            &[DesktopFlag::OnBattery, DesktopFlag::CompositorLocked, DesktopFlag::Suspending],
            &[("DP-1", "mpv", false)],
        );
        let reasons = vec!["maximized", "locked", "battery", "suspend"];
        assert_eq!(
            rules.judge(&now, "DP-1"),
            Verdict { reasons, hold: Some(PauseMode::Stop), fps: Some(5.0), mutes: false }
        );
    }

    #[test]
    fn a_window_counts_on_its_own_output_unless_it_is_ignored() {
        let rules = Rules { ignore_apps: vec!["org.gnome.*".into()], ..Rules::default() };
        let now = with(&[], &[("DP-1", "mpv", true), ("DP-2", "org.GNOME.Loupe", true), ("DP-3", "mpv", false)]);
        let holds = ["DP-1", "DP-2", "DP-3", "DP-4"].map(|output| rules.judge(&now, output).hold);
        assert_eq!(holds, [Some(PauseMode::Pause), None, None, None]);
    }

    #[test]
    fn the_config_decides_on_reduced_motion_before_the_desktop_does() {
        let reduces =
            |reduced_motion, facts| Rules { reduced_motion, ..Rules::default() }.reduces_motion(&with(facts, &[]));
        assert!(reduces(None, &[DesktopFlag::AnimationsOff]) && reduces(Some(true), &[]));
        assert!(!reduces(None, &[]) && !reduces(Some(false), &[DesktopFlag::PrefersReducedMotion]));
    }
}
