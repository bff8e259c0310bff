//! The images of the scene `lanterns`: mountain ridges at dusk, a paper lantern and a bird.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::Result;
use glam::{Vec2, Vec4, vec2};

use crate::color::{gradient, rgb, smoothstep, white};
use crate::noise::{fbm, noise, random};
use crate::output::{write_png, write_sprite_sheet};
use crate::shapes::{fill, segment};
use crate::sky::{stars, write_cloud, write_glow};

const RIDGE_SIZE: [u32; 2] = [2880, 720];

pub fn paint(scene: &Path) -> Result<()> {
    write_glow(&scene.join("glow.png"))?;
    write_cloud(&scene.join("mist.png"), 11.0)?;
    write_png(&scene.join("sky.png"), [480, 270], |p| {
        let sunset = (-((p - vec2(310.0, 165.0)) / vec2(190.0, 62.0)).length_squared()).exp();
        gradient(&[0x141a3c, 0x222a5a, 0x4a3f7a, 0xa85f86, 0xf09a80], p.y / 175.0)
            .lerp(rgb(0xffd3a0), 0.7 * sunset)
            .extend(1.0)
    })?;
    write_png(&scene.join("stars.png"), [2560, 520], |p| white(stars(p + 700.0, 62.0) * smoothstep(520.0, 60.0, p.y)))?;
    write_png(&scene.join("ridge-1.png"), RIDGE_SIZE, |p| {
        ridge(p, peaks(p.x, 4.0, 520.0, 330.0), [0x96628e, 0xdc9490])
    })?;
    write_png(&scene.join("ridge-2.png"), RIDGE_SIZE, |p| {
        ridge(p, peaks(p.x, 21.0, 700.0, 340.0), [0x62487e, 0xb0728c])
    })?;
    write_png(&scene.join("ridge-3.png"), RIDGE_SIZE, |p| {
        ridge(p, forest(p.x, 15.0, |x| slope(x, 7.0)), [0x363060, 0x74527e])
    })?;
    write_png(&scene.join("ridge-4.png"), RIDGE_SIZE, |p| {
        ridge(p, forest(p.x, 44.0, |x| 130.0 + slope(x, 30.0)), [0x12142e, 0x1c1a3a])
    })?;
    write_png(&scene.join("lantern.png"), [144, 192], lantern)?;
    write_sprite_sheet(scene, "bird", [64, 48], 12, 0.07, |p, phase| [bird(p, phase)])
}

/// Fills everything below `top`, with colours that fade into haze further down.
fn ridge(p: Vec2, top: f32, colors: [u32; 2]) -> Vec4 {
    gradient(&colors, smoothstep(120.0, 560.0, p.y)).extend(fill((top - p.y) / 1.8))
}

/// Returns the y of the skyline of a mountain range.
fn peaks(x: f32, seed: f32, width: f32, height: f32) -> f32 {
    let crest = |octave: i32| {
        (2.0 * noise(vec2(x / width * 2.1_f32.powi(octave), seed + octave as f32)) - 1.0).abs() * 0.45_f32.powi(octave)
    };
    20.0 + height * 0.62 * (0..7).map(crest).sum::<f32>()
}

/// Returns the y of ground that is high at both sides, with a valley between.
fn slope(x: f32, seed: f32) -> f32 {
    30.0 + 250.0 * (-((x - 1650.0) / 900.0).powi(2)).exp() + 220.0 * fbm(vec2(x / 1000.0, seed))
}

/// Returns the y of the skyline of pines that stand `spacing` apart on the ground.
fn forest(x: f32, spacing: f32, ground: impl Fn(f32) -> f32) -> f32 {
    let pine = |step: i32| {
        let cell = vec2(x / spacing + step as f32, spacing);
        let trunk = (cell.x.floor() + random(cell, 9)) * spacing;
        let drop = (x - trunk).abs() * 3.6;
        let boughs = spacing * 0.16 * (drop / (spacing * 0.42)).fract();
        ground(trunk) - spacing * (1.0 + 2.2 * random(cell, 10)) + drop - boughs * 2.0
    };
    (-2..=2).map(pine).fold(ground(x), f32::min)
}

fn lantern(p: Vec2) -> Vec4 {
    let q = (p - vec2(72.0, 96.0)) / vec2(66.0 - 0.11 * p.y, 88.0);
    let outline = (q.x.abs().powf(3.0) + q.y.abs().powf(if q.y < 0.0 { 2.6 } else { 9.0 })).cbrt();
    let flame = (-((p - vec2(72.0, 160.0)) / vec2(52.0, 92.0)).length_squared()).exp();
    let ribs = 1.0 - 0.07 * (q.x * 9.0).cos().max(0.0).powi(6);
    let paper = gradient(&[0xd9542e, 0xffa040, 0xffd884, 0xfff6d0], flame) * ribs;
    paper.lerp(rgb(0xa8482a), 0.6 * smoothstep(174.0, 180.0, p.y)).extend(fill((outline - 1.0) * 24.0))
}

/// Returns the alpha of a bird that is seen from behind. The outer part of each wing lags behind the inner part.
fn bird(p: Vec2, phase: f32) -> f32 {
    let p = vec2((p.x - 32.0).abs(), p.y - 25.0);
    let angle = TAU * phase;
    let body = vec2(0.0, 2.0 * angle.sin());
    let elbow = body + 13.0 * Vec2::from_angle(-0.3 - 0.55 * angle.sin());
    let tip = elbow + 15.0 * Vec2::from_angle(0.1 - 0.7 * (angle - 0.9).sin());
    let wing = segment(p, body, elbow).min(segment(p, elbow, tip)) - (2.3 - p.x * 0.07);
    fill(wing.min(p.distance(body + vec2(0.0, 1.0)) - 3.0) / 1.5)
}
