//! Pins the D-Bus type of every value that the daemon sends, and the JSON that `wallctl` makes of it.
//!
//! Other programs depend on both, and the introspection data says no more than `a{sv}`.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use futures_lite::StreamExt;
use serde::Serialize;
use serde_json::{Value, json};
use walld_fixtures::{animated, solid};
use zbus::{DynamicType, MatchRule, Message, MessageStream, Structure, Variant, block_on};

use crate::desktop::{Desktop, FIRST};
use crate::services::connect;

const DAEMON: &str = "org.walld.Daemon1";
const OBJECT_PATH: &str = "/org/walld/Daemon1";
const ALL_OUTPUTS: Vec<String> = Vec::new();

/// Starts a daemon whose library has a scene named `odd`, with a NUL in each text that a package can supply.
fn desktop_with_odd_scene() -> Desktop {
    let project = json!({"title": "a\0b", "general": {"properties": {
        "caption": {"type": "text", "text": "c\0d", "order": 0},
        "flag": {"type": "bool", "value": true, "order": 1},
        "level": {"type": "slider", "value": 1, "min": 0, "max": 4, "step": 1, "order": 2},
        "mode": {"type": "combo", "value": 1, "order": 3,
            "options": [{"label": "e\0f", "value": 1}, {"label": "g", "value": "h\0i"}]},
    }}});
    let timeline = |value, name, event| {
        let options = json!({"name": name, "events": [{"name": event, "frame": 2}]});
        animated(json!(value), &[(0, 0.0), (5, 1.0)], options)
    };
    let scene = json!({
        "general": {
            "orthogonalprojection": {"width": 160, "height": 90},
            "clearcolor": timeline("0 0 0", "sky", "dawn"),
        },
        "objects": [solid(json!({"size": "10 90", "origin": timeline("0 45 0", "cross", "half\0way"), "j\0k": 1}))],
    });
    let desktop = Desktop::with_daemon();
    desktop.write(&[
        ("scenes/odd/project.json", project.to_string().as_bytes()),
        ("scenes/odd/scene.json", scene.to_string().as_bytes()),
    ]);
    desktop
}

/// Keeps dictionaries and lists of dictionaries, and replaces every other value with its signature.
fn types(variant: &Variant) -> Value {
    match variant {
        Variant::Variant(inner) => types(inner),
        Variant::Dict(dict) if dict.signature() == "a{sv}" => {
            dict.iter().map(|(key, value)| (String::try_from(key).unwrap(), types(value))).collect()
        }
        Variant::Array(list) if list.signature() == "aa{sv}" && !list.is_empty() => {
            list.inner().iter().map(types).collect()
        }
        other => json!(other.value_signature().to_string()),
    }
}

fn argument_types(message: &Message) -> Value {
    match message.body().deserialize::<Structure>() {
        Ok(arguments) => arguments.fields().iter().map(types).collect(),
        Err(_) => json!(message.body().signature().to_string()),
    }
}

/// Calls the daemon, and returns the types in its answer.
fn call(desktop: &Desktop, interface: &str, method: &str, arguments: &(impl Serialize + DynamicType)) -> Value {
    let connection = connect(desktop);
    let reply = block_on(connection.call_method(Some(DAEMON), OBJECT_PATH, Some(interface), method, arguments));
    argument_types(&reply.unwrap())[0].take()
}

fn status_types(desktop: &Desktop) -> Value {
    call(desktop, "org.freedesktop.DBus.Properties", "Get", &(DAEMON, "Status"))
}

/// Returns the types of the status while one output shows a colour, so that `gpu`, `path` and `playlist` are absent.
fn plain_status_types() -> Value {
    json!({"volume": "x", "muted": "b", "errors": "as", "hints": "as", "outputs": [{
        "name": "s", "description": "s", "scene": "s", "source": "s", "fit": "s", "span": "b", "state": "s",
        "reasons": "as", "time": "d", "speed": "d", "frames": "x",
        "gaps": "as", "approximated": "as", "errors": "as", "hints": "as",
        "title": "s", "fps": "d", "width": "x", "height": "x", "scale": "d", "x": "x", "y": "x", "spec": "s",
        "adjustments": {
            "position": "ad", "zoom": "d", "flip": "s", "fill": "s", "filter": "s", "brightness": "d", "contrast": "d",
            "saturation": "d", "hue": "d", "blur": "d",
        },
    }]})
}

