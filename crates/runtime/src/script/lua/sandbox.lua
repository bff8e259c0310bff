-- Removes everything that reaches outside the scene, and closes the ways around the limits.
--
-- The time limit is an instruction hook. The hook does not run inside a C function. Lua also switches it off in a
-- finalizer, and while an error that the hook itself raised is being handled.
--
-- Here and in the other files, a local that holds a library function keeps it from being replaced by a script.
-- Lua's "bad argument" messages show the name of that local.

local native, seed = ...
local checkLimits, hasOverrun, fail = native.checkLimits, native.hasOverrun, native.fail
local error, rawget, rawset, select, tostring, type = error, rawget, rawset, select, tostring, type

dofile, loadfile, warn, string.dump = nil, nil, nil, nil
local rawTime = os.time
local function time(fields)
  if fields == nil then return native.readWallClock() // 1000 end
  return rawTime(fields)
end
os = { time = time, date = os.date, clock = os.clock, difftime = os.difftime }
if seed then math.randomseed(seed) end

-- A script may run the collector, but may not stop or tune it.
local rawCollect = collectgarbage
function collectgarbage(option)
  if option == nil or option == "collect" or option == "count" or option == "step" then
    if option ~= "count" then checkLimits() end
    return rawCollect(option)
  end
  return 0
end

-- Protected calls. Each checks the limits again after an error, so that a script cannot catch an overrun.

local match = string.match

-- An error from the host arrives as userdata with a traceback. This returns only its message.
local function errorMessage(cause)
  if type(cause) ~= "userdata" then return cause end
  return match(tostring(cause), "^runtime error: ([^\n]*)") or cause
end

-- Passes on the results of a protected call, unless the call failed because of an overrun.
local function checkedResults(ok, ...)
  if ok then return ok, ... end
  checkLimits()
  return ok, errorMessage((...))
end

local rawPcall, rawXpcall = pcall, xpcall
function pcall(...) return checkedResults(rawPcall(...)) end

function xpcall(body, handler, ...)
  return checkedResults(rawXpcall(body, function(cause)
    -- The hook is off while its own error is handled, so the script's handler must not run then.
    if hasOverrun() then return cause end
    return handler(errorMessage(cause))
  end, ...))
end

-- Coroutines, which catch errors as a protected call does.

local create, rawResume, rawClose = coroutine.create, coroutine.resume, coroutine.close
-- A coroutine counts as aborted from when it is resumed until it returns within the limits.
-- An aborted one can be neither resumed nor closed, since its hook may still be off.
local aborted = setmetatable({}, { __mode = "k" })

local function finishResume(thread, ...)
  checkLimits()
  aborted[thread] = nil
  return checkedResults(...)
end

local function resume(thread, ...)
  if type(thread) ~= "thread" then fail("bad argument #1 to 'resume' (coroutine expected)") end
  if aborted[thread] then return false, "cannot resume non-suspended coroutine" end
  aborted[thread] = true
  return finishResume(thread, rawResume(thread, ...))
end

local function resultsOrRaise(ok, ...)
  if ok then return ... end
  error((...), 0)
end

coroutine.resume = resume

function coroutine.wrap(body)
  local thread = create(body)
  return function(...) return resultsOrRaise(resume(thread, ...)) end
end

function coroutine.close(thread)
  if aborted[thread] then return false, "cannot close this coroutine" end
  return checkedResults(rawClose(thread))
end

-- Finalizers. The collector only queues them, and walld calls them later under the limits, as it does any callback.

local finalizerQueue = {}
local rawSetmetatable, getmetatable = setmetatable, getmetatable
-- Each object with a finalizer has a sentinel, `{script, function}`, that is collected with it and then queues itself.
local sentinels = setmetatable({}, { __mode = "k" })
local Sentinel = { __gc = function(sentinel) finalizerQueue[#finalizerQueue + 1] = sentinel end }

function setmetatable(object, metatable)
  local finalizer = type(metatable) == "table" and rawget(metatable, "__gc")
  if finalizer == nil or type(metatable) ~= "table" then return rawSetmetatable(object, metatable) end
  -- Lua marks an object for finalization only if `__gc` is there at this moment.
  rawset(metatable, "__gc", nil)
  local ok, cause = rawPcall(rawSetmetatable, object, metatable)
  rawset(metatable, "__gc", finalizer)
  if not ok then fail(tostring(cause)) end
  if type(finalizer) == "function" then
    sentinels[object] = sentinels[object]
      or rawSetmetatable({ native.currentScript(), function() finalizer(object) end }, Sentinel)
  end
  return object
end

-- The host's objects and errors have finalizers of their own, which must stay out of reach.
function _G.getmetatable(object)
  if type(object) == "userdata" then return false end
  return getmetatable(object)
end

-- C functions that loop as long as an argument says. Each is bounded, or is made to run Lua code that the hook sees.

local MAX_CONCAT_ITEMS = 1 << 23
local MAX_DATE_FORMAT = 1024
-- The hook could let dozens of calls pass, so one that loops this often checks the time first.
local LARGE_COUNT = 4096
local rep, concat, sort, date, tonumber = string.rep, table.concat, table.sort, os.date, tonumber

function os.date(format, moment)
  if type(format) == "string" and #format > MAX_DATE_FORMAT then
    fail("the format of a date is over the limit of " .. MAX_DATE_FORMAT .. " bytes")
  end
  return date(format, moment or time())
end

-- These read all of a text.
for library, names in pairs({ [string] = { "lower", "upper", "reverse", "packsize" }, [utf8] = { "len", "offset" } }) do
  for _, name in ipairs(names) do
    local original = library[name]
    library[name] = function(text, ...)
      if type(text) == "string" and #text > LARGE_COUNT then checkLimits() end
      return original(text, ...)
    end
  end
end

-- Any other long result reaches the memory limit, but an empty one would loop without allocating.
function string.rep(text, count, separator)
  if text == "" and (separator or "") == "" then return "" end
  if (tonumber(count) or 0) > LARGE_COUNT then checkLimits() end
  return rep(text, count, separator)
end

function table.concat(list, separator, first, last)
  first = first or 1
  last = last or #list
  if last + 0.0 - first > MAX_CONCAT_ITEMS then fail("too many items to 'concat'") end
  if last + 0.0 - first > LARGE_COUNT then checkLimits() end
  return concat(list, separator, first, last)
end

-- The comparison is always a Lua function, even if the script gives a C function or none.
function table.sort(list, before)
  sort(list, before and function(a, b) return before(a, b) end or function(a, b) return a < b end)
end

local function move(source, first, last, to, target)
  target = target or source
  -- Ranges that overlap may have to be copied backwards.
  if to > last or to <= first or target ~= source then
    for offset = 0, last - first do target[to + offset] = source[first + offset] end
  else
    for offset = last - first, 0, -1 do target[to + offset] = source[first + offset] end
  end
  return target
end

table.move = move

function table.insert(list, ...)
  local size = #list
  local count = select("#", ...)
  if count == 1 then
    list[size + 1] = ...
    return
  end
  local position, value = ...
  if count ~= 2 then fail("wrong number of arguments to 'insert'") end
  if position < 1 or position > size + 1 then fail("bad argument #2 to 'insert' (position out of bounds)") end
  move(list, position, size, position + 1)
  list[position] = value
end

function table.remove(list, position)
  local size = #list
  position = position or size
  if position ~= size and (position < 1 or position > size + 1) then
    fail("bad argument #2 to 'remove' (position out of bounds)")
  end
  local value = list[position]
  move(list, position + 1, size, position)
  list[position < size and size or position] = nil
  return value
end

return finalizerQueue
