//! The D-Bus service to which the Shell extension and the KWin script report. It is no part of walld's public interface.

use anyhow::Result;
use glam::IVec2;
use serde::Deserialize;
use walld_display::{Event, LogicalArea, PointerEvent, Window, WindowMode};
use zbus::{Connection, fdo};

use super::backend::Reporter;
use crate::logging;

/// The name of the service and of its interface. Plasma's plugin lets the wallpaper through while it is on the bus.
const NAME: &str = "org.walld.Shell1";
const PATH: &str = "/org/walld/Shell1";

/// A window as the scripts describe it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReportedWindow {
    app_id: String,
    area: [f64; 4],
    is_fullscreen: bool,
    is_maximized: bool,
    is_opaque: bool,
}

/// What a shell has told of, and only the watcher of that desktop can act on.
pub enum ShellNews {
    Windows(Vec<Window>),
    DesktopChanged,
}

struct Service {
    reporter: Reporter,
    news: async_channel::Sender<ShellNews>,
}

#[zbus::interface(name = "org.walld.Shell1", spawn = false)]
impl Service {
    /// Takes a JSON array, since a KWin script can send only plain values.
    fn set_windows(&self, json: &str) -> fdo::Result<()> {
        logging::trace_wakeup("desktop", || "word of a window".into());
        let windows: Vec<ReportedWindow> =
            serde_json::from_str(json).map_err(|error| fdo::Error::InvalidArgs(error.to_string()))?;
        self.news.try_send(ShellNews::Windows(windows.into_iter().map(Window::from).collect())).ok();
        Ok(())
    }

    fn move_pointer(&self, x: i32, y: i32) {
        self.reporter.report(Event::Pointer(PointerEvent::Moved(IVec2::new(x, y).as_vec2())));
    }

    fn set_button(&self, is_down: bool) {
        self.reporter.report(Event::Pointer(if is_down { PointerEvent::Pressed } else { PointerEvent::Released }));
    }

    fn set_locked(&self, is_locked: bool) {
        self.reporter.report(Event::Locked(is_locked));
    }

    fn take_connection(&self, socket: zbus::OwnedFd) {
        self.reporter.set_trusted_connection(Some(socket.into()));
    }

    /// Says that Plasma has a new desktop window, or another plugin on one.
    fn note_desktop_change(&self) {
        self.news.try_send(ShellNews::DesktopChanged).ok();
    }
}

pub async fn serve(reporter: Reporter) -> Result<(Connection, async_channel::Receiver<ShellNews>)> {
    let (news, receiver) = async_channel::unbounded();
    let builder = zbus::connection::Builder::session().serve_at(PATH, Service { reporter, news });
    Ok((builder.name(NAME).build().await?, receiver))
}

/// Takes the left, the top, the width and the height, which KWin gives as fractions.
pub fn to_area(numbers: [f64; 4]) -> LogicalArea {
    let [x, y, width, height] = numbers.map(|number| number.round() as i32);
    LogicalArea::new(x, y, width, height)
}

impl From<ReportedWindow> for Window {
    fn from(window: ReportedWindow) -> Self {
        Self {
            app_id: window.app_id,
            area: to_area(window.area),
            mode: WindowMode::new(window.is_fullscreen, window.is_maximized),
            is_opaque: window.is_opaque,
            output: None,
        }
    }
}
