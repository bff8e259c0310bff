//! Opens the video stream of a file, on a hardware decoder if one takes it.

use walld_av::protocol::MediaResult;

use crate::decode::{MediaFile, Stream, set_hardware_preferred};

const CAPS: &str = "video/x-raw, format={ NV12, I420, A420, P010_10LE, I420_10LE }";
const MAX_QUEUED_FRAMES: u32 = 1;

pub fn open_video(file: &MediaFile) -> MediaResult<Stream> {
    let open = || Stream::open(file, &["videoconvert"], CAPS, MAX_QUEUED_FRAMES);
    let has_hardware = set_hardware_preferred(true)?;
    match open() {
        // A hardware decoder may take a format, and then refuse its size or profile.
        Err(_) if has_hardware => {
            set_hardware_preferred(false)?;
            open()
        }
        result => result,
    }
}
