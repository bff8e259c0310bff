//! What a page cannot reach. Each file and server here is the test's own.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::mpsc::{Receiver, channel};

use serde_json::json;
use walld_fixtures::write_files;

use super::{add_site, browser_processes, page, told};
use crate::desktop::{Desktop, FIRST};
use crate::{GREEN, RED, flat_png};

/// Tries a URL by each route, and lists those that have loaded it.
const TRY_ROUTES: &str = "const within = (promise) => Promise.race([promise, new Promise((_, fail) => setTimeout(fail, 3000))]);
    const loaded = (element, src) => new Promise((onload, onerror) => Object.assign(element, { onload, onerror, src }));
    const routes = {
        fetch: async (url) => { if (!(await fetch(url)).ok) throw 0; },
        image: (url) => loaded(new Image(), url),
        async frame(url) {
            const frame = document.body.appendChild(document.createElement('iframe'));
            await loaded(frame, url);
            if (!frame.contentDocument.images[0].naturalWidth) throw 0;
        },
        worker: (url) => new Promise((pass, fail) => {
            const code = `fetch(${JSON.stringify(new URL(url, location))}).then((it) => it.ok, () => false).then(postMessage)`;
            new Worker(URL.createObjectURL(new Blob([code]))).onmessage = ({ data }) => (data ? pass() : fail());
        }),
    };
    const reached = async (url) => (await Promise.all(Object.entries(routes).map(([name, route]) =>
        within(route(url)).then(() => name, () => [])))).flat();";

#[test]
fn a_page_reads_only_its_own_files_and_those_that_were_picked() {
    let desktop = Desktop::with_daemon();
    let picture = flat_png(RED);
    write_files(
        &desktop.path(""),
        &[
            ("private.png", &picture),
            ("album/inner/deep.png", &picture),
            ("album/shown.png", &picture),
            ("album/other.dat", &picture),
        ],
    );
    desktop.write(&[("scenes/site/Own.png", &picture), ("scenes/beside.png", &picture)]);
    let (private, album) = (desktop.path("private.png"), desktop.path("album"));
    symlink(&private, desktop.path("config/walld/scenes/site/link.png")).unwrap();
    symlink(&private, album.join("link.png")).unwrap();

    let (private, album) = (private.display(), album.display());
    let allowed = ["own.png".into(), format!("{album}/shown.png")];
    let forbidden = [
        format!("file://{private}"),
        format!("{private}"),
        "../beside.png".into(),
        "..%2Fbeside.png".into(),
        "..%5Cbeside.png".into(),
        "link.png".into(),
        format!("{album}/link.png"),
        format!("{album}/..%2Fprivate.png"),
        format!("{album}/inner/deep.png"),
        format!("{album}/other.dat"),
    ];
    let script = format!("{TRY_ROUTES} window.wallpaperPropertyListener = {{ async applyUserProperties() {{
        tell('reached', await Promise.all([{}, {}].map(async (urls) => (await Promise.all(urls.map(reached))).flat().length)));
    }} }};", json!(allowed), json!(forbidden));
    let properties = json!({"default": {"type": "file", "value": private.to_string()}, "album": {"type": "directory"}});
    add_site(&desktop, json!({"properties": properties}), &script);
    desktop.configure(&format!("default.scene = '#101010'\nscene.site.properties.album = '{album}'"));
    desktop.ctl("reload");
    desktop.ctl("set site");
    assert_eq!(told(&desktop, "reached", 1), json!([8, 0]));

    desktop.write(&[(
        "scenes/lone.html",
        &page(&format!("{TRY_ROUTES} reached('beside.png').then((it) => tell('lone', it))")),
    )]);
    desktop.ctl("set lone");
    assert_eq!(told(&desktop, "lone", 1), json!([]));
}

fn command_line(id: u32) -> String {
    std::fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default()
}

/// Answers each connection with a picture and no CORS header. The receiver gets a message for each.
fn start_server() -> (u16, Receiver<()>) {
    let (listener, (sender, connections)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take_while(|_| sender.send(()).is_ok()) {
            std::thread::spawn(move || {
                let body = flat_png(RED);
                let head = format!(
                    "HTTP/1.1 200 OK\r\nContent-Type: image/png\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(&[head.as_bytes(), &body].concat()))
            });
        }
    });
    (port, connections)
}

