//! Text files as different editors and systems save them.

use tempfile::TempDir;
use walld_fixtures::folder;

use crate::desktop::{WALLD, command_in, failed};
use crate::{GREEN, RED, flat_png};

/// Renders the scene `été`. Returns the colour in its middle, or the error message.
fn rendered_color(home: &TempDir) -> Result<[u8; 3], String> {
    let output = command_in(home, WALLD).args(["render", "été", "-o", "out.png", "--size", "16x9"]).output().unwrap();
    if !output.status.success() {
        return Err(failed(&output));
    }
    Ok(image::open(home.path().join("out.png")).unwrap().into_rgb8()[(8, 4)].0)
}

fn with_uppercase_keys(text: &str) -> String {
    let mut text = text.to_owned();
    for key in ["library", "general", "objects", "image", "auto"] {
        text = text.replace(key, &key.to_uppercase());
    }
    text
}

fn utf_16_with_bom(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_config_and_a_scene_mean_the_same_however_they_were_saved() {
    let config = "# Fonds d'écran\nlibrary = [\"~/Décors\"]\n";
    let objects = r#"{
"general": {"bloom": false, "orthogonalprojection": {"auto": true}}, // Décor
"objects": [{"image": "forêt.png", "parent": null},]
}"#;
    let saved_as = |encode: &dyn Fn(&str) -> Vec<u8>| {
        rendered_color(&folder(&[
            ("config/walld/config.toml", &encode(config)),
            ("Décors/Été/Scene.JSON", &encode(objects)),
            ("Décors/Été/forêt.PNG", &flat_png(GREEN)),
            ("Décors/Hiver.png", &flat_png(RED)),
        ]))
    };
    assert_eq!(saved_as(&|text| text.into()), Ok(GREEN));
    assert_eq!(saved_as(&|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), Ok(GREEN));
    assert_eq!(saved_as(&|text| with_uppercase_keys(text).into()), Ok(GREEN));
    assert_eq!(saved_as(&utf_16_with_bom), Ok(GREEN));
    let in_latin_1 = saved_as(&|text| text.chars().map(|letter| letter as u8).collect()).unwrap_err();
    assert!(in_latin_1.contains("config.toml:2:") && in_latin_1.contains("UTF-8"), "{in_latin_1}");
}
