//! Tests of reading `.mdl` files, whole and damaged.

use walld_fixtures::{BoneFile, MaskFile, MdlFile, arm};

use super::*;

fn read_within(bytes: &[u8], budget: u64) -> Result<Mdl, String> {
    Mdl::read(&Blob::from_bytes("a.mdl", bytes), &MemoryBudget::new(budget)).map_err(|error| error.to_string())
}

fn read(bytes: &[u8]) -> Result<Mdl, String> {
    read_within(bytes, 1 << 20)
}

#[test]
fn every_version_gives_the_same_mesh_bones_and_clips() {
    let newest = read(&arm().bytes()).unwrap();
    assert_eq!(newest.meshes[0].vertices[26].position.to_array(), [24.0, -16.0, 0.0]);
    assert_eq!(newest.meshes[0].vertices[26].weights, [0.0, 1.0, 0.0, 0.0]);
    for version in 4..=LAST_VERSION {
        let versions = [version, 1 + version % 4, 1 + version % 6];
        let model = read(&MdlFile { versions, ..arm() }.bytes()).unwrap();
        assert_eq!(model.meshes[0].vertices, newest.meshes[0].vertices, "{versions:?}");
        assert_eq!(model.meshes[0].indices, newest.meshes[0].indices);
        let bones: Vec<_> = model.skeleton.bones.iter().map(|bone| (bone.name.as_str(), bone.parent)).collect();
        assert_eq!(bones, [("shoulder", None), ("elbow", Some(0))]);
        assert_eq!((model.attachments[0].name.as_str(), model.attachments[0].bone), ("hand", 1));
        assert_eq!((model.clips.len(), model.clips[0].events[0].seconds), (4, 0.5));
        assert_eq!(model.clips[1].bones, newest.clips[1].bones);
        assert_eq!(model.clips[3].opacities.len(), if versions[2] >= 3 { 2 } else { 0 });
    }
}

#[test]
fn padding_and_unknown_sections_are_passed_over() {
    let bytes = arm().bytes();
    for ending in [&[0; 99][..], &[0xcd; 99], b"MDLE0001\0\x01\0\0\0\0\0"] {
        assert_eq!(read(&[&bytes, ending].concat()).unwrap().clips.len(), 4);
    }
    let mut renamed = bytes;
    let tag = renamed.windows(4).position(|tag| tag == b"MDAT").unwrap();
    renamed[tag + 3] = b'X';
    let model = read(&renamed).unwrap();
    assert_eq!((model.attachments.len(), model.clips.len()), (0, 4));
}

#[test]
fn a_file_that_is_cut_short_fails_unless_it_ends_between_two_sections() {
    let bytes = arm().bytes();
    let is_near_a_tag = |length: usize| {
        bytes[length.saturating_sub(SECTION_HEADER_BYTES as usize - 1)..].windows(2).take(13).any(|tag| tag == b"MD")
    };
    for length in (SECTION_HEADER_BYTES as usize..bytes.len()).filter(|&length| !is_near_a_tag(length)) {
        assert!(read(&bytes[..length]).is_err(), "{length}");
    }
}

#[test]
fn what_is_wrong_or_too_large_is_named() {
    let error = |change: fn(&mut MdlFile)| {
        let mut file = arm();
        change(&mut file);
        read(&file.bytes()).unwrap_err()
    };
    assert!(error(|file| file.versions[0] = 24).contains("a model of version 24"));
    assert!(error(|file| file.meshes[0].indices[0] = 99).contains("a vertex that does not exist"));
    assert!(error(|file| file.meshes[0].parts.push([0, 0, 0, 3])).contains("more triangles than its mesh"));
    assert!(error(|file| file.bones[0].parent = Some(1)).contains("before its parent"));
    assert!(error(|file| file.bones = vec![BoneFile::new("", None, [0.0; 2]); 193]).contains("limit of 192"));
    assert!(error(|file| file.meshes[0].masks = vec![MaskFile::default(); 65]).contains("limit of 64"));
    assert!(read(b"TEXV0005\0TEXI0001\0").unwrap_err().contains("not a model"));
    assert!(read_within(&arm().bytes(), 4096).unwrap_err().contains("memory_budget"));
}
