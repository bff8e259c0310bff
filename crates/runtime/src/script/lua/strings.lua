-- Replaces the pattern functions of the string library with ones that the time limit can interrupt.
--
-- `search` returns the first and last position of a match and then its captures, or nothing.

local native = ...
local search, fail = native.search, native.fail
local byte, sub, concat, select, type, tostring = string.byte, string.sub, table.concat, select, type, tostring
local plainFind, tointeger = string.find, math.tointeger

-- Lua's plain search can take the product of the two lengths, so it is given only this much of a needle.
local MAX_PLAIN_NEEDLE = 16

-- Checks an argument as Lua's own functions do, which accept a number for a string.
local function checkString(value, position, name)
  if type(value) == "number" then return tostring(value) end
  if type(value) ~= "string" then
    fail("bad argument #" .. position .. " to '" .. name .. "' (string expected, got " .. type(value) .. ")")
  end
  return value
end

-- Returns the position at which a search starts. A negative `init` counts from the end.
local function startPosition(subject, init)
  init = init == nil and 1 or tointeger(init) or fail("the start of a search must be a whole number")
  if init < 0 then init = #subject + init + 1 end
  return init < 1 and 1 or init
end

-- Returns the pattern without a leading `^`, and whether it had one.
local function withoutAnchor(pattern)
  if byte(pattern) == byte("^") then return sub(pattern, 2), true end
  return pattern, false
end

-- Returns the captures of a match, or the whole match if the pattern has none.
local function captures(subject, first, last, ...)
  if not first then return nil end
  if select("#", ...) > 0 then return ... end
  return sub(subject, first, last)
end

-- A failed `find` returns one nil, and not nothing.
local function orNil(first, ...)
  if first then return first, ... end
  return nil
end

local function findPlain(subject, needle, from)
  local prefix = sub(needle, 1, MAX_PLAIN_NEEDLE)
  while true do
    local first = plainFind(subject, prefix, from, true)
    if not first then return nil end
    local last = first + #needle - 1
    if #needle == #prefix or sub(subject, first, last) == needle then return first, last end
    from = first + 1
  end
end

function string.find(subject, pattern, init, plain)
  subject = checkString(subject, 1, "find")
  pattern = checkString(pattern, 2, "find")
  if plain then return findPlain(subject, pattern, startPosition(subject, init)) end
  local body, anchored = withoutAnchor(pattern)
  return orNil(search(subject, body, startPosition(subject, init), anchored))
end

function string.match(subject, pattern, init)
  subject = checkString(subject, 1, "match")
  local body, anchored = withoutAnchor(checkString(pattern, 2, "match"))
  return captures(subject, search(subject, body, startPosition(subject, init), anchored))
end

-- Returns a function that gives each match in turn. As in Lua, no match may end where the one before it did.
local function matchIterator(subject, pattern, from, anchored)
  local previousEnd
  local nextMatch
  local function advancePast(first, last, ...)
    if not first then return nil end
    if last == previousEnd then
      from = first + 1
      return nextMatch()
    end
    from = last + 1
    previousEnd = last
    return first, last, ...
  end
  function nextMatch() return advancePast(search(subject, pattern, from, anchored)) end
  return nextMatch
end

function string.gmatch(subject, pattern, init)
  subject = checkString(subject, 1, "gmatch")
  local nextMatch = matchIterator(subject, checkString(pattern, 2, "gmatch"), startPosition(subject, init), false)
  return function() return captures(subject, nextMatch()) end
end

-- Fills in `%%`, `%0` and `%1` to `%9` of a replacement string.
local function expandTemplate(template, whole, ...)
  local parts = {}
  local from = 1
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

-- Returns the text that `gsub` puts in place of one match.
local function replacementText(replacement, whole, ...)
  local kind = type(replacement)
  local value
  if kind == "table" then
    value = replacement[...]
  elseif kind == "function" then
    value = replacement(...)
  else
    return expandTemplate(replacement, whole, ...)
  end
  if value and type(value) ~= "string" and type(value) ~= "number" then
    fail("invalid replacement value (a " .. type(value) .. ") in 'gsub'")
  end
  return value or whole
end

function string.gsub(subject, pattern, replacement, maxCount)
  subject = checkString(subject, 1, "gsub")
  if type(replacement) ~= "table" and type(replacement) ~= "function" then
    replacement = checkString(replacement, 3, "gsub")
  end
  local body, anchored = withoutAnchor(checkString(pattern, 2, "gsub"))
  local nextMatch = matchIterator(subject, body, 1, anchored)
  local parts = {}
  local copiedUpTo = 0
  local count = 0
  -- Returns whether to look for another match.
  local function replaceMatch(first, last, ...)
    if not first then return false end
    parts[#parts + 1] = sub(subject, copiedUpTo + 1, first - 1)
    parts[#parts + 1] = replacementText(replacement, sub(subject, first, last), captures(subject, first, last, ...))
    copiedUpTo = last
    count = count + 1
    return not anchored
  end
  repeat until (maxCount and count >= maxCount) or not replaceMatch(nextMatch())
  parts[#parts + 1] = sub(subject, copiedUpTo + 1)
  return concat(parts), count
end

-- `mod.rs` expects every file to return a table.
return string
