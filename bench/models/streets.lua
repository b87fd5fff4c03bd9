-- Makes roads of a grid of streets. They share their points, or else are drawn straight across each other.
local sk = require "skein"

local p = sk.params { streets = 100, crossings = false }
local town = sk.space { origin = { 500000, 5200000 }, size = { p.streets * 100, p.streets * 100 } }
local Junction = sk.kind("junction", { pos = town })
local Road = sk.kind("road", { from = sk.ref "junction", to = sk.ref "junction", length = 0 })

sk.setup(function()
  local lines = {}
  for i = 0, p.streets - 1 do
    local northward, eastward = {}, {}
    for j = 0, p.streets - 1, p.crossings and p.streets - 1 or 1 do
      table.insert(northward, town.origin + sk.vec2(i, j) * 100)
      table.insert(eastward, town.origin + sk.vec2(j, i) * 100)
    end
    table.insert(lines, northward)
    table.insert(lines, eastward)
  end
  sk.roads(Road, lines, { crossings = p.crossings })
end)

sk.metric("junctions", function() return Junction:count() end)
