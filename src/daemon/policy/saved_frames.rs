//! Decides when the picture at the config's `save_frame` is drawn again: whenever it would look different.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::UVec2;
use walld_base::options::Framing;
use walld_base::text;
use walld_base::theme::Theme;
use walld_render::Span;
use walld_scene::properties::PropertyValue;

use super::context::Context;
use super::messages::{Action, FrameRequest};
use super::on_change::followed_monitor;
use super::snapshot::Snapshot;
use crate::render_loop::{Plan, Report, SceneId};

const OUTPUT_PLACEHOLDER: &str = "{output}";

#[derive(Default)]
pub struct SavedFrames {
    /// What each file was last drawn from, and why that failed.
    files: BTreeMap<PathBuf, (Inputs, Option<String>)>,
    running: Option<PathBuf>,
}

#[derive(PartialEq)]
struct Inputs {
    scene: SceneId,
    properties: Vec<PropertyValue>,
    framing: Framing,
    span: Option<Span>,
    theme: Theme,
    size: UVec2,
}

impl SavedFrames {
    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.files.values().filter_map(|(_, error)| Some(format!("save_frame: {}", error.as_ref()?)))
    }

    pub fn finish(&mut self, result: anyhow::Result<()>) {
        if let Some((_, error)) = self.running.take().and_then(|path| self.files.get_mut(&path)) {
            *error = result.err().map(|error| format!("{error:#}"));
        }
    }

    /// Draws one file at a time, and only once its wallpaper is on screen.
    pub fn save_if_due(&mut self, snapshot: Snapshot, plan: &Plan, report: &Report, cx: &mut Context) {
        let (config, present) = (&snapshot.preferences.config, snapshot.outputs.monitors());
        let pattern = config.save_frame.as_ref().map(text::of_path).unwrap_or_default();
        let followed = followed_monitor(config, present).filter(|_| !pattern.is_empty());
        let monitors =
            present.iter().filter(|&monitor| pattern.contains(OUTPUT_PLACEHOLDER) || Some(monitor) == followed);
        let path_for =
            |connector: &str| text::to_path(&pattern.replace(OUTPUT_PLACEHOLDER, &connector.replace('/', "-")));
        let wanted: BTreeMap<_, _> = monitors.map(|monitor| (path_for(&monitor.connector), monitor)).collect();
        self.files.retain(|path, _| wanted.contains_key(path));

        for (path, monitor) in wanted {
            let (Some((assignment, info)), Some(&own)) =
                (snapshot.scene_on(monitor), plan.outputs.get(&monitor.connector))
            else {
                continue;
            };
            let size = snapshot.outputs.pixels(Some(monitor));
            let properties = plan.scenes[&own.scene].properties.clone();
            let inputs =
                Inputs { scene: info.id, properties, framing: own.framing, span: own.span, theme: own.theme, size };
            let is_current = self.files.get(&path).is_some_and(|(saved, _)| *saved == inputs);
            if is_current || self.is_busy() || report.presented_scene(&monitor.connector) != Some(info.id) {
                continue;
            }
            let location = &assignment.scene.location;
            if location.path() == Some(&path) {
                self.files.insert(path, (inputs, Some("it names the wallpaper itself, which is left as it is".into())));
                continue;
            }
            let request = FrameRequest {
                scene: Some((location.clone(), snapshot.preferences.import_options(&assignment.scene))),
                scene_size: info.scene.size,
                output_size: size,
                plan: own,
            };
            self.files.insert(path.clone(), (inputs, None));
            self.running = Some(path.clone());
            cx.push(Action::SaveFrame(path, Box::new(request)));
        }
    }
}
