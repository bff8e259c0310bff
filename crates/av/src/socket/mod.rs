//! The socket between the daemon and a helper process.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::sockopt::{self, Timeout};
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType, recv, recvmsg, sendmsg, socketpair,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A message must fit in the socket's send buffer, which Linux by default caps at 208 KiB. The largest message is a
/// mix, and this holds one of 80 scenes that each play all their voices.
const MAX_MESSAGE_BYTES: usize = 192 * 1024;
const MAX_FDS: usize = 2;
const CONTROL_BYTES: usize = rustix::cmsg_space!(ScmRights(MAX_FDS));

/// One end of a `SOCK_SEQPACKET` pair. Each packet is one JSON message, with any descriptors as `SCM_RIGHTS`.
///
/// The peer is not trusted. A message that is too large, is not the expected JSON, or has too many descriptors is an
/// error, and its descriptors are closed. Any thread may send, but only one at a time may receive.
pub struct HelperSocket(OwnedFd);

impl HelperSocket {
    /// Returns the daemon's end and the helper's. A send from the daemon's end fails once the socket has been full for
    /// `send_timeout`.
    pub(crate) fn pair(send_timeout: Duration) -> io::Result<(Self, OwnedFd)> {
        let (daemon, helper) = socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        // The kernel doubles the size, which leaves room for its own overhead.
        sockopt::set_socket_send_buffer_size(&daemon, MAX_MESSAGE_BYTES)?;
        sockopt::set_socket_timeout(&daemon, Timeout::Send, Some(send_timeout))?;
        Ok((Self(daemon), helper))
    }

    /// Sends the whole message or none of it. The peer gets its own copies of `fds`, so the caller may close them.
    pub fn send<T: Serialize>(&self, message: &T, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
        let json = serde_json::to_vec(message)?;
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = SendAncillaryBuffer::new(&mut space);
        let fds_fit = fds.is_empty() || (fds.len() <= MAX_FDS && control.push(SendAncillaryMessage::ScmRights(fds)));
        if json.len() > MAX_MESSAGE_BYTES || !fds_fit {
            return Err(Errno::MSGSIZE.into());
        }
        retry_on_intr(|| sendmsg(&self.0, &[IoSlice::new(&json)], &mut control, SendFlags::NOSIGNAL))?;
        Ok(())
    }

    /// Waits for a message that has no descriptors.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<T> {
        let (message, fds) = self.receive_with_fds()?;
        if !fds.is_empty() {
            return Err(invalid("the message has unexpected descriptors"));
        }
        Ok(message)
    }

    /// Like [`Self::receive`], but returns `None` if no message comes within `timeout`.
    pub(crate) fn receive_within<T: DeserializeOwned>(&self, timeout: Duration) -> io::Result<Option<T>> {
        let timeout = timeout.try_into().map_err(io::Error::other)?;
        if retry_on_intr(|| poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&timeout)))? == 0 {
            return Ok(None);
        }
        self.receive().map(Some)
    }

    /// Waits for a message, and returns it with its descriptors, which are closed on exec.
    pub fn receive_with_fds<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut json = vec![0; self.peek_len()?.min(MAX_MESSAGE_BYTES)];
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received =
            retry_read(|| recvmsg(&self.0, &mut [IoSliceMut::new(&mut json)], &mut control, RecvFlags::CMSG_CLOEXEC))?;

        // The descriptors are owned before anything is checked, so that every early return closes them.
        let mut fds = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                fds.extend(rights);
            }
        }
        if received.flags.contains(ReturnFlags::TRUNC) {
            return Err(invalid("the message is too large"));
        }
        if received.flags.contains(ReturnFlags::CTRUNC) || fds.len() > MAX_FDS {
            return Err(invalid("the message has too many descriptors"));
        }
        if received.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok((serde_json::from_slice(&json[..received.bytes])?, fds))
    }

    /// Ends the talk for both sides, and for any thread that is waiting for a message.
    pub(crate) fn shut_down(&self) {
        rustix::net::shutdown(&self.0, rustix::net::Shutdown::Both).ok();
    }

    /// Waits for a message and returns its length, so that a small one does not cost a buffer of the maximum size.
    fn peek_len(&self) -> io::Result<usize> {
        let (_, len) = retry_read(|| recv(&self.0, &mut [0; 0], RecvFlags::PEEK | RecvFlags::TRUNC))?;
        Ok(len)
    }
}

impl From<OwnedFd> for HelperSocket {
    fn from(socket: OwnedFd) -> Self {
        Self(socket)
    }
}

/// A peer that exits with messages unread causes one `ECONNRESET`, which Linux reports ahead of whatever that peer has
/// sent. Reading again gets those messages, and the last one may say why the peer gave up.
fn retry_read<T>(mut read: impl FnMut() -> rustix::io::Result<T>) -> rustix::io::Result<T> {
    match retry_on_intr(&mut read) {
        Err(Errno::CONNRESET) => retry_on_intr(read),
        result => result,
    }
}

fn invalid(reason: &'static str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

impl AsFd for HelperSocket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

#[cfg(test)]
mod tests;
