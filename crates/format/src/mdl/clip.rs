//! Reads one clip of a `.mdl` file: a sample of every animated value for each frame.

use glam::{EulerRot, Quat, Vec3A};
use walld_base::limits;

use super::reader::{MdlReader, numbers, within_limit};
use super::skeleton::Skeleton;
use crate::ErrorKind;

// The flags of a clip.
const IS_CUT: u32 = 0x1;
const HAS_OWN_SAMPLES: u32 = 0x400;
const ROOT_MOTION: u32 = 0x1_f800;

/// The flag of a track that leaves its bone alone.
const DISABLED: u32 = 0x1;
/// The flag of a mesh that has tracks for its blend shapes.
const HAS_SHAPE_TRACKS: u32 = 0x1;

// The first version of the section that has each field.
const CONSTRAINTS_SINCE: u32 = 2;
const OPACITY_SINCE: u32 = 3;
const SHAPES_SINCE: u32 = 4;
const BOUNDS_SINCE: u32 = 5;
const DEPTHS_SINCE: u32 = 6;

const BONE_SAMPLE_BYTES: usize = 36;
const BOUNDS_BYTES: u64 = 24;
/// The size of the file and the memory budget are limit enough for the samples of a track.
const SAMPLE_LIMIT: (&str, usize) = ("samples", usize::MAX);

/// A track should have a sample for each frame and one for the end. An empty track changes nothing.
#[derive(Debug, Default)]
pub struct Clip {
    pub id: u64,
    pub name: String,
    pub mode: String,
    pub fps: f32,
    pub frame_count: u32,
    /// Indexed by bone.
    pub bones: Vec<Vec<BoneSample>>,
    /// Indexed by texture channel.
    pub channel_weights: Vec<Vec<f32>>,
    /// Indexed by bone.
    pub opacities: Vec<Vec<f32>>,
    /// Each is a mesh, one of its blend shapes, and that shape's weights.
    pub shape_weights: Vec<(usize, usize, Vec<f32>)>,
    /// Indexed by bone.
    pub depths: Vec<Vec<f32>>,
    /// Set if the clip is a part of another one.
    pub cut: Option<Cut>,
    pub has_root_motion: bool,
    pub events: Vec<ClipEvent>,
}

/// A bone's place relative to its parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoneSample {
    pub translation: Vec3A,
    pub rotation: Quat,
    pub scale: Vec3A,
}

#[derive(Debug, Clone, Copy)]
pub struct Cut {
    /// The position of the other clip in the file.
    pub source: usize,
    pub first_frame: u32,
    /// The frame of the cut clip at which playback starts.
    pub start_offset: u32,
}

#[derive(Debug)]
pub struct ClipEvent {
    pub seconds: f32,
    /// JSON with a `name` and a `frame`.
    pub description: String,
}

impl Clip {
    pub(super) fn read(
        reader: &mut MdlReader,
        version: u32,
        skeleton: &Skeleton,
        mesh_count: usize,
    ) -> Result<Self, ErrorKind> {
        let mut clip = Self {
            id: reader.binary.u64()?,
            name: reader.text()?,
            mode: reader.text()?,
            fps: reader.number()?,
            frame_count: reader.binary.u32()?,
            ..Self::default()
        };
        let flags = reader.binary.u32()?;
        clip.has_root_motion = flags & ROOT_MOTION != 0;
        let track_count = reader.count("bones", limits::BONES)?;
        clip.bones = reader.repeat(track_count, read_bone_track)?;
        if version >= CONSTRAINTS_SINCE {
            for _ in 0..skeleton.controller_count + skeleton.blend_rule_count {
                reader.binary.u32()?;
                reader.skip_list(1)?;
            }
        }
        let read_track_of_each_bone = |reader: &mut MdlReader| {
            let count = if reader.is_present()? { track_count } else { 0 };
            reader.repeat(count, read_number_track)
        };
        if version >= OPACITY_SINCE {
            let count = reader.count("texture channels", limits::BONES)?;
            clip.channel_weights = reader.repeat(count, read_number_track)?;
            clip.opacities = read_track_of_each_bone(reader)?;
        }
        if version >= SHAPES_SINCE && reader.is_present()? {
            clip.read_shape_weights(reader, mesh_count)?;
        }
        if version >= BOUNDS_SINCE {
            reader.binary.skip(BOUNDS_BYTES)?;
        }
        if version >= DEPTHS_SINCE {
            clip.depths = read_track_of_each_bone(reader)?;
        }
        if flags & IS_CUT != 0 {
            clip.cut = Some(Cut::read(reader)?).filter(|_| flags & HAS_OWN_SAMPLES == 0);
        }
        let count = reader.count("events", limits::CLIPS)?;
        clip.events =
            reader.repeat(count, |reader| Ok(ClipEvent { seconds: reader.number()?, description: reader.text()? }))?;
        Ok(clip)
    }

    fn read_shape_weights(&mut self, reader: &mut MdlReader, mesh_count: usize) -> Result<(), ErrorKind> {
        for mesh in 0..mesh_count {
            if reader.binary.u32()? & HAS_SHAPE_TRACKS == 0 {
                continue;
            }
            reader.number()?;
            let count = reader.short_count()?;
            within_limit(self.shape_weights.len() + count, "blend shapes", limits::BLEND_SHAPES)?;
            self.shape_weights
                .extend(reader.repeat(count, |reader| Ok((mesh, reader.short_count()?, read_numbers(reader)?)))?);
        }
        Ok(())
    }
}

impl Cut {
    fn read(reader: &mut MdlReader) -> Result<Self, ErrorKind> {
        let source = reader.short_count()?;
        let first_frame = reader.binary.u32()?;
        let _last_frame = reader.binary.u32()?;
        let start_offset = reader.binary.u32()?;
        let _root_bone = reader.binary.i32()?;
        Ok(Self { source, first_frame, start_offset })
    }
}

fn read_bone_track(reader: &mut MdlReader) -> Result<Vec<BoneSample>, ErrorKind> {
    if reader.binary.u32()? & DISABLED != 0 {
        reader.skip_list(1)?;
        return Ok(Vec::new());
    }
    reader.records(BONE_SAMPLE_BYTES, SAMPLE_LIMIT, |bytes| {
        let [translation, angles, scale] = [0, 12, 24].map(|start| Vec3A::from(numbers::<3>(&bytes[start..])));
        BoneSample { translation, rotation: Quat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x), scale }
    })
}

fn read_number_track(reader: &mut MdlReader) -> Result<Vec<f32>, ErrorKind> {
    let _flags = reader.binary.u32()?;
    read_numbers(reader)
}

fn read_numbers(reader: &mut MdlReader) -> Result<Vec<f32>, ErrorKind> {
    reader.records(4, SAMPLE_LIMIT, |bytes| numbers::<1>(bytes)[0])
}
