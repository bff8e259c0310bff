-- Mat3 and Mat4. The host does their maths.

local native = ...
local setmetatable, type = setmetatable, type
local classes = {}

local function make(numbers) return setmetatable({ m = numbers }, classes[#numbers]) end

for side = 3, 4 do
  local class, statics, methods = { __name = "Mat" .. side }, native.matrixMembers(side)
  for _, names in ipairs({ statics, methods }) do
    for _, name in ipairs(names) do
      class[name] = function(a, b, c) return native.matrix(side, name, a, b, c) end
    end
  end

  function class:translation(to)
    local result = native.matrix(side, "translation", self, to)
    if to == nil then return result end
    self.m = result.m
    return self
  end

  function class:toString() return table.concat(self.m, " ") end
  function class.new(other) return type(other) == "table" and class.copy(other) or class.identity() end

  class.__index, class.__tostring = class, class.toString
  class.__add, class.__sub, class.__mul = class.add, class.subtract, class.multiply
  classes[side * side] = class
  _G[class.__name] = setmetatable(class, { __call = function(_, other) return class.new(other) end })
end

return { make = make }
