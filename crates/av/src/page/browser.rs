//! Finds the browser that plays web pages.

use std::path::PathBuf;

use crate::protocol::MediaResult;

/// Web wallpapers are written for Chromium, so only it and its relatives are of use.
const KNOWN_BROWSERS: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome", "brave", "google-chrome-stable", "brave-browser"];

/// `configured` is the name or the path that the config gives.
pub fn find_browser(configured: Option<&str>) -> MediaResult<PathBuf> {
    let advice = "install the package chromium, or name another Chromium as `browser` under [web] in the config";
    match configured {
        Some(name) => which::which(name).map_err(|_| format!("the browser \"{name}\" is not there; {advice}")),
        None => {
            let found = KNOWN_BROWSERS.iter().find_map(|name| which::which(name).ok());
            found.ok_or_else(|| format!("a web wallpaper needs a browser; {advice}"))
        }
    }
}
