//! The ways in which a call fails, as the daemon sends them and as a client sees them.

use zbus::DBusError;

use super::BUS_NAME;
use super::variant::replace_nul;

/// An error that the daemon answers a call with. The name of the variant is part of the interface.
#[derive(Debug, DBusError)]
#[zbus(prefix = "org.walld.Daemon1.Error")]
pub enum Error {
    UnknownScene(String),
    AmbiguousScene(String),
    /// The playlist does not exist, or is empty.
    UnknownPlaylist(String),
    UnknownOutput(String),
    UnknownAnimation(String),
    UnknownProperty(String),
    InvalidArgument(String),
    LoadFailed(String),
    /// A later `Set` came before this one's scene had loaded.
    Superseded(String),
    Failed(String),
}

impl Error {
    pub(super) fn without_nul(mut self) -> Self {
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
        *message = replace_nul(message);
        self
    }
}

/// Why a client's call failed, in words for the user.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("walld is not running")]
    NotRunning,
    /// The daemon answered with an [`Error`].
    #[error("{0}")]
    Refused(String),
    #[error("walld did not answer ({0})")]
    NoAnswer(String),
    /// Holds the seconds that the client has waited.
    #[error("walld has not answered for {0} s")]
    Unresponsive(u64),
    #[error(transparent)]
    Bus(zbus::Error),
}

impl CallError {
    /// Says what the user can do. `has_service` tells whether the systemd service is installed.
    pub fn advice(&self, has_service: bool) -> Option<&'static str> {
        Some(match (self, has_service) {
            (Self::NotRunning, true) => "Start it with `systemctl --user start walld`, or run `walld`",
            (Self::NotRunning, false) => "Start it by running `walld`",
            (Self::NoAnswer(_), true) => "`journalctl --user -u walld` may say why",
            (Self::Unresponsive(_), true) => {
                "Restart it with `systemctl --user restart walld`, or end it with `pkill -KILL -x walld`"
            }
            (Self::Unresponsive(_), false) => "End it with `pkill -KILL -x walld`, and start it again",
            _ => return None,
        })
    }
}

impl From<zbus::Error> for CallError {
    fn from(error: zbus::Error) -> Self {
        let (name, message) = match &error {
            zbus::Error::MethodError(name, message, _) => (name.to_string(), message.as_deref()),
            zbus::Error::FDO(standard) => (standard.name().to_string(), standard.description()),
            _ => return Self::Bus(error),
        };
        let message = message.unwrap_or(&name).to_owned();
        match name.rsplit('.').next().unwrap_or_default() {
            "ServiceUnknown" | "NameHasNoOwner" => Self::NotRunning,
            _ if name.starts_with(BUS_NAME) => Self::Refused(message),
            _ => Self::NoAnswer(message),
        }
    }
}
