-- The part of the API that takes functions, and the environment that each script runs in.

local native = ...
local fail = native.fail
local select, setmetatable, tostring, type = select, setmetatable, tostring, type

local tasks, methods = {}, {}

-- The engine's methods work with a dot or a colon.
local function withoutEngine(...)
  if type((...)) == "userdata" then return select(2, ...) end
  return ...
end

local function startTimer(repeats, callback, milliseconds)
  if type(callback) ~= "function" or type(milliseconds or 0) ~= "number" then
    fail("a timer takes a function, then milliseconds")
  end
  local id = native.startTimer((milliseconds or 0) / 1000, repeats)
  tasks[id] = function() callback() end
  return function()
    native.cancel(id)
    tasks[id] = nil
  end
end

function methods.setTimeout(...) return startTimer(false, withoutEngine(...)) end
function methods.setInterval(...) return startTimer(true, withoutEngine(...)) end

function methods.addEndedCallback(video, callback)
  if type(callback) ~= "function" then fail("addEndedCallback takes a function, and is called with a colon") end
  local id = native.listenForEnd(video)
  if id then tasks[id] = function() callback() end end
end

-- By script, then by count of bands.
local buffers = {}

function methods.registerAudioBuffers(...)
  local count, script = withoutEngine(...) or 16, native.caller()
  local own = buffers[script] or {}
  buffers[script], own[count] = own, own[count] or native.audioBuffers(count)
  return own[count]
end

local function refill()
  for count, buffer in pairs(buffers[native.caller()] or {}) do
    for side, bands in pairs(native.audioBuffers(count)) do table.move(bands, 1, count, 1, buffer[side]) end
  end
end

MediaPlaybackEvent = { PLAYBACK_STOPPED = 0, PLAYBACK_PLAYING = 1, PLAYBACK_PAUSED = 2 }

local Tween = { __name = "Tween" }
Tween.__index = Tween

local function newTween(object, key, options)
  if type(options) ~= "table" or type(options.duration) ~= "number" then
    fail("a tween takes a table with `to`, and a `duration` in seconds")
  end
  return setmetatable({
    object = object, key = key, options = options,
    from = options.from, reversed = not not options.reverse, followers = {},
  }, Tween)
end

local function deliver(tween, value, completed)
  local options = tween.options
  if options.onUpdate then options.onUpdate(value) end
  if not completed then return end
  for _, follower in ipairs(tween.followers) do
    follower.from = follower.options.from
    if follower.from == nil and not follower.key then follower.from = value end
    follower:restart()
  end
  if options.onComplete then options.onComplete() end
end

function Tween:isRunning() return self.id ~= nil and native.isRunning(self.id) end

function Tween:cancel()
  if self.id then
    native.cancel(self.id)
    tasks[self.id] = nil
  end
  return self
end

function Tween:restart()
  local options = self:cancel().options
  self.id, self.from = native.startTween(
    self.object, self.key, self.from, options.to, options.duration, options.easing or "linear", self.reversed)
  tasks[self.id] = function(value, completed) deliver(self, value, completed) end
  return self
end

function Tween:finish()
  local value = self.id and native.finish(self.id)
  if value ~= nil then deliver(self, value, true) end
  return self
end

function Tween:reverse()
  self.reversed = not self.reversed
  if not self:isRunning() then return self:restart() end
  native.turn(self.id)
  return self
end

function Tween:chain(key, options)
  local follower = options and newTween(self.object, key, options) or newTween(self.object, self.key, key)
  self.followers[#self.followers + 1] = follower
  return follower
end

function methods.tween(object, key, options)
  if type(object) == "userdata" and type(key) == "string" then return newTween(object, key, options):restart() end
  if type(object) == "string" then fail("call tween with a colon, as in thisLayer:tween(key, options)") end
  return newTween(nil, nil, (withoutEngine(object, key))):restart()
end

shared = {}

function print(...)
  local words = { ... }
  for index = 1, select("#", ...) do words[index] = tostring(words[index]) end
  native.log(table.concat(words, " "))
end

console = { log = print, error = print }

local rawLoad = load
load = nil
local inherited = { __index = _G, __metatable = false }

local function newEnvironment(layer, object)
  local environment, modules = { thisLayer = layer, thisObject = object }, {}
  environment._G = environment

  -- Text only, since a binary chunk can crash Lua. A function for a source could hide an overrun in its error.
  function environment.load(source, _, _, globals)
    if type(source) ~= "string" then return nil, "load takes its source as one string" end
    return rawLoad(source, "=load", "t", globals or environment)
  end

  function environment.require(name)
    if modules[name] == nil then
      local path = tostring(name):gsub("%.lua$", "")
      path = (path:find("/", 1, true) and path or path:gsub("%.", "/")) .. ".lua"
      local body = native.loadFile(path, environment) or native.loadFile("scripts/" .. path, environment)
      local result = (body or fail("the scene has neither " .. path .. " nor scripts/" .. path))(name)
      modules[name] = result == nil or result
    end
    return modules[name]
  end

  return setmetatable(environment, inherited)
end

return { tasks = tasks, methods = methods, buffers = buffers, refill = refill, newEnvironment = newEnvironment }
