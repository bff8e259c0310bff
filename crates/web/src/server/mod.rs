//! Answers every request that the browser makes, from any frame or worker, before it can reach a network.

mod files;

use std::ops::Range;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use files::Files;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;
use walld_av::page::protocol::Finding;
use walld_base::limits::MIB;
use walld_format::Blob;
use walld_format::json::JsonExt;
use walld_format::wallpaper::is_web_address;

use crate::devtools::DevTools;
use crate::reporter::Reporter;

/// The page's made-up origin. Under `.localhost` it is a secure context, and may still load what is not.
pub const HOST: &str = "wallpaper.localhost";

/// The browser takes no message of more than 100 MB, and a file grows by a third in one.
const MAX_WHOLE_BYTES: u64 = 64 * MIB;
/// A video asks for the rest by itself.
const MAX_RANGE_BYTES: u64 = 2 * MIB;

/// With these a page can open no window or dialog, download nothing, and ask for no device.
const RESTRICTIONS: [(&str, &str); 2] = [
    ("Content-Security-Policy", "sandbox allow-scripts allow-same-origin allow-forms"),
    (
        "Permissions-Policy",
        "camera=(), microphone=(), display-capture=(), geolocation=(), clipboard-read=(), clipboard-write=(), midi=(), \
         usb=(), serial=(), hid=(), picture-in-picture=(), screen-wake-lock=(), idle-detection=(), local-fonts=()",
    ),
];

pub struct Server {
    pub devtools: DevTools,
    pub files: Arc<Files>,
    pub reporter: Arc<Reporter>,
    pub has_network: bool,
}

/// Returns the address of a wallpaper's entry point.
pub fn address_of(entry: &str) -> String {
    if is_web_address(entry) {
        return entry.into();
    }
    let mut address = Url::parse(&format!("http://{HOST}")).expect("the host is a valid one");
    if let Ok(mut path) = address.path_segments_mut() {
        path.extend(entry.split(['/', '\\']));
    }
    address.into()
}

impl Server {
    /// Takes the parameters of a `Fetch.requestPaused` event.
    pub fn answer(&self, paused: &Value) {
        let url = paused["request"]["url"].as_str().and_then(|url| Url::parse(url).ok());
        let (method, mut params) = match url {
            Some(url) if url.host_str() == Some(HOST) => {
                ("Fetch.fulfillRequest", self.serve(&url, &paused["request"]["headers"]))
            }
            Some(url) if self.has_network && is_web_address(url.as_str()) => pass_on(paused),
            _ => {
                if let Some(host) = url.as_ref().and_then(Url::host_str).filter(|_| !self.has_network) {
                    self.reporter.finding(Finding::BlockedHost, host);
                }
                // With any other reason, a navigation would replace the wallpaper with an error page.
                ("Fetch.failRequest", json!({"errorReason": "Aborted"}))
            }
        };
        params["requestId"] = paused["requestId"].clone();
        self.devtools.call_blocking(method, params);
    }

    fn serve(&self, url: &Url, headers: &Value) -> Value {
        let decoded = percent_decode_str(url.path()).decode_utf8_lossy();
        let path = decoded.trim_start_matches('/');
        self.reporter.finding(Finding::Requested, path);
        // A service worker would go on serving a file after it has been edited.
        let Some(file) = self.files.open(path).filter(|_| headers.field("Service-Worker").is_none()) else {
            if !["", "favicon.ico"].contains(&path) {
                self.reporter.finding(Finding::Missing, path);
            }
            return response(404, &[], &[]);
        };
        let media_type = ("Content-Type", media_type(path));
        let range = headers.text("Range").and_then(|range| parse_range(range, file.len()));
        match (read(&file, range.clone().unwrap_or(0..file.len())), range) {
            (Some(body), Some(Range { start, end })) => {
                let content_range = ("Content-Range", format!("bytes {start}-{}/{}", end - 1, file.len()));
                response(206, &[media_type, content_range], &body)
            }
            (Some(body), None) => response(200, &[media_type], &body),
            (None, _) => {
                let error = format!("{path} cannot be read, or is over the limit of {} MiB", MAX_WHOLE_BYTES / MIB);
                self.reporter.finding(Finding::UncaughtError, &error);
                response(500, &[], &[])
            }
        }
    }
}

/// Pages are written for a host without CORS, so each answer from the network is made readable to them.
fn pass_on(paused: &Value) -> (&'static str, Value) {
    let Some(headers) = paused["responseHeaders"].as_array() else {
        return ("Fetch.continueRequest", json!({"interceptResponse": paused["responseErrorReason"].is_null()}));
    };
    let is_cors = |header: &&Value| {
        header["name"].as_str().is_some_and(|name| name.to_lowercase().starts_with("access-control-"))
    };
    let kinds = ["Allow-Origin", "Allow-Headers", "Allow-Methods", "Expose-Headers"];
    let permissions = kinds.map(|kind| json!({"name": format!("Access-Control-{kind}"), "value": "*"}));
    let headers = Vec::from_iter(headers.iter().filter(|header| !is_cors(header)).chain(&permissions));
    let code = if paused["request"]["method"] == "OPTIONS" { &json!(200) } else { &paused["responseStatusCode"] };
    ("Fetch.continueResponse", json!({"responseCode": code, "responseHeaders": headers}))
}

fn response(code: u16, own_headers: &[(&str, String)], body: &[u8]) -> Value {
    let length = body.len().to_string();
    let common = [("Content-Length", length.as_str()), ("Accept-Ranges", "bytes")].into_iter().chain(RESTRICTIONS);
    let headers = common.chain(own_headers.iter().map(|(name, value)| (*name, value.as_str())));
    let headers = Vec::from_iter(headers.map(|(name, value)| json!({"name": name, "value": value})));
    let mut response = json!({"responseCode": code, "responseHeaders": headers});
    response["body"] = BASE64_STANDARD.encode(body).into();
    response
}

fn read(file: &Blob, range: Range<u64>) -> Option<Vec<u8>> {
    file.slice(range.start, range.end - range.start).ok().filter(|part| part.len() <= MAX_WHOLE_BYTES)?.bytes().ok()
}

/// A browser guesses the encoding of a file on the disk, and almost all are UTF-8. A byte order mark still wins.
fn media_type(path: &str) -> String {
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let is_text = media_type.type_() == "text";
    format!("{media_type}{}", if is_text { "; charset=utf-8" } else { "" })
}

/// Reads `bytes=START-` or `bytes=START-END`. Any other header may be ignored.
fn parse_range(header: &str, len: u64) -> Option<Range<u64>> {
    let (start, last) = header.strip_prefix("bytes=")?.split_once('-')?;
    let start: u64 = start.parse().ok()?;
    let end = if last.is_empty() {
        start.saturating_add(MAX_RANGE_BYTES)
    } else {
        last.parse::<u64>().ok()?.saturating_add(1)
    };
    Some(start..end.min(len)).filter(|range| !range.is_empty())
}
