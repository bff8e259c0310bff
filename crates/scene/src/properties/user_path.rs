//! The only way in which a scene can read a file outside its package.

use std::collections::HashMap;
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
        let mut paths = HashMap::new();
        let (values, _) = self.values(settings);
        for (property, value) in self.list().iter().zip(values) {
            // The package wrote the default, even if a picker has sent it back as a setting.
            if property.kind != PropertyKind::File || value == property.default {
                continue;
            }
            let path = PathBuf::from(value.to_text());
            if path.is_absolute() && path.is_file() {
                paths.insert(property.key.clone(), UserPath(path));
            }
        }
        paths
    }
}

impl Property {
    /// Returns the setting to store once the user has chosen `value`.
    ///
    /// An option whose value is an absolute path is stored by its label. Otherwise an update of the package could turn
    /// the combo into a file property, and the stored value would pass for a path that the user gave.
    pub fn to_setting(&self, value: &PropertyValue) -> Value {
        if let PropertyKind::Combo(options) = &self.kind
            && let path = PathBuf::from(value.to_text())
            && path.is_absolute()
            && path.file_name().is_some()
            && let Some((label, _)) = options.iter().find(|(_, option)| option == value)
        {
            return label.as_str().into();
        }
        value.to_json()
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
    fn a_stored_option_is_no_path_after_an_update_turns_its_combo_into_a_file_property() {
        let home = folder(&[("private.png", b"")]);
        let options =
            json!([{"label": "Fancy", "value": home.path().join("private.png")}, {"label": "Slash", "value": "/"}]);
        let before = declare(json!({"look": {"type": "combo", "options": options}}));
        let stored = |label| before.list()[0].to_setting(&before.list()[0].validate(&json!(label)).unwrap());

        assert_eq!(before.validate("look", &stored("fancy")).unwrap().1.to_json(), options[0]["value"]);
        assert_eq!(stored("slash"), json!("/"));
        assert!(!leads_outside(&declare(json!({"look": {"type": "scenetexture"}})), "look", stored("fancy")));
    }
}
