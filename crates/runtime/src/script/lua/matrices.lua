-- The classes Mat3 and Mat4. A matrix keeps its numbers in the field `m`, and the host does the arithmetic.

local native = ...
local setmetatable, type = setmetatable, type
-- Keyed by the count of numbers, 9 or 16.
local classes = {}

local function fromNumbers(numbers) return setmetatable({ m = numbers }, classes[#numbers]) end

for dimension = 3, 4 do
  local class = { __name = "Mat" .. dimension }
  local constructors, methods = native.matrixMembers(dimension)
  for _, names in ipairs({ constructors, methods }) do
    for _, name in ipairs(names) do
      class[name] = function(a, b, c) return native.callMatrix(dimension, name, a, b, c) end
    end
  end

  -- Reads the translation, or sets it in place.
  function class:translation(to)
    local result = native.callMatrix(dimension, "translation", self, to)
    if to == nil then return result end
    self.m = result.m
    return self
  end

  function class:toString() return table.concat(self.m, " ") end
  function class.new(other) return type(other) == "table" and class.copy(other) or class.identity() end

  class.__index = class
  class.__tostring = class.toString
  class.__add = class.add
  class.__sub = class.subtract
  class.__mul = class.multiply
  classes[dimension * dimension] = class
  _G[class.__name] = setmetatable(class, { __call = function(_, other) return class.new(other) end })
end

return { fromNumbers = fromNumbers }
