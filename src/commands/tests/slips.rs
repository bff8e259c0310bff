//! Makes one slip at a time in the example scenes and the example config. Each must be harmless, or be reported with
//! its line.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use walkdir::WalkDir;
use walld_fixtures::{folder, write_files};
use walld_format::{Blob, json};

use super::example_scenes;
use crate::audit::Audit;
use crate::config::tests::uncommented_example;
use crate::config::{Config, ConfigFiles};
use crate::library::{Library, Location};
use crate::load;

/// A file repeats the same keys hundreds of times, so only this many of each kind are tried.
const MEMBERS_OF_A_KIND: usize = 2;

/// A file with one slip, and the member that has it.
struct Slip {
    root: Value,
    parent: String,
    key: String,
}

fn seeded() -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[17; 32])
}

fn pick(rng: &mut TestRng, count: usize) -> usize {
    rng.next_u32() as usize % count
}

/// Lists each object of a file by its JSON pointer, with its keys.
fn objects(value: &Value, pointer: &str, found: &mut Vec<(String, Vec<String>)>) {
    if let Value::Object(members) = value {
        found.push((pointer.into(), members.keys().cloned().collect()));
        members.iter().for_each(|(key, member)| objects(member, &format!("{pointer}/{key}"), found));
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        objects(item, &format!("{pointer}/{index}"), found);
    }
}

/// Returns a misspelt key, a wrong type and a key in the wrong place for members of every kind.
fn slips(root: &Value, rng: &mut TestRng) -> Vec<Slip> {
    let mut all = Vec::new();
    objects(root, "", &mut all);
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (parent, key) in all.iter().flat_map(|(parent, keys)| keys.iter().map(move |key| (parent, key))) {
        kinds.entry((parent.replace(|c: char| c.is_ascii_digit(), ""), key)).or_default().push((parent, key));
    }
    let mut slips = Vec::new();
    for mut members in kinds.into_values() {
        for _ in 0..MEMBERS_OF_A_KIND.min(members.len()) {
            let (parent, key) = members.swap_remove(pick(rng, members.len()));
            let value = &root.pointer(parent).unwrap()[key];
            let mut add = |new_parent: &str, new_key: String, new_value: Value| {
                let mut root = root.clone();
                root.pointer_mut(parent).unwrap().as_object_mut().unwrap().shift_remove(key);
                if let Some(Value::Object(target)) =
                    root.pointer_mut(new_parent).filter(|target| target.get(&new_key).is_none())
                {
                    target.insert(new_key.clone(), new_value);
                    slips.push(Slip { root, parent: new_parent.into(), key: new_key });
                }
            };
            add(parent, misspell(key, rng), value.clone());
            add(parent, key.clone(), with_another_type(value));
            let outer = all.iter().map(|(other, _)| other).rfind(|other| parent.starts_with(&format!("{other}/")));
            let inner = all.iter().map(|(other, _)| other).find(|other| other.starts_with(&format!("{parent}/")));
            for other in outer.into_iter().chain(inner) {
                add(other, key.clone(), value.clone());
            }
        }
    }
    slips
}

fn with_another_type(value: &Value) -> Value {
    match value {
        Value::String(_) => json!([[true]]),
        Value::Array(_) => json!(true),
        _ => json!("wrong"),
    }
}

fn misspell(key: &str, rng: &mut TestRng) -> String {
    let mut letters: Vec<_> = key.chars().collect();
    let index = pick(rng, letters.len());
    match pick(rng, 3) {
        0 if index > 0 && letters[index - 1] != letters[index] => letters.swap(index - 1, index),
        1 if letters.len() > 1 => drop(letters.remove(index)),
        _ => letters.insert(index + 1, 'q'),
    }
    letters.into_iter().collect()
}

impl Slip {
    /// Returns the file as `write` makes it, and the line of the member.
    fn text_and_line(&self, write: fn(&Value) -> String) -> (String, usize) {
        let mut marked = self.root.clone();
        let members = marked.pointer_mut(&self.parent).unwrap().as_object_mut().unwrap();
        // The member is the last of its object, so it keeps its place under another key.
        let value = members.shift_remove(&self.key).unwrap();
        members.insert("MARK".into(), value);
        (write(&self.root), write(&marked).lines().position(|line| line.contains("MARK")).unwrap() + 1)
    }
}

