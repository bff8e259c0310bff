//! Builds the `.mdl` files and the `.tex` files that every case may use.

use std::path::Path;

use glam::{UVec2, Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use walld_fixtures::{
    BoneFile, BoneKey, ClipFile, MaskFile, MdlFile, MeshFile, TexFile, VertexFile, arm, borrowed, write_files,
};

// The flags of a mesh.
const TEXTURE_CHANNELS: u32 = 0x2;
const ANIMATED_ORDER: u32 = 0x8;

/// The flags of a texture whose four channels all count as masks.
const ALL_MASKS: u32 = 0xf0_0000;
const CLAMPED_VIDEO: u32 = 0x22;
const MAP_SIDE: u32 = 64;
const SKIN_COUNT: usize = 4;

// Points of the shared card that have one colour each.
const RED: [f32; 2] = [0.05, 0.1];
const GREEN: [f32; 2] = [0.9, 0.1];
const BLUE: [f32; 2] = [0.05, 0.9];
const YELLOW: [f32; 2] = [0.6, 0.6];

/// Writes each as `models/NAME.mdl`. As a model object, its skin N is the case's `materials/skin-N.json`. As the image
/// `models/NAME.json`, it is a puppet that shows the shared card.
pub fn write_all(scene: &Path) {
    let mut models = vec![
        ("arm".into(), arm()),
        ("cube".into(), MdlFile::new([MeshFile::cube("")])),
        ("sphere".into(), MdlFile::new([MeshFile::sphere("")])),
        ("painted".into(), painted_arm()),
        ("stack".into(), stack()),
        ("springy".into(), simulated_arm(json!({"r": true, "se": true, "tp": "24 0 0"}))),
        ("heavy".into(), simulated_arm(json!({"r": true, "se": true, "tp": "24 0 0", "ge": true, "m": 10}))),
    ];
    models.extend([0, 1, 2, 4].map(|flags| (format!("masked-{flags}"), masked(flags))));

    let video = TexFile {
        flags: CLAMPED_VIDEO,
        ..TexFile::new([96, 64], include_bytes!("../../golden/layer-video/count.mp4"))
    };
    let mut files = vec![
        ("materials/bumps.tex".into(), map(0, bumps)),
        ("materials/surface.tex".into(), map(ALL_MASKS, surface)),
        ("materials/count.tex".into(), video.bytes()),
    ];
    for (name, mut model) in models {
        for mesh in model.meshes.iter_mut().filter(|mesh| mesh.flags & TEXTURE_CHANNELS == 0) {
            mesh.materials = (0..SKIN_COUNT).map(|skin| format!("materials/skin-{skin}.json")).collect();
        }
        let puppet = json!({"material": "materials/card.json", "puppet": format!("models/{name}.mdl")});
        files.push((format!("models/{name}.json"), puppet.to_string().into()));
        files.push((format!("models/{name}.mdl"), model.bytes()));
    }
    write_files(scene, &borrowed(&files));
}

fn simulated_arm(settings: Value) -> MdlFile {
    let mut arm = arm();
    arm.bones[1].settings = settings;
    arm
}

/// The first clip also paints the case's `materials/badge.json` over the top right of the image.
fn painted_arm() -> MdlFile {
    let mut arm = arm();
    let channel = MeshFile::default().with_grid([1, 1], |uv| VertexFile {
        uv,
        ..VertexFile::flat(Vec2::new(24.0, 32.0) + uv * Vec2::new(24.0, -24.0))
    });
    arm.meshes.push(MeshFile {
        flags: TEXTURE_CHANNELS,
        materials: vec!["materials/badge.json".into(); SKIN_COUNT],
        ..channel
    });
    arm.clips[0].channel_weights = vec![arm.clips[0].ramp(0.0, 1.0)];
    arm
}

/// Three squares overlap, and the clip brings the lowest to the front.
fn stack() -> MdlFile {
    let mesh = MeshFile { flags: ANIMATED_ORDER, ..MeshFile::default() }
        .with_rect(0, [0.0, 0.0], [24.0; 2], [RED; 2])
        .with_rect(1, [-14.0, 8.0], [24.0; 2], [GREEN; 2])
        .with_rect(1, [14.0, -8.0], [24.0; 2], [BLUE; 2]);
    let bones = vec![BoneFile::new("", None, [0.0; 2]); 2];
    let clip = ClipFile::new(1, "rise", 10, 2, |bone, _| bones[bone].turned(0.0));
    let clip = ClipFile { depths: vec![clip.ramp(0.0, 4.0), clip.ramp(2.0, 2.0)], ..clip };
    MdlFile { bones, clips: vec![clip], ..MdlFile::new([mesh]) }
}

/// A bar turns over a square that masks it.
fn masked(flags: u32) -> MdlFile {
    let mut mesh = MeshFile::default().with_rect(0, [0.0, 0.0], [36.0; 2], [BLUE; 2]).with_rect(
        1,
        [0.0, 0.0],
        [80.0, 12.0],
        [YELLOW; 2],
    );
    mesh.masks = vec![MaskFile { texture: "util/white", flags, clipped_parts: vec![1], masking_parts: vec![0] }];
    let bones = vec![BoneFile::new("", None, [0.0; 2]); 2];
    let key = |bone: usize, fraction: f32| -> BoneKey { bones[bone].turned(0.6 * bone as f32 * fraction) };
    MdlFile { clips: vec![ClipFile::new(1, "turn", 10, 2, key)], bones, ..MdlFile::new([mesh]) }
}

/// `color` gets a point of the unit square.
fn map(flags: u32, color: fn(Vec2) -> Vec4) -> Vec<u8> {
    let point = |index: u32| (UVec2::new(index % MAP_SIDE, index / MAP_SIDE).as_vec2() + 0.5) / MAP_SIDE as f32;
    let levels = (0..MAP_SIDE.pow(2)).flat_map(|index| (color(point(index)) * 255.0).round().as_u8vec4().to_array());
    TexFile { flags, ..TexFile::new([MAP_SIDE; 2], &levels.collect::<Vec<_>>()) }.bytes()
}

/// Images read the x of a normal from red, and models from alpha.
fn bumps(point: Vec2) -> Vec4 {
    let from_middle = ((point * 3.0).fract() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
    let normal = if from_middle.length() < 0.85 { from_middle } else { Vec2::ZERO } / 2.0 + 0.5;
    Vec4::new(normal.x, normal.y, 1.0, normal.x)
}

/// The right half is metal, the top is smoother than the bottom, and a band across the middle glows.
fn surface(point: Vec2) -> Vec4 {
    Vec3::new(point.x.round(), 0.3 + 0.7 * point.y, 1.0).extend(((point.y - 0.5).abs() < 0.06).into())
}
