//! Finds out whether the user is away, from Mutter's idle monitor.

use anyhow::Result;
use futures_lite::StreamExt;
use walld_display::Event;
use zbus::Connection;

use crate::desktop::backend::Reporter;

#[zbus::proxy(
    interface = "org.gnome.Mutter.IdleMonitor",
    default_service = "org.gnome.Mutter.IdleMonitor",
    default_path = "/org/gnome/Mutter/IdleMonitor/Core"
)]
trait IdleMonitor {
    /// Fires each time that the user has been away for this long.
    fn add_idle_watch(&self, milliseconds: u64) -> zbus::Result<u32>;

    /// Fires once, at the next input.
    fn add_user_active_watch(&self) -> zbus::Result<u32>;

    fn get_idletime(&self) -> zbus::Result<u64>;

    fn remove_watch(&self, id: u32) -> zbus::Result<()>;

    #[zbus(signal)]
    fn watch_fired(&self, id: u32);
}

enum Input {
    Timeout(f64),
    Fired(Option<u32>),
}

/// Each of `timeouts` is the seconds without input after which the user is away, or zero for never.
pub async fn watch(connection: &Connection, timeouts: async_channel::Receiver<f64>, reporter: &Reporter) -> Result<()> {
    let monitor = IdleMonitorProxy::new(connection).await?;
    let fired = monitor.receive_watch_fired().await?.map(|signal| Input::Fired(signal.args().ok().map(|args| args.id)));
    let mut inputs = Box::pin(fired.or(timeouts.map(Input::Timeout)));
    let (mut milliseconds, mut idle_watch, mut active_watch) = (0, None, None);
    while let Some(input) = inputs.next().await {
        match input {
            Input::Timeout(seconds) => {
                for id in [idle_watch.take(), active_watch.take()].into_iter().flatten() {
                    monitor.remove_watch(id).await.ok();
                }
                reporter.report(Event::Idle(false));
                milliseconds = (seconds * 1000.0).ceil() as u64;
                if milliseconds > 0 {
                    idle_watch = monitor.add_idle_watch(milliseconds).await.ok();
                }
            }
            Input::Fired(id) if id == idle_watch => {
                active_watch = monitor.add_user_active_watch().await.ok();
                // The user may have come back before that watch was added.
                reporter.report(Event::Idle(monitor.get_idletime().await.is_ok_and(|idle| idle >= milliseconds)));
            }
            Input::Fired(id) if id == active_watch => reporter.report(Event::Idle(false)),
            Input::Fired(_) => {}
        }
    }
    Ok(())
}
