//! Works with walld's GNOME Shell extension, which keeps walld's windows behind all others and tells of the rest.

mod idle;

use anyhow::Result;
use futures_lite::{StreamExt, future};
use walld_display::Event;
use zbus::Connection;

use super::backend::{Reporter, Wanted};
use super::shell_service::{self, ShellNews};
use crate::dbus;

/// The extension has this name on the bus for as long as it is enabled.
const EXTENSION_NAME: &str = "org.walld.GnomeShell1";
pub const NO_EXTENSION: &str =
    "walld's GNOME Shell extension is not running, so no wallpaper is shown. Run `wallctl setup`, and log in again";

#[zbus::proxy(
    interface = "org.walld.GnomeShell1",
    default_service = "org.walld.GnomeShell1",
    default_path = "/org/walld/GnomeShell1"
)]
trait Extension {
    /// Makes the extension call `TakeConnection`.
    fn connect(&self) -> zbus::Result<()>;

    fn watch(&self, windows: bool, pointer: bool) -> zbus::Result<()>;
}

enum Input {
    Wanted(Wanted),
    ExtensionRuns(bool),
    News(ShellNews),
}

pub async fn is_extension_running(connection: &Connection) -> bool {
    dbus::has_owner(connection, EXTENSION_NAME).await
}

pub(super) fn watch(wishes: async_channel::Receiver<Wanted>, reporter: Reporter) -> Result<()> {
    zbus::block_on(async {
        let (connection, news) = shell_service::serve(reporter.clone()).await?;
        let (timeouts, timeout_receiver) = async_channel::unbounded();
        let with_extension = Box::pin(follow_extension(&connection, wishes, news, timeouts, &reporter));
        future::or(with_extension, Box::pin(idle::watch(&connection, timeout_receiver, &reporter))).await
    })
}

async fn follow_extension(
    connection: &Connection,
    wishes: async_channel::Receiver<Wanted>,
    news: async_channel::Receiver<ShellNews>,
    idle_timeouts: async_channel::Sender<f64>,
    reporter: &Reporter,
) -> Result<()> {
    let extension = ExtensionProxy::new(connection).await?;
    let owners = extension.inner().receive_owner_changed().await?.map(|owner| owner.is_some());
    let at_start = futures_lite::stream::once(is_extension_running(connection).await);
    let states = at_start.chain(owners).map(Input::ExtensionRuns);
    let mut inputs = Box::pin(states.or(wishes.map(Input::Wanted)).or(news.map(Input::News)));

    let mut wanted = Wanted::default();
    // This is `None` while the extension is not running.
    let mut requested: Option<Wanted> = None;
    while let Some(input) = inputs.next().await {
        match input {
            Input::Wanted(new) => {
                if std::mem::replace(&mut wanted, new).idle_after != new.idle_after {
                    idle_timeouts.try_send(new.idle_after).ok();
                }
            }
            Input::ExtensionRuns(runs) => {
                if requested.is_some() && !runs {
                    reporter.set_trusted_connection(None);
                    reporter.report(Event::Windows(Vec::new()));
                    reporter.report(Event::Locked(false));
                }
                reporter.report(Event::Problem((!runs).then(|| NO_EXTENSION.into())));
                requested = runs.then(|| requested.unwrap_or_default());
            }
            Input::News(ShellNews::Windows(windows)) => reporter.report(Event::Windows(windows)),
            Input::News(ShellNews::DesktopChanged) => {}
        }
        if let Some(before) = &mut requested
            && let Err(error) = request_changes(&extension, std::mem::replace(before, wanted), wanted).await
        {
            reporter.report(Event::Problem(Some(format!("walld's GNOME Shell extension has failed: {error}"))));
        }
    }
    Ok(())
}

async fn request_changes(extension: &ExtensionProxy<'_>, before: Wanted, wanted: Wanted) -> zbus::Result<()> {
    if wanted.trusted_connection && !before.trusted_connection {
        extension.connect().await?;
    }
    if (wanted.windows, wanted.pointer) != (before.windows, before.pointer) {
        extension.watch(wanted.windows, wanted.pointer).await?;
    }
    Ok(())
}
