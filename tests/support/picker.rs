//! Runs `wallctl ui`, and uses its page as a person would: by what its controls are called.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::desktop::{Desktop, Process, WALLCTL, wait_for, wait_until};

/// Finds the visible control whose name starts with a text. An open dialog hides all others.
const FIND: &str = "(name) => {
    const nameOf = (it) => it.ariaLabel ?? (it.labels?.[0] ?? it).textContent;
    const controls = (document.querySelector('dialog') ?? document).querySelectorAll('a, button, input, select, summary, [role=application]');
    const usable = [...controls].filter((it) => it.checkVisibility({ visibilityProperty: true }) && !it.closest('[inert]'));
    return usable.find((it) => nameOf(it) === name) ?? usable.find((it) => nameOf(it).startsWith(name));
}";

pub struct Picker {
    pub process: Process,
    pub address: String,
}

pub struct Page {
    pub browser: Browser,
    _picker: Picker,
}

impl Picker {
    pub fn start(desktop: &Desktop) -> Self {
        Self::start_by(desktop.command(WALLCTL).args(["ui", "--no-open"]))
    }

    pub fn start_by(command: &mut Command) -> Self {
        let mut process = Process::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let address = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address }
    }
}

impl Page {
    pub fn open(desktop: &Desktop) -> Self {
        let picker = Picker::start(desktop);
        Self { browser: Browser::open(desktop, &picker.address), _picker: picker }
    }

    /// Waits for a control, and evaluates an expression in which it is `it`.
    #[track_caller]
    pub fn with(&mut self, name: &str, expression: &str) -> Value {
        let code = format!("((it) => it && [{expression}])(({FIND})({}))", json!(name));
        wait_for(name, || self.browser.evaluate(&code).get(0).cloned())
    }

    /// Scrolls a control into view, and returns its middle.
    #[track_caller]
    pub fn point_at(&mut self, name: &str) -> [f64; 2] {
        let middle = "(it.scrollIntoView({ block: 'center' }), ((box) => [box.x + box.width / 2, box.y + box.height / 2])(it.getBoundingClientRect()))";
        let point = serde_json::from_value(self.with(name, middle)).unwrap();
        self.mouse("mouseMoved", point, "none");
        point
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.drag(name, [0.0; 2]);
    }

    #[track_caller]
    pub fn drag(&mut self, name: &str, [right, down]: [f64; 2]) {
        let [x, y] = self.point_at(name);
        self.mouse("mousePressed", [x, y], "left");
        self.mouse("mouseMoved", [x + right, y + down], "left");
        self.mouse("mouseReleased", [x + right, y + down], "left");
    }

    /// Replaces the text of a field, and presses Enter.
    #[track_caller]
    pub fn enter(&mut self, name: &str, text: &str) {
        self.with(name, "(it.focus(), it.select())");
        self.browser.call("Input.insertText", json!({"text": text}));
        self.press("Enter");
    }

    /// Sets a list or a colour, whose pop-ups are outside the page. An option is given by its label.
    #[track_caller]
    pub fn choose(&mut self, name: &str, value: &str) {
        let value = json!(value);
        let set =
            format!("it.value = [...it.options ?? []].find((option) => option.text === {value})?.value ?? {value}");
        self.with(name, &format!("({set}, ['input', 'change'].map((type) => it.dispatchEvent(new Event(type))))"));
    }

    /// Gives a file to the hidden file input that follows a button.
    #[track_caller]
    pub fn choose_file(&mut self, name: &str, file: PathBuf) {
        self.with(name, "void (window.fileInput = it.nextElementSibling)");
        let input = self.browser.call("Runtime.evaluate", json!({"expression": "fileInput"}));
        self.browser.call("DOM.setFileInputFiles", json!({"objectId": input["result"]["objectId"], "files": [file]}));
    }

    pub fn drop_files(&mut self, files: &[PathBuf]) {
        let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.browser.call("Input.dispatchDragEvent", json!({"type": kind, "x": 300, "y": 300, "data": data}));
        }
    }

    pub fn press(&mut self, key: &str) {
        let codes = [("Tab", 9), ("Enter", 13), ("Escape", 27), ("End", 35), ("Home", 36), ("ArrowRight", 39)];
        let code = codes.iter().find(|(name, _)| *name == key).map_or(0, |(_, code)| *code);
        let text = if key == "Enter" { "\r" } else { "" };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.browser.call("Input.dispatchKeyEvent", event);
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        wait_until(condition, || self.browser.evaluate(&format!("Boolean({condition})")) == true);
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        self.wait_for(&format!("document.body.innerText.includes({})", json!(text)));
    }

    /// Waits until the library shows exactly the cards with these titles.
    #[track_caller]
    pub fn wait_for_cards(&mut self, titles: &[&str]) {
        let shown = "[...document.querySelectorAll('main .card strong')].map((title) => title.textContent)";
        self.wait_for(&format!("JSON.stringify({shown}) === JSON.stringify({})", json!(titles)));
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], button: &str) {
        self.browser
            .call("Input.dispatchMouseEvent", json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": 1}));
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the page says:\n{}", self.browser.evaluate("document.body.innerText"));
        }
    }
}
