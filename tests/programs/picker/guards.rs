//! Who may use the picker, what it serves, and what it refuses.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use walld_fixtures::write_files;

use crate::browser::Browser;
use crate::desktop::{Desktop, FIRST, WALLCTL, wait_for, wait_until};
use crate::picker_page::{Page, Picker};
use crate::{RED, flat_png, flat_scene};

impl Picker {
    fn host_and_token(&self) -> (&str, &str) {
        self.address.strip_prefix("http://").unwrap().trim_end_matches('/').split_once('/').unwrap()
    }

    /// Sends a request as it is written, with `HOST` and `TOKEN` filled in.
    fn begin(&self, head: &str, body: &str) -> TcpStream {
        let (host, token) = self.host_and_token();
        let head = head.replace("HOST", host).replace("TOKEN", token).replace('\n', "\r\n");
        let mut stream = TcpStream::connect(host).unwrap();
        write!(stream, "{head}\r\nConnection: close\r\n\r\n{body}").unwrap();
        stream
    }

    /// Returns the status code, and all of the answer.
    fn request(&self, head: &str, body: &str) -> (u16, String) {
        let mut answer = String::new();
        self.begin(head, body).read_to_string(&mut answer).unwrap();
        (answer.split(' ').nth(1).unwrap().parse().unwrap(), answer)
    }

    fn call(&self, more_headers: &str, call: &serde_json::Value) -> (u16, String) {
        let body = call.to_string();
        let head = format!(
            "POST /TOKEN/call HTTP/1.1\nHost: HOST\nContent-Type: application/json\nContent-Length: {}",
            body.len()
        );
        self.request(&format!("{head}{more_headers}"), &body)
    }
}

#[test]
fn a_request_needs_the_token_the_host_and_no_other_origin() {
    let desktop = Desktop::with_daemon();
    let picker = Picker::start(&desktop);
    let (host, token) = picker.host_and_token();
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && token != Picker::start(&desktop).host_and_token().1);

    let (code, answer) = picker.request("GET /TOKEN/ HTTP/1.1\nHost: HOST", "");
    assert!(
        code == 200 && answer.contains("content-security-policy: default-src 'none'; script-src 'self';"),
        "{answer}"
    );
    let other_token = "0".repeat(32);
    for path in ["/", "/page/main.js", "/events", "/TOKENx/", "/x/TOKEN/", &format!("/{other_token}/events")] {
        let (code, answer) = picker.request(&format!("GET {path} HTTP/1.1\nHost: HOST"), "");
        assert!(code == 403 && !answer.contains(token), "{path}: {answer}");
    }
    for head in [
        "GET /TOKEN/ HTTP/1.1\nHost: wallpapers.example",
        "GET /TOKEN/ HTTP/1.1\nHost: 127.0.0.1:1",
        "GET /TOKEN/ HTTP/1.0",
    ] {
        assert_eq!(picker.request(head, "").0, 403, "{head}");
    }

    let set = json!({"method": "set", "scene": "#ff0000", "outputs": [], "options": {}});
    for origin in ["https://wallpapers.example", "null", "http://127.0.0.1:1"] {
        assert_eq!(picker.call(&format!("\nOrigin: {origin}"), &set).0, 403, "{origin}");
    }
    assert_eq!(desktop.output(0)["scene"], "#101010");
    assert_eq!(picker.call("\nOrigin: http://HOST", &set).0, 200);
    desktop.wait_for_color(FIRST, RED);
}

#[test]
fn no_other_file_is_served_and_none_of_steam_is_removed() {
    let desktop = Desktop::with_daemon();
    let workshop = "games/steamapps/workshop/content/431960";
    write_files(
        &desktop.path(""),
        &[
            (".cache/walld/private.jpg", &flat_png(RED)),
            (&format!("{workshop}/111/scene.json"), &flat_scene("1 0 0")),
            ("games/steamapps/common/222.png", &flat_png(RED)),
        ],
    );
    std::os::unix::fs::symlink("games/steamapps/common", desktop.path("linked")).unwrap();
    let picker = Picker::start(&desktop);
    let private = desktop.path(".cache/walld/private.jpg");
    for path in [
        "pictures/..%2Fprivate/still",
        "page/../../Cargo.toml",
        "page/%2Fetc%2Fhostname",
        &format!("shown?spec={}", private.display()),
    ] {
        assert_eq!(picker.request(&format!("GET /TOKEN/{path} HTTP/1.1\nHost: HOST"), "").0, 404, "{path}");
    }

    for folder in [workshop, "linked"] {
        assert_eq!(picker.call("", &json!({"method": "addFolder", "path": folder})).0, 200);
    }
    for scene in [json!("steam:111"), json!(desktop.path("linked/222.png")), json!("bundled:pond")] {
        let (_, answer) = picker.call("", &json!({"method": "trash", "scene": scene}));
        assert!(answer.contains("only your own files"), "{scene}: {answer}");
    }
    assert!(picker.call("", &json!({"method": "trash", "scene": private})).1.contains("no longer in the library"));
    assert!(!desktop.path("data/Trash").exists());
}

