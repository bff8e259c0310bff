std = "lua54"

-- The globals that a scene's own scripts may use.
local scene_script = {
  read_globals = {
    "engine", "input", "console", "Vec2", "Vec3", "Vec4", "WEMath", "WEVector", "WEColor",
    "Mat3", "Mat4", "localStorage", "scriptProperties", "MediaPlaybackEvent",
  },
  globals = {
    "thisLayer", "thisObject", "thisScene", "shared",
    "init", "update", "animationEvent", "applyUserProperties", "resizeScreen", "destroy",
    "cursorEnter", "cursorLeave", "cursorMove", "cursorDown", "cursorUp", "cursorClick",
  },
}
files["scenes"] = scene_script
files["src/commands/starter"] = scene_script
files["tests"] = scene_script

-- These files build the environment that scripts see.
files["crates/runtime/src/script/lua"] = {
  globals = {
    "_G", "string", "table", "coroutine", "os", "dofile", "loadfile", "load", "warn", "collectgarbage", "pcall", "xpcall",
    "setmetatable", "print", "console", "shared", "MediaPlaybackEvent", "WEMath", "WEVector", "WEColor",
  },
}

-- The annotations in docs only declare names, and use none of them.
files["docs"] = { allow_defined_top = true, unused = false, ignore = { "131" }, globals = { "require", "print" } }
