//! Serves `org.walld.Daemon1`: checks the arguments of each call, and passes it to the daemon.
//!
//! The doc comments on the interface's methods become its introspection data.

use calloop::channel::Sender;
use walld_runtime::player::AnimationCommand;
use zbus::object_server::SignalEmitter;
use zbus::{OwnedVariant, fdo};

use super::dicts::{
    AnimationDict, EventDict, FolderDict, ListingDict, LogDict, PlaylistDict, PropertyDict, StatusDict, convert_all,
};
use super::error::Error;
use super::options::{Options, read_adjust_options, read_saved_playlist, read_set_options, require_absolute};
use super::request::{Call, CollectionEdit, PropertyEdit, Reply, Request, Response, SetTarget, USER_REASON};
use super::variant::to_json;
use crate::config::FRAME_RATES;
use crate::playlist::Direction;
use crate::power::PauseMode;
use crate::state::Volume;

const MAX_REASON_BYTES: usize = 100;

pub struct Interface {
    pub daemon: Sender<Call>,
}

#[zbus::interface(name = "org.walld.Daemon1")]
impl Interface {
    /// Shows a scene, and returns once it has loaded. No outputs means all, here and in every method.
    /// Options: those of Adjust, span, folder (where a relative path starts), transition, and transition_duration,
    /// transition_angle, transition_position, transition_easing and transition_wave.
    async fn set(&self, scene: String, outputs: Vec<String>, options: Options) -> Result<(), Error> {
        self.set_target(SetTarget::Scene(scene), outputs, &options).await
    }

    /// As Set, for a playlist or a folder. More options: shuffle, every, recursive and per_output.
    async fn set_playlist(&self, playlist: String, outputs: Vec<String>, options: Options) -> Result<(), Error> {
        self.set_target(SetTarget::Playlist(playlist), outputs, &options).await
    }

    /// As Set, for a random scene of a folder or a playlist, or with an empty name of the library. It takes recursive too.
    async fn set_random(&self, folder: String, outputs: Vec<String>, options: Options) -> Result<(), Error> {
        self.set_target(SetTarget::Random(folder), outputs, &options).await
    }

    /// Returns to the wallpaper before the last Set, and with each call to an earlier one.
    async fn back(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.command(outputs, Request::Back).await
    }

    /// Changes what is on show. Options: fit, position, zoom, flip, fill, filter, brightness, contrast, saturation, hue,
    /// blur, and reset, which first forgets the earlier ones.
    async fn adjust(&self, outputs: Vec<String>, options: Options) -> Result<(), Error> {
        let (framing, resets) = read_adjust_options(&options)?;
        self.command(outputs, Request::Adjust { framing, resets }).await
    }

    /// The most frames a second, from 1 to 1000.
    async fn set_fps(&self, outputs: Vec<String>, fps: f64) -> Result<(), Error> {
        if !FRAME_RATES.contains(&fps) {
            let message = format!("fps must be from {} to {}", FRAME_RATES.start(), FRAME_RATES.end());
            return Err(Error::InvalidArgument(message));
        }
        self.command(outputs, Request::Fps(fps)).await
    }

    /// Steps the playlists of these outputs, and returns once their items have loaded.
    async fn next(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.command(outputs, Request::Step(Direction::Next)).await
    }

    async fn previous(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.command(outputs, Request::Step(Direction::Previous)).await
    }

    /// The scenes of the library.
    #[zbus(out_args("scenes"))]
    async fn list(&self) -> Result<Vec<ListingDict>, Error> {
        match self.query(Vec::new(), Request::List).await? {
            Response::Scenes(scenes) => Ok(convert_all(scenes)),
            _ => Err(mismatched_response()),
        }
    }

    /// The scene is a name, a path or a spec that List gives.
    async fn set_favourite(&self, scene: String, favourite: bool) -> Result<(), Error> {
        self.edit_collection(CollectionEdit::SetFavourite { scene, is_favourite: favourite }).await
    }

    /// Those of the config, and those that SavePlaylist has stored.
    #[zbus(out_args("playlists"))]
    async fn list_playlists(&self) -> Result<Vec<PlaylistDict>, Error> {
        match self.query(Vec::new(), Request::Playlists).await? {
            Response::Playlists(playlists) => Ok(convert_all(playlists)),
            _ => Err(mismatched_response()),
        }
    }

    /// Stores a playlist with the state, in place of any of that name. Options: every and shuffle.
    async fn save_playlist(&self, name: String, items: Vec<String>, options: Options) -> Result<(), Error> {
        self.edit_collection(CollectionEdit::SavePlaylist(name, read_saved_playlist(items, &options)?)).await
    }

