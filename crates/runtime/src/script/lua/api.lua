-- The methods that keep a function or a table of the script's, which the host cannot do:
-- timers, callbacks for the end of a video or a clip, audio buffers and tweens.

local native = ...
local fail = native.fail
local next, select, setmetatable, type = next, select, setmetatable, type

-- The methods of the host's objects, by name. `objects.rs` adds those that the host implements.
local methods = {}
-- The function to call when a task is due, by task id.
local taskFunctions = {}

-- Drops a leading `self`, so that the methods of `engine` work with a dot or a colon.
local function withoutEngine(...)
  if type((...)) == "userdata" then return select(2, ...) end
  return ...
end

-- Timers and listeners

-- Returns a function that cancels the timer.
local function startTimer(repeats, callback, milliseconds)
  if type(callback) ~= "function" or type(milliseconds or 0) ~= "number" then
    fail("a timer takes a function, then milliseconds")
  end
  local id = native.startTimer((milliseconds or 0) / 1000, repeats)
  taskFunctions[id] = function() callback() end
  return function()
    native.cancelTask(id)
    taskFunctions[id] = nil
  end
end

function methods.setTimeout(...) return startTimer(false, withoutEngine(...)) end
function methods.setInterval(...) return startTimer(true, withoutEngine(...)) end

function methods.addEndedCallback(source, callback)
  if type(callback) ~= "function" then fail("addEndedCallback takes a function, and is called with a colon") end
  local id = native.addEndListener(source)
  if id then taskFunctions[id] = function() callback() end end
end

-- Audio buffers

local DEFAULT_BAND_COUNT = 16
-- Keyed by script, and then by the number of bands.
local audioBuffers = {}

function methods.registerAudioBuffers(...)
  local bandCount = withoutEngine(...) or DEFAULT_BAND_COUNT
  local script = native.currentScript()
  local registered = audioBuffers[script] or {}
  registered[bandCount] = registered[bandCount] or native.audioBuffers(bandCount)
  audioBuffers[script] = registered
  return registered[bandCount]
end

-- The lists are refilled in place, since a script keeps references to them.
local function refillAudioBuffers()
  for bandCount, buffer in pairs(audioBuffers[native.currentScript()] or {}) do
    for channel, bands in pairs(native.audioBuffers(bandCount)) do
      table.move(bands, 1, bandCount, 1, buffer[channel])
    end
  end
end

-- Tweens

local Tween = { __name = "Tween" }
Tween.__index = Tween

local TWEEN_OPTIONS = {}
for _, name in ipairs(native.tweenOptions) do TWEEN_OPTIONS[name] = true end

-- Creates a tween without starting it. One that has no `object` and no `key` only reports its values.
-- Its `followers` are the tweens that are chained to it.
local function newTween(object, key, options)
  if type(options) ~= "table" or type(options.duration) ~= "number" then
    fail("a tween takes a table with `to`, and a `duration` in seconds")
  end
  for name in next, options do
    if not TWEEN_OPTIONS[name] and type(name) == "string" then native.noteTweenOption(name) end
  end
  return setmetatable({
    object = object,
    key = key,
    options = options,
    from = options.from,
    reversed = not not options.reverse,
    followers = {},
  }, Tween)
end

-- Calls a tween's callbacks with its new value, and starts its followers when it completes.
local function onTweenStep(tween, value, completed)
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

function Tween:isRunning() return self.id ~= nil and native.isTweenRunning(self.id) end

function Tween:cancel()
  if self.id then
    native.cancelTask(self.id)
    taskFunctions[self.id] = nil
  end
  return self
end

function Tween:restart()
  local options = self:cancel().options
  self.id, self.from = native.startTween(
    self.object, self.key, self.from, options.to, options.duration, options.easing or "linear", self.reversed)
  taskFunctions[self.id] = function(value, completed) onTweenStep(self, value, completed) end
  return self
end

function Tween:finish()
  local value = self.id and native.finishTween(self.id)
  if value ~= nil then onTweenStep(self, value, true) end
  return self
end

function Tween:reverse()
  self.reversed = not self.reversed
  if not self:isRunning() then return self:restart() end
  native.reverseTween(self.id)
  return self
end

-- Takes a key and options, or only options to go on with the same property.
function Tween:chain(key, options)
  local follower = options and newTween(self.object, key, options) or newTween(self.object, self.key, key)
  self.followers[#self.followers + 1] = follower
  return follower
end

-- This is both `object:tween(key, options)` and `engine:tween(options)`.
function methods.tween(object, key, options)
  if type(object) == "userdata" and type(key) == "string" then return newTween(object, key, options):restart() end
  if type(object) == "string" then fail("call tween with a colon, as in thisLayer:tween(key, options)") end
  return newTween(nil, nil, (withoutEngine(object, key))):restart()
end

return {
  methods = methods,
  taskFunctions = taskFunctions,
  audioBuffers = audioBuffers,
  refillAudioBuffers = refillAudioBuffers,
}
