//! Reads and writes Wayland messages on a socket, for the proxies that tests put in front of sway.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage};
use walld_fixtures::le_bytes;

const ANCILLARY_LEN: usize = 256;
const HEADER_LEN: u32 = 8;

/// Reads whole messages until the socket closes.
///
/// Descriptors go with the next complete message. That may be earlier than their own, which Wayland allows.
pub fn for_each_message(socket: &UnixStream, mut handle: impl FnMut(&[u8], &[OwnedFd])) {
    let mut pending = Vec::new();
    let mut fds = Vec::new();
    let mut chunk = [0; 4096];
    loop {
        let mut space = [MaybeUninit::uninit(); ANCILLARY_LEN];
        let mut ancillary = RecvAncillaryBuffer::new(&mut space);
        match net::recvmsg(socket, &mut [IoSliceMut::new(&mut chunk)], &mut ancillary, net::RecvFlags::CMSG_CLOEXEC) {
            Ok(received) if received.bytes > 0 => pending.extend(&chunk[..received.bytes]),
            _ => return,
        }
        for item in ancillary.drain() {
            if let RecvAncillaryMessage::ScmRights(received_fds) = item {
                fds.extend(received_fds);
            }
        }
        // The last two bytes of the header hold the length of the message.
        while let [_, _, _, _, _, _, low, high, ..] = pending[..]
            && let Some(message) = pending.get(..u16::from_le_bytes([low, high]).into())
        {
            handle(message, &std::mem::take(&mut fds));
            pending.drain(..message.len());
        }
    }
}

pub fn send(socket: &UnixStream, message: &[u8], fds: &[OwnedFd]) {
    let fds: Vec<_> = fds.iter().map(AsFd::as_fd).collect();
    let mut space = [MaybeUninit::uninit(); ANCILLARY_LEN];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    ancillary.push(SendAncillaryMessage::ScmRights(&fds));
    net::sendmsg(socket, &[IoSlice::new(message)], &mut ancillary, net::SendFlags::NOSIGNAL).ok();
}

pub fn encode(object: u32, opcode: u32, arguments: &[u8]) -> Vec<u8> {
    let len = HEADER_LEN + arguments.len() as u32;
    [&le_bytes(&[object, (len << 16) | opcode]), arguments].concat()
}
