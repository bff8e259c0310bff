//! `org.walld.Daemon1`. The doc comments here become its introspection data.

use std::path::PathBuf;

use calloop::channel::Sender;
use clap::ValueEnum;
use serde_json::Value;
use walld_base::text;
use walld_runtime::player::AnimationCall;
use zbus::object_server::SignalEmitter;
use zbus::{OwnedVariant, fdo};

use super::variant::{Dict, OwnedDict, from_variant, to_dict, to_dicts, to_text};
use super::{Call, Error, Reply, Request, SetOptions, SetTarget};
use crate::playlist::Direction;
use crate::power::PauseMode;
use crate::state::Volume;

const LONGEST_REASON: usize = 100;

pub struct Interface {
    pub daemon: Sender<Call>,
}

#[zbus::interface(name = "org.walld.Daemon1")]
impl Interface {
    /// Shows a scene, and returns once it has loaded. No outputs means all, here and in every method.
    /// Options: fit, span, transition, and folder (where a relative path starts).
    async fn set(&self, scene: String, outputs: Vec<String>, options: OwnedDict) -> Result<(), Error> {
        self.tell(outputs, Request::Set { wish: SetTarget::Scene(scene), options: set_options(&options)? }).await
    }

    /// As Set, for a playlist of the config, or a folder.
    async fn set_playlist(&self, playlist: String, outputs: Vec<String>, options: OwnedDict) -> Result<(), Error> {
        self.tell(outputs, Request::Set { wish: SetTarget::Playlist(playlist), options: set_options(&options)? }).await
    }

    /// Steps the playlists of these outputs, and returns once their items have loaded.
    async fn next(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.tell(outputs, Request::Step(Direction::Next)).await
    }

    async fn previous(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.tell(outputs, Request::Step(Direction::Previous)).await
    }

    /// The scenes of the library.
    #[zbus(out_args("scenes"))]
    async fn list(&self) -> Result<Vec<Dict>, Error> {
        Ok(to_dicts(&self.ask(Vec::new(), Request::List).await?))
    }

    async fn pause(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.tell(outputs, Request::Pause { reason: checked_reason(reason)?, hold: Some(PauseMode::Pause) }).await
    }

    /// Lifts the pause or stop that has this reason, and no other.
    async fn resume(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.tell(outputs, Request::Pause { reason: checked_reason(reason)?, hold: None }).await
    }

    async fn toggle(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.tell(outputs, Request::Toggle { reason: checked_reason(reason)? }).await
    }

    /// Pauses at once, keeps the picture, and frees the memory.
    async fn stop(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.tell(outputs, Request::Pause { reason: checked_reason(reason)?, hold: Some(PauseMode::Stop) }).await
    }

    async fn set_speed(&self, outputs: Vec<String>, speed: f64, relative: bool) -> Result<(), Error> {
        self.tell(outputs, Request::Speed { value: finite(speed)?, relative }).await
    }

    /// From 0 to 100, for all outputs. It lifts a mute, unless it is a step down.
    async fn set_volume(&self, volume: i32, relative: bool) -> Result<(), Error> {
        if !relative && !u32::try_from(volume).is_ok_and(|volume| volume <= Volume::FULL) {
            return Err(Error::InvalidArgument(format!("a volume must be from 0 to {}", Volume::FULL)));
        }
        self.tell(Vec::new(), Request::Volume { value: volume, relative }).await
    }

    async fn set_muted(&self, muted: bool) -> Result<(), Error> {
        self.tell(Vec::new(), Request::Mute(muted)).await
    }

    /// The user properties of a scene, on show or not. With no scene, those of what the outputs show.
    #[zbus(out_args("properties"))]
    async fn list_properties(&self, outputs: Vec<String>, scene: String) -> Result<Vec<Dict>, Error> {
        let scene = Some(scene).filter(|scene| !scene.is_empty());
        Ok(to_dicts(&self.ask(outputs, Request::Properties { scene }).await?))
    }

    async fn set_property(&self, outputs: Vec<String>, key: String, value: OwnedVariant) -> Result<(), Error> {
        self.tell(outputs, Request::SetProperty { key, value: from_variant(&value) }).await
    }

    #[zbus(out_args("animations"))]
    async fn list_animations(&self, outputs: Vec<String>) -> Result<Vec<Dict>, Error> {
        Ok(to_dicts(&self.ask(outputs, Request::Animations).await?))
    }

    /// The action is play, pause, stop, seek or rate. Only the last two read the value.
    async fn animate(&self, outputs: Vec<String>, name: String, action: String, value: f64) -> Result<(), Error> {
        let number = || finite(f64::from(value as f32)).map(|number| number as f32);
        let call = match action.as_str() {
            "play" => AnimationCall::Play,
            "pause" => AnimationCall::Pause,
            "stop" => AnimationCall::Stop,
            "seek" => AnimationCall::Seek(number()?),
            "rate" => AnimationCall::Rate(number()?),
            _ => return Err(Error::InvalidArgument("the action must be play, pause, stop, seek or rate".into())),
        };
        self.tell(outputs, Request::Animate { name, call }).await
    }

