//! Reads the windows in view from Hyprland's answers.

use glam::{DVec2, IVec2};
use serde_json::Value;
use walld_display::{LogicalArea, Window, WindowMode};

/// Hyprland allows only scales that are a multiple of this, and prints them with two decimals.
const SCALE_STEP: f64 = 1.0 / 120.0;

/// What the config says about all windows.
#[derive(Clone, Copy)]
pub struct Style {
    border: i32,
    is_opaque: bool,
}

impl Style {
    /// Takes the answers to `getoption`.
    pub fn new(border: &Value, active_opacity: &Value, inactive_opacity: &Value) -> Self {
        let is_opaque = |option: &Value| option["float"].as_f64().is_none_or(|opacity| opacity >= 1.0);
        Self { border: integer(&border["int"]), is_opaque: is_opaque(active_opacity) && is_opaque(inactive_opacity) }
    }
}

/// Returns the windows, and the areas that bars have reserved.
pub fn in_view(monitors: &Value, clients: &Value, style: Style) -> Vec<Window> {
    let mut windows = Vec::new();
    for monitor in monitors.as_array().into_iter().flatten() {
        let workspaces = [&monitor["activeWorkspace"]["id"], &monitor["specialWorkspace"]["id"]];
        let is_shown = |client: &&Value| {
            client["hidden"] != true && client["mapped"] != false && workspaces.contains(&&client["workspace"]["id"])
        };
        let own = clients.as_array().into_iter().flatten().filter(is_shown).map(|client| read_window(client, style));
        let output = monitor["name"].as_str().map(String::from);
        windows.extend(own.chain(bars(monitor)).map(|window| Window { output: output.clone(), ..window }));
    }
    windows
}

fn read_window(client: &Value, style: Style) -> Window {
    let mode = match &client["fullscreen"] {
        // Before 0.42, a second field told a maximized window from a fullscreen one.
        Value::Bool(is_large) => WindowMode::new(*is_large && client["fullscreenMode"] != 1, *is_large),
        mode => WindowMode::new(integer(mode) > 1, integer(mode) == 1),
    };
    let pair = |value: &Value| IVec2::new(integer(&value[0]), integer(&value[1]));
    // No event tells of a floating window that is dragged away, so it must not stop the wallpaper.
    let stays_in_place = client["floating"] != true || mode != WindowMode::Normal;
    Window {
        app_id: client["class"].as_str().unwrap_or_default().into(),
        area: LogicalArea {
            corner: pair(&client["at"]) - style.border,
            size: pair(&client["size"]) + 2 * style.border,
        },
        mode,
        is_opaque: stays_in_place && (style.is_opaque || mode == WindowMode::Fullscreen),
        output: None,
    }
}

fn bars(monitor: &Value) -> impl Iterator<Item = Window> {
    let scale = (monitor["scale"].as_f64().unwrap_or(1.0) / SCALE_STEP).round() * SCALE_STEP;
    let size = DVec2::new(integer(&monitor["width"]).into(), integer(&monitor["height"]).into()) / scale;
    let is_on_its_side = integer(&monitor["transform"]) % 2 == 1;
    let [width, height] =
        if is_on_its_side { [size.y, size.x] } else { size.into() }.map(|side| i32::from(side.round() as i16));
    let [x, y] = ["x", "y"].map(|key| integer(&monitor[key]));
    let [left, top, right, bottom] = std::array::from_fn(|side| integer(&monitor["reserved"][side]));
    let areas = [
        LogicalArea::new(x, y, left, height),
        LogicalArea::new(x, y, width, top),
        LogicalArea::new(x + width - right, y, right, height),
        LogicalArea::new(x, y + height - bottom, width, bottom),
    ];
    let bar = |area| Window { app_id: "bar".into(), area, mode: WindowMode::Normal, is_opaque: true, output: None };
    areas.into_iter().filter(|area| area.size.min_element() > 0).map(bar)
}

/// The limit is far outside any layout, and keeps sums from overflowing.
fn integer(value: &Value) -> i32 {
    value.as_i64().unwrap_or(0).clamp(-(1 << 24), 1 << 24) as i32
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PLAIN: Style = Style { border: 2, is_opaque: true };

    #[test]
    fn both_forms_of_the_fullscreen_field_are_read() {
        let clients = [
            json!({"fullscreen": 0}),
            json!({"fullscreen": 1}),
            json!({"fullscreen": 2}),
            json!({"fullscreen": false, "fullscreenMode": 1}),
            json!({"fullscreen": true, "fullscreenMode": 1}),
            json!({"fullscreen": true, "fullscreenMode": 0}),
        ];
        let modes = [WindowMode::Normal, WindowMode::Maximized, WindowMode::Fullscreen].repeat(2);
        assert_eq!(clients.map(|client| read_window(&client, PLAIN).mode)[..], modes);
    }

    #[test]
    fn only_tiled_windows_of_full_opacity_are_opaque() {
        let translucent = Style::new(&Value::Null, &json!({"float": 1.0}), &json!({"float": 0.9}));
        let is_opaque = |floating, style| read_window(&json!({"floating": floating}), style).is_opaque;
        assert_eq!(
            [is_opaque(false, PLAIN), is_opaque(true, PLAIN), is_opaque(false, translucent)],
            [true, false, false]
        );
    }

    #[test]
    fn a_window_has_its_border_and_a_bar_lies_at_the_edge_of_its_scaled_monitor() {
        let monitors = json!([{
            "name": "DP-1", "x": 100, "y": 0, "width": 2560, "height": 1440, "scale": 1.33, "transform": 1,
            "reserved": [0, 0, 0, 30], "activeWorkspace": {"id": 1}, "specialWorkspace": {"id": 0},
        }]);
        let client = |workspace| json!({"workspace": {"id": workspace}, "at": [102, 2], "size": [1076, 1886]});
        let areas: Vec<_> =
            in_view(&monitors, &json!([client(1), client(2)]), PLAIN).iter().map(|it| it.area).collect();
        assert_eq!(areas, [LogicalArea::new(100, 0, 1080, 1890), LogicalArea::new(100, 1890, 1080, 30)]);
    }
}
