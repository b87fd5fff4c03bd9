-- Heat spreading over a torus. baselines/loops.cpp does the same.
local sk = require "skein"

local p = sk.params { side = 1024, last_tick = 20 }
local plate = sk.space { size = { p.side, p.side }, edges = "wrap" }
local Square = sk.cells("square", plate, { heat = 0 })

sk.module "warm" { when = "setup", each = Square, run = function(me) me.heat = me.id % 1009 == 0 and 1000 or 0 end }

sk.module "diffuse" {
  each = Square,
  run = function(me)
    local around = 0
    for other in Square:around(me, 1) do around = around + other.heat end
    me.heat = me.heat * 0.5 + around / 8 * 0.5
  end,
}

sk.metric("check", function() return sk.tick() == p.last_tick and Square:max("heat") or nil end)
