//! The line that starts walld from a compositor's own config. walld never edits that file.

use std::path::PathBuf;

use serde_json::Value;
use walld_base::process;

use crate::desktop::DesktopKind;

/// From this version on, a new install of Hyprland has its config in Lua.
const FIRST_LUA_HYPRLAND: [u32; 2] = [0, 55];
/// Every compositor has these on its `PATH`.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/bin/", "/usr/local/bin/"];

pub struct CompositorLine {
    pub text: String,
    /// This is `None` for a desktop that walld does not know.
    file: Option<PathBuf>,
}

impl CompositorLine {
    pub fn new(kind: DesktopKind, path: &str) -> Self {
        let program = SYSTEM_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder)).unwrap_or(path);
        let for_shell = shlex::try_quote(program).unwrap_or(program.into());
        let config = dirs::config_dir().unwrap_or_default();
        // Lua and KDL both read a JSON string.
        let (file, text) = match kind {
            DesktopKind::Hyprland if hyprland_reads_lua(&config.join("hypr")) => (
                "hypr/hyprland.lua",
                format!("hl.on(\"hyprland.start\", function() hl.exec_cmd({}) end)", Value::from(for_shell)),
            ),
            DesktopKind::Hyprland => ("hypr/hyprland.conf", format!("exec-once = {for_shell}")),
            DesktopKind::Niri => ("niri/config.kdl", format!("spawn-at-startup {}", Value::from(program))),
            DesktopKind::Sway => ("sway/config", format!("exec {for_shell}")),
            DesktopKind::I3 => ("i3/config", format!("exec --no-startup-id {for_shell}")),
            DesktopKind::River => ("river/init", format!("{for_shell} &")),
            DesktopKind::Labwc => ("labwc/autostart", format!("{for_shell} &")),
            _ => return Self { text: format!("{for_shell} &"), file: None },
        };
        Self { text, file: Some(config.join(file)) }
    }

    pub fn place(&self) -> String {
        let unknown = || "the start-up script of your desktop, such as ~/.xinitrc".into();
        self.file.as_ref().map_or_else(unknown, |file| file.display().to_string())
    }

    /// Returns whether a line of the file starts walld, in this form or another.
    pub fn is_in_file(&self) -> bool {
        let Some(Ok(bytes)) = self.file.as_ref().map(std::fs::read) else { return false };
        walld_base::text::decode(&bytes).lines().map(str::trim).any(|line| {
            let is_comment = ["#", "//", "--"].iter().any(|start| line.starts_with(start));
            let is_command = ["exec", "spawn", "&"].iter().any(|word| line.contains(word));
            let mut words = line.split(|c: char| c.is_whitespace() || "\"'()&;=".contains(c));
            !is_comment && is_command && words.any(|word| word.rsplit('/').next() == Some("walld"))
        })
    }
}

/// The Lua file wins where there are both. With neither, the version decides.
fn hyprland_reads_lua(folder: &std::path::Path) -> bool {
    let version = || {
        let answer = process::command("hyprctl").args(["version", "-j"]).output().ok()?.stdout;
        let answer: Value = serde_json::from_slice(&answer).ok()?;
        let mut numbers = answer["tag"].as_str()?.trim_start_matches('v').split('.').map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??])
    };
    folder.join("hyprland.lua").exists()
        || (!folder.join("hyprland.conf").exists()
            && version().is_none_or(|version: [u32; 2]| version >= FIRST_LUA_HYPRLAND))
}
