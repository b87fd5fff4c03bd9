-- Squads march round walls in each formation, lose members, send errands and share out targets.
local sk = require "skein"
local group = require "skein.group"

local Ground = sk.map("ground", "yard.map")
local field = Ground.space
local Unit = sk.kind("unit", {
  pos = field, goal = "vec2", arrived = true, speed = 0.8, leader = sk.leader "squad", target = sk.ref "flag",
})
local Squad = sk.kind("squad", { marches = "i32" })
local Flag = sk.kind("flag", { pos = field })
local SHAPES = { "line", "column", "wedge", "box" }

Unit:mind { orders = { move = function(me, to)
  me.goal, me.arrived = to, false
  sk.wait_until(me, "arrived", 20)
end } }

local function share_flags(units)
  local flags = {}
  for flag in Flag:all() do flags[#flags + 1] = flag end
  local function liking(unit, flag, taken)
    if (unit.id + flag.id) % 4 > 0 then return -field:distance(unit, flag) - taken end
  end
  for unit, flag in pairs(group.assign(units, flags, liking, 2)) do unit.target = flag end
end

Squad:mind { idle = function(me)
  local units = group.at_hand(me)
  share_flags(units)
  group.send(units[1], "move", field:random_point())
  local arrived = group.march(me, sk.vec2(22 - me.marches % 2 * 20, 2 * me.id), {
    shape = SHAPES[me.id], spacing = 0.7, every = 2, width = me.id == 4 and 4 or nil, map = me.id > 1 and Ground or nil,
    halt = function() return me.id == 2 and sk.tick() % 30 == 29 end,
  })
  me.marches = me.marches + (arrived and 1 or 101)
  if me.id == 1 then group.disband(me) end
end }

sk.setup(function()
  Flag:spawn(4, function(me) me.pos = field:random_point() end)
  for squad = 1, #SHAPES do
    local units = {}
    for i = 1, 11 do
      units[i] = Unit:spawn { pos = sk.vec2(5 + 2 * math.random(), squad * 3 + math.random()), speed = 0.6 + i / 20 }
    end
    group.form(Squad, units)
  end
end)

sk.module "walk" { each = Unit, compiled = true, run = function(me)
  if math.random() < 0.004 then me:die() end
  if me.arrived then return end
  me.pos = me.pos + (me.goal - me.pos):limit(me.speed)
  me.arrived = field:distance(me.pos, me.goal) < 0.01
end }

sk.metric("marches", function() return Squad:sum("marches") end)
