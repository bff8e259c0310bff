//! The only way in which a scene can read a file outside its package.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use walld_format::json::Value;
use walld_format::{Blob, Error};

use super::list::{Properties, Settings};
use super::property::{Property, PropertyKind};
use super::value::PropertyValue;

/// The absolute path of a file that the user gave as the value of a file property.
///
/// Only [`Properties::user_paths`] makes one. Every other name of a file goes to `Package::find`, which cannot leave
/// the package.
#[derive(Debug, Clone, PartialEq)]
pub struct UserPath(PathBuf);

impl UserPath {
    #[expect(clippy::disallowed_methods, reason = "the user gave this path, and no package can make a `UserPath`")]
    pub fn open(&self) -> Result<Blob, Error> {
        Blob::open(&self.0)
    }
}

impl Properties {
    /// Returns the files that the user's settings name, by the key of their property.
    pub fn user_paths(&self, settings: &Settings) -> HashMap<String, UserPath> {
        let paths = self.picked_paths(settings).into_iter().map(|(key, path)| (key, walld_base::text::to_path(&path)));
        paths.filter(|(_, path)| path.is_file()).map(|(key, path)| (key, UserPath(path))).collect()
    }

    /// Does the same for files and folders, which need not exist. This does not touch the disk.
    pub fn picked_paths(&self, settings: &Settings) -> BTreeMap<String, String> {
        let mut paths = BTreeMap::new();
        for (key, setting) in settings {
            let Ok((property, value)) = self.validate(key, setting) else { continue };
            let (property, path) = (&self.list()[property], value.to_text());
            // Of two keys that differ in case the later one wins, as it does for the value.
            paths.remove(&property.key);
            if setting.is_string() && property.is_users_file(&value) && path.starts_with('/') {
                paths.insert(property.key.clone(), path);
            }
        }
        paths
    }
}

impl Property {
    /// Returns the setting to store once the user has chosen `value`.
    ///
    /// An absolute path that is not the user's own choice of a file is marked, by storing it in a list. It may be an
    /// option, a default or a text. An update of the package could turn its property into a file property with another
    /// default, and the stored value would then pass for a path that the user gave.
    pub fn to_setting(&self, value: &PropertyValue) -> Value {
        let path = PathBuf::from(value.to_text());
        let needs_mark = path.is_absolute() && path.file_name().is_some() && !self.is_users_file(value);
        if needs_mark { vec![value.to_json()].into() } else { value.to_json() }
    }

    /// The package wrote the default, even if a picker has sent it back as a setting.
    fn is_users_file(&self, value: &PropertyValue) -> bool {
        self.kind == PropertyKind::File && *value != self.default
    }
}

/// Returns the value of a setting, whether or not [`Property::to_setting`] has marked it.
pub(super) fn without_mark(setting: &Value) -> &Value {
    match setting.as_array().map(Vec::as_slice) {
        Some([path @ Value::String(text)]) if text.starts_with('/') => path,
        _ => setting,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use walld_fixtures::folder;
    use walld_format::project::Project;

    use super::*;

    fn declare(properties: Value) -> Properties {
        Properties::new(&Project::read(&json!({"general": {"properties": properties}})).properties)
    }

    fn leads_outside(properties: &Properties, key: &str, setting: Value) -> bool {
        !properties.user_paths(&[(key.into(), setting)].into()).is_empty()
    }

    #[test]
    fn only_a_path_that_the_user_gave_for_a_file_property_leads_outside() {
        let home = folder(&[("private.png", b"")]);
        let path = json!(home.path().join("private.png"));
        let combo = json!({"type": "combo", "value": "", "options": [{"label": "Fancy", "value": path}]});
        let empty_file = json!({"type": "scenetexture", "value": ""});
        let preset_file = json!({"type": "scenetexture", "value": path});

        assert!(leads_outside(&declare(json!({"look": empty_file})), "LOOK", path.clone()));
        for (declared, setting) in [
            (json!({"look": combo}), json!("Fancy")),
            (json!({"look": combo}), path.clone()),
            (json!({"look": combo, "Look": empty_file}), path.clone()),
            (json!({"look": preset_file}), path.clone()),
            (json!({"look": preset_file}), json!(["a value that is refused"])),
            (json!({"look": {"type": "text", "value": path}}), json!("")),
            (json!({"look": {"type": "textinput", "value": ""}}), path.clone()),
        ] {
            assert!(!leads_outside(&declare(declared.clone()), "look", setting.clone()), "{declared} with {setting}");
        }

        let mut with_preset = declare(json!({"look": empty_file}));
        with_preset.apply_preset(&[("look".into(), path.clone())]);
        assert!(with_preset.user_paths(&Settings::new()).is_empty());
        assert!(!leads_outside(&with_preset, "look", path));
    }

    #[test]
    fn a_stored_setting_is_no_path_after_an_update_turns_its_property_into_a_file_property() {
        let home = folder(&[("private.png", b"")]);
        let path = json!(home.path().join("private.png"));
        let updated = declare(json!({"look": {"type": "scenetexture"}}));
        for (declared, chosen) in [
            (json!({"type": "combo", "options": [{"label": "Fancy", "value": path}]}), json!("fancy")),
            (json!({"type": "combo", "options": [{"label": path, "value": path}]}), path.clone()),
            (json!({"type": "combo", "value": path, "options": [{"label": "Plain", "value": 1}]}), path.clone()),
            (json!({"type": "textinput", "value": ""}), path.clone()),
            (json!({"type": "scenetexture", "value": path}), path.clone()),
        ] {
            let before = declare(json!({"look": declared}));
            let stored = before.list()[0].to_setting(&before.list()[0].validate(&chosen).unwrap());
            assert_eq!(before.validate("look", &stored).unwrap().1.to_json(), path, "{declared}");
            assert!(!leads_outside(&updated, "look", stored), "{declared}");
        }
        let stored = updated.list()[0].to_setting(&updated.list()[0].validate(&path).unwrap());
        assert!(leads_outside(&updated, "look", stored));
    }
}
