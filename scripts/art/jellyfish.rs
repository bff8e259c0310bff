//! The files of the scene `jellyfish`: deep water, a reef with its normal map, and a jellyfish with its bones.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::Result;
use glam::{Vec2, Vec3, Vec4, vec2};
use walld_fixtures::{BoneFile, BoneKey, ClipFile, MdlFile, MeshFile, VertexFile};

use crate::color::{gradient, over, rgb, smoothstep};
use crate::noise::{fbm, noise, random};
use crate::output::write_png;
use crate::shapes::fill;
use crate::sky::write_glow;

const REEF_SIZE: [u32; 2] = [1920, 440];
const BODY_SIZE: Vec2 = Vec2::new(320.0, 720.0);
/// The y in the image at which the bell ends and the tentacles begin.
const RIM: f32 = 170.0;
const TENTACLE_BONES: usize = 8;
const BONE_LENGTH: f32 = (BODY_SIZE.y - RIM) / TENTACLE_BONES as f32;
const STROKE_FRAMES: u32 = 40;

pub fn paint(scene: &Path) -> Result<()> {
    write_glow(&scene.join("glow.png"))?;
    write_png(&scene.join("water.png"), [480, 270], |p| {
        let depth = ((p - vec2(110.0, -90.0)) / vec2(620.0, 380.0)).length();
        gradient(&[0x2a86a8, 0x0d4470, 0x071f44, 0x040c22], depth).extend(1.0)
    })?;
    write_png(&scene.join("far-reef.png"), [960, 260], |p| {
        let top = 20.0 + 230.0 * fbm(vec2(p.x / 210.0, 8.0)) - 60.0 * smoothstep(330.0, 0.0, p.x);
        gradient(&[0x061a38, 0x030a1a], p.y / 260.0).extend(smoothstep(-1.5, 1.5, p.y - top))
    })?;
    write_png(&scene.join("materials/reef.png"), REEF_SIZE, |p| {
        let (height, tone) = boulders(p);
        let rock = gradient(&[0x7c8aa6, 0x9a8fa8, 0x6f9a9a], tone);
        (rock * (0.35 + 0.65 * smoothstep(0.0, 30.0, height))).extend(fill(-height))
    })?;
    write_png(&scene.join("materials/reef-normals.png"), REEF_SIZE.map(|side| side / 2), |half| {
        let rise = |axis: Vec2| boulders(2.0 * half + axis).0 - boulders(2.0 * half - axis).0;
        (Vec3::new(-rise(Vec2::X), rise(Vec2::Y), 2.0).normalize() / 2.0 + 0.5).extend(1.0)
    })?;
    write_png(&scene.join("materials/jellyfish.png"), BODY_SIZE.as_uvec2().into(), body)?;
    Ok(std::fs::write(scene.join("models/jellyfish.mdl"), puppet().bytes())?)
}

/// Returns how far a heap of round rocks stands out towards the viewer, and a number that differs from rock to rock.
/// The height is negative in the water.
fn boulders(p: Vec2) -> (f32, f32) {
    const SPACING: Vec2 = Vec2::new(130.0, 75.0);
    let warped = p + 26.0 * vec2(noise(p / 60.0), noise(p / 60.0 + 9.0));
    let rock = |index: i32| {
        let cell = (p / SPACING).floor() + vec2((index % 5 - 2) as f32, (index / 5 - 2) as f32);
        let center = (cell + vec2(random(cell, 1), random(cell, 2))) * SPACING;
        let ground = 330.0 - 230.0 * smoothstep(1250.0, 1900.0, center.x) - 170.0 * smoothstep(620.0, 0.0, center.x);
        let radius = if center.y > ground { 62.0 + 40.0 * random(cell, 3) } else { 0.0 };
        let distance = ((warped - center) * vec2(0.85, 1.15)).length();
        let dome = (radius * radius - distance * distance).max(0.0).sqrt();
        (if distance < radius { 0.7 * dome } else { radius - distance }, random(cell, 4))
    };
    let (height, tone) = (0..25).map(rock).fold((-9.0, 0.0), |top, rock| if rock.0 > top.0 { rock } else { top });
    let grain = noise(p.rotate(vec2(0.8, 0.6)) / 31.0) + 0.4 * noise(p.rotate(vec2(0.3, -0.95)) / 11.0);
    (height * (0.92 + 0.1 * grain), tone)
}

