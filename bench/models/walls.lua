-- A crowd bound for 20 goals on a large map of rooms, while one square opens and closes every tick.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params { side = 1024, units = 10000, change = { "none", choices = { "none", "corner", "anywhere" } } }
local Ground = sk.map("ground", { width = p.side, height = p.side })
local Unit = sk.kind("unit", { pos = Ground.space, goal = "vec2" })
local GOALS, ROOM = 20, 64

local function in_a_room()
  local rooms = p.side / ROOM
  local room = vec2(math.random(rooms) - 1, math.random(rooms) - 1)
  return room * ROOM + vec2(math.random(2, 30), math.random(2, 60))
end

sk.setup(function()
  for x = 32, p.side - 1, ROOM do
    for y = 0, p.side - 1 do
      local along = y % ROOM
      Ground:at(vec2(x, y)).blocked = along >= 8 and along < 60 and along ~= 32
    end
  end
  local goals = {}
  for i = 1, GOALS do goals[i] = in_a_room() end
  Unit:spawn(p.units, function(me, i) me.pos, me.goal = in_a_room(), goals[i % GOALS + 1] end)
end)

if p.change ~= "none" then
  sk.module "build" {
    run = function()
      local square = Ground:at(p.change == "corner" and vec2(p.side - 1, p.side - 1) or in_a_room())
      square.blocked = not square.blocked
    end,
  }
end

sk.module "walk" {
  each = Unit,
  run = function(me) me.pos = me.pos + (Ground:toward(me, me.goal) or vec2(0, 0)) * 0.2 end,
}
