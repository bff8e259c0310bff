function init()
  for index = 1, 3 do
    thisScene:createLayer({ image = "materials/arrow.png", origin = Vec3(20 * index, 10 * index, 0) })
  end
end

function update(value)
  return value + Vec3(1, 0, 0)
end
