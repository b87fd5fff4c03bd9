-- Cars, each with its own goal, plan a whole trip in tick 1 and then drive a road a tick.
-- bench/topics/networks.py writes the two files, and the cost that a baseline finds for some of the trips.
local sk = require "skein"

local p = sk.params { nodes = 100000 }
local Node = sk.kind("node", {})
local Road = sk.kind("road", { from = sk.ref "node", to = sk.ref "node", minutes = 0 })
local Car = sk.kind("car", { at = sk.ref "node", goal = sk.ref "node", expected = 0, planned = 0 })
local net = sk.network(Road, { cost = "minutes" })

sk.setup(function()
  Node:spawn(p.nodes)
  for _, row in ipairs(sk.read_csv "roads.csv") do
    Road:spawn { from = Node:get(row.from + 1), to = Node:get(row.to + 1), minutes = row.minutes }
  end
  for _, row in ipairs(sk.read_csv "trips.csv") do
    Car:spawn { at = Node:get(row.from + 1), goal = Node:get(row.to + 1), expected = row.minutes }
  end
end)

sk.module "drive" {
  each = Car,
  run = function(me)
    if sk.tick() == 1 then me.planned = select(2, net:path(me.at, me.goal)) or math.huge end
    local road, onward = net:toward(me.at, me.goal)
    if road then me.at = onward end
  end,
}

local function is_checked(car) return car.expected >= 0 end
local function agrees(car) return car.planned == car.expected or math.abs(car.planned / car.expected - 1) < 1e-12 end

sk.metric("agreed", function() return Car:count(function(car) return is_checked(car) and agrees(car) end) end)
