//! Says which other outputs a command with `--output` has changed too.

use walld_base::text::printable;

use super::arguments::{AnimCommand, DaemonCommand};
use super::status::matches_any;
use crate::dbus::{OutputStatus, Status};

/// Something that outputs can have in common.
#[derive(Clone, Copy)]
pub enum Shared {
    Scene,
    Playlist,
}

impl Shared {
    pub fn changed_by(command: &DaemonCommand) -> Option<Self> {
        match command {
            DaemonCommand::Anim(AnimCommand::List(_)) => None,
            DaemonCommand::Speed { .. }
            | DaemonCommand::Prop { value: Some(_), .. }
            | DaemonCommand::Prop { by: Some(_), .. }
            | DaemonCommand::Prop { reset: true, .. }
            | DaemonCommand::Anim(_) => Some(Self::Scene),
            DaemonCommand::Next | DaemonCommand::Prev => Some(Self::Playlist),
            _ => None,
        }
    }

    pub fn report(self, status: &Status, patterns: &[String]) {
        let (named, others): (Vec<_>, Vec<_>) = status.outputs.iter().partition(|output| matches_any(output, patterns));
        for other in others.into_iter().filter(|other| named.iter().any(|output| self.is_common_to(output, other))) {
            let what = match self {
                Self::Scene => "shows the same scene",
                Self::Playlist => "plays the same playlist",
            };
            eprintln!("wallctl: this also applies to {}, which {what}", printable(&other.name));
        }
    }

    fn is_common_to(self, a: &OutputStatus, b: &OutputStatus) -> bool {
        match self {
            Self::Scene => a.scene.is_some() && (&a.scene, &a.path) == (&b.scene, &b.path),
            Self::Playlist => a.playlist.is_some() && (&a.playlist, &a.scene) == (&b.playlist, &b.scene),
        }
    }
}