    /// Saves the wallpaper of the first of the outputs at an absolute path.
    async fn screenshot(&self, outputs: Vec<String>, path: String) -> Result<(), Error> {
        self.tell(outputs, Request::Screenshot { path: absolute(&path)? }).await
    }

    /// Reads the config, the library and the scenes on show again.
    async fn reload(&self) -> Result<(), Error> {
        self.tell(Vec::new(), Request::Reload).await
    }

    /// Forgets what was chosen, and goes back to the config.
    async fn reset(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.tell(outputs, Request::Reset).await
    }

    async fn quit(&self) -> Result<(), Error> {
        self.tell(Vec::new(), Request::Quit).await
    }

    /// Signals a change in anything but the times and the frame counts.
    #[zbus(property)]
    async fn status(&self) -> fdo::Result<Dict> {
        let status = self.ask(Vec::new(), Request::Status).await;
        status.map(|status| to_dict(&status)).map_err(|error| fdo::Error::Failed(error.to_string()))
    }

    #[zbus(property(emits_changed_signal = "const"))]
    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    #[zbus(signal)]
    pub async fn scene_changed(emitter: &SignalEmitter<'_>, output: String, scene: String) -> zbus::Result<()>;

    #[zbus(signal)]
    pub async fn library_changed(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    /// The event has name, frame, animation and, unless it is on the scene itself, object.
    #[zbus(signal)]
    pub async fn timeline_event(
        emitter: &SignalEmitter<'_>,
        scene: String,
        outputs: Vec<String>,
        event: Dict,
    ) -> zbus::Result<()>;

    /// A config, scene or script could not be used.
    #[zbus(signal)]
    pub async fn problem(emitter: &SignalEmitter<'_>, message: String) -> zbus::Result<()>;
}

impl Interface {
    async fn ask(&self, outputs: Vec<String>, request: Request) -> Result<Value, Error> {
        let (reply, answer) = Reply::channel();
        self.daemon.send(Call { outputs, request, reply }).ok();
        let answer = answer.recv().await.map_err(|_| Error::Failed("walld is shutting down".into()))?;
        answer.map(|response| serde_json::json!(response)).map_err(Error::without_nul)
    }

    async fn tell(&self, outputs: Vec<String>, request: Request) -> Result<(), Error> {
        self.ask(outputs, request).await.map(drop)
    }
}

impl Error {
    fn without_nul(mut self) -> Self {
        let (Self::UnknownScene(message)
        | Self::AmbiguousScene(message)
        | Self::UnknownPlaylist(message)
        | Self::UnknownOutput(message)
        | Self::UnknownAnimation(message)
        | Self::UnknownProperty(message)
        | Self::InvalidArgument(message)
        | Self::LoadFailed(message)
        | Self::Superseded(message)
        | Self::Failed(message)) = &mut self;
        *message = to_text(message);
        self
    }
}

fn set_options(given: &OwnedDict) -> Result<SetOptions, Error> {
    let mut options = SetOptions::default();
    for (key, value) in given {
        let wrong_type = |wanted| Error::InvalidArgument(format!("{key} must be a {wanted}"));
        let text = || <&str>::try_from(value).map_err(|_| wrong_type("string"));
        match key.as_str() {
            "fit" => options.fit = Some(choice(key, text()?)?),
            "span" => options.span = Some(from_variant(value).as_bool().ok_or_else(|| wrong_type("boolean"))?),
            "transition" => options.transition = Some(choice(key, text()?)?),
            "folder" => options.folder = Some(absolute(text()?)?),
            _ => {
                let message = format!("unknown option \"{key}\"; use fit, span, transition or folder");
                return Err(Error::InvalidArgument(message));
            }
        }
    }
    Ok(options)
}

fn choice<T: ValueEnum>(key: &str, value: &str) -> Result<T, Error> {
    T::from_str(value, true).map_err(|_| Error::InvalidArgument(format!("{key} must be {}", text::one_of::<T>())))
}

fn absolute(path: &str) -> Result<PathBuf, Error> {
    let refusal = || Error::InvalidArgument(format!("\"{path}\" must be an absolute path"));
    Some(PathBuf::from(path)).filter(|path| path.is_absolute()).ok_or_else(refusal)
}

fn finite(number: f64) -> Result<f64, Error> {
    Some(number)
        .filter(|number| number.is_finite())
        .ok_or_else(|| Error::InvalidArgument("the number must be finite".into()))
}

fn checked_reason(reason: String) -> Result<String, Error> {
    match reason.len() {
        0 => Ok(super::USER_REASON.into()),
        1..=LONGEST_REASON => Ok(reason),
        _ => Err(Error::InvalidArgument(format!("a reason has {LONGEST_REASON} bytes at most"))),
    }
}
