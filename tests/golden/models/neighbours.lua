-- Every search by distance. Each agent folds what it finds into a number that depends on the order.
local sk = require "skein"

local p = sk.params { depth = 0, edges = "wrap", count = 700, clump = 0, radius = 4 }
local size = { 60, 45, p.depth > 0 and p.depth or nil }
local space = sk.space { size = size, edges = p.edges }
local Dot = sk.kind("dot", { pos = space, trace = 0, closest = sk.ref "dot", chosen = sk.ref "dot" })

-- With a clump, most are so near to the origin that the grid needs its finer levels, on both sides of any seam.
sk.setup(function()
  Dot:spawn(p.count, function(me, i)
    me.pos = space:random_point()
    if p.clump > 0 and i % 8 > 0 then me.pos = space:random_direction() * (math.random() * p.clump) end
  end)
end)

local function is_odd(dot) return dot.id % 2 == 1 end

local function look(me)
  local trace, radius = 0, p.radius / (1 + me.id % 4)
  for other, offset, distance2 in Dot:near(me, radius) do
    trace = trace * 0.97 + other.id + offset.x - 2 * offset.y + distance2
  end
  for other, offset in Dot:k_nearest(me.pos, 3, math.huge, is_odd) do trace = trace * 0.9 + other.id + offset.y end
  local closest, _, distance2 = Dot:nearest(me)
  me.trace, me.closest = trace + distance2, closest
  me.chosen = Dot:random_near(me, radius, is_odd)
  me.pos = me.pos + space:offset(me, me.chosen or closest) * 0.3 + space:random_direction() * (p.radius / 20)
end

sk.module "all at once" { each = Dot, compiled = true, run = look }
sk.module "in turn" { each = Dot, turns = "random", compiled = true, run = function(me)
  sk.add(Dot:get(1), "trace", me.trace)
  look(me)
end }

sk.metric("trace", function() return Dot:sum("trace") end)
