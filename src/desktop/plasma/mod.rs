//! Works with Plasma. A script in KWin keeps the wallpaper below Plasma's desktop window and tells of the other windows,
//! and a wallpaper plugin makes that desktop window transparent.

mod kwin_script;
mod plugin;

use anyhow::Result;
use futures_lite::{StreamExt, stream};
use kwin_script::KWinScript;
pub use plugin::{PluginCommand, run_plugin_command};
use walld_display::{Event, Window, WindowMode};

use super::backend::{Reporter, Wanted};
use super::shell_service::{self, ShellNews};

pub const NO_PLUGIN: &str = "Plasma's own wallpaper hides walld's. Run `wallctl setup`";

enum Input {
    Wanted(Wanted),
    News(ShellNews),
    KWinStarted,
}

pub(super) fn watch(wishes: async_channel::Receiver<Wanted>, reporter: Reporter) -> Result<()> {
    zbus::block_on(Box::pin(follow_plasma(wishes, reporter)))
}

async fn follow_plasma(wishes: async_channel::Receiver<Wanted>, reporter: Reporter) -> Result<()> {
    let (connection, news) = shell_service::serve(reporter.clone()).await?;
    let mut script = KWinScript::new(&connection).await?;
    let starts = script.kwin_starts().await?.map(|()| Input::KWinStarted);
    let news = stream::once(ShellNews::DesktopChanged).chain(news).map(Input::News);
    let mut inputs = Box::pin(wishes.map(Input::Wanted).or(starts).or(news));

    let (mut wanted, mut windows, mut desktops) = (Wanted::default(), Vec::new(), None);
    let mut script_error = None;
    while let Some(input) = inputs.next().await {
        match input {
            Input::Wanted(new) => {
                wanted = new;
                script_error = script.load(wanted).await.err();
            }
            Input::KWinStarted => script_error = script.load(wanted).await.err(),
            Input::News(ShellNews::Windows(new)) => windows = new,
            // KWin also runs without Plasma's shell, and nothing lies over the wallpaper then.
            Input::News(ShellNews::DesktopChanged) => {
                desktops = run_plugin_command(&connection, PluginCommand::AdoptNew).await.ok();
            }
        }
        let opaque_desktops = desktops.iter().flat_map(|desktops| &desktops.opaque).map(|&area| Window {
            app_id: "plasmashell".into(),
            area: shell_service::to_area(area),
            mode: WindowMode::Normal,
            is_opaque: true,
            output: None,
        });
        reporter.report(Event::Windows(windows.iter().cloned().chain(opaque_desktops).collect()));
        let is_hidden = desktops.as_ref().is_some_and(|desktops| !desktops.is_set_up);
        let script_problem = script_error.as_ref().map(|error| format!("cannot run walld's script in KWin: {error:#}"));
        reporter.report(Event::Problem(script_problem.or(is_hidden.then(|| NO_PLUGIN.into()))));
    }
    Ok(())
}
