//! Works with Plasma. A script in KWin keeps the wallpaper below Plasma's desktop window and tells of the other windows,
//! and a wallpaper plugin makes that desktop window transparent.

mod kwin_script;
mod plugin;

use anyhow::Result;
use futures_lite::{StreamExt, stream};
use kwin_script::KWinScript;
pub use plugin::{PluginCommand, run_plugin_command};
use walld_base::options::StackingLayer;
use walld_display::{Event, Window, WindowMode};

use super::backend::{Reporter, Wanted};
use super::shell_service::{self, ShellNews};

pub const NO_PLUGIN: &str = "Plasma's own wallpaper hides walld's. Run `wallctl setup`";

/// A script in KWin cannot tell that Peek at Desktop has hidden a window.
#[zbus::proxy(interface = "org.kde.KWin", default_service = "org.kde.KWin", default_path = "/KWin")]
trait KWin {
    #[zbus(property(emits_changed_signal = "false"), name = "showingDesktop")]
    fn is_peeking(&self) -> zbus::Result<bool>;

    #[zbus(signal, name = "showingDesktopChanged")]
    fn showing_desktop_changed(&self, is_showing: bool);
}

enum Input {
    Wanted(Wanted),
    News(ShellNews),
    KWinStarted,
    Peek(bool),
}

pub(super) fn watch(wishes: async_channel::Receiver<Wanted>, reporter: Reporter) -> Result<()> {
    zbus::block_on(Box::pin(follow_plasma(wishes, reporter)))
}

async fn follow_plasma(wishes: async_channel::Receiver<Wanted>, reporter: Reporter) -> Result<()> {
    let (connection, news) = shell_service::serve(reporter.clone()).await?;
    let mut script = KWinScript::new(&connection).await?;
    let starts = script.kwin_starts().await?.map(|()| Input::KWinStarted);
    let news = stream::once(ShellNews::DesktopChanged).chain(news).map(Input::News);
    let kwin = KWinProxy::new(&connection).await?;
    let peeks = kwin.receive_showing_desktop_changed().await?;
    let peeks = peeks.map(|signal| Input::Peek(signal.args().is_ok_and(|args| args.is_showing)));
    let mut inputs = Box::pin(wishes.map(Input::Wanted).or(starts).or(peeks).or(news));

    let (mut wanted, mut windows, mut desktops) = (Wanted::default(), Vec::new(), None);
    let (mut is_peeking, mut script_error) = (kwin.is_peeking().await.unwrap_or(false), None);
    while let Some(input) = inputs.next().await {
        match input {
            Input::Wanted(new) => {
                wanted = new;
                script_error = script.load(wanted).await.err();
            }
            Input::KWinStarted => script_error = script.load(wanted).await.err(),
            Input::Peek(is_showing) => is_peeking = is_showing,
            Input::News(ShellNews::Windows(new)) => windows = new,
            // KWin also runs without Plasma's shell, and nothing lies over the wallpaper then.
            Input::News(ShellNews::DesktopChanged) => {
                desktops = run_plugin_command(&connection, PluginCommand::AdoptNew).await.ok();
            }
        }
        // The bottom layer lies above Plasma's desktop.
        let desktops = desktops.as_ref().filter(|_| wanted.layer == StackingLayer::Background);
        let opaque_desktops = desktops.iter().flat_map(|desktops| &desktops.opaque).map(|&area| Window {
            app_id: "plasmashell".into(),
            area: shell_service::to_area(area),
            mode: WindowMode::Normal,
            is_opaque: true,
            output: None,
        });
        reporter
            .report(Event::Windows(windows.iter().filter(|_| !is_peeking).cloned().chain(opaque_desktops).collect()));
        let is_hidden = desktops.is_some_and(|desktops| !desktops.is_set_up);
        let script_problem = script_error.as_ref().map(|error| format!("cannot run walld's script in KWin: {error:#}"));
        reporter.report(Event::Problem(script_problem.or(is_hidden.then(|| NO_PLUGIN.into()))));
    }
    Ok(())
}
