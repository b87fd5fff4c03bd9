-- Cells of a side that overhangs, and every search by square.
local sk = require "skein"

local p = sk.params { depth = 0, edges = "clamp" }
local space = sk.space { size = { 41, 23, p.depth > 0 and p.depth or nil }, edges = p.edges }
local Cell = sk.cells("cell", space, { level = 0, guest = sk.ref "walker" }, { side = 2 })
local Walker = sk.kind("walker", { pos = space, trace = 0 })

sk.setup(function() Walker:spawn(900, function(me) me.pos = space:random_point() end) end)

sk.module "survey" { each = Cell, compiled = true, run = function(me)
  local level = me.pos.x
  for other in Cell:around(me) do level = level * 0.9 + other.level / 9 + other.id end
  for other, offset in Cell:near(me, 2.5) do level = level * 0.9 + other.id + offset.y end
  for walker in Walker:on(me) do level = level * 0.9 + walker.id end
  me.level, me.guest = level, Walker:random_on(me, function(walker) return walker.id % 3 > 0 end)
end }

sk.module "walk" { each = Walker, turns = "id", compiled = true, run = function(me)
  local ahead = me.pos + space:random_direction() * 3
  local cell, trace = Cell:at(ahead), 0
  if cell then
    for other in Walker:on(cell) do trace = trace * 0.9 + other.id end
    for other in Cell:around(ahead, 2) do trace = trace * 0.9 + other.id end
    cell.level = cell.level + 1
  end
  me.trace = trace + Cell:nearest(me, 9, function(other) return other.id % 2 == 0 end).id
  me.pos = ahead
end }

sk.metric("level", function() return Cell:mean("level") end)
