//! Connects a session to all that can wake it.

use std::io::PipeReader;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use anyhow::{Result, anyhow};
use calloop::channel::{self, Channel};
use calloop::generic::Generic;
use calloop::{Interest, LoopHandle, Mode, PostAction};

use super::Setup;
use super::state::Session;
use crate::browser::{Browser, Connections};
use crate::compositor::Compositor;
use crate::devtools::{self, DevTools, Message};
use crate::reporter::Reporter;
use crate::server::Server;
use crate::tab::Tab;

/// A page that prints without end then waits for the helper.
const MAX_QUEUED_MESSAGES: usize = 64;

pub fn connect<'a>(
    setup: &'a mut Setup,
    browser: Browser,
    connections: Connections,
    handle: &LoopHandle<'a, Session<'a>>,
) -> Result<Session<'a>> {
    let (devtools, reporter) = (DevTools::new(connections.calls), Arc::new(Reporter::new(setup.socket.clone())));
    let has_network = setup.launch.has_network;
    let server =
        Server { devtools: devtools.clone(), files: setup.files.clone(), reporter: reporter.clone(), has_network };
    let on_message = |event, (): &mut (), session: &mut Session| {
        let result = match event {
            channel::Event::Msg(message) => session.handle_message(message, Instant::now()),
            channel::Event::Closed => Err(anyhow!("the browser has crashed")),
        };
        session.end_on_error(result);
    };
    handle.insert_source(read_messages(connections.messages, server), on_message).map_err(|error| error.error)?;

    let tab = Tab::new(devtools, reporter, setup.address.clone(), setup.manifest.script(), has_network);
    let mut compositor = Compositor::new(connections.wayland, setup.launch.controls, Instant::now())?;
    watch(handle, compositor.descriptor()?, |session| Ok(session.compositor.dispatch()?))?;
    watch(handle, setup.socket.as_fd().try_clone_to_owned()?, Session::receive_command)?;
    let session = Session::new(setup, browser, compositor, tab, Instant::now())?;
    watch(handle, session.directories.descriptor()?, |session| {
        session.read_directories();
        Ok(())
    })?;
    Ok(session)
}

fn watch<'a>(
    handle: &LoopHandle<'a, Session<'a>>,
    descriptor: OwnedFd,
    read: fn(&mut Session<'a>) -> Result<()>,
) -> Result<()> {
    let on_ready = move |_, _: &mut _, session: &mut Session<'a>| {
        let result = read(session);
        session.end_on_error(result);
        Ok(PostAction::Continue)
    };
    handle
        .insert_source(Generic::new(descriptor, Interest::READ, Mode::Level), on_ready)
        .map_err(|error| error.error)?;
    Ok(())
}

/// Requests go to a thread of the server's own, so that a large file holds up no frame.
fn read_messages(pipe: PipeReader, server: Server) -> Channel<Message> {
    let (requests, queued_requests) = mpsc::sync_channel(MAX_QUEUED_MESSAGES);
    std::thread::spawn(move || queued_requests.into_iter().for_each(|request| server.answer(&request)));
    let (others, channel) = channel::sync_channel(MAX_QUEUED_MESSAGES);
    std::thread::spawn(move || {
        for message in devtools::messages(pipe) {
            if message.method == "Fetch.requestPaused" {
                requests.send(message.params).ok();
            } else {
                others.send(message).ok();
            }
        }
    });
    channel
}