fn subscribe(desktop: &Desktop) -> mpsc::Receiver<Message> {
    let rule = MatchRule::builder().msg_type(zbus::message::Type::Signal).path(OBJECT_PATH).build().unwrap();
    let mut signals = block_on(MessageStream::for_match_rule(rule, &connect(desktop), None)).unwrap();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        while let Some(Ok(signal)) = block_on(signals.next()) {
            sender.send(signal).ok();
        }
    });
    receiver
}

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_status_has_fixed_types_and_leaves_out_nulls() {
    let desktop = desktop_with_odd_scene();
    assert_eq!(status_types(&desktop), plain_status_types());
    let status = desktop.json("status");
    assert_eq!(keys(&status), "gpu volume muted outputs errors hints");
    assert_eq!(
        keys(&status["outputs"][0]),
        "name description scene path source playlist fit span state reasons time speed frames gaps errors hints \
         approximated title fps width height scale x y spec loading scene_size adjustments"
    );

    desktop.ctl("set --playlist config/walld/scenes");
    let status = desktop.wait_for_status(|status| status["gpu"].is_string());
    assert!(status["outputs"][0]["gaps"].to_string().contains("j\u{fffd}k"), "{status}");
    let mut expected = plain_status_types();
    expected["gpu"] = json!("s");
    expected["outputs"][0]["path"] = json!("s");
    expected["outputs"][0]["playlist"] = json!("s");
    expected["outputs"][0]["scene_size"] = json!("ad");
    assert_eq!(status_types(&desktop), expected);

    desktop.sway(&format!("output {FIRST} unplug"));
    desktop.wait_for_status(|status| status["outputs"] == json!([]));
    assert_eq!(status_types(&desktop)["outputs"], "aa{sv}");
}

#[test]
fn playlists_and_folders_have_fixed_types() {
    let desktop = Desktop::with_daemon();
    desktop.configure("default.scene = '#101010'\nplaylist.mine.items = ['pond']");
    desktop.ctl("reload");
    let playlist = json!({"name": "s", "items": "as", "every": "d", "shuffle": "b", "scheduled": "b", "editable": "b"});
    assert_eq!(call(&desktop, DAEMON, "ListPlaylists", &()), json!([playlist]));
    assert_eq!(call(&desktop, DAEMON, "ListFolders", &()), json!([{"path": "s", "editable": "b"}]));
}

#[test]
fn scenes_and_properties_have_fixed_types_and_leave_out_nulls() {
    let desktop = desktop_with_odd_scene();
    let scenes = call(&desktop, DAEMON, "List", &());
    assert_eq!(
        scenes[0],
        json!({"name": "s", "title": "s", "type": "s", "path": "s", "supported": "b", "spec": "s", "source": "s", "favourite": "b"})
    );
    assert_eq!(
        scenes[1],
        json!({"name": "s", "title": "s", "type": "s", "supported": "b", "spec": "s", "source": "s", "favourite": "b"})
    );
    let path = desktop.path("config/walld/scenes/odd");
    assert_eq!(
        desktop.json("list")[0].to_string(),
        json!({"name": "odd", "title": "a\u{fffd}b", "type": "scene", "path": path, "preview": null, "supported": true, "spec": path, "source": "user", "favourite": false})
            .to_string()
    );

    let property = |specific: Value| {
        let mut all = json!({"scene": "s", "key": "s", "label": "s", "type": "s", "shown": "b", "accepts": "s", "options": "aa{sv}"});
        all.as_object_mut().unwrap().extend(specific.as_object().unwrap().clone());
        all
    };
    let options = json!([{"label": "s", "value": "d"}, {"label": "s", "value": "s"}]);
    let expected = [
        json!({}),
        json!({"value": "b", "default": "b"}),
        json!({"value": "d", "default": "d", "min": "d", "max": "d", "step": "d", "whole": "b"}),
        json!({"value": "d", "default": "d", "options": options}),
    ];
    assert_eq!(call(&desktop, DAEMON, "ListProperties", &(ALL_OUTPUTS, "odd")), json!(expected.map(property)));
    assert_eq!(call(&desktop, DAEMON, "ListProperties", &(ALL_OUTPUTS, "")), "aa{sv}");
    let properties = desktop.json("prop --scene odd");
    assert_eq!(keys(&properties[0]), "scene key label type value default shown accepts min max step options whole");
    assert_eq!(properties[0]["label"], "c\u{fffd}d");
    assert_eq!(
        properties[3]["options"].to_string(),
        "[{\"label\":\"e\u{fffd}f\",\"value\":1.0},{\"label\":\"g\",\"value\":\"h\u{fffd}i\"}]"
    );
}

