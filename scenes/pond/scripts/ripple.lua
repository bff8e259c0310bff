-- Once a ripple has spread a little, the nearest koi notices it.

function animationEvent(event)
  if event.name ~= "noticed" then return end
  local spot, nearest = thisLayer.origin, nil
  for _, koi in ipairs(shared.school) do
    if not nearest or koi.origin:distance(spot) < nearest.origin:distance(spot) then nearest = koi end
  end
  nearest.hurryTo(spot)
end
