-- The pattern functions of the string library, on a matcher that the time limit can stop.

local native = ...
local search, fail = native.search, native.fail
local byte, sub, concat, select, type, tostring = string.byte, string.sub, table.concat, select, type, tostring
local plainFind, tointeger = string.find, math.tointeger

local function text(value, position, name)
  if type(value) == "number" then return tostring(value) end
  if type(value) ~= "string" then
    fail("bad argument #" .. position .. " to '" .. name .. "' (string expected, got " .. type(value) .. ")")
  end
  return value
end

local function start(subject, init)
  init = init == nil and 1 or tointeger(init) or fail("the start of a search must be a whole number")
  if init < 0 then init = #subject + init + 1 end
  return init < 1 and 1 or init
end

local function withoutAnchor(pattern)
  if byte(pattern) == byte("^") then return sub(pattern, 2), true end
  return pattern, false
end

-- The captures of a match, or the whole of it if the pattern has none.
local function captures(subject, first, last, ...)
  if not first then return nil end
  if select("#", ...) > 0 then return ... end
  return sub(subject, first, last)
end

local function orNil(first, ...)
  if first then return first, ... end
  return nil
end

-- Lua's plain search takes the product of the two lengths at worst, so it gets only a short needle.
local function findText(subject, needle, from)
  local head = sub(needle, 1, 16)
  while true do
    local first = plainFind(subject, head, from, true)
    if not first then return nil end
    local last = first + #needle - 1
    if #needle == #head or sub(subject, first, last) == needle then return first, last end
    from = first + 1
  end
end

function string.find(subject, pattern, init, plain)
  subject, pattern = text(subject, 1, "find"), text(pattern, 2, "find")
  if plain then return findText(subject, pattern, start(subject, init)) end
  local body, anchored = withoutAnchor(pattern)
  return orNil(search(subject, body, start(subject, init), anchored))
end

function string.match(subject, pattern, init)
  subject = text(subject, 1, "match")
  local body, anchored = withoutAnchor(text(pattern, 2, "match"))
  return captures(subject, search(subject, body, start(subject, init), anchored))
end

-- Returns a function that gives each match in turn. None may end where the one before did.
local function matches(subject, pattern, from, anchored)
  local previousEnd
  local step
  local function take(first, last, ...)
    if not first then return nil end
    if last == previousEnd then
      from = first + 1
      return step()
    end
    from, previousEnd = last + 1, last
    return first, last, ...
  end
  function step() return take(search(subject, pattern, from, anchored)) end
  return step
end

function string.gmatch(subject, pattern, init)
  subject = text(subject, 1, "gmatch")
  local step = matches(subject, text(pattern, 2, "gmatch"), start(subject, init), false)
  return function() return captures(subject, step()) end
end

local function expand(template, whole, ...)
  local parts, from = {}, 1
  while true do
    local at = plainFind(template, "%", from, true)
    parts[#parts + 1] = sub(template, from, at and at - 1)
    if not at then return concat(parts) end
    local code = sub(template, at + 1, at + 1)
    local index = code >= "0" and code <= "9" and byte(code) - byte("0")
    parts[#parts + 1] = code == "%" and code
      or index == 0 and whole
      or index and select(index, ...)
      or fail("invalid use of '%" .. code .. "' in replacement string")
    from = at + 2
  end
end

local function replace(replacement, whole, ...)
  local kind = type(replacement)
  local value
  if kind == "table" then
    value = replacement[...]
  elseif kind == "function" then
    value = replacement(...)
  else
    return expand(replacement, whole, ...)
  end
  if value and type(value) ~= "string" and type(value) ~= "number" then
    fail("invalid replacement value (a " .. type(value) .. ") in 'gsub'")
  end
  return value or whole
end

function string.gsub(subject, pattern, replacement, most)
  subject = text(subject, 1, "gsub")
  if type(replacement) ~= "table" and type(replacement) ~= "function" then
    replacement = text(replacement, 3, "gsub")
  end
  local body, anchored = withoutAnchor(text(pattern, 2, "gsub"))
  local step, parts, copied, count = matches(subject, body, 1, anchored), {}, 0, 0
  local function take(first, last, ...)
    if not first then return false end
    parts[#parts + 1] = sub(subject, copied + 1, first - 1)
    parts[#parts + 1] = replace(replacement, sub(subject, first, last), captures(subject, first, last, ...))
    copied, count = last, count + 1
    return not anchored
  end
  repeat until (most and count >= most) or not take(step())
  parts[#parts + 1] = sub(subject, copied + 1)
  return concat(parts), count
end

return string
