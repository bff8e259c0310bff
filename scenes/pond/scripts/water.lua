-- A click starts the next of the four ripple layers.

local last = 0

function cursorClick(event)
  last = last % 4 + 1
  local ripple = thisScene:getLayer("ripple " .. last)
  ripple.origin = event.worldPosition
  local spread = ripple:getAnimation("spread")
  spread:stop()
  spread:play()
end
