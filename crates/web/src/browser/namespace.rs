//! Puts a program into a network namespace of its own, in which not even the loopback device is up.

use std::ffi::CStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::{Mode, OFlags, open};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

/// That takes a user namespace too, in which the user stays who they are. The spawn fails where those are forbidden.
pub fn cut_off_network(command: &mut Command) {
    let [user_map, group_map] = [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1"));
    // SAFETY: the closure makes only bare system calls, on what was allocated before the fork. It unshares no descriptors.
    unsafe {
        command.pre_exec(move || {
            unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNET)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &user_map)?;
            write(c"/proc/self/gid_map", &group_map)
        })
    };
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    rustix::io::write(open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?, text.as_bytes())?;
    Ok(())
}
