//! The methods of `engine`.

use glam::Vec2;
use walld_base::anim::spectrum::StereoChannel;

use crate::script::host::{Host, HostResult, Value};

const BAND_COUNTS: [f64; 3] = [16.0, 32.0, 64.0];
const DEFAULT_BAND_COUNT: f64 = 16.0;

impl Host {
    pub(super) fn call_engine_method(&mut self, method: &str, argument: &Value) -> HostResult<Value> {
        Ok(match method {
            "registerAudioBuffers" => self.register_audio_buffers(argument)?,
            "registerAsset" => argument.clone(),
            "isPortrait" => Value::Bool(is_portrait(self.read_screen_size())),
            "isLandscape" => Value::Bool(!is_portrait(self.read_screen_size())),
            "isWallpaper" | "isDesktopDevice" => Value::Bool(true),
            "isScreensaver" | "isMobileDevice" | "isRunningInEditor" => Value::Bool(false),
            _ => self.call_stub(method),
        })
    }

    /// Marks the running script as one that uses the spectrum, and returns the current bands.
    pub fn register_audio_buffers(&mut self, band_count: &Value) -> HostResult<Value> {
        let band_count = band_count.as_number().unwrap_or(DEFAULT_BAND_COUNT);
        if !BAND_COUNTS.contains(&band_count) {
            return Err("registerAudioBuffers takes 16, 32 or 64".into());
        }
        self.audio_scripts.insert(self.current_script);
        self.state.scripts_use_spectrum = true;

        let band_count = band_count as usize;
        let spectrum = self.state.spectrum();
        let bands = |channel| {
            let level = |band| Value::Number(spectrum.band(channel, band_count, band).into());
            Value::List((0..band_count).map(level).collect())
        };
        Ok(Value::record([
            ("left", bands(StereoChannel::Left)),
            ("right", bands(StereoChannel::Right)),
            ("average", bands(StereoChannel::Average)),
        ]))
    }
}

fn is_portrait(size: Vec2) -> bool {
    size.y > size.x
}
