//! The browser's one tab: sets it up, hears what happens in it, and gives it the pointer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use walld_av::page::protocol::{Controls, Finding, Need, Pointer};

use crate::bridge;
use crate::devtools::{DevTools, Message};
use crate::reporter::Reporter;
use crate::server::HOST;

pub struct Tab {
    devtools: DevTools,
    reporter: Arc<Reporter>,
    address: String,
    script: String,
    has_network: bool,
    /// The DevTools session, once the browser has opened the tab.
    session: Option<String>,
    /// The id of the last call that sets the tab up, until its reply has come.
    awaited_setup: Option<u32>,
    pointer: PointerState,
}

/// What the bridge tells of its page. The page can send any of these too, and gains nothing by it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum BridgeMessage {
    Loaded,
    Drawn,
    Needs(Need),
    Socket(String),
}

pub enum Milestone {
    /// A document has run its `load` handlers, and wants every topic.
    Loaded,
    /// It has drawn with them.
    Drawn,
}

#[derive(Default)]
struct PointerState {
    /// In CSS pixels.
    position: [f32; 2],
    is_down: bool,
    /// A mouse reports far more often than a page draws, so a move waits for this time.
    move_due_at: Option<Instant>,
}

impl Tab {
    /// `script` runs in every frame before the page's own.
    pub fn new(
        devtools: DevTools,
        reporter: Arc<Reporter>,
        address: String,
        script: String,
        has_network: bool,
    ) -> Self {
        devtools.call(None, "Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]}));
        devtools.call(None, "Browser.setDownloadBehavior", json!({"behavior": "deny"}));
        let attach =
            json!({"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": [{"type": "page"}]});
        devtools.call(None, "Target.setAutoAttach", attach);
        Self {
            devtools,
            reporter,
            address,
            script,
            has_network,
            session: None,
            awaited_setup: None,
            pointer: PointerState::default(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.session.is_some()
    }

    /// Fails if the page is gone.
    pub fn handle(
        &mut self,
        Message { id, method, params, session_id }: Message,
        now: Instant,
    ) -> Result<Option<Milestone>> {
        let is_own = session_id.is_some() && session_id == self.session;
        match method.as_str() {
            // Parts of the browser's own window are pages too.
            "Target.attachedToTarget"
                if params["targetInfo"]["url"].as_str().is_some_and(|url| url.starts_with("chrome")) => {}
            "Target.attachedToTarget" if self.session.is_none() => {
                self.open(params["sessionId"].as_str().unwrap_or_default())
            }
            "Target.attachedToTarget" => {
                self.devtools.call(None, "Target.closeTarget", json!({"targetId": params["targetInfo"]["targetId"]}));
            }
            "Target.detachedFromTarget" if params["sessionId"].as_str() == self.session.as_deref() => {
                bail!("the page has closed itself")
            }
            _ if !is_own => {}
            _ if id.is_some() && id == self.awaited_setup => self.awaited_setup = None,
            "Inspector.targetCrashed" => bail!("the page has crashed"),
            "Page.javascriptDialogOpening" => {
                self.call("Page.handleJavaScriptDialog", json!({"accept": params["type"] == "beforeunload"}));
            }
            "Runtime.exceptionThrown" => {
                self.reporter.finding(Finding::UncaughtError, &describe_exception(&params["exceptionDetails"]))
            }
            "Runtime.consoleAPICalled" => {
                let arguments = params["args"].as_array().into_iter().flatten();
                self.reporter.print(&Vec::from_iter(arguments.map(describe_value)).join(" "), now);
            }
            "Runtime.bindingCalled" => return Ok(self.handle_bridge(params["payload"].as_str().unwrap_or_default())),
            _ => {}
        }
        Ok(None)
    }

    /// Returns the id of the reply, which comes once the page's thread is free.
    pub fn evaluate(&self, expression: &str) -> Option<u32> {
        self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))
    }

    /// The browser keeps whatever has been printed alive, for a debugger to look at.
    pub fn forget_console(&self) {
        self.call("Runtime.discardConsoleEntries", json!({}));
    }

    /// Returns false if it is too early, since the page would run before its renderer has the script.
    pub fn try_load(&self) -> bool {
        self.awaited_setup.is_none() && self.call("Page.navigate", json!({"url": self.address})).is_some()
    }

    pub fn close_browser(&self) {
        self.devtools.call(None, "Browser.close", json!({}));
    }

    pub fn handle_pointer(&mut self, event: Pointer, controls: &Controls, now: Instant) {
        let mut move_to = |position| {
            self.pointer.position = position;
            self.pointer.move_due_at.get_or_insert(now + Duration::from_secs_f64(0.5 / controls.fps));
        };
        match event {
            Pointer::Moved([x, y]) => move_to([x * controls.size[0] as f32, y * controls.size[1] as f32]),
            Pointer::Pressed => self.set_button(true),
            // The pointer has gone under a window, and the page goes on seeing it where it was last.
            Pointer::Released | Pointer::Left => self.set_button(false),
        }
    }

    pub fn move_due_at(&self) -> Option<Instant> {
        self.pointer.move_due_at
    }

    pub fn move_pointer_if_due(&mut self, now: Instant) {
        if self.pointer.move_due_at.take_if(|at| *at <= now).is_some() {
            self.send_mouse("mouseMoved", self.pointer.is_down, 0);
        }
    }

    fn set_button(&mut self, is_down: bool) {
        if let Some(at) = self.pointer.move_due_at {
            self.move_pointer_if_due(at);
        }
        if std::mem::replace(&mut self.pointer.is_down, is_down) != is_down {
            self.send_mouse(if is_down { "mousePressed" } else { "mouseReleased" }, true, 1);
        }
    }

    fn send_mouse(&self, kind: &str, has_button: bool, clicks: u32) {
        let ([x, y], button) = (self.pointer.position, if has_button { "left" } else { "none" });
        self.call(
            "Input.dispatchMouseEvent",
            json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": clicks}),
        );
    }

    fn open(&mut self, session: &str) {
        self.session = Some(session.into());
        for domain in ["Inspector", "Page", "Runtime"] {
            self.call(&format!("{domain}.enable"), json!({}));
        }
        self.call("Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        self.call("Runtime.addBinding", json!({"name": bridge::BINDING}));
        self.awaited_setup = self.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": self.script}));
    }

    fn handle_bridge(&self, payload: &str) -> Option<Milestone> {
        match serde_json::from_str(payload).ok()? {
            BridgeMessage::Loaded => return Some(Milestone::Loaded),
            BridgeMessage::Drawn => return Some(Milestone::Drawn),
            BridgeMessage::Needs(need) => self.reporter.need(need),
            BridgeMessage::Socket(host) if !self.has_network => self.reporter.finding(Finding::BlockedHost, &host),
            BridgeMessage::Socket(_) => {}
        }
        None
    }

    fn call(&self, method: &str, params: Value) -> Option<u32> {
        Some(self.devtools.call(Some(self.session.as_ref()?), method, params))
    }
}

/// Returns the error in the form `FILE:LINE:COLUMN: message`, as far as its place is known.
fn describe_exception(details: &Value) -> String {
    let described = details.get("exception").map_or_else(|| details["text"].to_string(), describe_value);
    let message = described.lines().next().unwrap_or_default();
    // The frames of the bridge have no address.
    let mut frames = details["stackTrace"]["callFrames"].as_array().into_iter().flatten();
    let place = frames.find(|frame| frame["url"] != "").unwrap_or(details);
    let [line, column] = ["lineNumber", "columnNumber"].map(|key| place[key].as_u64().unwrap_or(0) + 1);
    match place["url"].as_str() {
        Some(url) => format!("{}:{line}:{column}: {message}", url.trim_start_matches(&format!("http://{HOST}/"))),
        None => message.into(),
    }
}

fn describe_value(object: &Value) -> String {
    match object.get("value").or(object.get("description")).unwrap_or(&object["type"]) {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
