//! Runs seeded random operations on the policy and the render loop together, and checks invariants after each.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use walld_display::memory::Present;

use super::harness::{CallId, LEFT, RIGHT, STILLS, TestDaemon, pause, set, set_playlist};
use super::model::{Choice, Model, OUTPUTS, PLAYLIST_SECONDS, Target};
use crate::dbus::{Error, Request};
use crate::playlist::Direction;
use crate::power::PauseMode;
use crate::render_loop::testing::{Color, OUTPUT_SIZE, flat_image, flat_png};

/// Each operation is followed by enough time for a transition or the ease of a pause, and then for the release of
/// the GPU.
const SETTLE_SECONDS: f64 = 3.0;

#[derive(Debug, Clone, Copy)]
enum Operation {
    TogglePlug(&'static str),
    ToggleCover(&'static str),
    /// Withholds or resumes an output's frame callbacks.
    ToggleHidden(&'static str),
    ToggleLock,
    Set(Target, Choice),
    Pause(Target, Option<PauseMode>),
    Step(Target, Direction),
    Reload,
    EditDefaultScene(&'static str),
    EditImage(&'static str, u8),
    ToggleSlowLoads,
    /// Finishes the newest or the oldest of the running loads.
    FinishLoad {
        newest: bool,
    },
    Wait(u8),
}

fn operation() -> impl Strategy<Value = Operation> {
    let output = || select(&OUTPUTS[..]);
    let target = || proptest::option::weighted(0.6, output());
    let still = || select(STILLS.map(|(name, _)| name).to_vec());
    let choice = prop_oneof![
        3 => still().prop_map(Choice::Scene),
        3 => Just(Choice::Scene("pulse")),
        1 => Just(Choice::Scene("broken")),
        2 => Just(Choice::Playlist),
    ];
    let mode = select(vec![None, None, Some(PauseMode::Pause), Some(PauseMode::Stop)]);
    let direction = select(vec![Direction::Next, Direction::Previous]);
    prop_oneof![
        2 => output().prop_map(Operation::TogglePlug),
        2 => output().prop_map(Operation::ToggleCover),
        3 => output().prop_map(Operation::ToggleHidden),
        1 => Just(Operation::ToggleLock),
        8 => (target(), choice).prop_map(|(target, choice)| Operation::Set(target, choice)),
        4 => (target(), mode).prop_map(|(target, mode)| Operation::Pause(target, mode)),
        2 => (target(), direction).prop_map(|(target, direction)| Operation::Step(target, direction)),
        1 => Just(Operation::Reload),
        1 => still().prop_map(Operation::EditDefaultScene),
        1 => (still(), any::<u8>()).prop_map(|(name, level)| Operation::EditImage(name, level)),
        2 => Just(Operation::ToggleSlowLoads),
        2 => any::<bool>().prop_map(|newest| Operation::FinishLoad { newest }),
        4 => (4..30_u8).prop_map(Operation::Wait),
    ]
}

fn config(default_scene: &str) -> String {
    format!(
        "fps = 5\ntransition.duration = 0.2\nidle.release_gpu = 1\ndefault.scene = '{default_scene}'\n\
         playlist.stills = {{ items = ['green', 'cyan', 'white'], every = {PLAYLIST_SECONDS} }}"
    )
}

/// What the model knows of a call that has not been answered.
enum OpenCall {
    Set { target: Target, choice: Choice, is_superseded: bool },
    Other { succeeds: bool },
}

struct Checker {
    daemon: TestDaemon,
    model: Model,
    colors: BTreeMap<&'static str, Color>,
    open_calls: BTreeMap<CallId, OpenCall>,
    /// The outputs that were unplugged while they showed the scene that moves, each with its choice at that time.
    keeping_pulse: BTreeMap<&'static str, Choice>,
    /// The whole second at which the next operation begins.
    now: f64,
}

impl Checker {
    fn new() -> Self {
        let mut model = Model::default();
        model.plugged = [LEFT, RIGHT].into();
        model.default_scene = "green";
        let daemon = TestDaemon::start(&config(model.default_scene));
        Self {
            daemon,
            model,
            colors: STILLS.into(),
            open_calls: BTreeMap::new(),
            keeping_pulse: BTreeMap::new(),
            now: 1.0,
        }
    }

    fn run(&mut self, operation: Operation) {
        self.daemon.simulation.display.take_presents();
        let is_waiting = matches!(operation, Operation::Wait(_));
        let end = self.now + if let Operation::Wait(seconds) = operation { seconds.into() } else { SETTLE_SECONDS };
        self.apply(operation);
        self.daemon.run_until(end);

        self.check_answers();
        let outputs = &self.daemon.effects.plan.outputs;
        self.keeping_pulse
            .retain(|&output, choice| !outputs.contains_key(output) && self.model.choice(output) == *choice);
        self.model.watches_windows = self.daemon.scenes().contains(&"pulse".into());
        self.model.pass_time(self.now, end);
        self.now = end;
        let presents = self.daemon.simulation.display.take_presents();
        self.check_always();
        if self.daemon.loads.is_empty() {
            self.check_once_loaded();
            self.check_rest();
            if is_waiting {
                self.check_presents_of_wait(&presents);
            }
        }
    }

    fn apply(&mut self, operation: Operation) {
        let Self { daemon, model, now, .. } = self;
        match operation {
            Operation::TogglePlug(output) if toggle(&mut model.plugged, output) => {
                daemon.simulation.display.plug(output, OUTPUT_SIZE);
            }
            Operation::TogglePlug(output) => {
                if daemon.output(output).scene.as_deref() == Some("pulse") {
                    self.keeping_pulse.insert(output, model.choice(output));
                }
                daemon.simulation.display.unplug(output);
            }
            Operation::ToggleCover(output) => {
                toggle(&mut model.covered, output);
                daemon.cover(model.covered.iter().copied());
            }
            Operation::ToggleHidden(output) => {
                toggle(&mut daemon.simulation.hidden, output.into());
            }
            Operation::ToggleLock => {
                model.is_locked = !model.is_locked;
                daemon.simulation.display.set_locked(model.is_locked);
            }
            Operation::Set(Some(output), _) | Operation::Pause(Some(output), _) if !model.plugged.contains(output) => {
                self.call(Some(output), set("green"), OpenCall::Other { succeeds: false });
            }
            Operation::Set(target, choice) => self.set(target, choice),
            Operation::Pause(target, mode) => {
                model.set_user_pause(target, mode);
                self.call(target, pause("user", mode), OpenCall::Other { succeeds: true });
            }
            Operation::Step(target, direction) => {
                let succeeds = model.plays_playlist(target);
                if succeeds {
                    model.step_playlist(if direction == Direction::Next { 1 } else { -1 }, *now);
                }
                self.call(target, Request::Step(direction), OpenCall::Other { succeeds });
            }
            Operation::Reload => self.call(None, Request::Reload, OpenCall::Other { succeeds: true }),
            Operation::EditDefaultScene(scene) => {
                model.default_scene = scene;
                daemon.edit_config(&config(scene));
            }
            Operation::EditImage(name, level) => {
                let color = [level, 128, level];
                self.colors.insert(name, color);
                daemon.edit_image(name, flat_png(color));
            }
            Operation::ToggleSlowLoads => daemon.delays_loads = !daemon.delays_loads,
            Operation::FinishLoad { newest } if !daemon.loads.is_empty() => {
                daemon.finish_load(if newest { daemon.loads.len() - 1 } else { 0 });
            }
            Operation::FinishLoad { .. } | Operation::Wait(_) => {}
        }
    }

    fn set(&mut self, target: Target, choice: Choice) {
        for call in self.open_calls.values_mut() {
            if let OpenCall::Set { target: earlier_target, choice: earlier, is_superseded } = call {
                *is_superseded |= (target.is_none() || target == *earlier_target) && *earlier != choice;
            }
        }
        let request = match choice {
            Choice::Scene(name) => set(name),
            Choice::Playlist => {
                self.model.step_playlist(0, self.now);
                set_playlist("stills")
            }
        };
        self.call(target, request, OpenCall::Set { target, choice, is_superseded: false });
    }

    fn call(&mut self, target: Target, request: Request, expected: OpenCall) {
        let id = self.daemon.send(target.as_slice(), request);
        self.open_calls.insert(id, expected);
    }

    /// Checks each new answer, and makes each successful `Set` a choice in the model.
    fn check_answers(&mut self) {
        for (id, answer) in std::mem::take(&mut self.daemon.effects.answers) {
            match self.open_calls.remove(&id).expect("a call is answered only once") {
                OpenCall::Other { succeeds } => assert_eq!(answer.is_ok(), succeeds, "{answer:?}"),
                OpenCall::Set { is_superseded: true, .. } => assert!(matches!(answer, Err(Error::Superseded(_)))),
                OpenCall::Set { choice: Choice::Scene("broken"), .. } => {
                    assert!(matches!(answer, Err(Error::LoadFailed(_))), "{answer:?}");
                }
                OpenCall::Set { target, choice, .. } => {
                    answer.unwrap();
                    self.model.choose(id, target, choice);
                }
            }
        }
    }

    /// These hold even while loads are running.
    fn check_always(&mut self) {
        let Self { daemon, model, .. } = self;
        let wanted: Vec<_> = daemon.loads.iter().filter(|load| !load.environment.cancel.is_cancelled()).collect();
        assert_eq!(
            BTreeSet::from_iter(wanted.iter().map(|load| &load.location)).len(),
            wanted.len(),
            "no scene loads twice"
        );
        assert_eq!(daemon.effects.wall_timer.is_some(), model.is_playlist_timed(), "the playlist's timer");
        for output in OUTPUTS {
            let plan = daemon.effects.plan.outputs.get(output);
            let is_on_screen = daemon.simulation.color(output).is_some();
            assert_eq!(is_on_screen, plan.is_some(), "{output} shows something if it has a plan");
            if let Some(plan) = plan {
                assert!(model.plugged.contains(output), "{output} has a plan only while it is plugged in");
                assert_eq!(plan.pause, model.pause(output), "the pause of {output}");
            }
        }
    }

    fn check_once_loaded(&mut self) {
        let Self { daemon, model, .. } = self;
        assert!(self.open_calls.is_empty(), "every call is answered");
        let mut wanted: BTreeSet<_> = model.plugged.iter().map(|output| model.scene(output)).collect();
        let is_pulse_kept = !self.keeping_pulse.is_empty();
        wanted.extend(is_pulse_kept.then_some("pulse"));
        assert_eq!(daemon.effects.plan.scenes.len(), wanted.len(), "only the wanted scenes are planned");
        let in_memory = daemon.effects.loaded_scenes.iter().filter(|scene| scene.strong_count() > 0).count();
        assert_eq!(in_memory, wanted.len(), "only the wanted scenes are in memory");
        assert!(
            daemon.effects.suspects.otherwise.starting.iter().all(|spec| spec.ends_with("/pulse") && is_pulse_kept),
            "no scene is still starting"
        );

        for &output in &model.plugged {
            let scene = model.scene(output);
            assert_eq!(daemon.output(output).scene.as_deref(), Some(scene), "the status of {output}");
            if daemon.simulation.hidden.contains(output) {
                continue;
            }
            let expected = match self.colors.get(scene) {
                Some(&color) => color,
                // The pulsing scene may be any red but black.
                None => [daemon.simulation.color(output).unwrap()[0].max(1), 0, 0],
            };
            let image = daemon.simulation.display.surface(output).unwrap().image.unwrap();
            assert!(
                *image == flat_image(expected),
                "{output} shows {:?}, not {scene}",
                daemon.simulation.color(output)
            );
        }
    }

    /// Unless something moves, nothing may wake the render loop and nothing may hold the GPU.
    fn check_rest(&self) {
        let is_anything_moving = self.model.plugged.iter().any(|output| self.is_moving(output));
        let simulation = &self.daemon.simulation;
        assert_eq!(simulation.next_deadline().is_some(), is_anything_moving, "{:?}", simulation.next_deadline());
        assert_eq!(simulation.holds_gpu(), is_anything_moving, "whether the GPU is held");
    }

    /// While only time passes, a still, paused or hidden output presents nothing, unless its playlist steps.
    fn check_presents_of_wait(&self, presents: &[Present]) {
        for &output in self.model.plugged.iter().filter(|output| self.model.choice(output) != Choice::Playlist) {
            let has_presented = presents.iter().any(|present| present.output == output);
            assert_eq!(has_presented, self.is_moving(output), "whether {output} presented frames");
        }
    }

    fn is_moving(&self, output: &str) -> bool {
        self.model.scene(output) == "pulse"
            && self.model.pause(output).is_none()
            && !self.daemon.simulation.hidden.contains(output)
    }
}

/// Returns whether the set holds the value afterwards.
fn toggle<T: Ord>(set: &mut BTreeSet<T>, value: T) -> bool {
    !set.remove(&value) && set.insert(value)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_outputs_show_what_the_model_says(operations in proptest::collection::vec(operation(), 0..80)) {
        let mut checker = Checker::new();
        for operation in operations {
            checker.run(operation);
        }
        checker.daemon.delays_loads = true;
        checker.run(Operation::ToggleSlowLoads);
        checker.run(Operation::Wait(5));
    }
}
