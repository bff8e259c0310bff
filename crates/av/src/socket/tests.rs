//! Tests of the socket, with a peer that keeps to the protocol and one that does not.

use std::io::ErrorKind::{BrokenPipe, InvalidData, UnexpectedEof, WouldBlock};
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_getfd};
use walld_base::limits;

use super::*;
use crate::protocol::{AudioCommand, Voice, VoiceGroup};

/// Returns the daemon's end and the helper's.
fn connected() -> (HelperSocket, HelperSocket) {
    let (daemon, helper) = HelperSocket::pair(Duration::from_millis(1)).unwrap();
    (daemon, helper.into())
}

/// Sends a packet without the checks of [`HelperSocket::send`].
fn send_raw(socket: &HelperSocket, bytes: &[u8], fds: &[BorrowedFd<'_>]) {
    sockopt::set_socket_send_buffer_size(&socket.0, MAX_MESSAGE_BYTES).unwrap();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(64))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    assert!(control.push(SendAncillaryMessage::ScmRights(fds)));
    sendmsg(&socket.0, &[IoSlice::new(bytes)], &mut control, SendFlags::DONTWAIT).unwrap();
}

/// Sends `bytes` with `fd_count` copies of a descriptor, and checks that `receive` fails and closes them all.
#[track_caller]
fn refusal(bytes: &[u8], fd_count: usize, receive: impl Fn(&HelperSocket) -> io::Result<u32>) -> io::ErrorKind {
    let (daemon, helper) = connected();
    let (mut watcher, passed) = UnixStream::pair().unwrap();
    watcher.set_nonblocking(true).unwrap();
    send_raw(&helper, bytes, &vec![passed.as_fd(); fd_count]);
    drop(passed);

    let error = receive(&daemon).unwrap_err();
    assert_eq!(watcher.read(&mut [0]).ok(), Some(0), "a descriptor is still open");
    helper.send(&7, &[]).unwrap();
    assert_eq!(receive(&daemon).unwrap(), 7, "a part of the bad message was left on the socket");
    error.kind()
}

fn receive_allowing_fds(socket: &HelperSocket) -> io::Result<u32> {
    socket.receive_with_fds().map(|(message, _)| message)
}

#[test]
fn messages_arrive_in_order_and_each_with_its_own_descriptors() {
    let (daemon, helper) = connected();
    let (mut reader, writer) = UnixStream::pair().unwrap();
    daemon.send(&1, &[]).unwrap();
    daemon.send(&"two\nlines", &[writer.as_fd()]).unwrap();
    drop(writer);

    assert_eq!(helper.receive::<u32>().unwrap(), 1);
    let (message, fds) = helper.receive_with_fds::<String>().unwrap();
    assert_eq!(message, "two\nlines");
    let [fd] = fds.try_into().unwrap();
    assert!(fcntl_getfd(&fd).unwrap().contains(FdFlags::CLOEXEC));
    UnixStream::from(fd).write_all(b"passed").unwrap();
    assert_eq!(io::read_to_string(&mut reader).unwrap(), "passed");
    assert_eq!(helper.receive_within::<u32>(Duration::ZERO).unwrap(), None);
}

#[test]
fn a_mix_of_80_scenes_with_all_their_voices_fits_in_one_message() {
    // These numbers take about as many characters as their types can.
    let voice = Voice { number: u64::MAX, gain: 1.2345678e-6, is_paused: false };
    let mix = vec![VoiceGroup { id: u64::MAX, gain: voice.gain, voices: vec![voice; limits::VOICES] }; 80];
    let (daemon, helper) = connected();
    daemon.send(&AudioCommand::Mix(mix.clone()), &[]).unwrap();
    assert!(matches!(helper.receive().unwrap(), AudioCommand::Mix(received) if received == mix));
}

#[test]
fn a_message_over_the_limits_is_not_sent() {
    let (daemon, helper) = connected();
    let largest = "x".repeat(MAX_MESSAGE_BYTES - 2);
    assert!(daemon.send(&format!("{largest}x"), &[]).is_err());
    assert!(daemon.send(&0, &[daemon.0.as_fd(); MAX_FDS + 1]).is_err());
    daemon.send(&largest, &[]).unwrap();
    assert_eq!(helper.receive::<String>().unwrap(), largest);
}

#[test]
fn a_send_to_a_full_socket_times_out_and_leaves_no_partial_message() {
    let (daemon, helper) = connected();
    let (sent, error) = (0..100_000).find_map(|count| Some((count, daemon.send(&count, &[]).err()?))).unwrap();
    assert_eq!(error.kind(), WouldBlock);
    // A helper that is still starting must be able to queue a whole scene's voices.
    assert!(sent > limits::VOICES, "{sent}");
    let received = std::iter::from_fn(|| helper.receive_within::<usize>(Duration::ZERO).unwrap());
    assert!(received.eq(0..sent));
}

#[test]
fn the_last_message_of_a_peer_that_has_exited_can_still_be_read() {
    let (daemon, helper) = connected();
    daemon.send(&"never read", &[]).unwrap();
    helper.send(&"the reason", &[]).unwrap();
    drop(helper);
    assert_eq!(daemon.receive_within::<String>(Duration::ZERO).unwrap().unwrap(), "the reason");
    assert_eq!(daemon.receive::<String>().unwrap_err().kind(), UnexpectedEof);
    assert_eq!(daemon.send(&0, &[]).unwrap_err().kind(), BrokenPipe);
}

#[test]
fn a_message_that_is_not_the_expected_json_is_refused() {
    for bytes in [&b"seven"[..], b"\"7\"", b"7 7", b"-7", b"\xff"] {
        assert_eq!(refusal(bytes, 1, receive_allowing_fds), InvalidData);
    }
    assert_eq!(refusal(b"", 1, receive_allowing_fds), UnexpectedEof);
}

#[test]
fn a_message_that_is_too_large_is_refused_even_if_its_start_parses() {
    let padded = format!("7{}", " ".repeat(MAX_MESSAGE_BYTES));
    assert_eq!(refusal(padded.as_bytes(), 1, receive_allowing_fds), InvalidData);
}

#[test]
fn unexpected_descriptors_are_refused_and_closed() {
    assert_eq!(refusal(b"7", 1, HelperSocket::receive), InvalidData);
    // The control buffer has slack for the first count, and truncates the second.
    for fd_count in [MAX_FDS + 1, 64] {
        assert_eq!(refusal(b"7", fd_count, receive_allowing_fds), InvalidData);
    }
}
