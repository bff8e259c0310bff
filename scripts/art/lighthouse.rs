//! The images of the scene `lighthouse`: a night sky, the sea, a headland with its buildings, and a boat.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::Result;
use glam::{Vec2, Vec4, vec2};

use crate::color::{gradient, over, rgb, smoothstep, white};
use crate::noise::{fbm, random};
use crate::output::{write_png, write_sprite_sheet};
use crate::shapes::{fill, polygon, rectangle, segment};
use crate::sky::{stars, write_cloud, write_glow};

pub fn paint(scene: &Path) -> Result<()> {
    write_glow(&scene.join("glow.png"))?;
    write_cloud(&scene.join("cloud.png"), 3.0)?;
    write_png(&scene.join("sky.png"), [480, 180], |p| {
        let afterglow = (-((p - vec2(130.0, 190.0)) / vec2(230.0, 62.0)).length_squared()).exp();
        gradient(&[0x060a1e, 0x0b1436, 0x14224e, 0x243a6c, 0x5a5a8c], p.y / 180.0)
            .lerp(rgb(0xe9967a), 0.62 * afterglow)
            .extend(1.0)
    })?;
    write_png(&scene.join("stars.png"), [2560, 880], |p| white(stars(p, 46.0) * smoothstep(880.0, 300.0, p.y)))?;
    write_png(&scene.join("moon.png"), [256, 256], |p| {
        let seas = smoothstep(0.45, 0.68, fbm(p / 70.0 + 5.0));
        rgb(0xfdf3dc).lerp(rgb(0xd6cdc4), 0.75 * seas).extend(fill((p.distance(Vec2::splat(128.0)) - 122.0) / 2.0))
    })?;
    write_png(&scene.join("sea.png"), [1280, 240], sea)?;
    write_png(&scene.join("headland.png"), [1800, 1400], headland)?;
    write_png(&scene.join("boat.png"), [200, 220], boat)?;
    write_png(&scene.join("beam.png"), [512, 128], |p| {
        let across = (p.y - 64.0).abs() / (3.0 + 0.115 * p.x);
        white(smoothstep(1.0, 0.25, across) * (1.0 - p.x / 512.0).powf(1.7))
    })?;
    write_sprite_sheet(scene, "glitter", [480, 360], 30, 0.1, |p, phase| [glitter(p, phase)])
}

fn sea(p: Vec2) -> Vec4 {
    let depth = p.y / 240.0;
    let afterglow = (-((p.x - 350.0) / 560.0).powi(2)).exp() * (1.0 - depth).powi(3);
    let swell = fbm(vec2((p.x - 640.0) / (40.0 + 260.0 * depth), 34.0 * (depth + 0.04).ln()) / vec2(1.0, 2.2));
    let water = gradient(&[0x323d6c, 0x14224a, 0x0c1736, 0x060c20], depth).lerp(rgb(0xa8707a), 0.55 * afterglow);
    (water * (0.84 + 0.32 * swell)).extend(1.0)
}

/// Returns the alpha of short streaks of moonlight, in rows that widen towards the viewer.
/// Each streak grows and fades once or twice in a loop.
fn glitter(p: Vec2, phase: f32) -> f32 {
    let depth = p.y / 360.0;
    let row = 62.0 * depth.powf(0.62);
    let along = (p.x - 240.0) / (16.0 + 62.0 * depth) + 9.0 * random(vec2(0.0, row), 6);
    let cell = vec2(along, row);
    let angle = TAU * (phase * (1.0 + random(cell, 7).round()) + random(cell, 8));
    let size = smoothstep(-0.7, 1.0, angle.sin());
    let offset = (cell - cell.floor() - 0.5) * vec2(2.1, 3.4) + vec2(0.12 * angle.cos(), 0.0);
    let path = smoothstep(1.0, 0.0, (p.x - 240.0).abs() / (70.0 + 165.0 * depth));
    smoothstep(size, size * 0.45 - 0.01, offset.length())
        * size
        * path
        * (1.0 - 0.7 * depth)
        * smoothstep(1.0, 0.9, depth)
        * smoothstep(0.0, 0.01, depth)
}

