//! Tells systemd how the daemon is doing, if it is a service.

use sd_notify::NotifyState;

/// Returns whether systemd has started this very process. A compositor that is a service passes its variables on to
/// all that it starts, and a notice of stopping on its socket would end the whole session.
pub fn is_service() -> bool {
    std::env::var("SYSTEMD_EXEC_PID").is_ok_and(|pid| pid.parse() == Ok(std::process::id()))
}

pub fn ready() {
    send(NotifyState::Ready);
}

pub fn stopping() {
    send(NotifyState::Stopping);
}

/// Leaves the reason for an exit where `systemctl status` and `wallctl set` find it.
pub fn failure(error: &anyhow::Error) {
    send(NotifyState::Status(&format!("{error:#}").replace('\n', " ")));
}

fn send(state: NotifyState) {
    if is_service() {
        sd_notify::notify(&[state]).ok();
    }
}
