//! A headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::desktop::{Desktop, Process, wait_until};

const OPTIONS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    --user-data-dir=browser --remote-debugging-pipe";
/// Each call waits for its reply, so all calls can have the same id.
const CALL_ID: u32 = 1;

pub struct Browser {
    process: Process,
    messages: BufReader<ChildStdout>,
    /// The DevTools session of the tab. Until there is one, calls go to the browser itself.
    session_id: Option<Value>,
}

impl Browser {
    /// Opens a page that may use the clipboard, and waits until it has loaded.
    pub fn open(desktop: &Desktop, url: &str) -> Self {
        let sandbox_option = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let mut shell = desktop.command("sh");
        // Chromium reads calls from descriptor 3, and writes replies and events to descriptor 4.
        shell.args(["-c", &format!("exec chromium {OPTIONS} {sandbox_option} 3<&0 4>&1 >/dev/null 2>&1")]);
        shell.env_remove("WAYLAND_DISPLAY").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process::start(&mut shell);
        let messages = BufReader::new(process.0.stdout.take().unwrap());
        let mut browser = Self { process, messages, session_id: None };

        let permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        browser.call("Browser.grantPermissions", json!({"permissions": permissions}));
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let mut attached =
            browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session_id = Some(attached["sessionId"].take());
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        let screen = json!({"width": 1280, "height": 1400, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser.call("Page.navigate", json!({"url": url}));
        // The blank page is complete too, but has no title.
        wait_until("the page", || browser.evaluate("document.title && document.readyState") == "complete");
        browser
    }

    /// Evaluates JavaScript in the page, and awaits the result if it is a promise.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let options =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true, "userGesture": true});
        let mut answer = self.call("Runtime.evaluate", options);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// Calls a DevTools method, which must succeed, and returns its result.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": CALL_ID, "method": method, "params": params});
        if let Some(session_id) = &self.session_id {
            request["sessionId"] = session_id.clone();
        }
        write!(self.process.0.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        let mut messages =
            (&mut self.messages).split(0).map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        let mut reply =
            messages.find(|message| message["id"] == CALL_ID).expect("chromium has ended; scripts/test installs it");
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }
}

impl Drop for Browser {
    /// Closes the pipe, which makes Chromium end together with the processes that it started.
    fn drop(&mut self) {
        drop(self.process.0.stdin.take());
        self.process.0.wait().ok();
    }
}
