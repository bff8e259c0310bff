//! The helper `walld-web`, which plays one web page in the user's browser.
//!
//! The `browser` is a client of a minimal Wayland `compositor`, which gets its frames and decides when it may draw. Its
//! `tab` is steered over the DevTools pipe, on which the `server` also answers every request. The scripts in `bridge`
//! give the page the APIs of Wallpaper Engine and Lively, from the `topics` that they are sent.

mod bridge;
mod browser;
mod compositor;
mod devtools;
mod reporter;
mod server;
mod session;
mod tab;
mod topics;
mod watchdog;

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;

use walld_av::HelperSocket;
use walld_av::page::protocol::{Event, Launch};

/// Plays the page until the daemon closes the socket that is stdin. Fails only if there is no [`Launch`] on that.
pub fn serve() -> io::Result<()> {
    let socket = Arc::new(HelperSocket::from(io::stdin().as_fd().try_clone_to_owned()?));
    let launch: Launch = socket.receive()?;
    if let Err(error) = session::run(launch, socket.clone()) {
        socket.send(&Event::Failed(reporter::shortened(&format!("{error:#}"))), &[]).ok();
    }
    Ok(())
}