#[test]
fn a_page_has_no_network_with_or_without_a_namespace_until_the_user_allows_it() {
    let desktop = Desktop::with_daemon();
    let ((port, connections), udp) = (start_server(), UdpSocket::bind("127.0.0.1:0").unwrap());
    udp.set_nonblocking(true).unwrap();
    let udp_port = udp.local_addr().unwrap().port();
    let script = format!("{TRY_ROUTES}
        new WebSocket('ws://localhost:{port}');
        new WebTransport('https://127.0.0.1:{udp_port}').ready.catch(() => {{}});
        navigator.sendBeacon('http://127.0.0.1:{port}');
        document.head.append(Object.assign(document.createElement('link'), {{ rel: 'preconnect', href: 'http://127.0.0.1:{port}' }}));
        const urls = ['stun:127.0.0.1:{udp_port}', 'turn:127.0.0.1:{port}?transport=tcp'];
        const peer = new RTCPeerConnection({{ iceServers: [{{ urls, username: 'a', credential: 'b' }}] }});
        peer.createDataChannel('');
        peer.setLocalDescription();
        reached('http://127.0.0.1:{port}/a.png').then((it) => setTimeout(tell, 1500, 'reached', it));");
    add_site(&desktop, json!({}), &script);
    let network_of = |id: u32| std::fs::read_link(format!("/proc/{id}/ns/net")).unwrap();
    // The browser's sandbox gives some of its other processes a namespace in any case.
    let is_in_namespace = || {
        let service = browser_processes(&desktop).into_iter().find(|id| command_line(*id).contains("NetworkService"));
        network_of(service.unwrap()) != network_of(std::process::id())
    };

    desktop.ctl("set site");
    assert_eq!((told(&desktop, "reached", 1), is_in_namespace()), (json!([]), true));
    let hints = desktop.output(0)["hints"].to_string();
    assert!(hints.contains("asked for 127.0.0.1, localhost;") && hints.contains("network = true"), "{hints}");

    // Like a snap, this browser cannot start in a namespace.
    let wrapper =
        "#!/bin/sh\n[ \"$(readlink /proc/self/ns/net)\" = \"$(readlink /proc/$PPID/ns/net)\" ] && exec chromium \"$@\"";
    desktop.write(&[("browser", wrapper.as_bytes())]);
    std::fs::set_permissions(desktop.path("config/walld/browser"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let config =
        format!("default.scene = '#101010'\nweb.browser = '{}'", desktop.path("config/walld/browser").display());
    desktop.configure(&config);
    assert_eq!((told(&desktop, "reached", 2), is_in_namespace()), (json!([]), false));
    assert!(connections.try_recv().is_err() && udp.recv(&mut [0; 1]).is_err());

    desktop.configure(&format!("{config}\nscene.site.network = true"));
    assert_eq!(told(&desktop, "reached", 3), json!(["fetch", "image", "worker"]));
    assert!(udp.recv(&mut [0; 1]).is_ok());
}

#[test]
fn a_page_gets_no_window_dialog_download_device_or_clipboard_and_cannot_leave() {
    let mut desktop = Desktop::new();
    let handler = format!("#!/bin/sh\ntouch '{}'", desktop.path("handled").display());
    for name in ["bin/xdg-open", "bin/xdg-email"] {
        write_files(&desktop.path(""), &[(name, handler.as_bytes())]);
        std::fs::set_permissions(desktop.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let script = "paint('lime');
        const link = (members) => Object.assign(document.createElement('a'), members).click();
        const outcome = (promise) => promise.then(() => 'granted', () => 'refused');
        onload = () => setTimeout(async () => {
            link({ href: 'start here.html', download: 'downloaded.html' });
            link({ href: 'start here.html', target: '_blank' });
            link({ href: 'mailto:nobody@wallpaper.invalid' });
            location = 'https://elsewhere.example';
            print();
            const devices = [{ audio: true }, { video: true }].map((kind) => navigator.mediaDevices.getUserMedia(kind));
            const asked = await Promise.all([...devices, navigator.clipboard.readText(), navigator.clipboard.writeText('')].map(outcome));
            setTimeout(tell, 1000, 'got', [open('about:blank'), confirm(''), prompt(''), ...asked]);
        }, 500);";
    add_site(&desktop, json!({}), script);

    desktop.start_daemon_with(&[(
        "PATH",
        &format!("{}:{}", desktop.path("bin").display(), std::env::var("PATH").unwrap()),
    )]);
    desktop.ctl("set site");
    assert_eq!(told(&desktop, "got", 1), json!([null, false, null, "refused", "refused", "refused", "refused"]));
    desktop.wait_for_color(FIRST, GREEN);

    let names = Vec::from_iter(
        walkdir::WalkDir::new(desktop.path("")).into_iter().flatten().map(|entry| entry.file_name().to_owned()),
    );
    assert!(!names.iter().any(|name| name == "handled" || name == "downloaded.html"));
    assert!(!desktop.path("config/chromium").exists() && !desktop.path(".pki").exists());
    let flags = String::from_iter(browser_processes(&desktop).into_iter().map(command_line));
    assert!(!flags.contains("debugging-port"), "{flags}");
    assert_eq!(flags.contains("--no-sandbox"), rustix::process::geteuid().is_root());
}
