//! Decodes and plays for walld, which starts it. `walld_av::wire` has what the two tell each other.

mod capture;
mod decode;
mod playback;
mod video;

use std::os::fd::AsFd;
use std::process::ExitCode;

use walld_av::wire::{Answer, Link, Task};

fn main() -> ExitCode {
    let link = std::io::stdin().as_fd().try_clone_to_owned().map(|socket| Link::new(socket.into()));
    let socket = link.ok().filter(|_| !std::io::IsTerminal::is_terminal(&std::io::stdin()));
    let Some((task, link)) = socket.and_then(|mut link| Some((link.receive().ok()?, link))) else {
        eprintln!("walld-media is started by walld, and has no commands of its own");
        return ExitCode::from(2);
    };
    // A decoder that hangs would never see the socket close.
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL)).ok();
    match task {
        Task::Probe(source) => drop(link.send(&video::server::probe(&source))),
        Task::Video { source, info, frames } => video::server::serve(link, &source, info, &frames),
        Task::Sound => playback::mixer::serve(link),
        Task::Capture => capture::monitor::serve(link),
    }
    ExitCode::SUCCESS
}

/// An error becomes its message.
trait Told<T> {
    fn told(self) -> Answer<T>;
}

impl<T, E: std::fmt::Display> Told<T> for Result<T, E> {
    fn told(self) -> Answer<T> {
        self.map_err(|error| error.to_string())
    }
}
