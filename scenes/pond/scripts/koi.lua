-- A koi swims a curve from where it is to some spot, and then picks another.

local CRUISE, HURRY = 42, 170 -- Scene units a second.

local tail = thisLayer:getTextureAnimation()
local swimming, wander

local function heading(angle) return Vec3(math.cos(angle), math.sin(angle), 0) end

local function swim(goal, speed, easing)
  local start, facing = thisLayer.origin, heading(thisLayer.angles.z)
  local distance = start:distance(goal)
  -- It sets off the way it faces and swings out to the goal's side, so that it never turns on the spot.
  local side = Vec3(-facing.y, facing.x, 0)
  local behind = math.max(0, -facing:dot((goal - start):normalize()))
  local reach = math.max(distance * 0.45, 120)
  local first = start + facing * reach
  local second = first:mix(goal, 0.4) + side * (side:dot(goal - start) < 0 and -1 or 1) * reach * behind

  if swimming then swimming:cancel() end
  tail.rate = speed == HURRY and 2 or 0.6 + 0.2 * math.random()
  swimming = engine:tween({
    from = 0, to = 1, easing = easing,
    duration = (distance + reach * (0.4 + behind)) / speed,
    onUpdate = function(t)
      local a, b, c = start:mix(first, t), first:mix(second, t), second:mix(goal, t)
      local from, to = a:mix(b, t), b:mix(c, t)
      thisLayer.origin = from:mix(to, t)
      thisLayer.angles = Vec3(0, 0, Vec2(to - from):angle())
    end,
    onComplete = wander,
  })
end

-- A few seconds ahead and roughly towards the middle. A pause lets a tween end, so each is short.
function wander()
  local size, here = engine.canvasSize, thisLayer.origin
  local lure = Vec3(size.x * (0.2 + 0.6 * math.random()), size.y * (0.2 + 0.6 * math.random()), 0)
  local way = heading(thisLayer.angles.z) + (lure - here):normalize() * 1.1
  swim(here + way:normalize() * 190, CRUISE, "linear")
end

function init()
  shared.school = shared.school or {}
  table.insert(shared.school, thisLayer)
  thisLayer.hurryTo = function(spot) swim(spot, HURRY, "out-quad") end
  tail:setFrame(math.random(0, tail.frameCount - 1))
  wander()
end