fn headland(p: Vec2) -> Vec4 {
    let mut color = rgb(0x0a1026).extend(0.0);
    color = tower(p - vec2(900.0, 800.0), color);
    color = cottage(p - vec2(1190.0, 800.0), color);

    let rough = fbm(p / vec2(130.0, 170.0)) - 0.5;
    let rise =
        0.62 * smoothstep(420.0, 760.0, p.x + 150.0 * rough) + 0.38 * smoothstep(40.0, 640.0, p.x + 220.0 * rough);
    let top =
        1430.0 - 650.0 * rise - 60.0 * smoothstep(1300.0, 1800.0, p.x) + 22.0 * (fbm(vec2(p.x / 70.0, 0.0)) - 0.5);
    let moonlit = smoothstep(150.0, 0.0, p.y - top)
        * smoothstep(1100.0, 500.0, p.x)
        * smoothstep(0.42, 0.7, fbm(p / vec2(46.0, 120.0)));
    let rock = gradient(&[0x0e1530, 0x070b1c, 0x04060f], (p.y - 760.0) / 640.0).lerp(rgb(0x28335c), 0.6 * moonlit);
    over(color, rock, fill((top - p.y) / 2.5))
}

/// Paints the tower over `color`. The origin is the middle of its base, and the lamp is 500 pixels above that.
fn tower(p: Vec2, mut color: Vec4) -> Vec4 {
    let dark = rgb(0x0b1128);
    let half_width = 66.0 + p.y * 0.052;
    let band = fill(((p.y + 40.0).rem_euclid(180.0) - 90.0).abs() - 45.0);
    let lit = 0.3 + 0.7 * smoothstep(0.75, -0.85, p.x / half_width);
    let wall = dark.lerp(rgb(0xb9bcd6).lerp(rgb(0x8a4058), band), lit);
    color = over(color, wall, fill(polygon(p, &[[-43.0, -450.0], [43.0, -450.0], [68.0, 40.0], [-68.0, 40.0]])));
    color = over(color, rgb(0xffe6a8), fill(rectangle(p, [0.0, -498.0], [30.0, 34.0])));
    let bar_pattern = (p.x + 10.0).rem_euclid(20.0).min((-p.x - 10.0).rem_euclid(20.0)) - 1.3;
    let bars = bar_pattern.max(rectangle(p, [0.0, -498.0], [32.0, 36.0]));
    let railing_pattern = ((p.x.rem_euclid(14.5) - 7.25).abs() - 1.2).min((p.y + 481.0).abs() - 1.5);
    let railing = railing_pattern.max(rectangle(p, [0.0, -470.0], [53.0, 13.0]));
    let iron = [
        polygon(p, &[[-58.0, -462.0], [58.0, -462.0], [44.0, -440.0], [-44.0, -440.0]]),
        polygon(p, &[[0.0, -574.0], [42.0, -530.0], [-42.0, -530.0]]),
        segment(p, vec2(0.0, -570.0), vec2(0.0, -596.0)) - 2.0,
        bars,
        railing,
    ];
    color = over(color, dark, fill(iron.into_iter().fold(f32::MAX, f32::min)));
    let window = rectangle(p, [-6.0, -310.0], [4.0, 10.0]).min(rectangle(p, [-8.0, -130.0], [4.0, 10.0])) - 2.0;
    over(color, rgb(0xffcf87), fill(window))
}

/// Paints the cottage over `color`.
fn cottage(p: Vec2, mut color: Vec4) -> Vec4 {
    color = over(
        color,
        rgb(0x454c74).lerp(rgb(0x1c2344), smoothstep(-110.0, 110.0, p.x)),
        fill(rectangle(p, [0.0, -30.0], [104.0, 62.0])),
    );
    let roof = polygon(p, &[[-78.0, -152.0], [78.0, -152.0], [122.0, -88.0], [-122.0, -88.0]]);
    color = over(color, rgb(0x0b1128), fill(roof.min(rectangle(p, [46.0, -160.0], [11.0, 24.0]))));
    let pane = |x| rectangle((p - vec2(x, -56.0)).abs(), [8.0, 9.0], [6.5, 7.5]);
    over(color, rgb(0xffc878), fill(pane(-52.0).min(pane(44.0))))
}

fn boat(p: Vec2) -> Vec4 {
    let mut color = rgb(0x0a1026).extend(0.0);
    color = over(color, rgb(0xa9a3bd), fill(polygon(p, &[[96.0, 14.0], [96.0, 176.0], [22.0, 174.0]])));
    color = over(color, rgb(0x6f7299), fill(polygon(p, &[[104.0, 36.0], [176.0, 178.0], [106.0, 172.0]])));
    let hull = polygon(p, &[[18.0, 186.0], [188.0, 182.0], [162.0, 208.0], [34.0, 208.0]]);
    over(color, rgb(0x080d20), fill(hull.min(segment(p, vec2(100.0, 8.0), vec2(100.0, 190.0)) - 2.0)))
}
