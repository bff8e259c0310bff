//! What any client of the bus needs, and zbus lacks.

use std::time::Duration;

/// Returns whether a service is running. This never starts it.
pub async fn has_owner(connection: &zbus::Connection, name: &str) -> bool {
    let ask =
        async { zbus::fdo::DBusProxy::new(connection).await.ok()?.name_has_owner(name.try_into().ok()?).await.ok() };
    ask.await.unwrap_or(false)
}

/// zbus does not offer the timers of its executor. The thread ends early if the future is dropped.
pub async fn sleep(duration: Duration) {
    let (_is_wanted, abandoned) = std::sync::mpsc::channel::<()>();
    let (done, elapsed) = async_channel::bounded(1);
    std::thread::spawn(move || done.try_send(abandoned.recv_timeout(duration)));
    elapsed.recv().await.ok();
}
