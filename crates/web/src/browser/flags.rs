//! The browser's command line.

use std::ffi::OsString;
use std::path::Path;

use crate::server::HOST;

/// One bare window, on walld's compositor, that is steered through descriptors 3 and 4.
const WINDOW: &str = "--ozone-platform=wayland --kiosk --remote-debugging-pipe --no-first-run --no-default-browser-check \
    --noerrdialogs --disable-infobars --hide-crash-restore-bubble --test-type --hide-scrollbars --force-color-profile=srgb";

/// The compositor takes only shared memory. WebGL still uses the system's driver, even Mesa's software one, which the
/// browser would pass over for its own slower one.
const DRAWING: &str = "--disable-gpu-compositing --ignore-gpu-blocklist --enable-unsafe-swiftshader";

/// A paused browser is stopped, which its own watchdogs would take for a hang. What a page stores must be on the disk by then.
const PLAYING: &str = "--autoplay-policy=no-user-gesture-required --disable-hang-monitor --disable-gpu-watchdog \
    --disable-background-timer-throttling --disable-renderer-backgrounding --disable-backgrounding-occluded-windows \
    --enable-aggressive-domstorage-flushing";

/// Nothing of the user's desktop, and none of the browser's own services.
const SECLUSION: &str = "--block-new-web-contents --deny-permission-prompts --disable-notifications --disable-speech-api \
    --disable-extensions --disable-component-extensions-with-background-pages --disable-default-apps --disable-sync \
    --disable-background-networking --disable-component-update --disable-domain-reliability --disable-breakpad \
    --disable-crash-reporter --disable-field-trial-config --password-store=basic";

/// Media keys, services and file dialogs; spare processes and the pages of a toolbar that is never shown; and a prompt
/// for the local network, which `network = true` has already answered.
const DISABLED_FEATURES: &str = "--disable-features=HardwareMediaKeyHandling,MediaSessionService,GlobalMediaControls,\
    MediaRouter,Translate,OptimizationHints,AutofillServerCommunication,FileSystemAccessLocal,\
    SpareRendererForSitePerProcess,BackForwardCache,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,\
    WebUIReloadButton,WebUIToolbar,InitialWebUI,PreloadTopChromeWebUI,\
    LocalNetworkAccessChecks";

/// No name resolves, not even an address, and all that is left goes to a proxy that so cannot be found.
const NO_NETWORK: [&str; 6] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://no-network.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

pub fn flags(profile: &Path, has_network: bool, is_root: bool) -> Vec<OsString> {
    let common = [WINDOW, DRAWING, PLAYING, SECLUSION, DISABLED_FEATURES].into_iter().flat_map(str::split_whitespace);
    let mut flags: Vec<OsString> = common.map(Into::into).collect();
    if has_network {
        // Whatever escapes the server must not reach a real one on this machine.
        flags.push(format!("--host-resolver-rules=MAP {HOST} ~NOTFOUND").into());
    } else {
        flags.extend(NO_NETWORK.map(Into::into));
    }
    // Chromium refuses to start its sandbox for root.
    flags.extend(is_root.then(|| "--no-sandbox".into()));
    flags.push(["--user-data-dir=".as_ref(), profile.as_os_str()].into_iter().collect());
    // Unlike a window with tabs, that of an app can be narrower than 500 pixels. It does not open on `about:blank`.
    flags.push("--app=data:text/html,".into());
    flags
}
