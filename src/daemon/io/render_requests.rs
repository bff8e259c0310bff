//! Turns the calls that need playing scenes into commands, which answer them from the scenes' threads.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use walld_runtime::player::SceneInstance;

use crate::daemon::policy::RenderRequest;
use crate::dbus::{Error, Reply, Response, SceneAnimation};
use crate::render_loop::{Command, SceneCallback, SceneId};

pub fn to_command(request: RenderRequest, reply: Reply) -> Command {
    match request {
        RenderRequest::ListAnimations { scenes: names } => ask_each(
            names.keys().copied().collect(),
            |instance| Ok(instance.animations()),
            move |answers| {
                let mut list = Vec::new();
                for (id, answer) in answers {
                    let animations = match answer {
                        Ok(animations) => animations,
                        Err(error) => return reply.fail(error),
                    };
                    let named = |animation| SceneAnimation { scene: names[&id].clone(), animation };
                    list.extend(animations.into_iter().map(named));
                }
                reply.send(Ok(Response::Animations(list)));
            },
        ),
        RenderRequest::Animate { scenes, name, call } => ask_each(
            scenes,
            move |instance| instance.control_animation(&name, call).map_err(Error::UnknownAnimation),
            // The call goes to every scene, and succeeds if any of them has the animation.
            move |answers| reply.send(answers.into_values().reduce(Result::or).unwrap_or(Ok(()))),
        ),
        RenderRequest::Screenshot { output, path } => Command::Screenshot {
            output,
            callback: Box::new(move |image| {
                // Encoding and writing would hold up the scene's frames.
                std::thread::spawn(move || {
                    match image.and_then(|image| Ok(walld_format::image::save(image, &path)?)) {
                        Ok(()) => reply.send(Ok(Response::Done)),
                        Err(error) => reply.fail(Error::Failed(format!("{error:#}"))),
                    }
                });
            }),
        },
    }
}

type Answers<T> = BTreeMap<SceneId, Result<T, Error>>;

/// Returns the command that runs `ask` on each scene, and then `finish` on the answers of those that still exist.
fn ask_each<T: Send + 'static>(
    scenes: Vec<SceneId>,
    ask: impl Fn(&mut SceneInstance) -> Result<T, Error> + Clone + Send + 'static,
    finish: impl FnOnce(Answers<T>) + Send + 'static,
) -> Command {
    let collector = Arc::new(Mutex::new(Collector { answers: Answers::new(), finish: Some(Box::new(finish)) }));
    let callback_for = |id| -> SceneCallback {
        let collector = collector.clone();
        let ask = ask.clone();
        Box::new(move |instance| {
            let answer = instance.map_err(|error| Error::Failed(error.to_string())).and_then(ask);
            collector.lock().answers.insert(id, answer);
        })
    };
    Command::WithScenes(scenes.into_iter().map(|id| (id, callback_for(id))).collect())
}

/// The callbacks share this. It finishes when the last of them has run or has been dropped.
struct Collector<T> {
    answers: Answers<T>,
    finish: Option<Box<dyn FnOnce(Answers<T>) + Send>>,
}

impl<T> Drop for Collector<T> {
    fn drop(&mut self) {
        if let Some(finish) = self.finish.take() {
            finish(std::mem::take(&mut self.answers));
        }
    }
}
