-- Vec2, Vec3 and Vec4, and the helpers for numbers and colours. Angles are radians.

local native = ...
local setmetatable, getmetatable, type, rawget = setmetatable, getmetatable, type, rawget
local abs, acos, atan, cos, floor, huge, max, min, sin, sqrt =
  math.abs, math.acos, math.atan, math.cos, math.floor, math.huge, math.max, math.min, math.sin, math.sqrt

local AXES = { "x", "y", "z", "w" }
local common = {}
local classes = { [2] = {}, [3] = {}, [4] = {} }
local make = {
  [2] = function(x, y) return setmetatable({ x = x, y = y }, classes[2]) end,
  [3] = function(x, y, z) return setmetatable({ x = x, y = y, z = z }, classes[3]) end,
  [4] = function(x, y, z, w) return setmetatable({ x = x, y = y, z = z, w = w }, classes[4]) end,
}
local sizes = { [classes[2]] = 2, [classes[3]] = 3, [classes[4]] = 4 }

local function components(value)
  if type(value) == "number" then return value, value, value, value end
  if type(value) ~= "table" then native.fail("a vector or a number is needed here, not " .. type(value)) end
  return value.x, value.y, value.z or 0, value.w or 0
end

-- Makes a function of up to three numbers work on each component. Any of them may be a plain number.
local function each(operation, arity)
  return function(a, b, c)
    local size = sizes[getmetatable(a)] or sizes[getmetatable(b)] or native.fail("call a vector's methods with a colon")
    local ax, ay, az, aw = components(a)
    local bx, by, bz, bw = components(arity < 2 and 0 or b)
    local cx, cy, cz, cw = components(arity < 3 and 0 or c)
    return make[size](operation(ax, bx, cx), operation(ay, by, cy),
      size > 2 and operation(az, bz, cz), size > 3 and operation(aw, bw, cw))
  end
end

local function clamp(value, low, high) return min(max(value, low), high) end
local function mix(a, b, t) return a + (b - a) * t end
local function smoothStep(low, high, value)
  local t = clamp((value - low) / (high - low), 0, 1)
  return t * t * (3 - 2 * t)
end

common.add = each(function(a, b) return a + b end, 2)
common.subtract = each(function(a, b) return a - b end, 2)
common.multiply = each(function(a, b) return a * b end, 2)
common.divide = each(function(a, b) return a / b end, 2)
common.mod = each(function(a, b) return a % (b + 0.0) end, 2)
common.min = each(function(a, b) return min(a, b) end, 2)
common.max = each(function(a, b) return max(a, b) end, 2)
common.step = each(function(value, edge) return value < edge and 0 or 1 end, 2)
common.mix = each(mix, 3)
common.clamp = each(clamp, 3)
common.smoothStep = each(function(value, low, high) return smoothStep(low, high, value) end, 3)
common.copy = each(function(a) return a end, 1)
common.negate = each(function(a) return -a end, 1)
common.abs = each(abs, 1)
common.floor = each(floor, 1)
common.ceil = each(math.ceil, 1)
common.round = each(function(a) return floor(a + 0.5) end, 1)
common.fract = each(function(a) return a % 1.0 end, 1)
common.sign = each(function(a) return a > 0 and 1 or a < 0 and -1 or 0 end, 1)

local function dot(a, b) return a.x * b.x + a.y * b.y + (a.z or 0) * (b.z or 0) + (a.w or 0) * (b.w or 0) end

local function all(vector, holds)
  for index = 1, sizes[getmetatable(vector)] do
    if not holds(vector[AXES[index]]) then return false end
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
function common:equals(other) return all(self - other, function(gap) return abs(gap) < 1e-5 end) end
function common:isFinite() return all(self, function(value) return abs(value) < huge end) end

function common:normalize()
  local length = self:length()
  return length > 0 and self / length or self:copy()
end

function common:toString()
  local words = {}
  for index = 1, sizes[getmetatable(self)] do words[index] = ("%.7g"):format(self[AXES[index]]) end
  return table.concat(words, " ")
end

local function construct(size, x, y, z, w)
  if type(x) == "string" then
    local word = x:gmatch("%S+")
    x, y, z, w = tonumber(word() or 0), tonumber(word() or 0), tonumber(word() or 0), tonumber(word() or 0)
    if not (x and y and z and w) then native.fail("a vector's text must be numbers with spaces between") end
  elseif y == nil then
    x, y, z, w = components(x or 0)
  end
  return make[size](x, y, z or 0, w or z or 0)
end

for size, class in pairs(classes) do
  for name, method in pairs(common) do class[name] = method end
  class.__index, class.__name = class, "Vec" .. size
  class.__add, class.__sub, class.__mul, class.__div = common.add, common.subtract, common.multiply, common.divide
  class.__mod, class.__unm, class.__tostring = common.mod, common.negate, common.toString
  function class.__eq(a, b)
    return a.x == rawget(b, "x") and a.y == rawget(b, "y") and a.z == rawget(b, "z") and a.w == rawget(b, "w")
  end
  function class.new(...) return construct(size, ...) end
  _G["Vec" .. size] = setmetatable(class, { __call = function(_, ...) return construct(size, ...) end })
end

local Vec2, Vec3 = classes[2], classes[3]

function Vec2:perpendicular() return make[2](self.y, -self.x) end
function Vec2:angle() return atan(self.y, self.x) end
function Vec2:angleBetween(other) return atan(self.x * other.y - self.y * other.x, dot(self, other)) end
function Vec2:rotate(angle) return self * cos(angle) - self:perpendicular() * sin(angle) end

function Vec3:cross(o)
  return make[3](self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)
end

function Vec3:angleBetween(other) return acos(clamp(dot(self:normalize(), other:normalize()), -1, 1)) end

function Vec3:refract(normal, eta)
  local facing = dot(normal, self)
  local k = 1 - eta * eta * (1 - facing * facing)
  return k < 0 and Vec3() or self * eta - normal * (eta * facing + sqrt(k))
end

function Vec3:toSpherical()
  return make[3](self:length(), acos(clamp(self:normalize().y, -1, 1)), atan(self.z, self.x))
end

function Vec3.fromSpherical(radius, theta, phi)
  return make[3](sin(theta) * cos(phi), cos(theta), sin(theta) * sin(phi)) * radius
end

WEMath = { deg2rad = math.pi / 180, rad2deg = 180 / math.pi, mix = mix, smoothStep = smoothStep }

WEVector = {
  angleVector2 = function(angle) return make[2](cos(angle), sin(angle)) end,
  vectorAngle2 = Vec2.angle,
}

WEColor = {
  normalizeColor = function(color) return color / 255 end,
  expandColor = function(color) return color * 255 end,
  hsv2rgb = function(hsv)
    local pure = (((Vec3(0, 4, 2) + hsv.x * 6) % 6 - 3):abs() - 1):clamp(0, 1)
    return Vec3(1):mix(pure, hsv.y) * hsv.z
  end,
  rgb2hsv = function(rgb)
    local r, g, b = rgb.x, rgb.y, rgb.z
    local value = max(r, g, b)
    local range = value - min(r, g, b)
    if range == 0 then return make[3](0, 0, value) end
    local sixths = value == r and (g - b) / range or value == g and (b - r) / range + 2 or (r - g) / range + 4
    return make[3](sixths / 6 % 1, range / value, value)
  end,
}

return make
