//! A headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::desktop::{Desktop, Process};

const OPTIONS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir=browser --remote-debugging-pipe";

pub struct Browser {
    process: Process,
    answers: BufReader<ChildStdout>,
    tab: Option<Value>,
}

impl Browser {
    pub fn open(desktop: &Desktop, url: &str) -> Self {
        let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let mut shell = desktop.command("sh");
        shell.args(["-c", &format!("exec chromium {OPTIONS} {as_root} 3<&0 4>&1 >/dev/null 2>&1")]);
        let mut process =
            Process::start(shell.env_remove("WAYLAND_DISPLAY").stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut browser = Self { answers: BufReader::new(process.0.stdout.take().unwrap()), process, tab: None };
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.tab = Some(
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take(),
        );
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.call("Page.navigate", json!({"url": url}));
        crate::desktop::wait_for("the page", || {
            (browser.evaluate("document.title && document.readyState") == "complete").then_some(())
        });
        browser
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let options =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true, "userGesture": true});
        self.call("Runtime.evaluate", options)["result"]["value"].take()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": params});
        self.tab.iter().for_each(|tab| message["sessionId"] = tab.clone());
        write!(self.process.0.stdin.as_ref().unwrap(), "{message}\0").unwrap();
        let mut messages =
            (&mut self.answers).split(0).map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        let mut answer =
            messages.find(|message| message["id"] == 1).expect("chromium has ended; scripts/test installs it");
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].take()
    }
}

impl Drop for Browser {
    /// With its pipe closed it ends, and takes its own processes with it.
    fn drop(&mut self) {
        self.process.0.stdin.take();
        self.process.0.wait().ok();
    }
}
