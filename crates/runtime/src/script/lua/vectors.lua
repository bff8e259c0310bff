-- The classes Vec2, Vec3 and Vec4, and the libraries WEMath, WEVector and WEColor. Angles are radians.

local native = ...
local setmetatable, getmetatable, type, rawget = setmetatable, getmetatable, type, rawget
local abs, acos, atan, cos, floor, huge, max, min, sin, sqrt =
  math.abs, math.acos, math.atan, math.cos, math.floor, math.huge, math.max, math.min, math.sin, math.sqrt

local AXES = { "x", "y", "z", "w" }
local EQUALITY_TOLERANCE = 1e-5

-- The methods that all three classes have.
local common = {}
-- The classes and their plain constructors are keyed by the number of components.
local classes = { [2] = {}, [3] = {}, [4] = {} }
local constructors = {
  [2] = function(x, y) return setmetatable({ x = x, y = y }, classes[2]) end,
  [3] = function(x, y, z) return setmetatable({ x = x, y = y, z = z }, classes[3]) end,
  [4] = function(x, y, z, w) return setmetatable({ x = x, y = y, z = z, w = w }, classes[4]) end,
}
local sizes = { [classes[2]] = 2, [classes[3]] = 3, [classes[4]] = 4 }

-- A single number stands for every component.
local function components(value)
  if type(value) == "number" then return value, value, value, value end
  if type(value) ~= "table" then native.fail("a vector or a number is needed here, not " .. type(value)) end
  return value.x, value.y, value.z or 0, value.w or 0
end

-- Turns a function of `arity` numbers into one that works on each component. Any argument may be a plain number.
local function perComponent(operation, arity)
  return function(a, b, c)
    local size = sizes[getmetatable(a)] or sizes[getmetatable(b)]
    if not size then native.fail("call a vector's methods with a colon") end
    local ax, ay, az, aw = components(a)
    local bx, by, bz, bw = components(arity < 2 and 0 or b)
    local cx, cy, cz, cw = components(arity < 3 and 0 or c)
    return constructors[size](operation(ax, bx, cx), operation(ay, by, cy),
      size > 2 and operation(az, bz, cz), size > 3 and operation(aw, bw, cw))
  end
end

local function clamp(value, low, high) return min(max(value, low), high) end
local function mix(a, b, t) return a + (b - a) * t end
local function smoothStep(low, high, value)
  local t = clamp((value - low) / (high - low), 0, 1)
  return t * t * (3 - 2 * t)
end

common.add = perComponent(function(a, b) return a + b end, 2)
common.subtract = perComponent(function(a, b) return a - b end, 2)
common.multiply = perComponent(function(a, b) return a * b end, 2)
common.divide = perComponent(function(a, b) return a / b end, 2)
common.mod = perComponent(function(a, b) return a % (b + 0.0) end, 2)
common.min = perComponent(function(a, b) return min(a, b) end, 2)
common.max = perComponent(function(a, b) return max(a, b) end, 2)
common.step = perComponent(function(value, edge) return value < edge and 0 or 1 end, 2)
common.mix = perComponent(mix, 3)
common.clamp = perComponent(clamp, 3)
common.smoothStep = perComponent(function(value, low, high) return smoothStep(low, high, value) end, 3)
common.copy = perComponent(function(a) return a end, 1)
common.negate = perComponent(function(a) return -a end, 1)
common.abs = perComponent(abs, 1)
common.floor = perComponent(floor, 1)
common.ceil = perComponent(math.ceil, 1)
common.round = perComponent(function(a) return floor(a + 0.5) end, 1)
common.fract = perComponent(function(a) return a % 1.0 end, 1)
common.sign = perComponent(function(a) return a > 0 and 1 or a < 0 and -1 or 0 end, 1)

local function dot(a, b) return a.x * b.x + a.y * b.y + (a.z or 0) * (b.z or 0) + (a.w or 0) * (b.w or 0) end

local function allComponents(vector, predicate)
  for index = 1, sizes[getmetatable(vector)] do
    if not predicate(vector[AXES[index]]) then return false end
  end
  return true
end

