//! Lists the machine's GPUs from what the kernel already knows of them, which wakes none.

use std::fs;
use std::path::Path;

use super::vendors::{NVIDIA, Vendor};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Card {
    /// Its address on its bus, or nothing if that is not known.
    pub address: String,
    pub vendor: Option<&'static Vendor>,
    /// Whether the firmware showed its screen on this card. Compositors use that one by default.
    pub is_primary: bool,
}

pub fn list() -> Vec<Card> {
    list_under(Path::new("/"))
}

fn list_under(root: &Path) -> Vec<Card> {
    let nodes = fs::read_dir(root.join("sys/class/drm")).into_iter().flatten().flatten();
    let render_nodes = nodes.filter(|node| node.file_name().as_encoded_bytes().starts_with(b"renderD"));
    let mut cards: Vec<_> = render_nodes.map(|node| read_card(&node.path().join("device"))).collect();
    cards.sort_by(|a, b| a.address.cmp(&b.address));
    // A sandbox may have the devices, but hide their descriptions.
    if cards.is_empty() && root.join("dev/dri/renderD128").exists() {
        cards.push(Card::default());
    }
    // NVIDIA's driver also works without its DRM module.
    if root.join("dev/nvidiactl").exists() && cards.iter().all(|card| card.vendor != Some(NVIDIA)) {
        cards.push(Card { vendor: Some(NVIDIA), ..Card::default() });
    }
    cards
}

fn read_card(device: &Path) -> Card {
    let link_name = |link: &Path| Some(fs::read_link(link).ok()?.file_name()?.to_str()?.to_owned());
    Card {
        address: link_name(device).unwrap_or_default(),
        vendor: link_name(&device.join("driver")).and_then(|driver| Vendor::of_kernel_driver(&driver)),
        is_primary: fs::read(device.join("boot_vga")).is_ok_and(|flag| flag.starts_with(b"1")),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn each_render_node_is_a_card_with_the_vendor_of_its_kernel_driver() {
        let root = tempfile::tempdir().unwrap();
        for (node, address, driver, boot_vga) in [
            ("renderD128", "0000:03:00.0", "amdgpu", "0\n"),
            ("renderD129", "0000:00:02.0", "i915", "1\n"),
            ("card2", "0000:09:00.0", "ast", "0\n"),
        ] {
            let device = root.path().join("sys/devices").join(address);
            let node = root.path().join("sys/class/drm").join(node);
            walld_fixtures::write_files(&device, &[("boot_vga", boot_vga.as_bytes())]);
            fs::create_dir_all(&node).unwrap();
            symlink(&device, node.join("device")).unwrap();
            symlink(format!("../../bus/pci/drivers/{driver}"), device.join("driver")).unwrap();
        }
        walld_fixtures::write_files(root.path(), &[("dev/nvidiactl", b"")]);

        let card = |address: &str, library, is_primary| Card {
            address: address.into(),
            vendor: Vendor::of_library(library),
            is_primary,
        };
        assert_eq!(
            list_under(root.path()),
            [card("0000:00:02.0", "intel", true), card("0000:03:00.0", "radeon", false), card("", "nvidia", false)]
        );
    }
}
