//! Tests of when a playlist steps, and to which item.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Returns a time in March 2026 in Central Europe, where the clocks go forward on the 29th.
fn at(day: i8, hour: i8, minute: i8) -> ZonedDateTime {
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    zone.to_zoned_datetime(jiff::civil::date(2026, 3, day).at(hour, minute, 0, 0)).unwrap()
}

fn hour(hour: i8) -> TimeOfDay {
    TimeOfDay::Clock(jiff::civil::time(hour, 0, 0, 0))
}

fn resolved(items: &str, playlist: Playlist) -> ResolvedPlaylist {
    Playlist { items: items.split_whitespace().map(String::from).collect(), ..playlist }.resolve(&|_, _| None).unwrap()
}

/// Returns the item that plays at each of these times.
fn played(list: &ResolvedPlaylist, times: &[ZonedDateTime]) -> String {
    let mut position = None;
    times.iter().map(|now| position.insert(list.position_at(position.as_ref(), now)).item.clone()).collect()
}

#[test]
fn an_interval_steps_once_however_long_the_computer_slept() {
    let list = resolved("a b c", Playlist::default());
    assert_eq!(
        played(&list, &[at(1, 9, 0), at(1, 9, 29), at(1, 9, 30), at(20, 9, 0), at(20, 9, 1), at(21, 0, 0)]),
        "aabcca"
    );
    let manual = resolved("a b", Playlist { every: Some(SignedDuration::ZERO), ..Playlist::default() });
    assert_eq!(manual.changes_at(&manual.position_at(None, &at(1, 9, 0)), &at(1, 9, 0)), None);
}

#[test]
fn a_clock_that_is_set_back_does_not_stall_a_playlist() {
    assert_eq!(played(&resolved("a b", Playlist::default()), &[at(20, 9, 0), at(1, 9, 0), at(1, 9, 30)]), "aab");
}

#[test]
fn times_of_day_follow_the_wall_clock_through_a_change_to_summer_time() {
    let list = resolved("a b c", Playlist { steps_at: vec![hour(7)], ..Playlist::default() });
    assert_eq!(played(&list, &[at(28, 8, 0), at(29, 6, 59), at(29, 7, 0), at(29, 23, 0)]), "aabb");
}

#[test]
fn a_timetable_shows_the_scene_of_the_hour_and_takes_over_again_after_a_step_by_hand() {
    let timetable = [(hour(7), "d".into()), (hour(19), "n".into())].into();
    let list = resolved("", Playlist { timetable, ..Playlist::default() });
    assert_eq!(played(&list, &[at(1, 3, 0), at(1, 7, 0), at(2, 12, 0), at(2, 19, 0)]), "nddn");
    let by_hand = list.step(&list.position_at(None, &at(1, 9, 0)), Direction::Next, &at(1, 9, 0));
    assert_eq!([at(1, 18, 0), at(2, 9, 0)].map(|now| list.position_at(Some(&by_hand), &now).item), ["n", "d"]);
}

#[test]
fn an_entry_of_a_timetable_may_be_a_folder_or_a_playlist_which_steps_by_itself() {
    let hourly = Playlist {
        items: vec!["x".into(), "y".into()],
        every: Some(SignedDuration::from_hours(1)),
        ..Playlist::default()
    };
    let timetable = [(hour(7), "/folder".into()), (hour(12), "hourly".into()), (hour(19), "n".into())].into();
    let playlist = Playlist { timetable, inner: [("hourly".into(), hourly)].into(), ..Playlist::default() };
    let list = playlist.resolve(&|name, _| (name == "/folder").then(|| vec!["a".into(), "b".into()])).unwrap();
    let times = [(6, 59), (7, 0), (7, 29), (7, 30), (11, 59), (12, 0), (12, 59), (13, 0), (19, 0), (23, 0)];
    assert_eq!(played(&list, &times.map(|(hour, minute)| at(1, hour, minute))), "naabaxxynn");
    let late = list.position_at(None, &at(1, 11, 50));
    assert_eq!(list.changes_at(&late, &at(1, 11, 50)), Some(at(1, 12, 0).timestamp()));
}

/// Returns a timetable of `d` from sunrise, and of `n` from half an hour before sunset.
fn by_the_sun(latitude: f64, longitude: f64) -> ResolvedPlaylist {
    let times = [TimeOfDay::Sunrise(SignedDuration::ZERO), TimeOfDay::Sunset(SignedDuration::from_mins(-30))];
    let timetable = times.into_iter().zip(["d".into(), "n".into()]).collect();
    resolved("", Playlist { timetable, place: Some(Coordinates { latitude, longitude }), ..Playlist::default() })
}

#[test]
fn a_timetable_follows_the_sun() {
    // On 20 March, the sun is up in Berlin from 6:09 to 18:19.
    let times = [(6, 6), (6, 12), (17, 46), (17, 52)].map(|(hour, minute)| at(20, hour, minute));
    assert_eq!(played(&by_the_sun(52.52, 13.405), &times), "nddn");
}

#[test]
fn a_polar_day_or_night_keeps_its_entry_around_the_clock() {
    let times: Vec<_> = (0..48).map(|half_hours| at(2, half_hours / 2, half_hours % 2 * 30)).collect();
    assert_eq!(played(&by_the_sun(89.0, 15.0), &times), "n".repeat(48));
    assert_eq!(played(&by_the_sun(-89.0, 15.0), &times), "d".repeat(48));
}

#[test]
fn a_key_survives_as_text_and_a_plain_one_is_its_name() {
    let options = PlaylistOptions { shuffle: Some(true), every_seconds: Some(900.0), ..PlaylistOptions::default() };
    let key = PlaylistKey { name: "/a \"b\"?".into(), options, output: Some("DP-1".into()) };
    assert_eq!(PlaylistKey::parse(&key.to_text()), key);
    assert_eq!(PlaylistKey::name_in(&key.to_text()), key.name);
    assert_eq!(PlaylistKey::parse("mix").to_text(), "mix");
}

#[test]
fn a_playlist_keeps_its_place_when_items_come_and_go() {
    let now = at(1, 9, 0);
    let list = resolved("a c d", Playlist::default());
    let position = list.step(&list.position_at(None, &now), Direction::Next, &now);
    let after = |items| resolved(items, Playlist::default()).position_at(Some(&position), &now).item;
    assert_eq!(["a b c d", "a d", "a"].map(after), ["c", "d", "a"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn a_shuffle_plays_each_item_once_a_round_and_prev_retraces_it(count in 2_usize..9, minute in 0_i8..60) {
        let names: String = (0..count).map(|index| format!("{index}.png ")).collect();
        let list = resolved(&names, Playlist { shuffle: true, ..Playlist::default() });
        let now = at(1, 9, minute);
        let next = |position: &Position| Some(list.step(position, Direction::Next, &now));
        let positions: Vec<_> = std::iter::successors(Some(list.position_at(None, &now)), next).take(8 * count).collect();
        let rounds: Vec<Vec<_>> =
            positions.chunks(count).map(|round| round.iter().map(|at| &at.item).collect()).collect();
        prop_assert!(rounds.iter().all(|round| BTreeSet::from_iter(round).len() == count));
        prop_assert!(count < 4 || BTreeSet::from_iter(&rounds).len() > 2);
        for pair in positions.windows(2) {
            prop_assert_ne!(&pair[0].item, &pair[1].item);
            prop_assert_eq!(&list.step(&pair[1], Direction::Previous, &now), &pair[0]);
        }
    }
}