common.dot = dot
function common:lengthSqr() return dot(self, self) end
function common:length() return sqrt(dot(self, self)) end
function common:distanceSqr(other) return (self - other):lengthSqr() end
function common:distance(other) return (self - other):length() end
function common:reflect(normal) return self - normal * (2 * dot(self, normal)) end
function common:project(onto) return onto * (dot(self, onto) / dot(onto, onto)) end
function common:isFinite() return allComponents(self, function(value) return abs(value) < huge end) end

function common:equals(other)
  return allComponents(self - other, function(difference) return abs(difference) < EQUALITY_TOLERANCE end)
end

function common:normalize()
  local length = self:length()
  return length > 0 and self / length or self:copy()
end

function common:toString()
  local words = {}
  for index = 1, sizes[getmetatable(self)] do words[index] = ("%.7g"):format(self[AXES[index]]) end
  return table.concat(words, " ")
end

-- Takes the components, one number for all of them, another vector, or text such as "1 2 3".
local function construct(size, x, y, z, w)
  if type(x) == "string" then
    local nextWord = x:gmatch("%S+")
    x = tonumber(nextWord() or 0)
    y = tonumber(nextWord() or 0)
    z = tonumber(nextWord() or 0)
    w = tonumber(nextWord() or 0)
    if not (x and y and z and w) then native.fail("a vector's text must be numbers with spaces between") end
  elseif y == nil then
    x, y, z, w = components(x or 0)
  end
  return constructors[size](x, y, z or 0, w or z or 0)
end

for size, class in pairs(classes) do
  for name, method in pairs(common) do class[name] = method end
  class.__index = class
  class.__name = "Vec" .. size
  class.__add = common.add
  class.__sub = common.subtract
  class.__mul = common.multiply
  class.__div = common.divide
  class.__mod = common.mod
  class.__unm = common.negate
  class.__tostring = common.toString
  function class.__eq(a, b)
    return a.x == rawget(b, "x") and a.y == rawget(b, "y") and a.z == rawget(b, "z") and a.w == rawget(b, "w")
  end
  function class.new(...) return construct(size, ...) end
  _G["Vec" .. size] = setmetatable(class, { __call = function(_, ...) return construct(size, ...) end })
end

local Vec2, Vec3 = classes[2], classes[3]

function Vec2:perpendicular() return constructors[2](self.y, -self.x) end
function Vec2:angle() return atan(self.y, self.x) end
function Vec2:angleBetween(other) return atan(self.x * other.y - self.y * other.x, dot(self, other)) end
function Vec2:rotate(angle) return self * cos(angle) - self:perpendicular() * sin(angle) end

function Vec3:cross(o)
  return constructors[3](self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)
end

function Vec3:angleBetween(other) return acos(clamp(dot(self:normalize(), other:normalize()), -1, 1)) end

function Vec3:refract(normal, eta)
  local cosine = dot(normal, self)
  local k = 1 - eta * eta * (1 - cosine * cosine)
  return k < 0 and Vec3() or self * eta - normal * (eta * cosine + sqrt(k))
end

function Vec3:toSpherical()
  return constructors[3](self:length(), acos(clamp(self:normalize().y, -1, 1)), atan(self.z, self.x))
end

function Vec3.fromSpherical(radius, theta, phi)
  return constructors[3](sin(theta) * cos(phi), cos(theta), sin(theta) * sin(phi)) * radius
end

WEMath = { deg2rad = math.pi / 180, rad2deg = 180 / math.pi, mix = mix, smoothStep = smoothStep }

WEVector = {
  angleVector2 = function(angle) return constructors[2](cos(angle), sin(angle)) end,
  vectorAngle2 = Vec2.angle,
}

WEColor = {
  normalizeColor = function(color) return color / 255 end,
  expandColor = function(color) return color * 255 end,
  hsv2rgb = function(hsv)
    local saturated = (((Vec3(0, 4, 2) + hsv.x * 6) % 6 - 3):abs() - 1):clamp(0, 1)
    return Vec3(1):mix(saturated, hsv.y) * hsv.z
  end,
  rgb2hsv = function(rgb)
    local r, g, b = rgb.x, rgb.y, rgb.z
    local value = max(r, g, b)
    local range = value - min(r, g, b)
    if range == 0 then return constructors[3](0, 0, value) end
    local hueSector = value == r and (g - b) / range or value == g and (b - r) / range + 2 or (r - g) / range + 4
    return constructors[3](hueSector / 6 % 1, range / value, value)
  end,
}

return constructors
