//! Runs walld's script in KWin. A script cannot be sent anything, so it is loaded again when walld needs other news.

use anyhow::{Context, Result, ensure};
use futures_lite::{Stream, StreamExt};
use serde_json::json;
use zbus::Connection;

use crate::desktop::backend::Wanted;

const SOURCE: &str = include_str!("../../../packaging/desktops/plasma/kwin-script.js");

#[zbus::proxy(interface = "org.kde.kwin.Scripting", default_service = "org.kde.KWin", default_path = "/Scripting")]
trait Scripting {
    /// Returns a negative number if a script of that name is loaded already.
    #[zbus(name = "loadScript")]
    fn load_script(&self, path: &str, name: &str) -> zbus::Result<i32>;

    #[zbus(name = "unloadScript")]
    fn unload_script(&self, name: &str) -> zbus::Result<bool>;

    /// Runs each script that is loaded and not running.
    #[zbus(name = "start")]
    fn start(&self) -> zbus::Result<()>;
}

pub struct KWinScript {
    scripting: ScriptingProxy<'static>,
    /// The unique name of walld's connection, which no later daemon can have.
    daemon: String,
    load_count: u64,
}

impl KWinScript {
    pub async fn new(connection: &Connection) -> Result<Self> {
        let daemon = connection.unique_name().context("the bus has given walld no name")?.to_string();
        Ok(Self { scripting: ScriptingProxy::new(connection).await?, daemon, load_count: 0 })
    }

    pub async fn kwin_starts(&self) -> Result<impl Stream<Item = ()> + use<>> {
        Ok(self.scripting.inner().receive_owner_changed().await?.filter_map(|owner| owner.map(drop)))
    }

    /// Replaces the script. It unloads itself once walld is gone.
    pub async fn load(&mut self, wanted: Wanted) -> Result<()> {
        self.scripting.unload_script(&self.name()).await?;
        // KWin frees the old name only later.
        self.load_count += 1;
        let settings = json!({
            "name": self.name(),
            "daemon": self.daemon,
            "pid": std::process::id(),
            "windows": wanted.windows,
            "pointer": wanted.pointer,
        });
        let path = dirs::runtime_dir().context("XDG_RUNTIME_DIR is not set")?.join("walld-kwin-script.js");
        std::fs::write(&path, format!("const settings = {settings};\n{SOURCE}"))
            .with_context(|| path.display().to_string())?;
        ensure!(self.scripting.load_script(&path.to_string_lossy(), &self.name()).await? >= 0, "KWin has refused it");
        Ok(self.scripting.start().await?)
    }

    fn name(&self) -> String {
        format!("walld{}-{}", self.daemon, self.load_count)
    }
}
