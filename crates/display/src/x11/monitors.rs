//! Lists the RandR monitors as outputs.

use anyhow::Result;
use x11rb::protocol::randr::{ConnectionExt as _, GetScreenResourcesCurrentReply, ModeFlag, Output as RandrOutput};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use super::server::Server;
use crate::output::{LogicalArea, Output, OutputId};

/// The base block of an EDID has this many words, and ends in four descriptors of 18 bytes and two more bytes.
const EDID_WORDS: u32 = 32;
const EDID_DESCRIPTORS: std::ops::Range<usize> = 54..126;
const MODEL_DESCRIPTOR: u8 = 0xfc;
const SERIAL_DESCRIPTOR: u8 = 0xff;

pub fn list(server: &Server) -> Result<Vec<Output>> {
    let connection = &server.connection;
    let resources = connection.randr_get_screen_resources_current(server.root)?.reply()?;
    let mut outputs = Vec::new();
    for monitor in connection.randr_get_monitors(server.root, true)?.reply()?.monitors {
        let name: String = String::from_utf8_lossy(&connection.get_atom_name(monitor.name)?.reply()?.name).into();
        let area = LogicalArea::new(monitor.x.into(), monitor.y.into(), monitor.width.into(), monitor.height.into());
        let connector = monitor.outputs.first().copied();
        outputs.push(Output {
            id: OutputId(monitor.name),
            description: connector.and_then(|connector| description(server, connector)).unwrap_or(name.clone()),
            refresh_hz: connector.and_then(|connector| refresh_hz(server, connector, &resources)),
            pixels: Some(area.size.as_uvec2()),
            logical: Some(area),
            name,
        });
    }
    outputs.retain(|output| output.pixels.is_some_and(|size| size.min_element() > 0));
    Ok(outputs)
}

fn refresh_hz(server: &Server, connector: RandrOutput, resources: &GetScreenResourcesCurrentReply) -> Option<f64> {
    let time = resources.config_timestamp;
    let crtc = server.connection.randr_get_output_info(connector, time).ok()?.reply().ok()?.crtc;
    let mode = server.connection.randr_get_crtc_info(crtc, time).ok()?.reply().ok()?.mode;
    let mode = resources.modes.iter().find(|known| known.id == mode)?;
    let fields = if mode.mode_flags.contains(ModeFlag::INTERLACE) { 2.0 } else { 1.0 };
    let hertz = fields * f64::from(mode.dot_clock) / (f64::from(mode.htotal) * f64::from(mode.vtotal));
    (hertz.is_finite() && hertz >= 1.0).then_some(hertz)
}

fn description(server: &Server, connector: RandrOutput) -> Option<String> {
    let request = server.connection.randr_get_output_property(
        connector,
        server.atoms.EDID,
        AtomEnum::ANY,
        0,
        EDID_WORDS,
        false,
        false,
    );
    describe_edid(&request.ok()?.reply().ok()?.data)
}

/// Returns the maker's code, the model and the serial number, so that a choice can follow its monitor.
fn describe_edid(edid: &[u8]) -> Option<String> {
    let descriptors = edid.get(EDID_DESCRIPTORS)?.chunks(18);
    let text = |kind| {
        let found = descriptors.clone().find(|descriptor| descriptor[..4] == [0, 0, 0, kind])?;
        let characters = found[5..].iter().take_while(|&&byte| byte == b' ' || byte.is_ascii_graphic());
        Some(characters.map(|&byte| char::from(byte)).collect::<String>().trim().to_owned())
    };
    // The code is three letters of five bits each.
    let code = u16::from_be_bytes([edid[8], edid[9]]);
    let maker = [10, 5, 0].map(|shift| char::from(b'@' + (code >> shift & 31) as u8)).iter().collect();
    let model = text(MODEL_DESCRIPTOR).unwrap_or_else(|| format!("0x{:02X}{:02X}", edid[11], edid[10]));
    Some([Some(maker), Some(model), text(SERIAL_DESCRIPTOR)].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edid_gives_the_maker_the_model_and_the_serial_number() {
        let mut edid = [0; 128];
        edid[8..12].copy_from_slice(&[0x10, 0xac, 0x34, 0x12]);
        assert_eq!(describe_edid(&edid).unwrap(), "DEL 0x1234");
        edid[72..90].copy_from_slice(b"\0\0\0\xff\0AB12\n        ");
        edid[90..108].copy_from_slice(b"\0\0\0\xfc\0U2720Q\n      ");
        assert_eq!(describe_edid(&edid).unwrap(), "DEL U2720Q AB12");
        assert_eq!(describe_edid(&edid[..100]), None);
    }
}
