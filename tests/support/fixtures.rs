//! Writers for the files that tests feed to walld. Unit and end-to-end tests share them.

use std::io::Cursor;
use std::path::Path;

use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};
use tempfile::TempDir;

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn write_files(root: &Path, files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), bytes).unwrap();
    }
}

pub fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    write_files(folder.path(), files);
    folder
}

/// The text of a 160×90 scene with a black background.
pub fn scene(objects: Value) -> Vec<u8> {
    let general = json!({"orthogonalprojection": {"width": 160, "height": 90}, "bloom": false});
    json!({"general": general, "objects": objects}).to_string().into()
}

pub fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn gif(frames: &[RgbaImage], milliseconds: u32) -> Vec<u8> {
    let delay = image::Delay::from_numer_denom_ms(milliseconds, 1);
    let frames = frames.iter().map(|frame| image::Frame::from_parts(frame.clone(), 0, 0, delay));
    let mut bytes = Vec::new();
    image::codecs::gif::GifEncoder::new_with_speed(&mut bytes, 10).encode_frames(frames).unwrap();
    bytes
}

/// A bound value with a timeline of 10 frames a second, straight between `keys` of frame and value.
pub fn animated(value: Value, keys: &[(u32, f32)], options: Value) -> Value {
    let mut all_options = json!({"fps": 10, "length": keys.last().unwrap().0, "mode": "loop"});
    all_options.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    let step = all_options.as_object_mut().unwrap().remove("step");
    let keys: Vec<_> =
        keys.iter().map(|(frame, value)| json!({"frame": frame, "value": value, "step": step})).collect();
    json!({"value": value, "animation": {"c0": keys, "options": all_options}})
}

