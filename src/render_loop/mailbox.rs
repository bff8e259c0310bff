//! What the stage and the scenes send each other.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use calloop::channel::Sender;
use parking_lot::{Condvar, Mutex};
use walld_av::{AudioEvent, LoopMode, SpectrumCapture, VoiceGroup};
use walld_base::options::Transition;
use walld_display::{Output, OutputId, SurfaceId};
use walld_format::Blob;
use walld_render::DeviceProvider;
use walld_runtime::player::TimelineEvent;
use walld_scene::{NowPlaying, SceneState};

use super::output::OutputState;
use super::plan::{Plan, SceneId};
use super::report::Report;
use super::request::Request;
use crate::power::IdleRamp;

/// All that a scene needs to know of the world outside it. Each one replaces the last whole.
#[derive(Default)]
pub struct Conditions {
    pub plan: Plan,
    pub outputs: Vec<Output>,
    /// The outputs that windows hide, where the window system goes on answering their frame callbacks.
    pub covered_outputs: Vec<OutputId>,
    pub idle_ramp: IdleRamp,
    pub now_playing: NowPlaying,
    /// This is weak, so that a scene that has stalled cannot keep the capture running.
    pub capture: Weak<SpectrumCapture>,
}

/// What has arrived for a scene since its last step.
#[derive(Default)]
pub struct SceneInbox {
    pub conditions: Option<Arc<Conditions>>,
    /// The last state of the load that this scene replaces.
    pub predecessor: Option<SceneState>,
    pub new_outputs: Vec<OutputState>,
    /// The surfaces that the stage has closed or replaced, and does not want back.
    pub withdrawn_surfaces: Vec<SurfaceId>,
    /// The voices that have played to their end, or have failed.
    pub ended_voices: Vec<(u64, Result<(), String>)>,
    pub requests: Vec<Request>,
    pub must_stop: bool,
    /// For a scene that must stop, the transition to the next scene on each output, by the output's name.
    pub next_transitions: BTreeMap<String, Transition>,

    /// The load that replaces this scene, and takes over its clocks when it stops.
    pub successor: Option<Mailbox>,
    /// The idle trace's labels for what has arrived. It is empty only if nothing has.
    pub causes: Vec<&'static str>,
}

/// Holds a scene's inbox. Posting never waits for the scene.
#[derive(Clone, Default)]
pub struct Mailbox(Arc<(Mutex<SceneInbox>, Condvar)>);

impl Mailbox {
    pub fn post(&self, cause: &'static str, fill: impl FnOnce(&mut SceneInbox)) {
        let (inbox, arrival) = &*self.0;
        let mut inbox = inbox.lock();
        fill(&mut inbox);
        if !inbox.causes.contains(&cause) {
            inbox.causes.push(cause);
        }
        arrival.notify_one();
    }

    /// Makes the scene step, for news that it finds elsewhere.
    pub fn wake(&self, cause: &'static str) {
        self.post(cause, |_| {});
    }

    /// Waits until something has arrived or `timeout` has passed, and empties the inbox.
    pub fn receive(&self, timeout: Option<Duration>) -> SceneInbox {
        let (inbox, arrival) = &*self.0;
        let mut inbox = inbox.lock();
        let is_empty = |inbox: &mut SceneInbox| inbox.causes.is_empty();
        match timeout {
            Some(timeout) => drop(arrival.wait_while_for(&mut inbox, is_empty, timeout)),
            None => arrival.wait_while(&mut inbox, is_empty),
        }
        std::mem::take(&mut inbox)
    }
}

/// A message to the stage, from a scene or from a thread that waits for a helper or the media players.
pub enum Notice {
    /// The output's scene has let go of it, and of the GPU that drew it.
    HandedBack(Box<OutputState>),
    Demand(SceneId, MediaDemand),
    Timeline(SceneId, TimelineEvent),
    Printed(SceneId, Vec<String>),
    ReportChanged,
    /// Something that the stage may be waiting for has happened: an answer to a request, or a surface's first picture.
    Progress,
    Crashed(SceneId),
    Audio(AudioEvent),
    /// The capture has changed, as at the end of a silence.
    Spectrum,
    NowPlaying(NowPlaying),
}

/// What one scene needs of the audio output, the capture and the media players.
#[derive(Default)]
pub struct MediaDemand {
    pub voices: Option<VoiceGroup>,
    /// The number, the file and the loop mode of each voice.
    pub sources: Vec<(u64, Blob, LoopMode)>,
    pub needs_spectrum: bool,
    pub needs_now_playing: bool,
}

/// What the stage shares with every scene.
#[derive(Clone)]
pub struct Shared {
    pub devices: Arc<DeviceProvider>,
    pub report: Arc<Mutex<Report>>,
    pub notices: Sender<Notice>,
}

impl Shared {
    /// A notice for a stage that has ended is dropped.
    pub fn notify(&self, notice: Notice) {
        self.notices.send(notice).ok();
    }
}
