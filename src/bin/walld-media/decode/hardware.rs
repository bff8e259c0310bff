//! Decides which hardware decoders may be used. One on a second GPU would keep that awake for as long as a video plays.

use std::path::PathBuf;
use std::sync::OnceLock;

use gst::prelude::*;
use gst::{ElementFactory, ElementFactoryType, Rank};
use walld_av::protocol::{CompositorGpu, MediaResult};
use walld_render::{VideoCard, card_for_video};

use crate::error::StringError;

/// This stays empty on a machine with one GPU.
static CARD: OnceLock<VideoCard> = OnceLock::new();

pub fn set_compositor_gpu(gpu: &CompositorGpu) {
    card_for_video(gpu.as_deref()).map(|card| CARD.set(card));
}

/// Ranks the decoders of the compositor's GPU first, or disables them. Returns whether there are any.
pub fn set_hardware_preferred(is_preferred: bool) -> MediaResult<bool> {
    gst::init().string_err()?;
    let mut has_any = false;
    let decoders = ElementFactory::factories_with_type(ElementFactoryType::DECODER, Rank::NONE);
    for decoder in decoders.into_iter().filter(is_hardware_decoder) {
        let plugin = decoder.plugin_name().unwrap_or_default();
        if !is_preferred || CARD.get().is_some_and(|card| !runs_on(card, &plugin, || render_node_of(&decoder))) {
            decoder.set_rank(Rank::NONE);
            continue;
        }
        has_any = true;
        // Before GStreamer 1.24 the VA-API decoders have no rank, and so would never be picked.
        if plugin == "va" {
            decoder.set_rank(decoder.rank().max(Rank::PRIMARY + 1));
        }
    }
    Ok(has_any)
}

/// The two types are asked for one by one, since GStreamer takes a set of them to mean any of them.
pub fn is_hardware_decoder(factory: &ElementFactory) -> bool {
    factory.has_type(ElementFactoryType::DECODER) && factory.has_type(ElementFactoryType::HARDWARE)
}

/// `render_node` loads the decoder's plugin, so it is called only where the name of that does not decide.
fn runs_on(card: &VideoCard, plugin: &str, render_node: impl FnOnce() -> Option<PathBuf>) -> bool {
    match plugin {
        "nvcodec" => card.is_nvidia,
        "va" => !card.is_nvidia && render_node().as_ref() == Some(&card.render_node),
        // These are chips of their own, and wake no GPU.
        "v4l2codecs" | "video4linux2" => true,
        _ => false,
    }
}

fn render_node_of(decoder: &ElementFactory) -> Option<PathBuf> {
    let element = decoder.create().build().ok().filter(|element| element.has_property("device-path"))?;
    element.property::<Option<String>>("device-path").map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn software_decoders_stay_when_those_in_hardware_are_disabled() {
        set_hardware_preferred(false).unwrap();
        assert!(ElementFactory::find("vorbisdec").unwrap().rank() > Rank::NONE);
    }

    #[test]

    fn only_the_decoders_of_the_compositors_card_are_left() {
        let decoders =
            [("va", "renderD128"), ("va", "renderD129"), ("nvcodec", ""), ("vulkan", ""), ("v4l2codecs", "")];
        let left = |node: &str, is_nvidia| {
            let card = VideoCard { render_node: node.into(), is_nvidia };
            decoders.map(|(plugin, node)| runs_on(&card, plugin, || Some(node.into())))
        };
        assert_eq!(left("renderD129", false), [false, true, false, false, true]);
        assert_eq!(left("renderD128", true), [false, false, true, false, true]);
    }
}
