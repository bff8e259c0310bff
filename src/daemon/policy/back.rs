//! Remembers the wallpaper that a `Set` replaces, and goes back to it.

use std::collections::BTreeMap;

use super::Policy;
use super::context::Context;
use super::outputs::Targets;
use crate::config::PLAYLIST_PREFIX;
use crate::dbus::{Error, Reply, SetOptions, SetTarget};
use crate::playlist::PlaylistKey;
use crate::state::EarlierWallpaper;

impl Policy {
    /// This must come before the assignments follow the choice of `new_spec`.
    pub(super) fn remember_replaced(&mut self, targets: &Targets, new_spec: &str) {
        let present = self.outputs.monitors();
        for connector in targets.monitors.iter().map(|monitor| &monitor.connector) {
            let Some(shown) = self.assignments.get(connector).filter(|shown| shown.spec() != new_spec) else {
                continue;
            };
            let span = self.published.plan.outputs.get(connector).is_some_and(|plan| plan.span.is_some());
            let is_plugged_in = |connector: &str| present.iter().any(|monitor| monitor.connector == connector);
            self.preferences.state.history.push(
                connector,
                EarlierWallpaper { spec: shown.spec(), span },
                is_plugged_in,
            );
        }
    }

    /// An entry is used up even if it fails to load, so that a deleted file does not hide those before it.
    pub(super) fn go_back(&mut self, targets: &Targets, reply: Reply, cx: &mut Context) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for monitor in &targets.monitors {
            if let Some(earlier) = self.preferences.state.history.pop(&monitor.connector) {
                groups.entry(earlier).or_default().push(monitor.clone());
            }
        }
        if groups.is_empty() {
            return cx.reply(reply, Err(Error::Failed("there is no earlier wallpaper to go back to".into())));
        }
        for (EarlierWallpaper { spec, span }, monitors) in groups {
            let mut options = SetOptions { span: Some(span), goes_back: true, ..SetOptions::default() };
            let target = match spec.strip_prefix(PLAYLIST_PREFIX).map(PlaylistKey::parse) {
                Some(key) => {
                    options.playlist = key.options;
                    SetTarget::Playlist(key.name)
                }
                None => SetTarget::Scene(spec),
            };
            let is_all = targets.is_all && monitors.len() == targets.monitors.len();
            self.begin_set(target, options, Targets { monitors, is_all }, reply.clone(), cx);
        }
        self.reconcile(cx);
    }
}