#[test]
fn an_upload_that_is_too_large_badly_named_or_cut_off_leaves_nothing() {
    let desktop = Desktop::with_daemon();
    let mut picker = Picker::start(&desktop);
    let head =
        |name: &str, size: u64| format!("PUT /TOKEN/library?name={name} HTTP/1.1\nHost: HOST\nContent-Length: {size}");
    let has_upload = || {
        let mut files = walkdir::WalkDir::new(desktop.path("")).into_iter().flatten();
        files.any(|file| ["upload-", "big"].iter().any(|start| file.file_name().to_string_lossy().starts_with(start)))
    };
    assert_eq!(picker.request(&head("big.mp4", (4 << 30) + 1), "").0, 413);
    assert_eq!(picker.request(&head("..%2Fbig.mp4", 0), "").0, 400);
    assert_eq!(
        picker.request("PUT /TOKEN/library?name=big.mp4 HTTP/1.1\nHost: HOST\nTransfer-Encoding: chunked", "").0,
        411
    );
    assert!(!has_upload());

    let upload = picker.begin(&head("big.mp4", 1000), "the start");
    wait_until("the upload", has_upload);
    drop(upload);
    wait_until("its removal", || !has_upload());

    let _upload = picker.begin(&head("big.mp4", 1000), "the start");
    wait_until("the upload", has_upload);
    picker.process.terminate();
    assert_eq!((picker.process.exit_code(), has_upload()), (Some(0), false));
}

#[test]
fn it_starts_the_daemon_and_keeps_the_token_off_the_command_line() {
    let desktop = Desktop::new();
    write_files(&desktop.path("bin"), &[("xdg-open", b"#!/bin/sh\nprintf %s \"$*\" > opening && mv opening opened")]);
    std::fs::set_permissions(desktop.path("bin/xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", desktop.path("bin").display(), std::env::var("PATH").unwrap());
    let mut picker = Picker::start_by(desktop.command(WALLCTL).arg("ui").env("PATH", path));
    assert!(desktop.is_daemon_running());

    let opened = wait_for("xdg-open", || std::fs::read_to_string(desktop.path("opened")).ok());
    assert!(!opened.contains(picker.host_and_token().1));
    assert_eq!(std::fs::metadata(&opened).unwrap().permissions().mode() & 0o777, 0o600);
    let mut browser = Browser::open(&desktop, &format!("file://{opened}"));
    wait_until("the picker", || browser.call("Target.getTargetInfo", json!({}))["targetInfo"]["url"] == picker.address);

    picker.process.terminate();
    assert_eq!(picker.process.exit_code(), Some(0));
    assert!(!std::path::Path::new(&opened).exists());
    desktop.ctl("quit");
}

#[test]
fn what_strangers_have_written_stays_text() {
    let desktop = Desktop::with_daemon();
    let markup = "<img src=x onerror=\"document.title='owned'\"></strong><script>document.title='owned'</script>";
    let label = html_escape::encode_text(markup);
    let property = json!({"type": "combo", "text": label, "value": 1, "options": [{"label": label, "value": 1}]});
    let project = json!({"title": markup, "general": {"properties": {"odd": property}}});
    let name = "\"); --x: url(\"x";
    desktop.write(&[
        (&format!("scenes/{name}/project.json"), project.to_string().as_bytes()),
        (&format!("scenes/{name}/scene.json"), &flat_scene("1 0 0")),
    ]);
    let mut page = Page::open(&desktop);
    page.browser.evaluate(
        "window.violations = []; addEventListener('securitypolicyviolation', (it) => violations.push(it.blockedURI))",
    );
    page.click(markup);
    desktop.wait_for_color(FIRST, RED);
    page.wait_for(&format!("document.querySelector('.control label').textContent === {}", json!(markup)));
    page.click(&format!("Details: {markup}"));
    page.wait_for(&format!("document.querySelector('dialog h2')?.textContent === {}", json!(markup)));

    let foreign = "performance.getEntriesByType('resource').filter((it) => !it.name.startsWith(location.href))";
    let state = page.browser.evaluate(&format!("[document.title, document.scripts.length, violations, {foreign}]"));
    assert_eq!(state, json!(["Wallpapers", 1, [], []]));
    let as_markup = "(() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } })()";
    assert_eq!(page.browser.evaluate(as_markup), "TypeError");
}
