-- Takes away what reaches outside the scene, and closes the ways around the limits.
-- The time limit is an instruction hook. It does not see inside a C function, and Lua switches it
-- off in a finalizer, and while the error that the hook itself raised is being handled.

local native, seed = ...
local check, hasOverrun, fail = native.check, native.hasOverrun, native.fail
local error, rawget, rawset, select, tostring, type = error, rawget, rawset, select, tostring, type

dofile, loadfile, warn, string.dump = nil, nil, nil, nil
os = { time = os.time, date = os.date, clock = os.clock, difftime = os.difftime }
if seed then math.randomseed(seed) end

local rawCollect = collectgarbage
function collectgarbage(option)
  if option == nil or option == "collect" or option == "count" or option == "step" then
    return rawCollect(option)
  end
  return 0
end

-- An overrun cannot be caught.

local match = string.match

-- An error from the host arrives as an object with a traceback.
local function plain(cause)
  if type(cause) ~= "userdata" then return cause end
  return match(tostring(cause), "^runtime error: ([^\n]*)") or cause
end

local function passOn(ok, ...)
  if ok then return ok, ... end
  check()
  return ok, plain((...))
end

local rawPcall, rawXpcall = pcall, xpcall
function pcall(...) return passOn(rawPcall(...)) end

function xpcall(body, handler, ...)
  return passOn(rawXpcall(body, function(cause)
    if hasOverrun() then return cause end
    return handler(plain(cause))
  end, ...))
end

local create, rawResume, rawClose = coroutine.create, coroutine.resume, coroutine.close
local cutOff = setmetatable({}, { __mode = "k" })

-- A coroutine counts as cut off until it is seen to come back in good order.
local function cameBack(thread, ...)
  check()
  cutOff[thread] = nil
  return passOn(...)
end

local function resume(thread, ...)
  if type(thread) ~= "thread" then fail("bad argument #1 to 'resume' (coroutine expected)") end
  if cutOff[thread] then return false, "cannot resume non-suspended coroutine" end
  cutOff[thread] = true
  return cameBack(thread, rawResume(thread, ...))
end

local function orRaise(ok, ...)
  if ok then return ... end
  error((...), 0)
end

coroutine.resume = resume

function coroutine.wrap(body)
  local thread = create(body)
  return function(...) return orRaise(resume(thread, ...)) end
end

function coroutine.close(thread)
  if cutOff[thread] then return false, "cannot close this coroutine" end
  return passOn(rawClose(thread))
end

-- A finalizer is only queued by the collector. walld calls it later, as it does any callback.

local finalizers = {}
local rawSetmetatable, getmetatable = setmetatable, getmetatable
local watchers = setmetatable({}, { __mode = "k" })
local Watcher = { __gc = function(watcher) finalizers[#finalizers + 1] = watcher end }

function setmetatable(object, metatable)
  local finalizer = type(metatable) == "table" and rawget(metatable, "__gc")
  if finalizer == nil or type(metatable) ~= "table" then return rawSetmetatable(object, metatable) end
  rawset(metatable, "__gc", nil)
  local ok, cause = rawPcall(rawSetmetatable, object, metatable)
  rawset(metatable, "__gc", finalizer)
  if not ok then fail(tostring(cause)) end
  if type(finalizer) == "function" then
    watchers[object] = watchers[object]
      or rawSetmetatable({ native.caller(), function() finalizer(object) end }, Watcher)
  end
  return object
end

-- The host's objects and errors have finalizers of their own, which must stay out of reach.
function _G.getmetatable(object)
  if type(object) == "userdata" then return false end
  return getmetatable(object)
end

-- C functions whose loops are as long as an argument says.

local LONGEST_C_LOOP = 1 << 23
local rep, concat, sort = string.rep, table.concat, table.sort

function string.rep(text, count, separator)
  if text == "" and (separator or "") == "" then return "" end
  return rep(text, count, separator)
end

function table.concat(list, separator, first, last)
  first, last = first or 1, last or #list
  if last + 0.0 - first > LONGEST_C_LOOP then fail("too many items to 'concat'") end
  return concat(list, separator, first, last)
end

function table.sort(list, before)
  sort(list, before and function(a, b) return before(a, b) end or function(a, b) return a < b end)
end

local function move(source, first, last, to, target)
  target = target or source
  local forwards = to > last or to <= first or target ~= source
  for offset = forwards and 0 or last - first, forwards and last - first or 0, forwards and 1 or -1 do
    target[to + offset] = source[first + offset]
  end
  return target
end

table.move = move

function table.insert(list, ...)
  local size, count = #list, select("#", ...)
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

return finalizers
