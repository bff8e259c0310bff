-- A click sends out the next ripple of the four.

local last = 0

function cursorClick(event)
  last = last % 4 + 1
  local ripple = thisScene:getLayer("ripple " .. last)
  ripple.origin = event.worldPosition
  local spread = ripple:getAnimation("spread")
  spread:stop()
  spread:play()
end
