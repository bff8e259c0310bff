-- The globals that all scripts share, and the environment in which each script keeps its own.

local native = ...
local fail = native.fail
local select, setmetatable, tostring, type = select, setmetatable, tostring, type

shared = {}

MediaPlaybackEvent = { PLAYBACK_STOPPED = 0, PLAYBACK_PLAYING = 1, PLAYBACK_PAUSED = 2 }

function print(...)
  local words = { ... }
  for index = 1, select("#", ...) do words[index] = tostring(words[index]) end
  native.log(table.concat(words, " "))
end

console = { log = print, error = print }

-- Each environment gets a restricted `load` of its own.
local rawLoad = load
load = nil

-- An environment inherits the shared globals, and a script cannot reach them through its metatable.
local environmentMetatable = { __index = _G, __metatable = false }

local function newEnvironment(thisLayer, thisObject)
  local environment = { thisLayer = thisLayer, thisObject = thisObject }
  environment._G = environment

  -- The mode is text only, since a binary chunk can crash Lua. The source must be a string, since `load` catches the
  -- errors of a reader function, and so could hide an overrun.
  function environment.load(source, _, _, globals)
    if type(source) ~= "string" then return nil, "load takes its source as one string" end
    native.checkLimits()
    return rawLoad(source, "=load", "t", globals or environment)
  end

  local modules = {}
  function environment.require(name)
    if modules[name] == nil then
      -- In a name without a slash, dots stand for slashes.
      local path = tostring(name):gsub("%.lua$", "")
      if not path:find("/", 1, true) then path = path:gsub("%.", "/") end
      path = path .. ".lua"

      local body = native.loadFile(path, environment) or native.loadFile("scripts/" .. path, environment)
      if not body then fail("the scene has neither " .. path .. " nor scripts/" .. path) end
      local result = body(name)
      modules[name] = result == nil or result
    end
    return modules[name]
  end

  return setmetatable(environment, environmentMetatable)
end

return { newEnvironment = newEnvironment }