    /// An output that plays the playlist keeps its current item.
    async fn delete_playlist(&self, name: String) -> Result<(), Error> {
        self.edit_collection(CollectionEdit::DeletePlaylist(name)).await
    }

    /// The user's folders of the library, the drop folder first.
    #[zbus(out_args("folders"))]
    async fn list_folders(&self) -> Result<Vec<FolderDict>, Error> {
        match self.query(Vec::new(), Request::Folders).await? {
            Response::Folders(folders) => Ok(convert_all(folders)),
            _ => Err(mismatched_response()),
        }
    }

    /// Keeps the scenes of the folder at an absolute path in the library.
    async fn add_folder(&self, path: String) -> Result<(), Error> {
        self.edit_collection(CollectionEdit::AddFolder(require_absolute(&path)?)).await
    }

    /// Undoes AddFolder. No file is touched.
    async fn remove_folder(&self, path: String) -> Result<(), Error> {
        self.edit_collection(CollectionEdit::RemoveFolder(require_absolute(&path)?)).await
    }

    async fn pause(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.command(outputs, Request::Pause { reason: parse_reason(reason)?, mode: Some(PauseMode::Pause) }).await
    }

    /// Lifts the pause or stop that has this reason, and no other.
    async fn resume(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.command(outputs, Request::Pause { reason: parse_reason(reason)?, mode: None }).await
    }

    async fn toggle(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.command(outputs, Request::Toggle { reason: parse_reason(reason)? }).await
    }

    /// Pauses at once, keeps the picture, and frees the memory.
    async fn stop(&self, outputs: Vec<String>, reason: String) -> Result<(), Error> {
        self.command(outputs, Request::Pause { reason: parse_reason(reason)?, mode: Some(PauseMode::Stop) }).await
    }

    async fn set_speed(&self, outputs: Vec<String>, speed: f64, relative: bool) -> Result<(), Error> {
        self.command(outputs, Request::Speed { value: require_finite(speed)?, relative }).await
    }

    /// From 0 to 100, for all outputs. It lifts a mute, unless it is a step down.
    async fn set_volume(&self, volume: i32, relative: bool) -> Result<(), Error> {
        if !relative && !u32::try_from(volume).is_ok_and(|volume| volume <= Volume::FULL) {
            return Err(Error::InvalidArgument(format!("a volume must be from 0 to {}", Volume::FULL)));
        }
        self.command(Vec::new(), Request::Volume { value: volume, relative }).await
    }

    async fn set_muted(&self, muted: bool) -> Result<(), Error> {
        self.command(Vec::new(), Request::Mute(muted)).await
    }

    /// The user properties of a scene, on show or not. With no scene, those of what the outputs show.
    #[zbus(out_args("properties"))]
    async fn list_properties(&self, outputs: Vec<String>, scene: String) -> Result<Vec<PropertyDict>, Error> {
        let scene = (!scene.is_empty()).then_some(scene);
        match self.query(outputs, Request::Properties { scene }).await? {
            Response::Properties(properties) => Ok(convert_all(properties)),
            _ => Err(mismatched_response()),
        }
    }

    async fn set_property(&self, outputs: Vec<String>, key: String, value: OwnedVariant) -> Result<(), Error> {
        self.command(outputs, Request::EditProperty { key, edit: PropertyEdit::Set(to_json(&value)) }).await
    }

    /// Moves a slider by this amount, or a combo by this many options.
    async fn step_property(&self, outputs: Vec<String>, key: String, amount: f64) -> Result<(), Error> {
        self.command(outputs, Request::EditProperty { key, edit: PropertyEdit::Step(require_finite(amount)?) }).await
    }

    /// Forgets the chosen value of a property, or with an empty key those of all.
    async fn reset_property(&self, outputs: Vec<String>, key: String) -> Result<(), Error> {
        self.command(outputs, Request::ResetProperties { key: (!key.is_empty()).then_some(key) }).await
    }

    #[zbus(out_args("animations"))]
    async fn list_animations(&self, outputs: Vec<String>) -> Result<Vec<AnimationDict>, Error> {
        match self.query(outputs, Request::Animations).await? {
            Response::Animations(animations) => Ok(convert_all(animations)),
            _ => Err(mismatched_response()),
        }
    }

    /// The action is play, pause, stop, seek or rate. Only the last two read the value.
    async fn animate(&self, outputs: Vec<String>, name: String, action: String, value: f64) -> Result<(), Error> {
        // A timeline counts in `f32`, where a large value is infinite.
        let number = || require_finite(f64::from(value as f32)).map(|number| number as f32);
        let call = match action.as_str() {
            "play" => AnimationCommand::Play,
            "pause" => AnimationCommand::Pause,
            "stop" => AnimationCommand::Stop,
            "seek" => AnimationCommand::Seek(number()?),
            "rate" => AnimationCommand::Rate(number()?),
            _ => return Err(Error::InvalidArgument("the action must be play, pause, stop, seek or rate".into())),
        };
        self.command(outputs, Request::Animate { name, call }).await
    }

