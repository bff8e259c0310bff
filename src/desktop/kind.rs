//! Tells which desktop the session runs, from its environment.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DesktopKind {
    Gnome,
    Plasma,
    Hyprland,
    Niri,
    Sway,
    River,
    Labwc,
    I3,
    /// Another desktop whose session manager runs autostart entries, such as Cinnamon or COSMIC.
    WithAutostart,
    Unknown,
}

impl DesktopKind {
    pub fn detect() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        // The list goes from the most exact name to the least, as in `Budgie:GNOME`.
        let named = variable("XDG_CURRENT_DESKTOP").and_then(|list| list.split(':').find_map(Self::from_name));
        // A compositor that is started from a console may leave the list unset.
        let sockets = [
            ("HYPRLAND_INSTANCE_SIGNATURE", Self::Hyprland),
            ("NIRI_SOCKET", Self::Niri),
            ("SWAYSOCK", Self::Sway),
            ("LABWC_PID", Self::Labwc),
            ("I3SOCK", Self::I3),
        ];
        let by_socket = || sockets.into_iter().find(|(name, _)| variable(name).is_some()).map(|(_, kind)| kind);
        named.or_else(by_socket).unwrap_or(Self::Unknown)
    }

    fn from_name(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "gnome" => Self::Gnome,
            "kde" => Self::Plasma,
            "hyprland" => Self::Hyprland,
            "niri" => Self::Niri,
            "sway" => Self::Sway,
            "river" => Self::River,
            "labwc" => Self::Labwc,
            "i3" => Self::I3,
            "budgie" | "cinnamon" | "x-cinnamon" | "cosmic" | "deepin" | "gnome-flashback" | "lxde" | "lxqt"
            | "mate" | "pantheon" | "unity" | "xfce" => Self::WithAutostart,
            _ => return None,
        })
    }

    pub fn runs_autostart_entries(self) -> bool {
        matches!(self, Self::Gnome | Self::Plasma | Self::WithAutostart)
    }

    /// Returns whether the desktop is known to tell logind of its lock screen. swaylock and i3lock do not.
    pub fn sets_locked_hint(self) -> bool {
        matches!(self, Self::Gnome | Self::Plasma | Self::Niri)
    }
}

#[cfg(test)]
mod tests {
    use super::DesktopKind::{self, *};

    #[test]
    fn the_first_known_name_decides_and_else_a_compositors_socket() {
        let detect = |list: &str| {
            DesktopKind::from_variables(|name| match name {
                "XDG_CURRENT_DESKTOP" => Some(list.into()),
                "SWAYSOCK" => Some("/run/sway".into()),
                _ => None,
            })
        };
        let lists = ["ubuntu:GNOME", "Budgie:GNOME", "KDE", "labwc:wlroots", "Hyprland", "wlroots", ""];
        assert_eq!(lists.map(detect), [Gnome, WithAutostart, Plasma, Labwc, Hyprland, Sway, Sway]);
        assert_eq!(DesktopKind::from_variables(|_| None), Unknown);
    }
}