/// A flat layer, white and as large as the scene unless `fields` says otherwise.
pub fn solid(fields: Value) -> Value {
    let mut object = json!({"id": 1, "image": "models/util/solidlayer.json", "origin": "80 45 0"});
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

pub fn pkg(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut table = [b"\x08\0\0\0PKGV0006".to_vec(), words(&[files.len() as u32])].concat();
    let mut data = Vec::new();
    for (name, bytes) in files {
        table.extend(words(&[name.len() as u32]));
        table.extend(name.bytes());
        table.extend(words(&[data.len() as u32, bytes.len() as u32]));
        data.extend(*bytes);
    }
    [table, data].concat()
}

/// A `.tex` of one page and one level.
#[derive(Debug, Clone)]
pub struct TexFile {
    pub format: u32,
    pub flags: u32,
    pub size: [u32; 2],
    pub image_size: [u32; 2],
    pub version: u32,
    pub codec: i32,
    pub lz4: bool,
    pub data: Vec<u8>,
    /// The variant table with its count, and the level's patches.
    pub variants: Vec<u8>,
    pub patches: Vec<u8>,
    pub frames_version: u32,
    /// Seconds, then corner and edge vectors.
    pub frames: Vec<(f32, [f32; 6])>,
}

impl TexFile {
    pub fn new(size: [u32; 2], data: &[u8]) -> Self {
        Self {
            format: 0,
            flags: 0x3,
            size,
            image_size: size,
            version: 3,
            codec: -1,
            lz4: false,
            data: data.into(),
            variants: words(&[0]),
            patches: Vec::new(),
            frames_version: 2,
            frames: Vec::new(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let flags = self.flags | if self.frames.is_empty() { 0 } else { 0x4 };
        let depth = if flags & 0x40 == 0 { Vec::new() } else { words(&[2]) };
        let stored = if self.lz4 { lz4_flex::block::compress(&self.data) } else { self.data.clone() };
        let since = |version, bytes: Vec<u8>| if self.version >= version { bytes } else { Vec::new() };
        let mut bytes = [
            b"TEXV0005\0TEXI0001\0".to_vec(),
            words(&[[self.format, flags], self.size, self.image_size].concat()),
            depth.clone(),
            format!("\0\0\0\0TEXB{:04}\0\x01\0\0\0", self.version).into(),
            since(3, self.codec.to_le_bytes().into()),
            since(4, self.variants.clone()),
            words(&[1, self.size[0], self.size[1]]),
            depth,
            since(2, words(&[self.lz4.into(), self.data.len() as u32])),
            words(&[stored.len() as u32]),
            stored,
            self.patches.clone(),
        ]
        .concat();
        if !self.frames.is_empty() {
            bytes.extend(format!("TEXS{:04}\0", self.frames_version).bytes());
            bytes.extend(words(&[self.frames.len() as u32, 1, 1][..if self.frames_version == 3 { 3 } else { 1 }]));
            for (seconds, numbers) in &self.frames {
                bytes.extend(words(&[0, seconds.to_bits()]));
                bytes.extend(words(&numbers.map(|n| if self.frames_version == 1 { n as u32 } else { n.to_bits() })));
            }
        }
        bytes
    }
}

/// A sprite sheet with one pixel for each frame.
pub fn sheet(colors: &[[u8; 4]], seconds: f32) -> TexFile {
    let frames = (0..colors.len()).map(|index| (seconds, [index as f32, 0.0, 1.0, 0.0, 0.0, 1.0])).collect();
    TexFile { frames, ..TexFile::new([colors.len() as u32, 1], colors.as_flattened()) }
}

/// A model and a material that draw `materials/a.tex`, for `"image": "models/a.json"`.
pub const MODEL: (&str, &[u8]) = ("models/a.json", br#"{"material": "materials/a.json"}"#);
pub const MATERIAL: (&str, &[u8]) =
    ("materials/a.json", br#"{"passes": [{"shader": "genericimage2", "textures": ["a"], "blending": "translucent"}]}"#);

/// The vertex stage of an effect that leaves its quad where it is.
pub const PLAIN_VERTEX: &str = "uniform mat4 g_ModelViewProjectionMatrix;
    attribute vec3 a_Position;
    attribute vec2 a_TexCoord;
    varying vec2 v_TexCoord;
    void main() {
        gl_Position = mul(vec4(a_Position, 1.0), g_ModelViewProjectionMatrix);
        v_TexCoord = a_TexCoord;
    }";

/// A material for particles that are flat squares.
pub const PARTICLE_MATERIAL: (&str, &[u8]) =
    ("materials/p.json", br#"{"passes": [{"shader": "genericparticle", "textures": ["util/white"]}]}"#);

/// The text of a particle file: one particle at the origin that is 10 wide and lives for 10 s, unless `fields`
/// says otherwise. Its initializers come after those two.
pub fn particles(fields: Value) -> Vec<u8> {
    let mut file = json!({
        "material": PARTICLE_MATERIAL.0,
        "maxcount": 1000,
        "emitter": [{"name": "sphererandom", "distancemax": 0, "rate": 0, "instantaneous": 1}],
    });
    let basics =
        [json!({"name": "lifetimerandom", "min": 10, "max": 10}), json!({"name": "sizerandom", "min": 20, "max": 20})];
    file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    file["initializer"] =
        basics.iter().chain(fields["initializer"].as_array().into_iter().flatten()).cloned().collect();
    file.to_string().into()
}

/// The files of an effect `effects/NAME.json` with one pass, whose fragment stage is `code` after the usual declarations.
pub fn effect(name: &str, code: &str) -> Vec<(String, Vec<u8>)> {
    let files = [
        (
            format!("effects/{name}.json"),
            json!({"passes": [{"material": format!("materials/{name}.json")}]}).to_string(),
        ),
        (format!("materials/{name}.json"), json!({"passes": [{"shader": name}]}).to_string()),
        (format!("shaders/{name}.vert"), PLAIN_VERTEX.into()),
        (format!("shaders/{name}.frag"), format!("uniform sampler2D g_Texture0;\nvarying vec2 v_TexCoord;\n{code}")),
    ];
    files.map(|(name, text)| (name, text.into())).into()
}

pub fn borrowed(files: &[(String, Vec<u8>)]) -> Vec<(&str, &[u8])> {
    files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect()
}
