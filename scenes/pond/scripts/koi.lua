-- A koi steers towards a spot, and picks another when it gets there.

local CRUISE, HURRY = 38, 210 -- Speeds are in scene units a second.
local TURNING_RADIUS = 150

local tail = thisLayer:getTextureAnimation()
local speed, turn = CRUISE, 0
local goal, dart

local function setSpeed(value)
  speed = value
  tail.rate = 0.45 + speed / 130
end

local function wander()
  goal = Vec3(engine.canvasSize * Vec2(0.15 + 0.7 * math.random(), 0.15 + 0.7 * math.random()))
end

local function hurryTo(spot)
  goal = spot
  if dart then dart:finish() end
  dart = engine:tween({ from = HURRY, to = CRUISE, duration = 3, easing = "in-out-quad", onUpdate = setSpeed })
end

function init()
  shared.school = shared.school or {}
  table.insert(shared.school, thisLayer)
  thisLayer.hurryTo = hurryTo
  tail:setFrame(math.random(0, tail.frameCount - 1))
  setSpeed(CRUISE)
  wander()
end

function update(origin)
  if origin:distance(goal) < TURNING_RADIUS then wander() end
  local facing, step = WEVector.angleVector2(thisLayer.angles.z), speed * engine.frametime
  local wanted = math.max(-1, math.min(1, facing:angleBetween(Vec2(goal - origin))))
  turn = WEMath.mix(turn, wanted, math.min(1, step / 30))
  thisLayer.angles = Vec3(0, 0, facing:angle() + turn * step / TURNING_RADIUS)
  return origin + facing * step
end