fn body(p: Vec2) -> Vec4 {
    let x = p.x - BODY_SIZE.x / 2.0;
    let down = (p.y - RIM) / (BODY_SIZE.y - RIM);
    let mut color = rgb(0xffa8d8).extend(0.0);
    for strand in 0..15 {
        let seed = vec2(strand as f32, 0.0);
        let path = (strand as f32 - 7.0) * 17.0 * (1.0 - 0.45 * down)
            + 16.0 * down * (7.0 * down + TAU * random(seed, 1)).sin();
        let fade = smoothstep(0.65 + 0.33 * random(seed, 2), 0.2, down) * smoothstep(-0.03, 0.0, down);
        color = over(color, rgb(0x9fd8ff), 0.7 * fade * fill((x - path).abs() - 0.7));
    }
    for arm in 0..4 {
        let phase = 1.7 * arm as f32;
        let path = (arm as f32 - 1.5) * 22.0 + 15.0 * (9.0 * down + phase).sin() * down.max(0.0).sqrt();
        let width = (15.0 + 5.0 * (60.0 * down + 3.0 * phase).sin()) * smoothstep(0.62 + 0.05 * arm as f32, 0.1, down);
        let edge = ((x - path).abs() / width.max(0.01)).min(1.0).powi(3);
        let coverage = fill((x - path).abs() - width + 0.5) * smoothstep(-0.16, -0.05, down);
        color = over(color, gradient(&[0xffc2d4, 0xe878c8, 0x9a78f0], down / 0.7), (0.3 + 0.45 * edge) * coverage);
    }

    let on_dome = vec2(x / 138.0, (RIM - 14.0 - p.y) / 136.0);
    let around = (on_dome.x / (1.0 - on_dome.y.max(0.0).powi(2)).max(0.02).sqrt()).clamp(-1.0, 1.0).asin();
    let hem = RIM - 12.0 + 16.0 * around.cos() + 5.0 * (8.0 * around).cos().abs();
    let outline = (138.0 * (on_dome.length() - 1.0)).max(p.y - hem);
    let ribs = smoothstep(0.25, 0.0, (8.0 * around).cos().abs()) * smoothstep(0.9, 0.4, on_dome.y);
    let core = (-((on_dome - vec2(0.0, 0.35)) / vec2(0.5, 0.32)).length_squared()).exp();
    let edge = smoothstep(-22.0, 0.0, outline);
    let flesh = gradient(&[0xb070e8, 0xff8fc8, 0xfff0e0], core.max(0.75 * edge).max(0.6 * ribs));
    over(color, flesh, (0.42 + 0.5 * core.max(edge).max(0.5 * ribs)) * fill(outline))
}

/// The bell is bone 0, and a chain hangs below it. In the clip the bell contracts, and a wave runs down the chain.
fn puppet() -> MdlFile {
    let top = BODY_SIZE.y / 2.0;
    let mut bones = vec![BoneFile::new("bell", None, [0.0, top]), BoneFile::new("tentacles", None, [0.0, top - RIM])];
    bones.extend((1..TENTACLE_BONES).map(|parent| BoneFile::new("", Some(parent), [0.0, -BONE_LENGTH])));

    let mesh = MeshFile::new("materials/jellyfish.json").with_grid([4, 36], |uv| {
        let along = (0.5 + (uv.y * BODY_SIZE.y - RIM) / BONE_LENGTH).clamp(0.0, TENTACLE_BONES as f32 - 0.001);
        let vertex = VertexFile::flat((uv - 0.5) * BODY_SIZE * vec2(1.0, -1.0));
        VertexFile { uv, ..vertex.between_bones([along as u32, along as u32 + 1], along.fract()) }
    });
    let stroke = ClipFile::new(1, "swim", STROKE_FRAMES, bones.len(), |bone, fraction| {
        let angle = TAU * fraction;
        let squeeze = (angle + 0.6 * angle.sin()).sin();
        let lift = Vec3::Y * 14.0 * (angle - 1.0).sin();
        let rest = bones[bone].turned(0.0);
        match bone {
            0 => BoneKey {
                translation: rest.translation + lift,
                scale: Vec3::new(1.0 - 0.1 * squeeze, 1.0 + 0.08 * squeeze, 1.0),
                ..rest
            },
            1 => BoneKey {
                translation: rest.translation + lift - Vec3::Y * 0.08 * RIM * squeeze,
                scale: Vec3::new(1.0 - 0.13 * squeeze, 1.0, 1.0),
                ..rest
            },
            _ => bones[bone].turned(0.075 * (angle - 0.9 * bone as f32).sin()),
        }
    });
    let attachments = vec![("core", 0, Vec3::NEG_Y * 110.0)];
    MdlFile { bones, clips: vec![stroke], attachments, ..MdlFile::new([mesh]) }
}
