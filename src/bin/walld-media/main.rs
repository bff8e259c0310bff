//! The helper process that decodes, plays and captures for walld. `walld_av::protocol` has the messages between them.

mod capture;
mod decode;
mod error;
mod playback;
mod video;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::process::ExitCode;

use rustix::process::{Signal, set_parent_process_death_signal};
use walld_av::HelperSocket;
use walld_av::protocol::Task;

use crate::decode::MediaFile;

fn main() -> ExitCode {
    if run().is_err() {
        eprintln!("walld-media is started by walld, and has no commands of its own");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

/// Fails if stdin is not a socket with a task on it. The task itself reports its errors on the socket.
fn run() -> io::Result<()> {
    rustix::thread::set_no_new_privs(true).ok();
    let socket = HelperSocket::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (task, fds) = socket.receive_with_fds()?;
    // A decoder that hangs would never see the socket close.
    set_parent_process_death_signal(Some(Signal::KILL)).ok();
    if let Task::Probe { gpu, .. } | Task::Video { gpu, .. } | Task::ListDecoders { gpu } = &task {
        decode::set_compositor_gpu(gpu);
    }
    match task {
        Task::ListDecoders { .. } => drop(socket.send(&decode::list_decoders(), &[])),
        Task::Probe { range, .. } => {
            let [file] = exact_fds(fds)?;
            socket.send(&video::probe(&MediaFile::new(file, range)), &[]).ok();
        }
        Task::Video { range, info, .. } => {
            let [file, memfd] = exact_fds(fds)?;
            video::serve(&socket, &MediaFile::new(file, range), info, File::from(memfd));
        }
        Task::Playback => playback::serve(socket),
        Task::Capture => capture::serve(socket),
    }
    Ok(())
}

fn exact_fds<const COUNT: usize>(fds: Vec<OwnedFd>) -> io::Result<[OwnedFd; COUNT]> {
    fds.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
}
