//! Turns the calls that need playing scenes into commands, which answer them from the render thread.

use crate::daemon::policy::RenderRequest;
use crate::dbus::{Error, Reply, Response, SceneAnimation};
use crate::render_loop::Command;

pub fn to_command(request: RenderRequest, reply: Reply) -> Command {
    match request {
        RenderRequest::ListAnimations { scenes: names } => Command::WithScenes {
            scenes: names.keys().copied().collect(),
            callback: Box::new(move |instances| {
                let mut list = Vec::new();
                for (id, instance) in instances {
                    for animation in instance.animations() {
                        list.push(SceneAnimation { scene: names[&id].clone(), animation });
                    }
                }
                reply.send(Ok(Response::Animations(list)));
            }),
        },
        RenderRequest::Animate { scenes, name, call } => Command::WithScenes {
            scenes,
            callback: Box::new(move |instances| {
                // The call goes to every scene, and succeeds if any of them has the animation.
                let results = instances.into_iter().map(|(_, instance)| instance.control_animation(&name, call));
                reply.send(results.reduce(Result::or).unwrap_or(Ok(())).map_err(Error::UnknownAnimation));
            }),
        },
        RenderRequest::Screenshot { output, path } => Command::Screenshot {
            output,
            callback: Box::new(move |image| {
                // Encoding is too slow for the render thread.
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