#[test]
fn animations_have_fixed_types() {
    let desktop = desktop_with_odd_scene();
    assert_eq!(call(&desktop, DAEMON, "ListAnimations", &(ALL_OUTPUTS,)), "aa{sv}");
    for line in ["set odd", "anim stop cross", "anim rate cross 0.1"] {
        desktop.ctl(line);
    }
    let animation = json!({
        "scene": "s", "name": "s", "site": "s", "mode": "s",
        "fps": "d", "frames": "d", "frame": "d", "rate": "d", "playing": "b",
    });
    assert_eq!(call(&desktop, DAEMON, "ListAnimations", &(ALL_OUTPUTS,)), json!([animation, animation]));
    let printed = desktop.ctl("anim list --json");
    assert!(printed.contains(r#"{"scene":"odd","name":"cross","site":"#), "{printed}");
    let ending = r#""mode":"loop","fps":10.0,"frames":5.0,"frame":0.0,"rate":0.1,"playing":false}"#;
    assert!(printed.contains(ending), "{printed}");
}

#[test]
fn signals_have_fixed_types() {
    let desktop = desktop_with_odd_scene();
    let signals = subscribe(&desktop);
    desktop.ctl("volume 5");
    desktop.write(&[("scenes/new/scene.json", b"{}")]);
    desktop.ctl("set odd");
    desktop.configure("default.scene = '#101010'\n\"l\\u0000m\" = 1");

    let layer_event = json!({"object": "x", "name": "s", "frame": "d", "animation": "s"});
    let scene_event = json!({"name": "s", "frame": "d", "animation": "s"});
    let mut awaited = BTreeMap::from([
        ("PropertiesChanged", vec![json!(["s", {"Status": plain_status_types()}, "as"])]),
        ("LibraryChanged", vec![json!("")]),
        ("UserPropertiesChanged", vec![json!("")]),
        ("SceneChanged", vec![json!(["s", "s"])]),
        ("TimelineEvent", vec![json!(["s", "as", layer_event]), json!(["s", "as", scene_event])]),
        ("Problem", vec![json!(["s"])]),
        ("Logged", vec![json!([{"number": "x", "time": "d", "kind": "s", "outputs": "as", "message": "s"}])]),
    ]);
    let deadline = Instant::now() + Duration::from_secs(30);
    while awaited.values().any(|bodies| !bodies.is_empty()) {
        let signal = deadline.checked_duration_since(Instant::now()).and_then(|left| signals.recv_timeout(left).ok());
        let signal = signal.unwrap_or_else(|| panic!("these signals never came: {awaited:?}"));
        let types = argument_types(&signal);
        awaited.get_mut(signal.header().member().unwrap().as_str()).unwrap().retain(|body| *body != types);
    }
}

#[test]
fn watch_prints_each_signal_with_its_keys_in_a_fixed_order() {
    let mut desktop = desktop_with_odd_scene();
    desktop.ctl("set odd");
    let lines = desktop.ctl_stream("watch");
    assert_eq!(
        lines.find(|line| line["animation"] == "cross").to_string(),
        json!({"signal": "TimelineEvent", "scene": "odd", "outputs": [FIRST],
            "object": 1, "name": "half\u{fffd}way", "frame": 2.0, "animation": "cross"})
        .to_string()
    );
    assert_eq!(lines.find(|line| line["animation"] == "sky").get("object"), Some(&Value::Null));

    let next = |signal: &str| lines.find(|line| line["signal"] == signal);
    desktop.ctl("set #00ff00");
    assert_eq!(
        next("SceneChanged").to_string(),
        r##"{"signal":"SceneChanged","output":"HEADLESS-1","scene":"#00ff00"}"##
    );
    desktop.ctl("volume 5");
    let changed = next("StatusChanged");
    assert_eq!([keys(&changed), keys(&changed["status"])], ["signal status", "gpu volume muted outputs errors hints"]);
    desktop.write(&[("scenes/new/scene.json", b"{}")]);
    assert_eq!(keys(&next("LibraryChanged")), "signal");
    desktop.configure("default.scene = '#101010'\n\"l\\u0000m\" = 1");
    let problem = next("Problem");
    assert_eq!(keys(&problem), "signal message");
    assert!(problem["message"].as_str().unwrap().contains("l\u{fffd}m"), "{problem}");
    desktop.stop_daemon();
    assert_eq!(keys(&next("Stopped")), "signal");
    desktop.start_daemon();
    assert_eq!(keys(&next("Started")), "signal");
}