/// Loads and plays a scene, and returns all that it reports, with all that decides what it shows.
fn play(folder: &Path) -> (String, Option<String>) {
    match load::instance(&Location::Path(folder.into()), &Default::default(), Default::default()) {
        Ok(mut instance) => {
            (1..=5).for_each(|tick| instance.tick(0.2, f64::from(tick) * 0.2));
            instance.update_draw_list_exactly();
            let scene = instance.scene();
            let hints: Vec<_> = scene.hints.iter().map(ToString::to_string).collect();
            let result = (
                &instance.draw_list().items,
                instance.animations(),
                scene.properties.list(),
                scene.idle,
                scene.resolution_scale,
            );
            (hints.join("\n"), Some(format!("{result:?}")))
        }
        Err(error) => (format!("{error:#}"), None),
    }
}

#[test]
fn each_slip_in_a_scene_is_harmless_or_reported_with_its_line() {
    let mut rng = seeded();
    let (mut count, mut silent) = (0, Vec::new());
    for original in example_scenes() {
        let copy = folder(&[]);
        let files =
            WalkDir::new(&original).sort_by_file_name().into_iter().flatten().filter(|entry| entry.path().is_file());
        let names: Vec<_> =
            files.map(|file| file.path().strip_prefix(&original).unwrap().to_str().unwrap().to_owned()).collect();
        let restore = |name: &String| write_files(copy.path(), &[(name, &std::fs::read(original.join(name)).unwrap())]);
        names.iter().for_each(restore);
        let (reports, intended) = play(copy.path());
        assert_eq!(reports, "");
        for name in names.iter().filter(|name| name.ends_with(".json")) {
            for slip in slips(&json::read(&Blob::open(&original.join(name)).unwrap()).unwrap(), &mut rng) {
                let (text, line) = slip.text_and_line(|root| format!("{root:#}"));
                write_files(copy.path(), &[(name, text.as_bytes())]);
                let (reports, result) = play(copy.path());
                // The author chooses a property's key, so a slip in it shows only where the property is used.
                let is_property_key = slip.parent.ends_with("/properties") && reports.contains("property \"");
                if !(reports.contains(&format!("{name}:{line}:")) || result == intended || is_property_key) {
                    silent.push(format!(
                        "{}/{name}:{line} {}/{}: {reports}",
                        original.display(),
                        slip.parent,
                        slip.key
                    ));
                }
                count += 1;
            }
            restore(name);
        }
    }
    assert!(silent.is_empty() && count > 1000, "of {count} slips these are silent:\n{}", silent.join("\n"));
}

/// `fps` and `theme` mean the same in `[default]` as at the top.
fn with_defaults_at_the_top(mut config: Config) -> Config {
    config.fps = config.default.fps.take().unwrap_or(config.fps);
    if config.theme == Default::default() {
        config.theme = std::mem::take(&mut config.default.theme);
    }
    config
}

#[test]
fn each_slip_in_the_config_is_harmless_or_reported_with_its_line() {
    let files = folder(&[("config.toml", uncommented_example().as_bytes())]);
    let path = files.path().join("config.toml");
    let library = Library::bundled();
    let example = ConfigFiles::read(&path).sources;
    let slips = slips(&example[0].values, &mut seeded());
    let mut silent = Vec::new();
    for slip in &slips {
        let (text, line) = slip.text_and_line(|root| toml::to_string(root).unwrap());
        std::fs::write(&path, text).unwrap();
        let read = ConfigFiles::read(&path);
        let config = Config::build(&read.sources);
        let audited =
            Audit::new(&read.references, &config, &library).run(&mut |_| {}).into_iter().map(|found| found.problem);
        let of_outputs = crate::audit::check_outputs(&read.references, &crate::config::tests::monitors());
        let problems: Vec<_> = read.problems.into_iter().chain(audited).chain(of_outputs).collect();
        // A section is its heading and the lines of its keys.
        let lines =
            line..=line + slip.root.pointer(&slip.parent).unwrap()[&slip.key].as_object().map_or(0, |keys| keys.len());
        let is_reported = problems.iter().any(|problem| lines.contains(&problem.diagnostic.position.unwrap().line));
        // The user chooses a playlist's name, so a slip in it shows only where the playlist is used, if it is.
        let is_playlist_name = slip.parent == "/playlist" && config.playlists.len() == 2;
        if !(is_reported || is_playlist_name || with_defaults_at_the_top(config) == Config::build(&example)) {
            silent.push(format!("line {line}, {}/{}", slip.parent, slip.key));
        }
    }
    assert!(
        silent.is_empty() && slips.len() > 150,
        "of {} slips these are silent:\n{}",
        slips.len(),
        silent.join("\n")
    );
}
