//! Works out from the places of windows what they leave of an output.

use glam::IVec2;
use walld_display::{CoveringWindow, LogicalArea, Output, Window, WindowMode};

/// A fractional scale rounds the edges of windows, which leaves gaps this wide that nobody sees.
const ROUNDING_GAP: i32 = 1;

/// Returns the fullscreen and the maximized windows of an output. One that keeps its mode while it is scrolled out of
/// view does not count.
pub fn covering_windows(windows: &[Window], output: &Output) -> Vec<CoveringWindow> {
    let pixels = |area: LogicalArea| area.size.as_i64vec2().element_product();
    let fills_most = |window: &&Window| {
        part_on(window, output).zip(output.logical).is_some_and(|(part, whole)| 2 * pixels(part) > pixels(whole))
    };
    let describe = |window: &Window| CoveringWindow {
        output: output.name.clone(),
        app_id: window.app_id.clone(),
        is_fullscreen: window.mode == WindowMode::Fullscreen,
    };
    windows.iter().filter(|window| window.mode != WindowMode::Normal).filter(fills_most).map(describe).collect()
}

/// Returns whether the opaque windows together hide all of an output.
pub fn leave_no_gap<'a>(windows: impl Iterator<Item = &'a Window>, output: &Output) -> bool {
    let Some(whole) = output.logical else { return false };
    let mut gaps = vec![whole];
    for part in windows.filter(|window| window.is_opaque).filter_map(|window| part_on(window, output)) {
        let remains = gaps.into_iter().flat_map(|gap| subtract(gap, part));
        gaps = remains.filter(|gap| gap.size.min_element() > ROUNDING_GAP).collect();
    }
    gaps.is_empty()
}

fn part_on(window: &Window, output: &Output) -> Option<LogicalArea> {
    let may_show = window.output.as_ref().is_none_or(|only| *only == output.name);
    window.area.intersection(output.logical.filter(|_| may_show)?)
}

/// Returns the parts of `area` that lie above, below, left and right of `hole`. Some may be empty.
fn subtract(area: LogicalArea, hole: LogicalArea) -> Vec<LogicalArea> {
    let Some(hole) = area.intersection(hole) else { return vec![area] };
    let between = |corner: IVec2, far: IVec2| LogicalArea { corner, size: far - corner };
    let (near, far, hole_near, hole_far) = (area.corner, area.far_corner(), hole.corner, hole.far_corner());
    vec![
        between(near, far.with_y(hole_near.y)),
        between(near.with_y(hole_far.y), far),
        between(near.with_y(hole_near.y), hole_far.with_x(hole_near.x)),
        between(hole_near.with_x(hole_far.x), far.with_y(hole_far.y)),
    ]
}

#[cfg(test)]
mod tests {
    use glam::UVec2;
    use walld_display::Event;
    use walld_display::memory::MemoryDisplay;

    use super::*;

    /// Returns an output of 100 by 50, named `A`.
    fn output() -> Output {
        let display = MemoryDisplay::default();
        display.plug("A", UVec2::new(100, 50));
        let Some(Event::Output(output)) = display.connect().take_events().pop() else { panic!("no output") };
        output
    }

    fn window([x, y, width, height]: [i32; 4]) -> Window {
        let area = LogicalArea::new(x, y, width, height);
        Window { app_id: "app".into(), area, mode: WindowMode::Normal, is_opaque: true, output: None }
    }

    #[test]
    fn windows_and_panels_add_up() {
        let is_covered =
            |areas: &[[i32; 4]]| leave_no_gap(Vec::from_iter(areas.iter().copied().map(window)).iter(), &output());
        assert!(is_covered(&[[0, 0, 100, 5], [0, 5, 40, 45], [40, 5, 60, 45]]));
        assert!(is_covered(&[[-20, -20, 70, 90], [51, 0, i32::MAX, 50]]));
        assert!(!is_covered(&[]));
        assert!(!is_covered(&[[0, 0, 49, 50], [51, 0, 49, 50]]));
        assert!(!is_covered(&[[0, 0, 100, 20], [0, 30, 100, 20], [0, 0, 45, 50], [55, 0, 45, 50]]));
    }

    #[test]
    fn a_window_hides_nothing_if_it_is_translucent_or_cut_off_at_another_output() {
        let whole = window([0, 0, 100, 50]);
        let on = |name: &str| Window { output: Some(name.into()), ..whole.clone() };
        let windows = [on("A"), on("B"), Window { is_opaque: false, ..whole.clone() }];
        assert_eq!(windows.map(|window| leave_no_gap([&window].into_iter(), &output())), [true, false, false]);
    }

    #[test]
    fn a_fullscreen_window_counts_only_while_it_fills_most_of_the_output() {
        let count_at = |x| {
            covering_windows(&[Window { mode: WindowMode::Fullscreen, ..window([x, 0, 100, 50]) }], &output()).len()
        };
        assert_eq!([0, 30, 60, 100, -100].map(count_at), [1, 1, 0, 0, 0]);
        assert_eq!(covering_windows(&[window([0, 0, 100, 50])], &output()), []);
    }
}
