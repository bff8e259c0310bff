//! Counts the crashes that each scene is blamed for, and decides when to set one aside.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// One crash may be chance.
const CRASHES_TO_QUARANTINE: u32 = 2;
/// A scene's crashes are forgotten after this long without another.
const MEMORY_SECONDS: i64 = 7 * 24 * 60 * 60;

/// Scenes are given by their specs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Crashes {
    #[serde(default, rename = "set_aside")]
    quarantined: BTreeSet<String>,
    #[serde(default, rename = "crashes")]
    records: BTreeMap<String, Record>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    count: u32,
    /// The time of the last crash, in seconds since 1970.
    last_at: i64,
    /// The other suspects of the crash for which this scene was quarantined.
    other_suspects: BTreeSet<String>,
    /// A scene is released only once. Otherwise three guilty ones could take turns for ever.
    was_released: bool,
}

impl Crashes {
    pub fn is_quarantined(&self, spec: &str) -> bool {
        self.quarantined.contains(spec)
    }

    pub(super) fn specs(&self) -> impl Iterator<Item = &String> {
        self.quarantined.iter().chain(self.records.keys())
    }

    pub(super) fn rename(&mut self, old: &str, new: &str) {
        if self.quarantined.remove(old) {
            self.quarantined.insert(new.into());
        }
        if let Some(record) = self.records.remove(old) {
            self.records.entry(new.into()).or_insert(record);
        }
    }

    /// Gives a quarantined scene a fresh start. The count of any other goes on, since it may crash only after a while.
    pub fn release(&mut self, spec: &str) {
        if self.quarantined.remove(spec) {
            self.records.remove(spec);
        }
    }

    /// Counts one crash against each suspect, and quarantines at most one of them. If that was the wrong one, the next
    /// crash shows it, and releases it.
    pub fn record(&mut self, suspects: &[String], now: Timestamp) {
        let now = now.as_second();
        let Self { quarantined, records } = self;
        records
            .retain(|spec, record| quarantined.contains(spec) || now.saturating_sub(record.last_at) < MEMORY_SECONDS);
        for (spec, record) in records.iter_mut() {
            let is_cleared =
                !suspects.contains(spec) && suspects.iter().any(|suspect| record.other_suspects.contains(suspect));
            if is_cleared && !record.was_released {
                quarantined.remove(spec);
                *record = Record { last_at: now, was_released: true, ..Record::default() };
            }
        }

        for spec in suspects {
            let record = records.entry(spec.clone()).or_default();
            record.count = record.count.saturating_add(1);
            record.last_at = now;
        }
        let Some(worst) = suspects.iter().min_by_key(|spec| Reverse(records[*spec].count)) else { return };
        if let Some(record) = records.get_mut(worst)
            && record.count >= CRASHES_TO_QUARANTINE
        {
            record.other_suspects = suspects.iter().filter(|spec| *spec != worst).cloned().collect();
            quarantined.insert(worst.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Starts the daemon again and again with all these scenes on show. Returns those that end up in quarantine.
    fn quarantined_in_the_end(scenes: &[&str], guilty: &[&str]) -> Vec<String> {
        let mut crashes = Crashes::default();
        for _ in 0..20 {
            let playing = scenes.iter().filter(|spec| !crashes.is_quarantined(spec));
            let playing: Vec<String> = playing.map(|&spec| spec.into()).collect();
            if !playing.iter().any(|spec| guilty.contains(&spec.as_str())) {
                return crashes.quarantined.into_iter().collect();
            }
            crashes.record(&playing, Timestamp::UNIX_EPOCH);
        }
        panic!("the crashes never end");
    }

    #[test]
    fn the_guilty_are_found_among_several_suspects() {
        let scenes = ["a", "b", "c"];
        for guilty in [&["a"][..], &["b"], &["c"], &scenes] {
            assert_eq!(quarantined_in_the_end(&scenes, guilty), guilty);
        }
    }

    #[test]
    fn only_a_second_crash_within_a_week_quarantines() {
        let mut crashes = Crashes::default();
        for (day, expected) in [(0, false), (8, false), (14, true)] {
            crashes.record(&["a".into()], Timestamp::from_second(day * 24 * 60 * 60).unwrap());
            assert_eq!(crashes.is_quarantined("a"), expected);
        }
    }
}
