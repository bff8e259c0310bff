//! Names a GPU in the way that the renderer and the video decoders know it.

use rustix::fs::{Dev, major, minor};

/// Returns the address of a DRM node's device, such as `0000:03:00.0`.
pub fn pci_address(node: Dev) -> Option<String> {
    let link = format!("/sys/dev/char/{}:{}/device", major(node), minor(node));
    Some(std::fs::read_link(link).ok()?.file_name()?.to_str()?.into())
}
