-- A click gives the tile a quarter turn. walld.d.lua lists all that a script can use.

local goal = thisLayer.angles

function cursorClick()
  goal = goal + Vec3(0, 0, math.pi / 2)
  thisLayer:tween("angles", { to = goal, duration = 0.6, easing = "in-out-quad" })
end