    /// Saves the wallpaper of the first of the outputs at an absolute path.
    async fn screenshot(&self, outputs: Vec<String>, path: String) -> Result<(), Error> {
        self.command(outputs, Request::Screenshot { path: require_absolute(&path)? }).await
    }

    /// The latest lines that scripts have printed, with the errors and hints among them.
    #[zbus(out_args("entries"))]
    async fn log(&self) -> Result<Vec<LogDict>, Error> {
        match self.query(Vec::new(), Request::Log).await? {
            Response::Log(entries) => Ok(convert_all(entries)),
            _ => Err(mismatched_response()),
        }
    }

    /// Reads the config, the library and the scenes on show again.
    async fn reload(&self) -> Result<(), Error> {
        self.command(Vec::new(), Request::Reload).await
    }

    /// Forgets what was chosen, and goes back to the config.
    async fn reset(&self, outputs: Vec<String>) -> Result<(), Error> {
        self.command(outputs, Request::Reset).await
    }

    async fn quit(&self) -> Result<(), Error> {
        self.command(Vec::new(), Request::Quit).await
    }

    /// Signals a change in anything but the times and the frame counts.
    #[zbus(property)]
    async fn status(&self) -> fdo::Result<StatusDict> {
        let error = match self.query(Vec::new(), Request::Status).await {
            Ok(Response::Status(status)) => return Ok(status.into()),
            Ok(_) => mismatched_response(),
            Err(error) => error,
        };
        Err(fdo::Error::Failed(error.to_string()))
    }

    #[zbus(property(emits_changed_signal = "const"))]
    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    #[zbus(signal)]
    pub async fn scene_changed(emitter: &SignalEmitter<'_>, output: String, scene: String) -> zbus::Result<()>;

    #[zbus(signal)]
    pub async fn library_changed(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    /// ListPlaylists or ListFolders would give another answer.
    #[zbus(signal)]
    pub async fn collection_changed(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    /// ListProperties would give another answer for a scene on show.
    #[zbus(signal)]
    pub async fn user_properties_changed(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    /// The event has name, frame, animation and, unless it is on the scene itself, object.
    #[zbus(signal)]
    pub async fn timeline_event(
        emitter: &SignalEmitter<'_>,
        scene: String,
        outputs: Vec<String>,
        event: EventDict,
    ) -> zbus::Result<()>;

    /// A new entry of Log.
    #[zbus(signal)]
    pub async fn logged(emitter: &SignalEmitter<'_>, entry: LogDict) -> zbus::Result<()>;

    /// A config, scene or script could not be used.
    #[zbus(signal)]
    pub async fn problem(emitter: &SignalEmitter<'_>, message: String) -> zbus::Result<()>;
}

impl Interface {
    /// Passes a request to the daemon, and waits for its answer.
    async fn query(&self, outputs: Vec<String>, request: Request) -> Result<Response, Error> {
        let (reply, answer) = Reply::channel();
        self.daemon.send(Call { outputs, request, reply }).ok();
        let answer = answer.recv().await.map_err(|_| Error::Failed("walld is shutting down".into()))?;
        answer.map_err(Error::without_nul)
    }

    /// Does the same for a request that returns nothing.
    async fn command(&self, outputs: Vec<String>, request: Request) -> Result<(), Error> {
        self.query(outputs, request).await.map(drop)
    }

    async fn edit_collection(&self, edit: CollectionEdit) -> Result<(), Error> {
        self.command(Vec::new(), Request::EditCollection(edit)).await
    }

    async fn set_target(&self, target: SetTarget, outputs: Vec<String>, options: &Options) -> Result<(), Error> {
        self.command(outputs, Request::Set { target, options: read_set_options(options)? }).await
    }
}

fn mismatched_response() -> Error {
    Error::Failed("walld gave the wrong kind of answer; please report this".into())
}

fn parse_reason(reason: String) -> Result<String, Error> {
    match reason.len() {
        0 => Ok(USER_REASON.into()),
        1..=MAX_REASON_BYTES => Ok(reason),
        _ => Err(Error::InvalidArgument(format!("a reason has {MAX_REASON_BYTES} bytes at most"))),
    }
}

fn require_finite(number: f64) -> Result<f64, Error> {
    if !number.is_finite() {
        return Err(Error::InvalidArgument("the number must be finite".into()));
    }
    Ok(number)
}
