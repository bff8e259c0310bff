//! A test desktop on Xvfb, and windows of the test's own on it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ColormapAlloc, ConnectionExt, CreateWindowAux, Drawable, ImageFormat, PropMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::{Desktop, Process, command_in};

/// The left, the top, the width and the height.
pub type Area = [i16; 4];

impl Desktop {
    /// Starts Xvfb with a screen of a size such as `320x180`, but no window manager and no daemon.
    pub fn on_xvfb(size: &str, service_folders: &[&str]) -> Self {
        let mut number = String::new();
        let mut desktop = Self::with_server(service_folders, |home| {
            let mut xvfb = command_in(home, "Xvfb");
            xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &format!("{size}x24")]);
            let mut xvfb = Process::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
            BufReader::new(xvfb.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
            xvfb
        });
        desktop.variables.push(("DISPLAY", format!(":{}", number.trim())));
        desktop.camera = |desktop, output| {
            let client = XClient::new(desktop);
            client.image(client.root, client.monitor_area(output))
        };
        desktop
    }
}

/// A connection to the desktop's X server. Its windows close when it is dropped.
pub struct XClient {
    pub connection: RustConnection,
    pub root: Window,
}

impl XClient {
    pub fn new(desktop: &Desktop) -> Self {
        let (_, display) = desktop.variables.iter().find(|(name, _)| *name == "DISPLAY").unwrap();
        let (connection, screen) = RustConnection::connect(Some(display)).unwrap();
        // A client gets the ids of one that has just left, and a window manager may mistake its windows for those.
        static CLIENT_COUNT: AtomicUsize = AtomicUsize::new(0);
        for _ in 0..16 * (CLIENT_COUNT.fetch_add(1, Relaxed) % 1024) {
            connection.generate_id().unwrap();
        }
        Self { root: connection.setup().roots[screen].root, connection }
    }

    pub fn atom(&self, name: &str) -> Atom {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// Returns a property of the root window, which is empty if it is missing.
    pub fn root_property(&self, name: &str) -> Vec<u32> {
        let request = self.connection.get_property(false, self.root, self.atom(name), AtomEnum::ANY, 0, 1024);
        request.unwrap().reply().unwrap().value32().into_iter().flatten().collect()
    }

    pub fn image(&self, drawable: Drawable, [x, y, width, height]: Area) -> RgbImage {
        let request = self.connection.get_image(ImageFormat::Z_PIXMAP, drawable, x, y, width as u16, height as u16, !0);
        let bgrx = request.unwrap().reply().unwrap().data;
        let rgb = bgrx.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect();
        RgbImage::from_raw(width as u32, height as u32, rgb).unwrap()
    }

    /// Opens a window of the class `Probe` without a frame. It has an alpha channel if `argb` is not opaque, and each
    /// of `properties` holds the atoms whose names are its words.
    pub fn open_window(&self, [x, y, width, height]: Area, argb: u32, properties: &[(&str, &str)]) -> Window {
        let connection = &self.connection;
        let (window, colormap) = (connection.generate_id().unwrap(), connection.generate_id().unwrap());
        let depth = if argb >> 24 == 0xff { 24 } else { 32 };
        let mut depths = connection.setup().roots[0].allowed_depths.iter();
        let visual = depths.find(|allowed| allowed.depth == depth).unwrap().visuals[0].visual_id;
        connection.create_colormap(ColormapAlloc::NONE, colormap, self.root, visual).unwrap();
        let attributes = CreateWindowAux::new().background_pixel(argb).border_pixel(0).colormap(colormap);
        let (width, height, class) = (width as u16, height as u16, WindowClass::INPUT_OUTPUT);
        connection.create_window(depth, window, self.root, x, y, width, height, 0, class, visual, &attributes).unwrap();

        let set = |name: Atom, kind: Atom, words: &[u32]| {
            connection.change_property32(PropMode::REPLACE, window, name, kind, words).unwrap();
        };
        for (name, words) in properties {
            set(self.atom(name), AtomEnum::ATOM.into(), &Vec::from_iter(words.split(' ').map(|word| self.atom(word))));
        }
        set(self.atom("_MOTIF_WM_HINTS"), self.atom("_MOTIF_WM_HINTS"), &[2, 0, 0, 0, 0]);
        // The first word says that the user has chosen the position.
        set(AtomEnum::WM_NORMAL_HINTS.into(), AtomEnum::WM_SIZE_HINTS.into(), &[&[1][..], &[0; 17]].concat());
        connection
            .change_property8(PropMode::REPLACE, window, AtomEnum::WM_CLASS, AtomEnum::STRING, b"probe\0Probe\0")
            .unwrap();
        connection.map_window(window).unwrap().check().unwrap();
        window
    }

    fn monitor_area(&self, name: &str) -> Area {
        let monitors = self.connection.randr_get_monitors(self.root, true).unwrap().reply().unwrap().monitors;
        let monitor = monitors.iter().find(|monitor| monitor.name == self.atom(name)).expect("the monitor exists");
        [monitor.x, monitor.y, monitor.width as i16, monitor.height as i16]
    }
}
