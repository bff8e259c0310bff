//! Lists the machine's GPUs from what the kernel already knows of them, which wakes none.

use std::fs;
use std::path::{Path, PathBuf};

use super::vendors::{NVIDIA, Vendor};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Card {
    /// Its address on its bus, or nothing if that is not known.
    pub address: String,
    /// The name of its render node, such as `renderD128`, or nothing.
    pub node: String,
    pub vendor: Option<&'static Vendor>,
    /// Whether the firmware showed its screen on this card. Compositors use that one by default.
    pub is_primary: bool,
}

pub fn list() -> Vec<Card> {
    list_under(Path::new("/"))
}

/// One of several GPUs, as a video decoder knows it.
#[derive(Debug, PartialEq)]
pub struct VideoCard {
    pub render_node: PathBuf,
    pub is_nvidia: bool,
}

/// Returns the card at the compositor's address, or else the one that compositors take. Returns `None` if there is no
/// second card that a decoder could wake.
pub fn card_for_video(compositor: Option<&str>) -> Option<VideoCard> {
    choose_for_video(&list(), compositor)
}

fn choose_for_video(cards: &[Card], compositor: Option<&str>) -> Option<VideoCard> {
    let card = cards.iter().min_by_key(|card| (Some(card.address.as_str()) != compositor, !card.is_primary))?;
    let render_node = Path::new("/dev/dri").join(&card.node);
    (cards.len() > 1).then(|| VideoCard { render_node, is_nvidia: card.vendor == Some(NVIDIA) })
}

fn list_under(root: &Path) -> Vec<Card> {
    let nodes = fs::read_dir(root.join("sys/class/drm")).into_iter().flatten().flatten();
    let render_nodes = nodes.filter(|node| node.file_name().as_encoded_bytes().starts_with(b"renderD"));
    let mut cards: Vec<_> = render_nodes.map(|node| read_card(&node.path())).collect();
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

fn read_card(node: &Path) -> Card {
    let device = &node.join("device");
    let link_name = |link: &Path| Some(fs::read_link(link).ok()?.file_name()?.to_str()?.to_owned());
    Card {
        address: link_name(device).unwrap_or_default(),
        node: node.file_name().unwrap_or_default().to_string_lossy().into(),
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

        let card = |address: &str, node: &str, library, is_primary| Card {
            address: address.into(),
            node: node.into(),
            vendor: Vendor::of_library(library),
            is_primary,
        };
        let cards = list_under(root.path());
        assert_eq!(
            cards,
            [
                card("0000:00:02.0", "renderD129", "intel", true),
                card("0000:03:00.0", "renderD128", "radeon", false),
                card("", "", "nvidia", false)
            ]
        );

        let node_for = |cards, compositor| choose_for_video(cards, compositor).map(|card| card.render_node);
        assert_eq!(node_for(&cards, None), Some("/dev/dri/renderD129".into()));
        assert_eq!(node_for(&cards, Some("0000:03:00.0")), Some("/dev/dri/renderD128".into()));
        assert_eq!(node_for(&cards[..1], None), None);
    }
}
