//! The images of the scene `pond`: water, a ripple, a lily pad, a lotus and a koi.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::Result;
use glam::{FloatExt, Vec2, Vec4, vec2};

use crate::color::{gradient, over, rgb, smoothstep, white};
use crate::noise::fbm;
use crate::output::{write_png, write_sprite_sheet};
use crate::shapes::fill;

pub fn paint(scene: &Path) -> Result<()> {
    write_png(&scene.join("water.png"), [640, 360], |p| {
        let depth = ((p - vec2(290.0, 150.0)) / vec2(430.0, 300.0)).length() + 0.3 * (fbm(p / 110.0) - 0.5);
        gradient(&[0x1d5660, 0x12424f, 0x0a2b3a, 0x061824], depth).extend(1.0)
    })?;
    write_png(&scene.join("ripple.png"), [768, 768], |p| {
        let radius = (p / 384.0 - 1.0).length();
        let ring = |at: f32, width: f32| (-((radius - at) / width).powi(2)).exp();
        white(ring(0.95, 0.012) + 0.6 * ring(0.8, 0.01) + 0.3 * ring(0.63, 0.009) + 0.12 * ring(0.88, 0.05))
    })?;
    write_png(&scene.join("pad.png"), [480, 480], |p| lily_pad(p / 210.0 - 8.0 / 7.0))?;
    write_png(&scene.join("lotus.png"), [320, 320], |p| lotus(p / 150.0 - 16.0 / 15.0))?;
    write_sprite_sheet(scene, "koi", [384, 176], 24, 0.06, |p, phase| koi(p, phase).to_array())
}

/// The leaf has radius 1, and a notch on the right.
fn lily_pad(p: Vec2) -> Vec4 {
    let radius = p.length();
    let angle = p.to_angle();
    let edge = radius - 1.0 + 0.018 * (7.0 * angle).sin() + 0.012 * (3.0 * angle + 1.0).sin();
    let outline = edge.max((0.17 * p.x - 0.01 - p.y.abs()) * 0.9);
    let vein = smoothstep(0.016, 0.0, (8.5 * angle).cos().abs() * radius / 8.5) * smoothstep(0.98, 0.3, radius);
    let leaf = gradient(&[0x63a066, 0x3f8558, 0x2a6a4e], radius + 0.25 * (fbm(p * 2.5) - 0.5))
        .lerp(rgb(0x8cc084), 0.35 * vein);
    let shadow = rgb(0x03101a).extend(0.4 * smoothstep(0.12, -0.06, outline));
    over(shadow, leaf.lerp(rgb(0x78b074), 0.5 * smoothstep(-0.035, 0.0, outline)), fill(outline * 170.0))
}

fn lotus(p: Vec2) -> Vec4 {
    let mut color = rgb(0x03101a).extend(0.35 * smoothstep(1.0, 0.5, p.length()));
    for (petals, length, rotation) in [(10.0, 1.0, 0.0), (9.0, 0.8, 0.3), (7.0, 0.58, 0.1)] {
        let wedge = TAU / petals;
        let along_petal =
            Vec2::from_angle((p.to_angle() + rotation).rem_euclid(wedge) - wedge / 2.0) * p.length() / length;
        let outline = (along_petal.y.abs() - 0.25 * (1.0 - (2.0 * along_petal.x - 1.0).powi(2))) * length;
        color = over(color, rgb(0x8a3c68), 0.25 * smoothstep(0.05, 0.0, outline) * color.w);
        color = over(color, gradient(&[0xfff6ee, 0xfbd9e2, 0xec8fb4], along_petal.x), fill(outline * 130.0));
    }
    over(
        color,
        gradient(&[0xffe08a, 0xf0a83c], p.length() / 0.17),
        fill((p.length() - 0.17 - 0.012 * (16.0 * p.to_angle()).sin()) * 130.0),
    )
}

/// The koi faces right, and a wave runs down its spine.
fn koi(p: Vec2, phase: f32) -> Vec4 {
    let along = (366.0 - p.x) / 345.0;
    let side = p.y - 88.0 - (2.0 + 30.0 * along * along) * (TAU * (0.8 * along - phase)).sin();
    let body_along = (along / 0.84).clamp(0.0, 1.0);
    let half_width = 76.0 * body_along.powf(0.5) * (1.0 - body_along).powf(0.95) + 3.0 * body_along;

    let fin = |root: Vec2, length: f32, beat: f32| {
        let local = Vec2::from_angle(-0.85 - 0.22 * (TAU * phase + beat).sin())
            .rotate(vec2(along * 345.0, side.abs()) - root)
            / length;
        smoothstep(0.03, -0.05, local.y.abs() - 0.62 * local.x * (1.0 - local.x).max(0.0).sqrt())
            * (0.75 - 0.4 * local.x).clamp(0.0, 1.0)
    };
    let spread = (along - 0.76) / 0.24;
    let tail = smoothstep(1.5, -1.5, side.abs() - 30.0 * spread)
        * smoothstep(0.03, -0.03, spread - 0.68 - side.abs() / 80.0)
        * (0.85 - 0.5 * spread);
    let fins = fin(vec2(72.0, 18.0), 60.0, 0.0).max(fin(vec2(168.0, 14.0), 34.0, 2.0)).max(tail.clamp(0.0, 1.0));

    let patches = smoothstep(0.5, 0.53, fbm(vec2(along * 6.5, side / 42.0) + 3.4));
    let shade = 1.0.lerp(0.72, smoothstep(0.3, 1.1, side.abs() / half_width.max(1.0)));
    let body = fill((side.abs() - half_width).max(-along * 345.0).max((along - 0.84) * 345.0) / 1.6);
    let fish = over(rgb(0xf3e6d8).extend(fins), rgb(0xf7efe4).lerp(rgb(0xe8562a), patches) * shade, body);
    over(fish, rgb(0x20181c), fill(vec2(along * 345.0 - 24.0, side.abs() - 15.5).length() - 2.6))
}
